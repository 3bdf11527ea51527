//! Items, item tanks, messages and claims.

use super::{archetype, help, motive, program};

/// An archetype that remembers a foe, with these lines for the motive `m`.
#[track_caller]
fn with_rival(lines: &str, expected: &[&str]) {
    let memory = "memory rival: foes\non spotted(f) { set rival = f }";
    archetype(&format!("{memory}\nmotive m {{ {lines} }}\ndecide first {{ m, a }}"), expected);
}

#[test]
fn a_remembered_items_field() {
    let warning = "unsensed-item: `rival.distance` is 0 while `rival` isn't sensed, and `m` can";
    with_rival("when rival.distance < 5, do b", &[warning]);
    with_rival("when rival != nothing, term 10 - rival.distance, do b", &[warning]);
    with_rival(
        "when armed, do go(rival.position)",
        &["unsensed-item: `rival.position` is its default"],
    );

    with_rival("when sensed(rival) and rival.distance < 5, do b", &[]);
    with_rival("term if sensed(rival) then rival.distance else 0, do b", &[]);
    with_rival("when rival.threat > 50, do hit(rival)", &[]);
    with_rival("term rival.threat, do b", &[]);
    with_rival("when rival.angry or rival.distance < 5, do b", &[]);
    with_rival("when any(f in foes where f == rival), when rival.distance < 5, do b", &[]);
    archetype("memory pal: pals\nmotive b { when pal.range > 50 }\ndecide first { b, a }", &[]);
}

#[test]
fn a_guard_on_the_way_to_the_motive_counts() {
    let inner = "memory rival: foes\nmotive m { when rival.distance < 5, do hit(rival) }\n";
    archetype(
        &format!(
            "{inner}first near {{ m }}\nmotive o {{ when sensed(rival), do near }}\ndecide first {{ o, a }}"
        ),
        &[],
    );
    archetype(
        &format!("{inner}motive b {{ when not sensed(rival) }}\ndecide first {{ b, m }}"),
        &[],
    );
    let inner = "memory rival: foes\nmotive m { do hit(rival) }\n";
    archetype(
        &format!("{inner}motive b {{ when rival == nothing }}\ndecide first {{ b, m }}"),
        &[],
    );
}

#[test]
fn an_argument_that_may_be_nothing() {
    let warning = "empty-argument: `rival` may be `nothing`";
    with_rival("when armed, do hit(rival)", &[warning]);
    with_rival("stage b, stage hit(rival), when armed", &[warning]);
    with_rival("do hit(argmax(f.threat for f in foes))", &["empty-argument: `argmax("]);
    with_rival("do hit(if armed then rival else nothing)", &["empty-argument: `if armed"]);

    with_rival("when rival != nothing, do hit(rival)", &[]);
    with_rival("when sensed(rival), do hit(rival)", &[]);
    with_rival("when armed, stage b, stage hit(rival) { when rival != nothing }", &[]);
    with_rival("when armed, stage b { set rival = foes(me) }, stage hit(rival)", &[]);
    with_rival(
        "when any(f in foes where f.angry), do hit(argmin(f.distance for f in foes where f.angry))",
        &[],
    );
}

#[test]
fn two_variables_over_one_sense() {
    let pair = |lines: &str, expected| {
        archetype(
            &format!("motive pair for x in foes, y in foes {{ {lines} }}\ndecide best {{ pair }}"),
            expected,
        );
    };
    let warning = ["same-item: in `pair`, `x` and `y` may be the same one of `foes`"];
    pair("term x.threat + y.threat", &warning);
    pair("when x.distance < 5 and y.distance < 9", &warning);

    pair("when x != y", &[]);
    pair("when x.threat > y.threat", &[]);
    pair("when x.angry, when not y.angry", &[]);
    pair("term distance(x.position, y.position)", &[]);
    archetype("motive m for x in foes, y in pals { do hit(x) }\ndecide best { m }", &[]);
    archetype("motive m for x in Place, y in Place { do visit(x) }\ndecide best { m }", &[]);
}

#[test]
fn a_message_about_the_wrong_one() {
    let sends = |line: &str| {
        format!(
            "archetype Wolf {{\n{line}\nmotive hit for f in foes {{}}\ndecide first {{ hit, a }}\n}}"
        )
    };
    let text = sends("on finish hit(f) { emit spotted 50 to p in pals }");
    program(
        &text,
        &[
            "wrong-source: this message has no `by`, so `pals` take its sender for the one of `foes`",
        ],
    );
    assert!(help(&text).starts_with("write `spotted 50 by f`"));
    program(&sends("on bitten { emit spotted to p in pals }"), &["wrong-source"]);

    program(&sends("on finish hit(f) { emit spotted by f to p in pals }"), &[]);
    program(&sends("on bitten { emit spotted by foes(me) to p in pals }"), &[]);
    program(&sends("on bitten { emit greeted to p in pals, emit fed to p in pals }"), &[]);
    // The one who is hit has the sender in another sense.
    program(&sends("on greeted { emit fed }\non finish hit(f) { emit greeted to f }"), &[]);
}

#[test]
fn a_ring_of_messages() {
    let ring =
        |lines: &str, expected| archetype(&format!("{lines}\ndecide first {{ a }}"), expected);
    let warning = ["message-ring: nothing stops this ring of messages: `bitten` → `bitten`"];
    ring("on bitten { emit bitten to p in pals }", &warning);
    ring("on bitten { emit bitten to p in pals where p.distance < 9, when armed }", &warning);
    ring("on greeted(p) { emit greeted to p }", &["message-ring"]);
    ring("on bitten { emit fed }\non fed { emit bitten to p in pals }", &["message-ring"]);

    ring("on bitten { when amount > 10, emit bitten amount / 2 to p in pals }", &[]);
    ring("on bitten { emit bitten to p in pals where not p.seen }", &[]);
    ring("on bitten { emit fed to p in pals }", &[]);
    ring("memory boss: pals\non bitten { emit bitten to boss }", &[]);
    let officer =
        "archetype Officer {\non bitten { emit bitten to p in pals }\ndecide first { a }\n}\n";
    program(
        &format!(
            "{officer}archetype Private {{\non bitten {{ emit fed }}\ndecide first {{ a }}\n}}"
        ),
        &[],
    );
}

#[test]
fn a_count_of_claims_that_nobody_makes() {
    let warning = ["unmade-claim: no motive makes this claim, so `claims("];
    motive("when claims(e) < 2", &warning);
    motive("claim e as melee, when claims(e) < 2", &warning);
    motive("claim e as melee, when claims(e as flank) < 2", &warning);
    motive("claim e, when claims(e as flank) < 2", &warning);
    motive("claim e as melee, when claims(melee) < 2", &warning);

    motive("claim e up to 3, term 3 - claims(e)", &[]);
    motive("claim e as melee, claim flank, when claims(e as melee) + claims(flank) < 2", &[]);
    let watcher = "archetype Watcher {\nmotive hit for e in foes { when claims(e as flank) > 0 }\ndecide first { hit }\n}\n";
    let taker = "archetype Taker {\nmotive m for e in foes, s in Slot { stage hit(e) { claim e as s } }\ndecide first { m }\n}";
    program(&format!("{watcher}{taker}"), &[]);
}

#[test]
fn a_claim_that_is_never_given_up() {
    motive("claim e, hold", &["endless-claim: `hit` keeps this claim until the game finishes it"]);
    for lines in [
        "claim e",
        "hold",
        "claim e, hold 2s",
        "claim e, hold until armed",
        "claim e, hold, limit 5s",
    ] {
        motive(lines, &[]);
    }
    let wolf = "archetype Wolf {\nmotive hit for e in foes { claim e, hold }\ndecide first { hit, a }\n}\n";
    for ends in
        ["finish hit after 1s", "on doing hit after 1s { finish }", "expect choice hit, finish"]
    {
        program(&format!("{wolf}test \"t\" {{ spawn Wolf, {ends}, expect choice a }}"), &[]);
    }
    let job = |last: &str, expected| {
        let job = format!(
            "motive m for e in foes {{ when t > 5, claim e, stage hit(e), stage b {{ {last} }} }}"
        );
        archetype(&format!("tank t {{ fill 1 per s }}\n{job}\ndecide first {{ m, a }}"), expected);
    };
    job(
        "drain t by 2 per s",
        &[
            "endless-claim: `m` keeps this claim until the game finishes it, since nothing ends the stage `b`",
        ],
    );
    job("drain t by 2 per s, until t < 1", &[]);
    job("always", &[]);
}

/// An archetype with a tank `hate` for each foe.
#[track_caller]
fn hate(settings: &str, lines: &str, others: &str, expected: &[&str]) {
    let tank = format!("tank hate for f in foes {{ {settings} }}\n{others}");
    archetype(
        &format!("{tank}\nmotive hit for e in foes {{ {lines} }}\ndecide first {{ hit, a }}"),
        expected,
    );
}

#[test]
fn an_item_tank_that_nothing_fills() {
    let warning = ["unfilled-item-tank: nothing fills `hate`, so it stays at 0 for all `foes`"];
    let rain = |cell: &str| format!("rain {{\n| event | hate |\n| spotted | {cell} |\n}}");
    hate("halflife 5s", "term e.hate", "", &warning);
    hate("", "term e.hate", &rain("-5%"), &warning);

    hate("", "term e.hate", &rain("5%"), &[]);
    hate("range -100..100", "term -e.hate", &rain("-5%"), &[]);
    hate("fill f.threat per min", "term e.hate", "", &[]);
    hate("", "term 1 + e.hate, fill e.hate by 1 per s", "", &[]);
    hate("", "term e.hate", "on spotted(f) { set f.hate = 50 }", &[]);
    hate("", "term 1 + e.hate, stage hit(e) { set e.hate = 50 }", "", &[]);
}

#[test]
fn the_rules_about_tanks_reach_item_tanks() {
    hate("fill 1 per s", "", "", &["unused: nothing reads the tank `hate`"]);
    hate(
        "fill 1 per s",
        "when e.hate > 150",
        "",
        &["impossible-guard: `e.hate` never exceeds 100"],
    );
    hate(
        "fill 1 per s",
        "when e.hate > 60%",
        "",
        &["stray-percent: `60%` is 0.6, but `hate` runs 0..100"],
    );
    hate("fill 1 per h, leak 1 per s", "term e.hate", "", &["swallowed-fill"]);
    hate(
        "fill 1 per s, keep 50%  * 4",
        "term 1 / e.hate",
        "",
        &["division-by-zero: `1 / e.hate` divides by 0 when `e.hate` is 0"],
    );
    hate("fill 1 / f.distance per s", "term e.hate", "", &["division-by-zero"]);
    hate(
        "fill 2 per s",
        "drain e.hate by 1 per s, hold until e.hate < 5",
        "",
        &["endless-hold: while `hit` is current, `e.hate` still rises"],
    );
    hate(
        "fill 1 per s",
        "when e.hate > 50, drain e.hate by 3 per s",
        "",
        &["dithering-guard: `hit` moves `e.hate`"],
    );
    hate("", "term e.hate", "rain {\n| event | hate |\n| spotted | 40 |\n}", &["missing-percent"]);
    hate("", "term e.hate", "on spotted(f) { set f.hate = 40% }", &["stray-percent"]);
}

#[test]
fn the_rules_reach_reactions_and_respect_their_conditions() {
    let reacts = |line: &str, expected| {
        archetype(
            &format!("memory x\n{line}\nmotive hit for e in foes {{}}\ndecide first {{ hit, a }}"),
            expected,
        )
    };
    reacts("on spotted(f) { when f.threat > 200, set x = 1 }", &["impossible-guard"]);
    reacts("on stop hit(f) { when f.threat > 50%, set x = 1 }", &["stray-percent"]);
    reacts("on bitten { emit fed to f in foes where f.threat < 0 }", &["impossible-guard"]);
    reacts("on spotted(f) { set x = 1 / f.distance }", &["division-by-zero"]);
    reacts("on bitten { emit fed 9 / f.distance to f in foes }", &["division-by-zero"]);

    reacts("on spotted(f) { when f.distance > 0, set x = 1 / f.distance }", &[]);
    reacts("on bitten { emit fed 9 / f.distance to f in foes where f.distance > 1 }", &[]);
    with_rival(
        "let near = argmin(f.distance for f in foes where f.distance > 1), when sensed(near), term 1 / near.distance, do b",
        &[],
    );
}

#[test]
fn a_claim_or_a_cooldown_leaves_room_for_later_members() {
    let first = |lines: &str, expected| {
        archetype(
            &format!("motive visit for p in Place {{ {lines} }}\ndecide first {{ visit, a }}"),
            expected,
        )
    };
    first("", &["unreachable-member"]);
    for lines in ["claim p", "claim melee", "cooldown 5s for each p", "retry 5s for each p"] {
        first(lines, &[]);
    }
    archetype("motive a { term 9, claim melee }\ndecide best { a, b }", &[]);
    motive("claim e up to 50%", &["stray-percent: `50%` is 0.5, but `up to` counts whole things"]);
}

#[test]
fn the_game_may_write_an_item_memory() {
    let reads = "memory boss: pals\nmotive b { when sensed(boss) }\ndecide first { b, a }\n";
    archetype(reads, &[]);
    archetype(
        &format!("{reads}on greeted(p) {{ emit fed }}"),
        &["unwritten-memory: nothing writes the memory `boss`"],
    );
    archetype(&format!("{reads}on greeted(p) {{ set boss = p }}"), &[]);
}
