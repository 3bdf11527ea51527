//! In a large cast, an heir that changes more than numbers still costs only what it changes.

use std::path::Path;
use temperament_compiler::{Compilation, MemoryFiles, Options, compile};
use temperament_runtime::{Key, Program, Seed, World};

/// `m0` scores 10, `m1` 11, and so on. `#` in `line` is the heir's number, and `last` comes after all.
fn cast(motives: usize, heirs: usize, line: &str, last: &str) -> String {
    let motive = |n| format!("motive m{n} {{ term mettle + {n}, do act }}\n");
    let members: Vec<_> = (0..motives).map(|n| format!("m{n}")).collect();
    let heir = |n: usize| {
        format!("archetype H{n} extends P {{\n{}\n}}\n", line.replace('#', &n.to_string()))
    };
    format!(
        "input health: 0..100\naction act\narchetype P {{\ntrait nerve = 10\nlet mettle = nerve\n\
         {}decide best {{ {} }}\n}}\n{}{last}",
        (0..motives).map(motive).collect::<String>(),
        members.join(", "),
        (0..heirs).map(heir).collect::<String>()
    )
}

fn compiled(text: &str, options: Options) -> Compilation {
    let files: MemoryFiles = [("main.npc", text)].into_iter().collect();
    compile(Path::new("main.npc"), &files, options)
}

fn built(text: &str) -> Program {
    let compilation = compiled(text, Options::default());
    compilation.program.unwrap_or_else(|| panic!("{:?}", compilation.diagnostics))
}

fn score(program: &Program, archetype: &str) -> f64 {
    let mut world = World::new(program, Seed(1));
    let agent = world.spawn(archetype, Key(1)).unwrap();
    world.decide(agent).unwrap().score()
}

#[test]
fn two_thousand_heirs_of_any_kind_fit() {
    for (line, last_score) in [
        ("extend motive m3 { factor # }", 13.0 * 1999.0),
        ("override motive m7 { term #, do act }", 1999.0),
        ("motive own# { term #, do act }\nextend best main { own# before m0 }", 1999.0),
        ("tank own# { range 0..9000, start # }\nextend motive m0 { term own# }", 2009.0),
        ("override first main { m5 }\nreroll 1#s", 15.0),
        ("let mettle = nerve * #", 19_990.0 + 199.0),
    ] {
        let program = built(&cast(200, 2000, line, ""));
        assert_eq!(score(&program, "H1999"), last_score, "{line}");
        assert_eq!(score(&program, "P"), 209.0, "{line}");
    }
}

#[test]
fn an_heirs_built_ir_is_no_larger_for_a_larger_parent() {
    let line = "motive own# { term #, do act }\nextend best main { own# before m9 }";
    let [small, large] = [100, 400].map(|motives| {
        let bytes = |heirs| built(&cast(motives, heirs, line, "")).to_ron().len();
        (bytes(300) - bytes(200)) / 100
    });
    // Its indexes have a digit more.
    assert!(large < small + 50, "{small} and {large} bytes");
}

#[test]
fn a_casts_rows_share_the_plan_of_a_late_heir() {
    let rows: String = (0..100).map(|n| format!("| R{n} | {n} |\n")).collect();
    let last = format!("cast extends H99 {{\n| name | nerve |\n{rows}}}");
    let program = built(&cast(200, 100, "extend motive m3 { factor # }", &last));
    assert_eq!(program.ir().heirs.len(), 100);
    assert_eq!(score(&program, "R50"), 53.0 * 99.0);
}

#[test]
fn a_late_heirs_own_lines_are_checked() {
    let last = "archetype A extends P { extend motive m1 { when health > 150 } }
        archetype B extends P { motive lost { do act } }
        archetype C extends P { extend motive m2 { term 1 / health } }";
    let text = cast(200, 400, "extend motive m3 { factor 1# }", last);
    let found = compiled(&text, Options { lints: true, ..Options::default() }).diagnostics;
    let own = found.iter().filter(|it| it.span.start as usize > text.len() - last.len());
    assert_eq!(
        Vec::from_iter(own.map(|it| it.code)),
        ["impossible-guard", "unused", "division-by-zero"]
    );
}

#[test]
fn a_late_heir_that_lists_a_motive_excuses_its_parent() {
    let unused = |last: &str| {
        let patch = "extend archetype P { motive spare { do act } }\n".to_owned();
        let text = cast(200, 400, "extend motive m3 { factor 1# }", &(patch + last));
        let found = compiled(&text, Options { lints: true, ..Options::default() }).diagnostics;
        found.iter().filter(|it| it.code == "unused").count()
    };
    assert_eq!(unused(""), 1);
    assert_eq!(unused("archetype A extends P { extend best main { spare } }"), 0);
}

#[test]
fn an_error_in_the_parent_or_in_every_heir_leaves_no_heir_unread() {
    let text = cast(200, 2000, "extend motive m3 { factor nerv }", "");
    let found =
        compiled(&text.replace("mettle + 7,", "metle + 7,"), Options::default()).diagnostics;
    assert_eq!(found.len(), 2001);
    assert_eq!(found[2000].help.as_deref(), Some("did you mean `nerve`?"));
}
