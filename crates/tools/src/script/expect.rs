//! The kinds of `expect`.

use temperament_compiler::script::{Comparison, ExpectedStep, Operand, Statement};
use temperament_runtime::{Explanation, Step, Value, text};

use super::cases::{self, Case, Demand, near};
use super::player::Player;
use super::{Failure, Played, Stop};
use crate::{Check, words};

impl Player<'_> {
    pub fn expect(
        &mut self,
        at: &Statement,
        condition: &Operand,
        sides: Option<&(Operand, Operand)>,
    ) -> Played {
        let held = self.truth(condition)?;
        let mut values = Vec::new();
        for side in sides.into_iter().flat_map(|(left, right)| [left, right]) {
            values.push((side.span, self.value(side)?));
        }
        let numbers = match values[..] {
            [(_, Value::Number(left)), (_, Value::Number(right))] => Some((left, right)),
            _ => None,
        };
        if self.goes_on(at, Check { held, sides: numbers, ..Check::default() }, None)? {
            return Ok(());
        }
        // Of `a and b`, the sides of each.
        let parts = cases::comparisons(&at.command).into_iter().flat_map(|(_, sides)| sides);
        for side in parts.filter(|_| sides.is_none()) {
            values.push((side.span, self.value(side)?));
        }
        Err(Stop::Failed(Box::new(Failure { values, ..*Failure::new(at.span, "this is false") })))
    }

    /// `==` on numbers, or any comparison `on average`.
    pub fn expect_numbers(
        &mut self,
        at: &Statement,
        comparison: Comparison,
        [left, right]: [&Operand; 2],
        within: Option<&Operand>,
    ) -> Played {
        let a = self.number(left)?;
        let b = self.number(right)?;
        let within = within.map(|within| self.number(within)).transpose()?;
        let held = cases::holds(comparison, [a, b], within);
        if self.goes_on(at, Check { held, sides: Some((a, b)), within, arguments: &[] }, None)? {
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
        is_negated: bool,
    ) -> Played {
        // Explaining is slow, and only a failure or an observer has a use for it.
        let may_stop = Demand::of(&at.command) == Some(Demand::Always) && !self.observer.goes_on();
        let is_wanted = may_stop || self.observer.wants_choices_explained();
        let explanation = is_wanted.then(|| self.explain(track)).flatten();
        let decision = self.decide(at, track, explanation.as_ref())?;
        let written = || steps.iter().flat_map(|step| step.arguments.iter().flatten());
        let arguments = written().map(|it| self.value(it)).collect::<Played<Vec<_>>>()?;
        let mut expected = arguments.iter().copied();
        let mut same = decision.steps().count() == steps.len();
        for (step, written) in decision.steps().zip(steps) {
            same = same && self.is_step(step, written, &mut expected)?;
        }
        let check = Check { held: same != is_negated, arguments: &arguments, ..Check::default() };
        if self.goes_on(at, check, explanation.as_ref())? {
            return Ok(());
        }
        let chosen = words::choice(self.world, decision.steps());
        let mut failure = Failure::new(at.span, format!("the choice was `{chosen}`"));
        failure.values = written().map(|it| it.span).zip(arguments).collect();
        failure.entry = Some(self.entry(track));
        failure.explanation = explanation;
        Err(Stop::Failed(failure))
    }

    fn is_step(
        &self,
        step: Step<'_>,
        expected: &ExpectedStep,
        values: &mut impl Iterator<Item = Value>,
    ) -> Played<bool> {
        let has_arguments = expected.arguments.as_ref().is_none_or(|written| {
            let mut pairs = step.args.iter().zip(values);
            written.len() == step.args.len() && pairs.all(|(given, it)| is_argument(*given, it))
        });
        Ok(step.action == self.world.action(&expected.action)? && has_arguments)
    }

    /// Records one case of a line, and says whether the test goes on after it.
    fn goes_on(
        &mut self,
        at: &Statement,
        check: Check<'_>,
        explanation: Option<&Explanation>,
    ) -> Played<bool> {
        self.record(at, check)?;
        self.checked(at, check, explanation)?;
        let is_plain = Demand::of(&at.command) == Some(Demand::Always);
        if check.held && is_plain {
            self.met(at);
        }
        Ok(check.held || !is_plain || self.observer.goes_on())
    }

    fn record(&mut self, at: &Statement, Check { held, sides, within, .. }: Check<'_>) -> Played {
        let Some(&line) = self.lines.get(&at.span) else { return Ok(()) };
        self.expectations[line].count += 1;
        self.expectations[line].held += u64::from(held);
        if !self.keeps_cases {
            return Ok(());
        }
        let mut found = Vec::new();
        for (comparison, [left, right]) in cases::comparisons(&at.command) {
            let sides = match sides {
                Some(sides) => sides.into(),
                None => [self.number(left)?, self.number(right)?],
            };
            found.push((sides, cases::margin(comparison, sides, within)));
        }
        if found.is_empty() {
            let truth = f64::from(u8::from(held));
            found.push(([truth, 1.0], truth - 1.0));
        }
        let who = self.individual()?;
        let elapsed = self.elapsed.seconds();
        for (series, (sides, margin)) in self.expectations[line].series.iter_mut().zip(found) {
            series.add(Case { who: who.clone(), elapsed, held, sides, margin }, within);
        }
        Ok(())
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
