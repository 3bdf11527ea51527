//! Curves, over numbers and over an enum's variants.

use super::constant::number;
use super::context::ExprContext;
use super::names::Meaning;
use super::{Lowering, Reads};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::kind::Kind;
use crate::suggest::listed;
use crate::syntax::ast::{Curve, Name};
use temperament_runtime::ir::{self, Binary, Builtin, Constant, NodeId, Op, Type};

const X: &str = "a curve's x";
const Y: &str = "a curve's y";

/// The x and the y of a point, each with its place.
type Point = [(Option<NodeId>, Span); 2];

impl<'a> Lowering<'a> {
    pub(super) fn curve(
        &mut self,
        context: ExprContext<'a, '_>,
        curve: &'a Curve,
    ) -> Option<(Kind, Meaning)> {
        let name = &curve.name;
        if curve.points.is_empty() {
            let error = Diagnostic::error(
                Code::MissingSetting,
                name.span,
                format!("`{name}` has no points"),
            );
            return self
                .report
                .fail(error.with_help("list them as `x: y`, as in `{ 0: 1, 20: 0 }`"));
        }
        // In an archetype, a curve's heights may follow the agent's values.
        let heights = if self.own.owner.is_some() {
            context
        } else {
            context.fixed(Reads::Nothing, "a top-level curve")
        };
        let mut points: Vec<Point> = Vec::new();
        for point in curve.points.iter().map(|line| line.kind) {
            let x = self.expression(context.fixed(Reads::Nothing, X), point.x);
            let y = self.typed(heights, point.y, Type::Number, Y);
            points.push([(x, context.ast[point.x].span), (y, context.ast[point.y].span)]);
        }
        match self.ty(points.iter().find_map(|[(x, _), _]| *x)?) {
            Type::Enum(of) => {
                Some((Kind::Function, Meaning::Index(self.enum_curve(name, of, &points)?)))
            }
            _ => self.number_curve(name, &points),
        }
    }

    fn curve_x(&mut self, [(x, span), _]: Point, ty: Type) -> Option<Constant> {
        let node = self.expect(x, span, ty, || X.into())?;
        self.finite_value(node, span, X)
    }

    fn number_curve(&mut self, name: &Name, written: &[Point]) -> Option<(Kind, Meaning)> {
        let mut points = Vec::new();
        let mut last = None;
        for &point @ [(_, span), (y, _)] in written {
            let x = self.curve_x(point, Type::Number).and_then(number);
            if let Some((x, last)) = x.zip(last).filter(|(x, last)| x <= last) {
                let message = format!("a curve's x must rise, but {x} follows {last}");
                let error = Diagnostic::error(Code::BadValue, span, message);
                self.report.add(error.with_help("put the points in order, with each x once"));
            }
            last = x;
            points.push(x.zip(y));
        }
        let points: Vec<(f64, NodeId)> = points.into_iter().collect::<Option<_>>()?;
        let has_game_time =
            written.iter().flatten().filter_map(|it| it.0).any(|it| self.has_game_time(it));
        if points.iter().any(|(_, y)| self.reads(*y) != Reads::Nothing) {
            let body = self.segments(&points, name.span);
            self.facts[body.0 as usize].has_game_time = has_game_time;
            return Some((
                Kind::Function,
                Meaning::Index(self.add_function(name, vec![Type::Number], vec!["x"], body)),
            ));
        }
        let heights = written
            .iter()
            .zip(points)
            .map(|([_, (_, span)], (x, y))| Some((x, number(self.finite_value(y, *span, Y)?)?)));
        let points = heights.collect::<Vec<_>>().into_iter().collect::<Option<_>>()?;
        let index = self.ir.curves.len() as u32;
        self.ir.curves.push(ir::Curve { name: name.text.clone(), points });
        self.vocabulary.game_time_curves.extend(has_game_time.then_some(index));
        Some((Kind::Curve, Meaning::Index(index)))
    }

    /// A curve whose heights can change, as the body of a function that picks the segment.
    fn segments(&mut self, points: &[(f64, NodeId)], span: Span) -> NodeId {
        let x = self.node(Op::Local(0), Type::Number, span);
        let points: Vec<_> =
            points.iter().map(|&(x, y)| (self.literal(Constant::Number(x), span), y)).collect();
        let mut body = None;
        for (index, &(from, low)) in points.iter().enumerate() {
            let (to, high) = *points.get(index + 1).unwrap_or(&(from, low));
            let t = self.node(Op::Builtin(Builtin::Linear, vec![x, from, to]), Type::Number, span);
            let segment =
                self.node(Op::Builtin(Builtin::Lerp, vec![low, high, t]), Type::Number, span);
            body = Some(body.map_or(segment, |earlier| {
                let is_earlier = self.node(Op::Binary(Binary::Less, x, from), Type::Bool, span);
                self.node(Op::If(is_earlier, earlier, segment), Type::Number, span)
            }));
        }
        body.unwrap_or(x)
    }

    /// A function that picks the variant's number.
    fn enum_curve(&mut self, name: &Name, of: u32, written: &[Point]) -> Option<u32> {
        let ty = Type::Enum(of);
        let mut given: Vec<Option<Span>> = vec![None; self.ir.enums[of as usize].variants.len()];
        let mut points = Vec::new();
        for &point @ [(x, span), (y, height)] in written {
            let Constant::Variant(_, index) = self.curve_x(point, ty)? else { return None };
            if let Some(first) = given.get_mut(index as usize)?.replace(span) {
                let what = format!("`{}`", self.excerpt(span));
                self.report.duplicate_setting(&what, span, first);
                return None;
            }
            let y = y.filter(|&y| {
                self.reads(y) != Reads::Nothing || self.finite_value(y, height, Y).is_some()
            });
            points.push(x.zip(y));
        }
        let variants = self.ir.enums[of as usize].variants.iter().zip(given);
        let missing: Vec<&str> =
            variants.filter(|(_, given)| given.is_none()).map(|(it, _)| it.as_str()).collect();
        if let Some(first) = missing.first() {
            let help =
                format!("give every variant of `{}` one, as in `{first}: 0`", self.spell(ty));
            let message = format!("`{name}` has no number for {}", listed(missing));
            return self
                .report
                .fail(Diagnostic::error(Code::MissingSetting, name.span, message).with_help(help));
        }
        let mut points: Vec<(NodeId, NodeId)> = points.into_iter().collect::<Option<_>>()?;
        let x = self.node(Op::Local(0), ty, name.span);
        let (_, mut body) = points.pop()?;
        for (variant, y) in points.into_iter().rev() {
            let is_it = self.node(Op::Binary(Binary::Equal, x, variant), Type::Bool, name.span);
            body = self.node(Op::If(is_it, y, body), Type::Number, name.span);
        }
        Some(self.add_function(name, vec![ty], vec!["variant"], body))
    }
}
