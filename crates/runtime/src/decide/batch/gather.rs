//! A few agents from each of many pages, copied onto one so that they fill a batch.

use crate::layout::Layout;
use crate::page::{self, LANES, Page, Rows};
use crate::plan::Footprint;
use smallvec::SmallVec;

/// Pages of one plan, each with the rows that are wanted of it. They take the lanes in order.
#[derive(Default)]
pub struct Gathering<'p> {
    pub homes: SmallVec<[(&'p mut Page, Rows); LANES]>,
    len: usize,
}

impl<'p> Gathering<'p> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn has_room_for(&self, page: &Page, rows: Rows) -> bool {
        self.len + rows.count() <= LANES
            && self.homes.first().is_none_or(|(first, _)| first.plan_index == page.plan_index)
    }

    pub fn push(&mut self, page: &'p mut Page, rows: Rows) {
        self.len += rows.count();
        self.homes.push((page, rows));
    }

    pub fn clear(&mut self) {
        self.homes.clear();
        self.len = 0;
    }

    /// Copies what deciding reads. `spare` is kept from one gathering to the next.
    pub fn gather<'s>(
        &self,
        spare: &'s mut Option<Page>,
        layout: &Layout,
        footprint: &Footprint,
    ) -> &'s mut Page {
        let plan_index = self.homes.first().map_or(0, |(page, _)| page.plan_index);
        let page = spare.get_or_insert_with(|| Page::new(plan_index, layout, LANES));
        page.reuse(plan_index, layout);
        for (home, rows) in &self.homes {
            let (first, listed) = (page.len(), list(*rows));
            let listed = &listed[..rows.count()];
            page.agents.extend(listed.iter().map(|row| home.agents[*row as usize]));
            for column in &footprint.numbers.read {
                gather(
                    &mut page.whole_numbers_mut(*column)[first..],
                    home.whole_numbers(*column),
                    listed,
                );
            }
            for column in &footprint.words.read {
                gather(
                    &mut page.whole_words_mut(*column)[first..],
                    home.whole_words(*column),
                    listed,
                );
            }
            for sense in &footprint.senses {
                for (lane, row) in (first..).zip(listed) {
                    page.sense_mut(*sense).copy(lane, home.sense(*sense), *row as usize);
                }
            }
        }
        page
    }

    /// Copies back what deciding writes.
    pub fn scatter(&mut self, page: &Page, footprint: &Footprint) {
        let mut first = 0;
        for (home, rows) in &mut self.homes {
            let listed = list(*rows);
            let listed = &listed[..rows.count()];
            for column in &footprint.numbers.written {
                scatter(home.whole_numbers_mut(*column), &page.numbers(*column)[first..], listed);
            }
            for column in &footprint.words.written {
                scatter(home.whole_words_mut(*column), &page.words(*column)[first..], listed);
            }
            first += listed.len();
        }
    }
}

#[inline]
fn list(rows: Rows) -> [u8; LANES] {
    let mut listed = [0; LANES];
    listed.iter_mut().zip(rows.iter()).for_each(|(place, row)| *place = row as u8);
    listed
}

#[inline]
fn gather<T: Copy>(lanes: &mut [T], column: &[T; LANES], rows: &[u8]) {
    page::gather(lanes, rows, |row| column[row as usize % LANES]);
}

#[inline]
fn scatter<T: Copy>(column: &mut [T; LANES], lanes: &[T], rows: &[u8]) {
    lanes.iter().zip(rows).for_each(|(lane, row)| column[*row as usize % LANES] = *lane);
}
