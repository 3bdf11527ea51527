//! An app with a scratch assets folder, which ticks only when a test says.

use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use bevy_app::prelude::*;
use bevy_asset::{AssetLoadFailedEvent, prelude::*};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;
use bevy_temperament::prelude::*;
use bevy_time::TimePlugin;

use crate::console::Console;

pub const WOLF: &str = "\
input health: 0..100 = 100
event bitten
action flee, wander
archetype Wolf {
  tank fear { leak 2 per s }
  rain {
    | event  | fear |
    | bitten |  70% |
  }
  motive flee { when fear > 50 or health < 20 }
  decide first { flee, fallback wander }
}
";

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Turn;

pub struct Game {
    pub app: App,
    folder: tempfile::TempDir,
}

/// Shared by all tests, so each looks for names of its own.
static LOG: Mutex<Vec<String>> = Mutex::new(Vec::new());

pub fn logged(words: &str) -> Vec<String> {
    LOG.lock().unwrap().iter().filter(|line| line.contains(words)).cloned().collect()
}

impl Game {
    pub fn new(files: &[(&str, &str)]) -> Game {
        Game::with(TemperamentPlugin::new(Turn), files)
    }

    pub fn with(plugin: TemperamentPlugin, files: &[(&str, &str)]) -> Game {
        _ = tracing::subscriber::set_global_default(Console(|line| LOG.lock().unwrap().push(line)));
        let mut game = Game { app: App::new(), folder: tempfile::tempdir().unwrap() };
        files.iter().for_each(|(name, text)| game.write(name, text));
        let assets = AssetPlugin {
            file_path: game.path("").to_str().unwrap().into(),
            watch_for_changes_override: Some(true),
            ..AssetPlugin::default()
        };
        game.app.add_plugins((TaskPoolPlugin::default(), TimePlugin, assets, plugin));
        game.app.insert_resource(Pace::Step(0.0));
        game
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join("assets").join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn load(&self, name: &'static str) -> Handle<Behavior> {
        self.app.world().resource::<AssetServer>().load(name)
    }

    /// Waits for the program's world.
    pub fn loaded(&mut self, name: &'static str) -> Handle<Behavior> {
        let behavior = self.load(name);
        self.until(name, |game| game.worlds().get(&behavior).is_some());
        behavior
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app.world_mut().spawn(bundle).id()
    }

    /// A `Wolf` that has had its first tick.
    pub fn wolf(&mut self, name: &'static str) -> Entity {
        let npc = Npc::new(self.loaded(name), "Wolf");
        let wolf = self.spawn(npc);
        self.tick();
        wolf
    }

    pub fn send(&mut self, message: impl Message) {
        self.app.world_mut().write_message(message);
    }

    pub fn heard<M: Message>(&mut self) -> Vec<M> {
        self.app.world_mut().resource_mut::<Messages<M>>().drain().collect()
    }

    pub fn tick(&mut self) {
        self.app.world_mut().run_schedule(Turn);
    }

    pub fn worlds(&self) -> &Worlds {
        self.app.world().resource()
    }

    pub fn inputs(&mut self, entity: Entity) -> Mut<'_, Inputs> {
        self.app.world_mut().get_mut(entity).unwrap()
    }

    pub fn senses(&mut self, entity: Entity) -> Mut<'_, Senses> {
        self.app.world_mut().get_mut(entity).unwrap()
    }

    pub fn choices(&self, entity: Entity) -> &Choices {
        self.app.world().get(entity).unwrap()
    }

    pub fn action(&self, entity: Entity) -> Option<&str> {
        self.choices(entity).main().action()
    }

    pub fn number(&self, entity: Entity, name: &str) -> f64 {
        let (world, agent) = self.worlds().agent(entity).unwrap();
        world.get(agent, world.var(name).unwrap()).unwrap().number().unwrap()
    }

    /// Runs frames until something holds. Only a failing test reaches the time limit.
    pub fn until(&mut self, what: &str, mut holds: impl FnMut(&mut Game) -> bool) {
        let start = Instant::now();
        while !holds(self) {
            assert!(start.elapsed().as_secs() < 60, "no {what}; the log: {:#?}", logged(""));
            std::thread::sleep(Duration::from_millis(10));
            self.app.update();
        }
    }

    /// Runs frames for long enough that both watchers would have acted on an edit.
    pub fn linger(&mut self, mut each_frame: impl FnMut(&mut Game)) {
        let start = Instant::now();
        self.until("end", |game| {
            each_frame(game);
            start.elapsed().as_millis() > 1200
        });
    }

    pub fn until_failure(&mut self, words: &str) {
        self.until(words, |game| {
            let failures = game.heard::<AssetLoadFailedEvent<Behavior>>();
            failures.iter().any(|failure| failure.error.to_string().contains(words))
        });
    }

    pub fn until_broken(&mut self) -> NotReloaded {
        let mut heard = Vec::new();
        self.until("broken edit", |game| {
            heard = game.heard();
            !heard.is_empty()
        });
        heard.remove(0)
    }

    pub fn until_action(&mut self, entity: Entity, action: &str) {
        self.until(action, |game| {
            game.tick();
            game.action(entity) == Some(action)
        });
    }
}
