//! `temperament sweep`.

use std::path::PathBuf;

use temperament::snapshot::Snapshot;
use temperament::write_atomically;
use temperament_compiler::script::{Command, Script, Statement};
use temperament_compiler::{Compilation, Options};

use super::run::choose;
use crate::output::{BOLD, DIM, Out, PLAIN, WARN};
use crate::progress::Progress;
use crate::script::{self, Limits};
use crate::sweep::axis::Axis;
use crate::sweep::scene::Scene;
use crate::sweep::{Map, export, print};
use crate::{Done, Status, Trouble, findings, page, project, situation, verdict};

#[derive(clap::Args)]
pub struct Args {
    /// A .npc file
    file: PathBuf,
    /// One or two values to vary, each with a range if its own won't do: `bravery`, `health=0..50`,
    /// `enemies.distance` (every item), `enemies.7.distance`, `position.x`, `time`, `day` or `wait`
    #[arg(value_name = "NAME[=LOW..HIGH]", num_args = 1..=2, required = true, action = clap::ArgAction::Set)]
    values: Vec<String>,
    /// Start from the test whose name contains this, not the file's first
    #[arg(long, value_name = "TEXT")]
    test: Option<String>,
    /// Start from just before this line of the file, not before the test's last decision
    #[arg(long, value_name = "N", conflicts_with = "test")]
    line: Option<u32>,
    /// The entry to decide, if not that decision's
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Sample each range in this many steps; a choice that wins for less than a step may be missed
    /// [default: 100, or 96 for `time`]
    #[arg(long = "steps", value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..=2000))]
    resolution: Option<u32>,
    /// Explain each choice that wins, at one spot where it does
    #[arg(long)]
    explain: bool,
    /// Write the samples and thresholds as CSV
    #[arg(long, value_name = "OUT", value_parser = export::csv_path)]
    csv: Option<PathBuf>,
    /// Write the map as a self-contained page
    #[arg(long, value_name = "OUT", value_parser = page::report_path)]
    html: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(args: &Args, out: &mut Out) -> Done {
    if let Some(path) = args.html.as_ref().filter(|_| args.html == args.csv) {
        return Err(Trouble::file("write", path, "both `--html` and `--csv` name it"));
    }
    let options = Options { tests: true, ..Options::default() };
    let compilation = project::compile_file(&args.file, &Snapshot::default(), options)?;
    let sources = &compilation.sources;
    let Some(program) = &compilation.program else {
        findings::print_errors(out, &compilation.diagnostics, sources);
        return Ok(Status::Faulty);
    };
    let (test, cut) = situation_of(args, &compilation)?;
    let entry = args.entry.clone().or_else(|| test.statements.get(cut).and_then(entry_of)?.clone());
    let script =
        Script { statements: situation::without_expects(&test.statements[..cut]), ..test.clone() };
    let outcome = script::play(program, &script, args.limits, &mut Progress::new(&test.name));
    if outcome.failure.is_some() {
        verdict::print_failure(out, 0, &outcome, sources);
        return Ok(Status::Faulty);
    }
    let mut scene =
        Scene::new(program, script, args.limits, entry, outcome.world).map_err(|cause| {
            Trouble::new(format!("can't sweep from the test \"{}\": {cause}", test.name))
        })?;
    let (across, up) = axes(args, &scene, program)?;
    let map = Map::survey(&mut scene, across, up, args.resolution);

    let moment = match test.statements.get(cut) {
        Some(next) => format!("just before line {}", sources.position(next.span).line),
        None => "at the end of the test".into(),
    };
    let (place, subject) =
        (verdict::place(sources, test.span), format!("{}, {moment}", scene.state.archetype));
    out.text(BOLD, &test.name).raw("  ").line(DIM, &place).line(PLAIN, &subject).end_line();
    print::print(out, &map);
    let dice = explain(args, &map, &mut scene, out);
    let refusal = scene
        .refusal
        .take()
        .map(|cause| format!("Where there is no decision, the first cause is: {cause}."));
    let remarks: Vec<_> = dice.into_iter().chain(refusal).collect();
    remarks.iter().for_each(|remark| _ = out.end_line().line(WARN, remark));

    if args.csv.is_some() || args.html.is_some() {
        out.end_line();
    }
    if let Some(path) = &args.csv {
        let written = export::csv(&map)
            .map_err(std::io::Error::from)
            .and_then(|csv| write_atomically(path, csv));
        written.map_err(|cause| Trouble::file("write", path, cause))?;
        out.line(DIM, format_args!("Wrote {}", path.display()));
    }
    if let Some(path) = &args.html {
        let source = format!("{place} · {subject}");
        let heading =
            page::Heading { title: test.name.clone(), source, remarks, ..Default::default() };
        page::write_map(path, &heading, &export::picture(&map), out, |column, row| {
            scene.explain(&map.spot(map.columns[column], map.rows[row].up))
        })?;
    }
    Ok(Status::Fine)
}

/// The test, and how many of its statements make the situation.
fn situation_of<'a>(
    args: &Args,
    compilation: &'a Compilation,
) -> Result<(&'a Script, usize), Trouble> {
    let Some(line) = args.line else {
        let test = choose(compilation, args.test.as_deref())?;
        let decides = |statement: &Statement| entry_of(statement).is_some();
        return Ok((
            test,
            test.statements.iter().rposition(decides).unwrap_or(test.statements.len()),
        ));
    };
    let own = compilation.scripts.iter().filter(|test| test.span.file == compilation.root);
    let is_there =
        |statement: &Statement| compilation.sources.position(statement.span).line == line;
    let found =
        own.filter_map(|test| Some((test, test.statements.iter().position(is_there)?))).next();
    found.ok_or_else(|| {
        Trouble::new(format!("no statement of a test starts on line {line}, outside a `repeat`"))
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
fn axes(
    args: &Args,
    scene: &Scene<'_>,
    program: &temperament::Program,
) -> Result<(Axis, Option<Axis>), Trouble> {
    let parse = |text: &String| Axis::parse(text, program.ir(), &scene.state);
    match (parse(&args.values[0])?, args.values.get(1).map(parse).transpose()?) {
        (first, Some(second))
            if (&first.subject, first.coordinate) == (&second.subject, second.coordinate) =>
        {
            Err(Trouble::new(format!("`{}` is given twice", first.name)))
        }
        (first, Some(second)) if first.is_named() && !second.is_named() => {
            Ok((second, Some(first)))
        }
        axes => Ok(axes),
    }
}

/// Looks into each choice once. Gives a remark if dice decide any.
fn explain(args: &Args, map: &Map, scene: &mut Scene<'_>, out: &mut Out) -> Option<String> {
    let mut by_dice = Vec::new();
    for choice in map.choices() {
        let spots = map.rows.iter().flat_map(|row| {
            let stretches = row.stretches.iter().zip(map.middles(row));
            stretches.filter(|(it, _)| it.winner.choice == choice).map(|(_, at)| (at, row.up))
        });
        let spots: Vec<_> = spots.collect();
        let Some(&(across, up)) = spots.get(spots.len() / 2) else { continue };
        let spot = map.spot(across, up);
        let Some(explanation) = scene.explain(&spot) else { continue };
        let candidates = explanation.groups.iter().flat_map(|group| &group.candidates);
        if candidates.filter_map(|it| it.odds).any(|odds| odds > 0.0 && odds < 1.0) {
            by_dice.push(choice);
        }
        if args.explain {
            let spot: Vec<_> = spot
                .iter()
                .map(|(axis, at)| format!("{} {}", axis.name, axis.label(*at)))
                .collect();
            out.end_line().line(BOLD, format_args!("At {}:", spot.join(" and "))).block(
                2,
                PLAIN,
                explanation,
            );
        }
    }
    (!by_dice.is_empty()).then(|| {
        format!(
            "Dice have a say in {}: the map shows this test's throw, and `--explain` the odds.",
            by_dice.join(", ")
        )
    })
}
