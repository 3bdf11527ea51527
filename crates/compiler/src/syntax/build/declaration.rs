//! Top-level declarations.

use super::{Builder, Built, Failed, Pair, Pairs, Place, inner, split_block, take};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::syntax::ast::{
    Action, Binding, Bounds, Curve, CurvePoint, Declaration, Enum, Event, ExprId, ExprKind, Field,
    Function, Initial, Line, Name, Parameter, Sense, Type, TypeKind, Variable,
};
use temperament_grammar::Rule;

enum BodyLine {
    Let(Binding),
    Result(ExprId),
}

impl<'a> Builder<'a> {
    pub(super) fn declaration(&mut self, pair: Pair<'a>) -> Built<Declaration> {
        Ok(match pair.as_rule() {
            Rule::import => Declaration::Import(self.text(&mut inner(pair))?),
            Rule::constant => Declaration::Const(self.binding(pair)?),
            Rule::input => Declaration::Input(self.variable_line(pair)?),
            Rule::world => Declaration::World(self.variable_line(pair)?),
            Rule::events => Declaration::Events(self.list(inner(pair), Self::event)?),
            Rule::day => Declaration::DayLasts(self.value(&mut inner(pair))?),
            Rule::renamed => self.renamed(pair)?,
            Rule::patch => Declaration::Patch(self.patch(pair)?),
            Rule::cast => Declaration::Cast(self.cast(pair)?),
            Rule::scene => Declaration::Scene(self.scene(pair)?),
            Rule::actions => Declaration::Actions(self.list(inner(pair), Self::action)?),
            Rule::enumeration => Declaration::Enum(self.enumeration(pair)?),
            Rule::sense => Declaration::Sense(self.sense(pair)?),
            Rule::function => Declaration::Function(self.function(pair)?),
            Rule::curve => Declaration::Curve(self.curve(pair)?),
            Rule::archetype => Declaration::Archetype(self.archetype(pair)?),
            _ => Declaration::Test(self.test(pair)?),
        })
    }

    /// Reads `KEYWORD NAME { … }`.
    pub(super) fn named_block<T>(
        &mut self,
        pair: Pair<'a>,
        rule: Rule,
        read: impl FnOnce(&mut Self, Pair<'a>) -> T,
    ) -> Built<(Name, T)> {
        let (mut header, block) = split_block(pair, rule);
        let name = self.name(&mut header).and_then(|name| self.done(header).map(|()| name));
        let content = block.map(|block| read(self, block));
        Ok((name?, content.ok_or(Failed)?))
    }

    pub(super) fn variable_line(&mut self, pair: Pair<'a>) -> Built<Variable> {
        let may_roll = pair.as_rule() == Rule::trait_line;
        let variable = self.need(&mut inner(pair))?;
        if may_roll { self.variable(variable) } else { self.unrolled_variable(variable) }
    }

    fn unrolled_variable(&mut self, pair: Pair<'a>) -> Built<Variable> {
        let variable = self.variable(pair)?;
        let Some(Initial::Roll(low, high)) = variable.default else { return Ok(variable) };
        let span = self.ast[low].span.to(self.ast[high].span);
        let error =
            Diagnostic::error(Code::UnexpectedText, span, "only a trait is rolled from a range");
        self.fail(
            error.with_help(
                "a range goes after `:`, and a default after `=`: `health: 0..100 = 100`",
            ),
        )
    }

    fn variable(&mut self, pair: Pair<'a>) -> Built<Variable> {
        let mut pairs = inner(pair);
        let name = self.name(&mut pairs)?;
        let ty = take(&mut pairs, Rule::ty).map(|ty| self.ty(ty)).transpose()?;
        let default = self.maybe(&mut pairs)?.map(|pair| self.initial(pair)).transpose()?;
        Ok(Variable { name, ty, default })
    }

    pub(super) fn initial(&mut self, pair: Pair<'a>) -> Built<Initial> {
        let mut pairs = inner(pair);
        let value = self.value(&mut pairs)?;
        Ok(match take(&mut pairs, Rule::dots) {
            Some(_) => Initial::Roll(value, self.value(&mut pairs)?),
            None => Initial::Value(value),
        })
    }

    pub(super) fn ty(&mut self, pair: Pair<'a>) -> Built<Type> {
        let span = self.span(&pair);
        let mut pairs = inner(pair);
        let low = take(&mut pairs, Rule::sum).map(|sum| self.expr(sum)).transpose()?;
        let kind = match (low, take(&mut pairs, Rule::dots)) {
            (Some(lone), None) => match self.pop(lone) {
                ExprKind::Name(name) => TypeKind::Named(name),
                ExprKind::Error => TypeKind::Error,
                _ if self.line.0 == Place::Tank => return self.fail(not_a_range(span)),
                _ => {
                    let error = Diagnostic::error(Code::UnexpectedText, span, "this is not a type");
                    return self.fail(error.with_help(
                        "write a range such as `0..100`, or `number`, `bool`, `point` or an enum's \
                         name; a default goes after `=`",
                    ));
                }
            },
            _ => TypeKind::Range(Bounds { low, high: self.optional_value(&mut pairs)? }),
        };
        Ok(Type { kind, span })
    }

    fn event(&mut self, pair: Pair<'a>) -> Built<Event> {
        let mut pairs = inner(pair);
        let event = Event { name: self.name(&mut pairs)?, source: self.optional_name(&mut pairs)? };
        self.done(pairs).map(|()| event)
    }

    fn renamed(&mut self, pair: Pair<'a>) -> Built<Declaration> {
        let mut pairs = inner(pair);
        Ok(Declaration::Renamed(self.path(&mut pairs)?, self.path(&mut pairs)?))
    }

    fn action(&mut self, pair: Pair<'a>) -> Built<Action> {
        let span = self.span(&pair);
        let mut pairs = inner(pair);
        Ok(Action { name: self.name(&mut pairs)?, parameters: self.list(pairs, Self::ty)?, span })
    }

    fn enumeration(&mut self, pair: Pair<'a>) -> Built<Enum> {
        let (name, variants) = self.named_block(pair, Rule::variants, |this, block| {
            this.whole_lines(block, Place::Enum, |this, variant| Ok(this.name_of(&variant)))
        })?;
        Ok(Enum { name, variants: variants? })
    }

    fn sense(&mut self, pair: Pair<'a>) -> Built<Sense> {
        let (name, fields) = self.named_block(pair, Rule::fields, |this, block| {
            let field = |this: &mut Self, pair| this.unrolled_variable(pair).map(Field::Variable);
            this.lines(block, Place::Sense, field, Field::Broken)
        })?;
        Ok(Sense { name, fields })
    }

    pub(super) fn curve(&mut self, pair: Pair<'a>) -> Built<Curve> {
        let (name, points) = self.named_block(pair, Rule::points, |this, block| {
            this.whole_lines(block, Place::Curve, |this, point| {
                let mut pairs = inner(point);
                Ok(CurvePoint { x: this.value(&mut pairs)?, y: this.value(&mut pairs)? })
            })
        })?;
        Ok(Curve { name, points: points? })
    }

    pub(super) fn function(&mut self, pair: Pair<'a>) -> Built<Function> {
        let (mut header, block) = split_block(pair, Rule::body);
        let signature = self.signature(&mut header);
        let Some(block) = block else {
            let (name, parameters) = signature?;
            let result = self.value(&mut header)?;
            self.done(header)?;
            return Ok(Function { name, parameters, lets: Vec::new(), result });
        };
        let signature = signature.and_then(|signature| self.done(header).map(|()| signature));
        let body = self.body(block);
        let (name, parameters) = signature?;
        let (lets, result) = body?;
        Ok(Function { name, parameters, lets, result })
    }

    fn signature(&mut self, header: &mut Pairs<'a>) -> Built<(Name, Vec<Parameter>)> {
        let name = self.name(header)?;
        let parameters = inner(self.need(header)?);
        let parameters = self.list(parameters, |this, parameter| {
            let mut pairs = inner(parameter);
            let name = this.name(&mut pairs)?;
            Ok(Parameter { name, ty: this.maybe(&mut pairs)?.map(|ty| this.ty(ty)).transpose()? })
        })?;
        Ok((name, parameters))
    }

    fn body(&mut self, block: Pair<'a>) -> Built<(Vec<Line<Binding>>, ExprId)> {
        let end = self.span(&block);
        let end = Span { start: end.end.saturating_sub(1), ..end };
        let lines =
            self.whole_lines(block, Place::Function, |this, pair| match pair.as_rule() {
                Rule::let_line => this.binding(pair).map(BodyLine::Let),
                _ => this.value(&mut inner(pair)).map(BodyLine::Result),
            })?;
        let mut lines = lines.into_iter().peekable();
        let mut lets = Vec::new();
        while let Some(Line { kind, span, doc }) = lines.next() {
            match kind {
                BodyLine::Let(kind) => lets.push(Line { kind, span, doc }),
                BodyLine::Result(result) if lines.peek().is_none() => return Ok((lets, result)),
                BodyLine::Result(_) => {
                    let message = "only a function's last line can be its result";
                    return self.fail(Diagnostic::error(Code::UnexpectedText, span, message).with_help(
                        "name this value with `let NAME =`, or end the line with an operator to go on",
                    ));
                }
            }
        }
        let error = Diagnostic::error(Code::IncompleteLine, end, "this function has no result");
        self.fail(
            error.with_help("end it with the value that it gives: `{ let y = x * x, y + 1 }`"),
        )
    }
}

pub(super) fn not_a_range(span: Span) -> Diagnostic {
    Diagnostic::error(Code::UnexpectedText, span, "this is not a range")
        .with_help("write the two ends with `..` between them, as in `range -100..100`")
}
