//! Tables of names, and what to say when a name is missing or is the wrong kind of thing.

use super::Lowering;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::kind::{Gaps, Kind, Set};
use crate::resolution::Reference;
use crate::suggest::did_you_mean;
use crate::syntax::ast::Name;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;
use temperament_runtime::ir::{NodeId, Type};

/// The names of the top level, or of one archetype.
#[derive(Default)]
pub struct Names<'a> {
    pub symbols: FxHashMap<(Set, &'a str), Symbol>,
    pub gaps: Gaps<'a>,
    /// Whether a group, or a line of one, could not be read.
    pub has_lost_members: bool,
    /// The names that its groups list.
    pub listed: FxHashSet<&'a str>,
    /// The actions that stand for motives in the body, but not here.
    pub unlisted: FxHashSet<&'a str>,
    /// The archetype's index and name.
    pub owner: Option<(u32, &'a Name)>,
    /// How many plain tanks it has.
    pub tanks: u32,
    /// Those of a shared body, which `symbols` only amends.
    body: Option<Rc<Names<'a>>>,
}

#[derive(Clone, Copy)]
pub struct Symbol {
    /// The name in its declaration.
    pub span: Span,
    pub kind: Kind,
    pub meaning: Meaning,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    /// A row of the IR's table for this kind.
    Index(u32),
    /// The same, for an input, world value, trait, memory or tank. An item tank has its items' type.
    Slot(u32, Type),
    /// A constant, window or `let`.
    Node(NodeId),
    /// Not lowered yet, or never to be, because of an error in it.
    Pending,
    /// Declared twice, so that nobody knows which was meant.
    Disputed,
}

/// What a place in the source calls for.
pub struct Wanted {
    pub noun: &'static str,
    pub kinds: &'static [Kind],
    /// How to declare one, with `{}` for its name.
    pub declare: &'static str,
}

const fn wanted(noun: &'static str, kinds: &'static [Kind], declare: &'static str) -> Wanted {
    Wanted { noun, kinds, declare }
}

pub const TYPE: Wanted = wanted("type", &[Kind::Enum, Kind::Sense], "enum {} { … }");
pub const SENSE: Wanted = wanted("sense", &[Kind::Sense], "sense {} { … }");
pub const EVENT: Wanted = wanted("event", &[Kind::Event], "event {}");
pub const ACTION: Wanted = wanted("action", &[Kind::Action], "action {}");
pub const ARCHETYPE: Wanted = wanted("archetype", &[Kind::Archetype], "archetype {} { … }");
pub const FUNCTION: Wanted = wanted("function", &[Kind::Function, Kind::Curve], "fn {}(x) = …");
pub const TANK: Wanted = wanted("tank", &[Kind::Tank], "tank {}");
pub const ANY_TANK: Wanted = wanted("tank", &[Kind::Tank, Kind::ItemTank], "tank {}");
pub const ITEM_TANK: Wanted = wanted("tank for each item", &[Kind::ItemTank], "tank {} for x in …");
pub const TARGETS: Wanted = wanted("sense or enum", &[Kind::Sense, Kind::Enum], "sense {} { … }");
pub const SCENE: Wanted = wanted("scene", &[Kind::Scene], "scene {} { … }");
pub const MEMORY: Wanted = wanted("memory", &[Kind::Memory], "memory {}");
pub const MOTIVE: Wanted = wanted("motive", &[Kind::Motive], "motive {} { … }");
pub const ENTRY: Wanted = wanted("entry", &[Kind::Group], "decide best {} { … }");
pub const ACTION_OR_GROUP: Wanted =
    wanted("action or group", &[Kind::Action, Kind::Group], "action {}");
pub const MEMBER: Wanted =
    wanted("motive, group or action", &[Kind::Motive, Kind::Group, Kind::Action], "action {}");
pub const ASSUMED: Wanted = wanted("input or tank", &[Kind::Input, Kind::Tank], "input {}");
pub const WRITTEN: Wanted =
    wanted("memory, tank or trait", &[Kind::Memory, Kind::Tank, Kind::Trait], "memory {}");
pub const SET: Wanted = wanted(
    "input, world value, trait, tank or memory",
    &[Kind::Input, Kind::World, Kind::Trait, Kind::Tank, Kind::Memory],
    "input {}",
);
pub const CONSTANT: Wanted = wanted(VALUE.noun, &[Kind::Const], "const {} = …");
pub const VALUE: Wanted = wanted(
    "value",
    &[
        Kind::Input,
        Kind::World,
        Kind::Const,
        Kind::Trait,
        Kind::Tank,
        Kind::Memory,
        Kind::Window,
        Kind::Let,
    ],
    "input {}",
);

impl<'a> Names<'a> {
    pub fn over(body: Rc<Names<'a>>) -> Names<'a> {
        Names {
            symbols: FxHashMap::default(),
            gaps: body.gaps.clone(),
            has_lost_members: body.has_lost_members,
            listed: FxHashSet::default(),
            unlisted: FxHashSet::default(),
            owner: body.owner,
            tanks: body.tanks,
            body: Some(body),
        }
    }

    pub fn get(&self, set: Set, name: &'a str) -> Option<Symbol> {
        let body =
            || self.body.as_ref().filter(|_| set != Set::Member || !self.unlisted.contains(name));
        self.symbols.get(&(set, name)).copied().or_else(|| body()?.get(set, name))
    }

    /// Every name, those of the body too.
    pub fn all(&self) -> impl Iterator<Item = (&'a str, Symbol)> {
        let inherited = self.body.iter().flat_map(|body| &body.symbols);
        let inherited = inherited.filter(|(key, _)| !self.symbols.contains_key(key));
        self.symbols.iter().chain(inherited).map(|((_, name), symbol)| (*name, *symbol))
    }

    pub fn is_listed(&self, name: &str) -> bool {
        self.listed.contains(name) || self.body.as_ref().is_some_and(|it| it.listed.contains(name))
    }

    /// Makes these the names of a body, which others may be put over.
    pub fn share(&mut self) -> Rc<Names<'a>> {
        let body = self.body.clone().unwrap_or_else(|| Rc::new(std::mem::take(self)));
        *self = Names::over(body.clone());
        body
    }

    /// Gives a pending name its meaning.
    pub fn settle(&mut self, kind: Kind, name: &'a Name, meaning: Meaning) {
        if let Some(symbol) = self.symbols.get_mut(&(kind.set(), name.as_str()))
            && symbol.meaning == Meaning::Pending
        {
            symbol.kind = kind;
            symbol.meaning = meaning;
        }
    }
}

impl Symbol {
    pub fn index(self) -> Option<u32> {
        match self.meaning {
            Meaning::Index(index) | Meaning::Slot(index, _) => Some(index),
            _ => None,
        }
    }

    /// The type that an enum's or a sense's name stands for.
    pub fn as_type(self) -> Option<Type> {
        self.index().map(if self.kind == Kind::Enum { Type::Enum } else { Type::Item })
    }

    pub fn slot(self) -> Option<(u32, Type)> {
        match self.meaning {
            Meaning::Slot(index, ty) => Some((index, ty)),
            _ => None,
        }
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn lookup(&self, set: Set, name: &'a str) -> Option<Symbol> {
        self.own.get(set, name).or_else(|| self.program.get(set, name))
    }

    /// Looks for a name without reporting or recording anything.
    pub(super) fn peek(&self, name: &'a str, wanted: &Wanted) -> Option<Symbol> {
        let of_kind = |kind: &Kind| self.lookup(kind.set(), name).filter(|it| it.kind == *kind);
        wanted.kinds.iter().find_map(of_kind)
    }

    pub(super) fn find(&mut self, name: &'a Name, wanted: &Wanted) -> Option<Symbol> {
        let Some(symbol) = self.peek(name.as_str(), wanted) else {
            self.unknown(name, wanted, &[]);
            return None;
        };
        // Only an expression counts as using a tank.
        if matches!(symbol.kind, Kind::Tank | Kind::ItemTank) {
            self.mention(name.span, symbol.span, None);
        } else {
            self.refer(name.span, symbol.span, None);
        }
        Some(symbol)
    }

    pub(super) fn find_index(&mut self, name: &'a Name, wanted: &Wanted) -> Option<u32> {
        self.find(name, wanted)?.index()
    }

    /// Records that the name at `span` uses the declaration whose name is at `target`.
    pub(super) fn refer(&mut self, span: Span, target: Span, node: Option<NodeId>) {
        if self.options.lints {
            self.resolution.used.insert(target);
        }
        self.mention(span, target, node);
    }

    /// Records the same, without counting it as a use.
    pub(super) fn mention(&mut self, span: Span, target: Span, node: Option<NodeId>) {
        if self.options.references {
            let archetype = self.own.owner.map(|(index, _)| index);
            self.resolution.references.push(Reference { span, target, archetype, node });
        }
    }

    /// Records that a motive or a term relies on something else having its name.
    pub(super) fn tie(&mut self, name: Span, namesake: Span) {
        if self.options.lints {
            self.resolution.used.insert(namesake);
        }
        if self.options.references {
            self.resolution.ties.push((name, namesake));
        }
    }

    /// Whether an earlier error explains why a name is not what is wanted.
    pub(super) fn is_excused(&self, name: &'a str, wanted: &Wanted) -> bool {
        // An action stands for a motive wherever a group lists it, and either line may be lost.
        let may_be_listed =
            || self.own.has_lost_members && self.lookup(Set::Action, name).is_some();
        if wanted.noun == MOTIVE.noun && (self.is_excused(name, &ACTION) || may_be_listed()) {
            return true;
        }
        wanted.kinds.iter().map(|kind| kind.set()).any(|set| {
            let is_disputed =
                self.lookup(set, name).is_some_and(|it| it.meaning == Meaning::Disputed);
            is_disputed || self.program.gaps.hides(set, name) || self.own.gaps.hides(set, name)
        })
    }

    /// Reports that `name` is not what is wanted. `also` are names that would do, beside those in
    /// the tables.
    pub(super) fn unknown(&mut self, name: &'a Name, wanted: &Wanted, also: &[&str]) {
        self.undeclared(name, wanted, also, &wanted.declare.replace("{}", name.as_str()));
    }

    /// The same, where the use shows more of what the declaration must be.
    pub(super) fn undeclared(
        &mut self,
        name: &'a Name,
        wanted: &Wanted,
        also: &[&str],
        declaration: &str,
    ) {
        if self.report.has(name.span) || self.is_excused(name.as_str(), wanted) {
            return;
        }
        let Wanted { noun, kinds, .. } = *wanted;
        let symbols = self.own.all().chain(self.program.all());
        // An empty name costs the speller a little and matches nothing.
        let known = symbols.map(|(it, symbol)| if kinds.contains(&symbol.kind) { it } else { "" });
        let variants = self.vocabulary.variants.keys().copied().take_while(|_| noun == VALUE.noun);
        let known = also.iter().copied().chain(known).chain(variants);
        let near = self.report.speller.nearest(name.as_str(), known).map(did_you_mean);

        let same_set = kinds.iter().find_map(|kind| self.lookup(kind.set(), name.as_str()));
        let any_set = || Set::ALL.iter().find_map(|&set| self.lookup(set, name.as_str()));
        let declare = || format!("declare it with `{declaration}`");
        let error = match same_set.or_else(any_set) {
            Some(other) => {
                let article = if noun.starts_with(['a', 'e', 'i']) { "an" } else { "a" };
                let message =
                    format!("`{name}` is {}, not {article} {noun}", other.kind.with_article());
                let help =
                    how_to_use(name, other.kind, wanted).or(near).unwrap_or_else(
                        || match same_set {
                            Some(_) => format!("name {article} {noun} here"),
                            None => declare(),
                        },
                    );
                let error = Diagnostic::error(Code::WrongKind, name.span, message).with_help(help);
                error.with_label(other.span, "declared here")
            }
            None => {
                let is_own = |kind: &Kind| {
                    matches!(
                        kind,
                        Kind::Tank | Kind::ItemTank | Kind::Memory | Kind::Motive | Kind::Group
                    )
                };
                let (message, help) = match self.own.owner {
                    Some((_, owner)) if kinds.iter().any(is_own) => {
                        let help = match self.vocabulary.declarers(self.loaded).get(name.as_str()) {
                            Some(other) if noun == VALUE.noun => format!(
                                "`{other}` has one, but an archetype reads only its own and its \
                                 ancestors': declare it in `{owner}` too"
                            ),
                            _ => declare(),
                        };
                        (format!("`{owner}` has no {noun} named `{name}`"), help)
                    }
                    None if self.testing.is_some() && kinds.iter().any(is_own) => {
                        self.lacks_spawn |= near.is_none();
                        (
                            format!("there is no {noun} named `{name}` before the first `spawn`"),
                            "if it belongs to an archetype, `spawn` one first".into(),
                        )
                    }
                    _ => (format!("there is no {noun} named `{name}`"), declare()),
                };
                Diagnostic::error(Code::UnknownName, name.span, message)
                    .with_help(near.unwrap_or(help))
            }
        };
        self.report.add(error);
    }

    /// Reports a declaration whose name is already that of something further out.
    pub(super) fn shadows(&mut self, name: &Name, other: Symbol) {
        let message = format!("`{name}` is already the name of {}", other.kind.with_article());
        let error = Diagnostic::error(Code::ShadowedName, name.span, message);
        self.report
            .add(error.with_label(other.span, "declared here").with_help("rename one of them"));
    }
}

/// For one who wants a value, or wants to write one.
fn how_to_use(name: &Name, found: Kind, wanted: &Wanted) -> Option<String> {
    let is_value = wanted.noun == VALUE.noun;
    Some(match found {
        Kind::ItemTank if wanted.noun == ASSUMED.noun => {
            "a level for each item can't be assumed: assume an input, or a field of the item".into()
        }
        Kind::ItemTank if is_value || wanted.kinds.contains(&Kind::Tank) => {
            format!("say whose level, as in `p.{name}`, where `p` is an item")
        }
        Kind::Tank if wanted.noun == ITEM_TANK.noun => {
            format!("drop the item and its dot, or declare `tank {name} for x in …`")
        }
        Kind::Group if wanted.noun == ACTION.noun => {
            "name one of the actions that it chooses among".into()
        }
        Kind::Event if is_value => format!(
            "for the time since it happened, write `since({name})`, as in `since({name}) < 5s`"
        ),
        Kind::Motive if is_value => format!("to ask whether it is current, write `doing({name})`"),
        Kind::Sense if is_value => format!("go through its items, as in `count(x in {name})`"),
        Kind::Enum if is_value => format!("name one of its variants, as in `{name}.…`"),
        Kind::Function | Kind::Curve if is_value => format!("call it: `{name}(…)`"),
        Kind::Action if wanted.noun == MOTIVE.noun => {
            format!("list `{name}` in a group, or declare `motive {name} {{ … }}`")
        }
        Kind::Motive if wanted.noun == ACTION_OR_GROUP.noun => {
            format!("declare `action {name}`, or put the motive in a group and `do` that")
        }
        Kind::Input | Kind::World if wanted.noun == WRITTEN.noun || wanted.noun == MEMORY.noun => {
            "only the game sets it; for a value that the file writes, declare a `memory`".into()
        }
        _ if wanted.noun == FUNCTION.noun && VALUE.kinds.contains(&found) => {
            format!("write `{name}` without the parentheses")
        }
        _ => return None,
    })
}
