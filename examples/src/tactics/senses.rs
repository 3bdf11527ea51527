//! Between the battle and its agents: what the actor is told, and what its steps mean.

use temperament::{Field, Result, Sense, Step, Value, Var, World};

use super::battle::{Battle, Order, REACH, Unit};
use crate::names;

/// Units and skills have lower ids, so that any id names one thing.
const FIRST_SPOT_ID: u64 = 100;

/// The files' names, resolved once. Handles survive reloads.
pub struct Names {
    inputs: Vec<Var>,
    enemies: (Sense, Vec<Field>),
    allies: (Sense, Vec<Field>),
    spots: (Sense, Vec<Field>),
    skills: (Sense, Vec<Field>),
}

impl Names {
    pub fn resolve(world: &World) -> Result<Self> {
        Ok(Self {
            inputs: names::inputs(world, "position health max_health damage reach mana")?,
            enemies: names::sense(world, "enemies", "position health damage reach")?,
            allies: names::sense(world, "allies", "position health max_health is_healer")?,
            spots: names::sense(world, "spots", "position")?,
            skills: names::sense(world, "skills", "reach power cost heals")?,
        })
    }

    /// Tells the actor's agent how things stand.
    pub fn brief(&self, world: &mut World, battle: &Battle) -> Result<()> {
        let me = battle.actor();
        world.set(me.agent, self.inputs[0], me.position)?;
        let numbers = [me.health, me.class.health, me.class.damage, REACH, me.mana];
        for (&input, number) in self.inputs[1..].iter().zip(numbers) {
            world.set(me.agent, input, number)?;
        }

        let others = || battle.units.iter().filter(|unit| unit.is_alive() && unit.id != me.id);
        let enemies = others().filter(|unit| unit.side != me.side).map(|unit| {
            let row: [Value; _] =
                [unit.position.into(), unit.health.into(), unit.class.damage.into(), REACH.into()];
            (unit.id, row)
        });
        world.see(me.agent, self.enemies.0, &self.enemies.1, enemies)?;

        let allies = others().filter(|unit| unit.side == me.side).map(|unit| {
            let heals = unit.class.skills.iter().any(|skill| skill.heals);
            let row: [Value; _] =
                [unit.position.into(), unit.health.into(), unit.class.health.into(), heals.into()];
            (unit.id, row)
        });
        world.see(me.agent, self.allies.0, &self.allies.1, allies)?;

        let spots = (FIRST_SPOT_ID..).zip(battle.spots.iter().map(|&spot| [Value::from(spot)]));
        world.see(me.agent, self.spots.0, &self.spots.1, spots)?;

        let skills = me.class.skills.iter().map(|skill| {
            let row: [Value; _] =
                [skill.reach.into(), skill.power.into(), skill.cost.into(), skill.heals.into()];
            (skill.id, row)
        });
        world.see(me.agent, self.skills.0, &self.skills.1, skills)
    }
}

/// None for `pass`, and for an action that this game doesn't have.
pub fn order(step: Step<'_>, world: &World, battle: &Battle) -> Option<Order> {
    let id = |argument: usize| step.args.get(argument)?.item();
    let unit = |id| battle.units.iter().position(|unit: &Unit| unit.id == id);
    let skill = |id| battle.actor().class.skills.iter().position(|skill| skill.id == id);
    match world.name(step.action) {
        "move" => spot(id(0)?).map(Order::Move),
        "attack" => unit(id(0)?).map(Order::Attack),
        "cast" | "mend" => Some(Order::Use(skill(id(0)?)?, unit(id(1)?)?)),
        _ => None,
    }
}

/// The index in `Battle::spots` of the spot with this id.
pub fn spot(id: u64) -> Option<usize> {
    id.checked_sub(FIRST_SPOT_ID).map(|index| index as usize)
}
