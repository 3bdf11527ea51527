use super::window::Window;
use crate::diagnostic::Severity;
use crate::ranges::dial::DAY;
use crate::rules::attribution::{About, LocalFinding};
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use temperament_runtime::text::duration;

pub const RULE: Entry = Entry {
    code: "overlong-window",
    severity: Severity::Warning,
    summary: "A window spans more than a day.",
    reason: "\
The dial has 24 hours. A longer `span` never comes back down to its base, and a `to`
that is more than a day after its `from` wraps round to a short window. For
something that lasts several days, use `day`.",
    bad: Text(
        "
action sleep, work

archetype Baker {
  window night { center 02:00, span 30h }
  motive sleep { factor night }
  decide first { sleep, work }
}",
    ),
    good: Text(
        "
action sleep, work

archetype Baker {
  window night { center 02:00, span 10h }
  motive sleep { factor night }
  decide first { sleep, work }
}",
    ),
};

pub fn check<'a>(context: &RuleContext<'_, 'a>, window: &Window<'a>) -> Option<LocalFinding<'a>> {
    let name = window.name;
    let written = window.written_span.low();
    if written <= DAY || window.written_span.has_nan() || window.span.high() <= 0.0 {
        return None;
    }
    let outcome = if window.is_centered {
        "it never returns to its base".to_owned()
    } else {
        format!("it wraps round to {}", duration(window.span.high()))
    };
    let message = format!("`{name}` spans {}, but a day has 24h, so {outcome}", duration(written));
    let warning = RULE.warning(window.place(context)?, message).with_help("make it 24h or less");
    Some(context.finding(About::Value(name), warning).blaming_heir(true))
}
