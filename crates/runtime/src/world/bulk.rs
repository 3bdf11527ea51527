//! Setting a value for every agent at once.

use super::World;
use super::context::{BadAgents, CallContext};
use super::feed::{self, Feed, Picks};
use crate::error::{Error, ErrorKind, Result, fail};
use crate::handle::{Agent, Kind, Var};
use crate::ir::{Range, Type};
use crate::math::confine;
use crate::page::{LANES, Page, Rows};
use crate::value::{Column, Value};

/// Values for some of every agent's names.
#[derive(Clone, Copy)]
pub enum Table<'a> {
    Columns(&'a [(Var, Column<'a>)]),
    Rows(&'a [Var], &'a [f64]),
}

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
        self.set_table(Table::Columns(columns), BadAgents::refuse()).map(drop)
    }

    /// [`World::set_columns`], except that an agent with a bad value doesn't stop the rest. It is
    /// given none of the values, and is listed with the cause. An unknown name, or a column that is
    /// too short or of the wrong type, still refuses the whole call.
    pub fn set_columns_or_skip(
        &mut self,
        columns: &[(Var, Column<'_>)],
    ) -> Result<Vec<(Agent, Error)>> {
        self.set_table(Table::Columns(columns), BadAgents::skip())
    }

    /// Sets several numbers of every agent. `rows` has a row at each [`Agent::index`], with a number
    /// for each of `vars`.
    pub fn set_rows(&mut self, vars: &[Var], rows: &[f64]) -> Result<()> {
        self.set_table(Table::Rows(vars, rows), BadAgents::refuse()).map(drop)
    }

    /// [`World::set_rows`], skipping and listing agents as [`World::set_columns_or_skip`] does.
    pub fn set_rows_or_skip(&mut self, vars: &[Var], rows: &[f64]) -> Result<Vec<(Agent, Error)>> {
        self.set_table(Table::Rows(vars, rows), BadAgents::skip())
    }

    /// Sets several numbers of one agent: one for each of `vars`.
    pub fn set_row(&mut self, agent: Agent, vars: &[Var], row: &[f64]) -> Result<()> {
        let (mut context, page, at) = self.open(agent)?;
        context.set_row(page, at, vars, row)
    }

    fn set_table(&mut self, table: Table<'_>, mut bad: BadAgents) -> Result<Vec<(Agent, Error)>> {
        let (mut context, roster) = self.context();
        context.check_table(table, roster.pages(), &mut bad)?;
        context.write_table(table, roster.pages_mut(), bad)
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
            Table::Columns(columns) => (columns[offset].0, Feed::of(columns[offset].1)),
            Table::Rows(vars, rows) => {
                (vars[offset], Feed { values: Column::Numbers(rows), stride: width, offset })
            }
        })
    }

    /// Whether it reaches these indexes, and is finite there.
    fn is_finite(self, indexes: std::ops::Range<usize>) -> bool {
        // A feed of rows looks at the whole of each.
        let distinct = if let Table::Rows(..) = self { 1 } else { usize::MAX };
        self.feeds().take(distinct).all(|(_, feed)| feed.is_finite(indexes.clone()))
    }
}

impl CallContext<'_> {
    pub fn check_table<'p>(
        &self,
        table: Table<'_>,
        pages: impl Iterator<Item = &'p Page> + Clone,
        bad: &mut BadAgents,
    ) -> Result<()> {
        table.feeds().try_for_each(|(var, _)| self.check_settable(var))?;
        // One pass over the arrays spares a gather for each page.
        let all = pages.clone().map(Page::indexes);
        let all = all.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        let is_finite = table.is_finite(all.unwrap_or_default());
        let (mut plan_index, mut is_plain) = (None, false);
        for page in pages {
            let cells = || {
                let stored = |(var, feed)| (feed, self.program.stored(self.plan(page), var));
                table.feeds().map(stored)
            };
            if plan_index.replace(page.plan_index) != Some(page.plan_index) {
                is_plain = cells().all(|(feed, stored)| match stored {
                    Some((cell, _)) => feed.has_type_for(cell) && !feed.depends_on_cell(),
                    None => !matches!(feed.values, Column::Variants(_) | Column::Values(_)),
                });
            }
            let is_sound = |indexes: std::ops::Range<usize>| {
                cells().all(|(feed, stored)| match stored {
                    Some((cell, _)) => feed.suits(cell, indexes.clone()),
                    None => feed.is_finite(indexes.clone()) && !feed.depends_on_cell(),
                })
            };
            if (is_finite && is_plain) || (page.is_run && is_sound(page.indexes())) {
                continue;
            }
            (0..page.len()).try_for_each(|row| self.check_row(table, page, row, bad))?;
        }
        Ok(())
    }

    /// Can't fail once the table has been checked.
    #[inline]
    pub fn write_table<'p>(
        &mut self,
        table: Table<'_>,
        pages: impl Iterator<Item = &'p mut Page>,
        mut bad: BadAgents,
    ) -> Result<Vec<(Agent, Error)>> {
        for page in pages {
            let skipped = bad.rows_of(page);
            self.write_page(table, page, skipped)?;
        }
        Ok(bad.into_list())
    }

    #[inline]
    fn write_page(&mut self, table: Table<'_>, page: &mut Page, skipped: Rows) -> Result<()> {
        let mut indexes = [0; LANES];
        let picks = if page.is_run {
            Picks::From(page.indexes().start)
        } else {
            indexes.iter_mut().zip(&page.agents).for_each(|(index, agent)| *index = agent.index);
            Picks::Each(&indexes[..page.len()])
        };
        let (is_plain, logged) = (skipped.is_empty(), self.logged_rows(page));
        // Writing may replace something that lies dormant.
        let with_dormant = page.rows_with(|extras| !extras.dormant.values.is_empty());
        for (var, feed) in table.feeds() {
            let one_by_one = match self.program.stored(self.plan(page), var) {
                Some((cell, overwritten)) if is_plain => {
                    for (part, column) in cell.columns().enumerate() {
                        feed::store(page.numbers_mut(column), cell, part, &feed, picks);
                    }
                    if let Some(overwritten) = overwritten {
                        page.numbers_mut(overwritten).fill(1.0);
                    }
                    with_dormant | logged
                }
                None if !self.is_dormant(page, var) => Rows::NONE,
                _ => Rows::first(page.len()) - skipped,
            };
            for row in one_by_one.iter() {
                self.set(page, row, var, feed.at(page.agents[row].index()))?;
            }
        }
        Ok(())
    }

    #[inline]
    pub fn set_row(
        &mut self,
        page: &mut Page,
        row: usize,
        vars: &[Var],
        numbers: &[f64],
    ) -> Result<()> {
        if vars.len() != numbers.len() {
            let (given, wanted) = (numbers.len(), vars.len());
            fail!(ErrorKind::BadValue, "there are {given} numbers for {wanted} names");
        }
        let is_logged = self.is_logged(page.agents[row]);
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
        let is_plain = form.cells.len() == vars.len() && !is_logged;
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

    fn check_settable(&self, var: Var) -> Result<()> {
        if !self.names.knows(var) {
            return Err(self.names.unknown(Kind::Var, var));
        }
        let is_stored =
            || self.program.plans.iter().any(|plan| self.program.stored(plan, var).is_some());
        let is_input = self.program.vocabulary.input_index.contains_key(&var);
        if !(is_input || self.names.is_retired(var) || is_stored()) {
            let name = self.names.name(var);
            fail!(ErrorKind::WrongType, "`{name}` isn't an input, trait, tank or memory");
        }
        Ok(())
    }

    fn check_row(
        &self,
        table: Table<'_>,
        page: &Page,
        row: usize,
        bad: &mut BadAgents,
    ) -> Result<()> {
        let agent = page.agents[row];
        let (index, key) = (agent.index(), agent.key.0);
        for (var, feed) in table.feeds() {
            if feed.values.len() < (index + 1) * feed.stride {
                let given = feed.values.len();
                fail!(
                    ErrorKind::BadValue,
                    "{given} values are too few: agent {key} has the index {index}"
                );
            }
            let stored = self.program.stored(self.plan(page), var);
            if stored.is_none() && !self.is_dormant(page, var) {
                continue;
            }
            if let Err(error) = self.check(page, row, var, feed.at(index)) {
                bad.note(agent, error, stored.is_none_or(|(cell, _)| feed.has_type_for(cell)))?;
            }
        }
        Ok(())
    }
}
