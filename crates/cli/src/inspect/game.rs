//! Finds the game, and keeps what it last said.

use std::collections::BTreeMap;
use std::io::{self, BufReader};
use std::net::{Ipv4Addr, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde::Serialize;
use temperament::Program;
use temperament::calls::Id;
use temperament::inspector::wire::{self, Card, News, Request, Row, Status};

use super::history::History;
use super::lock;
use crate::Error;
use crate::output::notice;

const SEARCH_INTERVAL: Duration = Duration::from_millis(300);
/// A game that is stopped in a debugger is attached again when it goes on.
const SILENCE: Duration = Duration::from_secs(15);
const GREETING: Duration = Duration::from_secs(3);
/// With no page for this long, the game is let go on.
const ABANDONED: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Game {
    /// Once it is known, only a game that runs this file is attached.
    pub file: Option<PathBuf>,
    pub stream: Option<TcpStream>,
    pub is_read_only: bool,
    /// How many have been attached.
    pub count: u64,
    pub rows: Vec<Row>,
    pub status: Status,
    /// Each with the motives at which to pause.
    pub followed: BTreeMap<Id, Vec<String>>,
    pub histories: BTreeMap<Id, History>,
    pub notice: Option<Notice>,
    /// When a page last asked.
    pub asked: Option<Instant>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Notice {
    number: u64,
    is_good: bool,
    text: String,
}

impl Game {
    pub fn send(&self, request: &Request) -> Result<(), Error> {
        let stream = self.stream.as_ref().ok_or_else(|| Error::new("no game is attached"))?;
        wire::send(stream, request)
            .map_err(|cause| Error::new(format!("can't reach the game: {cause}")))
    }

    /// If there is no game, the next one is told.
    pub fn send_followed(&mut self) {
        self.histories.retain(|key, _| self.followed.contains_key(key));
        let _ = self.send(&Request::Follow(self.followed.clone().into_iter().collect()));
    }

    fn announce(&mut self, is_good: bool, text: String) {
        let number = self.notice.as_ref().map_or(0, |it| it.number + 1);
        self.notice = Some(Notice { number, is_good, text });
    }

    fn hear(&mut self, news: News, rows: &mut Vec<Row>, nothing: &Program) {
        match news {
            News::Hello => {}
            News::Crowd { rows: more, status } => {
                rows.extend(more);
                if let Some(status) = status {
                    self.rows = std::mem::take(rows);
                    self.status = status;
                }
            }
            News::Calls { agent, clock, lines } => {
                if let Some(clock) = clock.filter(|_| self.followed.contains_key(&agent)) {
                    self.histories.insert(agent, History::new(nothing, clock));
                }
                self.histories.get_mut(&agent).into_iter().for_each(|it| it.extend(&lines));
            }
            News::Report { is_loaded, text } => self.announce(is_loaded, text),
            News::Refused(cause) => self.announce(false, format!("The game refused: {cause}")),
        }
        if self.asked.take_if(|then| then.elapsed() > ABANDONED).is_some() {
            self.followed.values_mut().for_each(Vec::clear);
            self.send_followed();
            let _ = self.status.paused.as_ref().map(|_| self.send(&Request::Pause(false)));
        }
    }
}

/// Attaches to the newest game, and again whenever that ends.
pub fn follow(game: &Mutex<Game>, folder: &Path, nothing: &Program) -> ! {
    let mut complaints = Vec::new();
    loop {
        for (path, card) in cards(folder) {
            let real = card.file.canonicalize().unwrap_or_else(|_| card.file.clone());
            if lock(game).file.as_ref().is_some_and(|file| *file != real) {
                continue;
            }
            let cause = match connect(&card) {
                Ok(reader) => {
                    notice(format_args!("Attached to the game that runs `{}`.", real.display()));
                    let _ = listen(game, reader, (real, card.read_only), nothing);
                    let mut game = lock(game);
                    game.stream = None;
                    game.status.paused = None;
                    notice("The game has gone. Waiting for it to start again.");
                    break;
                }
                // Its game crashed.
                Err(cause) if cause.kind() == io::ErrorKind::ConnectionRefused => {
                    let _ = fs::remove_file(path);
                    continue;
                }
                Err(cause) if cause.kind() == io::ErrorKind::Unsupported => {
                    "it was built with another release"
                }
                Err(_) => "it doesn't answer, or another inspector is attached to it",
            };
            if !complaints.contains(&path) {
                notice(format_args!(
                    "Can't attach to the game that runs `{}`: {cause}.",
                    real.display()
                ));
                complaints.push(path);
            }
        }
        thread::sleep(SEARCH_INTERVAL);
    }
}

/// The newest first.
fn cards(folder: &Path) -> Vec<(PathBuf, Card)> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
    paths.sort_by_cached_key(|path| {
        std::cmp::Reverse(fs::metadata(path).and_then(|it| it.modified()).ok())
    });
    let read = |path: &Path| {
        wire::receive(
            &mut BufReader::new(temperament::disk::open(path).ok()?),
            wire::MOST_REQUEST_BYTES,
        )
        .ok()
    };
    paths.into_iter().filter_map(|path| read(&path).map(|card| (path, card))).collect()
}

fn connect(card: &Card) -> io::Result<BufReader<TcpStream>> {
    let stream = TcpStream::connect_timeout(&(Ipv4Addr::LOCALHOST, card.port).into(), GREETING)?;
    if card.version != wire::VERSION {
        return Err(io::ErrorKind::Unsupported.into());
    }
    stream.set_read_timeout(Some(GREETING))?;
    stream.set_write_timeout(Some(GREETING))?;
    stream.set_nodelay(true)?;
    wire::send(&stream, &Request::Token(card.token.clone()))?;
    let mut reader = BufReader::new(stream);
    let _: News = wire::receive(&mut reader, 128)?;
    reader.get_ref().set_read_timeout(Some(SILENCE))?;
    Ok(reader)
}

fn listen(
    game: &Mutex<Game>,
    mut reader: BufReader<TcpStream>,
    (file, is_read_only): (PathBuf, bool),
    nothing: &Program,
) -> io::Result<()> {
    {
        let game = &mut *lock(game);
        let notice = game.notice.take().map(|it| Notice {
            number: it.number + 1,
            is_good: true,
            text: "The game has started again.".into(),
        });
        *game = Game {
            file: Some(file),
            stream: Some(reader.get_ref().try_clone()?),
            is_read_only,
            count: game.count + 1,
            followed: std::mem::take(&mut game.followed),
            asked: game.asked,
            notice,
            ..Game::default()
        };
        game.send_followed();
    }
    let mut rows = Vec::new();
    loop {
        let news = wire::receive(&mut reader, wire::MOST_NEWS_BYTES)?;
        lock(game).hear(news, &mut rows, nothing);
    }
}
