//! Finds the order of an agent's items by id. Short lists compare all pairs, which beats sorting
//! since it has no branch to mispredict.

use super::{LANES, Rows};
use crate::handle::Agent;
use multiversion::multiversion;
use std::hint::select_unpredictable;
use std::ops::Range;

/// Writes the positions of one agent's ids, by rising id, from `first` on. Gives an id that is
/// there twice, if any.
#[inline]
pub fn of_list(ids: &[u64], span: Range<usize>, order: &mut Vec<u32>, first: usize) -> Option<u64> {
    make_room(order, first + span.len());
    sort(ids, span.start, span.len(), &mut order[first..])
}

/// The same for each of a page's agents in turn, and gives where the last one's end. It gives
/// `None` if any span or id is at fault.
#[multiversion(targets("x86_64+avx2"))]
pub fn of_page(
    agents: &[Agent],
    spans: &[Range<usize>],
    ids: &[u64],
    order: &mut Vec<u32>,
    mut end: usize,
) -> Option<usize> {
    let (mut firsts, mut needs_sorting) = ([0; LANES], [false; LANES]);
    for ((agent, first), needs_sorting) in agents.iter().zip(&mut firsts).zip(&mut needs_sorting) {
        let span = spans.get(agent.index())?;
        let len = ids.get(span.clone())?.len();
        make_room(order, end + len);
        // Right for one item, and harmless for none.
        order[end] = span.start as u32;
        *needs_sorting = len > 1;
        *first = end;
        end += len;
    }
    for row in Rows::from_bools(&needs_sorting).iter() {
        let span = &spans[agents[row].index()];
        if sort(ids, span.start, span.len(), &mut order[firsts[row]..]).is_some() {
            return None;
        }
    }
    Some(end)
}

#[inline(always)]
fn make_room(order: &mut Vec<u32>, len: usize) {
    if order.len() < len + 4 {
        order.resize(len + len / 2 + LANES, 0);
    }
}

/// Writes the positions from `start` on of `len` ids, by rising id, to the front of `order`, and
/// leaves the rest of it alone. Gives an id that is there twice, if any.
#[inline(always)]
fn sort(ids: &[u64], start: usize, len: usize, order: &mut [u32]) -> Option<u64> {
    let is_done = match (ids[start..].first_chunk(), order.first_chunk_mut()) {
        (Some(four), Some(order)) if len <= 4 => sort_four(four, start as u32, len, order),
        _ => len <= 64 && count_below(&ids[start..][..len], start as u32, &mut order[..len]),
    };
    if is_done { None } else { sort_many(ids, start, &mut order[..len]) }
}

/// Only the first `len` count. Says whether they all differ.
#[inline(always)]
fn sort_four(ids: &[u64; 4], start: u32, len: usize, order: &mut [u32; 4]) -> bool {
    let (mut places, mut has_twins) = ([0; 4], false);
    for later in 1..4 {
        for earlier in 0..later {
            let is_swapped = (later < len) & (ids[later] < ids[earlier]);
            places[earlier] += usize::from(is_swapped);
            places[later] += usize::from(!is_swapped);
            has_twins |= (later < len) & (ids[later] == ids[earlier]);
        }
    }
    let before = *order;
    for (item, place) in places.into_iter().enumerate() {
        order[place % 4] = select_unpredictable(item < len, start + item as u32, before[item]);
    }
    !has_twins
}

/// Says whether the ids all differ.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn count_below(ids: &[u64], start: u32, order: &mut [u32]) -> bool {
    let (eights, rest) = ids.as_chunks::<8>();
    let padded = (!rest.is_empty()).then(|| std::array::from_fn(|at| *rest.get(at).unwrap_or(&0)));
    let (mut items, mut total) = (start..start + ids.len() as u32, 0);
    for own in eights.iter().chain(&padded) {
        let mut below = [0u64; 8];
        for others in eights {
            others.iter().for_each(|id| tally(&mut below, own, *id));
        }
        rest.iter().for_each(|id| tally(&mut below, own, *id));
        for (place, item) in below.into_iter().zip(&mut items) {
            order[place as usize] = item;
            total += place as usize;
        }
    }
    2 * total + ids.len() == ids.len() * ids.len()
}

#[inline(always)]
fn tally(below: &mut [u64; 8], own: &[u64; 8], id: u64) {
    below.iter_mut().zip(own).for_each(|(below, own)| *below += u64::from(id < *own));
}

#[inline(never)]
fn sort_many(ids: &[u64], start: usize, order: &mut [u32]) -> Option<u64> {
    order.iter_mut().zip(start as u32..).for_each(|(place, item)| *place = item);
    let id = |item: &u32| ids[*item as usize];
    order.sort_unstable_by_key(id);
    order.windows(2).find(|pair| id(&pair[0]) == id(&pair[1])).map(|pair| id(&pair[0]))
}
