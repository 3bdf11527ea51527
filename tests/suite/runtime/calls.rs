//! Tickets, faults, bulk input, and calls that must be refused.

use super::{Game, program, random};
use rand::RngExt;
use temperament::{Column, Entry, ErrorKind, Key, Point, Result, Seed, Ticket, Value, World};

const GUARD: &str = "
enum Mood { calm, wild }
enum Shade { red }
input health: 0..100 = 100
input mood: Mood
world alarm: bool
sense foes { distance: 0.., at: point }
event hit
action chase(foes), search, idle
archetype Guard {
  let hurt = 100 - health
  motive chase for f in foes { term 1 / f.distance }
  motive search { when health < 50, limit 2s }
  decide first { chase, search, idle }
}
archetype Statue { tank dust }";

#[test]
fn a_refused_call_names_its_cause_and_changes_nothing() {
    use ErrorKind::*;
    let mut game = Game::new(GUARD);
    game.see("foes", "distance", &[(1, 1.0)]);
    let Game { mut world, agent } = game;
    let (statue, gone) =
        (world.spawn("Statue", Key(2)).unwrap(), world.spawn("Guard", Key(3)).unwrap());
    world.despawn(gone).and_then(|()| world.spawn("Guard", Key(3))).unwrap();
    let [health, mood, alarm, hurt, dust] =
        ["health", "mood", "alarm", "hurt", "dust"].map(|name| world.var(name).unwrap());
    let (foes, hit, red) = (
        world.sense("foes").unwrap(),
        world.event("hit").unwrap(),
        world.variant("Shade.red").unwrap(),
    );
    let [distance, at] = ["distance", "at"].map(|name| world.field(foes, name).unwrap());
    let (one, nowhere) = ([Value::Number(1.0)], [Value::Point(Point::new(f64::NAN, 0.0))]);

    let before = world.save();
    let mut refuses = |kind, cause: &str, call: &dyn Fn(&mut World) -> Result<()>| {
        let error = call(&mut world).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(cause), "{error:?}");
        assert_eq!(world.save(), before, "{error}");
    };
    refuses(StaleAgent, "agent 3", &|world| world.set(gone, health, 1.0));
    refuses(StaleAgent, "agent 3", &|world| world.despawn(gone));
    refuses(StaleAgent, "agent 9", &|world| world.agent(Key(9)).map(drop));
    refuses(UnknownName, "`Wolf`", &|world| world.spawn("Wolf", Key(9)).map(drop));
    refuses(UnknownName, "`helth`", &|world| world.var("helth").map(drop));
    refuses(UnknownName, "`Guard` has no value named `dust`", &|world| world.set(agent, dust, 1.0));
    refuses(UnknownName, "`Statue` has no entry", &|world| world.decide(statue).map(drop));
    refuses(UnknownName, "isn't a world value", &|world| world.set_world(health, 1.0));
    refuses(Duplicate, "key 1", &|world| world.spawn("Guard", Key(1)).map(drop));
    refuses(WrongType, "takes a number", &|world| world.set(agent, health, true));
    refuses(WrongType, "(calm, wild), not `red`", &|world| world.set(agent, mood, red));
    refuses(WrongType, "computed", &|world| world.set(agent, hurt, 1.0));
    refuses(WrongType, "world value", &|world| world.set(agent, alarm, true));
    refuses(BadValue, "NaN", &|world| world.set(agent, health, f64::NAN));
    refuses(BadValue, "inf", &|world| world.emit_amount(agent, hit, f64::INFINITY));
    refuses(BadValue, "-1 seconds", &|world| world.advance(-1.0));
    refuses(BadValue, "NaN", &|world| world.advance_agent(agent, f64::NAN));
    refuses(BadValue, "`day`", &|world| world.set_day(-1.0));
    refuses(Limit, "400 years", &|world| world.advance(1e300));
    refuses(Duplicate, "id 5", &|world| {
        world.see(agent, foes, &[distance], [(5, one), (2, one), (5, one)])
    });
    refuses(Duplicate, "id 70", &|world| {
        world.see(agent, foes, &[distance], (0..100).chain([70]).map(|id| (id, one)))
    });
    refuses(BadValue, "item 4", &|world| world.see(agent, foes, &[at], [(4, nowhere)]));
    refuses(BadValue, "1 values for 2", &|world| {
        world.see(agent, foes, &[at, distance], [(4, one)])
    });
    refuses(BadValue, "1 values for 2", &|world| {
        world.see_columns(agent, foes, &[1, 2], &[(distance, Column::Numbers(&[1.0]))])
    });
    refuses(BadValue, "2 spans are too few", &|world| {
        world.see_all(foes, &[0..1, 0..1], &[4], &[])
    });
    refuses(BadValue, "span 1..3 of agent 3", &|world| {
        world.see_all(foes, &[0..2, 0..0, 1..3], &[4, 5], &[])
    });
    refuses(Duplicate, "id 5, for agent 3", &|world| {
        world.see_all(foes, &[0..2, 0..0, 1..3], &[4, 5, 5], &[])
    });
    refuses(BadValue, "item 5 of `foes`, for agent 3", &|world| {
        let distances = [(distance, Column::Numbers(&[2.0, f64::NAN]))];
        world.see_all(foes, &[0..1, 0..0, 1..2], &[4, 5], &distances)
    });
    refuses(BadValue, "agent 3 at index 2", &|world| {
        world.set_column(health, Column::Numbers(&[1.0, 2.0, f64::NAN]))
    });
    refuses(BadValue, "too few", &|world| world.set_column(health, Column::Numbers(&[1.0, 2.0])));
    refuses(WrongType, "computed", &|world| world.set_row(agent, &[health, hurt], &[1.0, 2.0]));
    refuses(WrongType, "`mood`", &|world| world.set_rows(&[health, mood], &[0.0; 6]));
    refuses(BadData, "one agent", &|world| world.load(&world.save_agent(agent)?));
    refuses(Duplicate, "key 1", &|world| world.load_agent(&world.save_agent(agent)?).map(drop));
}

#[test]
fn tickets_count_from_one_and_each_ends_once() {
    let mut game = Game::new(GUARD);
    let summary = |game: &mut Game| {
        let decision = game.decide();
        (
            decision.changed(),
            decision.ticket().unwrap().0,
            decision.ended().iter().map(|ticket| ticket.0).collect::<Vec<_>>(),
        )
    };
    assert_eq!(summary(&mut game), (true, 1, vec![]));
    assert_eq!(summary(&mut game), (false, 1, vec![]));
    game.set("health", 10.0);
    assert_eq!(summary(&mut game), (true, 2, vec![1]));
    assert_eq!(game.world.finish(game.agent, Ticket(1)), Ok(false));
    game.wait(2.0);
    assert_eq!(summary(&mut game), (true, 3, vec![2]), "the limit ends it, and it is chosen anew");
    assert_eq!(game.world.finish(game.agent, Ticket(3)), Ok(true));
    assert_eq!(summary(&mut game), (true, 4, vec![]));
}

#[test]
fn faults_are_counted_where_they_are_reached() {
    let mut game = Game::new(
        "input zero
event hit
sense foes { size }
action a, b, c, d(number), e(foes), idle
archetype A {
  memory kept = 7
  tank fear { start 5, fill (1 / zero) per s }
  rain {
    | event | fear     |
    | hit   | 1 / zero |
  }
  on hit { set kept = 0 / zero }
  motive a { when zero > 0, term 1 / zero }
  motive b { factor zero, factor 1 / zero }
  motive c { factor 1 / zero }
  motive d { do d(ln(zero)) }
  motive e for f in foes { term 1 / f.size }
  decide first { a, b, c, d, e, idle }
}",
    );
    game.see("foes", "size", &[(1, 0.0), (2, 0.0)]);
    game.emit("hit");
    game.wait(1.0);
    assert_eq!(
        (game.choice(), game.number("fear"), game.number("kept")),
        ("idle".into(), 5.0, 7.0)
    );
    let faults =
        game.world.take_faults().into_iter().map(|fault| (fault.location.line, fault.count));
    assert_eq!(faults.collect::<Vec<_>>(), [(7, 1), (10, 1), (12, 1), (15, 1), (16, 1), (17, 2)]);
    assert_eq!(game.world.take_faults(), []);
}

#[test]
fn bulk_input_follows_indexes_through_spawns_and_despawns() {
    let mut world = World::new(
        &program("input a: 0..1000\ninput b\narchetype A { trait t }\narchetype B {}"),
        Seed(0),
    );
    let (vars, own, mut random) =
        (["a", "b"].map(|name| world.var(name).unwrap()), world.var("t").unwrap(), random(5));
    for round in 0..8 {
        for key in 0..120 {
            world
                .spawn(if random.random_ratio(4, 5) { "A" } else { "B" }, Key(round * 1000 + key))
                .unwrap();
        }
        let doomed: Vec<_> =
            world.agents().filter(|_| random.random_ratio(round as u32 % 3, 6)).collect();
        doomed.into_iter().for_each(|agent| world.despawn(agent).unwrap());

        // What lies at an index that no agent has is ignored.
        let mut rows = vec![[f64::NAN; 2]; 1000];
        world.agents().for_each(|agent| {
            rows[agent.index()] = [agent.key().0 as f64, -(agent.key().0 as f64)]
        });
        world.set_rows(&vars, rows.as_flattened()).unwrap();
        world
            .set_column(own, Column::Numbers(&rows.iter().map(|row| row[0]).collect::<Vec<_>>()))
            .unwrap();
        for agent in world.agents() {
            let (key, read) =
                (agent.key().0 as f64, |var| world.get(agent, var).ok().and_then(Value::number));
            assert_eq!(vars.map(read), [Some(key.min(1000.0)), Some(-key)]);
            assert_eq!(read(own), (world.archetype(agent) == Ok("A")).then_some(key));
        }
        for agent in world.agents().collect::<Vec<_>>() {
            world.set_row(agent, &vars, &[-1.0, 7.0]).unwrap();
            assert_eq!(vars.map(|var| world.get(agent, var)), [Ok(0.0.into()), Ok(7.0.into())]);
        }
    }
}

#[test]
fn a_world_and_a_search_can_cross_threads() {
    let Game { world, agent } = Game::new(GUARD);
    let mut search = world.search(agent, Entry::DEFAULT).unwrap();
    let (shared, moved) = std::thread::scope(|scope| {
        let shared = scope.spawn(|| world.evaluate(agent, Entry::DEFAULT).unwrap());
        let moved = scope.spawn(move || search.run(9).and_then(|_| search.best()).unwrap());
        (shared.join().unwrap(), moved.join().unwrap())
    });
    assert!(shared.steps().eq(moved.steps()) && shared.steps().len() == 1);
}

#[test]
fn a_row_follows_its_names_across_archetypes_and_reloads() {
    let text = |inputs: &str| {
        program(&format!(
            "{inputs}\narchetype A {{ tank joy {{}} }}\narchetype B {{ tank awe {{}}\ntank joy {{}} }}"
        ))
    };
    let mut world = World::new(&text("input heat: 0..10"), Default::default());
    let agents = [world.spawn("A", Key(1)).unwrap(), world.spawn("B", Key(2)).unwrap()];
    let [heat, joy] = ["heat", "joy"].map(|name| world.var(name).unwrap());
    let check = |world: &mut World, agent, vars: [_; 2], row: [f64; 2], expected: [f64; 2]| {
        world.set_row(agent, &vars, &row).unwrap();
        assert_eq!(vars.map(|var| world.get(agent, var).unwrap()), expected.map(Value::Number));
    };
    check(&mut world, agents[0], [heat, joy], [50.0, 1.0], [10.0, 1.0]);
    check(&mut world, agents[1], [heat, joy], [2.0, 3.0], [2.0, 3.0]);
    check(&mut world, agents[1], [joy, heat], [4.0, 5.0], [4.0, 5.0]);
    world.reload(&text("input cold: 0..1\ninput heat: 0..20"));
    check(&mut world, agents[1], [joy, heat], [6.0, 50.0], [6.0, 20.0]);
}
