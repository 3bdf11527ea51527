//! Heirs that share a plan behave as they would with plans of their own.

use super::{case, program};
use temperament::{Decisions, Entry, Key, Limit, Program, Save, Seed, World};
use temperament_runtime::ir::{Heir, NodeId, Placed};

const BEAST: &str = "
input threat: 0..10
event hit
action flee, rest, roam
archetype Beast {
  trait nerve: 0..100 = 40
  let timid = false
  tank fear { halflife 5s, start nerve / 2 }
  rain {
    | event | fear |
    | hit   |  30% |
  }
  motive flee { when fear + threat > nerve or timid, hold 1s, cooldown 2s }
  ratio idle { rest : roam = 1 : 1 }
  decide first { flee, idle }
}";

const HEIRS: [&str; 6] = [
    "",
    "trait nerve = 10..30",
    "tank fear { halflife 1s }",
    "let timid = true",
    "ratio idle = 5 : 1",
    "valve fear = 200%",
];

/// `own` is the lines of each heir. Those that `is_apart` have an unused tank, and so a plan each.
fn cast(own: [&str; 6], is_apart: impl Fn(usize) -> bool) -> Program {
    let heirs = own.iter().enumerate().map(|(n, line)| {
        let extra = if is_apart(n) { format!("tank unused{n}") } else { String::new() };
        format!("\narchetype H{n} extends Beast {{\n{line}\n{extra}\n}}")
    });
    program(&(BEAST.to_owned() + &heirs.collect::<String>()))
}

/// Everything that the agents choose and hold over some seconds.
fn play(world: &mut World) -> Vec<String> {
    let (hit, fear) = (world.event("hit").unwrap(), world.var("fear").unwrap());
    let (mut log, mut decisions) = (Vec::new(), Decisions::default());
    let agents: Vec<_> = world.agents().collect();
    for frame in 0..20 {
        agents.iter().filter(|_| frame % 7 == 0).for_each(|it| world.emit(*it, hit).unwrap());
        world.advance(0.4).unwrap();
        world.decide_all(Entry::DEFAULT, &mut decisions).unwrap();
        for &agent in &agents {
            let (name, level) = (world.archetype(agent), world.get(agent, fear));
            log.push(format!("{name:?} {level:?} {:?}", decisions.get(agent)));
        }
    }
    log
}

#[test]
fn sharing_changes_no_bit_through_edits_and_saves() {
    let (shared, apart) = (cast(HEIRS, |_| false), cast(HEIRS, |_| true));
    assert!(shared.ir().heirs.len() >= 5 && apart.ir().heirs.is_empty());
    assert!(shared.archetypes().eq(apart.archetypes()));
    assert_eq!(shared.archetype("H1").unwrap().traits[0].roll, Some(10.0..=30.0));

    let stored = Program::from_ron(&case("portable/fixtures/heirs.v2.ron")).unwrap();
    assert!(stored.changes_to(&shared).is_empty());
    let mut worlds = [stored, apart].map(|program| {
        let mut world = World::new(&program, Seed(5));
        for (key, name) in (0..).zip(program.archetypes().collect::<Vec<_>>().repeat(3)) {
            world.spawn(name, Key(key)).unwrap();
        }
        world
    });

    // The numbers move from heir to heir, and then some heirs leave the shared plan and return.
    let mut own = HEIRS;
    for leaving in [9, 9, 2, 5, 9] {
        let [ours, theirs] = worlds.each_mut().map(play);
        assert_eq!(ours, theirs);
        own.rotate_left(1);
        worlds[0].reload(&cast(own, |n| n == leaving));
        worlds[1].reload(&cast(own, |_| true));
        let save = Save::from_ron(&worlds[0].save().to_ron()).unwrap();
        worlds[0].load(&save).unwrap();
    }
}

#[test]
fn an_edit_to_one_heir_is_reported_for_it_alone() {
    let before = cast(HEIRS, |_| false);
    for (at, line, report) in [
        (2, "tank fear { halflife 3s }", "tank `fear` in H2: halflife 1s -> 3s"),
        (0, "trait nerve = 7", "trait `nerve` in H0: default 40 -> 7"),
        (3, "", "let `timid` in H3: true -> false"),
        (5, "valve fear = 50%", "valve `fear` in H5: 200% -> 50%"),
    ] {
        let mut own = HEIRS;
        own[at] = line;
        assert_eq!(
            before.changes_to(&cast(own, |_| false)).to_string(),
            format!("changed {report}")
        );
    }
}

#[test]
fn damaged_heirs_are_refused() {
    let sound = cast(HEIRS, |_| false).ir().clone();
    let refusal = |damage: &dyn Fn(&mut Heir)| {
        let mut ir = sound.clone();
        ir.heirs.iter_mut().for_each(damage);
        Program::from_ir(ir).unwrap_err().to_string()
    };
    let guard = sound.archetypes[0].motives[0].guards[0].value;
    assert!(refusal(&|heir| heir.body = 77).contains("archetype 77"));
    assert!(refusal(&|heir| heir.name = "Beast".into()).contains("twice"));
    assert!(refusal(&|heir| heir.numbers.push((guard.0, guard))).contains("finite constant"));
    assert!(
        refusal(&|heir| heir.numbers.push((NodeId(7777), Placed(guard.0, guard.1))))
            .contains("7777")
    );
    assert!(refusal(&|heir| heir.traits.iter_mut().for_each(|it| it.0 = 9)).contains("trait 9"));
}

#[test]
fn built_ir_past_the_limit_on_a_whole_program_is_refused() {
    let mut ir = program("archetype A {}").ir().clone();
    let names = (0..70_000).map(|n| format!("A{n}"));
    let one = ir.archetypes.remove(0);
    ir.archetypes
        .extend(names.map(|name| temperament_runtime::ir::Archetype { name, ..one.clone() }));
    assert_eq!(Program::from_ir(ir).unwrap_err().limit(), Some(Limit::Program));
}
