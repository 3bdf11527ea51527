//! Setting a value for every agent at once.

use super::World;
use super::desk::Desk;
use crate::agent::Page;
use crate::error::{Error, ErrorKind, Result, fail};
use crate::handle::{Agent, Kind, Var};
use crate::ir::{Range, Type};
use crate::math::confine;
use crate::value::{Column, Value};
use multiversion::multiversion;

/// A value for each index: a whole column, or one column of a table that is stored by rows.
#[derive(Clone, Copy)]
pub struct Feed<'a> {
    pub values: Column<'a>,
    pub stride: usize,
    pub offset: usize,
}

/// Values for some of every agent's names.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    pub vars: &'a [Var],
    pub values: Column<'a>,
}

impl World {
    /// Sets one input, trait, tank or memory of every agent that has it. The column has a value at
    /// each [`Agent::index`]; what lies at other indexes is ignored.
    ///
    /// This is the fastest way in.
    pub fn set_column(&mut self, var: Var, values: Column<'_>) -> Result<()> {
        self.set_table(Table { vars: &[var], values })
    }

    /// Sets several numbers of every agent. `rows` has a row at each [`Agent::index`], with a number
    /// for each of `vars`.
    pub fn set_rows(&mut self, vars: &[Var], rows: &[f64]) -> Result<()> {
        self.set_table(Table { vars, values: Column::Numbers(rows) })
    }

    fn set_table(&mut self, table: Table<'_>) -> Result<()> {
        let (mut desk, roster) = self.desk();
        // One pass over the whole array spares a gather for each page.
        let is_sound = matches!(table.values, Column::Numbers(all) if all.len() >= roster.slots.len() * table.vars.len() && are_finite(all));
        desk.check_table(table, roster.pages(), is_sound)?;
        roster.pages_mut().try_for_each(|page| desk.write_table(table, page))
    }
}

impl Feed<'_> {
    #[inline]
    pub fn at(self, index: usize) -> Value {
        self.values.at(index * self.stride + self.offset)
    }
}

impl<'a> Table<'a> {
    #[inline]
    fn feeds(self) -> impl Iterator<Item = (Var, Feed<'a>)> {
        let (values, stride) = (self.values, self.vars.len());
        self.vars
            .iter()
            .enumerate()
            .map(move |(offset, var)| (*var, Feed { values, stride, offset }))
    }
}

impl Desk<'_> {
    /// `is_sound` says that the table is known to be long enough, and all finite numbers.
    pub fn check_table<'p>(
        &self,
        table: Table<'_>,
        pages: impl Iterator<Item = &'p Page>,
        is_sound: bool,
    ) -> Result<()> {
        for var in table.vars {
            let is_stored =
                || self.program.plans.iter().any(|plan| self.program.stored(plan, *var).is_some());
            if !self.names.knows(*var) {
                return Err(self.names.unknown(Kind::Var, *var));
            }
            if !(self.program.vocabulary.input_index.contains_key(var)
                || self.names.is_retired(*var)
                || is_stored())
            {
                fail!(
                    ErrorKind::WrongType,
                    "`{}` isn't an input, trait, tank or memory",
                    self.names.name(*var)
                );
            }
        }
        let (mut herd, mut takes_numbers) = (None, false);
        for page in pages {
            if herd.replace(page.herd) != Some(page.herd) {
                let mut cells =
                    table.vars.iter().filter_map(|var| self.program.stored(self.plan(page), *var));
                takes_numbers = cells.all(|(cell, _)| cell.ty == Type::Number);
            }
            if !(takes_numbers && (is_sound || is_sound_for(table, page))) {
                page.agents.iter().try_for_each(|agent| self.check_row(table, page, *agent))?;
            }
        }
        Ok(())
    }

    /// Can't fail once the table has been checked.
    #[inline]
    pub fn write_table(&mut self, table: Table<'_>, page: &mut Page) -> Result<()> {
        for (var, feed) in table.feeds() {
            match (self.program.stored(self.plan(page), var), feed.values) {
                (Some((cell, overwritten)), Column::Numbers(values))
                    if self.scratch.journal.is_none() =>
                {
                    let is_run = page.is_run;
                    let (column, agents) = page.numbers_and_agents(cell.column);
                    let values = &values[feed.offset..];
                    match (is_run, feed.stride) {
                        (true, 1) => copy(column, &values[agents[0].index()..], cell.range),
                        _ => gather(column, agents, values, feed.stride, cell.range),
                    }
                    overwritten
                        .into_iter()
                        .for_each(|overwritten| page.numbers_mut(overwritten).fill(1.0));
                }
                (None, _) if !self.is_dormant(page, var) => {}
                _ => (0..page.len()).try_for_each(|row| {
                    self.set(page, row, var, feed.at(page.agents[row].index()))
                })?,
            }
        }
        Ok(())
    }

    fn check_row(&self, table: Table<'_>, page: &Page, agent: Agent) -> Result<()> {
        let (index, key) = (agent.index(), agent.key.0);
        if table.values.len() < (index + 1) * table.vars.len() {
            let given = table.values.len();
            fail!(
                ErrorKind::BadValue,
                "{given} values are too few: agent {key} has the index {index}"
            );
        }
        for (var, feed) in table.feeds() {
            let value = feed.at(index);
            let checked = match self.program.stored(self.plan(page), var) {
                Some((cell, _)) => {
                    cell.encode(value).map(drop).ok_or_else(|| self.names.misfit(cell, value))
                }
                None if self.is_dormant(page, var) => {
                    self.names.check_loose(self.names.name(var), value)
                }
                None => Ok(()),
            };
            checked.map_err(|error| {
                Error::new(error.kind(), format!("{error}, for agent {key} at index {index}"))
            })?;
        }
        Ok(())
    }
}

fn is_sound_for(table: Table<'_>, page: &Page) -> bool {
    let (Column::Numbers(all), width) = (table.values, table.vars.len()) else { return false };
    let rows = |agent: &Agent, count: usize| {
        all.get(agent.index() * width..(agent.index() + count) * width)
    };
    match page.is_run {
        true => rows(&page.agents[0], page.len()).is_some_and(are_finite),
        false => page
            .agents
            .iter()
            .all(|agent| rows(agent, 1).is_some_and(|row| row.iter().all(|x| x.is_finite()))),
    }
}

#[multiversion(targets("x86_64+avx2"))]
pub fn are_finite(numbers: &[f64]) -> bool {
    // The carry out of an exponent that is all ones lands in the sign bit.
    const EXPONENT: u64 = 0x7FF << 52;
    numbers.iter().fold(0, |any, x| any | ((x.to_bits() & EXPONENT) + (1 << 52))) >> 63 == 0
}

#[multiversion(targets("x86_64+avx2"))]
pub fn copy(column: &mut [f64], values: &[f64], range: Range) {
    column
        .iter_mut()
        .zip(values)
        .for_each(|(number, value)| *number = confine(*value, range.low, range.high));
}

fn gather(column: &mut [f64], agents: &[Agent], values: &[f64], stride: usize, range: Range) {
    for (number, agent) in column.iter_mut().zip(agents) {
        *number = confine(values[agent.index() * stride], range.low, range.high);
    }
}
