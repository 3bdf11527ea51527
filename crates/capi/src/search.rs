//! Deciding in two halves, and spreading the first over frames.

use std::ffi::c_char;

use temperament::{Entry, Proposal, Search};

use crate::decisions::{LentSteps, TmtDecision, TmtStep};
use crate::names::TmtHandle;
use crate::pointers::{free, output, owned, shared, unique};
use crate::status::{TMT_STALE_PROPOSAL, TmtStatus, call, refuse};
use crate::text::{Format, TmtFormat};
use crate::world::{TmtAgent, TmtWorld};

/// What an agent would choose. Nothing has changed until it is committed.
pub struct TmtProposal {
    uncommitted: Option<Proposal>,
    steps: LentSteps,
    score: f64,
}

/// A decision that is made a slice at a time, on a snapshot of the agent.
pub struct TmtSearch(Search);

/// Works out what an agent would choose now. It changes nothing, so threads may share the world.
///
/// `*proposal` is owned: tmt_proposal_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_evaluate(
    world: *const TmtWorld,
    agent: TmtAgent,
    entry: TmtHandle,
    proposal: *mut *mut TmtProposal,
) -> TmtStatus {
    call(|| unsafe {
        let world = TmtWorld::shared(world)?;
        let proposal = output(proposal, "proposal")?;
        let made = world.inner.evaluate(agent.into(), Entry::from_bits(entry))?;
        proposal.write(owned(TmtProposal::new(made)));
        Ok(())
    })
}

/// What the agent would do, and its score.
///
/// `*steps` is lent until the proposal is freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_proposal_steps(
    proposal: *const TmtProposal,
    steps: *mut *const TmtStep,
    count: *mut usize,
    score: *mut f64,
) -> TmtStatus {
    call(|| unsafe {
        let proposal = shared(proposal, "proposal")?;
        let steps = output(steps, "steps")?;
        let count = output(count, "count")?;
        let score = output(score, "score")?;
        steps.write(proposal.steps.linked().as_ptr());
        count.write(proposal.steps.linked().len());
        score.write(proposal.score);
        Ok(())
    })
}

/// Makes a proposal its agent's choice. It is refused if, since it was begun, the program has been
/// reloaded, the agent despawned, the entry's choice changed, a target lost from sight, or a claim
/// filled up. A proposal gets one try, and is still yours to free.
///
/// `*decision` is lent until this world's next tmt_decide, tmt_commit or tmt_current.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_commit(
    world: *mut TmtWorld,
    proposal: *mut TmtProposal,
    decision: *mut *const TmtDecision,
) -> TmtStatus {
    call(|| unsafe {
        let world = TmtWorld::unique(world)?;
        let proposal = unique(proposal, "proposal")?;
        let decision = output(decision, "decision")?;
        let spent = || refuse(TMT_STALE_PROPOSAL, "this proposal was committed or refused before");
        let made = world.inner.commit(proposal.uncommitted.take().ok_or_else(spent)?)?;
        decision.write(world.one.hold(&made));
        Ok(())
    })
}

/// Frees a proposal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_proposal_free(proposal: *mut TmtProposal) {
    unsafe { free(proposal) }
}

/// Starts a decision that can be spread over frames. The world goes on meanwhile.
///
/// `*search` is owned: tmt_search_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_search_new(
    world: *const TmtWorld,
    agent: TmtAgent,
    entry: TmtHandle,
    search: *mut *mut TmtSearch,
) -> TmtStatus {
    call(|| unsafe {
        let world = TmtWorld::shared(world)?;
        let search = output(search, "search")?;
        search.write(owned(TmtSearch(world.inner.search(agent.into(), Entry::from_bits(entry))?)));
        Ok(())
    })
}

/// Examines at most this many more candidates. `*progress` runs from 0 to 1, and is exactly 1 only
/// once the search is done.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_search_run(
    search: *mut TmtSearch,
    candidates: u64,
    progress: *mut f64,
) -> TmtStatus {
    call(|| unsafe {
        let search = unique(search, "search")?;
        let progress = output(progress, "progress")?;
        search.0.run(candidates)?;
        progress.write(search.0.progress());
        Ok(())
    })
}

/// The choice among the candidates examined so far. Once the search is done, it is what tmt_evaluate
/// would have given.
///
/// `*proposal` is owned: tmt_proposal_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_search_best(
    search: *const TmtSearch,
    proposal: *mut *mut TmtProposal,
) -> TmtStatus {
    call(|| unsafe {
        let search = shared(search, "search")?;
        let proposal = output(proposal, "proposal")?;
        proposal.write(owned(TmtProposal::new(search.0.best()?)));
        Ok(())
    })
}

/// Explains the choice that the whole search makes, however far it has got.
///
/// `*explanation` is owned: tmt_text_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_search_explain(
    search: *const TmtSearch,
    format: TmtFormat,
    explanation: *mut *mut c_char,
) -> TmtStatus {
    call(|| unsafe {
        let search = shared(search, "search")?;
        let format = Format::new(format)?;
        let explanation = output(explanation, "explanation")?;
        explanation.write(format.explanation(&search.0.explain()?)?);
        Ok(())
    })
}

/// Frees a search.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_search_free(search: *mut TmtSearch) {
    unsafe { free(search) }
}

impl TmtProposal {
    fn new(proposal: Proposal) -> TmtProposal {
        let mut steps = LentSteps::default();
        steps.extend(proposal.steps());
        steps.link();
        TmtProposal { steps, score: proposal.score(), uncommitted: Some(proposal) }
    }
}
