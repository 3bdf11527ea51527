//! Carries a call out on a world. Every name is resolved before anything is written.

use std::collections::{BTreeMap, BTreeSet};

use temperament_runtime::inspect::Type;
use temperament_runtime::ir::Constant;
use temperament_runtime::{Agent, Decisions, Entry, FaultCause, Key, Ticket, Value, World};

use super::{
    Answer, Call, ChoiceAnswer, DecisionAnswer, Ending, FaultAnswer, Id, Item, Json, Number,
    Refusal, USUAL_AMOUNT, Undecided,
};
use crate::recording::{answer, restore};

type Result<T> = std::result::Result<T, Refusal>;

impl Call {
    /// Makes any call that needs no file.
    pub fn apply(&self, world: &mut World) -> Result<Answer> {
        match self {
            Call::Spawn { agent, archetype, values } => spawn(world, *agent, archetype, values)?,
            Call::Despawn { agent } => world.despawn(find(world, *agent)?)?,
            Call::Set { agent, name, item: None, value } => set(world, *agent, name, value)?,
            Call::Set { agent, name, item: Some(item), value } => {
                let agent = owner(world, *agent)?;
                let level = number(name, value.to_value(world)?)?;
                world.set_level(agent, world.var(name)?, item.0, level)?;
            }
            Call::Get { agent, name, item: Some(item) } => {
                let level = world.level(owner(world, *agent)?, world.var(name)?, item.0)?;
                return Ok(Answer::Value { value: Json::Number(Number(level)) });
            }
            Call::Get { agent, name, item: None } => {
                let value = Json::from_value(get(world, *agent, name)?, world);
                return Ok(Answer::Value { value });
            }
            Call::See { agent, sense, items } => see(world, find(world, *agent)?, sense, items)?,
            Call::Emit { agent, event, amount, by } => {
                let agent = find(world, *agent)?;
                let event = world.event(event)?;
                let amount = amount.map_or(USUAL_AMOUNT, |amount| amount.0);
                match by {
                    Some(source) => world.emit_by(agent, event, amount, source.0)?,
                    None => world.emit_amount(agent, event, amount)?,
                }
            }
            Call::Send { agent, event, amount, by, to } => {
                let source = by.map(|source| source.0);
                world.send(
                    find(world, *agent)?,
                    world.event(event)?,
                    amount.0,
                    source,
                    Key(to.0),
                )?;
            }
            Call::Forget { sense, item } => world.forget(world.sense(sense)?, item.0)?,
            Call::Claims { sense, item, variant } => return claims(world, sense, *item, variant),
            Call::Advance { agent, seconds, undelivered } => match (agent, undelivered) {
                (None, false) => world.advance(seconds.0)?,
                (None, true) => world.advance_undelivered(seconds.0)?,
                (Some(agent), false) => world.advance_agent(find(world, *agent)?, seconds.0)?,
                (Some(_), true) => {
                    return Err(Refusal::new("only the whole world's step can be \"undelivered\""));
                }
            },
            Call::Decide { agent, entry, explain, .. } => {
                return decide(world, find(world, *agent)?, find_entry(world, entry)?, *explain);
            }
            Call::DecideAll { entry } => {
                let mut crowd = Decisions::default();
                world.decide_all(find_entry(world, entry)?, &mut crowd)?;
                return Ok(crowd_answer(world, &crowd));
            }
            Call::DecideSome { agents, entry } => {
                let agents =
                    agents.iter().map(|key| find(world, *key)).collect::<Result<Vec<_>>>()?;
                let mut crowd = Decisions::default();
                world.decide_some(&agents, find_entry(world, entry)?, &mut crowd)?;
                return Ok(crowd_answer(world, &crowd));
            }
            Call::Current { agent, entry } => {
                let choice = world.current(find(world, *agent)?, find_entry(world, entry)?)?;
                let choice = choice.map(|choice| ChoiceAnswer::new(world, &choice));
                return Ok(Answer::Current { choice });
            }
            Call::Finish(ending) => end(world, ending, World::finish, World::finish_in)?,
            Call::Fail(ending) => end(world, ending, World::fail, World::fail_in)?,
            Call::Faults {} => return Ok(faults(world)),
            Call::Save { .. } | Call::Load { .. } => return Err(Refusal::new("there is no disk")),
            Call::Reload {} => return Err(Refusal::new("there are no files to reload")),
            Call::Recording(header) => header.check()?,
            Call::Program { ir } => return restore::program(world, ir),
            Call::Restore { save } => {
                return restore::state(world, save).map(|()| Answer::loaded(world));
            }
            Call::RestoreAgent { save } => {
                return restore::agent(world, save).map(|()| Answer::loaded(world));
            }
            Call::WorkLimit { nodes } => world.set_work_limit(nodes.0),
            Call::Dial { time, day } => restore::dial(world, *time, *day)?,
            Call::Commit { agent, entry, proposal, .. } => {
                let agent = find(world, *agent)?;
                let entry = find_entry(world, entry)?;
                let made = restore::commit(world, agent, entry, proposal)?;
                return Ok(Answer::Decision { decision: answer(world, &made), explanation: None });
            }
            Call::Post { from, to, event, amount, by } => {
                world.post(
                    [Key(from.0), Key(to.0)],
                    world.event(event)?,
                    amount.0,
                    by.map(|it| it.0),
                )?;
            }
            Call::OthersClaim { holdings } => {
                let plain = holdings
                    .iter()
                    .map(|(key, sense, id, variant)| (key.0, *sense, id.0, variant.0));
                world.assume_claims(&plain.collect::<Vec<_>>());
            }
            Call::Packed { .. } => {
                return Err(Refusal::new("packed calls can only be a line of a stream"));
            }
            Call::Inspector { .. } => return Ok(Answer::Inspector { paused: false }),
            Call::End {} => {}
        }
        Ok(Answer::Done {})
    }
}

fn find(world: &World, key: Id) -> Result<Agent> {
    Ok(world.agent(Key(key.0))?)
}

fn find_entry(world: &World, name: &Option<String>) -> Result<Entry> {
    Ok(name.as_ref().map_or(Ok(Entry::DEFAULT), |name| world.entry(name))?)
}

fn owner(world: &World, key: Option<Id>) -> Result<Agent> {
    find(
        world,
        key.ok_or_else(|| Refusal::new("a level is one agent's: \"item\" needs \"agent\""))?,
    )
}

fn number(name: &str, value: Value) -> Result<f64> {
    value.number().ok_or_else(|| Refusal::new(format!("`{name}` is a number")))
}

fn spawn(
    world: &mut World,
    key: Id,
    archetype: &str,
    values: &BTreeMap<String, Json>,
) -> Result<()> {
    let schema = (!values.is_empty()).then(|| world.program().archetype(archetype).ok()).flatten();
    let memories = schema.map(|schema| schema.memories).unwrap_or_default();
    let typed = |(name, json): (&String, &Json)| {
        let is_item = memories.iter().any(|it| it.name == *name && matches!(it.ty, Type::Item(_)));
        Ok((world.var(name)?, if is_item { json.to_item(name)? } else { json.to_value(world)? }))
    };
    let values = values.iter().map(typed).collect::<Result<Vec<_>>>()?;
    world.spawn_with(archetype, Key(key.0), &values)?;
    Ok(())
}

fn claims(
    world: &World,
    sense: &Option<String>,
    item: Option<Id>,
    variant: &Option<String>,
) -> Result<Answer> {
    let item = match (sense, item, variant) {
        (Some(sense), Some(item), _) => Some((world.sense(sense)?, item.0)),
        (None, None, Some(_)) => None,
        _ => {
            return Err(Refusal::new(
                "`claims` takes \"sense\" and \"item\", or \"as\", or all three",
            ));
        }
    };
    let variant = variant.as_ref().map(|name| world.variant(name)).transpose()?;
    let agents = world.claims(item, variant)?.into_iter().map(|agent| Id(agent.key().0));
    Ok(Answer::Agents { agents: agents.collect() })
}

// A program's own `time` or `day` shadows the dial, as it does in the language.
fn set(world: &mut World, agent: Option<Id>, name: &str, json: &Json) -> Result<()> {
    let value = match get(world, agent, name) {
        Ok(Value::Item(_) | Value::Nothing) => json.to_item(name)?,
        _ => json.to_value(world)?,
    };
    match (world.var(name), agent, name) {
        (Ok(var), Some(agent), _) => world.set(find(world, agent)?, var, value)?,
        (Ok(var), None, _) => world.set_world(var, value)?,
        (Err(_), None, "time") => world.set_time(number(name, value)?)?,
        (Err(_), None, "day") => world.set_day(number(name, value)?)?,
        (Err(_), Some(_), "time" | "day") => {
            return Err(Refusal::new(format!("all agents share `{name}`: leave out \"agent\"")));
        }
        (Err(error), ..) => return Err(error.into()),
    }
    Ok(())
}

fn get(world: &World, agent: Option<Id>, name: &str) -> Result<Value> {
    let agent = agent.map(|agent| find(world, agent)).transpose()?;
    Ok(match (world.var(name), agent, name) {
        (Ok(var), Some(agent), _) => world.get(agent, var)?,
        (Ok(var), None, _) => world.get_world(var)?,
        (Err(_), _, "time") => world.time().into(),
        (Err(_), _, "day") => world.day().into(),
        (Err(error), ..) => return Err(error.into()),
    })
}

fn see(world: &mut World, agent: Agent, name: &str, items: &[Item]) -> Result<()> {
    let sense = world.sense(name)?;
    let names: BTreeSet<&String> = items.iter().flat_map(|item| item.fields.keys()).collect();
    let mut fields = Vec::new();
    let mut rows = vec![Vec::new(); items.len()];
    for field_name in names {
        let field = world.field(sense, field_name)?;
        let has_gaps = items.iter().any(|item| !item.fields.contains_key(field_name));
        let default =
            if has_gaps { default_of(world, world.name(sense), world.name(field))? } else { None };
        let given = |item: &Item| item.fields.get(field_name).map(|json| json.to_value(world));
        let column: Option<Vec<_>> =
            items.iter().map(|item| given(item).or(default.map(Ok))).collect();
        // A field that has left the program has no default to fill gaps with, and nothing reads it.
        let Some(column) = column else { continue };
        for (row, value) in rows.iter_mut().zip(column) {
            row.push(value?);
        }
        fields.push(field);
    }
    Ok(world.see(agent, sense, &fields, items.iter().map(|item| item.id.0).zip(rows))?)
}

fn default_of(world: &World, sense: &str, field: &str) -> Result<Option<Value>> {
    let ir = world.program().ir();
    let sense = ir.senses.iter().find(|known| known.name == sense);
    let Some(slot) = sense.and_then(|sense| sense.fields.iter().find(|slot| slot.name == field))
    else {
        return Ok(None);
    };
    Ok(Some(match slot.default {
        Constant::Number(number) => Value::Number(number),
        Constant::Bool(truth) => Value::Bool(truth),
        Constant::Point(x, y, z) => Value::Point([x, y, z].into()),
        Constant::Nothing(_) => Value::Nothing,
        Constant::Variant(of, index) => {
            Value::Variant(world.variant(&ir.enums[of as usize].variants[index as usize])?)
        }
    }))
}

fn decide(world: &mut World, agent: Agent, entry: Entry, explain: bool) -> Result<Answer> {
    let explanation = explain.then(|| world.explain(agent, entry).map(Box::new)).transpose()?;
    let made = world.decide_in(agent, entry)?;
    let decision = answer(world, &made);
    Ok(Answer::Decision { decision, explanation })
}

fn crowd_answer(world: &World, crowd: &Decisions) -> Answer {
    let key = |agent: Agent| Id(agent.key().0);
    let mut decisions: Vec<_> = (crowd.iter())
        .map(|made| {
            let answer = DecisionAnswer::new(
                world,
                made.steps(),
                made.score(),
                made.changed(),
                made.ticket(),
                made.ended(),
            );
            DecisionAnswer { agent: Some(key(made.agent())), ..answer }
        })
        .collect();
    decisions.sort_by_key(|decision| decision.agent);
    let mut errors: Vec<_> = (crowd.errors().iter())
        .map(|(agent, error)| Undecided { agent: key(*agent), error: error.to_string() })
        .collect();
    errors.sort_by_key(|undecided| undecided.agent);
    Answer::Decisions { decisions, errors }
}

fn end(
    world: &mut World,
    ending: &Ending,
    by_ticket: fn(&mut World, Agent, Ticket) -> temperament_runtime::Result<bool>,
    by_entry: fn(&mut World, Agent, Entry) -> temperament_runtime::Result<()>,
) -> Result<()> {
    let agent = find(world, ending.agent)?;
    let entry = find_entry(world, &ending.entry)?;
    match ending.ticket {
        Some(ticket) => _ = by_ticket(world, agent, Ticket(ticket.0))?,
        None => by_entry(world, agent, entry)?,
    }
    Ok(())
}

fn faults(world: &mut World) -> Answer {
    let faults = world.take_faults().into_iter().map(|fault| FaultAnswer {
        line: fault.location.line,
        column: fault.location.column,
        file: fault.location.file,
        count: fault.count,
        cause: match fault.cause {
            FaultCause::Nothing => "nothing",
            FaultCause::TooManyMessages => "too_many_messages",
            _ => "not_finite",
        },
    });
    Answer::Faults { faults: faults.collect() }
}
