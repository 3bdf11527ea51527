//! What a call needs besides the agent. A world and each of its parts have their own.

use super::bulk::RowForm;
use super::claims::ClaimScratch;
use super::events::WorldEvent;
use super::names::Names;
use super::sense_input::SenseScratch;
use crate::agent::{Actor, Outcome};
use crate::decide::{BatchScratch, Selector};
use crate::decision::Decisions;
use crate::error::{Error, ErrorKind};
use crate::eval::{Machine, Shared};
use crate::handle::Agent;
use crate::ir::Type;
use crate::layout::Cell;
use crate::page::{Page, RowCopy, Rows};
use crate::plan::Plan;
use crate::program::Compiled;
use crate::value::Value;

pub struct CallContext<'a> {
    pub program: &'a Compiled,
    pub shared: &'a Shared,
    pub names: &'a Names,
    pub scratch: &'a mut Scratch,
}

/// Memory that calls reuse.
#[derive(Default)]
pub struct Scratch {
    pub machine: Machine,
    pub selector: Selector,
    pub outcome: Outcome,
    pub batch: BatchScratch,
    pub decisions: Decisions,
    /// Where a few agents from each of many pages are decided together.
    pub gathered: Option<Page>,
    pub senses: SenseScratch,
    pub claims: ClaimScratch,
    /// The messages that are being delivered.
    pub due: Vec<(usize, crate::ties::Message)>,
    pub row_copy: RowCopy,
    pub row_form: RowForm,
    /// Those not yet dealt to followers, while there are any.
    pub events: Option<Vec<WorldEvent>>,
    /// If no follower wants more, the agents whose events are kept, by index.
    pub only: Option<std::sync::Arc<[Agent]>>,
    /// Whether any follower takes only some agents.
    pub wants_claims: bool,
    /// How many of a part's calls came before its step.
    pub logged_before_step: usize,
}

/// Only the faults and the ties are state. A clone's calls are not the original's, so it keeps no events.
impl Clone for Scratch {
    fn clone(&self) -> Scratch {
        let mut clone = Scratch::default();
        clone.clone_from(self);
        clone
    }

    fn clone_from(&mut self, source: &Scratch) {
        self.machine.faults.clone_from(&source.machine.faults);
        self.machine.ties.clone_from(&source.machine.ties);
        self.machine.forget_shared();
        self.events = None;
    }
}

impl Scratch {
    /// Must be called when the program changes.
    pub fn forget_program(&mut self) {
        self.machine.forget_program();
        self.row_form = RowForm::default();
        self.gathered = None;
    }
}

impl<'a> CallContext<'a> {
    #[inline]
    pub fn plan(&self, page: &Page) -> &'a Plan {
        &self.program.plans[page.plan_index]
    }

    #[inline]
    pub fn actor<'b>(&'b mut self, page: &'b mut Page, row: usize) -> Actor<'b> {
        self.scratch.machine.work = 0;
        Actor {
            plan: self.plan(page),
            shared: self.shared,
            page,
            row,
            machine: &mut self.scratch.machine,
        }
    }

    #[inline]
    pub fn log(&mut self, call: impl FnOnce() -> WorldEvent) {
        if let Some(events) = &mut self.scratch.events {
            events.push(call());
        }
    }

    #[inline]
    pub fn is_logged(&self, agent: Agent) -> bool {
        let has_it =
            |only: &[Agent]| only.binary_search_by_key(&agent.index, |it| it.index).is_ok();
        self.scratch.events.is_some() && self.scratch.only.as_deref().is_none_or(has_it)
    }

    #[inline]
    pub fn logged_rows(&self, page: &Page) -> Rows {
        if self.scratch.events.is_none() {
            return Rows::NONE;
        }
        match self.scratch.only.as_deref().filter(|_| page.is_run) {
            Some(only) => {
                let (indexes, mut rows) = (page.indexes(), Rows::NONE);
                let own = only.iter().filter(|it| indexes.contains(&it.index()));
                own.for_each(|it| rows.insert(it.index() - indexes.start));
                rows
            }
            None => Rows::first(page.len()).filter(|row| self.is_logged(page.agents[row])),
        }
    }
}

/// What a bulk call does about an agent with a bad value.
pub struct BadAgents {
    skips: bool,
    /// In the order of their pages and rows.
    skipped: Vec<(Agent, Error)>,
    /// How many of them [`BadAgents::rows_of`] has given.
    given: usize,
}

impl BadAgents {
    pub fn refuse() -> BadAgents {
        BadAgents { skips: false, skipped: Vec::new(), given: 0 }
    }

    pub fn skip() -> BadAgents {
        BadAgents { skips: true, ..BadAgents::refuse() }
    }

    /// `is_its_own` says that the fault lies with this agent's value, and not with the whole call.
    #[cold]
    pub fn note(&mut self, agent: Agent, error: Error, is_its_own: bool) -> crate::Result<()> {
        let (key, index) = (agent.key.0, agent.index());
        let error = Error::new(error.kind(), format!("{error}, for agent {key} at index {index}"));
        self.note_as_it_is(agent, error, is_its_own)
    }

    #[cold]
    pub fn note_as_it_is(
        &mut self,
        agent: Agent,
        error: Error,
        is_its_own: bool,
    ) -> crate::Result<()> {
        if !(self.skips && is_its_own) {
            return Err(error);
        }
        if self.skipped.last().is_none_or(|(last, _)| *last != agent) {
            self.skipped.push((agent, error));
        }
        Ok(())
    }

    /// The page's rows that are to be skipped. Pages must come in the order that they were checked.
    #[inline]
    pub fn rows_of(&mut self, page: &Page) -> Rows {
        if self.given == self.skipped.len() {
            return Rows::NONE;
        }
        Rows::first(page.len()).filter(|row| {
            let is_next =
                self.skipped.get(self.given).is_some_and(|next| next.0 == page.agents[row]);
            self.given += usize::from(is_next);
            is_next
        })
    }

    pub fn into_list(self) -> Vec<(Agent, Error)> {
        self.skipped
    }
}

impl Names {
    /// Why a cell doesn't take a value.
    #[cold]
    pub fn misfit(&self, cell: &Cell, value: Value) -> Error {
        if !value.is_finite() {
            return not_finite(&cell.name, value);
        }
        let wanted = match (&cell.choices, cell.ty) {
            (Some(choices), _) => {
                format!("a variant of `{}` ({})", choices.name, choices.variants.join(", "))
            }
            (_, Type::Bool) => "true or false".into(),
            (_, Type::Point) => "a point".into(),
            (_, Type::Item(_)) => "an item's id, or nothing".into(),
            _ => "a number".into(),
        };
        let given = match value {
            Value::Variant(variant) => format!("`{}`", self.name(variant)),
            Value::Number(x) => format!("the number {x}"),
            Value::Bool(holds) => holds.to_string(),
            Value::Point(_) => "a point".into(),
            Value::Item(_) => "an item".into(),
            Value::Nothing => "nothing".into(),
        };
        Error::new(ErrorKind::WrongType, format!("`{}` takes {wanted}, not {given}", cell.name))
    }

    /// Checks a value for a name that is dormant, and so has no type.
    pub fn check_loose(&self, name: &str, value: Value) -> crate::Result<()> {
        match value {
            _ if !value.is_finite() => Err(not_finite(name, value)),
            Value::Variant(variant) if !self.knows(variant) => {
                Err(self.unknown(crate::handle::Kind::Variant, variant))
            }
            _ => Ok(()),
        }
    }
}

#[cold]
pub fn not_finite(name: &str, value: Value) -> Error {
    let given = match value {
        Value::Point(p) => format!("point({}, {}, {})", p.x, p.y, p.z),
        _ => value.number().unwrap_or(f64::NAN).to_string(),
    };
    Error::new(ErrorKind::BadValue, format!("`{name}` must be finite, but was given {given}"))
}
