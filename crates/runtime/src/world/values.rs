//! Setting and reading values one at a time, and emitting events.

use super::World;
use super::context::{CallContext, not_finite};
use super::events::WorldEvent;
use super::names::Names;
use crate::error::{Error, ErrorKind, Limit, Result, fail};
use crate::eval::{Machine, Scene, Shared};
use crate::handle::{Agent, Event, Key, Kind, Var};
use crate::layout;
use crate::named::{Datum, Role, StoredValue, Values};
use crate::page::Page;
use crate::plan::Own;
use crate::program::{Archetype, Compiled};
use crate::value::Value;

/// One of an agent's tanks.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tank {
    /// Its name.
    pub name: String,
    /// Its level.
    pub level: f64,
    /// The bottom of its range.
    pub low: f64,
    /// The top of its range.
    pub high: f64,
}

/// What reading a value needs besides the agent.
pub struct Reader<'a> {
    pub program: &'a Compiled,
    pub names: &'a Names,
    pub shared: &'a Shared,
    /// World values whose names are gone.
    pub dormant: &'a Values,
    pub ties: &'a crate::ties::Ties,
}

/// The amount of an event that is given none.
pub const USUAL_AMOUNT: f64 = 100.0;

impl World {
    /// Sets an input, trait, tank or memory. A number is clamped into its range.
    #[inline]
    pub fn set(&mut self, agent: Agent, var: Var, value: impl Into<Value>) -> Result<()> {
        let (mut context, page, row) = self.open(agent)?;
        context.set(page, row, var, value.into())
    }

    /// Reads any value that the agent sees, windows and `let`s too.
    pub fn get(&self, agent: Agent, var: Var) -> Result<Value> {
        self.reader().get(&self.scene(agent)?, var)
    }

    /// Sets a world value.
    pub fn set_world(&mut self, var: Var, value: impl Into<Value>) -> Result<()> {
        let (vocabulary, value) = (&self.program.0.vocabulary, value.into());
        if let Some(cell) = vocabulary.world_index.get(&var).map(|index| &vocabulary.worlds[*index])
        {
            let parts = cell.encode(value).ok_or_else(|| self.names.misfit(cell, value))?;
            cell.columns()
                .zip(parts)
                .for_each(|(column, part)| self.shared.values[column as usize] = part);
            self.shared.version += 1;
            self.dormant.remove(&cell.name);
        } else if self.names.is_retired(var) {
            self.names.check_loose(self.names.name(var), value)?;
            write_dormant(&mut self.dormant, &self.names, var, value);
        } else {
            return Err(self.reader().not_a_world_value(var));
        }
        self.log(|| WorldEvent::Set { agent: None, var, value });
        Ok(())
    }

    /// Reads a world value.
    pub fn get_world(&self, var: Var) -> Result<Value> {
        self.reader().get_world(var)
    }

    /// The agent's tanks, in the order of their declaration.
    pub fn tanks(&self, agent: Agent) -> Result<Vec<Tank>> {
        let scene = self.scene(agent)?;
        let tanks = scene.plan.layout.tanks.iter().map(|tank| Tank {
            name: tank.name.clone(),
            level: scene.page.number(tank.column, scene.row),
            low: tank.range.low,
            high: tank.range.high,
        });
        Ok(tanks.collect())
    }

    /// Reports an event, with the usual amount of 100.
    pub fn emit(&mut self, agent: Agent, event: Event) -> Result<()> {
        self.emit_amount(agent, event, USUAL_AMOUNT)
    }

    /// Reports an event with an amount of its own, such as the damage taken.
    pub fn emit_amount(&mut self, agent: Agent, event: Event, amount: f64) -> Result<()> {
        let (mut context, page, row) = self.open(agent)?;
        context.emit(page, row, event, amount, None)
    }

    /// Reports an event with its source: the id of an item, which needn't be sensed. An event that is
    /// declared without a source ignores it.
    pub fn emit_by(&mut self, agent: Agent, event: Event, amount: f64, source: u64) -> Result<()> {
        let (mut context, page, row) = self.open(agent)?;
        context.emit(page, row, event, amount, Some(source))
    }

    /// Checks the values that an agent is to be spawned with.
    pub(super) fn first_values(
        &mut self,
        archetype: Archetype,
        key: Key,
        given: &[(Var, Value)],
    ) -> Result<Values> {
        let mut values = Values::new();
        if given.is_empty() {
            return Ok(values);
        }
        // An agent of that archetype, to ask whether it would take them.
        let (mut context, _) = self.context();
        let unborn = Agent { key, index: 0, generation: 0 };
        let mut page =
            Page::of(unborn, archetype.plan, &context.program.plans[archetype.plan].layout);
        context.actor(&mut page, 0).become_heir(archetype.heir);
        for (var, value) in given {
            context.check(&page, 0, *var, *value)?;
            write_dormant(&mut values, context.names, *var, *value);
        }
        Ok(values)
    }

    pub(super) fn reader(&self) -> Reader<'_> {
        Reader {
            program: &self.program.0,
            names: &self.names,
            shared: &self.shared,
            dormant: &self.dormant,
            ties: &self.scratch.machine.ties,
        }
    }
}

impl Reader<'_> {
    pub fn get(&self, scene: &Scene<'_>, var: Var) -> Result<Value> {
        let program = self.program;
        if let Some((cell, _)) = program.stored(scene.plan, var) {
            return Ok(cell.decode(scene.page.read(cell, scene.row)));
        }
        if let Some(Own::Let(index)) = scene.plan.own.get(&var) {
            let (formula, mut machine) = (&scene.plan.lets[*index], Machine::seeing(self.ties));
            machine.enter(scene);
            let parts = machine.evaluate(formula, scene);
            if machine.is_exhausted(scene) {
                let message = format!(
                    "`{}` passes the work limit of {} evaluated nodes",
                    self.names.name(var),
                    self.shared.work_limit
                );
                return Err(Error::new(Limit::Work, message)
                    .at(formula.place)
                    .located(&program.ir));
            }
            return Ok(program.vocabulary.decode(formula.value.ty, parts));
        }
        if let Some(Own::ItemTank(_)) = scene.plan.own.get(&var) {
            return Err(needs_item(self.names, var));
        }
        let dormant = scene
            .page
            .extras(scene.row)
            .and_then(|extras| extras.dormant.values.get(self.names.name(var)))
            .or_else(|| self.names.start_of(var, &scene.plan.name));
        match dormant {
            Some(stored) if !program.vocabulary.world_index.contains_key(&var) => {
                Ok(stored.1.value())
            }
            _ => self.get_world(var).map_err(|_| not_its_own(program, self.names, scene, var)),
        }
    }

    fn get_world(&self, var: Var) -> Result<Value> {
        let vocabulary = &self.program.vocabulary;
        match vocabulary.world_index.get(&var).map(|index| &vocabulary.worlds[*index]) {
            Some(cell) => {
                Ok(cell.decode(cell.gather(|column| self.shared.values[column as usize])))
            }
            None => self
                .dormant
                .get(self.names.name(var))
                .map(|stored| stored.1.value())
                .ok_or_else(|| self.not_a_world_value(var)),
        }
    }

    fn not_a_world_value(&self, var: Var) -> Error {
        if !self.names.knows(var) {
            return self.names.unknown(Kind::Var, var);
        }
        Error::new(
            ErrorKind::UnknownName,
            format!("`{}` isn't a world value; say which agent's is meant", self.names.name(var)),
        )
    }
}

impl CallContext<'_> {
    #[inline(always)]
    pub fn set(&mut self, page: &mut Page, row: usize, var: Var, value: Value) -> Result<()> {
        match self.program.stored(self.plan(page), var) {
            Some((cell, overwritten)) => {
                page.write(
                    cell,
                    row,
                    cell.encode(value).ok_or_else(|| self.names.misfit(cell, value))?,
                );
                if let Some(overwritten) = overwritten {
                    page.set_number(overwritten, row, 1.0);
                }
                if let (Value::Variant(_), Some(extras)) = (value, page.existing_extras(row)) {
                    extras.dormant.values.remove(&cell.name);
                }
            }
            None => self.set_dormant(page, row, var, value)?,
        }
        if self.is_logged(page.agents[row]) {
            self.log(|| WorldEvent::Set { agent: Some(page.agents[row]), var, value });
        }
        Ok(())
    }

    /// Whether writing a value that this page's archetype lacks is harmless, and not a mistake.
    pub fn is_dormant(&self, page: &Page, var: Var) -> bool {
        let is_world = self.program.vocabulary.world_index.contains_key(&var);
        self.names.is_retired(var) || (self.plan(page).frozen && self.names.knows(var) && !is_world)
    }

    pub fn emit(
        &mut self,
        page: &mut Page,
        row: usize,
        event: Event,
        amount: f64,
        source: Option<u64>,
    ) -> Result<()> {
        if !amount.is_finite() {
            return Err(not_finite("amount", amount.into()));
        }
        if !(self.program.vocabulary.event_index.contains_key(&event)
            || self.names.is_retired(event))
        {
            return Err(self.names.unknown(Kind::Event, event));
        }
        self.emit_known(page, row, event, amount, source);
        self.log(|| WorldEvent::Emitted { agent: page.agents[row], event, amount, source });
        Ok(())
    }

    pub fn emit_known(
        &mut self,
        page: &mut Page,
        row: usize,
        event: Event,
        amount: f64,
        source: Option<u64>,
    ) {
        let vocabulary = &self.program.vocabulary;
        match vocabulary.event_index.get(&event) {
            Some(index) if !self.plan(page).frozen => {
                self.actor(page, row).emit(vocabulary, *index, amount, source)
            }
            _ => {
                let clock = page.word(layout::CLOCK, row);
                page.extras_mut(row).dormant.events.insert(self.names.name(event).into(), clock);
            }
        }
    }

    /// Whether [`CallContext::set`] would take the value.
    pub fn check(&self, page: &Page, row: usize, var: Var, value: Value) -> Result<()> {
        let scene = Scene { plan: self.plan(page), shared: self.shared, page, row };
        match self.program.stored(scene.plan, var) {
            Some((cell, _)) => {
                cell.encode(value).map(drop).ok_or_else(|| self.names.misfit(cell, value))
            }
            None if self.is_dormant(page, var) => {
                self.names.check_loose(self.names.name(var), value)
            }
            None if matches!(scene.plan.own.get(&var), Some(Own::ItemTank(_))) => {
                Err(needs_item(self.names, var))
            }
            None if scene.plan.own.contains_key(&var) => {
                fail!(
                    ErrorKind::WrongType,
                    "`{}` is computed by the file, so it can't be set",
                    self.names.name(var)
                )
            }
            None => Err(not_its_own(self.program, self.names, &scene, var)),
        }
    }

    #[cold]
    fn set_dormant(&self, page: &mut Page, row: usize, var: Var, value: Value) -> Result<()> {
        self.check(page, row, var, value)?;
        let start = self.names.start_of(var, &self.plan(page).name);
        let values = &mut page.extras_mut(row).dormant.values;
        // A value that was still at its start kept no role of its own.
        if let Some(start) = start
            && values.get(self.names.name(var)).is_none_or(|own| own.0 == Role::Trait)
        {
            values.insert(self.names.name(var).into(), start.clone());
        }
        write_dormant(values, self.names, var, value);
        Ok(())
    }
}

fn write_dormant(values: &mut Values, names: &Names, var: Var, value: Value) {
    let datum = match (value, values.get(names.name(var))) {
        (Value::Item(_) | Value::Nothing, Some(StoredValue(_, Datum::Memory(sense, _)))) => {
            Datum::Memory(sense.clone(), value.item())
        }
        (Value::Item(id), _) => Datum::Memory(None, Some(id)),
        _ => Datum::from_value(value, |variant| names.name(variant).into()),
    };
    match values.get_mut(names.name(var)) {
        Some(StoredValue(role, old))
            if std::mem::discriminant(old) == std::mem::discriminant(&datum) =>
        {
            *role = if *role == Role::Trait { Role::OverwrittenTrait } else { *role };
            *old = datum;
        }
        Some(_) => {}
        None => _ = values.insert(names.name(var).into(), StoredValue(Role::Written, datum)),
    }
}

fn needs_item(names: &Names, var: Var) -> Error {
    let message =
        format!("`{}` has a level for each item; say which item's is meant", names.name(var));
    Error::new(ErrorKind::WrongType, message)
}

pub fn not_its_own(program: &Compiled, names: &Names, scene: &Scene<'_>, var: Var) -> Error {
    let name = names.name(var);
    if program.vocabulary.world_index.contains_key(&var) {
        Error::new(
            ErrorKind::WrongType,
            format!("`{name}` is a world value, so it is set for the world and not for one agent"),
        )
    } else if names.knows(var) {
        Error::new(
            ErrorKind::UnknownName,
            format!("`{}` has no value named `{name}`", scene.archetype()),
        )
    } else {
        names.unknown(Kind::Var, var)
    }
}
