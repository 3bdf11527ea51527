//! The `fill` and `drain` lines of the motives and stages that are current.

use super::{Builder, Check};
use crate::error::{Result, pick};
use crate::graph::Function::*;
use crate::graph::{Graph, Read, SENSED, Scope, Val};
use crate::ir::{self, Choice, Type};
use crate::layout::EntryLayout;

pub struct Inflow {
    pub tank: usize,
    /// For an item tank, the id whose level it changes.
    pub item: Option<Val>,
    /// 0 unless it is flowing.
    pub rate: Val,
}

/// Each entry that can have a motive as its choice, and whether it does. The earliest comes first.
type Places = Vec<(EntryLayout, Val)>;

impl Builder<'_> {
    pub(super) fn inflows(&mut self, checks: &mut Vec<Check>) -> Result<Vec<Inflow>> {
        // By name, so that moving a motive in the file can't change how the sum rounds.
        let mut motives: Vec<_> = (0..).zip(&self.archetype.motives).collect();
        motives.sort_by_key(|(_, motive)| &motive.name);
        let mut inflows = Vec::new();
        for (index, motive) in motives {
            let stages = (0..).zip(motive.stages());
            let staged =
                stages.flat_map(|(at, stage)| stage.flows.iter().map(move |flow| (Some(at), flow)));
            for (stage, flow) in motive.flows.iter().map(|flow| (None, flow)).chain(staged) {
                inflows.push(self.inflow(index, stage, *flow, checks)?);
            }
        }
        Ok(inflows)
    }

    fn inflow(
        &mut self,
        index: u32,
        stage: Option<u64>,
        flow: ir::Flow,
        checks: &mut Vec<Check>,
    ) -> Result<Inflow> {
        let ir::Flow { tank, rate, target } = flow;
        let motive = &self.archetype.motives[index as usize];
        let mut used = target.map_or(0, |target| 1u128.unbounded_shl(target));
        if !motive.targets.is_empty() {
            used |= self.reads.of(rate.0).used;
        }
        let places = if used != 0 || stage.is_some() { self.places(index)? } else { Vec::new() };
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

    fn places(&mut self, motive: u32) -> Result<Places> {
        let groups = self.archetype.groups.iter();
        let members = groups.flat_map(|group| group.members.iter().chain(&group.fallback));
        let own = (1..).zip(members).filter(|(_, member)| member.0 == Choice::Motive(motive));
        let own: Vec<u64> = own.map(|(member, _)| member).collect();
        let motive = &self.archetype.motives[motive as usize];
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
