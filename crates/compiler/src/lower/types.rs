//! Written types, and what to say when an expression has the wrong one.

use super::Lowering;
use super::item::NOTHING;
use super::names::TYPE;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::kind::{Kind, Set};
use crate::syntax::ast::{self, TypeKind};
use temperament_runtime::ir::{self, NodeId, Type};

const BUILT_IN: [(&str, Type); 3] =
    [("number", Type::Number), ("bool", Type::Bool), ("point", Type::Point)];

impl<'a> Lowering<'a> {
    /// The type of a parameter, which may be a sense. Where none is written it is `number`.
    pub(super) fn parameter_type(&mut self, written: Option<&'a ast::Type>) -> Option<Type> {
        let name = match written.map(|it| &it.kind) {
            None | Some(TypeKind::Range(_)) => return Some(Type::Number),
            Some(TypeKind::Error) => return None,
            Some(TypeKind::Named(name)) => name,
        };
        let is_prelude = self.context(name.span).is_prelude();
        if let Some(symbol) = self.peek(name.as_str(), &TYPE).filter(|_| !is_prelude) {
            self.refer(name.span, symbol.span, None);
            return symbol.as_type();
        }
        let named = |word: &str| BUILT_IN.iter().find(|(it, _)| *it == word).map(|(_, ty)| *ty);
        let habit = match name.text.to_lowercase().as_str() {
            _ if named(name.as_str()).is_some() => return named(name.as_str()),
            "float" | "int" | "integer" | "double" | "real" | "f32" | "f64" | "i32" | "u32" => {
                "number"
            }
            "boolean" | "truth" | "flag" => "bool",
            "vec2" | "vec3" | "vector" | "vector2" | "vector3" | "position" => "point",
            _ => {
                self.unknown(name, &TYPE, &BUILT_IN.map(|(word, _)| word));
                return None;
            }
        };
        if !self.is_excused(name.as_str(), &TYPE) {
            let error = Diagnostic::error(
                Code::UnknownName,
                name.span,
                format!("there is no type named `{name}`"),
            );
            self.report.add(error.with_help(crate::suggest::did_you_mean(habit)));
        }
        None
    }

    /// The type of something that is stored.
    pub(super) fn stored_type(
        &mut self,
        written: Option<&'a ast::Type>,
        kind: Kind,
    ) -> Option<Type> {
        let ty = self.parameter_type(written)?;
        let (Type::Item(_), Some(written)) = (ty, written) else { return Some(ty) };
        if kind == Kind::Memory {
            return Some(ty);
        }
        let message = format!("{} can't hold {}", kind.with_article(), self.describe(ty));
        let help = "keep the item in a `memory`, which the game can write too; or store what you need \
                    of it, such as its position, as a `point` or a number";
        self.report
            .fail(Diagnostic::error(Code::TypeMismatch, written.span, message).with_help(help))
    }

    /// Passes on a node of this type. `what` says who needs it.
    pub(super) fn expect(
        &mut self,
        node: Option<NodeId>,
        span: Span,
        ty: Type,
        what: impl Fn() -> String,
    ) -> Option<NodeId> {
        self.expect_in(node, span, ty, "", what)
    }

    /// The same, where help must give its numbers a `unit`.
    pub(super) fn expect_in(
        &mut self,
        node: Option<NodeId>,
        span: Span,
        ty: Type,
        unit: &str,
        what: impl Fn() -> String,
    ) -> Option<NodeId> {
        let found = self.ty(node?);
        if found == ty {
            return node;
        }
        if let (NOTHING, Type::Item(sense)) = (found, ty) {
            return Some(self.literal(ir::Constant::Nothing(sense), span));
        }
        let message =
            format!("{} needs {}, but this is {}", what(), self.describe(ty), self.describe(found));
        let help = self.conversion(span, found, ty, unit);
        self.report.fail(Diagnostic::error(Code::TypeMismatch, span, message).with_help(help))
    }

    pub(super) fn describe(&self, ty: Type) -> String {
        match ty {
            Type::Number => "a number".into(),
            Type::Bool => "a `bool`".into(),
            Type::Point => "a point".into(),
            NOTHING => "`nothing`".into(),
            Type::Enum(of) => format!("a variant of `{}`", self.ir.enums[of as usize].name),
            Type::Item(of) => format!("an item of `{}`", self.ir.senses[of as usize].name),
        }
    }

    /// A type as the source writes it.
    pub(super) fn spell(&self, ty: Type) -> &str {
        match ty {
            Type::Enum(of) => &self.ir.enums[of as usize].name,
            NOTHING => "…",
            Type::Item(of) => &self.ir.senses[of as usize].name,
            _ => BUILT_IN.iter().find(|(_, it)| *it == ty).map_or("", |(word, _)| word),
        }
    }

    /// Source text to quote in a message, unless it is too long for that.
    pub(super) fn excerpt(&self, span: Span) -> String {
        if span.range().len() > 60 { "…".into() } else { self.sources.one_line(span) }
    }

    /// With its enum's name, if the variant's own would not do.
    fn first_variant(&self, of: u32) -> String {
        let ir::Enum { name, variants } = &self.ir.enums[of as usize];
        let first = variants.first().map_or("…", String::as_str);
        let is_shared = self.vocabulary.variants.get(first).is_some_and(|owners| owners.len() > 1);
        let is_hidden =
            [&self.own, &self.program].iter().any(|it| it.get(Set::Value, first).is_some());
        if is_shared || is_hidden { format!("{name}.{first}") } else { first.into() }
    }

    /// What to write at `span` instead.
    fn conversion(&self, span: Span, found: Type, wanted: Type, unit: &str) -> String {
        let text = &self.excerpt(span);
        let source = &self.sources[span.file].text;
        let before = source[..span.range().start].trim_end_matches([' ', '\t']);
        let after = source[span.range().end..].trim_start_matches([' ', '\t']);
        // What takes an operand's place must not fall apart among its neighbours.
        let is_operand = before.ends_with("==")
            || before.ends_with("!=")
            || (after.starts_with(['+', '-', '*', '/', '^', '<', '>', '=', '!'])
                && !after.starts_with("//"))
            || after.starts_with("per ")
            || before.ends_with(['+', '-', '*', '/', '^', '<', '>']);
        let whole =
            |text: String| if is_operand { format!("`({text})`") } else { format!("`{text}`") };
        let is_single = !text.contains(' ') || (text.starts_with('(') && text.ends_with(')'));
        let single = &if is_single { text.clone() } else { format!("({text})") };
        let side = if text.starts_with("if ") { single } else { text };
        let is_literal =
            |digits: &str| digits.replace('_', "").parse::<f64>().is_ok_and(f64::is_finite);
        let first_variant =
            |of: u32| self.ir.enums[of as usize].variants.first().map_or("…", String::as_str);
        match (found, wanted) {
            (_, Type::Enum(of)) if self.vocabulary.variant(of, text).is_some() => {
                crate::suggest::did_you_mean(&format!("{}.{text}", self.spell(wanted)))
            }
            (NOTHING, _) | (_, NOTHING) => {
                "`nothing` stands for no item: use it only with an item of a sense".into()
            }
            (Type::Number, Type::Item(_)) if self.testing.is_some() => {
                format!("write `{}({text})`", self.spell(wanted))
            }
            (Type::Item(sense), _) if !matches!(wanted, Type::Item(_)) => {
                let fields = self.vocabulary.fields[sense as usize].symbols.iter();
                let fitting =
                    fields.filter(|(_, it)| it.slot().is_some_and(|(_, ty)| ty == wanted));
                let field =
                    fitting.min_by_key(|(_, it)| it.span).map_or("…", |((_, name), _)| name);
                let help = format!("read one of its fields, as in `{text}.{field}`");
                match wanted {
                    Type::Bool => {
                        format!("{help}, or ask whether {}", whole(format!("{side} != nothing")))
                    }
                    _ => help,
                }
            }
            (Type::Number, Type::Bool) if is_literal(text) => "write `true` or `false`".into(),
            (Type::Number, Type::Bool) if text.strip_suffix('%').is_some_and(is_literal) => {
                format!(
                    "write `true` or `false`; for odds, use `chance({text})` in a motive, \
                 or roll `trait luck = 0..1` and ask whether `luck < {text}`"
                )
            }
            (Type::Number, Type::Bool) => {
                format!("compare it, as in {}", whole(format!("{side} > 0")))
            }
            (Type::Enum(of), Type::Bool) => {
                format!(
                    "compare it, as in {}",
                    whole(format!("{side} == {}", self.first_variant(of)))
                )
            }
            (Type::Enum(of), Type::Number) => {
                format!(
                    "write {}",
                    whole(format!(
                        "if {side} == {} then 1{unit} else 0{unit}",
                        self.first_variant(of)
                    ))
                )
            }
            (Type::Bool, Type::Number) => {
                format!("write {}", whole(format!("if {text} then 1{unit} else 0{unit}")))
            }
            (Type::Point, Type::Number) => {
                format!("measure it, as in `distance({text}, …)` or `{single}.x`")
            }
            (Type::Point, Type::Bool) => {
                format!("measure it and compare that, as in {}", whole(format!("{single}.x > 0")))
            }
            (_, Type::Enum(of)) => {
                format!("write a variant, as in `{}.{}`", self.spell(wanted), first_variant(of))
            }
            (_, Type::Item(_)) => {
                format!("give it a variable from `for x in {}`", self.spell(wanted))
            }
            _ => "write `point(x, y)`".into(),
        }
    }
}
