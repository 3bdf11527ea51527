//! The stream of what is done to a world, for any number of readers.

use super::World;
use super::recorded::Recorded;
use crate::decision::Decision;
use crate::handle::{Agent, Entry, Event, Field, Key, Sense, Var};
use crate::program::Program;
use crate::stored::Save;
use crate::value::Value;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

/// A call that changed a world. Bulk calls and a crowd's decisions come as one for each agent.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum WorldEvent {
    /// `values` are those that it was given at spawn.
    #[non_exhaustive]
    Spawned { agent: Agent, archetype: String, values: Vec<(Var, Value)> },
    #[non_exhaustive]
    Despawned { agent: Agent },
    /// Without an agent, a world value. The value is as the game gave it, before clamping.
    #[non_exhaustive]
    Set { agent: Option<Agent>, var: Var, value: Value },
    #[non_exhaustive]
    SetTime { seconds: f64 },
    #[non_exhaustive]
    SetDay { day: f64 },
    /// `values` has, for each id in turn, a value for each field.
    #[non_exhaustive]
    Saw { agent: Agent, sense: Sense, fields: Vec<Field>, ids: Vec<u64>, values: Vec<Value> },
    /// By the game, and not by a reaction.
    #[non_exhaustive]
    Emitted { agent: Agent, event: Event, amount: f64, source: Option<u64> },
    #[non_exhaustive]
    SetLevel { agent: Agent, var: Var, item: u64, level: f64 },
    #[non_exhaustive]
    Forgot { sense: Sense, item: u64 },
    /// By a test, and not by a reaction.
    #[non_exhaustive]
    Sent { agent: Agent, event: Event, amount: f64, source: Option<u64>, to: Key },
    /// A message reached the agent. This is no call: the advance that delivered it comes next.
    #[non_exhaustive]
    Delivered { agent: Agent, from: Key, event: Event, amount: f64, source: Option<u64> },
    /// Without an agent, the whole world. A split world's step delivers no messages.
    #[non_exhaustive]
    Advanced { agent: Option<Agent>, seconds: f64, delivers: bool },
    /// A decision was made, or a proposal committed. `entry` is as the game asked for it.
    #[non_exhaustive]
    Decided {
        entry: Entry,
        decision: Decision,
        /// A proposal may come from an earlier state or from part of a search, so deciding again
        /// wouldn't give it back. [`World::recommit`] does.
        #[doc(hidden)]
        proposal: Option<Box<Recorded>>,
    },
    /// The game finished or failed an entry's choice.
    #[non_exhaustive]
    Ended { agent: Agent, entry: Entry, failed: bool },
    #[non_exhaustive]
    Reloaded { program: Program },
    /// With an agent, the save is of that one.
    #[non_exhaustive]
    Loaded { agent: Option<Agent>, save: Save },
    #[non_exhaustive]
    SetWorkLimit { nodes: u64 },
    /// The claims of others, as an agent's turn came. Only a follower of some agents gets it.
    #[doc(hidden)]
    #[non_exhaustive]
    SawClaims { agent: Agent, holdings: Vec<super::excerpt::Holding> },
}

/// One reader's place in a world's events. They are kept for it until it takes them, or is dropped.
#[derive(Debug)]
pub struct Follower(Arc<Queue>);

type Queue = Mutex<Vec<WorldEvent>>;

#[derive(Default)]
pub struct Followers(Vec<Reader>);

struct Reader {
    queue: Weak<Queue>,
    /// Sorted by index.
    only: Option<Arc<[Agent]>>,
}

impl Reader {
    fn wants(&self, event: &WorldEvent) -> bool {
        match &self.only {
            Some(only) => event.agent().is_none_or(|agent| only.contains(&agent)),
            None => !matches!(event, WorldEvent::SawClaims { .. }),
        }
    }
}

/// A clone's calls are not the original's, so nobody follows it.
impl Clone for Followers {
    fn clone(&self) -> Followers {
        Followers::default()
    }
}

impl WorldEvent {
    /// The one agent that it concerns, if any.
    pub fn agent(&self) -> Option<Agent> {
        use WorldEvent::*;
        match self {
            Spawned { agent, .. }
            | Despawned { agent }
            | Saw { agent, .. }
            | Emitted { agent, .. }
            | SetLevel { agent, .. }
            | Sent { agent, .. }
            | Delivered { agent, .. }
            | SawClaims { agent, .. }
            | Ended { agent, .. } => Some(*agent),
            Set { agent, .. } | Advanced { agent, .. } | Loaded { agent, .. } => *agent,
            Decided { decision, .. } => Some(decision.agent()),
            SetTime { .. }
            | SetDay { .. }
            | Reloaded { .. }
            | Forgot { .. }
            | SetWorkLimit { .. } => None,
        }
    }
}

impl World {
    /// Starts keeping events for one more reader. A world that nobody follows keeps none.
    #[must_use]
    pub fn follow(&mut self) -> Follower {
        self.add_follower(None)
    }

    /// The same for just these agents, and what reaches the whole world. The rest of a crowd keeps
    /// its speed.
    #[doc(hidden)]
    pub fn follow_some(&mut self, agents: &[Agent]) -> Follower {
        let mut agents = agents.to_vec();
        agents.sort_unstable_by_key(|agent| agent.index);
        self.add_follower(Some(agents.into()))
    }

    fn add_follower(&mut self, only: Option<Arc<[Agent]>>) -> Follower {
        self.deal_events();
        let follower = Follower(Arc::default());
        self.followers.0.push(Reader { queue: Arc::downgrade(&follower.0), only });
        self.scratch.events.get_or_insert_default();
        self.count_followers();
        follower
    }

    fn count_followers(&mut self) {
        self.scratch.wants_claims = self.followers.0.iter().any(|it| it.only.is_some());
        self.scratch.only = match &self.followers.0[..] {
            [lone] => lone.only.clone(),
            _ => None,
        };
    }

    /// The events since this reader last asked, oldest first. `None` means that it follows another
    /// world, as after a rollback to a clone.
    pub fn events(&mut self, follower: &Follower) -> Option<Vec<WorldEvent>> {
        self.deal_events();
        let is_ours =
            self.followers.0.iter().any(|own| own.queue.as_ptr() == Arc::as_ptr(&follower.0));
        is_ours.then(|| std::mem::take(&mut *lock(&follower.0)))
    }

    /// Whether anybody follows its events.
    #[doc(hidden)]
    pub fn is_followed(&mut self) -> bool {
        self.tend_events();
        self.scratch.events.is_some()
    }

    #[inline]
    pub(super) fn log(&mut self, event: impl FnOnce() -> WorldEvent) {
        self.context().0.log(event);
    }

    /// Takes in the events of the latest split's parts, and drops those that nobody will read.
    #[inline]
    pub(super) fn tend_events(&mut self) {
        if let Some(seconds) = self.unlogged_split {
            self.gather_events(seconds);
        }
        let is_gone = |it: &Reader| it.queue.strong_count() == 0;
        if self.scratch.events.is_some() && self.followers.0.iter().any(is_gone) {
            self.followers.0.retain(|it| !is_gone(it));
            self.count_followers();
            self.scratch.events.take_if(|_| self.followers.0.is_empty());
        }
    }

    /// Parts are independent, so their calls replay as those before the step, it, and those after.
    #[cold]
    fn gather_events(&mut self, seconds: f64) {
        self.unlogged_split = None;
        let Some(all) = &mut self.scratch.events else { return };
        let delivers = !self.program.0.sends_messages;
        let mut after = vec![WorldEvent::Advanced { agent: None, seconds, delivers }];
        for spare in &mut self.spares {
            let mut events = spare.events.take().unwrap_or_default().into_iter();
            all.extend(events.by_ref().take(spare.logged_before_step));
            after.extend(events);
        }
        all.extend(after);
    }

    /// Hands the latest events to every follower. A lone one costs no copy.
    fn deal_events(&mut self) {
        self.tend_events();
        let Some(events) = &mut self.scratch.events else { return };
        let mut readers = self.followers.0.iter().filter_map(|it| Some((it, it.queue.upgrade()?)));
        let Some((first, queue)) = readers.next() else { return };
        for (reader, queue) in readers {
            lock(&queue).extend(events.iter().filter(|it| reader.wants(it)).cloned());
        }
        lock(&queue).extend(events.drain(..).filter(|it| first.wants(it)));
    }
}

/// A list that is only appended to and taken is never left half-written.
fn lock(queue: &Queue) -> MutexGuard<'_, Vec<WorldEvent>> {
    queue.lock().unwrap_or_else(PoisonError::into_inner)
}
