//! The calls that use files: `save`, `load` and `reload`.

use std::path::Path;

use serde::Serialize;
use temperament_calls::{Answer, Call, Refusal};
use temperament_runtime::{Key, Save, World};

use crate::output::Output;
use crate::{Diagnostic, Report, Source, disk};

/// Why a call changed nothing.
#[derive(Debug, Serialize)]
pub struct Failure {
    pub error: String,
    /// Of a failed `reload`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub diagnostics: Vec<Diagnostic>,
}

impl From<Refusal> for Failure {
    fn from(Refusal { error }: Refusal) -> Failure {
        Failure { error, diagnostics: Vec::new() }
    }
}

/// Makes any call on a world whose program comes from `source`.
pub fn apply_with(call: &Call, source: &mut Source, world: &mut World) -> Result<Answer, Failure> {
    if let (Call::Inspector { agent, name, select }, Some(inspector)) = (call, source.inspector()) {
        match agent.map(|key| world.agent(Key(key.0))).transpose().map_err(Refusal::from)? {
            Some(agent) => {
                name.iter().for_each(|name| inspector.name(agent.key(), name));
                select.then(|| inspector.select(agent.key()));
            }
            None if name.is_some() || *select => {
                return Err(Refusal::new("\"name\" and \"select\" need \"agent\"").into());
            }
            None => {}
        }
        return Ok(Answer::Inspector { paused: inspector.is_paused() });
    }
    if !matches!(call, Call::Reload {}) {
        return Ok(apply(call, world)?);
    }
    match source.reload(world) {
        Report::Failed(error) => {
            Err(Failure { error: error.to_string(), diagnostics: error.diagnostics().to_vec() })
        }
        loaded => Ok(Answer::Report { report: loaded.to_string() }),
    }
}

/// Makes any call but `reload`.
pub fn apply(call: &Call, world: &mut World) -> Result<Answer, Refusal> {
    match call {
        Call::Save { path } => Output::Save
            .write_with(path, |file| world.save().write_ron(file))
            .map_err(|error| refuse_file("write", path, error))?,
        Call::Load { path } => {
            load(world, path)?;
            return Ok(Answer::loaded(world));
        }
        _ => return call.apply(world),
    }
    Ok(Answer::Done {})
}

fn load(world: &mut World, path: &Path) -> Result<(), Refusal> {
    let bytes = disk::read_stored(path).map_err(|error| refuse_file("read", path, error))?;
    let text =
        str::from_utf8(&bytes).map_err(|_| refuse_file("load", path, "it is not UTF-8 text"))?;
    let loaded = Save::from_ron(text).and_then(|save| world.load(&save));
    loaded.map_err(|error| refuse_file("load", path, error))
}

fn refuse_file(verb: &str, path: &Path, cause: impl std::fmt::Display) -> Refusal {
    Refusal::new(format!("can't {verb} `{}`: {cause}", path.display()))
}
