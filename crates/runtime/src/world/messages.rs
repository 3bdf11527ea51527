//! Delivering the messages that agents send each other.

use super::World;

use super::events::WorldEvent;
use crate::error::Result;
use crate::handle::{Agent, Event, Key};
use crate::stored::{Renames, StoredMessage};
use crate::ties::Message;

impl World {
    /// Sends a message from an agent, as a test's `emit … to` does.
    #[doc(hidden)]
    pub fn send(
        &mut self,
        agent: Agent,
        event: Event,
        amount: f64,
        source: Option<u64>,
        to: Key,
    ) -> Result<()> {
        self.scene(agent)?;
        self.post([agent.key, to], event, amount, source)?;
        self.log(|| WorldEvent::Sent { agent, event, amount, source, to });
        Ok(())
    }

    /// Delivers the messages that wait: all of them, or one agent's.
    #[inline]
    pub(super) fn deliver(&mut self, to: Option<Key>) {
        if !self.scratch.machine.ties.mail.is_empty() {
            self.deliver_some(to);
        }
    }

    fn deliver_some(&mut self, to: Option<Key>) {
        let (mut context, roster) = self.context();
        let mut due = std::mem::take(&mut context.scratch.due);
        let mail = &mut context.scratch.machine.ties.mail;
        mail.drop_strays(|key| roster.has_key(key));
        mail.take(to, &mut due);
        for &(_, Message { from, to, event, amount, source }) in &due {
            let Ok(agent) = roster.by_key(to) else { continue };
            let Ok((page, row)) = roster.find_mut(agent) else { continue };
            context.emit_known(page, row, event, amount, source);
            context.log(|| WorldEvent::Delivered { agent, from, event, amount, source });
        }
        context.scratch.due = due;
    }

    pub(super) fn stored_messages(&self) -> Vec<StoredMessage> {
        let mut all: Vec<_> = self.scratch.machine.ties.mail.iter().collect();
        all.sort_unstable_by_key(|(order, message)| (message.from, *order));
        let stored = all.into_iter().map(|(_, Message { from, to, event, amount, source })| {
            StoredMessage { from, to, event: self.name(event).into(), amount, source }
        });
        stored.collect()
    }

    pub(super) fn restore_messages(&mut self, stored: &[StoredMessage], renames: &Renames<'_>) {
        let mail = &mut self.scratch.machine.ties.mail;
        mail.clear();
        for mut message in stored.iter().cloned() {
            renames.message(&mut message);
            let StoredMessage { from, to, event, amount, source } = message;
            mail.send(Message { from, to, event: Event::named(&event), amount, source });
        }
    }
}
