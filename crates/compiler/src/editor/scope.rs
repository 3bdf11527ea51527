//! What is in sight at the cursor, beyond the top level: archetypes, agents and variables.

use super::cursor::{Block, Cursor};
use super::links::top_level;
use super::{Declared, Kind};
use crate::source::Sources;
use crate::syntax::ast::{Declaration, Line, Name, Statement};
use rustc_hash::{FxHashMap, FxHashSet};

/// A variable, parameter or `let`.
pub struct Local {
    pub name: String,
    pub kind: Kind,
    /// The name of its sense or type.
    pub ty: Option<String>,
}

/// The agents that a test has spawned above the cursor.
#[derive(Default)]
pub struct Agents<'c> {
    /// Each name with its archetype.
    pub named: Vec<(&'c str, &'c str)>,
    /// The archetype of the agent in hand.
    in_hand: Option<&'c str>,
    played: FxHashSet<&'c str>,
}

impl<'c> Agents<'c> {
    pub fn at(sources: &'c Sources, cursor: &Cursor<'c>) -> Agents<'c> {
        let mut agents = Agents::default();
        for frame in cursor.frames.iter().filter(|it| it.block == Block::Test) {
            for words in [&frame.header].into_iter().chain(&frame.items) {
                match words[..] {
                    ["spawn", .., archetype, "as", name] => agents.spawn(archetype, Some(name)),
                    ["spawn", .., archetype] => agents.spawn(archetype, None),
                    ["with", name, ..] => agents.take(name),
                    ["play", scene] => agents.play(sources, scene),
                    _ => {}
                }
            }
        }
        agents
    }

    fn spawn(&mut self, archetype: &'c str, name: Option<&'c str>) {
        self.in_hand = Some(archetype);
        self.named.extend(name.map(|name| (name, archetype)));
    }

    fn take(&mut self, name: &str) {
        let named = self.named.iter().find(|(known, _)| *known == name);
        self.in_hand = named.map(|(_, archetype)| *archetype).or(self.in_hand);
    }

    /// Each scene counts once, so a circle of them ends.
    fn play(&mut self, sources: &'c Sources, scene: &'c str) {
        let statements = |name: &str| {
            let found = top_level(sources).find_map(|line| match &line.kind {
                Declaration::Scene(it) if it.name.text == name => Some(&it.statements),
                _ => None,
            });
            found.into_iter().flatten().rev()
        };
        self.played.insert(scene);
        let mut pending: Vec<&Line<Statement>> = statements(scene).collect();
        while let Some(line) = pending.pop() {
            match &line.kind {
                Statement::Spawn(it) => {
                    self.spawn(it.archetype.as_str(), it.name.as_ref().map(Name::as_str))
                }
                Statement::With(name) => self.take(name.as_str()),
                Statement::Play(name) if self.played.insert(name.as_str()) => {
                    pending.extend(statements(name.as_str()))
                }
                _ => {}
            }
        }
    }
}

/// The archetype that the cursor is in, or that its test has in hand, and then its ancestors.
pub fn lineage<'c>(sources: &'c Sources, cursor: &Cursor<'c>, agents: &Agents<'c>) -> Vec<&'c str> {
    let parents = top_level(sources).filter_map(|line| match &line.kind {
        Declaration::Archetype(it) => Some((it.name.as_str(), &it.parents)),
        _ => None,
    });
    let mut parents: FxHashMap<_, _> = parents.collect();
    let mut pending = match cursor.frames.get(1).map(|frame| &frame.header[..]) {
        Some(["archetype", name, ..] | ["extend", "archetype", name]) => vec![*name],
        Some(["cast", "extends", names @ ..]) => names.to_vec(),
        _ => agents.in_hand.into_iter().collect(),
    };
    let mut lineage = Vec::new();
    while let Some(name) = pending.pop() {
        if let Some(parents) = parents.remove(name) {
            lineage.push(name);
            pending.extend(parents.iter().map(|parent| parent.as_str()));
        }
    }
    lineage
}

/// The variables, parameters and `let`s in sight.
pub fn locals(sources: &Sources, cursor: &Cursor, in_scope: &[&Declared]) -> Vec<Local> {
    let local = |name: &str, kind, ty: Option<&str>| Local {
        name: name.into(),
        kind,
        ty: ty.map(Into::into),
    };
    let of_motive = |name: &str| -> Vec<Local> {
        let motives = in_scope.iter().filter(|it| it.kind == Kind::Motive && it.name == name);
        let children = motives.flat_map(|it| &it.children);
        let sense = |it: &Declared| {
            sources.text(it.span).split_whitespace().last().filter(|_| it.kind == Kind::Target)
        };
        children.map(|it| local(&it.name, it.kind, sense(it))).collect()
    };
    let mut found = Vec::new();
    let line = [&cursor.item[..], &cursor.rest[..]].concat();
    let headers = cursor.frames.iter().rev().map(|frame| &frame.header);
    for tokens in [&line].into_iter().chain(headers) {
        let is_variable = |it: &&[&str]| it[2] == "in" && matches!(it[0], "for" | "," | "(" | "to");
        let variables = tokens.windows(4).filter(is_variable);
        found.extend(variables.map(|it| local(it[1], Kind::Target, Some(it[3]))));
        let types: Vec<String> = match tokens[..] {
            ["fn", _, "(", ..] => Vec::new(),
            ["on", "doing", action, "(", ..] => parameter_types(sources, Kind::Action, action),
            ["on", _, motive, "(", ..] => {
                of_motive(motive).into_iter().filter_map(|it| it.ty).collect()
            }
            ["on", event, "(", ..] => parameter_types(sources, Kind::Event, event),
            _ => continue,
        };
        let list = tokens.split(|token| matches!(*token, "(" | ")")).nth(1).unwrap_or_default();
        let parameters = list.split(|token| *token == ",").filter(|it| !it.is_empty());
        found.extend(parameters.enumerate().map(|(index, it)| {
            let ty = it.get(2).copied().or(types.get(index).map(String::as_str));
            local(it[0], Kind::Parameter, ty)
        }));
    }
    for frame in &cursor.frames {
        match (frame.block, &frame.header[..]) {
            (Block::Reaction, ["on", _] | ["on", _, "(", ..]) => {
                found.push(local("amount", Kind::Parameter, None))
            }
            (Block::Motive, ["extend", "motive", name, ..]) => found.extend(of_motive(name)),
            _ => {}
        }
        if matches!(frame.block, Block::Motive | Block::Function) {
            let lets = frame.items.iter().filter(|item| item.len() > 1 && item[0] == "let");
            found.extend(lets.map(|item| local(item[1], Kind::Let, picked_sense(item))));
        }
    }
    found
}

/// The sense of the item that a memory or `let` holds, if its declaration shows one.
pub fn sense_of(sources: &Sources, declared: &Declared) -> Option<String> {
    let text = sources.text(declared.span);
    let tokens = crate::syntax::lex::lex(text).tokens;
    let words: Vec<&str> = tokens.iter().map(|token| &text[token.range()]).collect();
    let sense = match words[..] {
        ["memory", _, ":", sense, ..] => Some(sense),
        ["let", ..] => picked_sense(&words),
        ["tank", ..] => words.windows(2).find(|it| it[0] == "in").map(|it| it[1]),
        _ => None,
    };
    sense.map(Into::into)
}

fn picked_sense<'t>(binding: &[&'t str]) -> Option<&'t str> {
    match binding {
        [_, _, "=", "argmax" | "argmin", rest @ ..] => {
            rest.windows(2).find(|it| it[0] == "in").map(|it| it[1])
        }
        [_, _, "=", sense, "(", ..] => Some(sense),
        _ => None,
    }
}

/// What an action takes, or the sense of an event's source.
pub fn parameter_types(sources: &Sources, kind: Kind, name: &str) -> Vec<String> {
    let types = top_level(sources).find_map(|line| match (&line.kind, kind) {
        (Declaration::Actions(all), Kind::Action) => {
            let action = all.iter().find(|it| it.name.text == name)?;
            Some(action.parameters.iter().map(|ty| sources.one_line(ty.span)).collect())
        }
        (Declaration::Events(all), Kind::Event) => {
            let event = all.iter().find(|it| it.name.text == name)?;
            Some(event.source.iter().map(|sense| sense.text.clone()).collect())
        }
        _ => None,
    });
    types.unwrap_or_default()
}
