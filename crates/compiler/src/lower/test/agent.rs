//! The agents that a test names, and which of them is in hand.

use super::scene::{Step, all_steps};
use super::{Spawned, TestScopes};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::kind::{Kind, Set};
use crate::lower::Lowering;
use crate::lower::names::{ARCHETYPE, Meaning, Symbol};
use crate::script::Command;
use crate::suggest::did_you_mean;
use crate::syntax::ast::{ExprKind, Name, Spawn, Statement};

const MAX_SPAWNED: u32 = 1_000_000;

/// One agent, or several that are named together.
#[derive(Clone, Copy)]
pub struct Agent<'a> {
    name: &'a Name,
    archetype: Option<u32>,
    is_several: bool,
    life: Life,
}

#[derive(Clone, Copy, PartialEq)]
enum Life {
    Awaited,
    Spawned,
    Despawned(Span),
}

/// What is known of the agent in hand.
pub struct Hand<'a> {
    pub spawned: Spawned,
    name: Option<&'a str>,
    /// The agents that the open `with` blocks return to.
    returns: Vec<&'a str>,
    /// Whether a line was lost that may have named an agent.
    has_gaps: bool,
}

impl Hand<'_> {
    pub fn of(spawned: Spawned) -> Self {
        Hand { spawned, name: None, returns: Vec::new(), has_gaps: false }
    }

    pub fn lose(&mut self) {
        self.spawned.clear();
        self.name = None;
        self.has_gaps = true;
    }
}

fn key_world(name: &Name) -> String {
    format!("#key({name})")
}

impl<'a> Lowering<'a> {
    /// Notes every archetype that a test spawns, and every name that it gives.
    pub(super) fn declare_agents(&mut self, scopes: &mut TestScopes<'a>, steps: &[Step<'a>]) {
        let spawns = all_steps(steps).filter_map(|step| match &step.line.kind {
            Statement::Spawn(spawn) => Some((spawn, step.played_by)),
            _ => None,
        });
        let spawns: Vec<_> = spawns.collect();
        scopes.cast = spawns.iter().filter_map(|(spawn, _)| self.archetype_of(spawn)).collect();
        scopes.cast.sort_unstable();
        scopes.cast.dedup();
        for (spawn, played_by) in spawns {
            let Some(name) = &spawn.name else { continue };
            self.refuse_taken_name(scopes, name);
            let ast = self.context(name.span).ast;
            let is_several = spawn
                .count
                .is_some_and(|id| !matches!(ast[id].kind, ExprKind::Number(it) if it.value == 1.0));
            let agent = Agent {
                name,
                archetype: self.archetype_of(spawn),
                is_several,
                life: Life::Awaited,
            };
            match (self.agent(name), played_by) {
                (Some(first), Some(play)) if first.name.span == name.span => {
                    let message = format!("this spawns `{name}` a second time");
                    let error = Diagnostic::error(Code::DuplicateName, play, message)
                        .with_label(name.span, "named here");
                    self.report.add(
                        error.with_help("play the scene once, or move that `spawn` out of it"),
                    );
                }
                (Some(first), _) => self.report.duplicate_name(name, first.name.span),
                (None, _) => self
                    .testing
                    .iter_mut()
                    .for_each(|it| _ = it.agents.insert(name.as_str(), agent)),
            }
        }
    }

    fn archetype_of(&self, spawn: &'a Spawn) -> Option<u32> {
        self.peek(spawn.archetype.as_str(), &ARCHETYPE)?.index()
    }

    fn refuse_taken_name(&mut self, scopes: &TestScopes<'a>, name: &'a Name) {
        let archetypes = scopes.cast.iter().filter_map(|it| scopes.names.get(it));
        let value =
            archetypes.chain([&self.program]).find_map(|it| it.get(Set::Value, name.as_str()));
        let variant = self.vocabulary.variants.get(name.as_str()).and_then(|it| it.first());
        let variant = variant.map(|&(.., span)| Symbol {
            span,
            kind: Kind::Variant,
            meaning: Meaning::Pending,
        });
        if let Some(other) = value.or(variant) {
            self.shadows(name, other);
        }
    }

    fn agent(&self, name: &Name) -> Option<Agent<'a>> {
        self.testing.as_ref()?.agents.get(name.as_str()).copied()
    }

    pub(in crate::lower) fn is_agent(&self, name: &Name) -> bool {
        self.testing
            .as_ref()
            .is_some_and(|it| it.agents.contains_key(name.as_str()) && it.variable(name).is_none())
    }

    pub(in crate::lower) fn may_be_lost_agent(&self, name: &Name) -> bool {
        let mut lines = self.testing.iter().flat_map(|it| &it.lost).take(100);
        lines.any(|line| self.sources.text(*line).split_whitespace().any(|it| it == name.text))
    }

    fn set_life(&mut self, name: &Name, life: Life) -> Option<()> {
        self.testing.as_mut()?.agents.get_mut(name.as_str())?.life = life;
        Some(())
    }

    /// The hidden world value that has a named agent's key.
    pub(in crate::lower) fn key_of(&mut self, name: &'a Name) -> Option<u32> {
        let agent = self.find_agent(name)?;
        self.only_one(
            agent,
            name,
            "give the one that is meant a `spawn` line and a name of its own".into(),
        )?;
        self.hidden_world(&key_world(name))
    }

    fn find_agent(&mut self, name: &'a Name) -> Option<Agent<'a>> {
        let testing = self.testing.as_ref()?;
        let is_deferred = testing.is_deferred;
        let Some(agent) = self.agent(name) else {
            let near = self.report.speller.nearest(name.as_str(), testing.agents.keys().copied());
            let help = near.map_or(format!("name one with `spawn … as {name}`"), did_you_mean);
            let message = format!("this test has no agent named `{name}`");
            return self
                .report
                .fail(Diagnostic::error(Code::UnknownName, name.span, message).with_help(help));
        };
        self.refer(name.span, agent.name.span, None);
        if agent.life == Life::Awaited && !is_deferred {
            let message = format!("`{name}` isn't spawned yet");
            let error = Diagnostic::error(Code::MisplacedStatement, name.span, message)
                .with_label(agent.name.span, "spawned here");
            return self.report.fail(error.with_help("move this line below that `spawn`"));
        }
        Some(agent)
    }

    /// The same, but silent about a name that a lost line may have given.
    fn find_in(&mut self, hand: &Hand<'a>, name: &'a Name) -> Option<Agent<'a>> {
        if hand.has_gaps && self.agent(name).is_none() { None } else { self.find_agent(name) }
    }

    fn only_one(&mut self, agent: Agent, name: &Name, help: String) -> Option<()> {
        if !agent.is_several {
            return Some(());
        }
        let message = format!("`{name}` names several agents, but this needs one");
        let error = Diagnostic::error(Code::WrongKind, name.span, message);
        self.report.fail(error.with_label(agent.name.span, "named here").with_help(help))
    }

    fn still_there(&mut self, agent: Agent, name: &Name) -> Option<()> {
        let Life::Despawned(line) = agent.life else { return Some(()) };
        let error = Diagnostic::error(
            Code::MisplacedStatement,
            name.span,
            format!("`{name}` has been despawned"),
        );
        self.report
            .fail(error.with_label(line, "here").with_help("move this line above that `despawn`"))
    }

    pub(super) fn spawn(&mut self, hand: &mut Hand<'a>, spawn: &'a Spawn) -> Option<Command> {
        let Spawn { count, archetype, name } = spawn;
        let context = self.context(archetype.span);
        let count = count.map_or(Some(1), |id| {
            self.whole_number(context, id, "the number to spawn", 1..=MAX_SPAWNED)
        });
        hand.spawned = self.find_index(archetype, &ARCHETYPE).into_iter().collect();
        hand.name = name.as_ref().map(Name::as_str);
        let mut key = None;
        if let Some(name) = name {
            self.mention(name.span, name.span, None);
            self.set_life(name, Life::Spawned);
            key = (!self.agent(name)?.is_several).then(|| key_world(name));
        }
        key.iter().for_each(|world| _ = self.hidden_world(world));
        Some(Command::Spawn {
            archetype: archetype.text.clone(),
            count: count?.into(),
            name: name.as_ref().map(|it| it.text.clone()),
            key_world: key,
        })
    }

    pub(super) fn despawn(&mut self, hand: &Hand<'a>, name: &'a Name) -> Option<Command> {
        let agent = self.find_in(hand, name)?;
        self.only_one(
            agent,
            name,
            "give the one to remove a `spawn` line and a name of its own".into(),
        )?;
        self.still_there(agent, name)?;
        let (why, help) = if hand.name == Some(name.as_str()) {
            ("it is in hand", "take another agent in hand first, as in `with ann`")
        } else if hand.returns.contains(&name.as_str()) {
            ("an open `with` block returns to it", "take another agent in hand before that block")
        } else {
            self.set_life(name, Life::Despawned(name.span));
            return Some(Command::Despawn { name: name.text.clone() });
        };
        let message = format!("`{name}` can't be despawned while {why}");
        self.report
            .fail(Diagnostic::error(Code::MisplacedStatement, name.span, message).with_help(help))
    }

    pub(super) fn take_in_hand(&mut self, hand: &mut Hand<'a>, name: &'a Name) -> Option<Command> {
        let agent = self.find_in(hand, name);
        hand.spawned = agent.and_then(|it| it.archetype).into_iter().collect();
        hand.name = Some(name.as_str());
        self.only_one(
            agent?,
            name,
            format!("write `with {name} {{ … }}`, which goes through them all"),
        )?;
        self.still_there(agent?, name)?;
        Some(Command::With { name: name.text.clone() })
    }

    /// The hand inside `with NAMES { … }`.
    pub(super) fn each_in_hand(&mut self, outer: &Hand<'a>, names: &'a [Name]) -> Hand<'a> {
        let archetypes: Vec<_> =
            names.iter().map(|name| self.find_in(outer, name)?.archetype).collect();
        let mut spawned: Spawned =
            archetypes.into_iter().collect::<Option<_>>().unwrap_or_default();
        spawned.sort_unstable();
        spawned.dedup();
        Hand {
            spawned,
            name: if let [name] = names { Some(name.as_str()) } else { None },
            returns: outer.returns.iter().copied().chain(outer.name).collect(),
            has_gaps: outer.has_gaps,
        }
    }

    /// The archetype of the agent that these steps leave in hand, if they change it.
    pub(super) fn last_in_hand(&self, steps: &[Step<'a>]) -> Option<u32> {
        steps.iter().rev().find_map(|step| match &step.line.kind {
            Statement::Spawn(spawn) => self.archetype_of(spawn),
            Statement::With(name) => self.agent(name)?.archetype,
            Statement::Repeat(..) => self.last_in_hand(&step.body),
            _ => None,
        })
    }
}
