//! Jobs, game time, and the tests that stand in for the game.

use super::{archetype, help, program};

/// A job `m` with a foe `e`, in an archetype whose hunger rises by 1 a second.
#[track_caller]
fn job(lines: &str, expected: &[&str]) {
    let job = format!("motive m for e in foes {{\nwhen hunger > 50\n{lines}\n}}");
    archetype(&format!("tank hunger {{ fill 1 per s }}\n{job}\ndecide first {{ m, a }}"), expected);
}

#[test]
fn an_until_that_the_stage_cannot_reach() {
    let warning = [
        "endless-stage: during `b`, `hunger` still rises by 1 per s at 5, so `hunger < 5` never ends the stage",
    ];
    job("stage b { until hunger < 5 }", &warning);
    job("stage b { until hunger < 5, timeout 9s }", &warning);
    job("stage c { drain hunger by 9 per s }\nstage b { until hunger < 5 }", &warning);
    job(
        "stage b { fill hunger by 3 per s, until hunger < 5 }",
        &["endless-stage: during `b`, `hunger` still rises by 4 per s"],
    );
    job("stage b { drain hunger by 3 per s, until hunger < 0 }", &["impossible-guard"]);

    job("stage b { drain hunger by 3 per s, until hunger < 5 }", &[]);
    job("drain hunger by 3 per s\nstage b { until hunger < 5 }", &[]);
    job("stage b { drain hunger by e.threat per s, until hunger < 5 }", &[]);
    job(
        "stage c { fill hunger by 9 per s }\nstage b { drain hunger by 3 per s, until hunger < 5 }",
        &[],
    );
    job("stage b { until hunger < 5, lasts 9s }", &[]);
    job("stage b { drain hunger by 3 per s }\nhold until hunger < 5", &[]);
}

#[test]
fn a_walk_that_resuming_passes_over() {
    job(
        "stage walk(e)\nstage b\nresume 1min",
        &["skipped-walk: when `m` resumes at `b`, it passes over `walk`"],
    );
    job("stage go(e.position)\nstage hit(e)\nresume 1min", &["skipped-walk"]);
    job("stage pair(e, e) { timeout 9s }\nstage hit(e)\nresume 1min", &["skipped-walk"]);

    job("stage walk(e)\nstage b", &[]);
    job("stage walk(e) { always }\nstage b\nresume 1min", &[]);
    job("stage hit(e)\nstage b\nresume 1min", &[]);
    job("stage b\nstage walk(e)\nresume 1min", &[]);
    job("stage walk(e)\nstage b\nstage go(position) { always }\nstage c\nresume 1min", &[]);
}

#[test]
fn the_rules_reach_every_line_of_a_job() {
    for line in [
        "stage b { lasts n }",
        "stage b { timeout n }",
        "stage b\nresume n",
        "stage b\ncooldown n for each e",
        "stage b\nretry n for each e",
        "stage b { drain hunger by n }",
    ] {
        job(&format!("let n = 5\n{line}"), &["bare-number"]);
    }
    job("stage b { when health > 200 }", &["impossible-guard"]);
    job("stage b { until health > 50% }", &["stray-percent"]);
    job("stage b { set hunger = 50% }", &["stray-percent"]);
    job("stage b { drain hunger by 1 / e.distance per s }", &["division-by-zero"]);
    job("stage b { when e.distance > 1, drain hunger by 1 / e.distance per s }", &[]);
}

#[test]
fn a_job_leaves_room_for_later_members_if_it_can_be_unavailable() {
    let first = |stages: &str, expected| {
        archetype(&format!("motive m {{ {stages} }}\ndecide first {{ m, a }}"), expected)
    };
    first("stage b, stage c { when armed }", &["unreachable-member"]);
    for stages in ["stage b { when armed }", "stage b { timeout 5s }", "stage b { claim melee }"] {
        first(stages, &[]);
    }
}

fn short_day(lines: &str) -> String {
    format!("day lasts 20min\narchetype Wolf {{\n{lines}\ndecide first {{ b, a }}\n}}\n")
}

#[test]
fn real_hours_in_a_short_day() {
    let text = short_day("motive b { cooldown 8h }");
    program(&text, &["real-hours: a day lasts 20min, so `8h` is 24 days"]);
    assert_eq!(help(&text), "write `8gh` for hours on the dial, or `480min` for real time");
    for lines in [
        "tank b { fill 4 per h }",
        "tank b { fill 4 per gh, halflife 2h }",
        "trait nap = 2h\nmotive b { when armed, hold nap * 2 }",
        "motive b { when since(fed) > 6h }",
        "motive b { when armed, stage b { lasts 1h } }",
    ] {
        program(&short_day(lines), &["real-hours"]);
    }
    program(&short_day("motive b { cooldown random(1h, 2h) }"), &["real-hours"; 2]);
    let test = |line: &str| {
        format!(
            "{}test \"t\" {{ spawn Wolf, {line}, expect choice a }}",
            short_day("motive b { when armed }")
        )
    };
    program(&test("run 8h"), &["real-hours"]);
    program(&test("on doing b after 2h { finish }"), &["real-hours"]);
    program(&test("wait 1h"), &[]);

    for lines in [
        "motive b { cooldown 8gh, limit 90min }",
        "motive b { cooldown 0.1h }",
        "motive b { when time > 22:00 - 2h and time / 1h < 23 }",
        "trait shift = 2h\nwindow night { center 02:00 + shift, span 8h, ramp 1h }\nmotive b { factor night }",
        "let night = 8h\nwindow w { center 02:00, span night }\nmotive b { factor w, cooldown night }",
    ] {
        program(&short_day(lines), &[]);
    }
    archetype("motive b { cooldown 8h }\ndecide first { b, a }", &[]);
    program(&short_day("motive b { cooldown 8h }").replace("20min", "12h"), &[]);
}

#[test]
fn advice_is_given_in_game_time() {
    assert_eq!(help(&short_day("motive b { cooldown 2 * day }")), "write `1day`");
    assert_eq!(help(&short_day("motive b { when day > 3days }")), "write `3`");
    assert_eq!(help(&short_day("motive b { when time > 8gh }")), "write `8h`");
    let lines =
        "tank t { fill 4 per gh }\nmotive b { when t > 9, drain t by 3 per gh, hold until t < 5 }";
    assert_eq!(help(&short_day(lines)), "drain `t` by more than 4 per gh, or add a `limit`");
}

#[test]
fn the_rules_follow_a_test_through_scenes_and_agents() {
    let world = "archetype Wolf {\ntrait nerve: 0..100\ndecide first { a }\ndecide first voice { b }\n}\n\
                 archetype Hare {\ntrait nerve: 0..1\ndecide first { b }\n}\n\
                 scene both { spawn Wolf as w, spawn Hare as h }\n";
    let test = |lines: &str, expected| {
        program(&format!("{world}test \"t\" {{\nplay both\n{lines}\n}}"), expected)
    };
    test("expect nerve < 50%", &[]);
    test("with w\nexpect nerve < 50%", &["stray-percent"]);
    test("with w { expect nerve < 50 }\nexpect nerve < 50%", &[]);
    test("on doing hit(e) { set health = e.threat + 50% }\nexpect choice b", &["stray-percent"]);
    test("with w\nrun 5s\nexpect share(a in voice) > 0", &["uncounted-share"]);
    test("with w\nrun 5s\nexpect share(b in voice) > 0", &[]);
    test("run 5s", &["test-without-expect"]);
    test("with w { expect choice not b }", &[]);
    program(
        &format!("{world}scene calm {{ expect choice b }}\ntest \"t\" {{ play both, play calm }}"),
        &[],
    );
    program(
        &format!("{world}test \"t\" {{ spawn Wolf, expect choice a }}"),
        &["unused: no test plays the scene `both`"],
    );
}
