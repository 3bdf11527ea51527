//! A motive, with the stages of a job and the claims that it makes.
//!
//! Every expression of a motive may read its `for` variables, durations and flows too.

use super::{Effect, NodeId, PlaceId, Placed, Type};
use serde::{Deserialize, Serialize};

/// An action that stands as a member is written out as an empty motive of its name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Motive {
    pub name: String,
    pub place: PlaceId,
    /// The `for` variables: variable `i` is `Op::Local(i)`.
    pub targets: Vec<Target>,
    pub guards: Vec<Guard>,
    pub factors: Vec<Part>,
    /// When empty, the sum is the level of the plain tank of the motive's name, or else 1.
    pub terms: Vec<Part>,
    /// `combine mean`.
    pub mean: bool,
    pub does: Does,
    /// A job that has no `hold` line is given a bare one.
    pub hold: Option<Hold>,
    pub limit: Option<Placed>,
    pub cooldown: Option<Placed>,
    /// `None` is one second.
    pub retry: Option<Placed>,
    pub flows: Vec<Flow>,
    pub assumes: Vec<Assume>,
    pub remembers: Vec<Remember>,
    #[serde(default)]
    pub claims: Vec<Claim>,
    /// `cooldown … for each`: the variable, and the duration.
    #[serde(default)]
    pub cooldown_each: Option<(u32, Placed)>,
    #[serde(default)]
    pub retry_each: Option<(u32, Placed)>,
    /// Only a job has one.
    #[serde(default)]
    pub resume: Option<Placed>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub name: String,
    /// A sense, or an enum.
    #[serde(alias = "sense")]
    pub over: u32,
    #[serde(default)]
    pub is_enum: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Guard {
    /// The condition as written, on one line, without comments.
    pub text: String,
    pub value: Placed,
    /// The names, fields and calls in it, as written, for an explanation to show with their values.
    pub shown: Vec<(String, NodeId)>,
}

/// A term or a factor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// Its name, or else the expression as written, on one line, without comments.
    pub label: String,
    pub value: Placed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Does {
    Action(u32, Vec<Placed>),
    Group(u32),
    /// A job: from one to `limits::MAX_NESTING` stages.
    Stages(Vec<Stage>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    pub place: PlaceId,
    pub action: u32,
    pub arguments: Vec<Placed>,
    /// Its `when` lines, joined by `and`.
    pub when: Option<Placed>,
    pub until: Option<Placed>,
    pub lasts: Option<Placed>,
    pub timeout: Option<Placed>,
    pub flows: Vec<Flow>,
    pub claims: Vec<Claim>,
    /// Its `set` and `emit` lines.
    pub effects: Vec<Effect>,
    pub always: bool,
}

/// It has a target, a variant, or both.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub place: PlaceId,
    /// A `for` variable over a sense.
    pub target: Option<u32>,
    pub variant: Option<ClaimedAs>,
    /// `None` is 1.
    pub limit: Option<Placed>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ClaimedAs {
    /// An enum and one of its variants.
    Variant(u32, u32),
    /// A `for` variable over an enum.
    Target(u32),
}

/// With neither part, it holds until the choice is finished.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hold {
    pub duration: Option<Placed>,
    pub until: Option<Placed>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flow {
    /// With a `target`, one of the item tanks.
    pub tank: u32,
    /// For each second. A `drain` is the negated rate.
    pub rate: Placed,
    /// The `for` variable whose level it changes.
    #[serde(default)]
    pub target: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assume {
    pub subject: Assumed,
    pub value: Placed,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Assumed {
    Input(u32),
    Tank(u32),
    /// A `for` variable and one of its fields.
    Field(u32, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remember {
    pub memory: u32,
    pub value: Placed,
}

impl Motive {
    /// None, unless it is a job.
    pub fn stages(&self) -> &[Stage] {
        match &self.does {
            Does::Stages(stages) => stages,
            Does::Action(..) | Does::Group(_) => &[],
        }
    }
}

impl Target {
    pub fn ty(&self) -> Type {
        if self.is_enum { Type::Enum(self.over) } else { Type::Item(self.over) }
    }
}

impl Stage {
    /// The expressions that make it need a target, which leaves out its claims'.
    pub fn expressions(&self) -> impl Iterator<Item = Placed> {
        let Stage { arguments, when, until, lasts, timeout, flows, effects, .. } = self;
        (arguments.iter().chain([when, until, lasts, timeout].into_iter().flatten()).copied())
            .chain(flows.iter().map(|flow| flow.rate))
            .chain(effects.iter().flat_map(|effect| effect.expressions()))
    }
}
