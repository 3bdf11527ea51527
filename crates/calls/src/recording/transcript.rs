//! From a world's events to a recording's lines.

use std::io::{self, Write};

use serde::Serialize;
use temperament_runtime::limits::{self, MAX_SOURCE_BYTES};
use temperament_runtime::{Agent, Decision, Entry, Program, Save, Var, World, WorldEvent};

use super::{Header, VERSION};
use crate::{Call, DecisionAnswer, Ending, Id, Item, Json, Number, USUAL_AMOUNT};

/// The last line of a recording that wasn't cut off.
pub const END: &[u8] = b"{\"call\":\"end\"}\n";

/// Writes calls a line at a time, so that it holds no more than one.
pub struct Transcript<W> {
    pub out: W,
    line: Vec<u8>,
    /// What the world ran at the last line. The world itself may have moved on.
    running: Program,
}

impl<W: Write> Transcript<W> {
    pub fn new(world: &World, out: W) -> Transcript<W> {
        Transcript { out, line: Vec::new(), running: world.program().clone() }
    }

    /// The first line of a recording that begins after this many ticks.
    pub fn header(&mut self, ticks: u64) -> io::Result<()> {
        let elapsed = (ticks > 0).then(|| Number(limits::seconds(ticks)));
        self.call(&Call::Recording(Header { version: VERSION, elapsed }))
    }

    /// All that a replay needs to start from here.
    pub fn checkpoint(&mut self, world: &World) -> io::Result<()> {
        self.program(world.program().clone())?;
        self.state(world)?;
        self.work_limit(world.work_limit())
    }

    /// Carries on with a world that has taken the recorded one's place, as in a rollback.
    pub fn jump(&mut self, world: &World) -> io::Result<()> {
        if !std::ptr::eq(self.running.ir(), world.program().ir()) {
            self.program(world.program().clone())?;
        }
        self.state(world)?;
        self.work_limit(world.work_limit())
    }

    /// [`Transcript::event`], in a recording that has only the event's agent.
    pub fn lone_event(&mut self, world: &World, event: WorldEvent) -> io::Result<()> {
        let call = match event {
            WorldEvent::Delivered { agent, from, event, amount, source, .. }
                if from != agent.key() =>
            {
                Call::Post {
                    from: Id(from.0),
                    to: Id(agent.key().0),
                    event: world.name(event).into(),
                    amount: Number(amount),
                    by: source.map(Id),
                }
            }
            WorldEvent::SawClaims { holdings, .. } => {
                let ids = holdings
                    .into_iter()
                    .map(|(key, sense, id, variant)| (Id(key), sense, Id(id), Id(variant)));
                Call::OthersClaim { holdings: ids.collect() }
            }
            other => return self.event(world, other),
        };
        self.call(&call)
    }

    fn program(&mut self, program: Program) -> io::Result<()> {
        self.running = program;
        self.call(&Call::Program { ir: compact(self.running.ir())? })
    }

    /// Each agent has a line of its own, so that no crowd passes the limit on a line's size.
    fn state(&mut self, world: &World) -> io::Result<()> {
        self.call(&Call::Restore { save: compact(&world.save_emptied())? })?;
        world
            .agents()
            .try_for_each(|agent| self.agent(&world.save_agent(agent).map_err(io::Error::other)?))
    }

    fn saved_state(&mut self, save: &Save) -> io::Result<()> {
        let mut pieces = save.pieces();
        if let Some(emptied) = pieces.next() {
            self.call(&Call::Restore { save: compact(&emptied)? })?;
        }
        pieces.try_for_each(|agent| self.agent(&agent))
    }

    fn agent(&mut self, save: &Save) -> io::Result<()> {
        self.call(&Call::RestoreAgent { save: compact(save)? })
    }

    fn work_limit(&mut self, nodes: u64) -> io::Result<()> {
        self.call(&Call::WorkLimit { nodes: Id(nodes) })
    }

    /// `world` is the event's, and only gives names: it never forgets one.
    pub fn event(&mut self, world: &World, event: WorldEvent) -> io::Result<()> {
        let id = |agent: Agent| Id(agent.key().0);
        let named = |entry| (entry != Entry::DEFAULT).then(|| world.name(entry).to_owned());
        // `set` would write to the program's own value of that name.
        let dial = |name: &str, number, shadowed| match world.var(name) {
            Ok(_) => shadowed,
            Err(_) => Call::set(None, name, Json::Number(number)),
        };
        let call = match event {
            WorldEvent::Spawned { agent, archetype, values, .. } => {
                let by_name = |(var, value): (Var, _)| {
                    (world.name(var).to_owned(), Json::from_value(value, world))
                };
                let values = values.into_iter().map(by_name).collect();
                Call::Spawn { agent: id(agent), archetype, values }
            }
            WorldEvent::Despawned { agent, .. } => Call::Despawn { agent: id(agent) },
            WorldEvent::Set { agent, var, value, .. } => {
                Call::set(agent.map(id), world.name(var), Json::from_value(value, world))
            }
            WorldEvent::SetLevel { agent, var, item, level, .. } => Call::Set {
                agent: Some(id(agent)),
                name: world.name(var).into(),
                item: Some(Id(item)),
                value: Json::Number(Number(level)),
            },
            WorldEvent::Forgot { sense, item, .. } => {
                Call::Forget { sense: world.name(sense).into(), item: Id(item) }
            }
            WorldEvent::SetTime { seconds: time, .. } => {
                dial("time", Number(time), Call::Dial { time: Some(Number(time)), day: None })
            }
            WorldEvent::SetDay { day, .. } => {
                dial("day", Number(day), Call::Dial { time: None, day: Some(Number(day)) })
            }
            WorldEvent::Saw { agent, sense, fields, ids, values, .. } => {
                let item = |(row, id): (usize, &u64)| {
                    let values = values.iter().skip(row * fields.len());
                    let fields = fields.iter().zip(values).map(|(field, value)| {
                        (world.name(*field).to_owned(), Json::from_value(*value, world))
                    });
                    Item { id: Id(*id), fields: fields.collect() }
                };
                let items = ids.iter().enumerate().map(item).collect();
                Call::See { agent: id(agent), sense: world.name(sense).into(), items }
            }
            WorldEvent::Emitted { agent, event, amount, source, .. } => Call::Emit {
                agent: id(agent),
                event: world.name(event).into(),
                amount: (amount != USUAL_AMOUNT).then_some(Number(amount)),
                by: source.map(Id),
            },
            WorldEvent::Sent { agent, event, amount, source, to, .. } => Call::Send {
                agent: id(agent),
                event: world.name(event).into(),
                amount: Number(amount),
                by: source.map(Id),
                to: Id(to.0),
            },
            // The advance that follows delivers it again.
            WorldEvent::Delivered { .. } => return Ok(()),
            WorldEvent::Advanced { agent, seconds, delivers, .. } => Call::Advance {
                agent: agent.map(id),
                seconds: Number(seconds),
                undelivered: !delivers,
            },
            WorldEvent::Decided { entry, decision, proposal: None, .. } => Call::Decide {
                agent: id(decision.agent()),
                entry: named(entry),
                explain: false,
                result: Some(Box::new(answer(world, &decision))),
            },
            WorldEvent::Decided { entry, decision, proposal: Some(proposal), .. } => Call::Commit {
                agent: id(decision.agent()),
                entry: named(entry),
                proposal: compact(&proposal)?,
                result: Box::new(answer(world, &decision)),
            },
            WorldEvent::Ended { agent, entry, failed, .. } => {
                let ending = Ending { agent: id(agent), entry: named(entry), ticket: None };
                if failed { Call::Fail(ending) } else { Call::Finish(ending) }
            }
            WorldEvent::Reloaded { program, .. } => return self.program(program),
            WorldEvent::Loaded { agent: None, save, .. } => return self.saved_state(&save),
            WorldEvent::Loaded { save, .. } => return self.agent(&save),
            WorldEvent::SetWorkLimit { nodes, .. } => return self.work_limit(nodes),
            other => return Err(io::Error::other(format!("{other:?} has no call"))),
        };
        self.call(&call)
    }

    fn call(&mut self, call: &Call) -> io::Result<()> {
        self.line.clear();
        serde_json::to_writer(&mut self.line, call)?;
        if self.line.len() > MAX_SOURCE_BYTES {
            let what = if matches!(call, Call::Program { .. }) { "the program" } else { "a call" };
            let limit = MAX_SOURCE_BYTES >> 20;
            let cause = format!("{what} is over the size limit of {limit} MiB for a line");
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
        }
        self.line.push(b'\n');
        self.out.write_all(&self.line)
    }
}

pub fn answer(world: &World, made: &Decision) -> DecisionAnswer {
    DecisionAnswer::new(
        world,
        made.steps(),
        made.score(),
        made.changed(),
        made.ticket(),
        made.ended(),
    )
}

fn compact(value: &impl Serialize) -> io::Result<String> {
    ron::to_string(value).map_err(io::Error::other)
}
