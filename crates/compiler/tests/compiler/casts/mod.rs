//! Casts and patches, and the other lines that heirs merge.

mod sheets;

use std::path::Path;
use temperament_compiler::{Compilation, MemoryFiles, Options, Severity, compile};
use temperament_runtime::ir::{Choice, Constant, Ir, Rule};
use temperament_runtime::{Key, Seed, World};

fn compiled(files: &MemoryFiles) -> Compilation {
    compile(Path::new("main.npc"), files, Options { lints: true, ..Options::default() })
}

fn sound(text: &str) -> Compilation {
    let compilation = compiled(&crate::annotated::files(text));
    assert!(!compilation.has_errors(), "{:#?}", compilation.diagnostics);
    compilation
}

/// A group's members in order, each with its part if it has one.
fn members(ir: &Ir, archetype: &str, group: &str) -> String {
    let heir = ir.heirs.iter().find(|it| it.name == archetype);
    let body = match heir {
        Some(heir) => &ir.archetypes[heir.body as usize],
        None => ir.archetypes.iter().find(|it| it.name == archetype).unwrap(),
    };
    let group = body.groups.iter().find(|it| it.name == group).unwrap();
    let members = group.members.iter().enumerate().map(|(at, member)| {
        let name = match &member.0 {
            Choice::Motive(index) => &body.motives[*index as usize].name,
            other => panic!("{other:?}"),
        };
        let Rule::Ratio(parts) = &group.rule else { return name.clone() };
        let part = parts[at];
        let own = heir.and_then(|it| it.numbers.iter().find(|(shared, _)| *shared == part.0));
        let Ok(Some(Constant::Number(part))) = ir.constant(own.map_or(part, |it| it.1).0) else {
            panic!()
        };
        format!("{name}={part}")
    });
    members.collect::<Vec<_>>().join(" ")
}

#[test]
fn mistakes_are_reported_where_they_are() {
    crate::annotated::verify(include_str!("casts.npc"), Severity::Error);
    crate::annotated::verify(include_str!("patches.npc"), Severity::Error);
}

#[test]
fn patches_apply_in_the_order_of_their_files_and_before_heirs() {
    let compilation = sound(
        "import \"mods/\"
extend archetype Wolf { extend first main { d before z } }
archetype Cub extends Wolf { extend first main { e before z, a before e } }
//// base.npc
action a, b, c, d, e, f, z
archetype Wolf { decide first { z } }
//// mods/2.npc
extend archetype Wolf { extend first main { c before z } }
extend archetype Wolf { extend first main { f } }
//// mods/1.npc
import \"../base.npc\"
extend archetype Wolf { extend first main { a before z, b before z } }",
    );
    let ir = compilation.program.as_ref().unwrap().ir();
    assert_eq!(members(ir, "Wolf", "main"), "a b c d z f");
    assert_eq!(members(ir, "Cub", "main"), "b c d a e z f");
}

#[test]
fn a_list_of_parts_may_leave_out_the_members_that_were_added() {
    let compilation = sound(
        "action a, b, c
archetype Beast { decide ratio r { a : b = 1 : 2 } }
archetype Short extends Beast { ratio r = 7 : 8 }
archetype Long extends Beast { ratio r = 7 : 8 : 9 }
cast extends Beast {
  | name  | r        |
  | Timed | 02:03:00 |
  | Typed | 2:3:0    |
}
extend archetype Beast { extend ratio r { c = 4, a = 5 } }",
    );
    let ir = compilation.program.as_ref().unwrap().ir();
    assert_eq!(
        ["Beast", "Short", "Long", "Timed", "Typed"].map(|name| members(ir, name, "r")),
        ["a=5 b=2 c=4", "a=7 b=8 c=4", "a=7 b=8 c=9", "a=2 b=3 c=4", "a=2 b=3 c=0"]
    );
}

#[test]
fn an_inline_cell_is_any_constant_and_a_row_has_its_own_parents_headings() {
    let compilation = sound(
        "const base = 20
archetype Beast { trait nerve = 1 }
archetype Bird extends Beast { trait wings = 2 }
cast extends Wolf_Cub {
  | name | nerve |
  | Runt |       |
}
cast extends Beast {
  | name     | NERVE              | wings | extends |
  | Wolf-Cub | max(base, 3) * 2.5 |       |         |
  | Crow     | -1min              | +4    | bird    |
}",
    );
    let mut world = World::new(compilation.program.as_ref().unwrap(), Seed(0));
    let cases = [("Runt", "nerve", 50.0), ("Crow", "nerve", -60.0), ("Crow", "wings", 4.0)];
    for (key, (archetype, name, value)) in (0..).zip(cases) {
        let agent = world.spawn(archetype, Key(key)).unwrap();
        assert_eq!(world.get(agent, world.var(name).unwrap()), Ok(value.into()), "{archetype}");
    }
}
