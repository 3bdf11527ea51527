//! What the page may ask. Its side is `tools/src/html/web/inspector/types.d.ts`.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value as Json, json};
use temperament::calls::{self, Call, Id, Number};
use temperament::inspector::wire::{MOST_FOLLOWED, Request, Row};
use temperament::snapshot::Snapshot;
use temperament::{Key, Program, disk};
use temperament_tools::correct::{self, Rewrite, Wish};
use temperament_tools::replay::Recording;
use temperament_tools::script::Runner;
use temperament_tools::{html, quantity_in};

use super::game::Game;
use super::lock;
use crate::project::{RecordingFile, rewrite_all};
use crate::{Error, words};

const PACE: Duration = Duration::from_millis(250);
const MOST_ROWS: usize = 200;
/// How many recordings, proposals and edits are kept for the pages.
const MOST_SEEN: usize = 12;
const MOST_UNDONE: usize = 50;

#[derive(Default)]
pub struct Server {
    pub game: Mutex<Game>,
    /// In place of a game.
    pub recording: Option<(PathBuf, Program)>,
    pub is_read_only: bool,
    pub seen: Mutex<VecDeque<Seen>>,
    pub edits: Mutex<VecDeque<Vec<Rewrite>>>,
}

/// What a page was given, which it may refer to long after the game has gone on.
pub struct Seen {
    page: String,
    drawn: u64,
    recording: Arc<Vec<u8>>,
    proposal: Option<Vec<Rewrite>>,
}

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "snake_case", rename_all_fields = "camelCase")]
enum Ask {
    Crowd {
        search: String,
        sort: String,
        descending: bool,
    },
    Agent {
        page: String,
        drawn: u64,
        key: Id,
    },
    /// `null` stops following.
    Follow {
        key: Id,
        pauses_at: Option<Vec<String>>,
    },
    Pause {
        on: bool,
    },
    Set {
        key: Id,
        name: String,
        value: String,
    },
    Emit {
        key: Id,
        event: String,
        amount: String,
    },
    Listings {},
    Edit {
        file: String,
        version: String,
        offset: u32,
        text: String,
    },
    Undo {},
    Propose {
        page: String,
        drawn: u64,
        wish: Wish,
    },
    Accept {
        page: String,
    },
}

impl Server {
    pub fn answer(&self, body: &[u8]) -> Json {
        let ask = serde_json::from_slice(body).map_err(|cause| Error::new(cause.to_string()));
        match ask.and_then(|ask| self.carry_out(ask)) {
            Ok(result) => json!({ "result": result }),
            Err(error) => json!({ "error": error.to_string() }),
        }
    }

    fn is_read_only(&self) -> bool {
        self.is_read_only || lock(&self.game).is_read_only
    }

    fn carry_out(&self, ask: Ask) -> Result<Json, Error> {
        let only_looks = match &ask {
            Ask::Follow { pauses_at, .. } => pauses_at.as_ref().is_none_or(Vec::is_empty),
            ask => matches!(ask, Ask::Crowd { .. } | Ask::Agent { .. } | Ask::Listings {}),
        };
        if !only_looks && self.is_read_only() {
            return Err(Error::new("the inspector is read-only"));
        }
        let files = Snapshot::default();
        match ask {
            Ask::Crowd { search, sort, descending } => {
                return Ok(self.crowd(&search, &sort, descending));
            }
            Ask::Agent { page, drawn, key } => return self.agent(page, drawn, key),
            Ask::Follow { key, pauses_at } => {
                let mut game = lock(&self.game);
                game.followed.remove(&key);
                if pauses_at.is_some() && game.followed.len() >= MOST_FOLLOWED {
                    return Err(Error::new(format!(
                        "at most {MOST_FOLLOWED} agents can be followed; stop following one"
                    )));
                }
                game.followed.extend(pauses_at.map(|it| (key, it)));
                game.send_followed();
            }
            Ask::Pause { on } => lock(&self.game).send(&Request::Pause(on))?,
            Ask::Set { key, name, value } => {
                let schema = self.program(key)?.schema();
                let value = match (value.trim(), quantity_in(value.trim(), schema.day)) {
                    (_, Some(number)) => calls::Json::Number(Number(number)),
                    (word, None) => serde_json::from_str(word)
                        .unwrap_or_else(|_| calls::Json::Word(word.into())),
                };
                let agent = schema.world_values.iter().all(|it| it.name != name).then_some(key);
                lock(&self.game).send(&Request::Call(Call::set(agent, name, value)))?;
            }
            Ask::Emit { key, event, amount } => {
                let parse = |text: &str| {
                    text.parse()
                        .map(Number)
                        .map_err(|_| Error::new(format!("{} is not a number", words::code(text))))
                };
                let amount =
                    Some(amount.trim()).filter(|it| !it.is_empty()).map(parse).transpose()?;
                lock(&self.game).send(&Request::Call(Call::emit(key, event, amount)))?;
            }
            Ask::Listings {} => return Ok(json!(correct::listings(&self.root()?, &files)?)),
            Ask::Edit { file, version, offset, text } => {
                self.write(vec![correct::with_number(
                    &self.root()?,
                    &files,
                    [&file, &version],
                    offset,
                    &text,
                )?])?;
            }
            Ask::Undo {} => {
                let last = lock(&self.edits)
                    .pop_back()
                    .ok_or_else(|| Error::new("there is no edit to undo"))?;
                rewrite_all(&last.into_iter().map(Rewrite::undone).collect::<Vec<_>>())?;
            }
            Ask::Propose { page, drawn, wish } => return self.propose(&page, drawn, &wish),
            Ask::Accept { page } => {
                let proposal = lock(&self.seen)
                    .iter_mut()
                    .filter(|it| it.page == page)
                    .find_map(|it| it.proposal.take());
                self.write(proposal.ok_or_else(|| Error::new("that proposal is no longer kept"))?)?;
            }
        }
        Ok(Json::Null)
    }

    fn root(&self) -> Result<PathBuf, Error> {
        match lock(&self.game).file.clone() {
            Some(file) if disk::is_built(&file) => {
                Err(Error::file("show", &file, "it is built IR"))
            }
            file => file.ok_or_else(|| Error::new("no game is attached")),
        }
    }

    fn program(&self, key: Id) -> Result<Program, Error> {
        let program = lock(&self.game).histories.get(&key).map(|it| it.world.program().clone());
        program.ok_or_else(|| Error::new(format!("agent {} isn't followed", key.0)))
    }

    fn write(&self, rewrites: Vec<Rewrite>) -> Result<(), Error> {
        let mut edits = lock(&self.edits);
        rewrite_all(&rewrites)?;
        edits.push_back(rewrites);
        (edits.len() > MOST_UNDONE).then(|| edits.pop_front());
        Ok(())
    }

    fn crowd(&self, search: &str, sort: &str, descending: bool) -> Json {
        std::thread::sleep(PACE);
        let (read_only, can_undo) = (self.is_read_only(), !lock(&self.edits).is_empty());
        let mut game = lock(&self.game);
        game.asked = Some(Instant::now());
        let mut shares = BTreeMap::<&str, usize>::new();
        game.rows.iter().for_each(|row| *shares.entry(&row.action).or_default() += 1);
        let mut shares = Vec::from_iter(shares);
        shares.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        let rows = found(&game.rows, search, sort, descending);
        let link = match (&self.recording, &game.stream) {
            (Some(_), _) => "recording",
            (None, Some(_)) => "attached",
            (None, None) => "waiting",
        };
        let followed: BTreeMap<_, _> =
            game.followed.iter().map(|(key, it)| (key.0.to_string(), it)).collect();
        let here = std::env::current_dir().and_then(|it| it.canonicalize()).unwrap_or_default();
        let file =
            game.file.as_ref().map(|it| it.strip_prefix(here).unwrap_or(it).display().to_string());
        json!({
            "link": link, "file": file.unwrap_or_default(), "games": game.count, "readOnly": read_only,
            "status": game.status, "total": game.rows.len(), "matching": rows.len(),
            "rows": rows[..rows.len().min(MOST_ROWS)], "shares": shares, "followed": followed,
            "notice": game.notice, "canUndo": can_undo,
        })
    }

    fn agent(&self, page: String, drawn: u64, key: Id) -> Result<Json, Error> {
        let game = lock(&self.game);
        let name = game
            .rows
            .iter()
            .find(|row| row.key == key.0.to_string())
            .and_then(|it| it.name.clone());
        let (program, recording, archetype, differs) =
            match (&self.recording, game.histories.get(&key)) {
                (Some((_, program)), _) => (program.clone(), Vec::new(), None, false),
                (None, Some(history)) => {
                    let world = &history.world;
                    let archetype = world
                        .agents()
                        .find_map(|it| world.program().archetype(world.archetype(it).ok()?).ok());
                    (world.program().clone(), history.recording(), archetype, history.differs)
                }
                (None, None) => return Ok(Json::Null),
            };
        drop(game);
        let recording = Arc::new(recording);
        let data =
            self.with_recording(&recording, |it| html::agent_data(&program, it, Key(key.0)))?;
        let mut seen = lock(&self.seen);
        // The page may not draw this one, and then it still has the one before.
        seen.retain(|it| {
            it.page != page || it.drawn + 1 == drawn || it.proposal.is_some() && it.drawn != drawn
        });
        seen.push_back(Seen { page, drawn, recording, proposal: None });
        (seen.len() > MOST_SEEN).then(|| seen.pop_front());

        let schema = program.schema();
        let own = archetype.iter().flat_map(|it| {
            it.tanks
                .iter()
                .map(|it| &it.name)
                .chain(it.traits.iter().chain(&it.memories).map(|it| &it.name))
        });
        let values: Vec<_> = own
            .chain(schema.inputs.iter().chain(&schema.world_values).map(|it| &it.name))
            .collect();
        let motives: Vec<_> =
            archetype.iter().flat_map(|it| &it.motives).map(|it| &it.name).collect();
        let events: Vec<_> = schema.events.iter().map(|it| &it.name).collect();
        Ok(
            json!({ "data": data, "name": name, "motives": motives, "values": values, "events": events, "differs": differs }),
        )
    }

    fn with_recording<T>(&self, seen: &Vec<u8>, job: impl FnOnce(&dyn Recording) -> T) -> T {
        match &self.recording {
            Some((path, _)) => job(&RecordingFile(path)),
            None => job(seen),
        }
    }

    fn propose(&self, page: &str, drawn: u64, wish: &Wish) -> Result<Json, Error> {
        let is_it = |it: &Seen| it.page == page && it.drawn == drawn;
        let recording = lock(&self.seen).iter().find(|it| is_it(it)).map(|it| it.recording.clone());
        let recording = recording.ok_or_else(|| Error::new("that decision is no longer kept"))?;
        let (root, files) = (self.root()?, Snapshot::default());
        let runner = Runner {
            threads: std::thread::available_parallelism().map_or(1, usize::from),
            ..Runner::default()
        };
        let proposal = self
            .with_recording(&recording, |it| correct::propose(&root, &files, it, wish, runner))?;
        let mut seen = lock(&self.seen);
        seen.retain(|it| it.page != page || it.proposal.is_none() && !is_it(it));
        seen.push_back(Seen {
            page: page.into(),
            drawn,
            recording,
            proposal: Some(proposal.rewrites.clone()),
        });
        Ok(json!(proposal))
    }
}

/// Those that have every word of the search.
fn found<'a>(rows: &'a [Row], search: &str, sort: &str, descending: bool) -> Vec<&'a Row> {
    let search = search.to_lowercase();
    let matches = |row: &&Row| {
        let fields =
            [&row.key, row.name.as_deref().unwrap_or_default(), &row.archetype, &row.choice];
        search
            .split_whitespace()
            .all(|word| fields.iter().any(|it| it.to_lowercase().contains(word)))
    };
    let mut rows: Vec<_> = rows.iter().filter(matches).collect();
    rows.sort_by_key(|row| (row.key.len(), &row.key));
    match sort {
        "name" => rows.sort_by_key(|row| row.name.as_ref().unwrap_or(&row.archetype)),
        "choice" => rows.sort_by_key(|row| &row.choice),
        "age" => rows.sort_by(|a, b| a.age.unwrap_or(-1.0).total_cmp(&b.age.unwrap_or(-1.0))),
        _ => {}
    }
    if descending {
        rows.reverse();
    }
    rows
}
