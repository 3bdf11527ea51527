//! Damaged IR and saves are refused with their cause, or run; they never panic.

use super::play::{Happening, entries, populated};
use super::{Game, case, program, random};
use rand::RngExt;
use temperament::{ErrorKind, Program, Save, World};
use temperament_runtime::ir::{Choice, Does, Group, NodeId, Op, Rule, Table};

fn everything() -> Program {
    program(&case("portable/fixtures/everything.npc"))
}

fn exercise(world: &mut World, is_fed: bool) {
    let (mut random, agents): (_, Vec<_>) = (random(0), world.agents().collect());
    for agent in agents.iter().cycle().take(3 * agents.len()) {
        if is_fed {
            Happening::new(world, &mut random).perceive(world, *agent);
        }
        _ = world.advance(0.7);
        for entry in entries(world) {
            _ = world.explain(*agent, entry).map(|explanation| explanation.to_string());
            _ = world.decide_in(*agent, entry);
        }
    }
    assert!(Save::from_ron(&world.save().to_ron()).is_ok(), "it wrote a save that it can't read");
}

/// The text with one of its whole numbers replaced.
fn mutations(text: &str, count: usize) -> impl Iterator<Item = String> {
    let is_start = |at: &usize| {
        text.as_bytes()[*at].is_ascii_digit() && b"( [".contains(&text.as_bytes()[at - 1])
    };
    let (starts, mut random): (Vec<usize>, _) =
        ((1..text.len()).filter(is_start).collect(), random(6));
    (0..count).map(move |_| {
        let start = starts[random.random_range(0..starts.len())];
        let end = start + text[start..].find(|c: char| !c.is_ascii_digit()).unwrap();
        let number = ["0", "1", "2", "3", "40", "4294967295", "18446744073709551615"]
            [random.random_range(0..7)];
        format!("{}{number}{}", &text[..start], &text[end..])
    })
}

#[test]
fn a_save_cut_off_at_any_byte_is_refused() {
    let mut game = Game::new(&case("cases/beast.npc"));
    game.see("enemies", "distance", &[(1, 2.0)]);
    game.decide();
    let (text, bytes) =
        (game.world.save().to_ron(), postcard::to_allocvec(&game.world.save()).unwrap());
    for end in 0..text.trim_end().len() {
        let error = Save::from_ron(&text[..end]).unwrap_err();
        assert!(
            error.kind() == ErrorKind::BadData
                && error.to_string().starts_with("can't read the save"),
            "{error}"
        );
    }
    assert!((0..bytes.len()).all(|end| postcard::from_bytes::<Save>(&bytes[..end]).is_err()));
}

#[test]
fn a_newer_format_is_named_as_such() {
    let newer = |text: String| text.replacen("version:", "version: 99, novelty:", 1);
    let save = Save::from_ron(&newer(populated(&everything(), 0..1).save().to_ron())).unwrap_err();
    for error in [save, Program::from_ron(&newer(everything().to_ron())).unwrap_err()] {
        assert!(error.to_string().contains("format version 99, from a newer release"), "{error}");
    }
}

#[test]
fn ir_with_a_bad_index_or_a_cycle_is_refused() {
    let sound = program(&case("cases/beast.npc")).ir().clone();
    let refusal = |damage: &dyn Fn(&mut temperament_runtime::ir::Ir)| {
        let mut ir = sound.clone();
        damage(&mut ir);
        Program::from_ir(ir).unwrap_err().to_string()
    };
    assert!(refusal(&|ir| ir.archetypes[0].rain[0].tank = 77).contains("tank 77"));
    assert!(refusal(&|ir| ir.archetypes[0].rain[0].value.0 = NodeId(7777)).contains("node 7777"));
    assert!(refusal(&|ir| ir.nodes[3].0 = Op::Negate(NodeId(3))).contains("cycle"));
    assert!(
        refusal(&|ir| ir.archetypes[0].groups[0].members[0].0 = Choice::Group(0))
            .contains("contains itself")
    );
    let unlisted = |ir: &mut temperament_runtime::ir::Ir| {
        let mut motive = ir.archetypes[0].motives[0].clone();
        (motive.name, motive.does) = ("unlisted".into(), Does::Group(77));
        ir.archetypes[0].motives.push(motive);
    };
    assert!(refusal(&unlisted).contains("group 77"));
}

/// A reload reads all of a program, even what no decision can reach.
#[test]
fn damage_that_no_entry_reaches_never_panics_in_a_reload() {
    let sound = everything();
    let mut ir = sound.ir().clone();
    ir.archetypes.iter_mut().for_each(|archetype| archetype.entries.clear());
    for groups in ir.archetypes.iter_mut().map(|archetype| &mut archetype.groups) {
        let emptied = |group: &Group| Group {
            members: Table::default(),
            fallback: None,
            rule: Rule::First,
            ..group.clone()
        };
        *groups = groups.iter().map(emptied).collect();
    }
    let text = Program::from_ir(ir).unwrap().to_ron();
    let (head, archetypes) = text.split_at(text.find("archetypes:").unwrap());
    let programs = mutations(archetypes, 200)
        .filter_map(|archetypes| Program::from_ron(&format!("{head}{archetypes}")).ok());
    let reloads = programs.map(|program| populated(&sound, 0..2).reload(&program));
    assert!((1..200).contains(&reloads.count()), "some must be refused, and some not");
}

#[test]
fn ir_and_saves_with_any_number_changed_never_panic() {
    let program = program(&case("cases/guard.npc"));
    let programs = mutations(&program.to_ron(), 400)
        .filter_map(|text| Program::from_ron(&text).ok())
        .collect::<Vec<_>>();
    programs.iter().for_each(|program| exercise(&mut populated(program, 0..2), true));

    let mut world = populated(&everything(), 0..2);
    exercise(&mut world, true);
    let saves = mutations(&world.save().to_ron(), 150)
        .filter_map(|text| Save::from_ron(&text).ok())
        .collect::<Vec<_>>();
    for save in &saves {
        world.load(save).unwrap();
        exercise(&mut world, false);
    }
    assert!(
        (1..400).contains(&programs.len()) && (1..150).contains(&saves.len()),
        "some of each must be refused, and some not"
    );
}

#[test]
fn ir_with_bases_and_any_number_changed_never_panics() {
    let text = case("portable/fixtures/bases.v2.ron");
    let sound = Program::from_ron(&text).unwrap();
    let (head, heirs) = text.split_at(text.find("(name: \"A\"").unwrap());
    let mut loaded = 0;
    for heirs in mutations(heirs, 600) {
        let Ok(program) = Program::from_ron(&format!("{head}{heirs}")) else { continue };
        let mut world = populated(&sound, 0..8);
        exercise(&mut world, true);
        world.reload(&program);
        exercise(&mut world, false);
        assert!(program.archetypes().all(|name| program.archetype(name).is_ok()));
        loaded += 1;
    }
    assert!((1..600).contains(&loaded), "some must be refused, and some not");

    let refusal = |old: &str, new: &str| {
        Program::from_ron(&format!("{head}{}", heirs.replacen(old, new, 1)))
            .unwrap_err()
            .to_string()
    };
    assert!(refusal("base: Some(0)", "base: Some(2)").contains("`A` inherits what isn't there"));
    assert!(refusal("(0, 2): []", "(0, 3): []").contains("`A` inherits what isn't there"));
    assert!(refusal("(0, 2): []", "(0, 2): [], (0, 2): []").contains("out of order"));
}
