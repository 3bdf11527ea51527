//! Finds what differs between two programs.
//!
//! Archetypes that share a body are compared once, and then each only in its own numbers.

use super::fingerprint::{Fingerprints, Loops};
use super::outline::{self, Outline, Setting, Thing, Unit};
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
        by_bodies.entry([was.plan, is.plan]).or_default().push((name, [was.heir, is.heir]));
    }
    for (bodies, archetypes) in by_bodies {
        let plans = [0, 1].map(|at| &programs[at].plans[bodies[at]]);
        let mut prints = [0, 1].map(|at| {
            let ir = &programs[at].ir;
            Fingerprints::new(ir, &ir.archetypes[bodies[at]], &loops[at])
        });
        let outlines = prints.each_mut().map(outline::archetype);
        let owners = [0, 1].map(|at| owners(&outlines[at], &plans[at].layout.varied));
        let has_heirs = plans.iter().any(|plan| !plan.heirs.all.is_empty());
        let mut comparison = Comparison { prints, has_heirs };
        let shared = comparison.outlines(&outlines[0], &outlines[1]);
        let mut sharers = vec![Vec::new(); shared.len()];

        for (name, heirs) in archetypes {
            let name: Arc<str> = name.as_str().into();
            let own = [0, 1].map(|at| match plans[at].heir(heirs[at]) {
                Some(heir) => {
                    let heir = &programs[at].ir.heirs[heir.index];
                    own_things(heir, &outlines[at], &owners[at], &mut comparison.prints[at])
                }
                None => Outline::new(),
            });
            let things: BTreeSet<&Thing> = own.iter().flat_map(Outline::keys).collect();
            for thing in &things {
                let sides = [0, 1].map(|at| own[at].get(thing).or(outlines[at].get(thing)));
                let Some(change) = comparison.thing(thing, sides) else { continue };
                found.entry(change).or_default().push(name.clone());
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

/// For each node that an heir varies, the thing whose setting it is.
fn owners<'a>(body: &'a Outline, varied: &BTreeMap<NodeId, u32>) -> FxHashMap<NodeId, &'a Thing> {
    let mut owners = FxHashMap::default();
    for (thing, settings) in body {
        let nodes = settings.iter().filter_map(|setting| Some(setting.expression?.0));
        for node in nodes.filter(|node| varied.contains_key(node)) {
            // What is just a `let`'s name has its node too.
            if thing.0 == Kind::Let || !owners.contains_key(&node) {
                owners.insert(node, thing);
            }
        }
    }
    owners
}

/// The things in which an heir has numbers of its own.
fn own_things(
    heir: &ir::Heir,
    body: &Outline,
    owners: &FxHashMap<NodeId, &Thing>,
    prints: &mut Fingerprints<'_>,
) -> Outline {
    let ir::Heir { name: _, place: _, body: _, traits, numbers } = heir;
    let traits = traits
        .iter()
        .map(|(_, own)| ((Kind::Trait, own.slot.name.clone()), outline::of_trait(prints.ir, own)));
    let mut things: Outline = traits.collect();
    for &(node, ir::Placed(own, _)) in numbers {
        let print = prints.of_definition(own);
        let Some(&thing) = owners.get(&node) else {
            let expression = Some((own, Unit::Plain));
            let number = Setting { name: "number".into(), print, text: None, expression };
            things.entry((Kind::Value, heir.name.clone())).or_default().push(number);
            continue;
        };
        for setting in things.entry(thing.clone()).or_insert_with(|| body[thing].clone()) {
            if let Some((read, _)) = setting.expression.as_mut().filter(|it| it.0 == node) {
                *read = own;
                setting.print = print;
            }
        }
    }
    things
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
        let value =
            |at: usize| self.constant(at, pair[at].expression?.0).filter(|_| !self.has_heirs);
        pair[0].print == pair[1].print || value(0).is_some_and(|old| Some(old) == value(1))
    }

    fn constant(&self, side: usize, node: NodeId) -> Option<ir::Constant> {
        self.prints[side].ir.constant(node).ok()?
    }

    fn show(&self, side: usize, (node, unit): (NodeId, Unit)) -> Option<String> {
        Some(unit.show(self.prints[side].ir, self.constant(side, node)?))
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
