//! What the tree holds.

use super::{FILE, codes, parsed, shape};
use temperament_compiler::syntax::ast::*;
use temperament_compiler::syntax::parse;

/// An expression with its structure in brackets, and its numbers as values.
fn show(ast: &Ast, id: ExprId) -> String {
    let all: Vec<_> = ast[id].kind.operands().into_iter().map(|id| show(ast, id)).collect();
    match &ast[id].kind {
        ExprKind::Number(number) => number.value.to_string(),
        ExprKind::Bool(value) => value.to_string(),
        ExprKind::Name(name) => name.to_string(),
        ExprKind::Field(_, name) => format!("{}.{name}", all[0]),
        ExprKind::Call(name, _) => format!("{name}({})", all.join(", ")),
        ExprKind::Aggregate(it) => {
            format!("{:?}<{}>({})", it.fold, it.target.sense, all.join(", "))
        }
        ExprKind::ClaimsAs(..) => format!("claims({})", all.join(" as ")),
        ExprKind::ShareIn(it) => format!("share({} in {})", it.action, it.entry),
        ExprKind::Paren(_) => all[0].clone(),
        ExprKind::Negate(_) => format!("[-{}]", all[0]),
        ExprKind::Not(_) => format!("[not {}]", all[0]),
        ExprKind::If(..) => format!("[if {}]", all.join(", ")),
        ExprKind::Chain(_, links) => {
            let link = |(link, right): (&Link, _)| format!(" {} {right}", link.operator.as_str());
            format!("[{}{}]", all[0], links.iter().zip(&all[1..]).map(link).collect::<String>())
        }
        ExprKind::Error => "?".to_owned(),
    }
}

fn constant(value: &str) -> (Ast, ExprId) {
    let ast = parsed(&format!("const x = {value}"));
    let [Line { kind: Declaration::Const(Binding { value, .. }), .. }] = ast.declarations[..]
    else {
        panic!("{ast:?}")
    };
    (ast, value)
}

fn part(text: &str) -> (Ast, Part) {
    let ast = parsed(&format!("archetype A {{ {text} }}"));
    let Declaration::Archetype(archetype) = &ast.declarations[0].kind else { panic!() };
    let part = archetype.parts[0].kind.clone();
    (ast, part)
}

#[test]
fn operators_bind_as_the_manual_says() {
    for (text, tree) in [
        (
            "a or b and not c == d + e * -f ^ g",
            "[a or [b and [not [c == [d + [e * [-[f ^ g]]]]]]]]",
        ),
        ("a ^ b * c - d < e and f or g", "[[[[[[a ^ b] * c] - d] < e] and f] or g]"),
        ("a - b + c", "[a - b + c]"),
        ("a ^ b ^ c", "[a ^ [b ^ c]]"),
        ("2^-1 * 3", "[[2 ^ [-1]] * 3]"),
        ("not a and b", "[[not a] and b]"),
        ("1 + 40 * seen per min * 2", "[1 + [40 * seen per 60 * 2]]"),
        ("-3 per 2min", "[[-3] per 120]"),
        ("if a then b else if c then d else e or f", "[if a, b, [if c, d, [e or f]]]"),
        ("-e.position.x", "[-e.position.x]"),
        ("min(a, b) + min(e.x for e in foes where e.y)", "[min(a, b) + Min<foes>(e.x, e.y)]"),
        ("count(e in foes)", "Count<foes>()"),
        ("argmax(e.x for e in foes).y", "ArgMax<foes>(e.x).y"),
        (
            "claims(\n  f as Slot.melee) + share(go in voice)",
            "[claims(f as Slot.melee) + share(go in voice)]",
        ),
        ("4 per gh + 1.5days per 30gmin", "[[4 per 3600] + [129600 per 1800]]"),
        ("notice + iffy + order + person + 1e3", "[notice + iffy + order + person + 1000]"),
    ] {
        let (ast, id) = constant(text);
        assert_eq!(show(&ast, id), tree);
        assert_eq!(ast[id].span.range(), 10..10 + text.len());
    }
}

#[test]
fn literals_keep_their_unit() {
    for (text, value, unit, integer) in [
        ("1_000", 1000.0, Unit::Plain, Some(1000)),
        ("9007199254740993", 9007199254740992.0, Unit::Plain, Some(9007199254740993)),
        ("1e-3", 0.001, Unit::Plain, None),
        ("70%", 0.7, Unit::Percent, None),
        ("0.7%", 0.007, Unit::Percent, None),
        ("250ms", 0.25, Unit::Duration, None),
        ("1.5h", 5400.0, Unit::Duration, None),
        ("3turns", 3.0, Unit::Duration, None),
        ("6:30", 23_400.0, Unit::TimeOfDay, None),
        ("24:00", 86_400.0, Unit::TimeOfDay, None),
    ] {
        let (ast, id) = constant(text);
        assert_eq!(ast[id].kind, ExprKind::Number(Number { value, unit, integer }));
    }
}

#[test]
fn ratios_and_curves_have_no_times() {
    let (ast, Part::RatioParts(_, parts)) = part("ratio r = 10:20:30") else { panic!() };
    assert_eq!(parts.iter().map(|id| show(&ast, *id)).collect::<Vec<_>>(), ["10", "20", "30"]);
    let (ast, Part::Curve(curve)) = part("curve c {-10:20,11:0:01}") else { panic!() };
    let points = curve.points.iter().flat_map(|point| [point.kind.x, point.kind.y]);
    assert_eq!(points.map(|id| show(&ast, id)).collect::<Vec<_>>(), ["[-10]", "20", "11", "60"]);
}

#[test]
fn lines_go_on_only_where_the_manual_says() {
    for text in [
        "const x =¶1 +¶2 per¶s",
        "const x = a¶and b¶or¶c",
        "const x = if a¶then¶b¶else¶c",
        "const x = f(¶a¶+ b¶,¶c¶) + sum(e¶for¶e in foes¶where a)",
        "archetype A { motive m { hold 5s¶or¶until a, term t =¶1 }\n best b { c¶then¶d } }",
        "test \"t\" { expect a ==¶b within 1, expect choice a¶then b }",
    ] {
        assert_eq!(shape(&text.replace('¶', "\n\n  ")), shape(&text.replace('¶', " ")));
    }
    assert_eq!(shape("sense s { a: 0..\nb }"), shape("sense s { a: 0.., b }"));
    assert_eq!(codes("input a:\ninput b"), ["incomplete-line"]);
    assert_eq!(codes("const a = 1\n+ 2"), ["unexpected-text"]);
}

#[test]
fn in_a_group_a_lone_keyword_is_a_member() {
    let text = "ratio g { floor, top then pick, margin : top = 1 : 2, floor none, top top }";
    let (_, Part::Group(group)) = part(text) else { panic!() };
    let lines: Vec<_> = group.lines.into_iter().map(|line| line.kind).collect();
    use GroupLine::*;
    assert!(matches!(&lines[..], [Member(a), Member(b), Ratio(..), Floor(None), Top(_)]
        if a.len() == 1 && b.len() == 2));
}

#[test]
fn names_are_in_nfc() {
    assert_eq!(shape("input cafe\u{301}"), shape("input caf\u{E9}"));
}

#[test]
fn doc_comments_belong_to_the_line_below() {
    let text = "/// Far.\n\n/// One.\n///  Two.\n// allow(x): y\ninput a /// Beside.\ninput b\n//// Rule\ninput c";
    let docs: Vec<_> = parsed(text).declarations.into_iter().map(|line| line.doc).collect();
    assert_eq!(docs, [Some("One.\n Two.".to_owned()), None, None]);
}

#[test]
fn a_table_keeps_its_headings_labels_and_gaps() {
    let text = "rain {\n| a // (b} | Fear | anger |\n|-|-|-|\n| rocket hit || 1 | // c | d\n}";
    let (_, Part::Rain(table)) = part(text) else { panic!() };
    assert_eq!(table.columns.iter().map(Name::as_str).collect::<Vec<_>>(), ["Fear", "anger"]);
    let [Row { label: Some(label), cells, .. }] = &table.rows[..] else { panic!() };
    assert!(label.text == "rocket hit" && matches!(cells[..], [None, Some(_)]));
}

#[test]
fn a_broken_line_still_declares_its_names() {
    for (text, declares, names) in [
        ("input health: = 3", Declares::Value, "health"),
        ("event a b, c", Declares::Event, "a b c"),
        ("action go(point, flee", Declares::Action, "go point flee"),
        ("enum Place { home forge }", Declares::Value, "Place home forge"),
        ("fn f(x) = ", Declares::Function, "f"),
        ("archetype A extends B", Declares::Archetype, "A"),
        ("inptu health", Declares::Unknown, "health"),
        ("imprt \"a.npc\"", Declares::Import, ""),
    ] {
        let Declaration::Broken(broken) = parse(FILE, text).0.declarations.remove(0).kind else {
            panic!("{text}")
        };
        let found: Vec<_> = broken.names.iter().map(Name::as_str).collect();
        assert_eq!((broken.declares, found.join(" ").as_str()), (declares, names));
    }
}

#[test]
fn spans_point_into_the_text_as_written() {
    let text = "\u{FEFF}const a = –1,5 && b # note\nconst far = 2";
    let ast = parse(FILE, text).0;
    let written: Vec<_> = ast.exprs.iter().map(|expr| &text[expr.span.range()]).collect();
    assert_eq!(written, ["1,5", "–1,5", "b", "–1,5 && b", "2"]);
}

#[test]
fn each_keywords_example_is_a_line_of_its_block() {
    use temperament_compiler::syntax::keywords::Place;
    for (place, header) in [
        (Place::Tank, "tank t"),
        (Place::Window, "window w"),
        (Place::Motive, "motive m"),
        (Place::Group, "best b"),
        (Place::Reaction, "on e"),
    ] {
        for keyword in place.keywords() {
            let text = format!("archetype A {{ {header} {{ {} }} }}", keyword.example);
            assert_eq!(parse(super::FILE, &text).1, [], "{text}");
            assert!(keyword.example.starts_with(keyword.word));
        }
    }
}
