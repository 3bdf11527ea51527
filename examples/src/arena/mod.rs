//! Wolves, zombies, soldiers and a player, in real time. `senses` tells the agents about the game,
//! and `actions` carries out what they choose.

mod actions;
mod bindings;
mod cast;
mod senses;
mod view;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ratatui::{buffer::Buffer, crossterm::event::KeyCode, layout::Rect};
use temperament::{Agent, Entry, Key, Point, Result, World};

use self::{
    actions::target,
    bindings::{Action, Names},
    cast::{BREEDS, Body, Breed, FIELD, LOOT, Loot, Territory},
    senses::HOME_EXIT,
};
use crate::{
    Game, Journal,
    game::FRAME,
    map::{arrow, toward},
};

const STEP: f64 = FRAME.as_secs_f64();
const RESPAWN_AFTER: f64 = 8.0;
const FRAMES_BETWEEN_LOOT: u64 = 70;
const MOST_LOOT: usize = 4;
const FIRST_LOOT_ID: u64 = 100;
const BODY_WIDTH: f64 = 1.3;

pub struct Arena {
    names: Names,
    rng: Xoshiro256PlusPlus,
    frames: u64,
    bodies: Vec<Body>,
    loot: Vec<Loot>,
    /// From, to and when.
    shots: Vec<(Point, Point, f64)>,
    selected: usize,
    autoplay: bool,
}

impl Game for Arena {
    const NAME: &str = "arena";
    const CONTRACT: &str = bindings::CONTRACT;
    const KEYS: &[(&str, &str)] = &[("←↑↓→", "move @"), ("Tab", "next creature")];
    const FRAMES: u32 = 1800;

    fn new(world: &mut World, seed: u64) -> Result<Self> {
        world.keep_events(8);
        let mut arena = Self {
            names: Names::resolve(world)?,
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
            frames: 0,
            bodies: Vec::new(),
            loot: Vec::new(),
            shots: Vec::new(),
            selected: 0,
            autoplay: false,
        };
        let breeds = BREEDS.iter().flat_map(|breed| std::iter::repeat_n(breed, breed.count));
        for (id, breed) in (1..).zip(breeds) {
            let body = arena.spawn(world, id, breed)?;
            arena.bodies.push(body);
        }
        Ok(arena)
    }

    fn autoplay(&mut self) {
        self.autoplay = true;
    }

    fn frame(&mut self, world: &mut World, journal: &mut Journal) -> Result<()> {
        for me in 0..self.bodies.len() {
            if let Some(agent) = self.bodies[me].agent {
                self.perceive(world, me, agent)?;
                self.decide(world, journal, me, agent)?;
            }
        }
        for me in 0..self.bodies.len() {
            if !self.bodies[me].is_alive() {
                self.respawn(world, journal, me)?;
                continue;
            }
            if self.bodies[me].is_player() {
                self.act_as_player(world, journal, me)?;
            } else {
                self.act(world, journal, me)?;
            }
            self.recover(me);
        }
        self.keep_apart();
        self.drop_loot();
        let now = self.now();
        self.shots.retain(|&(.., fired)| now - fired < 1.5 * STEP);
        self.frames += 1;
        world.advance(STEP)
    }

    fn names(&self) -> Vec<(Key, String, bool)> {
        let bodies = self.bodies.iter().enumerate().filter(|(_, body)| body.agent.is_some());
        bodies.map(|(index, body)| (Key(body.id), body.name(), index == self.selected)).collect()
    }

    fn press(&mut self, key: KeyCode, _: &mut World, _: &mut Journal) -> Result<()> {
        // The player comes last, and has no mind to show.
        let creatures = self.bodies.len() - 1;
        if let Some((x, y)) = arrow(key) {
            let player = &mut self.bodies[creatures];
            let at = player.position;
            player.waypoint = Some(on_field(Point::new(at.x + 2.0 * x, at.y + 2.0 * y)));
        }
        match key {
            KeyCode::Tab => self.selected = (self.selected + 1) % creatures,
            KeyCode::BackTab => self.selected = (self.selected + creatures - 1) % creatures,
            _ => {}
        }
        Ok(())
    }

    fn draw(&self, world: &World, journal: &Journal, area: Rect, screen: &mut Buffer) {
        view::draw(self, world, journal, area, screen);
    }
}

impl Arena {
    fn decide(
        &mut self,
        world: &mut World,
        journal: &mut Journal,
        me: usize,
        agent: Agent,
    ) -> Result<()> {
        let decision = world.decide(agent)?;
        let intent = decision.steps().next().and_then(|step| self.names.action(step));
        let body = &mut self.bodies[me];
        body.ticket = decision.ticket();
        if std::mem::replace(&mut body.intent, intent) == intent {
            return Ok(());
        }
        body.waypoint = None;

        let body = &self.bodies[me];
        let choice = format!("{}: {}", body.name(), self.describe(intent));
        let mut text = String::new();
        if let Some(other) = target(intent).and_then(|id| self.living(id)) {
            text += &format!(", {:.1} away", body.distance(&self.bodies[other]));
        }
        if body.home().holds(body.position) {
            text += ", at home";
        }
        let motives = world.current(agent, Entry::DEFAULT)?.map(|choice| choice.motives);
        if let Some([outer, _, ..]) = motives.as_deref() {
            text += &format!(", to {outer}");
        }
        if me == self.selected {
            journal.note(self.clock(), choice, &text);
        } else {
            journal.detail(self.clock(), choice + &text);
        }
        Ok(())
    }

    fn spawn(&mut self, world: &mut World, id: u64, breed: &'static Breed) -> Result<Body> {
        let agent = breed.archetype.map(|archetype| world.spawn(archetype, Key(id))).transpose()?;
        Ok(Body::new(id, breed, agent, self.spot_in(breed.home())))
    }

    fn respawn(&mut self, world: &mut World, journal: &mut Journal, me: usize) -> Result<()> {
        let &Body { id, breed, hurt_at, .. } = &self.bodies[me];
        // An archetype that was edited away keeps its dead waiting until it is back.
        let exists = |archetype| world.program().archetypes().any(|name| name == archetype);
        if self.now() >= hurt_at + RESPAWN_AFTER && breed.archetype.is_none_or(exists) {
            self.bodies[me] = self.spawn(world, id, breed)?;
            journal.detail(self.clock(), format!("{} returns", self.bodies[me].name()));
        }
        Ok(())
    }

    fn keep_apart(&mut self) {
        for me in 0..self.bodies.len() {
            let mut at = self.bodies[me].position;
            if !self.bodies[me].is_alive() {
                continue;
            }
            for other in self.bodies.iter().filter(|o| o.is_alive() && o.id != self.bodies[me].id) {
                let overlap = BODY_WIDTH - at.distance(other.position);
                if overlap > 0.0 {
                    at = toward(at, other.position, -overlap / 2.0);
                }
            }
            self.bodies[me].position = on_field(at);
        }
    }

    fn drop_loot(&mut self) {
        if self.frames.is_multiple_of(FRAMES_BETWEEN_LOOT) && self.loot.len() < MOST_LOOT {
            let id = FIRST_LOOT_ID + self.frames / FRAMES_BETWEEN_LOOT;
            let kind = &LOOT[self.rng.random_range(0..3u8) as usize];
            let position = self.open_spot();
            self.loot.push(Loot { id, kind, position });
        }
    }

    fn open_spot(&mut self) -> Point {
        Point::new(
            self.rng.random_range(4.0..FIELD.x - 4.0),
            self.rng.random_range(4.0..FIELD.y - 4.0),
        )
    }

    fn spot_in(&mut self, territory: &Territory) -> Point {
        // A square that fits inside the circle.
        let mut offset = || territory.radius * self.rng.random_range(-0.7..0.7);
        Point::new(territory.center.x + offset(), territory.center.y + offset())
    }

    fn living(&self, id: u64) -> Option<usize> {
        self.bodies.iter().position(|body| body.id == id && body.is_alive())
    }

    fn name_of(&self, id: u64) -> String {
        let body = self.bodies.iter().find(|body| body.id == id).map(Body::name);
        let loot = || {
            self.loot.iter().find(|loot| loot.id == id).map(|l| l.kind.of.name().replace('_', " "))
        };
        body.or_else(loot).unwrap_or_else(|| if id == HOME_EXIT { "home" } else { "loot" }.into())
    }

    fn describe(&self, intent: Option<Action>) -> String {
        let verb = intent.map_or("idle", Action::name);
        target(intent).map_or(verb.into(), |id| format!("{verb} {}", self.name_of(id)))
    }

    fn now(&self) -> f64 {
        self.frames as f64 * STEP
    }

    fn clock(&self) -> String {
        format!("{:5.1}", self.now())
    }
}

fn on_field(point: Point) -> Point {
    Point::new(point.x.clamp(0.5, FIELD.x - 0.5), point.y.clamp(0.5, FIELD.y - 0.5))
}
