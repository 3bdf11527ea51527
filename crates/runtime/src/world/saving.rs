//! Saving and loading a world or one agent.

use super::World;
use super::events::WorldEvent;
use super::roster::Roster;
use crate::changes::{Effect, Kind, StateChange, Tally};
use crate::error::{ErrorKind, Location, Result, fail};
use crate::handle::{Agent, Field, Sense, Var};
use crate::named::{Role, is_tagged};
use crate::stored::{Agents, Renames, Save, StoredAgent, StoredWorld, likely_renames};
use rustc_hash::FxHashSet;
use std::sync::Arc;

impl World {
    /// Everything but the program, the work limit and how many events are kept.
    pub fn save(&self) -> Save {
        let pages = self.roster.pages().cloned().collect();
        Save::new(Some(self.stored_world()), Agents::copied(&self.program, &self.shared, pages))
    }

    /// Replaces the world's state with a saved world's, keeping the program. Agents have the handles
    /// and indexes that they had then; [`World::agent`] finds them by key. See also
    /// [`World::load_report`].
    pub fn load(&mut self, save: &Save) -> Result<()> {
        let Some(world) = save.world() else {
            fail!(ErrorKind::BadData, "this is a save of one agent, not of a world");
        };
        self.seed = world.seed;
        self.shared.dial = world.dial;
        self.latest_clock = 0;
        self.dormant.clone_from(&world.values);
        let (mut tally, program) = (Tally::default(), self.program.clone());
        let renames = Renames::new(&program.0, &[]);
        renames.world_values(&mut self.dormant);
        likely_renames(
            &self.dormant,
            Kind::WorldValue,
            program.0.vocabulary.worlds.iter(),
            &mut tally,
        );
        self.restore_messages(&world.messages, &renames);
        self.scratch.machine.ties.claims = None;
        self.restore_world_values(&mut tally);
        let declared = &self.program.0.vocabulary.world_index;
        let gone = |name: &&String| !is_tagged(name) && !declared.contains_key(&Var::named(name));
        for name in self.dormant.keys().filter(gone) {
            tally.count(Effect::Dormant, Kind::WorldValue, name);
        }
        Arc::make_mut(&mut self.names).starts.clone_from(&world.starts);
        Arc::make_mut(&mut self.names).restore(&world.names, &self.program.0);
        self.forget_faults();
        let faults = world.faults.iter().cloned();
        self.faults.extend(
            faults.map(|(file, line, column, count)| (Location { file, line, column }, count)),
        );

        let keys = save.agents().keys();
        let (roster, agents) = Roster::restored(&world.generations, &world.free, keys);
        self.roster = roster;
        self.loads += 1;
        let mut archetypes = FxHashSet::default();
        for (agent, mut stored) in agents.into_iter().zip(save.agents().iter()) {
            renames.agent(&mut stored);
            if !archetypes.contains(&stored.archetype) {
                archetypes.insert(stored.archetype.clone());
                self.suggest_renames(&stored, &mut tally);
            }
            self.settle(agent, stored, &mut tally);
            self.note_dormant(agent, &mut tally);
        }
        self.index_claims();
        self.load_report = tally.into_changes().collect();
        self.log(|| WorldEvent::Loaded { agent: None, save: save.clone() });
        Ok(())
    }

    /// Saves one agent, as when its region is streamed out.
    pub fn save_agent(&self, agent: Agent) -> Result<Save> {
        let scene = self.scene(agent)?;
        let page = scene.page.snapshot(scene.row, &scene.plan.layout);
        Ok(Save::new(None, Agents::copied(&self.program, &self.shared, vec![page])))
    }

    /// Adds a saved agent, under its own key and with its own dice. No time has passed for it.
    pub fn load_agent(&mut self, save: &Save) -> Result<Agent> {
        let (None, Some(mut stored)) = (save.world(), save.agents().iter().next()) else {
            fail!(ErrorKind::BadData, "this is a save of a world, not of one agent");
        };
        let mut tally = Tally::default();
        Renames::new(&self.program.0, &[]).agent(&mut stored);
        self.suggest_renames(&stored, &mut tally);
        let agent = self.admit(stored, &mut tally)?;
        self.note_dormant(agent, &mut tally);
        self.load_report = tally.into_changes().collect();
        self.log(|| WorldEvent::Loaded { agent: Some(agent), save: save.clone() });
        Ok(agent)
    }

    /// What the latest [`World::load`] or [`World::load_agent`] couldn't keep as it was saved,
    /// since the program has changed. Nothing, if all of it found its place.
    pub fn load_report(&self) -> &[StateChange] {
        &self.load_report
    }

    /// How often a whole world has been loaded into it, for an adapter that must then resend senses.
    #[doc(hidden)]
    pub fn loads(&self) -> u64 {
        self.loads
    }

    /// A save of the world as if it had no agents.
    #[doc(hidden)]
    pub fn save_emptied(&self) -> Save {
        self.stored_world().into_save()
    }

    fn stored_world(&self) -> StoredWorld {
        let faults =
            self.all_faults().into_iter().map(|(at, count)| (at.file, at.line, at.column, count));
        StoredWorld {
            seed: self.seed,
            dial: self.shared.dial,
            values: self.stowed_world_values(),
            generations: self.roster.slots.iter().map(|slot| slot.generation).collect(),
            free: self.roster.free.clone(),
            names: self.names.stored(),
            faults: faults.collect(),
            starts: self.names.starts.clone(),
            messages: self.stored_messages(),
        }
    }

    fn suggest_renames(&self, stored: &StoredAgent, tally: &mut Tally) {
        let (program, values) = (&*self.program.0, &stored.state.values);
        let Some(found) = program.by_name.get(&stored.archetype) else { return };
        let layout = &program.plans[found.plan].layout;
        likely_renames(values, Kind::Input, program.vocabulary.inputs.iter(), tally);
        likely_renames(values, Kind::Trait, layout.traits.iter().map(|own| &own.cell), tally);
        likely_renames(values, Kind::Tank, layout.tanks.iter(), tally);
        likely_renames(values, Kind::Memory, layout.memories.iter(), tally);
    }

    /// Counts what a loaded agent has dormant, and lets the game go on using its names.
    fn note_dormant(&mut self, agent: Agent, tally: &mut Tally) {
        let Ok((page, row)) = self.roster.find(agent) else { return };
        let Some(extras) = page.extras(row) else { return };
        let (program, state) = (&*self.program.0, &extras.dormant);
        if !state.is_empty() {
            Arc::make_mut(&mut self.names).retire_dormant(state);
        }
        let mut count = |kind, name: &str| tally.count(Effect::Dormant, kind, name);
        if let Some(frozen) = &extras.frozen {
            return count(Kind::Archetype, &frozen.archetype);
        }
        // A value or a field that still has a place was counted as it was reset.
        let plan = &program.plans[page.plan_index];
        for (name, stored) in state.values.iter().filter(|(name, _)| !is_tagged(name)) {
            if stored.0 != Role::Trait && program.stored(plan, Var::named(name)).is_none() {
                count(Kind::of(stored.0), name);
            }
        }
        for (name, list) in &state.senses {
            let Some(index) = program.vocabulary.sense_index.get(&Sense::named(name)) else {
                count(Kind::Sense, name);
                continue;
            };
            let sense = &program.vocabulary.senses[*index];
            let gone = list
                .fields
                .keys()
                .filter(|field| !sense.positions.contains_key(&Field::named(field)));
            gone.for_each(|field| count(Kind::Field, &format!("{name}.{field}")));
        }
        state
            .levels
            .values()
            .flat_map(|tanks| tanks.keys())
            .for_each(|name| count(Kind::Tank, name));
        state.notes.keys().for_each(|name| count(Kind::Motive, name));
        state.events.keys().for_each(|name| count(Kind::Event, name));
        state.cooldowns.keys().for_each(|name| count(Kind::Cooldown, name));
        state.entries.keys().for_each(|name| count(Kind::Entry, name));
    }
}
