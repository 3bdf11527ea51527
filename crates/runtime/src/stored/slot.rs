//! The slots of an agent's state, each of which is stowed and restored under its own name.

use super::{choices, levels};
use crate::agent::Actor;
use crate::changes::{Effect, Kind, Tally};
use crate::eval::Scene;
use crate::graph::{Def, Read, Val};
use crate::layout::{self, Cell, Parts, SensePlan};
use crate::named::{Datum, Fit, NamedState, Restored, Role, Values, restore_value, stow_value};
use crate::page::{List, SenseTable};
use crate::plan::Plan;
use crate::program::Compiled;
use crate::time::NEVER;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StateSlot {
    Input(usize),
    Trait(usize),
    Memory(usize),
    Tank(usize),
    /// Its items, and their levels.
    Sense(usize),
    /// The list of an enum's variants.
    Variants(usize),
    Since(usize),
    Cooldown(usize),
    Note(usize),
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
        .chain(
            (0..layout.lists.enums.len()).map(|at| StateSlot::Variants(layout.lists.senses + at)),
        )
        .chain((0..vocabulary.events.len()).map(StateSlot::Since))
        .chain(cooldowns.map(StateSlot::Cooldown))
        .chain(
            layout
                .notes
                .iter()
                .enumerate()
                .filter_map(|(motive, note)| note.map(|_| StateSlot::Note(motive))),
        )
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
                stow_list(&vocabulary.senses[index], scene.page.list(index, scene.row), state);
                levels::stow(vocabulary, index, scene, state);
            }
            StateSlot::Variants(_) => {}
            StateSlot::Note(motive) => choices::stow_note(program, motive, scene, state),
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
            StateSlot::Choices => choices::stow(program, scene, state),
        }
    }

    /// The role that its value is restored by, if it is a value.
    pub fn role(self) -> Option<Role> {
        match self {
            StateSlot::Input(_) => Some(Role::Input),
            StateSlot::Trait(_) => Some(Role::OverwrittenTrait),
            StateSlot::Memory(_) => Some(Role::Memory),
            StateSlot::Tank(_) => Some(Role::Tank),
            StateSlot::Sense(_)
            | StateSlot::Variants(_)
            | StateSlot::Note(_)
            | StateSlot::Since(_)
            | StateSlot::Cooldown(_)
            | StateSlot::Choices => None,
        }
    }

    /// Whether it is a value that spawning the agent again would give back.
    pub fn is_at_start(self, program: &Compiled, scene: &Scene<'_>) -> bool {
        let layout = &scene.plan.layout;
        let is_default = |cell: &Cell| scene.page.read(cell, scene.row) == cell.default;
        match self {
            StateSlot::Input(index) => is_default(&program.vocabulary.inputs[index]),
            StateSlot::Memory(index) => is_default(&layout.memories[index]),
            StateSlot::Trait(index) => {
                scene.page.number(layout.traits[index].overwritten, scene.row) == 0.0
            }
            StateSlot::Tank(index) => {
                let tank = &layout.tanks[index];
                let start = from_columns(scene, scene.plan.tanks.starts[index].level);
                start.is_some_and(|start| {
                    tank.clamp(start) == scene.page.number(tank.column, scene.row)
                })
            }
            StateSlot::Sense(_)
            | StateSlot::Variants(_)
            | StateSlot::Note(_)
            | StateSlot::Since(_)
            | StateSlot::Cooldown(_)
            | StateSlot::Choices => false,
        }
    }

    /// Takes the slot out of the state, or else starts it as at spawn.
    pub fn restore(
        self,
        program: &Compiled,
        actor: &mut Actor<'_>,
        state: &mut NamedState,
        tally: &mut Tally,
    ) {
        let (vocabulary, layout) = (&program.vocabulary, &actor.plan.layout);
        let mut value = |role, cell| {
            take_value(&mut state.values, role, cell, tally).map(|parts| actor.write(cell, parts))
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
            StateSlot::Sense(index) => {
                let sense = &vocabulary.senses[index];
                let width =
                    sense.width + layout.lists.levels_of(index).map_or(0, |own| own.count());
                restore_list(sense, width, actor.page.sense_mut(index), actor.row, state, tally);
                levels::restore(vocabulary, index, actor, state, tally);
            }
            StateSlot::Variants(list) => levels::list_variants(vocabulary, list, actor),
            StateSlot::Note(motive) => choices::restore_note(program, motive, actor, state),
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
            StateSlot::Choices => choices::restore(program, actor, state, tally),
        }
    }
}

/// A value that reads only the agent's numbers. A machine can't be asked, since the scene may be of
/// a program that the world has left.
fn from_columns(scene: &Scene<'_>, root: Val) -> Option<f64> {
    let graph = &scene.plan.graph;
    if let Some(constant) = graph.as_constant(root) {
        return Some(constant);
    }
    let mut values = FxHashMap::default();
    for value in graph.needed(&[root], |_| false) {
        let number = match graph.info(value).def {
            Def::Constant(bits) => f64::from_bits(bits),
            Def::Read(Read::Number(column)) => scene.page.number(column, scene.row),
            Def::Apply(function, operands) => function.apply(operands.map(|it| values[&it])),
            Def::Curve(curve, x) => crate::math::curve(&graph.curves[curve as usize], values[&x]),
            Def::Read(_) | Def::Fold(..) | Def::Claims(..) => return None,
        };
        values.insert(value, number);
    }
    values.get(&root).copied()
}

/// The cell's stored value, if there is one that suits it.
pub fn take_value(
    values: &mut Values,
    role: Role,
    cell: &Cell,
    tally: &mut Tally,
) -> Option<Parts> {
    let (effect, parts) = match restore_value(values, role, cell) {
        Restored::Kept(parts) => return Some(parts),
        Restored::Nothing => return None,
        Restored::Clamped(parts) => (Effect::Clamped, Some(parts)),
        Restored::Reset => (Effect::Reset, None),
    };
    tally.count(effect, Kind::of(role), &cell.name);
    parts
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

fn restore_list(
    sense: &SensePlan,
    width: u32,
    table: &mut SenseTable,
    row: usize,
    state: &mut NamedState,
    tally: &mut Tally,
) {
    let Some(stored) = state.senses.get_mut(&sense.name) else { return };
    let len = stored.ids.len();
    let mut room = table.replace(row, len, width);
    if len == 0 {
        state.senses.remove(&sense.name);
        return;
    }
    room.column(0).iter_mut().zip(&stored.ids).for_each(|(bits, id)| *bits = f64::from_bits(*id));
    for field in &sense.fields {
        let column = stored.fields.get(&field.name);
        let mut is_dormant = false;
        let is_clamped = column.is_some_and(|all| all.iter().any(|datum| datum.is_outside(field)));
        for item in 0..len {
            let fit = column.and_then(|column| column.get(item)).map(|datum| datum.fit(field));
            is_dormant |= matches!(fit, Some(Fit::Dormant | Fit::OtherType));
            let parts = if let Some(Fit::Fits(parts)) = fit { parts } else { field.default };
            field.columns().zip(parts).for_each(|(column, part)| room.column(column)[item] = part);
        }
        if is_dormant || is_clamped {
            let effect = if is_dormant { Effect::Reset } else { Effect::Clamped };
            tally.count(effect, Kind::Field, &format!("{}.{}", sense.name, field.name));
        }
        if !is_dormant {
            stored.fields.remove(&field.name);
        }
    }
    if stored.fields.is_empty() {
        state.senses.remove(&sense.name);
    }
}
