//! Explanations in the compact form that `web/types.d.ts` describes, and as many as a page has room for.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value as Json, json};
use temperament_runtime::explanation::{
    CandidateExplanation, Contribution, GroupExplanation, Rainfall, Verdict,
};
use temperament_runtime::{Explanation, text};

/// Roughly the most bytes of a page that explanations may take.
const MOST_BYTES: usize = 4_500_000;
/// The most links to the agents that have one claim.
const MOST_HOLDERS: usize = 8;

/// Writes each text once, and its index wherever it is used.
#[derive(Default)]
pub struct Packer {
    indexes: HashMap<String, usize>,
}

/// Keeps explanations by priority, lowest first, while there is room.
pub struct Explanations<T> {
    /// Each with its order and its bytes.
    kept: BTreeMap<usize, (usize, usize, T, Explanation)>,
    size: usize,
    /// Nothing of this priority or a later one fits.
    cut: usize,
}

pub struct TankState {
    pub name: String,
    /// Its level, and the ends of its range.
    pub figures: [f64; 3],
    pub rain: Vec<Rainfall>,
}

impl Packer {
    pub fn text(&mut self, text: impl ToString) -> usize {
        let next = self.indexes.len();
        *self.indexes.entry(text.to_string()).or_insert(next)
    }

    pub fn into_texts(self) -> Vec<String> {
        let mut texts: Vec<_> = self.indexes.into_iter().collect();
        texts.sort_unstable_by_key(|(_, index)| *index);
        texts.into_iter().map(|(text, _)| text).collect()
    }

    pub fn explanation(&mut self, explanation: &Explanation) -> Json {
        let groups: Json = explanation.groups.iter().map(|group| self.group(group)).collect();
        let tanks = explanation.tanks.iter();
        let tanks: Json =
            tanks.map(|it| self.tank(&it.name, [it.level, it.low, it.high], &it.events)).collect();
        let path: Vec<_> = explanation.path.iter().map(|member| self.text(member)).collect();
        let levels = explanation.levels.iter().map(|it| {
            let name = self.text(format_args!("{}({}).{}", it.sense, it.item, it.name));
            json!([name, figure(it.level), self.rain(&it.events)])
        });
        let levels: Json = levels.collect();
        let job = explanation.job.as_ref().map(|it| {
            json!([
                self.text(&it.motive),
                self.text(&it.stage),
                it.index,
                it.count,
                u8::from(it.resumed)
            ])
        });
        let ended = (explanation.ended.as_ref())
            .map(|it| json!([self.text(&it.motive), self.text(&it.stage), it.why]));
        let (choice, score) = (self.text(&explanation.choice), figure(explanation.score));
        json!([choice, score, path, groups, tanks, levels, job, ended])
    }

    /// As an explanation in which nothing is asked.
    pub fn state(&mut self, tanks: &[TankState]) -> Json {
        let tanks: Json =
            tanks.iter().map(|it| self.tank(&it.name, it.figures, &it.rain)).collect();
        json!([self.text(""), 0, [], [], tanks, [], null, null])
    }

    fn tank(&mut self, name: &str, figures: [f64; 3], rain: &[Rainfall]) -> Json {
        let [level, low, high] = figures.map(figure);
        json!([self.text(name), level, low, high, self.rain(rain)])
    }

    fn rain(&mut self, rain: &[Rainfall]) -> Json {
        let fall = |it: &Rainfall| {
            let source = it.source.map(|source| format!(" by {source}")).unwrap_or_default();
            json!([
                self.text(format_args!("{}{source}", it.event)),
                position(it.ago),
                figure(it.added)
            ])
        };
        rain.iter().map(fall).collect()
    }

    fn group(&mut self, group: &GroupExplanation) -> Json {
        let hold = (group.hold.as_ref())
            .map(|hold| self.text(Verdict::Held { by: hold.motive.clone(), left: hold.left }));
        let others = (group.omitted > 0).then(|| format!("and {} more", group.omitted));
        let others = others.into_iter().chain(group.ruled_out.iter().map(ToString::to_string));
        let others: Vec<_> = others.map(|line| self.text(line)).collect();
        let candidates: Json = group.candidates.iter().map(|it| self.candidate(it)).collect();
        let (name, rule) = (self.text(&group.name), self.text(group.rule));
        json!([name, rule, self.text(&group.location), hold, others, candidates])
    }

    fn candidate(&mut self, candidate: &CandidateExplanation) -> Json {
        let mut steps = Vec::new();
        for step in &candidate.steps {
            let (factors, terms) = (self.parts(&step.factors), self.parts(&step.terms));
            let (motive, mean) = (self.text(&step.motive), u8::from(step.mean));
            steps.push(json!([motive, figure(step.score), figure(step.sum), mean, factors, terms]));
        }
        let CandidateExplanation { fallback, verdict, inertia, .. } = candidate;
        let remarks = [
            (*fallback && *verdict != Verdict::NotNeeded).then(|| "fallback".into()),
            candidate.rank.map(|rank| format!("rank {rank}")),
            (*inertia != 0.0).then(|| format!("inertia adds {}", text::brief(*inertia))),
            candidate.odds.map(|odds| format!("odds {}%", text::brief(odds * 100.0))),
        ];
        let remarks: Vec<_> = remarks.iter().flatten().map(|remark| self.text(remark)).collect();
        let holders = match verdict {
            Verdict::Claimed { by, .. } => {
                by.iter().take(MOST_HOLDERS).map(|key| self.text(key)).collect()
            }
            _ => Vec::new(),
        };
        json!([
            self.text(&candidate.member),
            self.text(&candidate.label),
            self.text(candidate.steps.first().map_or(&candidate.location, |step| &step.location)),
            u8::from(*verdict == Verdict::Chosen),
            self.text(verdict),
            candidate.score.map(figure),
            figure(*inertia),
            remarks,
            steps,
            holders,
        ])
    }

    fn parts(&mut self, parts: &[Contribution]) -> Json {
        let part = |it: &Contribution| {
            json!([self.text(&it.label), figure(it.value), self.text(&it.location)])
        };
        parts.iter().map(part).collect()
    }
}

impl<T> Default for Explanations<T> {
    fn default() -> Explanations<T> {
        Explanations { kept: BTreeMap::new(), size: 0, cut: usize::MAX }
    }
}

impl<T> Explanations<T> {
    pub fn has_room_for(&self, priority: usize) -> bool {
        priority < self.cut
    }

    /// `bytes` are those that the label takes on the page.
    pub fn offer(
        &mut self,
        priority: usize,
        order: usize,
        bytes: usize,
        label: T,
        explanation: &Explanation,
    ) {
        if !self.has_room_for(priority) {
            return;
        }
        let bytes = bytes + size(explanation);
        self.size += bytes;
        self.kept.insert(priority, (order, bytes, label, explanation.clone()));
        while self.size > MOST_BYTES
            && self.kept.len() > 1
            && let Some((priority, (_, bytes, ..))) = self.kept.pop_last()
        {
            self.size -= bytes;
            self.cut = priority;
        }
    }

    /// By their `order`.
    pub fn into_kept(self) -> impl Iterator<Item = (T, Explanation)> {
        let mut kept: Vec<_> = self.kept.into_values().collect();
        kept.sort_by_key(|(order, ..)| *order);
        kept.into_iter().map(|(.., label, explanation)| (label, explanation))
    }
}

/// Rounded as the page will show it, so that it is rounded only once.
pub fn figure(value: f64) -> Json {
    match value.is_finite() {
        true => exact(text::brief(value).parse().unwrap_or(value)),
        false => json!(value.to_string().replace("inf", "Infinity")),
    }
}

/// For drawing: six digits, or `null` for what isn't finite.
pub fn number(value: f64) -> Json {
    exact(format!("{value:.5e}").parse().unwrap_or(value))
}

/// A place on an axis, to the microsecond.
pub fn position(at: f64) -> Json {
    exact((at * 1e6).round() / 1e6)
}

fn exact(value: f64) -> Json {
    if value.fract() == 0.0 && value.abs() < 1e15 { json!(value as i64) } else { json!(value) }
}

/// About how many bytes it takes when packed.
fn size(explanation: &Explanation) -> usize {
    let candidate = |candidate: &CandidateExplanation| {
        let values = match &candidate.verdict {
            Verdict::Guard { text, values, .. } => 40 + text.len() + values.len() * 20,
            _ => 30,
        };
        let steps = candidate.steps.iter();
        48 + values + steps.map(|it| 25 + 17 * (it.factors.len() + it.terms.len())).sum::<usize>()
    };
    let candidates = explanation.groups.iter().flat_map(|group| &group.candidates).map(candidate);
    let tanks = explanation.tanks.iter().map(|tank| 25 + 18 * tank.events.len());
    let ruled_out = explanation.groups.iter().map(|group| 20 * group.ruled_out.len());
    let levels = explanation.levels.iter().map(|level| 15 + 18 * level.events.len());
    80 + candidates.chain(tanks).chain(levels).chain(ruled_out).sum::<usize>()
}
