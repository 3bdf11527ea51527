//! Tanks and windows.

use super::archetype;

fn tank(lines: &str, expected: &[&str]) {
    archetype(&format!("{lines}\ndecide best {{ a }}"), expected);
}

fn rain(cell: &str) -> String {
    format!("rain {{\n| event | a |\n| bitten | {cell} |\n}}")
}

#[test]
fn a_tank_that_nothing_fills() {
    let unfilled = ["unfilled-tank: nothing fills `a`, so it stays at 0"];
    tank("tank a { leak 1 per s }", &unfilled);
    tank(&format!("tank a\n{}", rain("-10%")), &unfilled);
    tank(&format!("tank a\n{}\nvalve a = 0%", rain("10%")), &unfilled);
    tank("tank a\nmotive a { drain a by 1 per s }", &unfilled);
    for filled in [
        &format!("tank a\n{}", rain("10%")),
        "tank a { fill 1 per h }",
        "tank a { start 100, leak 1 per s }",
        "tank a { rest 50, halflife 1s }",
        "tank a\non bitten { set a = 100 }",
        "tank a\nmotive b { fill a by 1 per s }\ndecide first other { b }",
    ] {
        tank(filled, &[]);
    }
    archetype(
        &format!(
            "tank a {{ range -100..100 }}\n{}\nmotive b {{ term -a }}\ndecide best {{ b }}",
            rain("-10%")
        ),
        &[],
    );
}

#[test]
fn a_leak_that_swallows_the_fill() {
    tank(
        "tank a { fill 4 per h, leak 1 per s }",
        &["swallowed-fill: `a` fills by at most 4 per h but leaks at least 3600 per h"],
    );
    tank(
        "tank a { fill health / 50 per s, leak 2 per s }",
        &["swallowed-fill: `a` fills by at most 2 per s but leaks at least 2 per s"],
    );
    tank("tank a { fill health / 40 per s, leak 2 per s }", &[]);
    tank("tank a { fill 1 per s, leak (if armed then 0 else 2) per s }", &[]);
    tank("tank a { fill 1 per s, leak 2 per s }\nmotive a { fill a by 1.5 per s }", &[]);
    tank("tank a { fill 1 per h, halflife 1s }", &[]);
}

#[test]
fn a_motive_that_ignores_its_tank() {
    let filled = "tank a { fill 1 per s }\n";
    tank(
        &format!("{filled}motive a {{ term health }}"),
        &["ignored-tank: `a` has terms, so the level of the tank `a` isn't in its score"],
    );
    tank(&format!("{filled}motive a {{ factor health }}"), &[]);
    tank(&format!("{filled}let urge = a * 2\nmotive a {{ term health, term urge }}"), &[]);
    tank(&format!("{filled}motive a {{ when a > 50, term health }}"), &[]);
}

#[test]
fn misshapen_windows() {
    let window = |settings: &str, expected: &[&str]| {
        archetype(
            &format!(
                "trait shift = 0h\nwindow w {{ {settings} }}\nmotive a {{ factor w }}\ndecide first {{ a, b }}"
            ),
            expected,
        );
    };
    window(
        "center 02:00, span 3h, ramp 2h",
        &[
            "unreached-peak: `w` spans 3h but each ramp takes 2h, so it reaches only 0.75 of its peak of 1",
        ],
    );
    window(
        "from 23:00 + shift, to 01:00 + shift, ramp 2h, peak 2",
        &[
            "unreached-peak: `w` spans 2h but each ramp takes 2h, so it reaches only 1 of its peak of 2",
        ],
    );
    window("center 02:00, span 4h, ramp 2h", &[]);
    window("from 23:00, to 01:00 + shift, ramp 2h", &[]);
    window("from 06:00, to 06:00", &["empty-window: `w` ends when it starts"]);
    window("from 00:00, to 24h", &["empty-window"]);
    window("center 06:00, span 0h, ramp 1h", &["empty-window: `w` spans 0s"]);
    window("center 06:00, span 30h", &["overlong-window: `w` spans 30h"]);
    window(
        "from 00:00, to 30h",
        &["overlong-window: `w` spans 30h, but a day has 24h, so it wraps round to 6h"],
    );
    window("center 06:00, span 24h, ramp 1h", &[]);
}

#[test]
fn hours_with_nothing_to_do() {
    let day = |early: &str, late: &str, more: &str, expected: &[&str]| {
        let motives = "trait shift = 2h\nmotive a { factor early }\nmotive b { when late > 0, term 0.5 + health }";
        archetype(
            &format!(
                "window early {{ {early} }}\nwindow late {{ {late} }}\n{motives}\ndecide best {{ a, b{more} }}"
            ),
            expected,
        );
    };
    let early = "from 06:00, to 12:00";
    let late = "from 13:00, to 22:30";
    day(
        early,
        late,
        "",
        &[
            "idle-hours: no member of `main` is available from 22:30 to 06:00 or from 12:00 to 13:00",
        ],
    );
    day(
        "from 06:00 + shift, to 12:00 + shift, ramp 1h",
        "from 14:00, to 06:00",
        "",
        &["idle-hours: no member of `main` is available from 06:00 to 08:00 with `shift` at 2h"],
    );
    day("from 06:00, to 13:00, ramp 1h", "from 13:00, to 06:00, ramp 1h", "", &[]);
    day("from 06:00, to 12:00, base 0.1", late, "", &[]);
    day(early, late, ", fallback c", &[]);
    day(early, late, ", c, top 3", &[]);
}
