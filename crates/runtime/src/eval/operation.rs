//! The inner loops: runs of operations, on single values or along lanes.

use super::{LANES, Lanes, Source};
use crate::graph::Function::{self, Multiply, MultiplyAdd};
use crate::graph::{Operand, Val, apply_along, each_form};
use multiversion::multiversion;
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
type Term = (Source, Val);

#[derive(Clone)]
#[repr(align(64))]
pub struct Register(pub [f64; LANES]);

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

/// There are a power of two of `values`, so a mask can stand in for each bounds check.
#[multiversion(targets("x86_64+avx2"))]
pub fn operate(values: &mut [f64], run: &[Run]) {
    let Some(mask) = values.len().checked_sub(1) else { return };
    let at = |value: Val| value.0 as usize & mask;
    for Run { function, operations } in run {
        let slots = operations.iter().map(|each| {
            let [a, b, c] = each.operands;
            (at(each.out), [at(a), at(b), at(c)])
        });
        function.apply_each(values, slots);
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
pub fn operate_along(
    registers: &mut [Register],
    values: &[f64],
    lanes: &Lanes<'_>,
    run: &[WideOperation],
) {
    for operation in run {
        match operation {
            WideOperation::Apply(function, out, [a, b, c]) => {
                let (out, rest) = split(registers, values, lanes, *out);
                apply_along(*function, out, &[rest.get(*a), rest.get(*b), rest.get(*c)]);
            }
            WideOperation::Weigh(out, start, terms) => {
                let (out, rest) = split(registers, values, lanes, *out);
                // Adding to -0 changes no number, not even a zero's sign.
                let start = start.map_or(Operand::One(-0.0), |start| rest.get(start));
                match *terms.as_slice() {
                    [a, b] => weigh(out, start, [a, b], &rest),
                    [a, b, c] => weigh(out, start, [a, b, c], &rest),
                    [a, b, c, d] => weigh(out, start, [a, b, c, d], &rest),
                    _ => {}
                }
            }
        }
    }
}

#[inline(always)]
#[allow(clippy::needless_range_loop)]
fn weigh<const N: usize>(out: &mut [f64], start: Operand<'_>, terms: [Term; N], rest: &Rest<'_>) {
    let mut found: [(&[f64], f64); N] = [(&[], 0.0); N];
    for (found, (source, weight)) in found.iter_mut().zip(terms) {
        let Operand::Many(lanes) = rest.get(source) else { return };
        *found = (&lanes[..out.len()], rest.values[weight.0 as usize]);
    }
    each_form!(out.len(), [start] {
        for lane in 0..out.len() {
            let mut sum = start(lane);
            for (lanes, weight) in found {
                sum = MultiplyAdd.apply([lanes[lane], weight, sum]);
            }
            out[lane] = sum;
        }
    })
}

/// Everything that an operation can read while it writes one register.
pub struct Rest<'a> {
    below: &'a [Register],
    above: &'a [Register],
    values: &'a [f64],
    lanes: Lanes<'a>,
}

#[inline(always)]
pub fn split<'a>(
    registers: &'a mut [Register],
    values: &'a [f64],
    lanes: &Lanes<'a>,
    out: u32,
) -> (&'a mut [f64], Rest<'a>) {
    let (below, rest) = registers.split_at_mut(out as usize);
    let (target, above) = rest.split_at_mut(1);
    (&mut target[0].0[..lanes.len], Rest { below, above, values, lanes: *lanes })
}

impl<'a> Rest<'a> {
    #[inline(always)]
    pub fn get(&self, source: Source) -> Operand<'a> {
        match source {
            Source::Scalar(value) => Operand::One(self.values[value.0 as usize]),
            Source::Column(column) => Operand::Many(self.lanes.column(column)),
            Source::Register(register) => match self.below.get(register as usize) {
                Some(below) => Operand::Many(&below.0),
                None => Operand::Many(&self.above[register as usize - self.below.len() - 1].0),
            },
        }
    }
}
