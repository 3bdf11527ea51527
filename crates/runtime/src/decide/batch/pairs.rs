//! Scores a motive with one target for many agents at once. Their short lists are laid end to end,
//! so each lane is one agent with one item.

use super::Rows;
use super::running_best::has_fault;
use super::select::{BatchSelection, Tables};
use crate::graph::{Binder, Def, Graph, Operand, Read, Val, Varies, each_form};
use crate::page::{LANES, Lanes};
use crate::plan::Bundle;
use crate::tape::{Routine, Scheduler, Source, Tape};
use multiversion::multiversion;
use std::ops::Range;

#[derive(Debug)]
pub struct Pairs {
    sense: usize,
    /// Gives the gate that reads no item, and then the agent's values that the tape needs.
    head: Routine,
    /// The item's columns that the tape needs. They go in its first registers, and the agent's
    /// values in the next.
    fields: Vec<u32>,
    tape: Tape,
    gate: Source,
    score: Source,
}

#[derive(Default)]
pub struct PairLanes {
    /// The head's outputs, for each row.
    head: Vec<[f64; LANES]>,
    /// The rows that are in the lanes now, each with its share of them.
    shares: Vec<(usize, Range<usize>)>,
}

impl Pairs {
    pub fn new(graph: &Graph, bundle: &Bundle, binder: Binder) -> Pairs {
        let [head, gate] = bundle.gates.unwrap_or([Graph::ZERO; 2]);
        let outputs = [gate, bundle.score()];
        let bound = graph.needed(&outputs, |value| graph.info(value).binders.is_empty());
        let mut given = graph.frontier(&outputs, &bound);
        given.retain(|value| graph.info(*value).varies == Varies::ByAgent);
        let fields = bound.iter().filter_map(|value| match graph.info(*value).def {
            Def::Read(Read::Field(_, column)) => Some((*value, column)),
            _ => None,
        });
        let (reads, fields): (Vec<Val>, Vec<u32>) = fields.unzip();
        let mut scheduler = Scheduler::filled(graph, &outputs, &[&reads[..], &given].concat());
        Pairs {
            sense: graph.sense(binder),
            head: Routine::new([head].into_iter().chain(given)),
            tape: scheduler.tape(&outputs),
            gate: scheduler.source(gate),
            score: scheduler.source(bundle.score()),
            fields,
        }
    }
}

impl<'a> BatchSelection<'a> {
    pub fn offer_pairs(&mut self, index: usize, member: u32, pairs: &'a Pairs, rows: Rows) {
        let (page, outputs) = (self.scene.page, self.compute(&pairs.head));
        let head = &mut self.tables.pair_lanes.head;
        head.resize(head.len().max(outputs.len()), [0.0; LANES]);
        for (column, source) in head.iter_mut().zip(outputs) {
            self.machine.operand(*source, &page.lanes()).copy_to(&mut column[..page.len()]);
        }
        self.machine.make_room(&pairs.tape);

        let mut used = 0;
        for row in rows.iter() {
            let (list, gate) = (page.list(pairs.sense, row), self.tables.pair_lanes.head[0][row]);
            // A long list fills the lanes by itself.
            if gate < 0.0 || (gate > 0.0 && list.len() > LANES) {
                self.left.insert(row);
            } else if gate > 0.0 && list.len() > 0 {
                if used + list.len() > LANES {
                    self.rank_pairs(index, member, pairs, std::mem::take(&mut used));
                }
                let (pair_lanes, share) = (&mut self.tables.pair_lanes, used..used + list.len());
                let mut registers = self.machine.registers().map(|lanes| &mut lanes[share.clone()]);
                for (column, lanes) in pairs.fields.iter().zip(&mut registers) {
                    lanes.copy_from_slice(list.column(*column));
                }
                for (values, lanes) in pair_lanes.head[1..outputs.len()].iter().zip(registers) {
                    lanes.fill(values[row]);
                }
                used = share.end;
                pair_lanes.shares.push((row, share));
            }
        }
        if used > 0 {
            self.rank_pairs(index, member, pairs, used);
        }
    }

    fn rank_pairs(&mut self, index: usize, member: u32, pairs: &Pairs, len: usize) {
        let (page, lanes) = (self.scene.page, Lanes { len, ..Lanes::default() });
        self.machine.run(&pairs.tape, &self.scene, &lanes);
        let [gate, scores] = [pairs.gate, pairs.score].map(|own| self.machine.operand(own, &lanes));
        let mut adjusted = [0.0; LANES];
        let any_faulty = admit(&mut adjusted[..len], gate, scores);

        let Tables { groups, pair_lanes, .. } = &mut *self.tables;
        let table = &mut groups[index];
        for (row, share) in pair_lanes.shares.drain(..) {
            if any_faulty && share.clone().any(|lane| has_fault(gate.at(lane), scores.at(lane))) {
                self.left.insert(row);
            }
            let (list, own) = (page.list(pairs.sense, row), &mut adjusted[share.clone()]);
            if table.current[row] == member.into()
                && let Some(item) = list.find(page.word(self.batch.entry.target_id(0), row))
                && own[item as usize].is_finite()
            {
                own[item as usize] = table.settings(row).favour(own[item as usize]);
            }
            let (item, top) = first_highest(own);
            if top > table.bars[row] {
                (table.members[row], table.bars[row]) = (member.into(), top);
                table.scores[row] = scores.at(share.start + item);
                table.targets[row] = list.id(item as u32);
                table.chosen.insert(row);
            }
        }
    }
}

/// Keeps the scores whose gates pass, and sinks the rest. Says whether any lane met a fault.
#[multiversion(targets("x86_64+avx2"))]
#[allow(clippy::needless_range_loop)]
fn admit(out: &mut [f64], gate: Operand<'_>, score: Operand<'_>) -> bool {
    let mut faults = 0;
    each_form!(out.len(), [gate, score] {
        for lane in 0..out.len() {
            let (gate, score) = (gate(lane), score(lane));
            out[lane] = if gate > 0.0 { score } else { f64::NEG_INFINITY };
            faults += u64::from(has_fault(gate, score));
        }
    });
    faults != 0
}

#[inline(always)]
fn first_highest(scores: &[f64]) -> (usize, f64) {
    let (mut found, mut top) = (0, f64::NEG_INFINITY);
    for (item, score) in scores.iter().enumerate() {
        found = std::hint::select_unpredictable(*score > top, item, found);
        top = if *score > top { *score } else { top };
    }
    (found, top)
}
