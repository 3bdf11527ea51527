//! What follows an event, or the start or end of a motive.

use super::{Builder, Formula, MotivePlan};
use crate::error::{Limit, Result, damaged, fail, pick};
use crate::graph::Function::*;
use crate::graph::{Binder, Graph, Read, Scope, Typed, Val};
use crate::ir::{self, PlaceId, Placed, Recipients, Table, Trigger, Type, Written};
use crate::limits::{MAX_NESTING, MAX_NODES};
use crate::plan::Own;
use crate::tape::Routine;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

#[derive(Debug, Default)]
pub struct EventPlan {
    pub rain: Vec<Drop>,
    pub routine: Routine,
    pub reactions: Vec<Reaction>,
}

/// One block.
#[derive(Debug)]
pub struct Reaction {
    pub effects: Vec<Effect>,
    pub names_targets: bool,
}

/// One cell of the rain table.
#[derive(Debug)]
pub struct Drop {
    pub tank: usize,
    pub is_for_item: bool,
    /// The amount times the cell, and the cell's place.
    pub poured: (Val, PlaceId),
    /// The same after the valve, and the valve's place.
    pub added: (Val, PlaceId),
}

#[derive(Debug)]
pub enum Effect {
    Set(Own, Formula),
    /// An item tank, the item, and the level.
    SetLevel(usize, Formula, Formula),
    /// An event, its amount and its source.
    Emit(usize, Formula, Option<Formula>),
    Send(Box<Send>),
    When(Formula),
}

#[derive(Debug)]
pub struct Send {
    pub place: PlaceId,
    pub event: usize,
    pub amount: Formula,
    pub by: Option<Formula>,
    pub to: To,
}

#[derive(Debug)]
pub enum To {
    One(Formula),
    /// Each item that passes the filter.
    Each(Binder, Option<Formula>),
}

type Events = FxHashMap<usize, Arc<EventPlan>>;

impl Builder<'_> {
    pub(super) fn reactions(&mut self, motives: &mut Table<MotivePlan>) -> Result<Events> {
        let changed = self.base.map(|base| self.changed_events(base.archetype));
        let is_own = |event| changed.as_ref().is_none_or(|all| all.contains(&event));
        let mut events = self.rain(is_own)?;
        for reaction in &self.archetype.reactions {
            let ir::Reaction { trigger, place: _, effects, names_targets } = reaction;
            let (reactions, mut scope) = match *trigger {
                Trigger::Event(event) if !is_own(event) => continue,
                Trigger::Event(event) => {
                    let scope = self.event_scope(event)?;
                    (&mut events.entry(event as usize).or_default().reactions, scope)
                }
                Trigger::Start(index)
                | Trigger::Finish(index)
                | Trigger::Fail(index)
                | Trigger::Stop(index) => {
                    let written = pick(&self.archetype.motives, index, "motive")?;
                    if motives.origin(index as usize).is_some() {
                        continue;
                    }
                    let expressions = effects.iter().flat_map(ir::Effect::expressions);
                    let scope = self.given(written, expressions.filter(|_| *names_targets))?;
                    let motive = &mut motives[index as usize];
                    let reactions = match trigger {
                        Trigger::Start(_) => &mut motive.on_start,
                        Trigger::Finish(_) => &mut motive.on_finish,
                        Trigger::Fail(_) => &mut motive.on_fail,
                        _ => &mut motive.on_stop,
                    };
                    (reactions, scope)
                }
            };
            let effects = self.effects(effects, &mut scope)?;
            reactions.push(Reaction { effects, names_targets: *names_targets });
        }

        let own = events.into_iter().map(|(event, plan)| (event, Arc::new(plan)));
        let mut events = self.base.map(|base| base.plan.events.clone()).unwrap_or_default();
        events.extend(own);

        // The most that each sets off can be counted now. A message waits, so it sets off nothing.
        let mut cascades = Cascades { events: &events, known: FxHashMap::default() };
        for reaction in &self.archetype.reactions {
            let counted = match reaction.trigger {
                Trigger::Event(event) => cascades.event(event as usize, 0),
                Trigger::Start(motive) => cascades.all(&motives[motive as usize].on_start, 0),
                Trigger::Finish(motive) => cascades.all(&motives[motive as usize].on_finish, 0),
                Trigger::Fail(motive) => cascades.all(&motives[motive as usize].on_fail, 0),
                Trigger::Stop(motive) => cascades.all(&motives[motive as usize].on_stop, 0),
            };
            counted.map_err(|error| error.at(reaction.place))?;
        }
        let motives = motives.own_or_all(changed.is_some_and(|all| all.is_empty()));
        for stage in motives.flat_map(|motive| &motive.job).flat_map(|job| &job.stages) {
            cascades.of(&mut stage.effects.iter(), 0)?;
        }
        Ok(events)
    }

    /// Those that don't do just what they do in the base.
    fn changed_events(&self, base: &ir::Archetype) -> FxHashSet<u32> {
        let ir::Archetype { rain, item_rain, tanks, item_tanks, reactions, .. } = self.archetype;
        let valves = tanks
            .own()
            .filter(|(at, own)| base.tanks.get(*at).is_none_or(|it| it.valve != own.valve));
        let valves: FxHashSet<_> = valves.map(|(at, _)| at as u32).collect();
        let valved = rain.iter().filter(|cell| valves.contains(&cell.tank));
        let valved = valved
            .chain(item_rain.iter().filter(|it| item_tanks.origin(it.tank as usize).is_none()));
        let cells = rain.own_rows().chain(item_rain.own_rows()).chain(valved);
        let reacted = reactions.own_rows().filter_map(|reaction| match reaction.trigger {
            Trigger::Event(event) => Some(event),
            _ => None,
        });
        cells.map(|cell| cell.event).chain(reacted).collect()
    }

    /// The machine is given the source's id, and whether there is one.
    fn event_scope(&mut self, event: u32) -> Result<Scope> {
        let sense = *pick(&self.vocabulary.sources, event, "event")?;
        let mut scope = Scope::new([Typed::number(self.graph().read(Read::Amount))]);
        if let Some(sense) = sense {
            let [id, present] = [0, 1].map(|index| self.graph().read(Read::Given(index)));
            scope.bind(1, self.inliner.look_up(sense, id, present, Graph::ZERO)?);
        }
        Ok(scope)
    }

    fn rain(&mut self, is_own: impl Fn(u32) -> bool) -> Result<FxHashMap<usize, EventPlan>> {
        let mut events: FxHashMap<usize, EventPlan> = FxHashMap::default();
        let ir::Archetype { rain, item_rain, tanks, item_tanks, .. } = self.archetype;
        let cells = rain.iter().map(|it| (it, false)).chain(item_rain.iter().map(|it| (it, true)));
        for (cell, is_for_item) in cells.filter(|(cell, _)| is_own(cell.event)) {
            pick(&self.ir.events, cell.event, "event")?;
            let valve = match is_for_item {
                true => pick(item_tanks, cell.tank, "item tank")?.tank.valve,
                false => pick(tanks, cell.tank, "tank")?.valve,
            };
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
            let drop = Drop { tank: cell.tank as usize, is_for_item, poured, added };
            events.entry(cell.event as usize).or_default().rain.push(drop);
        }
        for event in events.values_mut() {
            event.routine =
                Routine::new(event.rain.iter().flat_map(|drop| [drop.poured.0, drop.added.0]));
        }
        Ok(events)
    }

    pub(super) fn effects(
        &mut self,
        effects: &[ir::Effect],
        scope: &mut Scope,
    ) -> Result<Vec<Effect>> {
        effects.iter().map(|effect| self.effect(*effect, scope)).collect()
    }

    fn source(
        &mut self,
        event: u32,
        by: Option<Placed>,
        scope: &mut Scope,
    ) -> Result<Option<Formula>> {
        match (by, pick(&self.vocabulary.sources, event, "event")?) {
            (None, _) => Ok(None),
            (Some(by), Some(sense)) => self.formula(by, Type::Item(*sense), scope).map(Some),
            (Some(_), None) => damaged!("it gives a source to an event that has none"),
        }
    }

    fn send(&mut self, message: ir::Message, scope: &mut Scope) -> Result<Send> {
        let ir::Message { place, event, amount, by, to } = message;
        let mut scope = scope.fresh();
        let to = match to {
            Recipients::One(item) => {
                let typed = self.inliner.root(item, &mut scope)?;
                typed.item()?;
                To::One(Formula::new(typed, item.1))
            }
            Recipients::Each { sense, local, filter } => {
                pick(&self.ir.senses, sense, "sense")?;
                let binder = self.graph().binder(sense, 0);
                scope.bind(local, self.inliner.item(binder)?);
                To::Each(
                    binder,
                    filter.map(|it| self.formula(it, Type::Bool, &mut scope)).transpose()?,
                )
            }
        };
        let (by, amount) =
            (self.source(event, by, &mut scope)?, self.formula(amount, Type::Number, &mut scope)?);
        Ok(Send { place, event: event as usize, amount, by, to })
    }

    fn emit(
        &mut self,
        event: u32,
        amount: Placed,
        by: Option<Placed>,
        scope: &mut Scope,
    ) -> Result<Effect> {
        let by = self.source(event, by, scope)?;
        Ok(Effect::Emit(event as usize, self.formula(amount, Type::Number, scope)?, by))
    }

    fn effect(&mut self, effect: ir::Effect, scope: &mut Scope) -> Result<Effect> {
        Ok(match effect {
            ir::Effect::Emit(event, amount) => self.emit(event, amount, None, scope)?,
            ir::Effect::EmitBy(event, amount, by) => self.emit(event, amount, Some(by), scope)?,
            ir::Effect::Send(message) => Effect::Send(Box::new(self.send(message, scope)?)),
            ir::Effect::When(holds) => Effect::When(self.formula(holds, Type::Bool, scope)?),
            ir::Effect::SetLevel(tank, item, level) => {
                let sense = pick(&self.archetype.item_tanks, tank, "item tank")?.sense;
                let item = self.formula(item, Type::Item(sense), scope)?;
                Effect::SetLevel(tank as usize, item, self.formula(level, Type::Number, scope)?)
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
                let typed = self.typed(value, ty, scope)?;
                Effect::Set(own, Formula::new(self.inliner.for_storing(typed), value.1))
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
        let mut cascade = self.all(&plan.reactions, level)?;
        cascade.size += plan.rain.len();
        self.known.insert(event, cascade);
        Ok(cascade)
    }

    fn all(&mut self, reactions: &[Reaction], level: usize) -> Result<Cascade> {
        self.of(&mut reactions.iter().flat_map(|reaction| &reaction.effects), level)
    }

    fn of(&mut self, effects: &mut dyn Iterator<Item = &Effect>, level: usize) -> Result<Cascade> {
        let mut all = Cascade::default();
        for effect in effects {
            all.size += 1;
            if let Effect::Emit(event, ..) = effect {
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
