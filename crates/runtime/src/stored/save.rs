//! A saved world or agent.
//!
//! By name, an agent takes several times the memory that it does on its page. So a save keeps its
//! agents compact, and spells out one at a time as it is written or loaded.

use super::agent::{StoredAgent, are_finite, first_flaw};
use crate::error::Result;
use crate::eval::{Scene, Shared};
use crate::format;
use crate::handle::{Key, Kind};
use crate::named::Values;
use crate::page::Page;
use crate::program::Program;
use crate::time::Dial;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::io::{self, Write};
use std::sync::Arc;

/// The whole state of a world, or of one agent, by name. It loads into an edited program by the
/// rules of a reload. Cloning it is cheap.
///
/// It goes through any serde format, self-describing or not, and is validated as it is read.
#[derive(Clone)]
pub struct Save(Arc<(Option<StoredWorld>, Agents)>);

pub enum Agents {
    /// A copy of a world's pages, and each agent's page and row by rising index.
    Copied { program: Program, shared: Shared, pages: Vec<Page>, order: Vec<(u32, u32)> },
    /// Each [`StoredAgent`] in postcard's encoding.
    Packed(Vec<(Key, Box<[u8]>)>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredWorld {
    pub seed: u64,
    pub dial: Dial,
    pub values: Values,
    /// For each agent index, how often it has been used.
    pub generations: Vec<u32>,
    /// The indexes that no agent has, the next to be used last. The agents have the rest, in order.
    pub free: Vec<u32>,
    /// Every name that the game may hold a handle for, and whether an edit has removed it.
    pub names: Vec<(Kind, String, bool)>,
    /// Not yet taken by the game: file, line, column and count.
    pub faults: Vec<(String, u32, u32, u64)>,
    /// What removed values started as. Version 1 has none.
    #[serde(default)]
    pub starts: Values,
    /// Those that wait, in the order of their delivery.
    #[serde(default)]
    pub messages: Vec<StoredMessage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredMessage {
    pub from: Key,
    pub to: Key,
    pub event: String,
    pub amount: f64,
    pub source: Option<u64>,
}

impl Save {
    /// Reads what [`Save::to_ron`] wrote. A damaged or newer save is refused.
    pub fn from_ron(text: &str) -> Result<Save> {
        format::from_ron(text, "save")
    }

    /// The save as RON text.
    pub fn to_ron(&self) -> String {
        format::to_ron(self, layout())
    }

    /// Writes what [`Save::to_ron`] gives, without holding it all: the text of a large world takes
    /// twice the world's memory.
    pub fn write_ron(&self, to: impl Write) -> io::Result<()> {
        let mut to = io::BufWriter::new(to);
        let written = ron::Options::default().to_io_writer_pretty(&mut to, self, layout());
        written.map_err(io::Error::other)?;
        to.write_all(b"\n").and_then(|()| to.flush())
    }

    /// Of a saved world, a save of it without agents, and then a save of each agent.
    #[doc(hidden)]
    pub fn pieces(&self) -> impl Iterator<Item = Save> {
        let emptied = self.world().cloned().map(StoredWorld::into_save);
        let agents = self.agents().iter().map(|agent| {
            Save::new(None, Agents::Packed(Agents::pack(&agent).into_iter().collect()))
        });
        emptied.into_iter().chain(agents)
    }

    pub(crate) fn new(world: Option<StoredWorld>, agents: Agents) -> Save {
        Save(Arc::new((world, agents)))
    }

    /// A save of one agent has none.
    pub(crate) fn world(&self) -> Option<&StoredWorld> {
        self.0.0.as_ref()
    }

    pub(crate) fn agents(&self) -> &Agents {
        &self.0.1
    }
}

/// Spaces would be a tenth of a save.
fn layout() -> ron::ser::PrettyConfig {
    format::layout().separator("")
}

impl PartialEq for Save {
    fn eq(&self, other: &Save) -> bool {
        self.world() == other.world() && self.agents().iter().eq(other.agents().iter())
    }
}

impl std::fmt::Debug for Save {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let agents = std::fmt::from_fn(|f| f.debug_list().entries(self.agents().iter()).finish());
        f.debug_struct("Save").field("world", &self.world()).field("agents", &agents).finish()
    }
}

impl Agents {
    pub fn copied(program: &Program, shared: &Shared, pages: Vec<Page>) -> Agents {
        let rows =
            |(number, page): (u32, &Page)| (0..page.len() as u32).map(move |row| (number, row));
        let mut order: Vec<_> = (0..).zip(&pages).flat_map(rows).collect();
        order.sort_unstable_by_key(|(page, row)| pages[*page as usize].agents[*row as usize].index);
        Agents::Copied { program: program.clone(), shared: shared.clone(), pages, order }
    }

    pub fn pack(agent: &StoredAgent) -> postcard::Result<(Key, Box<[u8]>)> {
        Ok((agent.key, postcard::to_allocvec(agent)?.as_slice().into()))
    }

    pub fn len(&self) -> usize {
        match self {
            Agents::Copied { order, .. } => order.len(),
            Agents::Packed(all) => all.len(),
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = Key> {
        (0..self.len()).map(move |index| match self {
            Agents::Copied { pages, order, .. } => {
                let (page, row) = order[index];
                pages[page as usize].agents[row as usize].key
            }
            Agents::Packed(all) => all[index].0,
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = StoredAgent> {
        (0..self.len()).filter_map(move |index| match self {
            Agents::Copied { program, shared, pages, order } => {
                let (page, row) = (&pages[order[index].0 as usize], order[index].1 as usize);
                let plan = &program.0.plans[page.plan_index];
                Some(StoredAgent::of(&program.0, &Scene { plan, shared, page, row }))
            }
            // These bytes are our own, so they always decode.
            Agents::Packed(all) => postcard::from_bytes(&all[index].1).ok(),
        })
    }
}

impl StoredWorld {
    /// A save with no agents.
    pub fn into_save(self) -> Save {
        let emptied = StoredWorld { generations: Vec::new(), free: Vec::new(), ..self };
        Save::new(Some(emptied), Agents::Packed(Vec::new()))
    }

    pub fn flaw(&self, agents: usize) -> Option<&'static str> {
        let free: FxHashSet<_> =
            self.free.iter().filter(|index| (**index as usize) < self.generations.len()).collect();
        first_flaw([
            (self.dial.is_valid(), "its time is past the end of the day"),
            (
                self.messages.iter().all(|it| it.amount.is_finite()),
                "a message's amount isn't finite",
            ),
            (are_finite(&self.values) && are_finite(&self.starts), "a world value isn't finite"),
            (
                free.len() == self.free.len() && free.len() + agents == self.generations.len(),
                "its agents and their indexes don't match",
            ),
        ])
    }
}
