//! What an entry is doing, for tools that can't afford to have every decision explained.

use super::World;
use crate::handle::{Agent, Entry};

impl World {
    /// The motives on a named entry's current path, as indexes into its archetype's in the IR.
    #[doc(hidden)]
    pub fn current_motives(&self, agent: Agent, entry: Entry) -> Vec<usize> {
        let Ok(scene) = self.scene(agent) else { return Vec::new() };
        let entry = scene.plan.entries.iter().find(|own| own.handle == entry);
        let path = entry.map(|entry| scene.path(entry.layout)).unwrap_or_default();
        scene.plan.motives_on(&path).collect()
    }
}
