//! A job's stages: ending one, moving to the next, and the note that an interrupted job leaves.
//!
//! A job that has no ticket is between stages. Its stage is the one that is done until a decision
//! opens, and then the next, which is marked as not yet begun until the decision keeps it.

use super::{Actor, Ending, Outcome, Taken};
use crate::handle::Ticket;
use crate::layout::{self, EntryLayout, Vocabulary};
use crate::plan::{JobPlan, Progress};
use crate::time::NEVER;
use serde::{Deserialize, Serialize};

/// Why a job's stage ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StageEnd {
    /// The game finished it.
    Finished,
    /// Its `until` came true.
    Until,
    /// It went on for as long as it `lasts`.
    Lasted,
    /// Its `timeout` came, which failed the job.
    Timeout,
    /// A motive's `limit` came, which finished the choice.
    Limit,
    /// An argument faulted as the job came to it, which failed the job.
    Fault,
}

/// What a decision does to the current choice before anything is chosen. A proposal keeps it, so
/// that committing does the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Opening {
    pub end: Option<StageEnd>,
    pub next: Option<Next>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Next {
    Stage(u32),
    /// This stage's argument faults.
    Fault(u32),
    Finish,
}

impl StageEnd {
    /// As a word holds it, where 0 is none.
    pub(crate) fn word(end: Option<StageEnd>) -> u64 {
        end.map_or(0, |end| end as u64 + 1)
    }

    pub(crate) fn from_word(word: u64) -> Option<StageEnd> {
        use StageEnd::*;
        [Finished, Until, Lasted, Timeout, Limit, Fault]
            .into_iter()
            .find(|it| *it as u64 + 1 == word)
    }
}

impl std::fmt::Display for StageEnd {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            StageEnd::Finished => "the game finished it",
            StageEnd::Until => "its `until` came true",
            StageEnd::Lasted => "it lasted its time",
            StageEnd::Timeout => "it timed out",
            StageEnd::Limit => "a `limit` was reached",
            StageEnd::Fault => "an argument faulted",
        })
    }
}

impl Actor<'_> {
    /// What ends as the entry's decision opens, if [`Actor::open`] has anything to do.
    #[inline]
    pub fn due(&mut self, index: usize) -> Option<Opening> {
        let entry = self.plan.entries[index].layout;
        if self.view().0.is_over_limit(entry) {
            return Some(Opening { end: Some(StageEnd::Limit), next: None });
        }
        if entry.jobs { self.stage_due(index) } else { None }
    }

    /// Carries out an opening, and gives the ticket that it ends. Unless it `is_settled`, the job's
    /// next stage is found here.
    pub fn open(
        &mut self,
        vocabulary: &Vocabulary,
        index: usize,
        opening: &mut Opening,
        is_settled: bool,
    ) -> Option<Ticket> {
        let (plan, entry) = (self.plan, self.plan.entries[index].layout);
        let ticket = self.word(entry.ticket);
        match opening.end {
            None => {}
            Some(StageEnd::Limit) => {
                self.end_choice(vocabulary, index, Some(Ending::Finished), true)
            }
            Some(StageEnd::Timeout | StageEnd::Fault) => {
                self.end_choice(vocabulary, index, Some(Ending::Failed), true)
            }
            Some(end) => self.finish(vocabulary, index, end),
        }
        let taken = self.view().0.taken(entry);
        if let (Some(job), 0) = (plan.job(&taken.path), self.word(entry.ticket)) {
            self.machine.entry = index;
            if !is_settled {
                opening.next = Some(self.next_stage(entry, job, &taken.targets));
            }
            match opening.next {
                Some(Next::Stage(stage)) if (stage as usize) < job.1.stages.len() => {
                    self.set_word(entry.job().stage, stage.into());
                    self.set_word(entry.job().began, NEVER);
                }
                Some(Next::Fault(stage)) => {
                    let place = self.faulty_argument(job.0, stage, &taken.targets);
                    place.into_iter().for_each(|place| self.machine.fault(place, 1));
                    self.end_choice(vocabulary, index, Some(Ending::Failed), false);
                }
                Some(Next::Finish) => {
                    self.end_choice(vocabulary, index, Some(Ending::Finished), false)
                }
                Some(Next::Stage(_)) | None => {}
            }
        }
        (ticket != 0 && opening.end.is_some()).then_some(Ticket(ticket))
    }

    /// Finishes the entry's stage, or its whole choice if that isn't a job or has no stage left.
    pub fn finish(&mut self, vocabulary: &Vocabulary, index: usize, why: StageEnd) {
        let (plan, entry) = (self.plan, self.plan.entries[index].layout);
        let taken = self.view().0.taken(entry);
        let Some((_, job)) = plan.job(&taken.path) else {
            return self.end_choice(vocabulary, index, Some(Ending::Finished), true);
        };
        if self.word(entry.ticket) != 0 {
            let stage = self.word(entry.job().stage) as usize;
            self.machine.entry = index;
            self.machine.work = 0;
            self.react_for(vocabulary, &job.stages[stage].effects, &taken.targets);
            if stage + 1 == job.stages.len() {
                return self.end_choice(vocabulary, index, Some(Ending::Finished), true);
            }
            self.set_word(entry.ticket, 0);
            self.set_word(entry.job().after, StageEnd::word(Some(why)));
        }
        self.throw(entry);
    }

    /// Makes a job that is newly chosen start or resume. It uses up the motive's note.
    pub(super) fn take_up_job(&mut self, entry: EntryLayout, outcome: &Outcome) {
        let Some((motive, _)) = self.plan.job(&outcome.taken.path) else { return };
        let (words, note) = (entry.job(), self.plan.layout.notes[motive]);
        let noted =
            note.filter(|_| outcome.resumes).map(|it| [self.word(it.stage), self.word(it.spent)]);
        let [resumed, spent] = noted.unwrap_or_default();
        self.set_word(words.resumed, resumed);
        self.set_word(words.spent, spent);
        self.set_word(words.after, 0);
        note.into_iter().for_each(|note| self.set_word(note.end, 0));
    }

    pub(super) fn begin_stage(
        &mut self,
        entry: EntryLayout,
        job: &JobPlan,
        stage: u32,
        ids: &[u64],
    ) {
        self.set_word(entry.job().stage, stage.into());
        self.set_word(entry.job().began, self.word(layout::CLOCK));
        let [lasts, timeout] = self.stage_deadlines(entry, job, ids);
        self.set_word(entry.job().lasts, lasts);
        self.set_word(entry.job().timeout, timeout);
    }

    /// When the present stage's `lasts` and `timeout` would come, if they began now.
    pub fn stage_deadlines(&mut self, entry: EntryLayout, job: &JobPlan, ids: &[u64]) -> [u64; 2] {
        let stage = &job.stages[self.word(entry.job().stage) as usize];
        let durations = [(&stage.lasts, self.spent_before(entry)), (&stage.timeout, 0)];
        durations.map(|(duration, spent)| {
            duration
                .as_ref()
                .map_or(NEVER, |it| self.deadline(it, ids).min(NEVER - 1).saturating_sub(spent))
        })
    }

    /// The furthest stage that the entry's job has reached, and the ticks spent in it.
    pub(super) fn reached(&mut self, entry: EntryLayout) -> [u64; 2] {
        let (words, Progress { next, resumed }) = (entry.job(), self.view().0.progress(entry));
        if next < resumed || (next == resumed && self.word(entry.ticket) == 0) {
            return [resumed.into(), self.word(words.spent)];
        }
        let spent = match self.word(entry.ticket) {
            0 => 0,
            _ => (self.word(layout::CLOCK) - self.word(words.began))
                .saturating_add(self.spent_before(entry)),
        };
        [next.into(), spent]
    }

    pub(super) fn leave_note(&mut self, left: &Taken, [stage, spent]: [u64; 2]) {
        let plan = self.plan;
        let Some((motive, job)) =
            plan.job(&left.path).filter(|it| stage < it.1.stages.len() as u64)
        else {
            return;
        };
        let Some((note, resume)) = plan.layout.notes[motive].zip(job.resume.as_ref()) else {
            return;
        };
        let end = self.deadline(resume, &left.targets);
        let words = [end, stage, spent].into_iter().chain(left.targets.iter().copied());
        note.words().zip(words).for_each(|(column, word)| self.set_word(column, word));
    }

    /// The ticks spent in the present stage before the job was interrupted.
    fn spent_before(&self, entry: EntryLayout) -> u64 {
        let words = entry.job();
        if self.word(words.stage) == self.word(words.resumed) { self.word(words.spent) } else { 0 }
    }

    fn stage_due(&mut self, index: usize) -> Option<Opening> {
        let (plan, entry) = (self.plan, self.plan.entries[index].layout);
        let scene = self.view().0;
        let (taken, progress) = (scene.taken(entry), scene.progress(entry));
        let job = plan.job(&taken.path)?;
        if scene.lacks(job, progress, &taken.targets).is_some() {
            return None;
        }
        if scene.word(entry.ticket) == 0 {
            return Some(Opening::default());
        }
        let [has_lasted, is_late] =
            [entry.job().lasts, entry.job().timeout].map(|it| scene.has_reached(it));
        self.machine.entry = index;
        self.machine.work = 0;
        let until = job.1.stages[progress.next as usize].until.as_ref();
        let is_reached = until.is_some_and(|until| self.value_for(until, &taken.targets) > 0.0);
        let ends = [
            (is_reached, StageEnd::Until),
            (has_lasted, StageEnd::Lasted),
            (is_late, StageEnd::Timeout),
        ];
        ends.into_iter().find(|own| own.0).map(|own| Opening { end: Some(own.1), next: None })
    }

    fn next_stage(&mut self, entry: EntryLayout, job: (usize, &JobPlan), ids: &[u64]) -> Next {
        let progress = self.view().0.progress(entry);
        self.machine.work = 0;
        let found = job.1.remaining(progress).find(|(_, stage)| {
            stage.when.as_ref().is_none_or(|when| self.value_for(when, ids) > 0.0)
        });
        match found {
            Some((stage, _)) if self.faulty_argument(job.0, stage, ids).is_some() => {
                Next::Fault(stage)
            }
            Some((stage, _)) => Next::Stage(stage),
            None => Next::Finish,
        }
    }

    fn faulty_argument(
        &mut self,
        motive: usize,
        stage: u32,
        ids: &[u64],
    ) -> Option<crate::ir::PlaceId> {
        let bundle = self.plan.bundles[motive].by_id.as_ref()?;
        let (scene, machine) = self.view();
        machine.give_ids(ids);
        machine.enter(&scene);
        machine.compute(bundle.outcomes.get(stage as usize)?, &scene);
        bundle.calls(stage).find_map(|call| machine.faulty_argument(call))
    }
}
