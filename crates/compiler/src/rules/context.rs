//! The archetype that a rule is looking at, and ways to speak of its parts.

use super::attribution::{About, LocalFinding};
use super::family::Family;
use crate::diagnostic::{Diagnostic, Span};
use crate::ranges::{Availability, Facts, Id, Kind, Known, Numbers, Ranges, Root, Within, figure};
use crate::resolution::Checked;
use crate::source::Sources;
use crate::syntax::ast::{Line, Mode, Part};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::OnceCell;
use std::mem::Discriminant;
use temperament_runtime::ir::{self, Choice, Constant, Group, NodeId, PlaceId, Placed, Trigger};

/// Expressions that one search looks at.
const MAX_VISITS: usize = 1_000;

pub struct RuleContext<'r, 'a> {
    pub family: &'r Family<'a>,
    pub checked: Checked<'a>,
    pub index: u32,
    /// Its body, which an heir shares. Read a setting through [`Self::numbers`] or [`Self::place`].
    pub archetype: &'a ir::Archetype,
    pub ranges: &'r Ranges<'r>,
    /// What an heir has in place of its body's constants.
    replaced: FxHashMap<NodeId, (Placed, Numbers)>,
    triggers: OnceCell<FxHashSet<(Discriminant<Trigger>, u32)>>,
    /// The groups that list each motive.
    groups: OnceCell<Vec<Vec<&'a Group>>>,
    /// The first `let` that each node is the value of.
    lets: OnceCell<FxHashMap<NodeId, &'a str>>,
}

impl<'r, 'a> RuleContext<'r, 'a> {
    pub fn new(family: &'r Family<'a>, index: u32, ranges: &'r Ranges<'r>) -> Self {
        let checked = family.checked;
        let value = |new: Placed| match checked.ir.constant(new.0) {
            Ok(Some(Constant::Number(number))) => Numbers::only(number),
            _ => Numbers::ANY,
        };
        let numbers = family.sharing(index).into_iter().flat_map(|heir| &heir.numbers);
        RuleContext {
            family,
            checked,
            index,
            archetype: family.archetype(index),
            ranges,
            replaced: numbers.map(|&(old, new)| (old, (new, value(new)))).collect(),
            triggers: OnceCell::new(),
            groups: OnceCell::new(),
            lets: OnceCell::new(),
        }
    }

    /// For looking at only a part of the archetype, which the ranges are of.
    pub fn within(self, archetype: &'a ir::Archetype) -> Self {
        RuleContext { archetype, ..self }
    }

    /// By default, an heir that brings it about is taken to mean it.
    pub fn finding(&self, about: About<'a>, warning: Diagnostic) -> LocalFinding<'a> {
        LocalFinding {
            archetype: self.index,
            about,
            warning,
            blames_heir: false,
            needs_whole: false,
            tank: None,
            causes: Vec::new(),
        }
    }

    /// What a setting, a flow or a rain cell can be.
    pub fn numbers(&self, setting: Placed) -> Numbers {
        self.replaced.get(&setting.0).map_or_else(|| self.ranges.numbers(setting), |it| it.1)
    }

    /// Where one of those is written.
    pub fn place(&self, setting: Placed) -> Span {
        self.span(self.replaced.get(&setting.0).map_or(setting, |it| it.0).1)
    }

    /// With the heir's own default.
    pub fn trait_at(&self, index: u32) -> &'a ir::Trait {
        let mut own = self.family.sharing(self.index).into_iter().flat_map(|heir| &heir.traits);
        own.find(|it| it.0 == index).map_or(&self.archetype.traits[index as usize], |it| &it.1)
    }

    /// The groups that have the motive as a member, and not just as a fallback.
    pub fn groups_of(&self, motive: u32) -> &[&'a Group] {
        let groups = self.groups.get_or_init(|| {
            let mut groups = vec![Vec::new(); self.archetype.motives.len()];
            for group in &self.archetype.groups {
                for member in &group.members {
                    if let Choice::Motive(index) = member.0 {
                        groups[index as usize].push(group);
                    }
                }
            }
            groups
        });
        &groups[motive as usize]
    }

    pub fn reacts_to(&self, trigger: Trigger) -> bool {
        let key = |trigger| match trigger {
            Trigger::Event(it)
            | Trigger::Start(it)
            | Trigger::Finish(it)
            | Trigger::Fail(it)
            | Trigger::Stop(it) => (std::mem::discriminant(&trigger), it),
        };
        let all = || self.archetype.reactions.iter().map(|it| key(it.trigger)).collect();
        self.triggers.get_or_init(all).contains(&key(trigger))
    }

    /// The name of a `let` whose value this is.
    pub fn let_name(&self, node: NodeId) -> Option<&'a str> {
        let all = || self.archetype.lets.iter().rev().map(|it| (it.value.0, &*it.name)).collect();
        self.lets.get_or_init(all).get(&node).copied()
    }

    /// A finding about the line that the warning is on.
    pub fn line_finding(&self, warning: Diagnostic) -> LocalFinding<'a> {
        self.finding(About::Line(warning.span), warning)
    }

    pub fn availability(&self) -> Availability<'r> {
        Availability::new(self.ranges, Known::default())
    }

    pub fn span(&self, place: PlaceId) -> Span {
        self.checked.span(place)
    }

    pub fn node_span(&self, node: NodeId) -> Span {
        self.span(self.checked.ir.nodes[node.0 as usize].1)
    }

    pub fn text(&self, span: Span) -> String {
        excerpt(self.checked.sources, span)
    }

    /// Whether the archetype's own declaration, or a patch of it, holds the place.
    pub fn declares(&self, place: PlaceId) -> bool {
        self.family.declares(self.index, self.span(place))
    }

    /// The declarations of the archetype and of its ancestors, the last to apply first.
    pub fn parts(&self) -> impl Iterator<Item = &'a Line<Part>> {
        self.family.lineage(self.index).flat_map(|it| self.family.parts(it).rev())
    }

    /// Whether a constant line is a switch: it is set by a name, or turns off an inherited motive.
    pub fn is_switch(&self, line: Span) -> bool {
        let text = self.checked.sources.one_line(line);
        let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        let is_name = |word: &str| {
            word.starts_with(|c: char| !c.is_ascii_digit())
                && !matches!(word, "true" | "false" | "and" | "or" | "not")
        };
        let replaces = |parts: &[Line<Part>]| {
            let around = parts.get(parts.partition_point(|part| part.span.end < line.end));
            around.is_some_and(|part| {
                matches!(&part.kind, Part::Motive(it) if it.mode != Mode::Declare)
                    && part.span.contains(line)
            })
        };
        words.any(is_name)
            || self.family.lineage(self.index).flat_map(|it| self.family.layers(it)).any(replaces)
    }

    /// A member as written.
    pub fn name(&self, choice: &Choice) -> String {
        let motive = |&index: &u32| self.archetype.motives[index as usize].name.clone();
        match choice {
            Choice::Motive(index) => motive(index),
            Choice::Group(index) => self.archetype.groups[*index as usize].name.clone(),
            Choice::Sequence(steps) => steps.iter().map(motive).collect::<Vec<_>>().join(" then "),
        }
    }

    pub fn is_fallback(&self, group: &Group, choice: &Choice) -> bool {
        group.fallback.as_ref().is_some_and(|fallback| fallback.0 == *choice)
    }

    /// Whether the file plans for the game failing this member, which makes room for the others.
    pub fn expects_failure(&self, choice: &Choice) -> bool {
        let Choice::Motive(index) = *choice else { return false };
        let motive = &self.archetype.motives[index as usize];
        motive.retry.is_some()
            || motive.retry_each.is_some()
            || self.reacts_to(Trigger::Fail(index))
    }

    /// The name of an input, world value, trait, tank or memory.
    pub fn state_name(&self, id: Id) -> Option<&'r str> {
        match self.ranges.graph[id].kind {
            Kind::Tank(index) => Some(&self.archetype.tanks[index as usize].name),
            Kind::Time => Some("time"),
            Kind::Field(_) => None,
            kind => self.ranges.graph.slot(kind, &[]).map(|slot| slot.name.as_str()),
        }
    }

    /// Every line of the motive.
    pub fn roots_of(&self, motive: u32) -> &'r [Root] {
        let all = &self.ranges.roots[self.ranges.motive_roots.clone()];
        let is_before =
            |limit: u32| move |it: &Root| matches!(it.within, Within::Motive(own) if own < limit);
        &all[all.partition_point(is_before(motive))..all.partition_point(is_before(motive + 1))]
    }

    /// Whether a decision may get past the motive's guards and factors, given the facts.
    pub fn can_choose(&self, motive: u32, facts: Facts) -> bool {
        let bounds = self.ranges.lines[motive as usize].bounds(facts.graph, facts.known.clone());
        !bounds.score.is_within(Numbers::ZERO)
            && !bounds.known.is_full()
            && Availability::new(self.ranges, facts.known).reaches(motive)
    }

    /// The unit that suits a rate, and its seconds.
    pub fn rate_unit(&self, per_second: f64) -> (&'static str, f64) {
        match (per_second.abs(), self.checked.ir.day) {
            (rate, Some(day)) if rate * day < 24.0 * 100.0 && rate < 1.0 => ("gh", day / 24.0),
            (0.1.., _) => ("s", 1.0),
            (rate, _) if rate * 60.0 >= 1.0 => ("min", 60.0),
            _ => ("h", 3600.0),
        }
    }

    /// The expressions within `roots` that are of a wanted kind, unless there is too much to search.
    pub fn search(&self, roots: &[Id], wanted: impl Fn(Kind) -> bool) -> Option<Vec<Id>> {
        let mut pending = roots.to_vec();
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        while let Some(id) = pending.pop() {
            let expr = &self.ranges.graph[id];
            if expr.reads != 0 && seen.insert(id) {
                found.extend(wanted(expr.kind).then_some(id));
                pending.extend(&expr.operands);
            }
            if seen.len() > MAX_VISITS {
                return None;
            }
        }
        Some(found)
    }
}

/// As written, on one line, and cut short if it is long.
pub fn excerpt(sources: &Sources, span: Span) -> String {
    const LONGEST: usize = 80;
    let mut text = sources.one_line(span);
    if let Some((end, _)) = text.char_indices().nth(LONGEST) {
        text.replace_range(end.., "…");
    }
    text
}

/// "never exceeds 100", or "is always below 100" for a bound that leaves 100 out.
pub fn at_most(high: f64) -> String {
    let words = if is_just_above(-high) { "is always below" } else { "never exceeds" };
    format!("{words} {}", figure(high))
}

pub fn at_least(low: f64) -> String {
    let words = if is_just_above(low) { "is always above" } else { "is never below" };
    format!("{words} {}", figure(low))
}

fn is_just_above(bound: f64) -> bool {
    figure(bound).parse().is_ok_and(|shown: f64| bound > shown && bound - shown < 1e-9)
}
