//! `test --format json`.

use serde_json::{Map, Value as Json, json};
use temperament_compiler::{Sources, Span};
use temperament_runtime::Value;

use super::Tested;
use crate::figures::{Figure, figures};
use crate::script::{self, Case, Demand, Expectation};

/// One test.
pub fn json(tested: &Tested<'_>, sources: &Sources) -> Json {
    let Tested { script, report, .. } = tested;
    let stopped = report.failure.as_ref();
    let failures = tested.causes().into_iter().map(|cause| {
        let failure = stopped.and_then(|outcome| outcome.failure.as_ref());
        let agent = failure.and_then(|failure| failure.agent);
        let values = stopped.into_iter().flat_map(|outcome| outcome.values(sources));
        placed(cause.span, sources, json!({
            "message": cause.message,
            "seed": stopped.map(|outcome| outcome.seed),
            "agent": agent.map(|key| key.0),
            "name": agent.and_then(|key| stopped?.names.get(&key)).map(|name| &**name),
            "values": values.map(|(text, value)| json!({ "text": text, "value": value })).collect::<Json>(),
            "explanation": failure.and_then(|it| it.explanation.as_ref()).map(ToString::to_string),
        }))
    });
    let lines = report.expectations.iter().map(|it| expectation(it, tested.passed(it), sources));
    placed(
        script.span,
        sources,
        json!({
            "name": script.name,
            "passed": report.passed(),
            "seed": report.seeds.first,
            "seeds": report.seeds.count,
            "failed_seeds": report.failures,
            "failures": failures.collect::<Json>(),
            "faults": report.faults.iter().map(script::fault).collect::<Json>(),
            "expectations": lines.collect::<Json>(),
        }),
    )
}

fn expectation(line: &Expectation, passed: Option<bool>, sources: &Sources) -> Json {
    let (kind, share) = match line.demand {
        Demand::Always => ("always", None),
        Demand::Share(share) => ("share", Some(share)),
        Demand::Average => ("average", None),
    };
    placed(
        line.span,
        sources,
        json!({
            "text": sources.one_line(line.span),
            "kind": kind,
            "share": share,
            "passed": passed,
            "cases": line.count,
            "held": line.held,
            "figures": figures(line, sources).iter().map(figure).collect::<Json>(),
        }),
    )
}

fn figure(figure: &Figure<'_>) -> Json {
    let drivers = figure.drivers.iter().map(
        |it| json!({ "trait": *it.name, "correlation": it.correlation, "clear": it.is_clear }),
    );
    let spread = figure.spread;
    json!({
        "text": figure.is_number().then_some(&figure.text),
        "least": spread.map(|it| it.least),
        "median": spread.map(|it| it.median),
        "greatest": spread.map(|it| it.greatest),
        "mean": spread.map(|it| it.mean),
        "worst": figure.worst.iter().map(|it| case(it, figure.value(it))).collect::<Json>(),
        "drivers": drivers.collect::<Json>(),
    })
}

fn case(case: &Case, value: f64) -> Json {
    let traits = case.who.traits.iter().map(|(name, value)| {
        let value =
            if let Value::Bool(truth) = value { json!(truth) } else { json!(value.number()) };
        (name.to_string(), value)
    });
    json!({
        "value": value,
        "held": case.held,
        "seed": case.who.seed,
        "agent": case.who.key.0,
        "name": case.who.name.as_deref(),
        "elapsed": case.elapsed,
        "traits": traits.collect::<Map<_, _>>(),
    })
}

fn placed(span: Span, sources: &Sources, mut object: Json) -> Json {
    let position = sources.position(span);
    object["file"] = json!(sources[span.file].path.display().to_string());
    object["line"] = json!(position.line);
    object["column"] = json!(position.column);
    object
}
