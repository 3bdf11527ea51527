//! The Rust bindings of `bindings/awkward.npc`. `.ci/checks` has those of C and C#.

#[path = "../bindings/awkward.rs"]
mod awkward;

use awkward::{Action, Default as Item, Gait, Inputs, Names};
use temperament::{Contract, Key, Point, Seed, Source, World};

#[test]
fn they_are_current_and_carry_every_type_both_ways() {
    let mut source = Source::load("bindings/awkward.npc").unwrap();
    let fresh = temperament_tools::bindings::rust(&Contract::of(source.program(), ""));
    assert!(
        fresh.lines().eq(include_str!("../bindings/awkward.rs").lines()),
        "run `temperament bindings`"
    );
    source.set_contract(awkward::CONTRACT).unwrap();

    let mut world = World::new(source.program(), Seed(1));
    let (names, agent) = (Names::resolve(&world).unwrap(), world.spawn("Odd", Key(1)).unwrap());
    let chosen =
        |world: &mut World| names.action(world.decide(agent).unwrap().steps().next().unwrap());
    assert_eq!(chosen(&mut world), Some(Action::Unknown));
    let at = Point::new(1.0, 4.0);
    names.set_inputs(&mut world, agent, Inputs { int: true, type_: Gait::SlowTrot_ }).unwrap();
    names
        .see_default(&mut world, agent, [(7, Item { size: 3.0, struct_: Gait::Self_, at })])
        .unwrap();
    world.set_world(names.world.größe, 5.0).unwrap();
    assert_eq!(chosen(&mut world), Some(Action::Move(7, Gait::Self_, at, 15.0, true)));
    assert_eq!((Gait::SlowTrot_.name(), Action::Unknown.name()), ("slowTrot", "unknown"));
}
