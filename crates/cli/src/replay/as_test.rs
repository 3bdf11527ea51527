//! Writes a recorded decision out as a test.
//!
//! A test can set values, but not a current choice, a cooldown or the dice. So it plays the agent's
//! last few changes of choice again, and tries seeds, until the same choice comes out for the same
//! reasons. Every draft is compiled and played, so the one that is written is known to pass.

use std::collections::{BTreeMap, VecDeque};
use std::mem::{Discriminant, discriminant};

use temperament::calls::{Call, DecisionAnswer, Ending, Json, Number, StepAnswer};
use temperament::explanation::Verdict;
use temperament::snapshot::Snapshot;
use temperament::{Explanation, Key, Save, World};
use temperament_compiler::script::Script;
use temperament_compiler::{Compilation, FileId, format::format};
use temperament_runtime::ir::{Constant, Ir, Op, Type};
use temperament_runtime::limits;

use super::audit::Wanted;
use super::{Playback, subject};
use crate::progress::Progress;
use crate::script::{self, Happening, Limits, Observer};
use crate::situation::{self, FIRST, Kind, Settable, State};
use crate::{Trouble, words};

/// The most earlier decisions, finishes and failures that a test plays again.
const DEEDS_KEPT: usize = 8;
/// Seeds are tried until the game's throw should have come up this many times.
const THROWS_EXPECTED: f64 = 12.0;
const MOST_SEEDS: f64 = 2000.0;

/// A decision, and what led to it.
pub struct Moment {
    pub elapsed: f64,
    pub decision: DecisionAnswer,
    pub explanation: Explanation,
    pub is_file: bool,
    /// It was proposed earlier than it was committed, or by part of a search.
    pub is_commit: bool,
    /// The last is the decision.
    deeds: Vec<Deed>,
}

/// A call that changed the agent's choice, and the state that it met.
struct Deed {
    call: Call,
    save: Save,
    worlds: BTreeMap<String, Json>,
    time: f64,
    day: f64,
}

/// Each candidate, why it won or lost, and whether it had inertia.
type Reasons = Vec<(String, Discriminant<Verdict>, bool)>;

/// Keeps the latest decision's explanation.
struct Latest(Option<Explanation>);

impl Moment {
    /// Plays up to the wanted decision, which is on `line`.
    pub fn at(mut playback: Playback<'_>, wanted: &Wanted, line: u64) -> Result<Moment, Trouble> {
        let mut deeds = VecDeque::new();
        while let Some(call) = playback.next()? {
            let is_own = subject(&call) == Some(wanted.agent);
            let deed = is_own.then(|| Deed::before(&playback.world, &call)).flatten();
            let is_it = playback.calls.line == line && wanted.admits(&playback, &call);
            let explanation = is_it.then(|| {
                let (agent, entry) = situation::find(&playback.world, wanted.agent, &wanted.entry)?;
                playback.world.explain(agent, entry)
            });
            let decision = playback.make(&call)?;
            if matches!(call, Call::Restore { .. })
                || is_own && matches!(call, Call::Despawn { .. })
            {
                deeds.clear();
            }
            deeds.extend(deed.filter(|_| is_it || decision.as_ref().is_none_or(|it| it.changed())));
            deeds.drain(..deeds.len().saturating_sub(DEEDS_KEPT + 1));
            if let (Some(explanation), Some(decision)) = (explanation, decision) {
                return Ok(Moment {
                    elapsed: playback.elapsed(),
                    decision: temperament::recording::answer(&playback.world, &decision),
                    explanation: explanation.map_err(|cause| playback.calls.refusal(cause))?,
                    is_file: playback.is_running_file(),
                    is_commit: matches!(call, Call::Commit { .. }),
                    deeds: deeds.into(),
                });
            }
        }
        Err(playback.calls.refusal("it changed while it was being read"))
    }

    /// A test that passes in this program.
    pub fn test(
        &self,
        name: &str,
        plain: &Compilation,
        files: &Snapshot,
        ir: &Ir,
    ) -> Result<String, Trouble> {
        let (mut progress, mut fallback) = (Progress::new("writing the test"), None);
        let (seeds, wanted) = (self.seeds(ir), reasons(&self.explanation));
        for earlier in 0..self.deeds.len() {
            let (mut notes, mut has_passed) = (notes(earlier, seeds > 1), false);
            for digits in [self.readable_digits(), situation::EXACT] {
                let mut lines = self.lines(ir, earlier, digits);
                lines.push(self.expectation(ir));
                let draft = situation::with_tests(plain, files, &written(name, &[], 0, &lines)).0;
                for seed in 0..seeds {
                    progress
                        .show(|| format!("{earlier} of {} earlier choices", self.deeds.len() - 1));
                    let Some(explanation) = passed(&draft, seed) else { continue };
                    if reasons(&explanation) == wanted {
                        return Ok(written(name, &notes, seed, &lines));
                    }
                    has_passed = true;
                    fallback.get_or_insert_with(|| {
                        notes.push(
                            "The choice is the game's, but not for all the same reasons.".into(),
                        );
                        written(name, &notes, seed, &lines)
                    });
                }
                if has_passed {
                    break;
                }
            }
        }
        fallback.map_or_else(|| self.test_without_expectation(name, plain, files, ir), Ok)
    }

    /// How many seeds are worth trying.
    fn seeds(&self, ir: &Ir) -> u64 {
        let candidates = self.explanation.groups.iter().flat_map(|group| &group.candidates);
        let chosen = candidates.filter(|candidate| candidate.verdict == Verdict::Chosen);
        let mut odds: f64 = chosen.filter_map(|candidate| candidate.odds).product();
        // An explanation has no odds for `chance`, `random` and `quirk`.
        if ir.nodes.iter().any(|node| matches!(node.0, Op::Die { .. } | Op::Quirk(_))) {
            odds *= 0.1;
        }
        if odds < 1.0 { (THROWS_EXPECTED / odds).min(MOST_SEEDS) as u64 } else { 1 }
    }

    /// Significant digits to try before exact numbers. An argument must match to a millionth.
    fn readable_digits(&self) -> usize {
        let mut arguments = self.decision.steps.iter().flat_map(|step| &step.args);
        if arguments.any(|it| matches!(it, Json::Number(_) | Json::Point(_))) { 8 } else { 5 }
    }

    fn test_without_expectation(
        &self,
        name: &str,
        plain: &Compilation,
        files: &Snapshot,
        ir: &Ir,
    ) -> Result<String, Trouble> {
        let mut lines = self.lines(ir, 0, self.readable_digits());
        let decide = self.deeds.last().map(|deed| deed.call.clone());
        lines.extend(situation::statements(decide.as_slice(), 1));
        lines.push(format!("// {}", self.expectation(ir)));
        let mut notes = notes(0, false);
        notes.push(match self.is_file {
            true => "Without them the game's choice doesn't come out, so it isn't expected.".into(),
            false => {
                "The game ran another program. This one chooses otherwise, so nothing is expected."
                    .into()
            }
        });
        let test = written(name, &notes, 0, &lines);
        let (draft, _) = situation::with_tests(plain, files, &test);
        let played = draft.program.as_ref().zip(draft.scripts.first());
        let cause = match played
            .map(|(program, it)| script::play(program, it, Limits::default(), &mut ()))
        {
            Some(outcome) => outcome.failure.map(|failure| failure.message),
            None => draft.diagnostics.first().map(|error| error.message.clone()),
        };
        cause.map_or(Ok(test), |cause| {
            Err(Trouble::new(format!("this moment can't be a test of the file: {cause}")))
        })
    }

    /// Everything up to the decision, from so many deeds before it.
    fn lines(&self, ir: &Ir, earlier: usize, digits: usize) -> Vec<String> {
        let deeds = &self.deeds[self.deeds.len().saturating_sub(earlier + 1)..];
        let (mut calls, mut said) = (Vec::new(), Vec::new());
        let mut before: Option<State> = None;
        for (index, deed) in deeds.iter().enumerate() {
            let state = State::of(&deed.save);
            if before.is_none() {
                calls.push(Call::Spawn { agent: FIRST, archetype: state.archetype.clone() });
            }
            calls.extend(time_between(ir, before.as_ref(), &state));
            let settings = deed.settings(ir, &state);
            let is_news =
                |(call, is_volatile): &&(Call, bool)| *is_volatile || !said.contains(call);
            let is_needless = |call: &Call| {
                before.is_none() && matches!(call, Call::See { items, .. } if items.is_empty())
            };
            calls.extend(
                settings
                    .iter()
                    .filter(is_news)
                    .map(|it| it.0.clone())
                    .filter(|it| !is_needless(it)),
            );
            calls.extend((index + 1 < deeds.len()).then(|| deed.call.clone()));
            (said, before) = (settings.into_iter().map(|it| it.0).collect(), Some(state));
        }
        situation::statements(&calls, digits)
    }

    fn expectation(&self, ir: &Ir) -> String {
        let qualified = |step: &StepAnswer| {
            let mut step = step.clone();
            let action = ir.actions.iter().find(|action| action.name == step.action);
            for (argument, ty) in
                step.args.iter_mut().zip(action.iter().flat_map(|it| &it.parameters))
            {
                if let (Json::Word(word), Type::Enum(of)) = (argument, ty) {
                    *word = format!("{}.{word}", ir.enums[*of as usize].name);
                }
            }
            step
        };
        let steps: Vec<_> = self.decision.steps.iter().map(qualified).collect();
        let entry = self.deeds.last().and_then(|deed| situation::decider(&deed.call)?.1.as_ref());
        let entry = entry.map(|entry| format!(" in {entry}")).unwrap_or_default();
        format!("expect choice {}{entry}", situation::choice(&steps))
    }
}

impl Deed {
    fn before(world: &World, call: &Call) -> Option<Deed> {
        let key = subject(call)?;
        let entry = |name| situation::unless_default(world, key, name);
        let ending = |it: &Ending| Ending {
            agent: FIRST,
            entry: situation::unless_default(world, key, &it.entry),
            ticket: None,
        };
        let deed = match call {
            Call::Finish(it) => Call::Finish(ending(it)),
            Call::Fail(it) => Call::Fail(ending(it)),
            _ => situation::decide(FIRST, entry(situation::decider(call)?.1)),
        };
        let save = world.save_agent(world.agent(Key(key.0)).ok()?).ok()?;
        let ir = world.program().ir();
        let worlds = ir.worlds.iter().filter_map(|slot| {
            let value = world.get_world(world.var(&slot.name).ok()?).ok()?;
            let value = match (Json::from_value(value, world), slot.default) {
                (Json::Word(word), Constant::Variant(of, _)) => {
                    Json::Word(format!("{}.{word}", ir.enums[of as usize].name))
                }
                (value, _) => value,
            };
            Some((slot.name.clone(), value))
        });
        Some(Deed {
            call: deed,
            save,
            worlds: worlds.collect(),
            time: world.time(),
            day: world.day(),
        })
    }

    /// The calls that make this state, each with whether the value can drift while a test waits.
    fn settings(&self, ir: &Ir, state: &State) -> Vec<(Call, bool)> {
        let (settables, (reads_time, reads_day)) =
            (situation::settables(ir, &state.archetype), situation::reads_dial(ir));
        let is_free = |name| !settables.iter().any(|settable| settable.name == name);
        let mut calls = Vec::new();
        if reads_time && is_free("time") {
            calls.push((Call::Dial { time: Some(Number(self.time)), day: None }, true));
        }
        if reads_day && is_free("day") {
            calls.push((Call::Dial { time: None, day: Some(Number(self.day)) }, true));
        }
        for settable in &settables {
            let values = if settable.kind == Kind::World { &self.worlds } else { &state.values };
            let Some(value) = values.get(settable.name).filter(|it| settable.takes(ir, it)) else {
                continue;
            };
            // A trait that is left alone follows the file, so the test will feel an edit to it.
            let is_as_written = settable.kind == Kind::Trait { is_rolled: false }
                && matches!((settable.default, value), (Constant::Number(a), Json::Number(b)) if a == b.0);
            if !is_as_written {
                let is_volatile = matches!(settable.kind, Kind::Tank | Kind::Memory);
                calls.push((settable.set(FIRST, value.clone()), is_volatile));
            }
        }
        for sense in &ir.senses {
            let mut items = state.senses.get(&sense.name).cloned().unwrap_or_default();
            let fits = |name: &String, value: &mut Json| {
                let slot = sense.fields.iter().find(|slot| slot.name == *name);
                slot.is_some_and(|slot| Settable::of(slot, Kind::Field).takes(ir, value))
            };
            items.iter_mut().for_each(|item| item.fields.retain(fits));
            calls.push((Call::See { agent: FIRST, sense: sense.name.clone(), items }, false));
        }
        calls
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

fn notes(earlier: usize, has_dice: bool) -> Vec<String> {
    let mut notes = vec![match earlier {
        0 => "A test can't restore the choice that was current, holds, cooldowns, retries or dice."
            .into(),
        _ => format!(
            "A test can't restore a current choice, holds, cooldowns, retries or dice, so this one\n\
             first plays {} again. Whatever began before that is lost.",
            match earlier {
                1 => "the last change of choice".into(),
                _ => format!("the last {} of choice", words::count(earlier, "change")),
            }
        ),
    }];
    notes.extend(has_dice.then(|| "The seed is one whose dice fall as the game's did.".into()));
    notes
}

fn written(name: &str, notes: &[String], seed: u64, lines: &[String]) -> String {
    let comments = notes.iter().flat_map(|note| note.lines()).map(|line| format!("// {line}"));
    let lines =
        comments.chain((seed > 0).then(|| format!("seed {seed}"))).chain(lines.iter().cloned());
    let text = format!(
        "test \"{name}\" {{\n{}}}\n",
        lines.map(|it| format!("  {it}\n")).collect::<String>()
    );
    format(FileId::default(), &text).unwrap_or(text)
}
