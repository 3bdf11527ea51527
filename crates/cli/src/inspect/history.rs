//! The recent past of one followed agent, as a recording of a world that has only it.

use temperament::calls::recording::{self, Transcript};
use temperament::calls::{Answer, Call};
use temperament::recording::Ring;
use temperament::{Program, Seed, World};
use temperament_runtime::limits;
use temperament_tools::script::EVENTS_KEPT;

const BYTES: usize = 3 << 20;

pub struct History {
    ring: Ring,
    /// It has made every call, so that it can give a checkpoint.
    pub world: World,
    ticks: u64,
    /// Whether a call came out otherwise than in the game.
    pub differs: bool,
}

impl History {
    pub fn new(nothing: &Program, clock: f64) -> History {
        let (mut ring, mut world) = (Ring::new(BYTES), World::new(nothing, Seed(0)));
        ring.begin(Vec::new());
        world.keep_events(EVENTS_KEPT);
        History { ring, world, ticks: limits::ticks(clock), differs: false }
    }

    pub fn extend(&mut self, lines: &str) {
        let mut is_at_rest = false;
        for line in lines.split_inclusive('\n') {
            let made = Call::parse(line.as_bytes())
                .and_then(|call| Ok((call.apply(&mut self.world)?, call)));
            let Ok((answer, call)) = made else {
                self.differs = true;
                continue;
            };
            self.ring.extend(line.as_bytes());
            if let (Some(recorded), Answer::Decision { decision, .. }) =
                (recording::result(&call), answer)
            {
                self.differs |= !recording::is_same_decision(recorded, &decision);
            }
            if let Call::Advance { agent: None, seconds, .. } = call {
                self.ticks = self.ticks.saturating_add(limits::ticks(seconds.0));
            }
            // A checkpoint wouldn't have the claims that the next decision needs.
            is_at_rest = !matches!(call, Call::OthersClaim { .. });
        }
        if is_at_rest && self.ring.wants_checkpoint() {
            let mut opening = Transcript::new(&self.world, Vec::new());
            if opening.header(self.ticks).and_then(|()| opening.checkpoint(&self.world)).is_ok() {
                self.ring.begin(opening.out);
            }
        }
    }

    pub fn recording(&self) -> Vec<u8> {
        self.ring.pieces().chain([recording::END]).collect::<Vec<_>>().concat()
    }
}
