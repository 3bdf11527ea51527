//! What a game and `temperament inspect` say to each other: JSON lines over a loopback socket, which
//! the command finds by the card that the game leaves in the user's own folder.

use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use temperament_calls::{Call, Id};
use temperament_runtime::{Agent, Entry, World, text};

/// Both sides must have the same.
pub const VERSION: u32 = 1;
pub const MOST_FOLLOWED: usize = 16;
pub const MOST_REQUEST_BYTES: u64 = 64 << 10;
/// A recording's longest line, with every character escaped.
pub const MOST_NEWS_BYTES: u64 = 40 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Card {
    pub version: u32,
    pub port: u16,
    pub token: String,
    /// The program's root, from the top of the disk.
    pub file: PathBuf,
    pub read_only: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// The first.
    Token(String),
    /// Whom to follow, each with the motives at which to pause.
    Follow(Vec<(Id, Vec<String>)>),
    Pause(bool),
    /// A `set` or an `emit`.
    Call(Call),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum News {
    /// The first, and a sign of life when there is nothing else to say.
    Hello,
    /// Some of the agents. The last part has the game's status.
    Crowd {
        rows: Vec<Row>,
        status: Option<Status>,
    },
    /// More of a followed agent's own recording. `clock` comes with its beginning.
    Calls {
        agent: Id,
        clock: Option<f64>,
        lines: String,
    },
    Report {
        is_loaded: bool,
        text: String,
    },
    Refused(String),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Status {
    /// Why it is, if it is.
    pub paused: Option<String>,
    /// The agent that the game picked last, and how many times it has picked one.
    pub selected: Option<(String, u64)>,
    pub time: f64,
}

/// An agent, and what its default entry has chosen. A key is text, since a page can't count to 2^64.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row {
    pub key: String,
    pub name: Option<String>,
    pub archetype: String,
    pub action: String,
    pub choice: String,
    pub age: Option<f64>,
}

impl Row {
    pub fn of(world: &World, agent: Agent, name: Option<String>) -> Row {
        let choice = world.current(agent, Entry::DEFAULT).ok().flatten();
        let steps = || choice.iter().flat_map(|it| it.steps());
        let actions = steps().map(|step| world.name(step.action).to_owned());
        let calls = steps().map(|step| {
            let words =
                step.args.iter().map(|it| text::value(*it, text::brief, |it| world.name(it)));
            text::call(world.name(step.action), words)
        });

        Row {
            key: agent.key().0.to_string(),
            name,
            archetype: world.archetype(agent).unwrap_or_default().into(),
            action: text::sequence(actions),
            choice: text::sequence(calls),
            age: choice.as_ref().map(|it| it.age),
        }
    }
}

/// Where games leave their cards.
pub fn folder() -> io::Result<PathBuf> {
    let home = || Some(std::env::home_dir()?.join(".temperament").join("games"));
    (std::env::var_os("TEMPERAMENT_GAMES").map(PathBuf::from).or_else(home)).ok_or_else(|| {
        io::Error::other("there is no home folder; set TEMPERAMENT_GAMES to a folder of your own")
    })
}

pub fn new_token() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|cause| io::Error::other(cause.to_string()))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// It takes as long wherever they differ.
pub fn is_token(given: &str, token: &str) -> bool {
    let differences = given.bytes().zip(token.bytes()).fold(0, |all, (a, b)| all | (a ^ b));
    given.len() == token.len() && differences == 0
}

pub fn send(mut out: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    out.write_all(&line)
}

pub fn receive<T: DeserializeOwned>(from: &mut impl BufRead, most: u64) -> io::Result<T> {
    let mut line = Vec::new();
    from.take(most).read_until(b'\n', &mut line)?;
    Ok(serde_json::from_slice(&line)?)
}
