//! The games of `tests/engines`, played through Rust and through `drive`. Bevy, C and C# play them too.

#[path = "../../../../tests/engines/script.rs"]
mod script;

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use script::{Call, Decided, ENTRIES, FIELDS, GAMES, Given, Question, Reply, SEED};
use serde_json::{Value as Json, json};
use temperament::{Entry, Key, Seed, Source, Ticket, Value, World};

/// With `UPDATE_DECISIONS=1`, it writes the decisions that the other players are held to.
fn checked_in_rust(game: &str) -> String {
    let played = play_in_rust(game).unwrap();
    if std::env::var_os("UPDATE_DECISIONS").is_some() {
        fs::write(script::path(game, "decisions.txt"), &played).unwrap();
    }
    script::assert_same_decisions(game, &played);
    played
}

#[test]
fn rust_plays_the_colony() {
    let played = checked_in_rust("colony");
    let replies = |of: &str| -> Vec<&str> {
        played.lines().filter_map(|line| line.strip_prefix(of)).map(str::trim).collect()
    };
    assert_eq!(replies("claims"), ["1", "2", "3", "1", "1", ""]);
    let stages = [
        "0 of 4 after none",
        "none",
        "1 of 4 after finished",
        "none",
        "2 of 4 after until",
        "3 of 4 after lasted",
        "0 of 4 after none",
        "1 of 3 after none",
    ];
    assert_eq!(replies("stage"), stages);
    let memories = ["2", "18446744073709551001", "1", "nothing", "nothing", "18446744073709551002"];
    assert_eq!(replies("memory"), memories);
    // A Saint's valve doesn't narrow a fall. Then one half-life, and 3.5 s of the 10 s of another.
    let levels = [-40.0, -40.0, -30.0 / 2.0, 0.0, -100.0, -100.0 * 0.5_f64.powf(0.35)];
    assert_eq!(replies("level").len(), levels.len());
    for (bits, expected) in replies("level").into_iter().zip(levels) {
        let level = f64::from_bits(u64::from_str_radix(bits, 16).unwrap());
        assert!((level - expected).abs() < 1e-9, "{level} isn't {expected}");
    }
}

#[test]
fn rust_plays_the_den() {
    let played = checked_in_rust("den");
    let types = ["number=", "bool=", "point=", "variant=", "item=18446744073709551000"];
    for shown in types.into_iter().chain(["ended=", "ticket=0", "do=howl", "do=sleep"]) {
        assert!(played.contains(shown), "the game no longer exercises `{shown}`");
    }
}

/// One agent at a time, where every other player decides for the crowd.
fn play_in_rust(game: &str) -> Result<String, Box<dyn std::error::Error>> {
    let mut world = World::new(Source::load(script::path(game, "game.npc"))?.program(), Seed(SEED));
    let (mut tickets, mut played) = (BTreeMap::new(), String::new());
    for call in script::calls(game) {
        let agent = |key| world.agent(Key(key));
        match call {
            Call::Edit => {
                _ = world.reload(Source::load(script::path(game, "edited.npc"))?.program())
            }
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
            Call::Near(key, sense, items) => {
                let sense = world.sense(&sense)?;
                let rows = items.into_iter().map(|(id, distance)| (id, [Value::Number(distance)]));
                world.see(agent(key)?, sense, &[world.field(sense, "distance")?], rows)?;
            }
            Call::EmitBy(key, event, amount, source) => {
                world.emit_by(agent(key)?, world.event(&event)?, amount, source)?
            }
            Call::SetLevel(key, name, item, level) => {
                world.set_level(agent(key)?, world.var(&name)?, item, level)?
            }
            Call::Forget(sense, item) => world.forget(world.sense(&sense)?, item)?,
            Call::Ask(question) => played += &ask_rust(&world, question)?.line(),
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

fn ask_rust(world: &World, question: Question) -> temperament::Result<Reply> {
    let agent = |key| world.agent(Key(key));
    Ok(match question {
        Question::Level(key, name, item) => {
            Reply::Level(world.level(agent(key)?, world.var(&name)?, item)?)
        }
        Question::Memory(key, name) => {
            Reply::Memory(world.get(agent(key)?, world.var(&name)?)?.item())
        }
        Question::Claims(item, variant) => {
            let item = item.map(|(sense, id)| (world.sense(&sense).unwrap(), id));
            let holders = world.claims(item, variant.map(|name| world.variant(&name).unwrap()))?;
            Reply::Claims(holders.iter().map(|holder| holder.key().0).collect())
        }
        Question::Stage(key) => {
            let stage = world.current(agent(key)?, Entry::DEFAULT)?.and_then(|choice| choice.stage);
            Reply::Stage(
                stage.map(|it| (it.index, it.count, it.after.map(|why| format!("{why:?}")))),
            )
        }
    })
}

#[test]
fn drive_plays_the_games_and_its_recordings_replay() {
    GAMES.into_iter().for_each(play_in_drive);
}

fn play_in_drive(game: &str) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("game.npc");
    fs::copy(script::path(game, "game.npc"), &file).unwrap();
    let mut drive = Command::new(crate::folder::BINARY);
    drive.arg("drive").arg(&file).args(["--seed", &SEED.to_string()]);
    let recording = folder.path().join("game.jsonl");
    drive.arg("--record").arg(&recording);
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
    for call in script::calls(game) {
        if let Call::Ask(question) = &call {
            played += &reply(question, &ask(question_as_json(question))).line();
            continue;
        }
        let is_tick = matches!(call, Call::Tick(_));
        if matches!(call, Call::Edit) {
            fs::copy(script::path(game, "edited.npc"), &file).unwrap();
        }
        ask(call_as_json(call, &tickets));
        for entry in ENTRIES.into_iter().filter(|_| is_tick) {
            let answer = ask(json!({"call": "decide_all", "entry": entry}));
            played.extend(list(&answer["decisions"]).map(|it| note(&mut tickets, read(entry, it))));
        }
    }
    drop(input);
    assert!(drive.wait().unwrap().success());
    script::assert_same_decisions(game, &played);
    let decisions = played.matches("ticket=").count();
    assert_eq!(temperament::recording::verify(recording), Ok(decisions as u64));
}

fn question_as_json(question: &Question) -> Json {
    match question {
        Question::Level(key, name, item) => {
            json!({"call": "get", "agent": key, "name": name, "item": item})
        }
        Question::Memory(key, name) => json!({"call": "get", "agent": key, "name": name}),
        Question::Claims(None, variant) => json!({"call": "claims", "as": variant}),
        Question::Claims(Some((sense, item)), variant) => {
            json!({"call": "claims", "sense": sense, "item": item, "as": variant})
        }
        Question::Stage(key) => json!({"call": "current", "agent": key}),
    }
}

fn reply(question: &Question, answer: &Json) -> Reply {
    let id = |json: &Json| json.as_u64().or_else(|| Some(json.as_str()?.parse().unwrap()));
    match question {
        Question::Level(..) => Reply::Level(answer["value"].as_f64().unwrap()),
        Question::Memory(..) => Reply::Memory(id(answer.get("value").unwrap())),
        Question::Claims(..) => Reply::Claims(list(&answer["agents"]).flat_map(id).collect()),
        Question::Stage(_) => Reply::Stage(answer["choice"].get("stage").map(|stage| {
            let [index, count] = ["index", "count"].map(|name| id(&stage[name]).unwrap() as usize);
            (index, count, stage["after"].as_str().map(String::from))
        })),
    }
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
        Call::Near(key, sense, items) => {
            let items =
                items.into_iter().map(|(id, distance)| json!({"id": id, "distance": distance}));
            json!({"call": "see", "agent": key, "sense": sense, "items": Json::from_iter(items)})
        }
        Call::EmitBy(key, event, amount, source) => {
            json!({"call": "emit", "agent": key, "event": event, "amount": amount, "by": source})
        }
        Call::SetLevel(key, name, item, level) => {
            json!({"call": "set", "agent": key, "name": name, "item": item, "value": level})
        }
        Call::Forget(sense, item) => json!({"call": "forget", "sense": sense, "item": item}),
        Call::Tick(seconds) => json!({"call": "advance", "seconds": seconds}),
        Call::Ask(question) => question_as_json(&question),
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
        Given::Nothing => Value::Nothing,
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
        Given::Nothing => Json::Null,
    }
}
