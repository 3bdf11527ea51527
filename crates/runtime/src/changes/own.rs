//! The things in which an archetype differs from the body that it shares, so that a comparison
//! needn't go through the rest again.

use super::Kind;
use super::fingerprint::{Fingerprints, name};
use super::outline::{self, Only, Outline, Setting, Thing, Unit};
use crate::ir::{self, NodeId, Table, Trigger};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// A thing is `None` if only the body has it.
pub type Own = BTreeMap<Thing, Option<Vec<Setting>>>;

/// The thing that a varied node is a setting of, or the `let` that it is a number within.
pub struct Owner<'a> {
    thing: &'a Thing,
    is_within: bool,
}

pub type Owners<'a> = FxHashMap<NodeId, Vec<Owner<'a>>>;

pub fn owners<'a>(
    body: &'a Outline,
    varied: &BTreeMap<NodeId, u32>,
    prints: &Fingerprints<'_>,
) -> Owners<'a> {
    let mut owners = Owners::default();
    for (thing, settings) in body.iter().filter(|_| !varied.is_empty()) {
        for root in settings.iter().filter_map(|setting| Some(setting.expression?.0)) {
            let is_let = thing.0 == Kind::Let;
            let nodes = if is_let { Vec::from_iter(prints.within(root)) } else { vec![root] };
            for node in nodes.into_iter().filter(|node| varied.contains_key(node)) {
                // What is just a `let`'s name has its node too, but only another `let` shows that.
                let known = owners.entry(node).or_default();
                known.retain(|it| !is_let || it.thing.0 == Kind::Let);
                if is_let || known.is_empty() {
                    known.push(Owner { thing, is_within: node != root });
                }
            }
        }
    }
    owners
}

/// Those of an heir's numbers that are within `let`s.
pub fn replaced(heir: &ir::Heir, owners: &Owners<'_>) -> FxHashMap<NodeId, NodeId> {
    let numbers = heir.numbers.iter().map(|(node, own)| (*node, own.0));
    numbers
        .filter(|(node, _)| owners.get(node).is_some_and(|all| all.iter().any(|it| it.is_within)))
        .collect()
}

/// The things in which an heir has numbers of its own. `prints` has those that are [`replaced`].
pub fn numbers(
    heir: &ir::Heir,
    body: &Outline,
    owners: &Owners<'_>,
    prints: &mut Fingerprints<'_>,
) -> Own {
    let ir::Heir { name: _, place: _, body: _, traits, numbers } = heir;
    let traits = traits
        .iter()
        .map(|(_, own)| ((Kind::Trait, own.slot.name.clone()), outline::of_trait(prints.ir, own)));
    let mut things: Outline = traits.collect();
    for &(node, ir::Placed(own, _)) in numbers {
        let print = prints.of_definition(own);
        let Some(owners) = owners.get(&node) else {
            let expression = Some((own, Unit::Plain));
            let number = Setting { name: "number".into(), print, text: None, expression };
            things.entry((Kind::Value, heir.name.clone())).or_default().push(number);
            continue;
        };
        for &Owner { thing, is_within } in owners {
            for setting in things.entry(thing.clone()).or_insert_with(|| body[thing].clone()) {
                match &mut setting.expression {
                    Some((root, _)) if is_within => setting.print = prints.of_definition(*root),
                    Some((read, _)) if *read == node => (*read, setting.print) = (own, print),
                    _ => {}
                }
            }
        }
    }
    things.into_iter().map(|(thing, settings)| (thing, Some(settings))).collect()
}

/// The things that the archetype of `prints` doesn't inherit from its base as they are.
pub fn rows(prints: &mut Fingerprints<'_>, base: &ir::Archetype, is_brief: bool) -> Own {
    let (ir, own) = (prints.ir, prints.archetype);
    let event = |event: u32| name(&ir.events, event, |it| it);
    let mut all = BTreeSet::from([(Kind::Reroll, "")]);
    let tanks = changed(&own.tanks, &base.tanks)
        .chain(changed(&own.item_tanks, &base.item_tanks).map(|it| &it.tank));
    all.extend(tanks.flat_map(|it| [Kind::Tank, Kind::Valve].map(|kind| (kind, &*it.name))));
    let lets = changed(&own.lets, &base.lets);
    all.extend(lets.flat_map(|it| [Kind::Let, Kind::Window].map(|kind| (kind, &*it.name))));
    all.extend(changed(&own.traits, &base.traits).map(|it| (Kind::Trait, &*it.slot.name)));
    all.extend(changed(&own.memories, &base.memories).map(|it| (Kind::Memory, &*it.name)));
    let cells = changed(&own.rain, &base.rain).chain(changed(&own.item_rain, &base.item_rain));
    all.extend(cells.map(|it| (Kind::Rain, event(it.event))));
    all.extend(changed(&own.motives, &base.motives).map(|it| (Kind::Motive, &*it.name)));
    all.extend(own.reactions.own_rows().map(|reaction| match reaction.trigger {
        Trigger::Event(it) => (Kind::Reaction, event(it)),
        Trigger::Start(it) | Trigger::Finish(it) | Trigger::Fail(it) | Trigger::Stop(it) => {
            (Kind::Motive, name(&own.motives, it, |it| &it.name))
        }
    }));
    all.extend(changed(&own.groups, &base.groups).map(|it| (Kind::Group, &*it.name)));
    if own.entries != base.entries {
        let entries = own.entries.iter().chain(&base.entries);
        all.extend(entries.map(|it| (Kind::Group, name(&own.groups, *it, |it| &it.name))));
    }

    let reacted_to = own.reactions.own_rows().filter_map(|it| Some(it.trigger.motive()? as usize));
    let motives = own.motives.own().map(|(row, _)| row).chain(reacted_to).collect();
    let only = Only { things: all, motives, is_brief };
    let mut outline = outline::archetype(prints, Some(&only));
    let things = only.things.iter().map(|(kind, name)| (*kind, name.to_string()));
    let mut things: Own = things.map(|thing| (thing.clone(), outline.remove(&thing))).collect();
    if !is_brief && own.groups.own().next().is_some() {
        let [before, after] = [base, own].map(outline::sequences);
        things.extend(before.into_iter().map(|thing| (thing, None)));
        things.extend(after.into_iter().map(|thing| (thing, Some(Vec::new()))));
    }
    things
}

/// The own rows, and those of the base that aren't inherited.
fn changed<'a, T>(own: &'a Table<T>, base: &'a Table<T>) -> impl Iterator<Item = &'a T> {
    let lost = own.own().map(|(index, _)| index).chain(own.len()..base.len());
    own.own_rows().chain(lost.filter_map(|index| base.get(index)))
}
