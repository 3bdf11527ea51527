//! The slots of an agent's state, each of which is stowed and restored under its own name.

use crate::agent::Actor;
use crate::eval::Scene;
use crate::layout::{self, SensePlan};
use crate::named::{Datum, Fit, NamedState, Role, restore_value, stow_value};
use crate::page::{List, SenseTable};
use crate::plan::Plan;
use crate::program::Compiled;
use crate::time::NEVER;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StateSlot {
    Input(usize),
    Trait(usize),
    Memory(usize),
    Tank(usize),
    Sense(usize),
    Since(usize),
    Cooldown(usize),
    /// Every entry's dice and current choice.
    Choices,
}

/// In an order fit to restore them: tanks start from traits, and durations may read anything.
pub fn slots(program: &Compiled, plan: &Plan) -> impl Iterator<Item = StateSlot> {
    let (vocabulary, layout) = (&program.vocabulary, &plan.layout);
    let cooldowns =
        layout.cooldowns.iter().enumerate().filter_map(|(motive, end)| end.map(|_| motive));
    ((0..vocabulary.inputs.len()).map(StateSlot::Input))
        .chain((0..layout.traits.len()).map(StateSlot::Trait))
        .chain((0..layout.memories.len()).map(StateSlot::Memory))
        .chain((0..layout.tanks.len()).map(StateSlot::Tank))
        .chain((0..vocabulary.senses.len()).map(StateSlot::Sense))
        .chain((0..vocabulary.events.len()).map(StateSlot::Since))
        .chain(cooldowns.map(StateSlot::Cooldown))
        .chain([StateSlot::Choices])
        .filter(|_| !plan.frozen)
}

impl StateSlot {
    pub fn stow(self, program: &Compiled, scene: &Scene<'_>, state: &mut NamedState) {
        let (vocabulary, layout) = (&program.vocabulary, &scene.plan.layout);
        let mut value = |role, cell| {
            stow_value(&mut state.values, role, cell, scene.page.read(cell, scene.row))
        };
        match self {
            StateSlot::Input(index) => value(Role::Input, &vocabulary.inputs[index]),
            StateSlot::Memory(index) => value(Role::Memory, &layout.memories[index]),
            StateSlot::Tank(index) => value(Role::Tank, &layout.tanks[index]),
            StateSlot::Trait(index) => {
                let own = &layout.traits[index];
                let is_overwritten = scene.page.number(own.overwritten, scene.row) != 0.0;
                value(if is_overwritten { Role::OverwrittenTrait } else { Role::Trait }, &own.cell);
            }
            StateSlot::Sense(index) => {
                stow_list(&vocabulary.senses[index], scene.page.list(index, scene.row), state)
            }
            StateSlot::Since(event) => {
                let then = scene.word(layout::since(event));
                state
                    .events
                    .extend((then != NEVER).then(|| (vocabulary.events[event].clone(), then)));
            }
            StateSlot::Cooldown(motive) => {
                let end = layout.cooldowns[motive].map(|end| scene.word(end));
                let end = end.filter(|end| *end > scene.word(layout::CLOCK));
                state
                    .cooldowns
                    .extend(end.map(|end| (scene.plan.motives[motive].name.clone(), end)));
            }
            StateSlot::Choices => super::choices::stow(program, scene, state),
        }
    }

    /// Takes the slot out of the state, or else starts it as at spawn.
    pub fn restore(self, program: &Compiled, actor: &mut Actor<'_>, state: &mut NamedState) {
        let (vocabulary, layout) = (&program.vocabulary, &actor.plan.layout);
        let mut value = |role, cell| {
            restore_value(&mut state.values, role, cell).map(|parts| actor.write(cell, parts))
        };
        match self {
            StateSlot::Input(index) | StateSlot::Memory(index) => {
                let (role, cell) = match self {
                    StateSlot::Input(_) => (Role::Input, &vocabulary.inputs[index]),
                    _ => (Role::Memory, &layout.memories[index]),
                };
                value(role, cell).unwrap_or_else(|| actor.write(cell, cell.default));
            }
            StateSlot::Tank(index) => {
                value(Role::Tank, &layout.tanks[index]).unwrap_or_else(|| actor.start_tank(index))
            }
            StateSlot::Trait(index) => {
                let own = &layout.traits[index];
                match value(Role::OverwrittenTrait, &own.cell) {
                    Some(()) => actor.page.set_number(own.overwritten, actor.row, 1.0),
                    None => actor.follow_file(index),
                }
            }
            StateSlot::Sense(index) => restore_list(
                &vocabulary.senses[index],
                actor.page.sense_mut(index),
                actor.row,
                state,
            ),
            StateSlot::Since(event) => {
                let then = state.events.remove(&vocabulary.events[event]);
                actor.set_word(layout::since(event), then.unwrap_or(NEVER));
            }
            StateSlot::Cooldown(motive) => {
                let stored = state.cooldowns.remove(&actor.plan.motives[motive].name);
                if let Some(end) = layout.cooldowns[motive] {
                    actor.set_word(end, stored.unwrap_or(0));
                }
            }
            StateSlot::Choices => super::choices::restore(program, actor, state),
        }
    }
}

fn stow_list(sense: &SensePlan, list: List<'_>, state: &mut NamedState) {
    if list.len() == 0 {
        return;
    }
    // What lies there already is the dormant fields of these same items.
    let stored = state.senses.entry(sense.name.clone()).or_default();
    stored.ids = (0..list.len() as u32).map(|item| list.id(item)).collect();
    for field in &sense.fields {
        let datum = |item| Datum::of(field, field.gather(|column| list.get(column, item)));
        stored
            .fields
            .entry(field.name.clone())
            .or_insert_with(|| (0..list.len()).map(datum).collect());
    }
}

fn restore_list(sense: &SensePlan, table: &mut SenseTable, row: usize, state: &mut NamedState) {
    let Some(stored) = state.senses.get_mut(&sense.name) else { return };
    let len = stored.ids.len();
    let mut room = table.replace(row, len, sense.width);
    room.column(0).iter_mut().zip(&stored.ids).for_each(|(bits, id)| *bits = f64::from_bits(*id));
    for field in &sense.fields {
        let column = stored.fields.get(&field.name);
        let mut is_dormant = false;
        for item in 0..len {
            let fit = column.and_then(|column| column.get(item)).map(|datum| datum.fit(field));
            is_dormant |= matches!(fit, Some(Fit::Dormant));
            let parts = if let Some(Fit::Fits(parts)) = fit { parts } else { field.default };
            field.columns().zip(parts).for_each(|(column, part)| room.column(column)[item] = part);
        }
        if !is_dormant {
            stored.fields.remove(&field.name);
        }
    }
    if stored.fields.is_empty() || len == 0 {
        state.senses.remove(&sense.name);
    }
}
