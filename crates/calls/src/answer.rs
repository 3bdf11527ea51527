//! What a call gives back.

use std::fmt;

use serde::{Deserialize, Serialize};
use temperament_runtime::inspect::{Choice, StageEnd};
use temperament_runtime::{Explanation, Step, Ticket, World};

use super::{Id, Json, Number};

/// The fields that a successful call adds to `"ok": true`.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Answer {
    Done {},
    Value {
        value: Json,
    },
    Decision {
        #[serde(flatten)]
        decision: DecisionAnswer,
        #[serde(skip_serializing_if = "Option::is_none")]
        explanation: Option<Box<Explanation>>,
    },
    Decisions {
        decisions: Vec<DecisionAnswer>,
        /// The others have decided, so this can't be a refusal of the whole call.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        errors: Vec<Undecided>,
    },
    Current {
        choice: Option<ChoiceAnswer>,
    },
    Agents {
        agents: Vec<Id>,
    },
    Inspector {
        paused: bool,
    },
    Faults {
        faults: Vec<FaultAnswer>,
    },
    Report {
        report: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DecisionAnswer {
    /// Only in a crowd's answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<Id>,
    pub steps: Vec<StepAnswer>,
    pub score: Number,
    pub changed: bool,
    pub ticket: Option<Id>,
    pub ended: Vec<Id>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepAnswer {
    pub action: String,
    pub args: Vec<Json>,
}

/// An entry's current choice.
#[derive(Debug, Serialize)]
pub struct ChoiceAnswer {
    pub steps: Vec<StepAnswer>,
    pub score: Number,
    pub ticket: Id,
    pub motive: String,
    pub age: Number,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stage: Option<StageAnswer>,
}

/// Where a job has got to.
#[derive(Debug, Serialize)]
pub struct StageAnswer {
    pub index: usize,
    pub count: usize,
    /// Why the stage before it ended.
    pub after: Option<StageEnd>,
}

/// An agent that passed the work limit.
#[derive(Debug, Serialize)]
pub struct Undecided {
    pub agent: Id,
    pub error: String,
}

#[derive(Debug, Serialize)]
pub struct FaultAnswer {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub count: u64,
    pub cause: &'static str,
}

/// Why a call changed nothing.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Refusal {
    pub error: String,
}

impl Answer {
    /// Of a load: what found no place in the program, if anything.
    pub fn loaded(world: &World) -> Answer {
        let lines: Vec<_> = world.load_report().iter().map(ToString::to_string).collect();
        if lines.is_empty() { Answer::Done {} } else { Answer::Report { report: lines.join("\n") } }
    }

    /// The line that answers a call, without its line end.
    pub fn line(result: &Result<Answer, impl Serialize>) -> String {
        #[derive(Serialize)]
        struct Envelope<T> {
            ok: bool,
            #[serde(flatten)]
            fields: T,
        }
        match result {
            Ok(fields) => serde_json::to_string(&Envelope { ok: true, fields }),
            Err(fields) => serde_json::to_string(&Envelope { ok: false, fields }),
        }
        .unwrap_or_else(|error| {
            serde_json::json!({ "ok": false, "error": error.to_string() }).to_string()
        })
    }
}

impl DecisionAnswer {
    pub fn new<'a>(
        world: &World,
        steps: impl Iterator<Item = Step<'a>>,
        score: f64,
        changed: bool,
        ticket: Option<Ticket>,
        ended: &[Ticket],
    ) -> DecisionAnswer {
        DecisionAnswer {
            agent: None,
            steps: steps.map(|step| StepAnswer::new(world, step)).collect(),
            score: Number(score),
            changed,
            ticket: ticket.map(|ticket| Id(ticket.0)),
            ended: ended.iter().map(|ticket| Id(ticket.0)).collect(),
        }
    }
}

impl ChoiceAnswer {
    pub fn new(world: &World, choice: &Choice) -> ChoiceAnswer {
        ChoiceAnswer {
            steps: choice.steps().map(|step| StepAnswer::new(world, step)).collect(),
            score: Number(choice.score),
            ticket: Id(choice.ticket.0),
            motive: choice.motive.clone(),
            age: Number(choice.age),
            stage: choice.stage.as_ref().map(|it| StageAnswer {
                index: it.index,
                count: it.count,
                after: it.after,
            }),
        }
    }
}

impl StepAnswer {
    pub fn new(world: &World, step: Step<'_>) -> StepAnswer {
        StepAnswer {
            action: world.name(step.action).to_owned(),
            args: step.args.iter().map(|&value| Json::from_value(value, world)).collect(),
        }
    }
}

impl Refusal {
    pub fn new(error: impl Into<String>) -> Refusal {
        Refusal { error: error.into() }
    }
}

impl From<temperament_runtime::Error> for Refusal {
    fn from(error: temperament_runtime::Error) -> Refusal {
        Refusal::new(error.to_string())
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.error)
    }
}

impl std::error::Error for Refusal {}
