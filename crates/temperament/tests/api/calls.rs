//! Calls as JSON lines.

use serde_json::{Value as Json, json};
use temperament::calls::{Answer, Call, Lines};
use temperament::{Seed, World, compile_text};

const PROGRAM: &str = "
    enum Place { home, forge, inf }
    input health: 0..100 = 100
    input place: Place
    input position: point
    world alarm: bool
    sense enemies { distance: 0.. = 50, threat = 1 }
    event bitten
    action rest, attack(enemies), shout(Place, point)
    archetype Wolf {
      tank fear { leak 1 per s }
      rain {
        | event  | fear |
        | bitten |  50% |
      }
      let calm = since(bitten)
      let total = sum(e.distance * e.threat for e in enemies)
      motive attack for e in enemies { term 1 / e.distance }
      decide first { attack, fallback rest }
      motive shout { when alarm, do shout(place, position) }
      decide first speech { shout }
    }
    archetype Cub { decide first { rest } }";

struct Driver(World);

impl Driver {
    fn new() -> Driver {
        let mut driver = Driver(World::new(&compile_text("wolf.npc", PROGRAM).unwrap(), Seed(0)));
        driver.done(json!({"call": "spawn", "agent": 1, "archetype": "Wolf"}));
        driver
    }

    fn line(&mut self, line: &str) -> Json {
        let answer = Call::parse(line.as_bytes())
            .and_then(|call| temperament::driving::apply(&call, &mut self.0));
        serde_json::from_str(&Answer::line(&answer)).unwrap()
    }

    fn call(&mut self, call: Json) -> Json {
        self.line(&call.to_string())
    }

    fn done(&mut self, call: Json) {
        assert_eq!(self.call(call), json!({"ok": true}));
    }

    fn get(&mut self, name: &str) -> Json {
        self.call(json!({"call": "get", "agent": 1, "name": name}))["value"].take()
    }

    fn decide(&mut self) -> Json {
        self.call(json!({"call": "decide", "agent": 1}))
    }
}

#[test]
fn values_of_every_type_come_back() {
    let mut driver = Driver::new();
    for (name, value) in [
        ("health", json!(30.5)),
        ("place", json!("forge")),
        ("place", json!("inf")),
        ("position", json!([1.0, 2.0])),
        ("position", json!([1.0, 2.0, 3.0])),
    ] {
        driver.done(json!({"call": "set", "agent": 1, "name": name, "value": value}));
        assert_eq!(driver.get(name), value);
    }
    for (name, value) in [("alarm", json!(true)), ("time", json!(3600.0)), ("day", json!(2.0))] {
        driver.done(json!({"call": "set", "name": name, "value": value}));
        assert_eq!(driver.call(json!({"call": "get", "name": name}))["value"], value);
        assert_eq!(driver.get(name), value);
    }
    assert_eq!(driver.get("calm"), "inf");
}

#[test]
fn a_time_of_day_is_written_as_in_a_file() {
    let mut driver = Driver::new();
    let set = |time: &str| json!({"call": "set", "name": "time", "value": time});
    for (time, seconds) in [("08:00", 8 * 3600), ("7:05", 25_500), ("16:25:30", 59_130)] {
        driver.done(set(time));
        assert_eq!(driver.get("time"), f64::from(seconds));
    }
    for time in ["25:00", "08:60", "8:5", "8:00 pm", "+8:00", ":30", "1:00:00:00"] {
        assert!(driver.call(set(time))["error"].to_string().contains("time of day"), "{time}");
    }
}

#[test]
fn events_rain_and_time_passes_for_all_or_for_one() {
    let mut driver = Driver::new();
    driver.done(json!({"call": "emit", "agent": 1, "event": "bitten"}));
    driver.done(json!({"call": "emit", "agent": 1, "event": "bitten", "amount": 20}));
    driver.done(json!({"call": "advance", "seconds": 0.5}));
    driver.done(json!({"call": "advance", "agent": 1, "seconds": 2}));
    assert_eq!(driver.get("fear"), 50.0 + 10.0 - 2.5);
    assert_eq!(driver.get("time"), 0.5);
}

#[test]
fn each_item_takes_the_default_of_what_it_leaves_out() {
    let mut driver = Driver::new();
    let items = json!([{"id": 1, "distance": 3}, {"id": 2, "threat": 4}, {"id": 3}]);
    driver.done(json!({"call": "see", "agent": 1, "sense": "enemies", "items": items}));
    assert_eq!(driver.get("total"), 3.0 * 1.0 + 50.0 * 4.0 + 50.0 * 1.0);
}

#[test]
fn tickets_count_choices_and_a_stale_one_is_ignored() {
    let mut driver = Driver::new();
    assert_eq!(driver.decide()["ticket"], 1);
    let items = json!([{"id": 7, "distance": 4}]);
    driver.done(json!({"call": "see", "agent": 1, "sense": "enemies", "items": items}));
    let expected = json!({"ok": true, "steps": [{"action": "attack", "args": [7]}],
        "score": 0.25, "changed": true, "ticket": 2, "ended": [1]});
    assert_eq!(driver.decide(), expected);

    driver.done(json!({"call": "finish", "agent": 1, "ticket": 1}));
    assert_eq!(driver.decide()["changed"], false);
    driver.done(json!({"call": "finish", "agent": 1, "ticket": 2}));
    assert_eq!(driver.decide()["ticket"], 3);
    driver.done(json!({"call": "fail", "agent": 1}));
    assert_eq!(driver.decide()["steps"][0]["action"], "rest");
}

#[test]
fn the_current_choice_and_its_age_outlast_a_save() {
    let mut driver = Driver::new();
    let current = json!({"call": "current", "agent": 1});
    assert_eq!(driver.call(current.clone()), json!({"ok": true, "choice": null}));
    let items = json!([{"id": 7, "distance": 4}]);
    driver.done(json!({"call": "see", "agent": 1, "sense": "enemies", "items": items}));
    driver.done(json!({"call": "advance", "seconds": 1}));
    driver.decide();
    driver.done(json!({"call": "advance", "seconds": 2.5}));

    let mut later = Driver::new();
    later.0.load(&driver.0.save()).unwrap();
    let expected = json!({"steps": [{"action": "attack", "args": [7]}], "score": 0.25,
        "ticket": 1, "motive": "attack", "age": 2.5});
    assert_eq!(later.call(current)["choice"], expected);
}

#[test]
fn a_crowd_answers_by_rising_key_and_large_numbers_are_strings() {
    let mut driver = Driver::new();
    let (large, exact) = (u64::MAX.to_string(), 1u64 << 53);
    for (agent, archetype) in [(json!(large), "Wolf"), (json!(exact), "Wolf"), (json!(0.0), "Cub")]
    {
        driver.done(json!({"call": "spawn", "agent": agent, "archetype": archetype}));
    }
    let items = json!([{"id": large, "distance": 1}]);
    driver.done(json!({"call": "see", "agent": large, "sense": "enemies", "items": items}));
    let agents = |answer: &Json| -> Json {
        answer["decisions"].as_array().unwrap().iter().map(|it| it["agent"].clone()).collect()
    };
    let all = driver.call(json!({"call": "decide_all"}));
    assert_eq!(agents(&all), json!([0, 1, exact, large]));
    assert_eq!(all["decisions"][3]["steps"][0]["args"], json!([large]));

    driver.done(json!({"call": "despawn", "agent": exact}));
    let speakers = driver.call(json!({"call": "decide_all", "entry": "speech"}));
    assert_eq!(agents(&speakers), json!([1, large]));
    assert_eq!(speakers["decisions"][0]["ticket"], Json::Null);
}

#[test]
fn some_agents_decide_and_the_others_do_not() {
    let mut driver = Driver::new();
    for agent in [2, 3] {
        driver.done(json!({"call": "spawn", "agent": agent, "archetype": "Cub"}));
    }
    assert_eq!(driver.call(json!({"call": "decide_some", "agents": [1, 9]}))["ok"], false);
    let some = driver.call(json!({"call": "decide_some", "agents": [3, 2, 3]}));
    let agents: Json =
        some["decisions"].as_array().unwrap().iter().map(|it| it["agent"].clone()).collect();
    assert_eq!(agents, json!([2, 3]));
    assert_eq!(driver.decide()["changed"], true);
}

#[test]
fn an_explanation_and_faults_are_data() {
    let mut driver = Driver::new();
    driver.done(json!({"call": "set", "name": "alarm", "value": true}));
    let spoken =
        driver.call(json!({"call": "decide", "agent": 1, "entry": "speech", "explain": true}));
    assert_eq!(spoken["steps"], json!([{"action": "shout", "args": ["home", [0.0, 0.0]]}]));
    assert_eq!(spoken["explanation"]["archetype"], "Wolf");

    let items = json!([{"id": 7, "distance": 0}]);
    driver.done(json!({"call": "see", "agent": 1, "sense": "enemies", "items": items}));
    driver.decide();
    let faults = driver.call(json!({"call": "faults"}))["faults"].take();
    assert_eq!((&faults[0]["file"], &faults[0]["line"]), (&json!("wolf.npc"), &json!(18)));
    assert_eq!(faults[0]["count"], 1);
    assert_eq!(driver.call(json!({"call": "faults"})), json!({"ok": true, "faults": []}));
}

#[test]
fn a_bad_call_names_its_cause_and_changes_nothing() {
    let mut driver = Driver::new();
    let items = json!([{"id": 7, "distance": 4}]);
    driver.done(json!({"call": "see", "agent": 1, "sense": "enemies", "items": items}));
    driver.decide();
    let before = driver.0.save().to_ron();
    let see = |items| format!(r#"{{"call":"see","agent":1,"sense":"enemies","items":{items}}}"#);
    let spawn =
        |values| format!(r#"{{"call":"spawn","agent":2,"archetype":"Wolf","values":{values}}}"#);
    let set = |rest| format!(r#"{{"call":"set","agent":1,{rest}}}"#);
    for (line, cause) in [
        ("hello".into(), "JSON object"),
        (r#"["despawn", 1]"#.into(), "JSON object"),
        (r#"{"call": "despawn", "agent": 1"#.into(), "not JSON"),
        (r#"{"call": "despawn", "agent": 1} {}"#.into(), "not JSON"),
        (r#"{"agent": 1}"#.into(), "`call`"),
        (r#"{"call": "spwan"}"#.into(), "unknown call `spwan`"),
        (r#"{"call": "despawn"}"#.into(), "`agent`"),
        (r#"{"call": "despawn", "agent": 1, "agent": 2}"#.into(), "duplicate"),
        (r#"{"call": "despawn", "agent": -1}"#.into(), "whole number"),
        (r#"{"call": "despawn", "agent": 1.5}"#.into(), "whole number"),
        (r#"{"call": "spawn", "agent": 2, "archetype": 5}"#.into(), "in `archetype`: invalid type"),
        (r#"{"call": "despawn", "agent": 9}"#.into(), "9"),
        (r#"{"call": "faults", "agent": 1}"#.into(), "unknown field `agent`"),
        (r#"{"call": "finish", "agent": 1, "tiket": 5}"#.into(), "unknown field `tiket`"),
        (r#"{"call": "finish", "agent": 1, "ticket": 1, "entry": "x"}"#.into(), "`x`"),
        (r#"{"call": "spawn", "agent": 1, "archetype": "Cub"}"#.into(), "1"),
        (spawn(r#"{"health":1,"health":2}"#), "`health` is given twice"),
        (spawn(r#"{"helth":1}"#), "helth"),
        (r#"{"call": "advance", "seconds": -1}"#.into(), "-1"),
        (r#"{"call": "advance", "seconds": "nan"}"#.into(), "NaN"),
        (r#"{"call": "advance", "seconds": "soon"}"#.into(), "expected a number"),
        (r#"{"call": "set", "name": "health", "value": 1}"#.into(), "health"),
        (r#"{"call": "load", "path": "no-such-save.ron"}"#.into(), "doesn't exist"),
        (set(r#""name":"helth","value":1"#), "helth"),
        (set(r#""name":"health","value":true"#), "health"),
        (set(r#""name":"health","value":"-inf""#), "health"),
        (set(r#""name":"health","value":"3.5""#), "write 3.5 without its quotes"),
        (set(r#""name":"health","value":null"#), "takes a number, not nothing"),
        (set(r#""name":"place","value":"tavern""#), "tavern"),
        (set(r#""name":"position","value":[1]"#), "2 or 3"),
        (set(r#""name":"time","value":1"#), "leave out"),
        (see(r#"[{"id":1},{"id":1}]"#), "1"),
        (see(r#"[{"distance":1}]"#), "`id`"),
        (see(r#"[{"id":1,"threat":1,"threat":2}]"#), "twice"),
        (see(r#"[{"id":1},{"id":2,"distence":1}]"#), "distence"),
        (see(r#"[{"id":1},{"id":2,"distance":true}]"#), "distance"),
        (see(&"[".repeat(100_000)), "recursion limit"),
    ] {
        let answer = driver.line(&line);
        assert!(answer["ok"] == false && answer["error"].to_string().contains(cause), "{answer}");
        assert_eq!(driver.0.save().to_ron(), before, "{line}");
    }
}

#[test]
fn a_call_is_written_as_it_is_read() {
    for line in [
        r#"{"call":"set","name":"alarm","value":true}"#,
        r#"{"call":"set","agent":"9007199254740993","name":"position","value":[0.1,"-inf"]}"#,
        r#"{"call":"see","agent":1,"sense":"enemies","items":[{"id":7,"place":"home"}]}"#,
        r#"{"call":"emit","agent":1,"event":"bitten","amount":0.30000000000000004}"#,
        r#"{"call":"decide","agent":1}"#,
        r#"{"call":"fail","agent":1,"ticket":3}"#,
        r#"{"call":"reload"}"#,
    ] {
        assert_eq!(serde_json::to_string(&Call::parse(line.as_bytes()).unwrap()).unwrap(), line);
    }
}

#[test]
fn a_line_over_the_limit_is_refused_and_the_next_is_read() {
    let call = r#"{"call": "faults"}"#;
    let padded = |length: usize| call.to_owned() + &" ".repeat(length - call.len());
    let limit = 16 << 20;
    let text =
        format!("{}\r\n\n{}\n{}\n{call}", padded(limit), padded(limit + 1), padded(limit + 9));
    let lines: Vec<_> = Lines::new(text.as_bytes()).map(Result::unwrap).collect();
    let summary: Vec<_> =
        lines.iter().map(|it| (it.number, it.call.is_ok(), it.terminated)).collect();
    assert_eq!(summary, [(1, true, true), (3, false, true), (4, false, true), (5, true, false)]);
    assert!(lines[1].call.as_ref().unwrap_err().error.contains("16 MiB"));
}
