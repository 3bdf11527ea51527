//! Which of a motive's variables an expression reads.

use super::{Ir, NodeId, Op, Stage};
use rustc_hash::FxHashMap;

/// A bit for each of the first 128 locals.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Locals {
    pub read: u128,
    /// Those, and the ones that only tell dice apart.
    pub used: u128,
}

/// Remembers its answers, since motives share their `let`s.
pub struct Reads<'a> {
    ir: &'a Ir,
    known: FxHashMap<NodeId, Locals>,
}

impl<'a> Reads<'a> {
    pub fn new(ir: &'a Ir) -> Reads<'a> {
        Reads { ir, known: FxHashMap::default() }
    }

    pub fn of(&mut self, root: NodeId) -> Locals {
        // A chain of operators may be very long, so this doesn't recurse.
        let mut pending = vec![root];
        while let Some(&node) = pending.last() {
            let Some(op) = self.ir.nodes.get(node.0 as usize).map(|node| &node.0) else { break };
            let operands = op.operands();
            let waiting = pending.len();
            let is_new = |operand: &&NodeId| **operand < node && !self.known.contains_key(operand);
            pending.extend(operands.iter().filter(is_new));
            if pending.len() > waiting {
                continue;
            }
            let all = operands.iter().filter_map(|operand| self.known.get(operand));
            let (read, used) = all.fold((0, 0), |(a, b), own| (a | own.read, b | own.used));
            let bit = |local: u32| 1u128.unbounded_shl(local);
            let locals = match *op {
                Op::Local(local) => Locals { read: bit(local), used: bit(local) },
                Op::Aggregate { local, .. } => {
                    Locals { read: read & !bit(local), used: used & !bit(local) }
                }
                Op::Die { .. } => Locals { read: 0, used },
                _ => Locals { read, used },
            };
            self.known.insert(node, locals);
            pending.pop();
        }
        self.known.get(&root).copied().unwrap_or_default()
    }

    /// The targets that a stage needs.
    pub fn of_stage(&mut self, stage: &Stage) -> u128 {
        let filled = stage.flows.iter().filter_map(|flow| flow.target);
        let filled = filled.fold(0, |all, target| all | 1u128.unbounded_shl(target));
        stage.expressions().fold(filled, |all, placed| all | self.of(placed.0).read)
    }
}
