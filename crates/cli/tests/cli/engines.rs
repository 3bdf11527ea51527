//! The game of `tests/engines`, played through Rust and through `drive`. Bevy, C and C# play it too.

#[path = "../../../../tests/engines/script.rs"]
mod script;

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use script::{Call, Decided, ENTRIES, FIELDS, Given, SEED};
use serde_json::{Value as Json, json};
use temperament::{Key, Seed, Source, Ticket, Value, World};

/// With `UPDATE_DECISIONS=1`, it writes the decisions that the other players are held to.
#[test]
fn rust_plays_the_scripted_game() {
    let played = play_in_rust().unwrap();
    if std::env::var_os("UPDATE_DECISIONS").is_some() {
        fs::write(script::path("decisions.txt"), &played).unwrap();
    }
    script::assert_same_decisions(&played);
    let types = ["number=", "bool=", "point=", "variant=", "item=18446744073709551000"];
    for shown in types.into_iter().chain(["ended=", "ticket=0", "do=howl", "do=sleep"]) {
        assert!(played.contains(shown), "the game no longer exercises `{shown}`");
    }
}

/// One agent at a time, where every other player decides for the crowd.
fn play_in_rust() -> Result<String, Box<dyn std::error::Error>> {
    let mut world = World::new(Source::load(script::path("game.npc"))?.program(), Seed(SEED));
    let (mut tickets, mut played) = (BTreeMap::new(), String::new());
    for call in script::calls() {
        let agent = |key| world.agent(Key(key));
        match call {
            Call::Edit => _ = world.reload(Source::load(script::path("edited.npc"))?.program()),
            Call::Spawn(key, archetype) => _ = world.spawn(&archetype, Key(key))?,
            Call::Despawn(key) => world.despawn(agent(key)?)?,
            Call::World(name, Given::Number(time)) if name == "time" => world.set_time(time)?,
            Call::World(name, given) => world.set_world(world.var(&name)?, value(&world, given))?,
            Call::Set(key, name, given) => {
                world.set(agent(key)?, world.var(&name)?, value(&world, given))?;
            }
            Call::See(key, items) => {
                let prey = world.sense("prey")?;
                let fields = FIELDS.map(|name| world.field(prey, name).unwrap());
                let rows = items.into_iter().map(|(id, row)| (id, row.map(|it| value(&world, it))));
                world.see(agent(key)?, prey, &fields, rows.collect::<Vec<_>>())?;
            }
            Call::Finish(key) => _ = world.finish(agent(key)?, last(&tickets, key))?,
            Call::Fail(key) => _ = world.fail(agent(key)?, last(&tickets, key))?,
            Call::Emit(key, event, amount) => {
                world.emit_amount(agent(key)?, world.event(&event)?, amount)?;
            }
            Call::Tick(seconds) => {
                world.advance(seconds)?;
                let mut agents: Vec<_> = world.agents().collect();
                agents.sort_by_key(|agent| agent.key());
                for (entry, agent) in
                    ENTRIES.iter().flat_map(|e| agents.iter().map(move |a| (e, a)))
                {
                    let made = world.decide_in(*agent, world.entry(entry)?)?;
                    let steps = made.steps().map(|step| {
                        let args = step.args.iter().map(|arg| given(&world, *arg));
                        (world.name(step.action).to_owned(), args.collect())
                    });
                    played += &note(
                        &mut tickets,
                        Decided {
                            entry,
                            key: agent.key().0,
                            ticket: made.ticket().map_or(0, |ticket| ticket.0),
                            changed: made.changed(),
                            score: made.score(),
                            ended: made.ended().iter().map(|ticket| ticket.0).collect(),
                            steps: steps.collect(),
                        },
                    );
                }
            }
        }
    }
    Ok(played)
}

#[test]
fn drive_plays_the_scripted_game() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("game.npc");
    fs::copy(script::path("game.npc"), &file).unwrap();
    let mut drive = Command::new(crate::folder::BINARY);
    drive.arg("drive").arg(&file).args(["--seed", &SEED.to_string()]);
    let mut drive = drive.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = drive.stdin.take().unwrap();
    let mut answers = BufReader::new(drive.stdout.take().unwrap()).lines();
    let mut ask = |call: Json| {
        writeln!(input, "{call}").unwrap();
        let answer: Json = serde_json::from_str(&answers.next().unwrap().unwrap()).unwrap();
        assert_eq!(answer["ok"], true, "{call} gave {answer}");
        answer
    };

    let (mut tickets, mut played) = (BTreeMap::new(), String::new());
    for call in script::calls() {
        let is_tick = matches!(call, Call::Tick(_));
        if matches!(call, Call::Edit) {
            fs::copy(script::path("edited.npc"), &file).unwrap();
        }
        ask(call_as_json(call, &tickets));
        for entry in ENTRIES.into_iter().filter(|_| is_tick) {
            let answer = ask(json!({"call": "decide_all", "entry": entry}));
            played.extend(list(&answer["decisions"]).map(|it| note(&mut tickets, read(entry, it))));
        }
    }
    drop(input);
    assert!(drive.wait().unwrap().success());
    script::assert_same_decisions(&played);
}

fn call_as_json(call: Call, tickets: &BTreeMap<u64, u64>) -> Json {
    let end = |call, key| json!({"call": call, "agent": key, "ticket": last(tickets, key).0});
    match call {
        Call::Edit => json!({"call": "reload"}),
        Call::Spawn(key, of) => json!({"call": "spawn", "agent": key, "archetype": of}),
        Call::Despawn(key) => json!({"call": "despawn", "agent": key}),
        Call::World(name, given) => json!({"call": "set", "name": name, "value": as_json(given)}),
        Call::Set(key, name, given) => {
            json!({"call": "set", "agent": key, "name": name, "value": as_json(given)})
        }
        Call::See(key, items) => {
            let items = items.into_iter().map(|(id, row)| {
                let id = ("id", as_json(Given::Item(id)));
                Json::from_iter(FIELDS.into_iter().zip(row.map(as_json)).chain([id]))
            });
            json!({"call": "see", "agent": key, "sense": "prey", "items": Json::from_iter(items)})
        }
        Call::Finish(key) => end("finish", key),
        Call::Fail(key) => end("fail", key),
        Call::Emit(key, event, amount) => {
            json!({"call": "emit", "agent": key, "event": event, "amount": amount})
        }
        Call::Tick(seconds) => json!({"call": "advance", "seconds": seconds}),
    }
}

fn read<'a>(entry: &'a str, made: &Json) -> Decided<'a> {
    let steps = list(&made["steps"]).map(|step| {
        let action = step["action"].as_str().unwrap();
        let args = list(&step["args"]).enumerate().map(|(index, arg)| match arg {
            // JSON doesn't tell an item from a number, or a large id from a variant.
            Json::String(id) if action != "say" => Given::Item(id.parse().unwrap()),
            Json::Number(id) if index == 0 => Given::Item(id.as_u64().unwrap()),
            Json::String(name) => Given::Variant(name.clone()),
            Json::Bool(truth) => Given::Bool(*truth),
            Json::Array(point) => Given::Point([0, 1].map(|axis| point[axis].as_f64().unwrap())),
            number => Given::Number(number.as_f64().unwrap()),
        });
        (action.to_owned(), args.collect())
    });
    Decided {
        entry,
        key: made["agent"].as_u64().unwrap(),
        ticket: made["ticket"].as_u64().unwrap_or(0),
        changed: made["changed"].as_bool().unwrap(),
        score: made["score"].as_f64().unwrap(),
        ended: list(&made["ended"]).map(|ticket| ticket.as_u64().unwrap()).collect(),
        steps: steps.collect(),
    }
}

fn list(json: &Json) -> impl Iterator<Item = &Json> {
    json.as_array().unwrap().iter()
}

fn note(tickets: &mut BTreeMap<u64, u64>, decided: Decided<'_>) -> String {
    if decided.entry == "main" {
        tickets.insert(decided.key, decided.ticket);
    }
    decided.line()
}

fn last(tickets: &BTreeMap<u64, u64>, key: u64) -> Ticket {
    Ticket(tickets.get(&key).copied().unwrap_or(0))
}

fn value(world: &World, given: Given) -> Value {
    match given {
        Given::Number(number) => Value::Number(number),
        Given::Bool(truth) => Value::Bool(truth),
        Given::Point(point) => Value::Point(point.into()),
        Given::Variant(name) => Value::Variant(world.variant(&name).unwrap()),
        Given::Item(id) => Value::Item(id),
    }
}

fn given(world: &World, value: Value) -> Given {
    match value {
        Value::Number(number) => Given::Number(number),
        Value::Bool(truth) => Given::Bool(truth),
        Value::Point(point) => Given::Point([point.x, point.y]),
        Value::Variant(variant) => Given::Variant(world.name(variant).into()),
        item => Given::Item(item.item().unwrap()),
    }
}

fn as_json(given: Given) -> Json {
    match given {
        Given::Number(number) => json!(number),
        Given::Bool(truth) => json!(truth),
        Given::Point(point) => json!(point),
        Given::Variant(name) => json!(name),
        Given::Item(id) => json!(id.to_string()),
    }
}
