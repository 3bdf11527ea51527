//! Scenes. Their statements stand in place of each `play`, and are checked only there.

use crate::diagnostic::{Code, Diagnostic, Span};
use crate::graph;
use crate::kind::{Kind, Set};
use crate::lower::Lowering;
use crate::lower::names::{Meaning, SCENE};
use crate::lower::size::DECLARATION;
use crate::suggest::arrows;
use crate::syntax::ast::{Ast, Declaration, Line, Name, Scene, Statement, Test};
use rustc_hash::FxHashSet;
use temperament_runtime::limits::MAX_NESTING;

/// A statement, and those of its block, with the scenes written out.
pub struct Step<'a> {
    pub line: &'a Line<Statement>,
    pub body: Vec<Step<'a>>,
    /// The test's own `play` that it comes from.
    pub played_by: Option<Span>,
}

pub fn scenes<'a>(asts: &[&'a Ast]) -> Vec<&'a Scene> {
    let scene = |line: &'a Line<Declaration>| match &line.kind {
        Declaration::Scene(scene) => Some(scene),
        _ => None,
    };
    asts.iter().flat_map(|ast| &ast.declarations).filter_map(scene).collect()
}

/// The names of the archetypes that some test or scene spawns.
pub fn spawned_names<'a>(tests: &[&'a Test], scenes: &[&'a Scene]) -> FxHashSet<&'a str> {
    let blocks =
        tests.iter().map(|it| &it.statements).chain(scenes.iter().map(|it| &it.statements));
    let spawned = |statement: &'a Statement| match statement {
        Statement::Spawn(spawn) => Some(spawn.archetype.as_str()),
        _ => None,
    };
    blocks.flat_map(|block| all_statements(block)).filter_map(spawned).collect()
}

fn block_of(statement: &Statement) -> &[Line<Statement>] {
    match statement {
        Statement::Repeat(_, block) | Statement::WithEach(_, block) => block,
        Statement::OnDoing(it) => &it.statements,
        _ => &[],
    }
}

/// Those of inner blocks too, as written.
fn all_statements(block: &[Line<Statement>]) -> impl Iterator<Item = &Statement> {
    let mut pending: Vec<_> = block.iter().rev().collect();
    std::iter::from_fn(move || {
        let statement = &pending.pop()?.kind;
        pending.extend(block_of(statement).iter().rev());
        Some(statement)
    })
}

/// Those of inner blocks too, as written.
pub fn all_steps<'a, 's>(steps: &'s [Step<'a>]) -> impl Iterator<Item = &'s Step<'a>> {
    let mut pending: Vec<_> = steps.iter().rev().collect();
    std::iter::from_fn(move || {
        let step = pending.pop()?;
        pending.extend(step.body.iter().rev());
        Some(step)
    })
}

impl<'a> Lowering<'a> {
    /// A scene in a circle is left without a meaning.
    pub(super) fn declare_scenes(&mut self, scenes: &[&'a Scene]) {
        for (index, scene) in (0..).zip(scenes) {
            self.declare(Kind::Scene, &scene.name, Meaning::Index(index));
        }
        let mut plays: Vec<Vec<(usize, &Name)>> = Vec::new();
        for scene in scenes {
            let played =
                all_statements(&scene.statements).filter_map(|statement| match statement {
                    Statement::Play(name) => Some((self.find_index(name, &SCENE)? as usize, name)),
                    _ => None,
                });
            plays.push(played.collect());
        }
        let edges: Vec<Vec<usize>> =
            plays.iter().map(|all| all.iter().map(|it| it.0).collect()).collect();
        for cycle in graph::components(&edges).iter().filter(|component| component.is_cycle) {
            let circle = cycle.circle(&edges, cycle.nodes[0]);
            let first = &scenes[circle[0]].name;
            let through = plays[circle[0]].iter().find(|(played, _)| *played == circle[1]);
            let message = format!(
                "`{first}` plays itself: {}",
                arrows(circle.iter().map(|&it| scenes[it].name.as_str()))
            );
            let error = Diagnostic::error(
                Code::CircularDefinition,
                through.map_or(first, |it| it.1).span,
                message,
            );
            self.report.add(error.with_help("remove one `play` of the circle"));
            for &index in &cycle.nodes {
                let symbol = self.program.symbols.entry((Set::Scene, scenes[index].name.as_str()));
                symbol.and_modify(|it| it.meaning = Meaning::Disputed);
            }
        }
    }

    pub(super) fn steps(
        &mut self,
        scenes: &[&'a Scene],
        block: &'a [Line<Statement>],
    ) -> Vec<Step<'a>> {
        let mut steps = Vec::new();
        self.write_out(scenes, block, (0, None), &mut steps);
        steps
    }

    fn write_out(
        &mut self,
        scenes: &[&'a Scene],
        block: &'a [Line<Statement>],
        (depth, played_by): (usize, Option<Span>),
        steps: &mut Vec<Step<'a>>,
    ) {
        for line in block {
            let mut step = Step { line, body: Vec::new(), played_by };
            if let Some(play) = played_by {
                // Scenes that play each other twice over multiply their text.
                self.size += DECLARATION;
                if self.is_too_large(play) {
                    return;
                }
                if depth > MAX_NESTING {
                    let message = format!(
                        "this passes the limit of {MAX_NESTING} levels of scenes and blocks"
                    );
                    let error = Diagnostic::error(Code::LimitExceeded, play, message);
                    return self.report.add(error.with_help("merge some of the scenes"));
                }
            }
            if let Statement::Play(name) = &line.kind
                && let Some(scene) = self.find_index(name, &SCENE)
            {
                let within = (depth + 1, played_by.or(Some(line.span)));
                self.write_out(scenes, &scenes[scene as usize].statements, within, steps);
                continue;
            }
            self.write_out(scenes, block_of(&line.kind), (depth + 1, played_by), &mut step.body);
            steps.push(step);
        }
    }
}
