//! Decides a whole page at once, where an entry's members can be scored along the agents.
//!
//! It takes only the rows whose choice involves nothing but a ticket. The rest, with their holds,
//! retries, targets, faults or reactions, it leaves to be decided one by one.

use super::Taste;
use crate::agent::Page;
use crate::eval::{LANES, Machine, Scene, Shared, Source, Wide};
use crate::graph::{Graph, Operand, each_form};
use crate::handle::Action;
use crate::plan::{EntryLayout, EntryPlan, Keep, Plan, Rule, layout};
use multiversion::multiversion;

#[derive(Debug)]
pub struct Sweep {
    /// Gives the inertia, margin and floor, each contender's gate and score, and the checks.
    wide: Wide,
    contenders: Vec<(u32, Way)>,
    /// Whether every member and the fallback are contenders.
    is_complete: bool,
    /// The first of the group's seats, and what taking or leaving each involves.
    pub first_seat: u32,
    pub seats: Vec<SeatFacts>,
    /// Whether any choice can follow any other with nothing more to do.
    is_quiet: bool,
    /// No agent's decision evaluates more nodes than this.
    most_work: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct SeatFacts {
    pub action: Option<Action>,
    /// Keeping it gives the same steps and writes nothing.
    is_constant: bool,
    /// Taking and leaving it start nothing either.
    is_quiet: bool,
    has_hold: bool,
    has_limit: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    ByScore,
    IfFirst,
    Fallback,
}

/// A page's results. Rows that are `left` have not been decided.
#[derive(Clone)]
#[repr(align(64))]
pub struct Swept {
    pub seats: [u64; LANES],
    pub scores: [f64; LANES],
    pub tickets: [u64; LANES],
    /// The ticket before; it has ended if it differs.
    pub before: [u64; LANES],
    /// The adjusted score to beat.
    bars: [f64; LANES],
    pub left: u128,
}

impl Default for Swept {
    fn default() -> Swept {
        Swept {
            seats: [0; LANES],
            scores: [0.0; LANES],
            tickets: [0; LANES],
            before: [0; LANES],
            bars: [0.0; LANES],
            left: 0,
        }
    }
}

impl Sweep {
    pub fn of<'a>(plan: &Plan, entry: &'a EntryPlan, shared: &Shared) -> Option<&'a Sweep> {
        let sweep = entry.sweep.get_or_init(|| Sweep::new(plan, entry)).as_ref();
        sweep.filter(|sweep| sweep.most_work <= shared.work_limit)
    }

    fn new(plan: &Plan, entry: &EntryPlan) -> Option<Sweep> {
        let (group, graph) = (&plan.groups[entry.root as usize], &plan.graph);
        let way = match group.rule {
            Rule::First => Way::IfFirst,
            Rule::Best { keep: Keep::Difficulty(Graph::ONE) | Keep::Top(Graph::ONE), .. } => {
                Way::ByScore
            }
            _ => return None,
        };
        let mut members: Vec<_> =
            group.seats().map(|seat| (plan.seat(seat).bundle, plan.seat(seat).child)).collect();
        members.sort_unstable();
        // Each contender keeps two registers to the end.
        if members.len() > 1024 || members.windows(2).any(|pair| pair[0] == pair[1]) {
            return None;
        }

        let mut outputs = vec![group.inertia, group.margin, group.floor];
        let mut contenders = Vec::new();
        for seat in group.seats() {
            let bundle = plan.bundle(seat).filter(|bundle| bundle.child.is_none());
            let values = bundle.and_then(|bundle| Some([bundle.gate?, bundle.score()]));
            let is_fallback = Some(seat) == group.fallback;
            match values.filter(|values| values.iter().all(|value| !graph.info(*value).folds)) {
                Some(values) => outputs.extend(values),
                None if way == Way::IfFirst || is_fallback => break,
                None => return None,
            }
            contenders.push((seat, if is_fallback { Way::Fallback } else { way }));
        }
        outputs.extend(group.checks.iter().map(|check| check.0));

        let seats: Vec<SeatFacts> =
            group.seats().map(|seat| facts(plan, entry.layout, seat)).collect();
        Some(Sweep {
            wide: Wide::new(graph, &outputs).filter(|_| !contenders.is_empty())?,
            is_complete: contenders.len() == seats.len(),
            is_quiet: seats.iter().all(|seat| seat.is_quiet),
            most_work: graph.len() as u64 * (seats.len() as u64 + 2),
            first_seat: group.members.start,
            contenders,
            seats,
        })
    }

    pub fn run(
        &self,
        plan: &Plan,
        shared: &Shared,
        page: &mut Page,
        index: usize,
        machine: &mut Machine,
        swept: &mut Swept,
    ) {
        let entry = plan.entries[index].layout;
        swept.left = 0;
        machine.entry = index;
        self.select(&Scene { plan, shared, page, row: 0 }, entry, machine, swept);
        if !self.is_quiet || page.has_loose_ends {
            self.leave_the_busy(page, entry, swept);
        }
        let len = page.len();
        for row in rows(swept.left) {
            swept.seats[row] = page.word(entry.seat(0), row);
            swept.scores[row] = page.number(entry.score, row);
        }
        page.numbers_mut(entry.score).copy_from_slice(&swept.scores[..len]);
        if let Some([seats, tickets, issued]) =
            page.word_columns([entry.seat(0), entry.ticket, layout::TICKETS])
        {
            issue_tickets(seats, tickets, issued, swept);
        }
    }

    fn select(
        &self,
        scene: &Scene<'_>,
        entry: EntryLayout,
        machine: &mut Machine,
        swept: &mut Swept,
    ) {
        let lanes = scene.page.lanes();
        machine.prepare(scene);
        machine.run(&self.wide.tape, scene, &lanes);
        let operand = |source: &Source| machine.operand(*source, &lanes);
        let (settings, rest) = self.wide.outputs.split_at(3);
        let (scored, checks) = rest.split_at(2 * self.contenders.len());
        let (len, current) = (lanes.len, scene.page.words(entry.seat(0)));

        match operand(&settings[2]) {
            Operand::One(floor) => swept.bars.fill(floor),
            Operand::Many(floors) => swept.bars[..len].copy_from_slice(floors),
        }
        swept.seats.fill(0);
        swept.scores.fill(0.0);
        for ((seat, way), sources) in self.contenders.iter().zip(scored.chunks(2)) {
            if *way == Way::Fallback {
                for (bar, seat) in swept.bars.iter_mut().zip(swept.seats) {
                    *bar = if seat == 0 { f64::NEG_INFINITY } else { f64::INFINITY };
                }
            }
            let (gate, score) = (operand(&sources[0]), operand(&sources[1]));
            let favour = [operand(&settings[0]), operand(&settings[1])];
            if contend((*seat).into(), *way == Way::IfFirst, current, [gate, score], favour, swept)
            {
                let is_faulty = |row: &usize| {
                    gate.at(*row) < 0.0 || (gate.at(*row) > 0.0 && !score.at(*row).is_finite())
                };
                (0..len).filter(is_faulty).for_each(|row| swept.left |= 1 << row);
            }
        }
        for faulty in checks.iter().map(operand) {
            (0..len).filter(|row| faulty.at(*row) != 0.0).for_each(|row| swept.left |= 1 << row);
        }
    }

    fn leave_the_busy(&self, page: &mut Page, entry: EntryLayout, swept: &mut Swept) {
        let facts =
            |seat: u64| self.seats.get((seat as usize).wrapping_sub(self.first_seat as usize));
        let is_quiet = |seat| facts(seat).map_or(entry.targets == 0, |facts| facts.is_quiet);
        let mut has_loose_ends = false;
        for row in 0..page.len() {
            let (old, new) = (page.word(entry.seat(0), row), swept.seats[row]);
            let has_come = |end: Option<u32>| {
                end.is_some_and(|end| page.word(layout::CLOCK, row) >= page.word(end, row))
            };
            let stays = old == new
                && facts(old).is_some_and(|facts| {
                    let is_held = facts.has_hold && !has_come(entry.hold(0));
                    facts.is_constant && !is_held && !(facts.has_limit && has_come(entry.limit(0)))
                });
            let is_settled = new != 0 || self.is_complete;
            let is_loose = page.has_loose_ends
                && page.extras(row).is_some_and(|extras| extras.has_loose_ends());
            has_loose_ends |= is_loose;
            if is_loose || !(stays || (is_settled && is_quiet(old) && is_quiet(new))) {
                swept.left |= 1 << row;
            }
        }
        page.has_loose_ends = has_loose_ends;
    }
}

impl Swept {
    pub fn left_rows(&self) -> impl Iterator<Item = usize> + use<> {
        rows(self.left)
    }
}

fn rows(mut set: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let row = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(row)
    })
}

fn facts(plan: &Plan, entry: EntryLayout, seat: u32) -> SeatFacts {
    let (bundle, motive) = (plan.bundle(seat), plan.motive(seat));
    let is_constant =
        bundle.is_some_and(|bundle| bundle.is_constant() && bundle.binders.is_empty());
    let is_swept = bundle.is_some_and(|bundle| {
        bundle.gate.into_iter().chain([bundle.score()]).all(|value| !plan.graph.info(value).folds)
    });
    let has_hold = motive.is_some_and(|motive| motive.hold.is_some());
    let has_limit = motive.is_some_and(|motive| motive.limit.is_some());
    let is_tracked = plan.motives_on(&[seat]).any(|motive| plan.layout.tracked[motive].is_some());
    SeatFacts {
        action: bundle.and_then(|bundle| bundle.steps.first()?.action),
        is_quiet: is_constant
            && is_swept
            && !(has_hold || has_limit || is_tracked)
            && entry.targets == 0,
        is_constant,
        has_hold,
        has_limit,
    }
}

/// Gives the seat each row in which it beats the bar. Says whether any row met a fault.
#[multiversion(targets("x86_64+avx2"))]
#[allow(clippy::needless_range_loop)]
fn contend(
    seat: u64,
    is_final: bool,
    current: &[u64],
    scored: [Operand<'_>; 2],
    favour: [Operand<'_>; 2],
    swept: &mut Swept,
) -> bool {
    let ([gate, score], [inertia, margin]) = (scored, favour);
    let len = current.len().min(LANES);
    let least = if is_final { f64::INFINITY } else { f64::NEG_INFINITY };
    let mut any_faulty = 0;
    each_form!(len, [gate, score, inertia, margin] {
        for row in 0..len {
            let (gate, score) = (gate(row), score(row));
            let favoured = Taste { inertia: inertia(row), margin: margin(row), floor: 0.0 }.favour(score);
            let adjusted = if current[row] == seat { favoured } else { score };
            let wins = (gate > 0.0) & (adjusted > swept.bars[row]);
            let bar = if adjusted > least { adjusted } else { least };
            swept.bars[row] = blend(wins, bar, swept.bars[row]);
            swept.scores[row] = blend(wins, score, swept.scores[row]);
            swept.seats[row] = blend(wins, f64::from_bits(seat), f64::from_bits(swept.seats[row])).to_bits();
            any_faulty |= if (gate < 0.0) | ((gate > 0.0) & !score.is_finite()) { u64::MAX } else { 0 };
        }
    });
    any_faulty != 0
}

/// A select that the compiler won't turn into a slow masked store.
#[inline(always)]
fn blend(condition: bool, a: f64, b: f64) -> f64 {
    let mask = if condition { u64::MAX } else { 0 };
    f64::from_bits(b.to_bits() ^ ((a.to_bits() ^ b.to_bits()) & mask))
}

#[multiversion(targets("x86_64+avx2"))]
fn issue_tickets(seats: &mut [u64], tickets: &mut [u64], issued: &mut [u64], swept: &mut Swept) {
    let len = seats.len().min(LANES);
    let (tickets, issued) = (&mut tickets[..len], &mut issued[..len]);
    for row in 0..len {
        let (seat, before) = (swept.seats[row], tickets[row]);
        let kept = if seat == seats[row] { u64::MAX } else { 0 };
        let fresh = if seat == 0 { 0 } else { !kept };
        issued[row] += fresh & 1;
        tickets[row] = (before & kept) | (issued[row] & fresh);
        seats[row] = seat;
        (swept.before[row], swept.tickets[row]) = (before, tickets[row]);
    }
}
