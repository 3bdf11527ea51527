//! The rows' current paths, and the limits and holds on them.

use super::{BatchSelection, Visit};
use crate::layout;
use crate::page::{Rows, masks};

impl BatchSelection<'_> {
    /// Finds the members that the rows' paths take from a group on.
    pub(super) fn trace_current(&mut self, group: usize, depth: u32, mut rows: Rows) {
        let taken = self.words(self.batch.entry.member(depth));
        if depth == 0 {
            rows -= masks::equal(taken, 0);
        }
        for member in self.batch.groups[group].members.clone() {
            if rows.is_empty() {
                return;
            }
            let own = rows & masks::equal(taken, member.into());
            if own.is_empty() {
                continue;
            }
            rows -= own;
            let facts = &self.batch.members[member as usize];
            self.state.member(member).current |= own;
            self.state.member(facts.first_alike).any_alike_current |= own;
            self.state.old.push(Visit { group, depth, member, rows: own });
            if let Some(child) = facts.child {
                self.trace_current(child, depth + 1, own);
            }
        }
    }

    /// A limit ends the choice, which takes an agent alone.
    pub(super) fn check_limits(&mut self) {
        for Visit { depth, member, rows, .. } in self.state.old.iter().copied() {
            if let Some(end) = self.batch.entry.limit(depth)
                && self.batch.members[member as usize].has_limit
            {
                self.state.left |=
                    rows & masks::reached(self.words(layout::CLOCK), self.words(end));
            }
        }
    }

    /// Innermost first, since whether a group chooses anything depends on the holds below it.
    pub(super) fn check_holds(&mut self) {
        if !self.batch.entry.holds {
            return;
        }
        let mut pinned = Rows::NONE;
        for index in (0..self.state.old.len()).rev() {
            let visit = self.state.old[index];
            let holding = self.holding(visit) - pinned;
            let kept = match self.batch.members[visit.member as usize].child {
                Some(child) => self.choose(child, holding),
                None => holding,
            };
            self.state.broken[visit.depth as usize] |= holding - kept;
            pinned |= kept;
            let held = visit.rows & pinned;
            self.state.member(visit.member).held |= held;
            self.state.tables[visit.group].held |= held;
        }
    }

    /// The rows in which the member's hold is running, and nothing of its own has ended it.
    fn holding(&mut self, Visit { group, depth, member, rows }: Visit) -> Rows {
        let (entry, facts) = (self.batch.entry, &self.batch.members[member as usize]);
        let (Some(check), Some(end)) = (&facts.hold_check, entry.hold(depth)) else {
            return Rows::NONE;
        };
        let running =
            rows - self.state.left - masks::reached(self.words(layout::CLOCK), self.words(end));
        if running.is_empty() {
            return running;
        }
        if self.scene.plan.senses(member).count() > 1 {
            self.state.left |= running;
            return Rows::NONE;
        }
        let mut holding = running;
        if let Some(sense) = facts.sense {
            let (table, ids) = (self.scene.page.sense(sense), self.words(entry.target_id(0)));
            let items = &mut self.state.tables[group].items;
            holding = running.filter(|row| {
                let found = table.list(row).find(ids[row]);
                items[row] = table.span(row).start as u32 + found.unwrap_or(0);
                found.is_some()
            });
            self.machine.aim(items);
        }
        if let [until, arguments @ ..] = self.compute(check, holding) {
            holding -= masks::nonzero(self.output(*until));
            arguments.iter().for_each(|part| holding -= masks::not_finite(self.output(*part)));
        }
        self.state.broken[depth as usize] |= running - holding;
        holding
    }
}
