//! Decides a whole page at once, where an entry's members can be scored along the agents.
//!
//! It takes only the rows whose choice involves nothing but a ticket. The rest, with their holds,
//! retries, targets, faults or reactions, it leaves to be decided one by one.

use super::Taste;
use super::lead::{Lead, Way, has_fault, next_ticket};
use crate::agent::{Committed, Page};
use crate::decision::{Decision, Steps};
use crate::eval::{LANES, Machine, Routine, Scene, Shared, Source, Wide};
use crate::graph::{Graph, Operand, each_form};
use crate::handle::{Action, Ticket};
use crate::plan::{EntryLayout, EntryPlan, Keep, Plan, Rule, layout};
use multiversion::multiversion;

#[derive(Debug)]
pub struct Sweep {
    /// Gives the inertia, margin and floor, each contender's gate and score, and the checks.
    routine: Routine,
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
    inertia: [f64; LANES],
    margin: [f64; LANES],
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
            inertia: [0.0; LANES],
            margin: [0.0; LANES],
            left: 0,
        }
    }
}

impl Sweep {
    #[inline]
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
        let is_cheap = outputs.iter().all(|value| !graph.info(*value).folds);
        (is_cheap && !contenders.is_empty()).then(|| Sweep {
            routine: Routine::new(outputs),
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
        let (scene, len) = (Scene { plan, shared, page, row: 0 }, page.len());
        match self.routine.wide(&plan.graph) {
            Some(wide) => self.select(wide, &scene, entry, machine, swept),
            None => swept.left = u128::MAX >> (LANES - len),
        }
        if !self.is_quiet || page.has_loose_ends {
            let busy = (0..len).filter(|row| self.is_busy(page, *row, entry, swept.seats[*row]));
            swept.left = busy.fold(swept.left, |left, row| left | 1 << row);
            page.has_loose_ends &= (0..len).any(|row| page.is_loose(row));
        }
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

    /// The same for one agent. It changes nothing if it gives `None`.
    #[inline]
    pub fn run_one(
        &self,
        plan: &Plan,
        shared: &Shared,
        page: &mut Page,
        row: usize,
        index: usize,
        machine: &mut Machine,
    ) -> Option<Decision> {
        let entry = plan.entries[index].layout;
        let (scene, current) = (Scene { plan, shared, page, row }, page.word(entry.seat(0), row));
        // Most agents that can't stay as they are won't be taken, so they aren't scored twice.
        if !self.is_quiet && self.is_busy(page, row, entry, current) {
            return None;
        }
        machine.entry = index;
        machine.enter(&scene);
        machine.compute(&self.routine, &scene);
        let (settings, rest) = self.routine.outputs().split_first_chunk::<3>()?;
        let (scored, checks) = rest.split_at(2 * self.contenders.len());
        let [inertia, margin, floor] = settings.map(|setting| machine.value(setting));
        let (taste, mut lead) =
            (Taste { inertia, margin, floor }, Lead { seat: 0, bar: floor, own: 0 });
        let mut is_faulty = checks.iter().any(|check| machine.value(*check) != 0.0);
        for ((seat, way), [gate, score]) in self.contenders.iter().zip(scored.as_chunks().0) {
            let (gate, score) = (machine.value(*gate), machine.value(*score));
            lead = lead.opened(*way).challenged((*seat).into(), *way, current, taste, gate, score);
            is_faulty |= has_fault(gate, score);
        }
        if is_faulty
            || ((!self.is_quiet || page.has_loose_ends)
                && self.is_busy(page, row, entry, lead.seat))
        {
            return None;
        }

        let (before, score) = (page.word(entry.ticket, row), lead.score(current));
        let (ticket, issued) =
            next_ticket(current, lead.seat, before, page.word(layout::TICKETS, row));
        page.set_word(entry.seat(0), row, lead.seat);
        page.set_word(entry.ticket, row, ticket);
        page.set_word(layout::TICKETS, row, issued);
        page.set_number(entry.score, row, score);
        let changed = ticket != before;
        let ended = smallvec::SmallVec::from_buf_and_len(
            [Ticket(before); 2],
            (changed & (before != 0)).into(),
        );
        let steps = Steps::plain(self.facts(lead.seat).and_then(|facts| facts.action));
        Some(Decision {
            agent: page.agents[row],
            steps,
            score,
            committed: Committed { changed, ticket, ended },
        })
    }

    fn select(
        &self,
        wide: &Wide,
        scene: &Scene<'_>,
        entry: EntryLayout,
        machine: &mut Machine,
        swept: &mut Swept,
    ) {
        let lanes = scene.page.lanes();
        scene.page.prefetch(wide.columns.iter().copied());
        machine.prepare(scene);
        machine.run(&wide.tape, scene, &lanes);
        let operand = |source: &Source| machine.operand(*source, &lanes);
        let (settings, rest) = wide.outputs.split_at(3);
        let (scored, checks) = rest.split_at(2 * self.contenders.len());
        let (len, current) = (lanes.len, scene.page.words(entry.seat(0)));

        for (column, source) in
            [&mut swept.inertia, &mut swept.margin, &mut swept.bars].into_iter().zip(settings)
        {
            match operand(source) {
                Operand::One(setting) => column.fill(setting),
                Operand::Many(settings) => column[..len].copy_from_slice(settings),
            }
        }
        swept.seats.fill(0);
        swept.scores.fill(0.0);
        for ((seat, way), sources) in self.contenders.iter().zip(scored.chunks(2)) {
            if *way == Way::Fallback {
                (0..len).for_each(|row| swept.bars[row] = swept.lead(row).opened(*way).bar);
            }
            let (gate, score) = (operand(&sources[0]), operand(&sources[1]));
            if contend((*seat).into(), *way, current, gate, score, swept) {
                let faulty = (0..len).filter(|row| has_fault(gate.at(*row), score.at(*row)));
                faulty.for_each(|row| swept.left |= 1 << row);
            }
        }
        settle_scores(current, swept);
        for faulty in checks.iter().map(operand) {
            (0..len).filter(|row| faulty.at(*row) != 0.0).for_each(|row| swept.left |= 1 << row);
        }
    }

    #[inline]
    fn facts(&self, seat: u64) -> Option<&SeatFacts> {
        self.seats.get((seat as usize).wrapping_sub(self.first_seat as usize))
    }

    /// Whether giving the agent this seat involves more than a ticket.
    #[inline]
    fn is_busy(&self, page: &Page, row: usize, entry: EntryLayout, new: u64) -> bool {
        let is_quiet = |seat| self.facts(seat).map_or(entry.targets == 0, |facts| facts.is_quiet);
        let has_come = |end: Option<u32>| {
            end.is_some_and(|end| page.word(layout::CLOCK, row) >= page.word(end, row))
        };
        let old = page.word(entry.seat(0), row);
        let stays = old == new
            && self.facts(old).is_some_and(|facts| {
                let is_held = facts.has_hold && !has_come(entry.hold(0));
                facts.is_constant && !is_held && !(facts.has_limit && has_come(entry.limit(0)))
            });
        let is_settled = new != 0 || self.is_complete;
        page.is_loose(row) || !(stays || (is_settled && is_quiet(old) && is_quiet(new)))
    }
}

impl Swept {
    #[inline(always)]
    fn lead(&self, row: usize) -> Lead {
        Lead { seat: self.seats[row], bar: self.bars[row], own: self.scores[row].to_bits() }
    }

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
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
#[allow(clippy::needless_range_loop)]
fn contend(
    seat: u64,
    way: Way,
    current: &[u64],
    gate: Operand<'_>,
    score: Operand<'_>,
    swept: &mut Swept,
) -> bool {
    let (len, mut faults) = (current.len().min(LANES), 0);
    each_form!(len, [gate, score] {
        for row in 0..len {
            let taste = Taste { inertia: swept.inertia[row], margin: swept.margin[row], floor: 0.0 };
            let lead = swept.lead(row).challenged(seat, way, current[row], taste, gate(row), score(row));
            (swept.seats[row], swept.bars[row], swept.scores[row]) = (lead.seat, lead.bar, f64::from_bits(lead.own));
            faults += u64::from(has_fault(gate(row), score(row)));
        }
    });
    faults != 0
}

#[multiversion(targets("x86_64+avx2"))]
fn settle_scores(current: &[u64], swept: &mut Swept) {
    for (row, current) in current.iter().take(LANES).enumerate() {
        swept.scores[row] = swept.lead(row).score(*current);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn issue_tickets(seats: &mut [u64], tickets: &mut [u64], issued: &mut [u64], swept: &mut Swept) {
    let len = seats.len().min(LANES);
    let (tickets, issued) = (&mut tickets[..len], &mut issued[..len]);
    for row in 0..len {
        swept.before[row] = tickets[row];
        (tickets[row], issued[row]) =
            next_ticket(seats[row], swept.seats[row], tickets[row], issued[row]);
        (seats[row], swept.tickets[row]) = (swept.seats[row], tickets[row]);
    }
}
