//! Whether a group's member can be chosen, and whether it must be.

use super::{Facts, Known, MotiveBounds, Numbers, Ranges};
use std::borrow::Cow;
use temperament_runtime::ir::{Choice, Does, Floor, Group, Member, Placed, Rule};

/// Groups nested deeper than this are taken to do anything.
const MAX_DEPTH: u32 = 32;
/// Motives whose bounds one `Availability` works out afresh. Past them, it stops using what it knows.
const MAX_RECOMPUTED: u32 = 256;

/// Retry and holds aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Available {
    Never,
    Sometimes,
    Always,
}

/// Which of an archetype's members and groups can be chosen, given what is known.
pub struct Availability<'r> {
    ranges: &'r Ranges<'r>,
    known: Known,
    groups: Vec<(u32, Available)>,
    depth: u32,
    recomputed: u32,
}

impl<'r> Availability<'r> {
    pub fn new(ranges: &'r Ranges<'r>, known: Known) -> Availability<'r> {
        Availability { ranges, known, groups: Vec::new(), depth: 0, recomputed: 0 }
    }

    /// Whether the group makes a choice.
    pub fn group(&mut self, index: u32) -> Available {
        if let Some(&(_, known)) = self.groups.iter().find(|it| it.0 == index) {
            return known;
        }
        if self.depth >= MAX_DEPTH || self.groups.len() >= MAX_RECOMPUTED as usize {
            return Available::Sometimes;
        }
        self.depth += 1;
        let group = &self.ranges.archetype.groups[index as usize];
        let mut best = match &group.fallback {
            Some(fallback) => self.choice(&fallback.0, None),
            None => Available::Never,
        };
        for position in 0..group.members.len() {
            if best < Available::Always {
                best = best.max(self.member(group, position));
            }
        }
        self.depth -= 1;
        self.groups.push((index, best));
        best
    }

    /// Whether the member is available, above the floor and, in a `ratio`, has a part.
    pub fn member(&mut self, group: &Group, position: usize) -> Available {
        let available = self.choice(&group.members[position].0, Some(group));
        let Rule::Ratio(parts) = &group.rule else { return available };
        let part = self.numbers(parts[position]);
        available.min(match part.meets(Numbers::ABOVE_ZERO) {
            false => Available::Never,
            true if part.is_within(Numbers::ABOVE_ZERO.finite()) => Available::Always,
            true => Available::Sometimes,
        })
    }

    /// What a motive or sequence can score. `None` for a group.
    pub fn score(&mut self, choice: &Choice) -> Option<Numbers> {
        match choice {
            Choice::Motive(motive) => Some(self.bounds(*motive).score),
            // A step sees what earlier ones assume, so nothing that is known now holds for it.
            Choice::Sequence(steps) => {
                let scores =
                    steps.iter().map(|&step| self.ranges.motive_bounds[step as usize].score);
                scores.reduce(super::arithmetic::add).map(Numbers::finite)
            }
            Choice::Group(_) => None,
        }
    }

    pub fn floor(&self, group: &Group) -> Numbers {
        match group.floor {
            Floor::Zero => Numbers::ZERO,
            Floor::None => Numbers::only(f64::NEG_INFINITY),
            Floor::At(floor) => self.numbers(floor),
        }
    }

    /// Whether being the group's current candidate never lowers a score.
    pub fn favours_current(&self, group: &Group) -> bool {
        let harmless = Numbers::between(0.0, f64::MAX);
        group.inertia.iter().chain(&group.margin).all(|it| self.numbers(*it).is_within(harmless))
    }

    /// `group` is the one whose floor applies.
    fn choice(&mut self, choice: &Choice, group: Option<&Group>) -> Available {
        let (mut available, score) = match *choice {
            Choice::Group(inner) => return self.group(inner),
            Choice::Sequence(_) => {
                (Available::Sometimes, self.score(choice).unwrap_or(Numbers::ANY))
            }
            Choice::Motive(index) => {
                let bounds = self.bounds(index);
                let always = bounds.always_available;
                (if always { Available::Always } else { Available::Sometimes }, bounds.score)
            }
        };
        if score.is_empty() {
            return Available::Never;
        }
        if let Some(group) = group {
            available = available.min(self.clears_floor(group, choice, score));
        }
        if let Choice::Motive(index) = *choice
            && let Does::Group(inner) = self.ranges.archetype.motives[index as usize].does
        {
            available = available.min(self.group(inner));
        }
        available
    }

    fn clears_floor(&self, group: &Group, choice: &Choice, score: Numbers) -> Available {
        let floor = self.floor(group);
        let is_adjusted = group.inertia.is_some() || group.margin.is_some();
        // Only the current candidate is adjusted. It may have become so at another time than the
        // one that is known of, or as the fallback.
        let is_fallback = matches!(&group.fallback, Some(Member(it, _)) if it == choice);
        let can_be_lifted = is_adjusted && (is_fallback || !self.known.is_empty());
        if floor.has_nan() {
            Available::Sometimes
        } else if score.low() > floor.high() && self.favours_current(group) {
            Available::Always
        } else if score.high() <= floor.low() && !can_be_lifted {
            Available::Never
        } else {
            Available::Sometimes
        }
    }

    fn bounds(&mut self, motive: u32) -> Cow<'r, MotiveBounds> {
        let graph = &self.ranges.graph;
        let lines = &self.ranges.lines[motive as usize];
        if self.recomputed >= MAX_RECOMPUTED || !self.known.concerns(lines.reads(graph)) {
            return Cow::Borrowed(&self.ranges.motive_bounds[motive as usize]);
        }
        self.recomputed += 1;
        Cow::Owned(lines.bounds(graph, self.known.clone()))
    }

    fn numbers(&self, setting: Placed) -> Numbers {
        let graph = &self.ranges.graph;
        let id = self.ranges.id(setting);
        if !self.known.concerns(graph[id].reads) {
            return graph[id].value.numbers;
        }
        Facts::with(graph, self.known.clone()).numbers(id)
    }

    /// Whether a decision may come to score the motive. Without any entry, it is taken to.
    pub fn reaches(&mut self, motive: u32) -> bool {
        let archetype = self.ranges.archetype;
        let mut pending = archetype.entries.clone();
        let mut seen = vec![false; archetype.groups.len()];
        while let Some(index) = pending.pop() {
            if std::mem::replace(&mut seen[index as usize], true) {
                continue;
            }
            let group = &archetype.groups[index as usize];
            for (position, member) in group.members.iter().chain(&group.fallback).enumerate() {
                match member.0 {
                    Choice::Motive(other) if other == motive => return true,
                    Choice::Sequence(ref steps) if steps.contains(&motive) => return true,
                    Choice::Sequence(_) => {}
                    Choice::Group(inner) => pending.push(inner),
                    Choice::Motive(other) => match archetype.motives[other as usize].does {
                        Does::Group(inner) if !self.bounds(other).score.is_empty() => {
                            pending.push(inner);
                        }
                        Does::Group(_) | Does::Action(..) | Does::Stages(_) => {}
                    },
                }
                let is_ordered = group.rule == Rule::First && position < group.members.len();
                if is_ordered && self.member(group, position) == Available::Always {
                    break;
                }
            }
        }
        archetype.entries.is_empty()
    }
}
