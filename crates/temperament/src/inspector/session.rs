//! What the game's own thread does while somebody is attached. It only copies, and hands over.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::SyncSender;
use std::time::{Duration, Instant};

use temperament_calls::Call;
use temperament_runtime::{Agent, Follower, Key, World, WorldEvent};

use super::Access;
use super::link::{Checkpoint, Outbound};
use super::wire::{MOST_FOLLOWED, News, Request, Status};

/// The crowd is copied after this many frames or this long, if the last copy has been dealt with.
const CROWD_FRAMES: u32 = 30;
const CROWD_INTERVAL: Duration = Duration::from_millis(250);

pub struct Session {
    outbox: SyncSender<Outbound>,
    pub paused: Option<String>,
    followed: BTreeMap<Key, Followed>,
    follower: Option<Follower>,
    /// The set of followed agents has changed.
    is_stale: bool,
    /// `None` while the other thread has it.
    pub copy: Option<Option<Box<World>>>,
    copied: Option<(Instant, u32)>,
}

#[derive(Default)]
struct Followed {
    /// `None` unless all its events have been handed over since its checkpoint.
    agent: Option<Agent>,
    pauses_at: Vec<String>,
    /// Those of them that it had at its last change of choice.
    taken: Vec<String>,
}

impl Session {
    pub fn new(outbox: SyncSender<Outbound>) -> Session {
        Session {
            outbox,
            paused: None,
            followed: BTreeMap::new(),
            follower: None,
            is_stale: false,
            copy: Some(None),
            copied: None,
        }
    }

    pub fn tell(&self, news: News) {
        let _ = self.outbox.try_send(Outbound::News(news));
    }

    pub fn obey(&mut self, request: Request, world: &mut World, access: Access) {
        let may_write = access == Access::Full;
        let done = match request {
            Request::Follow(all) => {
                let mut before = std::mem::take(&mut self.followed);
                for (key, motives) in all.into_iter().take(MOST_FOLLOWED) {
                    let agent = before.remove(&Key(key.0)).and_then(|it| it.agent);
                    let pauses_at = if may_write { motives } else { Vec::new() };
                    let taken = taken(world, Key(key.0), &pauses_at);
                    self.followed.insert(Key(key.0), Followed { agent, pauses_at, taken });
                }
                self.is_stale = true;
                self.send_events(world);
                Ok(())
            }
            _ if !may_write => Err("the game allows no changes".into()),
            Request::Pause(is_paused) => {
                self.paused = is_paused.then(|| "Paused from the inspector".into());
                Ok(())
            }
            Request::Call(call @ (Call::Set { .. } | Call::Emit { .. })) => {
                call.apply(world).map(drop).map_err(|refusal| refusal.error)
            }
            Request::Call(_) | Request::Token(_) => {
                Err("the game takes only `set` and `emit`".into())
            }
        };
        done.err().into_iter().for_each(|cause| self.tell(News::Refused(cause)));
        self.hurry();
    }

    /// Has the crowd and the status sent as soon as may be.
    pub fn hurry(&mut self) {
        self.copied = None;
    }

    pub fn send_events(&mut self, world: &mut World) {
        let is_whole = self
            .follower
            .as_ref()
            .map(|it| world.events(it))
            .is_none_or(|events| events.is_some_and(|events| self.hand_over(events, world)));
        for (key, own) in &mut self.followed {
            let now = world.agent(*key).ok();
            own.agent.take_if(|agent| !is_whole || now != Some(*agent));
            self.is_stale |= own.agent != now;
        }
        if std::mem::take(&mut self.is_stale) || !is_whole {
            self.checkpoint(world);
        }
    }

    /// Gives whether the recordings can go on from here.
    fn hand_over(&mut self, mut events: Vec<WorldEvent>, world: &World) -> bool {
        // A load has the whole crowd in it. A checkpoint takes its place.
        let load = events.iter().position(|it| matches!(it, WorldEvent::Loaded { .. }));
        events.truncate(load.unwrap_or(events.len()));
        for event in &events {
            if let WorldEvent::Decided { decision, .. } = event
                && decision.changed()
            {
                self.pause_if_asked(world, decision.agent().key());
            }
        }
        (events.is_empty() || self.outbox.try_send(Outbound::Events(events)).is_ok())
            && load.is_none()
    }

    fn pause_if_asked(&mut self, world: &World, key: Key) {
        let Some(own) = self.followed.get_mut(&key) else { return };
        let before = std::mem::replace(&mut own.taken, taken(world, key, &own.pauses_at));
        if let Some(motive) = own.taken.iter().find(|it| !before.contains(it)) {
            self.paused = Some(format!("Paused: agent {} took `{motive}`", key.0));
            self.hurry();
        }
    }

    fn checkpoint(&mut self, world: &mut World) {
        let mut agents = Vec::new();
        for (key, own) in &mut self.followed {
            let is_new = own.agent.is_none();
            own.agent = world.agent(*key).ok();
            agents.push((
                *key,
                own.agent.filter(|_| is_new).and_then(|it| world.save_agent(it).ok()),
            ));
        }
        let checkpoint = Checkpoint {
            program: world.program().clone(),
            emptied: world.save_emptied(),
            work_limit: world.work_limit(),
            agents,
        };
        if self.outbox.try_send(Outbound::Checkpoint(Box::new(checkpoint))).is_err() {
            self.followed.values_mut().for_each(|own| own.agent = None);
        }
        let living: Vec<_> = self.followed.values().filter_map(|own| own.agent).collect();
        self.follower = None;
        self.follower = (!living.is_empty()).then(|| world.follow_some(&living));
    }

    pub fn send_crowd(
        &mut self,
        world: &World,
        names: &Arc<BTreeMap<Key, String>>,
        selected: Option<(Key, u64)>,
    ) {
        if let Some((then, frames)) = &mut self.copied {
            *frames = frames.saturating_add(1);
            if *frames < CROWD_FRAMES && then.elapsed() < CROWD_INTERVAL {
                return;
            }
        }
        let copy = match self.copy.take() {
            None => return,
            Some(None) => Box::new(world.clone()),
            Some(Some(mut copy)) => {
                World::clone_from(&mut copy, world);
                copy
            }
        };
        self.copied = Some((Instant::now(), 0));
        let selected = selected.map(|(key, count)| (key.0.to_string(), count));
        let status = Status { paused: self.paused.clone(), selected, time: world.time() };
        if self.outbox.try_send(Outbound::Crowd { copy, names: names.clone(), status }).is_err() {
            self.copy = Some(None);
        }
    }
}

/// Those of the motives that are current.
fn taken(world: &World, key: Key, motives: &[String]) -> Vec<String> {
    let Some(agent) = world.agent(key).ok().filter(|_| !motives.is_empty()) else {
        return Vec::new();
    };
    let entries = world.entries(agent).unwrap_or_default();
    let choices = entries.into_iter().filter_map(|entry| world.current(agent, entry).ok()?);
    choices.flat_map(|it| it.motives).filter(|it| motives.contains(it)).collect()
}
