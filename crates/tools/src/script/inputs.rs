//! What a test tells its agents: `set`, `see` and `emit`.

use temperament_compiler::script::{Item, Operand, Recipients, Statement, Subject};
use temperament_runtime::{Event, Key, Value};

use super::player::{Player, as_number};
use super::{Played, Stop, USUAL_AMOUNT};

/// An `emit` without its `to`.
pub(super) struct Message<'a> {
    pub event: Event,
    pub amount: Option<&'a Operand>,
    pub by: Option<&'a Operand>,
}

impl Player<'_> {
    pub fn set(&mut self, at: &Statement, subject: &Subject, operand: &Operand) -> Played {
        let value = self.value(operand)?;
        let agent = self.agent();
        match subject {
            Subject::Agent(name) => self.world.set(agent, self.world.var(name)?, value)?,
            Subject::Level { tank, item } => {
                if let Some(id) = self.item(item)? {
                    self.world.set_level(agent, self.world.var(tank)?, id, as_number(value)?)?;
                }
            }
            Subject::World(name) => self.world.set_world(self.world.var(name)?, value)?,
            Subject::Time => self.world.set_time(as_number(value)?)?,
            Subject::Day => self.world.set_day(as_number(value)?)?,
        }
        self.tell(at, None);
        Ok(())
    }

    pub fn see(&mut self, at: &Statement, name: &str, fields: &[String], items: &[Item]) -> Played {
        let sense = self.world.sense(name)?;
        let fields = fields.iter().map(|field| self.world.field(sense, field));
        let fields = fields.collect::<Result<Vec<_>, _>>()?;
        let mut rows = Vec::new();
        for Item { id, values } in items {
            let values: Played<Vec<Value>> = values.iter().map(|it| self.value(it)).collect();
            rows.extend(self.item(id)?.zip(Some(values?)));
        }
        self.world.see(self.agent(), sense, &fields, rows)?;
        self.tell(at, None);
        Ok(())
    }

    pub fn emit(
        &mut self,
        at: &Statement,
        message: &Message<'_>,
        to: Option<&Recipients>,
    ) -> Played {
        let agent = self.agent();
        match to {
            None => match self.content(message)? {
                (amount, Some(id)) => self.world.emit_by(agent, message.event, amount, id)?,
                (amount, None) => self.world.emit_amount(agent, message.event, amount)?,
            },
            Some(Recipients::One(item)) => {
                if let Some(id) = self.item(item)? {
                    self.send(message, id)?;
                }
            }
            Some(Recipients::Each { sense, memory, filter }) => {
                let memory = self.world.var(memory)?;
                let senses = self.world.state(agent)?.senses.into_iter();
                let items = senses.filter(|it| it.name == *sense).flat_map(|it| it.items);
                let mut ids: Vec<u64> = items.map(|(id, _)| id).collect();
                ids.sort_unstable();
                for id in ids {
                    self.world.set(agent, memory, Value::Item(id))?;
                    if filter.as_ref().map_or(Ok(true), |filter| self.truth(filter))? {
                        self.send(message, id)?;
                    }
                }
            }
        }
        self.tell(at, None);
        Ok(())
    }

    fn send(&mut self, message: &Message<'_>, to: u64) -> Played {
        let agent = self.agent();
        let (amount, by) = self.content(message)?;
        let source = if message.by.is_some() { by } else { Some(agent.key().0) };
        Ok(self.world.send(agent, message.event, amount, source, Key(to))?)
    }

    /// The amount, and the item after `by`.
    fn content(&mut self, message: &Message<'_>) -> Played<(f64, Option<u64>)> {
        let amount = message.amount.map_or(Ok(USUAL_AMOUNT), |amount| self.number(amount))?;
        Ok((amount, message.by.map_or(Ok(None), |by| self.item(by))?))
    }

    /// `None` is `nothing`.
    fn item(&mut self, operand: &Operand) -> Played<Option<u64>> {
        match self.value(operand)? {
            Value::Item(id) => Ok(Some(id)),
            Value::Nothing => Ok(None),
            _ => Err(Stop::Refused("this needs an item".into())),
        }
    }
}
