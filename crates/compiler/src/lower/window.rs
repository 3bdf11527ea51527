//! Windows: a trapezoid on the 24-hour dial.

use super::Lowering;
use super::units::Measure;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::inherit::Ordered;
use crate::syntax::ast::{ExprId, Window, WindowSetting};
use temperament_runtime::ir::{Bounds, Constant, NodeId, Op, Placed, Type};

impl<'a> Lowering<'a> {
    pub(super) fn window(&mut self, window: &'a Window) -> Option<NodeId> {
        let name = &window.name;
        let context = self.context(window.name.span);
        let mut given: Ordered<&str, (Span, Option<NodeId>)> = Ordered::default();
        for line in &window.settings {
            let Some((word, id)) = setting(line.kind) else { continue };
            let value = match word {
                "center" | "from" | "to" => self.measured(context, id, Measure::TimeOfDay, word),
                "span" | "ramp" => self.measured(context, id, Measure::Duration, word),
                _ => self.placed(context, id, Type::Number, &format!("`{word}`")),
            };
            let value = value.and_then(|it| self.in_dial_terms(it, context.ast[id].span));
            let (first, _) = *given.entry(word).or_insert((line.span, value.map(|it| it.0)));
            if first != line.span {
                self.report.duplicate_setting(&format!("`{word}`"), line.span, first);
            }
        }
        if window.settings.iter().any(|line| line.kind == WindowSetting::Broken) {
            return None;
        }

        let help = "write `from 21:00, to 07:00`, or `center 02:00, span 10h`";
        let either = |a, b| given.get(a).or(given.get(b)).map(|(span, _)| *span);
        let words = match (either("center", "span"), either("from", "to")) {
            (Some(a), Some(b)) => {
                let message = "a window has `center` and `span`, or `from` and `to`, not a mixture";
                let error = Diagnostic::error(Code::ConflictingSettings, a.max(b), message);
                return self.report.fail(error.with_label(a.min(b), "the other").with_help(help));
            }
            (Some(_), None) => ["center", "span"],
            (None, _) => ["from", "to"],
        };
        if let Some(word) = words.iter().find(|word| !given.contains_key(*word)) {
            let error = Diagnostic::error(
                Code::MissingSetting,
                name.span,
                format!("`{name}` has no `{word}`"),
            );
            return self.report.fail(error.with_help(help));
        }
        let mut value = |word, default| match given.get(word) {
            Some((_, node)) => *node,
            None => {
                let node = self.literal(Constant::Number(default), name.span);
                Some(self.note_plain(node, None))
            }
        };
        let bounds = match (value(words[0], 0.0)?, value(words[1], 0.0)?) {
            (from, to) if words[0] == "from" => Bounds::Between { from, to },
            (center, span) => Bounds::Centered { center, span },
        };
        let ramp = value("ramp", 0.0)?;
        let peak = value("peak", 1.0)?;
        let base = value("base", 0.0)?;
        Some(self.node(Op::Window { bounds, ramp, peak, base }, Type::Number, name.span))
    }

    fn in_dial_terms(&mut self, setting: Placed, span: Span) -> Option<Placed> {
        if !self.has_game_time(setting.0) {
            return Some(setting);
        }
        let message =
            format!("a window is in the dial's terms, but `{}` uses game time", self.excerpt(span));
        let help = "write `h` for `gh` and `min` for `gmin`: in a window they are the dial's";
        self.report.fail(Diagnostic::error(Code::MisplacedGameTime, span, message).with_help(help))
    }
}

pub fn setting(setting: WindowSetting) -> Option<(&'static str, ExprId)> {
    Some(match setting {
        WindowSetting::Center(id) => ("center", id),
        WindowSetting::Span(id) => ("span", id),
        WindowSetting::From(id) => ("from", id),
        WindowSetting::To(id) => ("to", id),
        WindowSetting::Ramp(id) => ("ramp", id),
        WindowSetting::Peak(id) => ("peak", id),
        WindowSetting::Base(id) => ("base", id),
        WindowSetting::Broken => return None,
    })
}
