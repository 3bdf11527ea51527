//! What each name stands for. The program has no errors, so every name resolves.

use super::{Clock, Fit, Inferred, Relation, Scale, Scope, Unit, Walk};
use crate::diagnostic::Span;
use crate::ranges::Numbers;
use crate::ranges::dial::DAY;
use crate::rules::family::{Declared, Family, value_names};
use crate::source::PRELUDE;
use crate::syntax::ast::{
    self, Ast, Binding, Bounds, Declaration, Field, Initial, Mode, MotiveLine, Name, Part,
    TankSetting, TypeKind, Variable,
};
use rustc_hash::{FxHashMap, FxHashSet};
use temperament_runtime::ir::{Constant, Range};

/// Older locals than this are taken to be anything.
const MAX_LOCALS: usize = 256;
/// Of a tank that gives none.
const TANK_RANGE: Range = Range { low: 0.0, high: 100.0 };
/// A memory that goes no higher counts something, and keeps no time.
const LARGEST_TALLY: f64 = 10.0;
const DEFAULT_AMOUNT: f64 = 100.0;

#[derive(Default)]
pub struct Names<'a> {
    values: FxHashMap<&'a str, (&'a Ast, TopLevel<'a>)>,
    /// As the IR numbers them.
    senses: FxHashMap<&'a str, u32>,
    pub events: FxHashMap<&'a str, u32>,
    fields: FxHashMap<(u32, &'a str), (&'a Ast, &'a Variable)>,
    pub actions: FxHashMap<&'a str, (&'a Ast, &'a ast::Action)>,
    /// By archetype, or `None` for the top level.
    functions: FxHashMap<(Option<u32>, &'a str), (&'a Ast, Callee<'a>)>,
    prelude: FxHashMap<&'a str, (&'a Ast, Callee<'a>)>,
    motives: FxHashMap<(u32, &'a str), &'a ast::Motive>,
    /// How many declarations in archetypes give each name a range or a formula.
    definitions: FxHashMap<&'a str, u32>,
    /// The `let`s of every `extend motive`, which may replace others.
    pub extended_lets: FxHashSet<&'a str>,
}

#[derive(Clone, Copy)]
enum TopLevel<'a> {
    Const(&'a Binding),
    Variable(&'a Variable),
    /// A sense or a variant.
    Other,
}

#[derive(Clone, Copy)]
pub enum Callee<'a> {
    Function(&'a ast::Function),
    Curve(&'a ast::Curve),
}

impl<'a> Names<'a> {
    pub fn new(family: &Family<'a>) -> Names<'a> {
        let ir = family.checked.ir;
        let mut names = Names {
            senses: ir.senses.iter().map(|it| &*it.name).zip(0..).collect(),
            events: ir.events.iter().map(String::as_str).zip(0..).collect(),
            ..Names::default()
        };
        for ast in family.checked.sources.iter().map(|source| &source.ast) {
            ast.declarations.iter().for_each(|line| names.add(ast, &line.kind));
        }
        for index in family.archetypes() {
            family.parts(index).for_each(|it| names.add_part(family.ast(it.span), index, &it.kind));
        }
        names
    }

    fn add(&mut self, ast: &'a Ast, declaration: &'a Declaration) {
        let mut value = |name: &'a Name, it| _ = self.values.insert(name.as_str(), (ast, it));
        match declaration {
            Declaration::Const(it) => value(&it.name, TopLevel::Const(it)),
            Declaration::Input(it) | Declaration::World(it) => {
                value(&it.name, TopLevel::Variable(it));
            }
            Declaration::Enum(it) => {
                for variant in &it.variants {
                    self.values.entry(variant.kind.as_str()).or_insert((ast, TopLevel::Other));
                }
            }
            Declaration::Sense(sense) => {
                value(&sense.name, TopLevel::Other);
                let Some(index) = self.sense(&sense.name) else { return };
                for field in &sense.fields {
                    if let Field::Variable(it) = &field.kind {
                        self.fields.insert((index, it.name.as_str()), (ast, it));
                    }
                }
            }
            Declaration::Actions(all) => {
                self.actions.extend(all.iter().map(|it| (it.name.as_str(), (ast, it))));
            }
            Declaration::Function(it) if ast.file == PRELUDE => {
                self.prelude.insert(it.name.as_str(), (ast, Callee::Function(it)));
            }
            Declaration::Function(it) => {
                self.functions.insert((None, it.name.as_str()), (ast, Callee::Function(it)));
            }
            Declaration::Curve(it) => {
                self.functions.insert((None, it.name.as_str()), (ast, Callee::Curve(it)));
            }
            Declaration::Import(_)
            | Declaration::Events(_)
            | Declaration::Archetype(_)
            | Declaration::Test(_)
            | Declaration::Patch(_)
            | Declaration::Cast(_)
            | Declaration::DayLasts(_)
            | Declaration::Renamed(..)
            | Declaration::Scene(_)
            | Declaration::Broken(_) => {}
        }
    }

    fn add_part(&mut self, ast: &'a Ast, index: u32, part: &'a Part) {
        let mut defined = if defines(part) { value_names(part) } else { &[] };
        let callee = match part {
            Part::Function(it) => Some((&it.name, Callee::Function(it))),
            Part::Curve(it) => Some((&it.name, Callee::Curve(it))),
            Part::Motive(it) if it.mode == Mode::Extend => {
                self.extended_lets.extend(it.lines.iter().filter_map(|line| match &line.kind {
                    MotiveLine::Let(binding) => Some(binding.name.as_str()),
                    _ => None,
                }));
                None
            }
            Part::Motive(it) => {
                self.motives.insert((index, it.name.as_str()), it);
                None
            }
            _ => None,
        };
        if let Some((name, callee)) = callee {
            self.functions.insert((Some(index), name.as_str()), (ast, callee));
            defined = std::slice::from_ref(name);
        }
        defined.iter().for_each(|name| *self.definitions.entry(name.as_str()).or_default() += 1);
    }

    pub fn sense(&self, name: &Name) -> Option<u32> {
        self.senses.get(name.as_str()).copied()
    }
}

/// Whether a part says what its names can be, and doesn't leave that to an earlier one.
fn defines(part: &Part) -> bool {
    match part {
        Part::Trait(it) => it.ty.is_some(),
        Part::Tank(it) => tank_range(it).is_some(),
        _ => true,
    }
}

fn tank_range(tank: &ast::Tank) -> Option<Bounds> {
    tank.settings.iter().find_map(|setting| match setting.kind {
        TankSetting::Range(bounds) => Some(bounds),
        _ => None,
    })
}

impl<'a> Walk<'_, 'a> {
    pub(super) fn read(&mut self, scope: Scope<'a>, name: &'a Name) -> Inferred {
        let mut locals = self.locals[scope.locals..].iter().rev().take(MAX_LOCALS);
        let value = match locals.find(|it| it.0 == name.text) {
            Some(local) => local.1,
            None => self.stored(scope, name),
        };
        Inferred { span: name.span, is_literal: false, ..value }
    }

    /// A name that is no local.
    pub(super) fn stored(&mut self, scope: Scope<'a>, name: &'a Name) -> Inferred {
        let span = name.span;
        let family = self.family;
        let own = scope.archetype.and_then(|it| family.declarations(it, name.as_str()).next());
        let top = self.names.values.get(name.as_str()).copied();
        let from_zero = Numbers::between(0.0, f64::MAX);
        let count = |unit| Inferred { scale: Scale::Count, ..Inferred::new(span, unit, from_zero) };
        let value = match (own, top, name.as_str()) {
            (Some(declared), ..) => self.declared(declared),
            (_, Some((ast, TopLevel::Const(it))), _) => self.constant(ast, it),
            (_, Some((ast, TopLevel::Variable(it))), _) => self.top_level_variable(ast, it),
            (_, Some((_, TopLevel::Other)), _) => Inferred::unknown(span),
            (_, None, "time") => Inferred::new(span, Unit::TimeOfDay, Numbers::between(0.0, DAY)),
            (_, None, "day") => count(Unit::Days(span)),
            (_, None, "elapsed") if scope.in_test => {
                Inferred::new(span, Unit::Elapsed(Clock::Advanced), from_zero)
            }
            (_, None, "switches") if scope.in_test => count(Unit::Plain),
            (_, None, _) => Inferred::unknown(span),
        };
        Inferred { span, ..value }
    }

    /// A field or a tank of an item of that sense.
    pub(super) fn field(
        &mut self,
        scope: Scope<'a>,
        sense: Option<u32>,
        name: &'a Name,
    ) -> Inferred {
        let is_item_tank =
            |it: &Declared| matches!(&it.part.kind, Part::Tank(tank) if tank.target.is_some());
        let value = match sense.map(|sense| self.names.fields.get(&(sense, name.as_str()))) {
            Some(Some(&(ast, it))) => Some(self.top_level_variable(ast, it)),
            Some(None) => {
                let family = self.family;
                let own =
                    scope.archetype.and_then(|it| family.declarations(it, name.as_str()).next());
                own.filter(is_item_tank).map(|it| self.declared(it))
            }
            None => None,
        };
        Inferred { span: name.span, ..value.unwrap_or(Inferred::unknown(name.span)) }
    }

    /// A function or curve, the scope of its body, and whether an heir may have another.
    pub(super) fn callee(
        &self,
        scope: Scope<'a>,
        name: &'a Name,
    ) -> Option<(Callee<'a>, Scope<'a>, bool)> {
        let name = name.as_str();
        let owners = scope.archetype.into_iter().flat_map(|it| self.family.lineage(it)).map(Some);
        let mut owners = owners.chain([None]).filter(|_| scope.ast.file != PRELUDE);
        let own = owners.find_map(|it| Some((it, *self.names.functions.get(&(it, name))?)));
        let (owner, (ast, callee)) =
            own.or_else(|| Some((None, *self.names.prelude.get(name)?)))?;
        let is_open = scope.archetype.is_some_and(|it| {
            self.is_open(it, name, owner.is_some())
                || owner.is_some_and(|owner| self.is_open(owner, name, true))
        });
        Some((callee, self.scope(ast, owner), is_open))
    }

    /// The `for` variables of a motive that is declared elsewhere.
    pub(super) fn inherited_targets(&self, index: u32, name: &'a Name) -> &'a [ast::Target] {
        let motive = |it| self.names.motives.get(&(it, name.as_str())).copied();
        self.family.lineage(index).find_map(motive).map_or(&[], |it| &it.targets)
    }

    /// Whether some heir of the archetype may have another meaning for the name.
    fn is_open(&self, archetype: u32, name: &str, is_defined_here: bool) -> bool {
        let all = self.names.definitions.get(name).copied().unwrap_or(0);
        all > u32::from(is_defined_here) && !self.family.heirs(archetype).is_empty()
    }

    /// Visits a declaration the first time that it is asked for, as if from no call.
    fn once(&mut self, name: Span, visit: impl FnOnce(&mut Self) -> Inferred) -> Inferred {
        if let Some(&known) = self.values.get(&name) {
            return known;
        }
        if self.is_deep() {
            // It gets its turn in the order of the text.
            return Inferred::unknown(name);
        }
        let calls = std::mem::take(&mut self.calls);
        self.depth += 1;
        let value = visit(self);
        self.depth -= 1;
        self.calls = calls;
        self.values.insert(name, value);
        value
    }

    pub(super) fn constant(&mut self, ast: &'a Ast, it: &'a Binding) -> Inferred {
        self.once(it.name.span, |walk| walk.infer(walk.scope(ast, None), it.value))
    }

    /// An input, a world value or a field.
    pub(super) fn top_level_variable(&mut self, ast: &'a Ast, it: &'a Variable) -> Inferred {
        self.once(it.name.span, |walk| walk.variable(walk.scope(ast, None), it, false))
    }

    pub(super) fn declared(&mut self, declared: Declared<'a>) -> Inferred {
        let Declared { archetype, name, part } = declared;
        self.once(name.span, |walk| {
            let family = walk.family;
            let scope = walk.scope(family.ast(part.span), Some(archetype));
            let all = family.declarations(archetype, name.as_str());
            let earlier = all.skip_while(|it| it.name.span != name.span).nth(1);
            let same_kind = std::mem::discriminant(&part.kind);
            let earlier = earlier.filter(|it| std::mem::discriminant(&it.part.kind) == same_kind);
            let mut earlier = earlier.map(|it| walk.declared(it));
            // In a row of a cast, the name's place is a cell, which doesn't spell it.
            let written = family.written(archetype);
            if !(written.archetype.is_row && written.span.contains(name.span)) {
                earlier.iter_mut().for_each(|it| it.span = name.span);
            }
            let is_open = walk.is_open(archetype, name.as_str(), defines(&part.kind));
            let mut value = match (&part.kind, earlier) {
                (Part::Trait(it), Some(earlier)) if it.ty.is_none() => {
                    for value in walk.initial(scope, it) {
                        walk.give(earlier, Relation::Given, value);
                    }
                    return earlier;
                }
                (Part::Trait(it), _) => walk.variable(scope, it, true),
                (Part::Memory(it), _) => {
                    let mut value = walk.variable(scope, it, false);
                    if value.unit == Unit::Unknown
                        && value.numbers.is_within(Numbers::between(0.0, LARGEST_TALLY))
                    {
                        value.unit = Unit::Plain;
                    }
                    value
                }
                (Part::Tank(it), _) => {
                    let range = match (tank_range(it), earlier) {
                        (Some(bounds), _) => walk.bounds(scope, bounds).0,
                        (None, Some(earlier)) => return earlier,
                        (None, None) if is_open => Range::ANY,
                        (None, None) => TANK_RANGE,
                    };
                    walk.ranged(name.span, Some(name.as_str()), Unit::Plain, range, None)
                }
                (Part::Window(it), _) => walk.window(scope, it),
                (Part::Let(it), _) => {
                    let value = walk.infer(scope, it.value);
                    if let Some(earlier) = earlier {
                        walk.pair(earlier.expects(), Relation::Alternative, value);
                    }
                    value
                }
                _ => Inferred::unknown(name.span),
            };
            if is_open {
                value.numbers = Numbers::ANY;
            }
            value
        })
    }

    fn variable(&mut self, scope: Scope<'a>, it: &'a Variable, is_trait: bool) -> Inferred {
        let (range, ends) = match it.ty.as_ref().map(|ty| &ty.kind) {
            Some(TypeKind::Range(bounds)) => self.bounds(scope, *bounds),
            Some(TypeKind::Named(_) | TypeKind::Error) | None => (Range::ANY, Vec::new()),
        };
        let initial = self.initial(scope, it);
        let mut units = ends.iter().chain(&initial).map(|it| it.unit);
        let figure = initial.iter().find_map(|it| it.figure).filter(|_| is_trait);
        let is_plain = figure.is_some() || (range.low >= -1.0 && range.high <= 1.0);
        let unit = units.find(|it| it.power().is_some_and(|power| power != 0));
        let unit = unit.unwrap_or(if is_plain { Unit::Plain } else { Unit::Unknown });
        let usual = initial.last().and_then(|it| it.numbers.single());
        let mut value = self.ranged(it.name.span, Some(it.name.as_str()), unit, range, usual);
        for (time, end) in value.times.iter_mut().zip(&initial) {
            *time = end.times[0];
        }
        if let Some(TypeKind::Named(name)) = it.ty.as_ref().map(|ty| &ty.kind) {
            value.sense = self.names.sense(name);
        }
        if let (true, Scale::Of(quantity)) = (is_trait, value.scale) {
            value.named = Some(quantity);
            if value.times.iter().flatten().any(|it| it.is_game_time) {
                self.game_timed.insert(quantity);
            }
            value.figure = figure.map(|it| it.at_most(Fit::Part));
        }
        initial.into_iter().for_each(|it| self.give(value, Relation::Given, it));
        ends.into_iter().for_each(|it| self.pair(value.expects(), Relation::Alternative, it));
        value
    }

    fn initial(&mut self, scope: Scope<'a>, variable: &Variable) -> Vec<Inferred> {
        match variable.default {
            Some(Initial::Value(value)) => vec![self.infer(scope, value)],
            Some(Initial::Roll(low, high)) => {
                self.survey.rolls.push((scope.ast[low].span, scope.ast[high].span));
                vec![self.infer(scope, low), self.infer(scope, high)]
            }
            None => Vec::new(),
        }
    }

    /// A range, and its ends as they are written.
    fn bounds(&mut self, scope: Scope<'a>, Bounds { low, high }: Bounds) -> (Range, Vec<Inferred>) {
        let [low, high] = [low, high].map(|end| end.map(|id| self.infer(scope, id)));
        let range = Range {
            low: low.map_or(f64::NEG_INFINITY, |it| it.numbers.low()),
            high: high.map_or(f64::INFINITY, |it| it.numbers.high()),
        };
        (range, low.into_iter().chain(high).collect())
    }

    fn ranged(
        &mut self,
        span: Span,
        name: Option<&'a str>,
        unit: Unit,
        range: Range,
        usual: Option<f64>,
    ) -> Inferred {
        let scale = Scale::Of(self.quantity(name, range, usual));
        Inferred { scale, ..Inferred::new(span, unit, Numbers::within(range)) }
    }

    /// What a parameter of this type holds, if that is an item or a number with a range.
    pub(super) fn parameter(
        &mut self,
        ast: &'a Ast,
        name: &'a Name,
        ty: &'a ast::Type,
    ) -> Option<Inferred> {
        match &ty.kind {
            TypeKind::Named(sense) => {
                Some(Inferred::item(name.span, Some(self.names.sense(sense)?)))
            }
            TypeKind::Range(bounds) => Some(self.once(ty.span, |walk| {
                let (range, ends) = walk.bounds(walk.scope(ast, None), *bounds);
                let mut units = ends.iter().map(|it| it.unit);
                let unit = units.find(|it| it.power().is_some_and(|power| power != 0));
                walk.ranged(
                    name.span,
                    Some(name.as_str()),
                    unit.unwrap_or(Unit::Unknown),
                    range,
                    None,
                )
            })),
            TypeKind::Error => None,
        }
    }

    /// Gives each event's amount a scale. It runs to 100 if an amount of 1 barely moves any tank.
    pub(super) fn events(&mut self) {
        const BARELY: f64 = 0.02;
        let ir = self.family.checked.ir;
        let mut largest: Vec<Option<f64>> = vec![None; ir.events.len()];
        let cells = ir.archetypes.iter().flat_map(|it| {
            let plain = it.rain.own_rows().map(|cell| (&it.tanks[cell.tank as usize], cell));
            let of_items = it.item_rain.own_rows();
            plain.chain(of_items.map(|cell| (&it.item_tanks[cell.tank as usize].tank, cell)))
        });
        for (tank, cell) in cells {
            let Range { low, high } = tank.range;
            let share = match ir.constant(cell.value.0) {
                Ok(Some(Constant::Number(value))) => value.abs() / (high - low),
                _ => continue,
            };
            let known = &mut largest[cell.event as usize];
            *known = Some(known.unwrap_or(0.0).max(share));
        }
        for (event, largest) in ir.events.iter().zip(largest) {
            let usual = largest.filter(|it| *it > 0.0 && *it <= BARELY).map(|_| DEFAULT_AMOUNT);
            let quantity = self.quantity(Some(event), Range::ANY, usual);
            self.amounts.insert(event, quantity);
        }
    }

    pub(super) fn amount(&self, event: &Name) -> Inferred {
        let scale = self.amounts.get(event.as_str()).map_or(Scale::Free, |&it| Scale::Of(it));
        Inferred { scale, ..Inferred::unknown(event.span) }
    }
}
