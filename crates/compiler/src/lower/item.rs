//! Items as values: `nothing`, an item by its id, and an item's levels.

use super::context::ExprContext;
use super::expression::Loop;
use super::names::{ITEM_TANK, Meaning, SENSE, Symbol, VALUE};
use super::value::local;
use super::{Lowering, Reads};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::kind::{Kind, Set};
use crate::syntax::ast::{ExprId, ExprKind, Name};
use temperament_runtime::ir::{Constant, Id, NodeId, Op, Type};

/// The type of `nothing` until its place calls for a sense. The IR never has it.
pub const NOTHING: Type = Type::Item(u32::MAX);

/// An id as a test writes it.
pub enum WrittenId<'a> {
    Exactly(u64),
    /// An agent's name, and the world value that holds its key.
    Agent(&'a Name, u32),
}

impl<'a> Lowering<'a> {
    /// To the IR it is of the first sense. Whatever needs another gets a new node.
    pub(super) fn nothing(&mut self, span: Span) -> NodeId {
        self.node(Op::Constant(Constant::Nothing(0)), NOTHING, span)
    }

    /// `people(me)`, and in a test `people(7)` and `people(bob)`.
    pub(super) fn item_by_id(
        &mut self,
        context: ExprContext<'a, '_>,
        loops: &[Loop<'a>],
        name: &'a Name,
        arguments: &[ExprId],
        span: Span,
    ) -> Option<NodeId> {
        let sense = self.find_index(name, &SENSE)?;
        let &[argument] = arguments else {
            return self.miscounted(name, 1, arguments.len(), span, &format!("{name}(me)"));
        };
        let place = context.ast[argument].span;
        let id = match &context.ast[argument].kind {
            ExprKind::Error => return None,
            ExprKind::Name(word) if self.is_me(context, loops, word) => Id::Me,
            ExprKind::Name(word) if word.text == "me" && self.testing.is_none() => {
                let message = "a value named `me` hides the agent's own key here";
                let error = Diagnostic::error(Code::ShadowedName, place, message);
                return self.report.fail(error.with_help("rename that value"));
            }
            _ if self.testing.is_none() => {
                let message = format!("outside a `test`, `{name}(…)` takes only `me`");
                let help = format!(
                    "another item comes from a `for`, or from a memory that the game writes, such as `memory leader: {name}`"
                );
                return self
                    .report
                    .fail(Diagnostic::error(Code::OutOfScope, place, message).with_help(help));
            }
            ExprKind::Name(word) if local(context, loops, word).is_some() => {
                return self.not_an_id(place);
            }
            _ => match self.written_id(context, argument)? {
                WrittenId::Exactly(id) => Id::Exactly(id),
                WrittenId::Agent(_, world) => {
                    Id::Number(self.node(Op::World(world), Type::Number, place))
                }
            },
        };
        Some(self.node(Op::Item(sense, id), Type::Item(sense), span))
    }

    fn is_me(&self, context: ExprContext<'a, '_>, loops: &[Loop<'a>], word: &'a Name) -> bool {
        word.text == "me"
            && local(context, loops, word).is_none()
            && self.symbol(context, Set::Value, word).is_none()
            && !self.is_agent(word)
    }

    /// Digits, which are exact up to 2^64, an agent's name, or any constant whole number.
    pub(super) fn written_id(
        &mut self,
        context: ExprContext<'a, '_>,
        id: ExprId,
    ) -> Option<WrittenId<'a>> {
        match &context.ast[id].kind {
            ExprKind::Number(number) if number.integer.is_some() => {
                number.integer.map(WrittenId::Exactly)
            }
            ExprKind::Name(name) if self.is_agent(name) => {
                Some(WrittenId::Agent(name, self.key_of(name)?))
            }
            _ => {
                let span = context.ast[id].span;
                let node = self.typed(context, id, Type::Number, "an id")?;
                let constant = match (self.reads(node), self.own.owner) {
                    (Reads::Nothing, Some((owner, _))) => {
                        self.fold_in(owner as usize, node, span)?
                    }
                    (Reads::Nothing, None) => self.fold(node, span)?,
                    (Reads::Traits | Reads::State, _) => return self.not_an_id(span),
                };
                self.number_as_id(super::constant::number(constant)?, span).map(WrittenId::Exactly)
            }
        }
    }

    /// Whether this is digits or an agent's name, which need no archetype to be read.
    pub(super) fn is_bare_id(&self, context: ExprContext<'a, '_>, id: ExprId) -> bool {
        match &context.ast[id].kind {
            ExprKind::Number(number) => number.integer.is_some(),
            ExprKind::Name(name) => self.is_agent(name),
            _ => false,
        }
    }

    pub(super) fn number_as_id(&mut self, number: f64, span: Span) -> Option<u64> {
        if number.fract() == 0.0 && (0.0..=2f64.powi(53)).contains(&number) {
            return Some(number as u64);
        }
        self.not_an_id(span)
    }

    pub(super) fn not_an_id<T>(&mut self, span: Span) -> Option<T> {
        let error =
            Diagnostic::error(Code::BadValue, span, "an id is a constant whole number, 0 or more");
        self.report.fail(error.with_help("write the item's id, as in `7`, or an agent's name"))
    }

    /// Passes on an item of any sense. `what` says who needs it.
    pub(super) fn any_item(&mut self, node: NodeId, span: Span, what: &str) -> Option<NodeId> {
        if let Type::Item(_) = self.ty(node) {
            return Some(node);
        }
        let message = format!(
            "{what} needs an item of a sense, but this is {}",
            self.describe(self.ty(node))
        );
        let help = "give it a `for` variable, an event's source, or a memory that holds an item";
        self.report.fail(Diagnostic::error(Code::TypeMismatch, span, message).with_help(help))
    }

    /// The item tank that follows an item's dot, unless the item has a field of that name.
    pub(super) fn item_tank_named(&self, sense: u32, name: &'a Name) -> Option<Symbol> {
        let is_field =
            self.vocabulary.fields[sense as usize].get(Set::Value, name.as_str()).is_some();
        self.own.get(Set::Value, name.as_str()).filter(|it| it.kind == Kind::ItemTank && !is_field)
    }

    /// The item tank that is to be written through an item.
    pub(super) fn written_level(
        &mut self,
        item: Option<(NodeId, Span)>,
        name: &'a Name,
    ) -> Option<u32> {
        let fields = item.and_then(|(node, _)| match self.ty(node) {
            Type::Item(sense) => self.vocabulary.fields.get(sense as usize),
            _ => None,
        });
        if fields.is_some_and(|it| it.get(Set::Value, name.as_str()).is_some()) {
            if self.is_excused(name.as_str(), &VALUE) {
                return None;
            }
            let message = format!("`{name}` is a field, so only the game writes it");
            let help =
                "for a number that the agent keeps about each item, declare a `tank … for x in …`";
            return self
                .report
                .fail(Diagnostic::error(Code::WrongKind, name.span, message).with_help(help));
        }
        let tank = self.find(name, &ITEM_TANK)?;
        let (node, span) = item?;
        self.level_of(node, span, tank, name)
    }

    /// The index of an item tank, if it has a level for this item.
    pub(super) fn level_of(
        &mut self,
        item: NodeId,
        span: Span,
        tank: Symbol,
        name: &Name,
    ) -> Option<u32> {
        let Meaning::Slot(index, ty) = tank.meaning else { return None };
        if self.ty(item) == ty {
            return Some(index);
        }
        let sense = self.spell(ty);
        let message = format!(
            "`{name}` has a level for each item of `{sense}`, but this is {}",
            self.describe(self.ty(item))
        );
        let error = Diagnostic::error(Code::TypeMismatch, span, message)
            .with_help(format!("use an item of `{sense}`"))
            .with_label(tank.span, "declared here");
        self.report.fail(error)
    }
}
