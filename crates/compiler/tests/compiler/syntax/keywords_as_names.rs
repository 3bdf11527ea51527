//! No keyword of a line is reserved, so a word that could be either is read by what follows it.

use super::parsed;
use temperament_compiler::syntax::ast::*;

fn statements(lines: &str) -> (String, Ast, Vec<Statement>) {
    let text = format!("test \"\" {{ {lines} }}");
    let ast = parsed(&text);
    let Declaration::Test(test) = &ast.declarations[0].kind else { panic!() };
    let statements = test.statements.iter().map(|line| line.kind.clone()).collect();
    (text, ast, statements)
}

#[test]
fn by_and_to_are_keywords_only_before_a_name_a_number_or_if() {
    for (line, expected) in [
        ("by", ["by", "", ""]),
        ("to - 1", ["to - 1", "", ""]),
        ("by(2)", ["by(2)", "", ""]),
        ("to per s", ["to per s", "", ""]),
        ("by.x", ["by.x", "", ""]),
        ("by 7", ["", "7", ""]),
        ("to if a then b else c", ["", "", "if a then b else c"]),
        ("by by to to", ["", "by", "to"]),
        ("by * 2 by (p) to (q)", ["by * 2", "(p)", "(q)"]),
        ("1 +\n  a by p", ["1 +\n  a", "p", ""]),
    ] {
        let (text, ast, all) = statements(&format!("emit hit {line}"));
        let [Statement::Emit(emit)] = &all[..] else { panic!("{all:?}") };
        let to = emit.to.as_ref().map(|to| match to {
            Recipient::One(item) => *item,
            Recipient::Each(..) => panic!("{line}"),
        });
        let written =
            [emit.amount, emit.by, to].map(|it| it.map_or("", |id| &text[ast[id].span.range()]));
        assert_eq!(written, expected);
    }
}

#[test]
fn commas_continue_a_with_only_before_a_brace() {
    let (.., all) = statements("with ann, decide, with ann, decide { fail }");
    let [Statement::With(_), Statement::Decide(None), Statement::WithEach(names, _)] = &all[..]
    else {
        panic!("{all:?}")
    };
    assert_eq!(names.iter().map(Name::as_str).collect::<Vec<_>>(), ["ann", "decide"]);
}

#[test]
fn a_spawn_has_a_count_only_before_its_archetype() {
    for (line, expected) in [
        ("as", (false, "as", "")),
        ("as as as", (false, "as", "as")),
        ("3 Day", (true, "Day", "")),
        ("many Wolf as pack", (true, "Wolf", "pack")),
    ] {
        let (.., all) = statements(&format!("spawn {line}"));
        let [Statement::Spawn(it)] = &all[..] else { panic!("{all:?}") };
        let name = it.name.as_ref().map_or("", Name::as_str);
        assert_eq!((it.count.is_some(), it.archetype.as_str(), name), expected);
    }
}

#[test]
fn in_names_an_entry_unless_cases_follow() {
    for (line, expected) in [
        ("in of", (Some("of"), false)),
        ("in most of cases", (None, true)),
        ("in voice in 2 * some of cases", (Some("voice"), true)),
    ] {
        let (.., all) = statements(&format!("expect choice go {line}"));
        let [Statement::ExpectChoice { entry, cases, .. }] = &all[..] else { panic!("{all:?}") };
        assert_eq!((entry.as_ref().map(Name::as_str), cases.is_some()), expected);
    }
}

#[test]
fn every_keyword_is_still_a_name() {
    let words = "cast extend scene day renamed stage claim resume keep lasts timeout always before each stop \
                 with despawn play doing over seeds as by to up of cases average nothing me gh days";
    for word in words.split(' ') {
        let ast = parsed(
            &"input W: 0..W = W\nevent W\naction W\nsense W {\nW\n}\nenum W {\nW\n}\narchetype W extends W {
              tank W, W { rest W }\nmotive W for W in W { when W, term W = W, hold W, do W, fill W by W }
              on W { set W = W, emit W W }\non start W { emit W }\nfirst W { W, W then W, fallback W }
              ratio W { W : W = W : W }\n}\ntest \"\" { spawn W, expect W, expect choice W in W, see W {} }"
                .replace('W', word),
        );
        let Declaration::Archetype(archetype) = &ast.declarations[5].kind else { panic!() };
        let Part::Reaction(reaction) = &archetype.parts[2].kind else { panic!() };
        assert_eq!((reaction.trigger, reaction.name.as_str()), (Trigger::Event, word));
        assert!(matches!(
            &reaction.effects[1].kind,
            Effect::Emit(Emit { amount: Some(_), by: None, to: None, .. })
        ));
    }
}
