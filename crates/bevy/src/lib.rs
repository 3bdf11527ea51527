//! [Temperament](temperament)'s NPC behaviour in Bevy.
//!
//! Add [`TemperamentPlugin`], load a [`Behavior`], and give an entity an [`Npc`]. Write its
//! [`Inputs`] and [`Senses`] in [`NpcSystems::Sense`], and read its [`Choices`] in
//! [`NpcSystems::Act`]. When Bevy watches for changes, edits reach the running agents.

#![warn(missing_docs)]

mod asset;
mod bulk;
mod choices;
mod datum;
mod inputs;
mod inspecting;
mod items;
mod log;
mod messages;
mod reads;
mod senses;
mod think;
mod watch;
mod worlds;

pub use asset::Behavior;
pub use choices::{Choice, Choices, Step};
pub use datum::Datum;
pub use inputs::{Inputs, WorldInputs};
pub use items::ItemId;
pub use messages::{Decided, Emit, Fail, Finish, Forget, NotReloaded, Reloaded, SetLevel};
pub use senses::Senses;
pub use temperament;
pub use think::Pace;
pub use worlds::{Npc, Worlds};

use bevy_app::{App, Last, Plugin, PreUpdate, Update};
use bevy_asset::{AssetApp, AssetServer, AssetTrackingSystems};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};

/// What most games use.
pub mod prelude {
    pub use crate::{
        Behavior, Choices, Datum, Decided, Emit, Fail, Finish, Forget, Inputs, NotReloaded, Npc,
        NpcSystems, Pace, Reloaded, Senses, SetLevel, TemperamentPlugin, WorldInputs, Worlds,
    };
}

/// Runs every [`Npc`]. Add it after Bevy's asset and time plugins.
///
/// The default runs in [`Update`], with the seed 0.
#[derive(Clone, Debug)]
pub struct TemperamentPlugin {
    schedule: InternedScheduleLabel,
    seed: u64,
    only_entries: Option<Vec<String>>,
    contracts: Vec<(String, String)>,
    access: Option<temperament::Access>,
}

/// The plugin's system sets. `Sense`, `Think` and `Act` make one tick, and run in that order in the
/// plugin's schedule.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NpcSystems {
    /// In [`PreUpdate`], swaps in edited programs. A run condition on it holds them back.
    Reload,
    /// For the game's systems that write [`Inputs`], [`Senses`] and [`WorldInputs`].
    Sense,
    /// Passes those on, then the messages; advances by the [`Pace`]; and decides for every agent.
    Think,
    /// For the game's systems that read [`Choices`] and [`Decided`].
    Act,
}

impl TemperamentPlugin {
    /// Ticks in a schedule such as `FixedUpdate`, or one that the game runs once a turn.
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self {
            schedule: schedule.intern(),
            seed: 0,
            only_entries: None,
            contracts: Vec::new(),
            access: None,
        }
    }

    /// Sets the seed that makes all dice.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Refuses a load or an edit of the asset at `path` that would break the game. `contract` is the
    /// text that `temperament contract` writes.
    pub fn with_contract(mut self, path: &str, contract: &str) -> Self {
        self.contracts.push((path.into(), contract.into()));
        self
    }

    /// Lets `temperament inspect` look into each program that is loaded from the assets' folder.
    pub fn with_inspector(self, access: temperament::Access) -> Self {
        Self { access: Some(access), ..self }
    }

    /// Decides only these entries each tick, and leaves the rest for the game to ask [`Worlds`].
    pub fn only_entries(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { only_entries: Some(names.into_iter().map(Into::into).collect()), ..self }
    }
}

impl Default for TemperamentPlugin {
    fn default() -> Self {
        Self::new(Update)
    }
}

impl Plugin for TemperamentPlugin {
    fn build(&self, app: &mut App) {
        use NpcSystems::{Act, Reload, Sense, Think};
        let history = watch::LoadHistory::default();
        let server = app.init_asset::<Behavior>().world().resource::<AssetServer>().clone();
        let open = worlds::open_and_close.after(AssetTrackingSystems);
        let contracts = self.contracts.clone();
        if let Some(access) = self.access {
            inspecting::start(app, access);
        }
        app.register_asset_loader(asset::BehaviorLoader {
            server,
            history: history.clone(),
            contracts,
        })
        .insert_resource(history)
        .insert_resource(Worlds::new(self.seed, self.only_entries.clone()))
        .init_resource::<WorldInputs>()
        .init_resource::<Pace>()
        .init_resource::<messages::MessageQueue>()
        .add_message::<Emit>()
        .add_message::<Finish>()
        .add_message::<Fail>()
        .add_message::<SetLevel>()
        .add_message::<Forget>()
        .add_message::<Decided>()
        .add_message::<Reloaded>()
        .add_message::<NotReloaded>()
        .add_observer(worlds::add_agent)
        .add_observer(worlds::remove_agent)
        .add_systems(PreUpdate, (watch::poll, open, worlds::reload.in_set(Reload)).chain())
        .add_systems(PreUpdate, watch::report_broken_edits.after(Reload))
        .configure_sets(self.schedule, (Sense, Think, Act).chain())
        .add_systems(self.schedule, (messages::collect, think::tick).chain().in_set(Think))
        // Bevy drops a message after two frames, and the next tick may be later than that.
        .add_systems(Last, messages::collect.after(Act));
    }
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
#[allow(rustdoc::invalid_codeblock_attributes)]
struct Manual;
