//! Where a program and a contract disagree.

use super::{Contract, Typed};
use crate::diagnostic::Severity;
use crate::rules::{Entry, Example};
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};
use temperament_runtime::Program;
use temperament_runtime::ir::Effect;

pub const NEVER_SENT: Entry = Entry {
    code: "never-sent",
    severity: Severity::Warning,
    summary: "The game's contract lacks an input, sense, field or event, or a variant that it may be given.",
    reason: "\
The game will never send it, so it keeps its default, stays empty or never comes. Have
the game send it and add it to the [contract](contracts.md), or remove it. Only
`check --contract` reports this, and no comment allows it.",
    bad: Example::Files(&[("main.npc", "event bitten"), ("game.json", r#"{ "version": 1 }"#)]),
    good: Example::Files(&[
        ("main.npc", "event bitten"),
        ("game.json", r#"{ "version": 1, "events": { "bitten": null } }"#),
    ]),
};

const MEND: &str = "or have the game and its contract changed";

/// What sort of thing a name is, and whose.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sort<'a> {
    Input,
    World,
    Sense,
    Field(&'a str),
    Event,
    Action,
    Enum,
    Variant(&'a str),
    Entry,
    Archetype,
}

pub struct Breach<'a> {
    pub is_error: bool,
    pub message: String,
    pub help: String,
    /// The declaration to point at.
    pub(super) about: Option<(Sort<'a>, String)>,
}

struct Comparison<'a> {
    breaches: Vec<Breach<'a>>,
}

impl Contract {
    pub fn breaches<'a>(&'a self, program: &Program) -> Vec<Breach<'a>> {
        let (now, mut found) = (Contract::of(program, ""), Comparison { breaches: Vec::new() });
        found.values(Sort::Input, &self.inputs, &now.inputs);
        found.values(Sort::World, &self.world, &now.world);
        for name in found.names(Sort::Sense, self.senses.keys(), now.senses.keys()) {
            found.unsent(Sort::Sense, name);
        }
        for (name, fields) in &self.senses {
            now.senses
                .get(name)
                .into_iter()
                .for_each(|now| found.values(Sort::Field(name), fields, now));
        }
        let emitted = emitted(program);
        for name in found.names(Sort::Event, self.events.keys(), now.events.keys()) {
            (!emitted.contains(name)).then(|| found.unsent(Sort::Event, name));
        }
        // A game that gives no source may go on so.
        let sourced = self
            .events
            .iter()
            .filter(|(_, source)| source.is_some())
            .map(|(name, it)| (name.clone(), it.clone()));
        found.types(Sort::Event, &sourced.collect(), &now.events, |name, source| {
            signature(name, source.as_slice())
        });
        let choosable = choosable(program, &self.entries);
        for name in found.names(Sort::Action, self.actions.keys(), now.actions.keys()) {
            if choosable.contains(name.as_str()) && !self.allows_other_actions {
                let message =
                    format!("the action `{name}` can be chosen, but the game doesn't know it");
                found.add(
                    true,
                    Sort::Action,
                    name,
                    message,
                    format!("take it out of the groups, {MEND}"),
                );
            }
        }
        found.types(Sort::Action, &self.actions, &now.actions, |name, parameters| {
            signature(name, parameters)
        });
        found.names(Sort::Enum, self.enums.keys(), now.enums.keys());
        for (of, variants) in &self.enums {
            let Some(now) = now.enums.get(of) else { continue };
            let taker = self.actions.iter().find(|(_, parameters)| parameters.contains(of));
            for (name, (action, _)) in found
                .names(Sort::Variant(of), variants.iter(), now.iter())
                .into_iter()
                .filter_map(|it| Some((it, taker?)))
            {
                let message =
                    format!("`{action}` may be given `{name}`, which the game doesn't know");
                found.add(false, Sort::Variant(of), name, message, format!("remove it, {MEND}"));
            }
        }
        found.names(Sort::Entry, self.entries.iter(), now.entries.iter());
        found.names(Sort::Archetype, self.archetypes.iter(), now.archetypes.iter());
        found.breaches
    }
}

impl<'a> Comparison<'a> {
    fn add(&mut self, is_error: bool, sort: Sort<'a>, name: &str, message: String, help: String) {
        self.breaches.push(Breach { is_error, message, help, about: Some((sort, name.into())) });
    }

    /// Reports those that are gone, and gives the new ones but for those that took their places.
    fn names<'n>(
        &mut self,
        sort: Sort<'a>,
        wanted: impl Iterator<Item = &'n String>,
        now: impl Iterator<Item = &'n String>,
    ) -> BTreeSet<&'n String> {
        let (wanted, now): (BTreeSet<_>, BTreeSet<_>) = (wanted.collect(), now.collect());
        let mut new = &now - &wanted;
        let gone = &wanted - &now;
        for name in &gone {
            let likeness =
                |it: &&&String| (strsim::normalized_damerau_levenshtein(it, name) * 100.0) as u32;
            let is_only = gone.len() == 1 && new.len() == 1;
            let successor = new
                .iter()
                .take(200)
                .max_by_key(likeness)
                .filter(|it| is_only || likeness(it) >= 50)
                .copied();
            let help = match successor.filter(|it| new.remove(it)) {
                Some(successor) => {
                    format!("if `{successor}` is its new name, change that back, {MEND}")
                }
                None => format!("declare it again, {MEND}"),
            };
            let owner = match sort {
                Sort::Field(sense) => Some((Sort::Sense, sense.into())),
                Sort::Variant(of) => Some((Sort::Enum, of.into())),
                _ => None,
            };
            let message = format!("the game uses {}, which is gone", sort.describe(name));
            let about = successor.map(|it| (sort, it.clone())).or(owner);
            self.breaches.push(Breach { is_error: true, message, help, about });
        }
        new
    }

    fn values(&mut self, sort: Sort<'a>, wanted: &Typed, now: &Typed) {
        self.names(sort, wanted.keys(), now.keys())
            .into_iter()
            .for_each(|name| self.unsent(sort, name));
        self.types(sort, wanted, now, |name, ty| format!("{name}: {ty}"));
    }

    fn types<T: PartialEq>(
        &mut self,
        sort: Sort<'a>,
        wanted: &BTreeMap<String, T>,
        now: &BTreeMap<String, T>,
        spell: impl Fn(&str, &T) -> String,
    ) {
        for (name, ty) in wanted {
            if let Some(other) = now.get(name).filter(|it| *it != ty) {
                let message = format!(
                    "the game knows this as `{}`, not as `{}`",
                    spell(name, ty),
                    spell(name, other)
                );
                self.add(true, sort, name, message, format!("change it back, {MEND}"));
            }
        }
    }

    fn unsent(&mut self, sort: Sort<'a>, name: &str) {
        let message = format!("the game never sends {}", sort.describe(name));
        self.add(false, sort, name, message, format!("remove it, {MEND}"));
    }
}

impl Sort<'_> {
    fn describe(self, name: &str) -> String {
        let noun = match self {
            Sort::Field(sense) => return format!("the field `{name}` of `{sense}`"),
            Sort::Variant(of) => return format!("the variant `{name}` of `{of}`"),
            Sort::Input => "input",
            Sort::World => "world value",
            Sort::Sense => "sense",
            Sort::Event => "event",
            Sort::Action => "action",
            Sort::Enum => "enum",
            Sort::Entry => "entry",
            Sort::Archetype => "archetype",
        };
        format!("the {noun} `{name}`")
    }
}

fn signature(name: &str, parameters: &[String]) -> String {
    temperament_runtime::text::call(name, parameters.iter().cloned())
}

/// The events that the program itself emits.
fn emitted(program: &Program) -> BTreeSet<&String> {
    let ir = program.ir();
    let events = ir.effects().filter_map(|effect| match effect {
        Effect::Emit(event, _) | Effect::EmitBy(event, ..) => Some(*event),
        Effect::Send(message) => Some(message.event),
        Effect::Set(..) | Effect::SetLevel(..) | Effect::When(_) => None,
    });
    events.filter_map(|event| ir.events.get(event as usize)).collect()
}

/// The actions that a default entry, or one of these, can give. An heir has those of its body.
fn choosable<'a>(program: &'a Program, entries: &BTreeSet<String>) -> FxHashSet<&'a str> {
    let (ir, mut actions) = (program.ir(), FxHashSet::default());
    for archetype in &ir.archetypes {
        let name = |group: &u32| &archetype.groups[*group as usize].name;
        let all = &archetype.entries;
        let default = all.iter().find(|it| name(it) == "main").or(all.first());
        for entry in all.iter().filter(|it| Some(*it) == default || entries.contains(name(it))) {
            actions.extend(ir.actions_of(archetype, *entry));
        }
    }
    actions
}
