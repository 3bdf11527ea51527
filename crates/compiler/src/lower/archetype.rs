//! One archetype: its names, its values and its tanks, and then the rest in turn.

use super::definition::Definition;
use super::names::{ACTION, ANY_TANK, Meaning, SENSE, Symbol};
use super::units::Measure;
use super::{Lowering, Rain, Reads};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::inherit::{Family, Flat, FlatGroup, FlatMotive, Member, Value, ValueKind};
use crate::kind::{Kind, Set};
use crate::syntax::ast::{ExprId, Name, Part};
use temperament_runtime::ir::{self, Placed, Type};

impl<'a> Lowering<'a> {
    /// Fills in the archetype's row of the IR, and leaves its names in `self.own`.
    pub(super) fn archetype(&mut self, family: &Family<'a>, index: usize) -> (Flat<'a>, Rain) {
        let relative = &family.all[index];
        let name = &relative.archetype.name;
        self.own.owner = Some((index as u32, name));
        self.report.heir = Some((name, relative.span));
        self.refer_to_parents(family, index);
        let mut flat = family.flatten(index, &mut self.report);
        self.own.gaps = std::mem::take(&mut flat.gaps);
        flat.redeclared.iter().for_each(|&(span, first)| self.mention(span, first, None));

        let (definitions, types) = self.declare_values(&flat);
        let implicit = self.declare_members(&flat);
        self.define(&definitions);

        let place = self.place(name.span);
        let mut archetype = ir::Archetype { name: name.text.clone(), place, ..Default::default() };
        for (value, ty) in flat.values.values().zip(types) {
            self.own_value(value, ty, &mut archetype);
        }
        for (valve, span) in flat.valves.values() {
            let tank = self
                .find(&valve.name, &ANY_TANK)
                .and_then(|it| Some((it.kind, it.index()? as usize)));
            let value = self.placed(self.context(*span), valve.value, Type::Number, "a valve");
            match tank {
                Some((Kind::Tank, index)) => archetype.tanks[index].valve = value,
                Some((_, index)) => archetype.item_tanks[index].tank.valve = value,
                None => {}
            }
        }
        let rain = self.rain(family, &flat, &mut archetype);
        archetype.reroll = flat.reroll.map_or(Some(1.0), |(span, id)| self.reroll(span, id?));

        let motives: Vec<&FlatMotive> = flat.motives().chain(&implicit).collect();
        let lowered: Vec<_> =
            (0..).zip(&motives).map(|(index, it)| self.motive(index, it)).collect();
        self.groups(&flat, &motives, &lowered, &mut archetype);
        archetype.motives = lowered.into_iter().flatten().collect();
        archetype.reactions = self.reactions(&flat, &motives);

        self.ir.archetypes[index] = archetype;
        self.report.heir = None;
        (flat, rain)
    }

    pub(super) fn refer_to_parents(&mut self, family: &Family<'a>, index: usize) {
        for (parent, written) in &family.all[index].parents {
            self.refer(written.span, family.all[*parent].archetype.name.span, None);
        }
        for (patch, _) in &family.all[index].patches {
            self.mention(patch.name.span, family.all[index].archetype.name.span, None);
        }
    }

    /// Gives the definitions to lower, and the type of each stored value.
    fn declare_values(&mut self, flat: &Flat<'a>) -> (Vec<Definition<'a>>, Vec<Option<Type>>) {
        let mut definitions = Vec::new();
        let mut types = Vec::new();
        let mut traits = 0;
        let mut memories = 0;
        let mut tanks = 0;
        let mut item_tanks = 0;
        for Value { name, kind, .. } in flat.values.values() {
            let (ty, count) = match kind {
                ValueKind::Trait(_, written) => {
                    (self.stored_type(*written, Kind::Trait), Some(&mut traits))
                }
                ValueKind::Memory(it) => {
                    (self.stored_type(it.ty.as_ref(), Kind::Memory), Some(&mut memories))
                }
                ValueKind::Tank(_) => (Some(Type::Number), Some(&mut tanks)),
                ValueKind::ItemTank(sense, _) => {
                    (self.find_index(sense, &SENSE).map(Type::Item), Some(&mut item_tanks))
                }
                ValueKind::Window(it) => {
                    definitions.push(Definition::Window(it));
                    (None, None)
                }
                ValueKind::Let(it) => {
                    definitions.push(Definition::Let(it));
                    (None, None)
                }
            };
            let index = count.map(|count| std::mem::replace(count, *count + 1));
            let meaning =
                index.zip(ty).map_or(Meaning::Pending, |(index, ty)| Meaning::Slot(index, ty));
            let meaning = match kind {
                ValueKind::ItemTank(..) => self.unless_a_field(name, meaning),
                _ => meaning,
            };
            self.declare_own(kind.kind(), name, meaning);
            types.push(ty);
        }
        self.own.tanks = tanks;
        for (_, line) in flat.functions.values() {
            let definition = match &line.kind {
                Part::Function(function) => Definition::Function(function),
                Part::Curve(curve) => Definition::Curve(curve),
                _ => continue,
            };
            self.declare_own(definition.kind(), definition.name(), Meaning::Pending);
            definitions.push(definition);
        }
        (definitions, types)
    }

    /// Gives the empty motives that actions stand for, which follow the declared ones.
    fn declare_members(&mut self, flat: &Flat<'a>) -> Vec<FlatMotive<'a>> {
        let mut motives = 0;
        let mut groups = 0;
        for member in flat.members.values() {
            let count = if let Member::Motive(_) = member { &mut motives } else { &mut groups };
            self.declare_own(member.kind(), member.name(), Meaning::Index(*count));
            *count += 1;
        }
        self.own.has_lost_members = self.own.gaps.lost(Set::Member).next().is_some()
            || flat.groups().any(|group| group.is_broken);
        let mut implicit = Vec::new();
        for name in flat.groups().flat_map(FlatGroup::names) {
            self.own.listed.insert(name.as_str());
            let is_taken = self.own.get(Set::Member, name.as_str()).is_some();
            if let Some(action) = self.peek(name.as_str(), &ACTION).filter(|_| !is_taken)
                && action
                    .index()
                    .is_some_and(|it| self.ir.actions[it as usize].parameters.is_empty())
            {
                let meaning = Meaning::Index(motives + implicit.len() as u32);
                let symbol = Symbol { span: action.span, kind: Kind::Motive, meaning };
                self.own.symbols.insert((Set::Member, name.as_str()), symbol);
                implicit.push(FlatMotive::empty(name, name.span));
            }
        }
        implicit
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

    fn own_value(&mut self, value: &Value<'a>, ty: Option<Type>, archetype: &mut ir::Archetype) {
        let name = value.name;
        let symbol = self.own.get(Set::Value, name.as_str());
        match &value.kind {
            ValueKind::Trait(variable, written) => {
                archetype.traits.push(self.own_trait(variable, *written, ty))
            }
            ValueKind::ItemTank(_, settings) => {
                archetype.item_tanks.push(self.item_tank(name, settings, ty))
            }
            ValueKind::Memory(it) => archetype.memories.push(self.slot(it, it.ty.as_ref(), ty).0),
            ValueKind::Tank(settings) => archetype.tanks.push(self.tank(name, settings)),
            ValueKind::Window(_) | ValueKind::Let(_) => {
                if let Some(Meaning::Node(node)) = symbol.map(|it| it.meaning) {
                    let value = Placed(node, self.place(name.span));
                    archetype.lets.push(ir::Let { name: name.text.clone(), value });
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
