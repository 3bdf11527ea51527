//! Random calls for any program, read off its declarations.

use super::{Random, case, program};
use rand::RngExt;
use rand::seq::SliceRandom;
use temperament::{Agent, Decision, Entry, Key, Point, Program, Seed, Value, World};
use temperament_runtime::ir::{Constant, Ir, Slot};
use temperament_tests::random::{social_program, solitary_program, working_program};

/// What happens to one agent before a decision.
#[derive(Clone)]
pub struct Happening {
    pub inputs: Vec<Value>,
    pub senses: Vec<Vec<(u64, Vec<Value>)>>,
    /// With its amount and its source.
    event: Option<(usize, f64, Option<u64>)>,
    /// An id for the agent's item memories and item tanks, and a level for it.
    written: Option<(u64, f64)>,
    /// Whether the game ends its latest choice, and whether as a failure.
    pub ending: Option<bool>,
}

/// The solitary programs, and some whose agents depend on each other.
pub fn programs(generated: u64) -> Vec<Program> {
    let social = (0..generated / 3).map(|seed| program(&social_program(seed)));
    solitary_programs(generated).into_iter().chain(social).collect()
}

/// The shipped cases, one program that uses everything, and at least `generated` random ones.
pub fn solitary_programs(generated: u64) -> Vec<Program> {
    let cases = ["beast", "bundles", "crowd", "guard", "personality", "ratios", "rhythm", "tanks"];
    let files = cases
        .map(|name| format!("cases/{name}.npc"))
        .into_iter()
        .chain(["portable/fixtures/everything.npc".into()]);
    let generated =
        (0..generated).map(solitary_program).chain((0..generated / 3).map(working_program));
    files.map(|file| case(&file)).chain(generated).map(|text| program(&text)).collect()
}

/// The same agents whatever the order of `keys`: the key picks the archetype.
pub fn populated(program: &Program, keys: impl Iterator<Item = u64>) -> World {
    let mut world = World::new(program, Seed(5));
    world.keep_events(4);
    let archetypes: Vec<&str> = program.archetypes().collect();
    for key in keys {
        world.spawn(archetypes[key as usize % archetypes.len()], Key(key)).unwrap();
    }
    world
}

pub fn entries(world: &World) -> Vec<Entry> {
    let mut entries: Vec<Entry> =
        world.agents().flat_map(|agent| world.entries(agent).unwrap()).collect();
    entries.sort();
    entries.dedup();
    entries
}

/// All of a decision but the agent's handle, with the score's exact bits.
pub fn essence(decision: &Decision) -> String {
    let steps: Vec<_> = decision.steps().collect();
    format!(
        "{steps:?} {:?} {} {:?} {:?}",
        decision.score(),
        decision.changed(),
        decision.ticket(),
        decision.ended()
    )
}

impl Happening {
    pub fn new(world: &World, random: &mut Random) -> Happening {
        let ir = world.program().ir();
        let inputs = ir.inputs.iter().map(|slot| value(world, ir, slot, random)).collect();
        let senses = ir.senses.iter().map(|sense| {
            let ids: Vec<u64> = (1..7).filter(|_| random.random_ratio(1, 2)).collect();
            ids.into_iter()
                .map(|id| {
                    (id, sense.fields.iter().map(|slot| value(world, ir, slot, random)).collect())
                })
                .collect()
        });
        let senses = senses.collect();
        let has_event = !ir.events.is_empty() && random.random_ratio(1, 3);
        let event = has_event.then(|| {
            let source = random.random_ratio(3, 4).then(|| random.random_range(1..9));
            (random.random_range(0..ir.events.len()), random.random_range(0.0..100.0), source)
        });
        let written = random
            .random_ratio(1, 8)
            .then(|| (random.random_range(1..9), random.random_range(-5.0..5.0)));
        Happening {
            inputs,
            senses,
            event,
            written,
            ending: random.random_ratio(1, 6).then(|| random.random()),
        }
    }

    /// Adds copies of every item under new ids, so that a list can outgrow the lanes.
    pub fn swell(&mut self, copies: u64) {
        for items in &mut self.senses {
            let copy = |copy| items.iter().map(move |(id, own)| (id + 10 * copy, own.clone()));
            *items = (0..copies).flat_map(copy).collect();
        }
    }

    pub fn shuffle(&mut self, random: &mut Random) {
        self.senses.iter_mut().for_each(|items| items.shuffle(random));
    }

    pub fn set_inputs(&self, world: &mut World, agent: Agent) {
        let program = world.program().clone();
        for (slot, value) in program.ir().inputs.iter().zip(&self.inputs) {
            world.set(agent, world.var(&slot.name).unwrap(), *value).unwrap();
        }
    }

    pub fn perceive(&self, world: &mut World, agent: Agent) {
        self.see(world, agent);
        self.undergo(world, agent);
    }

    pub fn see(&self, world: &mut World, agent: Agent) {
        let program = world.program().clone();
        for (declared, items) in program.ir().senses.iter().zip(&self.senses) {
            let sense = world.sense(&declared.name).unwrap();
            let fields: Vec<_> = declared
                .fields
                .iter()
                .map(|field| world.field(sense, &field.name).unwrap())
                .collect();
            world
                .see(agent, sense, &fields, items.iter().map(|(id, values)| (*id, values)))
                .unwrap();
        }
    }

    /// The event, the writes and the ending.
    pub fn undergo(&self, world: &mut World, agent: Agent) {
        if let Some((id, level)) = self.written {
            let program = world.program().clone();
            let name = world.archetype(agent).unwrap();
            let heir = program.ir().heirs.iter().find(|it| it.name == name);
            let mut bodies = program.ir().archetypes.iter();
            let body = match heir {
                Some(heir) => bodies.nth(heir.body as usize),
                None => bodies.find(|it| it.name == name),
            };
            for it in body.iter().flat_map(|it| &it.item_tanks) {
                world.set_level(agent, world.var(&it.tank.name).unwrap(), id, level).unwrap();
            }
            let memories = body.iter().flat_map(|it| &it.memories);
            for it in memories.filter(|it| matches!(it.default, Constant::Nothing(_))) {
                world.set(agent, world.var(&it.name).unwrap(), Value::Item(id)).unwrap();
            }
        }
        if let Some((event, amount, source)) = self.event {
            let event = world.event(&world.program().ir().events[event]).unwrap();
            match source {
                Some(source) => world.emit_by(agent, event, amount, source).unwrap(),
                None => world.emit_amount(agent, event, amount).unwrap(),
            }
        }
        match (self.ending, world.entries(agent).unwrap().first()) {
            (Some(true), Some(entry)) => world.fail_in(agent, *entry).unwrap(),
            (Some(false), Some(entry)) => world.finish_in(agent, *entry).unwrap(),
            _ => {}
        }
    }
}

/// Often a round number, so that there are ties, zeros and faults.
fn value(world: &World, ir: &Ir, slot: &Slot, random: &mut Random) -> Value {
    let mut number = |low: f64, high: f64| match random.random_range(0..3) {
        0 => random.random_range(low..=high).round(),
        _ => random.random_range(low..=high),
    };
    match slot.default {
        Constant::Number(_) => {
            let low = if slot.range.low.is_finite() {
                slot.range.low
            } else {
                slot.range.high.min(0.0) - 5.0
            };
            number(
                low,
                slot.range.high.min(low + 100.0).min(if slot.range.high.is_finite() {
                    f64::MAX
                } else {
                    low + 20.0
                }),
            )
            .into()
        }
        Constant::Nothing(_) => Value::Nothing,
        Constant::Bool(_) => (number(0.0, 1.0) > 0.5).into(),
        Constant::Point(..) => Point::new(number(-3.0, 3.0), number(-3.0, 3.0)).into(),
        Constant::Variant(of, _) => {
            let variants = &ir.enums[of as usize].variants;
            world.variant(&variants[random.random_range(0..variants.len())]).unwrap().into()
        }
    }
}
