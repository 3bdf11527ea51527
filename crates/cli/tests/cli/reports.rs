//! `run --html` and `run --csv`. What a browser makes of the page is tested in `.ci/checks/page`.

use serde_json::{Value as Json, json};

use crate::folder::{Folder, WOLF};

const FLICKER: &str = "\
action tick, tock, rest
archetype Clock {
  tank wear { fill 1 per h }
  motive tick { when not doing(tick) and wear < 5 }
  motive tock { when wear < 5 }
  decide first { tick, tock, rest }
}
";

/// The data of a test's page.
fn page(source: &str) -> (Json, usize) {
    let folder = Folder::with(&[("a.npc", source)]);
    folder.run("run a.npc --html a.html").exits(0).says(&["The test passed.", "Wrote a.html"]);
    data(&folder)
}

/// What `a.html` embeds, and its size.
fn data(folder: &Folder) -> (Json, usize) {
    let page = folder.read("a.html");
    let data = page.split_once(r#"id="data">"#).unwrap().1.split_once("</script>").unwrap().0;
    (serde_json::from_str(data).unwrap(), page.len())
}

/// The page and the CSV of a game of `FLICKER`.
fn replayed(calls: &[Json]) -> Folder {
    let folder = Folder::with(&[("a.npc", FLICKER)]);
    let mut game = folder.start("drive a.npc --record game.jsonl");
    calls.iter().for_each(|call| assert_eq!(game.call(call.clone())["ok"], true, "{call}"));
    assert_eq!(game.end(), 0);
    folder.run("replay a.npc game.jsonl --html a.html --csv a.csv").exits(0);
    folder
}

#[test]
fn the_csv_has_a_row_for_each_call_with_the_state_after_it() {
    let source = "\
event bitten
action flee, wander
archetype Wolf {
  tank fear { leak 2 per s }
  window night { from 20:00, to 06:00, peak 3 }
  rain {
    | event  | fear |
    | bitten |  70% |
  }
  motive flee { when fear > 55, factor night, term fear }
  decide best { flee, wander }
}
test \"=1+1\" { spawn Wolf, emit bitten, run 20s every 10s, set time = 12:00 }
";
    let folder = Folder::with(&[("a.npc", source)]);
    folder.run("run a.npc --csv a.csv").exits(0).says(&["Wrote a.csv"]);
    let expected = "\u{feff}\
elapsed,day,time,agent,archetype,call,entry,detail,changed,score,\
tank:fear,score:main.flee,score:main.wander,window:night
0,0,00:00:00,1,Wolf,spawn,,,,,0,,,3
0,0,00:00:00,1,Wolf,emit,,bitten,,,70,,,3
0,0,00:00:00,1,Wolf,decide,main,flee,1,210,70,210,1,3
10,0,00:00:10,1,Wolf,decide,main,wander,1,1,50,,1,3
20,0,00:00:20,1,Wolf,advance,,,,,30,,,3
20,0,12:00:00,1,Wolf,set,,time = 12:00,,,30,,,0
";
    assert_eq!(folder.read("a.csv"), expected);
    folder.run("run a.npc --csv a.csv").exits(0);
}

#[test]
fn a_report_never_replaces_a_source_or_a_rain_table() {
    let rain = "event,fear\nbitten,70%\n";
    let folder = Folder::with(&[("wolf.npc", WOLF), ("rain.csv", rain)]);
    folder.run("run --html wolf.npc").refuses("names the report to write");
    folder.run("run wolf.npc --csv rain.csv").refuses("something other than");
    assert_eq!((folder.read("wolf.npc").as_str(), folder.read("rain.csv").as_str()), (WOLF, rain));

    for (flags, cause) in [("--html no/a.html", "doesn't exist"), ("--html a --csv a", "both")] {
        let ran = folder.run(&format!("run wolf.npc {flags}"));
        assert!(ran.status == 2 && ran.err.contains(cause), "{ran:?}");
    }
}

#[test]
fn one_long_step_is_drawn_and_totalled_by_its_exact_curve() {
    let source = "\
archetype Ox {
  tank hunger { start 10, fill 20 per h }
  tank fear { start 64, halflife 1h }
}
test \"a day\" { spawn Ox, wait 10h }
";
    let (data, _) = page(source);
    let tanks = &data["agents"][0]["tanks"];
    assert_eq!(tanks[0]["atCap"], json!(36_000 - 90 * 3600 / 20));
    let line: Vec<f64> = serde_json::from_value(tanks[1]["line"].clone()).unwrap();
    assert!(line.len() > 100);
    for point in line.chunks(2) {
        assert!((point[1] - 64.0 * 0.5_f64.powf(point[0] / 3600.0)).abs() < 1e-3, "{point:?}");
    }
}

#[test]
fn a_motive_counts_as_chosen_even_if_only_the_path_changed() {
    let source = "\
input mood
action wander
archetype Cat {
  motive sulk { when mood == 1, do roam }
  motive rage { when mood == 2, do roam }
  motive idle { do roam }
  first roam { wander }
  decide first { sulk, rage, idle }
}
test \"moods\" { spawn Cat, decide, set mood = 1, decide }
";
    let agent = &page(source).0["agents"][0];
    assert_eq!(agent["entries"][0]["switches"], 1);
    let never: Vec<_> = agent["neverChosen"].as_array().unwrap().iter().map(|it| &it[0]).collect();
    assert_eq!(never, ["rage"]);
}

#[test]
fn more_choices_than_fit_are_merged_and_still_add_up() {
    // 5h of a change every half second, and then 1h of rest.
    let (data, bytes) = page(&format!("{FLICKER}test \"t\" {{ spawn Clock, run 6h every 500ms }}"));
    let entry = &data["agents"][0]["entries"][0];
    let spans = entry["spans"].as_array().unwrap();
    let total = |column: usize| spans.iter().map(|it| it[column].as_f64().unwrap()).sum::<f64>();
    // Rounding may leave the tank a hair under 5 for one more step.
    let switches = entry["switches"].as_f64().unwrap();
    assert!((36_001.0..=36_002.0).contains(&switches), "{switches}");
    assert_eq!((total(7), total(3)), (switches, 6.0 * 3600.0));
    assert!(spans.len() < 4_100 && bytes < 4_000_000, "{} spans, {bytes} bytes", spans.len());
    assert_eq!(spans.last().unwrap()[7], 1, "the long rest stays whole");
}

#[test]
fn agents_beyond_the_last_tab_are_counted() {
    let source = format!("{FLICKER}test \"t\" {{ repeat 30 {{ spawn Clock, decide }} }}");
    let folder = Folder::with(&[("a.npc", &source)]);
    folder.run("run a.npc --html a.html").exits(0);
    assert_eq!(data(&folder).0["agents"].as_array().unwrap().len(), 16);
    let remark = "leaves out 14 agents: 17, 18, 19, 20, 21, 22, 23, 24, and 6 more.";
    assert!(folder.read("a.html").contains(remark));
}

#[test]
fn an_agent_that_a_load_removes_is_marked_and_its_time_away_is_not_counted() {
    let spawn = json!({ "call": "spawn", "agent": 1, "archetype": "Clock" });
    let decide = json!({ "call": "decide", "agent": 1 });
    let advance = |seconds: u32| json!({ "call": "advance", "seconds": seconds });
    let folder = replayed(&[
        json!({ "call": "save", "path": "empty.ron" }),
        spawn.clone(),
        decide.clone(),
        advance(2),
        json!({ "call": "load", "path": "empty.ron" }),
        advance(10),
        spawn,
        decide,
        advance(3),
        json!({ "call": "despawn", "agent": 1 }),
    ]);
    let data = data(&folder).0;
    let [agent] = data["agents"].as_array().unwrap().as_slice() else { panic!("one tab") };
    assert_eq!((&agent["to"], &agent["seconds"]), (&json!(15), &json!(5)));
    let lane = &agent["lanes"][0];
    let mark = |mark: &Json| json!([mark[0], data["texts"][mark[3].as_u64().unwrap() as usize]]);
    let marks: Json = lane["marks"].as_array().unwrap().iter().map(mark).collect();
    assert_eq!(lane["name"], "despawn");
    assert_eq!(marks, json!([[2, "removed by a load"], [15, "despawn"]]));
    let csv = folder.read("a.csv");
    assert!(csv.contains(",1,Clock,load,") && csv.contains(",1,Clock,remark,,despawns,"), "{csv}");
}

#[test]
fn a_failure_has_its_state_even_where_nothing_is_decided() {
    let source = "\
archetype Ox { tank hunger { fill 1 per s } }
test \"t\" { spawn Ox, repeat 5 { wait 2s, expect hunger < 5 } }
";
    let folder = Folder::with(&[("a.npc", source)]);
    folder.run("run a.npc --html a.html").exits(1);
    let state = &data(&folder).0["agents"][0]["failure"]["state"];
    assert_eq!((&state[0][1], &state[2][4][0][1]), (&json!(6), &json!(6)));
    assert!(folder.read("a.html").contains("After 6s, round 3, `expect hunger"));
}
