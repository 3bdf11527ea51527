//! Follows each row's picks down to an action, and makes them the page's current choices.

use super::lead::next_ticket;
use super::select::Tables;
use super::{ROOT, Rows, Sweep};
use crate::agent::Page;
use crate::eval::LANES;
use crate::plan::layout;
use multiversion::multiversion;
use std::hint::select_unpredictable;

/// A page's results, except in the rows that are left.
#[repr(C, align(64))]
pub struct Swept {
    pub scores: [f64; LANES],
    pub targets: [u64; LANES],
    pub tickets: [u64; LANES],
    /// The ticket before; it has ended if it differs.
    pub before: [u64; LANES],
    pub shapes: [u32; LANES],
    /// The last seat on the path.
    pub(super) leaves: [u64; LANES],
    /// The same, unless the choice has changed.
    stayed: [u64; LANES],
    senses: [u64; LANES],
    /// The seats at each depth.
    paths: Vec<[u64; LANES]>,
    pub(super) left: Rows,
}

impl Default for Swept {
    fn default() -> Swept {
        Swept {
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

impl Swept {
    pub fn left_rows(&self) -> impl Iterator<Item = usize> + use<> {
        self.left.iter()
    }

    pub(super) fn name_shapes(&mut self, first: u32) {
        self.shapes = self.leaves.map(|leaf| first + leaf as u32);
    }
}

impl Sweep {
    /// Reads off each row's choice, and leaves the rows in which taking it has consequences.
    pub(super) fn trace(&self, tables: &Tables, idle: Rows, page: &Page, swept: &mut Swept) {
        let (entry, len, root) = (self.entry, page.len(), &tables.groups[ROOT]);
        swept.paths.resize(swept.paths.len().max(entry.depth as usize), [0; LANES]);
        (swept.leaves, swept.scores) = (root.seats, root.scores);
        idle.iter().for_each(|row| (swept.leaves[row], swept.scores[row]) = (0, 0.0));
        swept.leaves[len..].fill(0);
        swept.paths[0] = swept.leaves;
        swept.stayed[..len].copy_from_slice(page.words(entry.seat(0)));
        if !self.is_flat {
            self.descend(tables, page, swept);
        }
        if !self.is_quiet {
            swept.left |= (Rows::first(len) - swept.left).filter(|row| {
                let seats = (0..entry.depth).zip(&swept.paths);
                let seats = seats.map(|(depth, new)| [page.word(entry.seat(depth), row), new[row]]);
                self.has_consequences(seats, swept.stayed[row] != swept.leaves[row])
            });
        }
    }

    /// `seats` has the old and the new one at each depth.
    #[inline]
    pub(super) fn has_consequences(
        &self,
        seats: impl Iterator<Item = [u64; 2]> + Clone,
        changed: bool,
    ) -> bool {
        let moves = changed || seats.clone().any(|[old, new]| old != new);
        let mut facts = seats.flatten().map(|seat| &self.seats[seat as usize]);
        facts.any(|facts| facts.is_elaborate || (moves && facts.is_eventful))
    }

    fn descend(&self, tables: &Tables, page: &Page, swept: &mut Swept) {
        let (entry, len) = (self.entry, page.len().min(LANES));
        // The group that each row's leaf sits in.
        let mut homes = [ROOT; LANES];
        for (depth, seats) in (1..entry.depth).zip(&mut swept.paths[1..]) {
            for (row, old) in page.words(entry.seat(depth)).iter().enumerate().take(len) {
                let child = self.seats[swept.leaves[row] as usize].child;
                seats[row] = tables.groups[child].seats[row];
                homes[row] = select_unpredictable(child == 0, homes[row], child);
                swept.leaves[row] = select_unpredictable(child == 0, swept.leaves[row], seats[row]);
                swept.stayed[row] = select_unpredictable(*old == 0, swept.stayed[row], *old);
            }
        }
        let aimed = if entry.targets == 0 { &[0; LANES] } else { page.words(entry.target_id(0)) };
        for (row, aimed) in aimed.iter().enumerate().take(len) {
            let (leaf, home) = (swept.leaves[row], &tables.groups[homes[row]]);
            let (old, new) = (&self.seats[swept.stayed[row] as usize], &self.seats[leaf as usize]);
            let target = select_unpredictable(new.sense == 0, 0, home.targets[row]);
            let stays = (old.bundle == new.bundle) & ((new.sense == 0) | (*aimed == target));
            swept.scores[row] = if leaf == 0 { 0.0 } else { home.scores[row] };
            (swept.targets[row], swept.senses[row]) = (target, new.sense);
            swept.stayed[row] = select_unpredictable(stays, leaf, u64::MAX);
        }
    }

    pub(super) fn commit(&self, page: &mut Page, swept: &mut Swept) {
        let (entry, left) = (self.entry, swept.left);
        for (depth, seats) in (0..entry.depth).zip(&mut swept.paths) {
            store(page.words_mut(entry.seat(depth)), seats, left);
        }
        for target in 0..entry.targets {
            let none = || [0; LANES];
            let (mut ids, mut senses) =
                if target == 0 { (swept.targets, swept.senses) } else { (none(), none()) };
            store(page.words_mut(entry.target_id(target)), &mut ids, left);
            store(page.words_mut(entry.target_sense(target)), &mut senses, left);
        }
        store(page.numbers_mut(entry.score), &mut swept.scores, left);
        left.iter().for_each(|row| swept.stayed[row] = swept.leaves[row]);
        if let Some([tickets, issued]) = page.word_columns([entry.ticket, layout::TICKETS]) {
            issue_tickets(tickets, issued, swept);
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
fn issue_tickets(tickets: &mut [u64], issued: &mut [u64], swept: &mut Swept) {
    let len = tickets.len().min(LANES);
    let issued = &mut issued[..len];
    for row in 0..len {
        swept.before[row] = tickets[row];
        (tickets[row], issued[row]) =
            next_ticket(swept.stayed[row], swept.leaves[row], tickets[row], issued[row]);
        swept.tickets[row] = tickets[row];
    }
}
