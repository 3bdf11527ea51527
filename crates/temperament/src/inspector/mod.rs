//! The game's side of `temperament inspect`.

mod link;
mod session;
pub mod wire;

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fmt, fs, io, thread};

use temperament_runtime::{Key, World};
use tempfile::TempPath;

use crate::{Report, lock};
use link::Inbound;
use session::Session;
use wire::{Card, News};

const MOST_REQUESTS: usize = 64;
const MOST_NAME_CHARS: usize = 80;

/// What an inspector may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Access {
    /// Watch, pause, set values, emit events, and edit the program's files.
    Full,
    /// Only watch.
    ReadOnly,
}

/// Lets `temperament inspect` look into a world, from this machine only.
///
/// [`Source::inspect`](crate::Source::inspect) makes one and keeps it up to date. A game that loads
/// its program in another way holds its own. Dropping it stops the listening.
pub struct Inspector {
    inbox: Mutex<Receiver<Inbound>>,
    /// The thread listens for as long as this lives.
    card: Option<Arc<TempPath>>,
    address: SocketAddr,
    access: Access,
    session: Option<Session>,
    names: Arc<BTreeMap<Key, String>>,
    /// How many names there were when those of the dead were last dropped.
    names_kept: usize,
    selected: Option<(Key, u64)>,
    /// The errors of the latest edit.
    errors: Option<String>,
}

impl Inspector {
    /// Starts listening. `file` is the program's root.
    pub fn listen(file: impl AsRef<Path>, access: Access) -> io::Result<Inspector> {
        Inspector::listen_in(&wire::folder()?, file.as_ref(), access)
    }

    #[doc(hidden)]
    pub fn listen_in(folder: &Path, file: &Path, access: Access) -> io::Result<Inspector> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let (address, token) = (listener.local_addr()?, wire::new_token()?);
        let card = Card {
            version: wire::VERSION,
            port: address.port(),
            token: token.clone(),
            file: std::path::absolute(file)?,
            read_only: access == Access::ReadOnly,
        };
        // Only its owner can read such a file.
        let written = fs::create_dir_all(folder)
            .and_then(|()| {
                tempfile::Builder::new().prefix("game-").suffix(".json").tempfile_in(folder)
            })
            .and_then(|mut file| wire::send(&mut file, &card).map(|()| file.into_temp_path()));
        let card = Arc::new(written.map_err(|cause| {
            io::Error::new(cause.kind(), format!("can't write to `{}`: {cause}", folder.display()))
        })?);
        let ((game, inbox), alive) = (mpsc::sync_channel(MOST_REQUESTS), Arc::downgrade(&card));
        thread::Builder::new()
            .name("temperament inspector".into())
            .spawn(move || link::accept(&listener, &token, &game, || alive.strong_count() > 0))?;
        Ok(Inspector {
            inbox: Mutex::new(inbox),
            card: Some(card),
            address,
            access,
            session: None,
            names: Arc::default(),
            names_kept: 0,
            selected: None,
            errors: None,
        })
    }

    /// Carries out what the inspector asks, and hands it the news. It never waits, so call it every
    /// frame, paused or not.
    pub fn update(&mut self, world: &mut World) {
        for inbound in lock(&self.inbox).try_iter().take(MOST_REQUESTS) {
            match (inbound, &mut self.session) {
                (Inbound::Attached(outbox), session) => {
                    let session = session.insert(Session::new(outbox));
                    let errors = self.errors.iter().cloned();
                    errors.for_each(|text| session.tell(News::Report { is_loaded: false, text }));
                }
                (Inbound::Request(request), Some(session)) => {
                    session.obey(request, world, self.access)
                }
                (Inbound::Returned(copy), Some(session)) => session.copy = Some(Some(copy)),
                (Inbound::Detached, session) | (_, session @ None) => *session = None,
            }
        }
        if self.names.len() > 2 * self.names_kept + 64 {
            Arc::make_mut(&mut self.names).retain(|key, _| world.agent(*key).is_ok());
            self.names_kept = self.names.len();
        }
        if let Some(session) = &mut self.session {
            session.send_events(world);
            session.send_crowd(world, &self.names, self.selected);
        }
    }

    /// Shows the outcome of an edit.
    pub fn report(&mut self, report: &Report) {
        self.report_in_words(report.is_loaded(), report.to_string());
    }

    #[doc(hidden)]
    pub fn report_in_words(&mut self, is_loaded: bool, text: String) {
        self.errors = (!is_loaded).then(|| text.clone());
        if let Some(session) = &self.session {
            session.tell(News::Report { is_loaded, text });
        }
    }

    /// Whether the designer wants the game to stand still. It never does while nobody is attached.
    pub fn is_paused(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.paused.is_some())
    }

    /// Gives a living agent a name to be shown and found by.
    pub fn name(&mut self, agent: Key, name: &str) {
        if self.names.get(&agent).is_none_or(|own| own != name) {
            Arc::make_mut(&mut self.names)
                .insert(agent, name.chars().take(MOST_NAME_CHARS).collect());
        }
    }

    /// Has the page follow and show an agent, as on a click in the game's window.
    pub fn select(&mut self, agent: Key) {
        self.selected = Some((agent, self.selected.map_or(1, |(_, count)| count + 1)));
        self.session.iter_mut().for_each(Session::hurry);
    }
}

impl Drop for Inspector {
    fn drop(&mut self) {
        self.card = None;
        // This wakes the thread, which then sees that it isn't wanted.
        let _ = TcpStream::connect_timeout(&self.address, Duration::from_millis(100));
    }
}

impl fmt::Debug for Inspector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_attached = &self.session.is_some();
        f.debug_struct("Inspector")
            .field("access", &self.access)
            .field("attached", is_attached)
            .finish()
    }
}
