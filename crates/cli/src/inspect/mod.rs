//! `temperament inspect`: one page, between a browser and a running game or a recording.

mod game;
mod history;
mod http;
mod routes;

use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use temperament::inspector::wire::{self, Row};
use temperament::{Key, Program, compile_text};
use temperament_tools::html;
use temperament_tools::replay::Playback;

use crate::behaviour::Behaviour;
use crate::output::{Out, PLAIN, notice};
use crate::progress::with_progress;
use crate::project::RecordingFile;
use crate::{Done, Error, STACK_BYTES, Status};
use routes::Server;

const MOST_CONNECTIONS: usize = 64;

#[derive(clap::Args)]
pub struct Args {
    /// Attach only to a game that runs this file [default: the game that started last]
    file: Option<PathBuf>,
    /// Show this recording, and attach to no game
    recording: Option<PathBuf>,
    /// Only look: pause nothing, set nothing, and write no file
    #[arg(long)]
    read_only: bool,
    /// The page's port [default: any that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Print the page's address, and don't open a browser
    #[arg(long)]
    no_open: bool,
}

pub fn run(args: &Args, out: &mut Out) -> Done {
    let failed = |what: &'static str| move |cause| Error::new(format!("can't {what}: {cause}"));
    let mut server = Server { is_read_only: args.read_only, ..Server::default() };
    let real =
        |path: &PathBuf| path.canonicalize().map_err(|cause| Error::file("read", path, cause));
    lock(&server.game).file = args.file.as_ref().map(real).transpose()?;
    if let (Some(file), Some(recording)) = (&args.file, &args.recording) {
        let Some(Behaviour { program, .. }) = Behaviour::load(file, out)? else {
            return Ok(Status::Faulty);
        };
        lock(&server.game).rows = last_rows(&program, &RecordingFile(recording))?;
        server.recording = Some((recording.clone(), program));
    }
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, args.port.unwrap_or(0)))
        .map_err(failed("serve the page"))?;
    let port = listener.local_addr().map_err(failed("serve the page"))?.port();
    let token = wire::new_token().map_err(failed("make a token"))?;
    let address = format!("http://127.0.0.1:{port}/{token}/");
    out.line(PLAIN, &address).flush();
    if !args.no_open && open::that_detached(&address).is_err() {
        notice("No browser could be started. Open that address in one.");
    }

    let spawner = || thread::Builder::new().stack_size(STACK_BYTES);
    let server = Arc::new(server);
    if args.recording.is_none() {
        let (server, folder) = (server.clone(), wire::folder().map_err(failed("look for games"))?);
        let nothing = compile_text("nothing.npc", "").map_err(|it| Error::new(it.to_string()))?;
        notice(
            "Looking for a game that has called `inspect`, or was started with `--inspect`. Ctrl-C ends this.",
        );
        spawner()
            .spawn(move || game::follow(&server.game, &folder, &nothing))
            .map_err(failed("start a thread"))?;
    }
    let title = args.recording.as_ref().map_or("Inspector".into(), |it| it.display().to_string());
    let site = Arc::new((token, html::inspector(&title)));
    for stream in
        listener.incoming().flatten().filter(|_| Arc::strong_count(&site) <= MOST_CONNECTIONS)
    {
        let (server, site) = (server.clone(), site.clone());
        let _ = spawner().spawn(move || {
            http::serve(&stream, &site.0, |request| match request {
                http::Request::Page => ("text/html", site.1.clone()),
                http::Request::Ask(body) => ("application/json", server.answer(&body).to_string()),
            })
        });
    }
    Ok(Status::Fine)
}

/// Each agent as it was at the recording's end, or just before it was despawned.
fn last_rows(program: &Program, recording: &RecordingFile) -> Result<Vec<Row>, Error> {
    with_progress(|monitor| {
        let mut playback = Playback::open(program, recording, monitor)?;
        let mut rows = std::collections::BTreeMap::new();
        while let Some(call) = playback.next_call()? {
            if let temperament::calls::Call::Despawn { agent } = call {
                let agent = playback.world.agent(Key(agent.0));
                rows.extend(agent.map(|it| (it.key(), Row::of(&playback.world, it, None))));
            }
            playback.make(&call)?;
        }
        rows.extend(
            playback.world.agents().map(|it| (it.key(), Row::of(&playback.world, it, None))),
        );
        Ok(rows.into_values().collect())
    })
}

/// A request that crashed leaves nothing half-written.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
