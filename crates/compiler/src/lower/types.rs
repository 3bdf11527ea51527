//! Written types, and what to say when an expression has the wrong one.

use super::Lowering;
use super::names::TYPE;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::kind::Kind;
use crate::syntax::ast::{self, TypeKind};
use temperament_runtime::ir::{NodeId, Type};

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
            return symbol.index().map(if symbol.kind == Kind::Enum {
                Type::Enum
            } else {
                Type::Item
            });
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
        let message = format!("{} can't hold {}", kind.with_article(), self.describe(ty));
        let help =
            "store what you need of the item, such as its position, as a `point` or a number";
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
        let found = self.ty(node?);
        if found == ty {
            return node;
        }
        let message =
            format!("{} needs {}, but this is {}", what(), self.describe(ty), self.describe(found));
        let help = self.conversion(&self.excerpt(span), found, ty);
        self.report.fail(Diagnostic::error(Code::TypeMismatch, span, message).with_help(help))
    }

    pub(super) fn describe(&self, ty: Type) -> String {
        match ty {
            Type::Number => "a number".into(),
            Type::Bool => "a `bool`".into(),
            Type::Point => "a point".into(),
            Type::Enum(of) => format!("a variant of `{}`", self.ir.enums[of as usize].name),
            Type::Item(of) => format!("an item of `{}`", self.ir.senses[of as usize].name),
        }
    }

    /// A type as the source writes it.
    pub(super) fn spell(&self, ty: Type) -> &str {
        match ty {
            Type::Enum(of) => &self.ir.enums[of as usize].name,
            Type::Item(of) => &self.ir.senses[of as usize].name,
            _ => BUILT_IN.iter().find(|(_, it)| *it == ty).map_or("", |(word, _)| word),
        }
    }

    /// Source text to quote in a message, unless it is too long for that.
    pub(super) fn excerpt(&self, span: Span) -> String {
        if span.range().len() > 60 { "…".into() } else { self.sources.one_line(span) }
    }

    fn conversion(&self, text: &str, found: Type, wanted: Type) -> String {
        let first_variant =
            |of: u32| self.ir.enums[of as usize].variants.first().map_or("…", String::as_str);
        match (found, wanted) {
            (_, Type::Enum(of)) if self.vocabulary.variant(of, text).is_some() => {
                crate::suggest::did_you_mean(&format!("{}.{text}", self.spell(wanted)))
            }
            (Type::Item(sense), _) if !matches!(wanted, Type::Item(_)) => {
                let fields = self.vocabulary.fields[sense as usize].symbols.iter();
                let fitting =
                    fields.filter(|(_, it)| it.slot().is_some_and(|(_, ty)| ty == wanted));
                let field =
                    fitting.min_by_key(|(_, it)| it.span).map_or("…", |((_, name), _)| name);
                format!("read one of its fields, as in `{text}.{field}`")
            }
            (Type::Number, Type::Bool) if text == "0" || text == "1" => {
                "write `true` or `false`".into()
            }
            (Type::Number, Type::Bool) => format!("compare it, as in `{text} > 0`"),
            (Type::Enum(of), Type::Bool) => {
                format!("compare it, as in `{text} == {}`", first_variant(of))
            }
            (Type::Enum(of), Type::Number) => {
                format!("write `if {text} == {} then 1 else 0`", first_variant(of))
            }
            (Type::Bool, Type::Number) => format!("write `if {text} then 1 else 0`"),
            (Type::Point, Type::Number | Type::Bool) => {
                format!("measure it, as in `distance({text}, …)` or `{text}.x`")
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
