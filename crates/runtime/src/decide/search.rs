//! Walks the candidates of a member that has targets. It can stop after any one of them.

use super::{Flow, Halt, Selection, Selector};
use crate::eval::{Machine, Scene};
use crate::graph::{Binder, Operand, each_form};
use crate::page::{LANES, Lanes, List};
use crate::plan::{Bundle, Nest, Stage};
use crate::tape::Source;
use multiversion::multiversion;

/// Where a search stands.
#[derive(Clone, Default)]
pub struct Cursor {
    is_active: bool,
    /// How many candidates the member has in all.
    size: f64,
    variables: Vec<Variable>,
    /// The variable along the lanes, and its items if a filter has shortened them.
    lane: usize,
    shortened: Vec<f64>,
    /// The first item of the block of lanes.
    start: usize,
    /// The loops that have been entered.
    loops: Vec<Level>,
    /// How many of the block's lanes have been ranked, once the innermost loop is reached.
    ranked: Option<usize>,
}

#[derive(Clone, Default)]
struct Variable {
    count: usize,
    /// The items that pass its filter, if it has one.
    kept: Vec<u32>,
    is_filtered: bool,
}

#[derive(Clone, Copy)]
struct Level {
    position: usize,
    count: usize,
    mask: Source,
}

/// The mask under which every lane is alive.
const ALL: Source = Source::Scalar(crate::graph::Graph::ONE);

impl Cursor {
    #[inline]
    pub fn stop(&mut self) {
        self.is_active = false;
    }
}

impl Selector {
    #[inline]
    pub fn is_searching(&self) -> bool {
        self.cursor.is_active
    }

    pub fn abandon_search(&mut self) {
        self.cursor.stop();
    }

    /// How many candidates have been examined or ruled out.
    pub fn examined(&self) -> f64 {
        let Cursor { is_active: true, size, variables, lane, start, loops, ranked, .. } =
            &self.cursor
        else {
            return self.searched;
        };
        let (count, inner) = (variables[*lane].count, loops.get(1..).unwrap_or_default());
        let width = LANES.min(count - start) as f64;
        let innermost = ranked.unwrap_or(0) as f64 / width;
        let share = inner
            .iter()
            .rfold(innermost, |share, level| (level.position as f64 + share) / level.count as f64);
        self.searched + size * (*start as f64 + share * width) / count as f64
    }
}

impl Selection<'_> {
    pub(super) fn search(&mut self, group: u32, member: u32, bundle: &Bundle) -> Flow<()> {
        if self.selector.settle {
            self.selector.cursor.stop();
            return Ok(());
        }
        if self.selector.cursor.is_active || self.open_search(bundle) {
            self.walk(group, member, bundle)?;
        }
        self.selector.cursor.stop();
        self.selector.searched += self.selector.cursor.size;
        self.within_limit()
    }

    /// Whether there is anything to walk.
    #[inline]
    fn open_search(&mut self, bundle: &Bundle) -> bool {
        let scene = self.scene;
        self.selector.cursor.size = scene.candidates(bundle);
        if self.selector.cursor.size == 0.0 || !self.pass_head(bundle) {
            return false;
        }
        let cursor = &mut self.selector.cursor;
        if cursor.variables.len() < bundle.binders.len() {
            cursor.variables.resize(bundle.binders.len(), Variable::default());
        }
        cursor.lane = 0;
        let filters = &bundle.scoring(&scene.plan.graph).filters;
        for (position, (binder, filter)) in bundle.binders.iter().zip(filters).enumerate() {
            let (list, variable) = (scene.list(*binder), &mut cursor.variables[position]);
            variable.count = list.len();
            variable.is_filtered = filter.is_some();
            if let Some(filter) = filter {
                variable.kept.clear();
                for lanes in list.blocks() {
                    let Some(mask) =
                        pass(self.machine, &scene, (bundle, *binder), filter, &lanes, ALL)
                    else {
                        continue;
                    };
                    let alive = self.machine.operand(mask, &lanes);
                    variable.kept.extend(
                        (0..lanes.len)
                            .filter(|lane| alive.at(*lane) > 0.0)
                            .map(|lane| lanes.item(lane)),
                    );
                }
                variable.count = variable.kept.len();
            }
            match cursor.variables[position].count {
                0 => return false,
                count if count > cursor.variables[cursor.lane].count => cursor.lane = position,
                _ => {}
            }
        }
        let along = &cursor.variables[cursor.lane];
        if along.is_filtered {
            List::select(
                &mut cursor.shortened,
                scene.list(bundle.binders[cursor.lane]),
                &along.kept,
            );
        }
        cursor.is_active = true;
        cursor.start = 0;
        cursor.ranked = None;
        cursor.loops.clear();
        cursor.loops.push(Level { position: 0, count: 1, mask: ALL });
        true
    }

    #[inline]
    fn walk(&mut self, group: u32, member: u32, bundle: &Bundle) -> Flow<()> {
        let (scene, graph) = (self.scene, &self.scene.plan.graph);
        let has_favourite = self.state(group).pool.settings.has_favourite();
        let current = if has_favourite && !bundle.is_job() { self.incumbent(member) } else { None };
        let Selector { cursor, groups, budget, passed_over, .. } = &mut *self.selector;
        let passed_over = if bundle.is_job() { &passed_over[..] } else { &[] };
        let Cursor { variables, lane, shortened, start, loops, ranked, .. } = cursor;
        let Nest { order, stages, score } = bundle.scoring(graph).nest(graph, bundle, *lane);
        let along = &variables[*lane];
        let (list, items) = match along.is_filtered {
            true => (
                List::selected(shortened, scene.list(bundle.binders[*lane]), along.count),
                Some(along.kept.as_slice()),
            ),
            false => (scene.list(bundle.binders[*lane]), None),
        };
        let pool = &mut groups[group as usize].pool;
        let mut ranking =
            super::rank::Ranking::new(scene, bundle, member, *lane, current, passed_over, pool);

        while *start < along.count {
            let lanes = Lanes { items, ..list.block(*start) };
            while let Some(&Level { position, mask, .. }) = loops.last() {
                let depth = loops.len() - 1;
                if self.machine.is_exhausted(&scene) {
                    return Err(Halt::Exhausted);
                }
                if *budget == 0 {
                    return Err(Halt::Paused);
                }
                if ranked.is_none() {
                    if depth > 0 {
                        let variable = &variables[order[depth]];
                        let item = if variable.is_filtered {
                            variable.kept[position]
                        } else {
                            position as u32
                        };
                        self.machine.bound[bundle.binders[order[depth]].0 as usize] = item;
                    }
                    let outer = if depth > 0 { loops[depth - 1].mask } else { ALL };
                    self.machine.work += lanes.len as u64;
                    match pass(
                        self.machine,
                        &scene,
                        (bundle, bundle.binders[*lane]),
                        &stages[depth],
                        &lanes,
                        outer,
                    ) {
                        None => *budget = budget.saturating_sub(lanes.len as u64),
                        Some(mask) => {
                            loops[depth].mask = mask;
                            match order.get(depth + 1) {
                                Some(inner) => loops.push(Level {
                                    position: 0,
                                    count: variables[*inner].count,
                                    mask,
                                }),
                                None => *ranked = Some(0),
                            }
                            continue;
                        }
                    }
                }
                if let Some(from) = *ranked {
                    let to = lanes
                        .len
                        .min(from.saturating_add((*budget).try_into().unwrap_or(usize::MAX)));
                    ranking.rank(self.machine, &lanes, from..to, mask, *score);
                    *budget -= (to - from) as u64;
                    *ranked = (to < lanes.len).then_some(to);
                    if ranked.is_some() {
                        return Err(Halt::Paused);
                    }
                }
                while let Some(level) = loops.last_mut() {
                    level.position += 1;
                    if level.position < level.count {
                        break;
                    }
                    loops.pop();
                }
            }
            *start += LANES;
            loops.push(Level { position: 0, count: 1, mask: ALL });
        }
        Ok(())
    }
}

/// Runs a stage on the lanes that `mask` has alive, and gives those that pass, if any do.
#[inline]
fn pass(
    machine: &mut Machine,
    scene: &Scene<'_>,
    (bundle, binder): (&Bundle, Binder),
    stage: &Stage,
    lanes: &Lanes<'_>,
    mut mask: Source,
) -> Option<Source> {
    for test in &stage.tests {
        machine.run(&test.tape, scene, lanes);
        let (any_alive, any_faulty) = match test.gate {
            Source::Scalar(gate) => (machine.value(gate) > 0.0, machine.value(gate) < 0.0),
            _ => {
                let (out, [alive, gate]) = machine.split(test.mask, [mask, test.gate], lanes);
                narrow(out, alive, gate)
            }
        };
        // Past the limit, NaN is no fault of the program's.
        for lane in (0..lanes.len).take_while(|_| any_faulty) {
            let [alive, gate] =
                [mask, test.gate].map(|source| machine.operand(source, lanes).at(lane));
            if alive > 0.0 && gate < 0.0 && !machine.is_exhausted(scene) {
                machine.gate_fault(gate, bundle, scene, Some((binder, lanes.item(lane))));
            }
        }
        if !any_alive {
            return None;
        }
        if !matches!(test.gate, Source::Scalar(_)) {
            mask = Source::Register(test.mask);
        }
    }
    machine.run(&stage.rest, scene, lanes);
    Some(mask)
}

/// Keeps the lanes whose gate passes. Says whether any is left, and whether any met a fault.
#[multiversion(targets("x86_64+avx2"))]
#[allow(clippy::needless_range_loop)]
fn narrow(out: &mut [f64], alive: Operand<'_>, gate: Operand<'_>) -> (bool, bool) {
    let (mut any_alive, mut any_faulty) = (0, 0);
    each_form!(out.len(), [alive, gate] {
        for lane in 0..out.len() {
            let gate = alive(lane) * gate(lane);
            out[lane] = if gate > 0.0 { gate } else { 0.0 };
            any_alive |= out[lane].to_bits();
            any_faulty += u64::from(gate < 0.0);
        }
    });
    (any_alive != 0, any_faulty != 0)
}
