//! Recordings: a game's calls as JSON lines, with all that it takes to make them again.

mod reader;
pub mod restore;
mod transcript;

use std::io::BufRead;

use serde::{Deserialize, Serialize};
use temperament_runtime::World;

use crate::{Answer, Call, DecisionAnswer, Json, Number, Refusal, StepAnswer};

pub use reader::Reader;
pub use transcript::{END, Transcript, answer};

/// The format version that this release writes.
pub const VERSION: u32 = 2;

/// A recording's first line. Unknown fields pass, so that a newer format is named as such.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub version: u32,
    /// Seconds that the world had advanced since the recorder began.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub elapsed: Option<Number>,
}

impl Header {
    pub(crate) fn check(&self) -> Result<(), Refusal> {
        Err(Refusal::new(match (self.version, self.elapsed) {
            (0, _) => "the recording has format version 0, which no release writes".into(),
            (found, _) if found > VERSION => format!(
                "the recording has format version {found}, from a newer release; \
                 this one reads up to {VERSION}"
            ),
            (_, Some(Number(seconds))) if !(seconds >= 0.0 && seconds.is_finite()) => {
                format!("the recording can't begin after {seconds} seconds")
            }
            _ => return Ok(()),
        }))
    }
}

/// Replays a recording with the programs in it, and counts its decisions, which must all match.
pub fn verify(reader: Reader<impl BufRead>, world: &mut World) -> Result<u64, String> {
    let mut matched = 0;
    for read in reader {
        let (line, call) = read?;
        let answer = call.apply(world).map_err(|cause| format!("line {line}: {cause}"))?;
        if let (Some(recorded), Answer::Decision { decision, .. }) = (result(&call), answer) {
            if !is_same_decision(recorded, &decision) {
                return Err(format!("line {line}: recorded {recorded:?}, replayed {decision:?}"));
            }
            matched += 1;
        }
    }
    Ok(matched)
}

/// What the game got from this call, if it is a recorded decision.
pub fn result(call: &Call) -> Option<&DecisionAnswer> {
    match call {
        Call::Decide { result, .. } => result.as_deref(),
        Call::Commit { result, .. } => Some(result),
        _ => None,
    }
}

/// Whether all that the game reads is the same, to the last bit of the score.
pub fn is_same_decision(a: &DecisionAnswer, b: &DecisionAnswer) -> bool {
    is_same_choice(&a.steps, &b.steps)
        && (a.score, a.changed, a.ticket, &a.ended) == (b.score, b.changed, b.ticket, &b.ended)
}

/// Whether the actions and their arguments are the same.
pub fn is_same_choice(a: &[StepAnswer], b: &[StepAnswer]) -> bool {
    let is_same_step = |(a, b): (&StepAnswer, &StepAnswer)| {
        (&a.action, a.args.len()) == (&b.action, b.args.len())
            && a.args.iter().zip(&b.args).all(is_same_argument)
    };
    a.len() == b.len() && a.iter().zip(b).all(is_same_step)
}

/// An item that has been through JSON comes back as a number or, if it is large, as a word.
fn is_same_argument(pair: (&Json, &Json)) -> bool {
    match pair {
        (Json::Item(id), Json::Number(number)) | (Json::Number(number), Json::Item(id)) => {
            id.0 as f64 == number.0 && id.0 == number.0 as u64
        }
        (Json::Item(id), Json::Word(word)) | (Json::Word(word), Json::Item(id)) => {
            word.parse() == Ok(id.0)
        }
        (a, b) => a == b,
    }
}
