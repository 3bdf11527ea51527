//! Plays a whole test for each value, and reads one figure at its end.
//!
//! The figure is compiled as one more `expect … on average`, at the end of a copy of the test, so
//! it has all that a test's expressions have, and its cases are gathered as any line's are.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};

use temperament_compiler::script::{Command, Script, Statement};
use temperament_compiler::syntax::ast::Declaration;
use temperament_compiler::{Compilation, Options, Span, Variation};
use temperament_runtime::{Program, text};

use super::axis::{Axis, Subject};
use super::{Request, pinned};
use crate::figures::{Spread, Unit};
use crate::script::{self, Report, Runner, Seeds};
use crate::situation::{self, Declarations, Situation};
use crate::{Error, Monitor, Progress, Result, parallel, suite};

/// Along the first axis, and along the second, unless the request says.
const STEPS: [u32; 2] = [10, 4];

pub struct Plot<'a> {
    pub test: &'a Script,
    /// The expression, as it was given.
    pub figure: String,
    pub unit: Unit,
    /// Whether it is a bool, counted as 1 or 0.
    pub is_bool: bool,
    /// Whose figure it is: `12 Colonist, over 40 seeds`.
    pub subject: String,
    /// One or two.
    pub axes: Vec<Axis>,
    /// The first axis rises fastest.
    pub samples: Vec<Sample>,
    pub remarks: Vec<String>,
}

pub struct Sample {
    /// Along each axis.
    pub at: Vec<f64>,
    /// `None` if no seed came to its end with a number.
    pub spread: Option<Spread>,
    pub cases: u64,
    /// Whether the test's own expectations hold here, if it has any.
    pub passes: Option<bool>,
    /// Why the first seed that gave no case gave none.
    stop: Option<String>,
}

/// The test with its figure, ready to be played with other values.
struct Rig {
    variation: Variation,
    program: Program,
    script: Script,
    /// The named agents whose figure is read, and whether that of the one in hand is too.
    names: Vec<String>,
    reads_unnamed: bool,
}

pub fn outcome<'a>(
    compilation: &'a Compilation,
    request: Request<'_>,
    figure: &str,
    runner: Runner<'_>,
) -> Result<Plot<'a>> {
    let test = suite::choose(compilation, request.test)?;
    let (mut rig, is_bool) = Rig::new(compilation, test, figure)?;
    let declarations = Declarations::of(&rig.program);
    let (state, agents) = rig.rehearse(&declarations, runner)?;
    let axes = axes(request, compilation, &declarations, &state)?;
    let mut spots = vec![Vec::new()];
    for (axis, steps) in axes.iter().zip(STEPS) {
        let values = axis.samples(Some(request.steps.unwrap_or(steps)));
        let with = |at| spots.iter().map(move |spot: &Vec<f64>| [&spot[..], &[at]].concat());
        spots = values.into_iter().flat_map(with).collect();
    }

    let done = AtomicU64::new(0);
    let report = || runner.monitor.count("sweep", done.load(Ordering::Relaxed), spots.len() as u64);
    let follow = |_: Progress<'_>| report().map_or(ControlFlow::Break(()), ControlFlow::Continue);
    // The threads go to the seeds or to the values, whichever are more.
    let seeds = Seeds::of(test).count;
    let (outer, threads) =
        if seeds > spots.len() as u64 { (1, runner.threads) } else { (runner.threads, 1) };
    let inner = Runner { monitor: Monitor::new(&follow), threads, ..runner };
    let samples = parallel::map(outer, spots.len(), |index| {
        report()?;
        let spot: Vec<_> = axes.iter().zip(spots[index].iter().copied()).collect();
        let sample = rig.sample(compilation, &declarations, &spot, inner);
        done.fetch_add(1, Ordering::Relaxed);
        sample
    });
    let samples = samples.into_iter().collect::<Result<Vec<_>>>()?;

    let stopped = samples.iter().find_map(|sample| Some((sample, sample.stop.as_ref()?)));
    let remarks = stopped.map(|(sample, cause)| {
        let spot = axes
            .iter()
            .zip(&sample.at)
            .map(|(axis, at)| format!("{} {}", axis.name, axis.label(*at)));
        format!(
            "Some cases are missing. The first is at {}: {cause}.",
            spot.collect::<Vec<_>>().join(" and ")
        )
    });
    let who =
        if agents > 1 { format!("each of {agents} {}", state.archetype) } else { state.archetype };
    Ok(Plot {
        test,
        figure: figure.into(),
        unit: if is_bool { Unit::Percent } else { Unit::of(&[figure.trim().into()]) },
        is_bool,
        subject: format!(
            "{who} at the end of the test, over {}",
            text::count(seeds as usize, "seed")
        ),
        axes,
        samples,
        remarks: remarks.into_iter().collect(),
    })
}

impl Plot<'_> {
    /// The samples along the first axis, for each value of the second.
    pub fn curves(&self) -> Vec<(Option<String>, &[Sample])> {
        let curves = self.samples.chunk_by(|a, b| a.at.get(1) == b.at.get(1));
        let name = |first: &Sample| {
            let (axis, at) = self.axes.get(1).zip(first.at.get(1))?;
            Some(format!("{} {}", axis.name, axis.label(*at)))
        };
        curves.map(|samples| (name(&samples[0]), samples)).collect()
    }
}

fn axes(
    request: Request<'_>,
    compilation: &Compilation,
    declarations: &Declarations,
    state: &Situation,
) -> Result<Vec<Axis>> {
    let mut axes: Vec<Axis> = Vec::new();
    for text in [request.first].into_iter().chain(request.second) {
        let axis = Axis::parse(text, compilation, declarations, state)?;
        if !matches!(axis.subject, Subject::Value(..) | Subject::Constant(_))
            || axis.coordinate.is_some()
        {
            return Err(Error::new(format!(
                "can't hold `{}` through a whole test; have the test take it from a `const`, and vary that",
                axis.name
            )));
        }
        if axes.iter().any(|other| other.subject == axis.subject) {
            return Err(Error::new(format!("`{}` is given twice", axis.name)));
        }
        axes.push(axis);
    }
    Ok(axes)
}

impl Rig {
    /// Says too whether the figure is a bool.
    fn new(compilation: &Compilation, test: &Script, figure: &str) -> Result<(Rig, bool)> {
        let lines = &compilation.sources[test.span.file].ast.declarations;
        let line = lines
            .iter()
            .find(|it| matches!(&it.kind, Declaration::Test(own) if own.name.span == test.span));
        let whole = line.map_or("", |line| compilation.sources.text(line.span));
        let opening = whole.strip_suffix('}').unwrap_or(whole);
        let compile = |left: String| {
            let extra_tests = vec![format!("{opening}\nexpect {left} == 0 on average\n}}\n")];
            let variation =
                Variation { extra_tests, omits_own_tests: true, ..Variation::default() };
            let varied =
                compilation.vary(&variation, Options { tests: true, ..Options::default() });
            match (varied.program, <[Script; 1]>::try_from(varied.scripts)) {
                (Some(program), Ok([script]))
                    if script.statements.len() == test.statements.len() + 1 =>
                {
                    Ok(Rig { variation, program, script, names: Vec::new(), reads_unnamed: true })
                }
                _ => Err(varied.diagnostics.into_iter().next().map(Box::new)),
            }
        };
        let number = compile(format!("({figure})")).map(|rig| (rig, false));
        let either = number.or_else(|error| {
            compile(format!("(if ({figure}) then 1 else 0)"))
                .map(|rig| (rig, true))
                .map_err(|_| error)
        });
        either.map_err(|error| {
            let help =
                error.as_ref().and_then(|it| it.help.as_ref()).map(|help| format!(" ({help})"));
            let cause = error.map_or("it isn't one expression".into(), |error| error.message);
            Error::new(format!(
                "can't read the outcome `{figure}`: {cause}{}",
                help.unwrap_or_default()
            ))
        })
    }

    /// Plays one seed, to learn whose figure is meant: that of the agent in hand at the end, and
    /// of each named agent of its archetype. Gives its situation, and how many they are.
    fn rehearse(
        &mut self,
        declarations: &Declarations,
        runner: Runner<'_>,
    ) -> Result<(Situation, usize)> {
        let statements = situation::without_expects(&self.script.statements);
        let script = Script { statements, ..self.script.clone() };
        let outcome =
            runner.play(&self.program, &script, &mut script::Unwatched { goes_on: true })?;
        let refuse =
            |cause: &str| Error::new(format!("can't sweep the test \"{}\": {cause}", script.name));
        if let Some(failure) = &outcome.failure {
            return Err(refuse(&failure.message));
        }
        let key = outcome.in_hand.ok_or_else(|| refuse("it spawns no agent"))?;
        let world = &outcome.world;
        let state = Situation::of(world, &declarations.schema, world.agent(key)?)?;
        let names =
            script::walk(&script.statements).into_iter().filter_map(|it| match &it.command {
                Command::Spawn { archetype, name, .. } if *archetype == state.archetype => {
                    name.clone()
                }
                _ => None,
            });
        self.names = Vec::from_iter(names.collect::<BTreeSet<_>>());
        let is_named = |key| {
            let called = outcome.names.get(&key).and_then(|called| called.split(' ').next());
            self.names.iter().any(|name| Some(&**name) == called)
        };
        let agents =
            world.agents().filter(|agent| agent.key() == key || is_named(agent.key())).count();
        self.reads_unnamed = !is_named(key);
        Ok((state, agents))
    }

    fn sample(
        &self,
        compilation: &Compilation,
        declarations: &Declarations,
        spot: &[(&Axis, f64)],
        runner: Runner<'_>,
    ) -> Result<Sample> {
        let at = spot.iter().map(|(_, at)| *at).collect();
        let empty = Sample { at, spread: None, cases: 0, passes: None, stop: None };
        let varied = match pinned::with_constants(compilation, &self.variation, spot) {
            Ok(varied) => varied,
            Err(cause) => return Ok(Sample { stop: Some(cause.to_string()), ..empty }),
        };
        let (program, script) = (varied.as_ref())
            .and_then(|(program, varied)| Some((program, varied.scripts.first()?)))
            .unwrap_or((&self.program, &self.script));
        let has = |archetype: &str, name: &str| {
            declarations.settables(archetype).iter().any(|it| it.name == name)
        };
        let mut statements = pinned::with_values(&script.statements, spot, has);
        let Some(reading) = statements.pop() else { return Ok(empty) };
        let span = reading.span;
        statements.extend(self.reads_unnamed.then(|| reading.clone()));
        let each = Command::WithEach { names: self.names.clone(), body: vec![reading] };
        statements.push(Statement { span, command: each });
        let report = runner.survey(program, &Script { statements, ..script.clone() })?;
        Ok(read(&report, span, empty))
    }
}

/// `span` is of the line that reads the figure.
fn read(report: &Report, span: Span, empty: Sample) -> Sample {
    let (reading, own): (Vec<_>, Vec<_>) =
        report.expectations.iter().partition(|it| it.span == span);
    let stopped = report.failure.as_ref();
    let stop = stopped
        .and_then(|it| Some(format!("seed {} stops ({})", it.seed, it.failure.as_ref()?.message)));
    let passes = stop.is_none() && report.unmet_untils == 0 && own.iter().all(|line| line.passed());
    Sample {
        spread: reading.first().and_then(|line| Spread::of(line.series.first()?, 0)),
        cases: reading.first().map_or(0, |line| line.count),
        passes: (!own.is_empty() || !passes).then_some(passes),
        stop,
        ..empty
    }
}
