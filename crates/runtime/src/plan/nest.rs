//! The loops that score a bundle's candidates.
//!
//! One variable, whichever has the most items, runs along the lanes; the others are loops inside
//! it. Each value is computed, and each guard tried, in the outermost loop that can.

use super::Bundle;
use crate::graph::{Binder, Graph, Val};
use crate::tape::{Lane, Scheduler, Source, Tape};
use std::sync::OnceLock;

#[derive(Debug)]
pub struct Scoring {
    /// What reads no variable.
    pub head: Stage,
    /// For each variable, the tests that read it alone. They shorten its list before the loops.
    pub filters: Vec<Option<Stage>>,
    /// What the head leaves for the loops.
    given: Vec<Val>,
    /// For each variable, the loops when it is the one along the lanes.
    nests: Vec<OnceLock<Nest>>,
}

#[derive(Debug)]
pub struct Nest {
    /// The variables' positions in the bundle, outermost first.
    pub order: Vec<usize>,
    pub stages: Vec<Stage>,
    pub score: Source,
}

/// What happens once one more variable is bound.
#[derive(Debug)]
pub struct Stage {
    pub tests: Vec<Test>,
    /// What the score and the inner loops need.
    pub rest: Tape,
}

#[derive(Debug)]
pub struct Test {
    pub tape: Tape,
    pub gate: Source,
    /// The register for the lanes that have passed this test and all before it.
    pub mask: u32,
}

impl Scoring {
    pub fn new(graph: &Graph, bundle: &Bundle) -> Scoring {
        let mut roots = gates(bundle, |binders| !binders.is_empty());
        roots.push(bundle.score());
        let bound = graph.needed(&roots, |value| graph.info(value).binders.is_empty());
        let given = graph.frontier(&roots, &bound);

        let tests = gates(bundle, <[Binder]>::is_empty);
        let mut scheduler = Scheduler::new(graph, Lane::None, &[&tests[..], &given].concat());
        let head = stage(&mut scheduler, &tests, &given);

        // With one variable and cheap scores, skipping the failed lanes costs more than it saves.
        let filtered =
            bundle.binders.len() > 1 || bound.iter().any(|value| graph.info(*value).folds);
        let filters = bundle.binders.iter().map(|binder| {
            let tests = gates(bundle, |binders| binders == [*binder]);
            (filtered && !tests.is_empty()).then(|| {
                stage(
                    &mut Scheduler::given(graph, Lane::Items(*binder), &tests, &given),
                    &tests,
                    &[],
                )
            })
        });
        let nests = bundle.binders.iter().map(|_| OnceLock::new()).collect();
        Scoring { head, filters: filters.collect(), given, nests }
    }

    #[inline]
    pub fn nest(&self, graph: &Graph, bundle: &Bundle, lane: usize) -> &Nest {
        self.nests[lane].get_or_init(|| self.make_nest(graph, bundle, lane))
    }

    fn make_nest(&self, graph: &Graph, bundle: &Bundle, lane: usize) -> Nest {
        let position = |binder: &Binder| bundle.binders.iter().position(|own| own == binder);
        let is_left = |binders: &[Binder]| match binders {
            [only] => position(only).is_some_and(|position| self.filters[position].is_none()),
            _ => !binders.is_empty(),
        };
        let mut outputs = gates(bundle, is_left);
        outputs.push(bundle.score());
        let values = graph.needed(&outputs, |value| graph.info(value).binders.is_empty());

        let order = loop_order(graph, &bundle.binders, lane, &values);
        let level = |binders: &[Binder]| {
            order.iter().rposition(|own| binders.contains(&bundle.binders[*own]))
        };
        let along = Lane::Items(bundle.binders[lane]);
        let mut scheduler = Scheduler::given(graph, along, &outputs, &self.given);
        let stages = (0..order.len()).map(|depth| {
            let tests = gates(bundle, |binders| is_left(binders) && level(binders) == Some(depth));
            let ready =
                values.iter().filter(|value| level(&graph.info(**value).binders) == Some(depth));
            stage(&mut scheduler, &tests, &ready.copied().collect::<Vec<Val>>())
        });
        Nest { stages: stages.collect(), score: scheduler.source(bundle.score()), order }
    }
}

fn gates(bundle: &Bundle, wanted: impl Fn(&[Binder]) -> bool) -> Vec<Val> {
    bundle.tests.iter().filter(|(_, binders)| wanted(binders)).map(|test| test.0).collect()
}

fn stage(scheduler: &mut Scheduler<'_>, tests: &[Val], rest: &[Val]) -> Stage {
    let tests = tests.iter().map(|gate| {
        let mut tape = scheduler.tape(&[*gate]);
        let source = scheduler.source(*gate);
        let mask = if let Source::Scalar(_) = source { 0 } else { scheduler.register() };
        tape.registers = tape.registers.max(mask as usize + 1);
        Test { tape, gate: source, mask }
    });
    Stage { tests: tests.collect(), rest: scheduler.tape(rest) }
}

/// Outermost goes the variable that lets the most work out of the loops inside it.
fn loop_order(graph: &Graph, binders: &[Binder], lane: usize, values: &[Val]) -> Vec<usize> {
    let mut order = vec![lane];
    while order.len() < binders.len() {
        let mut freed = vec![0; binders.len()];
        for info in values.iter().map(|value| graph.info(*value)) {
            let positions = info
                .binders
                .iter()
                .filter_map(|binder| binders.iter().position(|own| own == binder));
            let mut unbound = positions.filter(|position| !order.contains(position));
            if let (Some(only), None) = (unbound.next(), unbound.next()) {
                let width = if info.binders.contains(&binders[lane]) { 8 } else { 1 };
                freed[only] += width * if info.folds { 8 } else { 1 };
            }
        }
        let unbound = (0..binders.len()).filter(|position| !order.contains(position));
        order.extend(unbound.min_by_key(|position| std::cmp::Reverse(freed[*position])));
    }
    order
}
