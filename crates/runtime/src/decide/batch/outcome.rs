//! The arguments and remembered values of the chosen members, each computed along the page.

use super::{BatchSelection, Visit};
use crate::decision::{Decisions, PageResults};
use crate::graph::{Operand, RECALLED};
use crate::ir::{Range, Type};
use crate::layout::Vocabulary;
use crate::page::{LANES, Page, Rows, copy_within_range, masks};
use crate::plan::is_recalled;
use crate::tape::Source;
use crate::value::Value;

/// Values that wait until all have been computed, since each reads the memories as they were.
#[derive(Default)]
pub struct Remembered {
    used: usize,
    columns: Vec<Column>,
    /// For each of the page's columns, where it may be among those.
    positions: Vec<usize>,
}

struct Column {
    column: u32,
    range: Range,
    rows: Rows,
    values: [f64; LANES],
}

impl<'a> BatchSelection<'a> {
    #[inline(never)]
    pub(super) fn compute_outcomes(
        &mut self,
        vocabulary: &Vocabulary,
        shapes: u32,
        results: &mut PageResults,
        out: &mut Decisions,
    ) {
        results.shapes.fill(shapes);
        results.has_arguments = self.batch.most_arguments > 0;
        if results.has_arguments {
            results.first_args.fill(0);
            out.reserve_args(self.scene.page.len(), self.batch.most_arguments);
        }
        for index in 0..self.state.new.len() {
            let visit = self.state.new[index];
            let (facts, rows) =
                (&self.batch.members[visit.member as usize], visit.rows - self.state.left);
            for stage in 0..facts.stage_checks.len().max(1) as u32 {
                let rows = match facts.stage_checks.is_empty() {
                    true => rows,
                    false => {
                        rows & masks::equal(self.words(self.batch.entry.job().stage), stage.into())
                    }
                };
                if facts.child.is_none() {
                    masks::fill_short(
                        &mut results.shapes,
                        rows,
                        shapes + facts.first_shape + stage,
                    );
                }
                if facts.has_outcome && !rows.is_empty() {
                    self.compute_outcome(vocabulary, Visit { rows, ..visit }, stage, results, out);
                }
            }
        }
    }

    fn compute_outcome(
        &mut self,
        vocabulary: &Vocabulary,
        Visit { group, member, rows, .. }: Visit,
        stage: u32,
        results: &mut PageResults,
        out: &mut Decisions,
    ) {
        let (facts, plan): (_, &'a _) = (&self.batch.members[member as usize], self.scene.plan);
        let Some(bundle) = plan.bundle(member) else { return };
        if facts.sense.is_some() {
            self.machine.aim(&self.state.tables[group].items);
        }
        let mut sources = self.compute(&bundle.outcomes[stage as usize], rows);
        let mut next = |count: usize| sources.split_off(..count).unwrap_or_default();
        let count = bundle.calls(stage).map(|call| call.arguments.len()).sum::<usize>();
        let mut kept = plan.layout.arguments[self.batch.index].clone();
        let mut args = &mut [][..];
        if facts.has_varying_arguments {
            let (mut first, room) = out.push_args(rows.count() * count);
            args = room;
            for row in rows.iter() {
                results.first_args[row] = first;
                first += count as u32;
            }
        }
        let mut position = 0;
        for step in &bundle.steps {
            for (typed, _) in
                step.calls.get(stage as usize).into_iter().flat_map(|call| &call.arguments)
            {
                let parts = self.parts(next(typed.parts.len()));
                if facts.has_varying_arguments {
                    decode_along(vocabulary, typed.ty, parts, rows, &mut args[position..], count);
                }
                position += 1;
                // Another item may be another choice.
                if is_recalled(typed)
                    && let (Some(id), Some(flag)) = (kept.next(), kept.next())
                {
                    let (ids, flags) = (self.words(id), self.words(flag));
                    let differs = |row| {
                        parts[0].at(row).to_bits() != ids[row]
                            || parts[RECALLED].at(row) as u64 != flags[row]
                    };
                    self.state.left |= rows.filter(differs);
                }
            }
            for (memory, typed, _) in &step.remembers {
                let cell = &self.scene.plan.layout.memories[*memory];
                for (column, source) in cell.columns().zip(next(typed.parts.len())) {
                    let values = self.machine.whole(*source, self.scene.page);
                    // What is stored is always finite.
                    if !matches!(source, Source::Column(_)) {
                        self.state.left |= rows & masks::not_finite(values);
                    }
                    self.state.remembered.put(column, cell.range, rows, values);
                }
            }
        }
        for faulty in next(bundle.checks.len()) {
            self.state.left |= rows & masks::nonzero(self.output(*faulty));
        }
    }

    #[inline]
    fn parts(&self, sources: &[Source]) -> [Operand<'_>; 3] {
        let part = |part| sources.get(part).map_or(Operand::One(0.0), |own| self.output(*own));
        std::array::from_fn(part)
    }
}

/// Writes the rows' values to every `stride`th place.
#[inline(never)]
fn decode_along(
    vocabulary: &Vocabulary,
    ty: Type,
    parts: [Operand<'_>; 3],
    rows: Rows,
    out: &mut [Value],
    stride: usize,
) {
    // The commonest types each get a loop that doesn't ask.
    macro_rules! each {
        ($ty:expr) => {
            for (place, row) in rows.iter().enumerate() {
                let [x, y, z] = parts;
                out[place * stride] = vocabulary.decode($ty, [x.at(row), y.at(row), z.at(row)]);
            }
        };
    }
    match ty {
        Type::Item(sense) => each!(Type::Item(sense)),
        Type::Point => each!(Type::Point),
        _ => each!(ty),
    }
}

impl Remembered {
    pub fn clear(&mut self) {
        self.used = 0;
    }

    pub fn write(&self, page: &mut Page, decided: Rows) {
        let mut clamped = [0.0; LANES];
        for Column { column, range, rows, values } in &self.columns[..self.used] {
            copy_within_range(&mut clamped, values, *range);
            masks::put(page.whole_numbers_mut(*column), *rows & decided, Operand::Many(&clamped));
        }
    }

    fn put(&mut self, column: u32, range: Range, rows: Rows, values: Operand<'_>) {
        if self.positions.len() <= column as usize {
            self.positions.resize(column as usize + 1, 0);
        }
        let position = &mut self.positions[column as usize];
        if self.columns[..self.used].get(*position).is_none_or(|own| own.column != column) {
            if self.used == self.columns.len() {
                self.columns.push(Column { column, range, rows, values: [0.0; LANES] });
            }
            *position = self.used;
            self.used += 1;
            let own = &mut self.columns[*position];
            own.column = column;
            own.range = range;
            own.rows = Rows::NONE;
        }
        let own = &mut self.columns[*position];
        own.rows |= rows;
        masks::put(&mut own.values, rows, values);
    }
}
