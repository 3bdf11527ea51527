//! A game with one wolf that has something to lose: a mood, a hold and a cooldown.

use std::fs;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use temperament::watch::Watcher;
use temperament::{Agent, Entry, Key, Report, Seed, Source, Ticket, World};
use tempfile::TempDir;

/// Reached only by a test that fails, so it can allow for a very busy machine.
const TIMEOUT: Duration = Duration::from_secs(60);

pub const ROOT: &str = "game/root.npc";
pub const WORDS: &str = "game/words.npc";
pub const WOLF: &str = "game/pack/wolf.npc";

/// A good text for one of the three files. The wolf's `version` is the sum of theirs.
pub fn text(file: &str, version: u32) -> String {
    match file {
        ROOT => format!("import \"words.npc\"\nimport \"pack/\"\nconst in_root = {version}\n"),
        WORDS => format!(
            "input ready: bool\ninput tired: bool\nevent bitten\naction howl, sleep, wander\n\
             const in_words = {version}\n"
        ),
        _ => format!(
            "archetype Wolf {{
               let version = in_root + in_words + {version}
               tank fear {{ leak 1 per s }}
               rain {{
                 | event  | fear |
                 | bitten |  70% |
               }}
               motive howl {{ when ready, cooldown 100s }}
               motive sleep {{ when tired, hold 50s }}
               decide first {{ howl, sleep, fallback wander }}
             }}\n"
        ),
    }
}

/// Writes the three files under `folder`.
pub fn write_files(folder: &Path, version_of_each: u32) {
    fs::create_dir_all(folder.join("game/pack")).unwrap();
    for file in [ROOT, WORDS, WOLF] {
        fs::write(folder.join(file), text(file, version_of_each)).unwrap();
    }
}

/// The system's events with no polling to help them, and polling alone.
pub fn watchers() -> [Watcher; 2] {
    [Watcher::system_with_heartbeat(TIMEOUT * 10), Watcher::polling(Duration::from_millis(25))]
}

pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < TIMEOUT, "timed out waiting for {what}");
        sleep(Duration::from_millis(2));
    }
}

pub struct Game {
    pub source: Source,
    pub world: World,
    pub wolf: Agent,
    asleep: Option<Ticket>,
    pub folder: TempDir,
}

impl Game {
    pub fn watched_by(watcher: Watcher) -> Game {
        Game::start(|_| {}, |root| Source::load(root).unwrap().watched_by(watcher).unwrap())
    }

    /// Ten seconds after the wolf was bitten, howled and fell asleep.
    pub fn start(rearrange: impl FnOnce(&Path), open: impl FnOnce(PathBuf) -> Source) -> Game {
        let folder = tempfile::tempdir().unwrap();
        write_files(folder.path(), 0);
        rearrange(folder.path());
        let source = open(folder.path().join(ROOT));
        let mut world = World::new(source.program(), Seed(1));
        let wolf = world.spawn("Wolf", Key(1)).unwrap();
        let (ready, tired) = (world.var("ready").unwrap(), world.var("tired").unwrap());
        world.emit(wolf, world.event("bitten").unwrap()).unwrap();
        world.set(wolf, ready, true).unwrap();
        world.set(wolf, tired, true).unwrap();
        world.decide(wolf).unwrap();
        world.finish_in(wolf, Entry::DEFAULT).unwrap();
        let asleep = world.decide(wolf).unwrap().ticket();
        world.set(wolf, tired, false).unwrap();
        world.advance(10.0).unwrap();
        let game = Game { source, world, wolf, asleep, folder };
        game.assert_nothing_lost();
        game
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    pub fn write(&self, file: &str, text: impl AsRef<[u8]>) {
        fs::write(self.path(file), text).unwrap();
    }

    pub fn number(&self, name: &str) -> f64 {
        self.world.get(self.wolf, self.world.var(name).unwrap()).unwrap().number().unwrap()
    }

    /// One frame, in which no game time passes.
    pub fn tick(&mut self) -> Option<Report> {
        let report = self.source.apply(&mut self.world);
        assert_eq!(self.world.decide(self.wolf).unwrap().ticket(), self.asleep, "{report:?}");
        report
    }

    pub fn next_report(&mut self) -> Report {
        let mut report = None;
        eventually("a report", || {
            report = self.tick();
            report.is_some()
        });
        self.assert_nothing_lost();
        report.unwrap()
    }

    /// Also asserts that no error is reported on the way.
    pub fn await_version(&mut self, version: u32) {
        while self.number("version") != f64::from(version) {
            let report = self.next_report();
            assert!(report.is_loaded(), "{report}");
        }
    }

    /// A slow machine can make this pass wrongly, but never fail.
    pub fn assert_quiet(&mut self) {
        sleep(Duration::from_millis(150));
        let report = self.tick();
        assert!(report.is_none(), "{report:?}");
    }

    pub fn assert_nothing_lost(&self) {
        assert_eq!(self.number("fear"), 70.0 - 10.0);
        let mut future = self.world.clone();
        // The hold ends 50 s after it began, and the cooldown 100 s after.
        let ahead = [(39.5, "sleep"), (0.5, "wander"), (49.5, "wander"), (0.5, "howl")];
        for (seconds, expected) in ahead {
            future.advance(seconds).unwrap();
            let action = future.decide(self.wolf).unwrap().action().unwrap();
            assert_eq!(future.name(action), expected);
        }
    }
}
