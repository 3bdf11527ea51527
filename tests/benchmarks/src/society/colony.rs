//! `behaviors/village.npc` as it is shipped, in many villages of one world.
//!
//! Walking is the game's work, and untimed. A tick gives everybody their position and their
//! neighbours, finishes the walks that have arrived, advances, and decides and reads both entries.

use crate::Result;
use crate::race::{self, Contender};
use std::ops::Range;
use temperament::{
    Action, Agent, Column, Decisions, Entry, Field, Key, Point, Seed, Sense, Source, Ticket, Value,
    Var, World,
};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../behaviors/village.npc");
/// Half a minute of the dial, as for the plain village.
const STEP: f64 = 1.0 / 24.0;
const FRAMES_A_DAY: usize = 2880;
/// A storm lasts for the first 150 of so many frames.
const FRAMES_BETWEEN_STORMS: usize = 2000;
const SPEED: f64 = 9.0;
/// Each sense, its field of merit, how many a village has, and where their row begins.
const FURNITURE: [(&str, &str, usize, [f64; 2]); 3] = [
    ("beds", "comfort", 6, [3.0, 3.5]),
    ("benches", "quality", 6, [27.0, 3.5]),
    ("stoves", "heat", 2, [15.5, 24.5]),
];

pub struct Colony {
    world: World,
    names: Names,
    village_size: usize,
    frames: usize,
    agents: Vec<Agent>,
    positions: Vec<Point>,
    neighbours: Neighbours,
    arrivals: Vec<(Agent, Ticket)>,
    decisions: Decisions,
    /// For each entry, each agent's.
    orders: [Vec<Order>; 2],
}

struct Names {
    position: Var,
    storm: Var,
    people: Sense,
    fields: [Field; 3],
    entries: [Entry; 2],
    walk: Action,
    lie_down: Action,
    doze: Action,
}

#[derive(Default)]
struct Neighbours {
    spans: Vec<Range<usize>>,
    ids: Vec<u64>,
    positions: Vec<Point>,
    asleep: Vec<bool>,
    in_bed: Vec<bool>,
}

#[derive(Clone, Copy, Default)]
struct Order {
    action: Option<Action>,
    ticket: Option<Ticket>,
    argument: Option<Value>,
}

impl Colony {
    pub fn new(count: usize) -> Result<Colony> {
        let source = Source::load(FILE)?;
        let cast: Vec<_> = source.program().archetypes().filter(|it| *it != "Colonist").collect();
        let mut world = World::new(source.program(), Seed(7));
        world.set_time(7.0 * 3600.0)?;
        world.set_world(world.var("larder")?, Point::new(5.5, 24.5))?;
        world.set_world(world.var("hall")?, Point::new(33.0, 24.5))?;
        let mut agents = Vec::new();
        for (index, archetype) in (0..count).zip(cast.iter().cycle()) {
            let agent = world.spawn(archetype, Key(index as u64))?;
            furnish(&mut world, agent, index / cast.len())?;
            agents.push(agent);
        }
        let mut colony = Colony {
            names: Names::resolve(&world)?,
            world,
            village_size: cast.len(),
            frames: 0,
            agents,
            positions: vec![Point::new(20.0, 14.0); count],
            neighbours: Neighbours::default(),
            arrivals: Vec::new(),
            decisions: Decisions::default(),
            orders: std::array::from_fn(|_| vec![Order::default(); count]),
        };
        // A first day, so that there are opinions to act on.
        (0..FRAMES_A_DAY).try_for_each(|frame| race::play(&mut colony, frame))?;
        Ok(colony)
    }

    /// The share of decisions that change, which says how lively the workload is.
    pub fn changes(&mut self) -> Result<f64> {
        let mut changes = 0;
        for frame in 0..FRAMES_A_DAY {
            let before = self.choices();
            race::play(self, frame)?;
            changes += before.iter().zip(self.choices()).filter(|(a, b)| *a != b).count();
        }
        Ok(changes as f64 / (FRAMES_A_DAY * self.choices().len()) as f64)
    }

    fn walk(&mut self) {
        self.arrivals.clear();
        for ((agent, at), order) in self.agents.iter().zip(&mut self.positions).zip(&self.orders[0])
        {
            if let Order { action, ticket: Some(ticket), argument: Some(Value::Point(to)) } = *order
                && action == Some(self.names.walk)
            {
                let share = SPEED * STEP / at.distance(to);
                if share >= 1.0 {
                    self.arrivals.push((*agent, ticket));
                } else {
                    *at = Point::new(at.x + (to.x - at.x) * share, at.y + (to.y - at.y) * share);
                }
            }
        }
    }

    fn look(&mut self) {
        let Neighbours { spans, ids, positions, asleep, in_bed } = &mut self.neighbours;
        spans.clear();
        ids.clear();
        positions.clear();
        asleep.clear();
        in_bed.clear();
        for me in 0..self.agents.len() {
            let first = me - me % self.village_size;
            let village = first..(first + self.village_size).min(self.agents.len());
            let start = ids.len();
            for other in village.filter(|other| *other != me) {
                let does = |action| self.orders[0][other].action == Some(action);
                ids.push(other as u64);
                positions.push(self.positions[other]);
                asleep.push(does(self.names.lie_down) || does(self.names.doze));
                in_bed.push(does(self.names.lie_down));
            }
            spans.push(start..ids.len());
        }
    }
}

impl Contender for Colony {
    fn prepare(&mut self, _frame: usize) -> Result<()> {
        self.frames += 1;
        self.walk();
        self.look();
        Ok(())
    }

    fn tick(&mut self, _frame: usize) -> Result<()> {
        let Colony { world, names, neighbours, decisions, .. } = self;
        world.set_world(names.storm, self.frames % FRAMES_BETWEEN_STORMS < 150)?;
        world.set_column(names.position, Column::Points(&self.positions))?;
        let columns = [
            (names.fields[0], Column::Points(&neighbours.positions)),
            (names.fields[1], Column::Bools(&neighbours.asleep)),
            (names.fields[2], Column::Bools(&neighbours.in_bed)),
        ];
        world.see_all(names.people, &neighbours.spans, &neighbours.ids, &columns)?;
        for &(agent, ticket) in &self.arrivals {
            world.finish(agent, ticket)?;
        }
        world.advance(STEP)?;
        for (entry, orders) in names.entries.iter().zip(&mut self.orders) {
            world.decide_all(*entry, decisions)?;
            if let Some((_, error)) = decisions.errors().first() {
                return Err(error.clone().into());
            }
            for decision in decisions.iter() {
                let step = decision.steps().next();
                orders[decision.agent().index()] = Order {
                    action: step.map(|step| step.action),
                    ticket: decision.ticket(),
                    argument: step.and_then(|step| step.args.first().copied()),
                };
            }
        }
        Ok(())
    }

    fn choices(&self) -> Vec<u64> {
        self.orders.iter().flatten().map(|order| order.ticket.map_or(0, |it| it.0)).collect()
    }
}

impl Names {
    fn resolve(world: &World) -> Result<Names> {
        let people = world.sense("people")?;
        let field = |name| world.field(people, name);
        Ok(Names {
            position: world.var("position")?,
            storm: world.var("storm")?,
            people,
            fields: [field("position")?, field("asleep")?, field("in_bed")?],
            entries: [world.entry("main")?, world.entry("speech")?],
            walk: world.action("walk")?,
            lie_down: world.action("lie_down")?,
            doze: world.action("doze")?,
        })
    }
}

/// Each village has furniture of its own.
fn furnish(world: &mut World, agent: Agent, village: usize) -> Result<()> {
    for (name, merit, count, [x, y]) in FURNITURE {
        let sense = world.sense(name)?;
        let fields = [world.field(sense, "position")?, world.field(sense, merit)?];
        let rows = (0..count).map(|piece| {
            let row: [Value; 2] =
                [Point::new(x + 3.0 * piece as f64, y).into(), (1.1 - 0.04 * piece as f64).into()];
            ((village * count + piece) as u64, row)
        });
        world.see(agent, sense, &fields, rows)?;
    }
    Ok(())
}
