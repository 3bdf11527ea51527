//! Any of the casts, through the public API's crowd calls.

use super::casts::Cast;
use super::stage::{Ending, Frame, Values, hash, unit};
use super::{Mind, Order, code, spot};
use crate::Result;
use temperament::{
    Agent, Column, Decisions, Entry, Event, Field, Key, Seed, Sense, Source, Ticket, Value, Var,
    World,
};

pub const SEED: Seed = Seed(7);
const BEHAVIORS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../release-1/behaviors");
const MOST_COLUMNS: usize = 8;

pub struct Ours {
    pub world: World,
    step: f64,
    agents: Vec<Agent>,
    inputs: Vec<Var>,
    senses: Vec<(Sense, Vec<Field>)>,
    /// Each with its place in the frame's list, and its amount.
    events: Vec<(usize, Event, f64)>,
    entries: Vec<(Entry, Vec<Order>)>,
    decisions: Decisions,
}

impl Ours {
    pub fn new(cast: &Cast, count: usize) -> Result<Ours> {
        let source = Source::load(format!("{BEHAVIORS}/{}.npc", cast.name))?;
        let mut world = World::new(source.program(), SEED);
        let mut agents = Vec::new();
        for index in 0..count {
            let archetype = cast.archetypes[index * cast.archetypes.len() / count];
            let agent = world.spawn(archetype, Key(index as u64))?;
            for (salt, (name, low, high)) in (1000..).zip(cast.scattered) {
                let value = low + (high - low) * unit(hash(index as u64, salt));
                world.set(agent, world.var(name)?, value)?;
            }
            agents.push(agent);
        }

        let mut senses = Vec::new();
        for sense in cast.senses {
            let handle = world.sense(sense.name)?;
            let fields = sense.fields.iter().map(|(name, _)| world.field(handle, name));
            senses.push((handle, fields.collect::<temperament::Result<_>>()?));
        }
        let by_chance = cast.events.iter().map(|(name, _, amount)| Some((*name, *amount)));
        let on_entering = cast.senses.iter().map(|sense| Some((sense.on_entering?, 100.0)));
        let mut events = Vec::new();
        for (index, event) in by_chance.chain(on_entering).enumerate() {
            if let Some((name, amount)) = event {
                events.push((index, world.event(name)?, amount));
            }
        }
        let inputs = cast.inputs.iter().map(|(name, _)| world.var(name));
        let orders = vec![Order::default(); count];
        let entries = cast.entries.iter().map(|name| Ok((world.entry(name)?, orders.clone())));
        Ok(Ours {
            step: cast.step,
            agents,
            inputs: inputs.collect::<temperament::Result<_>>()?,
            senses,
            events,
            entries: entries.collect::<Result<_>>()?,
            decisions: Decisions::default(),
            world,
        })
    }
}

impl Mind for Ours {
    fn think(&mut self, frame: &Frame) -> Result<()> {
        let Ours { world, step, agents, inputs, senses, events, entries, decisions } = self;
        if !inputs.is_empty() {
            world.set_columns(&paired(inputs, &frame.inputs)[..inputs.len()])?;
        }
        for ((sense, fields), seen) in senses.iter().zip(&frame.senses) {
            let columns = paired(fields, &seen.fields);
            world.see_all(*sense, &seen.spans, &seen.ids, &columns[..fields.len()])?;
        }
        for &(index, event, amount) in events.iter() {
            for agent in &frame.events[index] {
                world.emit_amount(agents[*agent], event, amount)?;
            }
        }
        for &Ending { agent, ticket, has_failed } in &frame.endings {
            let end = if has_failed { World::fail } else { World::finish };
            end(world, agents[agent], Ticket(ticket.into()))?;
        }
        world.advance(f64::from(frame.steps) * *step)?;
        for (entry, orders) in entries {
            world.decide_all(*entry, decisions)?;
            if let Some((_, error)) = decisions.errors().first() {
                return Err(error.clone().into());
            }
            for decision in decisions.iter() {
                let step = decision.steps().next();
                orders[decision.agent().index()] = Order {
                    action: step.map_or(0, |step| code(step.action)),
                    ticket: decision.ticket().map_or(0, |ticket| ticket.0 as u32),
                    argument: match step.and_then(|step| step.args.first()) {
                        Some(Value::Item(id)) => *id,
                        Some(Value::Variant(variant)) => variant.to_bits(),
                        Some(Value::Point(point)) => spot(*point),
                        _ => 0,
                    },
                };
            }
        }
        Ok(())
    }

    fn order(&self, entry: usize, agent: usize) -> Order {
        self.entries[entry].1[agent]
    }
}

/// On the stack, so that the game allocates nothing. The last pair is repeated to fill it.
fn paired<'a, H: Copy>(handles: &[H], values: &'a [Values]) -> [(H, Column<'a>); MOST_COLUMNS] {
    std::array::from_fn(|index| {
        let index = index.min(handles.len() - 1);
        (handles[index], values[index].column())
    })
}
