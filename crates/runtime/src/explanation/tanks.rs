//! An agent's tanks and levels, with the events that filled them.

use super::{LevelExplanation, Rainfall, TankExplanation};
use crate::eval::{Machine, Scene};
use crate::layout::{self, Vocabulary};
use crate::time;
use std::collections::BTreeSet;

/// How many of an item tank's levels are shown for their strength alone.
const STRONGEST: usize = 3;

pub fn tanks(scene: &Scene<'_>) -> Vec<TankExplanation> {
    let tanks = scene.plan.layout.tanks.iter().map(|tank| TankExplanation {
        name: tank.name.clone(),
        level: scene.page.number(tank.column, scene.row),
        low: tank.range.low,
        high: tank.range.high,
        events: rainfall(scene, &tank.name).collect(),
    });
    tanks.collect()
}

/// `targets` has each listed target's list and id.
pub fn levels(
    vocabulary: &Vocabulary,
    scene: &Scene<'_>,
    machine: &mut Machine,
    targets: &BTreeSet<(usize, u64)>,
) -> Vec<LevelExplanation> {
    let (lists, mut all) = (&scene.plan.layout.lists, Vec::new());
    for (index, mut away) in scene.item_levels().into_iter().enumerate() {
        let (tank, rest) = (&lists.item_tanks[index], scene.rest(index, machine));
        let sense = lists.levels[tank.levels].sense;
        away.sort_by(|a, b| (b.1 - rest).abs().total_cmp(&(a.1 - rest).abs()));
        let listed = targets.range((sense, 0)..=(sense, u64::MAX)).map(|target| target.1);
        let ids: BTreeSet<u64> =
            away.iter().take(STRONGEST).map(|own| own.0).chain(listed).collect();
        all.extend(ids.into_iter().map(|item| LevelExplanation {
            name: tank.cell.name.clone(),
            sense: vocabulary.senses[sense].name.clone(),
            item,
            level: scene.item_level(index, item, machine),
            events: rainfall(scene, &tank.cell.name).filter(|it| it.source == Some(item)).collect(),
        }));
    }
    all
}

fn rainfall<'a>(scene: &'a Scene<'_>, tank: &'a str) -> impl Iterator<Item = Rainfall> + 'a {
    let history = scene.page.extras(scene.row).map(|extras| &extras.history);
    history.into_iter().flatten().rev().filter_map(move |record| {
        let (_, added) = record.added.iter().find(|(name, _)| name == tank)?;
        let ago = time::seconds(scene.word(layout::CLOCK).saturating_sub(record.clock));
        Some(Rainfall {
            event: record.event.clone(),
            ago,
            amount: record.amount,
            added: *added,
            source: record.source,
        })
    })
}
