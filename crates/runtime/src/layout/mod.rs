//! Which column holds what, for one archetype. Numbers are floats; words are whole.

mod lists;
mod vocabulary;

pub use lists::{AT_REST, Levels, Lists, POSITION};
pub use vocabulary::{Cell, Parts, SensePlan, Vocabulary, constant_parts, distinct};

use crate::error::{Limit, Result, damaged, fail, pick};
use crate::ir::{self, Choice, Constant, Does, Ir, NodeId, PlaceId, Range, Table};
use crate::limits::MAX_NESTING;
use std::collections::BTreeMap;

/// The word columns that every archetype begins with.
pub const SEED: u32 = 0;
pub const CLOCK: u32 = 1;
pub const TICKETS: u32 = 2;
pub const FIXED_WORDS: u32 = 3;

/// The word that holds when an event last came.
pub fn since(event: usize) -> u32 {
    FIXED_WORDS + event as u32
}

#[derive(Debug, Default)]
pub struct Layout {
    pub numbers: u32,
    pub words: u32,
    pub lists: Lists,
    pub traits: Table<TraitCell>,
    pub tanks: Table<Cell>,
    pub memories: Table<Cell>,
    pub entries: Vec<EntryLayout>,
    /// For each motive with a cooldown, the word that holds its end.
    pub cooldowns: Table<Option<u32>>,
    /// For each motive whose being current matters, the number of paths that it is on.
    pub tracked: Table<Option<u32>>,
    /// For each job that resumes, its note.
    pub notes: Table<Option<Note>>,
    /// For each entry, the words that hold its choice's item arguments, where a change in one can be a
    /// change of choice: each id, and then whether it was recalled.
    pub arguments: Vec<std::ops::Range<u32>>,
    /// If there are heirs, the word that says which of them an agent is.
    pub heir: Option<u32>,
    /// The constants that some heir varies, each with the number column that holds it.
    pub varied: BTreeMap<NodeId, u32>,
}

#[derive(Debug)]
pub struct TraitCell {
    pub cell: Cell,
    pub place: PlaceId,
    pub roll: Option<Range>,
    pub chance: Option<f64>,
    /// A number column: 1 once the trait has been written, and so no longer follows the file.
    pub overwritten: u32,
}

/// An entry's current choice. Its words lie together, from `ticket` on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EntryLayout {
    pub score: u32,
    pub ticket: u32,
    pub depth: u32,
    pub targets: u32,
    pub holds: bool,
    pub limits: bool,
    pub jobs: bool,
}

/// The words of an entry's job. Stages count from 0.
#[derive(Clone, Copy, Debug)]
pub struct JobWords {
    /// The present stage or, while there is no ticket, the one that is done.
    pub stage: u32,
    /// When the stage began, and when its `lasts` and its `timeout` come.
    pub began: u32,
    pub lasts: u32,
    pub timeout: u32,
    /// The stage that it resumes at, and the ticks that it had spent there.
    pub resumed: u32,
    pub spent: u32,
    /// How the stage before ended, or 0.
    pub after: u32,
}

/// The words of what an interrupted job noted.
#[derive(Clone, Copy, Debug)]
pub struct Note {
    /// When it lapses.
    pub end: u32,
    pub stage: u32,
    pub spent: u32,
    first_target: u32,
    targets: u32,
}

impl Note {
    fn new(motive: &ir::Motive, next: &mut u32) -> Note {
        let [end, stage, spent] = [(); 3].map(|()| take(next));
        let (first_target, targets) = (*next, motive.targets.len().min(MAX_NESTING) as u32);
        *next += targets;
        Note { end, stage, spent, first_target, targets }
    }
    pub fn targets(self) -> std::ops::Range<u32> {
        self.first_target..self.first_target + self.targets
    }

    pub fn words(self) -> std::ops::Range<u32> {
        self.end..self.targets().end
    }
}

impl EntryLayout {
    pub fn throws(self) -> u32 {
        self.ticket + 1
    }

    /// The clock when the ticket was given.
    pub fn began(self) -> u32 {
        self.ticket + 2
    }

    /// The member taken at this depth, or 0 past the path's end.
    pub fn member(self, depth: u32) -> u32 {
        self.ticket + 3 + depth
    }

    pub fn target_id(self, target: u32) -> u32 {
        self.member(self.depth) + target
    }

    /// One more than the list's index, or 0 where there is no such target.
    pub fn target_sense(self, target: u32) -> u32 {
        self.target_id(self.targets) + target
    }

    /// When the hold at this depth ends: 0 if it has, or if there is none.
    pub fn hold(self, depth: u32) -> Option<u32> {
        self.holds.then(|| self.target_sense(self.targets) + depth)
    }

    pub fn limit(self, depth: u32) -> Option<u32> {
        let first = self.target_sense(self.targets) + u32::from(self.holds) * self.depth;
        self.limits.then(|| first + depth)
    }

    /// They exist only if it has `jobs`.
    pub fn job(self) -> JobWords {
        let deadlines = (u32::from(self.holds) + u32::from(self.limits)) * self.depth;
        let first = self.target_sense(self.targets) + deadlines;
        let [stage, began, lasts, timeout, resumed, spent, after] =
            std::array::from_fn(|word| first + word as u32);
        JobWords { stage, began, lasts, timeout, resumed, spent, after }
    }

    pub fn words(self) -> std::ops::Range<u32> {
        self.ticket..if self.jobs { self.job().after + 1 } else { self.job().stage }
    }
}

impl TraitCell {
    /// Takes its columns from `next` on.
    pub fn new(
        ir: &Ir,
        vocabulary: &Vocabulary,
        own: &ir::Trait,
        next: &mut u32,
    ) -> Result<TraitCell> {
        let ir::Trait { slot, roll, chance } = own;
        let cell = vocabulary.cell(ir, slot, next)?;
        let is_finite = |roll: Range| roll.low.is_finite() && roll.high.is_finite();
        if roll.is_some_and(|roll| !is_finite(roll) || cell.ty != ir::Type::Number)
            || chance.is_some_and(|odds| !odds.is_finite() || cell.ty != ir::Type::Bool)
        {
            damaged!("`{}` has an impossible roll", slot.name);
        }
        Ok(TraitCell {
            cell,
            place: slot.place,
            roll: *roll,
            chance: *chance,
            overwritten: take(next),
        })
    }
}

impl Layout {
    /// With a `base`, whose tables are shared, every column of that stays where it is.
    pub fn new(
        ir: &Ir,
        vocabulary: &Vocabulary,
        archetype: &ir::Archetype,
        heirs: &[usize],
        base: Option<&Layout>,
    ) -> Result<Layout> {
        let ir::Archetype { traits, tanks, memories, motives, .. } = archetype;
        let inputs = vocabulary.inputs.last().map_or(0, |input| input.columns().end);
        let first = (inputs, since(vocabulary.events.len()));
        let (mut numbers, mut words) = base.map_or(first, |base| (base.numbers, base.words));
        let lists = Lists::new(ir, vocabulary, archetype, base.map(|base| &base.lists))?;

        let shared = base.map(|base| &base.traits);
        let traits = traits.map_onto(shared, |index, own| {
            let mut kept = shared.and_then(|all| Some(all.get(index)?.cell.column));
            TraitCell::new(ir, vocabulary, own, kept.as_mut().unwrap_or(&mut numbers))
        })?;
        let mut cell = |slot: &ir::Slot, kept: Option<&Cell>| {
            let mut kept = kept.filter(|it| it.ty == slot.default.ty()).map(|it| it.column);
            vocabulary.cell(ir, slot, kept.as_mut().unwrap_or(&mut numbers))
        };
        let shared = base.map(|base| &base.tanks);
        let tanks = tanks.map_onto(shared, |index, ir::Tank { name, range, place, .. }| {
            let default = Constant::Number(0.0);
            let slot = ir::Slot { name: name.clone(), range: *range, default, place: *place };
            cell(&slot, shared.and_then(|all| all.get(index)))
        })?;
        let shared = base.map(|base| &base.memories);
        let memories = memories
            .map_onto(shared, |index, slot| cell(slot, shared.and_then(|all| all.get(index))))?;

        let (mut heir, mut varied) =
            base.map(|it| (it.heir, it.varied.clone())).unwrap_or_default();
        if !heirs.is_empty() {
            heir = Some(take(&mut words));
        }
        for (node, _) in heirs.iter().flat_map(|heir| &ir.heirs[*heir].numbers) {
            varied.entry(*node).or_insert_with(|| take(&mut numbers));
        }
        let cooldowns = motives.map_onto(base.map(|it| &it.cooldowns), |_, motive| {
            Result::Ok(motive.cooldown.map(|_| take(&mut words)))
        })?;
        let notes = motives.map_onto(base.map(|it| &it.notes), |_, motive| {
            Result::Ok(motive.resume.map(|_| Note::new(motive, &mut words)))
        })?;
        let shared = base.map(|base| &base.tracked);
        let tracked = motives
            .map_onto(shared, |index, _| Result::Ok(shared.and_then(|all| *all.get(index)?)))?;

        let mut reaches = vec![None; archetype.groups.len()];
        for group in 0..archetype.groups.len() {
            reach(archetype, group as u32, 1, &mut reaches)?;
        }
        let mut entries = Vec::new();
        for (index, root) in archetype.entries.iter().enumerate() {
            let Reach { depth, targets, holds, limits, jobs } =
                reach(archetype, *root, 1, &mut reaches)?;
            let at =
                |score, ticket| EntryLayout { score, ticket, depth, targets, holds, limits, jobs };
            let kept = base.and_then(|base| base.entries.get(index).copied());
            let kept = kept.filter(|kept| *kept == at(kept.score, kept.ticket));
            let entry = kept.unwrap_or_else(|| at(take(&mut numbers), words));
            words = words.max(entry.words().end);
            entries.push(entry);
        }
        Ok(Layout {
            numbers,
            words,
            lists,
            traits,
            tanks,
            memories,
            entries,
            cooldowns,
            tracked,
            notes,
            arguments: Vec::new(),
            heir,
            varied,
        })
    }

    /// Lets others be laid out on it.
    pub fn share(&mut self) {
        self.traits.share();
        self.tanks.share();
        self.memories.share();
        self.cooldowns.share();
        self.tracked.share();
        self.notes.share();
    }

    /// Gives every entry room for this many item arguments.
    pub fn keep_arguments(&mut self, count: u32) {
        for _ in &self.entries {
            self.arguments.push(self.words..self.words + 2 * count);
            self.words += 2 * count;
        }
    }

    pub fn track(&mut self, motive: u32) -> u32 {
        self.tracked[motive as usize].unwrap_or_else(|| {
            let column = take(&mut self.numbers);
            self.tracked.set(motive as usize, Some(column));
            column
        })
    }
}

fn take(next: &mut u32) -> u32 {
    *next += 1;
    *next - 1
}

/// The most that any path from a group needs.
#[derive(Clone, Copy, Default)]
struct Reach {
    depth: u32,
    targets: u32,
    holds: bool,
    limits: bool,
    jobs: bool,
}

fn reach(
    archetype: &ir::Archetype,
    index: u32,
    level: usize,
    known: &mut [Option<Reach>],
) -> Result<Reach> {
    let group = pick(&archetype.groups, index, "group")?;
    let too_deep = || -> Result<Reach> {
        let name = &group.name;
        fail!(
            Limit::Nesting,
            "`{name}` contains itself, or passes the nesting limit of {MAX_NESTING} groups"
        )
    };
    if let Some(reach) = known[index as usize] {
        return Ok(reach);
    }
    if level > MAX_NESTING {
        return too_deep().map_err(|error| error.at(group.place));
    }
    let mut all = Reach::default();
    for ir::Member(choice, _) in group.members.iter().chain(&group.fallback) {
        let mut child = if let Choice::Group(child) = choice { Some(*child) } else { None };
        let mut targets = 0;
        for motive in choice.motives() {
            let motive = pick(&archetype.motives, *motive, "motive")?;
            targets += motive.targets.len();
            all.holds |= motive.hold.is_some();
            all.limits |= motive.limit.is_some();
            all.jobs |= matches!(motive.does, Does::Stages(_));
            if let Does::Group(done) = motive.does {
                child = Some(done);
            }
        }
        all.targets = all.targets.max(targets.min(MAX_NESTING) as u32);
        if let Some(child) = child {
            let below = reach(archetype, child, level + 1, known)?;
            all.depth = all.depth.max(below.depth);
            all.targets = all.targets.max(below.targets);
            all.holds |= below.holds;
            all.limits |= below.limits;
            all.jobs |= below.jobs;
        }
    }
    all.depth += 1;
    if all.depth as usize > MAX_NESTING {
        return too_deep().map_err(|error| error.at(group.place));
    }
    known[index as usize] = Some(all);
    Ok(all)
}
