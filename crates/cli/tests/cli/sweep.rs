//! `temperament sweep`. Each threshold is worked out from the formula that makes it.

use crate::folder::Folder;

/// The kill-time ratios are 4 and 9, so the enemies are 2 and 3 times as strong.
const UNIT: &str = r#"
input at_home: bool
sense enemies { distance: 0.., health: 0.. = 100, damage: 0.. = 10, in_my_territory: bool }
action attack(enemies), patrol

archetype Unit {
  trait bravery: 0..100 = 50
  trait aggressiveness: 0..100 = 20
  motive attack for e in enemies {
    when brave_enough(bravery, time_to_kill(e.health, 10, 1), time_to_kill(100, e.damage, 1))
    when aggressive_enough(aggressiveness, e.distance, 100, at_home, e.in_my_territory)
  }
  decide first { attack, patrol }
}

test "twice" {
  spawn Unit
  see enemies {
    | distance | health | damage |
    | 10       | 200    | 20     |
  }
  set bravery = 3
  expect choice attack
}

test "thrice" {
  spawn Unit
  see enemies {
    | distance | health | damage |
    | 10       | 450    | 20     |
  }
}

test "at home" {
  spawn Unit
  set at_home = true
  see enemies {
    | id | distance |
    | 7  | 10       |
  }
  decide
}
"#;

const VILLAGER: &str = r#"
enum Place { home, forge, tavern }
input place: Place
input position: point
event bitten
action flee, sleep, drink, stray, work, idle

archetype Villager {
  trait caution: 0..2 = 1
  tank fear { halflife 10s }
  valve fear = caution
  window night { from 22:00, to 06:30 }
  rain {
    | event  | fear |
    | bitten |  80% |
  }
  motive flee { when fear > 20 }
  motive sleep { factor night }
  motive drink { when place == tavern }
  motive stray { when position.x > 3.25 and position.x < 3.5 }
  ratio chores { work : idle = 1 : 1 }
  decide first { flee, stray, drink, sleep, chores }
}

test "bitten" {
  spawn Villager
  emit bitten
  expect choice flee
}

test "calm" { spawn Villager }
"#;

fn folder() -> Folder {
    Folder::with(&[("unit.npc", UNIT), ("villager.npc", VILLAGER), ("rain.csv", "event,fear")])
}

/// The CSV's thresholds: the value, and the rest of the record but the score.
fn thresholds(line: &str) -> Vec<(f64, String)> {
    let folder = folder();
    folder.run(&format!("sweep {line} --csv out.csv")).exits(0).says(&["Wrote", "out.csv"]);
    let csv = folder.read("out.csv");
    let records = csv.lines().skip(1).filter(|record| !record.ends_with(','));
    let threshold = |record: &str| {
        let mut cells: Vec<_> = record.split(',').collect();
        cells.remove(cells.len() - 2);
        (cells[0].parse().unwrap(), cells[1..].join(" "))
    };
    records.map(threshold).collect()
}

#[track_caller]
fn assert_thresholds(line: &str, expected: &[(f64, &str)]) {
    let found = thresholds(line);
    let is_same = |(a, b): (&(f64, String), &(f64, &str))| (a.0 - b.0).abs() < 1e-6 && a.1 == b.1;
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(is_same), "{found:?}");
}

#[test]
fn it_finds_the_bravery_that_a_stronger_enemy_takes() {
    let bravery = |times_as_strong: f64| 100.0 * (1.0 - 1.0 / times_as_strong);
    assert_thresholds("unit.npc bravery", &[(bravery(2.0), "attack(1) from")]);
    assert_thresholds(
        "unit.npc bravery --test thrice --steps 7",
        &[(bravery(3.0), "attack(1) from")],
    );
    folder()
        .run("sweep unit.npc bravery")
        .exits(0)
        .says(&["patrol", "attack(1) from bravery 50\n"]);
    folder().run("sweep unit.npc bravery --test thrice").says(&["attack(1) from bravery 66.7\n"]);
}

#[test]
fn it_finds_the_ranges_of_a_territory() {
    let reach = |multiplier: f64| multiplier * 20.0 / 100.0 * 100.0;
    assert_thresholds(
        "unit.npc at_home enemies.distance --test home",
        &[(reach(1.0), "false patrol above"), (reach(2.0), "true patrol above")],
    );
    assert_thresholds(
        "unit.npc enemies.7.distance enemies.in_my_territory --test home",
        &[(reach(2.0), "false patrol above"), (reach(3.0), "true patrol above")],
    );
    let ran =
        folder().run("sweep unit.npc enemies.distance aggressiveness=0..50 --test home --steps 10");
    ran.exits(0).says(&[
        "aggressiveness",
        "45 ",
        "above 90\n",
        "10 ",
        "above 20\n",
        "enemies.distance",
    ]);
}

#[test]
fn a_trait_shapes_the_whole_test_and_a_tank_only_its_end() {
    assert_thresholds("villager.npc caution", &[(20.0 / 80.0, "flee above")]);
    assert_thresholds("villager.npc fear", &[(20.0, "flee above")]);
    assert_thresholds("villager.npc wait", &[(10.0 * (80.0f64 / 20.0).log2(), "sleep from")]);
    folder().run("sweep villager.npc caution --line 27").exits(0).says(&["sleep everywhere"]);
}

#[test]
fn it_goes_round_the_dial_and_says_where_dice_decide() {
    let ran = folder().run("sweep villager.npc time --test calm").exits(0);
    ran.says(&["sleep from time 00:00", "from time 06:30", "sleep from time 22:00\n\nDice"]);
    let ran = folder().run("sweep villager.npc time=20:00..08:00 --test calm --explain").exits(0);
    ran.says(&["sleep from time 22:00", "from time 06:30", "odds 50%", "At time 02:15"]);
}

#[test]
fn it_varies_an_enum_and_a_coordinate() {
    let ran = folder().run("sweep villager.npc place --test calm").exits(0);
    ran.says(&["sleep when place is forge", "drink when place is tavern"]);
    let expected = [(3.25, "stray above"), (3.5, "sleep from")];
    assert_thresholds("villager.npc position.x=0..10 --test calm", &expected);
}

#[test]
fn spots_with_no_decision_are_one_region_with_a_cause() {
    let ran = folder().run("sweep villager.npc wait=0..1e12 --test calm --steps 4").exits(0);
    assert_eq!(ran.out.matches("no decision ").count(), 1, "{}", ran.out);
    ran.says(&[&format!("no decision above wait {}h", 400 * 365 * 24), "clock limit"]);
}

#[test]
fn it_draws_a_page() {
    let folder = folder();
    folder
        .run("sweep unit.npc bravery enemies.health --test thrice --steps 10 --html map.html")
        .exits(0);
    assert!(folder.read("map.html").contains("attack(1)"));
}

#[test]
fn it_says_what_can_be_varied() {
    for (line, cause) in [
        ("unit.npc bravry", "these are: at_home, bravery"),
        ("unit.npc enemies", "enemies.distance, enemies.health"),
        ("unit.npc enemies.9.distance", "has no item 9"),
        ("unit.npc bravery=0..200", "beyond its range, 0..100"),
        ("unit.npc bravery=9..9", "a range that rises"),
        ("unit.npc enemies.distance=0..1e308", "too wide"),
        ("unit.npc time=0..25h", "too wide"),
        ("unit.npc bravery=0..1e-300", "too narrow"),
        ("unit.npc bravery=low", "isn't a range"),
        ("unit.npc at_home=0..1", "takes no range"),
        ("unit.npc bravery bravery", "given twice"),
        ("unit.npc bravery --entry speech", "no entry named `speech`"),
        ("unit.npc bravery --line 2", "no statement"),
        ("unit.npc bravery --line 17", "not spawned"),
        ("villager.npc position", "`.x`"),
        ("unit.npc bravery --csv rain.csv", "something other than a sweep"),
        ("unit.npc bravery --html unit.npc", "not a file to read"),
    ] {
        folder().run(&format!("sweep {line}")).refuses(cause);
    }
}
