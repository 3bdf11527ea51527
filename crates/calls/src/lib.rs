//! A game's calls as JSON lines: what `drive` reads, and what a recording holds.
//!
//! It knows no disk, clock or compiler. Nothing here is a promise but the JSON.

mod answer;
mod apply;
mod json;
mod lines;
mod packing;
pub mod recording;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::recording::Header;

pub use answer::{
    Answer, ChoiceAnswer, DecisionAnswer, FaultAnswer, Refusal, StageAnswer, StepAnswer, Undecided,
};
pub use json::{Id, Item, Json, Number};
pub use lines::{Line, Lines};
pub use packing::Packer;

/// That of an event which is given none.
pub const USUAL_AMOUNT: f64 = 100.0;

/// One call. An agent is named by its key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "call", rename_all = "snake_case", deny_unknown_fields)]
pub enum Call {
    Spawn {
        agent: Id,
        archetype: String,
        /// There before its tanks start.
        #[serde(default, deserialize_with = "json::named")]
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        values: BTreeMap<String, Json>,
    },
    Despawn {
        agent: Id,
    },
    Set {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        agent: Option<Id>,
        name: String,
        /// Whose level, in an item tank.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        item: Option<Id>,
        value: Json,
    },
    Get {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        agent: Option<Id>,
        name: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        item: Option<Id>,
    },
    See {
        agent: Id,
        sense: String,
        items: Vec<Item>,
    },
    Emit {
        agent: Id,
        event: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        amount: Option<Number>,
        /// Its source.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        by: Option<Id>,
    },
    Forget {
        sense: String,
        item: Id,
    },
    Claims {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        sense: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        item: Option<Id>,
        #[serde(default, rename = "as", skip_serializing_if = "Option::is_none")]
        variant: Option<String>,
    },
    Advance {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        agent: Option<Id>,
        seconds: Number,
        /// In a recording, a split world's step, through which its parts' messages wait.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        undelivered: bool,
    },
    Decide {
        agent: Id,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        entry: Option<String>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        explain: bool,
        /// In a recording, what the game got.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        result: Option<Box<DecisionAnswer>>,
    },
    DecideAll {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        entry: Option<String>,
    },
    DecideSome {
        agents: Vec<Id>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        entry: Option<String>,
    },
    Current {
        agent: Id,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        entry: Option<String>,
    },
    Finish(Ending),
    Fail(Ending),
    // With braces, serde refuses unknown fields.
    Faults {},
    Save {
        path: PathBuf,
    },
    Load {
        path: PathBuf,
    },
    Reload {},
    /// Names or selects an agent, and asks whether the inspector wants a pause.
    Inspector {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        agent: Option<Id>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        name: Option<String>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        select: bool,
    },
    // The rest are what a recorder adds.
    Recording(Header),
    Program {
        ir: String,
    },
    Restore {
        save: String,
    },
    RestoreAgent {
        save: String,
    },
    WorkLimit {
        nodes: Id,
    },
    /// For a program whose own `time` or `day` takes that name from `set`.
    Dial {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        time: Option<Number>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        day: Option<Number>,
    },
    Commit {
        agent: Id,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        entry: Option<String>,
        proposal: String,
        result: Box<DecisionAnswer>,
    },
    /// A test's `emit … to`.
    Send {
        agent: Id,
        event: String,
        amount: Number,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        by: Option<Id>,
        to: Id,
    },
    /// In a recording of one agent, a message from another.
    Post {
        from: Id,
        to: Id,
        event: String,
        amount: Number,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        by: Option<Id>,
    },
    /// In a recording of one agent, the others' claims.
    OthersClaim {
        holdings: Vec<(Id, Option<u32>, Id, Id)>,
    },
    Packed {
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        fresh: bool,
        data: String,
    },
    End {},
}

/// The choice that `finish` or `fail` ends: a ticket's, or else an entry's current one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ending {
    pub agent: Id,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entry: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ticket: Option<Id>,
}

impl Call {
    pub fn spawn(agent: Id, archetype: impl Into<String>) -> Call {
        Call::Spawn { agent, archetype: archetype.into(), values: BTreeMap::new() }
    }

    pub fn set(agent: Option<Id>, name: impl Into<String>, value: Json) -> Call {
        Call::Set { agent, name: name.into(), item: None, value }
    }

    pub fn emit(agent: Id, event: impl Into<String>, amount: Option<Number>) -> Call {
        Call::Emit { agent, event: event.into(), amount, by: None }
    }

    pub fn advance(agent: Option<Id>, seconds: f64) -> Call {
        Call::Advance { agent, seconds: Number(seconds), undelivered: false }
    }

    /// Reads one line, without its line end.
    pub fn parse(line: &[u8]) -> Result<Call, Refusal> {
        let text = str::from_utf8(line).map_err(|error| {
            Refusal::new(format!("byte {} of the line is not UTF-8", error.valid_up_to() + 1))
        })?;
        let text = text.trim_start_matches('\u{feff}');
        // serde would also take a list of the fields' values.
        if !text.trim_start().starts_with('{') {
            return Err(Refusal::new(r#"a call is a JSON object, such as {"call": "faults"}"#));
        }
        serde_json::from_str(text).map_err(|error| {
            let place = format!(" at line {} column {}", error.line(), error.column());
            let message = error.to_string();
            let cause = message.strip_suffix(&place).unwrap_or(&message);
            Refusal::new(match cause.strip_prefix("unknown variant") {
                Some(rest) => format!("unknown call{rest}"),
                None if error.is_data() => with_field(text).unwrap_or_else(|| cause.to_owned()),
                None => format!("the line is not JSON: {cause} at column {}", error.column()),
            })
        })
    }
}

/// The error for a value of the wrong type, with its field, which serde doesn't name inside a
/// tagged enum. It is the field without which the error is a different one.
fn with_field(text: &str) -> Option<String> {
    const MOST_FIELDS: usize = 8;
    let mut fields: serde_json::Map<_, _> = serde_json::from_str(text).ok()?;
    let error_of =
        |fields: &serde_json::Map<_, _>| Some(Call::deserialize(fields).err()?.to_string());
    let error = error_of(&fields).filter(|error| error.starts_with("invalid"))?;
    let names: Vec<String> =
        fields.keys().filter(|name| *name != "call").take(MOST_FIELDS).cloned().collect();
    let name = names.into_iter().find(|name| {
        fields.remove(name);
        error_of(&fields).as_ref() != Some(&error)
    })?;
    Some(format!("in `{name}`: {error}"))
}
