//! What could be typed at the cursor.

use super::cursor::{Block, Cursor};
use super::hover::signature;
use super::scope::{self, Agents, Local};
use super::{Analysis, Declared, Kind, keywords, outline};
use crate::compilation::Compilation;
use crate::diagnostic::Span;
use crate::lower::BUILTINS;
use crate::source::SourceKind;
use crate::syntax::keywords::Keyword;
use rustc_hash::{FxHashMap, FxHashSet};

const VALUES: &[Kind] = &[
    Kind::Let,
    Kind::Tank,
    Kind::Trait,
    Kind::Memory,
    Kind::Window,
    Kind::Input,
    Kind::World,
    Kind::Const,
    Kind::Function,
    Kind::Curve,
    Kind::Enum,
];
const MEMBERS: &[Kind] = &[Kind::Motive, Kind::Group, Kind::Action];
const GROUPS: &[&str] = &["best", "first", "ratio"];

#[derive(Clone, Debug, PartialEq)]
pub struct Completion {
    pub label: String,
    /// `None` for a keyword.
    pub kind: Option<Kind>,
    /// Its declaration, or an example.
    pub detail: String,
    pub doc: Option<String>,
}

/// Gathers the offers for one place, the likeliest first.
struct Offers<'c, 't> {
    cursor: &'c Cursor<'t>,
    program: &'c Compilation,
    /// The archetype's declarations, the latest first, and then those of the top level.
    in_scope: Vec<&'c Declared>,
    agents: Agents<'c>,
    found: Vec<Completion>,
}

impl Analysis<'_> {
    /// The word that a completion replaces, and what could stand there.
    pub fn completions(&self, offset: u32) -> Option<(Span, Vec<Completion>)> {
        let program = self.program;
        let source = Some(self.source).filter(|it| it.kind == SourceKind::Behavior)?;
        let cursor = Cursor::new(&source.text, offset as usize)?;
        let word = Span::new(source.id, cursor.word.clone());

        let mut top: Vec<Declared> = program.sources.iter().flat_map(outline).collect();
        // The prelude goes last, since the program's own names win.
        top.sort_by_key(|it| it.span.file == crate::source::PRELUDE);
        // An archetype's patches have its name too.
        let mut archetypes: FxHashMap<&str, Vec<&Declared>> = FxHashMap::default();
        for declared in top.iter().filter(|it| it.kind == Kind::Archetype) {
            archetypes.entry(&declared.name).or_default().push(declared);
        }
        let agents = Agents::at(&program.sources, &cursor);
        let lineage = scope::lineage(&program.sources, &cursor, &agents);
        let layers = lineage.iter().filter_map(|name| archetypes.get(name)).flatten();
        let own = layers.flat_map(|it| &it.children).filter(|it| !it.is_cell());
        let in_scope = own.chain(&top).filter(|it| it.name_span != word).collect();

        let mut offers = Offers { cursor: &cursor, program, in_scope, agents, found: Vec::new() };
        offers.gather();
        let mut seen = FxHashSet::default();
        offers.found.retain(|it| seen.insert(it.label.clone()));
        Some((word, offers.found))
    }
}

impl Offers<'_, '_> {
    fn gather(&mut self) {
        use Block::*;
        let block = self.cursor.block();
        let item = &self.cursor.item[..];
        match (block, item) {
            (_, [.., number, "."]) if number.starts_with(|c: char| c.is_ascii_digit()) => {}
            (_, [.., sense, "(", _, ")", "."]) if self.is_sense(sense) => {
                self.members_of_sense(sense)
            }
            (_, [.., owner, "."]) => self.members_of(owner),
            (_, [.., "since", "("]) => self.names(&[Kind::Event]),
            (_, [.., "doing", "("]) => self.names(&[Kind::Motive, Kind::Action]),
            (Test, [.., "share", "("]) => self.names(&[Kind::Action]),
            (Test, [.., "share", "(", _, "in"]) => self.names(&[Kind::Group]),
            (_, [.., sense, "("]) if self.is_sense(sense) => {
                self.agents();
                self.words(&["me"]);
            }
            (_, [.., "as"]) if item.contains(&"claims") => self.roles(),
            (_, [.., "per"]) => self.words(&["s", "min", "h", "turn", "day", "gh", "gmin"]),
            (Archetype, [.., "for", _, "in"] | [.., ",", _, "in"]) if item.contains(&"motive") => {
                self.names(&[Kind::Sense, Kind::Enum])
            }
            (Motive, ["cooldown" | "retry", .., "for"]) if !is_in_parentheses(item) => {
                self.words(&["each"])
            }
            (Motive, [.., "for", "each"]) => self.locals(|kind| kind == Kind::Target),
            (Test, ["decide" | "finish" | "fail", "in"] | ["expect", "choice", .., "in"]) => {
                self.names(&[Kind::Group])
            }
            (_, [.., "in"]) => self.names(&[Kind::Sense]),
            (_, [.., "for"] | ["let"]) => {}
            (_, [.., "for", _]) => self.words(&["in"]),
            (Rain | See, _) => self.cell(block),
            (Cast, _) => self.cast_cell(),
            (Curve, []) => self.variants(),
            (Top | Archetype | Sense, [_, ..]) => self.declaration(item),
            (Best | Group, [] | ["fallback"] | [.., "then" | "before"]) => {
                self.names(MEMBERS);
                self.keywords(if item.is_empty() { keywords::of(block) } else { &[] });
            }
            (Group, [.., ":"]) if !item.contains(&"=") => self.names(MEMBERS),
            (Best, ["pick"]) => self.words(&["weighted"]),
            (Best | Group, ["floor"]) => self.values(&["none"]),
            (Best | Group, [member]) if self.is_extension() && !is_keyword(block, member) => {
                self.words(&["before"])
            }
            (Weights | Function, []) => {
                self.keywords(keywords::of(block));
                self.values(&[]);
            }
            (_, []) => self.keywords(keywords::of(block)),
            (Motive, ["do"]) => self.names(&[Kind::Action, Kind::Group]),
            (Motive, ["stage"]) => self.names(&[Kind::Action]),
            (Motive | Stage, ["drain" | "fill"]) => {
                self.names(&[Kind::Tank]);
                self.holders_of_levels();
            }
            (Motive | Stage, ["drain" | "fill", _] | ["drain" | "fill", _, ".", _]) => {
                self.words(&["by"])
            }
            (Motive | Stage, ["claim"] | ["claim", _, "as"]) => self.roles(),
            (Motive | Stage, ["claim", .., "up"]) => self.words(&["to"]),
            (Motive | Stage, ["claim", _]) => self.words(&["as", "up to"]),
            (Motive | Stage, ["claim", _, "as", _]) => self.words(&["up to"]),
            (Motive, ["remember"]) => self.names(&[Kind::Memory]),
            (Motive, ["combine"]) => self.words(&["mean"]),
            (Motive, ["hold"] | ["hold", .., "or"]) => self.values(&["until"]),
            (Motive, ["assume"]) => {
                self.locals(|kind| kind == Kind::Target);
                self.names(&[Kind::Input, Kind::Tank]);
            }
            (Reaction | Stage | Test, ["emit"]) => self.names(&[Kind::Event]),
            (Reaction | Stage | Test, ["emit", .., "by" | "to"]) if item.len() > 2 => {
                self.agents();
                self.values(&[]);
            }
            (Reaction | Stage | Test, ["emit", _]) => self.values(&["by", "to"]),
            (Reaction | Stage, ["set"]) => {
                self.names(&[Kind::Memory, Kind::Tank, Kind::Trait]);
                self.holders_of_levels();
            }
            (Test, _) => self.statement(item),
            (Other, _) => {}
            _ => self.values(&[]),
        }
    }

    /// A line at top level, in an archetype or in a sense, after its first word.
    fn declaration(&mut self, item: &[&str]) {
        match item {
            _ if item.contains(&"=") => self.values(&[]),
            ["archetype", _] | ["cast"] => self.words(&["extends"]),
            ["archetype", _, "extends"]
            | ["archetype" | "cast", .., ","]
            | ["cast", "extends"]
            | ["extend", "archetype"] => self.names(&[Kind::Archetype]),
            ["cast", "extends", ..] => self.words(&["from"]),
            ["extend"] if self.cursor.block() == Block::Top => self.words(&["archetype"]),
            ["day"] => self.words(&["lasts"]),
            ["day", "lasts", ..] => self.names(&[Kind::Const]),
            ["renamed", _] | ["renamed", _, ".", _] => self.words(&["to"]),
            ["renamed", .., "to"] => self.stored_names(),
            ["test", _] => self.words(&["over"]),
            ["test", _, "over", _] => self.words(&["seeds"]),
            ["event", .., "("] => self.names(&[Kind::Sense]),
            ["memory", _, ":"] => {
                self.words(&["number", "bool", "point"]);
                self.names(&[Kind::Enum, Kind::Sense]);
            }
            ["action", .., "(" | ","] | ["fn", .., ":"] if is_in_parentheses(item) => {
                self.names(&[Kind::Sense, Kind::Enum]);
                self.words(&["number", "bool", "point"]);
            }
            [.., ":"] => {
                self.words(&["number", "bool", "point"]);
                self.names(&[Kind::Enum]);
            }
            [.., ".."] => self.names(&[Kind::Const]),
            ["valve" | "tank"] | ["tank", .., ","] => self.names(&[Kind::Tank, Kind::ItemTank]),
            ["tank", _] => self.words(&["for"]),
            ["trait"] => self.names(&[Kind::Trait]),
            ["window"] => self.names(&[Kind::Window]),
            ["rain"] => self.words(&["from"]),
            ["reroll"] => self.words(&["never"]),
            ["on"] => {
                self.names(&[Kind::Event]);
                self.words(&["start", "finish", "fail", "stop"]);
            }
            ["on", "start" | "finish" | "fail" | "stop"] => {
                self.names(&[Kind::Motive, Kind::Action])
            }
            ["override" | "extend"] => self.words(&[&["motive"], GROUPS].concat()),
            [.., "decide"] => self.words(GROUPS),
            ["override" | "extend", "motive"] => self.names(&[Kind::Motive]),
            ["override" | "extend", .., "best" | "first" | "ratio"] | ["ratio"] => {
                self.names(&[Kind::Group])
            }
            ["motive"] => self.names(&[Kind::Action]),
            [.., "motive", _] => self.words(&["for"]),
            _ => {}
        }
    }

    fn statement(&mut self, item: &[&str]) {
        match item {
            ["spawn", count] if count.starts_with(|c: char| c.is_ascii_digit()) => {
                self.names(&[Kind::Archetype])
            }
            ["spawn"] => self.names(&[Kind::Archetype]),
            ["spawn", .., "as"] => {}
            ["spawn", ..] => self.words(&["as"]),
            ["with" | "despawn"] | ["with", .., ","] => self.agents(),
            ["play"] => self.names(&[Kind::Scene]),
            ["on"] => self.words(&["doing"]),
            ["on", "doing"] => self.names(&[Kind::Action]),
            ["on", "doing", _] | ["on", "doing", _, "(", .., ")"] => self.words(&["after"]),
            ["expect", .., "on"] => self.words(&["average"]),
            ["expect", .., "in", _, "of"] => self.words(&["cases"]),
            ["expect", .., "in", share] if share.ends_with('%') => self.words(&["of cases"]),
            ["see"] => self.names(&[Kind::Sense]),
            ["set"] => {
                self.names(&[Kind::Input, Kind::Tank, Kind::Trait, Kind::Memory, Kind::World]);
                self.keywords(keywords::VALUES);
            }
            ["decide" | "fail"] => self.words(&["in"]),
            ["finish"] => {
                self.words(&["in"]);
                self.names(&[Kind::Action]);
            }
            ["finish", _] => self.words(&["after"]),
            ["expect"] => self.values(&["choice"]),
            ["expect", "choice"] | ["expect", "choice", .., "then" | "not"] => {
                self.names(&[Kind::Action]);
                self.words(if item.len() == 2 { &["nothing", "not"] } else { &[] });
            }
            ["expect", "choice", .., "(" | ","] => {
                self.agents();
                self.values(&[]);
            }
            ["expect", "choice", ..] if !is_in_parentheses(item) => self.words(&["then", "in"]),
            ["run", _] | ["run", _, "every", _] => self.words(&["every", "until"]),
            _ => self.values(&[]),
        }
    }

    fn cell(&mut self, block: Block) {
        let Some(frame) = self.cursor.frames.last() else { return };
        let column = self.cursor.item.iter().filter(|token| **token == "|").count();
        match (block, frame.items.is_empty(), column) {
            (_, _, 0) => {}
            (Block::Rain, true, 1) => self.words(&["event"]),
            (Block::Rain, true, _) => self.names(&[Kind::Tank, Kind::ItemTank]),
            (Block::Rain, false, 1) => self.names(&[Kind::Event]),
            (_, true, _) => {
                self.children(Kind::Sense, frame.header.get(1).unwrap_or(&""));
                self.words(&["id"]);
            }
            _ => {
                self.agents();
                return self.values(&[]);
            }
        }
        self.found.retain(|it| !self.cursor.item.contains(&it.label.as_str()));
    }

    /// A heading of a cast, or what its column takes.
    fn cast_cell(&mut self) {
        let Some(frame) = self.cursor.frames.last() else { return };
        let item = &self.cursor.item;
        let column = item.iter().filter(|token| **token == "|").count();
        let headings = frame.items.first();
        let heading = headings.and_then(|row| row.split(|token| *token == "|").nth(column));
        match (column, heading) {
            (0 | 1, _) => {}
            (_, Some(["extends"])) => self.names(&[Kind::Archetype]),
            (_, Some(_)) => {
                self.variants();
                self.names(&[Kind::Const]);
                self.words(&["true", "false"]);
            }
            (_, None) => {
                self.names(&[Kind::Tank, Kind::ItemTank]);
                self.found.iter_mut().for_each(|it| it.label.insert_str(0, "valve "));
                self.names(&[Kind::Trait, Kind::Group]);
                self.found
                    .retain(|it| it.kind != Some(Kind::Group) || it.detail.contains("ratio "));
                self.found.sort_by_key(|it| it.kind != Some(Kind::Trait));
                self.words(&["extends"]);
                self.found.retain(|it| !item.contains(&it.label.as_str()));
            }
        }
    }

    /// After a dot: an enum's variants, an item's fields and tanks, or a point's coordinates.
    fn members_of(&mut self, owner: &str) {
        let local = self.local_names().into_iter().find(|it| it.name == owner);
        let named = self.in_scope.iter().filter(|it| it.name == owner);
        let mut holders = named.filter(|it| matches!(it.kind, Kind::Memory | Kind::Let));
        let declared = || scope::sense_of(&self.program.sources, holders.next()?);
        match local.map_or_else(declared, |it| it.ty) {
            Some(sense) => self.members_of_sense(&sense),
            None if self.cursor.item.first() == Some(&"renamed") && self.is_sense(owner) => {
                self.children(Kind::Sense, owner)
            }
            None => self.children(Kind::Enum, owner),
        }
        if self.found.is_empty() {
            self.words(&["x", "y", "z"]);
        }
    }

    fn members_of_sense(&mut self, sense: &str) {
        // A field can't be written.
        let is_written = matches!(self.cursor.item[..], ["fill" | "drain", _, "."] if self.cursor.block() != Block::Tank)
            || (self.cursor.item.first() == Some(&"set") && !self.cursor.item.contains(&"="));
        if !is_written {
            self.children(Kind::Sense, sense);
        }
        let offers: Vec<_> = self.item_tanks(sense).map(|it| self.offer(it)).collect();
        self.found.extend(offers);
    }

    fn item_tanks(&self, sense: &str) -> impl Iterator<Item = &Declared> {
        self.in_scope.iter().copied().filter(move |it| {
            it.kind == Kind::ItemTank
                && scope::sense_of(&self.program.sources, it).as_deref() == Some(sense)
        })
    }

    /// The variables whose items have a tank.
    fn holders_of_levels(&mut self) {
        let mut locals = self.local_names();
        locals.retain(|it| it.ty.as_ref().is_some_and(|ty| self.item_tanks(ty).next().is_some()));
        self.found.extend(locals.into_iter().map(offer_local));
    }

    fn is_sense(&self, name: &str) -> bool {
        let named = || self.in_scope.iter().filter(|it| it.name == name);
        named().any(|it| it.kind == Kind::Sense) && !named().any(|it| it.kind == Kind::Function)
    }

    fn is_extension(&self) -> bool {
        self.cursor.frames.last().is_some_and(|frame| frame.header.first() == Some(&"extend"))
    }

    /// What can be claimed, or stand after `as`.
    fn roles(&mut self) {
        self.locals(|kind| kind == Kind::Target);
        self.variants();
    }

    fn variants(&mut self) {
        let enums = self.in_scope.iter().filter(|it| it.kind == Kind::Enum);
        let variants: Vec<_> = enums.flat_map(|it| &it.children).map(|it| self.offer(it)).collect();
        self.found.extend(variants);
    }

    fn agents(&mut self) {
        self.found.extend(self.agents.named.iter().map(|(name, archetype)| Completion {
            label: (*name).into(),
            kind: Some(Kind::Agent),
            detail: (*archetype).into(),
            doc: None,
        }));
    }

    /// What a `renamed` line can lead to.
    fn stored_names(&mut self) {
        let archetypes = self.in_scope.iter().filter(|it| it.kind == Kind::Archetype);
        let all = archetypes.flat_map(|it| &it.children).chain(self.in_scope.iter().copied());
        let stored = all.filter(|it| super::links::is_stored(it.kind) && !it.is_cell());
        let offers: Vec<_> = stored.map(|it| self.offer(it)).collect();
        self.found.extend(offers);
    }

    fn values(&mut self, first: &[&str]) {
        self.words(first);
        self.locals(|_| true);
        self.names(VALUES);
        self.variants();
        self.names(&[Kind::Sense]);
        self.keywords(keywords::VALUES);
        self.keywords(&keywords::ITEM_VALUES[..1]);
        let is_test = self.cursor.frame(Block::Test).is_some();
        self.keywords(if is_test { keywords::TEST_VALUES } else { &[] });
        let is_lucky = matches!(self.cursor.block(), Block::Motive | Block::Stage);
        let is_trait = self.cursor.item.first() == Some(&"trait");
        let builtins = BUILTINS.iter().filter(|it| match it.name {
            "share" => is_test,
            "chance" => is_lucky || is_trait,
            "random" => is_lucky,
            _ => true,
        });
        self.found.extend(builtins.map(|it| Completion {
            label: it.name.into(),
            kind: Some(Kind::Function),
            detail: it.usage(),
            doc: Some(it.doc.into()),
        }));
        self.keywords(keywords::PICKERS);
        self.words(&["true", "false", "if", "then", "else", "not", "and", "or", "per"]);
    }

    fn locals(&mut self, is_wanted: impl Fn(Kind) -> bool) {
        let wanted = self.local_names().into_iter().filter(|it| is_wanted(it.kind));
        self.found.extend(wanted.map(offer_local));
    }

    fn local_names(&self) -> Vec<Local> {
        scope::locals(&self.program.sources, self.cursor, &self.in_scope)
    }

    fn names(&mut self, kinds: &[Kind]) {
        let of_kind = |kind| self.in_scope.iter().filter(move |it| it.kind == kind);
        let offers: Vec<_> =
            kinds.iter().copied().flat_map(of_kind).map(|it| self.offer(it)).collect();
        self.found.extend(offers);
    }

    fn children(&mut self, kind: Kind, name: &str) {
        let parent = self.in_scope.iter().find(|it| it.kind == kind && it.name == name);
        let offers: Vec<_> =
            parent.iter().flat_map(|it| &it.children).map(|it| self.offer(it)).collect();
        self.found.extend(offers);
    }

    fn offer(&self, declared: &Declared) -> Completion {
        let label = declared.name.clone();
        let detail = signature(&self.program.sources, declared);
        Completion { label, kind: Some(declared.kind), detail, doc: declared.doc.clone() }
    }

    fn keywords(&mut self, keywords: &[Keyword]) {
        let offer = |it: &Keyword| Completion {
            label: it.word.into(),
            kind: None,
            detail: it.example.into(),
            doc: Some(it.doc.into()),
        };
        self.found.extend(keywords.iter().map(offer));
    }

    fn words(&mut self, words: &[&str]) {
        let offer = |word: &&str| Completion {
            label: (*word).into(),
            kind: None,
            detail: String::new(),
            doc: None,
        };
        self.found.extend(words.iter().map(offer));
    }
}

fn offer_local(Local { name, kind, ty }: Local) -> Completion {
    Completion { label: name, kind: Some(kind), detail: ty.unwrap_or_default(), doc: None }
}

fn is_keyword(block: Block, word: &str) -> bool {
    keywords::of(block).iter().any(|it| it.word == word)
}

fn is_in_parentheses(item: &[&str]) -> bool {
    let count = |mark| item.iter().filter(|token| **token == mark).count();
    count("(") > count(")")
}
