//! One archetype's expressions, with calls inlined and equal expressions made one, so that what a
//! guard says about `e.distance` also holds for the `e.distance` of a term.

use super::{Facts, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use temperament_runtime::ir::{self, Binary, Builtin, Constant, Fold, Ir, NodeId, Slot, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(u32);

pub type Operands = SmallVec<[Id; 4]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A number's bits.
    Number(u64),
    Truth(bool),
    Variant(u32, u32),
    /// No item of this sense.
    Nothing(u32),
    Input(u32),
    World(u32),
    Trait(u32),
    Tank(u32),
    Memory(u32),
    Time,
    Day,
    Since(u32),
    Doing(u32),
    /// The amount of the event that a reaction answers.
    Amount,
    /// Whether this sense has any item.
    Sensed(u32),
    /// A motive and one of its `for` variables.
    Target(u32, u32),
    /// The variable of an aggregate that stands within `level` others.
    Item {
        sense: u32,
        level: u32,
    },
    /// The source, in this sense, of the event that a reaction answers.
    Source(u32),
    /// The variable of an item tank or of a message to many, with its sense.
    Each(u32),
    /// In a sense, the item with the agent's own key.
    Me(u32),
    WithId(u32, u64),
    /// The item whose id is its operand.
    Numbered(u32),
    /// Whether its operand is in its sense.
    IsSensed,
    /// Of this item tank, for its operand.
    Level(u32),
    /// Reads an item, a variant, or both.
    Claims,
    Field(u32),
    Coordinate(u32),
    Negate,
    Not,
    Binary(Binary),
    If,
    Builtin(Builtin),
    Curve(u32),
    /// Reads `Sensed`, its variable, its filter and its value.
    Aggregate(Fold),
    /// Reads its two bounds, ramp, peak and base, and `Time`.
    Window {
        centered: bool,
    },
    Targeting,
    Quirk,
    Die {
        motive: u32,
        rank: u32,
    },
    /// What the analysis gave up on. It may be anything, and equals nothing else.
    Opaque(u32),
}

#[derive(Debug)]
pub struct Expr {
    pub kind: Kind,
    pub operands: Operands,
    /// `None` for what is opaque.
    pub ty: Option<Type>,
    /// What it can be when nothing is known.
    pub value: Value,
    /// A hashed bit for each piece of state that it reads. Zero for a constant.
    pub reads: u64,
    /// A bit for the level of each enclosing aggregate whose variable it reads.
    pub items: u64,
    /// Whether it contains an operation that might be given a value it has no finite answer for.
    pub risky: bool,
    /// The first node that was found to mean this.
    pub origin: Option<NodeId>,
}

pub struct Graph<'a> {
    pub ir: &'a Ir,
    pub archetype: &'a ir::Archetype,
    exprs: Vec<Expr>,
    ids: FxHashMap<(Kind, Operands), Id>,
}

impl<'a> Graph<'a> {
    pub fn new(ir: &'a Ir, archetype: &'a ir::Archetype) -> Graph<'a> {
        let expected = 16 * archetype.motives.len();
        let ids = FxHashMap::with_capacity_and_hasher(expected, Default::default());
        Graph { ir, archetype, exprs: Vec::with_capacity(expected), ids }
    }

    /// The expression that applies `kind` to `operands`.
    pub fn add(&mut self, kind: Kind, operands: &[Id], origin: Option<NodeId>) -> Id {
        let id = Id(self.exprs.len() as u32);
        let known = *self.ids.entry((kind, Operands::from_slice(operands))).or_insert(id);
        if known != id {
            return known;
        }
        let mut reads = 0;
        let mut items = 0;
        let mut risky = false;
        for &operand in operands {
            let operand = &self[operand];
            reads |= operand.reads;
            items |= operand.items;
            risky |= operand.risky;
        }
        match kind {
            Kind::Item { level, .. } => items = 1 << level,
            Kind::Aggregate(_) => items &= !self[operands[1]].items,
            _ => {}
        }
        if kind.is_state() {
            reads |= 1 << (id.0 % 64);
        }
        let ty = self.type_of(kind, operands);
        let operands = Operands::from_slice(operands);
        let value = Value::ANY;
        self.exprs.push(Expr { kind, operands, ty, value, reads, items, risky, origin });
        self.exprs[id.0 as usize].value = Facts::new(self).compute(id);
        self.exprs[id.0 as usize].risky |= self.hazard(id).is_some();
        id
    }

    /// The expression, if anything that was added uses it.
    pub fn find(&self, kind: Kind, operands: &[Id]) -> Option<Id> {
        self.ids.get(&(kind, Operands::from_slice(operands))).copied()
    }

    pub fn constant(&mut self, constant: Constant, origin: Option<NodeId>) -> Id {
        match constant {
            Constant::Number(number) => self.add(Kind::Number(number.to_bits()), &[], origin),
            Constant::Bool(truth) => self.add(Kind::Truth(truth), &[], origin),
            Constant::Variant(of, index) => self.add(Kind::Variant(of, index), &[], origin),
            Constant::Nothing(sense) => self.add(Kind::Nothing(sense), &[], origin),
            Constant::Point(x, y, z) => {
                let coordinates = [x, y, z].map(|c| self.constant(Constant::Number(c), None));
                self.add(Kind::Builtin(Builtin::Point), &coordinates, origin)
            }
        }
    }

    pub fn opaque(&mut self, origin: NodeId) -> Id {
        self.add(Kind::Opaque(self.exprs.len() as u32), &[], Some(origin))
    }

    pub fn iter(&self) -> impl Iterator<Item = (Id, &Expr)> {
        self.exprs.iter().enumerate().map(|(index, expr)| (Id(index as u32), expr))
    }

    /// The declaration behind an input, world value, trait, memory or field.
    pub fn slot(&self, kind: Kind, operands: &[Id]) -> Option<&'a Slot> {
        match kind {
            Kind::Input(index) => self.ir.inputs.get(index as usize),
            Kind::World(index) => self.ir.worlds.get(index as usize),
            Kind::Trait(index) => Some(&self.archetype.traits.get(index as usize)?.slot),
            Kind::Memory(index) => self.archetype.memories.get(index as usize),
            Kind::Field(index) => match self[operands[0]].ty {
                Some(Type::Item(sense)) => {
                    self.ir.senses[sense as usize].fields.get(index as usize)
                }
                _ => None,
            },
            _ => None,
        }
    }

    pub(super) fn type_of(&self, kind: Kind, operands: &[Id]) -> Option<Type> {
        use Binary::{Add, Divide, Multiply, Power, Subtract};
        let of = |index: usize| self[operands[index]].ty;
        Some(match kind {
            Kind::Input(_) | Kind::World(_) | Kind::Trait(_) | Kind::Memory(_) | Kind::Field(_) => {
                self.slot(kind, operands)?.default.ty()
            }
            Kind::Variant(of, _) => Type::Enum(of),
            Kind::Target(motive, index) => {
                self.archetype.motives[motive as usize].targets[index as usize].ty()
            }
            Kind::Item { sense, .. }
            | Kind::Nothing(sense)
            | Kind::Source(sense)
            | Kind::Each(sense)
            | Kind::Me(sense)
            | Kind::WithId(sense, _)
            | Kind::Numbered(sense) => Type::Item(sense),
            Kind::Aggregate(Fold::ArgMax | Fold::ArgMin) => of(1)?,
            Kind::Negate => of(0)?,
            Kind::If => of(1).or(of(2))?,
            Kind::Binary(Add | Subtract | Multiply | Divide | Power) => match (of(0)?, of(1)?) {
                (Type::Number, Type::Number) => Type::Number,
                _ => Type::Point,
            },
            Kind::Builtin(Builtin::Point) => Type::Point,
            Kind::Truth(_)
            | Kind::Doing(_)
            | Kind::Sensed(_)
            | Kind::IsSensed
            | Kind::Not
            | Kind::Binary(_)
            | Kind::Aggregate(Fold::Any)
            | Kind::Targeting => Type::Bool,
            Kind::Opaque(_) => return None,
            Kind::Number(_)
            | Kind::Tank(_)
            | Kind::Level(_)
            | Kind::Claims
            | Kind::Time
            | Kind::Day
            | Kind::Since(_)
            | Kind::Amount
            | Kind::Coordinate(_)
            | Kind::Builtin(_)
            | Kind::Curve(_)
            | Kind::Aggregate(_)
            | Kind::Window { .. }
            | Kind::Quirk
            | Kind::Die { .. } => Type::Number,
        })
    }
}

impl Kind {
    /// Whether its value comes from the agent or the world, not from its operands.
    pub fn is_state(self) -> bool {
        use Kind::*;
        matches!(self, Input(_) | World(_) | Trait(_) | Tank(_) | Memory(_) | Field(_))
            || matches!(self, Time | Day | Since(_) | Doing(_) | Amount | Sensed(_) | Target(..))
            || matches!(self, Item { .. } | Targeting | Quirk | Die { .. } | Opaque(_))
            || matches!(self, Source(_) | Each(_) | Me(_) | WithId(..) | Numbered(_))
            || matches!(self, Level(_) | Claims)
    }
}

impl std::ops::Index<Id> for Graph<'_> {
    type Output = Expr;

    fn index(&self, id: Id) -> &Expr {
        &self.exprs[id.0 as usize]
    }
}
