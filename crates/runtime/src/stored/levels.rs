//! Item tanks' levels by name, and the lists of variants that motives go over.

use crate::agent::Actor;
use crate::changes::{Effect, Kind, Tally};
use crate::eval::Scene;
use crate::layout::{POSITION, Vocabulary};
use crate::named::NamedState;

pub fn stow(vocabulary: &Vocabulary, sense: usize, scene: &Scene<'_>, state: &mut NamedState) {
    let lists = &scene.plan.layout.lists;
    let Some(levels) = lists.levels_of(sense) else { return };
    let mut known = Vec::new();
    scene.page.levels(levels, scene.row, &mut known);
    for (offset, tank) in (0..).zip(&levels.tanks) {
        let own: Vec<_> = known.iter().filter(|it| it.1 == offset).map(|it| (it.0, it.2)).collect();
        if !own.is_empty() {
            let tanks = state.levels.entry(vocabulary.senses[sense].name.clone()).or_default();
            tanks.insert(lists.item_tanks[*tank].cell.name.clone(), own);
        }
    }
}

/// The sense's items must be back already.
pub fn restore(
    vocabulary: &Vocabulary,
    sense: usize,
    actor: &mut Actor<'_>,
    state: &mut NamedState,
    tally: &mut Tally,
) {
    let (lists, name) = (&actor.plan.layout.lists, &vocabulary.senses[sense].name);
    let Some(levels) = lists.levels_of(sense) else { return };
    let (mut known, mut is_clamped) = (Vec::new(), vec![false; levels.tanks.len()]);
    let mut tanks = state.levels.remove(name).unwrap_or_default();
    for (offset, tank) in (0..).zip(&levels.tanks) {
        let cell = &lists.item_tanks[*tank].cell;
        for (id, level) in tanks.remove(&cell.name).into_iter().flatten() {
            is_clamped[offset as usize] |= cell.clamp(level) != level;
            known.push((id, offset, cell.clamp(level)));
        }
    }
    state.levels.extend((!tanks.is_empty()).then(|| (name.clone(), tanks)));
    actor.page.place_levels(levels, actor.row, &mut known);
    for (tank, is_clamped) in levels.tanks.iter().zip(is_clamped) {
        if actor.keep(*tank) || is_clamped {
            tally.count(Effect::Clamped, Kind::Tank, &lists.item_tanks[*tank].cell.name);
        }
    }
}

pub fn list_variants(vocabulary: &Vocabulary, list: usize, actor: &mut Actor<'_>) {
    let Some(of) = actor.plan.layout.lists.enum_of(list) else { return };
    let handles = &vocabulary.enums[of as usize].handles;
    let mut room = actor.page.sense_mut(list).replace(actor.row, handles.len(), POSITION + 1);
    for (position, handle) in handles.iter().enumerate() {
        room.column(0)[position] = f64::from_bits(handle.0);
        room.column(POSITION)[position] = position as f64;
    }
}
