//! Days and nights in a village. The game only walks people to wherever their action names.

mod view;

use ratatui::{buffer::Buffer, crossterm::event::KeyCode, layout::Rect, style::Color};
use temperament::{Agent, Key, Point, Result, Var, Variant, World, text};

use crate::{Game, Journal, map::between};

const MINUTES_A_FRAME: usize = 2;
const FRAMES_A_DAY: usize = 24 * 60 / MINUTES_A_FRAME;
const WALK_A_FRAME: f64 = 0.9 * MINUTES_A_FRAME as f64;
const FIELD: Point = at(40.0, 28.0);
/// Every building has its own lane to the square.
const SQUARE: Point = at(20.0, 14.0);
const FORGE: Point = at(6.0, 15.0);
const TAVERN: Point = at(34.0, 15.0);

/// Name, archetype, home and colour.
const PEOPLE: [(&str, &str, Point, u8); 4] = [
    ("Smith", "Smith", at(12.0, 4.0), 215),
    ("Early bird", "EarlyBird", at(28.0, 4.0), 120),
    ("Reveller", "Reveller", at(28.0, 25.0), 213),
    ("Night stoker", "Stoker", at(12.0, 25.0), 87),
];

const fn at(x: f64, y: f64) -> Point {
    Point { x, y, z: 0.0 }
}

pub struct Village {
    place: Var,
    /// The files' `Place`, in the order of ours.
    places: [Variant; 4],
    people: Vec<Person>,
    frames: usize,
    selected: usize,
    hurried: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Road,
    Home,
    Forge,
    Tavern,
}

impl Place {
    const ALL: [Self; 4] = [Self::Road, Self::Home, Self::Forge, Self::Tavern];

    fn name(self) -> &'static str {
        ["road", "home", "forge", "tavern"][self as usize]
    }
}

struct Person {
    name: &'static str,
    color: Color,
    agent: Agent,
    home: Point,
    /// The building whose lane it is on, and how far it is from that building.
    lane: Place,
    from_door: f64,
    action: String,
    goal: Place,
    /// What it was doing at each frame of the last 24 hours; nothing while it walked.
    day: Vec<Option<String>>,
}

impl Game for Village {
    const NAME: &str = "village";
    const KEYS: &[(&str, &str)] = &[("Tab", "next villager"), ("x", "exhaust"), ("f", "fast")];
    const FRAMES: u32 = 3 * FRAMES_A_DAY as u32;

    fn new(world: &mut World, _: u64) -> Result<Self> {
        let mut people = Vec::new();
        for (key, (name, archetype, home, color)) in (1..).zip(PEOPLE) {
            people.push(Person {
                name,
                color: Color::Indexed(color),
                agent: world.spawn(archetype, Key(key))?,
                home,
                lane: Place::Home,
                from_door: 0.0,
                action: String::new(),
                goal: Place::Home,
                day: vec![None; FRAMES_A_DAY],
            });
        }
        let [road, home, forge, tavern] = Place::ALL.map(|place| world.variant(place.name()));
        let place = world.var("place")?;
        let places = [road?, home?, forge?, tavern?];
        Ok(Self { place, places, people, frames: 0, selected: 0, hurried: false })
    }

    fn frame(&mut self, world: &mut World, journal: &mut Journal) -> Result<()> {
        for _ in 0..if self.hurried { 6 } else { 1 } {
            for person in 0..self.people.len() {
                self.live(world, journal, person)?;
            }
            self.frames += 1;
            world.advance(60.0 * MINUTES_A_FRAME as f64)?;
        }
        Ok(())
    }

    fn press(&mut self, key: KeyCode, world: &mut World, _: &mut Journal) -> Result<()> {
        let count = self.people.len();
        match key {
            KeyCode::Tab | KeyCode::Down => self.selected = (self.selected + 1) % count,
            KeyCode::BackTab | KeyCode::Up => self.selected = (self.selected + count - 1) % count,
            KeyCode::Char('f') => self.hurried = !self.hurried,
            KeyCode::Char('x') => {
                let fatigue = world.var("fatigue")?;
                world.set(self.people[self.selected].agent, fatigue, 100.0)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn draw(&self, world: &World, _: &Journal, area: Rect, screen: &mut Buffer) {
        view::draw(self, world, area, screen);
    }
}

impl Village {
    fn live(&mut self, world: &mut World, journal: &mut Journal, index: usize) -> Result<()> {
        let clock = self.clock();
        let person = &mut self.people[index];
        world.set(person.agent, self.place, self.places[person.place() as usize])?;

        let decision = world.decide(person.agent)?;
        let step = decision.steps().next();
        let action = step.as_ref().map_or("idle", |step| world.name(step.action));
        let named = step.and_then(|step| step.args.first()?.variant());
        let goal =
            self.places.iter().position(|&place| Some(place) == named).map(|i| Place::ALL[i]);
        let goal = goal.filter(|&goal| goal != Place::Road).unwrap_or(person.lane);
        if person.action != action || person.goal != goal {
            person.action = action.into();
            person.goal = goal;
            journal
                .headline(clock.clone(), format!("{}: {action} at {}", person.name, goal.name()));
        }

        if person.place() != goal {
            person.walk();
            if person.place() == goal {
                journal.detail(clock, format!("{} reaches {}", person.name, goal.name()));
            }
        }
        person.day[self.frames % FRAMES_A_DAY] = (person.place() == goal).then(|| action.into());
        Ok(())
    }

    fn clock(&self) -> String {
        let minutes = self.frames % FRAMES_A_DAY * MINUTES_A_FRAME;
        let time = text::time_of_day(60.0 * minutes as f64);
        format!("day {} {time}", self.frames / FRAMES_A_DAY + 1)
    }
}

impl Person {
    fn place(&self) -> Place {
        if self.from_door == 0.0 { self.lane } else { Place::Road }
    }

    fn door(&self) -> Point {
        match self.lane {
            Place::Forge => FORGE,
            Place::Tavern => TAVERN,
            Place::Home | Place::Road => self.home,
        }
    }

    fn position(&self) -> Point {
        between(self.door(), SQUARE, self.from_door / self.door().distance(SQUARE))
    }

    fn walk(&mut self) {
        if self.lane == self.goal {
            self.from_door = (self.from_door - WALK_A_FRAME).max(0.0);
        } else if self.from_door + WALK_A_FRAME < self.door().distance(SQUARE) {
            self.from_door += WALK_A_FRAME;
        } else {
            self.lane = self.goal;
            self.from_door = self.door().distance(SQUARE);
        }
    }
}
