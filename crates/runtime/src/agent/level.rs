//! Item tanks: reading and writing a level, moving levels with time, and `keep`.

use super::Actor;
use crate::eval::{Machine, Scene};

use crate::layout::{AT_REST, Levels};
use crate::page::{LANES, Lanes, Page, Rows};
use crate::plan::{LevelStep, Plan};

impl Scene<'_> {
    pub fn item_level(&self, tank: usize, id: u64, machine: &mut Machine) -> f64 {
        let (lists, own) = (&self.plan.layout.lists, &self.plan.layout.lists.item_tanks[tank]);
        let stored = self.page.level(&lists.levels[own.levels], self.row, own.offset, id);
        if stored.is_nan() { self.rest(tank, machine) } else { stored }
    }

    /// Each item tank's levels that are away from rest, by rising id.
    pub fn item_levels(&self) -> Vec<Vec<(u64, f64)>> {
        let lists = &self.plan.layout.lists;
        let (mut all, mut known) = (vec![Vec::new(); lists.item_tanks.len()], Vec::new());
        for levels in &lists.levels {
            self.page.levels(levels, self.row, &mut known);
            known.iter().for_each(|(id, offset, level)| {
                all[levels.tanks[*offset as usize]].push((*id, *level))
            });
        }
        all
    }

    pub fn rest(&self, tank: usize, machine: &mut Machine) -> f64 {
        let rest = &self.plan.tanks.rests[tank];
        self.plan.graph.as_constant(rest.value.parts[0]).unwrap_or_else(|| {
            machine.enter(self);
            machine.evaluate(rest, self)[0]
        })
    }

    /// Leaves in the machine every level after the step, for [`store_levels`]. Without a row, they
    /// are the whole page's.
    pub(super) fn step_levels(&self, row: Option<usize>, machine: &mut Machine) {
        let mut stepped = std::mem::take(&mut machine.levels.stepped);
        let mut start = 0;
        for step in &self.plan.tanks.levels {
            let table = self.page.sense(step.list);
            let len = row.map_or(table.all(), |row| table.list(row)).len();
            let end = start + len * step.columns.len();
            stepped.resize(stepped.len().max(end), 0.0);
            if len > 0 {
                self.step_list(step, row.is_some(), &mut stepped[start..end], machine);
            }
            start = end;
        }
        machine.levels.stepped = stepped;
    }

    fn step_list(&self, step: &LevelStep, is_alone: bool, out: &mut [f64], machine: &mut Machine) {
        let (graph, len) = (&self.plan.graph, out.len() / step.columns.len());
        let mut faults = smallvec::SmallVec::<[u64; 8]>::from_elem(0, step.checks.len());
        let mut take = |machine: &Machine, outputs: &[_], lanes: &Lanes<'_>, parents: &[u8]| {
            let (levels, checks) = outputs.split_at(step.columns.len());
            for (source, out) in levels.iter().zip(out.chunks_mut(len)) {
                let after = machine.operand(*source, lanes);
                match lanes.items {
                    None => after.copy_to(&mut out[lanes.start..][..lanes.len]),
                    Some(_) => (0..lanes.len)
                        .for_each(|lane| out[lanes.item(lane) as usize] = after.at(lane)),
                }
            }
            for (source, count) in checks.iter().zip(&mut faults) {
                let faulty = machine.operand(*source, lanes);
                // Faults are rare, and this look is cheaper than counting them.
                if faulty.is_all_zero() {
                    continue;
                }
                let is_owned =
                    |lane: usize| parents.get(lane).is_none_or(|row| usize::from(*row) < LANES);
                *count += (0..lanes.len)
                    .map(|lane| u64::from((faulty.at(lane) != 0.0) & is_owned(lane)))
                    .sum::<u64>();
            }
        };
        if is_alone {
            let (head, tape, outputs) = step.alone(graph);
            machine.compute(head, self);
            for lanes in self.list(step.binder).blocks() {
                machine.run(tape, self, &lanes);
                take(machine, outputs, &lanes, &[]);
            }
        } else {
            let ((head, pairs), rows) = (step.along_page(graph), Rows::first(self.page.len()));
            machine.run_along_page(head, self, rows);
            machine.work = 0;
            machine.along_pairs(
                pairs,
                self,
                &self.page.lanes(),
                rows,
                |machine, lanes, parents| take(machine, &pairs.outputs, lanes, parents),
            );
        }
        step.checks.iter().zip(faults).for_each(|(check, count)| machine.fault(check.1, count));
    }
}

pub(super) fn store_levels(plan: &Plan, page: &mut Page, row: Option<usize>, machine: &Machine) {
    let mut stepped = machine.levels.stepped.as_slice();
    for step in &plan.tanks.levels {
        let table = page.sense_mut(step.list);
        let mut list = match row {
            Some(row) => table.list_mut(row),
            None => table.all_mut(),
        };
        let len = list.len();
        for column in step.columns.iter().filter(|_| len > 0) {
            list.column(*column).copy_from_slice(stepped.split_off(..len).unwrap_or_default());
        }
    }
}

impl Actor<'_> {
    pub fn set_item_level(&mut self, tank: usize, id: u64, level: f64) {
        let (lists, own) = (&self.plan.layout.lists, &self.plan.layout.lists.item_tanks[tank]);
        // A tank with an open range can overflow a float; it then stays where it was.
        let Some([level, ..]) = own.cell.admit([level, 0.0, 0.0]) else { return };
        let (scene, machine) = self.view();
        let stored = if level == scene.rest(tank, machine) { AT_REST } else { level };
        let levels = &lists.levels[own.levels];
        if self.page.set_level(levels, self.row, (id, own.offset, stored), &mut self.machine.levels)
        {
            self.keep(tank);
        }
    }

    /// Applies `keep` to every tank of a sense.
    pub fn keep_all(&mut self, levels: &Levels) {
        levels.tanks.iter().for_each(|tank| _ = self.keep(*tank));
    }

    /// Sends the faintest of the levels that are out of sight back to rest, and says whether any went.
    pub fn keep(&mut self, tank: usize) -> bool {
        let (lists, own) = (&self.plan.layout.lists, &self.plan.layout.lists.item_tanks[tank]);
        let (absent, column) = (lists.levels[own.levels].absent, 1 + own.offset);
        if self.page.list(absent, self.row).len() <= own.keep {
            return false;
        }
        let (scene, machine) = self.view();
        let rest = scene.rest(tank, machine);
        let (mut list, ranked) =
            (self.page.sense_mut(absent).list_mut(self.row), &mut self.machine.levels.ranked);
        let levels = list.column(column);
        ranked.clear();
        ranked.extend(
            levels
                .iter()
                .zip(0..)
                .filter(|it| !it.0.is_nan())
                .map(|(level, at)| ((level - rest).abs(), at)),
        );
        if ranked.len() <= own.keep {
            return false;
        }
        // Positions rise with ids.
        ranked.select_nth_unstable_by(own.keep, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        ranked[own.keep..].iter().for_each(|(_, at)| levels[*at as usize] = AT_REST);
        true
    }
}
