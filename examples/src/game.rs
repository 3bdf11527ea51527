//! What a game is, and the loop body that all three share.

use std::{error::Error, path::Path, time::Duration};

use ratatui::{buffer::Buffer, crossterm::event::KeyCode, layout::Rect};
use temperament::{Key, Recorder, Report, Result, Seed, Source, World};

use crate::Journal;

pub(crate) const FRAME: Duration = Duration::from_millis(100);
const RECORDING_BYTES: usize = 16 << 20;

pub type Failure = Box<dyn Error>;

pub trait Game: Sized {
    /// Names the binary, and its file in `behaviors/`.
    const NAME: &str;
    /// What it relies on in that file.
    const CONTRACT: &str;
    /// Each key, and what it does.
    const KEYS: &[(&str, &str)];
    /// The most frames that it plays with no terminal.
    const FRAMES: u32;

    fn new(world: &mut World, seed: u64) -> Result<Self>;
    /// Hands the player's part to a script.
    fn autoplay(&mut self) {}
    fn frame(&mut self, world: &mut World, journal: &mut Journal) -> Result<()>;
    fn is_over(&self) -> bool {
        false
    }
    /// Each agent's name, and whether the player has picked it.
    fn names(&self) -> Vec<(Key, String, bool)> {
        Vec::new()
    }
    fn press(&mut self, key: KeyCode, world: &mut World, journal: &mut Journal) -> Result<()>;
    fn draw(&self, world: &World, journal: &Journal, area: Rect, screen: &mut Buffer);
}

/// A game, its agents, and the files that they follow.
pub struct Session<G> {
    pub game: G,
    pub world: World,
    pub source: Source,
    pub journal: Journal,
    /// Keeps the last stretch of the game, for `temperament replay`.
    pub recorder: Recorder,
    /// The agent that the inspector was last told of.
    picked: Option<Key>,
}

impl<G: Game> Session<G> {
    pub fn new(source: Source, seed: u64) -> Result<Self> {
        let mut world = World::new(source.program(), Seed(seed));
        let recorder = Recorder::buffered(&mut world, RECORDING_BYTES);
        let game = G::new(&mut world, seed)?;
        Ok(Self { game, world, source, journal: Journal::default(), recorder, picked: None })
    }

    /// Swaps in an edit, if the watcher has compiled one. It never waits.
    pub fn take_edit(&mut self) -> Option<Report> {
        if let Some(inspector) = self.source.inspector() {
            for (key, name, is_picked) in self.game.names() {
                inspector.name(key, &name);
                if is_picked && self.picked.replace(key).is_some_and(|before| before != key) {
                    inspector.select(key);
                }
            }
        }
        self.source.apply(&mut self.world)
    }

    /// Whether the inspector wants the game to stand still.
    pub fn is_held(&mut self) -> bool {
        self.source.inspector().is_some_and(|inspector| inspector.is_paused())
    }

    pub fn frame(&mut self) -> std::result::Result<(), Failure> {
        let played = self.game.frame(&mut self.world, &mut self.journal);
        // The game matters more than its recording. A later save says why that ended.
        _ = self.recorder.record(&mut self.world);
        Ok(played?)
    }

    /// Writes the last stretch, and goes on recording.
    pub fn save_recording(&mut self, file: &Path) -> std::result::Result<(), Failure> {
        let saved = self.recorder.save(&mut self.world, file);
        Ok(saved
            .map_err(|error| format!("can't save a recording to {}: {error}", file.display()))?)
    }
}
