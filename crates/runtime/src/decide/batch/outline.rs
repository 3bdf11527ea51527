//! Works out, once, how much of an entry can be decided in a batch.

use super::BatchPlan;
use super::pairs::Pairs;
use crate::graph::{Def, Graph, Read, Val};
use crate::handle::Action;
use crate::ir::Type;
use crate::page::LANES;
use crate::plan::{Bundle, GroupPlan, Keep, Plan, Rule};
use crate::tape::Routine;
use std::ops::Range;

/// Each group and member costs a few kilobytes of working memory, and each level some stack.
const MOST_GROUPS: usize = 256;
const MOST_MEMBERS: usize = 2048;
const MOST_DEPTH: u32 = 16;

#[derive(Debug, Default)]
pub struct Group {
    pub order: Order,
    /// Gives the inertia, margin and floor, a ratio's parts, and then the checks.
    pub settings: Routine,
    /// All its members, if the current one may be favoured.
    pub favours: Range<u32>,
    pub members: Vec<Offer>,
    pub fallback: Option<Offer>,
}

#[derive(Debug, Default, PartialEq)]
pub enum Order {
    /// The group is decided one by one.
    #[default]
    Scalar,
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
    Scalar,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct MemberFacts {
    pub action: Option<Action>,
    pub arguments: Arguments,
    /// The batch's number for the group below it, or 0.
    pub child: usize,
    /// One more than the index of its bundle, and of its first target's sense; or 0.
    pub bundle: u32,
    pub sense: u64,
    /// Even keeping it writes memory, or takes a loop or several steps.
    pub needs_scalar_path: bool,
    /// Taking or leaving it starts something.
    pub has_transition_effects: bool,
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

impl BatchPlan {
    pub(super) fn new(plan: &Plan, index: usize) -> Option<BatchPlan> {
        let (root, entry) = (plan.entries[index].root, plan.entries[index].layout);
        let below = plan.groups_below(root);
        if below.len() > MOST_GROUPS
            || plan.members.len() > MOST_MEMBERS
            || entry.depth > MOST_DEPTH
        {
            return None;
        }
        let plans = below.iter().map(|group| &plan.groups[*group as usize]);
        let groups = plans.clone().map(|group| outline(plan, group).unwrap_or_default());
        let groups: Vec<Group> = [Group::default()].into_iter().chain(groups).collect();
        if groups[super::ROOT].order == Order::Scalar {
            return None;
        }

        let mut members = vec![MemberFacts::default(); plan.members.len()];
        let mut most_work = u64::from(entry.depth) + below.len() as u64;
        for member in plans.flat_map(GroupPlan::with_fallback) {
            members[member as usize] = facts(plan, member, &below);
            most_work += if members[member as usize].sense == 0 { 1 } else { 1 + LANES as u64 };
        }
        Some(BatchPlan {
            is_flat: entry.depth == 1
                && entry.targets == 0
                && !repeats_a_motive(plan, &plan.groups[root as usize]),
            is_quiet: !members
                .iter()
                .any(|member| member.needs_scalar_path || member.has_transition_effects),
            computes_arguments: members
                .iter()
                .any(|member| member.arguments == Arguments::Computed),
            most_work: most_work * (plan.graph.len() as u64 + 1),
            index,
            entry,
            groups,
            members,
        })
    }
}

fn outline(plan: &Plan, group: &GroupPlan) -> Option<Group> {
    let mut settings = vec![group.inertia, group.margin, group.floor];
    let order = match &group.rule {
        Rule::First => Order::First,
        Rule::Ratio(parts) => {
            settings.extend(parts);
            Order::Ratio(group.members.clone().map(|member| plan.member(member).die).collect())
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

    let (mut members, mut rest) = (Vec::new(), group.members.clone());
    while !rest.is_empty() {
        // A ratio's members are tried in an order of each row's own.
        let neighbours = if let Order::Ratio(_) = order { 1 } else { rest.len() };
        let count = rest.clone().take(neighbours).map_while(|member| plain(plan, member)).count();
        let taken = rest.start..rest.start + count.max(1) as u32;
        rest.start = taken.end;
        members.push(offer(plan, taken));
    }
    let is_scalar = |member: &Offer| matches!(member, Offer::Scalar);
    let is_hopeless = match order {
        Order::First => members.first().is_some_and(is_scalar),
        Order::Ratio(_) => members.iter().all(is_scalar),
        _ => members.iter().any(is_scalar),
    };
    let end = group.fallback.map_or(group.members.end, |member| member + 1);
    (!is_hopeless).then(|| Group {
        settings: Routine::new(settings),
        favours: if has_favourite { group.members.start..end } else { 0..0 },
        fallback: group.fallback.map(|member| offer(plan, member..end)),
        order,
        members,
    })
}

/// Only plain members come more than one at a time.
fn offer(plan: &Plan, members: Range<u32>) -> Offer {
    let member = members.start;
    let Some(bundle) = plan.bundle(member) else { return Offer::Group(member) };
    match (scored(plan, bundle), bundle.binders.as_slice(), bundle.child) {
        (None, ..) => Offer::Scalar,
        (Some(_), [binder], _) => Offer::Targeted(member, Pairs::new(&plan.graph, bundle, *binder)),
        (Some(values), _, Some(_)) => Offer::Doing(member, Routine::new(values)),
        _ => {
            let values = members.clone().filter_map(|member| plain(plan, member)).flatten();
            Offer::Plain(members.clone(), Routine::new(values))
        }
    }
}

fn plain(plan: &Plan, member: u32) -> Option<[Val; 2]> {
    let bundle = plan.bundle(member)?;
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
    let mut bundles: Vec<u32> =
        group.with_fallback().filter_map(|member| plan.member(member).bundle).collect();
    bundles.sort_unstable();
    bundles.windows(2).any(|pair| pair[0] == pair[1])
}

fn facts(plan: &Plan, member: u32, groups: &[u32]) -> MemberFacts {
    let child = groups.iter().position(|group| Some(*group) == plan.member(member).child);
    let child = child.map_or(0, |position| position + 1);
    let Some((bundle, step)) = plan.bundle(member).and_then(|own| Some((own, own.steps.first()?)))
    else {
        return MemberFacts { child, ..MemberFacts::default() };
    };
    let has_hold = plan.motive(member).is_some_and(|motive| motive.hold.is_some());
    let has_limit = plan.motive(member).is_some_and(|motive| motive.limit.is_some());
    let is_tracked = plan.motives_on(&[member]).any(|motive| plan.layout.tracked[motive].is_some());
    let is_target = |value: Val| matches!(plan.graph.info(value).def, Def::Read(Read::Field(_, 0)));
    MemberFacts {
        action: step.action,
        arguments: match step.arguments.as_slice() {
            [] => Arguments::None,
            [(only, _)] if matches!(only.ty, Type::Item(_)) && is_target(only.parts[0]) => {
                Arguments::Target
            }
            _ => Arguments::Computed,
        },
        bundle: plan.member(member).bundle.map_or(0, |bundle| bundle + 1),
        sense: plan.senses(member).next().map_or(0, |sense| sense as u64 + 1),
        needs_scalar_path: bundle.steps.len() > 1
            || !step.remembers.is_empty()
            || has_fold(plan, bundle.outcome.outputs()),
        has_transition_effects: has_hold || has_limit || is_tracked,
        child,
        has_hold,
        has_limit,
    }
}
