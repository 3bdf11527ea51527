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
pub use roots::{Recipient, Role, Root, Within, effects, roots};
pub use value::Value;
pub use witness::{Hazard, Line, Witness};

pub(crate) use builtins::{apply, claims, modulo, over_nothing, over_some};
use graph::Operands;
use inline::Inliner;
use rustc_hash::FxHashMap;
use temperament_runtime::ir::{self, Constant, Does, Ir, NodeId, PlaceId, Placed};

/// The analysis of one archetype, with its own traits, valves and overrides.
pub struct Ranges<'a> {
    pub archetype: &'a ir::Archetype,
    pub graph: Graph<'a>,
    /// For each motive.
    pub lines: Vec<Lines>,
    pub motive_bounds: Vec<MotiveBounds>,
    pub roots: Vec<Root>,
    /// Which of those are the motives', which come in their order.
    pub(crate) motive_roots: std::ops::Range<usize>,
    scopes: FxHashMap<(Within, Option<Recipient>), Scope>,
    /// The lines that read a local, such as a flow that depends on its target.
    scoped: FxHashMap<(NodeId, PlaceId), Id>,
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
        let mut ranges = Ranges {
            archetype,
            graph,
            lines: vec![],
            motive_bounds: vec![],
            roots: vec![],
            motive_roots: 0..0,
            scopes: FxHashMap::default(),
            scoped: FxHashMap::default(),
            inliner,
        };
        let tanks: FxHashMap<&str, u32> =
            archetype.tanks.iter().map(|it| &*it.name).zip(0..).collect();
        for (index, motive) in (0..).zip(&archetype.motives) {
            let lines = ranges.motive(index, motive, tanks.get(&*motive.name).copied());
            ranges.lines.push(lines);
        }
        for root in roots(archetype) {
            let scope = ranges.open(root.within, root.recipient);
            let id = ranges.inline(root.line.0, scope);
            if !free.of(root.line.0).is_empty() {
                ranges.scoped.insert((root.line.0, root.line.1), id);
            }
            ranges.roots.push(root);
        }
        let is_motives = |root: &Root| matches!(root.within, Within::Motive(_));
        let first = ranges.roots.iter().position(is_motives).unwrap_or(0);
        ranges.motive_roots =
            first..first + ranges.roots.iter().filter(|it| is_motives(it)).count();
        let motive_bounds =
            ranges.lines.iter().map(|it| it.bounds(&ranges.graph, Known::default()));
        ranges.motive_bounds = motive_bounds.collect();
        ranges
    }

    /// The expression of a whole line.
    pub fn id(&self, Placed(node, place): Placed) -> Id {
        let scoped = self.scoped.get(&(node, place)).copied();
        scoped.or_else(|| self.find(node, Scope::TOP)).expect("`Ranges::new` inlines every line")
    }

    pub fn scope(&self, root: Root) -> Scope {
        match (root.within, root.recipient) {
            (Within::Archetype, None) => Scope::TOP,
            (Within::Motive(index) | Within::Targets(index), None) => {
                self.lines[index as usize].scope
            }
            key => self.scopes[&key],
        }
    }

    /// Makes the scope, if it is the first line to need it.
    fn open(&mut self, within: Within, recipient: Option<Recipient>) -> Scope {
        if let Some(&known) = self.scopes.get(&(within, recipient)) {
            return known;
        }
        let kinds = match (within, recipient) {
            (_, Some(Recipient { sense, local })) => {
                let outer = self.open(within, None);
                let item = self.graph.add(Kind::Each(sense), &[], None);
                let scope = self.inliner.scope_within(outer, local, item);
                return *self.scopes.entry((within, recipient)).or_insert(scope);
            }
            (Within::Archetype, None) => return Scope::TOP,
            (Within::Motive(index) | Within::Targets(index), None) => {
                return self.lines[index as usize].scope;
            }
            (Within::Event(event), None) => {
                [Some(Kind::Amount), self.graph.ir.source(event).map(Kind::Source)]
            }
            (Within::ItemTank(sense), None) => [Some(Kind::Each(sense)), None],
        };
        let locals = kinds.into_iter().flatten().map(|kind| self.graph.add(kind, &[], None));
        let scope = self.inliner.scope(locals.collect());
        *self.scopes.entry((within, None)).or_insert(scope)
    }

    /// The expression of any whole line.
    pub fn root_id(&self, root: Root) -> Id {
        self.find(root.line.0, self.scope(root)).expect("`Ranges::new` inlines every line")
    }

    /// What a setting can be.
    pub fn value(&self, setting: Placed) -> Value {
        self.graph[self.id(setting)].value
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
        let senses = motive.targets.iter().filter(|it| !it.is_enum);
        let senses = senses.map(|it| graph.add(Kind::Sensed(it.over), &[], None)).collect();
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
            arguments: arguments(motive).map(|it| inline(it.1)).collect(),
            is_job: !motive.stages().is_empty(),
            tank,
            mean: motive.mean,
            can_be_barred: can_be_barred(motive),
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

/// Each with its stage, if the motive is a job.
pub fn arguments(motive: &ir::Motive) -> impl Iterator<Item = (Option<usize>, Placed)> {
    let own = match &motive.does {
        Does::Action(_, arguments) => &arguments[..],
        Does::Group(_) | Does::Stages(_) => &[],
    };
    let stages = motive.stages().iter().enumerate();
    let staged =
        stages.flat_map(|(index, it)| it.arguments.iter().map(move |&it| (Some(index), it)));
    own.iter().map(|&it| (None, it)).chain(staged)
}

fn can_be_barred(motive: &ir::Motive) -> bool {
    let stages = motive.stages();
    motive.cooldown.is_some()
        || motive.cooldown_each.is_some()
        || !motive.claims.is_empty()
        // A timeout fails the job, which then waits for its retry.
        || stages.iter().any(|it| !it.claims.is_empty() || it.timeout.is_some())
        || (!stages.is_empty() && stages.iter().all(|it| it.when.is_some()))
}
