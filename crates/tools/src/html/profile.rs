//! What the running program says of one agent: its tanks, windows, entries and motives.

use temperament_compiler::script::is_hidden;
use temperament_runtime::inspect::{ArchetypeSchema, EntrySchema, TankSchema};
use temperament_runtime::{Entry, Explanation, Var};

use super::dial::DAY;
use crate::Moment;

#[derive(Default)]
pub struct Profile {
    pub archetype: String,
    pub tanks: Vec<Tank>,
    pub item_tanks: Vec<Tank>,
    pub windows: Vec<(String, Var)>,
    pub entries: Vec<EntrySchema>,
    /// Each with its place.
    pub motives: Vec<(String, String)>,
    /// Each with its stages' actions.
    pub jobs: Vec<(String, Vec<String>)>,
    /// Seconds of the dial in one of advanced time.
    pub dial_rate: f64,
}

pub struct Tank {
    pub name: String,

    pub var: Var,
    pub low: f64,
    pub high: f64,
}

impl Profile {
    pub fn of(now: Moment<'_>) -> Profile {
        let world = now.world;
        let archetype = world.archetype(now.agent).unwrap_or_default().to_owned();
        let dial_rate = DAY / world.program().schema().day;
        let Ok(schema) = world.program().archetype(&archetype) else {
            return Profile { archetype, dial_rate, ..Profile::default() };
        };
        let ArchetypeSchema { tanks, item_tanks, computed, entries, motives, .. } = schema;
        let tank = |tank: TankSchema| {
            let (var, (low, high)) = (world.var(&tank.name).ok()?, tank.range.into_inner());
            Some(Tank { name: tank.name, var, low, high })
        };
        let jobs = motives.iter().filter(|motive| !motive.stages.is_empty());
        let windows = (computed.into_iter().filter(|it| it.is_window && !is_hidden(&it.name)))
            .filter_map(|it| world.var(&it.name).ok().map(|var| (it.name, var)));
        Profile {
            archetype,
            tanks: tanks.into_iter().filter_map(tank).collect(),
            item_tanks: item_tanks.into_iter().filter_map(tank).collect(),
            jobs: jobs.map(|job| (job.name.clone(), job.stages.clone())).collect(),
            dial_rate,
            windows: windows.collect(),
            entries,
            motives: motives.into_iter().map(|it| (it.name, it.location.to_string())).collect(),
        }
    }
}

/// Also of [`Entry::DEFAULT`].
pub fn entry_name(now: Moment<'_>, entry: Entry) -> &str {
    let named = match entry == Entry::DEFAULT {
        true => now.world.default_entry(now.agent).ok().flatten(),
        false => Some(entry),
    };
    named.map_or("", |entry| now.world.name(entry))
}

/// It isn't after its despawn, or after a load that lacks it.
pub fn is_present(now: Moment<'_>) -> bool {
    now.world.archetype(now.agent).is_ok()
}

/// A tank's level or a window's value; NaN if it can't be had.
pub fn read(now: Moment<'_>, var: Var) -> f64 {
    now.world.get(now.agent, var).ok().and_then(|value| value.number()).unwrap_or(f64::NAN)
}

/// The best score among a member's available candidates, without inertia; NaN if there is none.
pub fn score(explanation: &Explanation, group: &str, member: &str) -> f64 {
    let groups = explanation.groups.iter().filter(|it| it.name == group);
    let own = groups.flat_map(|group| &group.candidates).filter(|it| it.member == member);
    own.filter_map(|candidate| candidate.score).fold(f64::NAN, f64::max)
}
