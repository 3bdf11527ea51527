//! Scores that can turn out infinite or NaN.

use super::{archetype, motive};

#[test]
fn a_division_by_zero_comes_with_the_values_that_cause_it() {
    let divides = |lines: &str, when: &str| {
        let said = super::said(&super::check_program(&format!(
            "archetype W {{ motive hit for e in foes {{ {lines} }}\ndecide best {{ hit }} }}"
        )));
        let ending = format!("divides by 0 when {when}, which makes `hit` unavailable");
        assert!(matches!(&said[..], [only] if only.ends_with(&ending)), "{lines}: {said:#?}");
    };
    divides("term 1 / e.distance", "`e.distance` is 0");
    divides("factor e.threat / health", "`health` is 0");
    divides("term 1 / abs(health - 30)", "`health` is 30");
    divides("term 1 / (health + reach)", "`health` is 0 and `reach` is 0");
    divides("term e.distance ^ -2", "`e.distance` is 0");
    divides("term mod(health, reach)", "`reach` is 0");
    divides("term 1 / distance(position, e.position)", "`distance(position, e.position)` is 0");
    divides("term sum(1 / x.distance for x in foes where x.angry)", "`distance` is 0 in `foes`");
    divides("term if armed then 1 / reach else 1", "`reach` is 0");
    divides("when e.distance < 5, term 1 / e.distance", "`e.distance` is 0");
    divides("term time_to_kill(e.threat + 1, reach, 1)", "`reach` is 0");
    archetype(
        "motive a { term 1 / count(x in foes) }\ndecide best { a }",
        &["division-by-zero: `1 / count(x in foes)` divides by 0 when `foes` is empty"],
    );
}

#[test]
fn a_division_that_is_made_safe_is_left_alone() {
    for lines in [
        "term 1 / (1 + e.distance)",
        "when e.distance > 0, term 1 / e.distance",
        "when e.distance > 0, term 1 / e.distance ^ 2",
        "when health != 50, term 1 / abs(health - 50)",
        "when health > e.threat, term 1 / (health - e.threat)",
        "when e.distance > reach, term 1 / e.distance",
        "factor reach, term 1 / reach",
        "term if reach == 0 then 1 else 1 / reach",
        "term min(1 / e.distance, 10)",
        "term 1 / (1 + 1 / e.distance)",
        "term 1 / max(e.distance, 0.1)",
        "term 1 / (1 + health - health)",
        "term 1 / count(x in foes)",
        "term 1 / exp(-health)",
        "term sum(1 / x.distance for x in foes where x.distance > 0)",
        "when any(x in foes where x.angry), term 1 / count(x in foes where x.angry)",
        "when not any(x in foes where x.distance == 0), term sum(1 / x.distance for x in foes)",
        "when health / reach > 1",
    ] {
        motive(lines, &[]);
    }
}

#[test]
fn a_guard_further_up_counts_too() {
    let risky = "motive a { term 1 / reach }\n";
    archetype(&format!("{risky}motive b {{ when reach < 1 }}\ndecide first {{ b, a }}"), &[]);
    archetype(
        &format!("{risky}motive b {{ when reach < 1 }}\ndecide first {{ a, b }}"),
        &["division-by-zero"],
    );
    archetype(
        &format!(
            "{risky}best g {{ a }}\nmotive b {{ when reach > 1, do g }}\ndecide first {{ b }}"
        ),
        &[],
    );
}

#[test]
fn roots_and_logarithms() {
    motive(
        "term sqrt(health - 20)",
        &[
            "negative-root: `sqrt(health - 20)` takes the root of a negative number when `health` is 0",
        ],
    );
    motive(
        "term (10 - reach) ^ 0.5",
        &[
            "negative-root: `(10 - reach) ^ 0.5` takes the root of a negative number when `reach` is 11",
        ],
    );
    motive(
        "term ln(reach)",
        &["negative-root: `ln(reach)` takes the logarithm of 0 or less when `reach` is 0"],
    );
    motive("when health >= 20, term sqrt(health - 20)", &[]);
    motive("when health >= e.threat, term sqrt(health - e.threat)", &[]);
    motive("term ln(1 + reach), term (health - 50) ^ 2", &[]);
}

#[test]
fn extremes_of_nothing() {
    let scored = |lines: &str| format!("motive a {{ {lines} }}\ndecide best {{ a }}");
    let nearest = "min(x.distance for x in foes)";
    archetype(
        &scored(&format!("term 100 - {nearest}")),
        &["empty-sense: `min` is infinity when `foes` is empty"],
    );
    archetype(
        &scored("factor max(x.threat for x in foes where x.angry)"),
        &["empty-sense: `max` is minus infinity when `foes` is empty"],
    );
    for guard in [
        "any(x in foes)",
        "count(x in foes) > 1",
        &format!("{nearest} < 10"),
        "sum(x.threat for x in foes) > 0",
    ] {
        archetype(&scored(&format!("when {guard}, term 100 - {nearest}")), &[]);
    }
    archetype(&scored(&format!("term 1 / (1 + {nearest})")), &[]);
    archetype(&scored(&format!("term linear({nearest}, 20, 0)")), &[]);
    motive(&format!("term 100 - {nearest}"), &[]);
}
