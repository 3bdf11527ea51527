//! The inner loops: runs of operations, on single values or along lanes.

use crate::graph::Function::MultiplyAdd;
use crate::graph::{CHUNK, Operand, Val, apply_along};
use crate::page::{LANES, Lanes};
use crate::tape::{Run, Source, Term, WideOperation};
use multiversion::multiversion;

#[derive(Clone)]
#[repr(align(64))]
pub struct Register(pub [f64; LANES]);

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
    let (len, lanes) = (lanes.len, &Lanes { len: lanes.len.next_multiple_of(CHUNK), ..*lanes });
    for operation in run {
        match operation {
            WideOperation::Apply(function, out, [a, b, c]) => {
                let (out, rest) = split(registers, values, lanes, *out);
                apply_along(
                    *function,
                    out.as_chunks_mut().0,
                    len,
                    &[rest.get(*a), rest.get(*b), rest.get(*c)],
                );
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
    let out = out.as_chunks_mut::<CHUNK>().0;
    let mut found: [(&[[f64; CHUNK]], f64); N] = [(&[], 0.0); N];
    for (found, (source, weight)) in found.iter_mut().zip(terms) {
        let Operand::Many(lanes) = rest.get(source) else { return };
        *found = (&lanes.as_chunks().0[..out.len()], rest.values[weight.0 as usize]);
    }
    for chunk in 0..out.len() {
        let mut sums = match start {
            Operand::One(start) => [start; CHUNK],
            Operand::Many(starts) => starts.as_chunks().0[chunk],
        };
        for (chunks, weight) in found {
            for lane in 0..CHUNK {
                sums[lane] = MultiplyAdd.apply([chunks[chunk][lane], weight, sums[lane]]);
            }
        }
        out[chunk] = sums;
    }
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
