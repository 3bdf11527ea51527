//! What a game reads after deciding, for one agent or for a crowd.

use crate::decide::{Arguments, BatchPlan, BatchResults};
use crate::error::Error;
use crate::eval::Machine;
use crate::handle::{Action, Agent, Ticket};
use crate::layout::Vocabulary;
use crate::plan::StepPlan;
use crate::value::Value;
use smallvec::SmallVec;
use std::ops::Range;

/// An action to carry out.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step<'a> {
    /// Compare it with the handles from [`World::action`](crate::World::action).
    pub action: Action,
    /// Its arguments, evaluated afresh at every decision.
    pub args: &'a [Value],
}

/// One agent's decision.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub(crate) agent: Agent,
    pub(crate) steps: Steps,
    pub(crate) score: f64,
    pub(crate) committed: Committed,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Committed {
    pub changed: bool,
    /// 0 when nothing was chosen.
    pub ticket: u64,
    pub ended: SmallVec<[Ticket; 2]>,
}

/// A crowd's decisions. Keep one and pass it to every call, so that its memory is reused.
#[derive(Clone, Debug, Default)]
pub struct Decisions {
    agents: Vec<Agent>,
    scores: Vec<f64>,
    tickets: Vec<u64>,
    /// The ticket before this decision. It has ended if it differs.
    before: Vec<Ticket>,
    /// For each agent, one of `shapes`. Agents with the same plain action share one.
    shape: Vec<u32>,
    shapes: Vec<Shape>,
    actions: Vec<(Action, u32)>,
    args: Vec<Value>,
    /// Each agent's target, as far as the last whose shape needs it.
    targets: Vec<Value>,
    ended: Vec<Ticket>,
    errors: Vec<(Agent, Error)>,
}

/// One of a crowd's [`Decisions`].
#[derive(Clone, Copy)]
pub struct DecisionRef<'a> {
    all: &'a Decisions,
    agent: &'a Agent,
    shape: &'a Shape,
    row: usize,
}

/// Each action with the number of its arguments, and all the arguments in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Steps {
    actions: SmallVec<[(Action, u32); 2]>,
    args: SmallVec<[Value; 2]>,
}

#[derive(Clone, Debug, Default)]
struct Shape {
    first: Option<Action>,
    actions: Range<u32>,
    /// Without this, the one argument is the agent's target.
    first_arg: Option<u32>,
    /// For a shape of one agent's own: whether it changed, and what ended.
    own: Option<(bool, Range<u32>)>,
}

impl Decision {
    /// Whose decision it is.
    pub fn agent(&self) -> Agent {
        self.agent
    }

    /// What to do, in order. There are none if nothing was chosen.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = Step<'_>> {
        self.steps.iter()
    }

    /// The first step's action.
    #[inline]
    pub fn action(&self) -> Option<Action> {
        self.steps.actions.first().map(|step| step.0)
    }

    /// The score of the chosen motive or sequence, without inertia; 0 if nothing was chosen.
    pub fn score(&self) -> f64 {
        self.score
    }

    /// Whether the motive or its targets differ from those of the entry's choice until now.
    pub fn changed(&self) -> bool {
        self.committed.changed
    }

    /// What to pass to `finish` or `fail`. It stays the same until the choice changes.
    pub fn ticket(&self) -> Option<Ticket> {
        ticket(self.committed.ticket)
    }

    /// Earlier choices that are over, though the game didn't end them. Each appears once.
    pub fn ended(&self) -> &[Ticket] {
        &self.committed.ended
    }
}

impl<'a> DecisionRef<'a> {
    /// See [`Decision::agent`].
    #[inline]
    pub fn agent(self) -> Agent {
        *self.agent
    }

    /// See [`Decision::steps`].
    #[inline]
    pub fn steps(self) -> impl ExactSizeIterator<Item = Step<'a>> {
        let Shape { actions, first_arg, .. } = self.shape;
        let args = match first_arg {
            Some(first) => &self.all.args[*first as usize..],
            None => &self.all.targets[self.row..],
        };
        steps(&self.all.actions[span(actions)], args)
    }

    /// See [`Decision::action`].
    #[inline]
    pub fn action(self) -> Option<Action> {
        self.shape.first
    }

    /// See [`Decision::score`].
    #[inline]
    pub fn score(self) -> f64 {
        self.all.scores[self.row]
    }

    /// See [`Decision::changed`].
    #[inline]
    pub fn changed(self) -> bool {
        match self.shape.own {
            Some((changed, _)) => changed,
            None => self.all.tickets[self.row] != self.all.before[self.row].0,
        }
    }

    /// See [`Decision::ticket`].
    #[inline]
    pub fn ticket(self) -> Option<Ticket> {
        ticket(self.all.tickets[self.row])
    }

    /// See [`Decision::ended`].
    #[inline]
    pub fn ended(self) -> &'a [Ticket] {
        let before = &self.all.before[self.row];
        match &self.shape.own {
            Some((_, ended)) => &self.all.ended[span(ended)],
            None if before.0 != 0 && self.changed() => std::slice::from_ref(before),
            None => &[],
        }
    }
}

impl From<DecisionRef<'_>> for Decision {
    fn from(decision: DecisionRef<'_>) -> Decision {
        let mut steps = Steps::default();
        decision.steps().for_each(|step| steps.push(step.action, step.args.iter().copied()));
        let (changed, ended) = (decision.changed(), decision.ended().into());
        let committed = Committed { changed, ticket: decision.all.tickets[decision.row], ended };
        Decision { agent: decision.agent(), steps, score: decision.score(), committed }
    }
}

impl std::fmt::Debug for DecisionRef<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        Decision::from(*self).fmt(f)
    }
}

impl Decisions {
    /// The decisions, in no promised order.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = DecisionRef<'_>> {
        let (agents, shapes) = (self.agents.as_slice(), self.shapes.as_slice());
        let shape = &self.shape[..agents.len()];
        (0..agents.len()).map(move |row| DecisionRef {
            all: self,
            agent: &agents[row],
            shape: &shapes[shape[row] as usize],
            row,
        })
    }

    /// The agents that passed the work limit. They have no decision, and keep their choices.
    pub fn errors(&self) -> &[(Agent, Error)] {
        &self.errors
    }

    pub(crate) fn clear(&mut self) {
        self.agents.clear();
        self.scores.clear();
        self.tickets.clear();
        self.before.clear();
        self.shape.clear();
        self.shapes.clear();
        self.actions.clear();
        self.args.clear();
        self.targets.clear();
        self.ended.clear();
        self.errors.clear();
    }

    pub(crate) fn push(&mut self, agent: Agent, steps: &Steps, score: f64, committed: &Committed) {
        let shape = self.push_shape(steps);
        let ended = self.ended.len() as u32..(self.ended.len() + committed.ended.len()) as u32;
        self.shapes[shape as usize].own = Some((committed.changed, ended));
        self.agents.push(agent);
        self.scores.push(score);
        self.tickets.push(committed.ticket);
        self.before.push(Ticket(0));
        self.shape.push(shape);
        self.ended.reserve(self.shapes.len().saturating_sub(self.ended.len()));
        committed.ended.iter().for_each(|ticket| self.ended.push(*ticket));
    }

    pub(crate) fn push_error(&mut self, agent: Agent, error: Error) {
        self.errors.push((agent, error));
    }

    #[inline]
    pub(crate) fn push_shape(&mut self, steps: &Steps) -> u32 {
        self.shapes.push(Shape {
            first: steps.actions.first().map(|step| step.0),
            actions: self.actions.len() as u32..(self.actions.len() + steps.actions.len()) as u32,
            first_arg: Some(self.args.len() as u32),
            own: None,
        });
        // Room for one each, so that a tick with more than any before allocates nothing.
        self.args.reserve(self.shapes.len().saturating_sub(self.args.len()));
        steps.actions.iter().for_each(|action| self.actions.push(*action));
        steps.args.iter().for_each(|arg| self.args.push(*arg));
        self.shapes.len() as u32 - 1
    }

    /// Adds a shape for each member, and gives the first.
    pub(crate) fn push_shapes(&mut self, batch: &BatchPlan) -> u32 {
        let first = self.shapes.len() as u32;
        for member in &batch.members {
            let (start, takes_target) = (self.actions.len(), member.arguments == Arguments::Target);
            self.actions.extend(member.action.map(|action| (action, takes_target.into())));
            self.shapes.push(Shape {
                first: member.action,
                actions: start as u32..self.actions.len() as u32,
                first_arg: (!takes_target).then_some(0),
                own: None,
            });
        }
        first
    }

    /// Adds some rows that the batch decided.
    #[inline]
    pub(crate) fn push_batch(
        &mut self,
        agents: &[Agent],
        rows: Range<usize>,
        results: &BatchResults,
        has_targets: bool,
    ) {
        if has_targets {
            self.targets.resize(self.agents.len(), Value::Item(0));
            self.targets.extend(results.targets[rows.clone()].iter().map(|id| Value::Item(*id)));
        }
        self.agents.extend_from_slice(&agents[rows.clone()]);
        self.scores.extend_from_slice(&results.scores[rows.clone()]);
        self.tickets.extend_from_slice(&results.tickets[rows.clone()]);
        self.before.extend(results.before[rows.clone()].iter().map(|ticket| Ticket(*ticket)));
        self.shape.extend_from_slice(&results.shapes[rows]);
    }
}

impl Steps {
    #[inline]
    pub fn plain(action: Option<Action>) -> Steps {
        let actions = [(action.unwrap_or(Action(0)), 0); 2];
        Steps {
            actions: SmallVec::from_buf_and_len(actions, action.is_some().into()),
            args: SmallVec::new(),
        }
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Step<'_>> {
        steps(&self.actions, &self.args)
    }

    #[inline]
    pub fn clear(&mut self) {
        self.actions.clear();
        self.args.clear();
    }

    #[inline]
    pub fn push(&mut self, action: Action, args: impl ExactSizeIterator<Item = Value>) {
        self.actions.push((action, args.len() as u32));
        args.for_each(|arg| self.args.push(arg));
    }

    /// Adds a step whose arguments the machine has computed.
    #[inline]
    pub fn push_computed(&mut self, step: &StepPlan, vocabulary: &Vocabulary, machine: &Machine) {
        let Some(action) = step.action else { return };
        let args = step.arguments.iter();
        self.push(action, args.map(|(typed, _)| vocabulary.decode(typed.ty, machine.parts(typed))));
    }
}

#[inline]
fn steps<'a>(
    actions: &'a [(Action, u32)],
    mut args: &'a [Value],
) -> impl ExactSizeIterator<Item = Step<'a>> {
    actions.iter().map(move |(action, count)| Step {
        action: *action,
        args: args.split_off(..*count as usize).unwrap_or_default(),
    })
}

fn ticket(number: u64) -> Option<Ticket> {
    (number != 0).then_some(Ticket(number))
}

#[inline]
fn span(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}
