//! The crowd with an inspector: one that nobody is attached to, and one that follows 16 agents.

use super::ours::{Ours, Way};
use super::{AGENTS, Inputs, SOURCE};
use crate::race::{Contender, Figure, race};
use crate::{Result, program};
use std::io::{BufRead, BufReader};
use std::net::{Ipv4Addr, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use temperament::calls::Id;
use temperament::inspector::wire::{self, Card, Request};
use temperament::{Access, Inspector};

struct Inspected<'a> {
    crowd: Ours<'a>,
    inspector: Option<Inspector>,
}

impl Contender for Inspected<'_> {
    /// The rest of a frame, in which the inspector's thread catches up as it would in a game.
    fn prepare(&mut self, _: usize) -> Result<()> {
        std::thread::sleep(Duration::from_millis(2));
        Ok(())
    }

    fn tick(&mut self, frame: usize) -> Result<()> {
        self.inspector.iter_mut().for_each(|it| it.update(&mut self.crowd.world));
        self.crowd.tick(frame)
    }

    fn choices(&self) -> Vec<u64> {
        self.crowd.choices()
    }
}

pub fn inspected() -> Result<Vec<Figure>> {
    let (inputs, citizens, folder) = (Inputs::new(AGENTS), program(SOURCE)?, tempfile::tempdir()?);
    let crowd = |inspector| {
        Ours::new(&citizens, &inputs, AGENTS, Way::Crowd)
            .map(|crowd| Inspected { crowd, inspector })
    };
    let listen =
        || Inspector::listen_in(folder.path(), "crowd.npc".as_ref(), Access::Full).map(Some);
    let mut following = crowd(listen()?)?;
    let card = std::fs::read_dir(folder.path())?.next().ok_or("the inspector left no card")??;
    let card: Card = serde_json::from_slice(&std::fs::read(card.path())?)?;
    let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, card.port))?;
    let keys = following
        .crowd
        .world
        .agents()
        .step_by(AGENTS / wire::MOST_FOLLOWED)
        .map(|it| (Id(it.key().0), Vec::new()));
    wire::send(&stream, &Request::Token(card.token))?;
    wire::send(&stream, &Request::Follow(keys.collect()))?;
    let heard = Arc::new(AtomicUsize::new(0));
    let counter = heard.clone();
    std::thread::spawn(move || {
        for line in BufReader::new(stream).lines().map_while(std::result::Result::ok) {
            counter.fetch_add(line.matches("decide").count(), Ordering::Relaxed);
        }
    });

    // The crowd is copied once in so many frames.
    const TICKS: usize = 30;
    let [plain, listening, followed] =
        race(TICKS, [&mut crowd(None)?, &mut crowd(listen()?)?, &mut following])?;
    if heard.load(Ordering::Relaxed) < 29 * TICKS * wire::MOST_FOLLOWED {
        return Err("the followed agents' decisions didn't all arrive".into());
    }
    Ok(vec![
        Figure::ratio("listening_vs_plain", 1.02, listening, plain, "a tick"),
        Figure::ratio("following_vs_plain", 1.25, followed, plain, "a tick"),
    ])
}
