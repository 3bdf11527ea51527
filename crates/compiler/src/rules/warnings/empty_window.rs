use super::window::Window;
use crate::diagnostic::Severity;
use crate::rules::attribution::{About, LocalFinding};
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use temperament_runtime::text::duration;

pub const RULE: Entry = Entry {
    code: "empty-window",
    severity: Severity::Warning,
    summary: "A window covers no time at all.",
    reason: "\
Its span is 0 or less, or it ends at the same time of day as it starts, so it never
leaves its base. A window that lasts all day is written `center 12:00, span 24h`.",
    bad: Text(
        "
action sleep, work

archetype Baker {
  window night { from 22:00, to 22:00 }
  motive sleep { factor night }
  decide first { sleep, work }
}",
    ),
    good: Text(
        "
action sleep, work

archetype Baker {
  window night { from 22:00, to 06:00 }
  motive sleep { factor night }
  decide first { sleep, work }
}",
    ),
};

pub fn check<'a>(context: &RuleContext<'_, 'a>, window: &Window<'a>) -> Option<LocalFinding<'a>> {
    if window.span.high() > 0.0 || window.span.has_nan() {
        return None;
    }
    let name = window.name;
    let place = window.place(context)?;
    let (cause, help) = if window.is_centered {
        (format!("spans {}", duration(window.span.high())), "give it a span above 0")
    } else {
        ("ends when it starts".to_owned(), "for the whole day, write `center 12:00, span 24h`")
    };
    let warning = RULE.warning(place, format!("`{name}` {cause}, so it never leaves its base"));
    Some(context.finding(About::Value(name), warning.with_help(help)))
}
