//! Turns stored nodes into a [`Graph`]'s expressions, without recursion.

use super::graph::Operands;
use super::{Graph, Id, Kind};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use temperament_runtime::ir::{self, Binary, Bounds, Constant, Ir, Node, NodeId, Op};

/// Nodes of function bodies that are inlined for one archetype. Later calls are opaque.
const MAX_INLINED: usize = 20_000;
/// Each level of aggregates has a bit. Deeper ones are opaque.
const LEVELS: u32 = 63;

/// What the locals of an expression stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scope(u32);

impl Scope {
    pub const TOP: Scope = Scope(0);
}

/// What is read in place of some of a body's constants: another constant, or else any number.
pub type Replaced = FxHashMap<NodeId, Option<NodeId>>;

enum Locals {
    /// A motive's targets, an event's amount and source, or a call's arguments.
    Given(Operands),
    /// The variable of an aggregate or of a message to many, in front of the locals of another scope.
    Item(u32, Id, Scope),
}

struct Frame {
    locals: Locals,
    /// Above the level of every aggregate variable in reach.
    level: u32,
    in_call: bool,
}

/// For each node, the locals that it reads from outside itself.
pub struct FreeLocals {
    /// Indexes `sets`, whose first is empty.
    nodes: Vec<u32>,
    sets: Vec<SmallVec<[u32; 4]>>,
}

impl FreeLocals {
    pub fn new(ir: &Ir) -> FreeLocals {
        let bound_by = |op: &Op| match op {
            Op::Aggregate { local, .. } => Some(*local),
            _ => None,
        };
        let mut variables: FxHashSet<u32> =
            ir.nodes.iter().filter_map(|it| bound_by(&it.0)).collect();
        variables.extend(ir.effects().filter_map(super::roots::recipient).map(|it| it.local));
        let mut free = FreeLocals { nodes: Vec::with_capacity(ir.nodes.len()), sets: Vec::new() };
        free.sets.push(SmallVec::new());
        for Node(op, _) in &ir.nodes {
            let mut set: SmallVec<[u32; 4]> = match *op {
                // Parameters and targets needn't be told apart, which keeps the sets small.
                Op::Local(local) if !variables.contains(&local) => smallvec![u32::MAX],
                Op::Local(local) => smallvec![local],
                _ => op.operands().iter().flat_map(|&it| free.of(it)).copied().collect(),
            };
            set.retain(|local| Some(*local) != bound_by(op));
            set.sort_unstable();
            set.dedup();
            if !set.is_empty() && free.sets.last() != Some(&set) {
                free.sets.push(set.clone());
            }
            free.nodes.push(if set.is_empty() { 0 } else { free.sets.len() as u32 - 1 });
        }
        free
    }

    pub fn of(&self, node: NodeId) -> &[u32] {
        &self.sets[self.nodes[node.0 as usize] as usize]
    }
}

pub struct Inliner<'a> {
    free: &'a FreeLocals,
    replaced: Replaced,
    frames: Vec<Frame>,
    done: FxHashMap<(NodeId, Scope), Id>,
    calls: FxHashMap<(u32, Operands), Scope>,
    items: FxHashMap<(NodeId, Scope), Scope>,
    pending: Vec<(NodeId, Scope)>,
    inlined: usize,
}

impl<'a> Inliner<'a> {
    pub fn new(free: &'a FreeLocals, replaced: Replaced, expected_nodes: usize) -> Inliner<'a> {
        Inliner {
            free,
            replaced,
            frames: vec![Frame {
                locals: Locals::Given(Operands::new()),
                level: 0,
                in_call: false,
            }],
            done: FxHashMap::with_capacity_and_hasher(expected_nodes, Default::default()),
            calls: FxHashMap::default(),
            items: FxHashMap::default(),
            pending: Vec::new(),
            inlined: 0,
        }
    }

    /// A scope with one more local, which is no aggregate's.
    pub fn scope_within(&mut self, outer: Scope, local: u32, item: Id) -> Scope {
        self.push(Locals::Item(local, item, outer), 0, false)
    }

    /// A scope whose locals are counted from 0.
    pub fn scope(&mut self, locals: Operands) -> Scope {
        if locals.is_empty() { Scope::TOP } else { self.push(Locals::Given(locals), 0, false) }
    }

    pub fn inline(&mut self, graph: &mut Graph, node: NodeId, scope: Scope) -> Id {
        let root = self.key(node, scope);
        self.pending.push(root);
        while let Some(&key) = self.pending.last() {
            if self.done.contains_key(&key) {
                self.pending.pop();
            } else if let Some(id) = self.step(graph, key.0, key.1) {
                self.inlined += usize::from(self.frame(key.1).in_call);
                self.done.insert(key, id);
                self.pending.pop();
            }
        }
        self.done[&root]
    }

    /// What a node became, if it has been inlined in this scope.
    pub fn find(&self, node: NodeId, scope: Scope) -> Option<Id> {
        self.done.get(&self.key(node, scope)).copied()
    }

    /// The scope within an aggregate that has been inlined.
    pub fn inside(&self, aggregate: NodeId, scope: Scope) -> Option<Scope> {
        self.items.get(&self.key(aggregate, scope)).copied()
    }

    /// Every node that has been inlined, once for each scope, with what it became.
    pub fn instances(&self) -> impl Iterator<Item = (NodeId, Id)> {
        self.done.iter().map(|(key, id)| (key.0, *id))
    }

    /// Whether every call was followed.
    pub fn is_complete(&self) -> bool {
        self.inlined <= MAX_INLINED
    }

    /// The node's expression, or `None` after queueing what it waits for.
    fn step(&mut self, graph: &mut Graph, node: NodeId, scope: Scope) -> Option<Id> {
        let op = &graph.ir.nodes[node.0 as usize].0;
        let origin = Some(node);
        let kind = match *op {
            _ if self.replaced.get(&node) == Some(&None) => return Some(graph.opaque(node)),
            Op::Constant(constant) => return Some(graph.constant(constant, origin)),
            Op::Local(local) => {
                return Some(self.local(local, scope).unwrap_or_else(|| graph.opaque(node)));
            }
            Op::Call(function, ref arguments) => {
                let arguments = self.need(arguments, scope)?;
                return self.call(graph, node, function, arguments);
            }
            Op::Aggregate { .. } => return self.aggregate(graph, node, scope),
            Op::Input(index) => Kind::Input(index),
            Op::World(index) => Kind::World(index),
            Op::Trait(index) => Kind::Trait(index),
            Op::Tank(index) => Kind::Tank(index),
            Op::Memory(index) => Kind::Memory(index),
            Op::Field(_, field) => Kind::Field(field),
            Op::Coordinate(_, axis) => Kind::Coordinate(axis),
            Op::Negate(_) => Kind::Negate,
            Op::Not(_) => Kind::Not,
            Op::Binary(binary, ..) => Kind::Binary(binary),
            Op::If(..) => Kind::If,
            Op::Builtin(builtin, _) => Kind::Builtin(builtin),
            Op::Curve(curve, _) => Kind::Curve(curve),
            Op::Window { bounds, .. } => {
                Kind::Window { centered: matches!(bounds, Bounds::Centered { .. }) }
            }
            Op::Time => Kind::Time,
            Op::Day => Kind::Day,
            Op::Since(event) => Kind::Since(event),
            Op::Doing(motive) => Kind::Doing(motive),
            Op::Targeting(_) => Kind::Targeting,
            Op::Quirk(_) => Kind::Quirk,
            Op::Item(sense, ir::Id::Me) => Kind::Me(sense),
            Op::Item(sense, ir::Id::Exactly(id)) => Kind::WithId(sense, id),
            Op::Item(sense, ir::Id::Number(_)) => Kind::Numbered(sense),
            Op::Sensed(_) => Kind::IsSensed,
            Op::Level(_, tank) => Kind::Level(tank),
            Op::Claims { .. } => Kind::Claims,
            Op::Die { motive, rank, .. } => Kind::Die { motive, rank },
        };
        let mut operands = self.need(&op.operands(), scope)?;
        let kind = match kind {
            Kind::Binary(flipped @ (Binary::Greater | Binary::GreaterOrEqual)) => {
                operands.reverse();
                let strict = flipped == Binary::Greater;
                Kind::Binary(if strict { Binary::Less } else { Binary::LessOrEqual })
            }
            Kind::Window { .. } => {
                operands.push(graph.add(Kind::Time, &[], None));
                kind
            }
            _ => kind,
        };
        Some(graph.add(kind, &operands, origin))
    }

    fn call(&mut self, graph: &mut Graph, node: NodeId, index: u32, given: Operands) -> Option<Id> {
        let key = (index, given);
        let inside = match self.calls.get(&key) {
            Some(&inside) => inside,
            None if self.inlined > MAX_INLINED => return Some(graph.opaque(node)),
            None => {
                let items = key.1.iter().fold(0, |items, &id| items | graph[id].items);
                let level = u64::BITS - items.leading_zeros();
                let inside = self.push(Locals::Given(key.1.clone()), level, true);
                *self.calls.entry(key).or_insert(inside)
            }
        };
        Some(self.need(&[graph.ir.functions[index as usize].body], inside)?[0])
    }

    fn aggregate(&mut self, graph: &mut Graph, node: NodeId, scope: Scope) -> Option<Id> {
        let Frame { level, in_call, .. } = *self.frame(scope);
        let (Op::Aggregate { fold, sense, local, value, filter }, 0..LEVELS) =
            (&graph.ir.nodes[node.0 as usize].0, level)
        else {
            return Some(graph.opaque(node));
        };
        let item = graph.add(Kind::Item { sense: *sense, level }, &[], None);
        let inside = self.items.get(&(node, scope)).copied().unwrap_or_else(|| {
            let inside = self.push(Locals::Item(*local, item, scope), level + 1, in_call);
            *self.items.entry((node, scope)).or_insert(inside)
        });
        let [filter, value] = [filter, value].map(|part| match part {
            Some(part) => self.need(&[*part], inside).map(|ids| ids[0]),
            None => Some(graph.constant(Constant::Bool(true), None)),
        });
        let sensed = graph.add(Kind::Sensed(*sense), &[], None);
        Some(graph.add(Kind::Aggregate(*fold), &[sensed, item, filter?, value?], Some(node)))
    }

    fn need(&mut self, nodes: &[NodeId], scope: Scope) -> Option<Operands> {
        let mut ids = Operands::new();
        for &node in nodes {
            let key = self.key(node, scope);
            match self.done.get(&key) {
                Some(&id) => ids.push(id),
                None => self.pending.push(key),
            }
        }
        (ids.len() == nodes.len()).then_some(ids)
    }

    /// Moves a node to the outermost scope in which it means the same, so it is inlined once.
    fn key(&self, node: NodeId, mut scope: Scope) -> (NodeId, Scope) {
        let node = self.replaced.get(&node).copied().flatten().unwrap_or(node);
        let free = self.free.of(node);
        if free.is_empty() {
            return (node, Scope::TOP);
        }
        while let Locals::Item(local, _, outer) = self.frame(scope).locals
            && !free.contains(&local)
        {
            scope = outer;
        }
        (node, scope)
    }

    fn local(&self, wanted: u32, mut scope: Scope) -> Option<Id> {
        loop {
            match self.frame(scope).locals {
                Locals::Item(local, item, _) if local == wanted => return Some(item),
                Locals::Item(_, _, outer) => scope = outer,
                Locals::Given(ref all) => {
                    return all.get(wanted as usize).copied();
                }
            }
        }
    }

    fn frame(&self, scope: Scope) -> &Frame {
        &self.frames[scope.0 as usize]
    }

    fn push(&mut self, locals: Locals, level: u32, in_call: bool) -> Scope {
        self.frames.push(Frame { locals, level, in_call });
        Scope(self.frames.len() as u32 - 1)
    }
}
