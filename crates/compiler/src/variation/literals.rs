//! The numbers of a behaviour that a search may change, and the tests that each can reach.
//!
//! They are found among the IR's constants, so a new kind of line needs nothing here.

use super::marks::{self, Limit};
use super::outline::Outline;
use super::reach::Reach;
use super::spelling::{DAY, Form, Spelling, decimal_mark};
use crate::compilation::Compilation;
use crate::diagnostic::{Diagnostic, Span};
use crate::source::{Source, SourceKind};
use crate::syntax::ast::{Ast, Declaration, ExprKind, Link, Operator, Part, TankSetting, Unit};
use std::collections::{BTreeMap, BTreeSet};
use temperament_runtime::ir::{Constant, Ir, Op};

/// One number, as it is written in a file or a sheet.
#[derive(Clone, Debug)]
pub struct Literal {
    pub span: Span,
    pub spelling: Spelling,
    /// The words of its setting, and the names of the blocks around it.
    pub names: Vec<String>,
    /// Such as `Wolf, motive flee, when`.
    pub label: String,
    pub is_pinned: bool,
    /// What a comment allows, in the terms of [`Spelling::amount`].
    pub bounds: Option<[f64; 2]>,
    /// Where the name of each test that it can affect is written.
    pub tests: BTreeSet<Span>,
}

impl Compilation {
    /// Every number that belongs to behaviour: not to a test, a range or the game's vocabulary.
    /// The compilation must have been made with `tests` and `references`.
    ///
    /// # Errors
    /// A `// tune` comment that can't be read, or is about no number.
    pub fn literals(&self) -> Result<Vec<Literal>, Box<Diagnostic>> {
        let Some(ir) = self.program.as_ref().map(|it| it.ir()) else { return Ok(Vec::new()) };
        let constants = self.constants(ir);
        let cells = self.rain_cells(ir);
        let reach = Reach::of(self);
        let pace = ir.day.map_or(1.0, |day| day / DAY);
        let mut literals = Vec::new();
        let mut marks = Vec::new();
        for source in self.sources.iter().filter(|it| it.kind != SourceKind::Prelude) {
            let outline = Outline::of(source);
            marks.extend(marks::read(source, &outline)?);
            let decimal = (source.kind == SourceKind::Sheet).then(|| decimal_mark(&source.text));
            for (span, value) in written(source, &constants) {
                let Some(spelling) = Spelling::of(source, span, value, pace, decimal) else {
                    continue;
                };
                let (mut path, mut names) = outline.describe(span);
                let cell = cells.range(..=Span { end: u32::MAX, ..span }).next_back();
                if let Some((_, heading)) = cell.filter(|(cell, _)| cell.contains(span)) {
                    path.truncate(1);
                    path.push(format!("rain of {} on {}", heading[0], heading[1]));
                    names.extend(heading.iter().cloned().chain(["rain".into()]));
                }
                let label = path.join(", ");
                let tests = reach.tests(span);
                literals.push(Literal {
                    span,
                    spelling,
                    names,
                    label,
                    is_pinned: false,
                    bounds: None,
                    tests,
                });
            }
        }
        for mark in marks {
            let sheets = self.resolution.imports.iter().filter(|(path, file)| {
                mark.covers.contains(*path) && self.sources[*file].kind == SourceKind::Sheet
            });
            let sheets: Vec<_> = sheets.map(|(_, file)| *file).collect();
            let covered = literals
                .iter_mut()
                .filter(|it| mark.covers.contains(it.span) || sheets.contains(&it.span.file));
            let mut is_used = false;
            for literal in covered.filter(|it| it.is_named(&mark.name)) {
                is_used |= literal.obey(mark.limit);
            }
            // A pin on a number that can't change anyway does no harm.
            if !is_used && (mark.limit != Limit::Pinned || !mark.name.is_empty()) {
                return Err(mark.idle());
            }
        }
        literals.retain(|it| reach.is_behaviour(it.span));
        Ok(literals)
    }

    fn constants(&self, ir: &Ir) -> BTreeMap<Span, f64> {
        let numbers = ir.nodes.iter().filter_map(|node| match node.0 {
            Op::Constant(Constant::Number(value)) => {
                Some((*self.resolution.spans.get(node.1.0 as usize)?, value))
            }
            _ => None,
        });
        // The first at a place is the literal; later ones are folded from it.
        numbers.rev().collect()
    }

    /// The event and the tank of each cell.
    fn rain_cells(&self, ir: &Ir) -> BTreeMap<Span, [String; 2]> {
        let mut cells = BTreeMap::new();
        let mut by_node = BTreeMap::new();
        for archetype in &ir.archetypes {
            let plain =
                archetype.rain.own_rows().map(|it| (it, &archetype.tanks[it.tank as usize]));
            let items = archetype
                .item_rain
                .own_rows()
                .map(|it| (it, &archetype.item_tanks[it.tank as usize].tank));
            for (cell, tank) in plain.chain(items) {
                let heading = [ir.events[cell.event as usize].clone(), tank.name.clone()];
                by_node.insert(cell.value.0, heading.clone());
                cells.insert(self.resolution.spans[cell.value.1.0 as usize], heading);
            }
        }
        for (shared, own) in ir.heirs.iter().flat_map(|heir| &heir.numbers) {
            let span = self.resolution.spans[own.1.0 as usize];
            cells.extend(by_node.get(shared).map(|heading| (span, heading.clone())));
        }
        cells
    }
}

impl Literal {
    /// Whether each part of a name such as `Wolf.flee` is among its names.
    pub fn is_named(&self, name: &str) -> bool {
        name.split('.').all(|part| part.is_empty() || self.names.iter().any(|it| it == part))
    }

    /// Says whether the limit is about a number of this form.
    fn obey(&mut self, limit: Limit) -> bool {
        match limit {
            Limit::Pinned => self.is_pinned = true,
            Limit::Between(form, ends) if form.is_like(self.spelling.form) => {
                let [low, high] = self.spelling.amounts_between(ends);
                let [least, most] = self.bounds.unwrap_or([low, high]);
                self.bounds = Some([low.max(least), high.min(most)]);
                self.is_pinned |= low.max(least) > high.min(most);
            }
            Limit::Between(..) => return false,
        }
        true
    }
}

/// The literals of one file that the program uses, but for those of ranges and units.
fn written(source: &Source, constants: &BTreeMap<Span, f64>) -> Vec<(Span, f64)> {
    let ast = &source.ast;
    let all = Span::new(source.id, 0..source.text.len());
    let used = constants.range(Span { end: 0, ..all }..=Span { start: all.end, ..all });
    let used = used.map(|(span, value)| (*span, *value));
    if ast.declarations.is_empty() {
        return used.collect();
    }
    let mut numbers = BTreeMap::new();
    for expr in &ast.exprs {
        match &expr.kind {
            ExprKind::Number(_) => _ = numbers.insert(expr.span, 1.0),
            // In a sheet, the sign and the digits have one place.
            ExprKind::Negate(_) => _ = numbers.entry(expr.span).and_modify(|sign| *sign = -1.0),
            ExprKind::Chain(_, links) => {
                let units = links.iter().filter(|link| is_unit(link, ast));
                units.for_each(|link| _ = numbers.remove(&ast[link.operand].span));
            }
            _ => {}
        }
    }
    for range in ranges(source) {
        let inside = numbers.range(Span { end: 0, ..range }..Span { start: range.end, ..range });
        let inside: Vec<_> = inside.map(|(span, _)| *span).collect();
        inside.iter().for_each(|span| _ = numbers.remove(span));
    }
    used.filter_map(|(span, value)| Some((span, value * numbers.get(&span)?))).collect()
}

/// The `2min` of `per 2min`, or the `1h` of `hours * 1h`.
fn is_unit(link: &Link, ast: &Ast) -> bool {
    match (link.operator, &ast[link.operand].kind) {
        (Operator::Multiply | Operator::Divide, ExprKind::Number(number)) => {
            matches!(number.unit, Unit::Duration | Unit::GameDuration)
                && [1.0, 60.0, 3600.0, DAY].contains(&number.value)
        }
        (operator, _) => operator == Operator::Per,
    }
}

/// What the game and its saves rely on, although an archetype or a function declares it.
fn ranges(source: &Source) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut functions = Vec::new();
    let mut parts = Vec::new();
    for declaration in &source.ast.declarations {
        match &declaration.kind {
            Declaration::Function(it) => functions.push(it),
            Declaration::Archetype(it) => parts.extend(&it.parts),
            Declaration::Patch(it) => parts.extend(&it.parts),
            _ => {}
        }
    }
    for part in parts {
        match &part.kind {
            Part::Trait(it) | Part::Memory(it) => spans.extend(it.ty.as_ref().map(|ty| ty.span)),
            Part::Function(it) => functions.push(it),
            Part::Tank(it) => {
                let settings = it.settings.iter();
                let fixed = settings
                    .filter(|it| matches!(it.kind, TankSetting::Range(_) | TankSetting::Keep(_)));
                spans.extend(fixed.map(|it| it.span));
            }
            _ => {}
        }
    }
    let parameters = functions.iter().flat_map(|it| &it.parameters);
    spans.extend(parameters.filter_map(|it| Some(it.ty.as_ref()?.span)));
    spans
}

impl Form {
    fn is_like(self, other: Form) -> bool {
        let plain = |form| if form == Form::Whole { Form::Plain } else { form };
        plain(self) == plain(other)
    }
}
