//! The pages of a population's figures and of an outcome's plot, in the form that
//! `web/figure-types.d.ts` describes.

use serde_json::{Value as Json, json};
use temperament_compiler::{Diagnostic, Sources};
use temperament_runtime::text;

use super::document::{self, Heading};
use crate::figures::{Driver, Figure, Spread, by_individual, figures};
use crate::results::Tested;
use crate::script::{self, Case};
use crate::sweep::{Plot, Sample};
use crate::words::code;

const BINS: usize = 30;
/// The most traits that a figure is drawn against, and the most dots in each such chart.
const MOST_DRIVERS: usize = 8;
const MOST_DOTS: usize = 400;
const MOST_ERRORS: usize = 5;

/// The tests that failed come first.
pub fn population(tests: &[Tested<'_>], errors: &[Diagnostic], sources: &Sources) -> String {
    let mut tests: Vec<_> = tests.iter().collect();
    tests.sort_by_key(|tested| tested.report.passed());
    let passed = tests.iter().filter(|tested| tested.report.passed()).count();
    let remarks = errors.iter().take(MOST_ERRORS).map(|error| {
        format!(
            "A program has an error, so its tests were not run: {} ({})",
            error.message,
            script::place(sources, error.span)
        )
    });
    let heading = Heading {
        title: if let [only] = tests[..] {
            only.script.name.clone()
        } else {
            text::count(tests.len(), "test")
        },
        source: format!("{passed} passed, {} failed", tests.len() - passed),
        passed: Some(passed == tests.len() && errors.is_empty()),
        failure: None,
        remarks: remarks.collect(),
    };
    let data: Json = tests.into_iter().map(|tested| test(tested, sources)).collect();
    document::figures(&heading, &data, include_str!("web/population.js"))
}

fn test(tested: &Tested<'_>, sources: &Sources) -> Json {
    let Tested { script, report, .. } = tested;
    let stopped = tested.causes().into_iter().filter(|_| report.failure.is_some()).map(|cause| {
        let written = code(sources.one_line(cause.span));
        format!("{written}: {} ({})", cause.message, script::place(sources, cause.span))
    });
    let faults = report.faults.iter().map(script::fault);
    let mut shown = tested.shown();
    shown.sort_by_key(|(_, passed)| *passed != Some(false));
    let lines = shown.into_iter().map(|(line, passed)| {
        json!({
            "text": sources.one_line(line.span),
            "place": script::place(sources, line.span),
            "passed": passed,
            "verdict": line.verdict(),
            "figures": figures(line, sources).iter().map(figure).collect::<Json>(),
        })
    });
    json!({
        "name": script.name,
        "place": script::place(sources, script.span),
        "passed": report.passed(),
        "seeds": report.seeds.count,
        "notices": stopped.chain(tested.stops()).chain(faults).collect::<Json>(),
        "lines": lines.collect::<Json>(),
    })
}

fn figure(figure: &Figure<'_>) -> Json {
    let worst = figure.worst.iter().filter(|case| figure.is_number() || !case.held).map(|case| {
        json!({
            "value": figure.unit.show(figure.value(case)),
            "seed": case.who.seed.to_string(),
            "name": case.who.name.as_deref(),
            "traits": case.who.describe_traits(),
        })
    });
    json!({
        "text": figure.is_number().then_some(&figure.text),
        "unit": figure.unit,
        "summary": figure.summary(),
        "spread": figure.spread,
        "bounds": figure.bounds,
        "bins": figure.spread.map_or(Vec::new(), |spread| bins(figure, spread)),
        "drivers": figure.drivers.iter().take(MOST_DRIVERS).map(|it| driver(figure, it)).collect::<Json>(),
        "worst": worst.collect::<Json>(),
    })
}

/// Each bin's ends, and how many of its cases the line held in and didn't.
fn bins(figure: &Figure<'_>, Spread { least, greatest, .. }: Spread) -> Vec<(f64, f64, u64, u64)> {
    let cases = || figure.cases().iter().filter(|case| figure.value(case).is_finite());
    // A figure that takes few values, as a count does, would leave uneven gaps among equal bins.
    let mut values: Vec<f64> = cases().map(|case| figure.value(case)).collect();
    values.sort_by(f64::total_cmp);
    values.dedup_by(|a, b| (*a - *b).abs() <= (greatest - least) * 1e-9);
    let gap = values.windows(2).map(|pair| pair[1] - pair[0]).fold(f64::INFINITY, f64::min);
    let steps = ((greatest - least) / gap).round();
    let (from, width, count) = match steps {
        0.0 => (least, 0.0, 1),
        _ if steps <= 10.0 * BINS as f64 => {
            let each = ((steps + 1.0) / BINS as f64).ceil();
            (least - gap / 2.0, gap * each, ((steps + 1.0) / each).ceil() as usize)
        }
        _ => (least, (greatest - least) / BINS as f64, BINS),
    };
    let edge = |index: usize| from + width * index as f64;
    let mut bins: Vec<_> = (0..count).map(|index| (edge(index), edge(index + 1), 0, 0)).collect();
    for case in cases() {
        let bin = &mut bins[(((figure.value(case) - from) / width) as usize).min(count - 1)];
        *(if case.held { &mut bin.2 } else { &mut bin.3 }) += 1;
    }
    bins
}

fn driver(figure: &Figure<'_>, driver: &Driver) -> Json {
    let points = by_individual(figure.cases(), figure.side(), &driver.name);
    let dot = |(case, [x, y]): &(&Case, [f64; 2])| {
        let name = case.who.name.as_ref().map(|name| format!(", {name}")).unwrap_or_default();
        json!([*x as f32, *y as f32, case.held, format!("seed {}{name}", case.who.seed)])
    };
    json!({
        "name": *driver.name,
        "correlation": driver.correlation,
        "isClear": driver.is_clear,
        "isBool": driver.is_bool,
        "dots": points.iter().step_by(points.len().div_ceil(MOST_DOTS).max(1)).map(dot).collect::<Json>(),
    })
}

pub fn outcome(plot: &Plot<'_>, sources: &Sources) -> String {
    let axis = &plot.axes[0];
    let sample = |sample: &Sample| {
        let shown = sample
            .spread
            .map(|it| [it.least, it.median, it.greatest, it.mean].map(|it| plot.unit.show(it)));
        json!({
            "at": sample.at[0],
            "label": axis.label(sample.at[0]),
            "spread": sample.spread,
            "shown": shown,
            "cases": sample.cases,
            "passes": sample.passes,
        })
    };
    let curves = plot.curves().into_iter();
    let curves = curves.map(
        |(name, all)| json!({ "name": name, "samples": all.iter().map(sample).collect::<Json>() }),
    );
    let data = json!({
        "figure": plot.figure,
        "unit": plot.unit,
        "isBool": plot.is_bool,
        "axis": axis.name,
        "isNamed": axis.is_named(),
        "curves": curves.collect::<Json>(),
    });
    let heading = Heading {
        title: plot.test.name.clone(),
        source: format!("{} · {}", script::place(sources, plot.test.span), plot.subject),
        remarks: plot.remarks.clone(),
        ..Heading::default()
    };
    document::figures(&heading, &data, include_str!("web/outcome.js"))
}
