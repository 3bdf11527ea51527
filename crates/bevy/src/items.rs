//! Entities as items, and as the addresses of messages.

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;
use temperament::Key;

/// Names an item: by an id of the game's own, or by its entity.
///
/// An entity that is an agent of the same program stands for its key, so that `emit … to` reaches it.
/// Any other stands for [`Entity::to_bits`], which differs from one run to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ItemId {
    /// The id itself.
    Id(u64),
    /// The id that this entity has when the tick comes.
    Entity(Entity),
}

impl From<u64> for ItemId {
    fn from(id: u64) -> ItemId {
        ItemId::Id(id)
    }
}

impl From<Entity> for ItemId {
    fn from(entity: Entity) -> ItemId {
        ItemId::Entity(entity)
    }
}

/// The ids of one world's entities.
#[derive(Default)]
pub(crate) struct EntityIds {
    keys: EntityHashMap<Key>,
    /// They keep their keys for one more tick: what an agent did last is reported after its death.
    departed: EntityHashSet,
}

impl EntityIds {
    pub fn of(&self, item: impl Into<ItemId>) -> u64 {
        match item.into() {
            ItemId::Id(id) => id,
            ItemId::Entity(entity) => self.keys.get(&entity).map_or(entity.to_bits(), |key| key.0),
        }
    }

    pub fn arrive(&mut self, entity: Entity, key: Key) {
        self.departed.remove(&entity);
        self.keys.insert(entity, key);
    }

    pub fn depart(&mut self, entity: Entity) {
        self.departed.insert(entity);
    }

    pub fn drop_departed(&mut self) {
        self.departed.drain().for_each(|entity| _ = self.keys.remove(&entity));
    }
}
