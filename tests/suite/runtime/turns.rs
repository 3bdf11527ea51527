//! The search against brute force, slices, and circle packing.

use super::{Game, Random, case, random};
use rand::RngExt;
use temperament::{Column, Decision, Entry, ErrorKind, Point, pack_circles};

#[derive(Clone)]
struct Board {
    position: Point,
    mana: f64,
    spots: Vec<Point>,
    /// Position, health, reach and damage.
    foes: Vec<(Point, f64, f64, f64)>,
    /// Reach, power and cost.
    skills: Vec<[f64; 3]>,
}

type Turn = Vec<(&'static str, Vec<u64>)>;

const MEMBERS: [&[&str]; 7] = [
    &["move"],
    &["attack"],
    &["cast"],
    &["move", "attack"],
    &["move", "cast"],
    &["attack", "move"],
    &["attack", "move", "attack"],
];

impl Board {
    /// Whole numbers, so that many bundles tie.
    fn random(random: &mut Random) -> Board {
        let sizes = [if random.random_ratio(1, 8) { 150 } else { 9 }, 6, 7]
            .map(|most| random.random_range(0..most));
        let mut whole = |most: i32| f64::from(random.random_range(0..=most));
        Board {
            position: Point::new(whole(4), whole(4)),
            mana: whole(5),
            spots: (0..sizes[0]).map(|_| Point::new(whole(4), whole(4))).collect(),
            foes: (0..sizes[1])
                .map(|_| (Point::new(whole(4), whole(4)), whole(25), whole(3), whole(9)))
                .collect(),
            skills: (0..sizes[2]).map(|_| [whole(4), whole(20), whole(6)]).collect(),
        }
    }

    fn danger(&self, at: Point) -> f64 {
        self.foes
            .iter()
            .filter(|foe| foe.1 > 0.0 && at.distance(foe.0) <= foe.2)
            .fold(0.0, |sum, foe| sum + foe.3)
    }

    /// Each way to take one step: its targets, its score, and the board that later steps see.
    fn steps(&self, motive: &str) -> Vec<(Vec<u64>, f64, Board)> {
        let mut steps = Vec::new();
        for (id, spot) in (0..).zip(&self.spots).filter(|_| motive == "move") {
            let score = 0.5 * (self.danger(self.position) - self.danger(*spot))
                + -0.1 * self.position.distance(*spot);
            steps.push((vec![id], score, Board { position: *spot, ..self.clone() }));
        }
        for (id, foe) in (0..)
            .zip(&self.foes)
            .filter(|(_, foe)| motive == "attack" && self.position.distance(foe.0) <= 1.5)
        {
            let mut after = self.clone();
            after.foes[id as usize].1 = (foe.1 - 10.0).max(0.0);
            steps.push((vec![id], foe.1.min(10.0), after));
        }
        for (skill, [reach, power, cost]) in (0..).zip(&self.skills).filter(|_| motive == "cast") {
            for (id, foe) in (0..)
                .zip(&self.foes)
                .filter(|(_, foe)| *cost <= self.mana && self.position.distance(foe.0) <= *reach)
            {
                steps.push((vec![skill, id], power.min(foe.1), self.clone()));
            }
        }
        steps
    }

    /// Every bundle above the floor, by rank.
    fn bundles(&self, floor: f64) -> Vec<(f64, Turn)> {
        let mut all = Vec::new();
        for member in MEMBERS {
            let mut partial = vec![(0.0, Turn::new(), self.clone())];
            for motive in member {
                let extended = partial.iter().flat_map(|(so_far, turn, board)| {
                    let steps = board.steps(motive).into_iter();
                    steps.map(move |(ids, score, after)| {
                        (so_far + score, [turn.clone(), vec![(*motive, ids)]].concat(), after)
                    })
                });
                partial = extended.collect();
            }
            all.extend(
                partial
                    .into_iter()
                    .map(|(score, turn, _)| (score, turn))
                    .filter(|bundle| bundle.0 > floor),
            );
        }
        all.sort_by(|a, b| b.0.partial_cmp(&a.0).unwrap());
        all
    }

    fn show(&self, game: &mut Game) {
        game.set("position", self.position);
        game.set("mana", self.mana);
        let mut see = |sense: &str, len: usize, columns: &[(&str, Column<'_>)]| {
            let sense = game.world.sense(sense).unwrap();
            let columns: Vec<_> = columns
                .iter()
                .map(|(name, column)| (game.world.field(sense, name).unwrap(), *column))
                .collect();
            game.world
                .see_columns(game.agent, sense, &Vec::from_iter(0..len as u64), &columns)
                .unwrap();
        };
        see("spots", self.spots.len(), &[("position", Column::Points(&self.spots))]);
        let (at, health, reach, damage): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) =
            self.foes.iter().copied().collect();
        let [health, reach, damage] =
            [&health, &reach, &damage].map(|numbers| Column::Numbers(numbers));
        see(
            "foes",
            at.len(),
            &[
                ("position", Column::Points(&at)),
                ("health", health),
                ("reach", reach),
                ("damage", damage),
            ],
        );
        let columns: [Vec<f64>; 3] =
            std::array::from_fn(|field| self.skills.iter().map(|skill| skill[field]).collect());
        let [reach, power, cost] = columns.each_ref().map(|numbers| Column::Numbers(numbers));
        see("skills", self.skills.len(), &[("reach", reach), ("power", power), ("cost", cost)]);
    }
}

fn raider() -> Game {
    let text = case("cases/bundles.npc").replace(
        "    attack then move\n",
        "    attack then move\n    attack then move then attack\n",
    );
    Game::new(&format!("input least\n{}", text.replace("floor none", "floor least")))
}

fn turn(game: &Game, decision: &Decision) -> Turn {
    let steps = decision.steps().map(|step| {
        let action = ["move", "attack", "cast"]
            .into_iter()
            .find(|name| *name == game.world.name(step.action));
        (action.unwrap(), step.args.iter().map(|arg| arg.item().unwrap()).collect())
    });
    steps.collect()
}

#[test]
fn the_search_agrees_with_brute_force_whatever_the_slices() {
    let (mut game, mut random) = (raider(), random(3));
    for _ in 0..250 {
        let board = Board::random(&mut random);
        let (floor, difficulty) = (
            [-1e9, 0.0, 9.0][random.random_range(0..3)],
            [1.0, 1.0, 0.9, 0.5, 0.0][random.random_range(0..5)],
        );
        board.show(&mut game);
        game.set("least", floor);
        game.set("skill", difficulty);

        let mut sliced = game.clone();
        let mut search = sliced.world.search(game.agent, Entry::DEFAULT).unwrap();
        let (most, mut progress, mut best) =
            ([1, 7, 300][random.random_range(0..3)], 0.0, f64::NEG_INFINITY);
        while !search.run(random.random_range(1..=most)).unwrap() {
            assert!((progress..1.0).contains(&(search.progress() + 1e-12).min(1.0 - f64::EPSILON)));
            progress = search.progress();
            if let Some(so_far) = (difficulty == 1.0 && most > 1)
                .then(|| search.best().unwrap())
                .filter(|so_far| so_far.steps().len() > 0)
            {
                assert!(so_far.score() >= best);
                best = so_far.score();
            }
        }
        assert_eq!(search.progress(), 1.0);
        let decision = game.decide();
        assert_eq!(sliced.world.commit(search.best().unwrap()).unwrap(), decision);

        let bundles = board.bundles(floor);
        let count = bundles.len() as f64;
        let kept =
            &bundles[..bundles.len().min(((count - difficulty * count).round() as usize).max(1))];
        let chosen = (decision.score(), turn(&game, &decision));
        assert!(
            kept.contains(&chosen) || (kept.is_empty() && chosen.1.is_empty()),
            "{chosen:?} isn't among {kept:?}"
        );
        game.world.finish_in(game.agent, Entry::DEFAULT).unwrap();
    }
}

const PICKY: &str = "
sense things { size }
action pick(things, things, things), rest
archetype A {
  motive pick for a in things, b in things, c in things {
    limit 1s, when a.size == 0 and b.size < a.size + 2
    term a.size + b.size + c.size + sum(d.size * c.size for d in things)
  }
  decide best { pick, fallback rest }
}";

fn picky(things: u64) -> Game {
    let mut game = Game::new(PICKY);
    game.see("things", "size", &(0..things).map(|id| (id, id as f64)).collect::<Vec<_>>());
    game
}

#[test]
fn guards_prune_early_and_what_loops_share_is_computed_once() {
    // In full this is 10^9 candidates with a sum of 10^3 terms each. Only the sum, once for each
    // `c`, and one test for each pair of `b` and `c` are needed.
    let mut game = picky(1000);
    game.world.set_work_limit(8_000_000);
    let decision = game.decide();
    assert_eq!(decision.score(), 1.0 + 999.0 + 999.0 * (999.0 * 1000.0 / 2.0));

    // The refusal must also undo the finish that the motive's `limit` began it with.
    game.wait(1.0);
    game.world.set_work_limit(100_000);
    let before = game.world.save();
    let error = game.world.decide(game.agent).unwrap_err();
    assert_eq!((error.kind(), error.location().unwrap().line), (ErrorKind::Limit, 9));
    assert_eq!(game.world.save(), before);
}

#[test]
fn a_proposal_is_refused_once_its_grounds_are_gone() {
    type Change = fn(&mut Game);
    let changes: [(Change, ErrorKind, &str); 4] = [
        (|game| _ = game.edit(PICKY), ErrorKind::StaleProposal, "reloaded"),
        (|game| game.world.despawn(game.agent).unwrap(), ErrorKind::StaleAgent, "despawned"),
        (
            |game| game.see("things", "size", &[(0, 0.0), (1, 1.0)]),
            ErrorKind::StaleProposal,
            "target 4",
        ),
        (|game| _ = game.decide(), ErrorKind::StaleProposal, "choice changed"),
    ];
    for (change, kind, cause) in changes {
        let mut game = picky(5);
        let mut search = game.world.search(game.agent, Entry::DEFAULT).unwrap();
        assert!(!search.run(1).unwrap());
        change(&mut game);
        assert!(search.run_while(|| true).unwrap());
        let before = game.world.save();
        let error = game.world.commit(search.best().unwrap()).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(cause), "{error}");
        assert_eq!(game.world.save(), before);
    }
}

#[test]
fn packed_circles_fill_the_reach_without_overlapping() {
    let center = Point { x: 3.0, y: -2.0, z: 1.0 };
    // Rings of six, twelve and eighteen about the middle one.
    let counts = [0.5, 1.0, 2.9, 3.0, 5.0, 7.0]
        .map(|reach| pack_circles(center, reach * 0.1, 0.1).unwrap().len());
    assert_eq!(counts, [0, 1, 1, 7, 19, 37]);

    let mut random = random(4);
    for _ in 0..30 {
        let (reach, body) = (random.random_range(1.0..6.0), random.random_range(0.3..1.0));
        let spots = pack_circles(center, reach, body).unwrap();
        assert!(spots.contains(&center) && spots.is_sorted_by_key(|spot| (spot.y, spot.x)));
        for (index, spot) in spots.iter().enumerate() {
            assert!(spot.distance(center) + body <= reach + 1e-9);
            assert!(spots[..index].iter().all(|other| other.distance(*spot) >= 2.0 * body - 1e-9));
            for angle in (0..6).map(|sixth| f64::from(sixth) * std::f64::consts::FRAC_PI_3) {
                let next = Point {
                    x: spot.x + 2.0 * body * angle.cos(),
                    y: spot.y + 2.0 * body * angle.sin(),
                    ..center
                };
                assert!(
                    next.distance(center) + body > reach
                        || spots.iter().any(|other| other.distance(next) < 1e-9)
                );
            }
        }
    }
    for (reach, body) in [
        (0.0, 1.0),
        (5.0, 0.0),
        (-5.0, 1.0),
        (5.0, -1.0),
        (f64::NAN, 1.0),
        (f64::INFINITY, 1.0),
        (5.0, 1e-300),
    ] {
        assert_eq!(pack_circles(center, reach, body).unwrap_err().kind(), ErrorKind::BadValue);
    }
    assert_eq!(pack_circles(center, 5.0, 1e-4).unwrap_err().kind(), ErrorKind::Limit);
}
