//! Agents that each see 16 others, with two item tanks and a claim, against the same behaviour with
//! those as plain fields.
//!
//! For the plain one the game works out the levels and the claims itself, untimed. Both must then
//! make the same choices, so the game's arithmetic also checks the runtime's.

use crate::game::stage::{hash, unit, wave};
use crate::race::{Contender, FRAME};
use crate::{Result, program};
use std::f64::consts::LN_2;
use std::ops::Range;
use temperament::{Agent, Column, Decisions, Entry, Event, Field, Key, Seed, Sense, World};

const WITH_TANKS: &str = "
sense people { distance: 0.., visible: 0..1 }
event insulted(people)
action confront(people), greet(people), idle

archetype Neighbour {
  tank opinion for p in people { range -100..100, halflife 30s }
  tank suspicion for p in people { fill 10 * p.visible per s, halflife 5s }
  rain {
    | event    | opinion |
    | insulted |    -40% |
  }
  motive confront for p in people {
    when p.opinion < -20
    factor 1 / (1 + p.distance)
    term p.suspicion - p.opinion
    claim p up to 2
  }
  motive greet for p in people {
    when p.suspicion < 30
    factor 1 / (1 + p.distance)
    term 100 + p.opinion
  }
  decide best { confront, greet, fallback idle }
}";

const WITH_FIELDS: &str = "
sense people { distance: 0.., visible: 0..1, opinion: -100..100, suspicion: 0..100, rivals: 0.. }
event insulted
action confront(people), greet(people), idle

archetype Neighbour {
  motive confront for p in people {
    when p.opinion < -20
    when p.rivals < 2
    factor 1 / (1 + p.distance)
    term p.suspicion - p.opinion
  }
  motive greet for p in people {
    when p.suspicion < 30
    factor 1 / (1 + p.distance)
    term 100 + p.opinion
  }
  decide best { confront, greet, fallback idle }
}";

const FIELDS: [&str; 5] = ["distance", "visible", "opinion", "suspicion", "rivals"];
const ACTIONS: [&str; 3] = ["confront", "greet", "idle"];
const SEEN: usize = 16;
/// Each agent's acquaintances. Every `TURNOVER` seconds one leaves its view and another comes.
const KNOWN: usize = 24;
const TURNOVER: f64 = 3.0;
/// The mean time between insults to one agent.
const INSULTS_EVERY: f64 = 2.0;
/// The frames, and the length of each, in which the levels settle before the race.
const WARM_UP: (usize, f64) = (150, 0.5);

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Tanks,
    Fields,
}

pub struct Neighbours {
    kind: Kind,
    street: Street,
    world: World,
    agents: Vec<Agent>,
    people: Sense,
    fields: Vec<Field>,
    insulted: Event,
    decisions: Decisions,
    /// Each agent's action and target.
    chosen: Vec<(u64, u64)>,
}

/// The game's side. It is the same work for both kinds, so it leaves the same in the cache.
struct Street {
    time: f64,
    step: f64,
    /// How far after an agent each of its acquaintances is. They come in no order of id.
    offsets: [usize; KNOWN],
    spans: Vec<Range<usize>>,
    ids: Vec<u64>,
    /// In the order of `FIELDS`.
    columns: [Vec<f64>; 5],
    /// Who is insulted in this frame, and by whom.
    insults: Vec<(usize, u64)>,
    /// Each agent's opinion and suspicion of each acquaintance.
    levels: Vec<[(f64, f64); KNOWN]>,
    confronts: Vec<Option<usize>>,
    claimants: Vec<u32>,
}

impl Neighbours {
    pub fn new(kind: Kind, count: usize) -> Result<Neighbours> {
        let (source, fields) = match kind {
            Kind::Tanks => (WITH_TANKS, &FIELDS[..2]),
            Kind::Fields => (WITH_FIELDS, &FIELDS[..]),
        };
        let mut world = World::new(&program(source)?, Seed(7));
        let agents = (0..count as u64).map(|key| world.spawn("Neighbour", Key(key)));
        let agents = agents.collect::<temperament::Result<_>>()?;
        let people = world.sense("people")?;
        let fields = fields.iter().map(|name| world.field(people, name));
        let mut neighbours = Neighbours {
            kind,
            street: Street::new(count),
            agents,
            people,
            fields: fields.collect::<temperament::Result<_>>()?,
            insulted: world.event("insulted")?,
            decisions: Decisions::default(),
            chosen: vec![(0, 0); count],
            world,
        };
        for frame in 0..WARM_UP.0 {
            neighbours.street.pass(WARM_UP.1);
            neighbours.tick(frame)?;
        }
        Ok(neighbours)
    }

    /// The shares of the agents that have a claim, and of those in view whose claim is full.
    pub fn contention(&self) -> [f64; 2] {
        let Street { confronts, columns: [.., rivals], .. } = &self.street;
        [
            confronts.iter().flatten().count() as f64 / confronts.len() as f64,
            rivals.iter().filter(|rivals| **rivals >= 2.0).count() as f64 / rivals.len() as f64,
        ]
    }
}

impl Contender for Neighbours {
    fn prepare(&mut self, _frame: usize) -> Result<()> {
        self.street.pass(FRAME);
        Ok(())
    }

    fn tick(&mut self, _frame: usize) -> Result<()> {
        let Neighbours { world, street, fields, .. } = self;
        let columns: [_; 5] = std::array::from_fn(|index| {
            (fields[index.min(fields.len() - 1)], Column::Numbers(&street.columns[index]))
        });
        world.see_all(self.people, &street.spans, &street.ids, &columns[..fields.len()])?;
        if self.kind == Kind::Tanks {
            for &(agent, source) in &street.insults {
                world.emit_by(self.agents[agent], self.insulted, 100.0, source)?;
            }
        }
        world.advance(street.step)?;
        world.decide_all(Entry::DEFAULT, &mut self.decisions)?;
        for decision in self.decisions.iter() {
            let step = decision.steps().next();
            let target = step.and_then(|step| step.args.first()?.item());
            self.chosen[decision.agent().index()] =
                (step.map_or(0, |step| step.action.to_bits()), target.unwrap_or(0));
        }
        Ok(())
    }

    fn choices(&self) -> Vec<u64> {
        let actions = ACTIONS.map(|name| self.world.action(name).map_or(0, |it| it.to_bits()));
        let number = |chosen| actions.iter().position(|action| *action == chosen);
        let words = |&(action, target)| [number(action).unwrap_or(ACTIONS.len()) as u64, target];
        self.chosen.iter().flat_map(words).collect()
    }
}

impl Street {
    fn new(count: usize) -> Street {
        Street {
            time: 0.0,
            step: 0.0,
            offsets: std::array::from_fn(|known| 1 + known * 617 % 997),
            spans: (0..count).map(|agent| agent * SEEN..(agent + 1) * SEEN).collect(),
            ids: vec![0; count * SEEN],
            columns: std::array::from_fn(|_| vec![0.0; count * SEEN]),
            insults: Vec::new(),
            levels: vec![[(0.0, 0.0); KNOWN]; count],
            confronts: vec![None; count],
            claimants: vec![0; count],
        }
    }

    fn pass(&mut self, step: f64) {
        self.time += step;
        self.step = step;
        self.insults.clear();
        for agent in 0..self.levels.len() {
            self.live(agent);
            self.claim(agent);
        }
    }

    /// What an agent sees and suffers, and what that does to its levels.
    fn live(&mut self, agent: usize) {
        let count = self.levels.len();
        let id = |known: usize| ((agent + self.offsets[known]) % count) as u64;
        let levels = &mut self.levels[agent];
        let luck = hash(agent as u64, self.time.to_bits());
        if unit(luck) < self.step / INSULTS_EVERY {
            let known = (luck as u32) as usize % KNOWN;
            levels[known].0 = (levels[known].0 - 40.0).max(-100.0);
            self.insults.push((agent, id(known)));
        }

        let first = (self.time / TURNOVER + unit(hash(agent as u64, 0))) as usize;
        let [slow, fast] = [30.0, 5.0].map(|halflife| (-self.step / halflife).exp2());
        for place in 0..KNOWN {
            let known = (first + place) % KNOWN;
            let pair = hash(agent as u64, 1 + known as u64);
            let visible = if place < SEEN { wave(pair, self.time) } else { 0.0 };
            let settles_at = 10.0 * visible * 5.0 / LN_2;
            let (opinion, suspicion) = &mut levels[known];
            *opinion *= slow;
            *suspicion = settles_at + (*suspicion - settles_at) * fast;
            if place < SEEN {
                let row = agent * SEEN + place;
                let distance = 30.0 * wave(pair.rotate_left(16), self.time);
                self.ids[row] = id(known);
                let values = [distance, visible, *opinion, *suspicion];
                self.columns.iter_mut().zip(values).for_each(|(column, it)| column[row] = it);
            }
        }
    }

    /// First come, first served: an agent's rivals are those who chose before it.
    fn claim(&mut self, agent: usize) {
        if let Some(other) = self.confronts[agent].take() {
            self.claimants[other] -= 1;
        }
        let [distance, _, opinion, suspicion, rivals] = &mut self.columns;
        let mut best = 0.0;
        for row in self.spans[agent].clone() {
            let other = self.ids[row] as usize;
            rivals[row] = self.claimants[other].into();
            let nearness = 1.0 / (1.0 + distance[row]);
            let confront = nearness * (suspicion[row] - opinion[row]);
            if opinion[row] < -20.0 && rivals[row] < 2.0 && confront > best {
                best = confront;
                self.confronts[agent] = Some(other);
            }
            let greet = nearness * (100.0 + opinion[row]);
            if suspicion[row] < 30.0 && greet > best {
                best = greet;
                self.confronts[agent] = None;
            }
        }
        if let Some(other) = self.confronts[agent] {
            self.claimants[other] += 1;
        }
    }
}
