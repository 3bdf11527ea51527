//! A job's current candidate and its noted one. Either may have a target that isn't sensed, and
//! neither begins at the first stage, so they are evaluated by id, apart from the search.
//!
//! Such a candidate's items end in a mark that says which it is.

use super::{Flow, Items, Selection};
use crate::agent::Ids;
use crate::eval::{Machine, Scene};
use crate::layout::EntryLayout;
use crate::math::truth;
use crate::plan::{Bundle, Progress};

pub const CURRENT: u32 = u32::MAX;
pub const NOTED: u32 = u32::MAX - 1;
/// Marks the position before which a target would be, if it were sensed.
const MISSING: u32 = 1 << 31;

/// A number that rises with the item's id.
#[inline]
pub fn rank(item: &u32) -> u32 {
    item.rotate_left(1) ^ 1
}

impl Scene<'_> {
    /// The id of one of a candidate's targets.
    #[inline]
    pub fn id(&self, entry: EntryLayout, bundle: &Bundle, items: &[u32], target: usize) -> u64 {
        let note = || self.plan.layout.notes[bundle.motives[0] as usize];
        match items.get(bundle.lists.len()) {
            None => self.page.list(bundle.lists[target], self.row).id(items[target]),
            Some(&CURRENT) => self.word(entry.target_id(target as u32)),
            Some(_) => note().map_or(0, |note| self.word(note.targets().start + target as u32)),
        }
    }

    /// Makes the machine ready for a candidate, and gives the form of the bundle to evaluate.
    #[inline]
    pub fn bind<'b>(
        &self,
        machine: &mut Machine,
        entry: EntryLayout,
        bundle: &'b Bundle,
        items: &[u32],
    ) -> &'b Bundle {
        let Some((by_id, &mark)) = bundle.by_id.as_ref().zip(items.get(bundle.lists.len())) else {
            for (binder, item) in bundle.binders.iter().zip(items) {
                machine.bound[binder.0 as usize] = *item;
            }
            return bundle;
        };
        let Progress { next, resumed } = match mark {
            CURRENT => self.progress(entry),
            _ => self.note(bundle.motives[0] as usize).map(|note| note.0).unwrap_or_default(),
        };
        let ids =
            (0..bundle.lists.len()).map(|at| f64::from_bits(self.id(entry, bundle, items, at)));
        machine.give(ids.chain([next.into(), resumed.into(), truth(mark == CURRENT)]));
        by_id
    }

    /// The items of a job's current or noted candidate, unless it lacks a target that it needs.
    fn marked(
        &self,
        bundle: &Bundle,
        (progress, ids): &(Progress, Ids),
        mark: u32,
    ) -> Option<Items> {
        let motive = bundle.motives[0] as usize;
        let job = self.plan.motives[motive].job.as_ref()?;
        let items = bundle.lists.iter().zip(ids).map(|(list, id)| {
            self.position(*list, *id)
                .unwrap_or_else(|| MISSING | self.page.list(*list, self.row).rank(*id))
        });
        self.lacks((motive, job), *progress, ids).is_none().then(|| items.chain([mark]).collect())
    }
}

impl Selection<'_> {
    /// The job's progress and targets, if it is this entry's choice.
    fn current_job(&self, bundle: &Bundle) -> Option<(Progress, Ids)> {
        let (entry, path) = (self.entry().layout, &self.selector.current);
        let is_it = self.scene.plan.job(path)?.0 == bundle.motives[0] as usize;
        is_it.then(|| (self.scene.progress(entry), self.scene.targets(entry, path).collect()))
    }

    pub fn current_job_items(&self, bundle: &Bundle) -> Option<Items> {
        self.scene.marked(bundle, &self.current_job(bundle)?, CURRENT)
    }

    /// Offers the current and noted candidates, and says whether the usual ones are offered too. The
    /// search is to pass over those with the same targets.
    pub(super) fn offer_job(&mut self, group: u32, member: u32, bundle: &Bundle) -> Flow<bool> {
        let (scene, motive) = (self.scene, bundle.motives[0] as usize);
        self.selector.passed_over.clear();
        let current = self.current_job(bundle);
        if let Some(current) = &current {
            self.selector.passed_over.extend(scene.find(bundle, current.1.iter().copied()));
            if let Some(items) = scene.marked(bundle, current, CURRENT) {
                self.offer_marked(group, member, bundle, &items, self.is_incumbent(member));
            }
        }
        let note = scene.note(motive).filter(|note| current.is_none_or(|own| own.1 != note.1));
        let mut has_usual = true;
        if let Some(note) = note
            && let Some(items) = scene.marked(bundle, &note, NOTED)
            && self.offer_marked(group, member, bundle, &items, false)
        {
            self.selector.passed_over.extend(scene.find(bundle, note.1.into_iter()));
            let mut paths = scene.plan.entries.iter().map(|entry| scene.path(entry.layout));
            has_usual = paths.any(|path| scene.plan.job(&path).is_some_and(|job| job.0 == motive));
        }
        self.within_limit()?;
        Ok(has_usual && (!bundle.lists.is_empty() || self.selector.passed_over.is_empty()))
    }

    /// Says whether it is available.
    fn offer_marked(
        &mut self,
        group: u32,
        member: u32,
        bundle: &Bundle,
        items: &[u32],
        is_favoured: bool,
    ) -> bool {
        let (scene, entry) = (self.scene, self.entry().layout);
        let is_waiting = scene.is_waiting(bundle, |target| scene.id(entry, bundle, items, target));
        let by_id = self.bind(bundle, items);
        let Some(score) = (!is_waiting).then(|| self.score_head(by_id)).flatten() else {
            return false;
        };
        let pool = &mut self.state(group).pool;
        let is_favoured = is_favoured && pool.settings.has_favourite();
        pool.offer(
            if is_favoured { pool.settings.favour(score) } else { score },
            score,
            member,
            items,
        );
        true
    }
}
