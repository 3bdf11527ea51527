//! `renamed` lines: moving stored state from names that are gone to names that exist.

use super::{StoredAgent, StoredMessage};
use crate::changes::{Kind, Tally};
use crate::handle::{Entry, Event, Field, Sense, Var, Variant};
use crate::ir::Rename;
use crate::layout::Cell;
use crate::named::{Datum, NamedState, Role, Targets, Values, is_tagged};
use crate::plan::{Own, Plan};
use crate::program::Compiled;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// Each old name, within its enum or sense if it has one, and its new names.
type Links<'a> = FxHashMap<(Option<&'a str>, &'a str), Vec<&'a str>>;

pub struct Renames<'a> {
    program: &'a Compiled,
    links: Links<'a>,
}

impl<'a> Renames<'a> {
    /// The program's own, and the reverse of those of the program that it replaces.
    pub fn new(program: &'a Compiled, replaced: &'a [Rename]) -> Renames<'a> {
        let forward = program.ir.renames.iter().map(|it| (&it.within, &*it.old, &*it.new));
        let all = forward.chain(replaced.iter().map(|it| (&it.within, &*it.new, &*it.old)));
        let mut renames = Renames { program, links: Links::default() };
        for (_, old, new) in all.clone().filter(|it| it.0.is_none()) {
            renames.links.entry((None, old)).or_default().push(new);
        }
        for (within, old, new) in all {
            for name in within.iter().flat_map(|(before, after)| [before, after]) {
                let now = renames.follow(None, name, |it| renames.is_list(it)).unwrap_or(name);
                renames.links.entry((Some(now), old)).or_default().push(new);
            }
        }
        renames
    }

    pub fn world_values(&self, values: &mut Values) {
        self.values(values, |name| {
            self.program.vocabulary.world_index.contains_key(&Var::named(name))
        });
    }

    pub fn message(&self, message: &mut StoredMessage) {
        self.rename(None, &mut message.event, |it| self.is_event(it));
    }

    pub fn agent(&self, agent: &mut StoredAgent) {
        if self.links.is_empty() {
            return;
        }
        let program = self.program;
        self.rename(None, &mut agent.archetype, |name| program.by_name.contains_key(name));
        let Some(found) = program.by_name.get(&agent.archetype) else { return };
        let plan = &program.plans[found.plan];
        let NamedState { values, senses, events, cooldowns, entries, levels, notes } =
            &mut agent.state;

        let is_value = |name: &str| program.stored(plan, Var::named(name)).is_some();
        for (old, new) in self.values(values, is_value) {
            let die =
                agent.rolls.extract_if(.., |own| own.0 == old).last().map_or(old, |own| own.1);
            agent.rolls.retain(|own| own.0 != new);
            if die != new && matches!(plan.own.get(&Var::named(&new)), Some(Own::Trait(_))) {
                agent.rolls.push((new, die));
            }
        }
        let is_item_tank =
            |name: &str| matches!(plan.own.get(&Var::named(name)), Some(Own::ItemTank(_)));
        self.keys(None, levels, |it| self.is_sense(it));
        levels.values_mut().for_each(|tanks| _ = self.keys(None, tanks, is_item_tank));
        self.keys(None, senses, |it| self.is_sense(it));
        for (sense, list) in senses {
            let index = program.vocabulary.sense_index.get(&Sense::named(sense));
            let fields = index.map(|index| &program.vocabulary.senses[*index].positions);
            let is_field =
                |name: &str| fields.is_some_and(|it| it.contains_key(&Field::named(name)));
            self.keys(Some(sense), &mut list.fields, is_field);
            list.fields.values_mut().flatten().for_each(|datum| self.datum(datum));
        }
        self.keys(None, events, |it| self.is_event(it));
        for record in &mut agent.history {
            self.rename(None, &mut record.event, |it| self.is_event(it));
            record
                .added
                .iter_mut()
                .for_each(|it| self.rename(None, &mut it.0, |it| is_value(it) || is_item_tank(it)));
        }

        let is_motive = |name: &str| plan.motives.iter().any(|motive| motive.name == name);
        self.keys(None, cooldowns, is_motive);
        self.keys(None, notes, is_motive);
        notes.values_mut().for_each(|note| self.targets(&mut note.targets));
        for retry in &mut agent.retries {
            self.member(plan, &mut retry.name);
            let motives = retry.name.split('#').take(1).flat_map(|it| it.split(" then "));
            let bundles =
                motives.filter_map(|name| plan.bundles.iter().find(|it| &*it.name == name));
            let enums =
                bundles.flat_map(|it| &it.lists).filter_map(|it| plan.layout.lists.enum_of(*it));
            for of in enums.map(|of| &program.vocabulary.enums[of as usize].name) {
                retry.targets.iter_mut().for_each(|id| self.variant_id(of, id));
            }
        }
        let is_entry = |name: &str| plan.entry(Entry::named(name)).is_some();
        self.keys(None, entries, is_entry);
        agent.ended.iter_mut().for_each(|ended| self.rename(None, &mut ended.0, is_entry));
        for entry in entries.values_mut() {
            self.targets(&mut entry.targets);
            entry
                .choice
                .iter_mut()
                .flat_map(|it| &mut it.path)
                .for_each(|it| self.member(plan, &mut it.member));
        }
    }

    /// The first name along the chain that exists, unless this one does.
    fn follow(
        &self,
        within: Option<&str>,
        name: &str,
        exists: impl Fn(&str) -> bool,
    ) -> Option<&'a str> {
        let links: &FxHashMap<(Option<&str>, &str), Vec<&'a str>> = &self.links;
        let mut found = links.get(&(within, name)).filter(|_| !exists(name))?.clone();
        let (mut seen, mut next) = (FxHashSet::default(), 0);
        while let Some(&name) = found.get(next) {
            if exists(name) {
                return Some(name);
            }
            found.extend(
                links.get(&(within, name)).filter(|_| seen.insert(name)).into_iter().flatten(),
            );
            next += 1;
        }
        None
    }

    fn rename(&self, within: Option<&str>, name: &mut String, exists: impl Fn(&str) -> bool) {
        if let Some(new) = self.follow(within, name, exists) {
            *name = new.into();
        }
    }

    /// State that is already under the new name stays. Gives what moved.
    fn keys<T>(
        &self,
        within: Option<&str>,
        map: &mut BTreeMap<String, T>,
        exists: impl Fn(&str) -> bool,
    ) -> Vec<(String, String)> {
        let moves = map.keys().filter_map(|key| {
            let (name, tag) = key.split_at(key.find('#').unwrap_or(key.len()));
            Some((key.clone(), format!("{}{tag}", self.follow(within, name, &exists)?)))
        });
        let mut moves: Vec<_> = moves.collect();
        moves.retain(|(old, new)| {
            let moved = if map.contains_key(new) { None } else { map.remove(old) };
            moved.map(|moved| map.insert(new.clone(), moved)).is_some()
        });
        moves
    }

    fn values(&self, values: &mut Values, exists: impl Fn(&str) -> bool) -> Vec<(String, String)> {
        values.values_mut().for_each(|stored| self.datum(&mut stored.1));
        self.keys(None, values, exists)
    }

    fn datum(&self, datum: &mut Datum) {
        match datum {
            Datum::Memory(Some(sense), _) => self.rename(None, sense, |it| self.is_sense(it)),
            Datum::Variant(Some(of), variant) => {
                self.rename(None, of, |it| self.variants(it).is_some());
                self.rename(Some(of), variant, |it| self.is_variant(of, it));
            }
            _ => {}
        }
    }

    fn targets(&self, targets: &mut Targets) {
        for (list, id) in targets {
            self.rename(None, list, |it| self.is_list(it));
            self.variant_id(list, id);
        }
    }

    fn variant_id(&self, of: &str, id: &mut u64) {
        let mut olds =
            self.links.keys().filter(|key| key.0 == Some(of) && Variant::named(key.1).0 == *id);
        if let Some(new) =
            olds.next().and_then(|key| self.follow(Some(of), key.1, |it| self.is_variant(of, it)))
        {
            *id = Variant::named(new).0;
        }
    }

    /// A motive, group or sequence, perhaps with the tag of a wait.
    fn member(&self, plan: &Plan, member: &mut String) {
        let exists = |name: &str| {
            plan.motives.iter().any(|it| it.name == name)
                || plan.groups.iter().any(|it| it.name == name)
        };
        let (steps, tag) = member.split_at(member.find('#').unwrap_or(member.len()));
        let steps =
            steps.split(" then ").map(|step| self.follow(None, step, exists).unwrap_or(step));
        *member = steps.collect::<Vec<_>>().join(" then ") + tag;
    }

    fn variants(&self, name: &str) -> Option<&'a [String]> {
        self.program.ir.enums.iter().find(|of| of.name == name).map(|of| &of.variants[..])
    }

    fn is_variant(&self, of: &str, name: &str) -> bool {
        self.variants(of).is_some_and(|all| all.iter().any(|own| own == name))
    }

    fn is_sense(&self, name: &str) -> bool {
        self.program.vocabulary.sense_index.contains_key(&Sense::named(name))
    }

    fn is_list(&self, name: &str) -> bool {
        self.is_sense(name) || self.variants(name).is_some()
    }

    fn is_event(&self, name: &str) -> bool {
        self.program.vocabulary.event_index.contains_key(&Event::named(name))
    }
}

/// Where a save has one value of a kind that the program lacks, and lacks one that it has, the
/// report says so.
pub fn likely_renames<'a>(
    saved: &Values,
    kind: Kind,
    cells: impl Iterator<Item = &'a Cell> + Clone,
    tally: &mut Tally,
) {
    let mut new = cells.clone().filter(|cell| !saved.contains_key(&cell.name));
    let (Some(new), None) = (new.next(), new.next()) else { return };
    let mut gone = saved.iter().filter(|(name, stored)| {
        stored.0 != Role::Written
            && Kind::of(stored.0) == kind
            && !is_tagged(name)
            && cells.clone().all(|it| it.name != **name)
    });
    if let (Some((old, _)), None) = (gone.next(), gone.next()) {
        tally.suggest(kind, old, &new.name);
    }
}
