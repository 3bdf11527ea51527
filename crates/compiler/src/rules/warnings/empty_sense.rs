use crate::diagnostic::Severity;
use crate::diagnostic::{Diagnostic, Span};
use crate::ranges::Kind;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use crate::rules::fault::Fault;
use temperament_runtime::ir::Fold;

pub const RULE: Entry = Entry {
    code: "empty-sense",
    severity: Severity::Warning,
    summary: "A line uses `min` or `max` over a sense that may be empty.",
    reason: "\
Over no items, `min` is infinity and `max` is minus infinity. A score that keeps
that is a fault. Guard the motive with `any`, or bound the result with `linear`,
`clamp` or a curve.",
    bad: Text(
        "
sense enemies { threat: 0..100 }
action flee

archetype Deer {
  motive flee {
    term max(e.threat for e in enemies)
  }
  decide best { flee }
}",
    ),
    good: Text(
        "
sense enemies { threat: 0..100 }
action flee

archetype Deer {
  motive flee {
    when any(e in enemies)
    term max(e.threat for e in enemies)
  }
  decide best { flee }
}",
    ),
};

pub fn warning(context: &RuleContext, span: Span, fault: &Fault) -> Diagnostic {
    let Fault { witness, line, when, outcome } = fault;
    let graph = &context.ranges.graph;
    let aggregate = &context.ranges.graph[witness.operation];
    let result = match aggregate.kind {
        Kind::Aggregate(Fold::Min) => "`min` is infinity",
        _ => "`max` is minus infinity",
    };
    let sense = match graph[aggregate.operands[0]].kind {
        Kind::Sensed(sense) => &context.checked.ir.senses[sense as usize].name,
        _ => "SENSE",
    };
    let help = match outcome.ends_with("unavailable") {
        true => format!("add `when any(x in {sense})`"),
        false => format!(
            "write `if any(x in {sense}) then {} else 0`",
            context.checked.sources.one_line(span)
        ),
    };
    RULE.warning(span, format!("{result}{when}, so {line} isn't finite, {outcome}")).with_help(help)
}
