//! Keeps an agent's levels with their items, as those come into its sense and leave it.

use super::{List, Page};
use crate::layout::{AT_REST, Levels};

/// Memory that moving levels reuses.
#[derive(Clone, Default)]
pub struct LevelScratch {
    /// One agent's levels that are away from rest: each id, offset among the tanks, and level.
    pub known: Vec<(u64, u32, f64)>,
    /// A sense's ids and then its levels by columns, from before they are replaced.
    before: Vec<f64>,
    spans: Vec<std::ops::Range<usize>>,
    /// Levels after a step, which wait until all have been computed.
    pub stepped: Vec<f64>,
    /// Those that `keep` chooses among: how far from rest, and the position.
    pub ranked: Vec<(f64, u32)>,
}

impl Page {
    /// The stored level of an id.
    pub fn level(&self, levels: &Levels, row: usize, offset: u32, id: u64) -> f64 {
        let found = levels.homes().into_iter().find_map(|(list, first)| {
            let list = self.list(list, row);
            Some(list.get(first + offset, list.find(id)? as usize))
        });
        found.unwrap_or(AT_REST)
    }

    /// Says whether the item is out of sight.
    pub fn set_level(
        &mut self,
        levels: &Levels,
        row: usize,
        level: (u64, u32, f64),
        scratch: &mut LevelScratch,
    ) -> bool {
        let (id, offset, stored) = level;
        for (list, first) in levels.homes() {
            if let Some(item) = self.list(list, row).find(id) {
                self.sense_mut(list).list_mut(row).column(first + offset)[item as usize] = stored;
                return list == levels.absent;
            }
        }
        if !stored.is_nan() {
            scratch.known.clear();
            collect(self.list(levels.absent, row), 1, levels, &mut scratch.known);
            scratch.known.insert(scratch.known.partition_point(|own| own.0 < id), level);
            self.replace_absent(levels, row, &scratch.known);
        }
        true
    }

    /// Gives the levels that are away from rest, by rising id.
    pub fn levels(&self, levels: &Levels, row: usize, out: &mut Vec<(u64, u32, f64)>) {
        out.clear();
        for (list, first) in levels.homes() {
            collect(self.list(list, row), first, levels, out);
        }
        out.sort_unstable_by_key(|(id, offset, _)| (*id, *offset));
    }

    /// Replaces all the levels. It leaves in `known` those that are out of sight.
    pub fn place_levels(&mut self, levels: &Levels, row: usize, known: &mut Vec<(u64, u32, f64)>) {
        let table = self.sense_mut(levels.sense);
        if !table.span(row).is_empty() {
            let mut room = table.list_mut(row);
            (0..levels.count()).for_each(|offset| room.column(levels.first + offset).fill(AT_REST));
        }
        known.retain(|&(id, offset, level)| {
            let Some(item) = table.list(row).find(id) else { return true };
            table.list_mut(row).column(levels.first + offset)[item as usize] = level;
            false
        });
        known.sort_unstable_by_key(|own| own.0);
        self.replace_absent(levels, row, known);
    }

    /// Must be called before these rows' items of the sense are replaced.
    pub fn lift_levels(&self, levels: &Levels, row: Option<usize>, scratch: &mut LevelScratch) {
        let table = self.sense(levels.sense);
        let list = row.map_or(table.all(), |row| table.list(row));
        scratch.spans.clear();
        match row {
            Some(_) => scratch.spans.push(0..list.len()),
            None => scratch.spans.extend((0..self.len()).map(|row| table.span(row))),
        }
        scratch.before.clear();
        for column in [0].into_iter().chain(levels.first..levels.first + levels.count()) {
            scratch.before.extend_from_slice(if list.len() > 0 {
                list.column(column)
            } else {
                &[]
            });
        }
    }

    /// Gives a row's new items their levels. `lifted` is its place among the rows that were lifted.
    /// Says whether any more are out of sight.
    #[inline]
    pub fn settle_levels(
        &mut self,
        levels: &Levels,
        row: usize,
        lifted: usize,
        scratch: &mut LevelScratch,
    ) -> bool {
        let LevelScratch { known, before, spans, .. } = scratch;
        let (span, stride) = (spans[lifted].clone(), before.len() / (1 + levels.tanks.len()));
        let column = |column: u32| &before[column as usize * stride..][span.clone()];
        let list = self.list(levels.sense, row);
        if list.len() == span.len() {
            if span.is_empty() {
                return false;
            }
            let pairs = list.column(0).iter().zip(column(0));
            if pairs.fold(0, |any, (new, old)| any | new.to_bits() ^ old.to_bits()) == 0 {
                let mut room = self.sense_mut(levels.sense).list_mut(row);
                for offset in 0..levels.count() {
                    room.column(levels.first + offset).copy_from_slice(column(1 + offset));
                }
                return false;
            }
        }

        // Both lists rise, so one pass pairs them.
        known.clear();
        let (ids, mut next, mut has_returned) = (column(0), 0, false);
        let [table, absent] = self.two_senses_mut(levels.sense, levels.absent);
        let mut leave = |item: usize| {
            let all = (0..levels.count()).map(|at| (ids[item].to_bits(), at, column(1 + at)[item]));
            known.extend(all.filter(|own| !own.2.is_nan()));
        };
        for item in 0..table.list(row).len() {
            let id = table.list(row).id(item as u32);
            while ids.get(next).is_some_and(|old| old.to_bits() < id) {
                leave(next);
                next += 1;
            }
            let stays = ids.get(next).is_some_and(|old| old.to_bits() == id);
            let returns = if stays { None } else { absent.list(row).find(id) };
            for offset in 0..levels.count() {
                table.list_mut(row).column(levels.first + offset)[item] = match returns {
                    _ if stays => column(1 + offset)[next],
                    Some(at) => absent.list(row).get(1 + offset, at as usize),
                    None => AT_REST,
                };
            }
            next += usize::from(stays);
            has_returned |= returns.is_some();
        }
        (next..ids.len()).for_each(leave);
        let has_more = !known.is_empty();
        if has_more || has_returned {
            collect(absent.list(row), 1, levels, known);
            known.retain(|own| !has_returned || table.list(row).find(own.0).is_none());
            known.sort_unstable_by_key(|own| own.0);
            self.replace_absent(levels, row, known);
        }
        has_more
    }

    /// `known` is by rising id.
    fn replace_absent(&mut self, levels: &Levels, row: usize, known: &[(u64, u32, f64)]) {
        let items = || known.chunk_by(|a, b| a.0 == b.0);
        let mut room =
            self.sense_mut(levels.absent).replace(row, items().count(), 1 + levels.count());
        if known.is_empty() {
            return;
        }
        (1..=levels.count()).for_each(|column| room.column(column).fill(AT_REST));
        for (item, own) in items().enumerate() {
            room.column(0)[item] = f64::from_bits(own[0].0);
            own.iter().for_each(|(_, offset, level)| room.column(1 + offset)[item] = *level);
        }
    }
}

fn collect(list: List<'_>, first: u32, levels: &Levels, out: &mut Vec<(u64, u32, f64)>) {
    for item in 0..list.len() {
        let id = list.id(item as u32);
        let all = (0..levels.count()).map(|offset| (id, offset, list.get(first + offset, item)));
        out.extend(all.filter(|own| !own.2.is_nan()));
    }
}
