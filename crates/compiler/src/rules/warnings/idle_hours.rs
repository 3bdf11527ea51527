use crate::diagnostic::Severity;
use crate::ranges::dial::{Arc, DAY, EDGE};
use crate::ranges::{Availability, Available, Facts, Id, Kind, Numbers, figure, list};
use crate::rules::attribution::{About, LocalFinding};
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use temperament_runtime::ir::{Binary, Choice, Constant, Does};
use temperament_runtime::text::{duration, time_of_day};

pub const RULE: Entry = Entry {
    code: "idle-hours",
    severity: Severity::Warning,
    summary: "For some hours of the day, an entry whose members all have windows can choose nothing.",
    reason: "\
The windows leave a gap in which no member is available, so the agent stands still.
Close the gap, give a window a `base` above 0, or add a `fallback`. Traits that move
a window are taken at their defaults.",
    bad: Text(
        "
action sleep, work

archetype Baker {
  window night { from 22:00, to 06:00 }
  window shift { from 06:00, to 18:00 }
  motive sleep { factor night }
  motive work { factor shift }
  decide best { sleep, work }
}",
    ),
    good: Text(
        "
action sleep, work

archetype Baker {
  window night { from 22:00, to 06:00 }
  window shift { from 06:00, to 22:00 }
  motive sleep { factor night }
  motive work { factor shift }
  decide best { sleep, work }
}",
    ),
};

/// Members and windows that are looked at for one entry.
const MAX_MEMBERS: usize = 256;
/// Seconds. A shorter gap is two windows meeting.
const SHORTEST_GAP: f64 = 1.0;

pub fn check<'a>(context: &RuleContext<'_, 'a>, found: &mut Vec<LocalFinding<'a>>) {
    let Some(time) = context.ranges.graph.find(Kind::Time, &[]) else { return };
    for &entry in &context.archetype.entries {
        let Some(windows) = windows(context, entry) else { continue };
        let (mut facts, pinned) = at_defaults(context, &windows);
        let gaps = gaps(context, entry, time, &windows, &mut facts);
        if gaps.is_empty() {
            continue;
        }
        let group = &context.archetype.groups[entry as usize];
        let show = |&(from, to): &(f64, f64)| {
            format!("from {} to {}", time_of_day(from + EDGE), time_of_day(to + EDGE))
        };
        let hours: Vec<_> = gaps.iter().map(show).collect();
        let with = if pinned.is_empty() {
            String::new()
        } else {
            format!(" with {}", list(&pinned, "and"))
        };
        let message =
            format!("no member of `{}` is available {}{with}", group.name, list(&hours, "or"));
        let warning = (RULE.warning(context.span(group.place), message))
            .with_help("widen a window, give one a `base` above 0, or add a `fallback`");
        found.push(context.finding(About::Choice(&group.name), warning).blaming_heir(true));
    }
}

/// The windows that the entry's members read, if each reads one.
fn windows(context: &RuleContext, entry: u32) -> Option<Vec<Id>> {
    let mut pending = vec![Choice::Group(entry)];
    let mut windows = Vec::new();
    for _ in 0..MAX_MEMBERS {
        match pending.pop() {
            None => {
                windows.sort_unstable();
                windows.dedup();
                return (windows.len() <= MAX_MEMBERS).then_some(windows);
            }
            Some(Choice::Group(index)) => {
                let group = &context.archetype.groups[index as usize];
                let members = group.members.iter().take(MAX_MEMBERS).chain(&group.fallback);
                pending.extend(members.map(|member| member.0.clone()));
            }
            Some(Choice::Sequence(_)) => return None,
            Some(Choice::Motive(index)) => {
                let lines = &context.ranges.lines[index as usize];
                let roots = [&lines.guards[..], &lines.factors, &lines.terms].concat();
                let own = context.search(&roots, |kind| matches!(kind, Kind::Window { .. }))?;
                match context.archetype.motives[index as usize].does {
                    _ if !own.is_empty() => windows.extend(own),
                    Does::Group(inner) => pending.push(Choice::Group(inner)),
                    Does::Action(..) | Does::Stages(_) => return None,
                }
            }
        }
    }
    None
}

/// Fixes the traits that place the windows, and says at what.
fn at_defaults<'r>(context: &RuleContext<'r, '_>, windows: &[Id]) -> (Facts<'r>, Vec<String>) {
    let graph = &context.ranges.graph;
    let bounds: Vec<Id> =
        windows.iter().flat_map(|&it| &graph[it].operands[..2]).copied().collect();
    let mut facts = Facts::new(graph);
    let mut pinned = Vec::new();
    for id in context.search(&bounds, |kind| matches!(kind, Kind::Trait(_))).unwrap_or_default() {
        let Kind::Trait(index) = graph[id].kind else { continue };
        let it = context.trait_at(index);
        let Constant::Number(default) = it.slot.default else { continue };
        let value = it.roll.map_or(default, |roll| roll.low.midpoint(roll.high));
        let value = value.max(it.slot.range.low).min(it.slot.range.high);
        if facts.assume(id, Numbers::only(value)) {
            // A trait that is added to a time is itself one.
            let is_added = |&bound: &Id| {
                let is_sum =
                    matches!(graph[bound].kind, Kind::Binary(Binary::Add | Binary::Subtract));
                bound == id || (is_sum && graph[bound].operands.contains(&id))
            };
            let shown = if bounds.iter().any(is_added) { duration(value) } else { figure(value) };
            pinned.push(format!("`{}` at {shown}", it.slot.name));
        }
    }
    (facts, pinned)
}

/// The stretches between the windows' edges in which the entry chooses nothing.
fn gaps(
    context: &RuleContext,
    entry: u32,
    time: Id,
    windows: &[Id],
    facts: &mut Facts,
) -> Vec<(f64, f64)> {
    let mut edges = vec![0.0, DAY];
    for window in windows.iter().map(|&id| &context.ranges.graph[id]) {
        let a = facts.numbers(window.operands[0]);
        let b = facts.numbers(window.operands[1]);
        if let Some(arc) = Arc::new(window.kind == Kind::Window { centered: true }, a, b) {
            edges.extend([arc.start, (arc.start + arc.span).rem_euclid(DAY)]);
        }
    }
    edges.sort_by(f64::total_cmp);
    edges.dedup_by(|later, earlier| *later - *earlier < SHORTEST_GAP);

    let mut gaps: Vec<(f64, f64)> = Vec::new();
    for pair in edges.windows(2) {
        let from = pair[0];
        let to = pair[1];
        let mut then = facts.clone();
        if then.assume(time, Numbers::between(from + 2.0 * EDGE, to - 2.0 * EDGE))
            && Availability::new(context.ranges, then.known).group(entry) == Available::Never
        {
            match gaps.last_mut() {
                Some(last) if last.1 == from => last.1 = to,
                _ => gaps.push((from, to)),
            }
        }
    }
    match gaps[..] {
        // What is never available has a rule of its own.
        [(0.0, DAY)] => gaps.clear(),
        [(0.0, morning), .., (evening, DAY)] => {
            gaps.pop();
            gaps[0] = (evening, morning);
        }
        _ => {}
    }
    gaps
}
