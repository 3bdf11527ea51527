//! State by name. Spawning, reloading, dormant state and saves are all one mechanism: a slot of an
//! agent is stowed under its name, and restored into whatever program is running.

mod agent;
mod alike;
mod choices;
mod encoding;
mod levels;
mod migrate;
mod rename;
mod save;
mod slot;
mod version_1;

pub use agent::StoredAgent;
pub use migrate::{Migration, Progress};
pub use rename::{Renames, likely_renames};
pub use save::{Agents, Save, StoredMessage, StoredWorld};
pub use slot::take_value;
