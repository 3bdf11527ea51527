//! Archetypes, and their tanks and windows.

use super::declaration::not_a_range;
use super::{Builder, Built, Failed, Pair, Pairs, Place, inner, keyword, split_block, take};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::syntax::ast::{
    Archetype, ExprId, ExprKind, Mode, Number, Part, Patch, Tank, TankSetting, TypeKind, Unit,
    Window, WindowSetting,
};
use crate::syntax::keywords::Setting;
use crate::syntax::report::quote;
use temperament_grammar::Rule;

impl<'a> Builder<'a> {
    pub(super) fn archetype(&mut self, pair: Pair<'a>) -> Built<Archetype> {
        let (mut header, block) = split_block(pair, Rule::parts);
        let name = self.name(&mut header);
        let parents = if name.is_ok() { self.names(header).ok() } else { None };
        let parts = self.lines(block.ok_or(Failed)?, Place::Archetype, Self::part, Part::Broken);
        let broken_header = parents.is_none();
        let parents = parents.unwrap_or_default();
        Ok(Archetype {
            name: name?,
            parents,
            broken_header,
            parts,
            is_row: false,
            headings: Vec::new(),
        })
    }

    pub(super) fn patch(&mut self, pair: Pair<'a>) -> Built<Patch> {
        let (name, parts) = self.named_block(pair, Rule::parts, |this, block| {
            this.lines(block, Place::Archetype, Self::part, Part::Broken)
        })?;
        Ok(Patch { name, parts })
    }

    pub(super) fn mode(&mut self, pairs: &mut Pairs<'a>) -> Mode {
        match take(pairs, Rule::mode).map(|mode| mode.as_str()) {
            Some("override") => Mode::Override,
            Some(_) => Mode::Extend,
            None => Mode::Declare,
        }
    }

    /// The pairs after a line's keyword, less a `:` or `=` typed there out of habit.
    pub(super) fn after_keyword(&mut self, pair: Pair<'a>) -> Pairs<'a> {
        let word = keyword(&pair);
        let mut pairs = inner(pair);
        if let Some(stray) = take(&mut pairs, Rule::stray_colon) {
            self.report.add(self.stray_colon(word, self.span(&stray)));
        }
        pairs
    }

    /// The value of a line that is a keyword and an expression.
    pub(super) fn setting(&mut self, pair: Pair<'a>) -> Built<ExprId> {
        let word = keyword(&pair);
        let mut pairs = inner(pair);
        let stray = take(&mut pairs, Rule::stray_colon).map(|stray| self.span(&stray));
        let is_condition = matches!(word, "when" | "until");
        let value = if is_condition { self.condition(&mut pairs) } else { self.value(&mut pairs) };
        if let Some(stray) = stray {
            self.stray_before(word, stray, value.as_ref().ok().copied());
        }
        value
    }

    /// `leak: 2` is one habit, so its missing unit goes in this error and not in another.
    pub(super) fn stray_before(&mut self, word: &str, stray: Span, value: Option<ExprId>) {
        let mut error = self.stray_colon(word, stray);
        if let Some(expr) = value.map(|value| &mut self.ast.exprs[value.0 as usize])
            && matches!(expr.kind, ExprKind::Number(Number { unit: Unit::Plain, .. }))
            && let Some(unit) = self.line.0.keyword(word).and_then(|it| it.unit)
        {
            expr.kind = ExprKind::Error;
            let meant = quote(&format!("{word} {}{unit}", &self.source[expr.span.range()]));
            error = error.with_help(format!("delete it, and give a unit, as in {meant}"));
        }
        self.report.add(error);
    }

    pub(super) fn stray_colon(&self, word: &str, span: Span) -> Diagnostic {
        let message = format!("`{word}` takes no `{}`", &self.source[span.range()]);
        let before = self.source[..span.range().start].trim_end_matches([' ', '\t']).len();
        let is_apart = self.source[span.range().end..].starts_with(char::is_whitespace);
        Diagnostic::error(Code::StrayPunctuation, span, message)
            .with_help("delete it: a space is enough")
            .with_fix(Span { start: before as u32, ..span }, if is_apart { "" } else { " " })
    }

    fn part(&mut self, pair: Pair<'a>) -> Built<Part> {
        Ok(match pair.as_rule() {
            Rule::trait_line => Part::Trait(self.variable_line(pair)?),
            Rule::memory => Part::Memory(self.variable_line(pair)?),
            Rule::tank => Part::Tank(self.tank(pair)?),
            Rule::rain => Part::Rain(self.rain(pair)?),
            Rule::rain_from => Part::RainFrom(self.text(&mut inner(pair))?),
            Rule::valve => Part::Valve(self.binding(pair)?),
            Rule::window => Part::Window(self.window(pair)?),
            Rule::let_line => Part::Let(self.binding(pair)?),
            Rule::function => Part::Function(self.function(pair)?),
            Rule::curve => Part::Curve(self.curve(pair)?),
            Rule::motive => Part::Motive(self.motive(pair)?),
            Rule::reroll if pair.clone().into_inner().all(|p| p.as_rule() == Rule::stray_colon) => {
                drop(self.after_keyword(pair));
                Part::Reroll(None)
            }
            Rule::reroll => Part::Reroll(Some(self.setting(pair)?)),
            Rule::reaction => Part::Reaction(self.reaction(pair)?),
            _ => self.group(pair)?,
        })
    }

    fn tank(&mut self, pair: Pair<'a>) -> Built<Tank> {
        let (header, block) = split_block(pair, Rule::tank_settings);
        let header = self.tank_header(header);
        let settings = block.map(|block| {
            self.lines(block, Place::Tank, Self::tank_setting, |_| TankSetting::Broken)
        });
        header.map(|tank| Tank { settings: settings.unwrap_or_default(), ..tank })
    }

    fn tank_header(&mut self, mut header: Pairs<'a>) -> Built<Tank> {
        let mut tank = Tank { names: Vec::new(), target: None, settings: Vec::new() };
        while let Some(pair) = self.maybe(&mut header)? {
            match pair.as_rule() {
                Rule::target => tank.target = Some(self.target(pair)?),
                _ => tank.names.push(self.name_of(&pair)),
            }
        }
        Ok(tank)
    }

    /// The table's way to make this line, if it is only a keyword and an expression.
    pub(super) fn table_setting(&self, pair: &Pair<'a>) -> Option<Setting> {
        self.line.0.keyword(keyword(pair))?.setting
    }

    fn tank_setting(&mut self, pair: Pair<'a>) -> Built<TankSetting> {
        if let Some(Setting::Tank(line)) = self.table_setting(&pair) {
            return self.setting(pair).map(line);
        }
        let mut pairs = self.after_keyword(pair);
        let ty = self.need(&mut pairs).and_then(|ty| self.ty(ty))?;
        match ty.kind {
            TypeKind::Range(bounds) => Ok(TankSetting::Range(bounds)),
            TypeKind::Named(_) => self.fail(not_a_range(ty.span)),
            TypeKind::Error => Err(Failed),
        }
    }

    fn window(&mut self, pair: Pair<'a>) -> Built<Window> {
        let (name, settings) = self.named_block(pair, Rule::window_settings, |this, block| {
            this.lines(block, Place::Window, Self::window_setting, |_| WindowSetting::Broken)
        })?;
        Ok(Window { name, settings })
    }

    fn window_setting(&mut self, pair: Pair<'a>) -> Built<WindowSetting> {
        match self.table_setting(&pair) {
            Some(Setting::Window(line)) => self.setting(pair).map(line),
            _ => Err(self.mistake(&pair)),
        }
    }
}
