//! What tests of several agents, scenes and figures become.

use std::path::Path;
use temperament_compiler::script::{Command, Comparison, Computed, Condition};
use temperament_compiler::{Compilation, MemoryFiles, Options, compile};

fn compiled(text: &str, options: Options) -> Compilation {
    let files: MemoryFiles = [("main.npc", text)].into_iter().collect();
    compile(Path::new("main.npc"), &files, options)
}

const TESTS: Options =
    Options { tests: true, lints: false, references: true, shares_always: false };

const WALKER: &str = "
sense beds { distance }
action walk(beds), fly
archetype Walker {
  memory steps
  motive walk for b in beds {}
  decide first { walk }
}
scene start {
  spawn Walker as ann
  on doing walk(b) after b.distance * 1s { set steps = steps + 1, finish }
  on doing fly { set height = 1 }
}
test \"t\" { play start, expect not (steps < 1 or steps >= 9) and sensed(beds(ann)) in 90% of cases }
";

#[test]
fn a_condition_is_taken_apart_down_to_its_comparisons() {
    let scripts = compiled(WALKER, TESTS).scripts;
    let Some(Command::Expect { parts: Condition::All(parts), cases: Some(0.9), .. }) =
        scripts[0].statements.last().map(|it| &it.command)
    else {
        panic!("{scripts:?}")
    };
    let [Condition::Not(inner), Condition::Truth(_)] = &parts[..] else { panic!("{parts:?}") };
    let Condition::Any(either) = &**inner else { panic!("{inner:?}") };
    let bound = |part: &Condition| match part {
        Condition::Compare { comparison, right, .. } => (*comparison, right.value.clone()),
        other => panic!("{other:?}"),
    };
    let expected = [
        (Comparison::Less, Computed::Number(1.0)),
        (Comparison::GreaterOrEqual, Computed::Number(9.0)),
    ];
    assert_eq!(either.iter().map(bound).collect::<Vec<_>>(), expected);
}

#[test]
fn a_stand_in_for_what_nobody_does_is_left_out() {
    let scripts = compiled(WALKER, TESTS).scripts;
    let actions = scripts[0].statements.iter().filter_map(|it| match &it.command {
        Command::OnDoing { action, .. } => Some(action),
        _ => None,
    });
    assert_eq!(actions.collect::<Vec<_>>(), ["walk"]);
}

#[test]
fn checking_the_tests_adds_nothing_to_the_program() {
    let program = |options| compiled(WALKER, options).program.unwrap();
    let checked = program(Options { references: true, ..Options::default() });
    let plain = program(Options::default());
    assert_eq!(checked.ir().archetypes, plain.ir().archetypes);
    assert_eq!(checked.ir().worlds, plain.ir().worlds);
    assert_eq!(checked.ir().nodes, plain.ir().nodes);
}

#[test]
fn a_game_is_not_held_up_by_a_scene() {
    let text = "scene a { play a }\nscene a { spawn Nobody }\ntest \"t\" { play b }";
    assert!(compiled(text, Options::default()).program.is_some());
    assert!(compiled(text, TESTS).program.is_none());
}

#[test]
fn scenes_that_multiply_or_nest_without_end_meet_a_limit() {
    for (count, body, words) in
        [(60, "play s#, play s#", "nodes"), (5000, "repeat 1 { play s# }", "128 levels")]
    {
        let scene =
            |n: usize| format!("scene s{n} {{ {} }}\n", body.replace('#', &(n + 1).to_string()));
        let scenes: String = (0..count).map(scene).collect();
        let text = format!("{scenes}scene s{count} {{}}\ntest \"t\" {{ play s0 }}");
        let errors = compiled(&text, TESTS).diagnostics;
        assert!(matches!(&errors[..], [error] if error.message.contains(words)), "{errors:?}");
    }
}
