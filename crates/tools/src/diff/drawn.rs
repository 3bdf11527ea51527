//! Seeded situations, drawn from the declared ranges.
//!
//! Each is a short life: values and senses, then rounds of events, waiting and deciding. So an edit
//! to rain, a leak or a cooldown shows as well as one to a score.

use std::collections::BTreeSet;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use temperament_calls::{Call, Ending, Id, Item, Json, Number};
use temperament_runtime::Program;
use temperament_runtime::ir::{Constant, Ir, Op, Range};
use temperament_runtime::text;

use super::{Comparison, FirstChange, Pair};
use crate::situation::{self, EXACT, FIRST, Kind, Settable, rounded};
use crate::words::code;
use crate::{Monitor, Result};

const ROUNDS: usize = 8;
const MOST_ITEMS: usize = 4;
/// The longest wait of a round, in seconds: a fight, an errand or a day's rhythm.
const PACES: [f64; 6] = [1.0, 3.0, 10.0, 60.0, 900.0, 14_400.0];
/// Drawn numbers are short, so that a situation reads well and is exactly what its test says.
const DIGITS: usize = 3;
/// Cutting a situation down plays it once for each of its calls.
const MOST_CALLS_CUT: usize = 2000;

struct Drawer<'a> {
    irs: [&'a Ir; 2],
    dice: Xoshiro256PlusPlus,
    /// The numbers written in either program: thresholds lie near them, and they give open ranges a scale.
    landmarks: Vec<f64>,
}

/// A value as one of the programs declares it.
type Declared<'a> = (&'a Ir, Settable<'a>);

/// What the programs declare for one archetype.
struct Declarations<'a> {
    archetype: &'a str,
    values: Vec<Declared<'a>>,
    senses: Vec<(&'a str, Vec<Declared<'a>>)>,
    events: Vec<&'a String>,
    entries: Vec<Option<String>>,
}

/// `count` situations for each archetype of the old program.
pub fn over_drawn_situations(
    programs: [&Program; 2],
    count: u32,
    seed: u64,
    monitor: Monitor<'_>,
) -> Result<Comparison> {
    let irs = programs.map(Program::ir);
    let archetypes = programs[0].archetypes().map(|archetype| Declarations::of(irs, archetype));
    let archetypes: Vec<_> = archetypes.filter(|declared| !declared.entries.is_empty()).collect();
    let all = archetypes.len() * count as usize;
    let over = text::count(all, "drawn situation");
    let mut comparison = Comparison { over, ..Comparison::default() };
    let mut drawer = Drawer::new(irs, seed);
    let each =
        archetypes.iter().flat_map(|declared| (0..count).map(move |number| (declared, number)));
    for (done, (declared, number)) in each.enumerate() {
        monitor.count("situations", done as u64, all as u64)?;
        let (calls, seed) = (drawer.situation(declared), seed.wrapping_add(number.into()));
        if let Some((at, _)) = play(programs, seed, &calls, &mut comparison) {
            comparison.first = simplest(programs, seed, calls[..=at].to_vec(), declared.archetype);
        }
    }
    Ok(comparison)
}

/// Gives the comparison's first change, if it is among these calls, and the index of its call.
fn play(
    programs: [&Program; 2],
    seed: u64,
    calls: &[Call],
    comparison: &mut Comparison,
) -> Option<(usize, FirstChange)> {
    let (mut pair, mut first) = (Pair::new(programs, seed), None);
    for (index, call) in calls.iter().enumerate() {
        if let Ok(Some(explanations)) = pair.make(call, comparison) {
            first = Some((index, FirstChange { place: String::new(), test: None, explanations }));
        }
    }
    first
}

/// Leaves out every call that the change doesn't need.
fn simplest(
    programs: [&Program; 2],
    seed: u64,
    mut calls: Vec<Call>,
    archetype: &str,
) -> Option<FirstChange> {
    let first_change = |calls: &[Call]| play(programs, seed, calls, &mut Comparison::default());
    for index in (1..calls.len() - 1).rev().take(MOST_CALLS_CUT) {
        let left_out = calls.remove(index);
        if first_change(&calls).is_none_or(|(at, _)| at + 1 != calls.len()) {
            calls.insert(index, left_out);
        }
    }
    let lines = (seed > 0).then(|| format!("seed {seed}")).into_iter();
    let lines = lines.chain(situation::statements(&calls, EXACT));
    let body: String = lines.map(|line| format!("  {line}\n")).collect();
    Some(FirstChange {
        place: format!("a situation drawn for {}", code(archetype)),
        test: Some(format!("test \"a drawn situation\" {{\n{body}}}")),
        ..first_change(&calls)?.1
    })
}

impl<'a> Declarations<'a> {
    fn of(irs: [&'a Ir; 2], archetype: &'a str) -> Declarations<'a> {
        let with = |ir: &'a Ir, all: Vec<Settable<'a>>| all.into_iter().map(move |it| (ir, it));
        let values =
            merged(irs.iter().flat_map(|ir| with(ir, situation::settables(ir, archetype))));
        let fields = |ir: &'a Ir, name: &str| {
            let slots = ir.senses.iter().filter(|it| it.name == name).flat_map(|it| &it.fields);
            with(ir, slots.map(|slot| Settable::of(slot, Kind::Field)).collect())
        };
        let senses: BTreeSet<_> =
            irs.iter().flat_map(|ir| &ir.senses).map(|it| it.name.as_str()).collect();
        let senses = senses
            .into_iter()
            .map(|name| (name, merged(irs.iter().flat_map(|ir| fields(ir, name)))));
        let events: BTreeSet<_> = irs.iter().flat_map(|ir| &ir.events).collect();
        // The default entry goes unnamed, as it does in a game, so renaming it changes nothing.
        let owns = irs.iter().flat_map(|ir| &ir.archetypes).filter(|own| own.name == archetype);
        let entries = owns.flat_map(|own| {
            let names = || own.entries.iter().map(|entry| &own.groups[*entry as usize].name);
            let default = names().find(|name| *name == "main").or(names().next());
            names().map(move |name| (Some(name) != default).then(|| name.clone()))
        });
        let entries = entries.collect::<BTreeSet<_>>().into_iter().collect();
        Declarations {
            archetype,
            values,
            senses: senses.collect(),
            events: events.into_iter().collect(),
            entries,
        }
    }
}

/// Each name once, with a range that covers both programs'.
fn merged<'a>(all: impl Iterator<Item = Declared<'a>>) -> Vec<Declared<'a>> {
    let mut all: Vec<_> = all.collect();
    all.sort_by_key(|(_, settable)| settable.name);
    all.dedup_by(|(_, later), (_, kept)| {
        let is_same = later.name == kept.name;
        if is_same {
            kept.range.low = kept.range.low.min(later.range.low);
            kept.range.high = kept.range.high.max(later.range.high);
        }
        is_same
    });
    all
}

impl<'a> Drawer<'a> {
    fn new(irs: [&'a Ir; 2], seed: u64) -> Drawer<'a> {
        let written = irs.iter().flat_map(|ir| {
            let slots = ir
                .inputs
                .iter()
                .chain(&ir.worlds)
                .chain(ir.senses.iter().flat_map(|it| &it.fields));
            let constants = ir.nodes.iter().filter_map(|node| match node.0 {
                Op::Constant(constant) => Some(constant),
                _ => None,
            });
            constants.chain(slots.map(|slot| slot.default))
        });
        let numbers = written.filter_map(|constant| match constant {
            Constant::Number(number) => Some(number.abs()).filter(|it| (1e-9..1e12).contains(it)),
            _ => None,
        });
        let mut landmarks: Vec<_> = numbers.chain([1.0, 10.0, 100.0]).collect();
        landmarks.sort_by(f64::total_cmp);
        landmarks.dedup();
        Drawer { irs, dice: Xoshiro256PlusPlus::seed_from_u64(seed), landmarks }
    }

    fn situation(&mut self, declared: &Declarations<'_>) -> Vec<Call> {
        let mut calls = vec![Call::Spawn { agent: FIRST, archetype: declared.archetype.into() }];
        let [old, new] = self.irs.map(situation::reads_dial);
        if old.0 || new.0 {
            let time = Some(Number(self.below(24 * 60) as f64 * 60.0));
            calls.push(Call::Dial { time, day: None });
        }
        if old.1 || new.1 {
            calls.push(Call::Dial { time: None, day: Some(Number(self.below(30) as f64)) });
        }
        // Half keep the traits, and half the tanks, that the file gives them, so edits to those show.
        let (own_traits, own_tanks) = (self.chance(0.5), self.chance(0.5));
        // A hold or a cooldown shows only at a pace near its own length.
        let pace = match self.chance(0.5) {
            true => PACES[self.below(PACES.len())],
            false => self.landmark().min(PACES[PACES.len() - 1]),
        };
        for round in 0..ROUNDS {
            for (ir, settable) in &declared.values {
                let odds = match (settable.kind, round) {
                    (Kind::Trait { .. }, 0) if !own_traits => 1.0,
                    (Kind::Tank | Kind::Memory, 0) if !own_tanks => 1.0,
                    (Kind::Tank, _) if !own_tanks => 0.25,
                    (Kind::Input | Kind::World, 0) => 0.9,
                    (Kind::Input | Kind::World, _) => 0.25,
                    _ => 0.0,
                };
                if self.chance(odds) {
                    calls.push(settable.set(FIRST, self.value(ir, settable)));
                }
            }
            for (sense, fields) in &declared.senses {
                if round == 0 || self.chance(0.3) {
                    let items =
                        (1..=self.below(MOST_ITEMS + 1)).map(|id| self.item(id as u64, fields));
                    calls.push(Call::See {
                        agent: FIRST,
                        sense: sense.to_string(),
                        items: items.collect(),
                    });
                }
            }
            while !declared.events.is_empty() && self.chance(0.5) {
                let event = declared.events[self.below(declared.events.len())].clone();
                let amount = self.chance(0.5).then(|| Number(1.0 + self.below(100) as f64));
                calls.push(Call::Emit { agent: FIRST, event, amount });
            }
            let seconds = Number(rounded(pace * (0.01 + self.unit()), 2));
            calls.push(Call::Advance { agent: None, seconds });
            for entry in &declared.entries {
                calls.push(situation::decide(FIRST, entry.clone()));
                let ending = Ending { agent: FIRST, entry: entry.clone(), ticket: None };
                match self.below(10) {
                    0 => calls.push(Call::Fail(ending)),
                    1..=3 => calls.push(Call::Finish(ending)),
                    _ => {}
                }
            }
        }
        calls
    }

    fn item(&mut self, id: u64, fields: &[Declared<'_>]) -> Item {
        let given: Vec<_> = fields.iter().filter(|_| self.chance(0.9)).collect();
        let given = given.iter().map(|(ir, field)| (field.name.to_owned(), self.value(ir, field)));
        Item { id: Id(id), fields: given.collect() }
    }

    fn value(&mut self, ir: &Ir, settable: &Settable<'_>) -> Json {
        let mut choices = settable.choices(ir);
        match settable.default {
            _ if !choices.is_empty() => choices.swap_remove(self.below(choices.len())),
            Constant::Point(..) => {
                Json::Point([0; 2].map(|_| Number(self.number(Range::ANY))).into())
            }
            _ => situation::number(self.number(settable.range)),
        }
    }

    fn number(&mut self, range: Range) -> f64 {
        let (Range { low, high }, landmark, unit) = (range, self.landmark(), self.unit());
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
        (self.dice.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    fn chance(&mut self, odds: f64) -> bool {
        self.unit() < odds
    }

    fn below(&mut self, count: usize) -> usize {
        (self.unit() * count as f64) as usize
    }
}
