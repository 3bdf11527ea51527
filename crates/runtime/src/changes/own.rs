//! The things in which an archetype differs from the body that it shares, so that a comparison
//! needn't go through the rest again.

use super::Kind;
use super::fingerprint::{Fingerprints, Loops, name};
use super::outline::{self, Only, Outline, Setting, Thing, Unit};
use crate::ir::{self, NodeId, Table, Trigger};
use crate::program::{Archetype, Compiled};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// A thing is `None` if only the body has it.
pub type Own = BTreeMap<Thing, Option<Vec<Setting>>>;

/// An archetype whose outline serves for most of those that share it.
pub struct Body<'a> {
    program: &'a Compiled,
    index: usize,
    loops: &'a Loops,
    pub outline: Outline,
    owners: Owners,
}

/// The thing that a varied node is a setting of, or the `let` that it is a number within.
struct Owner {
    thing: Thing,
    is_within: bool,
}

type Owners = FxHashMap<NodeId, Vec<Owner>>;

/// The index of an archetype's [`Body`].
pub fn body(program: &Compiled, index: usize) -> usize {
    let base = program.ir.archetypes[index].base.map(|base| base as usize);
    let is_alone = program.plans[index].heirs.all.is_empty();
    base.filter(|base| is_alone && *base < program.ir.archetypes.len()).unwrap_or(index)
}

impl<'a> Body<'a> {
    pub fn new(program: &'a Compiled, index: usize, loops: &'a Loops) -> (Self, Fingerprints<'a>) {
        let archetype = &program.ir.archetypes[index];
        let mut prints = Fingerprints::new(&program.ir, archetype, loops);
        let mut outline = outline::archetype(&mut prints, None);
        outline.extend(outline::sequences(archetype).into_iter().map(|it| (it, Vec::new())));
        let owners = owners(&outline, &program.plans[index].layout.varied, &prints);
        (Body { program, index, loops, outline, owners }, prints)
    }

    pub fn has_heirs(&self) -> bool {
        !self.program.plans[self.index].heirs.all.is_empty()
    }

    pub fn is_base_of(&self, sharer: Archetype) -> bool {
        sharer.plan != self.index
    }

    /// `None` if the body's will do.
    pub fn prints_of(&self, sharer: Archetype) -> Option<Fingerprints<'a>> {
        let is_let = |node: &NodeId| {
            self.owners.get(node).is_some_and(|all| all.iter().any(|it| it.thing.0 == Kind::Let))
        };
        let numbers = self.heir(sharer).into_iter().flat_map(|heir| &heir.numbers);
        let replaced: FxHashMap<_, _> =
            numbers.filter(|(node, _)| is_let(node)).map(|(node, own)| (*node, own.0)).collect();
        (self.is_base_of(sharer) || !replaced.is_empty()).then(|| {
            let ir = &self.program.ir;
            let mut prints = Fingerprints::new(ir, &ir.archetypes[sharer.plan], self.loops);
            prints.replaced = replaced;
            prints
        })
    }

    pub fn own(&self, sharer: Archetype, prints: &mut Fingerprints<'_>, is_brief: bool) -> Own {
        match self.heir(sharer) {
            Some(heir) => numbers(heir, &self.outline, &self.owners, prints),
            None if self.is_base_of(sharer) => {
                rows(prints, &self.program.ir.archetypes[self.index], is_brief)
            }
            None => Own::new(),
        }
    }

    fn heir(&self, sharer: Archetype) -> Option<&'a ir::Heir> {
        Some(&self.program.ir.heirs[self.program.plans[sharer.plan].heir(sharer.heir)?.index])
    }
}

fn owners(body: &Outline, varied: &BTreeMap<NodeId, u32>, prints: &Fingerprints<'_>) -> Owners {
    let mut owners = Owners::default();
    for (thing, settings) in body.iter().filter(|_| !varied.is_empty()) {
        for root in settings.iter().filter_map(|setting| Some(setting.expression?.0)) {
            let is_let = thing.0 == Kind::Let;
            let nodes =
                if is_let { Vec::from_iter(prints.within(root, false)) } else { vec![root] };
            for node in nodes.into_iter().filter(|node| varied.contains_key(node)) {
                // What is just a `let`'s name has its node too, but only another `let` shows that.
                let known = owners.entry(node).or_default();
                known.retain(|it| !is_let || it.thing.0 == Kind::Let);
                if is_let || known.is_empty() {
                    known.push(Owner { thing: thing.clone(), is_within: node != root });
                }
            }
        }
    }
    owners
}

/// The things in which an heir has numbers of its own.
fn numbers(heir: &ir::Heir, body: &Outline, owners: &Owners, prints: &mut Fingerprints<'_>) -> Own {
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
        for Owner { thing, is_within } in owners {
            for setting in things.entry(thing.clone()).or_insert_with(|| body[thing].clone()) {
                match &mut setting.expression {
                    Some((root, _)) if *is_within => setting.print = prints.of_definition(*root),
                    Some((read, _)) if *read == node => (*read, setting.print) = (own, print),
                    _ => {}
                }
            }
        }
    }
    things.into_iter().map(|(thing, settings)| (thing, Some(settings))).collect()
}

/// The things that the archetype of `prints` doesn't inherit from its base as they are.
fn rows(prints: &mut Fingerprints<'_>, base: &ir::Archetype, is_brief: bool) -> Own {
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
