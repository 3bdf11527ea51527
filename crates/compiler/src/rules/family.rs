//! Decides whether what is wrong in one archetype is a bug, given its ancestors and heirs.

use super::{Certainty, Finding};
use crate::diagnostic::{Diagnostic, Span};
use crate::resolution::Checked;
use crate::syntax::ast::{self, Ast, Declaration};
use rustc_hash::{FxHashMap, FxHashSet};
use temperament_runtime::ir;

/// The archetypes of a program, and how they are related.
pub struct Family<'a> {
    pub checked: Checked<'a>,
    /// `None` for an archetype that the compiler made up.
    written: Vec<Option<Written<'a>>>,
    heirs: Vec<Vec<u32>>,
}

/// An archetype's declaration.
#[derive(Clone, Copy)]
pub struct Written<'a> {
    pub ast: &'a Ast,
    pub archetype: &'a ast::Archetype,
    pub span: Span,
    /// Whether its file has any test.
    is_tested: bool,
}

/// Something that is wrong in one archetype.
pub struct LocalFinding<'a> {
    pub archetype: u32,
    pub about: About<'a>,
    pub warning: Diagnostic,
    /// Whether it is a bug even in an heir that only made it so. If not, that was the heir's aim.
    pub blames_heir: bool,
    /// Whether it is a bug only in an archetype that is more than a part for others to extend.
    pub needs_whole: bool,
    pub causes: Vec<Span>,
}

/// What a finding is about, in a form that an archetype shares with its heirs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum About<'a> {
    /// A guard, factor, term, rain cell or member.
    Line(Span),
    /// A tank or a window.
    Value(&'a str),
    /// A motive or a group.
    Choice(&'a str),
}

impl<'a> Family<'a> {
    pub fn new(checked: Checked<'a>) -> Family<'a> {
        let mut by_name = FxHashMap::default();
        for ast in checked.sources.iter().map(|source| &source.ast) {
            let is_tested =
                ast.declarations.iter().any(|it| matches!(it.kind, Declaration::Test(_)));
            for line in &ast.declarations {
                if let Declaration::Archetype(archetype) = &line.kind {
                    let written = Written { ast, archetype, span: line.span, is_tested };
                    by_name.insert(archetype.name.as_str(), written);
                }
            }
        }
        let archetypes = &checked.ir.archetypes;
        let written = archetypes.iter().map(|it| by_name.get(it.name.as_str()).copied()).collect();
        let mut heirs = vec![Vec::new(); archetypes.len()];
        for (heir, ancestors) in (0..).zip(&checked.resolution.ancestors) {
            ancestors.iter().for_each(|&ancestor| heirs[ancestor as usize].push(heir));
        }
        Family { checked, written, heirs }
    }

    pub fn archetypes(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.written).filter(|it| it.1.is_some()).map(|it| it.0)
    }

    pub fn archetype(&self, index: u32) -> &'a ir::Archetype {
        &self.checked.ir.archetypes[index as usize]
    }

    pub fn written(&self, index: u32) -> Written<'a> {
        self.written[index as usize].expect("only written archetypes are checked or extended")
    }

    pub fn ancestors(&self, index: u32) -> &'a [u32] {
        &self.checked.resolution.ancestors[index as usize]
    }

    pub fn heirs(&self, index: u32) -> &[u32] {
        &self.heirs[index as usize]
    }

    /// Whether it is more than a part for archetypes in other programs to extend.
    pub fn is_whole(&self, index: u32) -> bool {
        let decides = |&index: &u32| !self.archetype(index).entries.is_empty();
        self.written(index).is_tested || decides(&index) || self.heirs(index).iter().any(decides)
    }

    /// Blames each finding on the first archetype that has it, unless an heir puts it right.
    pub fn attribute(&self, locals: Vec<LocalFinding<'a>>) -> Vec<Finding> {
        let key = |it: &LocalFinding<'a>, archetype| (it.warning.code, it.about, archetype);
        let raised: FxHashMap<_, Span> =
            locals.iter().map(|it| (key(it, it.archetype), it.warning.span)).collect();
        let mut contents: FxHashMap<u32, FxHashSet<About>> = FxHashMap::default();
        let mut findings = Vec::new();
        for local in locals {
            let index = local.archetype;
            let mut is_fine_in = |&other: &u32| {
                !raised.contains_key(&key(&local, other))
                    && (contents.entry(other).or_insert_with(|| self.contents(other)))
                        .contains(&local.about)
            };
            let is_inherited = (self.ancestors(index).iter())
                .any(|&it| raised.get(&key(&local, it)) == Some(&local.warning.span));
            let is_suppressed = is_inherited
                || (local.needs_whole && !self.is_whole(index))
                || self.heirs(index).iter().any(&mut is_fine_in);
            let is_heirs_doing =
                !is_suppressed && self.ancestors(index).iter().any(&mut is_fine_in);

            let LocalFinding { mut warning, mut causes, blames_heir, .. } = local;
            let Written { archetype: ast::Archetype { name, .. }, span, .. } = self.written(index);
            causes.push(name.span);
            let certainty = if is_suppressed || (is_heirs_doing && !blames_heir) {
                Certainty::Suppressed
            } else if span.contains(warning.span) || !is_heirs_doing {
                Certainty::Provisional
            } else {
                warning.message = format!("in `{name}`, {}", warning.message);
                warning = warning.with_label(name.span, format!("`{name}` inherits it"));
                Certainty::Certain
            };
            findings.push(Finding { warning, certainty, causes });
        }
        findings
    }

    fn contents(&self, index: u32) -> FxHashSet<About<'a>> {
        let archetype = self.archetype(index);
        let mut places: Vec<_> = archetype.rain.iter().map(|cell| cell.value.1).collect();
        let mut all = FxHashSet::default();
        for motive in &archetype.motives {
            places.extend(motive.guards.iter().map(|guard| guard.value.1));
            places.extend(motive.factors.iter().chain(&motive.terms).map(|part| part.value.1));
            all.insert(About::Choice(&motive.name));
        }
        for group in &archetype.groups {
            places.extend(group.members.iter().map(|member| member.1));
            all.insert(About::Choice(&group.name));
        }
        all.extend(archetype.tanks.iter().map(|tank| About::Value(&tank.name)));
        all.extend(archetype.lets.iter().map(|it| About::Value(&it.name)));
        all.extend(places.into_iter().map(|place| About::Line(self.checked.span(place))));
        all
    }
}

impl LocalFinding<'_> {
    #[must_use]
    pub fn blaming_heir(self, blames_heir: bool) -> Self {
        LocalFinding { blames_heir, ..self }
    }

    #[must_use]
    pub fn unless_a_part(self) -> Self {
        LocalFinding { needs_whole: true, ..self }
    }
}
