//! Works out, once, how much of an entry can be swept.

use super::Sweep;
use super::pairs::Pairs;
use crate::eval::{LANES, Routine};
use crate::graph::{Def, Graph, Read, Val};
use crate::handle::Action;
use crate::ir::Type;
use crate::plan::{Bundle, GroupPlan, Keep, Plan, Rule};
use std::ops::Range;

/// Each group and seat costs a few kilobytes of working memory, and each level some stack.
const MOST_GROUPS: usize = 256;
const MOST_SEATS: usize = 2048;
const MOST_DEPTH: u32 = 16;

#[derive(Debug, Default)]
pub struct Group {
    pub order: Order,
    /// Gives the inertia, margin and floor, a ratio's parts, and then the checks.
    pub settings: Routine,
    /// All its seats, if the current one may be favoured.
    pub favours: Range<u32>,
    pub members: Vec<Offer>,
    pub fallback: Option<Offer>,
}

#[derive(Debug, Default, PartialEq)]
pub enum Order {
    /// The group is decided one by one.
    #[default]
    Unswept,
    Best,
    First,
    /// With each member's die.
    Ratio(Vec<u64>),
}

#[derive(Debug)]
pub enum Offer {
    /// Neighbours with no target and no group. The routine gives each one's gate and score.
    Plain(Range<u32>, Routine),
    /// A motive that does a group, with its gate and score.
    Doing(u32, Routine),
    Group(u32),
    /// A motive with one target.
    Targeted(u32, Pairs),
    /// A row that gets this far is decided one by one.
    Unswept,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct SeatFacts {
    pub action: Option<Action>,
    pub arguments: Arguments,
    /// The sweep's number for the group below it, or 0.
    pub child: usize,
    /// One more than the index of its bundle, and of its first target's sense; or 0.
    pub bundle: u32,
    pub sense: u64,
    /// Even keeping it writes memory, or takes a loop or several steps.
    pub is_elaborate: bool,
    /// Taking or leaving it starts something.
    pub is_eventful: bool,
    pub has_hold: bool,
    pub has_limit: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Arguments {
    #[default]
    None,
    /// Just the motive's target.
    Target,
    Computed,
}

impl Sweep {
    pub(super) fn new(plan: &Plan, index: usize) -> Option<Sweep> {
        let (root, entry) = (plan.entries[index].root, plan.entries[index].layout);
        let below = plan.groups_below(root);
        if below.len() > MOST_GROUPS || plan.seats.len() > MOST_SEATS || entry.depth > MOST_DEPTH {
            return None;
        }
        let plans = below.iter().map(|group| &plan.groups[*group as usize]);
        let groups = plans.clone().map(|group| outline(plan, group).unwrap_or_default());
        let groups: Vec<Group> = [Group::default()].into_iter().chain(groups).collect();
        if groups[super::ROOT].order == Order::Unswept {
            return None;
        }

        let mut seats = vec![SeatFacts::default(); plan.seats.len()];
        let mut most_work = u64::from(entry.depth) + below.len() as u64;
        for seat in plans.flat_map(GroupPlan::seats) {
            seats[seat as usize] = facts(plan, seat, &below);
            most_work += if seats[seat as usize].sense == 0 { 1 } else { 1 + LANES as u64 };
        }
        Some(Sweep {
            is_flat: entry.depth == 1
                && entry.targets == 0
                && !repeats_a_motive(plan, &plan.groups[root as usize]),
            is_quiet: !seats.iter().any(|seat| seat.is_elaborate || seat.is_eventful),
            computes_arguments: seats.iter().any(|seat| seat.arguments == Arguments::Computed),
            most_work: most_work * (plan.graph.len() as u64 + 1),
            index,
            entry,
            groups,
            seats,
        })
    }
}

fn outline(plan: &Plan, group: &GroupPlan) -> Option<Group> {
    let mut settings = vec![group.inertia, group.margin, group.floor];
    let order = match &group.rule {
        Rule::First => Order::First,
        Rule::Ratio(parts) => {
            settings.extend(parts);
            Order::Ratio(group.members.clone().map(|seat| plan.seat(seat).die).collect())
        }
        Rule::Best { keep: Keep::Difficulty(Graph::ONE) | Keep::Top(Graph::ONE), .. } => {
            Order::Best
        }
        Rule::Best { .. } => return None,
    };
    settings.extend(group.checks.iter().map(|check| check.0));
    let has_favourite = [group.inertia, group.margin] != [Graph::ZERO; 2];
    if has_fold(plan, &settings) || (has_favourite && repeats_a_motive(plan, group)) {
        return None;
    }

    let (mut members, mut seats) = (Vec::new(), group.members.clone());
    while !seats.is_empty() {
        // A ratio's members are tried in an order of each row's own.
        let neighbours = if let Order::Ratio(_) = order { 1 } else { seats.len() };
        let count = seats.clone().take(neighbours).map_while(|seat| plain(plan, seat)).count();
        let taken = seats.start..seats.start + count.max(1) as u32;
        seats.start = taken.end;
        members.push(offer(plan, taken));
    }
    let is_unswept = |member: &Offer| matches!(member, Offer::Unswept);
    let is_hopeless = match order {
        Order::First => members.first().is_some_and(is_unswept),
        Order::Ratio(_) => members.iter().all(is_unswept),
        _ => members.iter().any(is_unswept),
    };
    let end = group.fallback.map_or(group.members.end, |seat| seat + 1);
    (!is_hopeless).then(|| Group {
        settings: Routine::new(settings),
        favours: if has_favourite { group.members.start..end } else { 0..0 },
        fallback: group.fallback.map(|seat| offer(plan, seat..end)),
        order,
        members,
    })
}

/// Only plain seats come more than one at a time.
fn offer(plan: &Plan, seats: Range<u32>) -> Offer {
    let seat = seats.start;
    let Some(bundle) = plan.bundle(seat) else { return Offer::Group(seat) };
    match (scored(plan, bundle), bundle.binders.as_slice(), bundle.child) {
        (None, ..) => Offer::Unswept,
        (Some(_), [binder], _) => Offer::Targeted(seat, Pairs::new(&plan.graph, bundle, *binder)),
        (Some(values), _, Some(_)) => Offer::Doing(seat, Routine::new(values)),
        _ => {
            let values = seats.clone().filter_map(|seat| plain(plan, seat)).flatten();
            Offer::Plain(seats.clone(), Routine::new(values))
        }
    }
}

fn plain(plan: &Plan, seat: u32) -> Option<[Val; 2]> {
    let bundle = plan.bundle(seat)?;
    scored(plan, bundle).filter(|_| bundle.binders.is_empty() && bundle.child.is_none())
}

/// The first gate and the score, if all that scoring takes can run along lanes.
fn scored(plan: &Plan, bundle: &Bundle) -> Option<[Val; 2]> {
    let [head, rest] = bundle.gates?;
    (!has_fold(plan, &[head, rest, bundle.score()])).then_some([head, bundle.score()])
}

fn has_fold(plan: &Plan, values: &[Val]) -> bool {
    values.iter().any(|value| plan.graph.info(*value).folds)
}

fn repeats_a_motive(plan: &Plan, group: &GroupPlan) -> bool {
    let mut bundles: Vec<u32> = group.seats().filter_map(|seat| plan.seat(seat).bundle).collect();
    bundles.sort_unstable();
    bundles.windows(2).any(|pair| pair[0] == pair[1])
}

fn facts(plan: &Plan, seat: u32, groups: &[u32]) -> SeatFacts {
    let child = groups.iter().position(|group| Some(*group) == plan.seat(seat).child);
    let child = child.map_or(0, |position| position + 1);
    let Some((bundle, step)) = plan.bundle(seat).and_then(|own| Some((own, own.steps.first()?)))
    else {
        return SeatFacts { child, ..SeatFacts::default() };
    };
    let has_hold = plan.motive(seat).is_some_and(|motive| motive.hold.is_some());
    let has_limit = plan.motive(seat).is_some_and(|motive| motive.limit.is_some());
    let is_tracked = plan.motives_on(&[seat]).any(|motive| plan.layout.tracked[motive].is_some());
    let is_target = |value: Val| matches!(plan.graph.info(value).def, Def::Read(Read::Field(_, 0)));
    SeatFacts {
        action: step.action,
        arguments: match step.arguments.as_slice() {
            [] => Arguments::None,
            [(only, _)] if matches!(only.ty, Type::Item(_)) && is_target(only.parts[0]) => {
                Arguments::Target
            }
            _ => Arguments::Computed,
        },
        bundle: plan.seat(seat).bundle.map_or(0, |bundle| bundle + 1),
        sense: plan.senses(seat).next().map_or(0, |sense| sense as u64 + 1),
        is_elaborate: bundle.steps.len() > 1
            || !step.remembers.is_empty()
            || has_fold(plan, bundle.outcome.outputs()),
        is_eventful: has_hold || has_limit || is_tracked,
        child,
        has_hold,
        has_limit,
    }
}
