//! The pieces of an agent's state, each of which is stowed and restored under its own name.

use super::stash::{Datum, Fit, Role, Stash, restore_value, stow_value};
use crate::agent::{Actor, List};
use crate::eval::Scene;
use crate::plan::{Plan, SensePlan, layout};
use crate::program::Compiled;
use crate::time::NEVER;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Piece {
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
pub fn pieces(program: &Compiled, plan: &Plan) -> impl Iterator<Item = Piece> {
    let (vocabulary, layout) = (&program.vocabulary, &plan.layout);
    let cooldowns =
        layout.cooldowns.iter().enumerate().filter_map(|(motive, end)| end.map(|_| motive));
    ((0..vocabulary.inputs.len()).map(Piece::Input))
        .chain((0..layout.traits.len()).map(Piece::Trait))
        .chain((0..layout.memories.len()).map(Piece::Memory))
        .chain((0..layout.tanks.len()).map(Piece::Tank))
        .chain((0..vocabulary.senses.len()).map(Piece::Sense))
        .chain((0..vocabulary.events.len()).map(Piece::Since))
        .chain(cooldowns.map(Piece::Cooldown))
        .chain([Piece::Choices])
        .filter(|_| !plan.frozen)
}

impl Piece {
    pub fn stow(self, program: &Compiled, scene: &Scene<'_>, stash: &mut Stash) {
        let (vocabulary, layout) = (&program.vocabulary, &scene.plan.layout);
        let mut value = |role, cell| {
            stow_value(&mut stash.values, role, cell, scene.page.read(cell, scene.row))
        };
        match self {
            Piece::Input(index) => value(Role::Input, &vocabulary.inputs[index]),
            Piece::Memory(index) => value(Role::Memory, &layout.memories[index]),
            Piece::Tank(index) => value(Role::Tank, &layout.tanks[index]),
            Piece::Trait(index) => {
                let own = &layout.traits[index];
                let is_overwritten = scene.page.number(own.overwritten, scene.row) != 0.0;
                value(if is_overwritten { Role::OverwrittenTrait } else { Role::Trait }, &own.cell);
            }
            Piece::Sense(index) => {
                stow_list(&vocabulary.senses[index], scene.page.list(index, scene.row), stash)
            }
            Piece::Since(event) => {
                let then = scene.word(layout::since(event));
                stash
                    .events
                    .extend((then != NEVER).then(|| (vocabulary.events[event].clone(), then)));
            }
            Piece::Cooldown(motive) => {
                let end = layout.cooldowns[motive].map(|end| scene.word(end));
                let end = end.filter(|end| *end > scene.word(layout::CLOCK));
                stash
                    .cooldowns
                    .extend(end.map(|end| (scene.plan.motives[motive].name.clone(), end)));
            }
            Piece::Choices => super::choices::stow(program, scene, stash),
        }
    }

    /// Takes the piece out of the stash, or else starts it as at spawn.
    pub fn restore(self, program: &Compiled, actor: &mut Actor<'_>, stash: &mut Stash) {
        let (vocabulary, layout) = (&program.vocabulary, &actor.plan.layout);
        let mut value = |role, cell| {
            restore_value(&mut stash.values, role, cell).map(|parts| actor.write(cell, parts))
        };
        match self {
            Piece::Input(index) | Piece::Memory(index) => {
                let (role, cell) = match self {
                    Piece::Input(_) => (Role::Input, &vocabulary.inputs[index]),
                    _ => (Role::Memory, &layout.memories[index]),
                };
                value(role, cell).unwrap_or_else(|| actor.write(cell, cell.default));
            }
            Piece::Tank(index) => {
                value(Role::Tank, &layout.tanks[index]).unwrap_or_else(|| actor.start_tank(index))
            }
            Piece::Trait(index) => {
                let own = &layout.traits[index];
                match value(Role::OverwrittenTrait, &own.cell) {
                    Some(()) => actor.page.set_number(own.overwritten, actor.row, 1.0),
                    None => actor.follow_file(own),
                }
            }
            Piece::Sense(index) => restore_list(
                &vocabulary.senses[index],
                actor.page.list_mut(index, actor.row),
                stash,
            ),
            Piece::Since(event) => {
                let then = stash.events.remove(&vocabulary.events[event]);
                actor.set_word(layout::since(event), then.unwrap_or(NEVER));
            }
            Piece::Cooldown(motive) => {
                let stored = stash.cooldowns.remove(&actor.plan.motives[motive].name);
                if let Some(end) = layout.cooldowns[motive] {
                    actor.set_word(end, stored.unwrap_or(0));
                }
            }
            Piece::Choices => super::choices::restore(program, actor, stash),
        }
    }
}

fn stow_list(sense: &SensePlan, list: &List, stash: &mut Stash) {
    if list.len() == 0 {
        return;
    }
    // What lies there already is the dormant fields of these same items.
    let stored = stash.senses.entry(sense.name.clone()).or_default();
    stored.ids = (0..list.len() as u32).map(|item| list.id(item)).collect();
    for field in &sense.fields {
        let datum = |item| Datum::of(field, field.gather(|column| list.get(column, item)));
        stored
            .fields
            .entry(field.name.clone())
            .or_insert_with(|| (0..list.len()).map(datum).collect());
    }
}

fn restore_list(sense: &SensePlan, list: &mut List, stash: &mut Stash) {
    let Some(stored) = stash.senses.get_mut(&sense.name) else { return };
    let len = stored.ids.len();
    let data = list.reset(len, sense.width);
    data.iter_mut().zip(&stored.ids).for_each(|(bits, id)| *bits = f64::from_bits(*id));
    for field in &sense.fields {
        let column = stored.fields.get(&field.name);
        let mut is_dormant = false;
        for item in 0..len {
            let fit = column.and_then(|column| column.get(item)).map(|datum| datum.fit(field));
            is_dormant |= matches!(fit, Some(Fit::Dormant));
            let parts = if let Some(Fit::Fits(parts)) = fit { parts } else { field.default };
            field
                .columns()
                .zip(parts)
                .for_each(|(column, part)| data[column as usize * len + item] = part);
        }
        if !is_dormant {
            stored.fields.remove(&field.name);
        }
    }
    if stored.fields.is_empty() || len == 0 {
        stash.senses.remove(&sense.name);
    }
}
