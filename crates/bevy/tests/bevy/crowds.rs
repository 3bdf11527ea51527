//! Values that go in by the world's bulk calls.

use bevy_temperament::prelude::*;

use crate::agents::HUNTER;
use crate::game::{Game, logged};

#[test]
fn one_agents_bad_value_leaves_the_others_fed() {
    let mut game = Game::new(&[("crowd.npc", HUNTER)]);
    let wolves = [(); 3].map(|()| game.wolf("crowd.npc"));
    let targets = |game: &Game| {
        wolves.map(|wolf| game.choices(wolf).main().args().first().and_then(Datum::item))
    };
    for (wolf, (health, other)) in wolves.into_iter().zip([(10.0, 8), (f64::NAN, 7), (30.0, 9)]) {
        game.inputs(wolf).set("health", health);
        game.senses(wolf).see("prey", ["distance"], [(7, [5.0]), (other, [2.0])]);
    }
    game.tick();
    assert_eq!(wolves.map(|wolf| game.number(wolf, "health")), [10.0, 100.0, 30.0]);
    assert_eq!(targets(&game), [Some(8), None, Some(9)]);
    assert_eq!(logged("WARN crowd.npc").len(), 2);

    // Some agents only, and in forms that share no column.
    game.inputs(wolves[0]).set("health", true);
    game.inputs(wolves[2]).set("health", 33);
    game.senses(wolves[0]).see("prey", ["plump"], [(4, [true])]);
    game.senses(wolves[1]).see("prey", ["distance"], [(5, [9.0]), (6, [3.0])]);
    game.tick();
    assert_eq!(wolves.map(|wolf| game.number(wolf, "health")), [10.0, 100.0, 33.0]);
    assert_eq!(targets(&game), [Some(4), Some(6), Some(9)]);

    wolves.into_iter().for_each(|wolf| game.senses(wolf).clear("prey"));
    game.tick();
    assert_eq!(targets(&game), [None; 3]);
}

#[test]
fn a_start_sees_a_trait_that_is_given_at_spawn() {
    let mut game = Game::new(&[("zealous.npc", HUNTER)]);
    let npc = Npc::new(game.loaded("zealous.npc"), "Wolf").with_trait("zeal", 21);
    let wolf = game.spawn(npc);
    game.tick();
    assert_eq!(game.number(wolf, "joy"), 21.0 * 2.0);
}
