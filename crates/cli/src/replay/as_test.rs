//! Writes a recorded decision out as a test.
//!
//! A test can set values, but not a current choice, a cooldown or the dice. So it plays the agent's
//! last few changes of choice again, and tries seeds, until the same choice comes out for the same
//! reasons. Every draft is compiled and played, so the one that is written is known to pass.

use std::mem::{Discriminant, discriminant};

use temperament::Explanation;
use temperament::calls::{Call, Json, Number, StepAnswer};
use temperament::explanation::Verdict;
use temperament::snapshot::Snapshot;
use temperament_compiler::script::Script;
use temperament_compiler::{Compilation, FileId, format::format};
use temperament_runtime::ir::{Ir, Op, Type};
use temperament_runtime::limits;

use super::moment::{Deed, Moment};
use crate::progress::Progress;
use crate::script::{self, Happening, Limits, Observer};
use crate::situation::{self, EXACT, FIRST, Kind, Settable, State};
use crate::{Trouble, words};

/// Seeds are tried until the game's throw should have come up this many times.
const THROWS_EXPECTED: f64 = 12.0;
const MOST_SEEDS: f64 = 2000.0;

pub struct Writer<'a> {
    pub moment: &'a Moment,
    pub name: String,
    /// The program that the test is for.
    pub source: &'a (Compilation, Snapshot),
    pub ir: &'a Ir,
}

/// A test that passes.
struct Draft {
    text: String,
    /// Whether every candidate wins or loses as it did in the game.
    is_faithful: bool,
}

/// Each candidate, why it won or lost, and whether it had inertia.
type Reasons = Vec<(String, Discriminant<Verdict>, bool)>;

/// Keeps the latest decision's explanation.
struct Latest(Option<Explanation>);

impl Writer<'_> {
    pub fn write(&self) -> Result<String, Trouble> {
        let all: Vec<&Deed> = self.moment.deeds.iter().collect();
        let (mut progress, mut fallback) = (Progress::new("writing the test"), None);
        for start in (0..all.len()).rev() {
            match self.draft(&all[start..], &mut progress) {
                Some(Draft { text, is_faithful: true }) => {
                    return Ok(self.shortest(all[start..].to_vec(), text, &mut progress));
                }
                draft => fallback = fallback.or(draft),
            }
        }
        fallback.map_or_else(|| self.without_expectation(), |draft| Ok(draft.text))
    }

    /// The first deed has proved to matter, but those after it may not.
    fn shortest(&self, mut deeds: Vec<&Deed>, mut text: String, progress: &mut Progress) -> String {
        for index in (1..deeds.len() - 1).rev() {
            let left_out = deeds.remove(index);
            match self.draft(&deeds, progress).filter(|draft| draft.is_faithful) {
                Some(draft) => text = draft.text,
                None => deeds.insert(index, left_out),
            }
        }
        text
    }

    /// With exact numbers only if readable ones won't pass.
    fn draft(&self, deeds: &[&Deed], progress: &mut Progress) -> Option<Draft> {
        let (seeds, wanted) = (self.seeds(), reasons(&self.moment.explanation));
        [self.readable_digits(), EXACT].into_iter().find_map(|digits| {
            let mut lines = situation::statements(&calls(self.ir, deeds), digits);
            lines.push(self.expectation());
            let (compiled, mut best) = (self.compiled(&self.written(&[], 0, &lines)), None);
            for seed in 0..seeds {
                progress
                    .show(|| format!("trying {}", words::count(deeds.len() - 1, "earlier choice")));
                let Some(explanation) = passed(&compiled, seed) else { continue };
                if reasons(&explanation) == wanted {
                    best = Some((seed, true));
                    break;
                }
                best = best.or(Some((seed, false)));
            }
            let (seed, is_faithful) = best?;
            let mut notes = vec![limitation(deeds.len() - 1)];
            notes.extend(
                (seed > 0).then(|| "The seed is one whose dice fall as the game's did.".into()),
            );
            notes.extend(
                (!is_faithful)
                    .then(|| "The choice is the game's, but not for all the same reasons.".into()),
            );
            Some(Draft { text: self.written(&notes, seed, &lines), is_faithful })
        })
    }

    fn without_expectation(&self) -> Result<String, Trouble> {
        let last: Vec<_> = self.moment.deeds.last().into_iter().collect();
        let mut calls = calls(self.ir, &last);
        calls.extend(last.iter().map(|deed| deed.call.clone()));
        let mut lines = situation::statements(&calls, self.readable_digits());
        lines.push(format!("// {}", self.expectation()));
        let why = match self.moment.is_file {
            true => "Without them the game's choice doesn't come out, so it isn't expected.",
            false => {
                "The game ran another program. This one chooses otherwise: nothing is expected."
            }
        };
        let test = self.written(&[limitation(0), why.into()], 0, &lines);
        let compiled = self.compiled(&test);
        let play = |(program, script)| script::play(program, script, Limits::default(), &mut ());
        let cause = match compiled.program.as_ref().zip(compiled.scripts.first()).map(play) {
            Some(outcome) => outcome.failure.map(|failure| failure.message),
            None => compiled.diagnostics.first().map(|error| error.message.clone()),
        };
        cause.map_or(Ok(test), |cause| {
            Err(Trouble::new(format!("this moment can't be a test of the file: {cause}")))
        })
    }

    /// How many seeds are worth trying.
    fn seeds(&self) -> u64 {
        let candidates = self.moment.explanation.groups.iter().flat_map(|group| &group.candidates);
        let chosen = candidates.filter(|candidate| candidate.verdict == Verdict::Chosen);
        let mut odds: f64 = chosen.filter_map(|candidate| candidate.odds).product();
        // An explanation has no odds for `chance`, `random` and `quirk`.
        if self.ir.nodes.iter().any(|node| matches!(node.0, Op::Die { .. } | Op::Quirk(_))) {
            odds *= 0.1;
        }
        if odds < 1.0 { (THROWS_EXPECTED / odds).min(MOST_SEEDS) as u64 } else { 1 }
    }

    /// Significant digits to try before exact numbers. An argument must match to a millionth.
    fn readable_digits(&self) -> usize {
        let mut arguments = self.moment.decision.steps.iter().flat_map(|step| &step.args);
        if arguments.any(|it| matches!(it, Json::Number(_) | Json::Point(_))) { 8 } else { 5 }
    }

    fn expectation(&self) -> String {
        let qualified = |step: &StepAnswer| {
            let mut step = step.clone();
            let action = self.ir.actions.iter().find(|action| action.name == step.action);
            for (argument, ty) in
                step.args.iter_mut().zip(action.iter().flat_map(|it| &it.parameters))
            {
                if let (Json::Word(word), Type::Enum(of)) = (argument, ty) {
                    *word = format!("{}.{word}", self.ir.enums[*of as usize].name);
                }
            }
            step
        };
        let steps: Vec<_> = self.moment.decision.steps.iter().map(qualified).collect();
        let entry =
            self.moment.deeds.last().and_then(|deed| situation::decider(&deed.call)?.1.as_ref());
        let entry = entry.map(|entry| format!(" in {entry}")).unwrap_or_default();
        format!("expect choice {}{entry}", situation::choice(&steps))
    }

    fn compiled(&self, test: &str) -> Compilation {
        situation::with_tests(&self.source.0, &self.source.1, test).0
    }

    fn written(&self, notes: &[String], seed: u64, lines: &[String]) -> String {
        let comments = notes.iter().flat_map(|note| note.lines()).map(|line| format!("// {line}"));
        let seed = (seed > 0).then(|| format!("seed {seed}"));
        let body: Vec<_> = comments.chain(seed).chain(lines.iter().cloned()).collect();
        let text = format!("test \"{}\" {{\n  {}\n}}\n", self.name, body.join("\n  "));
        format(FileId::default(), &text).unwrap_or(text)
    }
}

impl Observer for Latest {
    fn observe(&mut self, _: script::Moment<'_>, happening: Happening<'_>) {
        if let Happening::Decided { explanation, .. } = happening {
            self.0 = explanation.cloned();
        }
    }

    fn wants_explanation(&self) -> bool {
        true
    }
}

/// If the draft's test passes with this seed, the explanation of its last decision.
fn passed(draft: &Compilation, seed: u64) -> Option<Explanation> {
    let (program, script) = (draft.program.as_ref()?, draft.scripts.first()?);
    let script = Script { seed, ..script.clone() };
    let mut latest = Latest(None);
    // Explaining is slow, so only a test that passes is played for it.
    if script::play(program, &script, Limits::default(), &mut ()).failure.is_none() {
        script::play(program, &script, Limits::default(), &mut latest);
    }
    latest.0
}

/// Everything up to the last deed, leaving out values that are so already.
fn calls(ir: &Ir, deeds: &[&Deed]) -> Vec<Call> {
    let (mut calls, mut said, mut before) = (Vec::new(), Vec::new(), None::<State>);
    for deed in deeds {
        let state = State::of(&deed.save);
        if before.is_none() {
            calls.push(Call::Spawn { agent: FIRST, archetype: state.archetype.clone() });
            said = at_spawn(ir, &state.archetype);
        }
        calls.extend(time_between(ir, before.as_ref(), &state));
        let settings = settings(ir, deed, &state);
        let news = settings.iter().filter(|(call, drifts)| *drifts || !said.contains(call));
        calls.extend(news.map(|(call, _)| call).chain([&deed.call]).cloned());
        (said, before) = (settings.into_iter().map(|(call, _)| call).collect(), Some(state));
    }
    calls.pop();
    calls
}

/// What goes without saying. A trait that is left alone follows the file, so the test will feel
/// an edit to it.
fn at_spawn(ir: &Ir, archetype: &str) -> Vec<Call> {
    let settables = situation::settables(ir, archetype);
    let fixed = settables.iter().filter(|it| it.kind != Kind::Trait { is_rolled: true });
    let see = |sense: String| Call::See { agent: FIRST, sense, items: Vec::new() };
    let senses = ir.senses.iter().map(|sense| see(sense.name.clone()));
    fixed.map(|it| it.set(FIRST, it.default_value(ir))).chain(senses).collect()
}

/// The calls that make a deed's state, each with whether the value drifts as a test plays.
fn settings(ir: &Ir, deed: &Deed, state: &State) -> Vec<(Call, bool)> {
    let settables = situation::settables(ir, &state.archetype);
    let (reads_time, reads_day) = situation::reads_dial(ir);
    let is_free = |name| !settables.iter().any(|settable| settable.name == name);
    let mut calls = Vec::new();
    if reads_time && is_free("time") {
        calls.push((Call::Dial { time: Some(Number(deed.time)), day: None }, true));
    }
    if reads_day && is_free("day") {
        calls.push((Call::Dial { time: None, day: Some(Number(deed.day)) }, true));
    }
    for settable in &settables {
        let values = if settable.kind == Kind::World { &deed.worlds } else { &state.values };
        let value = values.get(settable.name).filter(|value| settable.takes(ir, value));
        let drifts = matches!(settable.kind, Kind::Tank | Kind::Memory);
        calls.extend(value.map(|value| (settable.set(FIRST, value.clone()), drifts)));
    }
    for sense in &ir.senses {
        let mut items = state.senses.get(&sense.name).cloned().unwrap_or_default();
        let fields = sense.fields.iter().map(|slot| Settable::of(slot, Kind::Field));
        let is_telling = |field: &Settable<'_>| {
            let mut column = items.iter().filter_map(|item| item.fields.get(field.name));
            column.any(|value| field.takes(ir, value) && *value != field.default_value(ir))
        };
        let shown: Vec<_> = fields.filter(is_telling).map(|field| field.name).collect();
        for item in &mut items {
            item.fields.retain(|name, _| shown.contains(&name.as_str()));
        }
        calls.push((Call::See { agent: FIRST, sense: sense.name.clone(), items }, false));
    }
    calls
}

/// Waits from one state to the next. Each event that `since` asks about comes on time, but dry.
fn time_between(ir: &Ir, before: Option<&State>, state: &State) -> Vec<Call> {
    let is_asked = |name: &str| {
        ir.nodes
            .iter()
            .any(|node| matches!(node.0, Op::Since(it) if ir.events[it as usize] == name))
    };
    let is_new = |name: &str, then| before.is_none_or(|it| it.events.get(name) != Some(then));
    let events = state.events.iter().filter(|(name, then)| is_new(name, then) && is_asked(name));
    let mut stops: Vec<_> = events.map(|(name, then)| (*then, Some(name))).collect();
    stops.sort();
    stops.push((state.clock, None));
    let (mut calls, mut now) = (Vec::new(), before.map_or(stops[0].0, |it| it.clock));
    for (then, event) in stops {
        if then > now {
            calls.push(Call::Advance { agent: None, seconds: Number(limits::seconds(then - now)) });
            now = then;
        }
        let amount = Some(Number(0.0));
        calls.extend(event.map(|it| Call::Emit { agent: FIRST, event: it.clone(), amount }));
    }
    calls
}

fn reasons(explanation: &Explanation) -> Reasons {
    let candidates = explanation.groups.iter().flat_map(|group| &group.candidates);
    candidates.map(|it| (it.label.clone(), discriminant(&it.verdict), it.inertia != 0.0)).collect()
}

fn limitation(earlier: usize) -> String {
    let lost = "A test can't restore a current choice, holds, cooldowns, retries or dice";
    match earlier {
        0 => format!("{lost}."),
        _ => format!(
            "{lost}, so this one\nfirst plays {} of choice again. The rest of the past is lost.",
            words::count(earlier, "earlier change")
        ),
    }
}
