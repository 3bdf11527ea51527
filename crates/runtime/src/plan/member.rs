//! The members of an archetype's groups, in one table.

use super::{Builder, Bundle, MotivePlan};
use crate::dice;
use crate::error::{Result, damaged};
use crate::ir::{self, Choice, PlaceId, Table};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A motive, sequence or group, as it is listed in one group.
#[derive(Debug, Default)]
pub struct Member {
    pub name: Arc<str>,
    pub place: PlaceId,
    pub group: u32,
    pub bundle: Option<u32>,
    /// The group that it is, or that the motive does.
    pub child: Option<u32>,
    /// Names its die.
    pub die: u64,
}

impl Member {
    /// Whether both are the same motive, sequence or group.
    #[inline]
    pub fn is_like(&self, other: &Member) -> bool {
        (self.bundle, self.child) == (other.bundle, other.child)
    }
}

/// Lists the members, group by group, and gives each sequence a bundle.
pub(super) struct Listing<'a> {
    pub members: Table<Member>,
    pub bundles: &'a mut Table<Bundle>,
    motives: &'a Table<MotivePlan>,
    sequences: FxHashMap<Vec<u32>, u32>,
    /// Whether each motive's bundle is the archetype's own.
    is_own: Vec<bool>,
}

impl<'a> Listing<'a> {
    pub fn new(
        builder: &Builder<'_>,
        bundles: &'a mut Table<Bundle>,
        motives: &'a Table<MotivePlan>,
    ) -> Listing<'a> {
        let mut is_own = vec![false; bundles.len()];
        bundles.own().for_each(|(row, _)| is_own[row] = true);
        let nobody = || Table::from_iter([Member::default()]);
        Listing {
            members: builder.base.map_or_else(nobody, |base| base.plan.members.heir(1)),
            sequences: FxHashMap::default(),
            bundles,
            motives,
            is_own,
        }
    }

    /// Adds a group's members and then its fallback. Says whether any that it built comes twice.
    pub fn add(&mut self, builder: &mut Builder<'_>, index: usize) -> Result<bool> {
        let groups = &builder.archetype.groups;
        let (group, is_inherited) = (&groups[index], groups.origin(index).is_some());
        let kept = builder.base.and_then(|base| base.plan.groups.get(index));
        // A die tells repeats apart. An inherited member has its own already.
        let own = group.members.own_rows().chain(&group.fallback);
        let mut repeats: FxHashMap<&Choice, u64> = own.map(|member| (&member.0, 0)).collect();
        let mut rows = group.members.iter().chain(&group.fallback);
        let fallback = kept.filter(|_| is_inherited).and_then(|kept| kept.fallback);
        let fallback = group.fallback.iter().map(|_| (1, fallback.map(|it| it as usize)));
        let first = kept.map(|kept| kept.members.start as usize);
        let twins = |from: Option<usize>| Some(first? + from?);
        let runs = group.members.origins().map(|(rows, from)| (rows.len(), twins(from)));
        for (count, twins) in runs.chain(fallback) {
            let mut pending = twins.map_or(0..0, |first| first..first);
            for (at, member @ ir::Member(choice, _)) in rows.by_ref().take(count).enumerate() {
                let twin = twins.map(|first| first + at);
                let is_kept = match choice {
                    Choice::Motive(motive) => !self.is_own[*motive as usize],
                    Choice::Group(_) => true,
                    Choice::Sequence(_) => false,
                };
                if twin.is_some() && is_kept {
                    repeats.get_mut(choice).into_iter().for_each(|count| *count += 1);
                    pending.end += 1;
                    continue;
                }
                self.members.inherit(pending);
                pending = twin.map_or(0..0, |twin| twin + 1..twin + 1);
                let repeat = repeats.entry(choice).or_default();
                self.build(builder, index, member, *repeat, twin)?;
                *repeat += 1;
            }
            self.members.inherit(pending);
        }
        Ok(repeats.values().any(|count| *count > 1))
    }

    /// `twin` is the base's member for the same line.
    fn build(
        &mut self,
        builder: &mut Builder<'_>,
        group: usize,
        ir::Member(choice, place): &ir::Member,
        repeat: u64,
        twin: Option<usize>,
    ) -> Result<()> {
        builder.inliner.spend(1)?;
        let groups = &builder.archetype.groups;
        let bundle = match choice {
            Choice::Group(_) => None,
            Choice::Motive(motive) => Some(*motive),
            Choice::Sequence(steps) => {
                Some(self.sequence(builder, steps, twin).map_err(|error| error.at(*place))?)
            }
        };
        let (name, child) = match (choice, bundle.map(|bundle| &self.bundles[bundle as usize])) {
            (Choice::Group(child), _) => {
                (groups[*child as usize].name.as_str().into(), Some(*child))
            }
            (_, bundle) => bundle.map(|it| (it.name.clone(), it.child)).unwrap_or_default(),
        };
        let die = dice::mix(dice::mix(dice::hash(&groups[group].name), dice::hash(&name)), repeat);
        self.members.push(Member { name, place: *place, group: group as u32, bundle, child, die });
        Ok(())
    }

    fn sequence(
        &mut self,
        builder: &mut Builder<'_>,
        steps: &[u32],
        twin: Option<usize>,
    ) -> Result<u32> {
        if steps.len() < 2 {
            damaged!("a sequence is too short");
        }
        if let Some(known) = self.sequences.get(steps) {
            return Ok(*known);
        }
        // `assume` clamps to a tank's range.
        let is_unchanged = builder.archetype.tanks.own().next().is_none()
            && steps.iter().all(|step| !self.is_own[*step as usize]);
        let shared = builder.base.zip(twin).filter(|_| is_unchanged);
        match shared.and_then(|(base, twin)| base.plan.members.get(twin)?.bundle) {
            Some(shared) => self.bundles.inherit(shared as usize..shared as usize + 1),
            None => {
                let bundle = builder.bundle(steps, self.motives)?;
                self.bundles.push(bundle)
            }
        }
        let index = self.bundles.len() as u32 - 1;
        self.sequences.insert(steps.to_vec(), index);
        Ok(index)
    }
}
