//! Finds the order of an agent's items by id. Short lists compare all pairs, which beats sorting
//! since it has no branch to mispredict. With AVX-512 it compiles to slower code than with AVX2.

use super::{LANES, Rows};
use crate::handle::Agent;
use multiversion::multiversion;
use std::hint::select_unpredictable;
use std::ops::Range;

/// Writes the positions of one agent's ids, by rising id, from `first` on. Gives an id that is
/// there twice, if any.
#[multiversion(targets("x86_64+avx2+popcnt"))]
pub fn of_list(ids: &[u64], span: Range<usize>, order: &mut Vec<u32>, first: usize) -> Option<u64> {
    make_room(order, first + span.len());
    sort(ids, span.start, span.len(), &mut order[first..])
}

/// The same for each of a page's agents in turn, and gives where the last one's end. It gives
/// `None` if any span or id is at fault.
#[multiversion(targets("x86_64+avx2+popcnt"))]
pub fn of_page(
    agents: &[Agent],
    spans: &[Range<usize>],
    ids: &[u64],
    order: &mut Vec<u32>,
    mut end: usize,
) -> Option<usize> {
    let (mut firsts, mut needs_sorting) = ([0; LANES], [false; LANES]);
    let mut starts = [0; LANES];
    let agents = &agents[..agents.len().min(LANES)];
    for (row, agent) in agents.iter().enumerate() {
        let span = spans.get(agent.index())?;
        let len = ids.get(span.clone())?.len();
        starts[row] = span.start as u32;
        needs_sorting[row] = len > 1;
        firsts[row] = end;
        end += len;
    }
    make_room(order, end);
    let order = order.as_mut_slice();
    // Right for one item, and harmless for none.
    (0..agents.len()).for_each(|row| order[firsts[row]] = starts[row]);
    for row in Rows::from_bools(&needs_sorting).iter() {
        let next = if row + 1 < agents.len() { firsts[row + 1] } else { end };
        if sort(ids, starts[row] as usize, next - firsts[row], &mut order[firsts[row]..]).is_some()
        {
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
        _ if len <= 8 => count_below::<8>(&ids[start..], start as u32, &mut order[..len]),
        _ if len <= 16 => count_below::<16>(&ids[start..], start as u32, &mut order[..len]),
        _ if len <= 32 => count_below::<32>(&ids[start..], start as u32, &mut order[..len]),
        _ if len <= 64 => count_below::<64>(&ids[start..], start as u32, &mut order[..len]),
        _ => false,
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

/// Only as many ids count as `order` has room for. Says whether they all differ.
#[inline(always)]
fn count_below<const N: usize>(ids: &[u64], start: u32, order: &mut [u32]) -> bool {
    let len = order.len();
    // The padding is below nothing.
    let mut all = [u64::MAX; N];
    match ids.first_chunk::<N>() {
        Some(ids) => {
            for lane in 0..N {
                all[lane] = ids[lane] | u64::from(lane >= len).wrapping_neg();
            }
        }
        None => all[..len].copy_from_slice(&ids[..len]),
    }
    let mut total = 0;
    for (item, own) in ids[..len].iter().enumerate() {
        let mut place = 0;
        for id in all {
            place += usize::from(id < *own);
        }
        order[place] = start + item as u32;
        total += place;
    }
    2 * total + len == len * len
}

#[inline(never)]
fn sort_many(ids: &[u64], start: usize, order: &mut [u32]) -> Option<u64> {
    order.iter_mut().zip(start as u32..).for_each(|(place, item)| *place = item);
    let id = |item: &u32| ids[*item as usize];
    order.sort_unstable_by_key(id);
    order.windows(2).find(|pair| id(&pair[0]) == id(&pair[1])).map(|pair| id(&pair[0]))
}
