//! The results of a project's tests, for other programs to read.

mod json;
mod junit;

use temperament_compiler::script::Script;
use temperament_compiler::{Sources, Span};
use temperament_runtime::text;

pub use json::json;
pub use junit::junit;

use crate::figures::figures;
use crate::script::{self, Demand, Expectation, Report};

/// The worst cases that are listed under a line that fails. One that passes has one.
const MOST_LISTED: usize = 3;

/// A test that has been played whole.
pub struct Tested<'a> {
    pub script: &'a Script,
    pub report: Report,
    /// Of real time, as the caller measured it.
    pub seconds: f64,
}

/// Something that made a test fail.
pub struct Cause {
    pub span: Span,
    pub message: String,
}

/// An `expect` of a population, in words.
pub struct Line {
    pub span: Span,
    pub text: String,
    /// `None` where it can't be said, since a failure cut the test short.
    pub passed: Option<bool>,
    pub verdict: String,
    /// Its figures' spreads and trends, and its worst cases.
    pub details: Vec<String>,
}

impl Tested<'_> {
    /// The statement that stopped a seed, or else each line that its cases don't bear out.
    pub fn causes(&self) -> Vec<Cause> {
        if let Some(outcome) = &self.report.failure {
            let when = outcome.circumstances(self.script).unwrap_or_default();
            let cause = |it: &script::Failure| Cause {
                span: it.span,
                message: format!("{} ({when})", it.message),
            };
            return outcome.failure.as_deref().map(cause).into_iter().collect();
        }
        let failed = self.report.expectations.iter().filter(|line| !line.passed());
        failed
            .map(|it| Cause { span: it.span, message: format!("this {}", it.verdict()) })
            .collect()
    }

    /// `3 of 400 seeds stopped`, if a test of several has any that did.
    pub fn stops(&self) -> Option<String> {
        let Report { seeds, failures, .. } = &self.report;
        let all = self.script.seeds.filter(|all| *all > 1 && *failures > 0)?;
        Some(match seeds.count < all {
            true => format!(
                "The other {} not played.",
                match all - seeds.count {
                    1 => "seed was".into(),
                    count => format!("{count} seeds were"),
                }
            ),
            false => format!("{failures} of {} failed.", text::count(all as usize, "seed")),
        })
    }

    /// None, unless the test is of a population.
    pub fn lines(&self, sources: &Sources) -> Vec<Line> {
        let shown = self.shown().into_iter();
        shown.map(|(expectation, passed)| line(expectation, passed, sources)).collect()
    }

    /// The lines that have something to show, and whether each passed.
    pub(crate) fn shown(&self) -> Vec<(&Expectation, Option<bool>)> {
        if !script::is_population(self.script) {
            return Vec::new();
        }
        let is_cut = self.report.failure.is_some();
        let lines = self.report.expectations.iter();
        let lines = lines.filter(|it| it.count > 0 || it.demand != Demand::Always && !is_cut);
        lines.map(|it| (it, self.passed(it))).collect()
    }

    fn passed(&self, line: &Expectation) -> Option<bool> {
        let is_known =
            self.report.failure.is_none() || line.demand == Demand::Always && line.count > 0;
        is_known.then(|| line.passed())
    }
}

fn line(expectation: &Expectation, passed: Option<bool>, sources: &Sources) -> Line {
    let figures = figures(expectation, sources);
    let mut details = Vec::new();
    for figure in &figures {
        details
            .extend(figure.is_number().then(|| format!("{}: {}", figure.text, figure.summary())));
        details.extend(figure.trend().map(|trend| format!("it {trend}")));
    }
    let listed = if passed == Some(false) { MOST_LISTED } else { 1 };
    let varying = figures.iter().filter(|figure| figure.varies() || passed == Some(false));
    let worst = varying.flat_map(|figure| figure.worst.iter().map(move |case| (figure, *case)));
    let mut worst: Vec<_> =
        worst.filter(|(figure, case)| figure.is_number() || !case.held).collect();
    worst.sort_by(|(_, a), (_, b)| a.held.cmp(&b.held).then(a.margin.total_cmp(&b.margin)));
    worst.dedup_by(|(_, later), (_, kept)| later.who == kept.who);
    details.extend(worst.into_iter().take(listed).map(|(figure, case)| match figure.is_number() {
        true => {
            format!("worst: {} in {}", figure.unit.show(figure.value(case)), case.who.describe())
        }
        false => format!("not in {}", case.who.describe()),
    }));
    Line {
        span: expectation.span,
        text: sources.one_line(expectation.span),
        passed,
        verdict: expectation.verdict(),
        details,
    }
}
