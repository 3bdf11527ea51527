//! Puts into words a state in which a line faults, for the three rules that report one.

use super::attribution::LocalFinding;
use super::context::RuleContext;
use super::warnings::{division_by_zero, empty_sense, negative_root};
use crate::ranges::{Hazard, Id, Kind, Line, Role, Value, Within, Witness, figure, list};
use crate::source::PRELUDE;
use temperament_runtime::ir::{Motive, Placed, Type};

pub struct Fault<'f> {
    pub witness: &'f Witness,
    /// The line, in backticks.
    pub line: String,
    /// " when `d` is 0", or nothing if it always happens.
    pub when: String,
    /// What follows from it.
    pub outcome: String,
}

pub fn check<'a>(context: &RuleContext<'_, 'a>, found: &mut Vec<LocalFinding<'a>>) {
    let ranges = context.ranges;
    let unavailable = |motive: &Motive| format!("which makes `{}` unavailable", motive.name);
    for (index, motive) in (0..).zip(&context.archetype.motives) {
        let factors = motive.factors.iter().enumerate().map(|(i, it)| (Line::Factor(i), it));
        let terms = motive.terms.iter().enumerate().map(|(i, it)| (Line::Term(i), it));
        for (line, part) in factors.chain(terms) {
            if let Some(witness) = ranges.witness(index, line) {
                found.push(report(context, part.value, unavailable(motive), &witness));
            }
        }
    }
    for &root in &ranges.roots {
        let outcome = || match (root.role, root.within) {
            (Role::Argument, _) if root.stage.is_some() => Some("which ends the job".to_owned()),
            (Role::Argument, Within::Motive(it)) => {
                Some(unavailable(&context.archetype.motives[it as usize]))
            }
            (Role::Rate, _) => Some("which stops the flow".to_owned()),
            (Role::Rain, _) => Some("which drops the rain".to_owned()),
            (Role::Write(_) | Role::Level, _) => Some("which drops the write".to_owned()),
            (Role::Amount, _) => Some("which drops the event".to_owned()),
            // Scores are done, and infinity is no fault in the others.
            (
                Role::Argument
                | Role::Score
                | Role::Guard(_)
                | Role::Until
                | Role::Condition
                | Role::Duration
                | Role::Other,
                _,
            ) => None,
        };
        // Dividing a rate by a trait is everyday, and few games would write 0 there.
        // `wrong-unit` speaks of dividing by `day`.
        let is_likely = |witness: &Witness| {
            !witness.state.iter().any(|it| {
                matches!(ranges.graph[it.0].kind, Kind::Trait(_) | Kind::Amount | Kind::Day)
            })
        };
        if ranges.graph[ranges.root_id(root)].risky
            && let Some(outcome) = outcome()
            && let Some(witness) = ranges.witness_at(root).filter(is_likely)
        {
            found.push(report(context, root.line, outcome, &witness));
        }
    }
}

fn report<'a>(
    context: &RuleContext<'_, 'a>,
    line: Placed,
    outcome: String,
    witness: &Witness,
) -> LocalFinding<'a> {
    let span = context.place(line);
    let state = witness.state.iter().map(|&(id, value)| describe(context, id, value));
    let state: Vec<_> = state.collect();
    let fault = Fault {
        witness,
        line: format!("`{}`", context.text(span)),
        when: if state.is_empty() {
            String::new()
        } else {
            format!(" when {}", list(&state, "and"))
        },
        outcome,
    };
    let mut warning = match witness.hazard {
        Hazard::ZeroDivisor => division_by_zero::warning(span, &fault),
        Hazard::NegativeRoot | Hazard::Logarithm => negative_root::warning(span, &fault),
        Hazard::EmptySense => empty_sense::warning(context, span, &fault),
    };
    // An equal expression in another line is no cause of this fault.
    let origin = context.ranges.graph[witness.operation].origin.map(|it| context.node_span(it));
    let lines = context.ranges.roots.iter().filter(|it| it.role != Role::Other);
    let mut lines = lines.take(1_000).map(|root| context.span(root.line.1));
    if let Some(origin) = origin.filter(|it| it.file != PRELUDE && !lines.any(|l| l.contains(*it)))
    {
        warning = warning.with_label(origin, "it happens here");
    }
    context.line_finding(warning).blaming_heir(true)
}

fn describe(context: &RuleContext, id: Id, value: Value) -> String {
    let graph = &context.ranges.graph;
    let ir = context.checked.ir;
    let expr = &graph[id];
    let shown = match expr.ty {
        Some(Type::Bool) => value.can_be(true).to_string(),
        Some(Type::Enum(of)) => {
            format!("`{}`", ir.enums[of as usize].variants[value.choices.trailing_zeros() as usize])
        }
        _ => figure(value.numbers.low()),
    };
    let field = graph.slot(expr.kind, &expr.operands).map_or("", |slot| &slot.name);
    match (expr.kind, expr.operands.first().map(|&item| graph[item].kind)) {
        (Kind::Sensed(sense), _) => {
            let state = if value.can_be(true) { "has an item" } else { "is empty" };
            format!("`{}` {state}", ir.senses[sense as usize].name)
        }
        (Kind::Field(_), Some(Kind::Target(motive, target))) => {
            let motive = &context.archetype.motives[motive as usize];
            format!("`{}.{field}` is {shown}", motive.targets[target as usize].name)
        }
        (Kind::Field(_), Some(Kind::Item { sense, .. })) => {
            format!("`{field}` is {shown} in `{}`", ir.senses[sense as usize].name)
        }
        _ => {
            let named = expr.origin.and_then(|node| context.let_name(node));
            let name = context.state_name(id).or(named).map(str::to_owned);
            let written = || expr.origin.map(|node| context.text(context.node_span(node)));
            format!("`{}` is {shown}", name.or_else(written).unwrap_or_default())
        }
    }
}
