//! Tests become scripts. This file tracks which agent each line runs on.

mod agent;
mod expect;
mod operand;
mod scene;
mod stand_in;
mod statement;

pub use scene::{scenes, spawned_names};

use super::Lowering;
use super::names::Names;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::script::{self, Command, Computed, Operand, Script, Share};
use crate::syntax::ast::{self, ExprId, Name, Scene, Statement};
use agent::{Agent, Hand};
use operand::Variable;
use rustc_hash::FxHashMap;
use scene::Step;
use temperament_runtime::ir::{self, Op, Type};

const MAX_SEEDS: u32 = 1_000_000;

/// What only a test's expressions can read.
pub struct Testing<'a> {
    place: ir::PlaceId,
    /// The hidden world values.
    worlds: FxHashMap<String, u32>,
    /// The shares that the test at hand reads.
    read: Vec<Share>,
    /// All that the test at hand names, wherever it does.
    agents: FxHashMap<&'a str, Agent<'a>>,
    /// The lines of the test at hand that could not be read.
    lost: Vec<Span>,
    /// Innermost last.
    variables: Vec<Variable<'a>>,
    /// Whether this is inside `on doing`, which is played later than it is written.
    is_deferred: bool,
}

/// The archetypes that a statement may run on. There are several in a `repeat` that spawns or a
/// `with` block, and none after a `spawn` with an error.
type Spawned = Vec<u32>;

/// What all the tests of a program share.
struct TestScopes<'a> {
    names: FxHashMap<u32, Names<'a>>,
    /// The archetype that stands in before the first `spawn`.
    stand_in: u32,
    lets: usize,
    /// Every archetype that the test at hand spawns.
    cast: Spawned,
}

impl<'a> Testing<'a> {
    pub fn value(&self, name: &str) -> Option<Op> {
        let world = match name {
            "elapsed" => script::ELAPSED,
            "score" => script::SCORE,
            "switches" => script::SWITCHES,
            _ => return None,
        };
        self.worlds.get(world).copied().map(Op::World)
    }

    /// Of its variables and agents.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.variables.iter().map(|it| it.name.as_str()).chain(self.agents.keys().copied())
    }

    fn variable(&self, name: &Name) -> Option<&Variable<'a>> {
        self.variables.iter().rfind(|it| it.name.text == name.text)
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn scripts(
        &mut self,
        tests: &[&'a ast::Test],
        scenes: &[&'a Scene],
        names: FxHashMap<u32, Names<'a>>,
    ) -> Vec<Script> {
        self.declare_scenes(scenes);
        let Some(first) = tests.first() else { return Vec::new() };
        let ir = &self.ir;
        let nodes = ir.nodes.len();
        let functions = ir.functions.len();
        let worlds = ir.worlds.len();
        let stand_in = ir.archetypes.len();
        let place = self.place(first.name.span);
        self.ir.archetypes.push(ir::Archetype {
            name: script::STAGE.into(),
            place,
            ..Default::default()
        });
        self.testing = Some(Testing {
            place,
            worlds: FxHashMap::default(),
            read: Vec::new(),
            agents: FxHashMap::default(),
            lost: Vec::new(),
            variables: Vec::new(),
            is_deferred: false,
        });
        for name in [script::ELAPSED, script::SCORE, script::SWITCHES] {
            self.hidden_world(name);
        }
        let mut scopes = TestScopes { names, stand_in: stand_in as u32, lets: 0, cast: Vec::new() };
        let scripts =
            tests.iter().filter_map(|test| self.script(&mut scopes, scenes, test)).collect();
        if self.options.tests {
            return scripts;
        }
        self.ir.nodes.truncate(nodes);
        self.ir.functions.truncate(functions);
        self.ir.worlds.truncate(worlds);
        self.ir.archetypes.truncate(stand_in);
        for reference in &mut self.resolution.references {
            reference.node = reference.node.filter(|node| (node.0 as usize) < nodes);
        }
        Vec::new()
    }

    fn script(
        &mut self,
        scopes: &mut TestScopes<'a>,
        scenes: &[&'a Scene],
        test: &'a ast::Test,
    ) -> Option<Script> {
        self.lacks_spawn = false;
        let span = test.name.span;
        let steps = self.steps(scenes, &test.statements);
        self.testing.iter_mut().for_each(|it| it.lost.clear());
        self.declare_agents(scopes, &steps);
        let seeds = test.seeds.and_then(|id| {
            self.whole_number(self.context(span), id, "the number of seeds", 1..=MAX_SEEDS)
        });
        let mut seed: Option<(u64, Span)> = None;
        let mut hand = Hand::of(vec![scopes.stand_in]);
        let mut statements = Vec::new();
        for step in &steps {
            match (&step.line.kind, seed) {
                (Statement::Seed(_), Some((_, first))) => {
                    self.report.duplicate_setting("`seed`", step.line.span, first)
                }
                (Statement::Seed(value), None)
                    if hand.spawned == [scopes.stand_in] || hand.spawned.is_empty() =>
                {
                    seed = Some((*value, step.line.span));
                }
                _ => statements.extend(self.line(scopes, &mut hand, step)),
            }
            if self.lacks_spawn {
                hand.spawned.retain(|&archetype| archetype != scopes.stand_in);
            }
        }
        let testing = self.testing.as_mut()?;
        let mut shares = std::mem::take(&mut testing.read);
        shares.sort_by(|a, b| (&a.action, &a.entry).cmp(&(&b.action, &b.entry)));
        shares.dedup();
        Some(Script {
            name: test.name.value.clone(),
            span,
            seed: seed.map_or(0, |(value, _)| value),
            seeds: seeds.map(u64::from),
            names_agents: !std::mem::take(&mut testing.agents).is_empty(),
            statements,
            shares,
        })
    }

    fn block(
        &mut self,
        scopes: &mut TestScopes<'a>,
        hand: &mut Hand<'a>,
        steps: &[Step<'a>],
    ) -> Vec<script::Statement> {
        steps.iter().filter_map(|step| self.line(scopes, hand, step)).collect()
    }

    fn line(
        &mut self,
        scopes: &mut TestScopes<'a>,
        hand: &mut Hand<'a>,
        step: &Step<'a>,
    ) -> Option<script::Statement> {
        let known = self.report.errors.len();
        let command = self.command(scopes, hand, step);
        // A scene's line may be right for one test and wrong for another.
        if let Some(play) = step.played_by.filter(|_| step.body.is_empty()) {
            for error in &mut self.report.errors[known..] {
                *error = error.clone().with_label(play, "when it is played here");
            }
        }
        Some(script::Statement { span: step.line.span, command: command? })
    }

    fn command(
        &mut self,
        scopes: &mut TestScopes<'a>,
        hand: &mut Hand<'a>,
        step: &Step<'a>,
    ) -> Option<Command> {
        let Step { line, body, .. } = step;
        match &line.kind {
            Statement::Spawn(spawn) => self.spawn(hand, spawn),
            Statement::Despawn(name) => self.despawn(hand, name),
            Statement::With(name) => self.take_in_hand(hand, name),
            Statement::WithEach(names, _) => {
                let mut inner = self.each_in_hand(hand, names);
                let body = self.block(scopes, &mut inner, body);
                Some(Command::WithEach {
                    names: names.iter().map(|it| it.text.clone()).collect(),
                    body,
                })
            }
            Statement::OnDoing(on_doing) => self.on_doing(scopes, on_doing, body),
            Statement::Repeat(count, _) => {
                let count = self.repetitions(scopes, &hand.spawned, line.span, *count);
                // From the second round on, the body starts with the agent that it ended with.
                if let Some(last) = self.last_in_hand(body)
                    && !hand.spawned.contains(&last)
                    && !hand.spawned.is_empty()
                {
                    hand.spawned.push(last);
                }
                let body = self.block(scopes, hand, body);
                Some(Command::Repeat { count: count?, body })
            }
            // A `play` is left only where it had an error, and may have stood for a `spawn`.
            Statement::Broken | Statement::Play(_) => {
                if !starts_with_other_keyword(self.sources.text(line.span)) {
                    hand.lose();
                    self.testing.iter_mut().for_each(|it| it.lost.push(line.span));
                }
                None
            }
            _ => self.statement(scopes, &hand.spawned, line),
        }
    }

    fn repetitions(
        &mut self,
        scopes: &mut TestScopes<'a>,
        spawned: &Spawned,
        line: Span,
        id: ExprId,
    ) -> Option<Operand> {
        let count = self
            .operand(scopes, spawned, self.context(line), id, Some((Type::Number, "`repeat`")))?
            .0;
        match count.value {
            Computed::Number(times) if times < 0.0 || times.fract() != 0.0 => {
                let message = format!("`repeat` needs a whole number, but this is {times}");
                let error = Diagnostic::error(Code::BadValue, count.span, message);
                self.report.fail(error.with_help("write how many times, as in `repeat 100`"))
            }
            _ => Some(count),
        }
    }
}

/// Whether an unreadable statement surely left the same agent in hand.
fn starts_with_other_keyword(text: &str) -> bool {
    let word = text.split(|c: char| !c.is_alphanumeric()).next().unwrap_or("");
    matches!(
        word,
        "seed"
            | "set"
            | "see"
            | "emit"
            | "wait"
            | "decide"
            | "finish"
            | "fail"
            | "run"
            | "expect"
            | "on"
            | "despawn"
    )
}
