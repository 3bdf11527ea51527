//! Expressions: flat lists of operands and operators, arranged by precedence.
//!
//! pest's `PrattParser` recurses for each `not`, `-` and `^` and gives binary nodes, so this
//! keeps its own stack, and recurses only where the grammar does.

use super::{Builder, Built, Failed, Pair, Pairs, inner, take};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::syntax::ast::{
    ActionCall, Aggregate, Expr, ExprId, ExprKind, Fold, Link, Name, Number, Operator, ShareIn,
    Target, Unit,
};
use crate::syntax::literal;
use crate::syntax::repair::too_deep;
use crate::syntax::report::quote;
use temperament_grammar::Rule;
use temperament_runtime::limits::{MAX_CHAIN, MAX_NESTING};

/// Loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Negate,
    Power,
}

/// An operator that waits for its right side.
enum Pending {
    Prefix(Level, Span),
    Chain { first: ExprId, links: Vec<Link>, operator: Operator, span: Span },
}

fn level_of(operator: Operator) -> Level {
    match operator {
        Operator::Or => Level::Or,
        Operator::And => Level::And,
        Operator::Add | Operator::Subtract => Level::Sum,
        Operator::Multiply | Operator::Divide | Operator::Per => Level::Product,
        Operator::Power => Level::Power,
        _ => Level::Comparison,
    }
}

impl Pending {
    fn level(&self) -> Level {
        match self {
            Pending::Prefix(level, _) => *level,
            Pending::Chain { operator, .. } => level_of(*operator),
        }
    }
}

impl<'a> Builder<'a> {
    pub(super) fn value(&mut self, pairs: &mut Pairs<'a>) -> Built<ExprId> {
        let pair = self.need(pairs)?;
        self.expr(pair)
    }

    pub(super) fn optional_value(&mut self, pairs: &mut Pairs<'a>) -> Built<Option<ExprId>> {
        self.maybe(pairs)?.map(|pair| self.expr(pair)).transpose()
    }

    /// The value of an optional part of a line, such as `every 1min`.
    pub(super) fn clause(&mut self, pairs: &mut Pairs<'a>, rule: Rule) -> Built<Option<ExprId>> {
        let Some(clause) = take(pairs, rule) else { return Ok(None) };
        let mut pairs = inner(clause);
        let value = self.value(&mut pairs)?;
        self.done(pairs).map(|()| Some(value))
    }

    pub(super) fn condition(&mut self, pairs: &mut Pairs<'a>) -> Built<ExprId> {
        let outer = std::mem::replace(&mut self.in_condition, true);
        let condition = self.value(pairs);
        self.in_condition = outer;
        condition
    }

    pub(super) fn error_expr(&mut self, span: Span) -> ExprId {
        self.leaf(ExprKind::Error, span)
    }

    pub(super) fn expr(&mut self, pair: Pair<'a>) -> Built<ExprId> {
        let mut pairs = inner(pair);
        let mut stack = Vec::new();
        loop {
            let mut operand = self.operand(&mut pairs, &mut stack)?;
            let Some(next) = self.maybe(&mut pairs)? else {
                while let Some(pending) = stack.pop() {
                    operand = self.reduce(pending, operand)?;
                }
                return Ok(operand);
            };
            self.shift(&mut stack, operand, &next)?;
        }
    }

    pub(super) fn action_call(&mut self, pair: Pair<'a>) -> Built<ActionCall> {
        let span = self.span(&pair);
        let mut pairs = inner(pair);
        let name = self.name(&mut pairs)?;
        let Some(arguments) = pairs.next() else {
            return Ok(ActionCall { name, arguments: None, span });
        };
        let call = self.call(name.clone(), arguments)?;
        match self.pop(call) {
            ExprKind::Call(_, arguments) => {
                Ok(ActionCall { name, arguments: Some(arguments), span })
            }
            _ => self.fail(not_a_fold(&name)),
        }
    }

    /// `e in enemies where C`
    pub(super) fn over(&mut self, pair: Pair<'a>) -> Built<(Target, Option<ExprId>)> {
        let mut pairs = inner(pair);
        let target = self.need(&mut pairs).and_then(|pair| self.target(pair))?;
        Ok((target, pairs.peek().is_some().then(|| self.condition(&mut pairs)).transpose()?))
    }

    pub(super) fn target(&mut self, pair: Pair<'a>) -> Built<Target> {
        let mut pairs = inner(pair);
        Ok(Target { variable: self.name(&mut pairs)?, sense: self.name(&mut pairs)? })
    }

    /// Takes back the expression that was just made.
    pub(super) fn pop(&mut self, last: ExprId) -> ExprKind {
        debug_assert_eq!(last.0 as usize + 1, self.ast.exprs.len());
        self.depths.pop();
        self.ast.exprs.pop().map_or(ExprKind::Error, |expr| expr.kind)
    }

    pub(super) fn leaf(&mut self, kind: ExprKind, span: Span) -> ExprId {
        self.ast.exprs.push(Expr { kind, span });
        self.depths.push(0);
        ExprId(self.ast.exprs.len() as u32 - 1)
    }

    fn node(&mut self, kind: ExprKind, span: Span, depth: u8) -> Built<ExprId> {
        if usize::from(depth) > MAX_NESTING {
            return self.fail(too_deep(span));
        }
        let id = self.leaf(kind, span);
        self.depths[id.0 as usize - self.first_expr] = depth;
        Ok(id)
    }

    fn depth(&self, operands: impl IntoIterator<Item = ExprId>) -> u8 {
        operands
            .into_iter()
            .map(|id| self.depths[id.0 as usize - self.first_expr])
            .max()
            .unwrap_or(0)
    }

    fn operand(&mut self, pairs: &mut Pairs<'a>, stack: &mut Vec<Pending>) -> Built<ExprId> {
        if let Some(Pending::Chain { operator: Operator::Per, .. }) = stack.last() {
            return self.unit(pairs);
        }
        let primary = loop {
            let pair = self.need(pairs)?;
            match pair.as_rule() {
                Rule::negate => stack.push(Pending::Prefix(Level::Negate, self.span(&pair))),
                Rule::not => stack.push(Pending::Prefix(Level::Not, self.span(&pair))),
                Rule::name => {
                    let name = self.name_of(&pair);
                    match take(pairs, Rule::arguments) {
                        Some(arguments) => break self.call(name, arguments),
                        None => break Ok(self.leaf(ExprKind::Name(name), self.span(&pair))),
                    }
                }
                Rule::paren => break self.paren(pair),
                Rule::conditional => break self.conditional(pair),
                _ => break self.literal(&pair),
            }
        };
        self.fields(primary?, pairs)
    }

    fn fields(&mut self, mut owner: ExprId, pairs: &mut Pairs<'a>) -> Built<ExprId> {
        while let Some(field) = take(pairs, Rule::field) {
            let name = self.name(&mut inner(field))?;
            let span = self.ast[owner].span.to(name.span);
            let nests = !matches!(self.ast[owner].kind, ExprKind::Name(_));
            let depth = self.depth([owner]) + u8::from(nests);
            owner = self.node(ExprKind::Field(owner, name), span, depth)?;
        }
        Ok(owner)
    }

    fn literal(&mut self, pair: &Pair<'a>) -> Built<ExprId> {
        let text = pair.as_str();
        let span = self.span(pair);
        let number = match pair.as_rule() {
            Rule::truth => return Ok(self.leaf(ExprKind::Bool(text == "true"), span)),
            Rule::time => literal::time_of_day(text, span),
            _ => literal::number(text, span),
        };
        match number {
            Ok(number) => Ok(self.leaf(ExprKind::Number(number), span)),
            // The rest of the line can still be read.
            Err(error) => {
                self.report.add(*error);
                Ok(self.error_expr(span))
            }
        }
    }

    /// What follows `per`.
    fn unit(&mut self, pairs: &mut Pairs<'a>) -> Built<ExprId> {
        let pair = self.need(pairs)?;
        let text = pair.as_str();
        let span = self.span(&pair);
        if pair.as_rule() == Rule::number {
            let id = self.literal(&pair)?;
            match self.ast[id].kind {
                ExprKind::Error => return Err(Failed),
                ExprKind::Number(Number { unit: Unit::Duration | Unit::GameDuration, .. }) => {
                    return Ok(id);
                }
                _ => {}
            }
        }
        let Some((value, unit)) = literal::duration(text) else {
            let help = "write `per s`, `per min`, `per h`, `per turn`, `per day` or a duration, as in `per 2min`";
            let message = format!("{} is not a unit of time", quote(text));
            return self.fail(Diagnostic::error(Code::BadUnit, span, message).with_help(help));
        };
        Ok(self.leaf(ExprKind::Number(Number { value, unit, integer: None }), span))
    }

    fn paren(&mut self, pair: Pair<'a>) -> Built<ExprId> {
        let span = self.span(&pair);
        let mut pairs = inner(pair);
        let inside = self.value(&mut pairs)?;
        self.done(pairs)?;
        self.node(ExprKind::Paren(inside), span, self.depth([inside]) + 1)
    }

    fn conditional(&mut self, pair: Pair<'a>) -> Built<ExprId> {
        let span = self.span(&pair);
        let mut pairs = inner(pair);
        let condition = self.condition(&mut pairs)?;
        let yes = self.value(&mut pairs)?;
        let no = self.value(&mut pairs)?;
        self.node(ExprKind::If(condition, yes, no), span, self.depth([condition, yes, no]) + 1)
    }

    pub(super) fn call(&mut self, name: Name, arguments: Pair<'a>) -> Built<ExprId> {
        let span = name.span.to(self.span(&arguments));
        let mut pairs = inner(arguments);
        let mut values = Vec::new();
        while let Some(pair) = self.maybe(&mut pairs)? {
            if pair.as_rule() == Rule::over {
                let aggregate = self.aggregate(&name, values.pop(), pair, span)?;
                return self.done(pairs).map(|()| aggregate);
            }
            if let (Rule::claim_as, [item]) = (pair.as_rule(), &values[..]) {
                let claims = self.claims_as(&name, *item, pair, span)?;
                return self.done(pairs).map(|()| claims);
            }
            let outer = std::mem::replace(&mut self.in_condition, false);
            let value = self.expr(pair);
            self.in_condition = outer;
            values.push(value?);
        }
        let depth = self.depth(values.iter().copied()) + 1;
        self.node(ExprKind::Call(name, values), span, depth)
    }

    fn claims_as(
        &mut self,
        name: &Name,
        item: ExprId,
        pair: Pair<'a>,
        span: Span,
    ) -> Built<ExprId> {
        if name.as_str() != "claims" {
            let message = format!("{} takes no `as`", quote(name.as_str()));
            let error = Diagnostic::error(Code::UnexpectedText, self.span(&pair), message);
            return self.fail(error.with_help("only `claims` does, as in `claims(f as melee)`"));
        }
        let variant = self.value(&mut inner(pair))?;
        self.node(
            ExprKind::ClaimsAs(name.span, item, variant),
            span,
            self.depth([item, variant]) + 1,
        )
    }

    fn aggregate(
        &mut self,
        name: &Name,
        value: Option<ExprId>,
        over: Pair<'a>,
        span: Span,
    ) -> Built<ExprId> {
        let (target, filter) = self.over(over)?;
        let fold = match (name.as_str(), value) {
            ("share", None) if filter.is_none() => {
                let share =
                    ShareIn { word: name.span, action: target.variable, entry: target.sense };
                return self.node(ExprKind::ShareIn(Box::new(share)), span, 1);
            }
            ("argmax", Some(_)) => Fold::ArgMax,
            ("argmin", Some(_)) => Fold::ArgMin,
            ("sum", Some(_)) => Fold::Sum,
            ("mean", Some(_)) => Fold::Mean,
            ("min", Some(_)) => Fold::Min,
            ("max", Some(_)) => Fold::Max,
            ("count", None) => Fold::Count,
            ("any", None) => Fold::Any,
            _ => return self.fail(not_a_fold(name)),
        };
        let aggregate = Aggregate { fold, fold_span: name.span, value, target, filter };
        let depth = self.depth(value.into_iter().chain(filter)) + 1;
        self.node(ExprKind::Aggregate(Box::new(aggregate)), span, depth)
    }

    /// Puts an operator and its left side on the stack.
    fn shift(&mut self, stack: &mut Vec<Pending>, mut left: ExprId, pair: &Pair<'a>) -> Built<()> {
        let next = self.operator(pair)?;
        let next_span = self.span(pair);
        let level = level_of(next);
        while let Some(pending) = stack.pop_if(|pending| pending.level() > level) {
            left = self.reduce(pending, left)?;
        }
        let (code, message, help) = match stack.last_mut() {
            Some(Pending::Chain { operator: Operator::Per, .. }) if level == Level::Power => (
                Code::UnexpectedText,
                "a unit can't be raised to a power".to_owned(),
                "put parentheses round what comes before `^`",
            ),
            Some(Pending::Chain { links, operator, span, .. })
                if level_of(*operator) == level && level != Level::Power =>
            {
                links.push(Link { operator: *operator, span: *span, operand: left });
                *operator = next;
                *span = next_span;
                match level {
                    Level::Comparison => (
                        Code::ChainedComparison,
                        "comparisons can't be chained".to_owned(),
                        "join two with `and`, as in `a < b and b < c`",
                    ),
                    _ if links.len() >= MAX_CHAIN => (
                        Code::ChainTooLong,
                        format!("this chain has more than {MAX_CHAIN} operators"),
                        "name parts of it with `let`",
                    ),
                    _ => return Ok(()),
                }
            }
            _ => {
                let first = left;
                let links = Vec::with_capacity(1);
                stack.push(Pending::Chain { first, links, operator: next, span: next_span });
                return Ok(());
            }
        };
        self.fail(Diagnostic::error(code, next_span, message).with_help(help))
    }

    fn reduce(&mut self, pending: Pending, right: ExprId) -> Built<ExprId> {
        let end = self.ast[right].span;
        match pending {
            Pending::Prefix(level, span) => {
                let kind = if level == Level::Not { ExprKind::Not } else { ExprKind::Negate };
                self.node(kind(right), span.to(end), self.depth([right]) + 1)
            }
            Pending::Chain { first, mut links, operator, span } => {
                links.push(Link { operator, span, operand: right });
                let depth = self.depth(links.iter().map(|link| link.operand).chain([first]));
                let depth = depth + u8::from(operator == Operator::Power);
                self.node(ExprKind::Chain(first, links), self.ast[first].span.to(end), depth)
            }
        }
    }

    fn operator(&mut self, pair: &Pair<'a>) -> Built<Operator> {
        Ok(match pair.as_str() {
            "+" => Operator::Add,
            "-" => Operator::Subtract,
            "*" => Operator::Multiply,
            "/" => Operator::Divide,
            "^" => Operator::Power,
            "per" => Operator::Per,
            "and" => Operator::And,
            "or" => Operator::Or,
            "==" => Operator::Equal,
            "!=" => Operator::NotEqual,
            "<" => Operator::Less,
            "<=" => Operator::LessOrEqual,
            ">" => Operator::Greater,
            ">=" => Operator::GreaterOrEqual,
            _ => return self.single_equals(self.span(pair)),
        })
    }

    fn single_equals(&mut self, span: Span) -> Built<Operator> {
        let error = Diagnostic::error(Code::SingleEquals, span, "a single `=` does not compare");
        if !self.in_condition {
            return self
                .fail(error.with_help("write `==` to compare; `=` only follows a new name"));
        }
        self.report.add(error.with_help("write `==`").with_fix(span, "=="));
        Ok(Operator::Equal)
    }
}

fn not_a_fold(name: &Name) -> Diagnostic {
    let (message, help) = match name.as_str() {
        "count" | "any" => (
            format!("`{name}` takes no value before its items"),
            format!("write it like `{name}(e in enemies where e.distance < 5)`"),
        ),
        "sum" | "mean" | "min" | "max" | "argmax" | "argmin" => (
            format!("`{name}` needs a value before its items"),
            format!("write it like `{name}(e.threat for e in enemies)`"),
        ),
        _ => (
            format!("{} can't go over the items of a sense", quote(name.as_str())),
            "only `sum`, `mean`, `min`, `max`, `argmin`, `argmax`, `count` and `any` can"
                .to_owned(),
        ),
    };
    Diagnostic::error(Code::UnexpectedText, name.span, message).with_help(help)
}
