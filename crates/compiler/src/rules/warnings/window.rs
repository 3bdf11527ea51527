//! A window's shape, for the three rules about it.

use crate::diagnostic::Span;
use crate::ranges::dial::DAY;
use crate::ranges::{Graph, Id, Kind, Numbers, arithmetic::subtract, modulo};
use crate::rules::context::RuleContext;
use crate::syntax::ast::Part;
use temperament_runtime::ir::{Binary, Let};

pub struct Window<'a> {
    pub name: &'a str,
    pub is_centered: bool,
    pub span: Numbers,
    /// Before it is wrapped round the dial.
    pub written_span: Numbers,
    pub ramp: Numbers,
    pub peak: Numbers,
    pub base: Numbers,
}

impl<'a> Window<'a> {
    pub fn new(context: &RuleContext, value: &'a Let) -> Option<Window<'a>> {
        let graph = &context.ranges.graph;
        let expr = &graph[context.ranges.id(value.value)];
        let (Kind::Window { centered }, &[a, b, ramp, peak, base, _]) =
            (expr.kind, &expr.operands[..])
        else {
            return None;
        };
        let [ramp, peak, base] = [ramp, peak, base].map(|id| graph[id].value.numbers);
        let written_span = if centered { graph[b].value.numbers } else { length(graph, a, b) };
        let span = match written_span.single() {
            _ if centered => written_span,
            Some(length) => Numbers::only(length.rem_euclid(DAY)),
            None => modulo(written_span, Numbers::only(DAY)),
        };
        let name = &value.name;
        let is_centered = centered;
        Some(Window { name, is_centered, span, written_span, ramp, peak, base })
    }

    /// Of its name. `None` for a `let` that only stands for a window.
    pub fn place(&self, context: &RuleContext<'_, 'a>) -> Option<Span> {
        let declared = context.family.declarations(context.index, self.name).next()?;
        matches!(declared.part.kind, Part::Window(_)).then_some(declared.name.span)
    }
}

/// `to - from`, seeing that a shift of both ends cancels.
fn length(graph: &Graph, from: Id, to: Id) -> Numbers {
    let numbers = |id: Id| graph[id].value.numbers;
    let split = |id: Id| match (graph[id].kind, &graph[id].operands[..]) {
        (Kind::Binary(Binary::Add), &[a, b]) if graph[a].reads == 0 => (numbers(a), b),
        (Kind::Binary(Binary::Add), &[a, b]) if graph[b].reads == 0 => (numbers(b), a),
        (Kind::Binary(Binary::Subtract), &[a, b]) if graph[b].reads == 0 => {
            (numbers(b).negated(), a)
        }
        _ => (Numbers::ZERO, id),
    };
    match (split(from), split(to)) {
        ((start, shift), (end, same)) if shift == same => subtract(end, start),
        _ => subtract(numbers(to), numbers(from)),
    }
}
