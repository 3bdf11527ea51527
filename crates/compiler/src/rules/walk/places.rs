//! Every place where an expression can stand outside a test, and what is expected there.
//!
//! No match here has a wildcard, and each struct is taken apart, so a new kind of line doesn't
//! build until it says what it expects.

use super::{Expected, Fit, Inferred, Relation, Scale, Scope, Unit, Walk};
use crate::ranges::{self, Numbers};
use crate::rules::family::{Declared, value_names};
use crate::syntax::ast::{
    ActionCall, Archetype, Binding, Claim, Declaration, ExprId, Field, Flow, Group, GroupLine,
    Line, Mode, Motive, MotiveLine, Name, Part, Patch, Sense, Stage, StageLine, Tank, TankSetting,
    Window, WindowSetting,
};
use temperament_runtime::ir::Builtin;

impl<'a> Walk<'_, 'a> {
    pub(super) fn declaration(&mut self, scope: Scope<'a>, declaration: &'a Declaration) {
        match declaration {
            Declaration::Const(it) => _ = self.constant(scope.ast, it),
            Declaration::Input(it) | Declaration::World(it) => {
                self.top_level_variable(scope.ast, it);
            }
            Declaration::Sense(Sense { name: _, fields }) => {
                for field in fields {
                    match &field.kind {
                        Field::Variable(it) => _ = self.top_level_variable(scope.ast, it),
                        Field::Broken(_) => {}
                    }
                }
            }
            Declaration::Function(it) => _ = self.function(scope, it, &[]),
            Declaration::Curve(it) => _ = self.curve(scope, it, None),
            Declaration::Archetype(Archetype {
                name,
                parents: _,
                broken_header: _,
                parts,
                is_row: _,
                headings: _,
            })
            | Declaration::Patch(Patch { name, parts }) => {
                if let Some(index) = self.family.find(name.as_str()) {
                    parts.iter().for_each(|part| self.part(scope, index, part));
                }
            }
            Declaration::Test(it) => self.test(scope, it),
            Declaration::DayLasts(it) => self.duration(scope, "day lasts", Some(*it)),
            // An action's ranges are visited with its arguments, a scene where it is played, and a
            // cast's rows as archetypes.
            Declaration::Actions(_)
            | Declaration::Scene(_)
            | Declaration::Cast(_)
            | Declaration::Renamed(..)
            | Declaration::Import(_)
            | Declaration::Enum(_)
            | Declaration::Events(_)
            | Declaration::Broken(_) => {}
        }
    }

    fn part(&mut self, scope: Scope<'a>, archetype: u32, part: &'a Line<Part>) {
        let scope = Scope { archetype: Some(archetype), ..scope };
        for name in value_names(&part.kind) {
            self.declared(Declared { archetype, name, part });
        }
        match &part.kind {
            Part::Trait(_) | Part::Memory(_) | Part::Window(_) | Part::Let(_) => {}
            Part::Tank(it) => self.tank(scope, it),
            // `missing-percent` judges the cells themselves, with those of sheets.
            Part::Rain(table) => {
                let cells = table.rows.iter().flat_map(|row| row.cells.iter().flatten());
                cells.for_each(|&cell| self.anything(scope, cell));
            }
            Part::Valve(Binding { name: _, value }) => {
                self.setting(scope, "valve", Unit::Plain, Scale::Valve, *value);
            }
            Part::Function(it) => _ = self.function(scope, it, &[]),
            Part::Curve(it) => _ = self.curve(scope, it, None),
            Part::Motive(it) => self.motive(scope, archetype, it),
            Part::Group(it) => self.group(scope, it),
            Part::RatioParts(_, parts) => self.ratio(scope, parts),
            Part::Reroll(period) => self.duration(scope, "reroll", *period),
            Part::Reaction(it) => self.reaction(scope, archetype, it),
            Part::RainFrom(_) | Part::Broken(_) => {}
        }
    }

    fn tank(&mut self, scope: Scope<'a>, Tank { names, target, settings }: &'a Tank) {
        target.iter().for_each(|target| self.bind_target(target));
        for setting in settings {
            match setting.kind {
                TankSetting::Rest(level) | TankSetting::Start(level) => {
                    let level = self.infer(scope, level);
                    for name in names {
                        let tank = self.stored(scope, name);
                        self.give(tank, Relation::Given, level);
                    }
                }
                TankSetting::Leak(rate) => self.flow(scope, "leak", names, rate),
                TankSetting::Fill(rate) => self.flow(scope, "fill", names, rate),
                TankSetting::Halflife(it) => self.duration(scope, "halflife", Some(it)),
                TankSetting::Keep(it) => self.count(scope, "keep", Some(it)),
                // A range is visited with the tank's name.
                TankSetting::Range(_) | TankSetting::Broken => {}
            }
        }
        self.locals.truncate(scope.locals);
    }

    pub(super) fn window(
        &mut self,
        scope: Scope<'a>,
        Window { name, settings }: &'a Window,
    ) -> Inferred {
        let mut peak = Numbers::only(1.0);
        let mut base = Numbers::ZERO;
        for setting in settings {
            match setting.kind {
                WindowSetting::Center(it) => self.time_of_day(scope, "center", it),
                WindowSetting::From(it) => self.time_of_day(scope, "from", it),
                WindowSetting::To(it) => self.time_of_day(scope, "to", it),
                WindowSetting::Span(it) => self.duration(scope, "span", Some(it)),
                WindowSetting::Ramp(it) => self.duration(scope, "ramp", Some(it)),
                WindowSetting::Peak(it) => peak = self.infer(scope, it).numbers,
                WindowSetting::Base(it) => base = self.infer(scope, it).numbers,
                WindowSetting::Broken => {}
            }
        }
        let between = ranges::apply(Builtin::Lerp, &[base, peak, Numbers::UNIT]);
        Inferred::new(name.span, Unit::Plain, between.union(base).union(peak))
    }

    fn motive(&mut self, scope: Scope<'a>, archetype: u32, motive: &'a Motive) {
        let Motive { mode, name, targets, lines } = motive;
        let targets = match mode {
            Mode::Extend => self.inherited_targets(archetype, name),
            Mode::Declare | Mode::Override => targets,
        };
        targets.iter().for_each(|target| self.bind_target(target));
        for line in lines {
            match &line.kind {
                MotiveLine::Let(Binding { name, value }) => {
                    let mut value = self.infer(scope, *value);
                    if self.names.extended_lets.contains(name.as_str()) {
                        value.numbers = Numbers::ANY;
                    }
                    self.locals.push((name.as_str(), value));
                }
                MotiveLine::When(it) | MotiveLine::Term(_, it) | MotiveLine::Factor(_, it) => {
                    self.anything(scope, *it);
                }
                MotiveLine::Weights(all) => {
                    all.iter().for_each(|it| self.anything(scope, it.kind.value));
                }
                MotiveLine::Do(call) => self.action(scope, call, Relation::Written),
                MotiveLine::Hold { duration, until } => {
                    self.duration(scope, "hold", *duration);
                    until.iter().for_each(|&it| self.anything(scope, it));
                }
                MotiveLine::Limit(it) => self.duration(scope, "limit", Some(*it)),
                MotiveLine::Cooldown(it) | MotiveLine::CooldownEach(it, _) => {
                    self.duration(scope, "cooldown", Some(*it))
                }
                MotiveLine::Retry(it) | MotiveLine::RetryEach(it, _) => {
                    self.duration(scope, "retry", Some(*it))
                }
                MotiveLine::Resume(it) => self.duration(scope, "resume", Some(*it)),
                MotiveLine::Claim(it) => self.claim(scope, it),
                MotiveLine::Stage(it) => self.stage(scope, it),
                MotiveLine::Drain(it) => self.motive_flow(scope, "drain", it),
                MotiveLine::Fill(it) => self.motive_flow(scope, "fill", it),
                MotiveLine::Assume { name, field, value } => {
                    let mut target = self.read(scope, name);
                    if let Some(field) = field {
                        target = self.field(scope, target.sense, field);
                    }
                    let value = self.infer(scope, *value);
                    self.give(target, Relation::Written, value);
                }
                MotiveLine::Remember(Binding { name, value }) => {
                    let memory = self.stored(scope, name);
                    let value = self.infer(scope, *value);
                    self.give(memory, Relation::Written, value);
                }
                MotiveLine::CombineMean | MotiveLine::Broken(_) => {}
            }
        }
        self.locals.truncate(scope.locals);
    }

    fn stage(&mut self, scope: Scope<'a>, Stage { call, lines }: &'a Stage) {
        self.action(scope, call, Relation::Written);
        for line in lines {
            match &line.kind {
                StageLine::When(it) | StageLine::Until(it) => self.anything(scope, *it),
                StageLine::Lasts(it) => self.duration(scope, "lasts", Some(*it)),
                StageLine::Timeout(it) => self.duration(scope, "timeout", Some(*it)),
                StageLine::Drain(it) => self.motive_flow(scope, "drain", it),
                StageLine::Fill(it) => self.motive_flow(scope, "fill", it),
                StageLine::Claim(it) => self.claim(scope, it),
                StageLine::Set(it) => self.set(scope, it, Relation::Written),
                StageLine::Emit(it) => self.emit(scope, it, true),
                StageLine::Always | StageLine::Broken => {}
            }
        }
    }

    fn claim(&mut self, scope: Scope<'a>, Claim { subject: _, variant: _, limit }: &Claim) {
        self.count(scope, "up to", *limit);
    }

    fn motive_flow(&mut self, scope: Scope<'a>, word: &'static str, flow: &'a Flow) {
        // An item tank has the same scale for every item.
        let Flow { item: _, name, value } = flow;
        self.flow(scope, word, std::slice::from_ref(name), *value);
    }

    fn group(&mut self, scope: Scope<'a>, group: &'a Group) {
        let Group { mode: _, is_entry: _, rule: _, name: _, is_named: _, lines } = group;
        for line in lines {
            match &line.kind {
                GroupLine::Ratio(_, parts) => self.ratio(scope, parts),
                GroupLine::Inertia(it) => {
                    self.setting(scope, "inertia", Unit::Plain, Scale::Inertia, *it)
                }
                GroupLine::Difficulty(it) => {
                    self.setting(scope, "difficulty", Unit::Plain, Scale::Probability, *it);
                }
                GroupLine::Top(it) => self.count(scope, "top", Some(*it)),
                // `stray-percent` holds these against the members' scores.
                GroupLine::Margin(it) | GroupLine::Floor(Some(it)) => self.anything(scope, *it),
                GroupLine::Floor(None)
                | GroupLine::Member(_)
                | GroupLine::Before(..)
                | GroupLine::Fallback(_)
                | GroupLine::PickWeighted
                | GroupLine::Broken => {}
            }
        }
    }

    fn ratio(&mut self, scope: Scope<'a>, parts: &[ExprId]) {
        let parts = parts.iter().map(|&it| self.infer(scope, it)).filter(|it| it.is_literal);
        let figures = parts.filter_map(|it| it.figure).filter(|it| it.fit == Fit::Whole).collect();
        self.survey.ratios.push(figures);
    }

    pub(super) fn action(&mut self, scope: Scope<'a>, call: &'a ActionCall, relation: Relation) {
        let ActionCall { name, arguments, span: _ } = call;
        let action = self.names.actions.get(name.as_str()).copied();
        for (index, &argument) in arguments.iter().flatten().enumerate() {
            let value = self.infer(scope, argument);
            if let Some((ast, action)) = action
                && let Some(ty) = action.parameters.get(index)
                && let Some(parameter) = self.parameter(ast, &action.name, ty)
            {
                self.give(parameter, relation, value);
            }
        }
    }

    /// A condition, or a number of any size.
    pub(super) fn anything(&mut self, scope: Scope<'a>, id: ExprId) {
        self.infer(scope, id);
    }

    pub(super) fn setting(
        &mut self,
        scope: Scope<'a>,
        word: &'static str,
        unit: Unit,
        scale: Scale,
        id: ExprId,
    ) {
        let value = self.infer(scope, id);
        self.pair(Expected::word(word, unit, scale), Relation::Setting, value);
    }

    pub(super) fn duration(&mut self, scope: Scope<'a>, word: &'static str, id: Option<ExprId>) {
        id.iter().for_each(|&id| self.setting(scope, word, Unit::Duration, Scale::Free, id));
    }

    pub(super) fn count(&mut self, scope: Scope<'a>, word: &'static str, id: Option<ExprId>) {
        id.iter().for_each(|&id| self.setting(scope, word, Unit::Plain, Scale::Count, id));
    }

    fn time_of_day(&mut self, scope: Scope<'a>, word: &'static str, id: ExprId) {
        self.setting(scope, word, Unit::TimeOfDay, Scale::Free, id);
    }

    fn flow(&mut self, scope: Scope<'a>, word: &'static str, tanks: &'a [Name], id: ExprId) {
        let rate = self.infer(scope, id);
        for tank in tanks {
            let scale = self.stored(scope, tank).scale;
            self.pair(Expected::word(word, Unit::Rate, scale), Relation::Setting, rate);
        }
    }
}
