//! An archetype made ready to run. Building it is also what validates the IR.

mod base;
mod batch;
mod bundle;
mod call;
mod condition;
mod facts;
mod flow;
mod footprint;
mod group;
mod heir;
mod level;
mod member;
mod motive;
mod nest;
mod reaction;
mod tank;

pub use base::plans;
pub use batch::{BatchGroup, BatchPlan, Offer, Order, Shapes, Targeted};
pub use bundle::{Bundle, StepPlan};
pub use call::{Call, ClaimPlan, is_recalled};
pub use condition::Condition;
pub use facts::Transition;
pub use footprint::Footprint;
pub use group::{EntryPlan, GroupPlan, Keep, Path, PlainScores, Rule};
pub use heir::Heirs;
pub use level::LevelStep;
pub use member::Member;
pub use motive::{JobPlan, MotivePlan, Progress, Wait};
pub use nest::{Nest, Stage};
pub use reaction::{Effect, EventPlan, Reaction, Send, To};
pub use tank::Tanks;

use crate::error::{Result, damaged};
use crate::graph::{Body, Function, Graph, Inliner, Scope, Typed, Val};
use crate::handle::{Entry, Var};
use crate::ir::{self, Ir, PlaceId, Placed, Table, Type};
use crate::layout::{Layout, Vocabulary};
use crate::limits::INHERITED_PER_NODE;
use crate::tape::{Routine, Tape};
use base::{Base, BatchCost};
use rustc_hash::FxHashMap;
use std::sync::{Arc, OnceLock};

#[derive(Debug)]
pub struct Plan {
    pub name: String,
    pub heirs: Heirs,
    /// The plan of agents whose archetype has gone. It has no state at all.
    pub frozen: bool,
    pub graph: Arc<Graph>,
    /// The index of the plan that it was built on, or else its own. A family has one graph.
    pub family: usize,
    pub layout: Layout,
    pub own: FxHashMap<Var, Own>,
    pub lets: Table<Formula>,
    pub tanks: Arc<Tanks>,
    pub events: FxHashMap<usize, Arc<EventPlan>>,
    pub motives: Table<MotivePlan>,
    /// Each motive, at its own index, and then the sequences.
    pub bundles: Table<Bundle>,
    pub groups: Table<GroupPlan>,
    /// Every member of every group. Member 0 is nobody, and ends a path.
    pub members: Table<Member>,
    pub entries: Vec<EntryPlan>,
    pub default_entry: usize,
    entry_index: FxHashMap<Entry, usize>,
    /// Whether anything depends on a motive being current.
    pub tracks_motives: bool,
    pub reacts_to_motives: bool,
    /// Whether it makes or reads any claim. Its agents then decide in the order of their keys.
    pub uses_claims: bool,
    /// Ticks between throws of the dice, or 0 for never.
    pub reroll: u64,
    /// Computes the values that are the same for every agent.
    pub shared: Arc<OnceLock<Tape>>,
    /// The number columns that the graph reads.
    pub loads: Vec<(Val, u32)>,
    /// The most item arguments of one choice that may be recalled.
    recalled: u32,
    /// If it has a base.
    batch_cost: Option<BatchCost>,
    /// What it counts against the limit on a program's size: roughly, its memory in nodes.
    size: usize,
}

/// One of an archetype's own named values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Own {
    Trait(usize),
    Tank(usize),
    Memory(usize),
    Let(usize),
    ItemTank(usize),
}

/// An expression that is evaluated by itself.
#[derive(Debug)]
pub struct Formula {
    pub value: Typed,
    pub place: PlaceId,
    pub routine: Routine,
}

/// A value that is 1 when there is a fault at this place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Check(pub Val, pub PlaceId);

impl Plan {
    /// Adds to `graph`, which the plan is to be given once that is complete.
    fn new(
        ir: &Ir,
        vocabulary: &Vocabulary,
        archetype: &ir::Archetype,
        heirs: &[usize],
        base: Option<Base<'_>>,
        graph: &mut Graph,
    ) -> Result<Plan> {
        let layout = Layout::new(ir, vocabulary, archetype, heirs, base.map(|it| &it.plan.layout))?;
        let heirs = Heirs::new(ir, vocabulary, &layout, heirs)?;
        let (words, effort, values) = (layout.words as usize, graph.effort, graph.len());
        let mut inliner = Inliner::new(ir, Some(Body { vocabulary, archetype, layout }));
        std::mem::swap(&mut inliner.graph, graph);
        let tanks = archetype.tanks.iter().map(|tank| tank.name.as_str()).zip(0..).collect();
        let mut builder =
            Builder { ir, vocabulary, archetype, base, tanks, inliner, reads: ir::Reads::new(ir) };
        builder.inliner.spend(if base.is_some() { 0 } else { words / 4 })?;
        let rest_checks = builder.rests()?;

        let lets = builder.lets()?;
        let mut motives = builder.motives()?;
        let tanks = builder.tanks(rest_checks)?;
        let events = builder.reactions(&mut motives)?;
        let mut bundles =
            archetype.motives.map_onto(base.map(|it| &it.plan.bundles), |at, _| {
                builder.bundle(&[at as u32], &motives)
            })?;
        let (groups, members) = builder.groups(&mut bundles, &motives)?;
        let recalled = bundles.own_rows().map(Bundle::recalled);
        let recalled = recalled.fold(base.map_or(0, |it| it.plan.recalled), u32::max);
        builder.layout()?.keep_arguments(recalled);
        let entries = builder.entries()?;
        let own = builder.own_names()?;

        let Inliner { graph: built, body: Some(Body { layout, .. }), .. } = builder.inliner else {
            damaged!("`{}` has no body", archetype.name)
        };
        *graph = built;
        let parts = bundles.own().count() + groups.own().count();
        let size = graph.effort - effort + heirs.size + members.own().count() + 8 * (4 + parts);
        let size = match base {
            Some(_) => {
                let rebuilt = (graph.len() - values + own.len()) / 4;
                size + rebuilt + (archetype.rows() + words) / INHERITED_PER_NODE
            }
            None => size + 8 * own.len(),
        };
        let columns = [&layout.tracked, &layout.cooldowns];
        let tracks_motives = base.is_some_and(|base| base.plan.tracks_motives)
            || columns.iter().any(|all| all.own_rows().any(Option::is_some))
            || motives.own_rows().any(|motive| motive.cooldown_each.is_some());

        Ok(Plan {
            name: archetype.name.clone(),
            heirs,
            frozen: false,
            tracks_motives,
            recalled,
            reacts_to_motives: archetype
                .reactions
                .iter()
                .any(|it| !matches!(it.trigger, ir::Trigger::Event(_))),
            default_entry: entries.iter().position(|entry| entry.name == "main").unwrap_or(0),
            entry_index: entries.iter().map(|entry| entry.handle).zip(0..).collect(),
            reroll: archetype.reroll.map_or(0, |seconds| crate::time::ticks(seconds).max(1)),
            uses_claims: graph.reads_claims,
            shared: Arc::default(),
            loads: graph.loads(layout.numbers),
            graph: Arc::default(),
            family: 0,
            batch_cost: None,
            size,
            layout,
            own,
            lets,
            tanks,
            events,
            motives,
            bundles,
            groups,
            members,
            entries,
        })
    }

    pub fn frozen(index: usize) -> Result<Plan> {
        let (ir, vocabulary, archetype) = Default::default();
        let mut graph = Graph::new();
        let empty = Plan::new(&ir, &vocabulary, &archetype, &[], None, &mut graph)?;
        Ok(Plan { frozen: true, graph: Arc::new(graph), family: index, ..empty })
    }

    #[inline]
    pub fn entry(&self, entry: Entry) -> Option<usize> {
        if entry == Entry::DEFAULT {
            return (!self.entries.is_empty()).then_some(self.default_entry);
        }
        self.entry_index.get(&entry).copied()
    }

    #[inline]
    pub fn member(&self, member: u32) -> &Member {
        &self.members[member as usize]
    }

    /// The motive or sequence that a member is, unless it is a group.
    #[inline]
    pub fn bundle(&self, member: u32) -> Option<&Bundle> {
        self.member(member).bundle.map(|bundle| &self.bundles[bundle as usize])
    }

    /// The motive that a member is, unless it is a group or a sequence.
    #[inline]
    pub fn motive(&self, member: u32) -> Option<&MotivePlan> {
        self.motives.get(self.member(member).bundle? as usize)
    }

    /// The job that a path ends in, with its motive's index.
    #[inline]
    pub fn job(&self, path: &[u32]) -> Option<(usize, &JobPlan)> {
        let motive = self.member(*path.last()?).bundle? as usize;
        Some((motive, self.motives.get(motive)?.job.as_ref()?))
    }

    /// A group and all that it can reach, nearest first.
    pub fn groups_below(&self, root: u32) -> Vec<u32> {
        let (mut found, mut is_found) = (vec![root], vec![false; self.groups.len()]);
        let mut next = 0;
        while let Some(group) = found.get(next) {
            let children = self.groups[*group as usize]
                .with_fallback()
                .filter_map(|member| self.member(member).child);
            found.extend(
                children.filter(|child| !std::mem::replace(&mut is_found[*child as usize], true)),
            );
            next += 1;
        }
        found
    }

    /// The motives on a path, outermost first, and then in step order.
    pub fn motives_on<'a>(&'a self, path: &'a [u32]) -> impl Iterator<Item = usize> + 'a {
        let bundles = path.iter().filter_map(|member| self.bundle(*member));
        bundles.flat_map(|bundle| &bundle.motives).map(|motive| *motive as usize)
    }
}

struct Builder<'a> {
    ir: &'a Ir,
    vocabulary: &'a Vocabulary,
    archetype: &'a ir::Archetype,
    base: Option<Base<'a>>,
    tanks: FxHashMap<&'a str, usize>,
    inliner: Inliner<'a>,
    reads: ir::Reads<'a>,
}

impl Builder<'_> {
    fn graph(&mut self) -> &mut Graph {
        &mut self.inliner.graph
    }

    fn layout(&mut self) -> Result<&mut Layout> {
        let Some(body) = &mut self.inliner.body else { damaged!("an archetype has no body") };
        Ok(&mut body.layout)
    }

    fn typed(&mut self, placed: Placed, ty: Type, scope: &mut Scope) -> Result<Typed> {
        let typed = self.inliner.root(placed, scope)?;
        typed.expect(ty).map_err(|error| error.at(placed.1))?;
        Ok(typed)
    }

    /// A number that reads no variable.
    fn number(&mut self, placed: Placed) -> Result<Val> {
        Ok(self.typed(placed, Type::Number, &mut Scope::default())?.parts[0])
    }

    fn formula(&mut self, placed: Placed, ty: Type, scope: &mut Scope) -> Result<Formula> {
        Ok(Formula::new(self.typed(placed, ty, scope)?, placed.1))
    }

    /// The setting's value, or `default` where it is missing or faulty.
    fn setting(
        &mut self,
        placed: Option<Placed>,
        default: Val,
        checks: &mut Vec<Check>,
    ) -> Result<Val> {
        self.setting_in(&mut Scope::default(), placed, default, checks)
    }

    fn setting_in(
        &mut self,
        scope: &mut Scope,
        placed: Option<Placed>,
        default: Val,
        checks: &mut Vec<Check>,
    ) -> Result<Val> {
        let Some(placed) = placed else { return Ok(default) };
        let value = self.typed(placed, Type::Number, scope)?.parts[0];
        let sound = self.check(value, Graph::ONE, placed.1, checks);
        Ok(self.graph().apply(Function::Select, [sound, value, default]))
    }

    /// Whether the value is wanted and finite. It is a fault if it is wanted and isn't.
    fn check(&mut self, value: Val, wanted: Val, place: PlaceId, checks: &mut Vec<Check>) -> Val {
        let graph = self.graph();
        let finite = graph.apply(Function::Finite, [value]);
        let odd = graph.apply(Function::Not, [finite]);
        let faulty = graph.apply(Function::And, [wanted, odd]);
        if faulty != Graph::ZERO {
            checks.push(Check(faulty, place));
        }
        graph.apply(Function::And, [wanted, finite])
    }

    fn lets(&mut self) -> Result<Table<Formula>> {
        let (lets, shared) = (&self.archetype.lets, self.base.map(|base| &base.plan.lets));
        // In the order of their nodes, each finds the ones that it reads already inlined.
        let mut order = Vec::from_iter(lets.own_or_all(shared.is_some()).map(|named| named.value));
        order.sort_by_key(|placed| placed.0);
        let mut scope = Scope::default();
        for placed in order {
            self.inliner.root(placed, &mut scope)?;
        }
        lets.map_onto(shared, |_, named| {
            Ok(Formula::new(self.inliner.root(named.value, &mut scope)?, named.value.1))
        })
    }

    fn own_names(&self) -> Result<FxHashMap<Var, Own>> {
        let ir::Archetype { traits, tanks, memories, lets, item_tanks, .. } = self.archetype;
        let all = (traits.iter().map(|own| &own.slot.name).zip((0..).map(Own::Trait)))
            .chain(tanks.iter().map(|own| &own.name).zip((0..).map(Own::Tank)))
            .chain(memories.iter().map(|own| &own.name).zip((0..).map(Own::Memory)))
            .chain(lets.iter().map(|own| &own.name).zip((0..).map(Own::Let)))
            .chain(item_tanks.iter().map(|own| &own.tank.name).zip((0..).map(Own::ItemTank)));
        let mut names = FxHashMap::default();
        for (name, own) in all {
            let var = Var::named(name);
            if names.insert(var, own).is_some() || self.vocabulary.input_index.contains_key(&var) {
                damaged!("`{}` has the value `{name}` twice", self.archetype.name);
            }
        }
        Ok(names)
    }
}

impl Formula {
    fn new(value: Typed, place: PlaceId) -> Formula {
        let value = value.bare();
        Formula { routine: Routine::new(value.parts.iter().copied()), value, place }
    }
}
