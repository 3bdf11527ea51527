//! Groups and entries.

use super::member::Listing;
use super::{BatchPlan, Builder, Bundle, Check, Member, MotivePlan, Plan};
use crate::error::{Result, damaged};
use crate::graph::{Function, Graph, Val};
use crate::handle::Entry;
use crate::ir::{self, Choice, Floor, PlaceId, Table};
use crate::layout::{EntryLayout, distinct};
use crate::tape::Routine;
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// The members taken, from the entry's group down to a motive or sequence that does actions.
pub type Path = SmallVec<[u32; 8]>;

#[derive(Debug)]
pub struct GroupPlan {
    pub name: String,
    pub place: PlaceId,
    pub rule: Rule,
    pub members: Range<u32>,
    /// It comes right after the members.
    pub fallback: Option<u32>,
    pub inertia: Val,
    pub margin: Val,
    pub floor: Val,
    pub checks: Vec<Check>,
    pub settings: Routine,
    pub plain_scores: Option<PlainScores>,
}

/// For a `best` of distinct members that need no loop and no group.
#[derive(Debug)]
pub struct PlainScores {
    /// Each one's gate and score.
    pub values: Table<[Val; 2]>,
    /// Gives the own rows of those.
    pub own: Arc<Routine>,
    /// The base's, which gives the others.
    pub inherited: Option<Arc<Routine>>,
}

#[derive(Debug)]
pub enum Rule {
    First,
    Ratio(Vec<Val>),
    Best { keep: Keep, weighted: bool },
}

#[derive(Clone, Copy, Debug)]
pub enum Keep {
    Difficulty(Val),
    Top(Val),
}

#[derive(Debug)]
pub struct EntryPlan {
    pub name: String,
    pub handle: Entry,
    pub root: u32,
    pub layout: EntryLayout,
    pub batch: OnceLock<Option<BatchPlan>>,
}

impl GroupPlan {
    pub fn with_fallback(&self) -> impl Iterator<Item = u32> + use<> {
        self.members.clone().chain(self.fallback)
    }
}

impl Builder<'_> {
    pub(super) fn groups(
        &mut self,
        bundles: &mut Table<Bundle>,
        motives: &Table<MotivePlan>,
    ) -> Result<(Table<GroupPlan>, Table<Member>)> {
        let (all, base) = (&self.archetype.groups, self.base.map(|base| base.plan));
        let mut groups = base.map(|base| base.groups.heir(0)).unwrap_or_default();
        let mut listing = Listing::new(self, bundles, motives);
        for (index, group) in all.iter().enumerate() {
            let first = listing.members.len() as u32;
            let has_repeats = listing.add(self, index)?;
            let kept = base.and_then(|base| base.groups.get(index));
            let own = first as usize..first as usize + group.members.len();
            let is_same = |kept: &GroupPlan| {
                let mut runs = listing.members.origins_of(own.clone());
                kept.members.start == first
                    && (kept.plain_scores.is_none() || runs.all(|(_, from)| from.is_some()))
            };
            if all.origin(index).is_some() && kept.is_some_and(is_same) {
                groups.inherit(index..index + 1);
                continue;
            }
            let mut plan = self.group(group, first).map_err(|error| error.at(group.place))?;
            if let (Rule::Best { .. }, false) = (&plan.rule, has_repeats) {
                plan.plain_scores = self.plain_scores(&listing, own, kept);
            }
            groups.push(plan);
        }
        Ok((groups, listing.members))
    }

    /// `kept` is the base's group.
    fn plain_scores(
        &self,
        listing: &Listing<'_>,
        members: Range<usize>,
        kept: Option<&GroupPlan>,
    ) -> Option<PlainScores> {
        let shared = kept.and_then(|kept| Some((kept.members.start, kept.plain_scores.as_ref()?)));
        let mut values = shared.map(|(_, it)| it.values.heir(0)).unwrap_or_default();
        let mut inherited = None;
        for (rows, from) in listing.members.origins_of(members) {
            if let Some(from) = from {
                let (first, shared) = shared?;
                values.inherit(from - first as usize..from - first as usize + rows.len());
                inherited = Some(shared.own.clone());
                continue;
            }
            for row in rows {
                let bundle = &listing.bundles[listing.members[row].bundle? as usize];
                let is_cheap =
                    |both: &[Val; 2]| both.iter().all(|it| !self.inliner.graph.info(*it).folds);
                values.push(bundle.plain().filter(|both| !bundle.is_job() && is_cheap(both))?);
            }
        }
        let own = Arc::new(Routine::new(values.own_rows().flatten().copied()));
        Some(PlainScores { values, own, inherited })
    }

    fn group(&mut self, group: &ir::Group, first: u32) -> Result<GroupPlan> {
        let mut checks = Vec::new();
        let inertia = self.setting(group.inertia, Graph::ZERO, &mut checks)?;
        let margin = self.setting(group.margin, Graph::ZERO, &mut checks)?;
        let floor = match group.floor {
            Floor::Zero => Graph::ZERO,
            Floor::None => self.graph().constant(f64::NEG_INFINITY),
            Floor::At(placed) => self.setting(Some(placed), Graph::ZERO, &mut checks)?,
        };
        let mut outputs = vec![inertia, margin, floor];
        let rule = match &group.rule {
            ir::Rule::First => Rule::First,
            ir::Rule::Ratio(parts) => {
                if parts.len() != group.members.len() {
                    damaged!("the ratio `{}` doesn't have one part for each member", group.name);
                }
                let parts =
                    parts.iter().map(|part| self.setting(Some(*part), Graph::ZERO, &mut checks));
                let parts = parts.collect::<Result<Vec<Val>>>()?;
                outputs.extend(&parts);
                Rule::Ratio(parts)
            }
            ir::Rule::Best { keep, weighted } => {
                if group.members.iter().any(|member| matches!(member.0, Choice::Group(_))) {
                    damaged!("`{}` has a group, which has no score, as a member", group.name);
                }
                let keep = match *keep {
                    Some(ir::Keep::Top(top)) => {
                        Keep::Top(self.setting(Some(top), Graph::ONE, &mut checks)?)
                    }
                    Some(ir::Keep::Difficulty(difficulty)) => {
                        let difficulty = self.setting(Some(difficulty), Graph::ONE, &mut checks)?;
                        Keep::Difficulty(self.graph().clamp(difficulty, Graph::ZERO, Graph::ONE))
                    }
                    None => Keep::Difficulty(if *weighted { Graph::ZERO } else { Graph::ONE }),
                };
                let (Keep::Top(setting) | Keep::Difficulty(setting)) = keep;
                outputs.push(setting);
                Rule::Best { keep, weighted: *weighted }
            }
        };
        // A weight must be above 0, whatever a floor that is computed turns out to be.
        let floor = match rule {
            Rule::Best { weighted: true, .. } => {
                self.graph().apply(Function::Max, [floor, Graph::ZERO])
            }
            _ => floor,
        };
        outputs.push(floor);
        outputs.extend(checks.iter().map(|check| check.0));
        let members = first..first + group.members.len() as u32;
        let fallback = group.fallback.as_ref().map(|_| members.end);
        let (name, settings) = (group.name.clone(), Routine::new(outputs));
        Ok(GroupPlan {
            name,
            place: group.place,
            rule,
            members,
            fallback,
            inertia,
            margin,
            floor,
            checks,
            settings,
            plain_scores: None,
        })
    }

    pub(super) fn entries(&mut self) -> Result<Vec<EntryPlan>> {
        let ir::Archetype { entries, groups, .. } = self.archetype;
        distinct("entry", entries.iter().map(|root| &groups[*root as usize].name))?;
        let plans = entries.iter().zip(&self.layout()?.entries).map(|(root, layout)| {
            let name = groups[*root as usize].name.clone();
            EntryPlan {
                handle: Entry::named(&name),
                name,
                root: *root,
                layout: *layout,
                batch: OnceLock::new(),
            }
        });
        Ok(plans.collect())
    }
}

impl Plan {
    pub fn is_fallback(&self, member: u32) -> bool {
        self.groups[self.member(member).group as usize].fallback == Some(member)
    }

    /// The lists that a member's targets are from.
    pub fn senses(&self, member: u32) -> impl Iterator<Item = usize> {
        self.bundle(member).into_iter().flat_map(|bundle| &bundle.lists).copied()
    }

    /// Follows members' names, each with whether it was the fallback, down to an action.
    pub fn find_path<'a>(
        &self,
        root: u32,
        route: impl Iterator<Item = (&'a str, bool)>,
    ) -> Option<Path> {
        let (mut path, mut group) = (Path::new(), Some(root));
        for (name, was_fallback) in route {
            let members = self.groups[group? as usize]
                .with_fallback()
                .filter(|member| &*self.member(*member).name == name);
            let member = members.min_by_key(|member| self.is_fallback(*member) != was_fallback)?;
            group = self.member(member).child;
            path.push(member);
        }
        group.is_none().then_some(path)
    }
}
