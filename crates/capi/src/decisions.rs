//! Deciding for one agent or a crowd, and ending choices.

use std::ffi::{CString, c_char};
use std::ptr::null;

use temperament::inspect::{Choice, StageEnd};
use temperament::{Agent, Decision, Decisions, Entry, Step, Ticket};

use crate::names::TmtHandle;
use crate::pointers::output;
use crate::status::{TmtStatus, call};
use crate::text::{Format, TmtFormat, c_string};
use crate::values::TmtValue;
use crate::world::{TmtAgent, TmtWorld};

/// An action to carry out.
#[repr(C)]
pub struct TmtStep {
    /// Compare it with the handles of TMT_KIND_ACTION.
    pub action: TmtHandle,
    /// Its arguments, evaluated afresh at every decision. Lent for as long as the step is.
    pub args: *const TmtValue,
    /// How many it has.
    pub arg_count: usize,
}

/// What an agent chose. Its pointers are lent for as long as it is.
#[repr(C)]
pub struct TmtDecision {
    /// Whose decision it is.
    pub agent: TmtAgent,
    /// The first step's action; 0 if nothing was chosen.
    pub action: TmtHandle,
    /// What to pass to tmt_finish or tmt_fail; 0 if nothing was chosen.
    pub ticket: u64,
    /// The score of the chosen motive or sequence, without inertia.
    pub score: f64,
    /// What to do, in order.
    pub steps: *const TmtStep,
    /// How many steps there are.
    pub step_count: usize,
    /// The tickets of earlier choices that are over, though the game didn't end them.
    pub ended: *const u64,
    /// How many have ended.
    pub ended_count: usize,
    /// Null, unless this agent of a crowd passed the work limit or is stale. Then this is the
    /// message, the agent keeps its choice, and the other members but `agent` are empty.
    pub error: *const c_char,
    /// Whether the motive or its targets differ from those of the entry's choice until now.
    pub changed: bool,
}

/// Why a job's stage ended.
pub type TmtStageEnd = u32;
/// None has: the job has just begun, or been resumed.
pub const TMT_STAGE_NONE: TmtStageEnd = 0;
/// The game finished it.
pub const TMT_STAGE_FINISHED: TmtStageEnd = 1;
/// Its `until` came true.
pub const TMT_STAGE_UNTIL: TmtStageEnd = 2;
/// It went on for as long as its `lasts`.
pub const TMT_STAGE_LASTED: TmtStageEnd = 3;
/// Its `timeout` ran out.
pub const TMT_STAGE_TIMEOUT: TmtStageEnd = 4;
/// The motive's `limit` ran out.
pub const TMT_STAGE_LIMIT: TmtStageEnd = 5;
/// An argument was NaN, infinite or `nothing`.
pub const TMT_STAGE_FAULT: TmtStageEnd = 6;

/// Where a job has got to.
#[repr(C)]
pub struct TmtStage {
    /// The present stage's place among those written, from 0.
    pub index: u32,
    /// How many stages the job has; 0 if there is no present stage.
    pub count: u32,
    /// Why the stage before it ended.
    pub after: TmtStageEnd,
}

/// Decides one of an agent's entries, usually TMT_DEFAULT_ENTRY.
///
/// `*decision` is lent until this world's next tmt_decide, tmt_commit or tmt_current.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_decide(
    world: *mut TmtWorld,
    agent: TmtAgent,
    entry: TmtHandle,
    decision: *mut *const TmtDecision,
) -> TmtStatus {
    call(|| unsafe {
        let world = TmtWorld::unique(world)?;
        let decision = output(decision, "decision")?;
        let made = world.inner.decide_in(agent.into(), Entry::from_bits(entry))?;
        decision.write(world.one.hold(&made));
        Ok(())
    })
}

/// Decides an entry for every agent that has it, as each would alone, but much faster. The decisions
/// come in no promised order.
///
/// `*decisions` is lent until this world's next tmt_decide_all or tmt_decide_some.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_decide_all(
    world: *mut TmtWorld,
    entry: TmtHandle,
    decisions: *mut *const TmtDecision,
    count: *mut usize,
) -> TmtStatus {
    call(|| unsafe {
        let world = TmtWorld::unique(world)?;
        let decisions = output(decisions, "decisions")?;
        let count = output(count, "count")?;
        world.inner.decide_all(Entry::from_bits(entry), &mut world.decided)?;
        let held = world.buffers.decisions.hold_all(&world.decided);
        decisions.write(held.as_ptr());
        count.write(held.len());
        Ok(())
    })
}

/// Like tmt_decide_all, for these agents only, such as those near the player. An agent that is
/// listed twice decides once.
///
/// `*decisions` is lent until this world's next tmt_decide_all or tmt_decide_some.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_decide_some(
    world: *mut TmtWorld,
    agents: *const TmtAgent,
    agent_count: usize,
    entry: TmtHandle,
    decisions: *mut *const TmtDecision,
    count: *mut usize,
) -> TmtStatus {
    call(|| unsafe {
        let TmtWorld { inner, buffers, decided, .. } = TmtWorld::unique(world)?;
        let decisions = output(decisions, "decisions")?;
        let count = output(count, "count")?;
        inner.decide_some(
            buffers.agents(agents, agent_count)?,
            Entry::from_bits(entry),
            decided,
        )?;
        let held = buffers.decisions.hold_all(decided);
        decisions.write(held.as_ptr());
        count.write(held.len());
        Ok(())
    })
}

/// Reads an entry's current choice, so that a game can start its animation again after a load. The
/// decision's `ticket` is 0 if there is none. `*age` is the seconds since it was first chosen.
///
/// `*decision` is lent until this world's next tmt_decide, tmt_commit or tmt_current.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_current(
    world: *mut TmtWorld,
    agent: TmtAgent,
    entry: TmtHandle,
    decision: *mut *const TmtDecision,
    age: *mut f64,
) -> TmtStatus {
    call(|| unsafe {
        let world = TmtWorld::unique(world)?;
        let decision = output(decision, "decision")?;
        let age = output(age, "age")?;
        let choice = world.inner.current(agent.into(), Entry::from_bits(entry))?;
        decision.write(world.one.hold_current(agent.into(), choice.as_ref()));
        age.write(choice.map_or(0.0, |choice| choice.age));
        Ok(())
    })
}

/// Reads the stage of an entry's current choice. Its `count` is 0 if that is no job, or if the game
/// has finished a stage and the entry hasn't decided since.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_stage(
    world: *const TmtWorld,
    agent: TmtAgent,
    entry: TmtHandle,
    stage: *mut TmtStage,
) -> TmtStatus {
    call(|| unsafe {
        let world = &TmtWorld::shared(world)?.inner;
        let stage = output(stage, "stage")?;
        let choice = world.current(agent.into(), Entry::from_bits(entry))?;
        stage.write(match choice.and_then(|choice| choice.stage) {
            Some(it) => TmtStage {
                index: it.index as u32,
                count: it.count as u32,
                after: stage_end(it.after),
            },
            None => TmtStage { index: 0, count: 0, after: TMT_STAGE_NONE },
        });
        Ok(())
    })
}

fn stage_end(end: Option<StageEnd>) -> TmtStageEnd {
    match end {
        Some(StageEnd::Finished) => TMT_STAGE_FINISHED,
        Some(StageEnd::Until) => TMT_STAGE_UNTIL,
        Some(StageEnd::Lasted) => TMT_STAGE_LASTED,
        Some(StageEnd::Timeout) => TMT_STAGE_TIMEOUT,
        Some(StageEnd::Limit) => TMT_STAGE_LIMIT,
        Some(StageEnd::Fault) => TMT_STAGE_FAULT,
        _ => TMT_STAGE_NONE,
    }
}

/// Says why the agent would choose what it would choose now. It changes nothing.
///
/// `*explanation` is owned: tmt_text_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_explain(
    world: *const TmtWorld,
    agent: TmtAgent,
    entry: TmtHandle,
    format: TmtFormat,
    explanation: *mut *mut c_char,
) -> TmtStatus {
    call(|| unsafe {
        let world = &TmtWorld::shared(world)?.inner;
        let format = Format::new(format)?;
        let explanation = output(explanation, "explanation")?;
        let why = world.explain(agent.into(), Entry::from_bits(entry))?;
        explanation.write(format.explanation(&why)?);
        Ok(())
    })
}

/// Reports that a choice has been carried out. A stale ticket is ignored, and `*was_current` is false.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_finish(
    world: *mut TmtWorld,
    agent: TmtAgent,
    ticket: u64,
    was_current: *mut bool,
) -> TmtStatus {
    call(|| unsafe {
        let world = TmtWorld::unique(world)?;
        let was_current = output(was_current, "was_current")?;
        was_current.write(world.inner.finish(agent.into(), Ticket(ticket))?);
        Ok(())
    })
}

/// Like tmt_finish, for a choice that couldn't be carried out. Its candidate goes into retry.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_fail(
    world: *mut TmtWorld,
    agent: TmtAgent,
    ticket: u64,
    was_current: *mut bool,
) -> TmtStatus {
    call(|| unsafe {
        let world = TmtWorld::unique(world)?;
        let was_current = output(was_current, "was_current")?;
        was_current.write(world.inner.fail(agent.into(), Ticket(ticket))?);
        Ok(())
    })
}

/// Finishes whatever an entry has chosen. With no current choice, it only throws the dice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_finish_in(
    world: *mut TmtWorld,
    agent: TmtAgent,
    entry: TmtHandle,
) -> TmtStatus {
    call(|| {
        let world = &mut unsafe { TmtWorld::unique(world) }?.inner;
        Ok(world.finish_in(agent.into(), Entry::from_bits(entry))?)
    })
}

/// Fails whatever an entry has chosen. With no current choice, it only throws the dice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tmt_fail_in(
    world: *mut TmtWorld,
    agent: TmtAgent,
    entry: TmtHandle,
) -> TmtStatus {
    call(|| {
        let world = &mut unsafe { TmtWorld::unique(world) }?.inner;
        Ok(world.fail_in(agent.into(), Entry::from_bits(entry))?)
    })
}

/// Decisions laid out for C. The memory is reused from one call to the next.
#[derive(Default)]
pub(crate) struct Lent {
    decisions: Vec<TmtDecision>,
    steps: LentSteps,
    ended: Vec<u64>,
    errors: Vec<CString>,
}

#[derive(Default)]
pub(crate) struct LentSteps {
    steps: Vec<TmtStep>,
    args: Vec<TmtValue>,
}

impl Lent {
    pub(crate) fn hold(&mut self, made: &Decision) -> *const TmtDecision {
        self.clear();
        let outcome = (made.ticket(), made.score(), made.changed());
        self.push(made.agent(), made.steps(), made.ended(), outcome);
        self.link().as_ptr()
    }

    fn hold_current(&mut self, agent: Agent, choice: Option<&Choice>) -> *const TmtDecision {
        self.clear();
        match choice {
            Some(it) => self.push(agent, it.steps(), &[], (Some(it.ticket), it.score, false)),
            None => self.push_nothing(agent),
        };
        self.link().as_ptr()
    }

    pub(crate) fn hold_all(&mut self, crowd: &Decisions) -> &[TmtDecision] {
        self.clear();
        for made in crowd.iter() {
            let outcome = (made.ticket(), made.score(), made.changed());
            self.push(made.agent(), made.steps(), made.ended(), outcome);
        }
        self.errors.extend(crowd.errors().iter().map(|(_, error)| c_string(error.to_string())));
        for (index, (agent, _)) in crowd.errors().iter().enumerate() {
            let error = self.errors[index].as_ptr();
            self.push_nothing(*agent).error = error;
        }
        self.link()
    }

    fn clear(&mut self) {
        self.decisions.clear();
        self.steps.steps.clear();
        self.steps.args.clear();
        self.ended.clear();
        self.errors.clear();
    }

    #[inline]
    fn push<'a>(
        &mut self,
        agent: Agent,
        steps: impl ExactSizeIterator<Item = Step<'a>>,
        ended: &[Ticket],
        (ticket, score, changed): (Option<Ticket>, f64, bool),
    ) -> &mut TmtDecision {
        let first = self.steps.steps.len();
        let step_count = steps.len();
        self.steps.extend(steps);
        self.ended.extend(ended.iter().map(|ticket| ticket.0));
        let index = self.decisions.len();
        self.decisions.push(TmtDecision {
            agent: agent.into(),
            action: self.steps.steps.get(first).map_or(0, |step| step.action),
            ticket: ticket.map_or(0, |ticket| ticket.0),
            score,
            steps: null(),
            step_count,
            ended: null(),
            ended_count: ended.len(),
            error: null(),
            changed,
        });
        &mut self.decisions[index]
    }

    fn push_nothing(&mut self, agent: Agent) -> &mut TmtDecision {
        self.push(agent, [].into_iter(), &[], (None, 0.0, false))
    }

    /// Fills in the pointers, now that the vectors have stopped moving.
    fn link(&mut self) -> &[TmtDecision] {
        let mut steps = self.steps.link().as_ptr();
        let mut ended = self.ended.as_ptr();
        for decision in &mut self.decisions {
            decision.steps = steps;
            decision.ended = ended;
            steps = steps.wrapping_add(decision.step_count);
            ended = ended.wrapping_add(decision.ended_count);
        }
        &self.decisions
    }
}

impl LentSteps {
    #[inline]
    pub(crate) fn extend<'a>(&mut self, steps: impl Iterator<Item = Step<'a>>) {
        for Step { action, args, .. } in steps {
            let step = TmtStep { action: action.to_bits(), args: null(), arg_count: args.len() };
            self.steps.push(step);
            self.args.extend(args.iter().map(|arg| TmtValue::from(*arg)));
        }
    }

    pub(crate) fn link(&mut self) -> &[TmtStep] {
        let mut args = self.args.as_ptr();
        for step in &mut self.steps {
            step.args = args;
            args = args.wrapping_add(step.arg_count);
        }
        &self.steps
    }

    pub(crate) fn linked(&self) -> &[TmtStep] {
        &self.steps
    }
}
