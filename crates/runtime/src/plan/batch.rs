//! Works out, once, how an entry is decided for a page of agents, and what takes an agent alone.

use super::facts::{MemberFacts, facts};
use super::footprint::{Footprint, survey};
use super::{GroupPlan, Keep, Member, Plan, Rule};
use crate::graph::{Binder, Graph, Val};
use crate::handle::Action;
use crate::layout::{EntryLayout, Vocabulary};
use crate::tape::{Lane, PairLoop, Routine, Scheduler, Source, Tape, Work};
use crate::value::Value;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::ops::Range;

/// Each group and member costs a few kilobytes of working memory, and each level some stack.
const MOST_GROUPS: usize = 256;
const MOST_MEMBERS: usize = 2048;
const MOST_DEPTH: u32 = 16;

#[derive(Debug)]
pub struct BatchPlan {
    /// The entry's position in its plan.
    pub index: usize,
    pub entry: EntryLayout,
    /// The entry's own group comes first.
    pub groups: Vec<BatchGroup>,
    /// For each member of the plan.
    pub members: Vec<MemberFacts>,
    pub shapes: Shapes,
    /// The most arguments of one choice that vary from agent to agent.
    pub most_arguments: usize,
    /// No agent that the batch decides would evaluate more than this alone.
    pub work: Work,
    pub footprint: Footprint,
}

/// What each member of the plan has an agent do. A job has a shape for each stage.
#[derive(Debug, Default)]
pub struct Shapes {
    /// Each one's share of the actions, and its first argument unless they vary from agent to agent.
    pub members: Vec<(Range<u32>, Option<u32>)>,
    /// Each with the number of its arguments.
    pub actions: Vec<(Action, u32)>,
    pub args: Vec<Value>,
}

#[derive(Debug, Default)]
pub struct BatchGroup {
    pub order: Order,
    /// Gives the inertia, margin and floor, a ratio's parts, and then the checks.
    pub settings: Routine,
    /// With the fallback.
    pub members: Range<u32>,
    pub has_favourite: bool,
    /// Whether a setting loops over a sense, and so is computed only for the rows that are asked.
    pub has_fold: bool,
    /// Whether it lists anything twice.
    pub has_repeats: bool,
    /// A bit for each depth at which a path can reach it.
    pub depths: u32,
    pub offers: Vec<Offer>,
    pub fallback: Option<Offer>,
}

#[derive(Debug, Default, PartialEq)]
pub enum Order {
    /// An agent that reaches the group is decided alone.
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
    Targeted(u32, Box<Targeted>),
    /// An agent that gets this far is decided alone.
    Scalar(u32),
}

/// The scoring of a motive with one target.
#[derive(Debug)]
pub struct Targeted {
    /// Gives the gate that reads no item.
    pub head: Tape,
    pub gate: Source,
    /// Gives the agent's values that the loop needs.
    pub rest: Tape,
    /// Gives each pair's gate and score.
    pub pairs: PairLoop,
}

impl Plan {
    /// `None` if the entry's agents are always decided alone.
    #[inline]
    pub fn batch(&self, entry: usize, vocabulary: &Vocabulary) -> Option<&BatchPlan> {
        self.entries[entry].batch.get_or_init(|| BatchPlan::new(self, entry, vocabulary)).as_ref()
    }
}

impl BatchPlan {
    fn new(plan: &Plan, index: usize, vocabulary: &Vocabulary) -> Option<BatchPlan> {
        let entry = plan.entries[index].layout;
        if plan.members.len() > MOST_MEMBERS || entry.depth > MOST_DEPTH {
            return None;
        }
        if plan.batch_cost.as_ref().is_some_and(|cost| !cost.pay()) {
            return None;
        }
        let below = plan.groups_below(plan.entries[index].root);
        if below.len() > MOST_GROUPS {
            return None;
        }
        let plans = below.iter().map(|group| &plan.groups[*group as usize]);
        let mut groups: Vec<BatchGroup> = plans.map(|group| outline(plan, group)).collect();
        if groups[0].order == Order::Scalar {
            return None;
        }
        let numbers: FxHashMap<u32, usize> = below.iter().copied().zip(0..).collect();
        let child = |member| plan.member(member).child.map(|child| numbers[&child]);
        groups[0].depths = 1;
        for depth in 0..entry.depth {
            let reached = groups.iter().filter(|group| group.depths >> depth & 1 == 1);
            let children = reached.flat_map(|group| group.members.clone()).filter_map(child);
            for child in children.collect::<Vec<usize>>() {
                groups[child].depths |= 2 << depth;
            }
        }

        // For each motive or sequence, its first member and in how many places a path can have it.
        let mut places: FxHashMap<Option<u32>, (u32, u32)> = FxHashMap::default();
        for group in &groups {
            for member in group.members.clone() {
                let found = places.entry(plan.member(member).bundle).or_insert((member, 0));
                found.1 += group.depths.count_ones();
            }
        }
        let mut members: Vec<MemberFacts> = plan.members.iter().map(|_| <_>::default()).collect();
        let mut firsts = FxHashMap::default();
        for member in groups.iter().flat_map(|group| group.members.clone()) {
            let Member { group, bundle, child: below, .. } = plan.member(member);
            let first_in_group = *firsts.entry((group, bundle, below)).or_insert(member);
            let (first_alike, places) = places[&plan.member(member).bundle];
            let facts = facts(plan, member, places == 1);
            members[member as usize] =
                MemberFacts { child: child(member), first_alike, first_in_group, ..facts };
        }

        let arguments = |(member, facts): (u32, &MemberFacts)| {
            let bundle = plan.bundle(member).filter(|_| facts.has_varying_arguments)?;
            let stages = 0..bundle.outcomes.len() as u32;
            stages.map(|stage| bundle.calls(stage).map(|call| call.arguments.len()).sum()).max()
        };
        let most_arguments = (0..).zip(&members).filter_map(arguments).max().unwrap_or(0);
        let (work, footprint) = survey(plan, entry, &groups, &members);
        let shapes = Shapes::new(plan, &mut members, vocabulary);
        let batch =
            BatchPlan { index, entry, groups, members, shapes, most_arguments, work, footprint };
        work.is_bounded().then_some(batch)
    }
}

impl Shapes {
    fn new(plan: &Plan, members: &mut [MemberFacts], vocabulary: &Vocabulary) -> Shapes {
        let mut shapes = Shapes::default();
        for (member, facts) in (0..).zip(members) {
            facts.first_shape = shapes.members.len() as u32;
            let bundle = plan.bundle(member).filter(|_| facts.first_alike != 0);
            for stage in 0..bundle.map_or(1, |bundle| bundle.outcomes.len()) as u32 {
                let calls = || bundle.into_iter().flat_map(|bundle| bundle.calls(stage));
                let (start, first_arg) = (shapes.actions.len() as u32, shapes.args.len() as u32);
                shapes
                    .actions
                    .extend(calls().map(|call| (call.action, call.arguments.len() as u32)));
                let first_arg = (!facts.has_varying_arguments).then_some(first_arg);
                for (typed, _) in
                    calls().flat_map(|call| &call.arguments).filter(|_| first_arg.is_some())
                {
                    let constant = |part| plan.graph.as_constant(*typed.parts.get(part)?);
                    let parts = std::array::from_fn(|part| constant(part).unwrap_or(0.0));
                    shapes.args.push(vocabulary.decode(typed.ty, parts));
                }
                shapes.members.push((start..shapes.actions.len() as u32, first_arg));
            }
        }
        shapes
    }
}

impl Offer {
    pub fn members(&self) -> Range<u32> {
        match self {
            Offer::Plain(members, _) => members.clone(),
            Offer::Doing(member, _)
            | Offer::Group(member)
            | Offer::Targeted(member, _)
            | Offer::Scalar(member) => *member..*member + 1,
        }
    }
}

fn outline(plan: &Plan, group: &GroupPlan) -> BatchGroup {
    // No `..`, so that a new setting doesn't build until the batch has dealt with it.
    let GroupPlan {
        rule,
        members,
        fallback,
        inertia,
        margin,
        floor,
        checks,
        name: _,
        place: _,
        settings: _,
        plain_scores: _,
    } = group;
    let all = members.start..fallback.map_or(members.end, |fallback| fallback + 1);
    let scalar = BatchGroup { members: all.clone(), ..BatchGroup::default() };
    let mut settings = vec![*inertia, *margin, *floor];
    let order = match rule {
        Rule::First => Order::First,
        Rule::Ratio(parts) => {
            settings.extend(parts);
            Order::Ratio(members.clone().map(|member| plan.member(member).die).collect())
        }
        Rule::Best { keep: Keep::Difficulty(Graph::ONE) | Keep::Top(Graph::ONE), weighted: _ } => {
            Order::Best
        }
        Rule::Best { .. } => return scalar,
    };
    settings.extend(checks.iter().map(|check| check.0));
    let has_favourite = [*inertia, *margin] != [Graph::ZERO; 2];
    let kinds = all.clone().map(|member| plan.member(member)).map(|own| (own.bundle, own.child));
    let has_repeats = kinds.collect::<BTreeSet<_>>().len() < all.len();

    let (mut offers, mut rest) = (Vec::new(), members.clone());
    while !rest.is_empty() {
        // A ratio's members are tried in an order of each row's own.
        let neighbours = if let Order::Ratio(_) = order { 1 } else { rest.len() };
        let count =
            rest.clone().take(neighbours).map_while(|member| plan.bundle(member)?.plain()).count();
        let taken = rest.start..rest.start + count.max(1) as u32;
        rest.start = taken.end;
        offers.push(offer(plan, taken));
    }
    let is_scalar = |offer: &Offer| matches!(offer, Offer::Scalar(_));
    let is_hopeless = match order {
        Order::First => offers.first().is_some_and(is_scalar),
        Order::Ratio(_) => offers.iter().all(is_scalar),
        Order::Best | Order::Scalar => offers.iter().any(is_scalar),
    };
    if is_hopeless {
        return scalar;
    }
    BatchGroup {
        order,
        has_fold: settings.iter().any(|own| plan.graph.info(*own).folds),
        settings: Routine::new(settings),
        fallback: fallback.map(|member| offer(plan, member..all.end)),
        members: all,
        has_favourite,
        has_repeats,
        depths: 0,
        offers,
    }
}

/// Only plain members come more than one at a time.
fn offer(plan: &Plan, members: Range<u32>) -> Offer {
    let member = members.start;
    let Some(bundle) = plan.bundle(member) else { return Offer::Group(member) };
    match (bundle.gates, bundle.binders.as_slice(), bundle.child) {
        (None, ..) => Offer::Scalar(member),
        (Some(gates), [binder], _) => {
            Offer::Targeted(member, Box::new(targeted(&plan.graph, gates, bundle.score(), *binder)))
        }
        (Some([gate, _]), _, Some(_)) => Offer::Doing(member, Routine::new([gate, bundle.score()])),
        _ => {
            let values =
                members.clone().filter_map(|member| plan.bundle(member)?.plain()).flatten();
            Offer::Plain(members.clone(), Routine::new(values))
        }
    }
}

fn targeted(graph: &Graph, [head, gate]: [Val; 2], score: Val, binder: Binder) -> Targeted {
    let given = graph.captures(&[gate, score], binder);
    let mut scheduler = Scheduler::new(graph, Lane::Agents, &[&[head], &given[..]].concat());
    Targeted {
        head: scheduler.tape(&[head]),
        gate: scheduler.source(head),
        rest: scheduler.tape(&given),
        pairs: scheduler.pairs(binder, &[gate, score]),
    }
}
