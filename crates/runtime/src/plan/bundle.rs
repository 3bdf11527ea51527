//! Motives and sequences. Both are bundles: steps, with a variable for each target.

use super::nest::Scoring;
use super::{Builder, Check, Condition, Effect, Formula};
use crate::dice;
use crate::error::{Limit, Result, damaged, fail, pick};
use crate::graph::Function::*;
use crate::graph::{Binder, Graph, Scope, Situation, Typed, Val};
use crate::handle::Action;
use crate::ir::{self, Assumed, Does, PlaceId, Placed, Type};
use crate::layout::{Cell, distinct};
use crate::limits::MAX_NESTING;
use crate::tape::Routine;
use rustc_hash::FxHashSet;
use std::sync::{Arc, OnceLock};

/// What a motive does besides scoring.
#[derive(Debug)]
pub struct MotivePlan {
    pub name: String,
    /// A hold, with its duration if it has one.
    pub hold: Option<Option<Formula>>,
    pub limit: Option<Formula>,
    pub cooldown: Option<Formula>,
    pub retry: Option<Formula>,
    pub on_start: Vec<Effect>,
    pub on_finish: Vec<Effect>,
    pub on_fail: Vec<Effect>,
}

#[derive(Debug, Default)]
pub struct Bundle {
    pub name: Arc<str>,
    /// The hash of its name.
    pub key: u64,
    pub steps: Vec<StepPlan>,
    /// The steps' motives, each once.
    pub motives: Vec<u32>,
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
    /// Gives the arguments, the remembered values and the checks of the chosen candidate.
    pub outcome: Routine,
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
    /// Its share of the bundle's binders.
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
    pub action: Option<Action>,
    pub arguments: Vec<(Typed, PlaceId)>,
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

    pub fn score(&self) -> Val {
        self.score.map_or(Graph::ZERO, |score| score.0)
    }
}

impl Builder<'_> {
    pub(super) fn motives(&mut self) -> Result<Vec<MotivePlan>> {
        let ir::Archetype { motives, groups, entries, .. } = self.archetype;
        let names = motives.iter().map(|motive| &motive.name);
        distinct("motive or group", names.chain(groups.iter().map(|group| &group.name)))?;
        let mut listings = vec![0; motives.len()];
        for ir::Member(choice, _) in
            groups.iter().flat_map(|own| own.members.iter().chain(&own.fallback))
        {
            let listed = match choice {
                ir::Choice::Motive(motive) => std::slice::from_ref(motive),
                ir::Choice::Sequence(steps) => steps,
                ir::Choice::Group(_) => &[],
            };
            listed.iter().for_each(|motive| listings[*motive as usize] += entries.len());
        }
        let plans = (0..).zip(motives).map(|(index, motive)| {
            // No `..`, so that a new setting doesn't build until it has a place in the plan.
            let ir::Motive {
                name,
                hold,
                limit,
                cooldown,
                retry,
                // These go into its bundle.
                place: _,
                targets: _,
                guards: _,
                factors: _,
                terms: _,
                mean: _,
                does: _,
                assumes: _,
                remembers: _,
                // These go into the tanks' step.
                flows: _,
                ..
            } = motive;
            // A motive that can be on two paths cools down only once it has left both.
            if cooldown.is_some() && listings[index as usize] > 1 {
                self.layout()?.track(index);
            }
            let hold = hold.map(|ir::Hold { duration, until: _ }| self.duration(duration));
            Ok(MotivePlan {
                name: name.clone(),
                hold: hold.transpose()?,
                limit: self.duration(*limit)?,
                cooldown: self.duration(*cooldown)?,
                retry: self.duration(*retry)?,
                on_start: Vec::new(),
                on_finish: Vec::new(),
                on_fail: Vec::new(),
            })
        });
        plans.collect()
    }

    pub(super) fn bundle(&mut self, steps: &[u32]) -> Result<Bundle> {
        let mut bundle = Bundle::default();
        let (mut real, mut distinct_steps) = (None, FxHashSet::default());
        for (position, index) in steps.iter().enumerate() {
            let motive = pick(&self.archetype.motives, *index, "motive")?;
            let is_last = position + 1 == steps.len();
            let at_motive = |error: crate::Error| error.at(motive.place);
            self.inliner.spend(1).map_err(at_motive)?;
            let (mut scope, items) = self.bind(motive, &mut bundle).map_err(at_motive)?;
            let step = self.step(*index, motive, &mut scope, &mut bundle).map_err(at_motive)?;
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
        bundle.outcome = Routine::new(
            bundle.steps.iter().flat_map(outcome).chain(bundle.checks.iter().map(|check| check.0)),
        );
        bundle.detail = Routine::new(bundle.steps.iter().flat_map(detail).chain([bundle.score()]));
        Ok(bundle)
    }

    /// Gives each `for` variable a binder that no earlier step uses.
    fn bind(&mut self, motive: &ir::Motive, bundle: &mut Bundle) -> Result<(Scope, Vec<Typed>)> {
        let mut items = Vec::new();
        for target in &motive.targets {
            if bundle.binders.len() == MAX_NESTING {
                fail!(
                    Limit::Nesting,
                    "one candidate passes the nesting limit of {MAX_NESTING} `for` variables"
                );
            }
            let graph = self.graph();
            let alike = bundle
                .binders
                .iter()
                .filter(|binder| graph.sense(**binder) == target.over as usize);
            let number = alike.count() as u32;
            let binder = graph.binder(target.over, number);
            bundle.binders.push(binder);
            items.push(self.inliner.item(binder)?);
        }
        Ok((Scope::new(items.iter().cloned()), items))
    }

    fn step(
        &mut self,
        index: u32,
        motive: &ir::Motive,
        scope: &mut Scope,
        bundle: &mut Bundle,
    ) -> Result<StepPlan> {
        let mut guards = Vec::new();
        for guard in &motive.guards {
            let holds = self.typed(guard.value, Type::Bool, scope)?.parts[0];
            let shown = guard
                .shown
                .iter()
                .map(|(_, node)| self.inliner.root(Placed(*node, guard.value.1), scope));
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

        let (mut action, mut arguments) = (None, Vec::new());
        if let Does::Action(done, given) = &motive.does {
            let declared = pick(&self.ir.actions, *done, "action")?;
            if given.len() != declared.parameters.len() {
                damaged!("`{}` is given the wrong number of arguments", declared.name);
            }
            for (placed, ty) in given.iter().zip(&declared.parameters) {
                let mut argument = self.typed(*placed, *ty, scope)?;
                if let Type::Item(_) = ty {
                    argument.parts.truncate(1);
                }
                arguments.push((argument, placed.1));
            }
            action = Some(self.vocabulary.actions[*done as usize]);
        }
        let mut remembers = Vec::new();
        for ir::Remember { memory, value } in &motive.remembers {
            let ty = pick(&self.layout()?.memories, *memory, "memory")?.ty;
            remembers.push((*memory as usize, self.typed(*value, ty, scope)?, value.1));
        }

        let cooldown = self.layout()?.cooldowns[index as usize];
        let mut conditions = Vec::from_iter(cooldown.map(Condition::Cooldown));
        conditions.push(Condition::Retry);
        conditions.extend((0..guards.len()).map(Condition::Guard));
        let places = motive.factors.iter().map(|factor| factor.value.1).enumerate();
        conditions.extend(places.map(|(factor, place)| Condition::Factor(factor, place)));
        conditions.push(Condition::Score(motive.place));
        for (argument, place) in &arguments {
            if matches!(argument.ty, Type::Number | Type::Point) {
                let parts = argument.parts.iter();
                conditions.extend(parts.map(|part| Condition::Argument(*part, *place)));
            }
        }
        let targets = bundle.binders.len() - motive.targets.len()..bundle.binders.len();
        let (name, parts) = (motive.name.as_str().into(), [product, sum]);
        Ok(StepPlan {
            motive: index,
            key: dice::hash(&motive.name),
            name,
            targets,
            conditions,
            guards,
            factors,
            each_term: Routine::new(terms.iter().copied()),
            term_places: motive.terms.iter().map(|term| term.value.1).collect(),
            place: motive.place,
            terms,
            parts,
            score,
            action,
            arguments,
            remembers,
        })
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

fn outcome(step: &StepPlan) -> impl Iterator<Item = Val> + '_ {
    let arguments = step.arguments.iter().map(|argument| &argument.0);
    let all = arguments.chain(step.remembers.iter().map(|remember| &remember.1));
    all.flat_map(|typed| typed.parts.iter().copied())
}

fn detail(step: &StepPlan) -> impl Iterator<Item = Val> + '_ {
    let guards = step.guards.iter().flat_map(|(holds, shown)| {
        shown.iter().flat_map(|typed| typed.parts.iter().take(3)).chain([holds])
    });
    let scored = step.factors.iter().chain(&step.terms).chain(&step.parts).chain([&step.score]);
    guards.chain(scored).copied().chain(outcome(step))
}
