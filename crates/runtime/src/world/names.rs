//! From names to handles and back.

use super::World;
use crate::error::{Error, ErrorKind, Result, fail};
use crate::handle::{Action, Entry, Event, Field, Handle, Kind, Sense, Var, Variant, normalized};
use crate::named::{NamedState, StoredValue, Values, is_tagged, tagged, with_tags};
use crate::plan::Own;
use crate::program::{Compiled, NameTable};
use crate::text::suggestion;
use rustc_hash::FxHashSet;
use std::sync::{Arc, RwLock};

/// Each name, with the sense that it is a field of.
type LookedUp = FxHashSet<(u64, Option<Sense>)>;

/// Every name that any of the world's programs has had.
#[derive(Clone)]
pub struct Names {
    all: Arc<NameTable>,
    /// Names that an edit took from the program, an archetype or a sense. The game still uses
    /// them, and that is harmless.
    retired: FxHashSet<u64>,
    /// What removed values started as, under [`tagged`] with their archetype. Agents that were still
    /// at the start keep nothing dormant, and the game reads this instead.
    pub starts: Values,
    /// The handles that the game has asked for, each with its sense if it is a field's. Clones share it.
    looked_up: Arc<RwLock<LookedUp>>,
}

impl World {
    /// The handle of an input, world value, trait, tank, memory, window or `let`.
    pub fn var(&self, name: &str) -> Result<Var> {
        self.names.resolve(Kind::Var, name).map(Var)
    }

    /// The handle of an event.
    pub fn event(&self, name: &str) -> Result<Event> {
        self.names.resolve(Kind::Event, name).map(Event)
    }

    /// The handle of an action.
    pub fn action(&self, name: &str) -> Result<Action> {
        self.names.resolve(Kind::Action, name).map(Action)
    }

    /// The handle of a sense.
    pub fn sense(&self, name: &str) -> Result<Sense> {
        self.names.resolve(Kind::Sense, name).map(Sense)
    }

    /// The handle of one of a sense's fields.
    pub fn field(&self, sense: Sense, name: &str) -> Result<Field> {
        let (field, vocabulary) = (Field::named(&normalized(name)), &self.program.0.vocabulary);
        let plan = vocabulary.sense_index.get(&sense).map(|index| &vocabulary.senses[*index]);
        if !(plan.is_some_and(|plan| plan.positions.contains_key(&field))
            || self.names.is_retired(field))
        {
            let fields = plan.into_iter().flat_map(|plan| &plan.fields);
            let help = suggestion(name, fields.map(|field| &*field.name));
            fail!(
                ErrorKind::UnknownName,
                "the sense `{}` has no field named `{name}`{help}",
                self.name(sense)
            );
        }
        self.names.note_lookup((field.0, Some(sense)));
        Ok(field)
    }

    /// The handle of a variant, given as `home` or `Place.home`. Enums that have variants of the
    /// same name share their handles.
    pub fn variant(&self, name: &str) -> Result<Variant> {
        let name = normalized(name);
        let is_in = |(of, variant): &(&str, &str)| {
            self.program
                .0
                .ir
                .enums
                .iter()
                .any(|own| own.name == *of && own.variants.iter().any(|own| own == variant))
        };
        let bare = name.split_once('.').filter(is_in).map_or(&*name, |(_, variant)| variant);
        self.names.resolve(Kind::Variant, bare).map(Variant)
    }

    /// The handle of an entry.
    pub fn entry(&self, name: &str) -> Result<Entry> {
        self.names.resolve(Kind::Entry, name).map(Entry)
    }

    /// The name behind a handle, or `?` for one that this world has never known.
    pub fn name(&self, handle: impl Handle) -> &str {
        self.names.name(handle)
    }
}

impl Names {
    pub fn new(program: &Compiled) -> Names {
        Names {
            all: program.names.clone(),
            retired: FxHashSet::default(),
            starts: Values::new(),
            looked_up: Arc::default(),
        }
    }

    fn note_lookup(&self, lookup: (u64, Option<Sense>)) {
        if self.looked_up.read().is_ok_and(|all| !all.contains(&lookup))
            && let Ok(mut all) = self.looked_up.write()
        {
            all.insert(lookup);
        }
    }

    /// What the game has looked up, and an edit takes away.
    pub fn lost(&self, old: &Compiled, new: &Compiled) -> Vec<String> {
        let has = |program: &Compiled, (handle, sense): &(u64, Option<Sense>)| match sense {
            Some(sense) => (program.vocabulary.sense_index.get(sense)).is_some_and(|at| {
                program.vocabulary.senses[*at].positions.contains_key(&Field(*handle))
            }),
            None => program.names.contains_key(handle),
        };
        let Ok(all) = self.looked_up.read() else { return Vec::new() };
        let lost = all.iter().filter(|it| has(old, it) && !has(new, it)).map(|(handle, sense)| {
            let owner = sense.map(|sense| format!("{}.", self.name(sense))).unwrap_or_default();
            owner + self.name(Var(*handle))
        });
        let mut lost: Vec<_> = lost.collect();
        lost.sort();
        lost
    }

    pub fn name(&self, handle: impl Handle) -> &str {
        self.all.get(&handle.bits()).map_or("?", |(_, name)| name)
    }

    /// What a removed value started as in this archetype or, if heirs have moved, in any.
    pub fn start_of(&self, var: Var, archetype: &str) -> Option<&StoredValue> {
        let name = self.name(var);
        let any = || with_tags(&self.starts, name).next().map(|(_, start)| start);
        self.starts.get(&tagged(name, archetype)).or_else(any)
    }

    pub fn knows(&self, handle: impl Handle) -> bool {
        self.all.contains_key(&handle.bits())
    }

    pub fn is_retired(&self, handle: impl Handle) -> bool {
        self.retired.contains(&handle.bits())
    }

    pub fn has_retired(&self, kind: Kind) -> bool {
        self.retired.iter().any(|name| self.all.get(name).is_some_and(|known| known.0 == kind))
    }

    /// Retires what the new program has lost.
    pub fn succeed(&mut self, old: &Compiled, new: &Compiled) {
        new.names.values().for_each(|(kind, name)| _ = self.add(*kind, name));
        self.retire_absent(new);
        let kept = old.by_name.iter().filter_map(|(name, was)| Some((was, new.by_name.get(name)?)));
        let pairs: FxHashSet<_> = kept.map(|(was, is)| (was.plan, is.plan)).collect();
        for (was, is) in pairs {
            let (plan, next) = (&old.plans[was], &new.plans[is]);
            let stored = plan
                .own
                .iter()
                .filter(|(_, own)| !matches!(own, Own::Let(_) | Own::ItemTank(_)))
                .map(|(var, _)| var);
            let lost = stored
                .chain(old.vocabulary.input_index.keys())
                .filter(|var| new.stored(next, **var).is_none());
            self.retired.extend(lost.map(|var| var.0));
            let has_levels = |plan: &crate::plan::Plan, var: &Var| {
                matches!(plan.own.get(var), Some(Own::ItemTank(_)))
            };
            let lost =
                plan.own.keys().filter(|var| has_levels(plan, var) && !has_levels(next, var));
            self.retired.extend(lost.map(|var| var.0));
            let entries = plan.entries.iter().map(|entry| entry.handle);
            self.retired
                .extend(entries.filter(|entry| next.entry(*entry).is_none()).map(|entry| entry.0));
        }
        let worlds = old.vocabulary.world_index.keys();
        self.retired.extend(
            worlds.filter(|var| !new.vocabulary.world_index.contains_key(var)).map(|var| var.0),
        );
        for (sense, index) in &old.vocabulary.sense_index {
            let kept = new
                .vocabulary
                .sense_index
                .get(sense)
                .map(|index| &new.vocabulary.senses[*index].positions);
            let fields = old.vocabulary.senses[*index].positions.keys();
            self.retired.extend(
                fields
                    .filter(|field| !kept.is_some_and(|kept| kept.contains_key(field)))
                    .map(|field| field.0),
            );
        }
    }

    /// Retires the names of what a loaded agent has dormant.
    pub fn retire_dormant(&mut self, state: &NamedState) {
        let fields = state.senses.values().flat_map(|list| list.fields.keys());
        let names = (state
            .values
            .keys()
            .filter(|key| !is_tagged(key))
            .map(|name| (Kind::Var, name)))
        .chain(state.senses.keys().map(|name| (Kind::Sense, name)))
        .chain(state.levels.values().flat_map(|tanks| tanks.keys()).map(|name| (Kind::Var, name)))
        .chain(fields.map(|name| (Kind::Field, name)))
        .chain(state.events.keys().map(|name| (Kind::Event, name)))
        .chain(state.entries.keys().map(|name| (Kind::Entry, name)));
        for (kind, name) in names {
            let name = self.add(kind, name);
            self.retired.insert(name);
        }
    }

    pub fn stored(&self) -> Vec<(Kind, String, bool)> {
        let names = self
            .all
            .iter()
            .map(|(hash, (kind, name))| (*kind, name.to_string(), self.retired.contains(hash)));
        let mut names: Vec<_> = names.collect();
        names.sort_unstable();
        names
    }

    pub fn restore(&mut self, stored: &[(Kind, String, bool)], program: &Compiled) {
        for (kind, name, is_retired) in stored {
            let name = self.add(*kind, name);
            self.retired.extend(is_retired.then_some(name));
        }
        self.retire_absent(program);
    }

    #[cold]
    pub fn unknown(&self, kind: Kind, handle: impl Handle) -> Error {
        let message = match self.all.get(&handle.bits()) {
            Some((_, name)) => format!("the program has no {} named `{name}`", kind.noun()),
            None => format!("this {} handle comes from another program", kind.noun()),
        };
        Error::new(ErrorKind::UnknownName, message)
    }

    fn add(&mut self, kind: Kind, name: &str) -> u64 {
        let hash = kind.hash(name);
        if !self.all.contains_key(&hash) {
            Arc::make_mut(&mut self.all).insert(hash, (kind, name.into()));
        }
        hash
    }

    fn retire_absent(&mut self, program: &Compiled) {
        self.retired.extend(self.all.keys().filter(|name| !program.names.contains_key(name)));
    }

    fn resolve(&self, kind: Kind, name: &str) -> Result<u64> {
        let hash = kind.hash(&normalized(name));
        if !self.all.contains_key(&hash) {
            let known = self.all.values().filter(|known| known.0 == kind);
            let help = suggestion(name, known.map(|known| &*known.1));
            fail!(
                ErrorKind::UnknownName,
                "the program has no {} named `{name}`{help}",
                kind.noun()
            );
        }
        self.note_lookup((hash, None));
        Ok(hash)
    }
}
