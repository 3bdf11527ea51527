//! A test's agents: their names, and which one is in hand.

use std::collections::BTreeMap;
use std::sync::Arc;

use temperament_compiler::script::{self, Statement};
use temperament_runtime::{Agent, Entry, Key, Value, Var};

use super::budget::Cost;
use super::player::Player;
use super::run::{Current, Tally};
use super::{Played, Stop};

/// An agent in one seed, as a report describes it.
#[derive(Clone, Debug, PartialEq)]
pub struct Individual {
    pub seed: u64,
    pub key: Key,
    /// In a test that names any.
    pub name: Option<Arc<str>>,
    /// Those that are rolled at spawn, as they stood.
    pub traits: Vec<(Arc<str>, Value)>,
}

/// What the player keeps about an agent. Its key is its index among them.
pub(super) struct Actor {
    pub agent: Agent,
    /// In order of declaration.
    pub entries: Vec<Track>,
    pub score: f64,
    pub tally: Tally,
    /// Of its latest case, for the next to share.
    pub individual: Option<Arc<Individual>>,
}

pub(super) struct Track {
    pub entry: Entry,
    pub is_default: bool,
    pub current: Option<Current>,
}

#[derive(Default)]
pub(super) struct Roster<'a> {
    /// The agents of each name, despawned or not, by rising key.
    groups: BTreeMap<&'a str, Vec<usize>>,
    /// The named agents that are in the world, by rising key.
    living: Vec<usize>,
    /// Those that the open `with` blocks return to.
    returns: Vec<usize>,
    /// What messages call each.
    pub names: BTreeMap<Key, Arc<str>>,
    /// By archetype.
    rolled: BTreeMap<String, Vec<(Arc<str>, Var)>>,
}

impl Actor {
    pub fn new(agent: Agent, entries: Vec<Track>) -> Actor {
        Actor { agent, entries, score: 0.0, tally: Tally::default(), individual: None }
    }
}

impl<'a> Player<'a> {
    pub fn agent(&self) -> Agent {
        self.actors[self.in_hand].agent
    }

    pub fn spawn(
        &mut self,
        at: &Statement,
        archetype: &str,
        count: u64,
        name: Option<&'a str>,
    ) -> Played {
        self.budget.afford(Cost::SPAWN.times(count))?;
        for _ in 0..count {
            self.spend(Cost::SPAWN)?;
            let key = Key(self.actors.len() as u64);
            let agent = self.world.spawn(archetype, key)?;
            let default = self.world.default_entry(agent)?;
            let track = |entry| Track { entry, is_default: Some(entry) == default, current: None };
            let entries = self.world.entries(agent)?.into_iter().map(track).collect();
            self.in_hand = self.actors.len();
            self.actors.push(Actor::new(agent, entries));
            let called = match name {
                Some(name) => {
                    let group = self.roster.groups.entry(name).or_default();
                    group.push(self.in_hand);
                    self.roster.living.push(self.in_hand);
                    let is_alone = count == 1 && group.len() == 1;
                    Some(if is_alone { name.to_owned() } else { format!("{name} #{}", key.0) })
                }
                None if self.script.names_agents || count > 1 => {
                    Some(format!("{archetype} #{}", key.0))
                }
                None => None,
            };
            self.roster.names.extend(called.map(|called| (key, called.into())));
            self.tell(at, None);
        }
        Ok(())
    }

    /// The last one spawned with this name, even if it is gone.
    pub fn named(&self, name: &str) -> Played<usize> {
        let last = self.roster.groups.get(name).and_then(|group| group.last());
        last.copied().ok_or_else(|| Stop::Refused(format!("`{name}` has not been spawned yet")))
    }

    fn is_living(&self, actor: usize) -> bool {
        self.roster.living.binary_search(&actor).is_ok()
    }

    fn living(&self, name: &str) -> Played<usize> {
        let actor = Some(self.named(name)?).filter(|actor| self.is_living(*actor));
        actor.ok_or_else(|| Stop::Refused(format!("`{name}` has been despawned")))
    }

    pub fn with(&mut self, name: &str) -> Played {
        self.in_hand = self.living(name)?;
        Ok(())
    }

    pub fn with_each(&mut self, names: &[String], body: &'a [Statement]) -> Played {
        let groups = names.iter().filter_map(|name| self.roster.groups.get(name.as_str()));
        let mut actors: Vec<usize> = groups.flatten().copied().collect();
        actors.sort_unstable();
        actors.dedup();
        let before = self.in_hand;
        self.roster.returns.push(before);
        for actor in actors {
            if self.is_living(actor) {
                self.spend(Cost::ROUND)?;
                self.in_hand = actor;
                self.block(body)?;
            }
        }
        self.roster.returns.pop();
        self.in_hand = before;
        Ok(())
    }

    pub fn despawn(&mut self, at: &Statement, name: &str) -> Played {
        let actor = self.living(name)?;
        if actor == self.in_hand {
            return Err(Stop::Refused(format!(
                "`{name}` is in hand; take another first, by `with`"
            )));
        }
        if self.roster.returns.contains(&actor) {
            return Err(Stop::Refused(format!("an open `with` block returns to `{name}`")));
        }
        self.world.despawn(self.actors[actor].agent)?;
        self.roster.living.retain(|it| *it != actor);
        self.tell(at, None);
        Ok(())
    }

    /// Whom a `run` decides, by rising key.
    pub fn deciders(&self) -> Vec<usize> {
        let mut actors = self.roster.living.clone();
        if let Err(place) = actors.binary_search(&self.in_hand) {
            actors.insert(place, self.in_hand);
        }
        actors
    }

    /// The index of an entry of the agent in hand.
    pub fn track(&self, name: &Option<String>) -> Played<usize> {
        let entry = name.as_ref().map(|name| self.world.entry(name)).transpose()?;
        let is_it = |track: &Track| entry.map_or(track.is_default, |entry| entry == track.entry);
        self.actors[self.in_hand].entries.iter().position(is_it).ok_or_else(|| {
            Stop::Refused(match (self.world.archetype(self.agent()).unwrap_or_default(), name) {
                (script::STAGE, _) => "there is no agent yet; `spawn` one first".into(),
                (archetype, Some(name)) => format!("`{archetype}` has no entry named `{name}`"),
                (archetype, None) => format!("`{archetype}` has no `decide`"),
            })
        })
    }

    /// Of the agent in hand.
    pub fn individual(&mut self) -> Played<Arc<Individual>> {
        let agent = self.agent();
        let archetype = self.world.archetype(agent)?;
        if !self.roster.rolled.contains_key(archetype) {
            let traits =
                self.world.program().archetype(archetype).into_iter().flat_map(|it| it.traits);
            let rolled = traits.filter(|it| it.roll.is_some() || it.chance.is_some());
            let rolled = rolled.map(|it| Ok((it.name.as_str().into(), self.world.var(&it.name)?)));
            self.roster.rolled.insert(archetype.into(), rolled.collect::<Played<_>>()?);
        }
        let rolled = self.roster.rolled.get(archetype).into_iter().flatten();
        let traits = rolled.map(|(name, var)| Ok((name.clone(), self.world.get(agent, *var)?)));
        let individual = Individual {
            seed: self.seed,
            key: agent.key(),
            name: self.roster.names.get(&agent.key()).cloned(),
            traits: traits.collect::<Played<_>>()?,
        };
        let known = &mut self.actors[self.in_hand].individual;
        known.take_if(|known| **known != individual);
        Ok(known.get_or_insert_with(|| Arc::new(individual)).clone())
    }
}
