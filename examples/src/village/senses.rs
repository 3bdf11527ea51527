//! Game to agent: where everything is, who sleeps, and the weather.

use temperament::{Agent, Result, World};

use super::{
    Village,
    bindings::{Beds, Benches, People, Stoves},
    places::{FURNITURE, HALL, LARDER},
};

impl Village {
    /// Furniture stays where it is, so once is enough.
    pub(super) fn furnish(&self, world: &mut World, agent: Agent) -> Result<()> {
        let [beds, benches, stoves] = FURNITURE.each_ref().map(|kind| kind.pieces.iter().copied());
        let names = &self.names;
        names.see_beds(
            world,
            agent,
            beds.map(|(id, position, comfort)| (id, Beds { position, comfort })),
        )?;
        names.see_benches(
            world,
            agent,
            benches.map(|(id, position, quality)| (id, Benches { position, quality })),
        )?;
        names.see_stoves(
            world,
            agent,
            stoves.map(|(id, position, heat)| (id, Stoves { position, heat })),
        )?;
        world.set_world(names.world.larder, LARDER)?;
        world.set_world(names.world.hall, HALL)
    }

    pub(super) fn perceive(&self, world: &mut World) -> Result<()> {
        world.set_world(self.names.world.storm, self.is_stormy())?;
        for me in &self.people {
            world.set(me.agent, self.names.inputs.position, me.position)?;
            let others = self.people.iter().filter(|it| it.id() != me.id()).map(|it| {
                (
                    it.id(),
                    People {
                        position: it.position,
                        asleep: it.is_asleep(),
                        in_bed: it.is_in_bed(),
                    },
                )
            });
            self.names.see_people(world, me.agent, others)?;
        }
        Ok(())
    }
}
