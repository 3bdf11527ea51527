//! Whole files with the mistakes that new users make, and each with the mistake put right.

use super::{check, said};

/// The file draws these findings, each starting as given, and none once the edits are made.
macro_rules! slips {
    ($($test:ident: $file:literal, $expected:expr, $edits:expr;)*) => {$(
        #[test]
        fn $test() {
            slip(include_str!(concat!("slips/", $file, ".npc")), &$expected, &$edits);
        }
    )*};
}

#[track_caller]
fn slip(text: &str, expected: &[&str], edits: &[(&str, &str)]) {
    let findings = check(&[("main.npc", text)], &["main.npc"]);
    let helps = findings.diagnostics.iter().map(|it| it.help.as_deref().unwrap());
    let lines: Vec<_> =
        said(&findings).iter().zip(helps).map(|(a, b)| format!("{a}; {b}")).collect();
    let agrees =
        |(line, expected): (&String, &&str)| expected.split(" … ").all(|it| line.contains(it));
    assert!(lines.len() == expected.len() && lines.iter().zip(expected).all(agrees), "{lines:#?}");

    let right = edits.iter().fold(text.to_owned(), |text, (old, new)| text.replace(old, new));
    assert_eq!(said(&check(&[("main.npc", &right)], &["main.npc"])), [""; 0], "{right}");
}

slips! {
    day_as_a_duration: "day-as-duration", ["wrong-unit: `day` counts … write `24h`"],
        [("2 * day", "(2 + day) * 1h")];
    day_in_a_rate: "day-as-rate", ["wrong-unit: `day` counts … write `24h`"],
        [("30 / day", "(30 + day) per 24h")];
    a_default_out_of_range: "default-out-of-range",
        ["out-of-range: … 0..1, so it is clamped to 1; write `30%`", "out-of-range: … never true"],
        [("30", "30%")];
    a_guard_that_dithers: "dither", ["dithering-guard: … add `hold until fatigue < 10`"],
        [("> 20", "> 20 or doing(rest)")];
    an_amount_in_percent: "emit-percent", ["stray-percent: `80%` is 0.8 … write `80`"],
        [("80%", "0.8")];
    a_cooldown_that_never_starts: "hold-cooldown-forever", ["unstarted-cooldown: … add `limit 1s`"],
        [("run 20s", "finish shout after 1s, run 20s")];
    a_sleeper_who_never_wakes: "hold-forever", ["endless-hold: … rises by 1 per h … more than 4 per h"],
        [("by 3", "by 4.1")];
    an_until_out_of_range: "hold-until-unreachable",
        ["impossible-guard: `morale` never exceeds 100, so `morale > 150`"], [("150", "35")];
    an_until_at_the_limit: "hold-until-zero", ["endless-hold: a half-life only approaches 0 … `fear < 1`"],
        [("halflife 5s", "leak 5 per s")];
    a_variant_that_is_never_written: "memory-never-written",
        ["unwritten-memory: nothing sets `carrying` to `cooked`"], [("raw } //", "cooked } //")];
    hours_across_midnight: "midnight", ["impossible-guard: … after 22:00 and before 06:00 … `or`, or use a window"],
        [(" and ", " or ")];
    an_override_that_misses: "misspelt-override", ["misspelt-override: … did you mean `nerve`?"],
        [("nerv =", "verve =")];
    numbers_outside_their_own_range: "own-range",
        ["out-of-range: `50`", "out-of-range: `150`", "out-of-range: `500`"],
        [("= 50", "= 1"), ("150", "100"), ("500", "100")];
    a_percentage_in_a_reaction: "percent-in-reaction", ["stray-percent: … write `40`"],
        [("health <", "health / 100 <")];
    a_percentage_in_an_until: "percent-in-until", ["stray-percent: … write `60`"],
        [("60%", "60% * 100")];
    a_share_of_another_entry: "share-speech", ["uncounted-share: … write `hello in speech`"],
        [("{ work }", "{ work, fallback hello }")];
    small_whole_cells: "small-cells",
        ["missing-percent: … adds 300", "missing-percent: … adds 200", "missing-percent: … adds -400"],
        [("  1 |", "0.5 |")];
    parents_that_change_one_setting: "stack-traits",
        ["clashing-parents: `Both` inherits the fill of `hunger` … loses `Glutton`'s"],
        [("fill 6 per h", "start 6")];
    times_without_units: "unitless",
        ["bare-number: … `6h`", "bare-number: … `30s`", "bare-number: … `2h`", "bare-number: … `22:00`"],
        [("= 6", "= 0"), ("hold nap", "hold nap * 1min"), ("+ 2", "+ 7200"), ("time >", "time / 1h >")];
    a_valve_on_a_drop: "valve-negative", ["idle-valve: … such as `-6%`"], [("-60%", "60%")];
    a_valve_without_its_percent: "valve-without-percent", ["missing-percent: … write `300%`"],
        [("= 300", "= 3")];
}

#[test]
fn correct_but_unusual_code_draws_nothing() {
    let findings = check(&[("main.npc", include_str!("slips/unusual.npc"))], &["main.npc"]);
    assert_eq!(said(&findings), [""; 0]);
}
