//! Items, messages, claims and jobs, as calls and in recordings.

use std::fs;
use std::path::Path;

use serde_json::{Value as Json, json};
use temperament::calls::{Answer, Call};
use temperament::recording::verify;
use temperament::{Entry, Key, Recorder, Seed, Value, World, compile_text};

const RING: &str = "\
sense people { distance: 0.. }
event taunted(people)
action taunt(people), shout(people), glare(people), sulk
archetype Heckler {
  trait nerve = 0
  memory rival: people
  tank grudge for p in people { range 0..1000, halflife 1s }
  rain {
    | event   | grudge |
    | taunted |    10% |
  }
  on taunted(p) { set rival = p }
  on taunted(p) { when amount > 60, emit taunted 20 to p }
  motive taunt for p in people {
    term 1 + p.grudge
    stage taunt(p) { lasts 1s, emit taunted to p }
    stage shout(p) { emit taunted 50 to p }
  }
  motive glare { do glare(rival) }
  decide first { taunt, glare, sulk }
}
";

fn world() -> World {
    World::new(&compile_text("ring.npc", RING).unwrap(), Seed(7))
}

fn ask(world: &mut World, call: Json) -> Json {
    let answer = Call::parse(call.to_string().as_bytes()).and_then(|call| call.apply(world));
    serde_json::from_str(&Answer::line(&answer)).unwrap()
}

#[test]
fn an_item_memory_takes_an_id_in_every_form_and_a_number_stays_a_number() {
    let mut world = world();
    let values = json!({"rival": 9, "nerve": u64::MAX});
    ask(&mut world, json!({"call": "spawn", "agent": 1, "archetype": "Heckler", "values": values}));
    let get =
        |world: &mut World, name| ask(world, json!({"call": "get", "agent": 1, "name": name}));
    assert_eq!(get(&mut world, "rival")["value"], 9);
    assert_eq!(get(&mut world, "nerve")["value"], u64::MAX as f64);
    let large = (u64::MAX - 1).to_string();
    let forms = [
        (json!(7), json!(7)),
        (json!(null), json!(null)),
        (json!(8.0), json!(8)),
        (json!("6"), json!(6)),
        (json!(u64::MAX - 1), json!(large)),
        (json!(large), json!(large)),
    ];
    for (given, read) in forms {
        ask(&mut world, json!({"call": "set", "agent": 1, "name": "rival", "value": given}));
        assert_eq!(get(&mut world, "rival"), json!({"ok": true, "value": read}));
    }
}

#[test]
fn mistakes_are_named_and_change_nothing() {
    let mut world = world();
    world.spawn("Heckler", Key(1)).unwrap();
    let before = world.save();
    let set = |name, value| json!({"call": "set", "agent": 1, "name": name, "value": value});
    let mistakes = [
        (set("rival", json!(1.5)), "`rival` holds an item"),
        (set("rival", json!(-1)), "`rival` holds an item"),
        (set("nerve", json!(null)), "`nerve`"),
        (set("grudge", json!(3)), "`grudge`"),
        (json!({"call": "get", "agent": 1, "name": "grudge"}), "`grudge`"),
        (json!({"call": "get", "agent": 1, "name": "nerve", "item": 2}), "`nerve`"),
        (json!({"call": "get", "name": "grudge", "item": 2}), "needs \"agent\""),
        (
            json!({"call": "set", "agent": 1, "name": "grudge", "item": 2, "value": true}),
            "a number",
        ),
        (json!({"call": "emit", "agent": 1, "event": "taunted", "by": -2}), "in `by`"),
        (json!({"call": "forget", "sense": "peeple", "item": 2}), "`peeple`"),
        (json!({"call": "claims", "sense": "people"}), "\"sense\" and \"item\""),
        (json!({"call": "claims"}), "\"sense\" and \"item\""),
    ];
    for (call, words) in mistakes {
        let answer = ask(&mut world, call.clone());
        assert!(answer["error"].as_str().is_some_and(|it| it.contains(words)), "{call}: {answer}");
    }
    assert_eq!(world.save(), before);
}

#[test]
fn a_fault_has_its_cause() {
    let mut world = world();
    world.spawn("Heckler", Key(1)).unwrap();
    ask(&mut world, json!({"call": "decide", "agent": 1}));
    assert_eq!(ask(&mut world, json!({"call": "faults"}))["faults"][0]["cause"], "nothing");
}

/// Each agent sees the next two. Parts send messages both before and after their step.
fn play(
    world: &mut World,
    recorder: &mut Recorder,
    crowd: u64,
    frames: u64,
) -> temperament::Result<()> {
    let people = world.sense("people")?;
    let (taunted, grudge, rival) =
        (world.event("taunted")?, world.var("grudge")?, world.var("rival")?);
    for key in 0..crowd {
        let agent = world.spawn("Heckler", Key(key))?;
        world.see(
            agent,
            people,
            &[],
            [1, 2].map(|step| ((key + step) % crowd, [Value::Nothing; 0])),
        )?;
    }
    let mut tickets = Vec::new();
    for frame in 0..frames {
        let first = world.agent(Key(0))?;
        world.set(
            first,
            rival,
            if frame % 2 == 0 { Value::Item(u64::MAX) } else { Value::Nothing },
        )?;
        let ending = std::mem::take(&mut tickets);
        for mut part in world.split(3, 0.5)? {
            let agents: Vec<_> = part.agents().collect();
            for (agent, ticket) in ending.iter().filter(|(agent, _)| agents.contains(agent)) {
                part.finish(*agent, *ticket)?;
            }
            part.emit_by(agents[0], taunted, 30.0, frame)?;
            part.set_level(agents[0], grudge, u64::MAX - frame, 5.0)?;
            let made = part.decide_all(Entry::DEFAULT)?.iter();
            let due = made.filter(|it| (it.agent().key().0 + frame).is_multiple_of(3));
            tickets.extend(due.filter_map(|it| Some((it.agent(), it.ticket()?))));
        }
        if frame % 4 == 3 {
            world.forget(people, frame)?;
        }
        recorder.record(world).unwrap();
    }
    Ok(())
}

#[test]
fn a_split_world_with_messages_replays_from_its_start_and_from_a_checkpoint() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ring.jsonl");
    for budget in [usize::MAX, 0] {
        let mut world = world();
        let mut recorder = Recorder::buffered(&mut world, budget);
        play(&mut world, &mut recorder, 140, if budget == 0 { 24 } else { 6 }).unwrap();
        recorder.save(&mut world, &path).unwrap();
        let text = crate::packing::unpacked(&path);
        assert_eq!(text.contains("restore_agent"), budget == 0);
        assert_eq!(verify(&path), Ok(text.matches("\"result\"").count() as u64));

        // A split world's step is not a plain one.
        fs::write(&path, text.replace(",\"undelivered\":true", "")).unwrap();
        let plain = verify(&path);
        assert!(
            budget == 0 || plain.as_ref().is_err_and(|it| it.contains("replayed")),
            "{plain:?}"
        );
    }
}

/// With `UPDATE_FIXTURES=1`, it is written again. That is only for a version that isn't released.
#[test]
fn a_recording_of_format_version_2_still_replays() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/recording-2.jsonl");
    if std::env::var_os("UPDATE_FIXTURES").is_some() {
        let mut world = world();
        let mut recorder = Recorder::to_file(&mut world, &fixture).unwrap();
        play(&mut world, &mut recorder, 4, 100).unwrap();
    }
    let text = fs::read_to_string(&fixture).unwrap();
    for gained in ["\"version\":2", "\"by\"", "\"item\"", "null", "forget", "undelivered", "packed"]
    {
        assert!(text.contains(gained), "{gained}");
    }
    assert_eq!(verify(&fixture), Ok(4 * 100));
}
