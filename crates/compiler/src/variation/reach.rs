//! Which declarations use which, to tell whose a number is and which tests can feel it.

use crate::compilation::Compilation;
use crate::diagnostic::Span;
use crate::source::SourceKind;
use crate::syntax::ast::Declaration;
use std::collections::{BTreeMap, BTreeSet};

pub(super) struct Reach {
    /// The top-level declarations and the sheets of rain, each with its number.
    units: BTreeMap<Span, usize>,
    is_behaviour: Vec<bool>,
    /// For each unit, the names of the tests that lead to it.
    tests: Vec<BTreeSet<Span>>,
}

enum Role<'a> {
    Test(Span),
    Archetype(Span),
    Patch(&'a str),
    /// What the game relies on.
    Vocabulary,
    /// It belongs to whatever uses it.
    Shared,
}

impl Reach {
    pub fn of(compilation: &Compilation) -> Reach {
        let (spans, roles): (Vec<Span>, Vec<Role>) = units(compilation).into_iter().unzip();
        let mut reach = Reach {
            units: spans.iter().copied().zip(0..).collect(),
            is_behaviour: Vec::new(),
            tests: vec![BTreeSet::new(); spans.len()],
        };
        let edges = reach.edges(compilation, &roles);
        let from = |is_start: fn(&Role) -> bool| {
            reached(&edges, (0..roles.len()).filter(|&unit| is_start(&roles[unit])))
        };
        let own = from(|role| matches!(role, Role::Archetype(_)));
        let games = from(|role| matches!(role, Role::Vocabulary));
        reach.is_behaviour =
            (0..roles.len()).map(|it| own.contains(&it) && !games.contains(&it)).collect();
        for (unit, role) in roles.iter().enumerate() {
            if let Role::Test(name) = role {
                reached(&edges, [unit])
                    .into_iter()
                    .for_each(|it| _ = reach.tests[it].insert(*name));
            }
        }
        reach
    }

    pub fn is_behaviour(&self, span: Span) -> bool {
        self.unit(span).is_some_and(|unit| self.is_behaviour[unit])
    }

    pub fn tests(&self, span: Span) -> BTreeSet<Span> {
        self.unit(span).map(|unit| self.tests[unit].clone()).unwrap_or_default()
    }

    fn unit(&self, span: Span) -> Option<usize> {
        let (whole, unit) = self.units.range(..=Span { end: u32::MAX, ..span }).next_back()?;
        whole.contains(span).then_some(*unit)
    }

    fn edges(&self, compilation: &Compilation, roles: &[Role]) -> Vec<BTreeSet<usize>> {
        let resolution = &compilation.resolution;
        let mut edges = vec![BTreeSet::new(); roles.len()];
        let mut link = |from: Option<usize>, to: Option<usize>| {
            from.zip(to).into_iter().for_each(|(from, to)| _ = edges[from].insert(to));
        };
        for reference in &resolution.references {
            // A parent's line may read what an heir declares, but only in that heir.
            let used = self.unit(reference.target).filter(|&unit| match roles[unit] {
                Role::Archetype(name) => name == reference.target,
                Role::Patch(_) => false,
                Role::Test(_) | Role::Vocabulary | Role::Shared => true,
            });
            link(self.unit(reference.span), used);
        }
        let archetype = |index: usize| self.unit(resolution.archetypes.get(index)?.1);
        for (heir, ancestors) in resolution.ancestors.iter().enumerate() {
            ancestors.iter().for_each(|&it| link(archetype(heir), archetype(it as usize)));
        }
        for (unit, role) in roles.iter().enumerate() {
            if let Role::Patch(name) = role {
                let patched = resolution.archetypes.iter().position(|it| it.0 == *name);
                link(patched.and_then(archetype), Some(unit));
            }
        }
        for &(path, file) in &resolution.imports {
            let source = compilation.sources.get(file).filter(|it| it.kind == SourceKind::Sheet);
            link(self.unit(path), source.and_then(|it| self.unit(Span::new(it.id, 0..0))));
        }
        edges
    }
}

fn units(compilation: &Compilation) -> Vec<(Span, Role<'_>)> {
    let mut units = Vec::new();
    for source in compilation.sources.iter().filter(|it| it.kind != SourceKind::Prelude) {
        if source.ast.declarations.is_empty() {
            units.push((Span::new(source.id, 0..source.text.len()), Role::Shared));
        }
        for line in &source.ast.declarations {
            let role = match &line.kind {
                Declaration::Test(it) => Role::Test(it.name.span),
                Declaration::Archetype(it) => Role::Archetype(it.name.span),
                Declaration::Patch(it) => Role::Patch(it.name.as_str()),
                Declaration::Scene(_)
                | Declaration::Const(_)
                | Declaration::Function(_)
                | Declaration::Curve(_) => Role::Shared,
                Declaration::DayLasts(_)
                | Declaration::Input(_)
                | Declaration::World(_)
                | Declaration::Sense(_)
                | Declaration::Actions(_) => Role::Vocabulary,
                // A cast's rows are archetypes of their own.
                Declaration::Cast(_)
                | Declaration::Renamed(..)
                | Declaration::Import(_)
                | Declaration::Enum(_)
                | Declaration::Events(_)
                | Declaration::Broken(_) => continue,
            };
            units.push((line.span, role));
        }
    }
    units
}

fn reached(edges: &[BTreeSet<usize>], from: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    let mut pending: Vec<_> = from.into_iter().collect();
    while let Some(unit) = pending.pop() {
        if found.insert(unit) {
            pending.extend(&edges[unit]);
        }
    }
    found
}
