//! Tests become scripts. This file tracks which agent each line runs on, and gives the runner a
//! way to evaluate each expression.

use super::context::ExprContext;
use super::names::{ARCHETYPE, Names};
use super::{Lowering, Reads};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::script::{self, Command, Computed, Operand, Script, Share};
use crate::syntax::ast::{self, ExprId, Line, Name, Statement};
use rustc_hash::{FxHashMap, FxHashSet};
use temperament_runtime::ir::{self, Constant, NodeId, Op, Placed, Range, Type};

/// The hidden world values that a test may read.
pub struct Testing {
    /// Of `elapsed`, which `score` and `switches` follow.
    first: u32,
    place: ir::PlaceId,
    shares: FxHashMap<String, u32>,
    /// Those that the test at hand reads.
    read: Vec<Share>,
}

/// The archetypes that a statement may run on. There are several in a `repeat` that spawns, and
/// none after a `spawn` with an error.
pub type Spawned = Vec<u32>;

/// What all the tests of a program share.
pub struct TestScopes<'a> {
    names: FxHashMap<u32, Names<'a>>,
    /// The archetype that stands in before the first `spawn`.
    pub stand_in: u32,
    lets: usize,
}

impl Testing {
    pub fn value(&self, name: &str) -> Option<Op> {
        let offset = ["elapsed", "score", "switches"].iter().position(|it| *it == name)?;
        Some(Op::World(self.first + offset as u32))
    }
}

/// The names of the archetypes that some test spawns.
pub fn spawned_names<'a>(tests: &[&'a ast::Test]) -> FxHashSet<&'a str> {
    let mut names = FxHashSet::default();
    let mut blocks: Vec<_> = tests.iter().map(|test| &test.statements).collect();
    while let Some(block) = blocks.pop() {
        for line in block {
            match &line.kind {
                Statement::Spawn(name) => _ = names.insert(name.as_str()),
                Statement::Repeat(_, body) => blocks.push(body),
                _ => {}
            }
        }
    }
    names
}

impl<'a> Lowering<'a> {
    pub(super) fn scripts(
        &mut self,
        tests: &[&'a ast::Test],
        names: FxHashMap<u32, Names<'a>>,
    ) -> Vec<Script> {
        let Some(first) = tests.first() else { return Vec::new() };
        let ir = &self.ir;
        let nodes = ir.nodes.len();
        let functions = ir.functions.len();
        let worlds = ir.worlds.len();
        let stand_in = ir.archetypes.len();

        let place = self.place(first.name.span);
        for name in [script::ELAPSED, script::SCORE, script::SWITCHES] {
            self.ir.worlds.push(hidden_world(name.into(), place));
        }
        self.ir.archetypes.push(ir::Archetype {
            name: script::STAGE.into(),
            place,
            ..Default::default()
        });
        self.testing = Some(Testing {
            first: worlds as u32,
            place,
            shares: FxHashMap::default(),
            read: Vec::new(),
        });
        let mut scopes = TestScopes { names, stand_in: stand_in as u32, lets: 0 };
        let scripts = tests.iter().map(|test| self.script(&mut scopes, test)).collect();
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

    pub(super) fn share(&mut self, action: &Name) -> Option<Op> {
        let testing = self.testing.as_mut()?;
        let world = format!("#share({action})");
        let index = *testing.shares.entry(action.text.clone()).or_insert_with(|| {
            self.ir.worlds.push(hidden_world(world.clone(), testing.place));
            self.ir.worlds.len() as u32 - 1
        });
        testing.read.push(Share { action: action.text.clone(), world });
        Some(Op::World(index))
    }

    fn script(&mut self, scopes: &mut TestScopes<'a>, test: &'a ast::Test) -> Script {
        self.lacks_spawn = false;
        let mut seed: Option<(u64, Span)> = None;
        let mut spawned = vec![scopes.stand_in];
        let mut statements = Vec::new();
        for line in &test.statements {
            match (&line.kind, seed) {
                (Statement::Seed(_), Some((_, first))) => {
                    self.report.duplicate_setting("`seed`", line.span, first)
                }
                (Statement::Seed(value), None)
                    if spawned == [scopes.stand_in] || spawned.is_empty() =>
                {
                    seed = Some((*value, line.span));
                }
                _ => statements.extend(self.line(scopes, &mut spawned, line)),
            }
            if self.lacks_spawn {
                spawned.retain(|&archetype| archetype != scopes.stand_in);
            }
        }
        let mut shares =
            self.testing.as_mut().map(|it| std::mem::take(&mut it.read)).unwrap_or_default();
        shares.sort_by(|a, b| a.action.cmp(&b.action));
        shares.dedup();
        let name = test.name.value.clone();
        let span = test.name.span;
        Script { name, span, seed: seed.map_or(0, |(value, _)| value), statements, shares }
    }

    fn line(
        &mut self,
        scopes: &mut TestScopes<'a>,
        spawned: &mut Spawned,
        line: &'a Line<Statement>,
    ) -> Option<script::Statement> {
        let command = match &line.kind {
            Statement::Spawn(name) => {
                *spawned = self.find_index(name, &ARCHETYPE).into_iter().collect();
                Command::Spawn { archetype: name.text.clone() }
            }
            Statement::Repeat(count, body) => {
                let count = self.repetitions(scopes, spawned, line.span, *count);
                // From the second round on, the body starts with the agent that it spawned last.
                if let Some(last) =
                    last_spawn(body).and_then(|name| self.peek(name.as_str(), &ARCHETYPE)?.index())
                    && !spawned.contains(&last)
                    && !spawned.is_empty()
                {
                    spawned.push(last);
                }
                let body =
                    body.iter().filter_map(|line| self.line(scopes, spawned, line)).collect();
                Command::Repeat { count: count?, body }
            }
            Statement::Broken => {
                if !starts_with_other_keyword(self.sources.text(line.span)) {
                    spawned.clear();
                }
                return None;
            }
            _ => self.statement(scopes, spawned, line)?,
        };
        Some(script::Statement { span: line.span, command })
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

    /// Does something among the names of each of these archetypes. `None` if any of them fails.
    pub(super) fn for_each_spawned<T>(
        &mut self,
        scopes: &mut TestScopes<'a>,
        spawned: &Spawned,
        mut step: impl FnMut(&mut Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        let mut results = Vec::new();
        for &archetype in spawned {
            let scope = scopes.names.entry(archetype).or_default();
            std::mem::swap(&mut self.own, scope);
            results.push(step(self));
            std::mem::swap(&mut self.own, scope);
        }
        results.into_iter().collect::<Option<Vec<T>>>().filter(|all| !all.is_empty())
    }

    /// An expression, of the wanted type if there is one, and its type on the first archetype.
    pub(super) fn operand(
        &mut self,
        scopes: &mut TestScopes<'a>,
        spawned: &Spawned,
        context: ExprContext<'a, '_>,
        id: ExprId,
        wanted: Option<(Type, &str)>,
    ) -> Option<(Operand, Type)> {
        self.operand_from(scopes, spawned, context.ast[id].span, |this| match wanted {
            Some((ty, what)) => this.typed(context, id, ty, what),
            None => this.expression(context, id),
        })
    }

    pub(super) fn operand_from(
        &mut self,
        scopes: &mut TestScopes<'a>,
        spawned: &Spawned,
        span: Span,
        lower: impl FnMut(&mut Self) -> Option<NodeId>,
    ) -> Option<(Operand, Type)> {
        let nodes = self.for_each_spawned(scopes, spawned, lower)?;
        let ty = self.ty(nodes[0]);
        if let [node] = nodes[..]
            && self.reads(node) == Reads::Nothing
        {
            let constant = self.fold_in(spawned[0] as usize, node, span)?;
            return Some((Operand { span, value: self.computed(constant) }, ty));
        }
        scopes.lets += 1;
        let name = format!("#{}", scopes.lets);
        if self.options.tests {
            let place = self.place(span);
            for (&archetype, node) in spawned.iter().zip(nodes) {
                let lets = &mut self.ir.archetypes[self.sharing.body_of(archetype as usize)].lets;
                // Heirs of one body need only one.
                if lets.last().is_none_or(|last| last.name != name) {
                    lets.push(ir::Let { name: name.clone(), value: Placed(node, place) });
                }
            }
        }
        Some((Operand { span, value: Computed::Let(name) }, ty))
    }

    pub(super) fn computed(&self, constant: Constant) -> Computed {
        match constant {
            Constant::Number(number) => Computed::Number(number),
            Constant::Bool(truth) => Computed::Bool(truth),
            Constant::Point(x, y, z) => Computed::Point([x, y, z]),
            Constant::Variant(of, index) => {
                let of = &self.ir.enums[of as usize];
                let variant = of.variants.get(index as usize).map_or("", String::as_str);
                Computed::Variant(format!("{}.{variant}", of.name))
            }
        }
    }
}

fn hidden_world(name: String, place: ir::PlaceId) -> ir::Slot {
    ir::Slot { name, range: Range::ANY, default: Constant::Number(0.0), place }
}

fn last_spawn(body: &[Line<Statement>]) -> Option<&Name> {
    body.iter().rev().find_map(|line| match &line.kind {
        Statement::Spawn(name) => Some(name),
        Statement::Repeat(_, body) => last_spawn(body),
        _ => None,
    })
}

/// Whether an unreadable statement was surely no `spawn`.
fn starts_with_other_keyword(text: &str) -> bool {
    let word = text.split(|c: char| !c.is_alphanumeric()).next().unwrap_or("");
    matches!(
        word,
        "seed" | "set" | "see" | "emit" | "wait" | "decide" | "finish" | "fail" | "run" | "expect"
    )
}
