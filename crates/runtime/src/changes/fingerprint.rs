//! A hash of what an expression means. It has names in place of indexes, so comments, layout and
//! the order of declarations don't count.

use crate::dice::{hash, mix};
use crate::error::pick;
use crate::ir::{self, Bounds, Constant, Id, Ir, Node, NodeId, Op, Type};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Fingerprints<'a> {
    pub ir: &'a Ir,
    pub archetype: &'a ir::Archetype,
    /// The types of the `for` variables of the motive in hand.
    pub locals: Vec<Type>,
    loops: &'a Loops,
    /// The sense of each node that is an item.
    senses: FxHashMap<NodeId, u32>,
    /// What reads a `let` has only its name, so that a change is reported where it was made.
    lets: FxHashMap<NodeId, u64>,
    known: FxHashMap<NodeId, u64>,
    /// What an heir has in place of its body's `let`s, or of the numbers within them.
    pub replaced: FxHashMap<NodeId, NodeId>,
}

/// Aggregates' variables are numbered through the whole program. Here each is known by its sense,
/// and by how deep the aggregates within it go.
pub struct Loops(FxHashMap<u32, (u32, u64)>);

impl Loops {
    pub fn of(ir: &Ir) -> Loops {
        let (mut depths, mut loops) = (Vec::with_capacity(ir.nodes.len()), FxHashMap::default());
        for message in ir.messages() {
            if let ir::Recipients::Each { sense, local, .. } = message.to {
                loops.insert(local, (sense, hash(name(&ir.senses, sense, |it| &it.name))));
            }
        }
        for Node(op, _) in &ir.nodes {
            let mut depth = op.operands().iter().map(|it| depths[it.0 as usize]).max().unwrap_or(0);
            if let Op::Aggregate { sense, local, .. } = op {
                depth += 1;
                let print = mix(hash(name(&ir.senses, *sense, |it| &it.name)), depth);
                loops.insert(*local, (*sense, print));
            }
            depths.push(depth);
        }
        Loops(loops)
    }
}

/// Nothing has validated the parts of a program that no plan reaches.
pub fn name<'a, T: 'a, L>(table: &'a L, index: u32, name: impl Fn(&'a T) -> &'a String) -> &'a str
where
    L: std::ops::Index<usize, Output = T>,
    &'a L: IntoIterator<IntoIter: ExactSizeIterator>,
{
    pick(table, index, "").map_or("", |found| name(found))
}

pub fn variant_name(ir: &Ir, of: u32, variant: u32) -> &str {
    ir.enums.get(of as usize).map_or("", |of| name(&of.variants, variant, |it| it))
}

fn all(words: impl IntoIterator<Item = u64>) -> u64 {
    words.into_iter().fold(1, mix)
}

impl<'a> Fingerprints<'a> {
    pub fn new(ir: &'a Ir, archetype: &'a ir::Archetype, loops: &'a Loops) -> Fingerprints<'a> {
        let lets = archetype.lets.iter().rev().map(|named| (named.value.0, hash(&named.name)));
        let (locals, senses, known, replaced) = Default::default();
        Fingerprints { ir, archetype, locals, loops, senses, lets: lets.collect(), known, replaced }
    }

    /// Of a constant.
    pub fn number(x: f64) -> u64 {
        mix(mix(1, x.to_bits()), all([]))
    }

    pub fn field_name(&self, sense: Option<u32>, field: u32) -> &'a str {
        let sense = sense.and_then(|sense| self.ir.senses.get(sense as usize));
        sense.map_or("", |sense| name(&sense.fields, field, |it| &it.name))
    }

    pub fn op(&self, node: NodeId) -> Option<&'a Op> {
        let node = self.replaced.get(&node).unwrap_or(&node);
        self.ir.nodes.get(node.0 as usize).map(|node| &node.0)
    }

    /// The nodes of an expression, and perhaps of the `let`s that it reads.
    pub fn within(&self, root: NodeId, with_lets: bool) -> FxHashSet<NodeId> {
        let (mut all, mut pending) = (FxHashSet::default(), vec![root]);
        while let Some(node) = pending.pop() {
            let is_own = with_lets || node == root || !self.lets.contains_key(&node);
            if is_own && all.insert(node) {
                pending.extend(self.op(node).map(Op::operands).unwrap_or_default());
            }
        }
        all
    }

    pub fn constant(&self, node: NodeId) -> Option<Constant> {
        let is_stale = || self.within(node, true).iter().any(|it| self.replaced.contains_key(it));
        match self.replaced.get(&node) {
            Some(own) => self.ir.constant(*own).ok()?,
            None if !self.replaced.is_empty() && is_stale() => None,
            None => self.ir.constant(node).ok()?,
        }
    }

    /// What a node reads, with the body of a function that it calls.
    pub fn operands(&self, node: NodeId) -> smallvec::SmallVec<[NodeId; 5]> {
        let mut operands = self.op(node).map(Op::operands).unwrap_or_default();
        if let Some(Op::Call(function, _)) = self.op(node) {
            let body = self.ir.functions.get(*function as usize).map(|function| function.body);
            operands.extend(body.filter(|body| *body < node));
        }
        operands
    }

    /// Of a node as its readers see it.
    pub fn of(&mut self, node: NodeId) -> u64 {
        self.lets.get(&node).copied().unwrap_or_else(|| self.of_definition(node))
    }

    /// Of a node itself, even if a `let` names it.
    pub fn of_definition(&mut self, root: NodeId) -> u64 {
        // A chain of operators may be very long, so this doesn't recurse.
        let locals = self.locals.clone();
        let mut pending = vec![(root, locals.as_slice())];
        while let Some(&(node, locals)) = pending.last() {
            if self.known.contains_key(&node) {
                pending.pop();
                continue;
            }
            let operands = self.operands(node);
            let print = |node: &NodeId| self.lets.get(node).or(self.known.get(node)).copied();
            let called = match self.op(node) {
                Some(Op::Call(function, _)) => self.ir.functions.get(*function as usize),
                _ => None,
            };
            let waiting = pending.len();
            pending.extend(operands.iter().filter(|it| print(it).is_none()).map(|operand| {
                let function = called.filter(|function| function.body == *operand);
                (*operand, function.map_or(locals, |function| &function.parameters))
            }));
            if pending.len() == waiting {
                let print = mix(self.own(node), all(operands.iter().filter_map(print)));
                self.known.insert(node, print);
                let sense = self.sense(node, locals);
                self.senses.extend(sense.map(|sense| (node, sense)));
            }
        }
        self.known[&root]
    }

    /// A `let` is read by its name, so its sense may not have been noted.
    fn sense_of(&self, mut node: NodeId) -> Option<u32> {
        while let (None, Some(Op::If(..) | Op::Call(..))) = (self.senses.get(&node), self.op(node))
        {
            node = *self.operands(node).last()?;
        }
        self.senses.get(&node).copied().or_else(|| self.sense(node, &[]))
    }

    fn sense(&self, node: NodeId, locals: &[Type]) -> Option<u32> {
        match self.op(node)? {
            Op::Local(local) => match locals.get(*local as usize) {
                Some(Type::Item(sense)) => Some(*sense),
                _ => Some(self.loops.0.get(local)?.0),
            },
            Op::If(..) | Op::Call(..) => self.sense_of(*self.operands(node).last()?),
            Op::Item(sense, _)
            | Op::Constant(Constant::Nothing(sense))
            | Op::Aggregate { fold: ir::Fold::ArgMax | ir::Fold::ArgMin, sense, .. } => {
                Some(*sense)
            }
            Op::Memory(memory) => match self.archetype.memories.get(*memory as usize)?.default {
                Constant::Nothing(sense) => Some(sense),
                _ => None,
            },
            _ => None,
        }
    }

    /// Of a node without its operands.
    pub fn own(&self, node: NodeId) -> u64 {
        let (ir, archetype) = (self.ir, self.archetype);
        let named = |tag, name| mix(tag, hash(name));
        let Some(op) = self.op(node) else { return 0 };
        match *op {
            Op::Constant(Constant::Number(x)) => mix(1, x.to_bits()),
            Op::Constant(Constant::Bool(holds)) => mix(2, holds.into()),
            Op::Constant(Constant::Point(x, y, z)) => mix(3, all([x, y, z].map(f64::to_bits))),
            Op::Constant(Constant::Variant(of, variant)) => named(4, variant_name(ir, of, variant)),
            Op::Input(index) => named(5, name(&ir.inputs, index, |it| &it.name)),
            Op::World(index) => named(5, name(&ir.worlds, index, |it| &it.name)),
            Op::Trait(index) => named(5, name(&archetype.traits, index, |it| &it.slot.name)),
            Op::Tank(index) => named(5, name(&archetype.tanks, index, |it| &it.name)),
            Op::Memory(index) => named(5, name(&archetype.memories, index, |it| &it.name)),
            Op::Local(local) => mix(6, self.loops.0.get(&local).map_or(local.into(), |it| it.1)),
            Op::Field(item, field) => named(7, self.field_name(self.sense_of(item), field)),
            Op::Coordinate(_, axis) => mix(8, axis.into()),
            Op::Negate(_) => 9,
            Op::Not(_) => 10,
            Op::Binary(operator, _, _) => mix(11, operator as u64),
            Op::If(_, _, _) => 12,
            Op::Builtin(builtin, _) => mix(13, builtin as u64),
            Op::Call(_, _) => 14,
            Op::Curve(curve, _) => {
                let points = ir.curves.get(curve as usize).into_iter().flat_map(|it| &it.points);
                mix(15, all(points.flat_map(|(x, y)| [x.to_bits(), y.to_bits()])))
            }
            Op::Aggregate { fold, sense: _, local, value, filter: _ } => {
                let variable = self.loops.0.get(&local).map_or(0, |it| it.1);
                all([16, fold as u64, variable, value.is_some().into()])
            }
            Op::Window { bounds: Bounds::Centered { .. }, ramp: _, peak: _, base: _ } => 17,
            Op::Window { bounds: Bounds::Between { .. }, ramp: _, peak: _, base: _ } => 18,
            Op::Time => 19,
            Op::Day => 20,
            Op::Since(event) => named(21, name(&ir.events, event, |it| it)),
            Op::Doing(motive) => named(22, name(&archetype.motives, motive, |it| &it.name)),
            Op::Targeting(_) => 23,
            Op::Quirk(_) => 24,
            Op::Constant(Constant::Nothing(_)) => 26,
            Op::Item(sense, id) => {
                let id = match id {
                    Id::Me => 0,
                    Id::Number(_) => 1,
                    Id::Exactly(id) => mix(2, id),
                };
                named(mix(27, id), name(&ir.senses, sense, |it| &it.name))
            }
            Op::Sensed(_) => 28,
            Op::Level(_, tank) => named(7, name(&archetype.item_tanks, tank, |it| &it.tank.name)),
            Op::Claims { item, variant: _ } => mix(29, item.is_some().into()),
            Op::Die { motive, rank, items: _ } => {
                named(mix(25, rank.into()), name(&archetype.motives, motive, |it| &it.name))
            }
        }
    }
}
