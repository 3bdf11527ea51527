//! The guard as a game's programmer would write it: a struct each. It reads the game's data where
//! it lies, and checks nothing.

use super::{Codes, SECOND, Sights};
use crate::Result;
use crate::game::stage::{Ending, Frame};
use crate::game::{Mind, Order, spot};
use temperament::Point;

pub struct Plain {
    codes: Codes,
    clock: u32,
    guards: Vec<Guard>,
}

#[derive(Clone, Default)]
struct Guard {
    alert: Alert,
    lead: Point,
    escapes: f64,
    suspicion: f64,
    tickets: u32,
    deed: Order,
    speech: Order,
    search_ends: u32,
    retry_ends: u32,
    /// For each line: until when it has cause, and until when it cools down.
    cause_ends: [u32; 3],
    cooldown_ends: [u32; 3],
    line: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Alert {
    #[default]
    AtEase,
    Investigating,
    Searching,
}

const SHOUT: usize = 0;
const CHALLENGE: usize = 1;
const SHRUG: usize = 2;

impl Plain {
    pub fn new(agents: usize, codes: Codes) -> Plain {
        Plain { codes, clock: 0, guards: vec![Guard::default(); agents] }
    }
}

impl Mind for Plain {
    fn think(&mut self, frame: &Frame) -> Result<()> {
        let sights = Sights::of(frame);
        for &agent in sights.hearers {
            let guard = &mut self.guards[agent];
            guard.lead = sights.noises[agent];
            guard.alert = Alert::Investigating;
            guard.cause_ends[CHALLENGE] = self.clock + 2 * SECOND;
        }
        for ending in &frame.endings {
            self.guards[ending.agent].end(*ending, self.clock, &self.codes);
        }
        self.clock += frame.steps;
        for (guard, span) in self.guards.iter_mut().zip(sights.spans) {
            let exposure: f64 = sights.visibilities[span.clone()].iter().sum();
            let rate = if exposure > 0.0 { 30.0 * (1.0 + guard.escapes) * exposure } else { -5.0 };
            guard.suspicion = (guard.suspicion + rate * sights.seconds).clamp(0.0, 100.0);
            guard.decide(&sights, span.clone(), self.clock, &self.codes);
            guard.speak(self.clock, &self.codes);
        }
        Ok(())
    }

    fn order(&self, entry: usize, agent: usize) -> Order {
        [self.guards[agent].deed, self.guards[agent].speech][entry]
    }
}

impl Guard {
    fn end(&mut self, ending: Ending, clock: u32, codes: &Codes) {
        if ending.ticket == self.speech.ticket {
            return self.fall_silent(clock);
        }
        if self.deed.action == codes.go {
            self.alert = Alert::Searching;
            if ending.has_failed {
                self.retry_ends = clock + SECOND;
            }
        }
        self.deed = Order::default();
    }

    fn decide(&mut self, sights: &Sights, span: std::ops::Range<usize>, clock: u32, codes: &Codes) {
        if self.deed.action == codes.search && clock >= self.search_ends {
            self.deed = Order::default();
            self.alert = Alert::AtEase;
            self.escapes = (self.escapes + 1.0).min(2.0);
            self.cause_ends[SHRUG] = clock + 2 * SECOND;
        }
        let was_chasing = self.deed.action == codes.chase;
        let (mut best, mut quarry) = (0.0, None);
        if self.suspicion >= 60.0 {
            for enemy in span {
                let is_current = was_chasing && sights.ids[enemy] == self.deed.argument;
                let score = sights.visibilities[enemy] * if is_current { 1.25 } else { 1.0 };
                if score > best {
                    best = score;
                    quarry = Some(enemy);
                }
            }
        }
        let (action, argument) = match (quarry, self.alert) {
            (Some(enemy), _) => {
                self.lead = sights.positions[enemy];
                if !was_chasing {
                    self.alert = Alert::Investigating;
                    self.cause_ends[SHOUT] = clock + 2 * SECOND;
                }
                (codes.chase, sights.ids[enemy])
            }
            (None, Alert::Investigating) if clock >= self.retry_ends => (codes.go, spot(self.lead)),
            (None, Alert::Searching) => (codes.search, 0),
            (None, _) => (codes.patrol, 0),
        };
        if action != self.deed.action || (was_chasing && argument != self.deed.argument) {
            self.tickets += 1;
            self.deed.ticket = self.tickets;
            self.search_ends = clock + 15 * SECOND;
        }
        self.deed.action = action;
        self.deed.argument = argument;
    }

    fn speak(&mut self, clock: u32, codes: &Codes) {
        let line =
            (0..3).find(|&at| clock < self.cause_ends[at] && clock >= self.cooldown_ends[at]);
        if line != self.line {
            self.fall_silent(clock);
            self.line = line;
            if let Some(line) = line {
                self.tickets += 1;
                self.speech =
                    Order { action: codes.say, ticket: self.tickets, argument: codes.lines[line] };
            }
        }
    }

    fn fall_silent(&mut self, clock: u32) {
        if let Some(line) = self.line.take() {
            self.cooldown_ends[line] = clock + 20 * SECOND;
        }
        self.speech = Order::default();
    }
}
