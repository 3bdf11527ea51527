//! One runtime world for each program, and which entity is which agent.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};

use bevy_asset::{AssetId, AssetServer, Assets, Handle};
use bevy_ecs::entity::{EntityHashMap, EntityIndexMap};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::lifecycle::{Discard, Insert};
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use temperament::changes::StateChange;
use temperament::{Agent, Entry, Error, ErrorKind, Explanation, Key, Report, Result, Seed, World};
use tracing::{info, warn};

use crate::bulk::Bulk;
use crate::inputs::Delivery;
use crate::items::EntityIds;
use crate::log::Log;
use crate::{Behavior, Choices, Datum, Inputs, ItemId, Reloaded, Senses, WorldInputs};

/// Makes an entity an agent, from the first tick after its program has loaded.
///
/// The agent ends when the entity is despawned or loses this component. Inserting another starts a
/// new agent, which is given the entity's [`Inputs`] and [`Senses`] again.
#[derive(Component, Clone, Debug)]
#[component(immutable)]
#[require(Inputs, Senses, Choices)]
pub struct Npc {
    behavior: Handle<Behavior>,
    archetype: Cow<'static, str>,
    key: Option<Key>,
    traits: Vec<(Box<str>, Datum)>,
}

/// The runtime's [`World`] for each loaded [`Behavior`]: the way to explanations, saves, tank levels
/// and sliced searches. A world lasts for as long as its asset does.
#[derive(Resource)]
pub struct Worlds {
    seed: Seed,
    only_entries: Option<Vec<String>>,
    pub(crate) by_behavior: BTreeMap<AssetId<Behavior>, HostedWorld>,
    pub(crate) agents: EntityHashMap<(AssetId<Behavior>, Key)>,
    /// Entities that aren't agents yet. Their order fixes their keys, so it must not be a hash's.
    pub(crate) waiting: EntityIndexMap<()>,
}

/// A world, and what ties it to Bevy's.
pub(crate) struct HostedWorld {
    pub world: World,
    pub entities: HashMap<Key, Entity>,
    pub ids: EntityIds,
    /// Those that an edit removed stay, to report the choices that it ended.
    pub entries: Vec<Entry>,
    pub inputs: Inputs,
    pub bulk: Bulk,
    pub log: Log,
    /// Once listening has been tried, what came of it.
    pub inspector: Option<Option<temperament::Inspector>>,
    pub was_reloaded: bool,
    /// The game has had the world, and may have loaded a save into it.
    pub was_lent: bool,
    /// The world's count of loads, and its report, when the plugin last looked.
    loads: u64,
    load_report: Vec<StateChange>,
    next_key: u64,
}

/// Leaves the small keys to the game.
const FIRST_FREE_KEY: u64 = 1 << 32;

impl Npc {
    /// An agent of one of the program's archetypes. It gets the next free key.
    pub fn new(behavior: Handle<Behavior>, archetype: impl Into<Cow<'static, str>>) -> Self {
        Self { behavior, archetype: archetype.into(), key: None, traits: Vec::new() }
    }

    /// Gives the agent a key, which fixes its dice and finds it in a save. Free keys count up from
    /// 2³², so choose one below that.
    pub fn with_key(self, key: u64) -> Self {
        Self { key: Some(Key(key)), ..self }
    }

    /// Gives the agent a trait before its tanks start, so that a `start` sees it. [`Inputs`] arrive
    /// just after. An agent that is loaded from a save keeps the value that it was saved with.
    pub fn with_trait(mut self, name: &str, value: impl Into<Datum>) -> Self {
        self.traits.push((name.into(), value.into()));
        self
    }

    /// Its program.
    pub fn behavior(&self) -> &Handle<Behavior> {
        &self.behavior
    }

    /// Its archetype's name.
    pub fn archetype(&self) -> &str {
        &self.archetype
    }

    fn spawn(&self, world: &mut World, ids: &EntityIds, key: Key) -> Result<Agent> {
        let traits = self
            .traits
            .iter()
            .map(|(name, value)| Ok((world.var(name)?, value.to_value(world, ids)?)));
        let traits: Vec<_> = traits.collect::<Result<_>>()?;
        world.spawn_with(&self.archetype, key, &traits)
    }
}

impl Worlds {
    /// A program's world, once the program has loaded.
    pub fn get(&self, behavior: impl Into<AssetId<Behavior>>) -> Option<&World> {
        Some(&self.by_behavior.get(&behavior.into())?.world)
    }

    /// The same, to change. After [`World::load`], each entity carries on as the saved agent that
    /// has its key, or else starts afresh. An entity that is spawned later may claim one too. Its
    /// [`Senses`] are passed on again, and a [`Decided`](crate::Decided) tells of its choice.
    pub fn get_mut(&mut self, behavior: impl Into<AssetId<Behavior>>) -> Option<&mut World> {
        let hosted = self.by_behavior.get_mut(&behavior.into())?;
        hosted.was_lent = true;
        Some(&mut hosted.world)
    }

    /// An entity's world and agent, once it has become one.
    pub fn agent(&self, entity: Entity) -> Option<(&World, Agent)> {
        self.host(entity).ok().map(|(hosted, agent)| (&hosted.world, agent))
    }

    /// Why an entity would choose what it would choose now, in its `main` entry or else its first.
    pub fn explain(&self, entity: Entity) -> Result<Explanation> {
        let (hosted, agent) = self.host(entity)?;
        hosted.world.explain(agent, Entry::DEFAULT)
    }

    /// The entity that an id stands for in this agent's world, such as the argument of its choice. It
    /// may have been despawned since. Ask only about items that were [given as entities](ItemId).
    pub fn entity(&self, agent: Entity, id: u64) -> Option<Entity> {
        let (hosted, _) = self.host(agent).ok()?;
        hosted.entities.get(&Key(id)).copied().or_else(|| Entity::try_from_bits(id))
    }

    /// One item's level in an agent's item tank.
    pub fn level(&self, agent: Entity, tank: &str, item: impl Into<ItemId>) -> Result<f64> {
        let (HostedWorld { world, ids, .. }, agent) = self.host(agent)?;
        world.level(agent, world.var(tank)?, ids.of(item))
    }

    /// The entities that have a claim in a program's world, by rising key. A claim is on a sense's
    /// item, on a variant, or on both. There are none until the program has loaded.
    pub fn claims(
        &self,
        behavior: impl Into<AssetId<Behavior>>,
        item: Option<(&str, ItemId)>,
        variant: Option<&str>,
    ) -> Result<Vec<Entity>> {
        let Some(HostedWorld { world, entities, ids, .. }) = self.by_behavior.get(&behavior.into())
        else {
            return Ok(Vec::new());
        };
        let item = item.map(|(sense, item)| world.sense(sense).map(|sense| (sense, ids.of(item))));
        let variant = variant.map(|name| world.variant(name));
        let holders = world.claims(item.transpose()?, variant.transpose()?)?;
        Ok(holders.iter().filter_map(|agent| entities.get(&agent.key()).copied()).collect())
    }

    fn host(&self, entity: Entity) -> Result<(&HostedWorld, Agent)> {
        let absent = || Error::new(ErrorKind::StaleAgent, format!("{entity} isn't an agent"));
        let (behavior, key) = self.agents.get(&entity).ok_or_else(absent)?;
        let hosted = self.by_behavior.get(behavior).ok_or_else(absent)?;
        Ok((hosted, hosted.world.agent(*key).map_err(|_| absent())?))
    }

    pub(crate) fn new(seed: u64, only_entries: Option<Vec<String>>) -> Self {
        Self {
            seed: Seed(seed),
            only_entries,
            by_behavior: BTreeMap::new(),
            agents: EntityHashMap::default(),
            waiting: EntityIndexMap::default(),
        }
    }
}

impl HostedWorld {
    pub fn admit(&mut self, entity: Entity, npc: &Npc) -> Result<Agent> {
        while self.world.agent(Key(self.next_key)).is_ok() {
            self.next_key += 1;
        }
        let key = npc.key.unwrap_or(Key(self.next_key));
        let unclaimed = self.world.agent(key).ok().filter(|_| !self.entities.contains_key(&key));
        let agent = unclaimed.map_or_else(|| npc.spawn(&mut self.world, &self.ids, key), Ok)?;
        self.next_key += u64::from(npc.key.is_none());
        self.entities.insert(key, entity);
        self.ids.arrive(entity, key);
        Ok(agent)
    }

    /// Logs what a load couldn't place, and says whether the game has loaded the whole world since
    /// this was last asked.
    pub fn notice_load(&mut self) -> bool {
        let was_loaded = std::mem::replace(&mut self.loads, self.world.loads()) != self.loads;
        if was_loaded || self.load_report != self.world.load_report() {
            self.load_report = self.world.load_report().to_vec();
            for change in &self.load_report {
                warn!("{}: in the loaded save, {change}", self.log.program);
            }
        }
        was_loaded
    }

    /// Lists the program's entries in the order of their declaration.
    fn learn_entries(&mut self, only: Option<&[String]>) {
        let archetypes = self.world.program().ir().archetypes.iter();
        let names = archetypes
            .flat_map(|of| of.entries.iter().map(|group| &of.groups[*group as usize].name))
            .filter(|name| only.is_none_or(|only| only.contains(name)));
        let declared = names.filter_map(|name| self.world.entry(name).ok());
        let mut known = HashSet::new();
        let all = declared.chain(std::mem::take(&mut self.entries));
        self.entries = all.filter(|entry| known.insert(*entry)).collect();
    }
}

pub(crate) fn add_agent(inserted: On<Insert, Npc>, mut worlds: ResMut<Worlds>) {
    worlds.waiting.insert(inserted.entity, ());
}

pub(crate) fn remove_agent(
    discarded: On<Discard, Npc>,
    mut worlds: ResMut<Worlds>,
    mut choices: Query<&mut Choices, Allow<Disabled>>,
) {
    worlds.waiting.swap_remove(&discarded.entity);
    let Some((behavior, key)) = worlds.agents.remove(&discarded.entity) else { return };
    if let Some(HostedWorld { world, entities, ids, .. }) = worlds.by_behavior.get_mut(&behavior) {
        entities.remove(&key);
        ids.depart(discarded.entity);
        // The game may have removed the agent itself.
        _ = world.agent(key).and_then(|agent| world.despawn(agent));
    }
    if let Ok(mut choices) = choices.get_mut(discarded.entity) {
        *choices = Choices::default();
    }
}

pub(crate) fn open_and_close(
    worlds: ResMut<Worlds>,
    behaviors: Res<Assets<Behavior>>,
    server: Res<AssetServer>,
    shared: Res<WorldInputs>,
) {
    let Worlds { seed, only_entries, by_behavior, .. } = worlds.into_inner();
    by_behavior.retain(|id, hosted| behaviors.contains(*id) || !hosted.entities.is_empty());
    for (id, behavior) in behaviors.iter() {
        by_behavior.entry(id).or_insert_with(|| {
            let name = server.get_path(id).map_or("a behavior".into(), |path| path.to_string());
            let world = World::new(behavior.program(), *seed);
            let mut hosted = HostedWorld {
                bulk: Bulk::new(&world),
                world,
                entities: HashMap::new(),
                ids: EntityIds::default(),
                entries: Vec::new(),
                inputs: shared.0.clone(),
                log: Log::new(name),
                inspector: None,
                was_reloaded: false,
                was_lent: false,
                loads: 0,
                load_report: Vec::new(),
                next_key: FIRST_FREE_KEY,
            };
            hosted.inputs.repeat(Delivery::Done);
            hosted.learn_entries(only_entries.as_deref());
            hosted
        });
    }
}

pub(crate) fn reload(
    worlds: ResMut<Worlds>,
    behaviors: Res<Assets<Behavior>>,
    mut reloaded: MessageWriter<Reloaded>,
) {
    let Worlds { only_entries, by_behavior, .. } = worlds.into_inner();
    for (id, hosted) in by_behavior {
        let Some(program) = behaviors.get(*id).map(Behavior::program) else { continue };
        if std::ptr::eq(program.ir(), hosted.world.program().ir()) {
            continue;
        }
        let changes = hosted.world.reload(program);
        info!("{} {}", hosted.log.program, Report::Loaded(changes.clone()));
        hosted.learn_entries(only_entries.as_deref());
        hosted.bulk = Bulk::new(&hosted.world);
        hosted.log.forget();
        hosted.was_reloaded = true;
        reloaded.write(Reloaded { behavior: *id, changes });
    }
}
