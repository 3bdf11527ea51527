//! The rows' current paths, and the limits and holds on them.

use super::{BatchSelection, Visit};
use crate::eval::Scene;
use crate::layout;
use crate::page::{Rows, masks};
use crate::tape::Routine;

impl<'a> BatchSelection<'a> {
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

    /// So does anything that ends a job's stage, or has it find a target by id.
    pub(super) fn check_stages(&mut self) {
        if !self.batch.entry.jobs {
            return;
        }
        let (entry, clocks) = (self.batch.entry, self.words(layout::CLOCK));
        let mut due = masks::equal(self.words(entry.ticket), 0);
        for deadline in [entry.job().lasts, entry.job().timeout] {
            due |= masks::reached(clocks, self.words(deadline));
        }
        for index in 0..self.state.old.len() {
            let visit = self.state.old[index];
            let checks = &self.batch.members[visit.member as usize].stage_checks;
            if checks.is_empty() {
                continue;
            }
            let mut steady = self.aim_at_current(visit, visit.rows - due);
            for (stage, check) in (0..).zip(checks) {
                let own = steady & masks::equal(self.words(entry.job().stage), stage);
                steady -= own - self.passing(check, own);
            }
            self.state.left |= visit.rows - steady;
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
    fn holding(&mut self, visit: Visit) -> Rows {
        let Visit { depth, member, rows, .. } = visit;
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
        let sensed = self.aim_at_current(visit, running);
        let holding = self.passing(check, sensed);
        self.state.broken[depth as usize] |= running - holding;
        holding
    }

    /// Those of the rows in which the current target is sensed, where there is at most one.
    fn aim_at_current(&mut self, Visit { group, member, .. }: Visit, rows: Rows) -> Rows {
        let Some(list) = self.batch.members[member as usize].sense else { return rows };
        if self.scene.plan.senses(member).count() > 1 {
            return Rows::NONE;
        }
        let (table, ids) = (self.scene.page.sense(list), self.words(self.batch.entry.target_id(0)));
        let items = &mut self.state.tables[group].items;
        let sensed = rows.filter(|row| {
            let found = Scene { row, ..self.scene }.position(list, ids[row]);
            items[row] = table.span(row).start as u32 + found.unwrap_or(0);
            found.is_some()
        });
        self.machine.aim(items);
        sensed
    }

    /// Those of the rows in which a check's `until` is false and its arguments are finite.
    fn passing(&mut self, check: &'a Routine, mut rows: Rows) -> Rows {
        if !rows.is_empty()
            && let [until, arguments @ ..] = self.compute(check, rows)
        {
            rows -= masks::nonzero(self.output(*until));
            arguments.iter().for_each(|part| rows -= masks::not_finite(self.output(*part)));
        }
        rows
    }
}
