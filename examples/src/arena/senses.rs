//! Game to agent: what each creature knows about itself and its surroundings.

use temperament::{Agent, Result, World};

use super::{
    Arena,
    bindings::{Action, Allies, Enemies, Exits, Inputs, Items},
    cast::{Body, SIGHT},
};

/// A creature that hides is seen only from this near.
const HIDDEN_SIGHT: f64 = 3.0;
/// What is already in view is kept a little farther, so that it doesn't flicker at the edge.
const TRACKING: f64 = 1.3;
/// Kin hear each other from farther than they see.
const EARSHOT: f64 = 2.0 * SIGHT;
pub const HOME_EXIT: u64 = 0;

impl Arena {
    pub(super) fn perceive(&mut self, world: &mut World, index: usize, agent: Agent) -> Result<()> {
        let me = &self.bodies[index];
        let names = &self.names;
        let inputs = Inputs {
            health: me.health,
            max_health: me.breed.health,
            damage: me.damage(),
            attack_speed: me.breed.attack_speed,
            sight: SIGHT,
            equipment: me.equipment,
            ammo: me.ammo,
            at_home: me.home().holds(me.position),
        };
        names.set_inputs(world, agent, inputs)?;

        let others = || self.bodies.iter().filter(|other| other.is_alive() && other.id != me.id);
        let in_view: Vec<&Body> = others().filter(|o| o.is_enemy_of(me) && sees(me, o)).collect();
        let enemy = |it: &Body| Enemies {
            distance: me.distance(it),
            health: it.health,
            damage: it.damage(),
            attack_speed: it.breed.attack_speed,
            equipment: it.equipment,
            in_my_territory: me.home().holds(it.position),
            is_player: it.is_player(),
        };
        names.see_enemies(world, agent, in_view.iter().map(|it| (it.id, enemy(it))))?;

        let ally = |it: &Body| Allies {
            distance: me.distance(it),
            health: it.health,
            max_health: it.breed.health,
        };
        let allies = others().filter(|it| !it.is_enemy_of(me) && me.distance(it) <= EARSHOT);
        names.see_allies(world, agent, allies.map(|it| (it.id, ally(it))))?;

        let items = self.loot.iter().map(|it| {
            let (distance, kind) = (me.position.distance(it.position), it.kind);
            (it.id, Items { distance, kind: kind.of, rarity: kind.rarity, effects: kind.effect })
        });
        names.see_items(world, agent, items.filter(|(_, it)| it.distance <= SIGHT))?;

        let distance = me.position.distance(me.home().center);
        names.see_exits(world, agent, [(HOME_EXIT, Exits { distance })])?;

        let in_view: Vec<u64> = in_view.iter().map(|enemy| enemy.id).collect();
        if in_view.iter().any(|id| !me.in_view.contains(id)) {
            world.emit(agent, names.events.spotted)?;
        }
        self.bodies[index].in_view = in_view;
        Ok(())
    }
}

fn sees(me: &Body, other: &Body) -> bool {
    let range = if other.intent == Some(Action::Hide) { HIDDEN_SIGHT } else { SIGHT };
    me.distance(other) <= if me.in_view.contains(&other.id) { range * TRACKING } else { range }
}
