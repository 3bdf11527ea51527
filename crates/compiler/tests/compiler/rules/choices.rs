//! Guards, floors, rivals, order and ratios.

use super::{archetype, motive, program};

#[test]
fn an_impossible_guard_is_explained_by_its_bounds() {
    let never =
        |lines: &str, message: &str| motive(lines, &[&format!("impossible-guard: {message}")]);
    never("when health > 150", "`health` never exceeds 100, so `health > 150` is never true");
    never("when health > 100", "`health` never exceeds 100,");
    never("when e.distance < 0", "`e.distance` is never below 0,");
    never(
        "when armed and health == 101",
        "`health` never exceeds 100, so `armed and health == 101`",
    );
    never("when not (health <= 100)", "`health` never exceeds 100,");
    never("when health > 60 and health < 40", "`health` is always above 60,");
    never(
        "when health >= 60, when health < 40",
        "once `health >= 60` holds, `health` is never below 60,",
    );
    never(
        "when health > 200 + reach",
        "`health` never exceeds 100 and `200 + reach` is never below 200,",
    );
    never("let hurt = 1 - health / 100, when hurt > 30", "`hurt` never exceeds 1,");
    never(
        "when 1 - health / 100 > 0.75, when health > 25",
        "once `1 - health / 100 > 0.75` holds, `health` is always below 25,",
    );
    never(
        "when place == home, when place == forge",
        "once `place == home` holds, `place == forge` is never true",
    );
    never("when not any(x in foes)", "`e` is one of `foes`, so `not any(x in foes)` is never true");
    never("when proxemics(e.distance, 10) > 2", "`proxemics(e.distance, 10)` never exceeds 2,");
    never("when false", "`false` is never true");
}

#[test]
fn a_guard_that_can_just_hold_is_left_alone() {
    for guard in [
        "health >= 100",
        "health > 99.999",
        "health <= 50 and health >= 50",
        "health < 0 or armed",
        "not (health / reach >= 0 or health / reach < 0)",
        "since(bitten) > 1e300",
        "min(x.threat for x in foes where x.angry) > 100",
        "any(x in foes where x.threat > 60) and any(x in foes where x.threat < 40)",
        "any(x in foes where x.threat > 60 and any(y in foes where y.threat < 40))",
        "e.threat > 60 and any(x in foes where x.threat < 40)",
        "random(0, 1) > 0.6 and random(0, 1) < 0.4",
    ] {
        motive(&format!("when {guard}"), &[]);
    }
}

#[test]
fn the_game_may_overwrite_a_trait_or_a_tank_within_its_range() {
    let lines = "trait nerve: 0..100 = 10\ntank fear { start 5 }\ndecide first { a }\n";
    archetype(&format!("{lines}motive a {{ when nerve > 90 and fear > 90 }}"), &[]);
    archetype(&format!("{lines}motive a {{ when nerve + fear > 200 }}"), &["impossible-guard"]);
}

#[test]
fn a_named_constant_is_a_switch() {
    program(
        "const debug = false\narchetype W { motive a { when debug and armed }\ndecide first { a } }",
        &[],
    );
    archetype("let weight = 0\nmotive a { factor weight }\ndecide first { a }", &[]);
}

#[test]
fn scores_below_the_floor() {
    let group = |term: &str, settings: &str| {
        format!("motive a {{ term {term} }}\ndecide best {{ a, {settings} }}")
    };
    archetype(
        &group("health / 100", "floor 10"),
        &["below-floor: the score of `a` never exceeds 1, so it never clears `main`'s floor of 10"],
    );
    archetype(&group("health", "floor 100, margin 5"), &["below-floor"]);
    archetype(&group("-health", "inertia 10%"), &["below-floor: the score of `a` never exceeds 0"]);
    archetype(&group("health", "floor 99"), &[]);
    archetype(&group("-health", "floor none"), &[]);
    archetype(&group("health", "floor 100, fallback a"), &[]);
    archetype(
        "motive a { when health < 10, term health }\ndecide best { a, floor 10 }",
        &["below-floor: the score of `a` is always below 10"],
    );
    archetype(
        "motive a { term 2 }\nmotive b { term 3 }\ndecide best { a then b, floor 5 }",
        &["below-floor: the score of `a then b` never exceeds 5"],
    );
    archetype(
        "motive a { factor 4, factor 9, combine mean }\ndecide best { a, floor 7 }",
        &["below-floor: the score of `a` never exceeds 6"],
    );
    motive(
        "factor health - 100",
        &["below-floor: the factor `health - 100` never exceeds 0, so `hit` is never available"],
    );
}

#[test]
fn a_rival_that_always_wins() {
    let rivals = |a: &str, settings: &str| {
        format!(
            "motive a {{ term 2 + health{a} }}\nmotive b {{ term health / 100 }}\ndecide best {{ a, b{settings} }}"
        )
    };
    archetype(
        &rivals("", ""),
        &[
            "always-beaten: `a` always beats `b`: its score is never below 2, while that of `b` never exceeds 1",
        ],
    );
    archetype(&rivals("", ", top 1, inertia 20%"), &["always-beaten"]);
    archetype("decide best { a, b }", &["always-beaten: `a` always beats `b`"]);
    for way_out in [", when armed", ", cooldown 1s", ", retry 5s", ", factor reach"] {
        archetype(&rivals(way_out, ""), &[]);
    }
    for dice in [", top 2", ", pick weighted", ", difficulty 0.5", ", margin -5"] {
        archetype(&rivals("", dice), &[]);
    }
    archetype("motive hit for e in foes { term 10 }\ndecide best { hit, a }", &[]);
}

#[test]
fn members_that_first_never_gets_to() {
    let message = "unreachable-member: `a` comes before `b` and is always available";
    archetype("decide first { a, b }", &[message]);
    archetype(
        "first inner { b, fallback c }\nmotive b { when armed }\ndecide first { inner, a }",
        &["unreachable-member: `inner` comes before `a`"],
    );
    let thresholds = "motive a { when health < 50 }\nmotive b { when health < 20 and armed }\n";
    archetype(
        &format!("{thresholds}decide first {{ a, b }}"),
        &["unreachable-member: `a` comes before `b` and is available whenever `b` is"],
    );
    archetype(&format!("{thresholds}decide first {{ b, a }}"), &[]);
    archetype("decide first { a, fallback b }", &[]);
    archetype("motive a { retry 5s }\ndecide first { a, b }", &[]);
    archetype("motive a { cooldown 5s }\ndecide first { a, b }", &[]);
    archetype("tank a { fill 1 per s }\ndecide first { a, b }", &[]);
    archetype(
        "motive a { when chance(50%) }\nmotive b { when chance(20%) }\ndecide first { a, b }",
        &[],
    );
}

#[test]
fn ratios_without_a_part() {
    archetype(
        "decide ratio { a : b = 0 : 0 }",
        &["zero-ratio: no part of `0 : 0` is above 0, so `main` never chooses anything"],
    );
    archetype(
        "decide ratio { a : b = 0 : 0, fallback c }",
        &["zero-ratio: no part of `0 : 0` is above 0, so `main` only ever falls back to `c`"],
    );
    archetype("trait zeal: 0..1 = 0\ndecide ratio { a : b = zeal : 0 }", &[]);
}

#[test]
fn factors_that_work_backwards() {
    let scored = |lines: &str| format!("motive a {{ {lines} }}\ndecide best {{ a, floor none }}");
    archetype(
        &scored("factor 1 + health, term -5, term health / 100"),
        &[
            "backwards-factor: the sum of `a`'s terms never exceeds -4, so a larger `1 + health` (1..101) lowers its score",
        ],
    );
    archetype(&scored("factor 2, term -5"), &[]);
    archetype(&scored("factor if armed then 1 else 0, term -5"), &[]);
    archetype(&scored("factor 1 + health, term health - 5"), &[]);
}
