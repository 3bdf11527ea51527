//! Deciding in two halves, a pure evaluation and a commit, and spreading the first over frames.

use super::World;
use super::events::WorldEvent;
use super::recorded::Recorded;
use crate::agent::{Actor, Next, Opening, Outcome, StageEnd};
use crate::decide::{Halt, Selection, Selector};
use crate::decision::{Decision, Step};
use crate::error::{ErrorKind, Result, fail};
use crate::eval::{Faults, Machine, Scene, Shared};
use crate::explanation::{self, EndedStage, Explanation};
use crate::handle::{Agent, Entry};
use crate::page::Page;
use crate::plan::{Path, Plan, Progress};
use crate::program::Program;
use crate::ties::Claim;

/// What an agent would choose. Nothing has changed until it is committed.
#[derive(Debug)]
pub struct Proposal {
    pub(super) basis: Basis,
    pub(super) outcome: Outcome,
    pub(super) faults: Faults,
    /// The claims that it would make, each with its limit.
    pub(super) claims: Vec<(Claim, f64)>,
}

/// A decision that is made a slice at a time, on a snapshot of the agent. The world goes on
/// meanwhile. Run to the end, it gives exactly what [`World::evaluate`] would have.
#[derive(Clone)]
pub struct Search {
    basis: Basis,
    shared: Shared,
    page: Page,
    machine: Machine,
    selector: Selector,
    is_done: bool,
    /// The most candidates that it could have to examine.
    size: f64,
}

/// What a proposal was made from.
#[derive(Clone, Debug)]
pub(super) struct Basis {
    pub program: Program,
    pub agent: Agent,
    pub plan_index: usize,
    pub entry: Entry,
    /// Which of the agent's entries that is, unless it is dormant.
    pub index: Option<usize>,
    /// The entry's ticket and path, and how far its job has got.
    pub current: (u64, Path, Progress),
    /// What becomes of that choice first.
    pub opening: Option<Opening>,
}

/// Candidates between two looks at the game's clock: some microseconds' worth.
const SLICE: u64 = 1024;

impl World {
    /// What the agent would choose now. It changes nothing, so many threads may call it at once.
    pub fn evaluate(&self, agent: Agent, entry: Entry) -> Result<Proposal> {
        let mut search = self.search(agent, entry)?;
        search.run(u64::MAX)?;
        search.propose()
    }

    /// Why the agent would choose what it would choose now. It changes nothing.
    pub fn explain(&self, agent: Agent, entry: Entry) -> Result<Explanation> {
        self.search(agent, entry)?.explain()
    }

    /// Starts a decision that can be spread over frames.
    pub fn search(&self, agent: Agent, entry: Entry) -> Result<Search> {
        let (scene, mut basis) = (self.scene(agent)?, self.basis(agent, entry)?);
        let (plan, shared) = (scene.plan, &self.shared);
        let mut page = scene.page.snapshot(scene.row, &plan.layout);
        let (mut machine, mut selector, mut size) =
            (Machine::seeing(&self.scratch.machine.ties), Selector::default(), 0.0);
        if let Some(index) = basis.index {
            let mut actor = Actor { plan, shared, page: &mut page, row: 0, machine: &mut machine };
            basis.opening = actor.due(index);
            if let Some(opening) = &mut basis.opening {
                actor.open(&self.program.0.vocabulary, index, opening, false);
                // The commit ends it for real, and counts these then.
                machine.faults.clear();
            }
            let scene = Scene { plan, shared, page: &page, row: 0 };
            Selection { scene, machine: &mut machine, selector: &mut selector }.begin(index);
            let members = plan
                .groups_below(plan.entries[index].root)
                .into_iter()
                .flat_map(|group| plan.groups[group as usize].with_fallback());
            let searched = members
                .filter_map(|member| plan.bundle(member))
                .filter(|bundle| !bundle.binders.is_empty());
            size = searched.map(|bundle| scene.candidates(bundle)).sum();
        }
        Ok(Search {
            is_done: basis.index.is_none(),
            basis,
            shared: shared.clone(),
            page,
            machine,
            selector,
            size,
        })
    }

    /// Makes a proposal the agent's choice. It is refused if, since it was begun, the program has
    /// been reloaded, the agent despawned, the entry's choice changed, a target lost from sight, or
    /// a claim filled up.
    pub fn commit(&mut self, proposal: Proposal) -> Result<Decision> {
        let Proposal { basis, outcome, faults, claims } = proposal;
        let scene = self.scene(basis.agent)?;
        if !basis.program.is(&self.program) {
            fail!(
                ErrorKind::StaleProposal,
                "the program was reloaded after this proposal was begun"
            );
        }
        let now = self.basis(basis.agent, basis.entry)?;
        if (now.index, &now.current) != (basis.index, &basis.current)
            || scene.page.plan_index != basis.plan_index
        {
            fail!(
                ErrorKind::StaleProposal,
                "agent {}'s choice changed after this proposal was begun",
                basis.agent.key.0
            );
        }
        self.check_targets(&scene, &basis, &outcome)?;
        if let Some(all) = &self.scratch.machine.ties.claims {
            let key = basis.agent.key;
            let is_full = |(claim, limit): &(Claim, f64)| {
                !all.of(key).contains(claim) && all.others(*claim, key) as f64 >= *limit
            };
            if claims.iter().any(is_full) {
                fail!(
                    ErrorKind::StaleProposal,
                    "a claim that the proposal makes has filled up since it was begun"
                );
            }
        }
        let recorded =
            self.scratch.events.is_some().then(|| Recorded::of(self, scene.plan, &basis, &outcome));
        let (mut context, page, row) = self.open(basis.agent)?;
        context.log_claims(page, row);
        let vocabulary = &context.program.vocabulary;
        let committed = match basis.index {
            None => context.decide_dormant(page, row, basis.entry),
            Some(index) => {
                let mut actor = context.actor(page, row);
                faults.into_iter().for_each(|(place, count)| actor.machine.fault(place, count));
                let ended =
                    basis.opening.and_then(|mut it| actor.open(vocabulary, index, &mut it, true));
                let mut committed = actor.commit(vocabulary, index, &outcome);
                committed.ended.extend(ended);
                context.note_claims(page, row);
                committed
            }
        };
        let decision =
            Decision { agent: basis.agent, steps: outcome.steps, score: outcome.score, committed };
        recorded.into_iter().for_each(|recorded| {
            context.log(|| WorldEvent::Decided {
                entry: basis.entry,
                decision: decision.clone(),
                proposal: Some(Box::new(recorded)),
            })
        });
        Ok(decision)
    }

    /// A job needs only some of its targets.
    fn check_targets(&self, scene: &Scene<'_>, basis: &Basis, outcome: &Outcome) -> Result<()> {
        let (plan, taken) = (scene.plan, &outcome.taken);
        let lists: Vec<usize> =
            taken.path.last().into_iter().flat_map(|leaf| plan.senses(*leaf)).collect();
        let missing = match plan.job(&taken.path) {
            Some(job) => scene.lacks(job, progress(scene, basis.index, outcome), &taken.targets),
            None => {
                (0..lists.len()).find(|at| scene.position(lists[*at], taken.targets[*at]).is_none())
            }
        };
        let Some(target) = missing else { return Ok(()) };
        let (id, sense) = (
            taken.targets[target],
            plan.layout.lists.name(&self.program.0.vocabulary, lists[target]),
        );
        fail!(ErrorKind::StaleProposal, "the proposal's target {id} is no longer among `{sense}`")
    }

    pub(super) fn basis(&self, agent: Agent, entry: Entry) -> Result<Basis> {
        let scene = self.scene(agent)?;
        let index = scene.plan.entry(entry);
        let layout = index.map(|index| scene.plan.entries[index].layout);
        if index.is_none() {
            self.names.check_dormant_entry(&scene, entry)?;
        }
        let current = layout
            .map(|layout| {
                let path = scene.path(layout);
                let progress = scene.plan.job(&path).map(|_| scene.progress(layout));
                (scene.word(layout.ticket), path, progress.unwrap_or_default())
            })
            .unwrap_or_default();
        Ok(Basis {
            program: self.program.clone(),
            agent,
            plan_index: scene.page.plan_index,
            entry,
            index,
            current,
            opening: None,
        })
    }
}

impl Basis {
    /// The stage that ends as the decision opens.
    fn ended(&self, plan: &Plan) -> Option<EndedStage> {
        let ((ticket, path, progress), Opening { end, next }) = (&self.current, self.opening?);
        let (motive, job) = plan.job(path)?;
        let (stage, why) = match next {
            Some(Next::Fault(stage)) => (stage, StageEnd::Fault),
            _ => (progress.next - u32::from(*ticket == 0), end.unwrap_or(StageEnd::Finished)),
        };
        let (motive, stage) =
            (plan.motives[motive].name.clone(), job.stages[stage as usize].name.clone());
        Some(EndedStage { motive, stage, why })
    }
}

/// How far the job of an outcome would have got.
fn progress(scene: &Scene<'_>, index: Option<usize>, outcome: &Outcome) -> Progress {
    let (plan, taken) = (scene.plan, &outcome.taken);
    let Some(((motive, _), entry)) =
        plan.job(&taken.path).zip(index.map(|it| plan.entries[it].layout))
    else {
        return Progress::default();
    };
    let current = scene.taken(entry);
    let is_current = plan.job(&current.path).is_some_and(|job| job.0 == motive)
        && current.targets == taken.targets;
    let begun = match scene.note(motive) {
        Some((noted, _)) if outcome.resumes => noted,
        _ if is_current => scene.progress(entry),
        _ => Progress::default(),
    };
    Progress { next: outcome.stage, ..begun }
}

/// The claims that a finished selection would make, each with its limit.
fn claims(selection: &mut Selection<'_>, index: usize, outcome: &Outcome) -> Vec<(Claim, f64)> {
    let (scene, mut all) = (selection.scene, Vec::new());
    outcome.taken.claims(
        scene.plan,
        progress(&scene, Some(index), outcome),
        |claim, member, step, line| {
            let picked =
                selection.selector.pick(scene.plan.member(member).group).map(|it| it.1.to_vec());
            let Some((bundle, items)) = scene.plan.bundle(member).zip(picked) else { return };
            let bundle = selection.bind(bundle, &items);
            selection.machine.compute(&bundle.detail, &scene);
            all.push((claim, selection.machine.value(bundle.steps[step].claims[line].limit)));
        },
    );
    all
}

impl Proposal {
    /// What the agent would do.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = Step<'_>> {
        self.outcome.steps.iter()
    }

    /// The score of that choice; 0 if it is to do nothing.
    pub fn score(&self) -> f64 {
        self.outcome.score
    }
}

impl Search {
    /// Examines at most this many more candidates, and says whether the search is done. Those that
    /// one guard rules out together count as at most 128.
    pub fn run(&mut self, candidates: u64) -> Result<bool> {
        if !self.is_done {
            self.selector.budget = candidates;
            let (mut selection, program) = self.selection();
            match selection.run() {
                Ok(()) => self.is_done = true,
                Err(Halt::Paused) => {}
                Err(Halt::Exhausted) => return Err(selection.over_limit().located(&program.0.ir)),
            }
        }
        Ok(self.is_done)
    }

    /// Runs short slices for as long as `has_time` says, and says whether the search is done. It
    /// always runs one, so it gets there however slow the frame.
    pub fn run_while(&mut self, mut has_time: impl FnMut() -> bool) -> Result<bool> {
        while !self.run(SLICE)? && has_time() {}
        Ok(self.is_done)
    }

    /// The share of the candidates that have been examined or ruled out: 1 only once it is done.
    pub fn progress(&self) -> f64 {
        let share = self.selector.examined() / self.size;
        match share {
            _ if self.is_done => 1.0,
            _ if share.is_nan() => 0.0,
            _ => crate::math::min(share, 1.0 - f64::EPSILON),
        }
    }

    /// The choice among the candidates examined so far. Once the search is done, it is final.
    pub fn best(&self) -> Result<Proposal> {
        self.clone().propose()
    }

    /// Explains the choice that the whole search makes, however far it has got.
    pub fn explain(&self) -> Result<Explanation> {
        let mut search = self.clone();
        search.run(u64::MAX)?;
        let outcome = search.clone().propose()?.outcome;
        search.selector.budget = u64::MAX;
        let has_entry = search.basis.index.is_some();
        let ended = search.basis.ended(&search.basis.program.0.plans[search.page.plan_index]);
        let (selection, program) = search.selection();
        Ok(Explanation {
            ended,
            ..explanation::explain(&program.0, selection, has_entry.then_some(&outcome))
        })
    }

    fn propose(mut self) -> Result<Proposal> {
        let (mut outcome, mut made) = (Outcome::default(), Vec::new());
        if let Some(index) = self.basis.index {
            self.selector.settle = true;
            let (mut selection, program) = self.selection();
            let concluded = selection
                .run()
                .and_then(|()| selection.conclude(&program.0.vocabulary, &mut outcome));
            concluded.map_err(|_| selection.over_limit().located(&program.0.ir))?;
            made = claims(&mut selection, index, &outcome);
        }
        Ok(Proposal { basis: self.basis, outcome, faults: self.machine.faults, claims: made })
    }

    fn selection(&mut self) -> (Selection<'_>, &Program) {
        let program = &self.basis.program;
        let scene = Scene {
            plan: &program.0.plans[self.page.plan_index],
            shared: &self.shared,
            page: &self.page,
            row: 0,
        };
        (Selection { scene, machine: &mut self.machine, selector: &mut self.selector }, program)
    }
}

impl std::fmt::Debug for Search {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Search")
            .field("agent", &self.basis.agent)
            .field("progress", &self.progress())
            .finish_non_exhaustive()
    }
}
