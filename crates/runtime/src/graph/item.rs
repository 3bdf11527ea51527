//! Items as values. One that a variable stands at is read from its list's columns. Any other is
//! found by a fold over the list, so every route that can run an aggregate can read it.

use super::Function::*;
use super::inline::{Inliner, Typed};
use super::{Binder, Def, Fold, Graph, Read, Val};
use crate::error::{Result, damaged, pick};
use crate::ir::Type;
use crate::layout::{AT_REST, POSITION};
use smallvec::{SmallVec, smallvec};

/// An item's parts are its id, these three truths, its fields and its levels. `nothing` has id 0.
pub const PRESENT: usize = 1;
/// Whether it came from a memory, `argmax` or `argmin`.
pub const RECALLED: usize = 2;
pub const SENSED: usize = 3;

impl Typed {
    /// The sense and id of an item.
    pub fn item(&self) -> Result<(u32, Val)> {
        let Type::Item(sense) = self.ty else { damaged!("it has {:?} for an item", self.ty) };
        Ok((sense, self.parts[0]))
    }

    /// One of an item's columns after the id.
    fn column(&self, column: u32) -> Val {
        self.parts[SENSED + column as usize]
    }

    /// Drops what only reading an item's fields needs.
    pub fn bare(mut self) -> Typed {
        self.parts.truncate(3);
        self
    }
}

impl Inliner<'_> {
    /// The item or variant that a binder stands at.
    pub fn item(&mut self, binder: Binder) -> Result<Typed> {
        let list = self.graph.sense(binder);
        let lists = &self.layout()?.lists;
        if let Some(of) = lists.enum_of(list) {
            let position = self.graph.read(Read::Field(binder, POSITION));
            return Ok(Typed { ty: Type::Enum(of), parts: smallvec![position] });
        }
        let levels = lists.levels_of(list).map_or(0, |levels| levels.count());
        let width = pick(&self.body()?.vocabulary.senses, list as u32, "sense")?.width + levels;
        self.spend(width as usize / 16)?;
        let id = self.graph.read(Read::Field(binder, 0));
        let mut parts = smallvec![id, Graph::ONE, Graph::ZERO, Graph::ONE];
        parts.extend((1..width).map(|column| self.graph.read(Read::Field(binder, column))));
        Ok(Typed { ty: Type::Item(list as u32), parts })
    }

    /// The item that a binder over a sense's absent items stands at.
    pub fn absent_item(&mut self, sense: u32, binder: Binder) -> Result<Typed> {
        let id = self.graph.read(Read::Field(binder, 0));
        let mut parts = smallvec![id, Graph::ONE, Graph::ZERO, Graph::ZERO];
        parts.extend(self.defaults(sense)?);
        let levels = self.layout()?.lists.levels_of(sense as usize).map_or(0, |own| own.count());
        parts.extend((1..=levels).map(|column| self.graph.read(Read::Field(binder, column))));
        Ok(Typed { ty: Type::Item(sense), parts })
    }

    /// The item with an id, whether or not it is sensed.
    pub fn look_up(&mut self, sense: u32, id: Val, present: Val, recalled: Val) -> Result<Typed> {
        let defaults = self.defaults(sense)?;
        let levels = self.layout()?.lists.levels_of(sense as usize).cloned();
        self.spend(defaults.len())?;
        let list = sense as usize;
        let mut parts = smallvec![id, present, recalled];
        let is_sensed = self.find(list, id, present, None);
        parts.push(self.graph.apply(OrElse, [is_sensed, Graph::ZERO]));
        for (column, default) in (1..).zip(defaults) {
            let found = self.find(list, id, present, Some(column));
            parts.push(self.graph.apply(OrElse, [found, default]));
        }
        for (levels, offset) in
            levels.iter().flat_map(|own| (0..own.count()).map(move |at| (own, at)))
        {
            let found = levels
                .homes()
                .map(|(list, first)| self.find(list, id, present, Some(first + offset)));
            parts.push(self.graph.apply(OrElse, found));
        }
        Ok(Typed { ty: Type::Item(sense), parts })
    }

    /// The target with an id, in a sense's list or an enum's.
    pub fn target(&mut self, list: usize, id: Val) -> Result<Typed> {
        let Some(of) = self.layout()?.lists.enum_of(list) else {
            return self.look_up(list as u32, id, Graph::ONE, Graph::ZERO);
        };
        let found = self.find(list, id, Graph::ONE, Some(POSITION));
        let position = self.graph.apply(OrElse, [found, Graph::ZERO]);
        Ok(Typed { ty: Type::Enum(of), parts: smallvec![position] })
    }

    /// An item's id, or a variant's handle.
    pub fn id(&mut self, typed: &Typed) -> Result<Val> {
        let Type::Enum(of) = typed.ty else { return Ok(typed.item()?.1) };
        let handles = &pick(&self.body()?.vocabulary.enums, of, "enum")?.handles;
        let position = typed.parts[0];
        if let Def::Read(Read::Field(binder, POSITION)) = self.graph.info(position).def
            && self.layout()?.lists.enum_of(self.graph.sense(binder)).is_some()
        {
            return Ok(self.graph.read(Read::Field(binder, 0)));
        }
        if let Some(position) = self.graph.as_constant(position) {
            return Ok(self.graph.word(pick(handles, position as u32, "variant")?.0));
        }
        self.spend(handles.len())?;
        let graph = &mut self.graph;
        Ok((0..).zip(handles).fold(Graph::ZERO, |otherwise, (own, handle)| {
            let (own, handle) = (graph.constant(f64::from(own)), graph.word(handle.0));
            let is_it = graph.apply(Equal, [position, own]);
            graph.apply(Select, [is_it, handle, otherwise])
        }))
    }

    /// One of an item's fields, as the current step sees it.
    pub fn field(&mut self, item: &Typed, field: u32) -> Result<Typed> {
        let (sense, id) = item.item()?;
        let cell = pick(&self.body()?.vocabulary.senses[sense as usize].fields, field, "field")?;
        let parts = cell.columns().map(|column| {
            let assumed = self.situation.fields.get(&(sense, column)).into_iter().flatten();
            assumed.fold(item.column(column), |before, (whose, value)| {
                let same = self.graph.apply(SameId, [id, *whose]);
                let same = self.graph.apply(And, [same, item.parts[PRESENT]]);
                self.graph.apply(Select, [same, *value, before])
            })
        });
        Ok(Typed { ty: cell.ty, parts: parts.collect() })
    }

    /// An item's level as it is stored, where NaN is rest.
    pub fn stored_level(&self, item: &Typed, tank: u32) -> Result<Val> {
        let lists = &self.layout()?.lists;
        let tank = pick(&lists.item_tanks, tank, "item tank")?;
        let levels = &lists.levels[tank.levels];
        item.expect(Type::Item(levels.sense as u32))?;
        Ok(item.column(levels.first + tank.offset))
    }

    pub fn level(&mut self, item: &Typed, tank: u32) -> Result<Val> {
        let operands = [self.stored_level(item, tank)?, *pick(&self.rests, tank, "item tank")?];
        Ok(self.graph.apply(OrElse, operands))
    }

    /// What an item memory's columns hold.
    pub fn recall(&mut self, stored: &Typed) -> Result<Typed> {
        let id = self.graph.apply(Joined, [stored.parts[0], stored.parts[1]]);
        self.look_up(stored.item()?.0, id, stored.parts[2], Graph::ONE)
    }

    /// A value as a cell's columns hold it.
    pub fn for_storing(&mut self, typed: Typed) -> Typed {
        let Ok((_, id)) = typed.item() else { return typed };
        let [high, low] = [HighHalf, LowHalf].map(|half| self.graph.apply(half, [id]));
        Typed { ty: typed.ty, parts: smallvec![high, low, typed.parts[PRESENT]] }
    }

    /// Among the items that pass the filter, the one with the lowest id whose value is the extreme.
    pub(super) fn extreme(
        &mut self,
        fold: Fold,
        binder: Binder,
        value: Val,
        filter: Val,
    ) -> Result<Typed> {
        let graph = &mut self.graph;
        let [least, no_id] = [fold, Fold::LeastId].map(|own| graph.constant(own.identity()));
        let number = graph.apply(OrElse, [value, least]);
        let offered = graph.apply(Select, [filter, number, least]);
        let extreme = graph.fold(fold, binder, offered);
        let reaches = graph.apply(Equal, [value, extreme]);
        let wins = graph.apply(And, [filter, reaches]);
        let winners = graph.fold(Fold::Sum, binder, wins);
        let present = graph.apply(Less, [Graph::ZERO, winners]);
        let own = graph.read(Read::Field(binder, 0));
        let offered = graph.apply(Select, [wins, own, no_id]);
        let lowest = graph.fold(Fold::LeastId, binder, offered);
        let id = graph.apply(Select, [present, lowest, Graph::ZERO]);
        let sense = graph.sense(binder) as u32;
        self.look_up(sense, id, present, Graph::ONE)
    }

    /// A column of the item with an id, or else 1; NaN if the list lacks it.
    fn find(&mut self, list: usize, id: Val, present: Val, column: Option<u32>) -> Val {
        let missing = self.graph.constant(AT_REST);
        if present == Graph::ZERO {
            return missing;
        }
        let (binder, graph) = (self.loop_binder(list as u32), &mut self.graph);
        let own = graph.read(Read::Field(binder, 0));
        let is_it = graph.apply(SameId, [own, id]);
        let value = column.map_or(Graph::ONE, |column| graph.read(Read::Field(binder, column)));
        let offered = graph.apply(Select, [is_it, value, missing]);
        let found = graph.fold(Fold::Find, binder, offered);
        graph.apply(Select, [present, found, missing])
    }

    fn defaults(&mut self, sense: u32) -> Result<SmallVec<[Val; 4]>> {
        let fields = &pick(&self.body()?.vocabulary.senses, sense, "sense")?.fields;
        let parts = fields.iter().flat_map(|field| &field.default[..field.columns().len()]);
        Ok(parts.map(|part| self.graph.constant(*part)).collect())
    }
}
