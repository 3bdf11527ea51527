//! A game for the shipped behaviours, with a death, a birth, an edit and its undoing.
//!
//! All that happens follows from the frame and the agent's key, so a world that is loaded in
//! mid-game can be played on.

use crate::{Result, here};
use std::fmt::Write;
use std::ops::Range;
use std::path::Path;
use temperament::{
    Agent, Decision, Decisions, Entry, Key, MemoryFiles, Point, Program, Recorder, Seed, Value,
    World,
};

pub const FRAMES: u64 = 100;
pub const EDITED: Range<u64> = 30..60;
/// The saves were made before this frame, with the edit in force.
pub const SAVED_AT: u64 = 45;
/// The guard that was also saved alone.
pub const STREAMED: Key = Key(1);

/// Those that the program has are spawned, with keys from 1.
const CAST: &str = "Guard SleepyGuard Guard PackWolf PackWolf GraveZombie CautiousSoldier \
    RecklessSoldier Smith EarlyBird Reveller Stoker Brute Coward Healer Soldier Reckless Wolf Jackal \
    Shaman Kobold Sentry Hothead";
/// The edit: two tanks, a memory, an input, a sense, a motive, a variant and an archetype.
const RENAMED: [(&str, &str); 8] = [
    ("suspicion", "doubt"),
    ("thirst", "craving"),
    ("escapes", "slips"),
    ("mana", "magic"),
    ("exits", "doors"),
    ("challenge", "query"),
    ("must_be_rats", "must_be_cats"),
    ("Brute", "Ogre"),
];
const INPUTS: &str = "position noise_position health ammo mana equipment at_home place";
const SENSES: [(&str, u64, &str); 6] = [
    ("enemies", 3, "position distance health visibility in_my_territory is_player"),
    ("allies", 2, "position distance health is_healer"),
    ("items", 2, "distance kind rarity"),
    ("exits", 1, "distance"),
    ("spots", 4, "position"),
    ("skills", 2, "reach power cost heals"),
];
const EVENTS: &str = "heard_noise wounded spotted rocket_hit seen_weak_target seen_friendly_npc";

pub struct Game {
    pub world: World,
    original: Program,
    edited: Program,
    /// Knows the original's names, whatever has been reloaded since.
    names: World,
}

/// Dice of the game's own, so that no library's next version can change them.
struct Dice(u64);

impl Game {
    pub fn from_source(root: &str) -> Result<Game> {
        let (mut original, mut edited) = (MemoryFiles::new(), MemoryFiles::new());
        for file in std::fs::read_dir(here("behaviors"))? {
            let file = file?;
            let text = std::fs::read_to_string(file.path())?;
            edited.insert(file.file_name(), edit(&text));
            original.insert(file.file_name(), text);
        }
        Game::new(original.compile(root).program?, edited.compile(root).program?)
    }

    pub fn from_ir(ron: &str) -> Result<Game> {
        Game::new(Program::from_ron(ron)?, Program::from_ron(&edit(ron))?)
    }

    fn new(original: Program, edited: Program) -> Result<Game> {
        let names = World::new(&original, Seed(0));
        let mut world = World::new(&original, Seed(11));
        for (key, archetype) in (1..).zip(CAST.split_whitespace()) {
            if original.archetypes().any(|name| name == archetype) {
                world.spawn(archetype, Key(key))?;
            }
        }
        Ok(Game { world, original, edited, names })
    }

    /// Starts again as a game does that is about to load a save made at [`SAVED_AT`].
    pub fn restart(&mut self) {
        self.world = World::new(&self.edited, Seed(0));
    }

    /// The text of each frame: the choices that changed, and a hash of every score and tank.
    pub fn play(&mut self, frames: Range<u64>) -> Result<Vec<String>> {
        frames.map(|frame| self.frame(frame)).collect()
    }

    fn frame(&mut self, frame: u64) -> Result<String> {
        let world = &mut self.world;
        match frame {
            8 => world.despawn(world.agent(Key(3))?)?,
            12 => world.despawn(world.agent(Key(2))?)?,
            16 => _ = world.spawn("SleepyGuard", Key(102))?,
            // It takes the index that was free when the saves were made.
            50 => _ = world.spawn("Guard", Key(103))?,
            _ if frame == EDITED.start => _ = world.reload(&self.edited),
            _ if frame == EDITED.end => _ = world.reload(&self.original),
            _ => {}
        }
        let mut agents: Vec<Agent> = world.agents().collect();
        agents.sort();
        for agent in &agents {
            self.perceive(frame, *agent)?;
        }
        // Villagers live by the hour, and the others by the second.
        self.world.advance(if frame % 25 == 24 { 9000.0 } else { 0.5 })?;

        let (mut text, mut hash) = (String::new(), Dice(0));
        for decision in self.decide(frame, &agents)? {
            let agent = decision.agent();
            hash.stir(decision.score().to_bits());
            let steps = steps(&self.world, &decision);
            steps.bytes().for_each(|byte| hash.stir(byte.into()));
            let ticket = decision.ticket().map_or(0, |ticket| ticket.0);
            if decision.changed() || !decision.ended().is_empty() {
                let ended: Vec<u64> = decision.ended().iter().map(|ticket| ticket.0).collect();
                let (key, index) = (agent.key().0, agent.index());
                writeln!(text, "{frame}: {key}@{index} #{ticket} {steps} ended {ended:?}")?;
            }
            match (decision.ticket(), Dice::of(frame, agent, ticket).below(16)) {
                (Some(ticket), 0) => _ = self.world.finish(agent, ticket)?,
                (Some(ticket), 1) => _ = self.world.fail(agent, ticket)?,
                _ => {}
            }
        }
        for agent in agents {
            self.world.tanks(agent)?.iter().for_each(|tank| hash.stir(tank.level.to_bits()));
        }
        writeln!(text, "{frame}: bits {:016x}", hash.0)?;
        Ok(text)
    }

    fn perceive(&mut self, frame: u64, agent: Agent) -> Result<()> {
        let Game { world, names, .. } = self;
        let mut dice = Dice::of(frame, agent, u64::MAX);
        for name in INPUTS.split(' ') {
            if let (Ok(input), 0) = (names.var(name), dice.below(6)) {
                world.set(agent, input, dice.value(name, names)?)?;
            }
        }
        for (sense, most, fields) in SENSES {
            if frame > 0 && dice.below(8) > 0 {
                continue;
            }
            let sense = names.sense(sense)?;
            let handles = fields.split(' ').map(|name| names.field(sense, name));
            let handles = handles.collect::<temperament::Result<Vec<_>>>()?;
            let mut items = Vec::new();
            for id in (1..=most).rev() {
                let row = fields.split(' ').map(|name| dice.value(name, names));
                let row = row.collect::<Result<Vec<_>>>()?;
                items.extend((dice.below(2) == 0).then_some((id, row)));
            }
            world.see(agent, sense, &handles, items)?;
        }
        for name in EVENTS.split(' ') {
            if let (Ok(event), 0) = (names.event(name), dice.below(25)) {
                world.emit_amount(agent, event, dice.below(40) as f64)?;
            }
        }
        Ok(())
    }

    /// By each of the four routes in turn.
    fn decide(&mut self, frame: u64, agents: &[Agent]) -> Result<Vec<Decision>> {
        let world = &mut self.world;
        let (mut decisions, mut all) = (Vec::new(), Decisions::default());
        if frame.is_multiple_of(4) {
            world.decide_all(Entry::DEFAULT, &mut all)?;
            decisions.extend(all.iter().map(Decision::from));
            decisions.sort_by_key(Decision::agent);
        }
        for &agent in agents {
            match frame % 4 {
                0 => {}
                1 => decisions.push(world.decide(agent)?),
                2 => decisions.push(world.commit(world.evaluate(agent, Entry::DEFAULT)?)?),
                _ => {
                    let mut search = world.search(agent, Entry::DEFAULT)?;
                    while !search.run(3)? {}
                    decisions.push(world.commit(search.best()?)?);
                }
            }
            if world.archetype(agent)?.ends_with("Guard") {
                decisions.push(world.decide_in(agent, world.entry("speech")?)?);
            }
        }
        Ok(decisions)
    }
}

/// Records the guards' game, with both reloads, a load that goes back, and an agent that returns.
pub fn record(path: &Path) -> Result<()> {
    let mut game = Game::from_source("guard.npc")?;
    game.play(0..5)?;
    let mut recorder = Recorder::to_file(&mut game.world, path)?;
    game.play(5..SAVED_AT)?;
    let save = game.world.save();
    game.play(SAVED_AT..SAVED_AT + 8)?;
    recorder.record(&mut game.world)?;
    game.world.load(&save)?;
    let guard = game.world.agent(STREAMED)?;
    let alone = game.world.save_agent(guard)?;
    game.world.despawn(guard)?;
    game.world.load_agent(&alone)?;
    game.play(SAVED_AT..EDITED.end + 10)?;
    Ok(recorder.stop(&mut game.world)?)
}

fn edit(text: &str) -> String {
    RENAMED.iter().fold(text.to_string(), |text, (old, new)| text.replace(old, new))
}

pub fn steps(world: &World, decision: &Decision) -> String {
    let argument = |value: &Value| match *value {
        Value::Item(id) => id.to_string(),
        Value::Variant(variant) => world.name(variant).to_string(),
        Value::Point(Point { x, y, z }) => format!("[{x} {y} {z}]"),
        Value::Number(number) => number.to_string(),
        Value::Bool(truth) => truth.to_string(),
        _ => "?".to_string(),
    };
    let steps = decision.steps().map(|step| {
        let arguments: Vec<String> = step.args.iter().map(argument).collect();
        format!("{}({})", world.name(step.action), arguments.join(", "))
    });
    steps.collect::<Vec<_>>().join(" then ")
}

impl Dice {
    fn of(frame: u64, agent: Agent, salt: u64) -> Dice {
        let mut dice = Dice(frame);
        [0, agent.key().0, salt].into_iter().for_each(|word| dice.stir(word));
        dice
    }

    fn stir(&mut self, word: u64) {
        let product = u128::from(self.0 ^ word ^ 0x5555_5555) * 0x9E37_79B9_7F4A_7C15;
        self.0 = (product >> 64) as u64 ^ product as u64;
    }

    fn below(&mut self, count: u64) -> u64 {
        self.stir(count);
        (self.0 >> 20) % count
    }

    fn value(&mut self, name: &str, names: &World) -> Result<Value> {
        let roll = self.below(1000);
        let variant = |of: [&str; 4]| names.variant(of[roll as usize % 4]);
        Ok(match name {
            "position" | "noise_position" => {
                Point::new((roll % 10) as f64 / 2.0, (roll / 100) as f64 / 2.0).into()
            }
            "at_home" | "in_my_territory" | "is_player" | "is_healer" | "heals" => {
                (roll < 400).into()
            }
            "place" => variant(["road", "home", "forge", "tavern"])?.into(),
            "kind" => variant(["treasure", "weapon", "medical_kit", "ammunition"])?.into(),
            "visibility" => (roll as f64 / 800.0).into(),
            "health" | "mana" | "power" => (roll as f64 / 7.0).into(),
            _ => (roll as f64 / 30.0).into(),
        })
    }
}
