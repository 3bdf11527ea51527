//! Where a tank's level goes with time, and what a memory is ever given.

use super::{archetype, program};

#[track_caller]
fn sleeper(tank: &str, motive: &str, expected: &[&str]) {
    let lines =
        format!("tank t {{ {tank} }}\nmotive a {{ {motive} }}\ndecide first {{ a, fallback b }}");
    archetype(&lines, expected);
}

#[test]
fn a_hold_that_cannot_end() {
    for (tank, motive) in [
        ("fill 4 per h", "hold until t < 5"),
        ("fill 4 per h", "drain t by 4 per h, hold until t < 5"),
        ("fill 4 per h", "fill t by 12 per h, hold until armed and not t >= 5"),
        ("fill 4 per h", "drain t by 12 per h, hold until t == 5"),
        ("start 90, rest 20, leak 1 per s", "hold until t < 20"),
        ("start 90, rest 20, halflife 1s", "hold until t <= 20"),
        ("halflife 1h", "fill t by 10 per h, hold until t > 50"),
    ] {
        sleeper(tank, motive, &["endless-hold"]);
    }
    for (tank, motive) in [
        ("fill 4 per h", "hold 8h or until t < 5"),
        ("fill 4 per h", "hold until t < 5, limit 8h"),
        ("fill 4 per h", "hold until t < 5 or armed"),
        ("fill 4 per h", "drain t by reach per h, hold until t < 5"),
        ("fill 4 per h", "drain t by 12 per h, hold until t == 0"),
        ("fill 4 per h", "hold until t == 100"),
        ("start 90, rest 20, leak 1 per s", "hold until t <= 20"),
        ("start 90, rest 20, leak 1 per s", "hold until t == 20"),
        ("start 90, rest 20, halflife 1s", "hold until t < 21"),
        ("halflife 10h", "fill t by 10 per h, hold until t > 50"),
        ("start 50", "hold until t < 5"),
    ] {
        sleeper(tank, motive, &[]);
    }
}

#[test]
fn something_else_may_end_a_hold() {
    let wolf = |other: &str| {
        format!("tank t {{ fill 4 per h }}\nmotive a {{ when armed, hold until t < 5 }}\n{other}")
    };
    let alone = "motive b { drain t by 9 per h }\ndecide first { a, b }";
    archetype(&wolf(alone), &["endless-hold"]);
    archetype(&wolf(&format!("{alone}\ndecide first hands {{ b }}")), &[]);
    archetype(&wolf(&format!("{alone}\non fed {{ set t = 0 }}")), &[]);
    archetype(&wolf(&format!("{alone}\nrain {{\n| e | t |\n| fed | -9% |\n}}")), &[]);
}

#[test]
fn an_heir_that_outgrows_the_drain_is_named() {
    let base = "archetype Base {\ntank t { fill 4 per h }\n\
                motive a { drain t by 12 per h, hold until t < 5 }\ndecide first { a }\n}\n";
    let heir = |fill: &str| {
        format!("{base}archetype Heir extends Base {{ tank t {{ fill {fill} per h }} }}")
    };
    program(
        &heir("15"),
        &["endless-hold: in `Heir`, while `a` is current, `t` still rises by 3 per h"],
    );
    program(&heir("11"), &[]);
}

#[test]
fn a_level_that_is_never_reached() {
    // It settles at 4 / ln 2.
    sleeper(
        "fill 4 per h, halflife 1h",
        "when t > 6",
        &["unreached-level: the fill and the half-life of `t` balance at 5.77"],
    );
    sleeper("fill 4 per h, halflife 1h", "when t > 5.7", &[]);
    sleeper("start 9, fill 4 per h, halflife 1h", "when t > 6", &[]);
}

#[test]
fn a_guard_that_dithers() {
    let dithers = ["dithering-guard"];
    sleeper("start 100, rest 100, leak 5 per s", "when t > 0, drain t by 20 per s", &dithers);
    sleeper("leak 1 per s", "when armed and t < 80, fill t by 5 per s", &dithers);
    for motive in [
        "when t > 20, drain t by 3 per h",
        "when t > 20, drain t by 12 per h, hold 1h",
        "when t > 20, drain t by 12 per h, cooldown 1h",
        "when t > (if doing(a) then 5 else 20), drain t by 12 per h",
        "when t > 20, drain t by 12 per turn",
    ] {
        sleeper("fill 4 per h", motive, &[]);
    }
    sleeper("start 100", "when t > 20, drain t by 12 per h", &[]);
}

#[test]
fn a_cooldown_that_something_starts() {
    let crier = |lines: &str, other: &str| {
        format!("motive a {{ {lines} }}\ndecide first {{ a, b }}\n{other}")
    };
    archetype(&crier("hold 1s, cooldown 4s", ""), &["unstarted-cooldown"]);
    archetype(&crier("hold 1s, cooldown 4s", "on finish a {}"), &[]);
    for fine in
        ["cooldown 4s", "when armed, hold 1s, cooldown 4s", "hold 1s, limit 2s, cooldown 4s"]
    {
        archetype(&crier(fine, ""), &[]);
    }
}

#[test]
fn a_memory_that_nothing_writes() {
    let base = "archetype Base {\nmemory at: Place\nmotive a { when at == forge }\ndecide first { a }\n}\n";
    let heir = |value: &str| {
        format!("{base}archetype Heir extends Base {{ on fed {{ set at = {value} }} }}")
    };
    program(base, &["unwritten-memory: nothing writes the memory `at`"]);
    program(&heir("forge"), &[]);
    program(&heir("place"), &[]);
    program(&format!("{base}test \"t\" {{ spawn Base, set at = forge, expect choice a }}"), &[]);
}
