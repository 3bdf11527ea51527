//! How `first`, `ratio` and `best` choose for a set of rows.

use super::outline::{Group, Offer, Order};
use super::pairs::PairLanes;
use super::plain::RunningBests;
use super::running_best::{Way, has_fault};
use super::{BatchPlan, Rows};
use crate::decide::GroupSettings;
use crate::dice;
use crate::eval::{Machine, Scene};
use crate::graph::{Operand, each_form};
use crate::page::LANES;
use crate::tape::{Routine, Source};
use multiversion::multiversion;
use std::ops::Range;

pub struct BatchSelection<'a> {
    pub batch: &'a BatchPlan,
    pub scene: Scene<'a>,
    pub machine: &'a mut Machine,
    pub tables: &'a mut Tables,
    /// The rows that are to be decided one by one.
    pub left: Rows,
}

#[derive(Default)]
pub struct Tables {
    pub groups: Vec<Table>,
    pub pair_lanes: PairLanes,
    /// Before and after a member has contended.
    pub bests: [Box<RunningBests>; 2],
    /// Each row's dice, once a ratio has needed them.
    dice: Vec<u64>,
}

/// One group's state, for each row. A pick means something only in the `chosen` rows.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct Table {
    pub members: [u64; LANES],
    pub scores: [f64; LANES],
    pub targets: [u64; LANES],
    /// The adjusted score to beat.
    pub bars: [f64; LANES],
    /// The member to favour, or 0.
    pub current: [u64; LANES],
    inertia: [f64; LANES],
    margin: [f64; LANES],
    /// For each member of a ratio, the bits of its time in the race.
    races: Vec<[u64; LANES]>,
    asked: Rows,
    pub chosen: Rows,
}

/// The time of a member that has no part, or has been tried.
const NEVER: u64 = i64::MAX as u64;

impl Tables {
    pub fn reset(&mut self, groups: usize) {
        if self.groups.len() < groups {
            self.groups.resize(groups, Table::EMPTY);
        }
        for table in &mut self.groups[..groups] {
            (table.asked, table.chosen) = (Rows::NONE, Rows::NONE);
        }
        self.dice.clear();
    }
}

impl Table {
    const EMPTY: Table = Table {
        members: [0; LANES],
        scores: [0.0; LANES],
        targets: [0; LANES],
        bars: [0.0; LANES],
        current: [0; LANES],
        inertia: [0.0; LANES],
        margin: [0.0; LANES],
        races: Vec::new(),
        asked: Rows::NONE,
        chosen: Rows::NONE,
    };

    #[inline(always)]
    pub fn settings(&self, row: usize) -> GroupSettings {
        GroupSettings { inertia: self.inertia[row], margin: self.margin[row], floor: 0.0 }
    }
}

impl<'a> BatchSelection<'a> {
    /// Gives those of the rows for which the group chooses anything. It chooses once for each.
    pub fn choose(&mut self, index: usize, wanted: Rows) -> Rows {
        let group = &self.batch.groups[index];
        let rows = wanted - self.tables.groups[index].asked;
        self.tables.groups[index].asked |= rows;
        if group.order == Order::Scalar {
            self.left |= rows;
        } else if !rows.is_empty() {
            self.open(index, group, rows);
            match group.order {
                Order::Ratio(_) => self.ratio(index, &group.members, rows),
                Order::Best => group
                    .members
                    .iter()
                    .for_each(|member| self.offer(index, member, Way::ByScore, rows)),
                _ => group
                    .members
                    .iter()
                    .for_each(|member| self.offer(index, member, Way::IfFirst, rows)),
            }
            if let Some(fallback) = &group.fallback {
                self.tables.groups[index].bars.fill(f64::NEG_INFINITY);
                self.offer(index, fallback, Way::IfFirst, rows);
            }
        }
        wanted & self.tables.groups[index].chosen
    }

    /// Runs a routine along the page, and gives its outputs.
    pub fn compute(&mut self, routine: &'a Routine) -> &'a [Source] {
        let Some(wide) = routine.wide(&self.scene.plan.graph) else { return &[] };
        self.machine.run(&wide.tape, &self.scene, &self.scene.page.lanes());
        &wide.outputs
    }

    fn open(&mut self, index: usize, group: &'a Group, rows: Rows) {
        let (page, entry) = (self.scene.page, self.batch.entry);
        let (lanes, outputs) = (page.lanes(), self.compute(&group.settings));
        let mut outputs = outputs.iter().map(|source| self.machine.operand(*source, &lanes));
        let Tables { groups, dice, .. } = &mut *self.tables;
        let table = &mut groups[index];
        for (column, setting) in
            [&mut table.inertia, &mut table.margin, &mut table.bars].into_iter().zip(&mut outputs)
        {
            setting.copy_to(&mut column[..lanes.len]);
        }

        table.current.fill(0);
        for depth in (0..entry.depth).filter(|_| !group.favours.is_empty()) {
            find_current(&mut table.current, page.words(entry.member(depth)), &group.favours);
        }

        if let Order::Ratio(members) = &group.order {
            let parts = outputs.clone().take(members.len());
            let runners = parts.filter(|part| !matches!(part, Operand::One(part) if *part <= 0.0));
            let is_contested = runners.count() > 1;
            if is_contested && dice.is_empty() {
                let throw = |row| Scene { row, ..self.scene }.dice(self.batch.index);
                dice.extend((0..lanes.len).map(throw));
            }
            table.races.resize(table.races.len().max(members.len()), [0; LANES]);
            for ((die, times), part) in members.iter().zip(&mut table.races).zip(&mut outputs) {
                race(&mut times[..lanes.len], is_contested.then_some(dice), *die, part);
            }
        }
        outputs.for_each(|faulty| self.left |= rows.filter(|row| faulty.at(row) != 0.0));
    }

    /// In each round, every row that is still open tries its earliest member.
    fn ratio(&mut self, index: usize, members: &'a [Offer], mut rows: Rows) {
        let mut earliest = [0; LANES];
        loop {
            let table = &self.tables.groups[index];
            rows = rows - table.chosen - self.left;
            if !rows.is_empty() {
                rows = rows & find_earliest(&table.races[..members.len()], &mut earliest);
            }
            if rows.is_empty() {
                return;
            }
            let mut waiting = rows;
            for (position, member) in members.iter().enumerate() {
                let own = waiting & alike(&self.tables.groups[index].races[position], &earliest);
                waiting -= own;
                self.offer(index, member, Way::IfFirst, own);
                let table = &mut self.tables.groups[index];
                (own - table.chosen).iter().for_each(|row| table.races[position][row] = NEVER);
            }
        }
    }

    fn offer(&mut self, index: usize, offer: &'a Offer, way: Way, mut rows: Rows) {
        rows -= self.left;
        if way == Way::IfFirst {
            rows -= self.tables.groups[index].chosen;
        }
        match offer {
            _ if rows.is_empty() => {}
            Offer::Plain(members, routine) => self.offer_plain(index, members, routine, way, rows),
            Offer::Doing(member, routine) => self.offer_doing(index, *member, routine, rows),
            Offer::Group(member) => {
                let taken = self.choose(self.batch.members[*member as usize].child, rows);
                let table = &mut self.tables.groups[index];
                taken.iter().for_each(|row| table.members[row] = (*member).into());
                table.chosen |= taken;
            }
            Offer::Targeted(member, pairs) => self.offer_pairs(index, *member, pairs, rows),
            Offer::Scalar => self.left |= rows,
        }
    }

    /// Its group is asked only for the rows in which the motive would otherwise best.
    fn offer_doing(&mut self, index: usize, member: u32, routine: &'a Routine, rows: Rows) {
        let (lanes, outputs) = (self.scene.page.lanes(), self.compute(routine));
        let [gate, score] = [0, 1].map(|output| self.machine.operand(outputs[output], &lanes));
        let mut scores = [0.0; LANES];
        score.copy_to(&mut scores[..lanes.len]);
        let adjusted = |table: &Table, row: usize| match table.current[row] == member.into() {
            true => table.settings(row).favour(scores[row]),
            false => scores[row],
        };
        self.left |= rows.filter(|row| has_fault(gate.at(row), scores[row]));
        let table = &self.tables.groups[index];
        let hopeful = (rows - self.left)
            .filter(|row| gate.at(row) > 0.0 && adjusted(table, row) > table.bars[row]);

        let taken = self.choose(self.batch.members[member as usize].child, hopeful);
        let table = &mut self.tables.groups[index];
        for row in taken.iter() {
            (table.members[row], table.bars[row]) = (member.into(), adjusted(table, row));
        }
        table.chosen |= taken;
    }
}

/// A group is on a path at most once, at whichever depth.
#[multiversion(targets("x86_64+avx2"))]
fn find_current(current: &mut [u64; LANES], members: &[u64], own: &Range<u32>) {
    let own = i64::from(own.start)..i64::from(own.end);
    for (current, member) in current.iter_mut().zip(members) {
        *current += if own.contains(&(*member as i64)) { *member } else { 0 };
    }
}

/// Times are never negative, so their bits are in the same order as they are.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
#[allow(clippy::needless_range_loop)]
fn race(times: &mut [u64], dice: Option<&Vec<u64>>, die: u64, part: Operand<'_>) {
    let len = times.len();
    each_form!(len, [part] {
        match dice.map(|dice| &dice[..len]) {
            None => (0..len).for_each(|row| times[row] = if part(row) > 0.0 { 0 } else { NEVER }),
            Some(dice) => for row in 0..len {
                let time = dice::race(dice::mix(dice[row], die), part(row)).to_bits();
                times[row] = if part(row) > 0.0 { time } else { NEVER };
            },
        }
    })
}

/// Gives the rows that have a member still to try.
#[multiversion(targets("x86_64+avx2"))]
fn find_earliest(races: &[[u64; LANES]], earliest: &mut [u64; LANES]) -> Rows {
    earliest.fill(NEVER);
    for times in races {
        for (earliest, time) in earliest.iter_mut().zip(times) {
            *earliest = (*earliest as i64).min(*time as i64) as u64;
        }
    }
    Rows::such_that(|row| earliest[row] != NEVER)
}

#[multiversion(targets("x86_64+avx2"))]
fn alike(a: &[u64; LANES], b: &[u64; LANES]) -> Rows {
    Rows::such_that(|row| a[row] == b[row])
}
