//! The formatter: its style, and that it changes nothing else.

use crate::syntax::{EVERYTHING, FILE, correct_sources, shape, sources_in};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use temperament_compiler::format::format;
use temperament_compiler::syntax::parse;

fn formatted(text: &str) -> String {
    format(FILE, text).unwrap()
}

#[test]
fn a_mess_becomes_tidy() {
    assert_eq!(formatted(include_str!("messy.txt")), include_str!("tidy.txt"));
}

#[test]
fn the_cases_are_already_in_style() {
    assert_eq!(formatted(EVERYTHING), EVERYTHING);
    for (_, text) in sources_in("../../tests/cases") {
        assert_eq!(formatted(&text), text.replace("          // rolled", " // rolled"));
    }
}

#[test]
fn the_new_forms_are_laid_out() {
    let messy = "day  lasts 20min\nrenamed Tree.a to Tree.b\nevent hit (foes)\n\
        cast extends Beast{\n|name|valve fear|ajr|\n|-|-|-|\n|Dire  Wolf|50%|2:3:1|\n|狼||1 : 0 : 0|}\n\
        extend archetype Wolf{ratio r=1:2\nextend ratio s{howl=4}\n\
        motive m for b in beds{stage walk (b){claim b up to(1+1),set b.t=-1}}}\n\
        test\"t\"over 9 seeds{with a,b{expect people (a).t<0 in 90% of cases}}";
    let tidy = r#"day lasts 20min
renamed Tree.a to Tree.b
event hit(foes)
cast extends Beast {
  | name       | valve fear | ajr       |
  |------------|------------|-----------|
  | Dire  Wolf | 50%        | 2:3:1     |
  | 狼         |            | 1 : 0 : 0 |
}
extend archetype Wolf {
  ratio r = 1 : 2
  extend ratio s { howl = 4 }
  motive m for b in beds { stage walk(b) { claim b up to (1 + 1), set b.t = -1 } }
}
test "t" over 9 seeds { with a, b { expect people(a).t < 0 in 90% of cases } }
"#;
    assert_eq!(formatted(messy), tidy);
    assert_eq!(formatted(tidy), tidy);
}

#[test]
fn line_ends_and_the_byte_order_mark_are_kept() {
    assert_eq!(
        formatted("\u{FEFF}input  a\r\n\r\n\r\ninput b"),
        "\u{FEFF}input a\r\n\r\ninput b\r\n"
    );
    assert_eq!(formatted("input a\r\ninput b\r\ninput c\n"), "input a\r\ninput b\r\ninput c\r\n");
    assert_eq!(formatted(" \n\n"), "");
}

#[test]
fn a_file_with_a_syntax_error_is_refused() {
    assert_eq!(format(FILE, "const a = b && c").unwrap_err()[0].code, "foreign-operator");
}

#[test]
fn a_merge_conflict_is_left_alone() {
    let errors = format(FILE, "<<<<<<< HEAD\ninput  a\n=======\ninput b\n>>>>>>> theirs\n");
    assert_eq!(
        errors.unwrap_err().iter().map(|it| it.code).collect::<Vec<_>>(),
        ["merge-conflict"]
    );
}

/// Changes the space at a few places in a text, to any layout that still parses.
fn relayout(text: &str, dice: &mut Xoshiro256PlusPlus) -> String {
    let spaces =
        ["", " ", "  \t", "\u{A0}", "\n", "\n\n\n ", " // note\n", "\n// note\n", ",", ",\n"];
    let mut text = text.to_owned();
    for _ in 0..8 {
        let mut changed = text.clone();
        for _ in 0..2 {
            let gaps: Vec<_> = changed.match_indices([' ', '\n', '(', ')']).collect();
            let (at, old) = gaps[dice.random_range(0..gaps.len())];
            let end = at + usize::from(old.trim().is_empty());
            changed.replace_range(at..end, spaces[dice.random_range(0..spaces.len())]);
        }
        if parse(FILE, &changed).1.is_empty() {
            text = changed;
        }
    }
    text
}

#[test]
fn formatting_is_idempotent_and_keeps_the_tree_and_the_comments() {
    let mut dice = Xoshiro256PlusPlus::seed_from_u64(2);
    for mut text in correct_sources() {
        for _ in 0..5 {
            text = relayout(&text, &mut dice);
            let once = formatted(&text);
            assert_eq!(shape(&once), shape(&text), "{text}");
            assert_eq!(formatted(&once), once, "{text}");
        }
    }
}
