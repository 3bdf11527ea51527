//! An entry's current choice: taking a new one, and ending it.

use super::Actor;
use crate::decision::{Committed, Steps};
use crate::eval::Scene;
use crate::handle::{Entry, Ticket};
use crate::layout::{self, EntryLayout, Parts, Vocabulary};
use crate::plan::{MotivePlan, Path};
use crate::time::{NEVER, TICKS_PER_SECOND};
use smallvec::SmallVec;

/// What a decision would choose, with all that committing it needs.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub path: Path,
    pub targets: SmallVec<[u64; 4]>,
    pub score: f64,
    pub steps: Steps,
    pub remembers: SmallVec<[(usize, Parts); 1]>,
    /// The depths on the current path whose holds this decision found ended.
    pub broken_holds: SmallVec<[u32; 4]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Finished,
    Failed,
}

impl Scene<'_> {
    /// The members on the entry's current path.
    #[inline]
    pub fn members(&self, entry: EntryLayout) -> impl Iterator<Item = u32> {
        let members = (0..entry.depth).map(move |depth| self.word(entry.member(depth)) as u32);
        members.take_while(|member| *member != 0)
    }

    #[inline(always)]
    pub fn path(&self, entry: EntryLayout) -> Path {
        let mut path = Path::new();
        self.members(entry).for_each(|member| path.push(member));
        path
    }

    /// The ids of the targets of a path that is current.
    #[inline]
    pub fn targets(&self, entry: EntryLayout, path: &[u32]) -> impl Iterator<Item = u64> {
        let leaf = path.last().and_then(|member| self.plan.bundle(*member));
        let count = leaf.map_or(0, |leaf| leaf.binders.len() as u32);
        (0..count).map(move |target| self.word(entry.target_id(target)))
    }

    #[inline]
    pub fn is_over_limit(&self, entry: EntryLayout) -> bool {
        entry.limits
            && (0..).zip(self.members(entry)).any(|(depth, member)| {
                self.plan.motive(member).is_some_and(|motive| motive.limit.is_some())
                    && entry
                        .limit(depth)
                        .is_some_and(|end| self.word(layout::CLOCK) >= self.word(end))
            })
    }
}

impl Actor<'_> {
    #[inline]
    pub fn commit(
        &mut self,
        vocabulary: &Vocabulary,
        index: usize,
        outcome: &Outcome,
    ) -> Committed {
        let (plan, entry) = (self.plan, self.plan.entries[index].layout);
        let scene = self.view().0;
        let old = scene.path(entry);
        let leaf = |path: &[u32]| path.last().map(|member| plan.member(*member).bundle);
        let changed = leaf(&old) != leaf(&outcome.path)
            || !scene.targets(entry, &old).eq(outcome.targets.iter().copied());

        let mut committed =
            Committed { changed, ticket: self.word(entry.ticket), ended: SmallVec::new() };
        if self.page.has_pending {
            self.settle_pending(Some(&plan.entries[index].name), &mut committed);
        }
        if changed {
            if committed.ticket != 0 {
                committed.ended.push(Ticket(committed.ticket));
            }
            committed.ticket = 0;
            if !outcome.path.is_empty() {
                committed.ticket = self.word(layout::TICKETS) + 1;
                self.set_word(layout::TICKETS, committed.ticket);
                self.set_word(entry.began(), self.word(layout::CLOCK));
            }
            self.set_word(entry.ticket, committed.ticket);
        }
        if changed || outcome.path.is_empty() {
            self.aim(entry, outcome);
        }
        self.page.set_number(entry.score, self.row, outcome.score);
        for hold in outcome.broken_holds.iter().filter_map(|depth| entry.hold(*depth)) {
            self.set_word(hold, 0);
        }

        let has_moved = changed || old.iter().ne(&outcome.path);
        let mut started = SmallVec::new();
        if has_moved {
            self.replace_path(entry, &old, &outcome.path, &mut started);
            if entry.holds || entry.limits {
                self.begin_durations(entry, &old, &outcome.path, changed);
            }
        }
        for (memory, parts) in &outcome.remembers {
            self.write(&plan.layout.memories[*memory], *parts);
        }
        for motive in &started {
            self.react(vocabulary, &plan.motives[*motive].on_start, 0.0);
        }
        committed
    }

    /// Ends the entry's choice, if it has one, and throws its dice.
    pub fn end(&mut self, vocabulary: &Vocabulary, index: usize, ending: Ending) {
        let (plan, entry) = (self.plan, self.plan.entries[index].layout);
        let path = self.view().0.path(entry);
        self.machine.work = 0;
        self.set_word(entry.throws(), self.word(entry.throws()).wrapping_add(1));
        self.set_word(entry.ticket, 0);
        self.page.set_number(entry.score, self.row, 0.0);
        self.replace_path(entry, &path, &[], &mut SmallVec::new());
        if ending == Ending::Failed {
            self.start_retry(entry, &path);
        }
        for motive in plan.motives_on(&path).map(|motive| &plan.motives[motive]) {
            let effects =
                if ending == Ending::Failed { &motive.on_fail } else { &motive.on_finish };
            self.react(vocabulary, effects, 0.0);
        }
    }

    /// A limit is a finish, except that the game has yet to hear of it.
    pub fn end_at_limit(&mut self, vocabulary: &Vocabulary, index: usize) {
        let entry = &self.plan.entries[index];
        self.report_later(entry.name.clone(), Ticket(self.word(entry.layout.ticket)));
        self.end(vocabulary, index, Ending::Finished);
    }

    pub fn report_later(&mut self, entry: String, ticket: Ticket) {
        self.page.extras_mut(self.row).ended.push((entry, ticket));
        self.page.has_pending = true;
    }

    /// Drops the retries that are over, and reports this entry's ended choices. Those of an entry
    /// that has gone are reported too, since it may never be asked again.
    pub fn settle_pending(&mut self, asked: Option<&str>, committed: &mut Committed) {
        let plan = self.plan;
        self.page.expire_retries(self.row, &mut self.machine.spare_extras);
        let Some(extras) = self.page.existing_extras(self.row) else { return };
        let exists = |name: &String| plan.entry(Entry::named(name)).is_some();
        let due = extras
            .ended
            .extract_if(.., |(entry, _)| asked == Some(entry.as_str()) || !exists(entry));
        committed.ended.extend(due.map(|(_, ticket)| ticket));
    }

    /// Counts a motive onto one more path, and says whether that made it current.
    pub fn join(&mut self, motive: usize) -> bool {
        let Some(paths) = self.plan.layout.tracked[motive] else { return false };
        let before = self.page.number(paths, self.row);
        self.page.set_number(paths, self.row, before + 1.0);
        before == 0.0
    }

    /// Starts the cooldown of a motive, unless it is still on some path.
    pub fn cool(&mut self, motive: usize) {
        let plan = self.plan;
        let (Some(end), Some(duration)) =
            (plan.layout.cooldowns[motive], &plan.motives[motive].cooldown)
        else {
            return;
        };
        let scene = self.view().0;
        let is_current = match plan.layout.tracked[motive] {
            Some(paths) => scene.page.number(paths, scene.row) != 0.0,
            None => plan
                .entries
                .iter()
                .any(|entry| plan.motives_on(&scene.path(entry.layout)).any(|own| own == motive)),
        };
        if !is_current {
            let deadline = self.deadline(duration);
            self.set_word(end, deadline);
        }
    }

    pub fn hold_from_now(&mut self, motive: &MotivePlan) -> u64 {
        match &motive.hold {
            Some(Some(duration)) => self.deadline(duration).min(NEVER - 1),
            Some(None) => NEVER,
            None => 0,
        }
    }

    pub fn limit_from_now(&mut self, motive: &MotivePlan) -> u64 {
        motive.limit.as_ref().map_or(0, |duration| self.deadline(duration))
    }

    #[inline]
    fn aim(&mut self, entry: EntryLayout, outcome: &Outcome) {
        let leaf = outcome.path.last().and_then(|member| self.plan.bundle(*member));
        for target in 0..entry.targets {
            let binder = leaf.and_then(|leaf| leaf.binders.get(target as usize));
            let sense = binder.map_or(0, |binder| self.plan.graph.sense(*binder) as u64 + 1);
            self.set_word(entry.target_sense(target), sense);
            self.set_word(
                entry.target_id(target),
                outcome.targets.get(target as usize).copied().unwrap_or(0),
            );
        }
    }

    /// Adds to `started` the motives that have become current.
    #[inline]
    fn replace_path(
        &mut self,
        entry: EntryLayout,
        old: &[u32],
        new: &[u32],
        started: &mut SmallVec<[usize; 4]>,
    ) {
        let plan = self.plan;
        for depth in 0..old.len().max(new.len()) {
            self.set_word(entry.member(depth as u32), new.get(depth).copied().unwrap_or(0).into());
        }
        if !plan.tracks_motives {
            return;
        }
        started.extend(plan.motives_on(new).filter(|motive| self.join(*motive)));
        for paths in plan.motives_on(old).filter_map(|motive| plan.layout.tracked[motive]) {
            self.page.set_number(paths, self.row, self.page.number(paths, self.row) - 1.0);
        }
        plan.motives_on(old).for_each(|motive| self.cool(motive));
    }

    /// A motive that stays on the path keeps its deadlines, though a new target restarts a hold.
    fn begin_durations(&mut self, entry: EntryLayout, old: &[u32], new: &[u32], changed: bool) {
        let plan = self.plan;
        let mut deadlines = SmallVec::<[_; 8]>::new();
        for (depth, member) in (0..).zip(new) {
            let Some(motive) = plan.motive(*member) else { continue };
            let was_at =
                old.iter().position(|before| plan.member(*before).is_like(plan.member(*member)));
            let was_at = was_at.map(|depth| depth as u32);
            let is_new_target = changed && depth as usize + 1 == new.len();
            if let Some(column) = entry.hold(depth) {
                let kept = was_at.filter(|_| !is_new_target).and_then(|depth| entry.hold(depth));
                deadlines.push((
                    column,
                    match kept {
                        Some(kept) => self.word(kept),
                        None => self.hold_from_now(motive),
                    },
                ));
            }
            if let Some(column) = entry.limit(depth) {
                deadlines.push((
                    column,
                    match was_at.and_then(|depth| entry.limit(depth)) {
                        Some(kept) => self.word(kept),
                        None => self.limit_from_now(motive),
                    },
                ));
            }
        }
        deadlines.into_iter().for_each(|(column, deadline)| self.set_word(column, deadline));
    }

    fn start_retry(&mut self, entry: EntryLayout, path: &[u32]) {
        let plan = self.plan;
        let Some(leaf) = path.last().and_then(|member| plan.bundle(*member)) else { return };
        let clock = self.word(layout::CLOCK);
        let ends = leaf.motives.iter().map(|motive| match &plan.motives[*motive as usize].retry {
            Some(duration) => self.deadline(duration),
            None => clock + TICKS_PER_SECOND,
        });
        let until = ends.max().unwrap_or(clock);
        let targets = self.view().0.targets(entry, path).collect();
        let retries = self.page.retries_mut(self.row, &mut self.machine.spare_extras);
        retries.push(leaf.name.clone(), targets, until, clock);
    }
}
