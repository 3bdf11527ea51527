//! An explanation in words.

use super::{
    CandidateExplanation, Contribution, Explanation, GroupExplanation, LevelExplanation, Rainfall,
    RuledOut, StepExplanation, TankExplanation, Verdict,
};
use crate::text::{brief as number, duration};
use std::fmt::{self, Display, Formatter};

fn holding(motive: &str, left: Option<f64>) -> String {
    left.map_or(format!("`{motive}` holds"), |left| {
        format!("`{motive}` holds for up to {} more", duration(left))
    })
}

impl Display for Explanation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} chooses {}", self.archetype, self.choice)?;
        if self.entry.is_empty() {
            f.write_str(": an edit has removed its archetype or this entry")?;
        } else if !self.path.is_empty() {
            write!(f, ", score {}", number(self.score))?;
        }
        if let Some(ended) = &self.ended {
            write!(f, "\n`{}`: stage `{}` ended, since {}", ended.motive, ended.stage, ended.why)?;
        }
        if let Some(job) = &self.job {
            let verb = if job.resumed { "resumes" } else { "is" };
            write!(
                f,
                "\n`{}` {verb} at stage {} of {}, `{}`",
                job.motive,
                job.index + 1,
                job.count,
                job.stage
            )?;
        }
        self.groups.iter().try_for_each(|group| write!(f, "\n{group}"))?;
        if !(self.tanks.is_empty() && self.levels.is_empty()) {
            f.write_str("\ntanks")?;
        }
        self.tanks.iter().try_for_each(|tank| write!(f, "\n    {tank}"))?;
        self.levels.iter().try_for_each(|level| write!(f, "\n    {level}"))
    }
}

impl Display for GroupExplanation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} ({})", self.rule, self.name, self.location)?;
        if let Some(hold) = &self.hold {
            write!(f, ": {}", holding(&hold.motive, hold.left))?;
        }
        let labels = self.candidates.iter().map(|candidate| candidate.label.chars().count());
        let width = labels.max().unwrap_or(0).min(40);
        for candidate in &self.candidates {
            let mark = if candidate.verdict == Verdict::Chosen { '>' } else { ' ' };
            let score = candidate.score.map_or("-".into(), number);
            write!(
                f,
                "\n  {mark} {:width$}  {score:>7}  {}{}",
                candidate.label,
                candidate.verdict,
                remarks(candidate)
            )?;
            let is_ruled_out = matches!(
                candidate.verdict,
                Verdict::Guard { .. } | Verdict::Cooldown { .. } | Verdict::Retry { .. }
            );
            for step in candidate.steps.iter().filter(|step| !is_ruled_out && !step.is_bare()) {
                let name = if candidate.steps.len() > 1 {
                    format!("{} ", step.motive)
                } else {
                    String::new()
                };
                write!(f, "\n        {name}{step}  ({})", step.location)?;
            }
        }
        if self.omitted > 0 {
            write!(f, "\n    and {} more", self.omitted)?;
        }
        self.ruled_out.iter().try_for_each(|some| write!(f, "\n        {some}"))
    }
}

impl Display for RuledOut {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}: {}", self.count, self.member, self.reason)
    }
}

fn remarks(candidate: &CandidateExplanation) -> String {
    let is_said = candidate.verdict == Verdict::NotNeeded;
    let remarks = [
        (candidate.fallback && !is_said).then(|| "fallback".into()),
        candidate.rank.map(|rank| format!("rank {rank}")),
        (candidate.inertia != 0.0).then(|| format!("inertia adds {}", number(candidate.inertia))),
        candidate.odds.map(|odds| format!("odds {}%", number(odds * 100.0))),
    ];
    let remarks: Vec<String> = remarks.into_iter().flatten().collect();
    if remarks.is_empty() { String::new() } else { format!(" [{}]", remarks.join(", ")) }
}

impl StepExplanation {
    fn is_bare(&self) -> bool {
        self.factors.is_empty() && matches!(self.terms.as_slice(), [only] if only.label == "1")
    }
}

impl Display for StepExplanation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let join = |all: &[Contribution], between| {
            all.iter().map(Contribution::to_string).collect::<Vec<_>>().join(between)
        };
        let (score, sum) = (number(self.score), join(&self.terms, " + "));
        let sum =
            if self.terms.len() > 1 && !self.factors.is_empty() { format!("({sum})") } else { sum };
        match self.factors.len() {
            0 => write!(f, "{score} = {sum}"),
            2.. if self.mean => write!(f, "{score} = mean({}) * {sum}", join(&self.factors, ", ")),
            _ => write!(f, "{score} = {} * {sum}", join(&self.factors, " * ")),
        }
    }
}

impl Display for Contribution {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match number(self.value) {
            value if value == self.label => f.write_str(&value),
            value => write!(f, "{value} [{}]", self.label),
        }
    }
}

impl Display for Verdict {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Verdict::Chosen => f.write_str("chosen"),
            Verdict::NoTargets { sense } => write!(f, "nothing in `{sense}`"),
            Verdict::Cooldown { motive, left } => {
                write!(f, "`{motive}` is in cooldown for {} more", duration(*left))
            }
            Verdict::Retry { left } => write!(f, "failed; in retry for {} more", duration(*left)),
            Verdict::Guard { text, values, location } => {
                write!(f, "`{text}` is false")?;
                for (index, (name, value)) in values.iter().enumerate() {
                    write!(f, "{} {name} = {value}", if index == 0 { ':' } else { ',' })?;
                }
                write!(f, " ({location})")
            }
            Verdict::Claimed { claim, by, limit, location } => {
                let mut keys: Vec<String> = by.iter().take(8).map(u64::to_string).collect();
                keys.extend((by.len() > 8).then(|| format!("and {} more", by.len() - 8)));
                match by.len() {
                    0 => write!(f, "`{claim}` has room for {}", number(*limit))?,
                    1 => write!(f, "`{claim}` is claimed by agent {}", keys[0])?,
                    _ => write!(f, "`{claim}` is claimed by agents {}", keys.join(", "))?,
                }
                write!(f, " ({location})")
            }
            Verdict::NoStage => f.write_str("no stage's `when` holds"),
            Verdict::Nothing { location } => write!(f, "an argument is `nothing` ({location})"),
            Verdict::Factor { label, value, location } => {
                write!(f, "factor `{label}` is {} ({location})", number(*value))
            }
            Verdict::Fault { location } => write!(f, "a value is NaN or infinite ({location})"),
            Verdict::ChoseNothing { group } => write!(f, "`{group}` chooses nothing"),
            Verdict::Floor { floor } => write!(f, "not above the floor of {}", number(*floor)),
            Verdict::Held { by, left } => f.write_str(&holding(by, *left)),
            Verdict::Outscored { by, gap: 0.0 } => write!(f, "ties with {by}, which comes first"),
            Verdict::Outscored { by, gap } => write!(f, "{} behind {by}", number(*gap)),
            Verdict::Preceded { by } => write!(f, "{by} comes first"),
            Verdict::NoPart => f.write_str("its part of the ratio is 0"),
            Verdict::Unlucky => f.write_str("lost the dice"),
            Verdict::NotNeeded => f.write_str("fallback, not needed"),
        }
    }
}

impl Display for TankExplanation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.name, number(self.level))?;
        rainfall(f, &self.events)
    }
}

impl Display for LevelExplanation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}({}).{} {}", self.sense, self.item, self.name, number(self.level))?;
        rainfall(f, &self.events)
    }
}

fn rainfall(f: &mut Formatter<'_>, events: &[Rainfall]) -> fmt::Result {
    for (index, rain) in events.iter().enumerate() {
        let (opening, sign) =
            (if index == 0 { ':' } else { ',' }, if rain.added > 0.0 { "+" } else { "" });
        let by = rain.source.map_or(String::new(), |source| format!(" by {source}"));
        write!(
            f,
            "{opening} {sign}{} from {}{by} {} ago",
            number(rain.added),
            rain.event,
            duration(rain.ago)
        )?;
    }
    Ok(())
}
