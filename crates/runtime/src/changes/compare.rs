//! Finds what differs between two programs.
//!
//! Archetypes that share a body are compared once, and then each only in what is its own.

use super::fingerprint::{Fingerprints, Loops};
use super::outline::{self, Outline, Setting, Thing, Unit};
use super::own::{self, Own};
use super::{Change, Difference, Kind, SettingChange};
use crate::ir::{self, NodeId};
use crate::program::Compiled;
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
        let bodies = [body(old, was.plan), body(new, is.plan)];
        by_bodies.entry(bodies).or_default().push((name, [*was, *is]));
    }
    for (bodies, archetypes) in by_bodies {
        let plans = [0, 1].map(|at| &programs[at].plans[bodies[at]]);
        let prints_of = |at: usize, index: usize| {
            Fingerprints::new(&programs[at].ir, &programs[at].ir.archetypes[index], &loops[at])
        };
        let mut prints = [0, 1].map(|at| prints_of(at, bodies[at]));
        let outlines = prints.each_mut().map(|prints| {
            let mut all = outline::archetype(prints, None);
            all.extend(outline::sequences(prints.archetype).into_iter().map(|it| (it, Vec::new())));
            all
        });
        let owners =
            [0, 1].map(|at| own::owners(&outlines[at], &plans[at].layout.varied, &prints[at]));
        let has_heirs = plans.iter().any(|plan| !plan.heirs.all.is_empty());
        let mut comparison = Comparison { prints, has_heirs };
        let shared = comparison.outlines(&outlines[0], &outlines[1]);
        let mut sharers = vec![Vec::new(); shared.len()];
        let has_changed_groups = shared.iter().any(|(_, thing, _)| thing.0 == Kind::Group);

        for (name, pair) in archetypes {
            let name: Arc<str> = name.as_str().into();
            let heirs =
                [0, 1].map(|at| Some(&programs[at].ir.heirs[plans[at].heir(pair[at].heir)?.index]));
            let has_base = [0, 1].map(|at| pair[at].plan != bodies[at]);
            // Its own tables, or its own numbers within `let`s, count until it has been compared.
            let set_aside = [0, 1].map(|at| {
                let replaced =
                    heirs[at].map(|it| own::replaced(it, &owners[at])).unwrap_or_default();
                (has_base[at] || !replaced.is_empty()).then(|| {
                    let mut own = prints_of(at, pair[at].plan);
                    own.replaced = replaced;
                    std::mem::replace(&mut comparison.prints[at], own)
                })
            });
            let mut own_things = |is_brief| {
                [0, 1].map(|at| {
                    let prints = &mut comparison.prints[at];
                    let body = &programs[at].ir.archetypes[bodies[at]];
                    match heirs[at] {
                        Some(heir) => own::numbers(heir, &outlines[at], &owners[at], prints),
                        None if has_base[at] => own::rows(prints, body, is_brief),
                        None => Own::new(),
                    }
                })
            };
            // A group may inherit many members, which are gone through only if it has changed.
            let is_brief = has_base == [true; 2] && !has_changed_groups;
            let mut own = own_things(is_brief);
            if is_brief && !groups(&own[0]).eq(groups(&own[1])) {
                own = own_things(false);
            }
            let things: BTreeSet<&Thing> = own.iter().flat_map(Own::keys).collect();
            for thing in &things {
                let side =
                    |at: usize| own[at].get(thing).map_or(outlines[at].get(thing), Option::as_ref);
                let Some(change) = comparison.thing(thing, [0, 1].map(side)) else { continue };
                found.entry(change).or_default().push(name.clone());
            }
            for (prints, base) in comparison.prints.iter_mut().zip(set_aside) {
                base.into_iter().for_each(|base| *prints = base);
            }
            let others = shared.iter().zip(&mut sharers).filter(|(it, _)| !things.contains(&it.1));
            others.for_each(|(_, names)| names.push(name.clone()));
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

/// The archetype whose outline serves for most of this one.
fn body(program: &Compiled, index: usize) -> usize {
    let base = program.ir.archetypes[index].base.map(|base| base as usize);
    let is_alone = program.plans[index].heirs.all.is_empty();
    base.filter(|base| is_alone && *base < program.ir.archetypes.len()).unwrap_or(index)
}

/// Each pair has the old program's, and then the new one's.
struct Comparison<'a> {
    prints: [Fingerprints<'a>; 2],
    /// Then a constant may be another for some of them.
    has_heirs: bool,
}

impl Comparison<'_> {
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
