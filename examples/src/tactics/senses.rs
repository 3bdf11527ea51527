//! Between the battle and its agents: what the actor is told, and what its steps mean.

use temperament::{Result, World};

use super::battle::{Battle, Order, REACH, Unit};
use super::bindings::{Action, Allies, Enemies, Inputs, Names, Skills, Spots};

/// Units and skills have lower ids, so that any id names one thing.
const FIRST_SPOT_ID: u64 = 100;

/// Tells the actor's agent how things stand.
pub fn brief(names: &Names, world: &mut World, battle: &Battle) -> Result<()> {
    let me = battle.actor();
    let (position, health, mana) = (me.position, me.health, me.mana);
    let (max_health, damage) = (me.class.health, me.class.damage);
    names.set_inputs(
        world,
        me.agent,
        Inputs { position, health, max_health, damage, reach: REACH, mana },
    )?;

    let others = || battle.units.iter().filter(|unit| unit.is_alive() && unit.id != me.id);
    let enemies = others().filter(|it| it.side != me.side).map(|it| {
        (
            it.id,
            Enemies {
                position: it.position,
                health: it.health,
                damage: it.class.damage,
                reach: REACH,
            },
        )
    });
    names.see_enemies(world, me.agent, enemies)?;

    let allies = others().filter(|it| it.side == me.side).map(|it| {
        let (max_health, is_healer) = (it.class.health, it.class.skills.iter().any(|it| it.heals));
        (it.id, Allies { position: it.position, health: it.health, max_health, is_healer })
    });
    names.see_allies(world, me.agent, allies)?;

    let spots = battle.spots.iter().map(|&position| Spots { position });
    names.see_spots(world, me.agent, (FIRST_SPOT_ID..).zip(spots))?;

    let skills = me.class.skills.iter().map(|it| {
        (it.id, Skills { reach: it.reach, power: it.power, cost: it.cost, heals: it.heals })
    });
    names.see_skills(world, me.agent, skills)
}

pub fn order(action: Action, battle: &Battle) -> Option<Order> {
    let unit = |id| battle.units.iter().position(|unit: &Unit| unit.id == id);
    let skill = |id| battle.actor().class.skills.iter().position(|skill| skill.id == id);
    match action {
        Action::Move(to) => spot(to).map(Order::Move),
        Action::Attack(foe) => unit(foe).map(Order::Attack),
        Action::Cast(used, on) | Action::Mend(used, on) => {
            Some(Order::Use(skill(used)?, unit(on)?))
        }
        Action::Pass => None,
    }
}

/// The index in `Battle::spots` of the spot with this id.
pub fn spot(id: u64) -> Option<usize> {
    id.checked_sub(FIRST_SPOT_ID).map(|index| index as usize)
}
