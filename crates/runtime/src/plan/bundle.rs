//! Motives and sequences. Both are bundles: steps, with a variable for each target.

use super::nest::Scoring;
use super::{Builder, Call, Check, ClaimPlan, Condition, Formula, MotivePlan, Wait};
use crate::dice;
use crate::error::{Limit, Result, damaged, fail, pick};
use crate::graph::Function::*;
use crate::graph::{Binder, Graph, Read, Scope, Situation, Typed, Val};
use crate::ir::{self, Assumed, Does, PlaceId, Placed, Table, Type};
use crate::layout::Cell;
use crate::limits::MAX_NESTING;
use crate::tape::Routine;
use rustc_hash::FxHashSet;
use std::sync::{Arc, OnceLock};

#[derive(Debug, Default)]
pub struct Bundle {
    pub name: Arc<str>,
    /// The hash of its name.
    pub key: u64,
    pub steps: Vec<StepPlan>,
    /// The steps' motives, each once.
    pub motives: Vec<u32>,
    /// The list that each target is from.
    pub lists: Vec<usize>,
    pub binders: Vec<Binder>,
    /// Gates that must all pass, each with the variables that must be bound before it is tried.
    pub tests: Vec<(Val, Vec<Binder>)>,
    /// The tests that read no variable as one, and the rest as another; for a bundle with no
    /// variable, or a motive with one.
    pub gates: Option<[Val; 2]>,
    pub score: Option<(Val, PlaceId)>,
    /// The group that it does.
    pub child: Option<u32>,
    pub until: Option<Formula>,
    /// Faults in `assume` lines.
    pub checks: Vec<Check>,
    /// For each stage, or else just one: gives the chosen candidate's arguments, remembered values and
    /// checks.
    pub outcomes: Vec<Routine>,

    /// For a job: gives the stage that a candidate begins at.
    pub first_stage: Option<Routine>,
    /// For a job: the same again, with no binders. It finds its targets by id, and begins from the
    /// progress that it is given, as the current candidate and a noted one must.
    pub by_id: Option<Box<Bundle>>,
    /// Gives everything that an explanation shows.
    pub detail: Routine,
    pub(super) scoring: OnceLock<Scoring>,
}

#[derive(Debug)]
pub struct StepPlan {
    pub motive: u32,
    pub name: Arc<str>,
    /// The hash of its name.
    pub key: u64,
    /// Its share of the bundle's targets.
    pub targets: std::ops::Range<usize>,
    pub conditions: Vec<Condition>,
    pub guards: Vec<(Val, Vec<Typed>)>,
    pub factors: Vec<Val>,
    pub terms: Vec<Val>,
    /// For finding where a score that isn't finite went wrong.
    pub each_term: Routine,
    pub term_places: Vec<PlaceId>,
    pub place: PlaceId,
    /// The factors combined, and the terms summed.
    pub parts: [Val; 2],
    pub score: Val,
    /// Its action, or each of its stages; none if it does a group.
    pub calls: Vec<Call>,
    /// Which of those it begins with.
    pub stage: Val,
    pub claims: Vec<ClaimPlan>,
    pub waits: Vec<Wait>,
    pub remembers: Vec<(usize, Typed, PlaceId)>,
}

impl Bundle {
    #[inline]
    pub fn scoring(&self, graph: &Graph) -> &Scoring {
        self.scoring.get_or_init(|| Scoring::new(graph, self))
    }

    /// Its gate and score, if it has no target and no group.
    pub fn plain(&self) -> Option<[Val; 2]> {
        let is_plain = self.binders.is_empty() && self.child.is_none();
        self.gates.filter(|_| is_plain).map(|[gate, _]| [gate, self.score()])
    }

    #[inline]
    pub fn is_job(&self) -> bool {
        self.first_stage.is_some()
    }

    /// What it has the game do. Only a job has stages past 0.
    #[inline]
    pub fn calls(&self, stage: u32) -> impl Iterator<Item = &Call> {
        self.steps.iter().filter_map(move |step| step.calls.get(stage as usize))
    }

    /// The most item arguments of one stage that may be recalled.
    pub fn recalled(&self) -> u32 {
        let count = |stage| self.calls(stage).flat_map(Call::recalled).count() as u32;
        (0..self.outcomes.len() as u32).map(count).max().unwrap_or(0)
    }

    pub fn score(&self) -> Val {
        self.score.map_or(Graph::ZERO, |score| score.0)
    }
}

impl Builder<'_> {
    pub(super) fn bundle(&mut self, steps: &[u32], motives: &Table<MotivePlan>) -> Result<Bundle> {
        let mut bundle = self.form_of_bundle(steps, motives, false)?;
        if bundle.is_job() {
            bundle.by_id = Some(Box::new(self.form_of_bundle(steps, motives, true)?));
        }
        Ok(bundle)
    }

    fn form_of_bundle(
        &mut self,
        steps: &[u32],
        motives: &Table<MotivePlan>,
        is_by_id: bool,
    ) -> Result<Bundle> {
        let mut bundle = Bundle::default();
        let (mut real, mut distinct_steps) = (None, FxHashSet::default());
        for (position, index) in steps.iter().enumerate() {
            let motive = pick(&self.archetype.motives, *index, "motive")?;
            let is_last = position + 1 == steps.len();
            let at_motive = |error: crate::Error| error.at(motive.place);
            self.inliner.spend(1).map_err(at_motive)?;
            let (mut scope, items) = self.bind(motive, is_by_id, &mut bundle).map_err(at_motive)?;
            let mut step =
                self.step(*index, motive, is_by_id, &mut scope, &bundle).map_err(at_motive)?;
            step.waits = motives[*index as usize].waits().cloned().collect();
            let waits = (0..step.waits.len()).map(Condition::Wait);
            step.conditions.extend(waits);
            if let Does::Stages(_) = motive.does {
                if steps.len() > 1 {
                    damaged!("the job `{}` is a step of a sequence", motive.name);
                }
                bundle.first_stage = Some(Routine::new([step.stage]));
            }
            bundle.add_gates(self.graph(), &step, is_last);

            if let Does::Group(group) = motive.does {
                if steps.len() > 1 || !motive.targets.is_empty() {
                    damaged!("`{}` must do an action", motive.name);
                }
                pick(&self.archetype.groups, group, "group").map_err(at_motive)?;
                bundle.child = Some(group);
            }
            if let (Some(until), [_]) = (motive.hold.and_then(|hold| hold.until), steps) {
                bundle.until = Some(self.formula(until, Type::Bool, &mut scope)?);
            }
            if !is_last && !motive.assumes.is_empty() {
                let assumed = self.assumptions(motive, &items, &mut scope, &mut bundle.checks)?;
                real.get_or_insert_with(|| std::mem::take(&mut self.inliner.situation));
                assumed.into_iter().for_each(|assume| assume(&mut self.inliner.situation));
            }

            let total = bundle
                .score
                .map_or(step.score, |so_far| self.graph().apply(Add, [so_far.0, step.score]));
            bundle.score = Some((total, motive.place));
            if distinct_steps.insert(*index) {
                bundle.motives.push(*index);
            }
            bundle.steps.push(step);
        }
        if let Some(real) = real {
            self.inliner.situation = real;
        }

        let names: Vec<&str> = bundle.steps.iter().map(|step| &*step.name).collect();
        bundle.name = names.join(" then ").into();
        bundle.key = dice::hash(&bundle.name);
        if bundle.binders.len() <= usize::from(steps.len() == 1) {
            bundle.gates = Some([0, 1].map(|variables| {
                let tests = bundle.tests.iter().filter(|test| test.1.len() == variables);
                tests.fold(Graph::ONE, |all, test| self.graph().apply(Then, [all, test.0]))
            }));
        }
        let stages = bundle.steps.iter().map(|step| step.calls.len()).max().unwrap_or(0).max(1);
        let outcomes = (0..stages).map(|stage| {
            let values = bundle.steps.iter().flat_map(|step| outcome(step, stage));
            Routine::new(values.chain(bundle.checks.iter().map(|check| check.0)))
        });
        bundle.outcomes = outcomes.collect();

        bundle.detail = Routine::new(bundle.steps.iter().flat_map(detail).chain([bundle.score()]));
        Ok(bundle)
    }

    /// Gives each `for` variable a binder that no earlier step uses.
    fn bind(
        &mut self,
        motive: &ir::Motive,
        is_by_id: bool,
        bundle: &mut Bundle,
    ) -> Result<(Scope, Vec<Typed>)> {
        let mut items = Vec::new();
        for target in &motive.targets {
            if bundle.lists.len() == MAX_NESTING {
                fail!(
                    Limit::Nesting,
                    "one candidate passes the nesting limit of {MAX_NESTING} `for` variables"
                );
            }
            let list = self.layout()?.lists.of(target);
            let number = bundle.lists.iter().filter(|own| **own == list).count() as u32;
            bundle.lists.push(list);
            if is_by_id {
                let id = self.graph().read(Read::Given(items.len() as u32));
                items.push(self.inliner.target(list, id)?);
                continue;
            }
            let binder = self.graph().binder(list as u32, number);
            bundle.binders.push(binder);
            items.push(self.inliner.item(binder)?);
        }
        Ok((Scope::new(items.iter().cloned()), items))
    }

    fn step(
        &mut self,
        index: u32,
        motive: &ir::Motive,
        is_by_id: bool,
        scope: &mut Scope,
        bundle: &Bundle,
    ) -> Result<StepPlan> {
        let mut guards = Vec::new();
        for guard in &motive.guards {
            let holds = self.typed(guard.value, Type::Bool, scope)?.parts[0];
            let shown = guard.shown.iter().map(|(_, node)| {
                self.inliner.root(Placed(*node, guard.value.1), scope).map(Typed::bare)
            });
            guards.push((holds, shown.collect::<Result<_>>()?));
        }
        let mut numbers = |parts: &[ir::Part]| -> Result<Vec<Val>> {
            parts
                .iter()
                .map(|part| Ok(self.typed(part.value, Type::Number, scope)?.parts[0]))
                .collect()
        };
        let (factors, terms) = (numbers(&motive.factors)?, numbers(&motive.terms)?);

        let own_tank = self.tanks.get(motive.name.as_str()).copied().filter(|_| terms.is_empty());
        let layout = self.layout()?;
        let sum = match own_tank.map(|tank| layout.tanks[tank].clone()) {
            Some(tank) => self.inliner.cell(&tank).parts[0],
            None if terms.is_empty() => Graph::ONE,
            None => self.graph().chain(Add, &terms),
        };
        let graph = self.graph();
        let product =
            factors.iter().fold(Graph::ONE, |all, factor| graph.apply(Multiply, [all, *factor]));
        let product = match factors.len() {
            2 if motive.mean => graph.apply(Sqrt, [product]),
            count @ 3.. if motive.mean => {
                let root = graph.constant(1.0 / count as f64);
                graph.apply(Power, [product, root])
            }
            _ => product,
        };
        let score = graph.apply(Multiply, [product, sum]);

        let mut remembers = Vec::new();
        for ir::Remember { memory, value } in &motive.remembers {
            let ty = pick(&self.layout()?.memories, *memory, "memory")?.ty;
            let typed = self.typed(*value, ty, scope)?;
            remembers.push((*memory as usize, self.inliner.for_storing(typed), value.1));
        }

        let targets = bundle.lists.len() - motive.targets.len()..bundle.lists.len();
        let (name, parts) = (motive.name.as_str().into(), [product, sum]);
        let mut step = StepPlan {
            motive: index,
            key: dice::hash(&motive.name),
            name,
            targets,
            conditions: Vec::new(),
            guards,
            factors,
            each_term: Routine::new(terms.iter().copied()),
            term_places: motive.terms.iter().map(|term| term.value.1).collect(),
            place: motive.place,
            terms,
            parts,
            score,
            calls: Vec::new(),
            stage: Graph::ZERO,
            claims: Vec::new(),
            waits: Vec::new(),
            remembers,
        };
        let last = self.calls(motive, is_by_id, scope, &mut step)?;
        let cooldown = self.layout()?.cooldowns[index as usize];
        let factors = motive.factors.iter().map(|factor| factor.value.1).enumerate();
        step.conditions = (cooldown.map(Condition::Cooldown).into_iter())
            .chain([Condition::Retry])
            .chain((0..step.guards.len()).map(Condition::Guard))
            .chain((0..step.claims.len()).map(Condition::Claim))
            .chain(factors.map(|(factor, place)| Condition::Factor(factor, place)))
            .chain([Condition::Score(motive.place)])
            .chain(last)
            .collect();
        Ok(step)
    }

    /// A step's `assume` lines, all evaluated before any applies.
    fn assumptions(
        &mut self,
        motive: &ir::Motive,
        items: &[Typed],
        scope: &mut Scope,
        checks: &mut Vec<Check>,
    ) -> Result<Vec<impl FnOnce(&mut Situation) + use<>>> {
        let mut all = Vec::new();
        for ir::Assume { subject, value } in &motive.assumes {
            let (cell, before, item): (Cell, _, _) = match *subject {
                Assumed::Field(target, field) => {
                    let item = pick(items, target, "variable")?;
                    let before = self.inliner.field(item, field)?;
                    let sense = motive.targets[target as usize].over;
                    let cell = &self.vocabulary.senses[sense as usize].fields[field as usize];
                    (cell.clone(), before, Some((sense, item.parts[0])))
                }
                Assumed::Input(index) | Assumed::Tank(index) => {
                    let cell = match subject {
                        Assumed::Input(_) => pick(&self.vocabulary.inputs, index, "input")?.clone(),
                        _ => pick(&self.layout()?.tanks, index, "tank")?.clone(),
                    };
                    let before = self.inliner.cell(&cell);
                    (cell, before, None)
                }
            };
            let given = self.typed(*value, cell.ty, scope)?;
            let sound = given
                .parts
                .iter()
                .fold(Graph::ONE, |sound, part| self.check(*part, sound, value.1, checks));
            for ((column, part), before) in cell.columns().zip(given.parts).zip(before.parts) {
                let graph = self.graph();
                let (low, high) = (graph.constant(cell.range.low), graph.constant(cell.range.high));
                let clamped =
                    if cell.range == ir::Range::ANY { part } else { graph.clamp(part, low, high) };
                let after = graph.apply(Select, [sound, clamped, before]);
                all.push(move |situation: &mut Situation| match item {
                    Some((sense, id)) => situation.assume_field(sense, column, id, after),
                    None => situation.assume_number(column, after),
                });
            }
        }
        Ok(all)
    }
}

fn outcome(step: &StepPlan, stage: usize) -> impl Iterator<Item = Val> + '_ {
    let arguments = step
        .calls
        .get(stage)
        .into_iter()
        .flat_map(|call| &call.arguments)
        .map(|argument| &argument.0);
    let all = arguments.chain(step.remembers.iter().map(|remember| &remember.1));
    all.flat_map(|typed| typed.parts.iter().copied())
}

fn detail(step: &StepPlan) -> impl Iterator<Item = Val> + '_ {
    let guards = step
        .guards
        .iter()
        .flat_map(|(holds, shown)| shown.iter().flat_map(|typed| &typed.parts).chain([holds]));
    let scored = step.factors.iter().chain(&step.terms).chain(&step.parts).chain([&step.score]);
    let claims = step.claims.iter().flat_map(|claim| [&claim.limit, &claim.passes]);
    let last = step.conditions.iter().filter_map(|condition| match condition {
        Condition::Stage(value) | Condition::Argument(value, _) => Some(value),
        _ => None,
    });
    guards.chain(scored).chain(claims).chain(last).chain([&step.stage]).copied()
}
