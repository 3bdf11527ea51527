//! An agent's item tanks through a run: which items stirred it most, and their lines.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use super::pack::figure;
use super::profile::Profile;
use super::series::{Series, Slices};
use crate::Moment;

/// The most items of one tank that get a line.
const MOST_SHOWN: usize = 6;
/// The most that a survey keeps in mind, so that ever-new sources take no more room.
const MOST_WEIGHED: usize = 1024;

/// For each tank, how far from rest each item's level has been.
#[derive(Default)]
pub struct LevelSurvey(BTreeMap<String, Peaks>);

#[derive(Default)]
struct Peaks {
    sense: String,
    by_item: BTreeMap<u64, f64>,
    /// Weaker items have been dropped, so that `by_item` no longer counts them all.
    is_thinned: bool,
}

pub struct LevelTrace(Vec<TankLines>);

struct TankLines {
    name: String,
    peaks: Peaks,
    /// The strongest first, each with its latest level.
    items: Vec<(u64, Series, f64)>,
}

impl LevelSurvey {
    pub fn read(&mut self, now: Moment<'_>, profile: &Profile) {
        if profile.item_tanks.is_empty() {
            return;
        }
        for levels in now.world.state(now.agent).into_iter().flat_map(|state| state.levels) {
            let items = BTreeMap::from_iter(levels.items);
            let resting = (0..).find(|id| !items.contains_key(id)).unwrap_or_default();
            let rest = level(now, profile, &levels.name, resting);
            let peaks = self.0.entry(levels.name).or_default();
            peaks.sense = levels.sense;
            for (item, level) in items {
                let peak = peaks.by_item.entry(item).or_default();
                *peak = peak.max((level - rest).abs());
            }
            if peaks.by_item.len() > 2 * MOST_WEIGHED {
                peaks.by_item = peaks.strongest(MOST_WEIGHED).collect();
                peaks.is_thinned = true;
            }
        }
    }

    pub fn lines(&self) -> usize {
        self.0.values().map(|peaks| peaks.by_item.len().min(MOST_SHOWN)).sum()
    }
}

impl Peaks {
    fn strongest(&self, most: usize) -> impl Iterator<Item = (u64, f64)> + use<> {
        let mut items: Vec<_> = self.by_item.clone().into_iter().collect();
        items.sort_by(|a, b| b.1.total_cmp(&a.1));
        items.into_iter().take(most)
    }
}

impl LevelTrace {
    pub fn new(survey: LevelSurvey, slices: Slices) -> LevelTrace {
        let tanks = survey.0.into_iter().map(|(name, peaks)| {
            let items = peaks.strongest(MOST_SHOWN).map(|it| (it.0, Series::new(slices), f64::NAN));
            TankLines { name, items: items.collect(), peaks }
        });
        LevelTrace(tanks.collect())
    }

    pub fn read(&mut self, now: Moment<'_>, profile: &Profile, at: f64) {
        for TankLines { name, items, .. } in &mut self.0 {
            for (item, line, latest) in items {
                *latest = level(now, profile, name, *item);
                line.push(at, *latest);
            }
        }
    }

    /// One for each line, in the order of the page.
    pub fn latest(&self) -> Vec<Json> {
        let levels = self.0.iter().flat_map(|tank| &tank.items);
        levels.map(|(.., level)| json!((!level.is_nan()).then(|| figure(*level)))).collect()
    }

    pub fn finish(self) -> Json {
        let tank = |TankLines { name, peaks, items }| {
            let item = |(id, line, _): (u64, Series, _)| json!({ "id": id.to_string(), "line": line.finish() });
            json!({
                "name": name,
                "sense": peaks.sense,
                "stirred": (!peaks.is_thinned).then_some(peaks.by_item.len()),
                "items": items.into_iter().map(item).collect::<Json>(),
            })
        };
        self.0.into_iter().filter(|tank| !tank.items.is_empty()).map(tank).collect()
    }
}

/// NaN if the agent is gone, or has no such tank.
fn level(now: Moment<'_>, profile: &Profile, name: &str, item: u64) -> f64 {
    let tank = profile.item_tanks.iter().find(|tank| tank.name == name);
    tank.and_then(|tank| now.world.level(now.agent, tank.var, item).ok()).unwrap_or(f64::NAN)
}
