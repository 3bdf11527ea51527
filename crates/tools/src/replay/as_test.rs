//! Writes a recorded decision out as a test.
//!
//! A test can set values, but not a current choice, a cooldown or the dice. So it plays the agent's
//! last few changes of choice again, and tries seeds, until the same choice comes out for the same
//! reasons. Every draft is compiled and played, so the one that is written is known to pass.

use std::collections::BTreeMap;
use std::mem::{Discriminant, discriminant};

use temperament_calls::{Call, Item, Json, Number, StepAnswer};
use temperament_compiler::Compilation;
use temperament_compiler::script::Script;
use temperament_runtime::explanation::Verdict;
use temperament_runtime::inspect::Type;
use temperament_runtime::limits;
use temperament_runtime::{Explanation, Program, WorldEvent, text};

use super::moment::Moment;
use super::past::{self, ItemTank, Transition};
use crate::script::{self, Limits};
use crate::situation::{self, Declarations, EXACT, FIRST, Kind, Settable, Situation, test_text};
use crate::{Error, Monitor, Observer, Result};

/// Seeds are tried until the game's throw should have come up this many times.
const THROWS_EXPECTED: f64 = 12.0;
const MOST_SEEDS: f64 = 2000.0;

/// The moment as a test of `source`, whose program is `program`.
pub fn as_test(
    moment: &Moment,
    source: &Compilation,
    program: &Program,
    monitor: Monitor<'_>,
) -> Result<String> {
    let time = text::duration(moment.elapsed);
    let name = format!("agent {} at {time} of a recording", moment.agent.0);
    Writer { moment, name, source, declarations: Declarations::of(program), monitor, wish: None }
        .write()
        .map(|it| it.text)
}

/// The same, but it expects another choice, or else a condition once it has decided, and so
/// fails. It comes with whether it has the game's reasons.
pub fn as_wish(
    moment: &Moment,
    source: &Compilation,
    program: &Program,
    name: String,
    wish: std::result::Result<String, String>,
    monitor: Monitor<'_>,
) -> Result<(String, bool)> {
    Writer {
        moment,
        name,
        source,
        declarations: Declarations::of(program),
        monitor,
        wish: Some(wish),
    }
    .write()
    .map(|it| (it.text, it.is_faithful))
}

struct Writer<'a> {
    moment: &'a Moment,
    name: String,
    source: &'a Compilation,
    declarations: Declarations,
    monitor: Monitor<'a>,
    wish: Option<std::result::Result<String, String>>,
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
    fn write(&self) -> Result<Draft> {
        let all: Vec<&Transition> = self.moment.transitions.iter().collect();
        let mut fallback = None;
        for start in (0..all.len()).rev() {
            match self.draft(&all[start..])? {
                Some(Draft { text, is_faithful: true }) => {
                    return Ok(Draft {
                        text: self.shortest(all[start..].to_vec(), text)?,
                        is_faithful: true,
                    });
                }
                draft => fallback = fallback.or(draft),
            }
        }
        fallback
            .map_or_else(|| Ok(Draft { text: self.without_expectation()?, is_faithful: false }), Ok)
    }

    /// The first transition has proved to matter, but those after it may not.
    fn shortest(&self, mut transitions: Vec<&Transition>, mut text: String) -> Result<String> {
        for index in (1..transitions.len() - 1).rev() {
            let left_out = transitions.remove(index);
            match self.draft(&transitions)?.filter(|draft| draft.is_faithful) {
                Some(draft) => text = draft.text,
                None => transitions.insert(index, left_out),
            }
        }
        Ok(text)
    }

    /// With exact numbers only if readable ones won't pass.
    fn draft(&self, transitions: &[&Transition]) -> Result<Option<Draft>> {
        for digits in [self.readable_digits(), EXACT] {
            let mut lines = self.holders(digits);
            lines.extend(situation::statements(&calls(&self.declarations, transitions), digits));
            lines.push(self.expectation());
            let Some((seed, is_faithful)) = self.best_seed(&lines)? else { continue };
            let mut notes = vec![limitation(transitions.len() - 1)];
            if seed > 0 {
                notes.push("The seed is one whose dice fall as the game's did.".into());
            }
            if !is_faithful {
                notes.push("The choice is the game's, but not for all the same reasons.".into());
            }
            lines.pop();
            lines.extend(self.wished().unwrap_or_else(|| vec![self.expectation()]));
            return Ok(Some(Draft {
                text: test_text(&self.name, &notes, seed, &lines),
                is_faithful,
            }));
        }
        Ok(None)
    }

    /// Lines in which other agents take the claims that they had.
    fn holders(&self, digits: usize) -> Vec<String> {
        let mut lines = Vec::new();
        for (key, transitions) in &self.moment.holders {
            let mut calls = calls(&self.declarations, &transitions.iter().collect::<Vec<_>>());
            calls.extend(transitions.last().map(|last| last.call.clone()));
            let mut own = situation::statements(&calls, digits);
            if let Some(spawn) = own.first_mut() {
                *spawn += &format!(" as agent_{}", key.0);
            }
            lines.extend(own);
        }
        lines
    }

    /// A seed with which these lines pass, and whether they do so for the game's reasons.
    fn best_seed(&self, lines: &[String]) -> Result<Option<(u64, bool)>> {
        let compiled = self.compiled(&test_text(&self.name, &[], 0, lines));
        let wanted = reasons(&self.moment.explanation);
        let seeds = self.seeds();
        let mut best = None;
        for seed in 0..seeds {
            self.monitor.count("writing the test", seed, seeds)?;
            let Some(explanation) = passed(&compiled, seed) else { continue };
            if reasons(&explanation) == wanted {
                return Ok(Some((seed, true)));
            }
            best = best.or(Some((seed, false)));
        }
        Ok(best)
    }

    fn without_expectation(&self) -> Result<String> {
        let last: Vec<_> = self.moment.transitions.last().into_iter().collect();
        let mut calls = calls(&self.declarations, &last);
        if let Some(wished) = self.wished() {
            let lines = [situation::statements(&calls, self.readable_digits()), wished].concat();
            return Ok(test_text(&self.name, &[limitation(0)], 0, &lines));
        }
        calls.extend(last.iter().map(|transition| transition.call.clone()));
        let mut lines = situation::statements(&calls, self.readable_digits());
        lines.push(format!("// {}", self.expectation()));
        let why = match self.moment.is_file {
            true => "Without them the game's choice doesn't come out, so it isn't expected.",
            false => {
                "The game ran another program. This one chooses otherwise: nothing is expected."
            }
        };
        let test = test_text(&self.name, &[limitation(0), why.into()], 0, &lines);
        let compiled = self.compiled(&test);
        let play = |(program, script)| script::play(program, script, Limits::default(), &mut ());
        let cause = match compiled.program.as_ref().zip(compiled.scripts.first()).map(play) {
            Some(outcome) => outcome.failure.map(|failure| failure.message),
            None => compiled.diagnostics.first().map(|error| error.message.clone()),
        };
        cause.map_or(Ok(test), |cause| {
            Err(Error::new(format!("this moment can't be a test of the file: {cause}")))
        })
    }

    /// How many seeds are worth trying.
    fn seeds(&self) -> u64 {
        let candidates = self.moment.explanation.groups.iter().flat_map(|group| &group.candidates);
        let chosen = candidates.filter(|candidate| candidate.verdict == Verdict::Chosen);
        let mut odds: f64 = chosen.filter_map(|candidate| candidate.odds).product();
        // An explanation has no odds for `chance`, `random` and `quirk`.
        if self.declarations.reads.dice {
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
            let action =
                self.declarations.schema.actions.iter().find(|action| action.name == step.action);
            for (argument, ty) in
                step.args.iter_mut().zip(action.iter().flat_map(|it| &it.parameters))
            {
                if let (Json::Word(word), Type::Enum(of)) = (argument, ty) {
                    *word = format!("{of}.{word}");
                }
            }
            step
        };
        let steps: Vec<_> = self.moment.decision.steps.iter().map(qualified).collect();
        format!("expect choice {}{}", situation::choice(&steps), self.in_entry())
    }

    fn in_entry(&self) -> String {
        let entry =
            self.moment.transitions.last().and_then(|it| situation::decider(&it.call)?.1.as_ref());
        entry.map(|entry| format!(" in {entry}")).unwrap_or_default()
    }

    fn wished(&self) -> Option<Vec<String>> {
        let mut lines = vec![format!("// The game chose {}.", self.moment.choice)];
        match self.wish.as_ref()? {
            Ok(choice) => lines.push(format!("expect choice {choice}{}", self.in_entry())),
            Err(condition) => {
                let decide = self.moment.transitions.last().map(|it| it.call.clone());
                lines.extend(situation::statements(decide.as_slice(), EXACT));
                lines.push(format!("expect {condition}"));
            }
        }
        Some(lines)
    }

    fn compiled(&self, test: &str) -> Compilation {
        situation::with_tests(self.source, vec![test.into()])
    }
}

impl Observer for Latest {
    fn event(&mut self, moment: crate::Moment<'_>, event: &WorldEvent) {
        if let WorldEvent::Decided { .. } = event {
            self.0 = moment.explanation.cloned();
        }
    }

    fn wants_explanation(&self) -> bool {
        true
    }
}

/// If the draft's test passes with this seed, the explanation of its last decision.
fn passed(draft: &Compilation, seed: u64) -> Option<Explanation> {
    let program = draft.program.as_ref()?;
    let script = draft.scripts.first()?;
    let script = Script { seed, ..script.clone() };
    let mut latest = Latest(None);
    // Explaining is slow, so only a test that passes is played for it.
    if script::play(program, &script, Limits::default(), &mut ()).failure.is_none() {
        script::play(program, &script, Limits::default(), &mut latest);
    }
    latest.0
}

/// Everything up to the last transition, leaving out values that are so already.
fn calls(declarations: &Declarations, transitions: &[&Transition]) -> Vec<Call> {
    let Some(Transition { state: Situation { archetype, .. }, .. }) = transitions.first() else {
        return Vec::new();
    };
    let settables = declarations.settables(archetype);
    let mut calls = vec![Call::spawn(FIRST, archetype)];
    let mut said = at_spawn(declarations, &settables);
    let memories =
        declarations.program().archetype(archetype).map(|it| it.memories).unwrap_or_default();
    let sense_of = |name: &String| match &memories.iter().find(|it| it.name == *name)?.ty {
        Type::Item(sense) => Some(sense),
        _ => None,
    };
    let mut before = None;
    let mut earlier_levels = &[][..];
    for Transition { call, state, levels } in transitions {
        calls.extend(time_between(declarations, before, state));
        calls.extend(dial(declarations, &settables, state));
        for settable in &settables {
            let value =
                state.values.get(&settable.name).and_then(|it| match sense_of(&settable.name) {
                    Some(_) if before.is_none() && *it == Json::Nothing => None,
                    Some(sense) => Some(past::item(sense, it)),
                    None => settable.accept(it),
                });
            let Some(set) = value.map(|value| settable.set(FIRST, value)) else { continue };
            let drifts = matches!(settable.kind, Kind::Tank | Kind::Memory);
            if said.insert(&settable.name, set.clone()).as_ref() != Some(&set) || drifts {
                calls.push(set);
            }
        }
        for (sense, fields) in &declarations.senses {
            let see = see(sense, fields, state.senses.get(sense).map_or(&[], Vec::as_slice));
            if said.insert(sense, see.clone()).as_ref() != Some(&see) {
                calls.push(see);
            }
        }
        // After the senses, since only so many levels are kept of items that aren't in them.
        calls.extend(set_levels(std::mem::replace(&mut earlier_levels, levels), levels));
        calls.push(call.clone());
        before = Some(state);
    }
    calls.pop();
    calls
}

/// Sets the levels that are away from rest, and those that have gone back to it.
fn set_levels(before: &[ItemTank], now: &[ItemTank]) -> Vec<Call> {
    let mut calls = Vec::new();
    for ItemTank { name, sense, rest, items } in now {
        let earlier = before.iter().filter(|it| it.name == *name).flat_map(|it| it.items.keys());
        let rested = earlier.filter(|id| !items.contains_key(id)).map(|id| (id, rest));
        for (id, level) in rested.chain(items) {
            let place = format!("{sense}({id}).{name}");
            calls.push(Call::set(Some(FIRST), place, situation::number(*level)));
        }
    }
    calls
}

/// What goes without saying, by name. A trait that is left alone follows the file, so the test will
/// feel an edit to it.
fn at_spawn<'a>(
    declarations: &'a Declarations,
    settables: &'a [Settable],
) -> BTreeMap<&'a String, Call> {
    let fixed = settables.iter().filter(|it| it.kind != Kind::Trait { is_rolled: true });
    let senses = declarations.senses.iter().map(|(sense, _)| (sense, see(sense, &[], &[])));
    fixed.map(|it| (&it.name, it.set(FIRST, it.default.clone()))).chain(senses).collect()
}

/// Sets what the program reads of the dial, unless a value of its own has taken that name.
fn dial(declarations: &Declarations, settables: &[Settable], state: &Situation) -> Vec<Call> {
    let is_free = |name| !settables.iter().any(|settable| settable.name == name);
    let mut calls = Vec::new();
    if declarations.reads.time && is_free("time") {
        calls.push(Call::Dial { time: Some(Number(state.time)), day: None });
    }
    if declarations.reads.day && is_free("day") {
        calls.push(Call::Dial { time: None, day: Some(Number(state.day)) });
    }
    calls
}

/// Leaves out the fields that are at their default in every item.
fn see(sense: &str, fields: &[Settable], items: &[Item]) -> Call {
    let mut shown: Vec<_> =
        items.iter().map(|item| Item { id: item.id, fields: BTreeMap::new() }).collect();
    for field in fields {
        let column = items.iter().map(|item| field.accept(item.fields.get(&field.name)?));
        if column.clone().flatten().any(|value| value != field.default) {
            for (item, value) in shown.iter_mut().zip(column) {
                item.fields.extend(value.map(|value| (field.name.clone(), value)));
            }
        }
    }
    Call::See { agent: FIRST, sense: sense.into(), items: shown }
}

/// Waits from one state to the next. Each event that `since` asks about comes on time, but dry.
fn time_between(
    declarations: &Declarations,
    before: Option<&Situation>,
    state: &Situation,
) -> Vec<Call> {
    let is_asked = |name: &str| declarations.reads.events.contains(name);
    let is_new = |name: &str, then| before.is_none_or(|it| it.events.get(name) != Some(then));
    let events = state.events.iter().filter(|(name, then)| is_new(name, then) && is_asked(name));
    let mut stops: Vec<_> = events.map(|(name, then)| (*then, Some(name))).collect();
    stops.sort();
    stops.push((state.clock, None));
    let mut calls = Vec::new();
    let mut now = before.map_or(stops[0].0, |it| it.clock);
    for (then, event) in stops {
        if then > now {
            calls.push(Call::advance(None, limits::seconds(then - now)));
            now = then;
        }
        let amount = Some(Number(0.0));
        calls.extend(event.map(|it| Call::emit(FIRST, it, amount)));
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
            text::count(earlier, "earlier change")
        ),
    }
}
