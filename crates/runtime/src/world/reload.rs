//! Swapping the program under running agents, and saving and loading them.

use super::World;
use super::context::Scratch;
use super::events::WorldEvent;
use super::roster::Roster;
use crate::error::{ErrorKind, Location, Result, fail};
use crate::eval::Scene;
use crate::handle::Agent;
use crate::program::Program;
use crate::stored::{
    Agents, Changes, Migration, Role, Save, StoredAgent, StoredWorld, Values, restore_value,
    stow_value,
};
use std::sync::Arc;

impl World {
    /// Swaps in another program, and moves all state over by name.
    ///
    /// State whose name has gone lies dormant until the name returns, and so does an agent whose
    /// archetype has gone. Handles stay good.
    pub fn reload(&mut self, program: &Program) -> Changes {
        if self.program.is(program) {
            return Changes::default();
        }
        let faults = self.all_faults();
        self.forget_faults();
        self.faults = faults;
        self.dormant = self.stowed_world_values();
        let old = std::mem::replace(&mut self.program, program.clone());
        let (old, new) = (&*old.0, &*program.0);
        self.restore_world_values();
        Arc::make_mut(&mut self.names).succeed(old, new);
        self.spares.iter_mut().chain([&mut self.scratch]).for_each(Scratch::forget_program);

        let by_plan =
            std::mem::replace(&mut self.roster.by_plan, vec![Vec::new(); new.plans.len()]);
        let mut unmatched = Vec::new();
        for pages in by_plan {
            let is_free = |it: &Migration| self.roster.by_plan[it.plan_index()].is_empty();
            match Migration::new(old, new, &pages).filter(is_free) {
                Some(migration) => {
                    let moved = pages
                        .into_iter()
                        .map(|page| migration.apply(page, &self.shared, &mut self.scratch.machine));
                    self.roster.place_all(migration.plan_index(), moved.collect());
                }
                None => unmatched.extend(pages),
            }
        }
        // Agents that freeze, thaw, stay frozen, or begin or cease to share a plan go one by one.
        for (page, row) in
            unmatched.iter().flat_map(|page| (0..page.len()).map(move |row| (page, row)))
        {
            let stored = StoredAgent::of(
                old,
                &Scene { plan: &old.plans[page.plan_index], shared: &self.shared, page, row },
            );
            self.settle(page.agents[row], stored);
        }
        self.log(|| WorldEvent::Reloaded { program: program.clone() });
        Changes::between(old, new)
    }

    /// Everything but the program, the work limit and how many events are kept.
    pub fn save(&self) -> Save {
        let faults =
            self.all_faults().into_iter().map(|(at, count)| (at.file, at.line, at.column, count));
        let world = StoredWorld {
            seed: self.seed,
            dial: self.shared.dial,
            values: self.stowed_world_values(),
            generations: self.roster.slots.iter().map(|slot| slot.generation).collect(),
            free: self.roster.free.clone(),
            names: self.names.stored(),
            faults: faults.collect(),
        };
        let pages = self.roster.pages().cloned().collect();
        Save::new(Some(world), Agents::copied(&self.program, &self.shared, pages))
    }

    /// Replaces the world's state with a saved world's, keeping the program. Agents have the handles
    /// and indexes that they had then; [`World::agent`] finds them by key.
    pub fn load(&mut self, save: &Save) -> Result<()> {
        let Some(world) = save.world() else {
            fail!(ErrorKind::BadData, "this is a save of one agent, not of a world");
        };
        (self.seed, self.shared.dial, self.latest_clock) = (world.seed, world.dial, 0);
        self.dormant.clone_from(&world.values);
        self.restore_world_values();
        Arc::make_mut(&mut self.names).restore(&world.names, &self.program.0);
        self.forget_faults();
        let faults = world.faults.iter().cloned();
        self.faults.extend(
            faults.map(|(file, line, column, count)| (Location { file, line, column }, count)),
        );

        let keys = save.agents().keys();
        let (roster, agents) =
            Roster::restored(&self.program.0, &world.generations, &world.free, keys);
        self.roster = roster;
        for (agent, stored) in agents.into_iter().zip(save.agents().iter()) {
            self.settle(agent, stored);
            self.retire_dormant(agent);
        }
        self.log(|| WorldEvent::Loaded { agent: None, save: save.clone() });
        Ok(())
    }

    /// Saves one agent, as when its region is streamed out.
    pub fn save_agent(&self, agent: Agent) -> Result<Save> {
        let scene = self.scene(agent)?;
        let page = scene.page.snapshot(scene.row, &scene.plan.layout);
        Ok(Save::new(None, Agents::copied(&self.program, &self.shared, vec![page])))
    }

    /// Adds a saved agent, under its own key and with its own dice. No time has passed for it.
    pub fn load_agent(&mut self, save: &Save) -> Result<Agent> {
        let (None, Some(stored)) = (save.world(), save.agents().iter().next()) else {
            fail!(ErrorKind::BadData, "this is a save of a world, not of one agent");
        };
        let agent = self.admit(stored)?;
        self.retire_dormant(agent);
        self.log(|| WorldEvent::Loaded { agent: Some(agent), save: save.clone() });
        Ok(agent)
    }

    /// Takes the program's world values out of the dormant ones.
    pub(super) fn restore_world_values(&mut self) {
        self.shared.values.clear();
        for cell in &self.program.0.vocabulary.worlds {
            let parts = restore_value(&mut self.dormant, Role::World, cell).unwrap_or(cell.default);
            self.shared.values.extend(&parts[..cell.columns().len()]);
        }
        self.shared.version += 1;
    }

    fn stowed_world_values(&self) -> Values {
        let mut values = self.dormant.clone();
        for cell in &self.program.0.vocabulary.worlds {
            stow_value(
                &mut values,
                Role::World,
                cell,
                cell.gather(|column| self.shared.values[column as usize]),
            );
        }
        values
    }

    fn retire_dormant(&mut self, agent: Agent) {
        let Ok((page, row)) = self.roster.find(agent) else { return };
        if let Some(extras) = page.extras(row).filter(|extras| !extras.dormant.is_empty()) {
            Arc::make_mut(&mut self.names).retire_dormant(&extras.dormant);
        }
    }
}
