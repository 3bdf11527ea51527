//! The inspector's threads. They do all that can wait or takes time: the socket, and turning what
//! the game hands over into text.

use std::collections::BTreeMap;
use std::io::{self, BufReader};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::Duration;

use temperament_calls::Id;
use temperament_calls::recording::Transcript;
use temperament_runtime::{Key, Program, Save, Seed, World, WorldEvent, limits};

use super::wire::{self, News, Request, Row, Status};

/// How long a caller may take over its token, and over reading.
const GREETING: Duration = Duration::from_secs(2);
const STALL: Duration = Duration::from_secs(10);
const HEARTBEAT: Duration = Duration::from_secs(1);
/// The most frames that wait to be sent.
const MOST_WAITING: usize = 256;
const ROWS_IN_A_LINE: usize = 4096;
const BYTES_IN_A_LINE: usize = 1 << 20;

/// To the game.
pub enum Inbound {
    Attached(SyncSender<Outbound>),
    Request(Request),
    /// The copy of the world, to be used again.
    Returned(Box<World>),
    Detached,
}

/// From the game.
pub enum Outbound {
    Crowd { copy: Box<World>, names: Arc<BTreeMap<Key, String>>, status: Status },
    Checkpoint(Box<Checkpoint>),
    Events(Vec<WorldEvent>),
    News(News),
}

/// From here on, just these agents are followed.
pub struct Checkpoint {
    pub program: Program,
    pub emptied: Save,
    pub work_limit: u64,
    /// One with a state starts again from it.
    pub agents: Vec<(Key, Option<Save>)>,
}

struct Followed {
    /// It only gives names.
    world: World,
    transcript: Transcript<Vec<u8>>,
    /// Until its first lines are sent.
    clock: Option<f64>,
}

/// Serves one caller at a time, for as long as `is_wanted`.
pub fn accept(
    listener: &TcpListener,
    token: &str,
    game: &SyncSender<Inbound>,
    is_wanted: impl Fn() -> bool,
) {
    for stream in listener.incoming().take_while(|_| is_wanted()) {
        match stream {
            Ok(stream) => _ = serve(&stream, token, game),
            Err(_) => thread::sleep(HEARTBEAT),
        }
    }
}

fn serve(stream: &TcpStream, token: &str, game: &SyncSender<Inbound>) -> io::Result<()> {
    stream.set_read_timeout(Some(GREETING))?;
    stream.set_write_timeout(Some(STALL))?;
    stream.set_nodelay(true)?;
    let mut reader = BufReader::new(stream);
    match wire::receive(&mut reader, 128)? {
        Request::Token(given) if wire::is_token(&given, token) => stream.set_read_timeout(None)?,
        _ => return Ok(()),
    }
    wire::send(stream, &News::Hello)?;
    let (outbox, outbound) = mpsc::sync_channel(MOST_WAITING);
    game.send(Inbound::Attached(outbox)).map_err(|_| io::ErrorKind::BrokenPipe)?;
    let served = thread::scope(|scope| {
        thread::Builder::new().name("temperament inspector".into()).spawn_scoped(scope, || {
            while let Ok(request) = wire::receive(&mut reader, wire::MOST_REQUEST_BYTES)
                && game.send(Inbound::Request(request)).is_ok()
            {}
            let _ = stream.shutdown(Shutdown::Both);
        })?;
        let written = write(stream, &outbound, game);
        let _ = stream.shutdown(Shutdown::Both);
        written
    });
    let _ = game.send(Inbound::Detached);
    served
}

fn write(
    stream: &TcpStream,
    outbound: &Receiver<Outbound>,
    game: &SyncSender<Inbound>,
) -> io::Result<()> {
    let mut followed = BTreeMap::<Key, Followed>::new();
    loop {
        match outbound.recv_timeout(HEARTBEAT) {
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
            Err(RecvTimeoutError::Timeout) => wire::send(stream, &News::Hello)?,
            Ok(Outbound::News(news)) => wire::send(stream, &news)?,
            Ok(Outbound::Crowd { copy, names, status }) => {
                send_crowd(stream, &copy, &names, status)?;
                let _ = game.send(Inbound::Returned(copy));
            }
            Ok(Outbound::Checkpoint(checkpoint)) => followed = checkpoint.apply(followed)?,
            Ok(Outbound::Events(events)) => {
                for event in events {
                    let about = event.agent().map(|agent| agent.key());
                    for (_, own) in
                        followed.iter_mut().filter(|(key, _)| about.is_none_or(|it| it == **key))
                    {
                        if let WorldEvent::Reloaded { program, .. } = &event {
                            own.world.reload(program);
                        }
                        own.transcript.lone_event(&own.world, event.clone())?;
                    }
                }
            }
        }
        followed.iter_mut().try_for_each(|(key, own)| own.send(stream, *key))?;
    }
}

fn send_crowd(
    stream: &TcpStream,
    world: &World,
    names: &BTreeMap<Key, String>,
    status: Status,
) -> io::Result<()> {
    let mut rows =
        world.agents().map(|agent| Row::of(world, agent, names.get(&agent.key()).cloned()));
    loop {
        let rows: Vec<_> = rows.by_ref().take(ROWS_IN_A_LINE).collect();
        if rows.len() < ROWS_IN_A_LINE {
            return wire::send(stream, &News::Crowd { rows, status: Some(status) });
        }
        wire::send(stream, &News::Crowd { rows, status: None })?;
    }
}

impl Checkpoint {
    fn apply(&self, mut before: BTreeMap<Key, Followed>) -> io::Result<BTreeMap<Key, Followed>> {
        let mut after = BTreeMap::new();
        for (key, save) in &self.agents {
            let own = match (before.remove(key), save) {
                (Some(mut own), Some(save)) => {
                    own.world = self.world_of(save).map_err(io::Error::other)?;
                    own.transcript.jump(&own.world)?;
                    own
                }
                (None, Some(save)) => {
                    Followed::new(self.world_of(save).map_err(io::Error::other)?)?
                }
                (Some(own), None) => own,
                (None, None) => continue,
            };
            after.insert(*key, own);
        }
        Ok(after)
    }

    fn world_of(&self, agent: &Save) -> temperament_runtime::Result<World> {
        let mut world = World::new(&self.program, Seed(0));
        world.load(&self.emptied)?;
        // This drops the waiting messages, which are recorded as they arrive.
        world.advance(0.0)?;
        world.set_work_limit(self.work_limit);
        world.load_agent(agent)?;
        Ok(world)
    }
}

impl Followed {
    fn new(world: World) -> io::Result<Followed> {
        let state = world.agents().find_map(|agent| world.state(agent).ok());
        let clock = state.map_or(0.0, |it| it.clock);
        let mut transcript = Transcript::new(&world, Vec::new());
        transcript.header(limits::ticks(clock))?;
        transcript.checkpoint(&world)?;
        Ok(Followed { world, transcript, clock: Some(clock) })
    }

    fn send(&mut self, stream: &TcpStream, key: Key) -> io::Result<()> {
        let text = std::mem::take(&mut self.transcript.out);
        let text = String::from_utf8(text).map_err(io::Error::other)?;
        let mut rest = text.as_str();
        while !rest.is_empty() {
            let beyond = rest.bytes().skip(BYTES_IN_A_LINE).position(|it| it == b'\n');
            let (lines, later) =
                rest.split_at(beyond.map_or(rest.len(), |at| BYTES_IN_A_LINE + at + 1));
            wire::send(
                stream,
                &News::Calls { agent: Id(key.0), clock: self.clock.take(), lines: lines.into() },
            )?;
            rest = later;
        }
        Ok(())
    }
}
