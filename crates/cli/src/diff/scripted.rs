//! The tests of both files, played on both programs. What they expect doesn't matter here, and an
//! edit to a test is no change of behaviour.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use temperament::calls::StepAnswer;
use temperament::snapshot::Snapshot;
use temperament::{Entry, Explanation, Program};
use temperament_compiler::script::Script;
use temperament_compiler::syntax::ast::Declaration;
use temperament_compiler::{Compilation, Sources, Span};

use super::{Comparison, FirstChange};
use crate::document::code;
use crate::progress::Progress;
use crate::script::{self, Happening, Limits, Moment, Observer};
use crate::{situation, verdict, words};

type Source = (Compilation, Snapshot);

struct Test<'a> {
    name: &'a str,
    sources: &'a Sources,
    /// From the end of its name to its end.
    body: Span,
}

/// A script's decisions. They are paired by their statement and entry, since an `until` may end a
/// `run` sooner on one side.
#[derive(Default)]
struct Log {
    /// Where the body starts, in the file that is played.
    start: u32,
    decisions: BTreeMap<(u32, Option<Entry>), Vec<Made>>,
    /// The changes of choice; most decisions repeat the last.
    choices: Vec<Vec<StepAnswer>>,
    count: u64,
    /// The number of the decision to explain.
    asked: Option<u64>,
    explanation: Option<Explanation>,
}

#[derive(Clone, Copy)]
struct Made {
    number: u64,
    choice: usize,
    elapsed: f64,
}

pub fn over_tests(sources: [&Source; 2], limits: Limits) -> Comparison {
    let mut comparison = Comparison::default();
    let mut tests = distinct_tests(sources);
    let compiled = loop {
        let (text, ranges) = joined(&tests);
        let compiled = sources.map(|(plain, files)| situation::with_tests(plain, files, &text));
        let (before, mut ranges) = (tests.len(), ranges.into_iter());
        tests.retain(|test| {
            let error = ranges.next().and_then(|range| error_within(&compiled, range));
            let left_out = error.map(|cause| {
                format!("The test {} doesn't suit both programs: {cause}.", code(test.name))
            });
            comparison.notes.extend(left_out);
            error.is_none()
        });
        if tests.len() == before {
            break compiled.map(|(compilation, _)| compilation);
        }
    };
    comparison.over = words::count(tests.len(), "test");
    let [Some(old), Some(new)] = compiled.each_ref().map(|it| it.program.as_ref()) else {
        comparison.notes.push("The tests have errors, which `temperament check` shows.".into());
        return comparison;
    };
    for (test, scripts) in tests.iter().zip(compiled[0].scripts.iter().zip(&compiled[1].scripts)) {
        compare(test, [(old, scripts.0), (new, scripts.1)], limits, &mut comparison);
    }
    comparison
}

fn compare(
    test: &Test<'_>,
    sides: [(&Program, &Script); 2],
    limits: Limits,
    comparison: &mut Comparison,
) {
    let play = |side: usize, asked| {
        let (program, script) = sides[side];
        let script =
            Script { statements: situation::without_expects(&script.statements), ..script.clone() };
        let mut log = Log { start: script.span.end, asked, ..Log::default() };
        let outcome =
            script::play(program, &script, limits, &mut (&mut log, &mut Progress::new(test.name)));
        (log, outcome.failure)
    };
    let [(old, old_stop), (new, new_stop)] = [0, 1].map(|side| play(side, None));
    let (mut paired, mut first) = (0, None::<(u32, [Made; 2])>);
    for (key, befores) in &old.decisions {
        for (before, after) in befores.iter().zip(new.decisions.get(key).into_iter().flatten()) {
            paired += 2;
            if comparison.count([&old.choices[before.choice], &new.choices[after.choice]])
                && first.is_none_or(|(_, made)| before.number < made[0].number)
            {
                first = Some((key.0, [*before, *after]));
            }
        }
    }
    let name = code(test.name);
    for (stop, side) in [(old_stop, "old"), (new_stop, "new")] {
        let note = stop.map(|stop| {
            format!("The test {name} stops early on the {side} program: {}.", stop.message)
        });
        comparison.notes.extend(note);
    }
    if old.count + new.count > paired {
        let alone = words::count((old.count + new.count - paired) as usize, "decision");
        comparison
            .notes
            .push(format!("The test {name} has {alone} on one side only, not counted here."));
    }
    if let Some((offset, made)) = first.filter(|_| comparison.first.is_none()) {
        let statement = Span { start: test.body.start + offset, ..test.body };
        let (at, time) =
            (code(verdict::place(test.sources, statement)), words::duration(made[0].elapsed));
        let explain = |side: usize| play(side, Some(made[side].number)).0.explanation;
        comparison.first = Some(FirstChange {
            place: format!("the test {name} after {time}, at {at}"),
            test: None,
            explanations: [0, 1]
                .map(|side| explain(side).ok_or_else(|| "it can't be explained".into())),
        });
    }
}

/// The new file's first, since its places are the ones to look up.
fn distinct_tests([old, new]: [&Source; 2]) -> Vec<Test<'_>> {
    let (mut tests, mut known) = (Vec::new(), BTreeSet::new());
    for sources in [&new.0.sources, &old.0.sources] {
        for line in sources.iter().flat_map(|source| &source.ast.declarations) {
            let Declaration::Test(test) = &line.kind else { continue };
            let body = Span { start: test.name.span.end, ..line.span };
            if known.insert(sources.one_line(body).replace([' ', ','], "")) {
                tests.push(Test { name: &test.name.value, sources, body });
            }
        }
    }
    tests
}

/// The tests as one text, numbered since names may repeat, and where each lies in it.
fn joined(tests: &[Test<'_>]) -> (String, Vec<Range<usize>>) {
    let (mut text, mut ranges) = (String::new(), Vec::new());
    for (number, test) in tests.iter().enumerate() {
        let start = text.len();
        text += &format!("test \"{number}\"{}\n", test.sources.text(test.body));
        ranges.push(start..text.len());
    }
    (text, ranges)
}

fn error_within(compiled: &[(Compilation, usize); 2], range: Range<usize>) -> Option<&str> {
    compiled.iter().find_map(|(compilation, offset)| {
        let is_within = |span: Span| {
            span.file == compilation.root
                && (range.start + offset..range.end + offset).contains(&(span.start as usize))
        };
        let error =
            compilation.diagnostics.iter().find(|it| it.is_error() && is_within(it.span))?;
        Some(error.message.as_str())
    })
}

impl Observer for Log {
    fn observe(&mut self, moment: Moment<'_>, happening: Happening<'_>) {
        let Happening::Decided { entry, default, decision, explanation } = happening else {
            return;
        };
        self.explanation = self.explanation.take().or_else(|| explanation.cloned());
        let steps = situation::named(moment.world, decision.steps());
        let key = (moment.statement.span.start - self.start, (!default).then_some(entry));
        let earlier = self.decisions.entry(key).or_default();
        let same = earlier.last().map(|made| made.choice).filter(|it| self.choices[*it] == steps);
        let choice = same.unwrap_or_else(|| {
            self.choices.push(steps);
            self.choices.len() - 1
        });
        earlier.push(Made { number: self.count, choice, elapsed: moment.elapsed });
        self.count += 1;
    }

    fn wants_explanation(&self) -> bool {
        self.asked == Some(self.count)
    }
}
