//! How much of an heir that shares a body must be analysed again.
//!
//! The ranges depend on no trait's default and on no tank's settings, so an heir that changes only
//! those needs only the rules about its own tanks. Any other number may reach every motive. Those
//! analyses draw on an allowance that grows with the text, so the cost is never heirs × parent.
//! The heirs that it doesn't cover are analysed together, with their numbers left open.

use super::tanks::TankLines;
use crate::ranges::{Kind, Ranges, Role};
use crate::source::Sources;
use rustc_hash::{FxHashMap, FxHashSet};
use temperament_runtime::ir::{Heir, NodeId, Placed};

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
        let members: usize = archetype.groups.iter().map(|it| it.members.len()).sum();
        let lines = archetype.motives.len() + archetype.rain.len() + tanks.len() + members;
        let durations = ranges.roots.iter().filter(|it| it.role == Role::Duration);
        let mut tank_of: FxHashMap<_, _> = (0..).zip(tanks).flat_map(numbers).collect();
        // A setting that is just a `let` shares its node with the `let`'s other readers.
        archetype.lets.iter().for_each(|it| _ = tank_of.remove(&it.value.0));
        Body {
            durations: durations.map(|it| it.line.0).collect(),
            size: ranges.size() + lines,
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
