//! Game to agent: where everything is, who sleeps, and the weather.

use temperament::{Agent, Field, Result, Sense, Value, Var, World};

use super::{
    Village,
    places::{FURNITURE, HALL, LARDER},
};
use crate::names;

/// The files' names, resolved once. Handles survive reloads.
pub struct Names {
    position: Var,
    storm: Var,
    pub people: (Sense, Vec<Field>),
    /// In the order of `FURNITURE`.
    pub furniture: Vec<(Sense, Vec<Field>)>,
}

impl Names {
    pub fn resolve(world: &World) -> Result<Self> {
        let furniture = FURNITURE
            .iter()
            .map(|kind| names::sense(world, kind.sense, &format!("position {}", kind.merit)));
        Ok(Self {
            position: world.var("position")?,
            storm: world.var("storm")?,
            people: names::sense(world, "people", "position asleep in_bed")?,
            furniture: furniture.collect::<Result<_>>()?,
        })
    }

    /// Furniture stays where it is, so once is enough.
    pub fn furnish(&self, world: &mut World, agent: Agent) -> Result<()> {
        for (kind, (sense, fields)) in FURNITURE.iter().zip(&self.furniture) {
            let rows = kind.pieces.iter().map(|&(id, at, merit)| (id, [at.into(), merit.into()]));
            world.see(agent, *sense, fields, rows)?;
        }
        Ok(())
    }
}

pub fn mark_landmarks(world: &mut World) -> Result<()> {
    world.set_world(world.var("larder")?, LARDER)?;
    world.set_world(world.var("hall")?, HALL)
}

impl Village {
    pub(super) fn perceive(&self, world: &mut World) -> Result<()> {
        let (people, fields) = &self.names.people;
        world.set_world(self.names.storm, self.is_stormy())?;
        for me in &self.people {
            world.set(me.agent, self.names.position, me.position)?;
            let others = self.people.iter().filter(|other| other.id() != me.id()).map(|other| {
                let row: [Value; _] =
                    [other.position.into(), other.is_asleep().into(), other.is_in_bed().into()];
                (other.id(), row)
            });
            world.see(me.agent, *people, fields, others)?;
        }
        Ok(())
    }
}
