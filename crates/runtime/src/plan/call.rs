//! A step's action or stages, and its claims.

use super::{Builder, Condition, StepPlan};
use crate::error::{Result, damaged, pick};
use crate::graph::Function::*;
use crate::graph::{Graph, PRESENT, RECALLED, Read, Scope, Typed, Val};
use crate::handle::Action;
use crate::ir::{self, ClaimedAs, Does, PlaceId, Placed, Type};
use crate::ties::Claim;

/// An action with its arguments.
#[derive(Debug)]
pub struct Call {
    pub action: Action,
    pub arguments: Vec<(Typed, PlaceId)>,
    /// These are all finite unless an argument faults.
    pub checks: Vec<(Val, PlaceId)>,
    /// A stage's `until`, or else false.
    pub until: Val,
}

#[derive(Debug)]
pub struct ClaimPlan {
    pub place: PlaceId,
    /// Its sense, and its position among the step's targets.
    pub target: Option<(u32, usize)>,
    variant: Variant,
    /// The stage that has it, if it isn't the motive's own.
    pub stage: Option<u32>,
    pub limit: Val,
    /// Whether there is room, or the stage that has it is passed over.
    pub passes: Val,
}

#[derive(Clone, Copy, Debug)]
enum Variant {
    /// The bits of its handle, or 0 for none.
    Fixed(u64),
    Target(usize),
}

impl Call {
    /// The item arguments whose change can be a change of choice.
    pub fn recalled(&self) -> impl Iterator<Item = &Typed> {
        self.arguments.iter().map(|argument| &argument.0).filter(|typed| is_recalled(typed))
    }
}

pub fn is_recalled(typed: &Typed) -> bool {
    matches!(typed.ty, Type::Item(_)) && typed.parts[RECALLED] != Graph::ZERO
}

impl ClaimPlan {
    /// What it claims, given the step's targets.
    pub fn of(&self, ids: &[u64]) -> Claim {
        let variant = match self.variant {
            Variant::Fixed(handle) => handle,
            Variant::Target(target) => ids[target],
        };
        let id = self.target.map_or(0, |(_, target)| ids[target]);
        Claim { sense: self.target.map(|(sense, _)| sense), id, variant }
    }
}

impl Builder<'_> {
    /// Adds the calls and claims to a step, and gives the conditions that come after its score.
    /// `is_by_id` says that the machine is given the job's progress, after its targets.
    pub(super) fn calls(
        &mut self,
        motive: &ir::Motive,
        is_by_id: bool,
        scope: &mut Scope,
        step: &mut StepPlan,
    ) -> Result<Vec<Condition>> {
        for claim in &motive.claims {
            step.claims.push(self.claim(claim, None, Graph::ONE, scope)?);
        }
        let stages = match &motive.does {
            Does::Group(_) => return Ok(Vec::new()),
            Does::Stages(stages) => stages,
            Does::Action(action, arguments) => {
                let call = self.call(*action, arguments, None, scope)?;
                let checks =
                    call.checks.iter().map(|(part, place)| Condition::Argument(*part, *place));
                let conditions = checks.collect();
                step.calls.push(call);
                return Ok(conditions);
            }
        };
        let [next, resumed, is_current] = [0, 1, 2].map(|offset| match is_by_id {
            true => self.graph().read(Read::Given(motive.targets.len() as u32 + offset)),
            false => Graph::ZERO,
        });
        let (mut has_begun, mut arguments) = (Graph::ZERO, Vec::new());
        for (index, stage) in (0..).zip(stages) {
            let when = stage.when.map(|when| self.typed(when, Type::Bool, scope)).transpose()?;
            let call = self.call(stage.action, &stage.arguments, stage.until, scope)?;
            let graph = self.graph();
            let number = graph.constant(f64::from(index));
            let skips_to = if stage.always { Graph::ZERO } else { resumed };
            let ahead = [next, skips_to].map(|first| graph.apply(LessOrEqual, [first, number]));
            let remains = graph.apply(And, ahead);
            // The present stage's `when` has already had its turn.
            let holds =
                graph.apply(Or, [when.map_or(Graph::ONE, |when| when.parts[0]), is_current]);
            let could_begin = graph.apply(And, [remains, holds]);
            let is_open = graph.apply(Not, [has_begun]);
            let is_first = graph.apply(And, [is_open, could_begin]);
            has_begun = graph.apply(Or, [has_begun, could_begin]);
            step.stage = graph.apply(Select, [is_first, number, step.stage]);
            for (part, place) in &call.checks {
                let part = graph.apply(Select, [is_first, *part, Graph::ZERO]);
                arguments.push(Condition::Argument(part, *place));
            }
            let is_tested = graph.apply(And, [remains, has_begun]);
            for claim in &stage.claims {
                step.claims.push(self.claim(claim, Some(index), is_tested, scope)?);
            }
            step.calls.push(call);
        }
        Ok([Condition::Stage(has_begun)].into_iter().chain(arguments).collect())
    }

    fn call(
        &mut self,
        action: u32,
        given: &[Placed],
        until: Option<Placed>,
        scope: &mut Scope,
    ) -> Result<Call> {
        let declared = pick(&self.ir.actions, action, "action")?;
        if given.len() != declared.parameters.len() {
            damaged!("`{}` is given the wrong number of arguments", declared.name);
        }
        let (mut arguments, mut checks) = (Vec::new(), Vec::new());
        for (placed, ty) in given.iter().zip(&declared.parameters) {
            let argument = self.typed(*placed, *ty, scope)?.bare();
            match ty {
                Type::Number | Type::Point => {
                    checks.extend(argument.parts.iter().map(|part| (*part, placed.1)))
                }
                Type::Item(_) if argument.parts[PRESENT] != Graph::ONE => {
                    let operands =
                        [argument.parts[PRESENT], Graph::ZERO, self.graph().constant(f64::NAN)];
                    checks.push((self.graph().apply(Select, operands), placed.1));
                }
                Type::Item(_) | Type::Bool | Type::Enum(_) => {}
            }
            arguments.push((argument, placed.1));
        }
        let until = until.map(|until| self.typed(until, Type::Bool, scope)).transpose()?;
        let until = until.map_or(Graph::ZERO, |until| until.parts[0]);
        Ok(Call { action: self.vocabulary.actions[action as usize], arguments, checks, until })
    }

    fn claim(
        &mut self,
        claim: &ir::Claim,
        stage: Option<u32>,
        is_tested: Val,
        scope: &mut Scope,
    ) -> Result<ClaimPlan> {
        let ir::Claim { place, target, variant, limit } = *claim;
        let variable = |index: u32| match scope.get(index) {
            Some(typed) => Ok(typed.clone()),
            None => damaged!("it claims variable {index}, which it doesn't have"),
        };
        let item = target.map(variable).transpose()?;
        let (typed, variant) = match variant {
            None => (None, Variant::Fixed(0)),
            Some(ClaimedAs::Target(index)) => {
                (Some(variable(index)?), Variant::Target(index as usize))
            }
            Some(ClaimedAs::Variant(of, index)) => {
                let handle =
                    pick(&pick(&self.vocabulary.enums, of, "enum")?.handles, index, "variant")?;
                let position = Typed::number(self.graph().constant(index.into()));
                (Some(Typed { ty: Type::Enum(of), ..position }), Variant::Fixed(handle.0))
            }
        };
        let others = self.inliner.claims(item.as_ref(), typed.as_ref())?;
        let limit = limit.map(|limit| self.typed(limit, Type::Number, scope)).transpose()?;
        let (limit, graph) = (limit.map_or(Graph::ONE, |limit| limit.parts[0]), self.graph());
        let has_room = graph.apply(Less, [others, limit]);
        let passes = graph.apply(Select, [is_tested, has_room, Graph::ONE]);
        let sense = item.map(|item| item.item()).transpose()?.map(|(sense, _)| sense);
        let target = sense.zip(target.map(|target| target as usize));
        Ok(ClaimPlan { place, target, variant, stage, limit, passes })
    }
}
