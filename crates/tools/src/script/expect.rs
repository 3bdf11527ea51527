//! The three kinds of `expect`.

use temperament_compiler::script::{ExpectedStep, Operand, Statement};
use temperament_runtime::{Step, Value, text};

use super::player::Player;
use super::{Failure, Played, Stop};
use crate::words;

/// The error that `==` allows, relative where the numbers exceed 1.
const TOLERANCE: f64 = 1e-6;

impl Player<'_> {
    pub fn expect(
        &mut self,
        at: &Statement,
        condition: &Operand,
        sides: Option<&(Operand, Operand)>,
    ) -> Played {
        if self.truth(condition)? {
            self.met(at);
            return Ok(());
        }
        let mut failure = Failure::new(at.span, "this is false");
        for side in sides.into_iter().flat_map(|(left, right)| [left, right]) {
            failure.values.push((side.span, self.value(side)?));
        }
        Err(Stop::Failed(failure))
    }

    pub fn expect_near(
        &mut self,
        at: &Statement,
        left: &Operand,
        right: &Operand,
        within: Option<&Operand>,
    ) -> Played {
        let a = self.number(left)?;
        let b = self.number(right)?;
        let within = within.map(|within| self.number(within)).transpose()?;
        if within.map_or(near(a, b), |allowed| is_within(a, b, allowed)) {
            self.met(at);
            return Ok(());
        }
        let gap = text::number((a - b).abs());
        let message = match within {
            Some(allowed) => format!("the sides are {gap} apart, not {}", text::number(allowed)),
            None => "the sides differ".to_owned(),
        };
        let mut failure = Failure::new(at.span, message);
        failure.values = vec![(left.span, a.into()), (right.span, b.into())];
        Err(Stop::Failed(failure))
    }

    pub fn expect_choice(
        &mut self,
        at: &Statement,
        steps: &[ExpectedStep],
        track: usize,
    ) -> Played {
        let explanation = self.explain(track);
        let decision = self.decide(at, track, explanation.as_ref())?;
        let mut same = decision.steps().count() == steps.len();
        for (step, expected) in decision.steps().zip(steps) {
            same = same && self.is_step(step, expected)?;
        }
        if same {
            self.met(at);
            return Ok(());
        }
        let chosen = words::choice(self.world, decision.steps());
        let mut failure = Failure::new(at.span, format!("the choice was `{chosen}`"));
        for argument in steps.iter().flat_map(|step| step.arguments.iter().flatten()) {
            failure.values.push((argument.span, self.value(argument)?));
        }
        failure.entry = Some(self.entry(track));
        failure.explanation = explanation;
        Err(Stop::Failed(failure))
    }

    fn is_step(&mut self, step: Step<'_>, expected: &ExpectedStep) -> Played<bool> {
        let mut same = step.action == self.world.action(&expected.action)?;
        if let Some(arguments) = &expected.arguments {
            same = same && arguments.len() == step.args.len();
            for (&given, expected) in step.args.iter().zip(arguments) {
                same = same && is_argument(given, self.value(expected)?);
            }
        }
        Ok(same)
    }
}

fn is_argument(given: Value, expected: Value) -> bool {
    match (given, expected) {
        (Value::Number(a), Value::Number(b)) => near(a, b),
        (Value::Point(a), Value::Point(b)) => near(a.x, b.x) && near(a.y, b.y) && near(a.z, b.z),
        (Value::Item(id), Value::Number(number)) => id as f64 == number,
        (a, b) => a == b,
    }
}

fn near(a: f64, b: f64) -> bool {
    a == b || (a - b).is_finite() && (a - b).abs() <= TOLERANCE * a.abs().max(b.abs()).max(1.0)
}

/// `1.1 == 1 within 0.1` holds, though the subtraction rounds up.
fn is_within(a: f64, b: f64, allowed: f64) -> bool {
    let rounding = 4.0 * f64::EPSILON * a.abs().max(b.abs());
    a == b || (a - b).is_finite() && (a - b).abs() <= allowed + rounding
}
