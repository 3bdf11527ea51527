//! One archetype with all that it inherits.

use super::{Family, FlatGroup, FlatMotive, Ordered, Relative};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::kind::{Gaps, Kind, Set};
use crate::report::Report;
use crate::suggest::did_you_mean;
use crate::syntax::ast::{
    Binding, ExprId, Line, Mode, Name, Part, TankSetting, Target, Type, Variable, Window,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// A clone shares its values and members, until a layer changes them.
#[derive(Clone, Default)]
pub struct Flat<'a> {
    pub values: Ordered<&'a str, Rc<Value<'a>>>,
    /// Each a function or a curve.
    pub functions: Ordered<&'a str, (&'a Name, &'a Line<Part>)>,
    pub members: Ordered<&'a str, Rc<Member<'a>>>,
    /// The groups that are entries, in the order in which they became one.
    pub entries: Ordered<&'a str, ()>,
    pub valves: Ordered<&'a str, (&'a Binding, Span)>,
    /// Each `rain` or `rain from`, with the archetype that declares it.
    pub rain: Vec<(usize, &'a Line<Part>)>,
    pub reroll: Option<(Span, Option<ExprId>)>,
    pub reactions: Vec<&'a Line<Part>>,
    /// Each name that declares an inherited one again, and the name that it follows.
    pub redeclared: Vec<(Span, Span)>,
    pub(crate) gaps: Gaps<'a>,
}

#[derive(Clone)]
pub struct Value<'a> {
    /// In the latest declaration, or in a tank's first.
    pub name: &'a Name,
    pub span: Span,
    pub kind: ValueKind<'a>,
}

#[derive(Clone)]
pub enum ValueKind<'a> {
    /// With its own type or the one that it keeps.
    Trait(&'a Variable, Option<&'a Type>),
    Memory(&'a Variable),
    Tank(Vec<&'a Line<TankSetting>>),
    /// The sense, and each setting with the `for` part that it was written under, since an heir
    /// may give the variable another name.
    ItemTank(&'a Name, Vec<(&'a Target, &'a Line<TankSetting>)>),
    Window(&'a Window),
    Let(&'a Binding),
}

#[derive(Clone)]
pub enum Member<'a> {
    Motive(FlatMotive<'a>),
    Group(FlatGroup<'a>),
}

/// Applies one archetype's declarations over those that came before.
pub(super) struct Layer<'a, 'l, 'r> {
    pub flat: &'l mut Flat<'a>,
    pub report: &'l mut Report<'r>,
    /// The archetype that wrote this layer.
    pub author: &'a Name,
    /// The author's whole declaration, or the whole patch.
    pub whole: Span,
    /// Whether all that came before is inherited by the author, and not from its heir's other parent.
    pub is_last: bool,
    declared: FxHashMap<(Slot, &'a str), Span>,
    /// The names in all groups, gathered when first needed since one changed.
    pub listed: Option<FxHashSet<&'a str>>,
}

/// What an archetype may declare only once.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    Name(Set),
    Valve,
    Parts,
    Reroll,
}

impl<'a> Family<'a> {
    pub fn flatten(&self, index: usize, report: &mut Report) -> Flat<'a> {
        let mut flat = Flat::default();
        flat.gaps.is_open = self.all[index].is_orphan;
        self.apply(&mut flat, index, self.lineage(index), report);
        flat
    }

    /// Adds the layers of these archetypes, which are of the lineage of the one at `index`.
    pub fn apply(
        &self,
        flat: &mut Flat<'a>,
        index: usize,
        authors: impl Iterator<Item = usize>,
        report: &mut Report,
    ) {
        for author in authors {
            let Relative { archetype, span, patches, .. } = &self.all[author];
            let patches = patches.iter().map(|(patch, span)| (&patch.name, &patch.parts, *span));
            for (name, parts, whole) in
                [(&archetype.name, &archetype.parts, *span)].into_iter().chain(patches)
            {
                let mut layer = Layer {
                    flat,
                    report,
                    author: name,
                    whole,
                    is_last: author == index,
                    declared: FxHashMap::default(),
                    listed: None,
                };
                parts.iter().for_each(|line| layer.apply(author, line));
                // Last, because the order of declarations doesn't matter.
                for line in parts {
                    if let Part::RatioParts(name, parts) = &line.kind {
                        layer.ratio_parts(name, parts, line.span);
                    }
                }
            }
        }
    }
}

impl<'a> Layer<'a, '_, '_> {
    fn apply(&mut self, author: usize, line: &'a Line<Part>) {
        let span = line.span;
        match &line.kind {
            Part::Trait(it) => {
                let kept = match self.flat.values.get(it.name.as_str()).map(Rc::as_ref) {
                    Some(Value { kind: ValueKind::Trait(_, ty), .. }) => *ty,
                    _ => None,
                };
                self.value(&it.name, span, ValueKind::Trait(it, it.ty.as_ref().or(kept)));
            }
            Part::Memory(it) => self.value(&it.name, span, ValueKind::Memory(it)),
            Part::Window(it) => self.value(&it.name, span, ValueKind::Window(it)),
            Part::Let(it) => self.value(&it.name, span, ValueKind::Let(it)),
            Part::Tank(tank) => self.tank(tank, span),
            Part::Function(it) => self.function(&it.name, line),
            Part::Curve(it) => self.function(&it.name, line),
            Part::Motive(motive) => self.motive(motive, span),
            Part::Group(group) => self.group(group, span),
            Part::Valve(valve) => {
                let what = || format!("the valve of `{}`", valve.name);
                if self.claim_setting(Slot::Valve, valve.name.as_str(), valve.name.span, what) {
                    self.flat.valves.insert(valve.name.as_str(), (valve, span));
                }
            }
            Part::Reroll(period) => {
                if self.claim_setting(Slot::Reroll, "", span, || "`reroll`".into()) {
                    self.flat.reroll = Some((span, *period));
                }
            }
            Part::Rain(_) | Part::RainFrom(_) => self.flat.rain.push((author, line)),
            Part::Reaction(_) => self.flat.reactions.push(line),
            Part::RatioParts(..) => {}
            Part::Broken(broken) => self.flat.gaps.add_broken(broken),
        }
    }

    pub(super) fn value(&mut self, name: &'a Name, span: Span, kind: ValueKind<'a>) {
        if self.claim(Set::Value, name) {
            let before =
                self.flat.values.insert(name.as_str(), Rc::new(Value { name, span, kind }));
            self.flat.redeclared.extend(before.map(|it| (name.span, it.name.span)));
        }
    }

    fn function(&mut self, name: &'a Name, line: &'a Line<Part>) {
        if self.claim(Set::Function, name) {
            let before = self.flat.functions.insert(name.as_str(), (name, line));
            self.flat.redeclared.extend(before.map(|(first, _)| (name.span, first.span)));
        }
    }

    /// Whether this is the layer's first declaration of a name.
    pub(super) fn claim(&mut self, set: Set, name: &'a Name) -> bool {
        let first = *self.declared.entry((Slot::Name(set), name.as_str())).or_insert(name.span);
        if first != name.span {
            self.report.duplicate_name(name, first);
            self.flat.gaps.add(set, name);
        }
        first == name.span
    }

    pub(super) fn claim_setting(
        &mut self,
        slot: Slot,
        name: &'a str,
        span: Span,
        what: impl Fn() -> String,
    ) -> bool {
        let first = *self.declared.entry((slot, name)).or_insert(span);
        if first != span {
            self.report.duplicate_setting(&what(), span, first);
        }
        first == span
    }

    pub(super) fn has_declared(&self, name: &Name) -> bool {
        self.declared.contains_key(&(Slot::Name(Set::Member), name.as_str()))
    }

    /// Checks that a motive or group says truly how it relates to what is inherited.
    pub(super) fn relate(&mut self, mode: Mode, keyword: &str, name: &'a Name) {
        let Some(inherited) = self.flat.members.get(name.as_str()) else {
            let is_implicit = keyword == "motive" && self.is_listed(name);
            if mode != Mode::Declare && !is_implicit {
                let verb = if mode == Mode::Extend { "extend" } else { "override" };
                self.nothing_inherited(name, &format!("to declare a new one, remove `{verb}`"));
            }
            return;
        };
        let first = inherited.name().span;
        self.flat.redeclared.push((name.span, first));
        if mode == Mode::Declare && self.is_last {
            let author = self.author;
            let kind = inherited.kind().with_article();
            let message = format!("`{author}` already inherits {kind} named `{name}`");
            let help = format!(
                "write `override {keyword} {name}` to replace it, or `extend {} {name}` to add to it",
                inherited.keyword()
            );
            let error = Diagnostic::error(Code::NeedsOverride, name.span, message).with_help(help);
            self.report.add(error.with_label(first, "inherited from here"));
        }
    }

    /// Whether a group lists this name, which then stands for a motive even if none is declared.
    fn is_listed(&mut self, name: &Name) -> bool {
        let all = || self.flat.groups().flat_map(FlatGroup::names).map(Name::as_str).collect();
        self.listed.get_or_insert_with(all).contains(name.as_str())
    }

    pub(super) fn nothing_inherited(&mut self, name: &Name, otherwise: &str) {
        if self.flat.gaps.hides(Set::Member, name.as_str()) || self.report.has(name.span) {
            return;
        }
        let near = self.report.speller.nearest(name.as_str(), self.flat.members.keys().copied());
        let message = format!("`{}` inherits no motive or group named `{name}`", self.author);
        let error = Diagnostic::error(Code::NothingInherited, name.span, message);
        self.report.add(error.with_help(near.map_or(otherwise.into(), did_you_mean)));
    }

    /// Reports an `extend` or a new set of parts whose keyword is not that of what is inherited.
    pub(super) fn unlike(&mut self, keyword: &str, name: &Name) {
        let Some(inherited) = self.flat.members.get(name.as_str()) else { return };
        let was = inherited.keyword();
        let message = format!("the inherited `{name}` is a `{was}`, not a `{keyword}`");
        let help = format!("write `extend {was} {name}`, or `override {keyword} {name}`");
        let error = Diagnostic::error(Code::BadExtension, name.span, message).with_help(help);
        self.report.add(error.with_label(inherited.name().span, "inherited from here"));
    }
}

impl<'a> Flat<'a> {
    pub fn motive(&self, name: &str) -> Option<&FlatMotive<'a>> {
        self.members.get(name)?.motive()
    }

    pub fn groups(&self) -> impl Iterator<Item = &FlatGroup<'a>> {
        self.members.values().filter_map(|member| member.group())
    }
}

impl<'a> Member<'a> {
    pub fn motive(&self) -> Option<&FlatMotive<'a>> {
        if let Member::Motive(motive) = self { Some(motive) } else { None }
    }

    pub fn group(&self) -> Option<&FlatGroup<'a>> {
        if let Member::Group(group) = self { Some(group) } else { None }
    }

    pub fn name(&self) -> &'a Name {
        match self {
            Member::Motive(motive) => motive.name,
            Member::Group(group) => group.name,
        }
    }

    pub fn kind(&self) -> Kind {
        match self {
            Member::Motive(_) => Kind::Motive,
            Member::Group(_) => Kind::Group,
        }
    }

    fn keyword(&self) -> &'static str {
        match self {
            Member::Motive(_) => "motive",
            Member::Group(group) => group.rule.as_str(),
        }
    }
}

impl ValueKind<'_> {
    pub fn kind(&self) -> Kind {
        match self {
            ValueKind::Trait(..) => Kind::Trait,
            ValueKind::Memory(_) => Kind::Memory,
            ValueKind::Tank(_) => Kind::Tank,
            ValueKind::ItemTank(..) => Kind::ItemTank,
            ValueKind::Window(_) => Kind::Window,
            ValueKind::Let(_) => Kind::Let,
        }
    }
}
