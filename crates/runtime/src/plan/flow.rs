//! The `fill` and `drain` lines of the motives and stages that are current.

use super::{Base, Builder, Check};
use crate::error::{Result, pick};
use crate::graph::Function::*;
use crate::graph::{Graph, Read, SENSED, Scope, Val};
use crate::ir::{self, Choice, Type};
use crate::layout::EntryLayout;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Inflow {
    pub tank: usize,
    /// For an item tank, the id whose level it changes.
    pub item: Option<Val>,
    /// 0 unless it is flowing.
    pub rate: Val,
}

/// Each entry that can have a motive as its choice, and whether it does. The earliest comes first.
type Places = Vec<(EntryLayout, Val)>;

/// What one motive adds to tanks, and the faults in that.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Flows {
    pub inflows: Vec<Inflow>,
    pub checks: Vec<Check>,
}

impl Builder<'_> {
    /// Of each motive that has any, with its index.
    pub(super) fn all_flows(&mut self) -> Result<Vec<(usize, Flows)>> {
        let motives = &self.archetype.motives;
        let mut flowing = Vec::from_iter(motives.iter().enumerate().filter(|it| has_flows(it.1)));
        // By name, so that moving a motive in the file can't change how the sum rounds.
        flowing.sort_by_key(|(_, motive)| &motive.name);
        let has_moved = self.has_moved_members()?;
        let all = flowing.into_iter().map(|(index, motive)| {
            let is_kept = motives.origin(index).is_some() && !(has_moved && is_placed(motive));
            let kept = self.base.filter(|_| is_kept).and_then(|it| it.plan.tanks.flows.get(&index));
            Ok((index, kept.cloned().map_or_else(|| self.flows_of(index), Ok)?))
        });
        all.collect()
    }

    pub(super) fn has_flows_of(&mut self, base: Base<'_>) -> Result<bool> {
        let motives = &self.archetype.motives;
        if self.has_moved_members()? && motives.iter().any(is_placed) {
            return Ok(false);
        }
        for (index, _) in motives.own() {
            if self.flows_of(index)?
                != base.plan.tanks.flows.get(&index).cloned().unwrap_or_default()
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether its members' numbers, or its entries' words, may not be its base's.
    fn has_moved_members(&mut self) -> Result<bool> {
        let Some(base) = self.base else { return Ok(true) };
        Ok(self.archetype.groups.own().next().is_some()
            || self.layout()?.entries != base.plan.layout.entries)
    }

    fn flows_of(&mut self, index: usize) -> Result<Flows> {
        let (motive, mut checks) = (&self.archetype.motives[index], Vec::new());
        let inflow = |(stage, flow)| self.inflow(index as u32, motive, stage, flow, &mut checks);
        Ok(Flows { inflows: flows(motive).map(inflow).collect::<Result<_>>()?, checks })
    }

    fn inflow(
        &mut self,
        index: u32,
        motive: &ir::Motive,
        stage: Option<u64>,
        flow: ir::Flow,
        checks: &mut Vec<Check>,
    ) -> Result<Inflow> {
        let ir::Flow { tank, rate, target } = flow;
        let mut used = target.map_or(0, |target| 1u128.unbounded_shl(target));
        if !motive.targets.is_empty() {
            used |= self.reads.of(rate.0).used;
        }
        let places =
            if used != 0 || stage.is_some() { self.places(index, motive)? } else { Vec::new() };
        let (mut scope, mut is_flowing) = (Scope::default(), self.inliner.doing(index)?);
        if let Some(stage) = stage {
            let is_present = self.of_earliest(&places, |graph, entry| {
                let [own, ticket] =
                    [entry.job().stage, entry.ticket].map(|word| graph.read(Read::Word(word)));
                let operands = [own, graph.word(stage)];
                let [is_it, is_done] =
                    [operands, [ticket, Graph::ZERO]].map(|it| graph.apply(SameId, it));
                graph.apply(Select, [is_done, Graph::ZERO, is_it])
            });
            is_flowing = self.graph().apply(And, [is_flowing, is_present]);
        }
        for (at, target) in (0..).zip(&motive.targets).filter(|own| used >> own.0 & 1 == 1) {
            let id = self
                .of_earliest(&places, |graph, entry| graph.read(Read::Word(entry.target_id(at))));
            let list = self.layout()?.lists.of(target);
            let typed = self.inliner.target(list, id)?;
            if !target.is_enum {
                is_flowing = self.graph().apply(And, [is_flowing, typed.parts[SENSED]]);
            }
            scope.bind(at, typed);
        }
        let item = match target.map(|target| scope.get(target)) {
            Some(Some(item)) => {
                self.inliner.stored_level(item, tank).map(|_| Some(item.parts[0]))?
            }
            Some(None) => crate::error::damaged!("`{}` fills a target that it lacks", motive.name),
            None => pick(&self.archetype.tanks, tank, "tank").map(|_| None)?,
        };
        let value = self.typed(rate, Type::Number, &mut scope)?.parts[0];
        let is_flowing = self.check(value, is_flowing, rate.1, checks);
        let rate = self.graph().apply(Select, [is_flowing, value, Graph::ZERO]);
        Ok(Inflow { tank: tank as usize, item, rate })
    }

    fn places(&mut self, index: u32, motive: &ir::Motive) -> Result<Places> {
        let groups = self.archetype.groups.iter();
        let members = groups.flat_map(|group| group.members.iter().chain(&group.fallback));
        let own = (1..).zip(members).filter(|(_, member)| member.0 == Choice::Motive(index));
        let own: Vec<u64> = own.map(|(member, _)| member).collect();
        let mut entries = self.layout()?.entries.clone();
        entries.retain(|entry| {
            entry.targets as usize >= motive.targets.len()
                && (entry.jobs || motive.stages().is_empty())
        });
        let places = entries.into_iter().map(|entry| {
            self.inliner.spend(entry.depth as usize * own.len())?;
            let (graph, mut is_there) = (self.graph(), Graph::ZERO);
            for (depth, member) in
                (0..entry.depth).flat_map(|depth| own.iter().map(move |it| (depth, it)))
            {
                let operands = [graph.read(Read::Word(entry.member(depth))), graph.word(*member)];
                let is_it = graph.apply(SameId, operands);
                is_there = graph.apply(Or, [is_there, is_it]);
            }
            Ok((entry, is_there))
        });
        places.collect()
    }

    /// A value of the earliest entry that has the motive. It means nothing if none has.
    fn of_earliest(
        &mut self,
        places: &Places,
        value: impl Fn(&mut Graph, EntryLayout) -> Val,
    ) -> Val {
        let graph = self.graph();
        let chosen = places.iter().rfold(None, |later, (entry, is_there)| {
            let own = value(graph, *entry);
            Some(later.map_or(own, |later| graph.apply(Select, [*is_there, own, later])))
        });
        chosen.unwrap_or(Graph::ZERO)
    }
}

/// Each with its stage, if it is in one.
fn flows(motive: &ir::Motive) -> impl Iterator<Item = (Option<u64>, ir::Flow)> {
    let stages = (0..).zip(motive.stages());
    let staged = stages.flat_map(|(at, stage)| stage.flows.iter().map(move |it| (Some(at), *it)));
    motive.flows.iter().map(|flow| (None, *flow)).chain(staged)
}

fn has_flows(motive: &ir::Motive) -> bool {
    flows(motive).next().is_some()
}

/// Whether a flow may look for its stage or its targets in the entries' words.
fn is_placed(motive: &ir::Motive) -> bool {
    flows(motive).any(|(stage, _)| stage.is_some() || !motive.targets.is_empty())
}
