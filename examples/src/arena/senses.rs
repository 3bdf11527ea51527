//! Game to agent: what each creature knows about itself and its surroundings.

use temperament::{Agent, Event, Field, Result, Sense, Value, Var, Variant, World};

use crate::names;

use super::{
    Arena,
    actions::Intent,
    cast::{Body, LootKind, SIGHT},
};

/// A creature that hides is seen only from this near.
const HIDDEN_SIGHT: f64 = 3.0;
/// What is already in view is kept a little farther, so that it doesn't flicker at the edge.
const TRACKING: f64 = 1.3;
/// Kin hear each other from farther than they see.
const EARSHOT: f64 = 2.0 * SIGHT;
pub const HOME_EXIT: u64 = 0;

/// The files' names, resolved once. Handles survive reloads.
pub struct Names {
    inputs: Vec<Var>,
    pub enemies: (Sense, Vec<Field>),
    pub allies: (Sense, Vec<Field>),
    items: (Sense, Vec<Field>),
    exits: (Sense, Vec<Field>),
    loot_kinds: Vec<Variant>,
    spotted: Event,
    pub wounded: Event,
    pub found_medical_kit: Event,
}

impl Names {
    pub fn resolve(world: &World) -> Result<Self> {
        let inputs = "health max_health damage attack_speed sight equipment ammo at_home";
        let enemies = "distance health damage attack_speed equipment in_my_territory is_player";
        Ok(Self {
            inputs: names::inputs(world, inputs)?,
            enemies: names::sense(world, "enemies", enemies)?,
            allies: names::sense(world, "allies", "distance health max_health")?,
            items: names::sense(world, "items", "distance kind rarity effects")?,
            exits: names::sense(world, "exits", "distance")?,
            loot_kinds: LootKind::ALL
                .iter()
                .map(|k| world.variant(k.name()))
                .collect::<Result<_>>()?,
            spotted: world.event("spotted")?,
            wounded: world.event("wounded")?,
            found_medical_kit: world.event("found_medical_kit")?,
        })
    }
}

impl Arena {
    pub(super) fn perceive(&mut self, world: &mut World, index: usize, agent: Agent) -> Result<()> {
        let me = &self.bodies[index];
        let names = &self.names;
        let inputs: [Value; _] = [
            me.health.into(),
            me.breed.health.into(),
            me.damage().into(),
            me.breed.attack_speed.into(),
            SIGHT.into(),
            me.equipment.into(),
            me.ammo.into(),
            me.home().holds(me.position).into(),
        ];
        for (&input, value) in names.inputs.iter().zip(inputs) {
            world.set(agent, input, value)?;
        }

        let others = || self.bodies.iter().filter(|other| other.is_alive() && other.id != me.id);
        let in_view: Vec<&Body> = others().filter(|o| o.is_enemy_of(me) && sees(me, o)).collect();
        let enemies = in_view.iter().map(|enemy| {
            let row: [Value; _] = [
                me.distance(enemy).into(),
                enemy.health.into(),
                enemy.damage().into(),
                enemy.breed.attack_speed.into(),
                enemy.equipment.into(),
                me.home().holds(enemy.position).into(),
                enemy.is_player().into(),
            ];
            (enemy.id, row)
        });
        world.see(agent, names.enemies.0, &names.enemies.1, enemies)?;

        let allies = others()
            .filter(|ally| !ally.is_enemy_of(me) && me.distance(ally) <= EARSHOT)
            .map(|ally| {
                (ally.id, [me.distance(ally), ally.health, ally.breed.health].map(Value::from))
            });
        world.see(agent, names.allies.0, &names.allies.1, allies)?;

        let items =
            self.loot.iter().filter(|loot| me.position.distance(loot.position) <= SIGHT).map(
                |loot| {
                    let row: [Value; _] = [
                        me.position.distance(loot.position).into(),
                        names.loot_kinds[loot.kind as usize].into(),
                        loot.kind.rarity().into(),
                        loot.kind.effect().into(),
                    ];
                    (loot.id, row)
                },
            );
        world.see(agent, names.items.0, &names.items.1, items)?;

        let way_home = [Value::from(me.position.distance(me.home().center))];
        world.see(agent, names.exits.0, &names.exits.1, [(HOME_EXIT, way_home)])?;

        let in_view: Vec<u64> = in_view.iter().map(|enemy| enemy.id).collect();
        if in_view.iter().any(|id| !me.in_view.contains(id)) {
            world.emit(agent, names.spotted)?;
        }
        self.bodies[index].in_view = in_view;
        Ok(())
    }
}

fn sees(me: &Body, other: &Body) -> bool {
    let range = if other.intent == Intent::Hide { HIDDEN_SIGHT } else { SIGHT };
    me.distance(other) <= if me.in_view.contains(&other.id) { range * TRACKING } else { range }
}
