//! Follows each row's picks down to an action, and makes them the page's current choices.

use super::running_best::next_ticket;
use super::select::Tables;
use super::{BatchPlan, ROOT, Rows};
use crate::layout;
use crate::page::{LANES, Page};
use multiversion::multiversion;
use std::hint::select_unpredictable;

/// A page's results, except in the rows that are left.
#[repr(C, align(64))]
pub struct BatchResults {
    pub scores: [f64; LANES],
    pub targets: [u64; LANES],
    pub tickets: [u64; LANES],
    /// The ticket before; it has ended if it differs.
    pub before: [u64; LANES],
    pub shapes: [u32; LANES],
    /// The last member on the path.
    pub(super) leaves: [u64; LANES],
    /// The same, unless the choice has changed.
    stayed: [u64; LANES],
    senses: [u64; LANES],
    /// The members at each depth.
    paths: Vec<[u64; LANES]>,
    pub(super) left: Rows,
}

impl Default for BatchResults {
    fn default() -> BatchResults {
        BatchResults {
            scores: [0.0; LANES],
            targets: [0; LANES],
            tickets: [0; LANES],
            before: [0; LANES],
            shapes: [0; LANES],
            leaves: [0; LANES],
            stayed: [0; LANES],
            senses: [0; LANES],
            paths: Vec::new(),
            left: Rows::NONE,
        }
    }
}

impl BatchResults {
    pub fn left_rows(&self) -> impl Iterator<Item = usize> + use<> {
        self.left.iter()
    }

    pub(super) fn name_shapes(&mut self, first: u32) {
        self.shapes = self.leaves.map(|leaf| first + leaf as u32);
    }
}

impl BatchPlan {
    /// Reads off each row's choice, and leaves the rows in which taking it has consequences.
    pub(super) fn trace(
        &self,
        tables: &Tables,
        idle: Rows,
        page: &Page,
        results: &mut BatchResults,
    ) {
        let (entry, len, root) = (self.entry, page.len(), &tables.groups[ROOT]);
        results.paths.resize(results.paths.len().max(entry.depth as usize), [0; LANES]);
        (results.leaves, results.scores) = (root.members, root.scores);
        idle.iter().for_each(|row| (results.leaves[row], results.scores[row]) = (0, 0.0));
        results.leaves[len..].fill(0);
        results.paths[0] = results.leaves;
        results.stayed[..len].copy_from_slice(page.words(entry.member(0)));
        if !self.is_flat {
            self.descend(tables, page, results);
        }
        if !self.is_quiet {
            results.left |= (Rows::first(len) - results.left).filter(|row| {
                let members = (0..entry.depth).zip(&results.paths);
                let members =
                    members.map(|(depth, new)| [page.word(entry.member(depth), row), new[row]]);
                self.has_consequences(members, results.stayed[row] != results.leaves[row])
            });
        }
    }

    /// `members` has the old and the new one at each depth.
    #[inline]
    pub(super) fn has_consequences(
        &self,
        members: impl Iterator<Item = [u64; 2]> + Clone,
        changed: bool,
    ) -> bool {
        let moves = changed || members.clone().any(|[old, new]| old != new);
        let mut facts = members.flatten().map(|member| &self.members[member as usize]);
        facts.any(|facts| facts.needs_scalar_path || (moves && facts.has_transition_effects))
    }

    fn descend(&self, tables: &Tables, page: &Page, results: &mut BatchResults) {
        let (entry, len) = (self.entry, page.len().min(LANES));
        // The group that each row's leaf sits in.
        let mut homes = [ROOT; LANES];
        for (depth, members) in (1..entry.depth).zip(&mut results.paths[1..]) {
            for (row, old) in page.words(entry.member(depth)).iter().enumerate().take(len) {
                let child = self.members[results.leaves[row] as usize].child;
                members[row] = tables.groups[child].members[row];
                homes[row] = select_unpredictable(child == 0, homes[row], child);
                results.leaves[row] =
                    select_unpredictable(child == 0, results.leaves[row], members[row]);
                results.stayed[row] = select_unpredictable(*old == 0, results.stayed[row], *old);
            }
        }
        let aimed = if entry.targets == 0 { &[0; LANES] } else { page.words(entry.target_id(0)) };
        for (row, aimed) in aimed.iter().enumerate().take(len) {
            let (leaf, home) = (results.leaves[row], &tables.groups[homes[row]]);
            let (old, new) =
                (&self.members[results.stayed[row] as usize], &self.members[leaf as usize]);
            let target = select_unpredictable(new.sense == 0, 0, home.targets[row]);
            let stays = (old.bundle == new.bundle) & ((new.sense == 0) | (*aimed == target));
            results.scores[row] = if leaf == 0 { 0.0 } else { home.scores[row] };
            (results.targets[row], results.senses[row]) = (target, new.sense);
            results.stayed[row] = select_unpredictable(stays, leaf, u64::MAX);
        }
    }

    pub(super) fn commit(&self, page: &mut Page, results: &mut BatchResults) {
        let (entry, left) = (self.entry, results.left);
        for (depth, members) in (0..entry.depth).zip(&mut results.paths) {
            store(page.words_mut(entry.member(depth)), members, left);
        }
        for target in 0..entry.targets {
            let none = || [0; LANES];
            let (mut ids, mut senses) =
                if target == 0 { (results.targets, results.senses) } else { (none(), none()) };
            store(page.words_mut(entry.target_id(target)), &mut ids, left);
            store(page.words_mut(entry.target_sense(target)), &mut senses, left);
        }
        store(page.numbers_mut(entry.score), &mut results.scores, left);
        left.iter().for_each(|row| results.stayed[row] = results.leaves[row]);
        if let Some([tickets, issued]) = page.word_columns([entry.ticket, layout::TICKETS]) {
            issue_tickets(tickets, issued, results);
        }
        if let Some([began, clocks]) = page.word_columns([entry.began(), layout::CLOCK]) {
            let changed =
                (0..began.len()).filter(|row| results.tickets[*row] != results.before[*row]);
            changed.for_each(|row| began[row] = clocks[row]);
        }
    }
}

/// Writes a column, except in the rows that are left.
#[inline]
fn store<T: Copy>(column: &mut [T], new: &mut [T; LANES], left: Rows) {
    left.iter().for_each(|row| new[row] = column[row]);
    column.copy_from_slice(&new[..column.len()]);
}

#[multiversion(targets("x86_64+avx2"))]
fn issue_tickets(tickets: &mut [u64], issued: &mut [u64], results: &mut BatchResults) {
    let len = tickets.len().min(LANES);
    let issued = &mut issued[..len];
    for row in 0..len {
        results.before[row] = tickets[row];
        (tickets[row], issued[row]) =
            next_ticket(results.stayed[row], results.leaves[row], tickets[row], issued[row]);
        results.tickets[row] = tickets[row];
    }
}
