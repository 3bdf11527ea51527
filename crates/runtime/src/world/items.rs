//! Reading and writing an item tank's levels, and forgetting an id.

use super::World;
use super::context::{CallContext, not_finite};
use super::events::WorldEvent;
use super::values::{Reader, not_its_own};
use crate::agent::Actor;
use crate::error::{ErrorKind, Result, fail};
use crate::eval::{Machine, Scene};
use crate::handle::{Agent, Sense, Ticket, Var};
use crate::layout::{self, AT_REST, Vocabulary};
use crate::named::{Datum, NamedState};
use crate::page::Page;
use crate::plan::{Own, Plan};
use crate::value::Value;

impl World {
    /// An item tank's level for one id, whether or not that item is sensed.
    pub fn level(&self, agent: Agent, tank: Var, item: u64) -> Result<f64> {
        self.reader().level(&self.scene(agent)?, tank, item)
    }

    /// Sets an item tank's level for one id. It is clamped into the tank's range.
    pub fn set_level(&mut self, agent: Agent, tank: Var, item: u64, level: f64) -> Result<()> {
        let (mut context, page, row) = self.open(agent)?;
        context.set_level(page, row, tank, item, level)
    }

    /// Makes every agent forget an id, as when a thing dies and its id will be used again.
    ///
    /// Each choice that targets it is interrupted. Then its levels go back to rest, memories of it
    /// become `nothing`, and its cooldowns, retries and jobs' notes end. Senses are left alone.
    pub fn forget(&mut self, sense: Sense, item: u64) -> Result<()> {
        let (index, name) = (self.sense_index(sense)?, self.name(sense).to_owned());
        let (mut context, roster) = self.context();
        let vocabulary = &context.program.vocabulary;
        if let Some(index) = index {
            let mut aiming = Vec::new();
            for page in roster.pages() {
                let entries = context.plan(page).entries.iter().map(|entry| entry.layout);
                for column in entries.flat_map(|it| (0..it.targets).map(move |at| it.target_id(at)))
                {
                    aiming.extend(
                        page.words(column)
                            .iter()
                            .zip(&page.agents)
                            .filter(|it| *it.0 == item)
                            .map(|it| *it.1),
                    );
                }
            }
            // A reaction may read claims, so the order matters.
            aiming.sort_unstable();
            aiming.dedup();
            for agent in aiming {
                let (page, row) = roster.find_mut(agent)?;
                context.actor(page, row).interrupt(vocabulary, index, item);
                context.note_claims(page, row);
            }
        }
        for page in roster.pages_mut() {
            for row in 0..page.len() {
                let mut actor = context.actor(page, row);
                index.into_iter().for_each(|index| actor.forget(index, item));
                actor.forget_dormant(&name, item);
            }
        }
        for message in context.scratch.machine.ties.mail.iter_mut() {
            let of =
                vocabulary.event_index.get(&message.event).and_then(|it| vocabulary.sources[*it]);
            message.source.take_if(|source| *source == item && of.map(|of| of as usize) == index);
        }
        self.log(|| WorldEvent::Forgot { sense, item });
        Ok(())
    }
}

impl Reader<'_> {
    pub fn level(&self, scene: &Scene<'_>, var: Var, item: u64) -> Result<f64> {
        if let Some(tank) = self.item_tank(scene, var)? {
            return Ok(scene.item_level(tank, item, &mut Machine::default()));
        }
        let tanks =
            scene.page.extras(scene.row).into_iter().flat_map(|it| it.dormant.levels.values());
        let mut levels = tanks.filter_map(|tanks| tanks.get(self.names.name(var))).flatten();
        Ok(levels.find(|own| own.0 == item).map_or(0.0, |own| own.1))
    }

    /// `None` if an edit has removed it.
    fn item_tank(&self, scene: &Scene<'_>, var: Var) -> Result<Option<usize>> {
        let is_input = self.program.vocabulary.input_index.contains_key(&var);
        match scene.plan.own.get(&var) {
            Some(Own::ItemTank(tank)) => Ok(Some(*tank)),
            _ if self.names.is_retired(var) || (scene.plan.frozen && self.names.knows(var)) => {
                Ok(None)
            }
            None if !is_input => Err(not_its_own(self.program, self.names, scene, var)),
            _ => {
                fail!(ErrorKind::WrongType, "`{}` has no level for each item", self.names.name(var))
            }
        }
    }
}

impl CallContext<'_> {
    pub fn set_level(
        &mut self,
        page: &mut Page,
        row: usize,
        var: Var,
        item: u64,
        level: f64,
    ) -> Result<()> {
        let CallContext { program, shared, names, .. } = *self;
        let reader = Reader {
            program,
            names,
            shared,
            dormant: &Default::default(),
            ties: &self.scratch.machine.ties,
        };
        let tank = reader.item_tank(&Scene { plan: self.plan(page), shared, page, row }, var)?;
        if !level.is_finite() {
            return Err(not_finite(names.name(var), level.into()));
        }
        match tank {
            Some(tank) => self.actor(page, row).set_item_level(tank, item, level),
            // Nothing bounds a dormant tank, so it takes no new ids.
            None => {
                let tanks = page
                    .existing_extras(row)
                    .into_iter()
                    .flat_map(|it| it.dormant.levels.values_mut());
                let levels = tanks.filter_map(|tanks| tanks.get_mut(names.name(var))).flatten();
                levels.filter(|own| own.0 == item).for_each(|own| own.1 = level);
            }
        }
        self.log(|| WorldEvent::SetLevel { agent: page.agents[row], var, item, level });
        Ok(())
    }
}

impl Actor<'_> {
    /// Ends each choice that targets the item, and makes `targeting` forget it.
    fn interrupt(&mut self, vocabulary: &Vocabulary, sense: usize, id: u64) {
        for (index, entry) in self.plan.entries.iter().enumerate() {
            let layout = entry.layout;
            for target in 0..layout.targets {
                if [self.word(layout.target_sense(target)), self.word(layout.target_id(target))]
                    != [sense as u64 + 1, id]
                {
                    continue;
                }
                if self.word(layout.member(0)) != 0 {
                    self.report_later(entry.name.clone(), Ticket(self.word(layout.ticket)));
                    self.end_choice(vocabulary, index, None, false);
                }
                self.set_word(layout.target_sense(target), 0);
                self.set_word(layout.target_id(target), 0);
            }
        }
    }

    fn forget(&mut self, sense: usize, id: u64) {
        let (plan, layout) = (self.plan, &self.plan.layout);
        if let Some(levels) = layout.lists.levels_of(sense) {
            for offset in 0..levels.count() {
                self.page.set_level(
                    levels,
                    self.row,
                    (id, offset, AT_REST),
                    &mut self.machine.levels,
                );
            }
        }
        for cell in
            layout.memories.iter().filter(|cell| cell.ty == crate::ir::Type::Item(sense as u32))
        {
            if cell.decode(self.page.read(cell, self.row)) == Value::Item(id) {
                self.write(cell, cell.default);
            }
        }
        for (bundle, note) in
            plan.bundles.iter().zip(&layout.notes).filter_map(|(it, note)| Some((it, (*note)?)))
        {
            if bundle
                .lists
                .iter()
                .zip(note.targets())
                .any(|(list, word)| *list == sense && self.word(word) == id)
            {
                self.set_word(note.end, 0);
            }
        }
        let clock = self.word(layout::CLOCK);
        if let Some(extras) = self.page.existing_extras(self.row) {
            extras.retries.end_early(clock, |name, ids| {
                ids.contains(&id)
                    && lists_of(plan, name).iter().zip(ids).any(|own| own == (&sense, &id))
            });
        }
    }

    fn forget_dormant(&mut self, sense: &str, id: u64) {
        let Some(extras) = self.page.existing_extras(self.row) else { return };
        let NamedState { values, entries, levels, notes, .. } = &mut extras.dormant;
        let is_it = |target: &(String, u64)| target.1 == id && target.0 == sense;
        for stored in values.values_mut() {
            if let Datum::Memory(Some(of), item) = &mut stored.1 {
                item.take_if(|item| *item == id && of == sense);
            }
        }
        levels
            .get_mut(sense)
            .into_iter()
            .flat_map(|it| it.values_mut())
            .for_each(|it| it.retain(|own| own.0 != id));
        notes.retain(|_, note| !note.targets.iter().any(is_it));
        for (name, entry) in entries.iter_mut().filter(|(_, entry)| entry.targets.iter().any(is_it))
        {
            entry.targets.retain(|target| !is_it(target));
            let ticket =
                entry.choice.take().map(|choice| choice.ticket).filter(|ticket| ticket.0 != 0);
            extras.ended.extend(ticket.map(|ticket| (name.clone(), ticket)));
        }
        let has_pending = extras.has_pending();
        self.page.has_pending |= has_pending;
    }
}

/// The lists of the targets of a retry with this name.
fn lists_of<'a>(plan: &'a Plan, name: &str) -> &'a [usize] {
    let each = plan.motives.iter().zip(&plan.bundles).find_map(|(motive, bundle)| {
        motive
            .waits()
            .find(|wait| &*wait.name == name)
            .map(|wait| &bundle.lists[wait.target..=wait.target])
    });
    let plain = || plan.bundles.iter().find(|bundle| &*bundle.name == name).map(|it| &it.lists[..]);
    each.or_else(plain).unwrap_or_default()
}
