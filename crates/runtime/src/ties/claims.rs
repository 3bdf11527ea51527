//! Who has each claim. It is only an index of the agents' current choices, so it is never stored.

use crate::clone::clone_by_fields;
use crate::handle::Key;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Claim {
    /// `None` for a variant by itself, whose id is then 0.
    pub sense: Option<u32>,
    pub id: u64,
    /// The bits of its handle, or 0.
    pub variant: u64,
}

#[derive(Debug, Default)]
pub struct Claims {
    /// By rising key.
    holders: FxHashMap<Claim, SmallVec<[Key; 4]>>,
    held: FxHashMap<Key, SmallVec<[Claim; 3]>>,
    /// Each sense and variant that has been claimed.
    kinds: FxHashSet<(Option<u32>, u64)>,
    /// How many holdings hash to each slot; a power of two of them. A zero saves a search.
    slots: Vec<u32>,
}

clone_by_fields!(Claims { holders, held, kinds, slots });

impl Claims {
    #[inline]
    pub fn holders(&self, claim: Claim) -> &[Key] {
        self.holders.get(&claim).map_or(&[], |holders| holders)
    }

    /// False only if nobody has it.
    #[inline(always)]
    pub fn may_be_held(&self, claim: Claim) -> bool {
        self.slots.get(self.slot(claim)) != Some(&0)
    }

    #[inline(always)]
    fn slot(&self, claim: Claim) -> usize {
        let hash = (claim.id ^ claim.variant).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (hash >> 32) as usize & self.slots.len().wrapping_sub(1)
    }

    fn count(&mut self, claim: Claim, change: i32) {
        let slot = self.slot(claim);
        self.slots.get_mut(slot).into_iter().for_each(|it| *it = it.wrapping_add_signed(change));
    }

    /// How many agents have it, besides this one.
    #[inline(always)]
    pub fn others(&self, claim: Claim, agent: Key) -> usize {
        let Some(all) = self.holders.get(&claim) else { return 0 };
        let is_one = match (all.first(), all.last()) {
            (Some(first), Some(last)) if all.len() <= 2 => (*first == agent) | (*last == agent),
            _ => all.binary_search(&agent).is_ok(),
        };
        all.len() - usize::from(is_one)
    }

    pub fn agents(&self) -> impl Iterator<Item = Key> {
        self.held.keys().copied()
    }

    pub fn kinds(&self) -> impl Iterator<Item = &(Option<u32>, u64)> {
        self.kinds.iter()
    }

    pub fn of(&self, agent: Key) -> &[Claim] {
        self.held.get(&agent).map_or(&[], |held| held)
    }

    /// Replaces an agent's claims, which are sorted, and tells of each that it takes or gives up.
    pub fn replace(&mut self, agent: Key, claims: &[Claim], mut changed: impl FnMut(Claim)) {
        let before = match claims.is_empty() {
            true => self.held.remove(&agent),
            false => self.held.insert(agent, SmallVec::from_slice(claims)),
        };
        let before = before.unwrap_or_default();
        for claim in before.iter().filter(|claim| claims.binary_search(claim).is_err()) {
            let holders = self.holders.entry(*claim).or_default();
            holders.binary_search(&agent).into_iter().for_each(|at| _ = holders.remove(at));
            if holders.is_empty() {
                self.holders.remove(claim);
            }
            self.count(*claim, -1);
            changed(*claim);
        }
        for claim in claims.iter().filter(|claim| before.binary_search(claim).is_err()) {
            let holders = self.holders.entry(*claim).or_default();
            holders.insert(holders.partition_point(|other| *other < agent), agent);
            self.kinds.insert((claim.sense, claim.variant));
            self.count(*claim, 1);
            changed(*claim);
        }
    }

    /// Leaves room for this many agents, so that a steady game soon stops allocating.
    pub fn reserve(&mut self, agents: usize) {
        self.holders.reserve((2 * agents).saturating_sub(self.holders.len()));
        self.held.reserve((2 * agents).saturating_sub(self.held.len()));
        if self.slots.len() < 4 * agents {
            self.slots = vec![0; (8 * agents).next_power_of_two()];
            for claim in self.held.values().flatten() {
                let slot = self.slot(*claim);
                self.slots[slot] += 1;
            }
        }
    }
}
