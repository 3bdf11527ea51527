//! Takes a block of scored candidates into a group's pool.

use super::{Items, Pool};
use crate::eval::{Machine, Scene};
use crate::graph::{Operand, each_form};
use crate::page::{Lanes, Rows};
use crate::plan::Bundle;
use crate::tape::Source;
use multiversion::multiversion;
use std::ops::Range;

/// The work that keeping one more candidate counts for, so that the work limit bounds memory too.
const KEEPING: u64 = 16;

pub struct Ranking<'a> {
    scene: Scene<'a>,
    bundle: &'a Bundle,
    member: u32,
    /// The variable along the lanes.
    lane: usize,
    /// The group's current candidate, if it is this member's and gains by it.
    current: Option<Items>,
    passed_over: &'a [Items],
    has_retries: bool,
    pool: &'a mut Pool,
}

impl<'a> Ranking<'a> {
    #[inline]
    pub fn new(
        scene: Scene<'a>,
        bundle: &'a Bundle,
        member: u32,
        lane: usize,
        current: Option<Items>,
        passed_over: &'a [Items],
        pool: &'a mut Pool,
    ) -> Ranking<'a> {
        Ranking {
            has_retries: scene.has_retries(bundle),
            scene,
            bundle,
            member,
            lane,
            current,
            passed_over,
            pool,
        }
    }

    #[inline]
    pub fn rank(
        &mut self,
        machine: &mut Machine,
        lanes: &Lanes<'_>,
        range: Range<usize>,
        mask: Source,
        score: Source,
    ) {
        let within = |operand| match operand {
            Operand::Many(all) => Operand::Many(&all[range.clone()]),
            one => one,
        };
        let (alive, scores) =
            (within(machine.operand(mask, lanes)), within(machine.operand(score, lanes)));
        let bound = self.bundle.binders.iter().map(|binder| machine.bound[binder.0 as usize]);
        let has_current = self.current.as_ref().is_some_and(|current| {
            (0..)
                .zip(bound.clone().zip(current))
                .all(|(position, (item, own))| position == self.lane || item == *own)
        });
        let (before, mut faulty) = (self.pool.ranked.len(), Rows::NONE);

        let summary = match self.pool.keeps_all
            || self.has_retries
            || has_current
            || !self.passed_over.is_empty()
        {
            true => None,
            false => top(range.len(), alive, scores, self.pool.threshold()),
        };
        let wanted = match summary {
            Some(Top::Nothing) => return,
            Some(Top::Lane(lane)) => lane..lane + 1,
            None => 0..range.len(),
        };
        let mut items: Items = bound.collect();
        for lane in wanted.filter(|lane| alive.at(*lane) > 0.0) {
            items[self.lane] = lanes.item(range.start + lane);
            let score = scores.at(lane);
            let id = |target: usize| self.scene.list(self.bundle.binders[target]).id(items[target]);
            if (self.has_retries && self.scene.is_waiting(self.bundle, id))
                || self.passed_over.contains(&items)
            {
                continue;
            }
            if !score.is_finite() {
                faulty.insert(range.start + lane);
                continue;
            }
            let is_current = has_current && self.current.as_ref() == Some(&items);
            let adjusted = if is_current { self.pool.settings.favour(score) } else { score };
            self.pool.offer(adjusted, score, self.member, &items);
        }
        if self.pool.keeps_all && self.pool.cap.is_none() {
            machine.work +=
                (KEEPING + items.len() as u64) * (self.pool.ranked.len() - before) as u64;
        }
        for lane in faulty.iter() {
            let item = (self.bundle.binders[self.lane], lanes.item(lane));
            machine.score_fault(self.bundle.steps.len() - 1, self.bundle, &self.scene, Some(item));
        }
    }
}

enum Top {
    Nothing,
    Lane(usize),
}

/// The first live lane with the highest score, if that reaches the threshold; or `None` if a live
/// score isn't finite. Most blocks of a large search are dismissed by the first pass.
#[multiversion(targets("x86_64+avx2"))]
fn top(len: usize, alive: Operand<'_>, scores: Operand<'_>, threshold: f64) -> Option<Top> {
    each_form!(len, [alive, scores] {
        let (mut any_reach, mut any_faulty) = (0, 0);
        for lane in 0..len {
            let (is_alive, score) = (alive(lane) > 0.0, scores(lane));
            any_reach += u64::from(is_alive & (score >= threshold));
            any_faulty += u64::from(is_alive & !score.is_finite());
        }
        if any_faulty != 0 || any_reach == 0 {
            return (any_faulty == 0).then_some(Top::Nothing);
        }
        let (mut best, mut found) = (f64::NEG_INFINITY, 0);
        for lane in 0..len {
            let score = std::hint::select_unpredictable(alive(lane) > 0.0, scores(lane), f64::NEG_INFINITY);
            found = std::hint::select_unpredictable(score > best, lane, found);
            best = if score > best { score } else { best };
        }
        Some(Top::Lane(found))
    })
}
