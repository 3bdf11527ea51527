//! Fills tanks at spawn, and moves them as time passes.

use super::Actor;
use super::level::store_levels;
use crate::eval::{Machine, Scene, Shared};
use crate::graph::Operand;
use crate::ir::Range;
use crate::layout;
use crate::math::confine;
use crate::page::{LANES, Lanes, Page, Rows, are_finite, copy_within_range, count_nonzero};
use crate::plan::Plan;
use crate::tape::Source;
use crate::time;

/// Advances every agent of a page.
pub fn advance(plan: &Plan, shared: &Shared, page: &mut Page, machine: &mut Machine, ticks: u64) {
    if ticks == 0 || plan.frozen {
        return;
    }
    if plan.tanks.work.is_some_and(|work| !page.over_limit(work, shared.work_limit).is_empty()) {
        return (0..page.len())
            .for_each(|row| Actor { plan, shared, page, row, machine }.advance(ticks));
    }
    let wide = plan.tanks.step.wide(&plan.graph);
    machine.step = time::seconds(ticks);
    let (scene, lanes) = (Scene { plan, shared, page, row: 0 }, page.lanes());
    machine.enter_page(&scene);
    scene.step_levels(None, machine);
    machine.run_along_page(&wide.tape, &scene, Rows::first(lanes.len));

    let (levels, checks) = wide.outputs.split_at(plan.tanks.moving.len());
    for (source, check) in checks.iter().zip(&plan.tanks.checks) {
        let count = match machine.operand(*source, &lanes) {
            Operand::One(faulty) => faulty as u64 * lanes.len as u64,
            Operand::Many(faulty) => count_nonzero(faulty),
        };
        machine.fault(check.1, count);
    }
    for (source, (tank, _)) in levels.iter().zip(&plan.tanks.moving) {
        let tank = &plan.layout.tanks[*tank];
        if let Source::Column(column) = source {
            let mut copy = [0.0; LANES];
            copy[..page.len()].copy_from_slice(page.numbers(*column));
            store(page.numbers_mut(tank.column), Operand::Many(&copy), tank.range);
        } else {
            let lanes = Lanes { len: page.len(), ..Default::default() };
            store(page.numbers_mut(tank.column), machine.operand(*source, &lanes), tank.range);
        }
    }
    store_levels(plan, page, None, machine);
    page.words_mut(layout::CLOCK).iter_mut().for_each(|clock| *clock += ticks);
}

impl Actor<'_> {
    pub fn advance(&mut self, ticks: u64) {
        let plan = self.plan;
        if ticks == 0 || plan.frozen {
            return;
        }
        let (scene, machine) = self.view();
        machine.step = time::seconds(ticks);
        machine.work = 0;
        machine.enter(&scene);
        scene.step_levels(Some(scene.row), machine);
        machine.compute(&plan.tanks.step, &scene);
        machine.report(&plan.tanks.checks);
        for (tank, after) in &plan.tanks.moving {
            self.set_level(*tank, self.machine.value(*after));
        }
        store_levels(plan, self.page, Some(self.row), self.machine);
        self.set_word(layout::CLOCK, self.word(layout::CLOCK) + ticks);
    }

    pub fn start_tank(&mut self, tank: usize) {
        let start = &self.plan.tanks.starts[tank];
        if let (Some(level), []) = (self.plan.graph.as_constant(start.level), &start.checks[..]) {
            return self.set_level(tank, level);
        }
        let (scene, machine) = self.view();
        machine.work = 0;
        machine.enter(&scene);
        machine.compute(&start.routine, &scene);
        machine.report(&start.checks);
        self.set_level(tank, self.machine.value(start.level));
    }

    pub(super) fn set_level(&mut self, tank: usize, level: f64) {
        let tank = &self.plan.layout.tanks[tank];
        let before = self.page.number(tank.column, self.row);
        self.page.set_number(tank.column, self.row, settle(before, level, tank.range));
    }
}

/// A tank with an open range can overflow a float; it then stays where it was.
#[inline(always)]
fn settle(before: f64, after: f64, range: Range) -> f64 {
    let after = confine(after, range.low, range.high);
    if after.is_finite() { after } else { before }
}

fn store(levels: &mut [f64], after: Operand<'_>, range: Range) {
    match after {
        Operand::Many(after) if are_finite(after) => copy_within_range(levels, after, range),
        _ => {
            (0..).zip(levels).for_each(|(row, level)| *level = settle(*level, after.at(row), range))
        }
    }
}
