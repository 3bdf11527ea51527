//! How much of an heir that shares a body, or has a base, must be analysed again.
//!
//! The ranges depend on no trait's default and on no tank's settings, so an heir that changes only
//! those needs only the rules about its own tanks. Any other number may reach every motive. Those
//! analyses draw on an allowance that grows with the text, so the cost is never heirs × parent.
//! The heirs that it doesn't cover are analysed together, with their numbers left open.
//! Of one that has a base, only its own lines are.

use super::tanks::TankLines;
use crate::ranges::{Kind, Ranges, Role};
use crate::source::Sources;
use rustc_hash::{FxHashMap, FxHashSet};
use temperament_runtime::ir::{Archetype, Heir, NodeId, Placed, Reaction, Trigger};

/// Expressions that any program may have analysed again: a thousand heirs of an ordinary parent.
const BASE_ALLOWANCE: usize = 200_000;
/// And for each expression that is written.
const ALLOWANCE_PER_EXPRESSION: usize = 8;

#[derive(Clone)]
pub enum Extent {
    Whole,
    /// Only these tanks. All else is as in the body.
    Tanks(Vec<u32>),
    /// The allowance was spent. What holds whatever its numbers are, holds for it.
    Skipped,
    /// The allowance was spent on others, and it has a base: only [`own_lines`].
    Own,
}

pub struct Allowance(usize);

/// What one body's heirs can change cheaply.
pub struct Body<'r, 'a> {
    /// No rule asks how long these are.
    durations: FxHashSet<NodeId>,
    size: usize,
    tanks: &'r [TankLines<'a>],
    tank_of: FxHashMap<NodeId, u32>,
    /// `idle-hours` takes these at their defaults.
    window_traits: FxHashSet<u32>,
}

impl<'r, 'a> Body<'r, 'a> {
    pub fn new(ranges: &Ranges, tanks: &'r [TankLines<'a>]) -> Self {
        let graph = &ranges.graph;
        let numbers =
            |(index, tank): (u32, &'r TankLines)| tank.numbers().map(move |it| (it.0, index));
        let windows = graph.iter().filter(|it| matches!(it.1.kind, Kind::Window { .. }));
        let mut pending: Vec<_> = windows.flat_map(|it| &it.1.operands[..2]).copied().collect();
        let mut seen = FxHashSet::default();
        let mut window_traits = FxHashSet::default();
        while let Some(id) = pending.pop() {
            match graph[id].kind {
                Kind::Trait(index) => _ = window_traits.insert(index),
                _ if seen.insert(id) => pending.extend(&graph[id].operands),
                _ => {}
            }
        }
        let archetype = ranges.archetype;

        let durations = ranges.roots.iter().filter(|it| it.role == Role::Duration);
        let mut tank_of: FxHashMap<_, _> = (0..).zip(tanks).flat_map(numbers).collect();
        // A setting that is just a `let` shares its node with the `let`'s other readers.
        archetype.lets.iter().for_each(|it| _ = tank_of.remove(&it.value.0));
        Body {
            durations: durations.map(|it| it.line.0).collect(),
            size: size(ranges),
            tanks,
            tank_of,
            window_traits,
        }
    }
}

impl Allowance {
    pub fn new(sources: &Sources) -> Allowance {
        let written: usize = sources.iter().map(|source| source.ast.exprs.len()).sum();
        Allowance(BASE_ALLOWANCE + ALLOWANCE_PER_EXPRESSION * written)
    }

    pub fn is_spent(&self) -> bool {
        self.0 == 0
    }

    pub fn spend(&mut self, ranges: &Ranges) {
        self.0 = self.0.saturating_sub(size(ranges));
    }

    pub fn extent(&mut self, body: &Body, heir: &Heir) -> Extent {
        let is_analysed = |it: &&(NodeId, Placed)| !body.durations.contains(&it.0);
        let tanks =
            heir.numbers.iter().filter(is_analysed).map(|it| body.tank_of.get(&it.0).copied());
        let moves_window = heir.traits.iter().any(|it| body.window_traits.contains(&it.0));
        let (extent, cost) = match tanks.collect::<Option<Vec<u32>>>() {
            Some(mut tanks) if !moves_window || self.0 < body.size => {
                tanks.sort_unstable();
                tanks.dedup();
                // Looking at a line of a tank is far cheaper than analysing an expression.
                let lines: usize = tanks.iter().map(|&it| body.tanks[it as usize].size()).sum();
                (Extent::Tanks(tanks), lines / 16)
            }
            _ => (Extent::Whole, body.size),
        };
        let Some(left) = self.0.checked_sub(cost) else { return Extent::Skipped };
        self.0 = left;
        extent
    }
}

fn size(ranges: &Ranges) -> usize {
    ranges.size() + ranges.archetype.rows()
}

/// An archetype with all its state, but of its other lines only those that it doesn't inherit, and
/// no groups.
pub fn own_lines(archetype: &Archetype) -> Archetype {
    let Archetype { motives, reactions, .. } = archetype;
    let reacted_to = reactions.own_rows().filter_map(|it| it.trigger.motive());
    let mut kept: Vec<u32> = motives.own().map(|(row, _)| row as u32).chain(reacted_to).collect();
    kept.sort_unstable();
    kept.dedup();
    let row = |motive: u32| kept.partition_point(|it| *it < motive) as u32;
    let reactions = reactions.own_rows().map(|reaction| {
        let trigger = match reaction.trigger {
            Trigger::Event(event) => Trigger::Event(event),
            Trigger::Start(it) => Trigger::Start(row(it)),
            Trigger::Finish(it) => Trigger::Finish(row(it)),
            Trigger::Fail(it) => Trigger::Fail(row(it)),
            Trigger::Stop(it) => Trigger::Stop(row(it)),
        };
        Reaction { trigger, ..reaction.clone() }
    });
    Archetype {
        traits: archetype.traits.clone(),
        tanks: archetype.tanks.clone(),
        memories: archetype.memories.clone(),
        item_tanks: archetype.item_tanks.clone(),
        lets: archetype.lets.own_rows().cloned().collect(),
        rain: archetype.rain.own_rows().cloned().collect(),
        motives: kept.iter().map(|row| motives[*row as usize].clone()).collect(),
        reactions: reactions.collect(),
        ..Archetype::default()
    }
}
