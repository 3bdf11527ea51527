//! Puts into words a state in which a score faults, for the three rules that report one.

use super::attribution::LocalFinding;
use super::context::RuleContext;
use super::warnings::{division_by_zero, empty_sense, negative_root};
use crate::ranges::{Hazard, Id, Kind, Line, Value, Witness, figure, list};
use crate::source::PRELUDE;
use temperament_runtime::ir::{Motive, Part, Type};

pub struct Fault<'f> {
    pub witness: &'f Witness,
    /// The term or factor, in backticks.
    pub line: String,
    /// " when `d` is 0", or nothing if it always happens.
    pub when: String,
    /// What follows for the motive.
    pub outcome: String,
}

pub fn check<'a>(context: &RuleContext<'_, 'a>, found: &mut Vec<LocalFinding<'a>>) {
    for (index, motive) in (0..).zip(&context.archetype.motives) {
        let factors = motive.factors.iter().enumerate().map(|(i, it)| (Line::Factor(i), it));
        let terms = motive.terms.iter().enumerate().map(|(i, it)| (Line::Term(i), it));
        for (line, part) in factors.chain(terms) {
            if let Some(witness) = context.ranges.witness(index, line) {
                found.push(report(context, motive, part, &witness));
            }
        }
    }
}

fn report<'a>(
    context: &RuleContext<'_, 'a>,
    motive: &Motive,
    part: &Part,
    witness: &Witness,
) -> LocalFinding<'a> {
    let span = context.span(part.value.1);
    let state = witness.state.iter().map(|&(id, value)| describe(context, motive, id, value));
    let state: Vec<_> = state.collect();
    let fault = Fault {
        witness,
        line: format!("`{}`", context.text(span)),
        when: if state.is_empty() {
            String::new()
        } else {
            format!(" when {}", list(&state, "and"))
        },
        outcome: format!("which makes `{}` unavailable", motive.name),
    };
    let mut warning = match witness.hazard {
        Hazard::ZeroDivisor => division_by_zero::warning(span, &fault),
        Hazard::NegativeRoot | Hazard::Logarithm => negative_root::warning(span, &fault),
        Hazard::EmptySense => empty_sense::warning(context, span, &fault),
    };
    // An equal expression in another motive's score is no cause of this fault.
    let origin = context.ranges.graph[witness.operation].origin.map(|it| context.node_span(it));
    let lines = context.archetype.motives.iter().flat_map(|motive| {
        let parts = motive.factors.iter().chain(&motive.terms).map(|part| part.value.1);
        parts.chain(motive.guards.iter().map(|guard| guard.value.1))
    });
    let mut lines = lines.take(1_000).map(|place| context.span(place));
    if let Some(origin) = origin.filter(|it| it.file != PRELUDE && !lines.any(|l| l.contains(*it)))
    {
        warning = warning.with_label(origin, "it happens here");
    }
    context.line_finding(warning).blaming_heir(true)
}

fn describe(context: &RuleContext, motive: &Motive, id: Id, value: Value) -> String {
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
        (Kind::Field(_), Some(Kind::Target(_, target))) => {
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
