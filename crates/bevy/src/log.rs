//! Warnings for Bevy's log. A mistake recurs for every agent at every tick, so each is told once.

use std::collections::HashSet;

use bevy_ecs::entity::Entity;
use temperament::{Error, Fault};
use tracing::warn;

/// One program's warnings since it was loaded or reloaded.
pub(crate) struct Log {
    pub program: String,
    told: HashSet<String>,
}

impl Log {
    pub fn new(program: String) -> Log {
        Log { program, told: HashSet::new() }
    }

    pub fn forget(&mut self) {
        self.told.clear();
    }

    pub fn refusal(&mut self, entity: Option<Entity>, subject: &str, error: &Error) {
        if self.told.insert(format!("{subject} {:?}", error.kind())) {
            let whose = entity.map(|entity| format!(" (entity {entity})")).unwrap_or_default();
            warn!("{}: {error}{whose}", self.program);
        }
    }

    pub fn fault(&mut self, Fault { location, cause, .. }: &Fault) {
        if self.told.insert(location.to_string()) {
            warn!("{}: a fault at {location}: {cause}", self.program);
        }
    }
}
