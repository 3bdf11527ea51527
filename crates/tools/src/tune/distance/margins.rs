//! Gives a program hidden values that say how far each of its conditions is from changing.
//!
//! A margin is between -1 and 1, and positive while its condition holds. A comparison's is the gap
//! between its sides, in proportion to their size; `and` takes the least, and `or` the greatest.
//! What has no sides, such as a `bool` input, is at -1 or 1.

use std::collections::{BTreeMap, BTreeSet};

use temperament_compiler::script::{Computed, Operand};
use temperament_runtime::Program;
use temperament_runtime::ir::{
    self, Binary, Builtin, Constant, Floor, Fold, Ir, Node, NodeId, Op, PlaceId, Placed,
};

/// Among the values that an explanation shows of a false guard.
pub const GUARD: &str = "#margin";
/// A margin follows a condition this deep, which keeps the recursion within any stack.
const DEPTH: usize = 64;

/// The `let` for the margin of a test's condition.
pub fn of_condition(name: &str) -> String {
    format!("#margin{name}")
}

/// The `let` for the margin of a motive's guards, with the targets that suit them best.
pub fn of_motive(name: &str) -> String {
    format!("#margin of {name}")
}

/// The `let` for a group's floor.
pub fn floor_of(name: &str) -> String {
    format!("#floor of {name}")
}

/// The same program, in whose `spawned` archetypes are the margins of these conditions, and of every
/// guard if wanted.
pub fn added(
    program: &Program,
    spawned: &BTreeSet<&str>,
    conditions: &[&Operand],
    wants_guards: bool,
) -> Option<Program> {
    let is_wanted = |name: &String| {
        conditions.iter().any(|it| matches!(&it.value, Computed::Let(own) if own == name))
    };
    let mut ir = program.ir().clone();
    let mut archetypes = std::mem::take(&mut ir.archetypes);
    let mut builder = Builder { ir, margins: BTreeMap::new(), functions: BTreeMap::new() };
    let heirs = program.ir().heirs.iter().filter(|it| spawned.contains(it.name.as_str()));
    let bodies: BTreeSet<u32> = heirs.map(|heir| heir.body).collect();
    for (index, archetype) in (0..).zip(&mut archetypes) {
        if !bodies.contains(&index) && !spawned.contains(archetype.name.as_str()) {
            continue;
        }
        let mut lets = Vec::new();
        for it in archetype.lets.iter().filter(|it| is_wanted(&it.name)) {
            lets.push((of_condition(&it.name), builder.margin(it.value.0, 0)));
        }
        for row in (0..archetype.motives.len()).filter(|_| wants_guards) {
            let mut motive = archetype.motives[row].clone();
            lets.extend(builder.guards(&mut motive).map(|it| (of_motive(&motive.name), it)));
            archetype.motives.set(row, motive);
        }
        for group in archetype.groups.iter().filter(|_| wants_guards) {
            let floor = match group.floor {
                Floor::At(floor) => floor.0,
                Floor::Zero => builder.number(0.0),
                Floor::None => continue,
            };
            lets.push((floor_of(&group.name), floor));
        }
        let place = archetype.place;
        archetype.lets.extend(
            lets.into_iter().map(|(name, node)| ir::Let { name, value: Placed(node, place) }),
        );
    }
    Program::from_ir(Ir { archetypes, ..builder.ir }).ok()
}

struct Builder {
    ir: Ir,
    margins: BTreeMap<NodeId, NodeId>,
    functions: BTreeMap<u32, u32>,
}

impl Builder {
    /// Gives nothing where a `let` couldn't ask the guards, as when they throw dice.
    fn guards(&mut self, motive: &mut ir::Motive) -> Option<NodeId> {
        let mut least = None;
        for guard in &mut motive.guards {
            let margin = self.margin(guard.value.0, 0);
            guard.shown.push((GUARD.into(), margin));
            least = Some(least.map_or(margin, |it| self.call(Builtin::Min, [it, margin])));
        }
        if motive.guards.iter().any(|guard| self.throws_dice(guard.value.0)) {
            return None;
        }
        motive.targets.iter().enumerate().rev().try_fold(least?, |margin, (local, target)| {
            (!target.is_enum).then(|| self.greatest(target.over, local as u32, margin))
        })
    }

    fn throws_dice(&self, node: NodeId) -> bool {
        let mut seen = std::collections::BTreeSet::new();
        let mut pending = vec![node];
        while let Some(node) = pending.pop() {
            match &self.ir.nodes[node.0 as usize].0 {
                Op::Die { .. } => return true,
                op if seen.insert(node) => pending.extend(op.operands()),
                _ => {}
            }
        }
        false
    }

    fn margin(&mut self, node: NodeId, depth: usize) -> NodeId {
        if let Some(known) = self.margins.get(&node) {
            return *known;
        }
        let depth = depth + 1;
        let margin = match self.ir.nodes[node.0 as usize].0.clone() {
            _ if depth > DEPTH => self.sign(node),
            Op::Binary(Binary::Greater | Binary::GreaterOrEqual, more, less)
            | Op::Binary(Binary::Less | Binary::LessOrEqual, less, more) => {
                self.gap(node, more, less)
            }
            Op::Binary(both @ (Binary::And | Binary::Or), a, b) => {
                let sides = [self.margin(a, depth), self.margin(b, depth)];
                self.call(if both == Binary::And { Builtin::Min } else { Builtin::Max }, sides)
            }
            Op::Not(inner) => {
                let inner = self.margin(inner, depth);
                self.node(Op::Negate(inner))
            }
            Op::If(condition, then, otherwise) => {
                let (then, otherwise) = (self.margin(then, depth), self.margin(otherwise, depth));
                self.node(Op::If(condition, then, otherwise))
            }
            Op::Call(function, arguments) => {
                let function = self.function(function, depth);
                self.node(Op::Call(function, arguments))
            }
            Op::Aggregate { fold: Fold::Any, sense, local, filter: Some(filter), .. } => {
                let filter = self.margin(filter, depth);
                self.greatest(sense, local, filter)
            }
            _ => self.sign(node),
        };
        self.margins.insert(node, margin);
        margin
    }

    /// A function like the given one, which gives the margin of its result.
    fn function(&mut self, index: u32, depth: usize) -> u32 {
        if let Some(known) = self.functions.get(&index) {
            return *known;
        }
        let mut function = self.ir.functions[index as usize].clone();
        function.body = self.margin(function.body, depth);
        self.ir.functions.push(function);
        *self.functions.entry(index).or_insert(self.ir.functions.len() as u32 - 1)
    }

    /// An infinite side has no proportion, and leaves only the truth.
    fn gap(&mut self, comparison: NodeId, more: NodeId, less: NodeId) -> NodeId {
        let one = self.number(1.0);
        let size = [more, less].into_iter().fold(one, |sum, side| {
            let side = self.call(Builtin::Abs, [side]);
            self.node(Op::Binary(Binary::Add, sum, side))
        });
        let gap = self.node(Op::Binary(Binary::Subtract, more, less));
        let gap = self.node(Op::Binary(Binary::Divide, gap, size));
        let is_number = self.node(Op::Binary(Binary::LessOrEqual, gap, one));
        let sign = self.sign(comparison);
        self.node(Op::If(is_number, gap, sign))
    }

    fn greatest(&mut self, sense: u32, local: u32, margin: NodeId) -> NodeId {
        let value = Some(margin);
        let greatest =
            self.node(Op::Aggregate { fold: Fold::Max, sense, local, value, filter: None });
        let least = self.number(-1.0);
        self.call(Builtin::Max, [greatest, least])
    }

    fn sign(&mut self, condition: NodeId) -> NodeId {
        let (yes, no) = (self.number(1.0), self.number(-1.0));
        self.node(Op::If(condition, yes, no))
    }

    fn call<const N: usize>(&mut self, builtin: Builtin, arguments: [NodeId; N]) -> NodeId {
        self.node(Op::Builtin(builtin, arguments.to_vec()))
    }

    fn number(&mut self, number: f64) -> NodeId {
        self.node(Op::Constant(Constant::Number(number)))
    }

    fn node(&mut self, op: Op) -> NodeId {
        self.ir.nodes.push(Node(op, PlaceId::default()));
        NodeId(self.ir.nodes.len() as u32 - 1)
    }
}
