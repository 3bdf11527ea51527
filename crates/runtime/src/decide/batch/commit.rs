//! Finds the rows whose choice changes, and makes the picks the page's current choices.

use super::{BatchSelection, State, Visit};
use crate::decision::PageResults;
use crate::graph::Operand;
use crate::layout;
use crate::page::{LANES, Page, Rows, masks};
use crate::plan::{BatchPlan, Transition};
use crate::time::NEVER;

#[derive(Clone, Copy, Default)]
pub struct Moves {
    /// Nothing is chosen.
    idle: Rows,
    /// The motive or its target differs.
    changed: Rows,
    /// That, or only the way to it.
    moved: Rows,
}

impl BatchSelection<'_> {
    /// Leaves the rows whose move takes more than the batch can do.
    #[inline(never)]
    pub(super) fn find_moves(&mut self, rows: Rows, idle: Rows) -> Moves {
        let (batch, state) = (self.batch, &mut *self.state);
        let mut changed = Rows::NONE;
        for visit in state.old.iter().filter(|visit| visit.depth == 0) {
            changed |= visit.rows & idle;
        }
        let mut moved = Rows::NONE;
        for &Visit { group, member, rows, .. } in &state.new {
            let facts = &batch.members[member as usize];
            moved |= rows - state.members[member as usize].current;
            if facts.child.is_some() {
                continue;
            }
            let mut same = rows & state.members[facts.first_alike as usize].any_alike_current;
            if let Some(sense) = facts.sense {
                let (all, items) = (self.scene.page.sense(sense).all(), &state.tables[group].items);
                let aimed = self.scene.page.whole_words(batch.entry.target_id(0));
                let mut is_same = [false; LANES];
                same.iter().for_each(|row| is_same[row] = all.id(items[row]) == aimed[row]);
                same = Rows::from_bools(&is_same);
            }
            changed |= rows - same;
        }
        moved |= changed;
        for visit in state.old.iter().chain(&state.new) {
            if batch.members[visit.member as usize].transition.is_none() {
                state.left |= visit.rows & moved;
            }
        }
        Moves { idle: idle & rows, changed, moved }
    }
}

#[inline(never)]
pub(super) fn commit(
    batch: &BatchPlan,
    state: &State,
    decided: Rows,
    page: &mut Page,
    results: &mut PageResults,
) {
    let (entry, moves) = (batch.entry, state.moves);
    let [idle, changed, moved] =
        [moves.idle, moves.changed, moves.moved].map(|rows| rows & decided);
    masks::put(page.whole_numbers_mut(entry.score), idle & changed, Operand::One(0.0));
    let leaves =
        state.new.iter().filter(|visit| batch.members[visit.member as usize].child.is_none());
    let mut ending = leaves.peekable();
    while let Some(first) = ending.next() {
        // One write serves neighbouring members of a group.
        let mut rows = first.rows;
        while let Some(next) = ending.next_if(|next| next.group == first.group) {
            rows |= next.rows;
        }
        let scores = Operand::Many(&state.tables[first.group].contest.scores);
        masks::put(page.whole_numbers_mut(entry.score), rows & decided, scores);
    }
    for (depth, broken) in (0..).zip(&state.broken) {
        if let Some(hold) = entry.hold(depth) {
            masks::fill(page.whole_words_mut(hold), *broken & decided, 0);
        }
    }
    for target in 0..entry.targets {
        masks::fill(page.whole_words_mut(entry.target_id(target)), changed | idle, 0);
        masks::fill(page.whole_words_mut(entry.target_sense(target)), changed | idle, 0);
    }
    results.before = *page.whole_words(entry.ticket);
    if !moved.is_empty() {
        masks::count_up(page.whole_words_mut(layout::TICKETS), changed - idle);
        let (tickets, issued) = page.whole_words_beside(entry.ticket, layout::TICKETS);
        masks::copy(tickets, changed, issued);
        masks::fill(page.whole_words_mut(entry.ticket), changed & idle, 0);
        take_paths(batch, state, changed, moved, page);
        leave_paths(batch, state, moved, page);
    }
    state.remembered.write(page, decided);
}

fn take_paths(batch: &BatchPlan, state: &State, changed: Rows, moved: Rows, page: &mut Page) {
    let entry = batch.entry;
    let (began, clocks) = page.whole_words_beside(entry.began(), layout::CLOCK);
    masks::copy(began, changed, clocks);
    for depth in 0..entry.depth {
        masks::fill(page.whole_words_mut(entry.member(depth)), moved, 0);
    }
    for &Visit { group, depth, member, rows } in &state.new {
        let (facts, rows) = (&batch.members[member as usize], rows & moved);
        let Some(Transition { hold, limit, motives }) = &facts.transition else { continue };
        if rows.is_empty() {
            continue;
        }
        masks::fill(page.whole_words_mut(entry.member(depth)), rows, member.into());
        let entering = rows - state.members[member as usize].current;
        let mut restarting = entering;
        if let Some(sense) = facts.sense {
            // A new target restarts a hold.
            restarting |= rows & changed;
            for row in (rows & changed).iter() {
                let id = page.sense(sense).all().id(state.tables[group].items[row]);
                page.set_word(entry.target_id(0), row, id);
                page.set_word(entry.target_sense(0), row, sense as u64 + 1);
            }
        }
        if let Some((column, (ticks, latest))) = entry.hold(depth).zip(*hold) {
            set_deadline(page, column, restarting, ticks, latest);
        }
        if let Some((column, ticks)) = entry.limit(depth).zip(*limit) {
            set_deadline(page, column, entering, ticks, NEVER);
        }
        for paths in motives.iter().filter_map(|motive| motive.paths) {
            masks::add(page.whole_numbers_mut(paths), entering, 1.0);
        }
    }
}

/// A motive's cooldown starts unless it is still on some path.
fn leave_paths(batch: &BatchPlan, state: &State, moved: Rows, page: &mut Page) {
    for &Visit { member, rows, .. } in &state.old {
        let leaving = (rows & moved) - state.members[member as usize].chosen;
        let transition = batch.members[member as usize].transition.as_ref();
        let Some(transition) = transition.filter(|_| !leaving.is_empty()) else { continue };
        for motive in &transition.motives {
            let mut gone = leaving;
            if let Some(paths) = motive.paths {
                masks::add(page.whole_numbers_mut(paths), leaving, -1.0);
                gone -= masks::nonzero(Operand::Many(page.whole_numbers(paths)));
            }
            if let Some((end, ticks)) = motive.cooldown {
                set_deadline(page, end, gone, ticks, NEVER);
            }
        }
    }
}

#[inline]
fn set_deadline(page: &mut Page, column: u32, rows: Rows, ticks: u64, latest: u64) {
    let (ends, clocks) = page.whole_words_beside(column, layout::CLOCK);
    masks::deadline(ends, rows, clocks, ticks, latest);
}
