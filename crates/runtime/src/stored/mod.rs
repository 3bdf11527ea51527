//! State by name. Spawning, reloading, dormant state and saves are all one mechanism: a slot of an
//! agent is stowed under its name, and restored into whatever program is running.

mod agent;
mod changes;
mod choices;
mod encoding;
mod migrate;
mod save;
mod slot;
mod version_1;

pub use crate::named::{
    Datum, NamedState, Role, StoredValue, Values, restore_value, stow_value,
};
pub use agent::StoredAgent;
pub use changes::Changes;
pub use migrate::Migration;
pub use save::{Agents, Save, StoredWorld};
