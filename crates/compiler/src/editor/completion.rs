//! What could be typed at the cursor.

use super::cursor::{Block, Cursor};
use super::hover::signature;
use super::{Analysis, Declared, Kind, keywords, outline};
use crate::compilation::Compilation;
use crate::diagnostic::Span;
use crate::lower::BUILTINS;
use crate::source::SourceKind;
use crate::syntax::ast::Declaration;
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
        let archetypes = top.iter().filter(|it| it.kind == Kind::Archetype);
        let archetypes: FxHashMap<&str, &Declared> =
            archetypes.map(|it| (it.name.as_str(), it)).collect();
        let lineage = lineage(program, &cursor);
        let own =
            lineage.iter().filter_map(|name| archetypes.get(name)).flat_map(|it| &it.children);
        let in_scope = own.chain(&top).filter(|it| it.name_span != word).collect();

        let mut offers = Offers { cursor: &cursor, program, in_scope, found: Vec::new() };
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
            (_, [.., owner, "."]) => self.members_of(owner),
            (_, [.., "since", "("]) => self.names(&[Kind::Event]),
            (_, [.., "doing", "("]) => self.names(&[Kind::Motive, Kind::Action]),
            (Test, [.., "share", "("]) => self.names(&[Kind::Action]),
            (_, [.., "per"]) => self.words(&["s", "min", "h", "turn"]),
            (Test, ["decide" | "finish" | "fail", "in"] | ["expect", "choice", .., "in"]) => {
                self.names(&[Kind::Group])
            }
            (_, [.., "in"]) => self.names(&[Kind::Sense]),
            (_, [.., "for"] | ["let"]) => {}
            (_, [.., "for", _]) => self.words(&["in"]),
            (Rain | See, _) => self.cell(block),
            (Top | Archetype | Sense, [_, ..]) => self.declaration(item),
            (Best | Group, [] | ["fallback"] | [.., "then"]) => {
                self.names(MEMBERS);
                self.keywords(if item.is_empty() { keywords::of(block) } else { &[] });
            }
            (Group, [.., ":"]) if !item.contains(&"=") => self.names(MEMBERS),
            (Best, ["pick"]) => self.words(&["weighted"]),
            (Best | Group, ["floor"]) => self.values(&["none"]),
            (Weights | Function, []) => {
                self.keywords(keywords::of(block));
                self.values(&[]);
            }
            (_, []) => self.keywords(keywords::of(block)),
            (Motive, ["do"]) => self.names(&[Kind::Action, Kind::Group]),
            (Motive, ["drain" | "fill"]) => self.names(&[Kind::Tank]),
            (Motive, ["drain" | "fill", _]) => self.words(&["by"]),
            (Motive, ["remember"]) => self.names(&[Kind::Memory]),
            (Motive, ["combine"]) => self.words(&["mean"]),
            (Motive, ["hold"] | ["hold", .., "or"]) => self.values(&["until"]),
            (Motive, ["assume"]) => {
                self.locals(|kind| kind == Kind::Target);
                self.names(&[Kind::Input, Kind::Tank]);
            }
            (Reaction | Test, ["emit"]) => self.names(&[Kind::Event]),
            (Reaction, ["set"]) => self.names(&[Kind::Memory, Kind::Tank, Kind::Trait]),
            (Test, _) => self.statement(item),
            (Other, _) => {}
            _ => self.values(&[]),
        }
    }

    /// A line at top level, in an archetype or in a sense, after its first word.
    fn declaration(&mut self, item: &[&str]) {
        match item {
            _ if item.contains(&"=") => self.values(&[]),
            ["archetype", _] => self.words(&["extends"]),
            ["archetype", _, "extends"] | ["archetype", .., ","] => self.names(&[Kind::Archetype]),
            ["action", .., "(" | ","] | ["fn", .., ":"] if is_in_parentheses(item) => {
                self.names(&[Kind::Sense, Kind::Enum]);
                self.words(&["number", "bool", "point"]);
            }
            [.., ":"] => {
                self.words(&["number", "bool", "point"]);
                self.names(&[Kind::Enum]);
            }
            [.., ".."] => self.names(&[Kind::Const]),
            ["valve" | "tank"] | ["tank", .., ","] => self.names(&[Kind::Tank]),
            ["trait"] => self.names(&[Kind::Trait]),
            ["window"] => self.names(&[Kind::Window]),
            ["rain"] => self.words(&["from"]),
            ["reroll"] => self.words(&["never"]),
            ["on"] => {
                self.names(&[Kind::Event]);
                self.words(&["start", "finish", "fail"]);
            }
            ["on", "start" | "finish" | "fail"] => self.names(&[Kind::Motive, Kind::Action]),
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
            ["spawn"] => self.names(&[Kind::Archetype]),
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
            ["expect", "choice"] | ["expect", "choice", .., "then"] => {
                self.names(&[Kind::Action]);
                self.words(&["nothing"][..usize::from(item.len() == 2)]);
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
            (Block::Rain, true, _) => self.names(&[Kind::Tank]),
            (Block::Rain, false, 1) => self.names(&[Kind::Event]),
            (_, true, _) => {
                self.children(Kind::Sense, frame.header.get(1).unwrap_or(&""));
                self.words(&["id"]);
            }
            _ => return self.values(&[]),
        }
        self.found.retain(|it| !self.cursor.item.contains(&it.label.as_str()));
    }

    /// After a dot: an enum's variants, an item's fields, or a point's coordinates.
    fn members_of(&mut self, owner: &str) {
        let locals = self.local_names();
        let local = locals.iter().find(|(name, ..)| name == owner);
        match local {
            Some((_, _, Some(sense))) => self.children(Kind::Sense, sense),
            _ => self.children(Kind::Enum, owner),
        }
        if self.found.is_empty() {
            self.words(&["x", "y", "z"]);
        }
    }

    fn values(&mut self, first: &[&str]) {
        self.words(first);
        self.locals(|_| true);
        self.names(VALUES);
        let enums = self.in_scope.iter().filter(|it| it.kind == Kind::Enum);
        let variants: Vec<_> = enums.flat_map(|it| &it.children).map(|it| self.offer(it)).collect();
        self.found.extend(variants);
        self.keywords(keywords::VALUES);
        let is_test = self.cursor.frame(Block::Test).is_some();
        self.keywords(if is_test { keywords::TEST_VALUES } else { &[] });
        let is_lucky = self.cursor.block() == Block::Motive;
        let builtins = BUILTINS.iter().filter(|it| match it.name {
            "share" => is_test,
            "chance" | "random" => is_lucky,
            _ => true,
        });
        self.found.extend(builtins.map(|it| Completion {
            label: it.name.into(),
            kind: Some(Kind::Function),
            detail: it.usage(),
            doc: Some(it.doc.into()),
        }));
        self.words(&["true", "false", "if", "then", "else", "not", "and", "or", "per"]);
    }

    fn locals(&mut self, is_wanted: impl Fn(Kind) -> bool) {
        for (label, kind, ty) in
            self.local_names().into_iter().filter(|(_, kind, _)| is_wanted(*kind))
        {
            self.found.push(Completion {
                label,
                kind: Some(kind),
                detail: ty.unwrap_or_default(),
                doc: None,
            });
        }
    }

    /// Each variable, parameter and `let` in sight, with the name of its sense or type.
    fn local_names(&self) -> Vec<(String, Kind, Option<String>)> {
        let cursor = self.cursor;
        let mut found = Vec::new();
        let line = [&cursor.item[..], &cursor.rest[..]].concat();
        for tokens in
            [&line].into_iter().chain(cursor.frames.iter().rev().map(|frame| &frame.header))
        {
            let variables = tokens.windows(3).filter(|it| it[1] == "in");
            found.extend(variables.map(|it| (it[0].into(), Kind::Target, Some(it[2].into()))));
            if let ["fn", _, "(", parameters @ ..] = &tokens[..] {
                let list = parameters.split(|token| *token == ")").next().unwrap_or_default();
                let parameters = list.split(|token| *token == ",").filter(|it| !it.is_empty());
                found.extend(
                    parameters.map(|it| {
                        (it[0].into(), Kind::Parameter, it.get(2).map(|ty| (*ty).into()))
                    }),
                );
            }
        }
        for frame in &cursor.frames {
            match (frame.block, &frame.header[..]) {
                (Block::Reaction, ["on", _]) => {
                    found.push(("amount".into(), Kind::Parameter, None))
                }
                (Block::Motive, ["extend", "motive", name, ..]) => {
                    let inherited = self
                        .in_scope
                        .iter()
                        .filter(|it| it.kind == Kind::Motive && it.name == *name);
                    found.extend(inherited.flat_map(|it| &it.children).map(|it| {
                        let sense = self.program.sources.text(it.span).split_whitespace().last();
                        (
                            it.name.clone(),
                            it.kind,
                            sense.filter(|_| it.kind == Kind::Target).map(Into::into),
                        )
                    }));
                }
                _ => {}
            }
            if matches!(frame.block, Block::Motive | Block::Function) {
                let lets = frame.items.iter().filter(|item| item.len() > 1 && item[0] == "let");
                found.extend(lets.map(|item| (item[1].into(), Kind::Let, None)));
            }
        }
        found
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

/// The archetype that the cursor is in, or that its test last spawned, and then its ancestors.
fn lineage<'c>(program: &'c Compilation, cursor: &Cursor<'c>) -> Vec<&'c str> {
    let lines = program.sources.iter().flat_map(|source| &source.ast.declarations);
    let parents = lines.filter_map(|line| match &line.kind {
        Declaration::Archetype(it) => Some((it.name.as_str(), &it.parents)),
        _ => None,
    });
    let mut parents: FxHashMap<_, _> = parents.collect();
    let spawns = cursor.frames.iter().filter(|it| it.block == Block::Test).flat_map(|it| &it.items);
    let spawn = spawns.rev().find(|item| item[0] == "spawn");
    let header = cursor.frame(Block::Archetype).map(|frame| &frame.header).or(spawn);

    let mut pending: Vec<&str> =
        header.and_then(|words| words.get(1)).into_iter().copied().collect();
    let mut lineage = Vec::new();
    while let Some(name) = pending.pop() {
        if let Some(parents) = parents.remove(name) {
            lineage.push(name);
            pending.extend(parents.iter().map(|parent| parent.as_str()));
        }
    }
    lineage
}

fn is_in_parentheses(item: &[&str]) -> bool {
    let count = |mark| item.iter().filter(|token| **token == mark).count();
    count("(") > count(")")
}
