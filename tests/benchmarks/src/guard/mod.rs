//! `guard.npc` against the same guard written three other ways. All four play the same game, and
//! must give the same actions, arguments and tickets in both entries.

mod floor;
mod lua;
mod plain;

use crate::Result;
use crate::game::casts::GUARD;
use crate::game::stage::{Frame, Seen, Values};
use crate::game::{Game, code};
use crate::race::{FRAME, Figure, race};
use std::ops::Range;
use temperament::{Point, World};

const AGENTS: usize = 10_000;
/// The baselines count time in frames, which is exact.
const SECOND: u32 = 60;

/// The numbers by which the game knows actions and lines.
#[derive(Clone, Copy)]
struct Codes {
    chase: u32,
    go: u32,
    search: u32,
    patrol: u32,
    say: u32,
    /// What `shout`, `challenge` and `shrug` say.
    lines: [u64; 3],
}

/// A frame's data, by its names.
struct Sights<'a> {
    seconds: f64,
    noises: &'a [Point],
    hearers: &'a [usize],
    spans: &'a [Range<usize>],
    ids: &'a [u64],
    positions: &'a [Point],
    visibilities: &'a [f64],
}

pub fn against_baselines() -> Result<Vec<Figure>> {
    let mut ours = Game::ours(&GUARD, AGENTS)?;
    let world = &ours.mind.world;
    let codes = Codes::new(world)?;
    let mut floor = Game::new(&GUARD, AGENTS, world, floor::Floor::new(AGENTS, codes))?;
    let mut plain = Game::new(&GUARD, AGENTS, world, plain::Plain::new(AGENTS, codes))?;
    let mut lua = Game::new(&GUARD, AGENTS, world, lua::Jit::new(AGENTS, codes)?)?;

    let times = race(12, [&mut ours, &mut floor, &mut plain, &mut lua])?;
    let [ours, floor, plain, lua] = times.map(|time| time / AGENTS as f64);
    Ok(vec![
        Figure::ratio("guard_vs_floor", 3.0, ours, floor, "an agent"),
        Figure::ratio("guard_vs_luajit", 1.5, ours, lua, "an agent"),
        Figure::ratio("guard_vs_rust", f64::INFINITY, ours, plain, "an agent"),
    ])
}

impl Codes {
    fn new(world: &World) -> Result<Codes> {
        let action = |name| world.action(name).map(code);
        let line = |name| world.variant(name).map(|line| line.to_bits());
        Ok(Codes {
            chase: action("chase")?,
            go: action("go")?,
            search: action("search")?,
            patrol: action("patrol")?,
            say: action("say")?,
            lines: [line("halt")?, line("who_goes_there")?, line("must_be_rats")?],
        })
    }
}

impl Sights<'_> {
    fn of(frame: &Frame) -> Sights<'_> {
        let Seen { spans, ids, fields } = &frame.senses[0];
        let ([Values::Points(noises)], [Values::Points(positions), Values::Numbers(visibilities)]) =
            (&frame.inputs[..], &fields[..])
        else {
            unreachable!("the guard's cast gives these");
        };
        let seconds = f64::from(frame.steps) * FRAME;
        Sights { seconds, noises, hearers: &frame.events[0], spans, ids, positions, visibilities }
    }
}
