//! An heir's own lines, read among the names of a body.

use super::body::{Body, Found, Shape, trait_spot};
use super::{Numbers, Spot};
use crate::diagnostic::Span;
use crate::inherit::{Family, Relative};
use crate::kind::{Kind, Set};
use crate::lower::Lowering;
use crate::lower::motive::blank;
use crate::lower::names::{ANY_TANK, SENSE};
use crate::lower::window;
use crate::syntax::ast::{
    Binding, ExprId, GroupLine, GroupRule, Initial, Line, Mode, MotiveLine, Part, TankSetting,
    TypeKind,
};
use rustc_hash::FxHashSet;
use temperament_runtime::ir::{self, Placed, Type};

/// What must be constants in an heir, if it has only lines that might just change numbers.
pub(super) fn expressions(relative: &Relative) -> Option<Vec<ExprId>> {
    let archetype = relative.archetype;
    let is_heir = !archetype.parents.is_empty() && !archetype.broken_header;
    if !is_heir || !relative.patches.is_empty() || relative.parents.len() != archetype.parents.len()
    {
        return None;
    }
    let mut all = Vec::new();
    for line in &archetype.parts {
        match &line.kind {
            Part::Trait(it) => {
                if let Some(TypeKind::Range(bounds)) = it.ty.as_ref().map(|ty| &ty.kind) {
                    all.extend(bounds.low.into_iter().chain(bounds.high));
                }
                match it.default {
                    Some(Initial::Value(id)) => all.push(id),
                    Some(Initial::Roll(low, high)) => all.extend([low, high]),
                    None => {}
                }
            }
            Part::Valve(it) => all.push(it.value),
            Part::RatioParts(_, parts) => all.extend(parts),
            Part::Rain(table) => all.extend(table.rows.iter().flat_map(|it| &it.cells).flatten()),
            Part::Let(_) | Part::RainFrom(_) => {}
            Part::Window(it) => all.extend(each(&it.settings, |it| Some(window::setting(*it)?.1))?),
            Part::Tank(it) => all.extend(each(&it.settings, tank_number)?),
            Part::Motive(it) if it.mode == Mode::Extend && it.targets.is_empty() => {
                all.extend(each(&it.lines, motive_number)?);
            }
            Part::Group(it) if it.mode == Mode::Extend && !it.is_entry => {
                all.extend(each(&it.lines, |it| Some(group_number(it)?.1))?);
            }
            _ => return None,
        }
    }
    Some(all)
}

/// The value of each line of a block, if there are some and all have one.
fn each<T>(lines: &[Line<T>], value: impl Fn(&T) -> Option<ExprId>) -> Option<Vec<ExprId>> {
    lines.first()?;
    lines.iter().map(|line| value(&line.kind)).collect()
}

fn tank_number(setting: &TankSetting) -> Option<ExprId> {
    use TankSetting::*;
    match *setting {
        Rest(id) | Start(id) | Leak(id) | Halflife(id) | Fill(id) => Some(id),
        Range(_) | Keep(_) | Broken => None,
    }
}

fn motive_number(line: &MotiveLine) -> Option<ExprId> {
    match *line {
        MotiveLine::Limit(id)
        | MotiveLine::Cooldown(id)
        | MotiveLine::Retry(id)
        | MotiveLine::Resume(id) => Some(id),
        MotiveLine::Hold { duration, until: None } => duration,
        _ => None,
    }
}

fn group_number(line: &GroupLine) -> Option<(&'static str, ExprId)> {
    match *line {
        GroupLine::Inertia(id) => Some(("inertia", id)),
        GroupLine::Margin(id) => Some(("margin", id)),
        _ => None,
    }
}

impl<'a> Lowering<'a> {
    /// Gives up, leaving no error behind, on whatever needs the whole archetype to judge.
    pub(super) fn numeric_lines(
        &mut self,
        family: &Family<'a>,
        index: usize,
        body: &Body<'a>,
        expressions: &[ExprId],
    ) -> Option<Numbers<'a>> {
        let relative = &family.all[index];
        let parts = &relative.archetype.parts;
        self.refer_to_parents(family, index);
        let names = self.redeclare(family, index, body)?;
        let mut reads_own = false;
        for &id in expressions {
            self.free_names(self.context(relative.span), id, &mut |set, name| {
                reads_own |= names.contains(&(set, name)) || self.own.get(set, name).is_some();
            });
        }
        if reads_own {
            return None;
        }

        let errors = self.report.errors.len();
        let found: Option<Vec<Found>> =
            parts.iter().map(|it| self.numeric_line(it, body)).collect();
        if self.report.take_back(errors) {
            // A sheet's errors are reported only as it is first read.
            for line in parts {
                if let Part::RainFrom(path) = &line.kind {
                    self.sheets.remove(&path.span);
                }
            }
            return None;
        }
        let mut numbers = Numbers::default();
        for (spot, number) in found?.into_iter().flatten() {
            if numbers.insert(spot, number?).is_some() {
                return None;
            }
        }
        Some(numbers)
    }

    /// The names that an heir declares, if each comes once and keeps its kind.
    fn redeclare(
        &mut self,
        family: &Family<'a>,
        index: usize,
        body: &Body<'a>,
    ) -> Option<FxHashSet<(Set, &'a str)>> {
        let relative = &family.all[index];
        // A body with the same several parents has lines of its own, which this doesn't inherit.
        let sibling = body.names.owner.filter(|_| relative.parents.len() > 1);
        let sibling = sibling.map(|(index, _)| family.all[index as usize].span);
        let inherited = |span: Span| match sibling {
            Some(whole) if whole.contains(span) => body.redeclared.get(&span).copied(),
            _ => Some(span),
        };
        let mut all = FxHashSet::default();
        for (kind, names) in relative.archetype.parts.iter().filter_map(|line| line.kind.declares())
        {
            for name in names {
                let known = self.own.get(kind.set(), name.as_str());
                let first = known.and_then(|it| inherited(it.span));
                let fits = known.is_none_or(|it| it.kind == kind)
                    && (first.is_some() || matches!(kind, Kind::Trait | Kind::Let | Kind::Window));
                if !fits || !all.insert((kind.set(), name.as_str())) {
                    return None;
                }
                first.into_iter().for_each(|first| self.mention(name.span, first, None));
            }
        }
        Some(all)
    }

    fn numeric_line(&mut self, line: &'a Line<Part>, body: &Body<'a>) -> Option<Found<'a>> {
        let context = self.context(line.span);
        let mut found = Found::new();
        match &line.kind {
            Part::Trait(it) => {
                let written = it.ty.as_ref().or_else(|| *body.types.get(it.name.as_str())?);
                let ty = self.stored_type(written, Kind::Trait)?;
                found.push(trait_spot(it, self.own_trait(it, written, Some(ty))));
            }
            Part::Let(binding @ Binding { name, .. }) => {
                let node = self.archetype_let(binding)?;
                self.mention(name.span, name.span, Some(node));
                let value = Placed(node, self.place(name.span));
                found = self.let_spots(name, value);
            }
            Part::Window(it) => {
                let node = self.window(it)?;
                self.mention(it.name.span, it.name.span, Some(node));
                found = self.window_spots(&it.name, node);
            }
            Part::Valve(Binding { name, value }) => {
                self.find_index(name, &ANY_TANK)?;
                let value = self.placed(context, *value, Type::Number, "a valve")?;
                found.push(self.spot(Spot::Tank(name.as_str(), "valve"), name, value));
            }
            // Line by line, so that a repeated setting shows as a repeated spot.
            Part::Tank(it) => {
                for name in &it.names {
                    for setting in &it.settings {
                        let tank = match &it.target {
                            None => self.tank(name, &[setting]),
                            Some(target) => {
                                let (_, ty) = self.own.get(Set::Value, name.as_str())?.slot()?;
                                let is_same =
                                    self.peek(target.sense.as_str(), &SENSE)?.as_type() == Some(ty);
                                is_same
                                    .then(|| self.item_tank(name, &[(target, setting)], Some(ty)))?
                                    .tank
                            }
                        };
                        found.extend(self.tank_spots(name, &tank));
                    }
                }
            }
            Part::Rain(_) | Part::RainFrom(_) => {
                for ((event, tank), _, value) in self.rain_cells(line, &body.headings) {
                    let spot = Spot::Cell(event, body.tanks[tank as usize]);
                    found.push(self.spot(spot, self.own.owner?.1, value));
                }
            }
            Part::RatioParts(name, parts) => {
                let shape = body.members.get(name.as_str())?;
                let Shape::Group(GroupRule::Ratio, count, added) = *shape else { return None };
                if parts.len() != count && parts.len() + added != count {
                    return None;
                }
                self.mention(name.span, self.own.get(Set::Member, name.as_str())?.span, None);
                for (at, &id) in parts.iter().enumerate() {
                    let value = self.placed(context, id, Type::Number, "a part of a ratio")?;
                    found.push(self.spot(Spot::Part(name.as_str(), at), name, value));
                }
            }
            Part::Motive(it) => {
                let Shape::Motive(targets) = body.members.get(it.name.as_str())? else {
                    return None;
                };
                for line in &it.lines {
                    // A `for` variable hides a constant of its name.
                    let mut is_hidden = false;
                    self.free_names(context, motive_number(&line.kind)?, &mut |_, name| {
                        is_hidden |= targets.iter().any(|target| target.variable.text == name);
                    });
                    let mut motive = blank(&it.name, ir::PlaceId::default());
                    self.setting(context, line, &mut motive).filter(|()| !is_hidden)?;
                    found.extend(self.motive_spots(&it.name, &motive));
                }
            }
            Part::Group(it) => {
                let shape = body.members.get(it.name.as_str())?;
                if !matches!(shape, Shape::Group(rule, ..) if *rule == it.rule) {
                    return None;
                }
                for line in &it.lines {
                    let (word, id) = group_number(&line.kind)?;
                    let value = self.placed(context, id, Type::Number, word)?;
                    found.push(self.spot(Spot::Member(it.name.as_str(), word), &it.name, value));
                }
            }
            _ => return None,
        }
        Some(found)
    }
}
