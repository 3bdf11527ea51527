//! What each expression of an archetype can be, whatever the game does.
//!
//! The game may write any input, trait, tank or memory within its range, and `assume` lines are
//! clamped to the same ranges, so the analysis needs no history: it starts from the declared
//! ranges and narrows them by guards and conditions. It errs only on the wide side, so what it
//! calls impossible is impossible.

mod arithmetic;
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
pub use value::Value;
pub use witness::{Hazard, Line, Witness};

pub use arithmetic::subtract;
pub use builtins::modulo;
use graph::Operands;
use inline::Inliner;
use rustc_hash::FxHashMap;
use temperament_runtime::ir::{self, Constant, Decay, Does, Floor, Ir, NodeId, Placed, Rule};

/// The analysis of one archetype, with its own traits, valves and overrides.
pub struct Ranges<'a> {
    pub archetype: &'a ir::Archetype,
    pub graph: Graph<'a>,
    /// For each motive.
    pub lines: Vec<Lines>,
    pub motive_bounds: Vec<MotiveBounds>,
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
        let graph = Graph::new(ir, archetype);
        let inliner = Inliner::new(free, replaced, 24 * archetype.motives.len());
        let mut ranges = Ranges { archetype, graph, lines: vec![], motive_bounds: vec![], inliner };
        let tanks: FxHashMap<&str, u32> =
            archetype.tanks.iter().map(|it| &*it.name).zip(0..).collect();
        for (index, motive) in (0..).zip(&archetype.motives) {
            let lines = ranges.motive(index, motive, tanks.get(&*motive.name).copied());
            ranges.lines.push(lines);
        }
        for setting in settings(archetype) {
            ranges.inline(setting.0, Scope::TOP);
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

    /// What one of those can be.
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

/// The expressions that see no `for` variable, less those that no rule asks about.
fn settings(archetype: &ir::Archetype) -> Vec<Placed> {
    let mut all: Vec<Placed> = archetype.lets.iter().map(|it| it.value).collect();
    all.extend(archetype.rain.iter().map(|cell| cell.value));
    all.extend(archetype.motives.iter().flat_map(|it| &it.flows).map(|flow| flow.rate));
    for tank in &archetype.tanks {
        let decay = tank.decay.map(|(Decay::Leak(it) | Decay::Halflife(it))| it);
        all.extend([tank.rest, tank.start, decay, tank.fill, tank.valve].into_iter().flatten());
    }
    for group in &archetype.groups {
        all.extend(group.inertia.iter().chain(&group.margin));
        if let Floor::At(floor) = group.floor {
            all.push(floor);
        }
        match &group.rule {
            Rule::Ratio(parts) => all.extend(parts),
            Rule::Best { keep: Some(ir::Keep::Difficulty(it) | ir::Keep::Top(it)), .. } => {
                all.push(*it);
            }
            Rule::Best { .. } | Rule::First => {}
        }
    }
    all
}
