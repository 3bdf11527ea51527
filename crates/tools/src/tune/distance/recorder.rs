//! Watches one seed of a test, and notes each case of each line.

use std::collections::BTreeMap;

use temperament_compiler::Span;
use temperament_compiler::script::{Command, Comparison, Computed, Condition, Operand, Script};
use temperament_runtime::{Program, WorldEvent};

use super::cases::{Case, Cases};
use super::condition::{self, Edge};
use super::{HAIR, choice};
use crate::script::{Demand, walk};
use crate::{Check, Moment, Observer};

#[derive(Clone)]
pub struct Recorder<'a> {
    program: &'a Program,
    /// A scene's line counts once, however often it is played.
    indexes: BTreeMap<Span, usize>,
    lines: Vec<Cases>,
    /// The line of the `run … until` at hand, whether it has held, and its nearest approach.
    run: Option<(usize, bool, f64)>,
}

impl<'a> Recorder<'a> {
    pub fn new(program: &'a Program, script: &Script) -> Recorder<'a> {
        let mut recorder =
            Recorder { program, indexes: BTreeMap::new(), lines: Vec::new(), run: None };
        for statement in walk(&script.statements) {
            let is_until = matches!(statement.command, Command::Run { until: Some(_), .. });
            if let Some(demand) =
                Demand::of(&statement.command).or(is_until.then_some(Demand::Always))
                && !recorder.indexes.contains_key(&statement.span)
            {
                recorder.indexes.insert(statement.span, recorder.lines.len());
                recorder.lines.push(Cases::new(statement.span, demand));
            }
        }
        recorder
    }

    pub fn finish(mut self) -> Vec<Cases> {
        self.end_run();
        self.lines
    }

    fn end_run(&mut self) {
        if let Some((line, held, nearest)) = self.run.take() {
            let said = if held { "came true" } else { "never came true" };
            self.lines[line].add(Case { said: Some(said.into()), ..unsided(held, nearest) });
        }
    }
}

impl Observer for Recorder<'_> {
    fn event(&mut self, _: Moment<'_>, _: &WorldEvent) {}

    fn wants_events(&self) -> bool {
        false
    }

    fn goes_on(&self) -> bool {
        true
    }

    fn running(&mut self, _: u64) {
        self.end_run();
    }

    fn checked(&mut self, moment: Moment<'_>, check: Check<'_>) {
        let Some(statement) = moment.statement else { return };
        let Some(&line) = self.indexes.get(&statement.span) else { return };
        let mut case = Case { held: check.held, ..Case::default() };
        let mut compare = |comparison| {
            let sides: [f64; 2] = check.sides.map_or([f64::NAN; 2], Into::into);
            let rounding = 1e-6 * sides[0].abs().max(sides[1].abs()).clamp(1.0, 1e100);
            case.edges = condition::edges(comparison, sides, check.within.unwrap_or(rounding));
            case.sides.push(sides);
            case.compared = Some((comparison, check.within));
        };
        match &statement.command {
            Command::ExpectNear { .. } => compare(Comparison::Equal),
            Command::ExpectAverage { comparison, .. } => compare(*comparison),
            Command::Expect { parts, .. } => {
                for clause in condition::clauses(parts) {
                    if let Condition::Compare { left, comparison, right } = clause {
                        let sides = [left, right].map(|it| condition::number(it, moment));
                        case.edges.extend(condition::edges(*comparison, sides, 0.0));
                        case.sides.push(sides);
                    } else {
                        let margin = condition::margin(clause, moment);
                        let doing =
                            match clause {
                                Condition::Truth(Operand {
                                    value: Computed::Let(name), ..
                                }) if margin < 0.0 => choice::to_doing(self.program, moment, name),
                                _ => None,
                            };
                        case.edges.push(Edge::plain(doing.map_or(margin, |it| -it.max(HAIR))));
                    }
                }
            }
            Command::ExpectChoice { steps, is_negated, .. } => {
                let wanted = choice::Wanted {
                    steps,
                    arguments: check.arguments,
                    is_negated: *is_negated,
                    motive: None,
                };
                let distance =
                    if check.held { 0.0 } else { choice::distance(self.program, moment, wanted) };
                let said = moment.explanation.map(|it| format!("chose {}", it.choice));
                case = Case { said, ..unsided(check.held, -distance) };
            }
            Command::Run { until: Some(until), .. } => {
                let nearest = self.run.map_or(-1.0, |(.., nearest)| nearest);
                self.run =
                    Some((line, check.held, nearest.max(condition::truth_margin(until, moment))));
                return;
            }
            _ => return,
        }
        self.lines[line].add(case);
    }
}

/// A case that has a distance only when it fails.
fn unsided(held: bool, margin: f64) -> Case {
    let margin = if held { f64::INFINITY } else { margin.min(-HAIR) };
    Case { held, edges: vec![Edge::plain(margin)], ..Case::default() }
}
