//! Tests over many seeds and cases, and their reports.

use crate::folder::Folder;

/// After an hour, `made` is ten times `pace`.
const MILL: &str = "\
const RATE = 10
world is_open: bool = true
action work, rest
archetype Miller {
  trait pace: 0..10 = 2..8
  trait height: 0..10 = 0..10
  trait lazy: bool = chance(25%)
  tank made { range 0..1000 }
  memory round: 0..
  motive work { when is_open, fill made by pace * RATE per h }
  decide first { work, rest }
}
scene hour { spawn Miller, run 1h every 30min }
";

pub fn mill(tests: &str) -> Folder {
    Folder::with(&[("a.npc", &format!("{MILL}{tests}\n"))])
}

const COUNTED: &str = "spawn Miller, repeat 5 { set round = round + 1";

#[test]
fn a_line_is_judged_over_all_its_cases() {
    let judge = |line: &str| {
        mill(&format!("test \"t\" over 3 seeds {{ {COUNTED}, {line} }} }}")).run("test")
    };
    judge("expect round * round > 4 in 60% of cases").exits(0).says(&[
        "held in 9 of 15 cases (60%)",
        "round * round: least 1, median 9, greatest 25, mean 11",
        "worst: 1 in seed 0: pace ",
    ]);
    judge("expect round * round > 4 in 61% of cases")
        .exits(1)
        .says(&["✗ expect round", "a.npc:14:"]);
    judge("expect round >= 3 on average").exits(0);
    judge("expect round > 3 on average").exits(1);
    judge("expect round == 3.5 within 0.5 on average").exits(0);
    judge("expect round == 3.6 within 0.5 on average").exits(1).says(&["averages 3 against 3.6"]);
    judge("expect choice not rest in 100% of cases").exits(0);
    judge("repeat 0 { expect true in 0% of cases }").exits(1).says(&["never ran"]);
    let both = judge("expect round >= 2 and round <= 4 in 60% of cases").exits(0).out;
    assert_eq!(both.matches("round: least 1, median 3, greatest 5").count(), 1, "{both}");
}

#[test]
fn one_seed_with_many_rounds_is_a_population_too() {
    let folder = mill(&format!("test \"t\" {{ {COUNTED}, expect round > 4 in 50% of cases }} }}"));
    folder.run("test").exits(1).says(&["held in 1 of 5 cases (20%)"]);
    folder.run("run a.npc").exits(1).says(&["held in 1 of 5 cases (20%)", "The test failed."]);
}

#[test]
fn the_report_is_the_same_on_any_number_of_threads() {
    let folder = mill(
        "test \"t\" over 600 seeds { seed 5, play hour, expect made > 50 on average, expect made < 79 }",
    );
    let [one, many] = [1, 7]
        .map(|threads| folder.run(&format!("test --format json --threads {threads}")).exits(1).out);
    assert_eq!(one, many);
}

#[test]
fn the_worst_case_has_its_seed_and_traits_and_can_be_played() {
    let folder = mill(
        "test \"t\" over 200 seeds { seed 1000, play hour, expect made > 30 in 99% of cases }",
    );
    let json = folder.run("test --format json").exits(1).json();
    let line = &json["tests"][0]["expectations"][0];
    assert_eq!(
        (&json["failed"], &line["cases"], &line["passed"]),
        (&1.into(), &200.into(), &false.into())
    );
    let figure = &line["figures"][0];
    let number = |json: &serde_json::Value| json.as_f64().unwrap();
    let worst = &figure["worst"][0];
    assert_eq!(worst["value"], figure["least"]);
    assert!((number(&worst["value"]) - 10.0 * number(&worst["traits"]["pace"])).abs() < 1e-6);
    assert!(
        (20.0..23.0).contains(&number(&figure["least"]))
            && (77.0..80.0).contains(&number(&figure["greatest"]))
    );
    assert!(worst["traits"]["lazy"].is_boolean());
    assert_eq!(figure["drivers"][0]["trait"], "pace");
    assert_eq!(figure["drivers"][1]["clear"], false);
    let text = folder.run("test").exits(1).says(&["it rises with pace (r = 1.00)\n"]).out;
    let shown = text.split("worst: ").nth(1).unwrap().split(' ').next().unwrap();
    assert!((1000..1200).contains(&worst["seed"].as_u64().unwrap()));
    folder
        .run(&format!("run a.npc --seed {}", worst["seed"]))
        .exits(0)
        .says(&[&format!("made: always {shown}"), "This seed passed."]);
    folder.run("run a.npc").exits(1).says(&["Seed 1000 is the first of 200", "of 200 cases"]);
}

#[test]
fn a_plain_expect_must_hold_in_every_seed() {
    let folder = mill("test \"t\" over 40 seeds { spawn Miller as ann, expect not lazy }");
    let json = folder.run("test --format json").exits(1).json();
    let seed = json["tests"][0]["failures"][0]["seed"].as_u64().unwrap();
    let failed = &json["tests"][0]["failed_seeds"];
    folder.run("test").says(&[
        &format!("for ann, seed {seed})"),
        &format!("{failed} of 40 seeds failed."),
        "lazy true",
    ]);
    (0..=seed).for_each(|it| {
        _ = folder.run(&format!("run a.npc --seed {it}")).exits(i32::from(it == seed))
    });
    folder.run("run a.npc").exits(1).says(&[&format!("Seed {seed} is the first that fails")]);
}

#[test]
fn a_seed_that_meets_a_limit_ends_the_test() {
    mill("test \"t\" over 1000 seeds { spawn Miller, run 1h until made < 0 }")
        .run("test --max-steps 100 --threads 4")
        .exits(1)
        .says(&["past the step limit", "seed 0", "The other 999 seeds were not played."]);
}

#[test]
fn junit_has_each_test_and_error_and_keeps_text_as_text() {
    let folder = mill(
        "test \"<b> & 'c'\" { spawn Miller, expect made > 1 }\ntest \"fine\" over 2 seeds { play hour, expect made > 1 }",
    );
    folder.write("b.npc", "const x = y\n");
    for _ in 0..2 {
        folder.run("test --junit out.xml").exits(1).says(&["Wrote out.xml"]);
    }
    let xml = folder.read("out.xml");
    for part in [
        r#"<testsuites name="temperament" tests="3" failures="1" errors="1""#,
        r#"<testsuite name="a.npc" tests="2" failures="1" errors="0""#,
        r#"<testcase name="&lt;b&gt; &amp; &apos;c&apos;" classname="a.npc" file="a.npc" line="14""#,
        r#"<failure message="this is false (after 0s)">"#,
        "made is 0</failure>",
        "<system-out>expect made &gt; 1: held in 2 of 2 cases",
        r#"<testcase name="b.npc:1:11""#,
    ] {
        assert!(xml.contains(part), "{part}:\n{xml}");
    }
    let json = folder.run("test --junit out.xml --html out.html --format json").exits(1).json();
    assert_eq!(json["diagnostics"][0]["code"], "unknown-name");
    assert!(!folder.read("out.html").contains("<b>"));
    folder.write("notes.xml", "<notes/>");
    folder.run("test --junit notes.xml").refuses("something other than a JUnit report");
    folder.run("test --junit x --html x").refuses("both `--html` and `--junit`");
}

#[test]
fn diff_shows_how_each_figure_moves() {
    let test = "test \"t\" over 4 seeds { spawn Miller, set pace = 4, run 1h every 1h\nexpect made > 30 in 90% of cases\nexpect made > 30\nexpect made > 10 on average\nexpect height >= 0 }";
    let folder = mill(test);
    folder.write("b.npc", folder.read("a.npc").replace("RATE = 10", "RATE = 5"));
    let out = folder
        .run("diff a.npc b.npc --situations 0")
        .exits(1)
        .says(&["over 4 seeds: 3 of 4 expectations moved."])
        .out;
    let rows: Vec<_> =
        out.lines().map(|it| it.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for row in [
        "`expect made > 30 in 90% of cases` passes, held in 100% fails, held in 0%",
        "`made` 40 20",
        "`expect made > 10 on average` passes passes",
    ] {
        assert!(rows.iter().any(|it| it == row), "{row}:\n{out}");
    }
    folder.run("diff a.npc a.npc").exits(0).says(&["no figure moved"]);
}
