//! What each statement of a test means.

use crate::folder::{Folder, Ran};

const CAST: &str = "
    input busy: bool
    world alarm: bool
    event stopped
    sense spots { size = 2 }
    action work, rest, hum, go(point), visit(spots)
    archetype Smith {
      memory jobs
      memory tunes
      motive work { when busy }
      motive visit for s in spots { term s.size }
      motive go { when alarm, do go(point(0.1 + 0.2, 1)) }
      motive hum {}
      on finish work { set jobs = jobs + 1 }
      on start hum { set tunes = tunes + 1 }
      decide first voice { hum }
      decide first { go, visit, work, fallback rest }
    }
";

fn play(body: &str, flags: &str) -> Ran {
    let folder = Folder::with(&[("a.npc", &format!("{CAST}test \"t\" {{\n{body}\n}}"))]);
    folder.run(&format!("test {flags}"))
}

#[track_caller]
fn passes(body: &str) {
    play(body, "").exits(0).says(&["1 passed"]);
}

#[track_caller]
fn fails(body: &str, message: &str) {
    play(body, "").exits(1).says(&[message, "0 passed, 1 failed"]);
}

#[test]
fn time_counts_in_whole_ticks() {
    passes(
        "spawn Smith, repeat 10 { wait 100ms }, expect elapsed == 1s within 0, expect elapsed >= 1s",
    );
    // Two whole steps and a shorter one, and no decision at the end.
    passes("spawn Smith, finish hum after 0s, run 2.5s, expect elapsed == 2.5s, expect tunes == 3");
    passes("spawn Smith, run 0s, wait -1s, expect tunes == 0 and elapsed == 0");
}

#[test]
fn the_dial_and_the_world_can_be_set_before_any_agent() {
    passes(
        "set time = 23:00, set alarm = true, wait 2h, expect day == 1, spawn Smith, expect choice go",
    );
}

#[test]
fn until_is_checked_after_deciding_and_must_come_true() {
    passes("spawn Smith, run 1h until doing(hum), expect elapsed == 0");
    passes("spawn Smith, run 1h every 2s until elapsed > 5s, expect elapsed == 6s");
    fails("spawn Smith, run 3s until elapsed >= 3s", "this never came true (after 3s)");
}

#[test]
fn run_finishes_a_choice_once_it_has_lasted() {
    // Chosen at 0, 3, 6 and 9; finished at 3, 6 and 9.
    passes(
        "spawn Smith, set busy = true, finish work after 3s, run 10s, expect jobs == 3, expect switches == 4",
    );
    // It has lasted since it was chosen, not since the run began.
    passes(
        "spawn Smith, set busy = true, decide, wait 3s, finish work after 3s, run 1s, expect jobs == 1",
    );
    passes(
        "spawn Smith, set busy = true, finish work after 1s, finish work after 1h, run 5s, expect jobs == 0",
    );
}

#[test]
fn shares_cover_the_default_entry_in_the_latest_outermost_loop() {
    passes(
        "spawn Smith, run 9s
         repeat 2 { set busy = true, run 3s, set busy = false, decide }
         decide
         expect share(work) == 6 / 8, expect share(rest) == 2 / 8, expect share(hum) == 0
         expect switches == 4
         run 2s
         expect share(rest) == 1, expect switches == 0",
    );
}

#[test]
fn equality_allows_a_millionth_and_no_more() {
    passes(
        "expect 0 == 0.0000009, expect 1e9 == 1e9 + 900, expect 1 / 0 == 1 / 0, expect 1.1 == 1 within 0.1",
    );
    for wrong in ["0 == 0.0000011", "1e9 == 1e9 + 1100", "1 / 0 == 1e300", "0 / 0 == 0 / 0"] {
        fails(&format!("expect {wrong}"), "the sides differ");
    }
    fails("expect 1 == 1.6 within 0.5", "0.6 apart");
    fails("spawn Smith, expect jobs > 1 + 1", "jobs is 0");
}

#[test]
fn a_choice_is_compared_with_its_arguments() {
    let spots = "spawn Smith, see spots {\n| size |\n| 1 |\n|  |\n}\n";
    passes(&format!("{spots} expect choice visit(2), expect choice visit, expect score == 2"));
    fails(&format!("{spots} expect choice visit(1)"), "the choice was `visit(2)`");
    fails(&format!("{spots} expect choice nothing"), "the choice was `visit(2)`");
    fails(&format!("{spots} expect choice visit then work"), "the choice was `visit(2)`");
    passes(&format!("{spots} decide, fail, expect choice visit(1), expect choice hum in voice"));
    passes("spawn Smith, set alarm = true, expect choice go(point(0.3, 1))");
}

#[test]
fn a_failure_in_a_repeat_names_its_round() {
    fails("repeat 3 { repeat 5 { wait 1s, expect elapsed < 7s } }", "(after 7s, round 2, round 2)");
}

#[test]
fn what_would_pass_the_step_limit_is_refused_before_it_starts() {
    let limit = "past the step limit of 10000000";
    for body in [
        "run 1000h every 1ms",
        "repeat 1e18 { decide }",
        "repeat 1e6 { repeat 1e6 {} }",
        "repeat 1000 { run 1000h }",
    ] {
        play(&format!("spawn Smith, {body}"), "").exits(1).says(&[limit, "(after 0s)"]);
    }
    fails("spawn Smith, run 1s every elapsed", "`every` must be longer");
    fails("spawn Smith, wait 1s / 0", "infinite");
}

#[test]
fn both_limits_can_be_adjusted() {
    // Two entries make two decisions a step.
    play("spawn Smith, run 5s", "--max-steps 10").exits(0);
    play("spawn Smith, run 5s", "--max-steps 9").exits(1).says(&["10 decisions"]);
    play("spawn Smith, run 1000h until false", "--max-steps 10").exits(1).says(&["after 5s"]);
    let crowd = format!("spawn Smith, see spots {{\n| size |\n{}}}\ndecide", "| 1 |\n".repeat(50));
    play(&crowd, "--max-work 10").exits(1).says(&["work limit", "--max-work"]);
}

#[test]
fn the_seed_and_the_key_make_the_dice() {
    let rolled = |seed, spawns| {
        let test = format!("seed {seed}, repeat {spawns} {{ spawn Cub }}, expect luck < 0");
        let text = format!("archetype Cub {{ trait luck: 0..1 = 0..1 }}\ntest \"t\" {{ {test} }}");
        let out = Folder::with(&[("a.npc", &text)]).run("test").exits(1).out;
        out.lines().find(|line| line.contains("luck is")).unwrap().to_owned()
    };
    assert_eq!(rolled(1, 1), rolled(1, 1));
    assert_ne!(rolled(1, 1), rolled(2, 1));
    assert_ne!(rolled(1, 1), rolled(1, 2));
}
