//! What each expression of an archetype can be, whatever the game does.
//!
//! The game may write any input, trait, tank or memory within its range, and `assume` lines are
//! clamped to the same ranges, so the analysis needs no history: it starts from the declared
//! ranges and narrows them by guards and conditions. It errs only on the wide side, so what it
//! calls impossible is impossible.

pub(crate) mod arithmetic;
mod builtins;
mod choices;
pub(crate) mod dial;
mod facts;
mod graph;
mod hover;
mod inline;
mod motive_bounds;
mod narrow;
mod numbers;
mod roots;
mod value;
mod witness;

pub use choices::{Availability, Available};
pub use facts::{Facts, Known};
pub use graph::{Expr, Graph, Id, Kind};
pub use hover::{Hover, hover};
pub use inline::{FreeLocals, Replaced, Scope};
pub use motive_bounds::{FailingLine, Lines, MotiveBounds};
pub use numbers::Numbers;
pub(crate) use numbers::{figure, list};
pub use roots::{Role, Root, Within, roots};
pub use value::Value;
pub use witness::{Hazard, Line, Witness};

pub(crate) use builtins::{apply, modulo, over_nothing, over_some};
use graph::Operands;
use inline::Inliner;
use rustc_hash::FxHashMap;
use temperament_runtime::ir::{self, Constant, Does, Ir, NodeId, Placed};

/// The analysis of one archetype, with its own traits, valves and overrides.
pub struct Ranges<'a> {
    pub archetype: &'a ir::Archetype,
    pub graph: Graph<'a>,
    /// For each motive.
    pub lines: Vec<Lines>,
    pub motive_bounds: Vec<MotiveBounds>,
    pub roots: Vec<Root>,
    /// Of every reaction to an event.
    answering: Scope,
    inliner: Inliner<'a>,
}

impl<'a> Ranges<'a> {
    /// `ir` must be valid, and `free` must have been made from it.
    pub fn new(ir: &'a Ir, free: &'a FreeLocals, archetype: &'a ir::Archetype) -> Ranges<'a> {
        Ranges::replacing(ir, free, archetype, Replaced::default())
    }

    /// For heirs that share this body.
    pub fn replacing(
        ir: &'a Ir,
        free: &'a FreeLocals,
        archetype: &'a ir::Archetype,
        replaced: Replaced,
    ) -> Ranges<'a> {
        let mut graph = Graph::new(ir, archetype);
        let mut inliner = Inliner::new(free, replaced, 24 * archetype.motives.len());
        let answering = inliner.scope(Operands::from_slice(&[graph.add(Kind::Amount, &[], None)]));
        let mut ranges = Ranges {
            archetype,
            graph,
            lines: vec![],
            motive_bounds: vec![],
            roots: vec![],
            answering,
            inliner,
        };
        let tanks: FxHashMap<&str, u32> =
            archetype.tanks.iter().map(|it| &*it.name).zip(0..).collect();
        for (index, motive) in (0..).zip(&archetype.motives) {
            let lines = ranges.motive(index, motive, tanks.get(&*motive.name).copied());
            ranges.lines.push(lines);
        }
        for root in roots(archetype) {
            ranges.inline(root.line.0, ranges.scope(root));
            ranges.roots.push(root);
        }
        let motive_bounds =
            ranges.lines.iter().map(|it| it.bounds(&ranges.graph, Known::default()));
        ranges.motive_bounds = motive_bounds.collect();
        ranges
    }

    /// The expression of a `let`, a rain cell, a flow, or a setting of a tank or a group.
    pub fn id(&self, node: NodeId) -> Id {
        self.find(node, Scope::TOP).expect("`Ranges::new` inlines every setting")
    }

    pub fn scope(&self, root: Root) -> Scope {
        match root.within {
            Within::Archetype => Scope::TOP,
            Within::Motive(index) => self.lines[index as usize].scope,
            Within::Event => self.answering,
        }
    }

    /// The expression of any whole line.
    pub fn root_id(&self, root: Root) -> Id {
        self.find(root.line.0, self.scope(root)).expect("`Ranges::new` inlines every line")
    }

    /// What a setting can be.
    pub fn value(&self, setting: Placed) -> Value {
        self.graph[self.id(setting.0)].value
    }

    pub fn numbers(&self, setting: Placed) -> Numbers {
        self.value(setting).numbers
    }

    /// The expression of any node that has been inlined in that scope.
    pub fn find(&self, node: NodeId, scope: Scope) -> Option<Id> {
        self.inliner.find(node, scope)
    }

    /// How many nodes were analysed.
    pub fn size(&self) -> usize {
        self.inliner.instances().count()
    }

    fn inline(&mut self, node: NodeId, scope: Scope) -> Id {
        self.inliner.inline(&mut self.graph, node, scope)
    }

    fn motive(&mut self, index: u32, motive: &ir::Motive, tank: Option<u32>) -> Lines {
        let graph = &mut self.graph;
        let senses = motive.targets.iter().map(|it| graph.add(Kind::Sensed(it.sense), &[], None));
        let senses = senses.collect();
        let targets = (0..motive.targets.len() as u32).map(|it| Kind::Target(index, it));
        let targets: Operands = targets.map(|kind| graph.add(kind, &[], None)).collect();
        let scope = self.inliner.scope(targets);

        let mut inline = |line: Placed| self.inline(line.0, scope);
        let mut lines = Lines {
            scope,
            senses,
            guards: motive.guards.iter().map(|it| inline(it.value)).collect(),
            factors: motive.factors.iter().map(|it| inline(it.value)).collect(),
            terms: motive.terms.iter().map(|it| inline(it.value)).collect(),
            arguments: arguments(motive).iter().map(|it| inline(*it)).collect(),
            tank,
            mean: motive.mean,
            has_cooldown: motive.cooldown.is_some(),
        };
        if lines.terms.is_empty() {
            lines.terms.push(match tank {
                Some(tank) => self.graph.add(Kind::Tank(tank), &[], None),
                None => self.graph.constant(Constant::Number(1.0), None),
            });
        }
        lines
    }
}

fn arguments(motive: &ir::Motive) -> &[Placed] {
    match &motive.does {
        Does::Action(_, arguments) => arguments,
        Does::Group(_) => &[],
    }
}
