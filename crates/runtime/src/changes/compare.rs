//! Finds what differs between two programs.
//!
//! Archetypes that share a body are compared once, and then each only in what is its own.

use super::fingerprint::{Fingerprints, Loops};
use super::outline::{self, Outline, Setting, Thing, Unit};
use super::own::{self, Body, Own};
use super::{Change, Difference, Kind, SettingChange};
use crate::ir::{self, NodeId};
use crate::program::{Archetype, Compiled};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

type Found = (Difference, Thing, Vec<SettingChange>);

pub fn programs(old: &Compiled, new: &Compiled) -> Vec<Change> {
    let programs = [old, new];
    let loops = programs.map(|program| Loops::of(&program.ir));
    let nobody = ir::Archetype::default();
    let mut found: BTreeMap<Found, Vec<Arc<str>>> = BTreeMap::new();

    let [before, after] = programs.map(|program| {
        let mut all = outline::vocabulary(&program.ir);
        all.extend(
            program.by_name.keys().map(|name| ((Kind::Archetype, name.clone()), Vec::new())),
        );
        all
    });
    let prints = [0, 1].map(|at| Fingerprints::new(&programs[at].ir, &nobody, &loops[at]));
    let mut comparison = Comparison { prints, has_heirs: false };
    found.extend(comparison.outlines(&before, &after).into_iter().map(|it| (it, Vec::new())));

    // A new archetype is one addition, not one for each of its parts.
    let mut by_bodies: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (name, is) in &new.by_name {
        let Some(was) = old.by_name.get(name) else { continue };
        let bodies = [own::body(old, was.plan), own::body(new, is.plan)];
        by_bodies.entry(bodies).or_default().push((name, [*was, *is]));
    }
    for (bodies, archetypes) in by_bodies {
        let [(old, before), (new, after)] =
            [0, 1].map(|at| Body::new(programs[at], bodies[at], &loops[at]));
        let has_heirs = old.has_heirs() || new.has_heirs();
        let mut comparison = Comparison { prints: [before, after], has_heirs };
        let shared = comparison.outlines(&old.outline, &new.outline);
        let mut sharers = vec![Vec::new(); shared.len()];
        let has_changed_groups = shared.iter().any(|(_, thing, _)| thing.0 == Kind::Group);

        for (name, pair) in archetypes {
            let name: Arc<str> = name.as_str().into();
            let own = comparison.own_things([&old, &new], pair, has_changed_groups);
            let others = shared.iter().zip(&mut sharers).filter(|(it, _)| !own.contains_key(&it.1));
            others.for_each(|(_, names)| names.push(name.clone()));
            for change in own.into_values().flatten() {
                found.entry(change).or_default().push(name.clone());
            }
        }
        for (change, names) in shared.into_iter().zip(sharers).filter(|it| !it.1.is_empty()) {
            found.entry(change).or_default().extend(names);
        }
    }
    let changes =
        found.into_iter().map(|((difference, (kind, name), settings), mut archetypes)| {
            archetypes.sort_unstable();
            Change { difference, kind, name, archetypes, settings }
        });
    changes.collect()
}

/// Each pair has the old program's, and then the new one's.
struct Comparison<'a> {
    prints: [Fingerprints<'a>; 2],
    /// Then a constant may be another for some of them.
    has_heirs: bool,
}

impl<'a> Comparison<'a> {
    /// Each thing in which an archetype differs from either body, with its change if it has one.
    fn own_things(
        &mut self,
        bodies: [&Body<'a>; 2],
        pair: [Archetype; 2],
        has_changed_groups: bool,
    ) -> BTreeMap<Thing, Option<Found>> {
        // Its own tables, or its own `let`s, count until it has been compared.
        let set_aside = [0, 1].map(|at| {
            let own = bodies[at].prints_of(pair[at])?;
            Some(std::mem::replace(&mut self.prints[at], own))
        });
        let mut own_things =
            |is_brief| [0, 1].map(|at| bodies[at].own(pair[at], &mut self.prints[at], is_brief));
        // A group may inherit many members, which are gone through only if it has changed.
        let is_brief = !has_changed_groups && (0..2).all(|at| bodies[at].is_base_of(pair[at]));
        let mut own = own_things(is_brief);
        if is_brief && !groups(&own[0]).eq(groups(&own[1])) {
            own = own_things(false);
        }
        let things: BTreeSet<&Thing> = own.iter().flat_map(Own::keys).collect();
        let changes = things.into_iter().map(|thing| {
            let side = |at: usize| {
                own[at].get(thing).map_or(bodies[at].outline.get(thing), Option::as_ref)
            };
            (thing.clone(), self.thing(thing, [0, 1].map(side)))
        });
        let changes = changes.collect();
        for (prints, body) in self.prints.iter_mut().zip(set_aside) {
            body.into_iter().for_each(|body| *prints = body);
        }
        changes
    }

    fn outlines(&mut self, before: &Outline, after: &Outline) -> Vec<Found> {
        let all = before.keys().chain(after.keys().filter(|thing| !before.contains_key(thing)));
        all.filter_map(|thing| self.thing(thing, [before.get(thing), after.get(thing)])).collect()
    }

    fn thing(&mut self, thing: &Thing, sides: [Option<&Vec<Setting>>; 2]) -> Option<Found> {
        let (difference, settings) = match sides {
            [Some(before), Some(after)] => {
                // The cells of a row of rain all apply at once.
                (Difference::Changed, self.settings(before, after, thing.0 != Kind::Rain)?)
            }
            [None, None] => return None,
            // It comes and goes with its tank.
            _ if thing.0 == Kind::Valve => return None,
            [None, _] => (Difference::Added, Vec::new()),
            [_, None] => (Difference::Removed, Vec::new()),
        };
        Some((difference, thing.clone(), settings))
    }

    /// `None` if they mean the same.
    fn settings(
        &mut self,
        before: &[Setting],
        after: &[Setting],
        has_order: bool,
    ) -> Option<Vec<SettingChange>> {
        if before.iter().map(key).eq(after.iter().map(key)) {
            return None;
        }
        let (gone, come) = (without(before, after), without(after, before));
        if gone.is_empty() && come.is_empty() {
            let order = SettingChange { name: "order".into(), before: None, after: None };
            return has_order.then(|| vec![order]);
        }
        let is_in_place = before.iter().map(|it| &it.name).eq(after.iter().map(|it| &it.name));
        let mut come_by_name: BTreeMap<&str, Vec<&Setting>> = BTreeMap::new();
        come.iter().rev().for_each(|new| come_by_name.entry(&new.name).or_default().push(new));
        let mut pairs: Vec<[Option<&Setting>; 2]> = Vec::new();
        for old in gone {
            pairs.push([Some(old), come_by_name.get_mut(&*old.name).and_then(Vec::pop)]);
        }
        pairs.extend(
            come_by_name
                .into_values()
                .flat_map(|all| all.into_iter().rev())
                .map(|new| [None, Some(new)]),
        );
        if is_in_place && before.iter().zip(after).all(|(old, new)| self.is_the_same([old, new])) {
            return None;
        }
        let changes = pairs.into_iter().map(|pair| self.setting(pair));
        Some(changes.filter(|it| !it.name.is_empty() || it.before.is_some()).collect())
    }

    /// `60 per min` is `1 per s`.
    fn is_the_same(&self, pair: [&Setting; 2]) -> bool {
        let value = |at: usize| {
            self.prints[at].constant(pair[at].expression?.0).filter(|_| !self.has_heirs)
        };
        pair[0].print == pair[1].print || value(0).is_some_and(|old| Some(old) == value(1))
    }

    fn show(&self, side: usize, (node, unit): (NodeId, Unit)) -> Option<String> {
        Some(unit.show(self.prints[side].ir, self.prints[side].constant(node)?))
    }

    fn setting(&mut self, pair: [Option<&Setting>; 2]) -> SettingChange {
        let name = pair[0].or(pair[1]).map_or(String::new(), |it| it.name.clone());
        let [before, after] = [0, 1].map(|at| {
            let setting = pair[at]?;
            setting.text.clone().or_else(|| self.show(at, setting.expression?))
        });
        let [Some(old), Some(new)] = pair else {
            let [before, after] = [(pair[0], before), (pair[1], after)]
                .map(|(setting, shown)| setting.map(|_| shown.unwrap_or_default()));
            return SettingChange { name, before, after };
        };
        if before.is_some() && after.is_some() && before != after {
            return SettingChange { name, before, after };
        }
        // It reads as it did, so a constant or a function within it has changed.
        let name = [name, old.text.clone().filter(|_| old.text == new.text).unwrap_or_default()];
        let numbers = old
            .expression
            .zip(new.expression)
            .and_then(|(old, new)| self.number_within([old.0, new.0]));
        let [before, after] = numbers.map_or([None, None], |pair| pair.map(Some));
        SettingChange { name: name.join(" ").trim().into(), before, after }
    }

    /// The one constant in which two expressions differ.
    fn number_within(&mut self, mut nodes: [NodeId; 2]) -> Option<[String; 2]> {
        for _ in 0..crate::limits::MAX_NESTING {
            if let [Some(old), Some(new)] = [0, 1].map(|at| self.show(at, (nodes[at], Unit::Plain)))
            {
                return (old != new).then_some([old, new]);
            }
            let [old, new] = [0, 1].map(|at| self.prints[at].operands(nodes[at]));
            if old.len() != new.len()
                || self.prints[0].own(nodes[0]) != self.prints[1].own(nodes[1])
            {
                return None;
            }
            let [before, after] = &mut self.prints;
            let mut differing =
                old.into_iter().zip(new).filter(|(a, b)| before.of(*a) != after.of(*b));
            let (Some(only), None) = (differing.next(), differing.next()) else { return None };
            nodes = only.into();
        }
        None
    }
}

fn groups(own: &Own) -> impl Iterator<Item = (&Thing, Option<Vec<(&str, u64)>>)> {
    let groups = own.iter().filter(|(thing, _)| thing.0 == Kind::Group);
    groups
        .map(|(thing, settings)| (thing, settings.as_ref().map(|it| it.iter().map(key).collect())))
}

fn key(setting: &Setting) -> (&str, u64) {
    (&setting.name, setting.print)
}

/// Each of the others cancels one of these that is the same.
fn without<'a>(these: &'a [Setting], others: &'a [Setting]) -> Vec<&'a Setting> {
    let mut counts: FxHashMap<_, usize> = FxHashMap::default();
    others.iter().for_each(|other| *counts.entry(key(other)).or_default() += 1);
    let is_cancelled = |count: &mut usize| std::mem::replace(count, count.saturating_sub(1)) > 0;
    these.iter().filter(|own| !counts.get_mut(&key(own)).is_some_and(is_cancelled)).collect()
}
