//! A game that writes whatever it is allowed to.

use super::{Dice, FIGURES};
use temperament_runtime::ir::{Constant, Ir, Slot};
use temperament_runtime::{Agent, Point, Result, Value, World};

/// Overwrites most of the agent's state, and the world's, then emits an event and lets time pass.
pub fn stir(world: &mut World, agent: Agent, dice: &mut Dice) -> Result<()> {
    let program = world.program().clone();
    let ir = program.ir();
    let name = world.archetype(agent)?;
    let Some(archetype) = ir.archetypes.iter().find(|it| it.name == name) else { return Ok(()) };

    let traits = archetype.traits.iter().map(|it| &it.slot);
    for slot in ir.inputs.iter().chain(traits).chain(&archetype.memories) {
        if !dice.one_in(4) {
            let value = value(world, ir, slot, dice)?;
            world.set(agent, world.var(&slot.name)?, value)?;
        }
    }
    for slot in &ir.worlds {
        let value = value(world, ir, slot, dice)?;
        world.set_world(world.var(&slot.name)?, value)?;
    }
    for declared in &ir.senses {
        let sense = world.sense(&declared.name)?;
        let fields = declared.fields.iter().map(|field| world.field(sense, &field.name));
        let fields = fields.collect::<Result<Vec<_>>>()?;
        let mut items = Vec::new();
        for id in 0..dice.pick(&[0, 1, 1, 2, 3]) {
            let values = declared.fields.iter().map(|field| value(world, ir, field, dice));
            items.push((id, values.collect::<Result<Vec<_>>>()?));
        }
        world.see(agent, sense, &fields, items)?;
    }
    if !ir.events.is_empty() && dice.one_in(3) {
        let event = world.event(&dice.pick(&ir.events))?;
        match dice.one_in(2) {
            true => world.emit_amount(agent, event, number(dice))?,
            false => world.emit_by(agent, event, number(dice), id(dice))?,
        }
    }
    if !ir.senses.is_empty() && dice.one_in(10) {
        world.forget(world.sense(&dice.pick(&ir.senses).name)?, id(dice))?;
    }
    world.advance(dice.pick(&[0.0, 0.1, 1.0, 5.0]))?;
    for tank in &archetype.tanks {
        if dice.one_in(2) {
            world.set(agent, world.var(&tank.name)?, number(dice))?;
        }
    }
    for it in &archetype.item_tanks {
        if dice.one_in(2) {
            world.set_level(agent, world.var(&it.tank.name)?, id(dice), number(dice))?;
        }
    }
    let hours = if dice.one_in(2) { dice.below(24) as f64 } else { 24.0 * dice.fraction() };
    world.set_time(3600.0 * hours)
}

fn value(world: &World, ir: &Ir, slot: &Slot, dice: &mut Dice) -> Result<Value> {
    Ok(match slot.default {
        Constant::Number(_) => number(dice).into(),
        Constant::Nothing(_) if dice.one_in(4) => Value::Nothing,
        Constant::Nothing(_) => Value::Item(id(dice)),
        Constant::Bool(_) => dice.one_in(2).into(),
        Constant::Point(..) => Point::from([number(dice), number(dice), number(dice)]).into(),
        Constant::Variant(of, _) => {
            world.variant(&dice.pick(&ir.enums[of as usize].variants))?.into()
        }
    })
}

/// Of an item that is often sensed.
fn id(dice: &mut Dice) -> u64 {
    dice.below(4) as u64
}

/// Finite, and often at or next to a bound.
fn number(dice: &mut Dice) -> f64 {
    match dice.below(10) {
        0..4 => dice.pick(&FIGURES),
        4 => dice.pick(&FIGURES).next_up(),
        5 => dice.pick(&FIGURES).next_down(),
        6 => dice.pick(&[-0.0, f64::MAX, f64::MIN, 1e200, -1e200, 1e-200]),
        _ => dice.pick(&[1.0, 1.0, 10.0, 100.0, -1.0, -10.0]) * dice.fraction(),
    }
}
