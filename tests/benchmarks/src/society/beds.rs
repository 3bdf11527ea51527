//! Everybody wants the same ten beds. In each frame one sleeper gets up, and another takes its place.

use crate::game::stage::{hash, unit};
use crate::race::{Contender, FRAME};
use crate::{Result, program};
use std::ops::Range;
use temperament::{Agent, Column, Decisions, Entry, Field, Key, Seed, Sense, Ticket, World};

const SOURCE: &str = "
sense beds { distance: 0.. }
action sleep(beds), queue

archetype Sleeper {
  motive sleep for b in beds { term 1 / (1 + b.distance), claim b, hold, cooldown 5s }
  decide first { sleep, queue }
}";

const BEDS: usize = 10;
/// Each frame reads the same random distances from another offset, so every agent's are fresh.
const OFFSETS: usize = 97;

pub struct Beds {
    world: World,
    beds: Sense,
    distance: Field,
    spans: Vec<Range<usize>>,
    ids: Vec<u64>,
    distances: Vec<f64>,
    decisions: Decisions,
    sleepers: [Option<(Agent, Ticket)>; BEDS],
}

impl Beds {
    pub fn new(count: usize) -> Result<Beds> {
        let mut world = World::new(&program(SOURCE)?, Seed(7));
        for key in 0..count as u64 {
            world.spawn("Sleeper", Key(key))?;
        }
        let beds = world.sense("beds")?;
        let distance = |row| 30.0 * unit(hash(row, 0));
        Ok(Beds {
            beds,
            distance: world.field(beds, "distance")?,
            spans: (0..count).map(|agent| agent * BEDS..(agent + 1) * BEDS).collect(),
            ids: (0..count * BEDS).map(|row| (row * 7 % BEDS) as u64).collect(),
            distances: (0..(count * BEDS + OFFSETS) as u64).map(distance).collect(),
            decisions: Decisions::default(),
            sleepers: [None; BEDS],
            world,
        })
    }
}

impl Contender for Beds {
    fn tick(&mut self, frame: usize) -> Result<()> {
        let distances = Column::Numbers(&self.distances[frame % OFFSETS..][..self.ids.len()]);
        self.world.see_all(self.beds, &self.spans, &self.ids, &[(self.distance, distances)])?;
        if let Some((agent, ticket)) = self.sleepers[frame % BEDS] {
            self.world.finish(agent, ticket)?;
        }
        self.world.advance(FRAME)?;
        self.world.decide_all(Entry::DEFAULT, &mut self.decisions)?;

        self.sleepers = [None; BEDS];
        for decision in self.decisions.iter() {
            let bed = decision.steps().next().and_then(|step| step.args.first()?.item());
            if let (Some(bed), Some(ticket)) = (bed, decision.ticket())
                && self.sleepers[bed as usize].replace((decision.agent(), ticket)).is_some()
            {
                return Err(format!("two share bed {bed}").into());
            }
        }
        if self.sleepers.contains(&None) { Err("a bed is empty".into()) } else { Ok(()) }
    }

    fn choices(&self) -> Vec<u64> {
        self.sleepers.iter().flatten().map(|(agent, _)| agent.key().0).collect()
    }
}
