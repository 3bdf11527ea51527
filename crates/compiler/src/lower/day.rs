//! `day lasts`, and the units of game time, which it turns into constants.

use super::units::Measure;
use super::{Lowering, Reads};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::syntax::ast::{Ast, Declaration, ExprId};
use temperament_runtime::ir::{Constant, NodeId};

const DIAL: f64 = 86_400.0;

impl<'a> Lowering<'a> {
    /// The program's one `day lasts` line.
    pub(super) fn day_line(&mut self, asts: &[&'a Ast]) -> Option<(Span, ExprId)> {
        let mut lines =
            asts.iter().flat_map(|ast| &ast.declarations).filter_map(|line| match line.kind {
                Declaration::DayLasts(id) => Some((line.span, id)),
                _ => None,
            });
        let first = lines.next()?;
        lines.for_each(|(span, _)| self.report.duplicate_setting("`day lasts`", span, first.0));
        Some(first)
    }

    pub(super) fn day_length(&mut self, line: Span, id: ExprId) -> Option<f64> {
        let context = self.context(line).fixed(Reads::Nothing, "`day lasts`");
        let span = context.ast[id].span;
        let node = self.measured(context, id, Measure::Duration, "day lasts")?.0;
        if self.has_game_time(node) {
            let message = "`day lasts` can't use game time, which is measured by it";
            let error = Diagnostic::error(Code::MisplacedGameTime, span, message);
            return self
                .report
                .fail(error.with_help("write it in `s`, `min` or `h`, as in `day lasts 20min`"));
        }
        let seconds = self.known_number(node, span)?;
        if seconds > 0.0 && seconds.is_finite() {
            return Some(seconds);
        }
        let error =
            Diagnostic::error(Code::BadValue, span, "`day lasts` needs a finite time above 0");
        self.report.fail(error.with_help("write a time such as `day lasts 20min`"))
    }

    /// The advanced time in which the dial moves by this many of its seconds.
    pub(super) fn game_time(&mut self, dial_seconds: f64, span: Span) -> NodeId {
        let seconds = self.ir.day.map_or(dial_seconds, |day| dial_seconds * day / DIAL);
        let node = self.literal(Constant::Number(seconds), span);
        self.facts[node.0 as usize].has_game_time = true;
        node
    }
}
