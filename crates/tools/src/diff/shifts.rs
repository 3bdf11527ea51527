//! How an edit moves the figures of a population's test.

use temperament_compiler::Sources;

use crate::figures::{Figure, Spread, figures};
use crate::script::{Demand, Expectation, Report};
use crate::words;

/// One test. Each pair is before, then after.
pub struct Shifts {
    pub test: String,
    pub seeds: u64,
    pub lines: Vec<Shift>,
}

/// One `expect`.
pub struct Shift {
    pub text: String,
    pub passed: [bool; 2],
    /// The share of cases in which it held, unless it is about an average.
    pub held: Option<[String; 2]>,
    /// Each figure as written, and its spread.
    pub figures: Vec<(String, [String; 2])>,
    pub has_moved: bool,
}

impl Shifts {
    /// `compiled` has the test's text; `written` has its lines.
    pub(super) fn new(
        test: &str,
        [old, new]: [&Report; 2],
        compiled: &Sources,
        written: &Sources,
    ) -> Shifts {
        let pairs = old.expectations.iter().zip(&new.expectations);
        let lines = pairs.map(|(old, new)| Shift::new([old, new], compiled, written)).collect();
        Shifts { test: test.into(), seeds: new.seeds.count, lines }
    }
}

impl Shift {
    fn new(lines: [&Expectation; 2], compiled: &Sources, written: &Sources) -> Shift {
        let [old, new] = lines;
        let mut shown: Vec<(String, [String; 2])> = Vec::new();
        let mut has_moved =
            (old.held, old.count) != (new.held, new.count) || old.passed() != new.passed();
        // A side may vary in one program only.
        let either = [figures(new, compiled), figures(old, compiled)];
        for figure in either.iter().flatten().filter(|figure| figure.is_number()) {
            if shown.iter().all(|(text, _)| *text != figure.text) {
                let spreads = lines.map(|line| figure.spread_in(line));
                has_moved |= spreads[0] != spreads[1];
                shown.push((
                    figure.text.clone(),
                    spreads.map(|it| in_words(figure, it, new.demand)),
                ));
            }
        }
        Shift {
            text: written.one_line(new.span),
            passed: lines.map(Expectation::passed),
            held: (new.demand != Demand::Average)
                .then(|| lines.map(|it| words::share(it.held, it.count))),
            figures: shown,
            has_moved,
        }
    }
}

/// `7.2 (5 to 9.1)`.
fn in_words(figure: &Figure<'_>, spread: Option<Spread>, demand: Demand) -> String {
    let Some(Spread { least, median, greatest, mean, .. }) = spread else { return "none".into() };
    let show = |value| figure.unit.show(value);
    match demand {
        _ if least == greatest => show(median),
        Demand::Average => format!("mean {} ({} to {})", show(mean), show(least), show(greatest)),
        Demand::Always | Demand::Share(_) => {
            format!("median {} ({} to {})", show(median), show(least), show(greatest))
        }
    }
}
