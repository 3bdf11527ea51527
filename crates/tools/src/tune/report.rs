//! What a tuning found, as plain data. It serialises to the JSON of `temperament tune`.

use std::path::PathBuf;

use serde::Serialize;
use temperament_compiler::{Source, Span};

use super::distance::Line;
use super::number::Edit;
use super::obstacles::{self, Fate};
use super::project::Project;
use super::search::Search;
use super::trials::{LineId, Sample, Trials};
use super::{Found, Settings};
use crate::{Error, Result, diff};

/// How many situations are drawn for each archetype, to see what else an edit changes.
const SITUATIONS: u32 = 100;
const MOST_REFUSALS: usize = 3;

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Tuning {
    pub result: Verdict,
    #[serde(rename = "interrupted")]
    pub is_interrupted: bool,
    pub tests: usize,
    /// How many of them fail without an edit.
    pub failing: usize,
    /// How many numbers may change, and can reach a failing test.
    pub candidates: usize,
    pub trials: u64,
    pub budget: u64,
    /// The edit that was found, or else the nearest miss.
    pub changes: Vec<Change>,
    pub files: Vec<EditedFile>,
    /// Those that fail before or after, and those whose figure moves.
    pub expectations: Vec<Moved>,
    pub confirmations: Vec<Confirmation>,
    pub runners_up: Vec<Vec<Change>>,
    pub effects: Vec<Effects>,
    pub obstacles: Vec<Obstacle>,
    /// Edits that pass every test, but would add a warning.
    pub refusals: Vec<Refusal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// There is nothing to tune.
    Passing,
    /// Every test passes with the edit.
    Found,
    NotFound,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Change {
    pub file: String,
    pub line: u32,
    pub column: u32,
    /// Such as `Wolf, tank fear, leak`.
    pub name: String,
    pub was: String,
    pub becomes: String,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct EditedFile {
    pub file: String,
    pub lines: Vec<EditedLine>,
    #[serde(skip)]
    pub path: PathBuf,
    /// The whole file, in the encoding that it came in.
    #[serde(skip)]
    pub content: Vec<u8>,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct EditedLine {
    pub line: u32,
    pub was: String,
    pub becomes: String,
}

/// An `expect`, a `run … until`, or a test that stops early.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Expectation {
    pub test: String,
    pub file: String,
    pub line: u32,
    pub text: String,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Moved {
    #[serde(flatten)]
    pub expectation: Expectation,
    pub was: State,
    pub becomes: State,
    /// On the seeds of its test's confirmation.
    pub fresh: Option<State>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct State {
    pub holds: bool,
    pub figure: String,
}

/// A test, played with the edit on seeds that the search never saw.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Confirmation {
    pub test: String,
    pub first_seed: u64,
    pub seeds: u64,
    pub holds: bool,
}

/// What the edit does to one program, over drawn situations.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Effects {
    pub file: String,
    /// As `diff` lists them, with the archetypes that each reaches.
    pub edits: Vec<String>,
    pub decisions: u64,
    pub changed: u64,
    /// How many decisions have each action, before and after, where that differs.
    pub actions: Vec<(String, u64, u64)>,
}

/// A failing expectation that stands in the way.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Obstacle {
    #[serde(flatten)]
    pub expectation: Expectation,
    pub cause: Cause,
    /// Whenever it held, one of these failed.
    pub against: Vec<Expectation>,
    /// The simplest edit under which it held.
    pub holds_with: Vec<Change>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// No number that may change was seen to move it.
    Unmoved,
    /// It moved, but never far enough.
    OutOfReach,
    Opposed,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Refusal {
    pub changes: Vec<Change>,
    pub warning: String,
}

impl Tuning {
    pub(super) fn new(
        project: &Project,
        settings: &Settings,
        candidates: usize,
        failing: usize,
    ) -> Tuning {
        Tuning {
            result: if failing == 0 { Verdict::Passing } else { Verdict::NotFound },
            is_interrupted: false,
            tests: project.tests.len(),
            failing,
            candidates,
            trials: 0,
            budget: settings.trials,
            changes: Vec::new(),
            files: Vec::new(),
            expectations: Vec::new(),
            confirmations: Vec::new(),
            runners_up: Vec::new(),
            effects: Vec::new(),
            obstacles: Vec::new(),
            refusals: Vec::new(),
        }
    }

    pub(super) fn describe(
        &mut self,
        trials: &Trials,
        origin: &Sample,
        found: &Found,
        search: &Search,
    ) -> Result<()> {
        let project = trials.project;
        let Some(best) = found.answers.first() else {
            self.describe_miss(trials, origin, search);
            return Ok(());
        };
        let files = project.edited(&best.edit);
        let unreadable =
            || Error::new("the edit that was found fails once it is written, which is a bug");
        let edited = project.reload(&files).map_err(|_| unreadable())?;
        let after = Trials::new(&edited, trials.runner, 0)
            .whole(Edit::new())
            .map_err(|_| Error::Cancelled)?;
        for test in &edited.tests {
            let program = edited.roots[test.root].program.as_ref().ok_or_else(unreadable)?;
            if !trials.runner.judge(program, edited.script(*test), test.seeds)?.passed() {
                return Err(unreadable());
            }
        }
        self.result = Verdict::Found;
        let fresh = |(test, line): LineId| {
            found
                .confirmed
                .iter()
                .find(|it| it.index == test)
                .and_then(|it| it.reading.lines.get(line))
        };
        self.show(project, origin, &best.edit, &after, &fresh);
        self.confirmations.extend(found.confirmed.iter().map(|it| Confirmation {
            test: project.script(it.test).name.clone(),
            first_seed: it.test.seeds.first,
            seeds: it.test.seeds.count,
            holds: it.reading.passes(),
        }));
        self.runners_up = found.answers[1..].iter().map(|it| project.changes(&it.edit)).collect();
        for (old, new) in project.roots.iter().zip(&edited.roots) {
            let (Some(before), Some(after)) = (&old.program, &new.program) else { continue };
            let changes = before.changes_to(after);
            if changes.details.is_empty() {
                continue;
            }
            let drawn = diff::over_drawn_situations(
                [before, after],
                &changes,
                SITUATIONS,
                0,
                trials.runner.monitor,
            )?;
            let actions =
                drawn.actions.into_iter().map(|(name, [was, becomes])| (name, was, becomes));
            let mut actions: Vec<_> = actions.filter(|(_, was, becomes)| was != becomes).collect();
            actions.sort_by_key(|(_, was, becomes)| std::cmp::Reverse(was.abs_diff(*becomes)));
            self.effects.push(Effects {
                file: name(&old.sources[old.root]),
                edits: diff::listed(&changes),
                decisions: drawn.decisions,
                changed: drawn.changed,
                actions,
            });
        }
        Ok(())
    }

    fn describe_miss(&mut self, trials: &Trials, origin: &Sample, search: &Search) {
        let project = trials.project;
        let nearest = obstacles::nearest_miss(trials, origin).unwrap_or(origin);
        self.show(project, origin, &nearest.edit, nearest, &|_| None);
        self.refusals.extend(search.refused.iter().take(MOST_REFUSALS).map(|(edit, warning)| {
            Refusal { changes: project.changes(edit), warning: warning.clone() }
        }));
        let mut named = Vec::new();
        for line in origin.failing_lines() {
            let (cause, against, edit) = match obstacles::fate(trials, line) {
                Fate::Mendable => continue,
                // Two that fail and oppose each other are named once.
                Fate::Opposed(against, _)
                    if against.iter().all(|it| named.contains(&(*it, line))) =>
                {
                    continue;
                }
                Fate::Opposed(against, edit) => (Cause::Opposed, against, edit),
                Fate::Unmet if search.moves(line) => (Cause::OutOfReach, Vec::new(), Edit::new()),
                Fate::Unmet => (Cause::Unmoved, Vec::new(), Edit::new()),
            };
            named.extend(against.iter().map(|it| (line, *it)));
            self.obstacles.push(Obstacle {
                expectation: project.expectation(origin, line),
                cause,
                against: against.iter().map(|it| project.expectation(origin, *it)).collect(),
                holds_with: project.changes(&edit),
            });
        }
    }

    fn show<'a>(
        &mut self,
        project: &Project,
        origin: &Sample,
        edit: &Edit,
        after: &Sample,
        fresh: &dyn Fn(LineId) -> Option<&'a Line>,
    ) {
        self.changes = project.changes(edit);
        let texts = project.texts(edit).into_iter();
        self.files =
            texts.map(|(file, text)| EditedFile::new(&project.sources[file], &text)).collect();
        let state = |line: &Line| State { holds: line.holds, figure: line.figure.clone() };
        for (id, line) in origin.lines() {
            let was = state(line);
            let becomes = state(after.line(id).unwrap_or(line));
            let fresh = fresh(id).map(state);
            if !was.holds || was != becomes || fresh.as_ref().is_some_and(|it| !it.holds) {
                self.expectations.push(Moved {
                    expectation: project.expectation(origin, id),
                    was,
                    becomes,
                    fresh,
                });
            }
        }
    }
}

impl EditedFile {
    /// An edit adds and removes no line.
    fn new(source: &Source, text: &str) -> EditedFile {
        let new = text.replace("\r\n", "\n");
        let lines = (1..).zip(new.split(['\n', '\r'])).filter_map(|(line, becomes)| {
            let was = &source.text[source.line_range(line)];
            (was != becomes).then(|| EditedLine { line, was: was.into(), becomes: becomes.into() })
        });
        EditedFile {
            file: name(source),
            lines: lines.collect(),
            path: source.path.clone(),
            content: source.encode(text),
        }
    }
}

impl Project<'_> {
    fn changes(&self, edit: &Edit) -> Vec<Change> {
        let changes = edit.iter().map(|(index, amount)| {
            let literal = &self.numbers[*index].literal;
            let position = self.sources.position(literal.span);
            Change {
                file: name(&self.sources[literal.span.file]),
                line: position.line,
                column: position.column,
                name: literal.label.clone(),
                was: self.sources.text(literal.span).into(),
                becomes: literal.spelling.text(*amount),
            }
        });
        changes.collect()
    }

    fn expectation(&self, origin: &Sample, id: LineId) -> Expectation {
        let script = self.script(self.tests[id.0]);
        let span: Span = origin.line(id).map_or(script.span, |line| line.span);
        Expectation {
            test: script.name.clone(),
            file: name(&self.sources[span.file]),
            line: self.sources.position(span).line,
            text: if span == script.span { "the test".into() } else { self.sources.one_line(span) },
        }
    }
}

fn name(source: &Source) -> String {
    source.path.display().to_string()
}
