//! A program compiled again with other tests or other numbers.

use crate::annotated::files;
use crate::programs::number;
use std::path::Path;
use temperament_compiler::{Compilation, Options, Span, Variation, compile};
use temperament_runtime::{Key, Seed, World};

const WOLF: &str = "
const reach = 1 + 2
event bitten
archetype Wolf {
  let far = reach * 10
  tank fear
  rain from \"rain.csv\"
}
test \"own\" { spawn Wolf, expect far == 30 }
//// rain.csv
event,fear
bitten,70%
";

const TESTS: Options =
    Options { tests: true, lints: false, references: false, shares_always: false };

fn plain() -> Compilation {
    compile(Path::new("main.npc"), &files(WOLF), Options::default())
}

fn with_number(plain: &Compilation, written: &str, value: f64) -> Compilation {
    let mut sources = plain.sources.iter().skip(1);
    let (file, at) = sources.find_map(|it| Some((it.id, it.text.find(written)?))).unwrap();
    let numbers = [(Span::new(file, at..at + written.len()), value)].into();
    plain.vary(&Variation { numbers, ..Variation::default() }, Options::default())
}

#[test]
fn extra_tests_follow_or_replace_the_programs_own() {
    let extra_tests = vec!["test \"extra\" { spawn Wolf }".to_owned()];
    let beside = Variation { extra_tests, ..Variation::default() };
    let instead = Variation { omits_own_tests: true, ..beside.clone() };
    let names = |it: &Compilation| it.scripts.iter().map(|it| it.name.clone()).collect::<Vec<_>>();
    let both = plain().vary(&beside, TESTS);
    assert_eq!(names(&both), ["own", "extra"]);
    assert_eq!(names(&both.vary(&instead, TESTS)), ["extra"]);
}

#[test]
fn an_extra_tests_error_points_into_its_text() {
    for (text, at) in [("test \"a\" { spawn Wolff }", "Wolff"), ("const a = 1", "const a = 1")] {
        let variation =
            Variation { extra_tests: vec![String::new(), text.into()], ..Variation::default() };
        let varied = plain().vary(&variation, TESTS);
        let span = varied.diagnostics[0].span;
        assert_eq!((Variation::extra_index(span), varied.sources.text(span)), (Some(1), at));
    }
}

#[test]
fn a_constant_a_literal_or_a_cell_takes_another_number() {
    let plain = plain();
    let far = |it: Compilation| number(&it.program.unwrap(), "Wolf", "far");
    assert_eq!(far(with_number(&plain, "1 + 2", 5.0)), 50.0);
    assert_eq!(far(with_number(&plain, "10", 2.0)), 6.0);

    let mut world = World::new(&with_number(&plain, "70%", 0.25).program.unwrap(), Seed(0));
    let wolf = world.spawn("Wolf", Key(1)).unwrap();
    world.emit(wolf, world.event("bitten").unwrap()).unwrap();
    assert_eq!(world.get(wolf, world.var("fear").unwrap()).unwrap().number(), Some(25.0));
}

#[test]
fn a_place_without_a_number_is_an_error() {
    let errors = with_number(&plain(), "Wolf", 1.0).diagnostics;
    assert_eq!(errors[0].message, "there is no number to vary here");
}

#[test]
fn a_constant_is_found_by_its_name() {
    let plain = plain();
    let (span, value) = plain.constant("reach").unwrap();
    assert_eq!((plain.sources.text(span), value), ("1 + 2", 3.0));
    assert_eq!(plain.constant("far"), None);
}
