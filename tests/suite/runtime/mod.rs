//! The runtime, through the calls that a game makes.

mod bases;
mod bulk;
mod calls;
mod changes;
mod crowds;
mod damage;
mod explanations;
mod heirs;
mod inspection;
mod language;
mod laws;
mod layers;
mod play;
mod reload_rules;
mod reloads_under_fire;
mod together;
mod turns;
mod undo;
mod upheaval;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use temperament::{Agent, Decision, Key, Program, Seed, Value, World, compile_text};

fn program(text: &str) -> Program {
    compile_text("test.npc", text).unwrap_or_else(|errors| panic!("{errors}\n{text}"))
}

fn case(name: &str) -> String {
    std::fs::read_to_string(format!("{}/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn random(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

/// A world with one agent, of the program's first archetype, and calls by name.
#[derive(Clone)]
struct Game {
    world: World,
    agent: Agent,
}

impl Game {
    fn new(text: &str) -> Game {
        let program = program(text);
        let mut world = World::new(&program, Seed(1));
        let agent = world.spawn(program.archetypes().next().unwrap(), Key(1)).unwrap();
        Game { world, agent }
    }

    fn edit(&mut self, text: &str) -> String {
        self.world.reload(&program(text)).to_string()
    }

    fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.world.set(self.agent, self.world.var(name).unwrap(), value).unwrap();
    }

    fn get(&self, name: &str) -> Value {
        self.world.get(self.agent, self.world.var(name).unwrap()).unwrap()
    }

    fn number(&self, name: &str) -> f64 {
        self.get(name).number().unwrap()
    }

    fn emit(&mut self, name: &str) {
        self.world.emit(self.agent, self.world.event(name).unwrap()).unwrap();
    }

    /// Items with one field.
    fn see(&mut self, sense: &str, field: &str, items: &[(u64, f64)]) {
        let sense = self.world.sense(sense).unwrap();
        let fields = [self.world.field(sense, field).unwrap()];
        let items = items.iter().map(|(id, value)| (*id, [Value::Number(*value)]));
        self.world.see(self.agent, sense, &fields, items).unwrap();
    }

    fn wait(&mut self, seconds: f64) {
        self.world.advance(seconds).unwrap();
    }

    fn decide(&mut self) -> Decision {
        self.world.decide(self.agent).unwrap()
    }

    fn choice(&mut self) -> String {
        let action = self.decide().action();
        action.map_or("nothing", |action| self.world.name(action)).into()
    }
}
