//! An archetype with a base builds only its own rows, and takes the rest from its base's plan.
//!
//! Their plans have one graph, and agree on the base's columns. Each has its own pages.

use super::Plan;
use crate::error::{Limit, Result, fail};
use crate::graph::Graph;
use crate::ir::{self, Choice, Effect, Ir, Table, Written};
use crate::layout::Vocabulary;
use crate::limits::MAX_PROGRAM_NODES;
use rustc_hash::FxHashMap;
use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

#[derive(Clone, Copy)]
pub struct Base<'a> {
    pub archetype: &'a ir::Archetype,
    /// Its tables are shared.
    pub plan: &'a Plan,
    /// Its motives and groups.
    names: &'a FxHashMap<&'a str, Choice>,
}

impl Base<'_> {
    /// Whether an archetype inherits a motive or a group of this name.
    pub fn gives(&self, name: &str, heir: &ir::Archetype) -> bool {
        match self.names.get(name) {
            Some(Choice::Motive(row)) => heir.motives.origin(*row as usize).is_some(),
            Some(Choice::Group(row)) => heir.groups.origin(*row as usize).is_some(),
            Some(Choice::Sequence(_)) | None => false,
        }
    }
}

/// A batch's tapes repeat the base's, and are made in play, so a program may have only so many.
/// An entry that gets none decides each agent alone, with the same result.
#[derive(Debug)]
pub struct BatchCost {
    nodes: usize,
    /// By the whole program.
    spent: Arc<AtomicUsize>,
}

impl BatchCost {
    pub fn pay(&self) -> bool {
        let more = |spent: usize| Some(spent + self.nodes).filter(|it| *it <= MAX_PROGRAM_NODES);
        self.spent.fetch_update(Ordering::Relaxed, Ordering::Relaxed, more).is_ok()
    }
}

/// A plan for each archetype. `heirs` are those that differ from each only in numbers.
pub fn plans(ir: &Ir, vocabulary: &Vocabulary, heirs: &[Vec<usize>]) -> Result<Vec<Plan>> {
    let mut families: Vec<Vec<usize>> = vec![Vec::new(); ir.archetypes.len()];
    let mut is_founder = vec![true; ir.archetypes.len()];
    let mut written = vec![None; ir.archetypes.len()];
    for (index, archetype) in ir.archetypes.iter().enumerate() {
        let Some(at) = archetype.base.map(|base| base as usize) else { continue };
        let Some(base) = ir.archetypes.get(at).filter(|it| it.base.is_none()) else { continue };
        let written = *written[at].get_or_insert_with(|| written_memories(base));
        if heirs[index].is_empty() && can_build_on(ir, archetype, base, written) {
            families[at].push(index);
            is_founder[index] = false;
        }
    }

    let (mut all, mut size) = (Vec::with_capacity(ir.archetypes.len()), 0);
    let mut build = |index: usize, base: Option<Base<'_>>, graph: &mut Graph| {
        let archetype = &ir.archetypes[index];
        let plan = Plan::new(ir, vocabulary, archetype, &heirs[index], base, graph);
        let plan = plan.and_then(|plan| {
            size += plan.size;
            if size > MAX_PROGRAM_NODES {
                fail!(
                    Limit::Program,
                    "with `{}`, the whole program passes the limit of {MAX_PROGRAM_NODES} nodes",
                    plan.name
                );
            }
            Ok((index, plan))
        });
        plan.map_err(|error| error.at(archetype.place))
    };
    let spent = Arc::default();
    for founder in (0..ir.archetypes.len()).filter(|index| is_founder[*index]) {
        let (mut graph, first) = (Graph::new(), all.len());
        all.push(build(founder, None, &mut graph)?);
        let (effort, reads_claims) = (graph.effort, graph.reads_claims);
        let archetype = &ir.archetypes[founder];
        let names = LazyCell::new(|| {
            let motives =
                archetype.motives.iter().map(|it| &*it.name).zip((0..).map(Choice::Motive));
            let groups = archetype.groups.iter().map(|it| &*it.name).zip((0..).map(Choice::Group));
            motives.chain(groups).collect()
        });
        for &index in &families[founder] {
            all[first].1.share();
            (graph.effort, graph.reads_claims) = (effort, reads_claims);
            let base = Base { archetype, plan: &all[first].1, names: &names };
            let (index, plan) = build(index, Some(base), &mut graph)?;
            let batch_cost = Some(BatchCost { nodes: base.plan.size, spent: Arc::clone(&spent) });
            all.push((index, Plan { batch_cost, ..plan }));
        }
        graph.seal();
        let (graph, shared) = (Arc::new(graph), Arc::default());
        for (_, plan) in &mut all[first..] {
            (plan.graph, plan.shared) = (Arc::clone(&graph), Arc::clone(&shared));
            plan.family = founder;
        }
    }
    all.sort_by_cached_key(|(index, _)| *index);
    Ok(all.into_iter().map(|(_, plan)| plan).collect())
}

/// Whether all that the base has planned means the same in this archetype.
fn can_build_on(ir: &Ir, archetype: &ir::Archetype, base: &ir::Archetype, written: usize) -> bool {
    let ir::Archetype { traits, tanks, memories, motives, groups, item_tanks, .. } = archetype;
    let is_like = |own: &ir::Slot, kept: Option<&ir::Slot>| {
        kept.is_none_or(|kept| kept.default.ty() == own.default.ty())
    };
    // Whatever reads a level has its tank's `rest` in it.
    let rest =
        |own: &ir::ItemTank| own.tank.rest.map(|it| ir.constant(it.0).ok().flatten().ok_or(it.0));
    let reads_alike = |own: &ir::ItemTank, kept: &ir::ItemTank| {
        (own.sense, own.tank.range, rest(own)) == (kept.sense, kept.tank.range, rest(kept))
    };
    // The lists' numbers follow from the enums that motives go over.
    let enums = |motive: &ir::Motive| -> Vec<u32> {
        motive.targets.iter().filter(|it| it.is_enum).map(|it| it.over).collect()
    };
    let all_enums =
        |motives: &Table<ir::Motive>| -> BTreeSet<u32> { motives.iter().flat_map(enums).collect() };
    archetype.is_aligned()
        && traits.len() >= base.traits.len()
        && tanks.len() >= base.tanks.len()
        && groups.len() >= base.groups.len()
        && memories.len() >= written
        && item_tanks.len() == base.item_tanks.len()
        && item_tanks.own().all(|(at, own)| reads_alike(own, &base.item_tanks[at]))
        && traits.own().all(|(at, own)| is_like(&own.slot, base.traits.get(at).map(|it| &it.slot)))
        && memories.own().all(|(at, own)| at >= written || is_like(own, base.memories.get(at)))
        && (motives.own().all(|(at, own)| enums(own) == base.motives.get(at).map_or(vec![], enums))
            || all_enums(motives) == all_enums(&base.motives))
}

/// How many memories it takes to have all that are written. Those that tests add come after them.
fn written_memories(archetype: &ir::Archetype) -> usize {
    let stages = archetype.motives.iter().flat_map(ir::Motive::stages).flat_map(|it| &it.effects);
    let set = archetype.reactions.iter().flat_map(|it| &it.effects).chain(stages);
    let set = set.filter_map(|effect| match effect {
        Effect::Set(Written::Memory(memory), _) => Some(*memory),
        _ => None,
    });
    let remembered = archetype.motives.iter().flat_map(|it| &it.remembers).map(|it| it.memory);
    set.chain(remembered).max().map_or(0, |last| last as usize + 1)
}

impl Plan {
    fn share(&mut self) {
        self.layout.share();
        self.lets.share();
        self.motives.share();
        self.bundles.share();
        for group in self.groups.own_mut() {
            group.plain_scores.iter_mut().for_each(|scores| scores.values.share());
        }
        self.groups.share();
        self.members.share();
    }
}
