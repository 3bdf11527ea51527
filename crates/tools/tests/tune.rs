//! The search, on files in memory. Each expected number follows from the test's own arithmetic.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use temperament_compiler::MemoryFiles;
use temperament_tools::script::Runner;
use temperament_tools::tune::{Cause, Project, Settings, Tuning, Verdict};
use temperament_tools::{Monitor, Progress};

/// After a bite and five seconds its fear is 70 - 5 * 8 = 30, which is short of 50.
const WOLF: &str = "\
event bitten
action flee, wander

archetype Wolf {
  tank fear { leak 8 per s }
  rain {
    | event  | fear |
    | bitten |  70% |
  }
  motive flee { when fear > 50 }
  decide first { flee, fallback wander }
}

test \"it is still running after five seconds\" {
  spawn Wolf
  emit bitten
  wait 5s
  expect choice flee
}
";

fn tune_all(
    files: &[(&str, &[u8])],
    extra: &[String],
    settings: &Settings,
    runner: Runner,
) -> Result<Tuning, String> {
    let paths = [PathBuf::from(files[0].0)];
    let files: MemoryFiles = files.iter().copied().collect();
    let project =
        Project::load(&paths, &files, extra).map_err(|it| it.diagnostics[0].message.clone())?;
    project.tune(settings, runner).map_err(|error| error.to_string())
}

fn only(text: &str, names: &[&str]) -> Result<Tuning, String> {
    let settings =
        Settings { only: names.iter().map(|it| it.to_string()).collect(), ..Settings::default() };
    tune_all(&[("a.npc", text.as_bytes())], &[], &settings, Runner::default())
}

fn tune(text: &str) -> Tuning {
    only(text, &[]).unwrap()
}

#[track_caller]
fn edits(tuning: &Tuning) -> Vec<String> {
    assert_eq!(tuning.result, Verdict::Found, "{tuning:#?}");
    tuning.changes.iter().map(|it| format!("{} -> {}", it.was, it.becomes)).collect()
}

fn content(tuning: &Tuning) -> &str {
    std::str::from_utf8(&tuning.files[0].content).unwrap()
}

#[test]
fn the_smallest_change_wins_and_is_round_with_room() {
    // The cell must pass 90% (x1.29), the guard fall under 30 (/1.67), or the leak under 4 (/2).
    let tuning = tune(WOLF);
    assert_eq!(edits(&tuning), ["70% -> 100%"]);
    assert_eq!(content(&tuning), WOLF.replace("|  70% |", "| 100% |"));
    let others: Vec<_> =
        tuning.runners_up.iter().map(|it| (it[0].name.as_str(), it[0].becomes.as_str())).collect();
    assert_eq!(others, [("Wolf, motive flee, when fear", "25"), ("Wolf, tank fear, leak", "3.5")]);
    let moved = &tuning.expectations[0];
    assert_eq!((&*moved.was.figure, &*moved.becomes.figure), ("chose wander", "chose flee"));
}

#[test]
fn passing_tests_still_pass() {
    let text = format!("{WOLF}test \"bite\" {{ spawn Wolf, emit bitten, expect fear == 70 }}\n");
    assert_eq!(edits(&tune(&text)), ["50 -> 25"]);
}

#[test]
fn an_extra_test_is_a_goal_or_a_guard_like_any_other() {
    let extra = ["test \"exact\" { spawn Wolf, emit bitten, wait 10s, expect fear == 45 }".into()];
    let tuning =
        tune_all(&[("a.npc", WOLF.as_bytes())], &extra, &Settings::default(), Runner::default());
    assert_eq!(edits(&tuning.unwrap()), ["8 -> 2.5"]);
}

#[test]
fn two_numbers_that_only_work_together_are_found() {
    let text = "input x\narchetype A { let y = 7 * x + 1 }\n\
        test \"line\" { spawn A, set x = 1, expect y == 5, set x = 4, expect y == 14 }";
    assert_eq!(edits(&tune(text)), ["7 -> 3", "1 -> 2"]);
}

#[test]
fn a_threshold_far_away_is_reached_through_a_function_and_a_target() {
    let text = "sense foes { distance: 0.. }\naction hit(foes), idle\n\
        fn near(f: foes) = f.distance < 3\n\
        archetype A {\n motive hit for f in foes { when near(f) }\n decide first { hit, fallback idle }\n}\n\
        scene far { spawn A, see foes {\n | distance |\n | 85 |\n} }\n\
        test \"reach\" { play far, expect choice hit(1) }";
    let tuning = tune(text);
    assert_eq!(edits(&tuning), ["3 -> 100"]);
    // Doubling blindly would take five trials just to pass 85, and as many to come back.
    assert!(tuning.trials < 15, "{}", tuning.trials);
}

#[test]
fn tests_and_the_vocabulary_keep_their_numbers() {
    let text = "const most = 10\nconst goal = 50\ninput health: 0..most = 5\n\
        archetype A {\n trait size: 0..20\n tank t { range 0..30 }\n let h = health + most\n}\n\
        test \"t\" { spawn A, set size = 99, set t = 99, expect h + size + t > goal * 2 }";
    let tuning = tune(text);
    assert_eq!((tuning.result, tuning.candidates, tuning.trials), (Verdict::NotFound, 0, 0));
    assert_eq!(tuning.obstacles[0].cause, Cause::Unmoved);
}

#[test]
fn only_the_archetypes_of_failing_tests_are_searched() {
    let text = format!(
        "{WOLF}archetype Cub extends Wolf {{ valve fear = 50% }}\narchetype Other {{ let a = 3 }}\n"
    );
    assert_eq!(tune(&text).candidates, 3);
}

#[test]
fn comments_pin_and_bound() {
    let marked = |mark: &str, line: &str| tune(&WOLF.replace(line, &format!("{mark}\n{line}")));
    assert_eq!(edits(&marked("// tune: pinned, as the bite is", "  rain {")), ["50 -> 25"]);
    assert_eq!(edits(&marked("// tune: 50%..95%", "  rain {")), ["70% -> 95%"]);
    assert_eq!(
        edits(&marked("// tune(rain): pinned\n// tune(flee): 40..", "archetype Wolf")),
        ["8 -> 3.5"]
    );
    let beside = WOLF.replace("|  70% |", "|  70% | // tune: ..80%");
    assert_eq!(edits(&tune(&beside)), ["50 -> 25"]);
    assert_eq!(marked("// tune: pinned", "archetype Wolf").candidates, 0);
}

#[test]
fn a_comment_that_can_not_be_followed_is_an_error() {
    for (mark, cause) in [
        ("// tune: pined", "neither `pinned` nor a range"),
        ("// tune: 9..2", "from high to low"),
        ("// tune: 1s..20%", "differ in their units"),
        ("// tune: 50..90", "no number with the unit of its range"),
        ("// tune(feer): pinned", "no number named `feer`"),
    ] {
        let error =
            only(&WOLF.replace("  rain {", &format!("{mark}\n  rain {{")), &[]).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn only_narrows_by_name() {
    assert_eq!(edits(&only(WOLF, &["fear.leak"]).unwrap()), ["8 -> 3.5"]);
    assert_eq!(edits(&only(WOLF, &["Wolf.flee", "leak"]).unwrap()), ["50 -> 25"]);
    assert!(only(WOLF, &["Wolf.fle"]).unwrap_err().ends_with("did you mean `Wolf.flee`?"));
}

#[test]
fn an_edit_that_adds_a_warning_is_refused() {
    // Only a guard that can never hold keeps it from fleeing at full fear.
    let text =
        WOLF.replace("wait 5s\n  expect choice flee", "set fear = 100\n  expect choice wander");
    let tuning = only(&text, &["flee"]).unwrap();
    assert_eq!(tuning.result, Verdict::NotFound);
    assert!(tuning.refusals[0].warning.contains("impossible-guard"), "{tuning:#?}");
}

#[test]
fn tests_that_contradict_each_other_are_named() {
    let calm = "test \"calm\" { spawn Wolf, emit bitten, wait 2s, expect choice wander }\n";
    let tuning = tune(&format!("{WOLF}{calm}").replace("leak 8", "leak 12"));
    assert_eq!(tuning.result, Verdict::NotFound);
    let [obstacle] = &tuning.obstacles[..] else { panic!("{tuning:#?}") };
    assert_eq!(
        (obstacle.cause, &*obstacle.expectation.text),
        (Cause::Opposed, "expect choice flee")
    );
    assert_eq!(obstacle.against.iter().map(|it| &*it.test).collect::<Vec<_>>(), ["calm"]);
}

#[test]
fn the_lines_of_jobs_patches_and_game_time_are_numbers_too() {
    let text = "day lasts 10min\naction dig, rest\n\
        archetype A {\n motive work { stage dig { lasts 2gh }, stage rest }\n decide first { work }\n}\n\
        extend archetype A { window shift { from 22:00, to 23:30 } }\n\
        test \"long\" { spawn A, run 1day every 1gh, expect share(dig) == 25% }\n\
        test \"late\" { spawn A, set time = 00:20, expect shift == 1, set time = 01:10, expect shift == 0 }";
    let edits = edits(&tune(text));
    assert!(["2gh -> 5.5gh", "2gh -> 6gh"].contains(&&*edits[0]), "{edits:?}");
    assert_eq!(edits[1], "23:30 -> 00:30");
}

#[test]
fn a_sheet_keeps_its_locale_and_encoding() {
    let text = "event bitten\narchetype Wolf {\n tank fear, pride\n rain from \"rain.csv\"\n}\n\
        test \"t\" { spawn Wolf, set pride = 50, emit bitten, expect fear == 12.5, expect pride == 20 }";
    for (sheet, wanted) in [
        (
            &b"Caf\xE9\r\nevent;fear;pride\r\nbitten;70 %;-0,1\r\n"[..],
            &b"Caf\xE9\r\nevent;fear;pride\r\nbitten;12,5 %;-0,3\r\n"[..],
        ),
        (
            b"\xEF\xBB\xBFevent,fear,pride\nbitten,70%,\"-0,1\"",
            b"\xEF\xBB\xBFevent,fear,pride\nbitten,\"12,5%\",\"-0,3\"",
        ),
        (
            b"event\tfear\tpride\nbitten\t0.7\t(10%)\n",
            b"event\tfear\tpride\nbitten\t0.125\t(30%)\n",
        ),
    ] {
        let files = [("a.npc", text.as_bytes()), ("rain.csv", sheet)];
        let tuning = tune_all(&files, &[], &Settings::default(), Runner::default()).unwrap();
        assert_eq!(tuning.changes[0].name, "rain of bitten on fear");
        assert_eq!(
            tuning.files[0].content.escape_ascii().to_string(),
            wanted.escape_ascii().to_string()
        );
    }
}

#[test]
fn a_casts_cells_are_numbers() {
    let text = "action a, b\narchetype Beast {\n trait size = 1\n trait nap = 1s\n decide ratio r { a : b = 1 : 1 }\n}\n\
        cast extends Beast from \"cast.csv\"\n\
        test \"t\" over 10 seeds { spawn Big_Bear, expect nap == 5min, expect size >= 20 }\n\
        test \"r\" { spawn Big_Bear, repeat 2000 { decide, finish }, expect share(a) == 75% within 3% }";
    let sheet = "name,size,nap,r\nFox,3,2s,1:2\nBig Bear,10..50,2min,02:03:00\n";
    let files = [("a.npc", text.as_bytes()), ("cast.csv", sheet.as_bytes())];
    let settings = Settings { only: vec!["Big_Bear".into()], ..Settings::default() };
    let tuning = tune_all(&files, &[], &settings, Runner::default()).unwrap();
    assert_eq!(tuning.changes[0].name, "Big_Bear, size");
    let row: Vec<_> = content(&tuning).lines().last().unwrap().split(',').collect();
    assert_eq!(row[2], "5min");
    let parts: Vec<f64> = row[3].split(':').map(|it| it.parse().unwrap()).collect();
    assert!((parts[0] / (parts[0] + parts[1]) - 0.75).abs() < 0.04, "{row:?}");
}

const CROWD: &str = "archetype A { trait lazy: bool = chance(25%) }\n\
    test \"most are lazy\" over 10 seeds { spawn 20 A as all, with all { expect lazy in 60% of cases } }";

#[test]
fn a_statistical_result_has_room_and_is_confirmed_on_other_seeds() {
    let tuning = tune(CROWD);
    // Odds of 65% are 1.5 standard errors above 60% of 200 cases.
    assert!(
        ["25% -> 65%", "25% -> 70%", "25% -> 75%", "25% -> 80%"].contains(&&*edits(&tuning)[0]),
        "{tuning:#?}"
    );
    let fresh = &tuning.confirmations[0];
    assert!(fresh.holds && fresh.first_seed >= 10 && fresh.seeds == 40);
}

#[test]
fn a_result_that_fits_only_the_tests_own_seeds_is_not_confirmed() {
    // A bar can be put right at the one roll that the test sees, but not at another as well.
    let text = "archetype A {\n trait luck = 0..100 // tune: pinned\n let bar = 500\n}\n\
        test \"t\" { spawn A, expect luck == bar within 0.01 on average }";
    let tuning = tune(text);
    assert_eq!((tuning.result, tuning.confirmations[0].holds), (Verdict::Found, false));
}

#[test]
fn the_answer_is_the_same_on_any_number_of_threads() {
    let json = |threads| {
        let runner = Runner { threads, ..Runner::default() };
        let tuning = tune_all(&[("a.npc", CROWD.as_bytes())], &[], &Settings::default(), runner);
        serde_json::to_string(&tuning.unwrap()).unwrap()
    };
    assert_eq!(json(1), json(3));
}

#[test]
fn the_budget_is_kept_and_a_stop_gives_the_best_so_far() {
    let files = [("a.npc", WOLF.as_bytes())];
    for trials in 1..8 {
        let settings = Settings { trials, ..Settings::default() };
        assert!(tune_all(&files, &[], &settings, Runner::default()).unwrap().trials <= trials);
    }
    let whole = tune(WOLF).trials;
    let last = AtomicU64::new(0);
    let stop = |progress: Progress<'_>| {
        let trial = (progress.share.unwrap() * Settings::default().trials as f64).round() as u64;
        last.store(trial, Ordering::Relaxed);
        if trial < whole - 2 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let runner = Runner { monitor: Monitor::new(&stop), ..Runner::default() };
    let stopped = tune_all(&files, &[], &Settings::default(), runner).unwrap();
    assert!(stopped.is_interrupted && stopped.result == Verdict::Found);
    assert_eq!(last.into_inner(), whole - 2);
}

#[test]
fn doing_has_the_distance_of_its_motives_guard() {
    // No step of a blind search would land between the two.
    let text = "input heat\naction dig, rest\narchetype A {\n\
        motive work { when heat < 10, stage dig }\ndecide first { work, rest }\n}\n\
        test \"warm\" { spawn A, set heat = 40, decide, expect doing(work) }\n\
        test \"hot\" { spawn A, set heat = 42, decide, expect not doing(work) }";
    let [edit] = &tune(text).changes[..] else { panic!() };
    assert!((40.001..=42.0).contains(&edit.becomes.parse().unwrap()), "{edit:?}");
}

#[test]
fn a_unit_that_scales_a_number_is_no_candidate() {
    let with = |time: &str| tune(&WOLF.replace("leak 8 per s", &format!("halflife 4 * {time}")));
    // The 4, the rain and the guard; and then a duration that isn't just a unit.
    assert_eq!(with("1s").candidates, 3);
    assert_eq!(with("1.1s").candidates, 4);
}

#[test]
fn a_late_heir_of_a_large_cast_is_tested_and_tuned() {
    let motives: String =
        (0..200).map(|n| format!("motive m{n} {{ term {n}, do wander }}\n")).collect();
    let heirs: String =
        (0..20).map(|n| format!("archetype H{n} extends Wolf {{ reroll 2s }}\n")).collect();
    let text = format!(
        "action go(number), wander
        archetype Wolf {{\n{motives}motive go {{ do go(3) }}\ndecide first {{ go, wander }}\n}}\n{heirs}
        archetype Late extends Wolf {{\nmemory far\nextend motive go {{ when far > 70 }}\n}}
        test \"parent\" {{ spawn Wolf, on doing go(x) {{ finish }}, run 1s, expect choice go(3) }}
        test \"heir\" {{ spawn Late, on doing go(x) {{ set far = 40 + x }}, set far = 80, run 3s every 1s
          expect far == 43, expect choice go(3) }}"
    );
    let tuning = only(&text, &["Late"]).unwrap();
    assert_eq!(tuning.changes[0].was, "70");
    assert!(tuning.changes[0].becomes.parse::<f64>().unwrap() < 43.0, "{:?}", edits(&tuning));
}
