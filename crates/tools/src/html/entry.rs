//! One entry through a run: its choices, their exact totals, and its members' scores.

use serde_json::{Value as Json, json};
use temperament_runtime::inspect::{Choice, EntrySchema};
use temperament_runtime::{Action, Decision, Explanation, Step, World, text};

use super::dial::Hours;
use super::pack::{Packer, number, position};
use super::profile;
use super::series::{Series, Slices};
use crate::words;

#[derive(Default)]
pub struct EntryTrace {
    pub name: String,
    pub decisions: usize,
    /// The explained decisions.
    pub moments: Vec<Json>,
    slices: Slices,
    /// Whether the run has too many choices to keep each one.
    is_crowded: bool,
    kinds: Vec<Kind>,
    spans: Vec<Span>,
    /// Where the spans of the latest slice begin.
    slice_start: usize,
    current: Option<Span>,
    switches: usize,
    /// How many decisions the scores were read at.
    read: usize,
    groups: Vec<Group>,
}

/// The choices with the same actions, whatever their arguments.
#[derive(Default)]
struct Kind {
    actions: Vec<Action>,
    name: String,
    decisions: usize,
    starts: usize,
    seconds: f64,
    longest: f64,
    hours: Hours,
}

/// One choice, or in a crowded run those of one kind that began in one slice.
struct Span {
    from: f64,
    to: f64,
    /// How much of the axis between the two it covers.
    covered: f64,
    seconds: f64,
    kind: usize,
    text: String,
    /// The first of the entry's decisions that can belong to it, from 1.
    decision: usize,
    count: usize,
}

struct Group {
    name: String,
    rule: &'static str,
    /// Each member, its actions, and its score.
    members: Vec<(String, String, Series)>,
}

impl EntryTrace {
    pub fn new(name: &str, slices: Slices, is_crowded: bool) -> EntryTrace {
        EntryTrace { name: name.into(), slices, is_crowded, ..EntryTrace::default() }
    }

    /// Adds the groups and members that are new to it.
    pub fn learn(&mut self, entry: &EntrySchema) {
        for group in entry.groups.iter().filter(|group| !group.members.is_empty()) {
            if self.groups.iter().all(|known| known.name != group.name) {
                self.groups.push(Group {
                    name: group.name.clone(),
                    rule: group.rule,
                    members: Vec::new(),
                });
            }
            for known in self.groups.iter_mut().filter(|known| known.name == group.name) {
                for member in &group.members {
                    let (name, actions) = (&member.name, member.actions.join(" then "));
                    if known.members.iter().all(|(other, ..)| other != name) {
                        known.members.push((name.clone(), actions, Series::new(self.slices)));
                    }
                }
            }
        }
    }

    /// Whether the decision began a new span.
    pub fn decided(&mut self, world: &World, at: f64, decision: &Decision) -> bool {
        let kind = self.kind_of(world, || decision.steps());
        let is_new = decision.changed() || self.current.as_ref().is_none_or(|it| it.kind != kind);
        if is_new {
            self.begin(at, kind, words::choice(world, decision.steps()));
        }
        self.decisions += 1;
        self.switches += usize::from(decision.changed());
        self.kinds[kind].decisions += 1;
        is_new
    }

    /// Takes up the choice that a load or a reload has left current.
    pub fn resume(&mut self, world: &World, at: f64, choice: Option<&Choice>) {
        let before = self.current.as_ref().map(|span| span.kind);
        if let Some(choice) = choice {
            let kind = self.kind_of(world, || choice.steps());
            if before != Some(kind) {
                self.begin(at, kind, words::choice(world, choice.steps()));
            }
        } else if before.is_some_and(|kind| !self.kinds[kind].actions.is_empty()) {
            self.end(at);
        }
    }

    /// Without an explanation, a gap begins.
    pub fn read_scores(&mut self, at: f64, explanation: Option<&Explanation>) {
        self.read += usize::from(explanation.is_some());
        for group in &mut self.groups {
            for (member, _, line) in &mut group.members {
                let score = explanation.map(|it| profile::score(it, &group.name, member));
                line.push(at, score.unwrap_or(f64::NAN));
            }
        }
    }

    /// `dial` is its reading before and after.
    pub fn advanced(&mut self, seconds: f64, dial: (f64, f64)) {
        if let Some(span) = &mut self.current {
            let kind = &mut self.kinds[span.kind];
            span.seconds += seconds;
            kind.seconds += seconds;
            kind.longest = kind.longest.max(span.seconds);
            kind.hours.add(dial.0, dial.1);
        }
    }

    /// Ends the current choice, and gives its text.
    pub fn end(&mut self, at: f64) -> Option<String> {
        let mut span = self.current.take()?;
        span.to = at;
        span.covered = at - span.from;
        let (text, slice) = (span.text.clone(), self.slices.index(span.from));
        // A choice that outlasts its slice stays whole, or it would blur the ones before it.
        let is_brief = self.is_crowded && self.slices.index(at) <= slice + 1;
        let first = self.spans.get(self.slice_start);
        if !is_brief || first.is_none_or(|first| self.slices.index(first.from) != slice) {
            self.slice_start = self.spans.len();
        }
        match self.spans[self.slice_start..].iter_mut().find(|other| other.kind == span.kind) {
            Some(other) => {
                other.to = at;
                other.count += 1;
                other.covered += span.covered;
                other.seconds += span.seconds;
            }
            None => self.spans.push(span),
        }
        Some(text)
    }

    pub fn finish(mut self, pack: &mut Packer) -> Json {
        self.end(self.slices.to);
        let kinds = self.kinds.iter().map(|kind| {
            json!({
                "name": kind.name,
                "decisions": kind.decisions,
                "starts": kind.starts,
                "seconds": position(kind.seconds),
                "longest": position(kind.longest),
                "hours": kind.hours.0.map(number).as_slice(),
            })
        });
        let spans = self.spans.iter().map(|it| {
            let text = pack.text(if it.count > 1 { &self.kinds[it.kind].name } else { &it.text });
            let [from, to, covered, seconds] =
                [it.from, it.to, it.covered, it.seconds].map(position);
            json!([from, to, covered, seconds, it.kind, text, it.decision, it.count])
        });
        let groups = self.groups.into_iter().map(|group| {
            let member = |(name, does, line): (_, _, Series)| json!({ "name": name, "does": does, "line": line.finish() });
            let members: Json = group.members.into_iter().map(member).collect();
            json!({ "name": group.name, "rule": group.rule, "members": members })
        });
        json!({
            "name": self.name,
            "decisions": self.decisions,
            "switches": self.switches,
            "read": self.read,
            "kinds": kinds.collect::<Json>(),
            "spans": spans.collect::<Json>(),
            "groups": groups.collect::<Json>(),
            "moments": self.moments,
        })
    }

    fn kind_of<'a, Steps>(&mut self, world: &World, steps: impl Fn() -> Steps) -> usize
    where
        Steps: Iterator<Item = Step<'a>>,
    {
        let actions = || steps().map(|step| step.action);
        let known = self.kinds.iter().position(|kind| kind.actions.iter().copied().eq(actions()));
        known.unwrap_or_else(|| {
            let name = text::sequence(actions().map(|action| world.name(action).into()));
            self.kinds.push(Kind { actions: actions().collect(), name, ..Kind::default() });
            self.kinds.len() - 1
        })
    }

    fn begin(&mut self, at: f64, kind: usize, text: String) {
        self.end(at);
        self.kinds[kind].starts += 1;
        let decision = self.decisions + 1;
        self.current = Some(Span {
            from: at,
            to: at,
            covered: 0.0,
            seconds: 0.0,
            kind,
            text,
            decision,
            count: 1,
        });
    }
}
