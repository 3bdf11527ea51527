//! A turn: give a raider 300 spots, 8 skills and 12 foes, find its best bundle, and finish it.

use crate::race::{self, Contender, Figure, race};
use crate::{Result, program};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use temperament::{Agent, Column, Entry, Key, Point, Seed, World};

const BOARDS: usize = 32;
const MANA: f64 = 10.0;
const ACTIONS: [&str; 3] = ["move", "attack", "cast"];

/// Everything's id is its position in its list. The raider stands at the origin.
struct Board {
    spots: Vec<Point>,
    foes: Vec<Point>,
    health: Vec<f64>,
    foe_reach: Vec<f64>,
    damage: Vec<f64>,
    skill_reach: Vec<f64>,
    power: Vec<f64>,
    cost: Vec<f64>,
}

struct Ours<'a> {
    boards: &'a [Board],
    world: World,
    raider: Agent,
    ids: Vec<u64>,
    chosen: Vec<Option<temperament::Decision>>,
}

struct ByHand<'a> {
    boards: &'a [Board],
    moves: Vec<f64>,
    chosen: Vec<Option<Bundle>>,
}

/// In the order of the group's members, so that the least wins a tie.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Bundle {
    Move(usize),
    Attack(usize),
    Cast(usize, usize),
    MoveAttack(usize, usize),
    MoveCast(usize, usize, usize),
    AttackMove(usize, usize),
}

pub fn against_baseline() -> Result<Vec<Figure>> {
    let boards = boards();
    let mut by_hand = ByHand { boards: &boards, moves: Vec::new(), chosen: vec![None; BOARDS] };
    let [ours, theirs] = race(BOARDS, [&mut Ours::new(&boards)?, &mut by_hand])?;
    let in_reach = boards.iter().map(Board::share_in_reach).sum::<f64>() / BOARDS as f64;
    let unit = format!("a turn, {:.0}% of casts in reach", in_reach * 100.0);
    Ok(vec![Figure::ratio("turn_vs_rust", 1.0, ours, theirs, &unit)])
}

pub fn allocations() -> Result<f64> {
    race::allocations(&mut Ours::new(&boards())?)
}

fn boards() -> Vec<Board> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
    (0..BOARDS).map(|_| Board::new(&mut random)).collect()
}

fn distance(a: Point, b: Point) -> f64 {
    ((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y)).sqrt()
}

impl Board {
    fn new(random: &mut Xoshiro256PlusPlus) -> Board {
        let mut numbers = |count, low: f64, high: f64| -> Vec<f64> {
            (0..count).map(|_| random.random_range(low..high)).collect()
        };
        let mut points = |count: usize| {
            numbers(2 * count, -5.0, 5.0)
                .chunks(2)
                .map(|pair| Point::new(pair[0], pair[1]))
                .collect()
        };
        Board {
            spots: points(300),
            foes: points(12),
            health: numbers(12, 5.0, 40.0),
            foe_reach: numbers(12, 1.0, 4.0),
            damage: numbers(12, 2.0, 12.0),
            skill_reach: numbers(8, 2.0, 5.8),
            power: numbers(8, 5.0, 25.0),
            cost: numbers(8, 0.0, MANA),
        }
    }

    fn share_in_reach(&self) -> f64 {
        let distances =
            self.spots.iter().flat_map(|spot| self.foes.iter().map(|foe| distance(*spot, *foe)));
        let in_reach: usize = distances
            .map(|away| self.skill_reach.iter().filter(|reach| away <= **reach).count())
            .sum();
        in_reach as f64 / (self.spots.len() * self.foes.len() * self.skill_reach.len()) as f64
    }

    fn danger(&self, at: Point, dead: Option<usize>) -> f64 {
        let threatens = |foe: &usize| {
            Some(*foe) != dead && distance(at, self.foes[*foe]) <= self.foe_reach[*foe]
        };
        (0..self.foes.len()).map(|foe| if threatens(&foe) { self.damage[foe] } else { 0.0 }).sum()
    }

    fn score_moves(&self, dead: Option<usize>, scores: &mut Vec<f64>) {
        let (here, before) = (Point::default(), self.danger(Point::default(), dead));
        scores.clear();
        scores.extend(
            self.spots.iter().map(|spot| {
                0.5 * (before - self.danger(*spot, dead)) + -0.1 * distance(here, *spot)
            }),
        );
    }
}

impl<'a> Ours<'a> {
    fn new(boards: &'a [Board]) -> Result<Ours<'a>> {
        let mut world = World::new(&program(include_str!("../../cases/bundles.npc"))?, Seed(7));
        let raider = world.spawn("Raider", Key(1))?;
        world.set(raider, world.var("mana")?, MANA)?;
        Ok(Ours { boards, world, raider, ids: (0..300).collect(), chosen: vec![None; BOARDS] })
    }

    fn see<const N: usize>(
        &mut self,
        sense: &str,
        count: usize,
        columns: [(&str, Column<'_>); N],
    ) -> Result<()> {
        let sense = self.world.sense(sense)?;
        let mut fields = [(self.world.field(sense, columns[0].0)?, columns[0].1); N];
        for (field, (name, column)) in fields.iter_mut().zip(columns) {
            *field = (self.world.field(sense, name)?, column);
        }
        Ok(self.world.see_columns(self.raider, sense, &self.ids[..count], &fields)?)
    }
}

impl Contender for Ours<'_> {
    fn tick(&mut self, frame: usize) -> Result<()> {
        use Column::{Numbers, Points};
        let Board { spots, foes, health, foe_reach, damage, skill_reach, power, cost } =
            &self.boards[frame % BOARDS];
        self.see("spots", spots.len(), [("position", Points(spots))])?;
        self.see(
            "foes",
            foes.len(),
            [
                ("position", Points(foes)),
                ("health", Numbers(health)),
                ("reach", Numbers(foe_reach)),
                ("damage", Numbers(damage)),
            ],
        )?;
        self.see(
            "skills",
            cost.len(),
            [("reach", Numbers(skill_reach)), ("power", Numbers(power)), ("cost", Numbers(cost))],
        )?;
        self.chosen[frame % BOARDS] = Some(self.world.decide(self.raider)?);
        Ok(self.world.finish_in(self.raider, Entry::DEFAULT)?)
    }

    fn choices(&self) -> Vec<u64> {
        let steps = self.chosen.iter().flatten().flat_map(|decision| decision.steps());
        let words = steps.flat_map(|step| {
            let action = ACTIONS.iter().position(|name| *name == self.world.name(step.action));
            action
                .map(|action| action as u64)
                .into_iter()
                .chain(step.args.iter().filter_map(|arg| arg.item()))
        });
        words.collect()
    }
}

impl Contender for ByHand<'_> {
    fn tick(&mut self, frame: usize) -> Result<()> {
        let (board, here, moves) =
            (&self.boards[frame % BOARDS], Point::default(), &mut self.moves);
        let (mut top, mut chosen) = (f64::NEG_INFINITY, None);
        let mut offer = |score: f64, bundle: Bundle| {
            if score >= top && (score > top || Some(bundle) < chosen) {
                (top, chosen) = (score, Some(bundle));
            }
        };
        // Longest reach first: a foe beyond one skill is beyond the rest.
        let mut skills = [0, 1, 2, 3, 4, 5, 6, 7];
        skills.sort_unstable_by(|a, b| board.skill_reach[*b].total_cmp(&board.skill_reach[*a]));
        let casts = |away: f64| {
            let in_reach =
                skills.iter().copied().take_while(move |skill| away <= board.skill_reach[*skill]);
            in_reach.filter(|skill| board.cost[*skill] <= MANA)
        };

        board.score_moves(None, moves);
        for (spot, (at, moved)) in board.spots.iter().zip(&*moves).enumerate() {
            offer(*moved, Bundle::Move(spot));
            for (foe, (position, health)) in board.foes.iter().zip(&board.health).enumerate() {
                let away = distance(*at, *position);
                if away <= 1.5 {
                    offer(moved + health.min(10.0), Bundle::MoveAttack(spot, foe));
                }
                casts(away).for_each(|skill| {
                    offer(
                        moved + board.power[skill].min(*health),
                        Bundle::MoveCast(spot, skill, foe),
                    )
                });
            }
        }
        let mut scored_without = None;
        for (foe, (position, health)) in board.foes.iter().zip(&board.health).enumerate() {
            let away = distance(here, *position);
            casts(away)
                .for_each(|skill| offer(board.power[skill].min(*health), Bundle::Cast(skill, foe)));
            if away <= 1.5 {
                let (harm, dead) = (health.min(10.0), (*health <= 10.0).then_some(foe));
                offer(harm, Bundle::Attack(foe));
                if std::mem::replace(&mut scored_without, dead) != dead {
                    board.score_moves(dead, moves);
                }
                moves
                    .iter()
                    .enumerate()
                    .for_each(|(spot, moved)| offer(harm + moved, Bundle::AttackMove(foe, spot)));
            }
        }
        self.chosen[frame % BOARDS] = chosen;
        Ok(())
    }

    fn choices(&self) -> Vec<u64> {
        let words = self.chosen.iter().flatten().flat_map(|bundle| match *bundle {
            Bundle::Move(spot) => vec![0, spot],
            Bundle::Attack(foe) => vec![1, foe],
            Bundle::Cast(skill, foe) => vec![2, skill, foe],
            Bundle::MoveAttack(spot, foe) => vec![0, spot, 1, foe],
            Bundle::MoveCast(spot, skill, foe) => vec![0, spot, 2, skill, foe],
            Bundle::AttackMove(foe, spot) => vec![1, foe, 0, spot],
        });
        words.map(|word| word as u64).collect()
    }
}
