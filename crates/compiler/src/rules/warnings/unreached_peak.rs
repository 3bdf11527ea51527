use super::window::Window;
use crate::diagnostic::Severity;
use crate::ranges::figure;
use crate::rules::attribution::{About, LocalFinding};
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use temperament_runtime::text::{duration, duration_literal};

pub const RULE: Entry = Entry {
    code: "unreached-peak",
    severity: Severity::Warning,
    summary: "A window's ramps are too long for it to reach its peak.",
    reason: "\
The span includes both ramps, so it must be at least twice the ramp. Otherwise the
window starts to fall before it has finished rising.",
    bad: Text(
        "
action sleep, work

archetype Baker {
  window night { center 02:00, span 3h, ramp 2h }
  motive sleep { factor night }
  decide first { sleep, work }
}",
    ),
    good: Text(
        "
action sleep, work

archetype Baker {
  window night { center 02:00, span 8h, ramp 2h }
  motive sleep { factor night }
  decide first { sleep, work }
}",
    ),
};

pub fn check<'a>(context: &RuleContext<'_, 'a>, window: &Window<'a>) -> Option<LocalFinding<'a>> {
    let span = window.span.high();
    let ramp = window.ramp.low();
    // Bounds that are shifted by the same amount may round differently.
    if span <= 0.0 || 2.0 * ramp <= span + 1e-6 || window.ramp.has_nan() {
        return None;
    }
    let height = match (window.base.single(), window.peak.single()) {
        (Some(base), Some(peak)) if base == peak => return None,
        (Some(base), Some(peak)) => {
            format!(
                "only {} of its peak of {}",
                figure(base + (peak - base) * span / 2.0 / ramp),
                figure(peak)
            )
        }
        _ => format!("only {}% of the way to its peak", figure(50.0 * span / ramp)),
    };
    let name = window.name;
    let spanned = duration(span);
    let ramped = duration(ramp);
    let message =
        format!("`{name}` spans {spanned} but each ramp takes {ramped}, so it reaches {height}");
    let help = format!(
        "shorten the ramp to {}, or widen the span to {}",
        duration_literal(span / 2.0),
        duration_literal(2.0 * ramp)
    );
    let warning = RULE.warning(window.place(context)?, message).with_help(help);
    Some(context.finding(About::Value(name), warning).blaming_heir(true))
}
