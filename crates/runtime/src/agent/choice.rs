//! An entry's current choice: taking a new one, and ending it.

use super::{Actor, StageEnd, Taken};
use crate::decision::{Committed, Steps};
use crate::handle::{Entry, Ticket};
use crate::layout::{self, EntryLayout, Parts, Vocabulary};
use crate::plan::{Formula, MotivePlan, Wait};
use crate::time::{NEVER, TICKS_PER_SECOND};
use smallvec::SmallVec;

/// What a decision would choose, with all that committing it needs.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub taken: Taken,
    /// If it is a job: its stage, and whether it resumes from the motive's note.
    pub stage: u32,
    pub resumes: bool,
    pub score: f64,
    pub steps: Steps,
    /// The id of each item argument that may come from a memory, `argmax` or `argmin`, and whether
    /// it did.
    pub arguments: SmallVec<[(u64, bool); 1]>,
    pub remembers: SmallVec<[(usize, Parts); 1]>,
    /// The depths on the current path whose holds this decision found ended.
    pub broken_holds: SmallVec<[u32; 4]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Finished,
    Failed,
}

impl Actor<'_> {
    #[inline]
    pub fn commit(
        &mut self,
        vocabulary: &Vocabulary,
        index: usize,
        outcome: &Outcome,
    ) -> Committed {
        let (plan, entry, new) = (self.plan, self.plan.entries[index].layout, &outcome.taken);
        let old = self.view().0.taken(entry);
        let leaf = |path: &[u32]| path.last().map(|member| plan.member(*member).bundle);
        let is_other = leaf(&old.path) != leaf(&new.path) || old.targets.iter().ne(&new.targets);
        let mut committed = Committed {
            changed: is_other,
            ticket: self.word(entry.ticket),
            ended: SmallVec::new(),
        };
        let job = plan.job(&new.path).filter(|_| is_other || committed.ticket == 0);
        let reached = (is_other && plan.job(&old.path).is_some()).then(|| self.reached(entry));
        committed.changed |= job.is_some();
        if !outcome.arguments.is_empty() {
            committed.changed |= self.replace_arguments(index, outcome);
        }
        if self.page.has_pending {
            self.settle_pending(Some(&plan.entries[index].name), &mut committed);
        }
        if committed.changed {
            if committed.ticket != 0 {
                committed.ended.push(Ticket(committed.ticket));
            }
            committed.ticket = 0;
            if !new.path.is_empty() {
                committed.ticket = self.word(layout::TICKETS) + 1;
                self.set_word(layout::TICKETS, committed.ticket);
                self.set_word(entry.began(), self.word(layout::CLOCK));
            }
            self.set_word(entry.ticket, committed.ticket);
        }
        if is_other || new.path.is_empty() {
            self.aim(entry, new);
        }
        self.page.set_number(entry.score, self.row, outcome.score);
        for hold in outcome.broken_holds.iter().filter_map(|depth| entry.hold(*depth)) {
            self.set_word(hold, 0);
        }
        self.machine.entry = index;
        let has_moved = is_other || old.path.iter().ne(&new.path);
        if has_moved {
            self.replace_path(entry, &old, &new.path);
            if entry.holds || entry.limits {
                self.begin_durations(entry, &old.path, new, is_other);
            }
        }
        if let Some((_, job)) = job {
            if is_other {
                self.take_up_job(entry, outcome);
            }
            self.begin_stage(entry, job, outcome.stage, &new.targets);
        }
        if let Some(reached) = reached {
            self.leave_note(&old, reached);
        }
        for (memory, parts) in &outcome.remembers {
            self.write(&plan.layout.memories[*memory], *parts);
        }
        if has_moved && plan.reacts_to_motives {
            self.react_to_move(vocabulary, index, [&old, new], |motive| &motive.on_stop);
            self.react_to_move(vocabulary, index, [new, &old], |motive| &motive.on_start);
        }
        committed
    }

    /// What the game's `finish` and `fail` do.
    pub fn end(&mut self, vocabulary: &Vocabulary, index: usize, ending: Ending) {
        match ending {
            Ending::Finished => self.finish(vocabulary, index, StageEnd::Finished),
            Ending::Failed => self.end_choice(vocabulary, index, Some(ending), true),
        }
    }

    /// Ends the entry's choice, if it has one. With no ending, it is only interrupted.
    pub fn end_choice(
        &mut self,
        vocabulary: &Vocabulary,
        index: usize,
        ending: Option<Ending>,
        throws: bool,
    ) {
        let entry = self.plan.entries[index].layout;
        let old = self.view().0.taken(entry);
        self.machine.entry = index;
        self.machine.work = 0;
        self.set_word(entry.ticket, 0);
        self.page.set_number(entry.score, self.row, 0.0);
        self.replace_path(entry, &old, &[]);
        if ending == Some(Ending::Failed) {
            self.start_retry(&old);
        }
        if throws {
            self.throw(entry);
        }
        if self.plan.reacts_to_motives {
            ending.into_iter().for_each(|ending| self.react_to_end(vocabulary, &old, ending));
            self.react_to_move(vocabulary, index, [&old, &Taken::default()], |motive| {
                &motive.on_stop
            });
        }
    }

    pub(super) fn throw(&mut self, entry: EntryLayout) {
        self.set_word(entry.throws(), self.word(entry.throws()).wrapping_add(1));
    }

    pub fn report_later(&mut self, entry: String, ticket: Ticket) {
        // Between its stages, a job has no ticket.
        if ticket.0 != 0 {
            self.page.extras_mut(self.row).ended.push((entry, ticket));
            self.page.has_pending = true;
        }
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

    /// Counts the motives of a path onto one more, or one fewer.
    #[inline]
    pub fn count_paths(&mut self, path: &[u32], change: f64) {
        let plan = self.plan;
        for paths in plan.motives_on(path).filter_map(|motive| plan.layout.tracked[motive]) {
            self.page.set_number(paths, self.row, self.page.number(paths, self.row) + change);
        }
    }

    /// Starts the cooldowns of a motive that had these targets, unless it still does.
    pub fn cool(&mut self, index: usize, ids: &[u64]) {
        let (plan, motive) = (self.plan, &self.plan.motives[index]);
        if let (Some(end), Some(duration)) = (plan.layout.cooldowns[index], &motive.cooldown) {
            let is_current = match plan.layout.tracked[index] {
                Some(paths) => self.page.number(paths, self.row) != 0.0,
                None => self.has_motive(None, index, |_| true),
            };
            if !is_current {
                let deadline = self.deadline(duration, ids);
                self.set_word(end, deadline);
            }
        }
        if let Some(each @ (wait, _)) = &motive.cooldown_each
            && !self.has_motive(None, index, |own| own.get(wait.target) == ids.get(wait.target))
        {
            self.start_wait(each, ids);
        }
    }

    /// Whether any entry but `except` has the motive, with targets that pass the test.
    pub(super) fn has_motive(
        &mut self,
        except: Option<usize>,
        motive: usize,
        test: impl Fn(&[u64]) -> bool,
    ) -> bool {
        let (plan, scene) = (self.plan, self.view().0);
        let mut others =
            plan.entries.iter().enumerate().filter(|(index, _)| Some(*index) != except);
        others.any(|(_, entry)| {
            scene.taken(entry.layout).motives(plan).any(|own| own.0 == motive && test(own.1))
        })
    }

    pub fn hold_from_now(&mut self, motive: &MotivePlan, ids: &[u64]) -> u64 {
        match &motive.hold {
            Some(Some(duration)) => self.deadline(duration, ids).min(NEVER - 1),
            Some(None) => NEVER,
            None => 0,
        }
    }

    pub fn limit_from_now(&mut self, motive: &MotivePlan, ids: &[u64]) -> u64 {
        motive.limit.as_ref().map_or(0, |duration| self.deadline(duration, ids))
    }

    /// Says whether an argument has become another item, where either one was recalled.
    fn replace_arguments(&mut self, index: usize, outcome: &Outcome) -> bool {
        let columns = self.plan.layout.arguments[index].clone().step_by(2);
        columns.zip(&outcome.arguments).fold(false, |differs, (column, (id, is_recalled))| {
            let (before, was_recalled) = (self.word(column), self.word(column + 1) != 0);
            self.set_word(column, *id);
            self.set_word(column + 1, (*is_recalled).into());
            differs || (before != *id && (was_recalled || *is_recalled))
        })
    }

    #[inline]
    fn aim(&mut self, entry: EntryLayout, taken: &Taken) {
        let leaf = taken.path.last().and_then(|member| self.plan.bundle(*member));
        for target in 0..entry.targets {
            let list = leaf.and_then(|leaf| leaf.lists.get(target as usize));
            self.set_word(entry.target_sense(target), list.map_or(0, |list| *list as u64 + 1));
            self.set_word(
                entry.target_id(target),
                taken.targets.get(target as usize).copied().unwrap_or(0),
            );
        }
    }

    #[inline]
    fn replace_path(&mut self, entry: EntryLayout, old: &Taken, new: &[u32]) {
        let plan = self.plan;
        for depth in 0..old.path.len().max(new.len()) {
            self.set_word(entry.member(depth as u32), new.get(depth).copied().unwrap_or(0).into());
        }
        if plan.tracks_motives {
            self.count_paths(new, 1.0);
            self.count_paths(&old.path, -1.0);
            old.motives(plan).for_each(|(motive, ids)| self.cool(motive, ids));
        }
    }

    /// A motive that stays on the path keeps its deadlines, though a new target restarts a hold.
    fn begin_durations(&mut self, entry: EntryLayout, old: &[u32], new: &Taken, is_other: bool) {
        let (plan, ids) = (self.plan, &new.targets);
        let mut deadlines = SmallVec::<[_; 8]>::new();
        for (depth, member) in (0..).zip(&new.path) {
            let Some(motive) = plan.motive(*member) else { continue };
            let was_at =
                old.iter().position(|before| plan.member(*before).is_like(plan.member(*member)));
            let was_at = was_at.map(|depth| depth as u32);
            let is_new_target = is_other && depth as usize + 1 == new.path.len();
            if let Some(column) = entry.hold(depth) {
                let kept = was_at.filter(|_| !is_new_target).and_then(|depth| entry.hold(depth));
                let kept = kept.map(|kept| self.word(kept));
                deadlines.push((column, kept.unwrap_or_else(|| self.hold_from_now(motive, ids))));
            }
            if let Some(column) = entry.limit(depth) {
                let kept = was_at.and_then(|depth| entry.limit(depth)).map(|kept| self.word(kept));
                deadlines.push((column, kept.unwrap_or_else(|| self.limit_from_now(motive, ids))));
            }
        }
        deadlines.into_iter().for_each(|(column, deadline)| self.set_word(column, deadline));
    }

    fn start_retry(&mut self, failed: &Taken) {
        let plan = self.plan;
        let Some(leaf) = failed.path.last().and_then(|member| plan.bundle(*member)) else { return };
        let (clock, mut until) = (self.word(layout::CLOCK), 0);
        for step in &leaf.steps {
            let (motive, ids) =
                (&plan.motives[step.motive as usize], &failed.targets[step.targets.clone()]);
            let end = motive.retry.as_ref().map(|duration| self.deadline(duration, ids));
            until = until.max(end.unwrap_or(clock + TICKS_PER_SECOND));
            motive.retry_each.iter().for_each(|each| self.start_wait(each, ids));
        }
        let retries = self.page.retries_mut(self.row, &mut self.machine.spare_extras);
        retries.push(leaf.name.clone(), SmallVec::from_slice(&failed.targets), until, clock);
    }

    fn start_wait(&mut self, (wait, duration): &(Wait, Formula), ids: &[u64]) {
        let Some(id) = ids.get(wait.target) else { return };
        let (clock, until) = (self.word(layout::CLOCK), self.deadline(duration, ids));
        let retries = self.page.retries_mut(self.row, &mut self.machine.spare_extras);
        retries.push(wait.name.clone(), SmallVec::from_slice(&[*id]), until, clock);
    }
}
