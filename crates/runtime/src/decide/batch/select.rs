//! How `first`, `ratio` and `best` choose for a set of rows.

use super::contest::{self, Contest};
use super::{BatchSelection, Visit};
use crate::decide::GroupSettings;
use crate::dice;
use crate::eval::Scene;
use crate::graph::{Operand, each_form};
use crate::page::{LANES, Rows, masks};
use crate::plan::{BatchGroup, Offer, Order};
use crate::tape::{Routine, Source};
use multiversion::multiversion;

/// One group's state, for each row.
pub struct Table {
    pub contest: Box<Contest>,
    /// Where the pick's target is in its sense's table.
    pub items: [u32; LANES],
    /// For each member of a ratio, the bits of its time in the race.
    races: Vec<[u64; LANES]>,
    /// Whether those are good for every row.
    is_raced: bool,
    asked: Rows,
    pub chosen: Rows,
    /// Where a hold keeps it in its current member.
    pub held: Rows,
}

/// The time of a member that has no part, or has been tried.
const NEVER: u64 = i64::MAX as u64;

impl Default for Table {
    fn default() -> Table {
        Table {
            contest: Box::default(),
            items: [0; LANES],
            races: Vec::new(),
            is_raced: false,
            asked: Rows::NONE,
            chosen: Rows::NONE,
            held: Rows::NONE,
        }
    }
}

impl Table {
    pub fn reset(&mut self) {
        self.is_raced = false;
        self.asked = Rows::NONE;
        self.chosen = Rows::NONE;
        self.held = Rows::NONE;
    }
}

impl<'a> BatchSelection<'a> {
    /// Gives those of the rows for which the group chooses anything. It chooses once for each.
    pub(super) fn choose(&mut self, index: usize, wanted: Rows) -> Rows {
        let group = &self.batch.groups[index];
        let rows = wanted - self.state.tables[index].asked - self.state.left;
        self.state.tables[index].asked |= rows;
        if group.order == Order::Scalar {
            self.state.left |= rows;
        } else if !rows.is_empty() {
            self.open(index, group, rows);
            let held = rows & self.state.tables[index].held;
            match group.order {
                Order::Ratio(_) => self.ratio(index, &group.offers, rows - held),
                Order::Best => {
                    group.offers.iter().for_each(|offer| self.offer(index, offer, rows - held))
                }
                Order::First | Order::Scalar => self.first(index, &group.offers, rows),
            }
            let open = rows - held - self.state.tables[index].chosen;
            if let Some(fallback) = group.fallback.as_ref().filter(|_| !open.is_empty()) {
                let contest = &mut *self.state.tables[index].contest;
                match &mut contest.uniform {
                    Some(settings) => settings.floor = f64::NEG_INFINITY,
                    None => contest.bars.fill(f64::NEG_INFINITY),
                }
                self.offer(index, fallback, open);
            }
            self.keep_held(index, group, held);
        }
        wanted & self.state.tables[index].chosen
    }

    /// Follows the rows' picks down from a group.
    pub(super) fn trace_chosen(&mut self, group: usize, depth: u32, rows: Rows) {
        let mut rows = rows - self.state.left;
        for member in self.batch.groups[group].members.clone().rev() {
            let own = rows & self.state.member(member).won;
            if own.is_empty() {
                continue;
            }
            rows -= own;
            self.state.member(member).chosen |= own;
            self.state.new.push(Visit { group, depth, member, rows: own });
            if let Some(child) = self.batch.members[member as usize].child {
                self.trace_chosen(child, depth + 1, own);
            }
        }
    }

    /// Makes the member the group's pick so far in these rows.
    #[inline]
    pub(super) fn pick(&mut self, index: usize, member: u32, rows: Rows) {
        self.state.member(member).won |= rows;
        self.state.tables[index].chosen |= rows;
    }

    fn open(&mut self, index: usize, group: &'a BatchGroup, rows: Rows) {
        let page = self.scene.page;
        let [inertia, margin, floor, rest @ ..] = self.compute(&group.settings, rows) else {
            return;
        };
        let output = |source: &Source| self.machine.whole(*source, page);
        let table = &mut self.state.tables[index];
        let contest = &mut *table.contest;
        contest.has_favourite = group.has_favourite;
        contest.uniform = None;
        match [inertia, margin, floor].map(output) {
            [Operand::One(inertia), Operand::One(margin), Operand::One(floor)] => {
                contest.uniform = Some(GroupSettings { inertia, margin, floor })
            }
            [inertia, margin, floor] => {
                inertia.copy_to(&mut contest.inertia);
                margin.copy_to(&mut contest.margin);
                floor.copy_to(&mut contest.bars);
            }
        }
        // A member that is listed twice doesn't interrupt itself.
        for member in group.members.clone().filter(|_| group.has_repeats) {
            let is_repeat = self.batch.members[member as usize].first_in_group != member;
            if is_repeat && group.order == Order::First {
                self.state.left |= rows & self.state.members[member as usize].held;
            }
        }

        let mut checks = rest;
        if let Order::Ratio(dice) = &group.order {
            let parts = checks.split_off(..dice.len()).unwrap_or_default().iter().map(output);
            let is_idle = |part: &Operand<'_>| matches!(part, Operand::One(part) if *part <= 0.0);
            let is_contested = parts.clone().filter(|part| !is_idle(part)).count() > 1;
            if is_contested && self.state.dice.is_empty() {
                self.state.dice.resize(LANES, 0);
                self.scene.dice_along(self.batch.index, &mut self.state.dice[..page.len()]);
            }
            table.races.resize(table.races.len().max(dice.len()), [0; LANES]);
            let thrown = self.state.dice.first_chunk().filter(|_| is_contested);
            if !table.is_raced {
                for ((die, times), part) in dice.iter().zip(&mut table.races).zip(parts) {
                    race(times, thrown.filter(|_| !is_idle(&part)), *die, part);
                }
            }
            table.is_raced = !group.has_fold;
        }
        checks.iter().for_each(|faulty| self.state.left |= rows & masks::nonzero(output(faulty)));
        if table.contest.uniform.is_none() {
            self.find_current(index);
        } else if group.order == Order::Best {
            self.spread(index);
        }
    }

    /// Puts the group's settings in their columns, if they aren't there yet.
    pub(super) fn spread(&mut self, index: usize) {
        let contest = &mut *self.state.tables[index].contest;
        let Some(GroupSettings { inertia, margin, floor }) = contest.uniform.take() else { return };
        contest.bars.fill(floor);
        if contest.has_favourite {
            contest.inertia.fill(inertia);
            contest.margin.fill(margin);
        }
        self.find_current(index);
    }

    fn find_current(&mut self, index: usize) {
        let (group, entry) = (&self.batch.groups[index], self.batch.entry);
        if !group.has_favourite {
            return;
        }
        let depths = (0..entry.depth).filter(|depth| group.depths >> depth & 1 == 1);
        let columns = depths.map(|depth| self.scene.page.whole_words(entry.member(depth)));
        let contest = &mut *self.state.tables[index].contest;
        contest.find_current(columns, &group.members);
        // A member that is listed twice is favoured in both places.
        for member in group.members.clone().filter(|_| group.has_repeats) {
            let first = self.batch.members[member as usize].first_in_group;
            if first != member {
                let current = self.state.members[member as usize].current;
                masks::fill(&mut contest.current, current, first.into());
            }
        }
    }

    /// Only the members before a held one can interrupt it.
    fn first(&mut self, index: usize, offers: &'a [Offer], mut rows: Rows) {
        for offer in offers {
            rows -= self.state.tables[index].chosen;
            self.offer(
                index,
                offer,
                rows - self.state.members[offer.members().start as usize].held,
            );
            offer.members().for_each(|member| rows -= self.state.member(member).held);
        }
    }

    /// In each round, every row that is still open tries its earliest member.
    fn ratio(&mut self, index: usize, offers: &'a [Offer], mut rows: Rows) {
        let mut earliest = [0; LANES];
        loop {
            let table = &self.state.tables[index];
            rows = rows - table.chosen - self.state.left;
            if !rows.is_empty() {
                rows = rows & find_earliest(&table.races[..offers.len()], &mut earliest);
            }
            if rows.is_empty() {
                return;
            }
            let mut waiting = rows;
            for (position, offer) in offers.iter().enumerate() {
                let times = &self.state.tables[index].races[position];
                let own = waiting & masks::alike(times, &earliest);
                waiting -= own;
                self.offer(index, offer, own);
                let table = &mut self.state.tables[index];
                masks::fill(&mut table.races[position], own - table.chosen, NEVER);
            }
        }
    }

    fn keep_held(&mut self, index: usize, group: &BatchGroup, held: Rows) {
        let held = held - self.state.tables[index].chosen;
        if held.is_empty() {
            return;
        }
        let scores = Operand::Many(self.scene.page.whole_numbers(self.batch.entry.score));
        masks::put(&mut self.state.tables[index].contest.scores, held, scores);
        for member in group.members.clone() {
            let own = held & self.state.member(member).held;
            if let Some(child) = self.batch.members[member as usize].child {
                self.choose(child, own);
            }
            self.pick(index, member, own);
        }
    }

    /// A job's current candidate and its noted one are evaluated only alone.
    fn leave_begun_jobs(&mut self, offer: &Offer, rows: Rows) {
        for member in offer.members() {
            let facts = &self.batch.members[member as usize];
            if facts.stage_checks.is_empty() {
                continue;
            }
            let own = rows - self.state.members[member as usize].held;
            self.state.left |=
                own & self.state.members[facts.first_alike as usize].any_alike_current;
            if let Some(end) = facts.note {
                self.state.left |=
                    own - masks::reached(self.words(crate::layout::CLOCK), self.words(end));
            }
        }
    }

    fn offer(&mut self, index: usize, offer: &'a Offer, rows: Rows) {
        if self.batch.entry.jobs {
            self.leave_begun_jobs(offer, rows);
        }
        let rows = rows - self.state.left;
        match offer {
            _ if rows.is_empty() => {}
            Offer::Plain(members, routine) => self.offer_plain(index, members.start, routine, rows),
            Offer::Doing(member, routine) => self.offer_doing(index, *member, routine, rows),
            Offer::Group(member) => {
                let taken = self.choose_below(*member, rows);
                self.pick(index, *member, taken);
            }
            Offer::Targeted(member, targeted) => self.offer_targets(index, *member, targeted, rows),
            Offer::Scalar(_) => self.state.left |= rows,
        }
    }

    fn offer_plain(&mut self, index: usize, first: u32, routine: &'a Routine, mut rows: Rows) {
        let is_by_score = self.batch.groups[index].order == Order::Best;
        for (member, [gate, score]) in (first..).zip(self.compute(routine, rows).as_chunks().0) {
            rows -= self.state.member(member).held;
            if rows.is_empty() {
                return;
            }
            let taken = self.contend(index, member, [*gate, *score], rows);
            let score = self.machine.whole(*score, self.scene.page);
            self.state.tables[index].contest.take(taken, score);
            self.pick(index, member, taken);
            if !is_by_score {
                rows -= taken;
            }
        }
    }

    /// Its group is asked only for the rows in which the motive would otherwise lead.
    fn offer_doing(&mut self, index: usize, member: u32, routine: &'a Routine, rows: Rows) {
        let [gate, score] = self.compute(routine, rows) else { return };
        let hopeful = self.contend(index, member, [*gate, *score], rows);
        let taken = self.choose_below(member, hopeful);
        // A choice's score is that of the motive that does the action.
        self.state.tables[index].contest.take(taken, Operand::One(0.0));
        self.pick(index, member, taken);
    }

    fn choose_below(&mut self, member: u32, rows: Rows) -> Rows {
        self.batch.members[member as usize].child.map_or(rows, |child| self.choose(child, rows))
    }

    /// The rows in which a member with no target is available and beats the bar.
    #[inline]
    fn contend(&mut self, index: usize, member: u32, sources: [Source; 2], rows: Rows) -> Rows {
        // A score that is the same for all, and clears the floor whoever is favoured, leaves just the gate.
        let is_sure = match (self.state.tables[index].contest.uniform, self.output(sources[1])) {
            (Some(settings), Operand::One(score)) => {
                score.is_finite()
                    && score > settings.floor
                    && settings.favour(score) > settings.floor
            }
            _ => false,
        };
        if !is_sure {
            self.spread(index);
        }
        let [gate, score] = sources.map(|source| self.machine.whole(source, self.scene.page));
        let contest = &mut self.state.tables[index].contest;
        let listed = self.batch.members[member as usize].first_in_group;
        let (leading, is_suspect) = match is_sure {
            true => masks::passing(gate),
            false => contest::contend(contest, listed.into(), gate, score),
        };
        if is_suspect {
            let faulty = masks::negative(gate) | (masks::positive(gate) & masks::not_finite(score));
            self.state.left |= rows & faulty;
        }
        let leading = leading & rows;
        let waits = |row| {
            let bundle = self.scene.plan.bundle(member);
            bundle.is_some_and(|own| Scene { row, ..self.scene }.is_waiting(own, |_| 0))
        };
        leading - (leading & self.state.retrying).filter(waits)
    }
}

/// Times are never negative, so their bits are in the same order as they are.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
#[allow(clippy::needless_range_loop)]
fn race(times: &mut [u64; LANES], dice: Option<&[u64; LANES]>, die: u64, part: Operand<'_>) {
    each_form!(LANES, [part] {
        match dice {
            None => for row in 0..LANES {
                times[row] = if part(row) > 0.0 { 0 } else { NEVER };
            },
            Some(dice) => for row in 0..LANES {
                let time = dice::race(dice::mix(dice[row], die), part(row)).to_bits();
                times[row] = if part(row) > 0.0 { time } else { NEVER };
            },
        }
    })
}

/// Gives the rows that have a member still to try.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn find_earliest(races: &[[u64; LANES]], earliest: &mut [u64; LANES]) -> Rows {
    earliest.fill(NEVER);
    for times in races {
        for (earliest, time) in earliest.iter_mut().zip(times) {
            *earliest = (*earliest as i64).min(*time as i64) as u64;
        }
    }
    Rows::such_that(|row| earliest[row] != NEVER)
}
