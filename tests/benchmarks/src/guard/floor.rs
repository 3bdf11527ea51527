//! The least that a runtime could take: the guard by columns, in loops that vectorise, taking an
//! agent alone only when it chases or its choice changes.
//!
//! Like us, it checks, clamps and copies all that the game gives it, keeps items in order of id,
//! solves tanks in `f64`, issues tickets, keeps limits, retries and cooldowns, and hands over every
//! order each frame.

use super::{Codes, SECOND, Sights};
use crate::Result;
use crate::game::stage::{Ending, Frame};
use crate::game::{Mind, Order, spot};
use multiversion::multiversion;
use std::hint::select_unpredictable as select;
use temperament::Point;

// The members of `main`. An alert is stored as the member that it leads to.
const PATROL: u32 = 0;
const INVESTIGATE: u32 = 1;
const SEARCH: u32 = 2;
const CHASE: u32 = 3;
const NOTHING: u32 = 4;
// The members of `speech`.
const SHOUT: usize = 0;
const CHALLENGE: usize = 1;
const SHRUG: usize = 2;
const SILENT: u32 = 3;

pub struct Floor {
    codes: Codes,
    clock: u32,
    noises: Vec<Point>,
    enemies: Enemies,
    alert: Vec<u32>,
    lead: Vec<Point>,
    escapes: Vec<f64>,
    suspicion: Vec<f64>,
    tickets: Vec<u32>,
    search_ends: Vec<u32>,
    retry_ends: Vec<u32>,
    cause_ends: [Vec<u32>; 3],
    cooldown_ends: [Vec<u32>; 3],
    entries: [Choices; 2],
    /// Each agent's next member, and the agents that need more than that, a bit each.
    wanted: Vec<u32>,
    busy: Vec<u64>,
    orders: [Vec<Order>; 2],
}

#[derive(Default)]
struct Enemies {
    starts: Vec<u32>,
    items: Vec<Enemy>,
    exposure: Vec<f64>,
    /// The agents that see any.
    seers: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Enemy {
    id: u64,
    position: Point,
    visibility: f64,
}

struct Choices {
    member: Vec<u32>,
    order: Vec<Order>,
}

impl Floor {
    pub fn new(agents: usize, codes: Codes) -> Floor {
        let words = || vec![0; agents];
        let orders = || vec![Order::default(); agents];
        Floor {
            codes,
            clock: 0,
            noises: vec![Point::default(); agents],
            enemies: Enemies {
                starts: vec![0; agents + 1],
                exposure: vec![0.0; agents],
                seers: words(),
                ..Enemies::default()
            },
            alert: words(),
            lead: vec![Point::default(); agents],
            escapes: vec![0.0; agents],
            suspicion: vec![0.0; agents],
            tickets: words(),
            search_ends: vec![u32::MAX; agents],
            retry_ends: words(),
            cause_ends: std::array::from_fn(|_| words()),
            cooldown_ends: std::array::from_fn(|_| words()),
            entries: [NOTHING, SILENT]
                .map(|none| Choices { member: vec![none; agents], order: orders() }),
            wanted: words(),
            busy: vec![0; agents.div_ceil(64)],
            orders: [orders(), orders()],
        }
    }

    fn end(&mut self, Ending { agent, ticket, has_failed }: Ending) {
        let [deeds, speech] = &mut self.entries;
        if ticket == speech.order[agent].ticket {
            self.say(agent, SILENT);
        } else if ticket == deeds.order[agent].ticket {
            if deeds.member[agent] == INVESTIGATE {
                self.alert[agent] = SEARCH;
                if has_failed {
                    self.retry_ends[agent] = self.clock + SECOND;
                }
            }
            deeds.member[agent] = NOTHING;
        }
    }

    #[inline(always)]
    fn decide_alone(&mut self, agent: usize) {
        let Floor { codes, clock, enemies, entries: [deeds, _], .. } = self;
        let (current, order) = (&mut deeds.member[agent], &mut deeds.order[agent]);
        let mut wanted = self.wanted[agent];
        if *clock >= self.search_ends[agent] {
            *current = NOTHING;
            self.alert[agent] = PATROL;
            self.escapes[agent] = (self.escapes[agent] + 1.0).min(2.0);
            self.cause_ends[SHRUG][agent] = *clock + 2 * SECOND;
            wanted = if wanted == CHASE { CHASE } else { PATROL };
        }
        let (action, argument) = match wanted {
            CHASE => {
                let seen = enemies.starts[agent] as usize..enemies.starts[agent + 1] as usize;
                let (mut best, mut quarry) = (0.0, seen.start);
                for at in seen {
                    let Enemy { id, visibility, .. } = enemies.items[at];
                    let is_current = (*current == CHASE) & (id == order.argument);
                    let score = visibility * select(is_current, 1.25, 1.0);
                    quarry = select(score > best, at, quarry);
                    best = select(score > best, score, best);
                }
                self.lead[agent] = enemies.items[quarry].position;
                if *current != CHASE {
                    self.alert[agent] = INVESTIGATE;
                    self.cause_ends[SHOUT][agent] = *clock + 2 * SECOND;
                }
                (codes.chase, enemies.items[quarry].id)
            }
            INVESTIGATE => (codes.go, spot(self.lead[agent])),
            SEARCH => (codes.search, 0),
            _ => (codes.patrol, 0),
        };
        if wanted != *current || argument != order.argument {
            *current = wanted;
            self.tickets[agent] += 1;
            *order = Order { action, ticket: self.tickets[agent], argument };
            self.search_ends[agent] = select(wanted == SEARCH, *clock + 15 * SECOND, u32::MAX);
        }
    }

    fn say(&mut self, agent: usize, line: u32) {
        let speech = &mut self.entries[1];
        let before = std::mem::replace(&mut speech.member[agent], line);
        if let Some(ends) = self.cooldown_ends.get_mut(before as usize) {
            ends[agent] = self.clock + 20 * SECOND;
        }
        speech.order[agent] =
            self.codes.lines.get(line as usize).map_or(Order::default(), |line| {
                self.tickets[agent] += 1;
                Order { action: self.codes.say, ticket: self.tickets[agent], argument: *line }
            });
    }

    #[inline(always)]
    fn for_each_busy(&mut self, mut work: impl FnMut(&mut Floor, usize)) {
        for word in 0..self.busy.len() {
            let mut bits = self.busy[word];
            while bits != 0 {
                work(self, 64 * word + bits.trailing_zeros() as usize);
                bits &= bits - 1;
            }
        }
    }
}

impl Mind for Floor {
    fn think(&mut self, frame: &Frame) -> Result<()> {
        let sights = Sights::of(frame);
        if !copy_points(sights.noises, &mut self.noises) || !self.enemies.see(&sights) {
            return Err("the game gave the floor a bad value".into());
        }
        for &agent in sights.hearers {
            self.lead[agent] = self.noises[agent];
            self.alert[agent] = INVESTIGATE;
            self.cause_ends[CHALLENGE][agent] = self.clock + 2 * SECOND;
            if self.entries[0].member[agent] == INVESTIGATE {
                self.entries[0].order[agent].argument = spot(self.lead[agent]);
            }
        }
        frame.endings.iter().for_each(|ending| self.end(*ending));
        self.clock += frame.steps;

        advance(&mut self.suspicion, &self.enemies.exposure, &self.escapes, sights.seconds);
        choose_deeds(self);
        self.for_each_busy(Floor::decide_alone);
        choose_lines(self);
        self.for_each_busy(|floor, agent| floor.say(agent, floor.wanted[agent]));
        for (orders, choices) in self.orders.iter_mut().zip(&self.entries) {
            orders.copy_from_slice(&choices.order);
        }
        Ok(())
    }

    fn order(&self, entry: usize, agent: usize) -> Order {
        self.orders[entry][agent]
    }
}

impl Enemies {
    /// Whether every value is finite, and no agent sees an id twice.
    fn see(&mut self, sights: &Sights) -> bool {
        // Most see nobody, so the others are listed first, without a branch.
        let (mut total, mut seers) = (0, 0);
        for (agent, (span, start)) in (0..).zip(sights.spans.iter().zip(&mut self.starts[1..])) {
            self.seers[seers] = agent;
            seers += usize::from(span.start < span.end);
            total += span.len() as u32;
            *start = total;
        }
        self.items.clear();
        self.exposure.fill(0.0);
        let mut is_sound = true;
        for &agent in &self.seers[..seers] {
            let start = self.items.len();
            for at in sights.spans[agent as usize].clone() {
                let (position, visibility) = (sights.positions[at], sights.visibilities[at]);
                is_sound &= is_finite(position) & visibility.is_finite();
                let visibility = visibility.clamp(0.0, 1.0);
                self.items.push(Enemy { id: sights.ids[at], position, visibility });
            }
            let seen = &mut self.items[start..];
            if seen.len() > 1 {
                seen.sort_unstable_by_key(|enemy| enemy.id);
                is_sound &= seen.windows(2).all(|pair| pair[0].id != pair[1].id);
            }
            self.exposure[agent as usize] = seen.iter().map(|enemy| enemy.visibility).sum();
        }
        is_sound
    }
}

#[inline(always)]
fn is_finite(Point { x, y, z }: Point) -> bool {
    x.is_finite() & y.is_finite() & z.is_finite()
}

/// Whether all are finite.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn copy_points(from: &[Point], to: &mut [Point]) -> bool {
    to.copy_from_slice(from);
    to.iter().fold(true, |so_far, point| so_far & is_finite(*point))
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn advance(suspicion: &mut [f64], exposure: &[f64], escapes: &[f64], seconds: f64) {
    for ((level, exposure), escapes) in suspicion.iter_mut().zip(exposure).zip(escapes) {
        let rate = select(*exposure > 0.0, 30.0 * (1.0 + escapes) * exposure, -5.0);
        *level = (*level + rate * seconds).clamp(0.0, 100.0);
    }
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn choose_deeds(floor: &mut Floor) {
    let (clock, len) = (floor.clock, floor.wanted.len());
    let (suspicion, exposure) = (&floor.suspicion[..len], &floor.enemies.exposure[..len]);
    let (alert, retry_ends) = (&floor.alert[..len], &floor.retry_ends[..len]);
    for (agent, wanted) in floor.wanted.iter_mut().enumerate() {
        let must_wait = (alert[agent] == INVESTIGATE) & (clock < retry_ends[agent]);
        let chases = (suspicion[agent] >= 60.0) & (exposure[agent] > 0.0);
        *wanted = select(chases, CHASE, select(must_wait, PATROL, alert[agent]));
    }
    let columns = floor.entries[0].member.chunks(64).zip(floor.search_ends.chunks(64));
    for ((busy, wanted), (current, ends)) in
        floor.busy.iter_mut().zip(floor.wanted.chunks(64)).zip(columns)
    {
        let rows = wanted.iter().zip(current).zip(ends);
        *busy =
            bits(rows.map(|((new, old), end)| (new != old) | (*new == CHASE) | (clock >= *end)));
    }
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn choose_lines(floor: &mut Floor) {
    let clock = floor.clock;
    floor.wanted.fill(SILENT);
    for line in (0..3).rev() {
        let ends = floor.cause_ends[line].iter().zip(&floor.cooldown_ends[line]);
        for (wanted, (cause, cooldown)) in floor.wanted.iter_mut().zip(ends) {
            let is_available = (clock < *cause) & (clock >= *cooldown);
            *wanted = (*wanted).min(select(is_available, line as u32, SILENT));
        }
    }
    let rows = floor.wanted.chunks(64).zip(floor.entries[1].member.chunks(64));
    for (busy, (wanted, current)) in floor.busy.iter_mut().zip(rows) {
        *busy = bits(wanted.iter().zip(current).map(|(new, old)| new != old));
    }
}

#[inline(always)]
fn bits(truths: impl Iterator<Item = bool>) -> u64 {
    truths.enumerate().fold(0, |bits, (at, truth)| bits | u64::from(truth) << at)
}
