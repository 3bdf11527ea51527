//! `temperament replay`, on recordings of real games.

use std::fs::File;

use serde_json::json;
use temperament::{Key, Point, Recorder, Seed, Value, World, compile_text};

use crate::folder::{Folder, Ran, WOLF};

/// Has all that a test can't set: dice, inertia, holds, cooldowns, retries and `since`.
const GUARD: &str = "
enum Place { gate, yard }
enum Post { gate, tower }
input place: Place
world alarm: bool
sense thieves { position: point, armed: bool }
event shout
action chase(thieves, point), search, rest, pace, report(Place)

archetype Guard {
  trait nerve: 0..100 = 30..70
  memory spot: point
  tank anger { halflife 3s }
  window night { from 20:00, to 06:00 }
  rain {
    | event | anger |
    | shout |   45% |
  }
  motive chase for t in thieves {
    when not t.armed or anger > nerve
    term 30 / (1 + distance(t.position, spot))
    do chase(t, t.position)
    remember spot = t.position
    retry 2s
  }
  motive search { when since(shout) < 2s, term anger, hold 1s, cooldown 3s }
  motive rest { factor night, when not alarm }
  motive report { do report(place) }
  motive idle { term 4, do chores }
  ratio chores { rest : pace : report = 2 : 1 : 1 }
  decide best { chase, search, idle, inertia 50% }
}
";

/// Half-second frames of two guards.
fn guards(frames: u64) -> Result<Folder, Box<dyn std::error::Error>> {
    let folder = Folder::with(&[("guard.npc", GUARD)]);
    let mut world = World::new(&compile_text("guard.npc", GUARD)?, Seed(11));
    let mut recorder = Recorder::to_file(&mut world, folder.path("game.jsonl"))?;
    let agents = [world.spawn("Guard", Key(40))?, world.spawn("Guard", Key(41))?];
    let thieves = world.sense("thieves")?;
    let fields = [world.field(thieves, "position")?, world.field(thieves, "armed")?];
    world.set_time(20.0 * 3600.0 - 7.3)?;
    for frame in 0..frames {
        world.set_world(world.var("alarm")?, frame % 7 == 0)?;
        for agent in agents {
            let thief = |id: u64| {
                let position = Point::new((frame * id % 11) as f64 / 3.0, 1.0);
                (u64::MAX - id, [Value::Point(position), Value::Bool(id == 2)])
            };
            world.see(agent, thieves, &fields, (1..=frame / 3 % 4).map(thief))?;
            world.set(
                agent,
                world.var("place")?,
                world.variant(["gate", "yard"][frame as usize / 4 % 2])?,
            )?;
            if frame % 8 == 1 {
                world.emit(agent, world.event("shout")?)?;
            }
            let ticket = world.decide(agent)?.ticket();
            if let (Some(ticket), 5) = (ticket, frame % 6) {
                world.fail(agent, ticket)?;
            }
        }
        world.advance(0.5)?;
        recorder.record(&mut world)?;
    }
    Ok(folder)
}

/// A wolf is bitten at 1s and decides each second until 19s. With `edit`, that is reloaded at 5s.
pub fn wolf_game(edit: Option<&str>) -> Folder {
    let folder = Folder::with(&[("wolf.npc", WOLF)]);
    let mut world = World::new(&compile_text("wolf.npc", WOLF).unwrap(), Seed(0));
    let recorder = Recorder::to_file(&mut world, folder.path("game.jsonl")).unwrap();
    let wolf = world.spawn("Wolf", Key(3)).unwrap();
    for second in 0..20 {
        match (second, edit) {
            (1, _) => world.emit(wolf, world.event("bitten").unwrap()).unwrap(),
            (5, Some(edit)) => _ = world.reload(&compile_text("wolf.npc", edit).unwrap()),
            _ => {}
        }
        world.decide(wolf).unwrap();
        world.advance(1.0).unwrap();
    }
    recorder.stop(&mut world).unwrap();
    folder
}

#[test]
fn it_checks_every_decision_and_explains_any() {
    // Fear is 70 at 1s and leaks 2 a second, so it is above 50 for ten decisions.
    let folder = wolf_game(None);
    let replay = |flags| folder.run(&format!("replay wolf.npc game.jsonl {flags}"));
    replay("").exits(0).says(&["0s to 20s", "All 20 decisions match", "Wolf", "flee 50%"]);
    replay("--agent 3").exits(0).says(&["1s  ! bitten", "1s  ▶ flee", "11s  ▶ wander", "fear 50"]);
    replay("--agent 3 --at 11.5").exits(0).says(&[
        "at 11s",
        "fear = 50",
        "+70 from bitten 10s ago",
    ]);
    replay("--agent 3 --line 9").exits(0).says(&["at 1s", "chooses flee"]);
    replay("--agent 4").refuses("these do: 3");
    replay("--agent 3 --line 2").refuses("no decision in its default entry by then");
    replay("--agent 3 --at soon").refuses("such as 12.5s");
    replay("--html a.html --csv a.csv").exits(0);
    assert!(folder.read("a.html").contains("bitten") && folder.read("a.csv").contains("flee"));
}

#[test]
fn a_reload_replays_whichever_program_the_file_is() {
    let edit = WOLF.replace("fear > 50", "fear > 65");
    let folder = wolf_game(Some(&edit));
    let replay = || folder.run("replay wolf.npc game.jsonl").exits(0);
    replay().says(&["1 reload", "All 20 decisions match", "from 0s to 5s", "flee 20%"]);
    folder.write("wolf.npc", format!("// Moved down a line.\n{edit}"));
    replay().says(&["All 20 decisions match", "from 5s to 20s"]);
    folder.run("replay wolf.npc game.jsonl --agent 3 --at 6s").says(&["fear > 65", "wolf.npc:11"]);
}

#[test]
fn it_says_when_the_file_is_not_what_the_game_ran() {
    let folder = wolf_game(None);
    folder.write("wolf.npc", WOLF.replace("fear > 50", "fear > 60"));
    let ran = folder.run("replay wolf.npc game.jsonl").exits(1);
    ran.says(&["All 20", "not a program that the game ran", "changed motive `flee`", "5 of 20"]);
    let ran = folder.run("replay wolf.npc game.jsonl --agent 3 --at 8s").exits(0);
    ran.says(&["chooses flee", "as they were then"]);

    let test = folder.run("replay wolf.npc game.jsonl --agent 3 --at 8s --as-test").exits(0);
    let test = test.says(&["another program", "set fear = 56", "// expect choice flee"]).out;
    folder.write("wolf.npc", folder.read("wolf.npc") + &test);
    folder.run("test").exits(0).says(&["2 passed"]);

    folder.write("wolf.npc", WOLF.replace("when fear", "when feer"));
    let ran = folder.run("replay wolf.npc game.jsonl --agent 3 --at 8s --as-test");
    assert!(ran.status == 1 && ran.out.is_empty() && ran.err.contains("feer"), "{ran:?}");
}

#[test]
fn every_moment_makes_a_test_that_passes() {
    let folder = guards(18).unwrap();
    let moments = (0..18).map(|frame| {
        let line =
            format!("replay guard.npc game.jsonl --agent 41 --at {} --as-test", frame as f64 / 2.0);
        folder.run(&line).exits(0).out
    });
    let tests: String = moments.collect();
    assert_eq!(tests.matches("\n  expect choice ").count(), 18, "{tests}");
    for part in ["can't restore", "seed ", "emit shout 0", "\n  fail\n", "Place.yard", "chase(1844"]
    {
        assert!(tests.contains(part), "no {part:?} in {tests}");
    }
    folder.write("guard.npc", GUARD.to_owned() + &tests);
    folder.run("test").exits(0).says(&["18 passed, 0 failed"]);
}

/// The colony that every engine plays, for a few seconds: three agents want two beds, and one of
/// them is insulted.
fn colony() -> Result<Folder, Box<dyn std::error::Error>> {
    let text = include_str!("../../../../tests/engines/colony/game.npc");
    let folder = Folder::with(&[("colony.npc", text)]);
    let mut world = World::new(&compile_text("colony.npc", text)?, Seed(3));
    let recorder = Recorder::to_file(&mut world, folder.path("game.jsonl"))?;
    let (beds, people) = (world.sense("beds")?, world.sense("people")?);
    let mut agents = Vec::new();
    for key in [21, 22, 23] {
        let agent = world.spawn("Colonist", Key(key))?;
        let near = |id: u64| (id, [Value::Number(id as f64)]);
        world.see(agent, beds, &[world.field(beds, "distance")?], [7, 8].map(near))?;
        world.see(agent, people, &[world.field(people, "distance")?], [21, 22].map(near))?;
        agents.push(agent);
    }
    for second in 0..5 {
        if second == 1 {
            world.emit_by(agents[2], world.event("insulted")?, 80.0, 21)?;
        }
        for (agent, finishes_at) in agents.iter().zip([1, 2, 2]) {
            if let Some(ticket) = world.decide(*agent)?.ticket().filter(|_| second == finishes_at) {
                world.finish(*agent, ticket)?;
            }
        }
        world.advance(1.0)?;
    }
    recorder.stop(&mut world)?;
    Ok(folder)
}

#[test]
fn a_story_tells_of_sources_messages_and_stages() {
    let folder = colony().unwrap();
    let replay = |flags| folder.run(&format!("replay colony.npc game.jsonl {flags}")).exits(0);
    replay("--agent 23").says(&["1s  ! insulted 80 by 21", "sends insulted 60 to 21"]);
    replay("--agent 21").says(&[
        "walk(7) (sleep 1/4)",
        "lie_down (sleep 2/4; the last is over: the game finished it)",
        "3s  ! insulted 60 from 23",
    ]);
    // A game hour is 10 seconds.
    replay("--agent 21 --at 0.2gh").says(&["Agent 21 at 2s"]);
    replay("--agent 21 --at 00:19").says(&["Agent 21 at 3s"]);
}

#[test]
fn a_test_of_a_moment_has_the_levels_memories_and_claims_that_mattered() {
    let folder = colony().unwrap();
    let moments = [(23, 0), (23, 1), (23, 3), (22, 0), (21, 2)].map(|(key, second)| {
        folder
            .run(&format!("replay colony.npc game.jsonl --agent {key} --at {second} --as-test"))
            .exits(0)
            .out
    });
    let expected = ["idle", "insult(21)", "glare(21)", "walk(8)", "lie_down"];
    for (test, choice) in moments.iter().zip(expected) {
        assert!(test.contains(&format!("\n  expect choice {choice}\n")), "{test}");
        assert!(!test.contains("not for all the same reasons"), "{test}");
    }
    for part in
        ["as agent_21", "as agent_22", "set people(21).opinion = -40", "set rival = people(21)"]
    {
        assert!(moments[1].contains(part), "no {part:?} in {}", moments[1]);
    }
    folder.write("colony.npc", folder.read("colony.npc") + &moments.concat());
    folder.run("test").exits(0).says(&["5 passed, 0 failed"]);
}

#[test]
fn a_cut_is_replayed_and_damage_is_refused() {
    let folder = wolf_game(None);
    let whole = folder.read("game.jsonl");
    let replay = |text: &str| {
        folder.write("bad.jsonl", text);
        folder.run("replay wolf.npc bad.jsonl")
    };
    let (fourth, _) = whole.match_indices("\"result\"").nth(3).unwrap();
    replay(&whole[..fourth]).exits(0).says(&["All 3 decisions match", "cut off after line 12"]);
    replay(&whole.replacen("\"flee\",\"args", "\"howl\",\"args", 1)).exits(1).says(&[
        "1 of 20 decisions differ",
        "agent 3's at 1s",
        "recorded  howl",
        "replayed  flee",
    ]);
    replay(&whole.replacen("\"emit\"", "\"omit\"", 1)).refuses("damaged at line 8");
    replay(&whole.replacen("\"version\":2", "\"version\":3", 1)).refuses("newer release");
    folder.run("replay wolf.npc none.jsonl").refuses("doesn't exist");
}

#[test]
fn drive_takes_a_recording_and_makes_one() {
    let folder = guards(12).unwrap();
    let mut drive = folder.command("drive guard.npc --record again.jsonl");
    let ran: Ran =
        drive.stdin(File::open(folder.path("game.jsonl")).unwrap()).output().unwrap().into();
    let (calls, answers) = (folder.read("game.jsonl"), ran.exits(0).out);
    assert_eq!(calls.lines().count(), answers.lines().count());
    for (call, answer) in calls.lines().zip(answers.lines()) {
        let [call, mut answer] = [call, answer].map(|it| it.parse::<serde_json::Value>().unwrap());
        assert_eq!(answer.as_object_mut().unwrap().remove("ok"), Some(true.into()), "{answer}");
        assert!(call["result"].is_null() || call["result"] == answer, "{call} {answer}");
    }
    folder.run("replay guard.npc again.jsonl").exits(0).says(&["All 24 decisions match"]);
}

#[test]
fn plain_calls_under_a_header_run_on_the_file() {
    let calls = r#"{"call": "recording", "version": 1}
        {"call": "spawn", "agent": 1, "archetype": "Wolf"}
        {"call": "spawn", "agent": 2, "archetype": "Wolf"}
        {"call": "emit", "agent": 2, "event": "bitten"}
        {"call": "save", "path": "written.ron"}
        {"call": "decide_all"}
        {"call": "end"}"#;
    let folder = Folder::with(&[("wolf.npc", WOLF), ("calls.jsonl", calls)]);
    let ran = folder.run("replay wolf.npc calls.jsonl").exits(0);
    ran.says(&["Replayed 2 decisions", "no results", "wander 100%", "flee 100%"]);
    assert!(!folder.path("written.ron").exists());
}

const BAKER: &str = "
action work, sleep, hello
archetype Baker {
  window shift { from 08:00, to 17:00 }
  motive work { factor shift }
  decide first { work, fallback sleep }
  decide first voice { hello }
}
";

/// A call is `decide`, `decide voice`, `finish voice`, `advance 60`, `own 60` or `time 3600`.
fn bakery(calls: &str) -> Folder {
    let mut lines = vec![json!({"call": "recording", "version": 1})];
    for call in calls.split_terminator(',') {
        let (call, argument) =
            call.trim().split_once(' ').map_or((call.trim(), None), |it| (it.0, Some(it.1)));
        let number = argument.and_then(|it| it.parse::<f64>().ok());
        lines.push(match call {
            "spawn" => json!({"call": "spawn", "agent": 1, "archetype": "Baker"}),
            "despawn" => json!({"call": "despawn", "agent": 1}),
            "advance" => json!({"call": "advance", "seconds": number}),
            "own" => json!({"call": "advance", "agent": 1, "seconds": number}),
            "time" => json!({"call": "set", "name": "time", "value": number}),
            _ => json!({"call": call, "agent": 1, "entry": argument}),
        });
    }
    let recording: String = lines.iter().map(|line| format!("{line}\n")).collect();
    Folder::with(&[("baker.npc", BAKER), ("game.jsonl", &(recording + "{\"call\": \"end\"}\n"))])
}

#[test]
fn the_summary_gives_each_entry_its_shares_of_time() {
    let summary = |calls: &str| bakery(calls).run("replay baker.npc game.jsonl").exits(0);
    // From 07:00: an hour asleep, however often that is decided, and then three at work. The
    // greeting lasts for the first of the four.
    let day = "spawn, time 25200, decide voice, decide, decide, decide, advance 3600, \
               finish voice, decide, advance 3600, own 7200,";
    summary(day).says(&[
        "agent  archetype  entry  decisions  share of time\n",
        "1      Baker      main   4          work 75%, sleep 25%\n",
        "                  voice  1          nothing 75%, hello 25%\n",
    ]);
    // The ten hours between two lives belong to neither.
    summary(&format!("{day} despawn, advance 36000, spawn, decide, advance 14400"))
        .says(&["Baker (2 lives)", "sleep 62.5%, work 37.5%"]);
    summary("spawn, decide, finish, time 36000, decide, finish, advance 5")
        .says(&["decisions  share of time", "sleep 50%, work 50% (of decisions"]);
}

#[test]
fn a_time_of_day_finds_the_decision_of_that_minute() {
    let at = |folder: &Folder, time| {
        folder.run(&format!("replay baker.npc game.jsonl --agent 1 --at {time}"))
    };
    // Every 25 minutes from 16:00, for two days.
    let days = bakery(&format!("spawn, time 57600, {}", "decide, advance 1500,".repeat(116)));
    at(&days, "16:25").exits(0).says(&["at 25min, 16:25", "chooses work", "--at \"24h 10min\""]);
    at(&days, "16:24").exits(0).says(&["at 0s, 16:00"]);
    at(&days, "17:30").exits(0).says(&["at 1h 15min, 17:15", "chooses sleep"]);
    at(&days, "0:10").exits(0).says(&["at 7h 55min, 23:55"]);
    at(&days, "25:00").refuses("such as 16:25");
    days.run("replay baker.npc game.jsonl --agent 1").says(&["1h 15min  17:15  ▶ sleep"]);

    // This game keeps its own clock, and ends within the minute.
    let own = bakery("spawn, time 28700, decide, advance 9, time 28705, time 28830, decide");
    at(&own, "07:59").exits(0).says(&["07:58", "chooses sleep"]);
    at(&own, "08:00").exits(0).says(&["08:00", "chooses work"]);
    at(&own, "12:00").refuses("when the dial shows 12:00");
}
