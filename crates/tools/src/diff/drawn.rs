//! Seeded situations, drawn from the declared ranges.
//!
//! Each is a short life: values and senses, then rounds of events, waiting and deciding. So an edit
//! to rain, a leak or a cooldown shows as well as one to a score. Where agents affect each other,
//! half of the situations have several, whose keys are among the ids that they sense.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use temperament_calls::{Call, Ending, Id, Item, Json, Number};
use temperament_runtime::ir::{Constant, Op};
use temperament_runtime::{Changes, Program, text};

use super::{Comparison, FirstChange, Pair, touched};
use crate::situation::{self, Declarations, EXACT, FIRST, Kind, Settable, rounded};
use crate::words::code;
use crate::{Monitor, Result};

const ROUNDS: usize = 8;
const MOST_ITEMS: usize = 4;
const MOST_AGENTS: usize = 4;
/// The longest wait of a round, in seconds: a fight, an errand or a day's rhythm.
const PACES: [f64; 6] = [1.0, 3.0, 10.0, 60.0, 900.0, 14_400.0];
/// Drawn numbers are short, so that a situation reads well and is exactly what its test says.
const DIGITS: usize = 3;
/// Cutting a situation down plays it once for each of its calls.
const MOST_CALLS_CUT: usize = 2000;

struct Drawer<'a> {
    programs: &'a [Declarations; 2],
    senses: Vec<(&'a String, Vec<Settable>)>,
    events: Vec<&'a String>,
    /// The events that have a source in either program.
    sourced: BTreeSet<&'a String>,
    dice: Dice,
}

struct Dice {
    state: Xoshiro256PlusPlus,
    /// The numbers written in either program: thresholds lie near them, and they give open ranges a scale.
    landmarks: Vec<f64>,
}

/// What a situation leaves as the file gives it.
#[derive(Clone, Copy)]
struct Keeps {
    traits: bool,
    tanks: bool,
}

/// What the two programs declare for one archetype.
struct Archetype<'a> {
    name: &'a str,
    values: Vec<Settable>,
    item_tanks: Vec<Settable>,
    entries: Vec<Option<String>>,
}

/// `count` situations for each archetype of the old program that `changes` can reach.
pub fn over_drawn_situations(
    programs: [&Program; 2],
    changes: &Changes,
    count: u32,
    seed: u64,
    monitor: Monitor<'_>,
) -> Result<Comparison> {
    let declarations = &programs.map(Declarations::of);
    let allotted = touched::allot(programs[0], changes, count);
    let all = allotted.iter().map(|(_, count)| u64::from(*count)).sum();
    let untouched = programs[0].archetypes().count() - allotted.len();
    let mut comparison = Comparison { untouched, ..Comparison::default() };
    let mut drawer = Drawer::new(declarations, seed);
    let mut done = 0;
    for (name, count) in allotted {
        let archetype = Archetype::of(declarations, name);
        for number in (0..count).filter(|_| !archetype.entries.is_empty()) {
            monitor.count("situations", done, all)?;
            done += 1;
            let calls = drawer.situation(&archetype);
            let seed = seed.wrapping_add(number.into());
            if let Some((at, _)) = play(declarations, seed, &calls, &mut comparison) {
                comparison.first = simplest(declarations, seed, calls[..=at].to_vec(), &archetype);
            }
        }
    }
    Ok(Comparison { over: text::count(done as usize, "drawn situation"), ..comparison })
}

/// Gives the comparison's first change, if it is among these calls, and the index of its call.
fn play(
    programs: &[Declarations; 2],
    seed: u64,
    calls: &[Call],
    comparison: &mut Comparison,
) -> Option<(usize, FirstChange)> {
    let mut pair = Pair::new(programs, seed);
    let mut first = None;
    for (index, call) in calls.iter().enumerate() {
        if let Ok(Some(explanations)) = pair.make(call, comparison) {
            first = Some((index, FirstChange { place: String::new(), test: None, explanations }));
        }
    }
    first
}

/// Leaves out every call that the change doesn't need.
fn simplest(
    programs: &[Declarations; 2],
    seed: u64,
    mut calls: Vec<Call>,
    archetype: &Archetype<'_>,
) -> Option<FirstChange> {
    let first_change = |calls: &[Call]| play(programs, seed, calls, &mut Comparison::default());
    for index in (1..calls.len() - 1).rev().take(MOST_CALLS_CUT) {
        // A test's keys count up from 1, so only the last agent can be spared.
        if calls[index..].iter().take(2).all(|call| matches!(call, Call::Spawn { .. })) {
            continue;
        }
        let left_out = calls.remove(index);
        if first_change(&calls).is_none_or(|(at, _)| at + 1 != calls.len()) {
            calls.insert(index, left_out);
        }
    }
    let settables = [&archetype.values[..], &archetype.item_tanks].concat();
    let lines = situation::statements_with(&calls, EXACT, &settables);
    Some(FirstChange {
        place: format!("a situation drawn for {}", code(archetype.name)),
        test: Some(situation::test_text("a drawn situation", &[], seed, &lines)),
        ..first_change(&calls)?.1
    })
}

impl<'a> Archetype<'a> {
    fn of(programs: &[Declarations; 2], name: &'a str) -> Archetype<'a> {
        let values = merged(programs.iter().flat_map(|program| program.settables(name)));
        // The default entry goes unnamed, as it does in a game, so renaming it changes nothing.
        let both = programs.iter().flat_map(|program| program.program().archetype(name));
        let entries =
            both.flat_map(|own| own.entries).map(|it| (!it.is_default).then_some(it.name));
        let item_tanks = merged(programs.iter().flat_map(|program| program.item_tanks(name)));
        Archetype {
            name,
            values,
            item_tanks,
            entries: Vec::from_iter(entries.collect::<BTreeSet<_>>()),
        }
    }
}

/// Each name once, with a range that covers both programs'.
fn merged(all: impl Iterator<Item = Settable>) -> Vec<Settable> {
    let mut all: Vec<_> = all.collect();
    all.sort_by(|a, b| a.name.cmp(&b.name));
    all.dedup_by(|later, kept| {
        let is_same = later.name == kept.name;
        if is_same {
            let a = &kept.range;
            let b = &later.range;
            kept.range = a.start().min(*b.start())..=a.end().max(*b.end());
        }
        is_same
    });
    all
}

/// Every number in a program's expressions, and the defaults of what the game gives it.
fn written_numbers(declarations: &Declarations) -> impl Iterator<Item = f64> {
    let constants = declarations.program().ir().nodes.iter().filter_map(|node| match node.0 {
        Op::Constant(Constant::Number(number)) => Some(number),
        _ => None,
    });
    let schema = &declarations.schema;
    let fields = schema.senses.iter().flat_map(|sense| &sense.fields);
    let given = schema.inputs.iter().chain(&schema.world_values).chain(fields);
    constants.chain(given.filter_map(|variable| variable.default.number()))
}

impl<'a> Drawer<'a> {
    fn new(programs: &'a [Declarations; 2], seed: u64) -> Drawer<'a> {
        let senses = programs.iter().flat_map(|it| &it.senses).map(|(name, _)| name);
        let senses = senses
            .collect::<BTreeSet<_>>()
            .into_iter()
            .map(|name| (name, merged(programs.iter().flat_map(|it| it.fields(name)).cloned())));
        let events = programs.iter().flat_map(|it| &it.schema.events).map(|event| &event.name);
        let numbers = programs.iter().flat_map(written_numbers).map(f64::abs);
        let numbers = numbers.filter(|it| (1e-9..1e12).contains(it));
        let mut landmarks: Vec<_> = numbers.chain([1.0, 10.0, 100.0]).collect();
        landmarks.sort_by(f64::total_cmp);
        landmarks.dedup();
        Drawer {
            programs,
            senses: senses.collect(),
            events: Vec::from_iter(events.collect::<BTreeSet<_>>()),
            sourced: programs.iter().flat_map(|it| &it.schema.sources).map(|it| &it.0).collect(),
            dice: Dice::new(seed, landmarks),
        }
    }

    fn situation(&mut self, archetype: &Archetype<'_>) -> Vec<Call> {
        let dice = &mut self.dice;
        let [old, new] = self.programs.each_ref().map(|program| &program.reads);
        let has_others = (old.others || new.others) && dice.chance(0.5);
        let count = if has_others { 2 + dice.below(MOST_AGENTS - 1) } else { 1 };
        let agents: Vec<_> = (FIRST.0..).map(Id).take(count).collect();
        let mut calls: Vec<_> = agents.iter().map(|it| Call::spawn(*it, archetype.name)).collect();
        if old.time || new.time {
            let time = Some(Number(dice.below(24 * 60) as f64 * 60.0));
            calls.push(Call::Dial { time, day: None });
        }
        if old.day || new.day {
            calls.push(Call::Dial { time: None, day: Some(Number(dice.below(30) as f64)) });
        }
        // Half keep the traits, and half the tanks, that the file gives them, so edits to those show.
        let keeps = Keeps { traits: dice.chance(0.5), tanks: dice.chance(0.5) };
        // A hold or a cooldown shows only at a pace near its own length.
        let pace = match dice.chance(0.5) {
            true => PACES[dice.below(PACES.len())],
            false => dice.landmark().min(PACES[PACES.len() - 1]),
        };
        for round in 0..ROUNDS {
            for &agent in &agents {
                self.values(archetype, agent, keeps, round, &mut calls);
                self.senses_and_events(agent, round, &mut calls);
            }
            let seconds = rounded(pace * (0.01 + self.dice.unit()), 2);
            calls.push(Call::advance(None, seconds));
            for &agent in &agents {
                for entry in &archetype.entries {
                    calls.push(situation::decide(agent, entry.clone()));
                    let ending = Ending { agent, entry: entry.clone(), ticket: None };
                    match self.dice.below(10) {
                        0 => calls.push(Call::Fail(ending)),
                        1..=3 => calls.push(Call::Finish(ending)),
                        _ => {}
                    }
                }
            }
        }
        calls
    }

    fn values(
        &mut self,
        archetype: &Archetype<'_>,
        agent: Id,
        keeps: Keeps,
        round: usize,
        calls: &mut Vec<Call>,
    ) {
        let dice = &mut self.dice;
        let odds = |kind| match (kind, round) {
            (Kind::Trait { .. }, 0) if !keeps.traits => 1.0,
            (Kind::Tank | Kind::Memory, 0) if !keeps.tanks => 1.0,
            (Kind::Tank, _) if !keeps.tanks => 0.25,
            (Kind::Input | Kind::World, 0) => 0.9,
            (Kind::Input | Kind::World, _) => 0.25,
            _ => 0.0,
        };
        for settable in &archetype.values {
            if dice.chance(odds(settable.kind)) {
                calls.push(settable.set(agent, dice.value(settable)));
            }
        }
        for tank in &archetype.item_tanks {
            for id in (1..=MOST_ITEMS as u64).map(Id) {
                if dice.chance(odds(Kind::Tank) / 2.0) {
                    calls.push(tank.set_level(
                        agent,
                        id,
                        situation::number(dice.number(&tank.range)),
                    ));
                }
            }
        }
    }

    fn senses_and_events(&mut self, agent: Id, round: usize, calls: &mut Vec<Call>) {
        let dice = &mut self.dice;
        for (sense, fields) in &self.senses {
            if round == 0 || dice.chance(0.3) {
                let items = (1..=dice.below(MOST_ITEMS + 1)).map(|id| dice.item(id as u64, fields));
                calls.push(Call::See { agent, sense: sense.to_string(), items: items.collect() });
            }
        }
        while !self.events.is_empty() && dice.chance(0.5) {
            let event = self.events[dice.below(self.events.len())].clone();
            let amount = dice.chance(0.5).then(|| Number(1.0 + dice.below(100) as f64));
            let by = (self.sourced.contains(&event) && dice.chance(0.9)).then(|| dice.id());
            calls.push(Call::Emit { agent, event, amount, by });
        }
    }
}

impl Dice {
    fn new(seed: u64, landmarks: Vec<f64>) -> Dice {
        Dice { state: Xoshiro256PlusPlus::seed_from_u64(seed), landmarks }
    }

    fn item(&mut self, id: u64, fields: &[Settable]) -> Item {
        let given: Vec<_> = fields.iter().filter(|_| self.chance(0.9)).collect();
        let given = given.iter().map(|field| (field.name.clone(), self.value(field)));
        Item { id: Id(id), fields: given.collect() }
    }

    fn id(&mut self) -> Id {
        Id(1 + self.below(MOST_ITEMS) as u64)
    }

    fn value(&mut self, settable: &Settable) -> Json {
        let Settable { choices, default, range, .. } = settable;
        match default {
            _ if !choices.is_empty() => choices[self.below(choices.len())].clone(),
            Json::Nothing if self.chance(0.2) => Json::Nothing,
            Json::Nothing => Json::Item(self.id()),
            Json::Point(_) => {
                let any = f64::NEG_INFINITY..=f64::INFINITY;
                Json::Point([0; 2].map(|_| Number(self.number(&any))).into())
            }
            _ => situation::number(self.number(range)),
        }
    }

    fn number(&mut self, range: &RangeInclusive<f64>) -> f64 {
        let (low, high) = range.clone().into_inner();
        let landmark = self.landmark();
        let unit = self.unit();
        let sign = if low < 0.0 && self.chance(0.5) { -1.0 } else { 1.0 };
        let near = sign * landmark * [1.0, 0.9 + 0.2 * unit][self.below(2)];
        let number = match (self.below(10), low.is_finite(), high.is_finite()) {
            (0, true, true) => [low, high][self.below(2)],
            (1 | 2, ..) if (low..=high).contains(&near) => near,
            (_, true, true) => low * (1.0 - unit) + high * unit,
            (_, true, false) => low + 2.0 * landmark * unit,
            (_, false, true) => high - 2.0 * landmark * unit,
            (_, false, false) => sign * 2.0 * landmark * unit,
        };
        // A narrow range far from 0 needs all its digits.
        let digits = if high - low < number.abs() { EXACT } else { DIGITS };
        rounded(number, digits).max(low).min(high)
    }

    fn landmark(&mut self) -> f64 {
        let index = self.below(self.landmarks.len());
        self.landmarks[index]
    }

    fn unit(&mut self) -> f64 {
        (self.state.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    fn chance(&mut self, odds: f64) -> bool {
        self.unit() < odds
    }

    fn below(&mut self, count: usize) -> usize {
        (self.unit() * count as f64) as usize
    }
}
