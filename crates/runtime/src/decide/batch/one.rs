//! The batch of a single agent, for an entry whose members are all plain.

use super::outline::{Offer, Order};
use super::running_best::{RunningBest, UNAVAILABLE, Way, next_ticket, suspicion};
use super::{BatchPlan, ROOT};
use crate::decide::GroupSettings;
use crate::decision::{Committed, Decision, Steps};
use crate::eval::{Machine, Scene, Shared};
use crate::handle::Ticket;
use crate::layout;
use crate::page::Page;
use crate::plan::Plan;
use smallvec::SmallVec;

impl BatchPlan {
    /// It changes nothing if it gives `None`.
    #[inline]
    pub fn run_one(
        &self,
        plan: &Plan,
        shared: &Shared,
        page: &mut Page,
        row: usize,
        machine: &mut Machine,
    ) -> Option<Decision> {
        let is_watchful = !self.is_quiet || page.has_pending;
        if !self.is_flat || (is_watchful && self.is_scalar_only(page, row)) {
            return None;
        }
        let (entry, old) = (self.entry, page.word(self.entry.member(0), row));
        let (member, score) = self.select_one(&Scene { plan, shared, page, row }, old, machine)?;
        if is_watchful && self.has_consequences([[old, member]].into_iter(), false) {
            return None;
        }

        let before = page.word(entry.ticket, row);
        let (ticket, issued) = next_ticket(old, member, before, page.word(layout::TICKETS, row));
        page.set_word(entry.member(0), row, member);
        page.set_word(entry.ticket, row, ticket);
        page.set_word(layout::TICKETS, row, issued);
        page.set_number(entry.score, row, score);
        let changed = ticket != before;
        if changed {
            page.set_word(entry.began(), row, page.word(layout::CLOCK, row));
        }
        let ended =
            SmallVec::from_buf_and_len([Ticket(before); 2], (changed & (before != 0)).into());
        Some(Decision {
            agent: page.agents[row],
            steps: Steps::plain(self.members[member as usize].action),
            score,
            committed: Committed { changed, ticket, ended },
        })
    }

    #[inline]
    fn select_one(&self, scene: &Scene<'_>, old: u64, machine: &mut Machine) -> Option<(u64, f64)> {
        let group = &self.groups[ROOT];
        let way = match (&group.order, group.members.as_slice()) {
            _ if self.computes_arguments => return None,
            (Order::Best, [Offer::Plain(..)]) => Way::ByScore,
            (Order::First, [Offer::Plain(..)]) => Way::IfFirst,
            _ => return None,
        };
        machine.entry = self.index;
        machine.enter(scene);
        machine.compute(&group.settings, scene);
        let (settings, checks) = group.settings.outputs().split_first_chunk::<3>()?;
        if checks.iter().any(|check| machine.value(*check) != 0.0) {
            return None;
        }
        let [inertia, margin, floor] = settings.map(|setting| machine.value(setting));
        let taste = GroupSettings { inertia, margin, floor };
        let current = if group.favours.is_empty() { 0 } else { old };

        let mut contest = |offer: &Offer, bar: f64| {
            let Offer::Plain(members, routine) = offer else { return None };
            machine.compute(routine, scene);
            let (mut best, mut suspected) = (RunningBest { member: 0, bar, own: UNAVAILABLE }, 0);
            for (member, [gate, score]) in members.clone().zip(routine.outputs().as_chunks().0) {
                let (gate, score) = (machine.value(*gate), machine.value(*score));
                best = best.challenged(member.into(), way, current, gate, score);
                suspected |= suspicion(gate, score);
            }
            let winner = best.settled(way, current, taste, bar);
            (suspected >> 63 == 0).then_some((winner.member, winner.score))
        };
        match (contest(&group.members[0], floor)?, &group.fallback) {
            ((0, _), Some(fallback)) => contest(fallback, f64::NEG_INFINITY),
            (pick, _) => Some(pick),
        }
    }
}
