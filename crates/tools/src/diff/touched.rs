//! Which archetypes are worth drawing situations for, and how many.

use std::collections::{BTreeMap, BTreeSet};

use temperament_runtime::changes::{Difference, Kind};
use temperament_runtime::{Changes, Program};

/// The heirs of one body or base get, between them, the situations of this many archetypes. They
/// differ little, so an edit to what they inherit shows in any of them.
const HEIRS_IN_FULL: u64 = 8;

/// Each archetype of the old program that the changes can reach, with its number of situations.
pub fn allot<'a>(old: &'a Program, changes: &Changes, count: u32) -> Vec<(&'a str, u32)> {
    let mut named = BTreeSet::new();
    let mut reaches_all = false;
    for change in &changes.details {
        named.extend(change.archetypes.iter().map(|name| &**name));
        if change.kind == Kind::Archetype {
            named.insert(&change.name);
        } else {
            // What is added or removed changes each archetype that uses it; a new default doesn't.
            reaches_all |= change.archetypes.is_empty() && change.difference == Difference::Changed;
        }
    }
    let is_touched = |name: &str| reaches_all || named.contains(name);

    let heirs = old.ir().heirs.iter().map(|heir| (heir.name.as_str(), heir.body));
    let based = old.ir().archetypes.iter().filter_map(|it| Some((it.name.as_str(), it.base?)));
    let bodies: BTreeMap<&str, u32> = heirs.chain(based).filter(|it| is_touched(it.0)).collect();
    let mut families = BTreeMap::<u32, u64>::new();
    bodies.values().for_each(|body| *families.entry(*body).or_default() += 1);
    let share =
        |body| (u64::from(count) * HEIRS_IN_FULL).div_ceil(families[body].max(HEIRS_IN_FULL));
    let touched = old.archetypes().filter(|name| is_touched(name));
    touched.map(|name| (name, bodies.get(name).map_or(count, |body| share(body) as u32))).collect()
}
