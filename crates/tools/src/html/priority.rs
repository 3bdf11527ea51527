//! Chooses what to explain, in an order that stays even however soon it is cut short.

use std::collections::BTreeMap;

/// Each item with its priority, from 0. Lower ones are kept first.
pub type Priorities = BTreeMap<usize, usize>;

/// Up to `most` items from the lists. A list's first item comes
/// first, then its middle, then its quarters; a list of rarity 2 is drawn on half as often.
pub fn prioritize(lists: impl IntoIterator<Item = (Vec<usize>, usize)>, most: usize) -> Priorities {
    let mut offers = Vec::new();
    for (list, rarity) in lists {
        let turns = halving(list.len()).take(most).enumerate();
        offers.extend(turns.map(|(turn, index)| (turn * rarity, list[index])));
    }
    offers.sort_unstable();
    let mut picked = BTreeMap::new();
    for (_, item) in offers {
        let priority = picked.len();
        if priority < most {
            picked.entry(item).or_insert(priority);
        }
    }
    picked
}

/// Every index below `count`, in bit-reversed order.
fn halving(count: usize) -> impl Iterator<Item = usize> {
    let size = count.next_power_of_two();
    let reversed = move |turn: usize| turn.reverse_bits().unbounded_shr(usize::BITS - size.ilog2());
    (0..size).map(reversed).filter(move |index| *index < count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_list_is_taken_whole_beside_a_long_one() {
        let picked = prioritize([((0..1024).collect(), 1), (vec![5000, 5001], 1), (vec![], 1)], 6);
        assert_eq!(picked.keys().copied().collect::<Vec<_>>(), [0, 256, 512, 768, 5000, 5001]);
    }

    #[test]
    fn everything_is_taken_once_when_there_is_room() {
        let picked = prioritize([((0..100).collect(), 2), ((50..70).collect(), 1)], 1000);
        assert!(picked.keys().copied().eq(0..100));
    }
}
