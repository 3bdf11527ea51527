//! "It should have…": a recorded decision becomes a test that expects another winner, and `tune`
//! looks for numbers under which that passes.

use std::path::Path;

use serde::{Deserialize, Serialize};
use temperament_calls::Id;
use temperament_compiler::{Files, Options, normalize};
use temperament_runtime::explanation::CandidateExplanation;
use temperament_runtime::inspect::Type;
use temperament_runtime::{Program, text};

use super::{Rewrite, compiled};
use crate::replay::{Moment, Playback, Recording, Wanted, When, as_wish};
use crate::script::Runner;
use crate::tune::{Edited, Project, Settings, Tuning, Verdict};
use crate::words::code;
use crate::{Error, Monitor, Result, situation};

/// A decision, as a page counts them, and the candidate that should have won it.
#[derive(Deserialize)]
pub struct Wish {
    pub key: Id,
    pub entry: String,
    /// From 1, in that entry.
    pub decision: u64,
    pub label: String,
}

#[derive(Serialize)]
pub struct Proposal {
    pub test: String,
    /// Whether, before the edit, every candidate wins or loses in the test as it did in the game.
    #[serde(rename = "isFaithful")]
    pub is_faithful: bool,
    pub tuning: Tuning,
    /// The test, and the edit if one was found.
    #[serde(skip)]
    pub rewrites: Vec<Rewrite>,
}

pub fn propose(
    root: &Path,
    files: &dyn Files,
    recording: &dyn Recording,
    wish: &Wish,
    runner: Runner<'_>,
) -> Result<Proposal> {
    let plain = compiled(root, files, Options::default())?;
    let source = plain.sources.iter().find(|it| normalize(&it.path) == normalize(root));
    let (Some(program), Some(source)) = (&plain.program, source) else {
        return Err(Error::file("add a test to", root, "it is not a program's source"));
    };
    let moment = moment(program, recording, wish)?;
    let mut candidates = moment.explanation.groups.iter().flat_map(|group| &group.candidates);
    let candidate = candidates.find(|it| it.label == wish.label && !it.steps.is_empty());
    let candidate = candidate.ok_or_else(|| {
        Error::new(format!("{} is no motive of that decision", code(&wish.label)))
    })?;

    let (archetype, time) = (&moment.explanation.archetype, text::duration(moment.elapsed));
    let name = format!("{archetype} {} at {time} should {}", wish.key.0, candidate.label);
    // Two tests may not have one name.
    let names =
        (1..).map(|count| if count == 1 { name.clone() } else { format!("{name}, {count}") });
    let name = { names }.find(|it| !source.text.contains(&format!("\"{it}\""))).unwrap_or(name);
    let (test, is_faithful) = as_wish(
        &moment,
        &plain,
        program,
        name,
        expected(program, archetype, candidate),
        runner.monitor,
    )?;

    let line_end = if source.text.contains("\r\n") { "\r\n" } else { "\n" };
    let gap = if source.text.ends_with('\n') { "\n" } else { "\n\n" };
    let with_test =
        source.encode(&(source.text.clone() + &format!("{gap}{test}").replace('\n', line_end)));
    let (paths, edited) =
        ([source.path.clone()], Edited::one(files, &source.path, with_test.clone()));
    compiled(root, &edited, Options { tests: true, ..Options::default() })?;
    let project = Project::load(&paths, &edited, &[]).map_err(|found| {
        Error::new(found.diagnostics.first().map_or("the files have errors", |it| &it.message))
    })?;
    let mut tuning = project.tune(&Settings::default(), runner)?;
    for change in &mut tuning.changes {
        let from_root = root.parent().and_then(|it| Path::new(&change.file).strip_prefix(it).ok());
        change.file =
            from_root.map_or(change.file.clone(), |it| it.display().to_string().replace('\\', "/"));
    }

    let tuned = tuning.files.iter().filter(|_| tuning.result == Verdict::Found);
    let mut rewrites = tuned
        .map(|it| Rewrite::of(files, &it.path, it.content.clone()))
        .collect::<Result<Vec<_>>>()?;
    if rewrites.iter().all(|it| it.path != source.path) {
        rewrites.push(Rewrite::of(files, &source.path, with_test)?);
    }
    Ok(Proposal { is_faithful, test, tuning, rewrites })
}

fn moment(program: &Program, recording: &dyn Recording, wish: &Wish) -> Result<Moment> {
    let open = || Playback::open(program, recording, Monitor::default());
    let (mut playback, entry, mut count) = (open()?, Some(wish.entry.clone()), 0);
    while let Some(call) = playback.next_call()? {
        playback.make(&call)?;
        let named = |entry| situation::unless_default(&playback.world, wish.key, entry);
        if situation::decider(&call)
            .is_some_and(|(key, own)| key == wish.key && named(own) == named(&entry))
        {
            count += 1;
            if count == wish.decision {
                let line = playback.calls.line;
                let wanted =
                    Wanted { agent: wish.key, entry: named(&entry), when: When::Line(line) };
                return Moment::at(open()?, &wanted, line);
            }
        }
    }
    Err(Error::new("that decision is no longer kept"))
}

/// What follows `expect choice`. For a job, or a motive that does a group, `Err` is a condition.
fn expected(
    program: &Program,
    archetype: &str,
    candidate: &CandidateExplanation,
) -> std::result::Result<String, String> {
    let (schema, motives) =
        (program.schema(), program.archetype(archetype).map(|it| it.motives).unwrap_or_default());
    let steps = candidate.steps.iter().map(|step| {
        let motive = motives.iter().find(|it| it.name == step.motive);
        let targets = motive.iter().flat_map(|it| &it.targets).zip(&step.targets);
        let sensed = targets.filter(|(over, _)| schema.senses.iter().any(|it| it.name == **over));
        let targeting: String =
            sensed.map(|(sense, id)| format!(" and targeting({sense}({id}))")).collect();
        let motive = motive.filter(|it| it.stages.is_empty());
        let action = motive
            .and_then(|it| schema.actions.iter().find(|own| Some(&own.name) == it.action.as_ref()));
        let (motive, action) =
            motive.zip(action).ok_or_else(|| format!("doing({}){targeting}", step.motive))?;
        // Other arguments are left open, since an edit may move them.
        let takes_targets =
            action.parameters.iter().cloned().eq(motive.targets.iter().cloned().map(Type::Item));
        let targets = step.targets.iter().filter(|_| takes_targets).map(u64::to_string);
        Ok(text::call(&action.name, targets))
    });
    Ok(text::sequence(steps.collect::<std::result::Result<Vec<_>, String>>()?.into_iter()))
}
