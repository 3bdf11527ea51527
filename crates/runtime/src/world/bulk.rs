//! Setting a value for every agent at once.

use super::World;
use super::context::CallContext;
use crate::error::{Error, ErrorKind, Result, fail};
use crate::handle::{Agent, Kind, Var};
use crate::ir::{Range, Type};
use crate::layout::Cell;
use crate::math::confine;
use crate::page::{Page, are_finite, copy_within_range};
use crate::value::{Column, Value};
use smallvec::SmallVec;

/// A value for each index: a whole column, or one column of a table that is stored by rows.
#[derive(Clone, Copy)]
pub struct Feed<'a> {
    pub values: Column<'a>,
    pub stride: usize,
    pub offset: usize,
}

/// Values for some of every agent's names.
#[derive(Clone, Copy)]
pub enum Table<'a> {
    Columns(&'a [(Var, Column<'a>)]),
    Rows(&'a [Var], &'a [f64]),
}

/// Each name's values, with where one archetype stores them.
type Places<'a> = SmallVec<[(Var, Feed<'a>, Option<(&'a Cell, Option<u32>)>); 32]>;

/// Where the latest [`World::set_row`] found its names, since the next is likely to give the same.
#[derive(Default)]
pub struct RowForm {
    plan_index: Option<usize>,
    vars: Vec<Var>,
    /// The column and range of each, as far as they are plain numbers.
    cells: Vec<(u32, Range)>,
}

impl World {
    /// Sets one input, trait, tank or memory of every agent that has it. The column has a value at
    /// each [`Agent::index`]; what lies at other indexes is ignored.
    pub fn set_column(&mut self, var: Var, values: Column<'_>) -> Result<()> {
        self.set_columns(&[(var, values)])
    }

    /// Several of [`World::set_column`] in one pass over the agents. This is the fastest way in.
    pub fn set_columns(&mut self, columns: &[(Var, Column<'_>)]) -> Result<()> {
        self.set_table(Table::Columns(columns))
    }

    /// Sets several numbers of every agent. `rows` has a row at each [`Agent::index`], with a number
    /// for each of `vars`.
    pub fn set_rows(&mut self, vars: &[Var], rows: &[f64]) -> Result<()> {
        self.set_table(Table::Rows(vars, rows))
    }

    /// Sets several numbers of one agent: one for each of `vars`.
    pub fn set_row(&mut self, agent: Agent, vars: &[Var], row: &[f64]) -> Result<()> {
        if vars.len() != row.len() {
            fail!(ErrorKind::BadValue, "there are {} numbers for {} names", row.len(), vars.len());
        }
        let (mut context, page, at) = self.open(agent)?;
        context.set_row(page, at, vars, row)
    }

    fn set_table(&mut self, table: Table<'_>) -> Result<()> {
        let (mut context, roster) = self.context();
        // One pass over the whole arrays spares a gather for each page.
        context.check_table(table, roster.pages(), table.is_sound(0..roster.slots.len()))?;
        context.write_table(table, roster.pages_mut())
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
        let width = match self {
            Table::Columns(columns) => columns.len(),
            Table::Rows(vars, _) => vars.len(),
        };
        (0..width).map(move |offset| match self {
            Table::Columns(columns) => {
                (columns[offset].0, Feed { values: columns[offset].1, stride: 1, offset: 0 })
            }
            Table::Rows(vars, rows) => {
                (vars[offset], Feed { values: Column::Numbers(rows), stride: width, offset })
            }
        })
    }

    /// Whether it has a finite number for everything at these indexes.
    fn is_sound(self, indexes: std::ops::Range<usize>) -> bool {
        match self {
            Table::Columns(columns) => columns.iter().all(|(_, column)| {
                matches!(column, Column::Numbers(all) if all.get(indexes.clone()).is_some_and(are_finite))
            }),
            Table::Rows(vars, rows) => rows.get(indexes.start * vars.len()..indexes.end * vars.len()).is_some_and(are_finite),
        }
    }

    fn is_sound_for(self, page: &Page) -> bool {
        let from = |agent: &Agent, count| self.is_sound(agent.index()..agent.index() + count);
        if page.is_run {
            from(&page.agents[0], page.len())
        } else {
            page.agents.iter().all(|agent| from(agent, 1))
        }
    }
}

impl CallContext<'_> {
    /// `is_sound` says that the table is known to be long enough, and all finite numbers.
    pub fn check_table<'p>(
        &self,
        table: Table<'_>,
        pages: impl Iterator<Item = &'p Page>,
        is_sound: bool,
    ) -> Result<()> {
        for (var, _) in table.feeds() {
            let is_stored =
                || self.program.plans.iter().any(|plan| self.program.stored(plan, var).is_some());
            if !self.names.knows(var) {
                return Err(self.names.unknown(Kind::Var, var));
            }
            if !(self.program.vocabulary.input_index.contains_key(&var)
                || self.names.is_retired(var)
                || is_stored())
            {
                fail!(
                    ErrorKind::WrongType,
                    "`{}` isn't an input, trait, tank or memory",
                    self.names.name(var)
                );
            }
        }
        let (mut plan_index, mut takes_numbers) = (None, false);
        for page in pages {
            if plan_index.replace(page.plan_index) != Some(page.plan_index) {
                let mut cells =
                    table.feeds().filter_map(|(var, _)| self.program.stored(self.plan(page), var));
                takes_numbers = cells.all(|(cell, _)| cell.ty == Type::Number);
            }
            if !(takes_numbers && (is_sound || table.is_sound_for(page))) {
                (0..page.len()).try_for_each(|row| self.check_row(table, page, row))?;
            }
        }
        Ok(())
    }

    /// Can't fail once the table has been checked.
    #[inline]
    pub fn write_table<'p>(
        &mut self,
        table: Table<'_>,
        pages: impl Iterator<Item = &'p mut Page>,
    ) -> Result<()> {
        let (program, mut plan_index, mut places) = (self.program, None, Places::new());
        for page in pages {
            if plan_index.replace(page.plan_index) != Some(page.plan_index) {
                let plan = self.plan(page);
                places.clear();
                places.extend(
                    table.feeds().map(|(var, feed)| (var, feed, program.stored(plan, var))),
                );
            }
            self.write_page(&places, page)?;
        }
        Ok(())
    }

    #[inline]
    fn write_page(&mut self, places: &Places<'_>, page: &mut Page) -> Result<()> {
        for &(var, feed, stored) in places {
            match (stored, feed.values) {
                (Some((cell, overwritten)), Column::Numbers(values))
                    if self.scratch.events.is_none() =>
                {
                    let is_run = page.is_run;
                    let (column, agents) = page.numbers_and_agents(cell.column);
                    let values = &values[feed.offset..];
                    match (is_run, feed.stride) {
                        (true, 1) => {
                            copy_within_range(column, &values[agents[0].index()..], cell.range)
                        }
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

    #[inline]
    fn set_row(
        &mut self,
        page: &mut Page,
        row: usize,
        vars: &[Var],
        numbers: &[f64],
    ) -> Result<()> {
        let (plan, form) = (self.plan(page), &mut self.scratch.row_form);
        if form.plan_index != Some(page.plan_index) || form.vars != vars {
            let cells = vars.iter().map_while(|var| match self.program.stored(plan, *var) {
                Some((cell, None)) if cell.ty == Type::Number => Some((cell.column, cell.range)),
                _ => None,
            });
            form.plan_index = Some(page.plan_index);
            vars.clone_into(&mut form.vars);
            form.cells.clear();
            form.cells.extend(cells);
        }
        let is_plain = form.cells.len() == vars.len() && self.scratch.events.is_none();
        if is_plain && numbers.iter().all(|number| number.is_finite()) {
            for ((column, range), number) in form.cells.iter().zip(numbers) {
                page.set_number(*column, row, confine(*number, range.low, range.high));
            }
            return Ok(());
        }
        // Nothing may be written before all of it is known to be good.
        let pairs = || vars.iter().zip(numbers).map(|(var, number)| (*var, Value::Number(*number)));
        pairs().try_for_each(|(var, value)| self.check(page, row, var, value))?;
        pairs().try_for_each(|(var, value)| self.set(page, row, var, value))
    }

    fn check_row(&self, table: Table<'_>, page: &Page, row: usize) -> Result<()> {
        let (index, key) = (page.agents[row].index(), page.agents[row].key.0);
        for (var, feed) in table.feeds() {
            if feed.values.len() < (index + 1) * feed.stride {
                let given = feed.values.len();
                fail!(
                    ErrorKind::BadValue,
                    "{given} values are too few: agent {key} has the index {index}"
                );
            }
            let has_it =
                self.program.stored(self.plan(page), var).is_some() || self.is_dormant(page, var);
            let checked = if has_it { self.check(page, row, var, feed.at(index)) } else { Ok(()) };
            checked.map_err(|error| {
                Error::new(error.kind(), format!("{error}, for agent {key} at index {index}"))
            })?;
        }
        Ok(())
    }
}

fn gather(column: &mut [f64], agents: &[Agent], values: &[f64], stride: usize, range: Range) {
    for (number, agent) in column.iter_mut().zip(agents) {
        *number = confine(values[agent.index() * stride], range.low, range.high);
    }
}
