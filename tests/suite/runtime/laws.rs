//! What holds for any numbers: tanks, ratios and clocks.

use super::{Game, program, random};
use rand::RngExt;
use temperament::{Decisions, Entry, Key, Seed, World};

#[test]
fn a_tank_ends_at_the_same_level_whatever_the_step() {
    let mut random = random(1);
    for _ in 0..150 {
        let mut whole = |low: i32, high: i32| f64::from(random.random_range(low..=high));
        let (start, rest, fill, leak, halflife) =
            (whole(-100, 100), whole(-50, 50), whole(-6, 6), whole(0, 5), whole(1, 40));
        let mut game = Game::new(&format!(
            "archetype A {{
               tank leaky {{ range -100..100, start {start}, rest {rest}, fill {fill} per s, leak {leak} per s }}
               tank halving {{ range -100..100, start {start}, rest {rest}, fill {fill} per s, halflife {halflife}s }}
             }}"
        ));
        let mut stepped = game.clone();
        let mut seconds = 0.0;
        for _ in 0..random.random_range(1..80) {
            let step = f64::from(random.random_range(0..1000)) / 1000.0;
            stepped.wait(step);
            seconds += step;
        }
        game.wait(seconds);

        let balance = rest + fill * halflife / std::f64::consts::LN_2;
        let halving = balance + (start - balance) * 0.5f64.powf(seconds / halflife);
        for (tank, expected) in
            [("leaky", leaked(start, rest, fill, leak, seconds)), ("halving", halving)]
        {
            for level in [game.number(tank), stepped.number(tank)] {
                assert!(
                    (level - expected.clamp(-100.0, 100.0)).abs() < 1e-9,
                    "{tank}: {level} for {expected}"
                );
            }
        }
    }
}

#[test]
fn an_items_level_fills_only_while_it_is_sensed_whatever_the_step() {
    let mut random = random(3);
    for _ in 0..60 {
        let mut whole = |low: i32, high: i32| f64::from(random.random_range(low..=high));
        let (start, rest, fill, leak) =
            (whole(-100, 100), whole(-50, 50), whole(-6, 6), whole(0, 5));
        // An hour of this game is two seconds.
        let mut game = Game::new(&format!(
            "day lasts 48s\nsense foes {{ pull }}\narchetype A {{
              tank grudge for p in foes {{ range -100..100, rest {rest}, fill p.pull per s, leak 2 * {leak} per gh }}
            }}"
        ));
        let grudge = game.world.var("grudge").unwrap();
        game.see("foes", "pull", &[(1, fill)]);
        [1, 2]
            .into_iter()
            .for_each(|id| game.world.set_level(game.agent, grudge, id, start).unwrap());
        let mut stepped = game.clone();
        let steps: Vec<_> = (0..random.random_range(1..40))
            .map(|_| f64::from(random.random_range(0..1000)) / 1000.0)
            .collect();
        let seconds = steps.iter().sum();
        steps.into_iter().for_each(|step| stepped.wait(step));
        game.wait(seconds);
        for (id, fill) in [(1, fill), (2, 0.0)] {
            let expected = leaked(start, rest, fill, leak, seconds).clamp(-100.0, 100.0);
            for it in [&game, &stepped] {
                let level = it.world.level(it.agent, grudge, id).unwrap();
                assert!((level - expected).abs() < 1e-9, "item {id}: {level} for {expected}");
            }
        }
    }
}

/// Runs to rest at one rate, if it gets there, and on from it at another.
fn leaked(start: f64, rest: f64, fill: f64, leak: f64, seconds: f64) -> f64 {
    let rate = if start > rest { fill - leak } else { fill + leak };
    let arrival = if start == rest { 0.0 } else { (rest - start) / rate };
    if !(0.0..=seconds).contains(&arrival) {
        return start + rate * seconds;
    }
    rest + fill.signum() * (fill.abs() - leak).max(0.0) * (seconds - arrival)
}

#[test]
fn dice_hold_their_proportions() {
    const AGENTS: u64 = 400;
    const THROWS: u64 = 15;
    let mut random = random(2);
    for round in 0..8 {
        let parts: [f64; 3] =
            std::array::from_fn(|member| random.random_range(u32::from(member == 0)..6).into());
        let [a, b, c] = parts;
        let group = if round % 2 == 0 {
            format!("decide ratio {{ a : b : c : never = {a} : {b} : {c} : 3 }}")
        } else {
            "decide best { a, b, c, never, pick weighted }".into()
        };
        let text = format!(
            "action a, b, c, never
             archetype A {{
               motive a {{ term {a} }}\n motive b {{ term {b} }}\n motive c {{ term {c} }}\n motive never {{ when false }}
               {}
             }}",
            group
        );
        let mut world = World::new(&program(&text), Seed(round));
        (0..AGENTS).for_each(|key| _ = world.spawn("A", Key(key)).unwrap());
        let (actions, mut counts) =
            (["a", "b", "c"].map(|name| world.action(name).unwrap()), [0.0; 3]);
        let mut decisions = Decisions::default();
        for _ in 0..THROWS {
            world
                .advance(1.0)
                .and_then(|()| world.decide_all(Entry::DEFAULT, &mut decisions))
                .unwrap();
            for decision in decisions.iter() {
                counts[actions
                    .iter()
                    .position(|action| Some(*action) == decision.action())
                    .unwrap()] += 1.0;
            }
        }
        for (count, part) in counts.into_iter().zip(parts) {
            let (share, trials) = (part / (a + b + c), (AGENTS * THROWS) as f64);
            let deviation = (trials * share * (1.0 - share)).sqrt();
            assert!((count - trials * share).abs() <= 4.0 * deviation, "{counts:?} for {parts:?}");
        }
    }
}

#[test]
fn after_ten_years_a_frame_and_a_cooldown_are_exact() {
    let mut game = Game::new(
        "event ping
         action blink, stare
         archetype A {
           tank meter { range 0..1000, fill 60 per s }
           let quiet = since(ping)
           motive blink { cooldown 100ms }
           decide first { blink, stare }
         }",
    );
    for years in [0.0, 10.0] {
        game.wait(years * 365.25 * 86_400.0);
        game.set("meter", 0.0);
        game.emit("ping");
        let time = game.world.time();
        assert_eq!(game.choice(), "blink");
        game.world.finish_in(game.agent, Entry::DEFAULT).unwrap();
        for _ in 0..6 {
            assert_eq!(game.choice(), "stare");
            game.wait(1.0 / 60.0);
        }
        assert_eq!(
            (game.number("quiet"), game.number("meter"), game.world.time()),
            (0.1, 6.0, time + 0.1)
        );
        assert_eq!(game.choice(), "blink");
        game.wait(0.9);
    }
}
