//! A small colony. `senses` tells the villagers where things are, and `actions` walks them about.
//! Who lives here, who gets a bed and who is speaking to whom is all in the files.

mod actions;
mod bindings;
mod charts;
mod places;
mod senses;
mod view;

use std::ops::Range;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ratatui::{buffer::Buffer, crossterm::event::KeyCode, layout::Rect, style::Color};
use temperament::{Agent, Key, Point, Result, World};

use self::{actions::clock, bindings::Names, charts::Chart, places::GREEN};
use crate::{Game, Journal, game::FRAME};

const STEP: f64 = FRAME.as_secs_f64();
/// Everybody's parent. Each other archetype is one villager.
const PARENT: &str = "Colonist";
/// Everybody sees everybody, and all must fit on the screen.
const MOST_PEOPLE: u64 = 24;
const COLORS: [u8; 8] = [215, 120, 213, 87, 229, 203, 147, 252];
/// A strip has a mark for each ten minutes of the dial.
const MARKS_A_DAY: usize = 24 * 6;
const DIAL: f64 = 24.0 * 3600.0;
const FRAMES_OF_CALM: Range<u32> = 400..1100;
const FRAMES_OF_STORM: Range<u32> = 50..90;

pub struct Village {
    names: Names,

    rng: Xoshiro256PlusPlus,
    people: Vec<Person>,
    frames: u32,
    /// The frames of this storm, or of the next.
    storm: Range<u32>,
    selected: usize,
    chart: Chart,
    hurried: bool,
}

struct Person {
    name: String,
    /// Its key is its id in the others' senses.
    agent: Agent,
    position: Point,
    waypoint: Option<Point>,
    motive: String,
    action: String,
    /// The action, with its items' names.
    doing: String,
    saying: Option<String>,
    /// Its motive at each time of the last day.
    day: Vec<String>,
}

impl Game for Village {
    const NAME: &str = "village";
    const CONTRACT: &str = bindings::CONTRACT;
    const KEYS: &[(&str, &str)] =
        &[("Tab", "next"), ("v", "view"), ("s", "storm"), ("x", "exhaust"), ("f", "fast")];
    const FRAMES: u32 = 3600;

    fn new(world: &mut World, seed: u64) -> Result<Self> {
        world.keep_events(8);
        world.set_time(7.0 * 3600.0)?;

        let mut village = Self {
            names: Names::resolve(world)?,

            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
            people: Vec::new(),
            frames: 0,
            storm: 0..0,
            selected: 0,
            chart: Chart::News,
            hurried: false,
        };
        village.plan_storm(FRAMES_OF_CALM);
        village.follow_cast(world, &mut Journal::default())?;
        Ok(village)
    }

    fn frame(&mut self, world: &mut World, journal: &mut Journal) -> Result<()> {
        self.follow_cast(world, journal)?;
        for _ in 0..if self.hurried { 6 } else { 1 } {
            self.weather(world, journal);
            self.perceive(world)?;
            let mark = mark_at(world.time());
            for me in 0..self.people.len() {
                self.act(world, journal, me)?;
                self.speak(world, journal, me)?;
                let person = &mut self.people[me];
                person.day[mark].clone_from(&person.motive);
            }
            self.frames += 1;
            world.advance(STEP)?;
        }
        Ok(())
    }

    fn names(&self) -> Vec<(Key, String, bool)> {
        let people = self.people.iter().enumerate();
        people
            .map(|(index, it)| (it.agent.key(), it.name.clone(), index == self.selected))
            .collect()
    }

    fn press(&mut self, key: KeyCode, world: &mut World, _: &mut Journal) -> Result<()> {
        let count = self.people.len().max(1);
        match key {
            KeyCode::Tab | KeyCode::Down => self.selected = (self.selected + 1) % count,
            KeyCode::BackTab | KeyCode::Up => self.selected = (self.selected + count - 1) % count,
            KeyCode::Char('v') => self.chart = self.chart.next(),
            KeyCode::Char('f') => self.hurried = !self.hurried,
            KeyCode::Char('s') if !self.is_stormy() => self.plan_storm(0..1),
            KeyCode::Char('x') => {
                if let Some(person) = self.people.get(self.selected) {
                    world.set(person.agent, world.var("fatigue")?, 100.0)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn draw(&self, world: &World, journal: &Journal, area: Rect, screen: &mut Buffer) {
        view::draw(self, world, journal, area, screen);
    }
}

impl Village {
    /// Whoever has lost their row of the sheet leaves, and each new row moves in.
    fn follow_cast(&mut self, world: &mut World, journal: &mut Journal) -> Result<()> {
        let program = world.program().clone();
        let mut newcomers: Vec<&str> = program.archetypes().filter(|&it| it != PARENT).collect();
        for index in (0..self.people.len()).rev() {
            let person = &mut self.people[index];
            let archetype = world.archetype(person.agent)?;
            if let Some(row) = newcomers.iter().position(|&name| name == archetype) {
                person.name = newcomers.remove(row).replace('_', " ");
                continue;
            }
            let person = self.people.remove(index);
            world.despawn(person.agent)?;
            // The next to come gets this id, and mustn't inherit the grudges against it.
            world.forget(self.names.senses.people, person.id())?;
            journal.headline(clock(world), format!("{} leaves", person.name));
        }
        for archetype in newcomers {
            let is_free = |id: &u64| self.people.iter().all(|person| person.id() != *id);
            let Some(id) = (1..=MOST_PEOPLE).find(is_free) else { break };
            let agent = world.spawn(archetype, Key(id))?;
            self.furnish(world, agent)?;
            let person = Person::new(archetype, agent, self.spot_on_green());
            journal.headline(clock(world), format!("{} moves in", person.name));
            self.people.push(person);
        }
        self.selected = self.selected.min(self.people.len().saturating_sub(1));
        Ok(())
    }

    fn weather(&mut self, world: &World, journal: &mut Journal) {
        if self.frames == self.storm.start {
            journal.headline(clock(world), "A storm breaks".into());
        } else if self.frames == self.storm.end {
            journal.headline(clock(world), "The storm passes".into());
            self.plan_storm(FRAMES_OF_CALM);
        }
    }

    fn plan_storm(&mut self, calm: Range<u32>) {
        let start = self.frames + self.rng.random_range(calm);
        self.storm = start..start + self.rng.random_range(FRAMES_OF_STORM);
    }

    fn is_stormy(&self) -> bool {
        self.storm.contains(&self.frames)
    }

    fn spot_on_green(&mut self) -> Point {
        let x = GREEN.x + self.rng.random_range(-15.0..15.0);
        Point::new(x, GREEN.y + self.rng.random_range(-4.0..4.0))
    }

    fn name_of(&self, id: u64) -> String {
        let person = self.people.iter().find(|person| person.id() == id);
        let name = person.map(|person| person.name.clone()).or_else(|| places::name_of(id));
        name.unwrap_or_else(|| "somebody".into())
    }
}

impl Person {
    fn new(archetype: &str, agent: Agent, position: Point) -> Self {
        Self {
            name: archetype.replace('_', " "),
            agent,
            position,
            waypoint: None,
            motive: String::new(),
            action: String::new(),
            doing: String::new(),
            saying: None,
            day: vec![String::new(); MARKS_A_DAY],
        }
    }

    fn id(&self) -> u64 {
        self.agent.key().0
    }

    fn initial(&self) -> String {
        self.name.chars().take(1).collect()
    }

    fn color(&self) -> Color {
        Color::Indexed(COLORS[(self.id() as usize - 1) % COLORS.len()])
    }

    fn is_in_bed(&self) -> bool {
        self.action == "lie_down"
    }

    fn is_asleep(&self) -> bool {
        self.is_in_bed() || self.action == "doze"
    }
}

fn mark_at(time: f64) -> usize {
    (time / DIAL * MARKS_A_DAY as f64) as usize % MARKS_A_DAY
}
