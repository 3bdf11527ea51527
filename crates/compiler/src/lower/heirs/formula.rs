//! A `let` that isn't a plain constant has a spot for each number in it. Another `let` lands on
//! those if it is written alike but for its numbers.

use super::body::Found;
use super::{Form, Number, Spot, Value};
use crate::lower::Lowering;
use crate::syntax::ast::{Binding, Name};
use crate::syntax::lex::lex;
use crate::syntax::token::Kind;
use temperament_runtime::ir::{Constant, NodeId, Op, Placed};

pub(super) struct Formula {
    /// The same for those that are written alike.
    shape: usize,
    numbers: Vec<NodeId>,
}

impl<'a> Lowering<'a> {
    /// Notes a `let` that has just been lowered, when there were `known` nodes.
    pub(in crate::lower) fn note_formula(&mut self, binding: &'a Binding, known: usize) {
        if self.sharing.constants.is_none() {
            return;
        }
        let span = self.context(binding.name.span).ast[binding.value].span;
        let is_number = |node: &NodeId| {
            let place = self.ir.nodes[node.0 as usize].1;
            matches!(self.op(*node), Op::Constant(Constant::Number(it)) if it.is_finite())
                && span.contains(self.resolution.spans[place.0 as usize])
        };
        let numbers = Vec::from_iter(
            (known as u32..self.ir.nodes.len() as u32).map(NodeId).filter(is_number),
        );
        let text = self.sources.one_line(span);
        let mut shape = numbers.len().to_string();
        for token in lex(&text).tokens {
            let is_figure = |c: &char| token.kind == Kind::Number && matches!(c, '0'..='9' | '.');
            shape.push(if token.kind == Kind::Number { '#' } else { ' ' });
            shape.extend(text[token.range()].chars().filter(|c| !is_figure(c)));
        }
        let next = self.sharing.shapes.len();
        let shape = *self.sharing.shapes.entry(shape).or_insert(next);
        if let Some(constants) = &mut self.sharing.constants {
            constants.formulas.insert(binding.name.as_str(), Formula { shape, numbers });
        }
    }

    pub(super) fn let_spots(&self, name: &'a Name, value: Placed) -> Found<'a> {
        let plain = self.spot(Spot::Let(name.as_str()), name, value);
        let constants = self.sharing.constants.as_ref().filter(|_| plain.1.is_none());
        let Some((constants, Formula { shape, numbers })) =
            constants.and_then(|it| Some((it, it.formulas.get(name.as_str())?)))
        else {
            return vec![plain];
        };
        let number = |value| Number { value, form: Form::Formula(*shape), name: name.span };
        let spots = numbers.iter().enumerate().map(|(at, &node)| {
            let placed = Placed(node, self.ir.nodes[node.0 as usize].1);
            let value = match *self.op(node) {
                Op::Constant(it) if !constants.folded.contains(&node) => {
                    Some(Value::Node(placed, it))
                }
                _ => None,
            };
            (Spot::Within(name.as_str(), at), value.map(number))
        });
        spots.chain([(Spot::Let(name.as_str()), Some(number(Value::Formula)))]).collect()
    }
}
