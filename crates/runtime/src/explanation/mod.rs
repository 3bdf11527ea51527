//! Why an agent chooses what it does, and why not the rest.
//!
//! An [`Explanation`] is plain data. Its `Display` is text for a designer, and it serialises to
//! the JSON that `temperament drive` gives.

mod build;
mod candidate;
mod json;
mod ruled_out;
mod tanks;
mod text;

pub(crate) use build::explain;

use crate::error::Location;
use crate::inspect::StageEnd;
use serde::Serialize;

/// One decision, explained.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The agent's archetype.
    pub archetype: String,
    /// The entry that was asked; empty if the agent is frozen or an edit removed the entry.
    pub entry: String,
    /// The steps as a test writes them: `move(2) then attack(9)`, or `nothing`.
    pub choice: String,
    /// The members chosen, from the entry's group down.
    pub path: Vec<String>,
    /// The decision's score. While a hold lasts, it is the one that the choice had when it was made.
    pub score: f64,
    /// The groups that were asked, the entry's first.
    pub groups: Vec<GroupExplanation>,
    /// The agent's tanks.
    pub tanks: Vec<TankExplanation>,
    /// Its item tanks' levels for each target that is listed, and the few that are furthest from rest.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<LevelExplanation>,
    /// Where the chosen job stands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<JobExplanation>,
    /// The stage that had just ended when this was decided.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended: Option<EndedStage>,
}

/// The stage that a job is at.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct JobExplanation {
    /// The job.
    pub motive: String,
    /// The stage's action.
    pub stage: String,
    /// Its place among the job's stages, from 0.
    pub index: usize,
    /// How many stages the job has.
    pub count: usize,
    /// Whether this decision takes the job up again after an interruption.
    pub resumed: bool,
}

/// A stage that has ended.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EndedStage {
    /// The job.
    pub motive: String,
    /// The stage's action.
    pub stage: String,
    /// Why it ended.
    pub why: StageEnd,
}

/// An item tank's level for one item.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LevelExplanation {
    /// The tank.
    pub name: String,
    /// Its sense.
    pub sense: String,
    /// The item's id.
    #[serde(serialize_with = "json::id")]
    pub item: u64,
    /// The level.
    pub level: f64,
    /// As for [`TankExplanation::events`].
    pub events: Vec<Rainfall>,
}

/// How one group chose.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GroupExplanation {
    /// Its name.
    pub name: String,
    /// `best`, `first` or `ratio`.
    pub rule: &'static str,
    /// Where it is written.
    pub location: Location,
    /// The hold that keeps it from choosing afresh.
    pub hold: Option<Hold>,
    /// Each member's top few candidates, and of those that aren't available, the few that got
    /// furthest. A `best` lists them by rank, the others by member.
    pub candidates: Vec<CandidateExplanation>,
    /// How many more there are.
    pub omitted: u64,
    /// Why some of those aren't available. A very large search is only counted in part.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ruled_out: Vec<RuledOut>,
}

/// Some candidates that aren't listed, and that one condition makes unavailable.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RuledOut {
    /// Their motive or sequence.
    pub member: String,
    /// How many there are.
    pub count: u64,
    /// Such as "`o.kind == bench` is false".
    pub reason: String,
}

/// A hold that is in force.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Hold {
    /// The motive that holds.
    pub motive: String,
    /// The most seconds that it will still last, if it has a duration.
    pub left: Option<f64>,
}

/// One thing that a group could have chosen.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CandidateExplanation {
    /// The motive, sequence or group.
    pub member: String,
    /// The same with its targets' ids: `move(2) then attack(9)`.
    pub label: String,
    /// Where the group lists it.
    pub location: Location,
    /// Whether it is the group's fallback.
    pub fallback: bool,
    /// The sum of its steps' scores, if it is available and isn't a group.
    pub score: Option<f64>,
    /// What inertia and margin add to that, since it is the group's current candidate.
    pub inertia: f64,
    /// Its place, from 1, among the candidates that it is ranked with.
    pub rank: Option<u64>,
    /// Its chance in a pick by dice, from 0 to 1.
    pub odds: Option<f64>,
    /// Whether it won, and if not, why.
    pub verdict: Verdict,
    /// How each of its motives scores, even if it isn't available.
    pub steps: Vec<StepExplanation>,
}

/// One motive's score: `product * sum`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StepExplanation {
    /// The motive.
    pub motive: String,
    /// Where it is written.
    pub location: Location,
    /// Its targets' ids.
    #[serde(serialize_with = "json::ids")]
    pub targets: Vec<u64>,
    /// Its factors, in the order in which they multiply.
    pub factors: Vec<Contribution>,
    /// Its terms, in the order in which they add up. A motive with none shows its tank, or 1.
    pub terms: Vec<Contribution>,
    /// Whether the factors combine by their geometric mean.
    pub mean: bool,
    /// The factors combined.
    #[serde(serialize_with = "json::number")]
    pub product: f64,
    /// The terms added up.
    #[serde(serialize_with = "json::number")]
    pub sum: f64,
    /// The motive's score.
    #[serde(serialize_with = "json::number")]
    pub score: f64,
}

/// A factor or a term.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Contribution {
    /// Its name, or else its expression.
    pub label: String,
    /// Its value.
    #[serde(serialize_with = "json::number")]
    pub value: f64,
    /// Where it is written.
    pub location: Location,
}

/// What became of a candidate. Times are in seconds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "reason", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Verdict {
    /// The group chose it.
    Chosen,
    /// A motive with `for` has no candidate, since this sense is empty.
    NoTargets { sense: String },
    /// The motive is in cooldown.
    Cooldown { motive: String, left: f64 },
    /// The game reported that it failed.
    Retry { left: f64 },
    /// A guard is false. `values` has the names, fields and calls in it, each with its value.
    Guard { text: String, values: Vec<(String, String)>, location: Location },
    /// These other agents have a claim that it wanted, and there is room for only `limit`.
    Claimed {
        claim: String,
        #[serde(serialize_with = "json::ids")]
        by: Vec<u64>,
        #[serde(serialize_with = "json::number")]
        limit: f64,
        location: Location,
    },
    /// It is a job, and no stage's `when` holds.
    NoStage,
    /// An argument is `nothing`.
    Nothing { location: Location },
    /// A factor isn't above 0.
    Factor { label: String, value: f64, location: Location },
    /// A factor, score or argument is NaN or infinite.
    Fault { location: Location },
    /// The group that it is, or does, chooses nothing.
    ChoseNothing { group: String },
    /// Its score isn't above the floor.
    Floor { floor: f64 },
    /// Another motive holds.
    Held { by: String, left: Option<f64> },
    /// A candidate with a higher rank won, by this gap in adjusted score.
    Outscored {
        by: String,
        #[serde(serialize_with = "json::number")]
        gap: f64,
    },
    /// An earlier member of a `first` is available.
    Preceded { by: String },
    /// Its part of the ratio is 0.
    NoPart,
    /// The dice picked another.
    Unlucky,
    /// It is the fallback, and a member was chosen.
    NotNeeded,
}

/// One tank.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TankExplanation {
    /// Its name.
    pub name: String,
    /// Its level.
    pub level: f64,
    /// The bottom of its range.
    #[serde(serialize_with = "json::number")]
    pub low: f64,
    /// The top of its range.
    #[serde(serialize_with = "json::number")]
    pub high: f64,
    /// The latest first. There are none unless [`World::keep_events`](crate::World::keep_events)
    /// has been called.
    pub events: Vec<Rainfall>,
}

/// What one event did to a tank.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Rainfall {
    /// The event.
    pub event: String,
    /// Seconds since it came.
    pub ago: f64,
    /// Its amount.
    pub amount: f64,
    /// What it added, after the valve and before clamping.
    pub added: f64,
    /// Its source, if it had one.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "json::some_id")]
    pub source: Option<u64>,
}
