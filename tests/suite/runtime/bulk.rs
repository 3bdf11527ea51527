//! The calls for crowds: what they take, what they skip, and what they give back.

use super::play::populated;
use super::{Game, program};
use temperament::{
    Agent, Column, Decision, Decisions, Entry, ErrorKind, Key, Point, Value, World, WorldEvent,
};

const SCOUT: &str = "
enum Mood { calm, wild }
enum Side { left, right }
input health: 0..100 = 100
input spot: point
input mood: Mood
sense foes { near: 0..10, at: point }
event hit
action rest, aim(foes)
archetype Scout {
  trait zeal: 0..10 = 1
  tank fear { start 10 * zeal, fill 1 per s }
  rain {
    | event | fear |
    | hit   | 10%  |
  }
  let seen = sum(f.near + f.at.y for f in foes)
  motive aim for f in foes { term 11 - f.near }
  decide first { aim, fallback rest }
}";

fn scouts(count: u64) -> (World, Vec<Agent>) {
    let world = populated(&program(SCOUT), 0..count);
    let agents = world.agents().collect();
    (world, agents)
}

fn number(world: &World, agent: Agent, name: &str) -> f64 {
    world.get(agent, world.var(name).unwrap()).unwrap().number().unwrap()
}

fn listed(skipped: Vec<(Agent, temperament::Error)>) -> Vec<(usize, ErrorKind)> {
    skipped.iter().map(|(agent, error)| (agent.index(), error.kind())).collect()
}

#[test]
fn floats_are_widened_and_clamped() {
    let (mut world, agents) = scouts(3);
    let (health, spot) = (world.var("health").unwrap(), world.var("spot").unwrap());
    let points = [[0.0; 3], [1.5, -2.0, 0.1], [0.0; 3]];
    let columns =
        [(health, Column::Floats(&[0.1, 250.0, -1.0])), (spot, Column::FloatPoints(&points))];
    world.set_columns(&columns).unwrap();
    let healths: Vec<f64> = agents.iter().map(|agent| number(&world, *agent, "health")).collect();
    assert_eq!(healths, [f64::from(0.1f32), 100.0, 0.0]);
    let expected = Point { x: 1.5, y: -2.0, z: f64::from(0.1f32) };
    assert_eq!(world.get(agents[1], spot), Ok(Value::Point(expected)));
    let refusal = world.set_column(health, Column::Floats(&[1.0, f32::INFINITY, 1.0]));
    assert_eq!(refusal.unwrap_err().kind(), ErrorKind::BadValue);

    let foes = world.sense("foes").unwrap();
    let [near, at] = ["near", "at"].map(|name| world.field(foes, name).unwrap());
    let columns = [(near, Column::Floats(&[0.5, 12.0, 3.0])), (at, Column::FloatPoints(&points))];
    world.see_all(foes, &[0..2, 2..3, 0..0], &[9, 4, 1], &columns).unwrap();
    assert_eq!(number(&world, agents[0], "seen"), 0.5 + 10.0 - 2.0);
}

#[test]
fn a_bad_value_skips_only_its_agent() {
    let (mut world, agents) = scouts(300);
    let (health, mood) = (world.var("health").unwrap(), world.var("mood").unwrap());
    let (wild, left) = (world.variant("wild").unwrap(), world.variant("left").unwrap());
    let (mut healths, mut moods) = (vec![40.0; 300], vec![wild; 300]);
    healths[7] = f64::NAN;
    moods[7] = left;
    moods[290] = left;
    let columns = [(health, Column::Numbers(&healths)), (mood, Column::Variants(&moods))];
    let before = world.save();
    assert!(world.set_columns(&columns).is_err());
    // The whole call's faults are no one agent's.
    assert!(world.set_columns_or_skip(&[(health, Column::Numbers(&healths[..299]))]).is_err());
    assert!(world.set_columns_or_skip(&[(health, Column::Bools(&[true; 300]))]).is_err());
    assert_eq!(world.save(), before);

    let follower = world.follow();
    let skipped = listed(world.set_columns_or_skip(&columns).unwrap());
    assert_eq!(skipped, [(7, ErrorKind::BadValue), (290, ErrorKind::WrongType)]);
    assert_eq!(world.events(&follower).unwrap().len(), 2 * 298);
    drop(follower);
    for agent in &agents {
        let expected = if [7, 290].contains(&agent.index()) { 100.0 } else { 40.0 };
        assert_eq!(number(&world, *agent, "health"), expected);
    }
    assert_eq!(
        listed(world.set_rows_or_skip(&[health], &healths).unwrap()),
        [(7, ErrorKind::BadValue)]
    );
    assert_eq!([7, 290].map(|index| number(&world, agents[index], "health")), [100.0, 40.0]);
}

#[test]
fn an_agent_with_a_bad_item_keeps_those_that_it_had() {
    let (mut world, agents) = scouts(300);
    let foes = world.sense("foes").unwrap();
    let near = world.field(foes, "near").unwrap();
    let mut spans: Vec<_> = (0..300).map(|index| 2 * index..2 * index + 2).collect();
    let mut ids: Vec<u64> = (0..600).rev().collect();
    world.see_all(foes, &spans, &ids, &[(near, Column::Numbers(&[1.0; 600]))]).unwrap();

    let mut nears = vec![2.0; 600];
    nears[2 * 5] = f64::NAN;
    ids[2 * 130] = ids[2 * 130 + 1];
    spans[131] = 599..601;
    let columns = [(near, Column::Numbers(&nears))];
    assert!(world.see_all(foes, &spans, &ids, &columns).is_err());
    assert!(world.see_all_or_skip(foes, &spans[..299], &ids, &columns).is_err());
    let skipped = listed(world.see_all_or_skip(foes, &spans, &ids, &columns).unwrap());
    let expected =
        [(5, ErrorKind::BadValue), (130, ErrorKind::Duplicate), (131, ErrorKind::BadValue)];
    assert_eq!(skipped, expected);
    for agent in agents {
        let expected = if [5, 130, 131].contains(&agent.index()) { 2.0 } else { 4.0 };
        assert_eq!(number(&world, agent, "seen"), expected);
    }
}

#[test]
fn only_the_agents_asked_for_decide() {
    let (mut world, agents) = scouts(300);
    world.despawn(agents[3]).unwrap();
    let mut asked: Vec<Agent> = agents.iter().rev().step_by(10).copied().collect();
    asked.extend([agents[9], agents[3]]);
    let mut decisions = Decisions::default();
    assert!(decisions.is_empty() && decisions.get(agents[9]).is_none());
    world.decide_some(&asked, Entry::DEFAULT, &mut decisions).unwrap();
    assert_eq!(decisions.len(), 30);
    assert_eq!(listed(decisions.errors().to_vec()), [(3, ErrorKind::StaleAgent)]);
    for agent in &agents {
        let found = decisions.get(*agent).map(|decision| decision.agent());
        assert_eq!(found, (agent.index() % 10 == 9).then_some(*agent));
    }
    world.decide_all(Entry::DEFAULT, &mut decisions).unwrap();
    assert_eq!(decisions.len(), 299);
    for decision in &decisions {
        assert_eq!(decision.changed(), decision.agent().index() % 10 != 9);
        assert_eq!(decisions.get(decision.agent()).map(Decision::from), Some(decision.into()));
    }
}

#[test]
fn a_tank_starts_from_the_traits_given_at_spawn() {
    let (mut world, _) = scouts(0);
    let (zeal, seen) = (world.var("zeal").unwrap(), world.var("seen").unwrap());
    for bad in [(zeal, Value::Bool(true)), (zeal, f64::NAN.into()), (seen, 1.0.into())] {
        assert!(world.spawn_with("Scout", Key(1), &[bad]).is_err());
    }
    assert_eq!(world.agents().count(), 0);

    let (follower, given) = (world.follow(), [(zeal, Value::Number(7.0))]);
    let agent = world.spawn_with("Scout", Key(1), &given).unwrap();
    let events = world.events(&follower).unwrap();
    assert!(matches!(&events[..], [WorldEvent::Spawned { values, .. }] if *values == given));
    world.reload(&program(&SCOUT.replace("0..10 = 1", "0..10 = 2")));
    assert_eq!(["zeal", "fear"].map(|name| number(&world, agent, name)), [7.0, 70.0]);
}

#[test]
fn a_part_has_the_worlds_calls_for_one_agent() {
    let (mut world, agents) = scouts(300);
    let mut split = world.clone();
    let [health, fear] = ["health", "fear"].map(|name| world.var(name).unwrap());
    let (hit, agent) = (world.event("hit").unwrap(), agents[299]);
    macro_rules! frame {
        ($on:expr, $advance:expr) => {{
            $on.set_row(agent, &[health], &[5.0]).unwrap();
            $on.emit(agent, hit).unwrap();
            $advance;
            let first = $on.decide(agent).unwrap();
            $on.finish_in(agent, Entry::DEFAULT).unwrap();
            let second = $on.decide_in(agent, Entry::DEFAULT).unwrap();
            $on.fail_in(agent, Entry::DEFAULT).unwrap();
            (first, second, $on.get(agent, fear).unwrap())
        }};
    }
    let expected = frame!(world, world.advance(2.0).unwrap());
    assert_eq!(expected.2, Value::Number(10.0 + 10.0 + 2.0));
    let mut parts = split.split(2, 2.0).unwrap();
    assert_eq!(parts[0].decide(agent).unwrap_err().kind(), ErrorKind::StaleAgent);
    assert_eq!(frame!(parts[1], {}), expected);

    let some: Vec<Agent> = agents.iter().step_by(3).copied().collect();
    let counts =
        parts.iter_mut().map(|part| part.decide_some(&some, Entry::DEFAULT).unwrap().len());
    assert_eq!(counts.sum::<usize>(), 100);
    drop(parts);
    world.decide_some(&some, Entry::DEFAULT, &mut Decisions::default()).unwrap();
    assert_eq!(split.save(), world.save());
}

#[test]
fn clone_from_forgets_all_that_the_world_was() {
    let text = "world pull\naction rest\narchetype A { motive rest { term 2 * pull }\ndecide best { rest } }";
    let mut game = Game::new(text);
    let (mut other, pull) = (game.clone(), game.world.var("pull").unwrap());
    // Both change their world values once, so neither can tell the other's by counting changes.
    game.world.set_world(pull, 1.0).unwrap();
    other.world.set_world(pull, 5.0).unwrap();
    assert_eq!(game.decide().score(), 2.0);
    game.world.fail_in(game.agent, Entry::DEFAULT).unwrap();
    let follower = game.world.follow();
    game.world.clone_from(&other.world);
    assert!(game.world.events(&follower).is_none());
    assert_eq!(game.decide().score(), 10.0);

    let (mut scouts, _) = scouts(200);
    scouts.decide_all(Entry::DEFAULT, &mut Decisions::default()).unwrap();
    scouts.clone_from(&game.world);
    assert_eq!(scouts.save(), game.world.save());
    assert_eq!(scouts.decide(game.agent), Ok(game.decide()));
}

#[test]
fn thousands_of_failed_targets_each_wait_their_turn() {
    let mut game = Game::new(&SCOUT.replace("f.near }", "f.near, retry 24h }"));
    for id in 0..3_000 {
        game.see(
            "foes",
            "near",
            &[(id / 2, 0.0), (id + 1, 1.0), (id, 0.5)][usize::from(id == 0)..],
        );
        assert_eq!(game.decide().steps().next().unwrap().args, [Value::Item(id)]);
        game.world.fail_in(game.agent, Entry::DEFAULT).unwrap();
        game.wait(1.0);
    }
    let save = game.world.save();
    game.world.load(&save).unwrap();
    game.wait(86_400.0 - 2_000.0);
    game.see("foes", "near", &[(1_001, 0.0), (1_000, 1.0)]);
    assert_eq!(game.decide().steps().next().unwrap().args, [Value::Item(1_000)]);
}

#[test]
fn a_score_faults_at_its_first_term_that_is_not_finite() {
    let motives = [
        ("motive act {", "x", "act"),
        ("motive act { do shout(x + 1)", "x", "act"),
        ("motive act for f in foes { do rest", "f.near", "act"),
        ("motive act for f in foes { do shout(f.near + 1)", "f.near", "act"),
        ("motive act {", "x", "act then rest"),
    ];
    for (header, x, member) in motives {
        let text = format!(
            "input x\nsense foes {{ near: number }}\naction act, rest, shout(number)\narchetype A {{
             {header}\nterm 1e308 * {x}\nterm 1e308 / {x}\n}}\ndecide best {{ {member} }} }}"
        );
        // Only the sum overflows at 1, the first term at 2, and the second at 0.
        for (value, line) in [(1.0, 5), (2.0, 6), (0.0, 7)] {
            let mut game = Game::new(&text);
            game.set("x", value);
            game.see("foes", "near", &[(1, value)]);
            assert_eq!(game.choice(), "nothing");
            let faults = game.world.take_faults();
            let found: Vec<_> = faults.iter().map(|own| (own.location.line, own.count)).collect();
            assert_eq!(found, [(line, 1)], "{text} at {value}");
        }
    }
}
