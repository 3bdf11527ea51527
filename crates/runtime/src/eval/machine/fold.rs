//! Aggregates over one agent's list, each computed once a visit where that can be done.

use super::{Machine, Scene};
use crate::page::{LANES, Lanes};
use crate::tape::Loop;

impl Machine {
    /// Gives NaN once the work limit is passed.
    #[inline(never)]
    pub(super) fn fold(&mut self, fold: &Loop, scene: &Scene<'_>) -> f64 {
        let item = fold
            .memo
            .and_then(|(_, binder)| binder)
            .map_or(0, |binder| self.bound[binder.0 as usize]);
        if let Some(known) = self.memo(fold, scene).and_then(|results| results[item as usize]) {
            return known;
        }
        let list = scene.list(fold.binder);
        let mut result = fold.fold.identity();
        for lanes in list.blocks() {
            self.work += lanes.len as u64;
            if self.is_exhausted(scene) {
                return f64::NAN;
            }
            self.run(&fold.body, scene, &lanes);
            let values = self.operand(fold.value, &lanes);
            result = (0..lanes.len)
                .fold(result, |so_far, lane| fold.fold.combine(so_far, values.at(lane)));
        }
        if let Some(results) = self.memo(fold, scene) {
            results[item as usize] = Some(result);
        }
        result
    }

    #[inline(never)]
    pub(super) fn wide_fold(
        &mut self,
        out: u32,
        fold: &Loop,
        scene: &Scene<'_>,
        lanes: &Lanes<'_>,
    ) {
        let mut results = [fold.fold.identity(); LANES];
        let results = &mut results[..lanes.len];
        let known = self.memo(fold, scene).is_some_and(|memo| {
            let all = (0..lanes.len).all(|lane| memo[lanes.item(lane) as usize].is_some());
            for (lane, result) in results.iter_mut().enumerate().filter(|_| all) {
                *result = memo[lanes.item(lane) as usize].unwrap_or(f64::NAN);
            }
            all
        });
        if !known {
            for item in 0..scene.list(fold.binder).len() {
                self.work += lanes.len as u64;
                if self.is_exhausted(scene) {
                    results.fill(f64::NAN);
                    break;
                }
                self.bound[fold.binder.0 as usize] = item as u32;
                self.run(&fold.body, scene, lanes);
                crate::graph::accumulate(fold.fold, results, self.operand(fold.value, lanes));
            }
            if let Some(memo) = self.memo(fold, scene) {
                (0..lanes.len)
                    .for_each(|lane| memo[lanes.item(lane) as usize] = Some(results[lane]));
            }
        }
        self.registers[out as usize].0[..lanes.len].copy_from_slice(results);
    }

    fn memo(&mut self, fold: &Loop, scene: &Scene<'_>) -> Option<&mut [Option<f64>]> {
        let (index, binder) = fold.memo?;
        let memo = &mut self.memos[index as usize];
        if memo.visit != self.visit {
            memo.visit = self.visit;
            memo.results.clear();
            memo.results.resize(binder.map_or(1, |binder| scene.list(binder).len()), None);
        }
        Some(&mut memo.results)
    }
}
