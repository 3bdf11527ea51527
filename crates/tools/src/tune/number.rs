//! A number that the search may change: how it moves, what a change costs, and what is round.
//! All amounts are as written, so `70%` is 70 and `2min` is 2.

use std::collections::BTreeMap;

use temperament_compiler::{Form, Literal};

/// The amount of each changed number, by its index.
pub type Edit = BTreeMap<usize, f64>;

/// For a time of day, the minutes that count as much as a factor of e.
const DIAL_STRIDE: f64 = 150.0;
/// No number grows more than this many times, unless a comment bounds it.
const MOST_GROWTH: f64 = 100.0;
/// What each digit after the second adds to the cost of a change.
const DIGIT_COST: f64 = 0.2;

pub struct Number {
    pub literal: Literal,
    /// The programs that use it.
    pub roots: Vec<usize>,
    /// The tests that it can affect.
    pub tests: Vec<usize>,
}

impl Number {
    pub fn written(&self) -> f64 {
        self.literal.spelling.amount
    }

    pub fn limits(&self) -> [f64; 2] {
        let [low, high] = match self.is_time() {
            true => [self.written() - 720.0, self.written() + 720.0],
            false => [0.0, self.typical() * MOST_GROWTH],
        };
        let open = |[least, most]: [f64; 2]| {
            [least, if most.is_finite() { most } else { high.max(least) }]
        };
        self.literal.bounds.map_or([low, high], open)
    }

    pub fn clamp(&self, amount: f64) -> f64 {
        let [low, high] = self.limits();
        amount.max(low).min(high)
    }

    /// How far it must move from here to have changed by as much as itself.
    pub fn stride(&self, amount: f64) -> f64 {
        match self.is_time() {
            true => DIAL_STRIDE,
            false if amount == 0.0 => self.typical(),
            false => amount,
        }
    }

    /// The amount so many times over, or what is like that for a time of day or a zero.
    pub fn times(&self, amount: f64, factor: f64) -> f64 {
        self.clamp(match self.is_time() {
            true => amount + factor.ln() * DIAL_STRIDE,
            false if amount == 0.0 => self.typical() * (factor - 1.0),
            false => amount * factor,
        })
    }

    /// About the logarithm of the factor. Waking a zero is a large change, as it adds an effect.
    pub fn change(&self, amount: f64) -> f64 {
        let written = self.written();
        match self.is_time() {
            true => (amount - written).abs() / DIAL_STRIDE,
            false if written == 0.0 => 1.5 + (amount / self.typical()).ln_1p(),
            false => ((amount / written + 0.01) / 1.01).ln().abs(),
        }
    }

    pub fn cost(&self, amount: f64) -> f64 {
        self.change(amount) + DIGIT_COST * self.digits(amount).saturating_sub(2) as f64
    }

    pub fn digits(&self, amount: f64) -> usize {
        match self.is_time() {
            true => 2 + usize::from(amount % 15.0 != 0.0),
            false => format!("{amount:e}")
                .chars()
                .take_while(|c| *c != 'e')
                .filter(char::is_ascii_digit)
                .count(),
        }
    }

    /// The roundest amount within `slack` of this one.
    pub fn round(&self, amount: f64, slack: f64) -> f64 {
        self.roundest(amount, [amount - slack, amount + slack])
    }

    /// The roundest amount between two ends, and of several the nearest to `wanted`.
    pub fn roundest(&self, wanted: f64, ends: [f64; 2]) -> f64 {
        let low = self.clamp(ends[0].min(ends[1]));
        let high = self.clamp(ends[0].max(ends[1]));
        let wanted = wanted.max(low).min(high);
        let mut nearest = wanted;
        for step in self.steps(high) {
            let multiple = |count: f64| format!("{:.11e}", count * step).parse().unwrap_or(wanted);
            let count = (wanted / step).round();
            nearest = multiple(count);
            let mut near = [nearest, multiple(count - 1.0), multiple(count + 1.0)].into_iter();
            // A zero would switch off what the number does, so it is never mere rounding.
            let is_fit = |it: &f64| {
                (low..=high).contains(it) && (*it != 0.0 || wanted == 0.0 || self.is_time())
            };
            if let Some(round) = near.find(is_fit) {
                return round + 0.0;
            }
        }
        self.clamp(nearest) + 0.0
    }

    /// Coarsest first.
    fn steps(&self, largest: f64) -> Vec<f64> {
        if self.is_time() {
            return vec![60.0, 30.0, 15.0, 5.0, 1.0];
        }
        let top = largest.max(1e-9).log10().ceil() as i32;
        let steps =
            (top - 9..=top).rev().flat_map(|power| [1.0, 0.5].map(|it| it * 10_f64.powi(power)));
        match self.literal.spelling.form {
            Form::Whole => steps.filter(|step| *step > 1.0).chain([1.0]).collect(),
            _ => steps.collect(),
        }
    }

    fn typical(&self) -> f64 {
        match (self.written(), self.literal.spelling.form) {
            (0.0, Form::Percent) => 25.0,
            (0.0, _) => 1.0,
            (written, _) => written,
        }
    }

    fn is_time(&self) -> bool {
        self.literal.spelling.form == Form::TimeOfDay
    }
}
