//! Everything that a file declares, as a tree.

use crate::diagnostic::Span;
use crate::kind::Kind;
use crate::source::Source;
use crate::syntax::ast::{
    Archetype, Declaration, Effect, Emit, ExprKind, Field, Function, Line, Motive, MotiveLine,
    Name, Part, Recipient, StageLine, Statement, Target,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Declared {
    pub name: String,
    pub kind: Kind,
    pub name_span: Span,
    /// The whole declaration, which several names may share. In a cast it is the cell, and the name
    /// is in the heading.
    pub span: Span,
    pub doc: Option<String>,
    pub children: Vec<Declared>,
}

impl Declared {
    /// Whether it is a cell of a cast.
    pub fn is_cell(&self) -> bool {
        !self.span.contains(self.name_span)
    }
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
            Declaration::Events(events) => {
                all.extend(events.iter().map(|it| one(&it.name, Kind::Event)))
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
            Declaration::Archetype(it) if it.is_row => {
                all.push(Declared { children: cells(it), ..one(&it.name, Kind::Archetype) });
            }
            Declaration::Patch(it) => {
                let children = it.parts.iter().flat_map(part).collect();
                all.push(Declared { children, ..one(&it.name, Kind::Archetype) });
            }
            Declaration::Archetype(it) => {
                let children = it.parts.iter().flat_map(part).collect();
                all.push(Declared { children, ..one(&it.name, Kind::Archetype) });
            }
            Declaration::Test(it) => {
                let name = Name { text: it.name.value.clone(), span: it.name.span };
                let children = script_names(&it.statements);
                all.push(Declared { children, ..declared(&name, Kind::Test, line) });
            }
            Declaration::Scene(it) => {
                let children = script_names(&it.statements);
                all.push(Declared { children, ..one(&it.name, Kind::Scene) });
            }
            Declaration::Import(_)
            | Declaration::Cast(_)
            | Declaration::DayLasts(_)
            | Declaration::Renamed(..)
            | Declaration::Broken(_) => {}
        }
    }
    // A cast's rows are added to the tree after it is parsed.
    all.sort_by_key(|it| it.span.start);
    for expr in &source.ast.exprs {
        if let ExprKind::Aggregate(it) = &expr.kind {
            all.push(variable(&it.target));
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
        Part::Tank(tank) => {
            let kind = if tank.target.is_some() { Kind::ItemTank } else { Kind::Tank };
            let tanks = tank.names.iter().map(|name| one(name, kind));
            return tanks.chain(tank.target.iter().map(variable)).collect();
        }
        Part::Reaction(it) => {
            let recipients = it.effects.iter().filter_map(|line| match &line.kind {
                Effect::Emit(emit) => recipient(emit),
                Effect::When(_) | Effect::Set(_) | Effect::Broken => None,
            });
            return it.variables.iter().map(parameter).chain(recipients).collect();
        }
        Part::Trait(it) => one(&it.name, Kind::Trait),
        Part::Memory(it) => one(&it.name, Kind::Memory),
        Part::Window(it) => one(&it.name, Kind::Window),
        Part::Let(it) => one(&it.name, Kind::Let),
        Part::Curve(it) => one(&it.name, Kind::Curve),
        Part::Function(it) => function(it, line),
        Part::Motive(it) => {
            let motive = Declared { children: motive_locals(it), ..one(&it.name, Kind::Motive) };
            return [motive].into_iter().chain(stage_recipients(it)).collect();
        }
        Part::Group(it) => one(&it.name, Kind::Group),
        Part::RatioParts(name, _) => one(name, Kind::Group),
        Part::Rain(_) | Part::RainFrom(_) | Part::Valve(_) | Part::Reroll(_) | Part::Broken(_) => {
            return Vec::new();
        }
    }]
}

fn cells(row: &Archetype) -> Vec<Declared> {
    let under_heading = |(line, heading): (&Line<Part>, Span)| {
        part(line).into_iter().map(move |it| Declared { name_span: heading, ..it })
    };
    super::links::headed(row).flat_map(under_heading).collect()
}

/// The agents that a test or scene names, and its variables.
fn script_names(statements: &[Line<Statement>]) -> Vec<Declared> {
    let of = |line: &Line<Statement>| match &line.kind {
        Statement::Spawn(it) => it.name.iter().map(|it| declared(it, Kind::Agent, line)).collect(),
        Statement::Emit(emit) => recipient(emit).into_iter().collect(),
        Statement::Repeat(_, block) | Statement::WithEach(_, block) => script_names(block),
        Statement::OnDoing(it) => {
            it.variables.iter().map(parameter).chain(script_names(&it.statements)).collect()
        }
        _ => Vec::new(),
    };
    statements.iter().flat_map(of).collect()
}

fn stage_recipients(motive: &Motive) -> impl Iterator<Item = Declared> {
    let lines = motive.lines.iter().flat_map(|line| match &line.kind {
        MotiveLine::Stage(stage) => &stage.lines[..],
        _ => &[],
    });
    lines.filter_map(|line| match &line.kind {
        StageLine::Emit(emit) => recipient(emit),
        _ => None,
    })
}

/// The `a` of `to a in allies`.
fn recipient(emit: &Emit) -> Option<Declared> {
    match emit.to.as_ref()? {
        Recipient::Each(target, _) => Some(variable(target)),
        Recipient::One(_) => None,
    }
}

fn variable(target: &Target) -> Declared {
    local(&target.variable, Kind::Target, target.sense.span)
}

fn parameter(name: &Name) -> Declared {
    local(name, Kind::Parameter, name.span)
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
    let targets = motive.targets.iter().map(variable);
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
