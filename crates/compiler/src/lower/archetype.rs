//! One archetype: its names, its values and its tanks, and then the rest in turn.

use super::base::Over;
use super::definition::Definition;
use super::motive::blank;
use super::names::{ACTION, ANY_TANK, Meaning, SENSE, Symbol};
use super::units::Measure;
use super::{Lowering, Rain, Reads};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::inherit::{Family, Flat, FlatGroup, FlatMotive, Member, Ordered, Value, ValueKind};
use crate::kind::{Kind, Set};
use crate::syntax::ast::{ExprId, Name, Part};
use std::borrow::Cow;
use temperament_runtime::ir::{self, Does, Placed, Type};

/// A value, with its row in the table of its kind and the type that it stores.
type Declared<'f, 'a> = (&'f Value<'a>, usize, Option<Type>);

/// The motives and the groups to lower, each with its row.
type Members<'f, 'a> = (Vec<(usize, Cow<'f, FlatMotive<'a>>)>, Vec<(usize, &'f FlatGroup<'a>)>);

impl<'a> Lowering<'a> {
    /// Fills in the archetype's row of the IR, and leaves its names in `self.own`. Over a base, those
    /// start as the base's, and only what has changed is lowered.
    pub(super) fn archetype(
        &mut self,
        family: &Family<'a>,
        index: usize,
        flat: &Flat<'a>,
        over: Option<&Over<'a>>,
    ) -> Rain {
        let name = &family.all[index].archetype.name;
        self.own.owner = Some((index as u32, name));
        self.refer_to_parents(family, index);
        self.own.gaps = flat.gaps.clone();
        flat.redeclared.iter().for_each(|&(span, first)| self.mention(span, first, None));
        let inherited = over.map(|it| it.base.tables.clone()).unwrap_or_default();
        let mut archetype =
            ir::Archetype { name: name.text.clone(), place: self.place(name.span), ..inherited };

        let (definitions, values) = self.declare_values(flat, over, &archetype);
        let (motives, groups) = self.declare_members(flat, over, &mut archetype);
        self.define(&definitions);

        values.into_iter().for_each(|value| self.own_value(value, &mut archetype));
        self.valves(flat, over, &mut archetype);
        let rain = self.rain(family, flat, over, &mut archetype);
        archetype.reroll = flat.reroll.map_or(Some(1.0), |(span, id)| self.reroll(span, id?));

        for (row, flat) in motives {
            // After an error, the others must still have their rows.
            let lost =
                |place| ir::Motive { does: Does::Stages(Vec::new()), ..blank(flat.name, place) };
            let motive = self.motive(row as u32, &flat).unwrap_or_else(|| lost(archetype.place));
            archetype.motives.set(row, motive);
        }
        self.groups(flat, &groups, over, &mut archetype);
        self.reactions(flat, over, &mut archetype);

        self.ir.archetypes[index] = archetype;
        self.report.heir = None;
        rain
    }

    pub(super) fn refer_to_parents(&mut self, family: &Family<'a>, index: usize) {
        for (parent, written) in &family.all[index].parents {
            self.refer(written.span, family.all[*parent].archetype.name.span, None);
        }
        for (patch, _) in &family.all[index].patches {
            self.mention(patch.name.span, family.all[index].archetype.name.span, None);
        }
    }

    /// Gives the definitions to lower, and the values.
    fn declare_values<'f>(
        &mut self,
        flat: &'f Flat<'a>,
        over: Option<&Over<'a>>,
        inherited: &ir::Archetype,
    ) -> (Vec<Definition<'a>>, Vec<Declared<'f, 'a>>) {
        let mut definitions = Vec::new();
        let mut values = Vec::new();
        let mut traits = inherited.traits.len();
        let mut memories = inherited.memories.len();
        let mut tanks = inherited.tanks.len();
        let mut item_tanks = inherited.item_tanks.len();
        let mut lets = inherited.lets.len();
        for value in changed(&flat.values, Set::Value, over) {
            let Value { name, kind, .. } = &**value;
            let (ty, count) = match kind {
                ValueKind::Trait(_, written) => {
                    (self.stored_type(*written, Kind::Trait), &mut traits)
                }
                ValueKind::Memory(it) => {
                    (self.stored_type(it.ty.as_ref(), Kind::Memory), &mut memories)
                }
                ValueKind::Tank(_) => (Some(Type::Number), &mut tanks),
                ValueKind::ItemTank(sense, _) => {
                    (self.find_index(sense, &SENSE).map(Type::Item), &mut item_tanks)
                }
                ValueKind::Window(it) => {
                    definitions.push(Definition::Window(it));
                    (None, &mut lets)
                }
                ValueKind::Let(it) => {
                    definitions.push(Definition::Let(it));
                    (None, &mut lets)
                }
            };
            let of_let = over.and_then(|it| it.base.lets.get(name.as_str()).copied());
            let row = of_let.unwrap_or_else(|| self.row(Set::Value, name, count));
            let meaning = ty.map_or(Meaning::Pending, |ty| Meaning::Slot(row as u32, ty));
            let meaning = match kind {
                ValueKind::ItemTank(..) => self.unless_a_field(name, meaning),
                _ => meaning,
            };
            self.declare_own(kind.kind(), name, meaning);
            values.push((&**value, row, ty));
        }
        self.own.tanks = tanks as u32;
        for (_, line) in changed(&flat.functions, Set::Function, over) {
            let definition = match &line.kind {
                Part::Function(function) => Definition::Function(function),
                Part::Curve(curve) => Definition::Curve(curve),
                _ => continue,
            };
            self.declare_own(definition.kind(), definition.name(), Meaning::Pending);
            definitions.push(definition);
        }
        (definitions, values)
    }

    /// An action that stands as a member is an empty motive, which follows the declared ones.
    fn declare_members<'f>(
        &mut self,
        flat: &'f Flat<'a>,
        over: Option<&Over<'a>>,
        archetype: &mut ir::Archetype,
    ) -> Members<'f, 'a> {
        if let Some(Over { base, relists: true, .. }) = over {
            self.own.unlisted.extend(&base.implicit);
            let declared = archetype.motives.len().saturating_sub(base.implicit.len());
            archetype.motives = archetype.motives.heir(declared);
        }
        let (mut motives, mut groups) = Members::default();
        let mut counts = [archetype.motives.len(), archetype.groups.len()];
        for member in changed(&flat.members, Set::Member, over) {
            let count = &mut counts[usize::from(member.kind() == Kind::Group)];
            let row = self.row(Set::Member, member.name(), count);
            self.declare_own(member.kind(), member.name(), Meaning::Index(row as u32));
            match &**member {
                Member::Motive(motive) => motives.push((row, Cow::Borrowed(motive))),
                Member::Group(group) => groups.push((row, group)),
            }
        }
        self.own.has_lost_members |= self.own.gaps.lost(Set::Member).next().is_some()
            || groups.iter().any(|(_, group)| group.is_broken);
        for (_, group) in &groups {
            let rows = over.map(|over| over.members(group)).unwrap_or_default();
            let is_new = |(at, _): &(usize, _)| rows.get(*at).is_none_or(Option::is_none);
            let steps = group.members.iter().enumerate().filter(is_new).flat_map(|it| *it.1);
            for name in steps.chain(group.fallback()) {
                self.own.listed.insert(name.as_str());
                let is_taken = self.own.get(Set::Member, name.as_str()).is_some();
                if let Some(action) = self.peek(name.as_str(), &ACTION).filter(|_| !is_taken)
                    && action
                        .index()
                        .is_some_and(|it| self.ir.actions[it as usize].parameters.is_empty())
                {
                    let row = self.row(Set::Member, name, &mut counts[0]);
                    let meaning = Meaning::Index(row as u32);
                    let symbol = Symbol { span: action.span, kind: Kind::Motive, meaning };
                    self.own.symbols.insert((Set::Member, name.as_str()), symbol);
                    motives.push((row, Cow::Owned(FlatMotive::empty(name, name.span))));
                }
            }
        }
        (motives, groups)
    }

    /// The row that a name has in the base, or else the next one.
    fn row(&mut self, set: Set, name: &'a Name, count: &mut usize) -> usize {
        let inherited = self.own.get(set, name.as_str());
        // The lines that aren't lowered again read it too.
        if inherited.is_some_and(|it| self.resolution.used.contains(&it.span)) {
            self.resolution.used.insert(name.span);
        }
        let row = inherited.and_then(Symbol::index);
        row.map_or_else(|| std::mem::replace(count, *count + 1), |row| row as usize)
    }

    fn valves(&mut self, flat: &Flat<'a>, over: Option<&Over<'a>>, archetype: &mut ir::Archetype) {
        for (name, (valve, span)) in &flat.valves {
            let is_kept = |Over { changes, .. }: &Over| {
                !changes.valves.contains(name) && !changes.has(Set::Value, name)
            };
            if over.is_some_and(is_kept) {
                continue;
            }
            let tank = self
                .find(&valve.name, &ANY_TANK)
                .and_then(|it| Some((it.kind, it.index()? as usize)));
            let valve = self.placed(self.context(*span), valve.value, Type::Number, "a valve");
            match tank {
                Some((Kind::Tank, row)) => {
                    archetype.tanks.set(row, ir::Tank { valve, ..archetype.tanks[row].clone() })
                }
                Some((_, row)) => {
                    let mut own = archetype.item_tanks[row].clone();
                    own.tank.valve = valve;
                    archetype.item_tanks.set(row, own);
                }
                None => {}
            }
        }
    }

    fn declare_own(&mut self, kind: Kind, name: &'a Name, mut meaning: Meaning) {
        // `do` takes a group or an action, so those two sets must not overlap.
        let rival = if kind == Kind::Group { Set::Action } else { kind.set() };
        let outer = self.program.get(rival, name.as_str());
        if let Some(outer) = outer {
            self.shadows(name, outer);
        }
        if outer.is_some() || self.own.gaps.names(kind.set(), name.as_str()) {
            meaning = Meaning::Disputed;
        }
        self.own
            .symbols
            .insert((kind.set(), name.as_str()), Symbol { span: name.span, kind, meaning });
    }

    fn own_value(&mut self, (value, row, ty): Declared<'_, 'a>, archetype: &mut ir::Archetype) {
        let name = value.name;
        let symbol = self.own.get(Set::Value, name.as_str());
        match &value.kind {
            ValueKind::Trait(variable, written) => {
                archetype.traits.set(row, self.own_trait(variable, *written, ty))
            }
            ValueKind::ItemTank(_, settings) => {
                archetype.item_tanks.set(row, self.item_tank(name, settings, ty))
            }
            ValueKind::Memory(it) => {
                archetype.memories.set(row, self.slot(it, it.ty.as_ref(), ty).0)
            }
            ValueKind::Tank(settings) => archetype.tanks.set(row, self.tank(name, settings)),
            ValueKind::Window(_) | ValueKind::Let(_) => {
                if let Some(Meaning::Node(node)) = symbol.map(|it| it.meaning) {
                    let value = Placed(node, self.place(name.span));
                    archetype.lets.set(row, ir::Let { name: name.text.clone(), value });
                }
            }
        }
        // `trait brave = true` was not meant to be a number, so don't insist that it is one.
        if matches!(value.kind, ValueKind::Trait(it, _) | ValueKind::Memory(it) if self.has_bad_default(it))
        {
            self.own
                .symbols
                .entry((Set::Value, name.as_str()))
                .and_modify(|it| it.meaning = Meaning::Disputed);
        }
    }

    fn reroll(&mut self, line: Span, id: ExprId) -> Option<f64> {
        let context = self.context(line).fixed(Reads::Nothing, "`reroll`");
        let span = context.ast[id].span;
        let Placed(node, _) = self.measured(context, id, Measure::Duration, "reroll")?;
        let seconds = self.known_number(node, span)?;
        if seconds > 0.0 && seconds.is_finite() {
            return Some(seconds);
        }
        let error = Diagnostic::error(Code::BadValue, span, "`reroll` needs a finite time above 0");
        self.report.fail(error.with_help("write a time such as `reroll 100ms`, or `reroll never`"))
    }
}

/// Those that must be lowered, in their order.
fn changed<'f, T>(all: &'f Ordered<&str, T>, set: Set, over: Option<&Over>) -> Vec<&'f T> {
    let Some(over) = over else { return all.values().collect() };
    let mut rows: Vec<_> = over.changes.names(set).filter_map(|it| all.get_index_of(it)).collect();
    rows.sort_unstable();
    rows.into_iter().map(|row| &all[row]).collect()
}
