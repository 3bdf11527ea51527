//! The lists that an agent has: its senses, the enums that its motives go over, and the items out
//! of sight whose levels it keeps.
//!
//! A sensed item's levels are further columns of its sense's list, so reading one costs what a field
//! does. NaN there means "at rest", whatever `rest` is now.

use super::{Cell, Vocabulary};
use crate::error::{Result, damaged, pick};
use crate::ir::{self, Constant, Ir};
use crate::limits::MAX_KEEP;

pub const AT_REST: f64 = f64::NAN;

/// The column of an enum's list that has each variant's position. The ids are their handles.
pub const POSITION: u32 = 1;

#[derive(Debug, Default)]
pub struct Lists {
    /// The senses take the first lists, and these enums the next.
    pub enums: Vec<u32>,
    pub senses: usize,
    /// Each sense that has item tanks.
    pub levels: Vec<Levels>,
    pub item_tanks: Vec<ItemTank>,
}

/// Where the levels of one sense's items lie.
#[derive(Clone, Debug)]
pub struct Levels {
    pub sense: usize,
    /// The sense's first column of levels.
    pub first: u32,
    /// The list of the items that aren't sensed. Its levels follow the ids.
    pub absent: usize,
    /// By their order in the columns.
    pub tanks: Vec<usize>,
}

#[derive(Debug)]
pub struct ItemTank {
    /// It has no column.
    pub cell: Cell,
    pub keep: usize,
    /// Which [`Levels`] have it, and as which of their tanks.
    pub levels: usize,
    pub offset: u32,
}

impl Lists {
    /// With a `base`, the inherited motives' enums are among its own.
    pub fn new(
        ir: &Ir,
        vocabulary: &Vocabulary,
        archetype: &ir::Archetype,
        base: Option<&Lists>,
    ) -> Result<Lists> {
        let enums = base.map(|base| base.enums.clone()).unwrap_or_default();
        let mut lists = Lists { senses: vocabulary.senses.len(), enums, ..Lists::default() };
        let motives = archetype.motives.own_or_all(base.is_some());
        for target in motives.flat_map(|motive| &motive.targets) {
            if target.is_enum {
                pick(&ir.enums, target.over, "enum")?;
                lists.enums.push(target.over);
            } else {
                pick(&ir.senses, target.over, "sense")?;
            }
        }
        lists.enums.sort_unstable();
        lists.enums.dedup();
        for (index, ir::ItemTank { tank, sense, keep }) in archetype.item_tanks.iter().enumerate() {
            let (first, sense) =
                (pick(&vocabulary.senses, *sense, "sense")?.width, *sense as usize);
            if *keep > MAX_KEEP {
                damaged!("`{}` keeps more than {MAX_KEEP} items", tank.name);
            }
            let known = lists.levels.iter().position(|own| own.sense == sense);
            let levels = known.unwrap_or_else(|| {
                lists.levels.push(Levels { sense, first, absent: lists.len(), tanks: Vec::new() });
                lists.levels.len() - 1
            });
            let offset = lists.levels[levels].tanks.len() as u32;
            lists.levels[levels].tanks.push(index);
            let (name, default) = (tank.name.clone(), Constant::Number(0.0));
            let slot = ir::Slot { name, range: tank.range, default, place: tank.place };
            let cell = vocabulary.cell(ir, &slot, &mut 0)?;
            lists.item_tanks.push(ItemTank { cell, keep: *keep as usize, levels, offset });
        }
        Ok(lists)
    }

    pub fn len(&self) -> usize {
        self.senses + self.enums.len() + self.levels.len()
    }

    /// The list that a `for` variable goes over.
    pub fn of(&self, target: &ir::Target) -> usize {
        match target.is_enum {
            true => self.senses + self.enums.partition_point(|own| *own < target.over),
            false => target.over as usize,
        }
    }

    #[inline]
    pub fn enum_of(&self, list: usize) -> Option<u32> {
        self.enums.get(list.checked_sub(self.senses)?).copied()
    }

    #[inline]
    pub fn levels_of(&self, sense: usize) -> Option<&Levels> {
        self.levels.iter().find(|levels| levels.sense == sense)
    }

    /// The name of a sense or an enum.
    pub fn name<'a>(&self, vocabulary: &'a Vocabulary, list: usize) -> &'a str {
        match self.enum_of(list) {
            Some(of) => &vocabulary.enums[of as usize].name,
            None => &vocabulary.senses[list].name,
        }
    }

    pub fn named(&self, vocabulary: &Vocabulary, name: &str) -> Option<usize> {
        let sense = vocabulary.sense_index.get(&crate::handle::Sense::named(name)).copied();
        let mut enums = self.senses..self.senses + self.enums.len();
        sense.or_else(|| enums.find(|list| self.name(vocabulary, *list) == name))
    }
}

impl Levels {
    #[inline]
    pub fn count(&self) -> u32 {
        self.tanks.len() as u32
    }

    /// Each of the two lists, with its first column of levels.
    #[inline]
    pub fn homes(&self) -> [(usize, u32); 2] {
        [(self.sense, self.first), (self.absent, 1)]
    }
}
