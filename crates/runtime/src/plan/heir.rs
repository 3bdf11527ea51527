//! Heirs that differ from an archetype only in numbers. They share its plan and its pages: each
//! agent says in one column which heir it is, and holds the numbers that vary in others.

use super::Plan;
use crate::error::{ErrorKind, Result, damaged, pick};
use crate::graph::{Inliner, Scope, Typed};
use crate::ir::{self, Ir, NodeId, PlaceId, Placed, Type};
use crate::layout::{Layout, TraitCell, Vocabulary};

#[derive(Debug)]
pub struct HeirPlan {
    /// Among the IR's heirs.
    pub index: usize,
    pub name: String,
    pub place: PlaceId,
    /// By rising index among the plan's traits.
    pub traits: Vec<(usize, TraitCell)>,
    /// Each with its column.
    pub numbers: Vec<(u32, f64)>,
}

#[derive(Debug, Default)]
pub struct Heirs {
    /// Heir 0 is the archetype itself, so heir 1 comes first.
    pub all: Vec<HeirPlan>,
    /// The archetype's own value for each column that an heir may set.
    pub numbers: Vec<(u32, f64)>,
    /// What building them counts against the program's size.
    pub size: usize,
}

impl Heirs {
    pub fn new(
        ir: &Ir,
        vocabulary: &Vocabulary,
        layout: &Layout,
        heirs: &[usize],
    ) -> Result<Heirs> {
        let (mut inliner, mut scope) = (Inliner::new(ir, None), Scope::default());
        let mut constant = |node: NodeId| {
            let place = pick(&ir.nodes, node.0, "node")?.1;
            let typed = match inliner.root(Placed(node, place), &mut scope) {
                Err(error) if error.kind() == ErrorKind::UnknownName => None,
                typed => Some(typed?).filter(|typed| typed.ty != Type::Point),
            };
            let value = |typed: Typed| Some((typed.ty, inliner.graph.as_constant(typed.parts[0])?));
            let Some(found) = typed.and_then(value).filter(|(_, value)| value.is_finite()) else {
                damaged!("an heir varies node {}, which isn't a finite constant", node.0)
            };
            Ok(found)
        };
        let numbers = layout.varied.iter().map(|(node, column)| Ok((*column, constant(*node)?.1)));
        let numbers = numbers.collect::<Result<_>>()?;

        let mut all = Vec::with_capacity(heirs.len());
        for &index in heirs {
            let ir::Heir { name, place, body: _, traits, numbers } = &ir.heirs[index];
            let traits = traits.iter().map(|(index, own)| {
                let shared = pick(&layout.traits, *index, "trait")?;
                let own = TraitCell::new(ir, vocabulary, own, &mut { shared.cell.column })?;
                let (a, b) = (&own.cell, &shared.cell);
                if (&a.name, a.ty, a.range) != (&b.name, b.ty, b.range) {
                    damaged!("`{name}` changes more than the default of `{}`", b.name);
                }
                Ok((*index as usize, own))
            });
            let mut traits = traits.collect::<Result<Vec<_>>>()?;
            traits.sort_by_key(|own| own.0);
            let numbers = numbers.iter().map(|(node, Placed(own, _))| {
                let (ty, number) = constant(*own)?;
                if ty != constant(*node)?.0 {
                    damaged!("`{name}` changes the type of node {}", node.0);
                }
                Ok((layout.varied[node], number))
            });
            let numbers = numbers.collect::<Result<_>>()?;
            all.push(HeirPlan { index, name: name.clone(), place: *place, traits, numbers });
        }
        let size = all.iter().map(|heir| 1 + heir.traits.len()).sum::<usize>();
        Ok(Heirs { all, numbers, size: size + inliner.graph.effort })
    }
}

impl Plan {
    pub fn heir(&self, heir: usize) -> Option<&HeirPlan> {
        self.heirs.all.get(heir.checked_sub(1)?)
    }

    pub fn name_of(&self, heir: usize) -> &str {
        self.heir(heir).map_or(&self.name, |heir| &heir.name)
    }

    /// The names of the archetypes that have this plan, by their number as heirs.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        (0..=self.heirs.all.len()).map(|heir| self.name_of(heir))
    }

    pub fn trait_of(&self, heir: usize, index: usize) -> &TraitCell {
        let own = self.heir(heir).and_then(|heir| {
            let found = heir.traits.binary_search_by_key(&index, |own| own.0).ok()?;
            Some(&heir.traits[found].1)
        });
        own.unwrap_or(&self.layout.traits[index])
    }
}
