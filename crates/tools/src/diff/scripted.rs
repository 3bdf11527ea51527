//! The tests of both files, played on both programs. What they expect doesn't matter here, and an
//! edit to a test is no change of behaviour.

use std::collections::{BTreeMap, BTreeSet};

use temperament_calls::StepAnswer;
use temperament_compiler::script::Script;
use temperament_compiler::syntax::ast::Declaration;
use temperament_compiler::{Compilation, Sources, Span, Variation};
use temperament_runtime::{Entry, Explanation, Key, Program, WorldEvent, text};

use super::inlined::Inlined;
use super::{Comparison, FirstChange, Shifts};
use crate::script::{self, Runner, Seeds};
use crate::situation;
use crate::words::code;
use crate::{Moment, Observer, Result};

/// Of a test's seeds, so many have their decisions compared. Its figures are of them all.
const MOST_SEEDS: u64 = 16;

struct Test<'a> {
    name: &'a str,
    sources: &'a Sources,
    inlined: Inlined,
    /// Whether the new file has another test of this name.
    is_replaced: bool,
}

/// A script's decisions. They are paired by their statement, agent and entry, since an `until` may end a
/// `run` sooner on one side.
#[derive(Default)]
struct Log {
    decisions: BTreeMap<(Span, Key, Option<Entry>), Vec<Made>>,
    names: BTreeMap<Key, String>,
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

pub fn over_tests(sources: [&Compilation; 2], runner: Runner<'_>) -> Result<Comparison> {
    let mut comparison = Comparison::default();
    let mut tests = distinct_tests(sources);
    let compiled = loop {
        let texts = || tests.iter().map(|test| test.inlined.text.clone()).collect();
        let compiled = sources.map(|source| situation::with_tests(source, texts()));
        let mut unsuited = BTreeMap::new();
        for error in compiled.iter().flat_map(|it| &it.diagnostics).filter(|it| it.is_error()) {
            if let Some(index) = Variation::extra_index(error.span) {
                unsuited.entry(index).or_insert(&error.message);
            }
        }
        if unsuited.is_empty() {
            break compiled;
        }
        comparison.notes.extend(unsuited.iter().map(|(index, cause)| {
            format!("The test {} doesn't suit both programs: {cause}.", code(tests[*index].name))
        }));
        let mut indexes = 0..;
        tests.retain(|_| indexes.next().is_some_and(|index| !unsuited.contains_key(&index)));
    };
    comparison.over = text::count(tests.len(), "test");
    let [Some(old), Some(new)] = compiled.each_ref().map(|it| it.program.as_ref()) else {
        comparison.notes.push("The tests have errors, which `temperament check` shows.".into());
        return Ok(comparison);
    };
    for (test, scripts) in tests.iter().zip(compiled[0].scripts.iter().zip(&compiled[1].scripts)) {
        let scripts = [scripts.0, scripts.1].map(|script| {
            let mut script = script.clone();
            test.inlined.restore_places(&mut script.statements);
            script
        });
        let sides = [(old, &scripts[0]), (new, &scripts[1])];
        let seeds = Seeds::of(&scripts[1]);
        let mut notes = Vec::new();
        for index in 0..seeds.count.min(MOST_SEEDS) {
            let found =
                compare(test, sides, seeds.first.wrapping_add(index), runner, &mut comparison)?;
            notes = if notes.is_empty() { found } else { notes };
        }
        comparison.notes.extend(notes);
        if script::is_population(&scripts[1]) && !test.is_replaced {
            let reports = [&runner.survey(old, &scripts[0])?, &runner.survey(new, &scripts[1])?];
            comparison.shifts.push(Shifts::new(
                test.name,
                reports,
                &compiled[1].sources,
                test.sources,
            ));
        }
    }
    Ok(comparison)
}

/// Gives notes on what could not be compared.
fn compare(
    test: &Test<'_>,
    sides: [(&Program, &Script); 2],
    seed: u64,
    runner: Runner<'_>,
    comparison: &mut Comparison,
) -> Result<Vec<String>> {
    let play = |side: usize, asked| {
        let (program, script) = sides[side];
        let script =
            Script { statements: situation::without_expects(&script.statements), ..script.clone() };
        let mut log = Log { asked, ..Log::default() };
        runner.play_seed(program, &script, seed, &mut log).map(|outcome| (log, outcome.failure))
    };
    let (old, old_stop) = play(0, None)?;
    let (new, new_stop) = play(1, None)?;
    let mut paired = 0;
    let mut first = None::<(Span, Key, [Made; 2])>;
    for (key, befores) in &old.decisions {
        for (before, after) in befores.iter().zip(new.decisions.get(key).into_iter().flatten()) {
            paired += 2;
            if comparison.count([&old.choices[before.choice], &new.choices[after.choice]])
                && first.is_none_or(|(.., made)| before.number < made[0].number)
            {
                first = Some((key.0, key.1, [*before, *after]));
            }
        }
    }
    let mut name = code(test.name);
    name.extend(sides[1].1.seeds.map(|_| format!(" (seed {seed})")));
    let mut notes = Vec::new();
    for (stop, side) in [(old_stop, "old"), (new_stop, "new")] {
        let note = stop.map(|stop| {
            format!("The test {name} stops early on the {side} program: {}.", stop.message)
        });
        notes.extend(note);
    }
    if old.count + new.count > paired {
        let alone = text::count((old.count + new.count - paired) as usize, "decision");
        notes.push(format!("The test {name} has {alone} on one side only, not counted here."));
    }
    if let Some((statement, agent, made)) = first.filter(|_| comparison.first.is_none()) {
        let who = old.names.get(&agent).map(|it| format!(", for {}", code(it))).unwrap_or_default();
        let at = code(script::place(test.sources, statement));
        let time = text::duration(made[0].elapsed);
        let explain = |side: usize| {
            let played = play(side, Some(made[side].number));
            played.map(|(log, _)| log.explanation.ok_or_else(|| "it can't be explained".into()))
        };
        comparison.first = Some(FirstChange {
            place: format!("the test {name} after {time}{who}, at {at}"),
            test: None,
            explanations: [explain(0)?, explain(1)?],
        });
    }
    Ok(notes)
}

/// The new file's first, since its places are the ones to look up.
fn distinct_tests([old, new]: [&Compilation; 2]) -> Vec<Test<'_>> {
    let mut tests = Vec::new();
    let mut known = BTreeSet::new();
    let mut new_names = BTreeSet::new();
    for (sources, is_new) in [(&new.sources, true), (&old.sources, false)] {
        for line in sources.iter().flat_map(|source| &source.ast.declarations) {
            let Declaration::Test(test) = &line.kind else { continue };
            let name = test.name.value.as_str();
            let is_replaced = !is_new && new_names.contains(name);
            new_names.extend(is_new.then_some(name));
            let inlined = Inlined::of(line.span, &test.statements, sources);
            if known.insert(inlined.gist(test.name.span.end, sources)) {
                tests.push(Test { name, sources, inlined, is_replaced });
            }
        }
    }
    tests
}

impl Observer for Log {
    fn event(&mut self, moment: Moment<'_>, event: &WorldEvent) {
        let (WorldEvent::Decided { entry, decision, .. }, Some(statement)) =
            (event, moment.statement)
        else {
            return;
        };
        self.explanation = self.explanation.take().or_else(|| moment.explanation.cloned());
        let default = moment.world.default_entry(moment.agent).ok().flatten();
        let steps = situation::named(moment.world, decision.steps());
        let agent = moment.agent.key();
        if let Some(name) = moment.name {
            self.names.entry(agent).or_insert_with(|| name.into());
        }
        let key = (statement.span, agent, Some(*entry).filter(|it| Some(*it) != default));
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
