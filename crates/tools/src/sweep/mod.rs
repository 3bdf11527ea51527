//! Varies one or two values in a test's situation, and maps which choice wins where.

mod axis;
mod export;
mod map;
mod outcome;
mod pinned;
mod scene;

use temperament_compiler::Compilation;
use temperament_compiler::script::{Command, Script, Statement};
use temperament_runtime::{Explanation, Program};

use crate::script::{Outcome, Runner};
use crate::{Error, Result, suite};
pub use axis::{Axis, Subject};
pub use export::{csv, outcome_csv};
pub use map::{Map, Row, Stretch};
pub use outcome::{Plot, Sample, outcome};
use scene::Scene;
pub use scene::Winner;

/// What to vary, and from where.
#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    /// `NAME` or `NAME=LOW..HIGH`.
    pub first: &'a str,
    pub second: Option<&'a str>,
    /// Part of the test's name; without it, the first test.
    pub test: Option<&'a str>,
    /// Starts just before this line of the root file, not before the test's last decision.
    pub line: Option<u32>,
    pub entry: Option<&'a str>,
    /// Along each axis.
    pub steps: Option<u32>,
}

pub enum Swept<'a> {
    Mapped(Box<Sweep<'a>>),
    /// The test failed before it came to the situation.
    Stopped(&'a Script, Box<Outcome>),
}

pub struct Sweep<'a> {
    pub map: Map,
    pub test: &'a Script,
    /// Who decides, and when: `Wolf, just before line 12`.
    pub subject: String,
    /// What the map can't show.
    pub remarks: Vec<String>,
    pub explainer: Explainer,
}

/// Explains the decision at any spot of a map.
pub struct Explainer(Scene);

/// `program` is the compilation's, with its tests.
pub fn sweep<'a>(
    compilation: &'a Compilation,
    program: &Program,
    request: Request<'_>,
    runner: Runner<'_>,
) -> Result<Swept<'a>> {
    let (test, cut) = situation_of(compilation, request)?;
    let next = test.statements.get(cut);
    let entry = request.entry.map(String::from).or_else(|| next.and_then(entry_of)?.clone());
    let outcome = runner.play(program, &scene::opening(test, cut), &mut ())?;
    if outcome.failure.is_some() {
        return Ok(Swept::Stopped(test, Box::new(outcome)));
    }
    let name = outcome.in_hand.and_then(|key| outcome.names.get(&key));
    let name = name.map(|name| format!(" ({name})")).unwrap_or_default();
    let mut scene = Scene::new((compilation, program), (test, cut), runner.limits, entry, outcome)
        .map_err(|cause| {
            Error::new(format!("can't sweep from the test \"{}\": {cause}", test.name))
        })?;
    let (across, up) = axes(request, &scene)?;
    let map = Map::survey(&mut scene, across, up, request.steps, runner.monitor)?;

    let moment = match next {
        Some(next) => format!("just before line {}", compilation.sources.position(next.span).line),
        None => "at the end of the test".into(),
    };
    let subject = format!("{}{name}, {moment}", scene.state.archetype);
    let refusal = (scene.refusal.take())
        .map(|cause| format!("Where there is no decision, the first cause is: {cause}."));
    let mut explainer = Explainer(scene);
    let remarks = dice(&map, &mut explainer).into_iter().chain(refusal).collect();
    Ok(Swept::Mapped(Box::new(Sweep { map, test, subject, remarks, explainer })))
}

impl Explainer {
    /// `None` where there is no decision.
    pub fn explain(&mut self, map: &Map, across: f64, up: f64) -> Option<Explanation> {
        self.0.explain(&map.spot(across, up))
    }
}

/// The test, and how many of its statements make the situation.
fn situation_of<'a>(
    compilation: &'a Compilation,
    request: Request<'_>,
) -> Result<(&'a Script, usize)> {
    let Some(line) = request.line else {
        let test = suite::choose(compilation, request.test)?;
        let last = test.statements.iter().rposition(|statement| entry_of(statement).is_some());
        return Ok((test, last.unwrap_or(test.statements.len())));
    };
    let mut own = compilation.scripts.iter().filter(|test| test.span.file == compilation.root);
    let is_there = |Statement { span, .. }: &Statement| {
        span.file == compilation.root && compilation.sources.position(*span).line == line
    };
    own.find_map(|test| Some((test, test.statements.iter().position(is_there)?))).ok_or_else(|| {
        Error::new(format!("no statement of a test starts on line {line}, outside a block"))
    })
}

/// The entry that a statement decides, if it is a decision.
fn entry_of(statement: &Statement) -> Option<&Option<String>> {
    match &statement.command {
        Command::Decide { entry } | Command::ExpectChoice { entry, .. } => Some(entry),
        _ => None,
    }
}

/// Thresholds are found across, so a number goes there if there is one.
fn axes(request: Request<'_>, scene: &Scene) -> Result<(Axis, Option<Axis>)> {
    let parse = |text| Axis::parse(text, &scene.compilation, &scene.declarations, &scene.state);
    match (parse(request.first)?, request.second.map(parse).transpose()?) {
        (first, Some(second))
            if (&first.subject, first.coordinate) == (&second.subject, second.coordinate) =>
        {
            Err(Error::new(format!("`{}` is given twice", first.name)))
        }
        (first, Some(second)) if first.is_named() && !second.is_named() => {
            Ok((second, Some(first)))
        }
        axes => Ok(axes),
    }
}

/// A remark, if dice decide any choice.
fn dice(map: &Map, explainer: &mut Explainer) -> Option<String> {
    let mut spots = map.typical_spots();
    spots.retain(|&(_, across, up)| {
        let groups = explainer.explain(map, across, up).into_iter().flat_map(|it| it.groups);
        let mut odds = groups.flat_map(|group| group.candidates).filter_map(|it| it.odds);
        odds.any(|odds| odds > 0.0 && odds < 1.0)
    });
    let choices: Vec<_> = spots.iter().map(|(choice, ..)| *choice).collect();
    (!choices.is_empty()).then(|| {
        format!(
            "Dice have a say in {}: the map shows this test's throw, and `--explain` the odds.",
            choices.join(", ")
        )
    })
}
