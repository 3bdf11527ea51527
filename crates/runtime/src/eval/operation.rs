//! The inner loops: runs of operations, on single values or along lanes.

use super::{LANES, Lanes, Source};
use crate::graph::{Function, Operand, Val, apply_along};
use multiversion::multiversion;
use rustc_hash::FxHashMap;

/// Operations on single values that share a function, and so one dispatch.
#[derive(Debug)]
pub struct Batch {
    pub function: Function,
    pub operations: Vec<Operation>,
}

#[derive(Clone, Copy, Debug)]
pub struct Operation {
    pub out: Val,
    pub operands: [Val; 3],
}

#[derive(Debug)]
pub struct WideOperation {
    pub function: Function,
    pub out: u32,
    pub sources: [Source; 3],
}

#[derive(Clone)]
#[repr(align(64))]
pub struct Register(pub [f64; LANES]);

/// Regroups a run by function, moving each operation no earlier than its operands. Operations that
/// don't wait for each other end up side by side, where the processor can overlap them.
pub fn batch(run: Vec<Batch>) -> Vec<Batch> {
    let (mut depths, mut all) = (FxHashMap::<Val, u32>::default(), Vec::new());
    for Batch { function, operations } in run {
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
    alike.map(|alike| Batch { function: alike[0].1, operations: operations(alike) }).collect()
}

/// There are a power of two of `values`, so a mask can stand in for each bounds check.
#[multiversion(targets("x86_64+avx2"))]
pub fn operate(values: &mut [f64], run: &[Batch]) {
    let Some(mask) = values.len().checked_sub(1) else { return };
    let at = |value: Val| value.0 as usize & mask;
    for Batch { function, operations } in run {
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
    for WideOperation { function, out, sources } in run {
        let (out, operands) = split(registers, values, lanes, *out, sources);
        apply_along(*function, out, &operands);
    }
}

/// Lends a register for writing, with operands that lie elsewhere.
#[inline(always)]
pub fn split<'a, const N: usize>(
    registers: &'a mut [Register],
    values: &[f64],
    lanes: &Lanes<'a>,
    out: u32,
    sources: &[Source; N],
) -> (&'a mut [f64], [Operand<'a>; N]) {
    let (below, rest) = registers.split_at_mut(out as usize);
    let (target, above) = rest.split_at_mut(1);
    let (below, above) = (&*below, &*above);
    let mut operands = [Operand::One(0.0); N];
    for (operand, source) in operands.iter_mut().zip(sources) {
        *operand = match *source {
            Source::Scalar(value) => Operand::One(values[value.0 as usize]),
            Source::Column(column) => Operand::Many(lanes.column(column)),
            Source::Register(register) if register < out => {
                Operand::Many(&below[register as usize].0)
            }
            Source::Register(register) => Operand::Many(&above[(register - out - 1) as usize].0),
        };
    }
    (&mut target[0].0[..lanes.len], operands)
}
