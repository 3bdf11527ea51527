//! Holds: which motives on the current path still keep their groups from choosing.

use super::{Flow, Selection};
use crate::layout;
use crate::plan::{GroupPlan, Rule};

/// Each set has a bit for each depth of the current path.
#[derive(Clone, Copy, Default)]
pub struct Holds {
    is_checked: bool,
    holding: u128,
    broken: u128,
    /// The groups at depths below this keep their candidates.
    pinned: usize,
}

impl Holds {
    pub fn broken(self) -> impl Iterator<Item = u32> {
        (0..u128::BITS - self.broken.leading_zeros())
            .filter(move |depth| self.broken >> depth & 1 == 1)
    }
}

impl Selection<'_> {
    pub(super) fn check_holds(&mut self) -> Flow<()> {
        let depths = 0..self.selector.current.len();
        if !self.selector.holds.is_checked {
            self.selector.holds.is_checked = true;
            depths.clone().for_each(|depth| self.check_hold(depth));
        }
        // Innermost first, since whether a group chooses anything depends on the holds below it.
        for depth in depths.rev() {
            if self.selector.holds.holding >> depth & 1 == 0 {
                continue;
            }
            let child = self.scene.plan.member(self.selector.current[depth]).child;
            if child.map_or(Ok(true), |child| self.choose(child))? {
                self.selector.holds.pinned = depth + 1;
                break;
            }
            self.selector.holds.holding &= !(1 << depth);
            self.selector.holds.broken |= 1 << depth;
        }
        self.within_limit()
    }

    /// The member that a hold keeps this group in.
    #[inline]
    pub fn held_member(&self, group: u32) -> Option<u32> {
        let mut pinned = self.selector.current[..self.selector.holds.pinned].iter().copied();
        pinned.find(|member| self.scene.plan.member(*member).group == group)
    }

    /// The member of the innermost motive that holds, and when its hold ends.
    pub fn holder(&self) -> Option<(u32, u64)> {
        let depth = self.selector.holds.pinned.checked_sub(1)?;
        Some((
            self.selector.current[depth],
            self.scene.word(self.entry().layout.hold(depth as u32)?),
        ))
    }

    pub(super) fn keep_held(&mut self, index: u32, group: &GroupPlan, member: u32) -> Flow<()> {
        let plan = self.scene.plan;
        if let Rule::First = group.rule {
            // A member that is also the fallback doesn't interrupt itself.
            let earlier = (member - group.members.start) as usize;
            self.first_of(index, earlier, |_, next| {
                let other = group.members.start + next as u32;
                (!plan.member(other).is_like(plan.member(member))).then_some(other)
            })?;
            if !self.state(index).pool.ranked.is_empty() {
                return Ok(());
            }
        }
        if let Some(child) = plan.member(member).child {
            self.choose(child)?;
        }
        let items = self.incumbent(member).unwrap_or_default();
        let score = self.scene.page.number(self.entry().layout.score, self.scene.row);
        self.state(index).pool.put(score, score, member, &items);
        Ok(())
    }

    fn check_hold(&mut self, depth: usize) {
        let (scene, member) = (self.scene, self.selector.current[depth]);
        let has_hold = scene.plan.motive(member).is_some_and(|motive| motive.hold.is_some());
        let end = self.entry().layout.hold(depth as u32).filter(|_| has_hold);
        let (Some(end), Some(bundle)) = (end, scene.plan.bundle(member)) else { return };
        if scene.word(layout::CLOCK) >= scene.word(end) {
            return;
        }
        let holds = self.incumbent(member).is_some_and(|items| {
            let bundle = self.bind(bundle, &items);
            if bundle
                .until
                .as_ref()
                .is_some_and(|until| self.machine.evaluate(until, &scene)[0] != 0.0)
            {
                return false;
            }
            let stage = if bundle.is_job() { scene.progress(self.entry().layout).next } else { 0 };
            let Some(outcome) = bundle.outcomes.get(stage as usize) else { return false };
            self.machine.compute(outcome, &scene);
            // Choosing afresh meets the same fault, and counts it.
            bundle.calls(stage).all(|call| self.machine.faulty_argument(call).is_none())
        });
        let set =
            if holds { &mut self.selector.holds.holding } else { &mut self.selector.holds.broken };
        *set |= 1 << depth;
    }
}
