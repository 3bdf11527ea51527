//! The operations of a tape, and how neighbouring ones merge.

use super::Source;
use crate::graph::Function::{self, Multiply, MultiplyAdd};
use crate::graph::Val;
use rustc_hash::FxHashMap;

/// Operations on single values that share a function, and so one dispatch.
#[derive(Debug)]
pub struct Run {
    pub function: Function,
    pub operations: Vec<Operation>,
}

#[derive(Clone, Copy, Debug)]
pub struct Operation {
    pub out: Val,
    pub operands: [Val; 3],
}

/// An operation along lanes, with the register that it writes.
#[derive(Debug)]
pub enum WideOperation {
    Apply(Function, u32, [Source; 3]),
    /// Adds two to four terms, in order, to a start or to nothing.
    Weigh(u32, Option<Source>, Vec<Term>),
}

/// A value for each lane, and one weight for all.
pub type Term = (Source, Val);

impl WideOperation {
    /// Makes it add `a * b` to its result, if it is a weighted sum with room for one more.
    pub fn add_term(&mut self, a: Source, b: Source) -> bool {
        let term = |a, b| match (a, b) {
            (Source::Scalar(_), Source::Scalar(_)) => None,
            (lanes, Source::Scalar(weight)) | (Source::Scalar(weight), lanes) => {
                Some((lanes, weight))
            }
            _ => None,
        };
        let Some(next) = term(a, b) else { return false };
        match *self {
            WideOperation::Weigh(_, _, ref mut terms) if terms.len() < 4 => terms.push(next),
            WideOperation::Apply(function @ (Multiply | MultiplyAdd), out, [a, b, c]) => {
                let Some(first) = term(a, b) else { return false };
                let start = (function == MultiplyAdd).then_some(c);
                *self = WideOperation::Weigh(out, start, vec![first, next]);
            }
            _ => return false,
        }
        true
    }
}

/// Regroups a run by function, moving each operation no earlier than its operands. Operations that
/// don't wait for each other end up side by side, where the processor can overlap them.
pub fn regroup(run: Vec<Run>) -> Vec<Run> {
    let (mut depths, mut all) = (FxHashMap::<Val, u32>::default(), Vec::new());
    for Run { function, operations } in run {
        for operation in operations {
            let below = operation.operands.iter().filter_map(|operand| depths.get(operand)).max();
            let depth = below.map_or(0, |depth| depth + 1);
            depths.insert(operation.out, depth);
            all.push((depth, function, operation));
        }
    }
    all.sort_by_key(|(depth, function, _)| (*depth, *function as u8));
    let alike = all.chunk_by(|a, b| a.1 == b.1);
    let operations = |alike: &[(_, _, Operation)]| alike.iter().map(|each| each.2).collect();
    alike.map(|alike| Run { function: alike[0].1, operations: operations(alike) }).collect()
}
