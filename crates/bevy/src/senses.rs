//! Lists of items on their way from the game to an agent.

use bevy_ecs::prelude::*;
use temperament::{Agent, Error, Field, Result, Sense, Value, World};

use crate::Datum;
use crate::bulk::Bulk;
use crate::inputs::Delivery;
use crate::items::EntityIds;

/// What an agent senses. A list stays as it is until the game gives another.
#[derive(Component, Clone, Debug, Default)]
pub struct Senses(Vec<List>);

#[derive(Clone, Debug, Default)]
struct List {
    name: Box<str>,
    fields: Vec<Box<str>>,
    handles: Option<(Sense, Vec<Field>)>,
    ids: Vec<u64>,
    /// If the items were given as entities, their ids are found as they are passed on.
    entities: Vec<Entity>,
    /// Item by item.
    values: Vec<Datum>,
    state: Delivery,
}

impl Senses {
    /// Replaces a sense's items. Each is an id and a value for each of `fields`; the other fields
    /// take their defaults.
    ///
    /// A save holds these ids, so use ones that your own saves keep.
    pub fn see<const N: usize>(
        &mut self,
        sense: &str,
        fields: [&str; N],
        items: impl IntoIterator<Item = (u64, [impl Into<Datum>; N])>,
    ) {
        let list = self.emptied(sense).with_fields(fields);
        for (id, values) in items {
            list.ids.push(id);
            list.values.extend(values.map(Into::into));
        }
    }

    /// The same as `see`, for [items that are entities](crate::ItemId). An agent's messages reach the
    /// agents among them, and [`Worlds::entity`](crate::Worlds::entity) finds an argument's entity.
    pub fn see_entities<const N: usize>(
        &mut self,
        sense: &str,
        fields: [&str; N],
        items: impl IntoIterator<Item = (Entity, [impl Into<Datum>; N])>,
    ) {
        let list = self.emptied(sense).with_fields(fields);
        for (entity, values) in items {
            list.entities.push(entity);
            list.values.extend(values.map(Into::into));
        }
    }

    /// Empties a sense.
    pub fn clear(&mut self, sense: &str) {
        self.emptied(sense);
    }

    /// Makes what is in this state due.
    pub(crate) fn repeat(&mut self, state: Delivery) {
        let lists = self.0.iter_mut().filter(|list| list.state == state);
        lists.for_each(|list| list.state = Delivery::Due);
    }

    /// Marks a list that a bulk call has refused.
    pub(crate) fn refuse(&mut self, name: &str) {
        let lists = self.0.iter_mut().filter(|list| *list.name == *name);
        lists.for_each(|list| list.state = Delivery::Refused);
    }

    pub(crate) fn deliver(
        &mut self,
        world: &mut World,
        agent: Agent,
        bulk: &mut Bulk,
        ids: &EntityIds,
        scratch: &mut Vec<Value>,
        mut refused: impl FnMut(&str, Error),
    ) {
        for list in self.0.iter_mut().filter(|list| list.state == Delivery::Due) {
            list.state = Delivery::Done;
            if let Err(error) = list.write(world, agent, bulk, ids, scratch) {
                list.state = Delivery::Refused;
                refused(&list.name, error);
            }
        }
    }

    fn emptied(&mut self, sense: &str) -> &mut List {
        let index = self.0.iter().position(|list| *list.name == *sense).unwrap_or_else(|| {
            self.0.push(List { name: sense.into(), ..List::default() });
            self.0.len() - 1
        });
        let list = &mut self.0[index];
        list.ids.clear();
        list.entities.clear();
        list.values.clear();
        list.state = Delivery::Due;
        list
    }
}

impl List {
    fn with_fields<const N: usize>(&mut self, fields: [&str; N]) -> &mut List {
        if !self.fields.iter().map(|field| &**field).eq(fields) {
            self.fields = fields.map(Box::from).into();
            self.handles = None;
        }
        self
    }

    fn write(
        &mut self,
        world: &mut World,
        agent: Agent,
        bulk: &mut Bulk,
        ids: &EntityIds,
        values: &mut Vec<Value>,
    ) -> Result<()> {
        if !self.entities.is_empty() {
            self.ids.clear();
            self.ids.extend(self.entities.iter().map(|entity| ids.of(*entity)));
        }
        let (sense, fields) = match &mut self.handles {
            Some(handles) => handles,
            unknown => {
                let sense = world.sense(&self.name)?;
                let fields = self.fields.iter().map(|name| world.field(sense, name));
                unknown.insert((sense, fields.collect::<Result<_>>()?))
            }
        };
        values.clear();
        for datum in &self.values {
            values.push(datum.to_value(world, ids)?);
        }
        if bulk.see(agent, *sense, fields, &self.ids, values) {
            return Ok(());
        }
        let row = |item: usize| &values[item * fields.len()..][..fields.len()];
        world.see(agent, *sense, fields, self.ids.iter().enumerate().map(|(n, id)| (*id, row(n))))
    }
}
