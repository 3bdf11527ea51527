//! Which agents exist, and on which page each one lies.

use crate::clone::clone_by_fields;
use crate::error::{Error, ErrorKind, Result, fail};
use crate::handle::{Agent, Key};
use crate::page::{LANES, Page};
use crate::program::Compiled;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Roster {
    /// For each plan that has had agents, their pages. All but the last are full.
    pub sections: Vec<Vec<Page>>,
    /// Each of those plans' section. A large program has many plans that a world never uses.
    section_of: FxHashMap<usize, usize>,
    /// For each agent index.
    pub slots: Vec<Slot>,
    pub free: Vec<u32>,
    keys: FxHashMap<Key, u32>,
}

clone_by_fields!(Roster { sections, section_of, slots, free, keys });

#[derive(Clone, Copy)]
pub struct Slot {
    pub generation: u32,
    pub section: u32,
    /// The agent's place among its plan's.
    pub position: u32,
}

const VACANT: u32 = u32::MAX;

impl Slot {
    #[inline]
    pub fn page_and_row(self) -> (usize, usize) {
        (self.position as usize / LANES, self.position as usize % LANES)
    }
}

impl Roster {
    /// A roster with the indexes of a save, and its agents, which are yet to be placed.
    pub fn restored(
        generations: &[u32],
        free: &[u32],
        keys: impl Iterator<Item = Key>,
    ) -> (Roster, Vec<Agent>) {
        let mut roster = Roster { free: free.to_vec(), ..Roster::default() };
        roster.slots.extend(generations.iter().map(|&generation| Slot {
            generation,
            section: 0,
            position: 0,
        }));
        free.iter().for_each(|index| roster.slots[*index as usize].section = VACANT);
        let taken = (0..).zip(&roster.slots).filter(|(_, slot)| slot.section != VACANT);
        let agents: Vec<Agent> = taken
            .zip(keys)
            .map(|((index, slot), key)| Agent { key, index, generation: slot.generation })
            .collect();
        roster.keys.extend(agents.iter().map(|agent| (agent.key, agent.index)));
        (roster, agents)
    }

    #[inline]
    pub fn find(&self, agent: Agent) -> Result<(&Page, usize)> {
        self.at(agent.index)
            .filter(|(page, row)| page.agents[*row] == agent)
            .ok_or_else(|| stale(agent.key))
    }

    #[inline]
    pub fn find_mut(&mut self, agent: Agent) -> Result<(&mut Page, usize)> {
        let found = self.slots.get(agent.index()).and_then(|slot| {
            let (page, row) = slot.page_and_row();
            Some((self.sections.get_mut(slot.section as usize)?.get_mut(page)?, row))
        });
        found
            .filter(|(page, row)| page.agents.get(*row) == Some(&agent))
            .ok_or_else(|| stale(agent.key))
    }

    pub fn by_key(&self, key: Key) -> Result<Agent> {
        let found = self.keys.get(&key).and_then(|index| self.at(*index));
        let missing = || Error::new(ErrorKind::StaleAgent, format!("there is no agent {}", key.0));
        found.map(|(page, row)| page.agents[row]).ok_or_else(missing)
    }

    pub fn has_key(&self, key: Key) -> bool {
        self.keys.contains_key(&key)
    }

    pub fn agents(&self) -> impl Iterator<Item = Agent> {
        (0..self.slots.len() as u32)
            .filter_map(|index| self.at(index))
            .map(|(page, row)| page.agents[row])
    }

    pub fn pages(&self) -> impl Iterator<Item = &Page> + Clone {
        self.sections.iter().flatten()
    }

    pub fn pages_mut(&mut self) -> impl Iterator<Item = &mut Page> {
        self.sections.iter_mut().flatten()
    }

    /// Gives the key an index. The agent must then be placed.
    pub fn enrol(&mut self, key: Key) -> Result<Agent> {
        if self.keys.contains_key(&key) {
            fail!(ErrorKind::Duplicate, "there is already an agent with the key {}", key.0);
        }
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot { generation: 0, section: VACANT, position: 0 });
            self.slots.len() as u32 - 1
        });
        let slot = &mut self.slots[index as usize];
        slot.generation = slot.generation.wrapping_add(1);
        self.keys.insert(key, index);
        Ok(Agent { key, index, generation: slot.generation })
    }

    /// Moves the agent of a page of one to the end of its plan's pages.
    pub fn place(&mut self, program: &Compiled, mut alone: Page) {
        let (plan_index, layout) = (alone.plan_index, &program.plans[alone.plan_index].layout);
        let section = self.section(plan_index);
        let pages = &mut self.sections[section];
        if pages.last().is_none_or(|page| page.len() == LANES) {
            pages.push(Page::new(plan_index, layout, if pages.is_empty() { 1 } else { LANES }));
        }
        let last = pages.len() - 1;
        let slot = &mut self.slots[alone.agents[0].index()];
        slot.section = section as u32;
        slot.position = (last * LANES + pages[last].len()) as u32;
        pages[last].adopt(&mut alone, layout);
    }

    /// Takes in all of a plan's agents, which have moved to a new program.
    pub fn place_all(&mut self, plan_index: usize, pages: Vec<Page>) {
        let section = self.section(plan_index);
        for agent in pages.iter().flat_map(|page| &page.agents) {
            self.slots[agent.index()].section = section as u32;
        }
        self.sections[section] = pages;
    }

    /// Takes every page out, to be placed again.
    pub fn take_all(&mut self) -> Vec<Vec<Page>> {
        self.section_of.clear();
        std::mem::take(&mut self.sections)
    }

    pub fn has_placed(&self, plan_index: usize) -> bool {
        self.section_of.contains_key(&plan_index)
    }

    fn section(&mut self, plan_index: usize) -> usize {
        *self.section_of.entry(plan_index).or_insert_with(|| {
            self.sections.push(Vec::new());
            self.sections.len() - 1
        })
    }

    /// The plan's last agent takes the place of the one removed, so pages stay full.
    pub fn remove(&mut self, program: &Compiled, agent: Agent) -> Result<()> {
        let plan_index = self.find(agent)?.0.plan_index;
        let slot = self.slots[agent.index()];
        let pages = &mut self.sections[slot.section as usize];
        if let Some(mut last) =
            pages.last_mut().map(|page| page.pop(&program.plans[plan_index].layout))
        {
            pages.pop_if(|page| page.len() == 0);
            if last.agents[0] != agent {
                self.slots[last.agents[0].index()].position = slot.position;
                let (page, row) = slot.page_and_row();
                pages[page].replace(row, &mut last);
            }
        }
        self.slots[agent.index()].section = VACANT;
        self.free.push(agent.index);
        self.keys.remove(&agent.key);
        Ok(())
    }

    #[inline]
    fn at(&self, index: u32) -> Option<(&Page, usize)> {
        let slot = self.slots.get(index as usize)?;
        let (page, row) = slot.page_and_row();
        Some((self.sections.get(slot.section as usize)?.get(page)?, row))
    }
}

#[cold]
pub fn stale(key: Key) -> Error {
    Error::new(
        ErrorKind::StaleAgent,
        format!("this handle to agent {} is stale: it was despawned, or is another world's", key.0),
    )
}
