//! What a game reads after deciding, for one agent or for a crowd.

use crate::error::Error;
use crate::eval::Machine;
use crate::handle::{Action, Agent, Ticket};
use crate::layout::{EntryLayout, Vocabulary};
use crate::page::{LANES, Page, Rows};
use crate::plan::{Call, Shapes};
use crate::value::Value;
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::OnceLock;

const SPARE: usize = 128;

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
    /// For each agent, how far past its shape's its arguments begin; as far as the last that has to.
    first_args: Vec<u32>,
    ended: Vec<Ticket>,
    errors: Vec<(Agent, Error)>,
    /// For each agent index, where its decision may be. A game that never asks doesn't pay for it.
    rows: OnceLock<Vec<u32>>,
}

/// An iterator over a crowd's [`Decisions`].
#[derive(Clone, Debug)]
pub struct DecisionsIter<'a> {
    all: &'a Decisions,
    rows: std::iter::Enumerate<
        std::iter::Zip<std::slice::Iter<'a, Agent>, std::slice::Iter<'a, u32>>,
    >,
}

/// What a batch has to say of a page's rows, besides what it has written there.
#[repr(C, align(64))]
pub(crate) struct PageResults {
    /// The ticket before; it has ended if it differs.
    pub before: [u64; LANES],
    pub shapes: [u32; LANES],
    pub first_args: [u32; LANES],
    pub has_arguments: bool,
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
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Steps {
    actions: SmallVec<[(Action, u32); 2]>,
    args: SmallVec<[Value; 3]>,
}

#[derive(Clone, Debug, Default)]
struct Shape {
    first: Option<Action>,
    actions: Range<u32>,
    first_arg: u32,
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

    /// Whether there is something new to do: another motive or target, a job's next stage, or another
    /// item from a memory, `argmax` or `argmin`.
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
        let first = first_arg + self.all.first_args.get(self.row).unwrap_or(&0);
        steps(&self.all.actions[span(actions)], &self.all.args[first as usize..])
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
    pub fn iter(&self) -> DecisionsIter<'_> {
        DecisionsIter { all: self, rows: self.agents.iter().zip(&self.shape).enumerate() }
    }

    /// One agent's decision, if it made one. The time it takes doesn't grow with the crowd.
    pub fn get(&self, agent: Agent) -> Option<DecisionRef<'_>> {
        let row = *self.rows.get_or_init(|| self.index(Vec::new())).get(agent.index())? as usize;
        let agent = self.agents.get(row).filter(|own| **own == agent)?;
        Some(DecisionRef { all: self, agent, shape: &self.shapes[self.shape[row] as usize], row })
    }

    /// How many agents decided.
    pub fn len(&self) -> usize {
        self.agents.len()
    }

    /// Whether no agent decided.
    pub fn is_empty(&self) -> bool {
        self.agents.is_empty()
    }

    /// The agents that passed the work limit, which keep their choices, and the stale ones that
    /// were asked for. They have no decision.
    pub fn errors(&self) -> &[(Agent, Error)] {
        &self.errors
    }

    pub(crate) fn clear(&mut self) {
        let Decisions {
            agents,
            scores,
            tickets,
            before,
            shape,
            shapes,
            actions,
            args,
            first_args,
            ended,
            errors,
            rows: _,
        } = self;
        agents.clear();
        scores.clear();
        tickets.clear();
        before.clear();
        shape.clear();
        shapes.clear();
        actions.clear();
        args.clear();
        first_args.clear();
        ended.clear();
        errors.clear();
        // The few agents that decide alone differ from tick to tick.
        shapes.reserve(SPARE);
        actions.reserve(SPARE);
        args.reserve(SPARE);
        ended.reserve(SPARE);
    }

    /// Must be called once all are pushed.
    pub(crate) fn finish(&mut self) {
        if let Some(rows) = self.rows.take() {
            self.rows = self.index(rows).into();
        }
    }

    pub(crate) fn push(&mut self, agent: Agent, steps: &Steps, score: f64, committed: &Committed) {
        let shape = self.shapes.len() as u32;
        let share = |start: usize, len: usize| start as u32..(start + len) as u32;
        self.shapes.push(Shape {
            first: steps.actions.first().map(|step| step.0),
            actions: share(self.actions.len(), steps.actions.len()),
            first_arg: self.args.len() as u32,
            own: Some((committed.changed, share(self.ended.len(), committed.ended.len()))),
        });
        steps.actions.iter().for_each(|action| self.actions.push(*action));
        steps.args.iter().for_each(|arg| self.args.push(*arg));
        self.agents.push(agent);
        self.scores.push(score);
        self.tickets.push(committed.ticket);
        self.before.push(Ticket(0));
        self.shape.push(shape);
        // Room for one each, so that a tick with more than any before allocates nothing.
        self.ended.reserve(self.shapes.len().saturating_sub(self.ended.len()));
        self.args.reserve(self.shapes.len().saturating_sub(self.args.len()));
        committed.ended.iter().for_each(|ticket| self.ended.push(*ticket));
    }

    pub(crate) fn push_error(&mut self, agent: Agent, error: Error) {
        self.errors.push((agent, error));
    }

    /// Adds a shape for each member of a plan, and gives the first.
    pub(crate) fn push_shapes(&mut self, Shapes { members, actions, args }: &Shapes) -> u32 {
        let [first, action, arg] =
            [self.shapes.len(), self.actions.len(), self.args.len()].map(|len| len as u32);
        self.shapes.extend(members.iter().map(|(own, first_arg)| Shape {
            first: actions[span(own)].first().map(|step| step.0),
            actions: action + own.start..action + own.end,
            first_arg: first_arg.map_or(0, |own| arg + own),
            own: None,
        }));
        self.actions.extend_from_slice(actions);
        self.args.extend_from_slice(args);
        first
    }

    /// Makes room for every agent so far, and `rows` more, to have this many arguments each.
    #[inline]
    pub(crate) fn reserve_args(&mut self, rows: usize, each: usize) {
        let most = (self.agents.len() + rows) * each + SPARE;
        self.args.reserve(most.saturating_sub(self.args.len()));
    }

    /// Gives room for arguments, and where it begins.
    #[inline]
    pub(crate) fn push_args(&mut self, count: usize) -> (u32, &mut [Value]) {
        let first = self.args.len();
        self.args.resize(first + count, Value::Bool(false));
        (first as u32, &mut self.args[first..])
    }

    /// Adds rows that a batch decided.
    #[inline]
    pub(crate) fn push_page(
        &mut self,
        page: &Page,
        rows: Rows,
        entry: EntryLayout,
        results: &PageResults,
    ) {
        let (scores, tickets) = (page.numbers(entry.score), page.words(entry.ticket));
        for run in rows.runs() {
            if results.has_arguments {
                self.first_args.resize(self.agents.len(), 0);
                self.first_args.extend_from_slice(&results.first_args[run.clone()]);
            }
            self.agents.extend_from_slice(&page.agents[run.clone()]);
            self.scores.extend_from_slice(&scores[run.clone()]);
            self.tickets.extend_from_slice(&tickets[run.clone()]);
            self.before.extend(results.before[run.clone()].iter().map(|ticket| Ticket(*ticket)));
            self.shape.extend_from_slice(&results.shapes[run]);
        }
    }

    /// What it leaves from earlier ticks leads to some other agent's decision, or to none.
    fn index(&self, mut rows: Vec<u32>) -> Vec<u32> {
        for (row, agent) in (0..).zip(&self.agents) {
            if rows.len() <= agent.index() {
                rows.resize(agent.index() + 1, 0);
            }
            rows[agent.index()] = row;
        }
        rows
    }
}

impl<'a> IntoIterator for &'a Decisions {
    type Item = DecisionRef<'a>;
    type IntoIter = DecisionsIter<'a>;

    fn into_iter(self) -> DecisionsIter<'a> {
        self.iter()
    }
}

impl<'a> Iterator for DecisionsIter<'a> {
    type Item = DecisionRef<'a>;

    #[inline]
    fn next(&mut self) -> Option<DecisionRef<'a>> {
        let (all, (row, (agent, shape))) = (self.all, self.rows.next()?);
        Some(DecisionRef { all, agent, shape: &all.shapes[*shape as usize], row })
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.rows.size_hint()
    }
}

impl ExactSizeIterator for DecisionsIter<'_> {}

impl Default for PageResults {
    fn default() -> PageResults {
        PageResults { before: [0; _], shapes: [0; _], first_args: [0; _], has_arguments: false }
    }
}

/// The derived one is several times slower.
impl Clone for Steps {
    #[inline]
    fn clone(&self) -> Steps {
        let actions = copy(&self.actions, (Action(0), 0));
        Steps { actions, args: copy(&self.args, Value::Bool(false)) }
    }
}

impl Steps {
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
    pub fn push_computed(&mut self, call: &Call, vocabulary: &Vocabulary, machine: &Machine) {
        let args = call.arguments.iter();
        self.push(
            call.action,
            args.map(|(typed, _)| vocabulary.decode(typed.ty, machine.parts(typed))),
        );
    }
}

#[inline(always)]
fn copy<T: Copy, const N: usize>(all: &[T], filler: T) -> SmallVec<[T; N]>
where
    [T; N]: smallvec::Array<Item = T>,
{
    if all.len() > N {
        return SmallVec::from_slice(all);
    }
    SmallVec::from_buf_and_len(std::array::from_fn(|at| *all.get(at).unwrap_or(&filler)), all.len())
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

#[inline]
fn ticket(number: u64) -> Option<Ticket> {
    (number != 0).then_some(Ticket(number))
}

#[inline]
fn span(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}
