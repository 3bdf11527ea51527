//! Who has a claim, and deciding a crowd that makes claims.
//!
//! Such agents must decide as if one by one, by rising key. Few change their claims in a tick, so a
//! stretch of them is first decided in batches, on the claims as they stand. Then they are gone
//! through in order. One that the batch left decides alone, and so does any later one that read a
//! claim which has changed meanwhile. Only then are the batches committed, for the rest.

use super::World;
use super::context::{CallContext, Scratch};
use super::crowd::Shapes;
use crate::decide::{BatchScratch, Job};
use crate::decision::Decisions;
use crate::error::{ErrorKind, Result, fail};
use crate::eval::Scene;
use crate::handle::{Agent, Entry, Key, Kind, Sense, Variant};
use crate::page::{LANES, Page, Rows};
use crate::plan::BatchPlan;
use crate::ties::Claim;
use smallvec::SmallVec;

/// How many agents a stretch has, and the fewest of one page that are worth a batch.
const STRETCH: usize = 2 * LANES;
const FEWEST: usize = 16;

#[derive(Default)]
pub struct ClaimScratch {
    /// Each agent's key, page and row.
    order: Vec<(Key, u32, u32)>,
    batches: Vec<BatchScratch>,
    /// What the latest agent to decide took or gave up.
    changed: Vec<Claim>,
}

pub struct Home<'p> {
    page: &'p mut Page,
    /// The rows to decide; and then those whose decision in a batch still stands, and is yet to be reached.
    open: Rows,
    /// Those that were reached.
    kept: Rows,
}

impl<'p> Home<'p> {
    pub fn new(page: &'p mut Page, rows: Rows) -> Home<'p> {
        Home { page, open: rows, kept: Rows::NONE }
    }
}

impl World {
    /// The agents that have a claim, by rising key: on an item, on a variant by itself, or on an item
    /// as a variant.
    pub fn claims(
        &self,
        item: Option<(Sense, u64)>,
        variant: Option<Variant>,
    ) -> Result<Vec<Agent>> {
        if item.is_none() && variant.is_none() {
            fail!(
                ErrorKind::BadValue,
                "a claim is on an item, a variant or both, but neither was given"
            );
        }
        if let Some(variant) = variant.filter(|variant| !self.names.knows(*variant)) {
            return Err(self.names.unknown(Kind::Variant, variant));
        }
        let sense = item.map(|(sense, _)| self.sense_index(sense)).transpose()?;
        let Some(claims) =
            self.scratch.machine.ties.claims.as_ref().filter(|_| sense != Some(None))
        else {
            return Ok(Vec::new());
        };
        let (id, variant) = (item.map_or(0, |item| item.1), variant.map_or(0, |variant| variant.0));
        let claim = Claim { sense: sense.flatten().map(|sense| sense as u32), id, variant };
        claims.holders(claim).iter().map(|key| self.agent(*key)).collect()
    }

    /// `None` if an edit has removed it.
    pub(super) fn sense_index(&self, sense: Sense) -> Result<Option<usize>> {
        match self.program.0.vocabulary.sense_index.get(&sense) {
            None if !self.names.is_retired(sense) => Err(self.names.unknown(Kind::Sense, sense)),
            index => Ok(index.copied()),
        }
    }

    /// Finds every agent's claims afresh.
    pub(super) fn index_claims(&mut self) {
        self.scratch.machine.ties.claims = None;
        let (mut context, roster) = self.context();
        for page in roster.pages().filter(|_| context.program.uses_claims) {
            (0..page.len()).for_each(|row| context.note_claims(page, row));
        }
    }
}

impl<'a> CallContext<'a> {
    /// Must be called when an agent's choice or stage may have changed.
    #[inline]
    pub fn note_claims(&mut self, page: &Page, row: usize) {
        if self.plan(page).uses_claims {
            self.replace_claims(Scene { plan: self.plan(page), shared: self.shared, page, row });
        }
    }

    fn replace_claims(&mut self, scene: Scene<'_>) {
        let (claims, Scratch { machine, claims: scratch, .. }) =
            (scene.claims(), &mut *self.scratch);
        scratch.changed.clear();
        if machine.ties.claims.as_ref().map_or(&[][..], |all| all.of(scene.key())) != &claims[..] {
            machine
                .ties
                .claims_mut()
                .replace(scene.key(), &claims, |claim| scratch.changed.push(claim));
        }
    }

    pub fn decide_in_order(
        &mut self,
        homes: &mut [Home<'_>],
        entry: Entry,
        shapes: &mut Shapes,
        out: &mut Decisions,
    ) {
        let mut order = std::mem::take(&mut self.scratch.claims.order);
        order.clear();
        for (number, home) in (0..).zip(&mut *homes) {
            let rows = std::mem::take(&mut home.open).iter();
            order.extend(rows.map(|row| (home.page.agents[row].key, number, row as u32)));
        }
        order.sort_unstable_by_key(|own| own.0);
        if let Some(claims) =
            self.scratch.machine.ties.claims.as_mut().and_then(std::sync::Arc::get_mut)
        {
            claims.reserve(order.len());
        }
        let mut batches = std::mem::take(&mut self.scratch.claims.batches);
        for stretch in order.chunks(STRETCH) {
            let batched = self.select_stretch(homes, stretch, entry, &mut batches, shapes, out);
            for &(_, number, row) in stretch {
                let (home, row) = (&mut homes[number as usize], row as usize);
                self.log_claims(home.page, row);
                if home.open.contains(row) {
                    home.open.remove(row);
                    home.kept.insert(row);
                } else if let Some(index) = self.plan(home.page).entry(entry) {
                    self.scratch.claims.changed.clear();
                    self.decide_into(home.page, row, index, out);
                    for (claim, (number, batch)) in self
                        .scratch
                        .claims
                        .changed
                        .iter()
                        .flat_map(|claim| batched.iter().map(move |it| (claim, it)))
                    {
                        homes[*number].doubt(batch, *claim);
                    }
                }
            }
            for ((number, batch), scratch) in batched.into_iter().zip(&mut batches) {
                let Home { page, kept, .. } = &mut homes[number];
                scratch.commit(batch, page, *kept);
                out.push_page(page, std::mem::take(kept), batch.entry, &scratch.results);
            }
        }
        self.scratch.claims.order = order;
        self.scratch.claims.batches = batches;
    }

    /// Gives the pages that it has run a batch for, in the order of their scratches.
    fn select_stretch(
        &mut self,
        homes: &mut [Home<'_>],
        stretch: &[(Key, u32, u32)],
        entry: Entry,
        batches: &mut Vec<BatchScratch>,
        shapes: &mut Shapes,
        out: &mut Decisions,
    ) -> SmallVec<[(usize, &'a BatchPlan); STRETCH / FEWEST]> {
        stretch
            .iter()
            .for_each(|(_, number, row)| homes[*number as usize].page.wanted.insert(*row as usize));
        let (mut batched, vocabulary) = (SmallVec::new(), &self.program.vocabulary);
        for run in stretch.chunk_by(|a, b| a.1 == b.1) {
            let (number, home) = (run[0].1 as usize, &mut homes[run[0].1 as usize]);
            let (plan, rows) = (self.plan(home.page), home.page.take_wanted());
            let index = plan.entry(entry).filter(|_| rows.count() >= FEWEST);
            let Some(batch) = index.and_then(|index| plan.batch(index, vocabulary)) else {
                continue;
            };
            if batches.len() == batched.len() {
                batches.push(BatchScratch::default());
            }
            let (shapes, scratch) = (
                super::crowd::shapes_of(home.page, batch, shapes, out),
                &mut batches[batched.len()],
            );
            let (shared, machine) = (self.shared, &mut self.scratch.machine);
            home.open = Job { plan, batch, vocabulary, shared, machine, scratch, shapes }
                .select(home.page, rows, out);
            batched.push((number, batch));
        }
        batched
    }
}

impl Home<'_> {
    /// Gives up the decisions that may have read the claim.
    fn doubt(&mut self, batch: &BatchPlan, claim: Claim) {
        for (_, is_sensed) in batch.footprint.claims.iter().filter(|read| read.0 == claim.sense) {
            match claim.sense.filter(|_| *is_sensed) {
                _ if self.open.is_empty() => return,
                Some(sense) => self.open -= self.page.sense(sense as usize).rows_with(claim.id),
                None => self.open = Rows::NONE,
            }
        }
    }
}
