//! A name in an expression, and what may follow its dot.

use super::context::{ExprContext, Local};
use super::expression::Loop;
use super::item::NOTHING;
use super::names::{CONSTANT, ITEM_TANK, Meaning, Symbol, VALUE, Wanted};
use super::{Lowering, Reads};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::kind::{Kind, Set};
use crate::suggest::{did_you_mean, listed};
use crate::syntax::ast::{ExprId, ExprKind, Link, Name, Operator};
use temperament_runtime::ir::{Constant, NodeId, Op, Type};

/// More locals than this are not searched for a near miss.
const MOST_LOCALS: usize = 200;

impl<'a> Lowering<'a> {
    /// Locals come first, then declared values, then variants, then what is built in.
    pub(super) fn value(
        &mut self,
        context: ExprContext<'a, '_>,
        loops: &[Loop<'a>],
        name: &'a Name,
    ) -> Option<NodeId> {
        let local = local(context, loops, name);
        if let Some((local, true)) = local {
            self.refer(name.span, local.span, local.node);
            return local.node;
        }
        if let Some(node) = self.test_variable(name).filter(|_| !context.is_prelude()) {
            return node;
        }
        let symbol = self.symbol(context, Set::Value, name);
        // A `for` variable still shadows where it is out of reach, or the line would mislead.
        if let Some((local, _)) =
            local.filter(|(it, _)| it.kind == Kind::Target || symbol.is_none())
        {
            return self.out_of_scope(context, name, local);
        }
        if let Some(symbol) = symbol.filter(|it| VALUE.kinds.contains(&it.kind)) {
            let node = self.read(symbol, name.span);
            self.refer(name.span, symbol.span, node);
            return node;
        }
        if !context.is_prelude() && self.vocabulary.variants.contains_key(name.as_str()) {
            return self.bare_variant(name);
        }
        if symbol.is_none() {
            let built_in = match name.as_str() {
                "time" => Some(Op::Time),
                "day" => Some(Op::Day),
                "nothing" if !self.ir.senses.is_empty() => return Some(self.nothing(name.span)),
                word => self.testing.as_ref().and_then(|testing| testing.value(word)),
            };
            if let Some(op) = built_in {
                return Some(self.node(op, Type::Number, name.span));
            }
        }
        self.unknown_value(context, loops, name, symbol.is_some());
        None
    }

    /// A declared name, unless this is the prelude.
    pub(super) fn symbol(
        &self,
        context: ExprContext<'a, '_>,
        set: Set,
        name: &'a Name,
    ) -> Option<Symbol> {
        self.lookup(set, name.as_str()).filter(|_| !context.is_prelude())
    }

    pub(super) fn read(&mut self, symbol: Symbol, span: Span) -> Option<NodeId> {
        if let Meaning::Node(node) = symbol.meaning {
            return Some(node);
        }
        let (index, ty) = symbol.slot()?;
        let op = match symbol.kind {
            Kind::Input => Op::Input(index),
            Kind::World => Op::World(index),
            Kind::Trait => Op::Trait(index),
            Kind::Memory => Op::Memory(index),
            _ => Op::Tank(index),
        };
        Some(self.node(op, ty, span))
    }

    fn out_of_scope(
        &mut self,
        context: ExprContext<'a, '_>,
        name: &Name,
        local: Local,
    ) -> Option<NodeId> {
        self.mention(name.span, local.span, None);
        let (message, help) = match context.barred_by {
            Some(word) => (
                format!("`{word}` can't read `{name}`, because it is the same for every item"),
                "only `leak`, `halflife` and `fill` may differ from item to item",
            ),
            None if local.from == context.position + 1 => (
                format!("`{name}` can't be read in its own `let`"),
                "give the new value another name",
            ),
            None => (format!("`{name}` is read above its `let`"), "move the `let` up"),
        };
        let error = Diagnostic::error(Code::OutOfScope, name.span, message).with_help(help);
        self.report.fail(error.with_label(local.span, "declared here"))
    }

    fn unknown_value(
        &mut self,
        context: ExprContext<'a, '_>,
        loops: &[Loop<'a>],
        name: &'a Name,
        is_declared: bool,
    ) {
        if context.locals.is_some_and(|locals| locals.lost.contains(&name.as_str())) {
            return;
        }
        if !is_declared && self.may_be_lost_agent(name) {
            return;
        }
        if (name.text == "me" || self.is_agent(name)) && !is_declared {
            let sense = self.ir.senses.first().map_or("SENSE", |it| &it.name);
            let message = format!("`{name}` is an agent's key, which is no value by itself");
            let help = format!("for the item with that id, write `{sense}({name})`");
            if !self.is_excused(name.as_str(), &VALUE) {
                self.report
                    .add(Diagnostic::error(Code::WrongKind, name.span, message).with_help(help));
            }
            return;
        }
        let home = match name.as_str() {
            "amount" => Some("inside `on EVENT { … }`"),
            "elapsed" | "score" | "switches" => Some("in a `test`"),
            _ => None,
        };
        if let Some(home) = home.filter(|_| !is_declared && !self.is_excused(name.as_str(), &VALUE))
        {
            let message = format!("`{name}` exists only {home}");
            let help = format!("for a value of your own, declare `input {name}`");
            return self
                .report
                .add(Diagnostic::error(Code::OutOfScope, name.span, message).with_help(help));
        }
        if let Some((most, _)) = context.fixed.filter(|_| !is_declared) {
            let kinds: &[Kind] =
                if most == Reads::Nothing { &[Kind::Const] } else { &[Kind::Const, Kind::Trait] };
            return self.unknown(name, &Wanted { kinds, ..CONSTANT }, &["true", "false"]);
        }
        let mut also = vec!["time", "day", "true", "false"];
        also.extend(self.ir.senses.first().map(|_| "nothing"));
        also.extend(loops.iter().map(|it| it.name.as_str()));
        also.extend(context.locals.iter().flat_map(|it| it.by_name.keys()).take(MOST_LOCALS));
        also.extend(self.testing.iter().flat_map(|_| ["elapsed", "score", "switches"]));
        also.extend(self.testing.iter().flat_map(|it| it.names()).take(MOST_LOCALS));
        // `distance` for `e.distance`.
        let items = also.iter().filter_map(|&item| {
            let in_loop = loops.iter().rfind(|it| it.name.as_str() == item).map(|it| it.local);
            let node = in_loop.or_else(|| context.locals?.by_name.get(item).copied())?.node?;
            let Type::Item(sense) = self.ty(node) else { return None };
            self.vocabulary.fields.get(sense as usize)?.get(Set::Value, name.as_str()).map(|_| item)
        });
        if let Some(item) = items.min().filter(|_| !self.is_excused(name.as_str(), &VALUE)) {
            let message = format!("`{name}` is a field, so it needs its item");
            let error = Diagnostic::error(Code::UnknownName, name.span, message);
            return self.report.add(error.with_help(did_you_mean(&format!("{item}.{name}"))));
        }
        match self.ir.senses.first().filter(|_| context.item == Some(name.span)) {
            Some(_) => self.undeclared(name, &VALUE, &also, &format!("for {name} in …")),
            None => self.unknown(name, &VALUE, &also),
        }
    }

    pub(super) fn bare_variant(&mut self, name: &'a Name) -> Option<NodeId> {
        let owners = &self.vocabulary.variants[name.as_str()];
        if let [(of, index, span)] = owners[..] {
            self.refer(name.span, span, None);
            return Some(self.literal(Constant::Variant(of, index), name.span));
        }
        let enums = owners.iter().map(|(of, ..)| self.ir.enums[*of as usize].name.as_str());
        let first = &self.ir.enums[owners[0].0 as usize].name;
        // Two enums of one name have been reported already.
        enums.clone().find(|other| other != first)?;
        let message = format!("`{name}` is a variant of {}", listed(enums));
        let error = Diagnostic::error(Code::AmbiguousName, name.span, message);
        self.report.fail(error.with_help(format!("say which, as in `{first}.{name}`")))
    }

    /// The enum before the dot of `Place.home`.
    pub(super) fn enum_named(
        &self,
        context: ExprContext<'a, '_>,
        loops: &[Loop<'a>],
        id: ExprId,
    ) -> Option<Symbol> {
        let ExprKind::Name(name) = &context.ast[id].kind else { return None };
        if local(context, loops, name).is_some() {
            return None;
        }
        self.symbol(context, Set::Value, name).filter(|symbol| symbol.kind == Kind::Enum)
    }

    pub(super) fn variant(
        &mut self,
        of_span: Span,
        of: Symbol,
        name: &'a Name,
        span: Span,
    ) -> Option<NodeId> {
        self.refer(of_span, of.span, None);
        let of = of.index()?;
        if let Some((index, declared)) = self.vocabulary.variant(of, name.as_str()) {
            self.refer(name.span, declared, None);
            return Some(self.literal(Constant::Variant(of, index), span));
        }
        let known = &self.ir.enums[of as usize];
        let variants = || known.variants.iter().map(String::as_str);
        let near = self.report.speller.nearest(name.as_str(), variants()).map(did_you_mean);
        let message = format!("`{}` has no variant named `{name}`", known.name);
        let help = near.unwrap_or_else(|| format!("it has {}", listed(variants())));
        self.report.fail(Diagnostic::error(Code::UnknownName, name.span, message).with_help(help))
    }

    pub(super) fn field(&mut self, of: NodeId, name: &'a Name, span: Span) -> Option<NodeId> {
        // A tank's name tells which sense's `nothing` is meant.
        let tank = self.peek(name.as_str(), &ITEM_TANK).filter(|_| self.ty(of) == NOTHING);
        let of = match tank {
            Some(tank) => self.expect(Some(of), span, tank.slot()?.1, String::new)?,
            None => of,
        };
        let (message, help) = match self.ty(of) {
            ty @ Type::Item(sense) if ty != NOTHING => {
                if let Some(tank) = self.item_tank_named(sense, name) {
                    let index = self.level_of(of, span, tank, name);
                    let node =
                        index.map(|index| self.node(Op::Level(of, index), Type::Number, span));
                    self.refer(name.span, tank.span, node);
                    return node;
                }
                // A lost line may have declared a tank for each item.
                let is_field =
                    self.vocabulary.fields[sense as usize].get(Set::Value, name.as_str()).is_some();
                if !is_field && self.own.gaps.hides(Set::Value, name.as_str()) {
                    return None;
                }
                let symbol = self.find_field(sense, name)?;
                let node =
                    symbol.slot().map(|(index, ty)| self.node(Op::Field(of, index), ty, span));
                self.refer(name.span, symbol.span, node);
                return node;
            }
            Type::Point => match ["x", "y", "z"].iter().position(|axis| *axis == name.as_str()) {
                Some(axis) => {
                    return Some(self.node(Op::Coordinate(of, axis as u32), Type::Number, span));
                }
                None => (format!("a point has no `{name}`"), "it has `x`, `y` and `z`".into()),
            },
            other => {
                let message = format!("{} has no fields", self.describe(other));
                let error = Diagnostic::error(Code::TypeMismatch, name.span, message);
                return self.report.fail(error.with_help(format!("remove `.{name}`")));
            }
        };
        let help: String = help;
        self.report.fail(Diagnostic::error(Code::UnknownName, name.span, message).with_help(help))
    }

    pub(super) fn find_field(&mut self, sense: u32, name: &'a Name) -> Option<Symbol> {
        let fields = &self.vocabulary.fields[sense as usize];
        let found = fields.get(Set::Value, name.as_str());
        if found.is_some()
            || fields.gaps.hides(Set::Value, name.as_str())
            || self.report.has(name.span)
        {
            return found;
        }
        let is_level = |it: &Symbol| {
            it.kind == Kind::ItemTank && it.slot().is_some_and(|it| it.1 == Type::Item(sense))
        };
        let levels = self.own.all().filter(|(_, it)| is_level(it));
        let known = fields.all().chain(levels).map(|(name, _)| name);
        let near = self.report.speller.nearest(name.as_str(), known);
        let own = self.own.get(Set::Value, name.as_str()).map(|it| it.kind);
        let sense = &self.ir.senses[sense as usize].name;
        let help = match near {
            _ if own == Some(Kind::Tank) => {
                format!("for a level for each item, declare `tank {name} for x in {sense}`")
            }
            _ if own == Some(Kind::ItemTank) => {
                format!(
                    "`{name}` is a tank for each item, which can't stand here; in a test, write `set {sense}(7).{name} = …`"
                )
            }
            _ if name.text == "id" => {
                "an id can't be read; compare items with `==`, or use `targeting(item)`".into()
            }
            Some(near) => did_you_mean(near),
            None => format!("add `{name}` to `sense {sense} {{ … }}`"),
        };
        let message = format!("`{sense}` has no field named `{name}`");
        self.report.fail(Diagnostic::error(Code::UnknownName, name.span, message).with_help(help))
    }

    /// Reports the `/s` of `leak 2/s`, unless the program has an `s` of its own.
    pub(super) fn divides_by_unit(
        &mut self,
        context: ExprContext<'a, '_>,
        loops: &[Loop<'a>],
        link: &Link,
    ) -> bool {
        let (Operator::Divide, ExprKind::Name(name)) =
            (link.operator, &context.ast[link.operand].kind)
        else {
            return false;
        };
        let unit = match name.as_str() {
            "s" | "sec" | "second" => "s",
            "min" | "minute" => "min",
            "h" | "hr" | "hour" => "h",
            "turn" => "turn",
            "gh" => "gh",
            "gmin" => "gmin",
            _ => return false,
        };
        let is_declared = local(context, loops, name).is_some_and(|(_, in_scope)| in_scope)
            || self.symbol(context, Set::Value, name).is_some();
        if is_declared || self.is_excused(name.as_str(), &VALUE) {
            return false;
        }
        let span = link.span.to(name.span);
        let before = self.sources.text(Span { start: 0, end: span.start, ..span });
        let space = if before.ends_with(char::is_whitespace) { "" } else { " " };
        let error = Diagnostic::error(Code::MissingUnit, span, "a rate is written with `per`");
        self.report.add(
            error
                .with_help(format!("write `per {unit}`"))
                .with_fix(span, format!("{space}per {unit}")),
        );
        true
    }
}

/// The innermost local of a name, and whether it is in scope.
pub(super) fn local<'a>(
    context: ExprContext<'a, '_>,
    loops: &[Loop<'a>],
    name: &'a Name,
) -> Option<(Local, bool)> {
    if let Some(enclosing) = loops.iter().rfind(|it| it.name.text == name.text) {
        return Some((enclosing.local, true));
    }
    let local = *context.locals?.by_name.get(name.as_str())?;
    Some((local, context.barred_by.is_none() && local.from <= context.position))
}
