//! Everything that a file declares, as a tree.

use crate::diagnostic::Span;
use crate::kind::Kind;
use crate::source::Source;
use crate::syntax::ast::{
    Declaration, ExprKind, Field, Function, Line, Motive, MotiveLine, Name, Part,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Declared {
    pub name: String,
    pub kind: Kind,
    pub name_span: Span,
    /// The whole declaration, which several names may share.
    pub span: Span,
    pub doc: Option<String>,
    pub children: Vec<Declared>,
}

/// The declarations of a file in source order, followed by the variables of its aggregates.
pub fn outline(source: &Source) -> Vec<Declared> {
    let mut all = Vec::new();
    for line in &source.ast.declarations {
        let one = |name, kind| declared(name, kind, line);
        match &line.kind {
            Declaration::Const(it) => all.push(one(&it.name, Kind::Const)),
            Declaration::Input(it) => all.push(one(&it.name, Kind::Input)),
            Declaration::World(it) => all.push(one(&it.name, Kind::World)),
            Declaration::Curve(it) => all.push(one(&it.name, Kind::Curve)),
            Declaration::Function(it) => all.push(function(it, line)),
            Declaration::Events(names) => {
                all.extend(names.iter().map(|name| one(name, Kind::Event)))
            }
            Declaration::Actions(actions) => {
                all.extend(
                    actions
                        .iter()
                        .map(|it| Declared { span: it.span, ..one(&it.name, Kind::Action) }),
                );
            }
            Declaration::Enum(it) => {
                let children =
                    it.variants.iter().map(|line| declared(&line.kind, Kind::Variant, line));
                all.push(Declared { children: children.collect(), ..one(&it.name, Kind::Enum) });
            }
            Declaration::Sense(it) => {
                let children = it.fields.iter().filter_map(|line| match &line.kind {
                    Field::Variable(field) => Some(declared(&field.name, Kind::Field, line)),
                    Field::Broken(_) => None,
                });
                all.push(Declared { children: children.collect(), ..one(&it.name, Kind::Sense) });
            }
            Declaration::Archetype(it) => {
                let children = it.parts.iter().flat_map(part).collect();
                all.push(Declared { children, ..one(&it.name, Kind::Archetype) });
            }
            Declaration::Test(it) => {
                let name = Name { text: it.name.value.clone(), span: it.name.span };
                all.push(declared(&name, Kind::Test, line));
            }
            Declaration::Import(_) | Declaration::Broken(_) => {}
        }
    }
    for expr in &source.ast.exprs {
        if let ExprKind::Aggregate(it) = &expr.kind {
            all.push(local(&it.target.variable, Kind::Target, it.target.sense.span));
        }
    }
    all
}

/// Each declaration with its children after it.
pub(super) fn flattened(tree: Vec<Declared>) -> Vec<Declared> {
    let with_children = |mut it: Declared| {
        let children = flattened(std::mem::take(&mut it.children));
        [it].into_iter().chain(children)
    };
    tree.into_iter().flat_map(with_children).collect()
}

fn part(line: &Line<Part>) -> Vec<Declared> {
    let one = |name, kind| declared(name, kind, line);
    vec![match &line.kind {
        Part::Tank(tank) => return tank.names.iter().map(|name| one(name, Kind::Tank)).collect(),
        Part::Trait(it) => one(&it.name, Kind::Trait),
        Part::Memory(it) => one(&it.name, Kind::Memory),
        Part::Window(it) => one(&it.name, Kind::Window),
        Part::Let(it) => one(&it.name, Kind::Let),
        Part::Curve(it) => one(&it.name, Kind::Curve),
        Part::Function(it) => function(it, line),
        Part::Motive(it) => Declared { children: motive_locals(it), ..one(&it.name, Kind::Motive) },
        Part::Group(it) => one(&it.name, Kind::Group),
        Part::RatioParts(name, _) => one(name, Kind::Group),
        _ => return Vec::new(),
    }]
}

fn function<T>(function: &Function, line: &Line<T>) -> Declared {
    let parameters = function.parameters.iter();
    let parameters = parameters.map(|it| {
        local(&it.name, Kind::Parameter, it.ty.as_ref().map_or(it.name.span, |ty| ty.span))
    });
    let lets = function.lets.iter().map(|line| declared(&line.kind.name, Kind::Let, line));
    Declared {
        children: parameters.chain(lets).collect(),
        ..declared(&function.name, Kind::Function, line)
    }
}

fn motive_locals(motive: &Motive) -> Vec<Declared> {
    let targets = motive.targets.iter().map(|it| local(&it.variable, Kind::Target, it.sense.span));
    let lets = motive.lines.iter().filter_map(|line| match &line.kind {
        MotiveLine::Let(binding) => Some(declared(&binding.name, Kind::Let, line)),
        _ => None,
    });
    targets.chain(lets).collect()
}

/// A name that is declared by the text from it up to `last`.
fn local(name: &Name, kind: Kind, last: Span) -> Declared {
    declared(name, kind, &Line { kind: (), span: name.span.to(last), doc: None })
}

fn declared<T>(name: &Name, kind: Kind, line: &Line<T>) -> Declared {
    let span = line.span.to(name.span);
    let doc = line.doc.clone();
    Declared {
        name: name.text.clone(),
        kind,
        name_span: name.span,
        span,
        doc,
        children: Vec::new(),
    }
}
