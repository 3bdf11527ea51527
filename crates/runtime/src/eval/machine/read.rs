//! The steps that read state, for one agent or along a page.

use super::{Machine, Scene, split};
use crate::graph::Read;
use crate::handle::Key;
use crate::math::truth;
use crate::page::{LANES, Lanes};
use crate::tape::Source;
use crate::ties::{Claim, Ties};
use crate::{layout, time};

impl Machine {
    #[inline]
    pub(super) fn read(&self, read: Read, scene: &Scene<'_>) -> f64 {
        match read {
            Read::Field(binder, column) => {
                scene.list(binder).get(column, self.bound[binder.0 as usize] as usize)
            }
            Read::World(column) => scene.shared.values[column as usize],
            Read::Time => scene.shared.dial.time(),
            Read::Day => scene.shared.dial.day(),
            Read::Step => self.step,
            Read::Amount => self.amount,
            Read::Given(index) => self.given.get(index as usize).copied().unwrap_or(0.0),
            Read::Key => f64::from_bits(scene.key().0),
            Read::Dice => f64::from_bits(scene.dice(self.entry)),
            Read::Number(column) => scene.page.number(column, scene.row),
            Read::Word(column) => f64::from_bits(scene.word(column)),
            Read::Reached(column) => truth(scene.word(layout::CLOCK) >= scene.word(column)),
            Read::Since(column) => since(scene.word(column), scene.word(layout::CLOCK)),
        }
    }

    /// Reads along a page of agents.
    #[inline(never)]
    pub(super) fn wide_read(&mut self, out: u32, read: Read, scene: &Scene<'_>, lanes: &Lanes<'_>) {
        let page = scene.page;
        let same = match read {
            Read::World(_)
            | Read::Time
            | Read::Day
            | Read::Step
            | Read::Amount
            | Read::Given(_) => self.read(read, scene),
            _ => 0.0,
        };
        let (out, clocks) =
            (&mut self.registers[out as usize].0[..lanes.len], page.words(layout::CLOCK));
        match read {
            Read::World(_)
            | Read::Time
            | Read::Day
            | Read::Step
            | Read::Amount
            | Read::Given(_) => out.fill(same),
            Read::Number(column) => out.copy_from_slice(page.numbers(column)),
            Read::Key => out
                .iter_mut()
                .zip(&page.agents)
                .for_each(|(out, agent)| *out = f64::from_bits(agent.key.0)),
            Read::Word(column) | Read::Reached(column) | Read::Since(column) => {
                read_words(out, read, page.words(column), clocks)
            }
            Read::Dice => {
                let mut dice = [0; LANES];
                scene.dice_along(self.entry, &mut dice[..lanes.len]);
                read_words(out, read, &dice[..lanes.len], clocks);
            }
            Read::Field(binder, column) => {
                let items = page.sense(scene.plan.graph.sense(binder)).all();
                for row in self.wanted.iter() {
                    out[row] = items.get(column, self.targets[row] as usize);
                }
            }
        }
    }

    #[inline(never)]
    pub(super) fn wide_claims(
        &mut self,
        out: u32,
        sense: Option<u32>,
        sources: [Source; 3],
        lanes: &Lanes<'_>,
    ) {
        let (out, rest) = split(&mut self.registers, &self.frame.values, lanes, out);
        let [ids, variants, keys] = sources.map(|source| rest.get(source));
        out.fill(0.0);
        let Some(claims) = self.ties.claims.as_deref() else { return };
        let claim = |lane| Claim {
            sense,
            id: ids.at(lane).to_bits(),
            variant: variants.at(lane).to_bits(),
        };
        // Whether an item is claimed can't be predicted, so those that may be are first listed
        // without a branch.
        let (mut likely, mut count) = ([0; LANES], 0);
        for lane in 0..out.len() {
            likely[count % LANES] = lane as u8;
            count += usize::from(claims.may_be_held(claim(lane)));
        }
        for lane in likely[..count].iter().map(|lane| usize::from(*lane)) {
            out[lane] = claims.others(claim(lane), Key(keys.at(lane).to_bits())) as u32 as f64;
        }
    }
}

#[multiversion::multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn read_words(out: &mut [f64], read: Read, words: &[u64], clocks: &[u64]) {
    let (words, clocks) = (&words[..out.len()], &clocks[..out.len()]);
    match read {
        Read::Reached(_) => {
            for row in 0..out.len() {
                out[row] = truth(clocks[row] >= words[row]);
            }
        }
        Read::Since(_) => {
            for row in 0..out.len() {
                out[row] = since(words[row], clocks[row]);
            }
        }
        _ => {
            for row in 0..out.len() {
                out[row] = f64::from_bits(words[row]);
            }
        }
    }
}

#[inline(always)]
pub(super) fn others(ties: &Ties, sense: Option<u32>, operands: [f64; 3]) -> f64 {
    let [id, variant, key] = operands.map(f64::to_bits);
    let claim = Claim { sense, id, variant };
    ties.claims.as_ref().map_or(0.0, |claims| claims.others(claim, Key(key)) as f64)
}

#[inline(always)]
fn since(then: u64, clock: u64) -> f64 {
    let seconds = time::seconds(clock.saturating_sub(then));
    if then == time::NEVER { f64::INFINITY } else { seconds }
}
