//! The game's own work: what drifts, what comes into view, what happens and what ends.
//!
//! It is a function of the time and of the agents' orders, so minds that agree get the same frames.

use super::casts::{Cast, Drift, Sense, WALK};
use super::{Order, code};
use crate::Result;
use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};
use std::ops::Range;
use temperament::{Column, Point, Variant, World};

/// Its lists are in the order of the [`Cast`]'s.
#[derive(Default)]
pub struct Frame {
    /// Its length, in the cast's steps.
    pub steps: u32,
    pub inputs: Vec<Values>,
    pub senses: Vec<Seen>,
    /// For each event, who gets it; the senses' `on_entering` come last.
    pub events: Vec<Vec<usize>>,
    pub endings: Vec<Ending>,
}

pub enum Values {
    Numbers(Vec<f64>),
    Bools(Vec<bool>),
    Points(Vec<Point>),
    Variants(Vec<Variant>),
}

/// Each agent's ids come in no order, as from a spatial query.
pub struct Seen {
    pub spans: Vec<Range<usize>>,
    pub ids: Vec<u64>,
    pub fields: Vec<Values>,
}

#[derive(Clone, Copy)]
pub struct Ending {
    pub agent: usize,
    pub ticket: u32,
    pub has_failed: bool,
}

pub struct Stage {
    pub cast: &'static Cast,
    pub agents: usize,
    pub frame: Frame,
    time: f64,
    random: Xoshiro256PlusPlus,
    deeds: Vec<u32>,
    variants: Vec<(&'static str, Variant)>,
    /// Where each agent is bound, as an order's argument, and when it gets there.
    walks: Vec<(u64, f64)>,
}

impl Stage {
    pub fn new(cast: &'static Cast, agents: usize, world: &World) -> Result<Stage> {
        let columns = |drifts: &[(&str, Drift)]| drifts.iter().map(|it| Values::of(it.1)).collect();
        let seen = |sense: &Sense| Seen {
            spans: Vec::new(),
            ids: Vec::new(),
            fields: columns(sense.fields),
        };
        let mut variants = Vec::new();
        for (_, drift) in cast.inputs.iter().chain(cast.senses.iter().flat_map(|it| it.fields)) {
            let names = match drift {
                Drift::Kind(names) => names,
                Drift::Place(road) => std::slice::from_ref(road),
                Drift::Number(..) | Drift::Bool(_) | Drift::Point => &[],
            };
            for name in names {
                variants.push((*name, world.variant(name)?));
            }
        }
        let deeds = cast.deeds.iter().map(|(_, name, _)| world.action(name).map(code));
        Ok(Stage {
            cast,
            agents,
            frame: Frame {
                inputs: columns(cast.inputs),
                senses: cast.senses.iter().map(seen).collect(),
                events: vec![Vec::new(); cast.events.len() + cast.senses.len()],
                ..Frame::default()
            },
            time: 0.0,
            random: Xoshiro256PlusPlus::seed_from_u64(4),
            deeds: deeds.collect::<temperament::Result<_>>()?,
            variants,
            walks: vec![(0, 0.0); agents],
        })
    }

    /// `order` gives an entry's order for an agent.
    pub fn step(&mut self, steps: u32, order: impl Fn(usize, usize) -> Order) {
        let step = f64::from(steps) * self.cast.step;
        self.frame.steps = steps;
        self.time += step;
        self.frame.events.iter_mut().for_each(Vec::clear);
        self.drift(&order);
        self.look(step);
        for (index, (_, every, _)) in self.cast.events.iter().enumerate() {
            let some = some_of(self.agents, step / every, &mut self.random);
            self.frame.events[index].extend(some);
        }
        self.frame.endings.clear();
        for (&(entry, _, failures), &action) in self.cast.deeds.iter().zip(&self.deeds) {
            for agent in some_of(self.agents, step / self.cast.deed_time, &mut self.random) {
                let order = order(entry, agent);
                if order.action == action {
                    let has_failed = unit(hash(agent as u64, order.ticket.into())) < failures;
                    self.frame.endings.push(Ending { agent, ticket: order.ticket, has_failed });
                }
            }
        }
    }

    fn drift(&mut self, order: &impl Fn(usize, usize) -> Order) {
        let Stage { cast, frame, time, variants, walks, .. } = self;
        for (input, ((_, drift), values)) in (0..).zip(cast.inputs.iter().zip(&mut frame.inputs)) {
            values.clear();
            for (agent, (goal, arrival)) in walks.iter_mut().enumerate() {
                if let (Drift::Place(_), Values::Variants(places)) = (drift, &mut *values) {
                    let named = order(0, agent).argument;
                    if named != *goal {
                        *goal = named;
                        *arrival = *time + WALK;
                    }
                    if *goal != 0 && *time >= *arrival {
                        places.push(Variant::from_bits(*goal));
                        continue;
                    }
                }
                values.push(*drift, hash(agent as u64, input), *time, variants);
            }
        }
    }

    fn look(&mut self, step: f64) {
        let Stage { cast, agents, frame, time, variants, .. } = self;
        for (index, (sense, seen)) in cast.senses.iter().zip(&mut frame.senses).enumerate() {
            seen.spans.clear();
            seen.ids.clear();
            seen.fields.iter_mut().for_each(Values::clear);
            for agent in 0..*agents {
                let start = seen.ids.len();
                let mut has_entered = false;
                for slot in 0..sense.most {
                    let own = hash(agent as u64, (100 * (index + 1) + slot) as u64);
                    let period = sense.period * (0.5 + unit(own));
                    let turns = *time / period + unit(own << 32);
                    let visit = turns as u64;
                    let part = turns - visit as f64;
                    if part < sense.share {
                        has_entered |= part * period < step;
                        seen.ids.push(hash(own, visit) >> 20);
                    }
                }
                seen.spans.push(start..seen.ids.len());
                if has_entered && sense.on_entering.is_some() {
                    frame.events[cast.events.len() + index].push(agent);
                }
            }
            for (field, ((_, drift), values)) in
                (0..).zip(sense.fields.iter().zip(&mut seen.fields))
            {
                for id in &seen.ids {
                    values.push(*drift, hash(*id, field), *time, variants);
                }
            }
        }
    }
}

impl Values {
    fn of(drift: Drift) -> Values {
        match drift {
            Drift::Number(..) => Values::Numbers(Vec::new()),
            Drift::Bool(_) => Values::Bools(Vec::new()),
            Drift::Point => Values::Points(Vec::new()),
            Drift::Kind(_) | Drift::Place(_) => Values::Variants(Vec::new()),
        }
    }

    fn clear(&mut self) {
        match self {
            Values::Numbers(all) => all.clear(),
            Values::Bools(all) => all.clear(),
            Values::Points(all) => all.clear(),
            Values::Variants(all) => all.clear(),
        }
    }

    fn push(&mut self, drift: Drift, own: u64, time: f64, variants: &[(&str, Variant)]) {
        let named = |name: &str| variants.iter().find(|it| it.0 == name).map(|it| it.1);
        match (self, drift) {
            (Values::Numbers(all), Drift::Number(low, high)) => {
                all.push(low + (high - low) * wave(own, time));
            }
            (Values::Bools(all), Drift::Bool(share)) => all.push(wave(own, time) < share),
            (Values::Points(all), Drift::Point) => {
                let [x, y] = [own, own.rotate_left(16)].map(|own| 100.0 * wave(own, time));
                all.push(Point::new(x, y));
            }
            (Values::Variants(all), Drift::Kind(names)) => {
                all.extend(named(names[own as usize % names.len()]));
            }
            (Values::Variants(all), Drift::Place(road)) => all.extend(named(road)),
            _ => unreachable!("each column was made for its drift"),
        }
    }

    pub fn column(&self) -> Column<'_> {
        match self {
            Values::Numbers(all) => Column::Numbers(all),
            Values::Bools(all) => Column::Bools(all),
            Values::Points(all) => Column::Points(all),
            Values::Variants(all) => Column::Variants(all),
        }
    }
}

/// Each of `0..count` with probability `odds`, found by drawing the gaps between them.
fn some_of(count: usize, odds: f64, random: &mut impl Rng) -> impl Iterator<Item = usize> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let one = next + ((1.0 - random.random::<f64>()).ln() / (1.0 - odds).ln()) as usize;
        next = one + 1;
        (one < count).then_some(one)
    })
}

/// From 0 to 1 and back, every 20 to 60 seconds.
pub fn wave(own: u64, time: f64) -> f64 {
    let turns = time / (20.0 + 40.0 * unit(own)) + unit(own << 32);
    (2.0 * (turns - (turns as i64) as f64) - 1.0).abs()
}

pub fn hash(a: u64, b: u64) -> u64 {
    SplitMix64::seed_from_u64(a.wrapping_mul(0xD6E8_FEB8_6659_FD93) ^ b).next_u64()
}

pub fn unit(bits: u64) -> f64 {
    f64::from((bits >> 32) as u32) / 4_294_967_296.0
}
