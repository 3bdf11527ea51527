//! Values on their way from the game to its agents.

use bevy_ecs::prelude::*;
use temperament::{Agent, Error, ErrorKind, Result, Var, World};

use crate::Datum;
use crate::bulk::Bulk;
use crate::items::EntityIds;

/// Values that the game gives an agent: inputs, and also traits, tanks and memories.
///
/// Each `set` is passed on once, at the next tick, or when the agent comes to be.
#[derive(Component, Clone, Debug, Default)]
pub struct Inputs(Vec<Slot>);

/// The `world` values that all agents share, and the dial's `time` and `day`. They go to every
/// program that has their names.
#[derive(Resource, Debug, Default)]
pub struct WorldInputs(pub(crate) Inputs);

#[derive(Clone, Debug)]
struct Slot {
    name: Box<str>,
    /// A handle holds in every world, so it is found only once.
    var: Option<Var>,
    value: Datum,
    state: Delivery,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Delivery {
    #[default]
    Due,
    Done,
    /// It is due again after a reload, which may have declared the name.
    Refused,
}

impl Inputs {
    /// Sets a value.
    pub fn set(&mut self, name: &str, value: impl Into<Datum>) {
        let value = value.into();
        let state = Delivery::Due;
        match self.0.iter_mut().find(|slot| *slot.name == *name) {
            Some(slot) => {
                slot.value = value;
                slot.state = state;
            }
            None => self.0.push(Slot { name: name.into(), var: None, value, state }),
        }
    }

    /// The same as `set`, for building the component.
    pub fn with(mut self, name: &str, value: impl Into<Datum>) -> Self {
        self.set(name, value);
        self
    }

    /// Makes what is in this state due.
    pub(crate) fn repeat(&mut self, state: Delivery) {
        let slots = self.0.iter_mut().filter(|slot| slot.state == state);
        slots.for_each(|slot| slot.state = Delivery::Due);
    }

    /// Hands over what is due.
    pub(crate) fn take_due(&mut self) -> impl Iterator<Item = (&str, &Datum)> {
        self.due().map(|slot| {
            slot.state = Delivery::Done;
            (&*slot.name, &slot.value)
        })
    }

    /// Marks a value that a bulk call has refused.
    pub(crate) fn refuse(&mut self, name: &str) {
        let slots = self.0.iter_mut().filter(|slot| *slot.name == *name);
        slots.for_each(|slot| slot.state = Delivery::Refused);
    }

    /// Passes on what is due to an agent, or with none to the world.
    pub(crate) fn deliver(
        &mut self,
        world: &mut World,
        agent: Option<Agent>,
        bulk: &mut Bulk,
        ids: &EntityIds,
        mut refused: impl FnMut(&str, Error),
    ) {
        for slot in self.due() {
            slot.state = Delivery::Done;
            if let Err(error) = slot.write(world, agent, bulk, ids) {
                slot.state = Delivery::Refused;
                refused(&slot.name, error);
            }
        }
    }

    fn due(&mut self) -> impl Iterator<Item = &mut Slot> {
        self.0.iter_mut().filter(|slot| slot.state == Delivery::Due)
    }
}

impl WorldInputs {
    /// Sets a value, at the next tick.
    pub fn set(&mut self, name: &str, value: impl Into<Datum>) {
        self.0.set(name, value);
    }
}

impl Slot {
    fn write(
        &mut self,
        world: &mut World,
        agent: Option<Agent>,
        bulk: &mut Bulk,
        ids: &EntityIds,
    ) -> Result<()> {
        let var = self.var.map_or_else(|| world.var(&self.name), Ok);
        self.var = var.as_ref().ok().copied();
        let number = || {
            let mistake =
                || Error::new(ErrorKind::WrongType, format!("`{}` is a number", self.name));
            self.value.number().ok_or_else(mistake)
        };
        // A program's own `time` or `day` shadows the dial, as it does in the language.
        match (var, agent, &*self.name) {
            (Ok(var), Some(agent), _) => {
                let value = self.value.to_value(world, ids)?;
                if bulk.set(agent, var, value) { Ok(()) } else { world.set(agent, var, value) }
            }
            (Ok(var), None, _) => world.set_world(var, self.value.to_value(world, ids)?),
            (Err(_), None, "time") => world.set_time(number()?),
            (Err(_), None, "day") => world.set_day(number()?),
            (Err(error), ..) => Err(error),
        }
    }
}
