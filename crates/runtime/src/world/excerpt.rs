//! Following a few agents of a crowd, so that each can be replayed in a world of its own. What the
//! others do to it has to come along: their claims, and their messages.

use super::World;
use super::context::CallContext;
use super::events::WorldEvent;
use crate::error::Result;
use crate::handle::{Event, Key, Kind};
use crate::page::Page;
use crate::ties::{Claim, Message};
use std::collections::BTreeMap;

/// No limit is likely to be higher.
const MOST_HOLDERS: usize = 1024;

/// An agent's key, and its claim: the sense's place in the program, the id, and the variant's bits.
pub type Holding = (u64, Option<u32>, u64, u64);

impl World {
    /// Replaces the claims of agents that aren't in this world.
    #[doc(hidden)]
    pub fn assume_claims(&mut self, holdings: &[Holding]) {
        let mut by_key = BTreeMap::<Key, Vec<Claim>>::new();
        let claims = self.scratch.machine.ties.claims_mut();
        by_key.extend(claims.agents().map(|key| (key, Vec::new())));
        for &(key, sense, id, variant) in holdings {
            by_key.entry(Key(key)).or_default().push(Claim { sense, id, variant });
        }
        for (key, mut own) in by_key.into_iter().filter(|(key, _)| !self.roster.has_key(*key)) {
            own.sort_unstable();
            own.dedup();
            claims.replace(key, &own, drop);
        }
    }

    /// Takes a message from an agent that needn't be in this world.
    #[doc(hidden)]
    pub fn post(
        &mut self,
        [from, to]: [Key; 2],
        event: Event,
        amount: f64,
        source: Option<u64>,
    ) -> Result<()> {
        if !amount.is_finite() {
            return Err(super::context::not_finite("amount", amount.into()));
        }
        if !self.names.knows(event) {
            return Err(self.names.unknown(Kind::Event, event));
        }
        // Past the limit it is dropped, as a reaction's would be.
        self.scratch.machine.ties.mail.send(Message { from, to, event, amount, source });
        Ok(())
    }
}

impl CallContext<'_> {
    /// Must be called as an agent's turn to decide comes.
    #[inline]
    pub fn log_claims(&mut self, page: &Page, row: usize) {
        if self.scratch.wants_claims
            && self.plan(page).uses_claims
            && self.is_logged(page.agents[row])
        {
            self.log_holdings(page, row);
        }
    }

    /// Those on a variant by itself, or on an item that it senses.
    #[cold]
    fn log_holdings(&mut self, page: &Page, row: usize) {
        let (agent, mut holdings) = (page.agents[row], Vec::new());
        if let Some(claims) = &self.scratch.machine.ties.claims {
            for &(sense, variant) in claims.kinds() {
                let list = sense.filter(|it| (*it as usize) < self.program.vocabulary.senses.len());
                let list = list.map(|sense| page.list(sense as usize, row));
                let ids = list.iter().flat_map(|list| (0..list.len() as u32).map(|at| list.id(at)));
                for id in ids.chain(sense.is_none().then_some(0)) {
                    let holders = claims.holders(Claim { sense, id, variant }).iter();
                    let others = holders.filter(|key| **key != agent.key).take(MOST_HOLDERS);
                    holdings.extend(others.map(|key| (key.0, sense, id, variant)));
                }
            }
        }
        self.log(|| WorldEvent::SawClaims { agent, holdings });
    }
}
