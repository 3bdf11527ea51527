//! What follows an event, or the start or end of a motive.

use super::{Builder, Formula, MotivePlan};
use crate::error::{Limit, Result, fail, pick};
use crate::graph::Function::*;
use crate::graph::{Graph, Read, Scope, Typed, Val};
use crate::ir::{self, PlaceId, Trigger, Type, Written};
use crate::limits::{MAX_NESTING, MAX_NODES};
use crate::plan::Own;
use crate::tape::Routine;
use rustc_hash::FxHashMap;

#[derive(Debug, Default)]
pub struct EventPlan {
    pub rain: Vec<Drop>,
    pub routine: Routine,
    pub effects: Vec<Effect>,
}

/// One cell of the rain table.
#[derive(Debug)]
pub struct Drop {
    pub tank: usize,
    /// The amount times the cell, and the cell's place.
    pub poured: (Val, PlaceId),
    /// The same after the valve, and the valve's place.
    pub added: (Val, PlaceId),
}

#[derive(Debug)]
pub enum Effect {
    Set(Own, Formula),
    Emit(usize, Formula),
}

type Events = FxHashMap<usize, EventPlan>;

impl Builder<'_> {
    pub(super) fn reactions(&mut self, motives: &mut [MotivePlan]) -> Result<Events> {
        let mut events = self.rain()?;
        for reaction in &self.archetype.reactions {
            let mut scope = Scope::default();
            let effects = match reaction.trigger {
                Trigger::Event(event) => {
                    pick(&self.ir.events, event, "event")?;
                    scope = Scope::new([Typed::number(self.graph().read(Read::Amount))]);
                    &mut events.entry(event as usize).or_default().effects
                }
                Trigger::Stop(index)
                | Trigger::Start(index)
                | Trigger::Finish(index)
                | Trigger::Fail(index) => {
                    self.inliner.doing(index)?;
                    let motive = &mut motives[index as usize];
                    match reaction.trigger {
                        Trigger::Start(_) => &mut motive.on_start,
                        Trigger::Finish(_) => &mut motive.on_finish,
                        _ => &mut motive.on_fail,
                    }
                }
            };
            for effect in &reaction.effects {
                effects.push(self.effect(*effect, &mut scope)?);
            }
        }

        // Reactions have no conditions, so what each sets off can be counted now.
        let mut cascades = Cascades { events: &events, known: FxHashMap::default() };
        for reaction in &self.archetype.reactions {
            let counted = match reaction.trigger {
                Trigger::Event(event) => cascades.event(event as usize, 0),
                Trigger::Start(motive) => cascades.of(&motives[motive as usize].on_start, 0),
                Trigger::Finish(motive) => cascades.of(&motives[motive as usize].on_finish, 0),
                Trigger::Stop(motive) | Trigger::Fail(motive) => {
                    cascades.of(&motives[motive as usize].on_fail, 0)
                }
            };
            counted.map_err(|error| error.at(reaction.place))?;
        }
        Ok(events)
    }

    fn rain(&mut self) -> Result<Events> {
        let mut events = Events::default();
        for cell in &self.archetype.rain {
            pick(&self.ir.events, cell.event, "event")?;
            let valve = pick(&self.archetype.tanks, cell.tank, "tank")?.valve;
            let factors = [self.graph().read(Read::Amount), self.number(cell.value)?];
            let poured = (self.graph().apply(Multiply, factors), cell.value.1);
            let mut added = poured;
            if let Some(valve) = valve {
                let factors = [poured.0, self.number(valve)?];
                let graph = self.graph();
                let inward = graph.apply(Less, [Graph::ZERO, poured.0]);
                let narrowed = graph.apply(Multiply, factors);
                added = (graph.apply(Select, [inward, narrowed, poured.0]), valve.1);
            }
            let drop = Drop { tank: cell.tank as usize, poured, added };
            events.entry(cell.event as usize).or_default().rain.push(drop);
        }
        for event in events.values_mut() {
            event.routine =
                Routine::new(event.rain.iter().flat_map(|drop| [drop.poured.0, drop.added.0]));
        }
        Ok(events)
    }

    fn effect(&mut self, effect: ir::Effect, scope: &mut Scope) -> Result<Effect> {
        Ok(match effect {
            ir::Effect::EmitBy(..)
            | ir::Effect::SetLevel(..)
            | ir::Effect::Send(_)
            | ir::Effect::When(_) => crate::error::damaged!("{effect:?}"),
            ir::Effect::Emit(event, amount) => {
                pick(&self.ir.events, event, "event")?;
                Effect::Emit(event as usize, self.formula(amount, Type::Number, scope)?)
            }
            ir::Effect::Set(written, value) => {
                let layout = self.layout()?;
                let (own, cell) = match written {
                    Written::Memory(i) => {
                        (Own::Memory(i as usize), pick(&layout.memories, i, "memory")?)
                    }
                    Written::Tank(i) => (Own::Tank(i as usize), pick(&layout.tanks, i, "tank")?),
                    Written::Trait(i) => {
                        (Own::Trait(i as usize), &pick(&layout.traits, i, "trait")?.cell)
                    }
                };
                let ty = cell.ty;
                Effect::Set(own, self.formula(value, ty, scope)?)
            }
        })
    }
}

struct Cascades<'a> {
    events: &'a Events,
    known: FxHashMap<usize, Cascade>,
}

#[derive(Clone, Copy, Default)]
struct Cascade {
    size: usize,
    depth: usize,
}

impl Cascades<'_> {
    fn event(&mut self, event: usize, level: usize) -> Result<Cascade> {
        if let Some(known) = self.known.get(&event) {
            return Ok(*known);
        }
        let Some(plan) = self.events.get(&event) else { return Ok(Cascade::default()) };
        let mut cascade = self.of(&plan.effects, level)?;
        cascade.size += plan.rain.len();
        self.known.insert(event, cascade);
        Ok(cascade)
    }

    fn of(&mut self, effects: &[Effect], level: usize) -> Result<Cascade> {
        let mut all = Cascade::default();
        for effect in effects {
            all.size += 1;
            if let Effect::Emit(event, _) = effect {
                let below = match level < MAX_NESTING {
                    true => self.event(*event, level + 1)?,
                    false => Cascade { size: 0, depth: MAX_NESTING },
                };
                all =
                    Cascade { size: all.size + below.size, depth: all.depth.max(below.depth + 1) };
            }
            if all.depth > MAX_NESTING {
                fail!(
                    Limit::Nesting,
                    "these events emit each other in a circle, or pass the nesting limit of {MAX_NESTING}"
                );
            }
            if all.size > MAX_NODES {
                fail!(
                    Limit::Nodes,
                    "with all that it emits, this reaction passes the limit of {MAX_NODES} nodes after inlining"
                );
            }
        }
        Ok(all)
    }
}
