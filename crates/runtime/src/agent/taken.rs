//! Reads an agent's current choices.

use crate::eval::Scene;
use crate::layout::{self, EntryLayout};
use crate::plan::{JobPlan, Path, Plan, Progress};
use crate::ties::Claim;
use smallvec::SmallVec;

pub type Ids = SmallVec<[u64; 4]>;

/// A path, and the ids of its last member's targets.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Taken {
    pub path: Path,
    pub targets: Ids,
}

impl Taken {
    /// Each motive on it with its own targets, outermost first and then step by step.
    #[inline]
    pub fn motives<'a>(
        &'a self,
        plan: &'a Plan,
    ) -> impl Iterator<Item = (usize, &'a [u64])> + Clone {
        let steps =
            self.path.iter().filter_map(|member| plan.bundle(*member)).flat_map(|it| &it.steps);
        steps.map(|step| {
            (step.motive as usize, self.targets.get(step.targets.clone()).unwrap_or_default())
        })
    }

    /// The claims that it makes. `progress` is its job's, if it has one.
    pub fn claims(
        &self,
        plan: &Plan,
        progress: Progress,
        mut each: impl FnMut(Claim, u32, usize, usize),
    ) {
        let job = plan.job(&self.path);
        let remains =
            |stage| job.is_some_and(|(_, job)| job.remaining(progress).any(|own| own.0 == stage));
        for (member, bundle) in self.path.iter().filter_map(|it| Some((*it, plan.bundle(*it)?))) {
            for (position, step) in bundle.steps.iter().enumerate() {
                for (index, claim) in
                    step.claims.iter().enumerate().filter(|it| it.1.stage.is_none_or(remains))
                {
                    each(claim.of(&self.targets[step.targets.clone()]), member, position, index);
                }
            }
        }
    }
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
        let count = leaf.map_or(0, |leaf| leaf.lists.len() as u32);
        (0..count).map(move |target| self.word(entry.target_id(target)))
    }

    #[inline(always)]
    pub fn taken(&self, entry: EntryLayout) -> Taken {
        let (path, mut targets) = (self.path(entry), Ids::new());
        self.targets(entry, &path).for_each(|id| targets.push(id));
        Taken { path, targets }
    }

    #[inline]
    pub fn is_over_limit(&self, entry: EntryLayout) -> bool {
        entry.limits
            && (0..).zip(self.members(entry)).any(|(depth, member)| {
                self.plan.motive(member).is_some_and(|motive| motive.limit.is_some())
                    && entry.limit(depth).is_some_and(|end| self.has_reached(end))
            })
    }

    /// Whether the deadline in a word has come.
    #[inline]
    pub fn has_reached(&self, deadline: u32) -> bool {
        self.word(layout::CLOCK) >= self.word(deadline)
    }

    /// How far the entry's job has got.
    pub fn progress(&self, entry: EntryLayout) -> Progress {
        if !entry.jobs {
            return Progress::default();
        }
        let [stage, resumed] =
            [entry.job().stage, entry.job().resumed].map(|it| self.word(it) as u32);
        let is_done =
            self.word(entry.ticket) == 0 && self.word(entry.job().began) != crate::time::NEVER;
        Progress { next: stage + u32::from(is_done), resumed }
    }

    /// Where a job's live note says to resume, and with which targets.
    pub fn note(&self, motive: usize) -> Option<(Progress, Ids)> {
        let note = self.plan.layout.notes[motive].filter(|note| !self.has_reached(note.end))?;
        let progress = Progress { next: 0, resumed: self.word(note.stage) as u32 };
        Some((progress, note.targets().map(|word| self.word(word)).collect()))
    }

    /// The first target that a job needs and doesn't sense.
    pub fn lacks(
        &self,
        (motive, job): (usize, &JobPlan),
        progress: Progress,
        ids: &[u64],
    ) -> Option<usize> {
        let (needs, lists) = (job.needs(progress), &self.plan.bundles[motive].lists);
        (0..ids.len())
            .find(|at| needs >> at & 1 == 1 && self.position(lists[*at], ids[*at]).is_none())
    }

    /// All the claims that it has, sorted, each once.
    pub fn claims(&self) -> SmallVec<[Claim; 4]> {
        let mut all = SmallVec::new();
        for entry in self.plan.entries.iter().map(|entry| entry.layout) {
            self.taken(entry)
                .claims(self.plan, self.progress(entry), |claim, _, _, _| all.push(claim));
        }
        all.sort_unstable();
        all.dedup();
        all
    }
}
