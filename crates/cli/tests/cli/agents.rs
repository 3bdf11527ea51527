//! Tests of several agents and the stand-in for the game, through `test`, `run`, `sweep` and `diff`.

use crate::folder::Folder;

const STREET: &str = "\
day lasts 24min
const GRUDGE = 20
enum Line { hello, bye }
sense people { distance: 0.. }
sense beds { comfort: 0..1 = 0.5 }
event insulted(people)
action insult(people), stare(people), walk(beds), lie, say(Line), idle

archetype Neighbour {
  tank anger
  tank opinion for p in people { range -100..100 }
  memory rival: people
  rain {
    | event    | anger | opinion |
    | insulted |   20% |    -40% |
  }
  on insulted(p) { set rival = p }
  motive insult for p in people { when p.opinion < -GRUDGE }
  on finish insult(p) { emit insulted 80 to p }
  decide first { insult, idle }
}

archetype Sleeper {
  tank fatigue { fill 10 per gh }
  memory steps: 0..
  motive sleep for b in beds {
    when fatigue > 30
    claim b
    stage walk(b)
    stage lie { lasts 1gh }
  }
  motive bark for l in Line { do say(l) }
  decide first { sleep, idle }
  decide first voice { bark }
}
";

const QUARREL: &str = "spawn Neighbour as ann, spawn Neighbour as bob, with ann
see people {
  | id  |
  | bob |
}
";
const BED: &str = "see beds {\n| id |\n| 1 |\n}\n";

fn street(test: &str) -> Folder {
    Folder::with(&[("a.npc", &format!("{STREET}test \"t\" {{\n{test}\n}}\n"))])
}

#[track_caller]
fn passes(test: &str) {
    street(test).run("test").exits(0).says(&["1 passed, 0 failed"]);
}

#[test]
fn a_failure_names_its_agent() {
    street("spawn 3 Sleeper as folk, set steps = 1, with folk { expect steps == 0 }")
        .run("test")
        .exits(1)
        .says(&["(after 0s, for folk #3)", "steps is 1"]);
    street("spawn Sleeper as ann, spawn Sleeper as bob, with ann, expect choice not idle")
        .run("test")
        .exits(1)
        .says(&["the choice was `idle` (after 0s, for ann)"]);
}

#[test]
fn a_test_sends_messages_and_writes_levels() {
    passes(
        "spawn Neighbour as ann, spawn Neighbour as bob, spawn Neighbour as cat
        see people {
          | id  | distance |
          | ann | 10       |
          | bob | 50       |
        }
        emit insulted p.distance to p in people where p.distance < 20
        emit insulted by 9 to bob
        with ann { expect anger == 0 }
        wait 0s
        with ann { expect people(cat).opinion == -4, expect rival == people(cat) }
        with bob { expect people(9).opinion == -40, expect people(cat).opinion == 0 }
        set people(7).opinion = 30
        set rival.opinion = 50
        expect people(7).opinion == 30
        expect rival.opinion == 0",
    );
}

#[test]
fn a_despawned_agent_gives_up_its_claim_and_is_skipped() {
    passes(&format!(
        "spawn Sleeper as ann, spawn Sleeper as bob
        with ann, bob {{ set fatigue = 50, {BED} }}
        run 2s
        expect share(idle) == 100%
        with ann {{ expect share(walk) == 100%, expect share(say in voice) == 100% }}
        despawn ann
        run 2s
        with ann, bob {{ expect share(walk) == 100%, expect switches == 1 }}"
    ));
}

#[test]
fn a_stand_in_plays_once_for_each_ticket_and_only_while_it_lasts() {
    passes(&format!(
        "spawn Sleeper, set fatigue = 50, {BED}
        repeat 3 {{ on doing walk {{ set steps = steps + 1 }} }}
        on doing walk(b) after b.comfort * 8s {{ finish, set steps = steps + 10, finish }}
        on doing walk after 4s {{ set steps = steps + 100 }}
        run 10s
        expect steps == 11
        expect share(walk) == 40%
        expect share(lie) == 60%"
    ));
}

#[test]
fn a_stand_in_comes_before_finish_after_and_ends_its_own_entrys_choice() {
    passes(
        "spawn Sleeper
        finish say after 2s
        on doing say(l) after 2s { set steps = steps + (if l == hello then 1 else 100) }
        run 5s
        expect steps == 2",
    );
    passes(
        "spawn Sleeper, on doing say(l) after 1s { fail }, run 1.5s every 0.5s, expect choice say(bye) in voice, expect switches == 1",
    );
}

#[test]
fn a_timeline_follows_each_agent() {
    let test = format!("{QUARREL}emit insulted by bob, decide, finish, wait 1s, despawn bob");
    let out = street(&test).run("run a.npc").exits(0).out;
    let rows: Vec<_> =
        out.lines().map(|it| it.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for row in [
        "ann › sees people bob",
        "ann ! insulted by bob 20",
        "people(bob).opinion -40",
        "ann ▶ insult(bob)",
        "bob ! insulted 80 from ann 16",
        "people(ann).opinion -32",
        "bob · is despawned",
    ] {
        assert!(rows.iter().any(|it| it.contains(row)), "{row}:\n{out}");
    }
    assert!(!out.contains('#'), "{out}");
}

#[test]
fn a_timeline_numbers_a_jobs_stages_on_the_games_dial() {
    let test = format!(
        "spawn Sleeper, set fatigue = 50, {BED} on doing walk after 30gmin {{ finish }}, run 1gh"
    );
    street(&test).run("run a.npc").exits(0).says(&[
        "walk(1)  sleep 1/2",
        "00:30",
        "lie  sleep 2/2",
    ]);
}

#[test]
fn a_fault_is_worded_by_its_cause() {
    let source = STREET.replace(
        "decide first { insult,",
        "motive stare { do stare(rival) }\ndecide first { stare, insult,",
    );
    let folder = Folder::with(&[("a.npc", &(source + "test \"t\" { spawn Neighbour, decide }"))]);
    let ran = folder.run("test").exits(0).says(&["was `nothing` 1 time"]);
    assert!(!ran.out.contains("NaN"), "{}", ran.out);
}

#[test]
fn a_sweep_varies_levels_constants_and_game_time() {
    let folder = street(&format!("{QUARREL}set people(bob).opinion = -30, decide"));
    folder
        .run("sweep a.npc people.opinion")
        .exits(0)
        .says(&["Neighbour (ann)", "from people.opinion -20"]);
    folder.run("sweep a.npc people.2.opinion").exits(0).says(&["from people.2.opinion -20"]);
    folder.run("sweep a.npc GRUDGE --steps 4").exits(0).says(&["from GRUDGE 30"]);
    folder.run("sweep a.npc rival").refuses("it holds an item");
    // An hour of the game is a minute, and fatigue passes 30 after three.
    let folder = street(&format!("spawn Sleeper, {BED} decide"));
    folder.run("sweep a.npc wait=0..1day").exits(0).says(&["24min", "above wait 3min"]);
}

/// The situation that `diff` prints is a test, in which the two programs choose as it says.
#[track_caller]
fn drawn_situation(from: &str, to: &str) -> String {
    let new = STREET.replace(from, to);
    let folder = Folder::with(&[("a.npc", STREET), ("b.npc", &new)]);
    let out = folder.run("diff a.npc b.npc").exits(1).out;
    let test =
        out.split("cut down:\n").nth(1).and_then(|it| it.split("\nBefore, in").next()).expect(&out);
    let (opening, _) = test.rsplit_once("decide").expect(test);
    let choices =
        out.split("The first change is from").nth(1).expect(&out).split('`').skip(1).step_by(2);
    for (source, choice) in [STREET, &new].into_iter().zip(choices) {
        folder.write("c.npc", format!("{source}{opening}expect choice {choice}\n}}\n"));
        folder.run("test c.npc").exits(0).says(&["1 passed"]);
    }
    test.into()
}

#[test]
fn drawn_situations_have_sources_levels_memories_and_rivals() {
    assert!(drawn_situation("-40%", "-10%").contains(" by "));
    assert!(drawn_situation("< -GRUDGE", "< -GRUDGE or p.opinion > 50").contains(").opinion = "));
    drawn_situation("< -GRUDGE", "< -GRUDGE or p == rival and anger == 0");
    assert!(drawn_situation("claim b", "claim b up to 2").contains("as agent2"));
    assert!(drawn_situation("insulted 80", "insulted 1").contains("as agent2"));
    drawn_situation("lasts 1gh", "lasts 3gh");
}

#[test]
fn an_edit_to_a_scene_is_no_change_of_behaviour() {
    let with = |scene: &str| {
        format!(
            "{STREET}scene s {{ spawn Sleeper as ann, {scene} }}\nscene none {{}}\ntest \"t\" {{ play s, play none, {BED} run 2s }}\n"
        )
    };
    let folder =
        Folder::with(&[("a.npc", &with("set fatigue = 0")), ("b.npc", &with("set fatigue = 50"))]);
    folder
        .run("diff a.npc b.npc --situations 0")
        .exits(0)
        .says(&["Over 2 tests: 0 of 8 decisions changed."]);
    folder.write("a.npc", with("set fatigue = 50, decide").replace("> 30", "> 60"));
    folder.write("b.npc", with("set fatigue = 50, decide"));
    folder
        .run("diff a.npc b.npc --situations 0")
        .exits(1)
        .says(&["from `idle` to `walk(1)`", "for `ann`"]);
}

#[test]
fn the_rows_of_a_cast_are_swept_and_compared() {
    let source = |nerve: u32| {
        format!(
            "input danger: 0..100\naction flee, idle
            archetype Beast {{ trait nerve: 0..100\nmotive flee {{ when danger > nerve }}\ndecide first {{ flee, idle }} }}
            cast extends Beast {{\n| name | nerve |\n| Hare | {nerve} |\n| Boar | 80 |\n}}
            test \"t\" {{ spawn Hare, decide }}"
        )
    };
    let folder = Folder::with(&[("a.npc", &source(10)), ("b.npc", &source(40))]);
    folder.run("sweep b.npc danger").exits(0).says(&["above danger 40"]);
    folder
        .run("diff a.npc b.npc")
        .exits(1)
        .says(&["doesn't reach 2 other archetypes", "drawn for `Hare`"]);
}
