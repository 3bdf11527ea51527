//! Explanations in the compact form that `web/types.d.ts` describes, and as many as a page has room for.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value as Json, json};
use temperament_runtime::Explanation;
use temperament_runtime::explanation::{CandidateExplanation, Contribution, Verdict};

/// Roughly the most bytes of a page that explanations may take.
const MOST_BYTES: usize = 4_500_000;

/// Writes each text once, and its index wherever it is used.
#[derive(Default)]
pub struct Packer {
    indexes: HashMap<String, usize>,
}

/// Keeps explanations by priority, lowest first, while there is room.
pub struct Explanations<T> {
    kept: BTreeMap<usize, (usize, T, Explanation)>,
    size: usize,
    /// Nothing of this priority or a later one fits.
    cut: usize,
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
        let mut groups = Vec::new();
        for group in &explanation.groups {
            let hold = (group.hold.as_ref())
                .map(|hold| self.text(Verdict::Held { by: hold.motive.clone(), left: hold.left }));
            let candidates: Json = group.candidates.iter().map(|it| self.candidate(it)).collect();
            let (name, rule) = (self.text(&group.name), self.text(group.rule));
            groups.push(json!([
                name,
                rule,
                self.text(&group.location),
                hold,
                group.omitted,
                candidates
            ]));
        }
        let mut tanks = Vec::new();
        for tank in &explanation.tanks {
            let events: Json = (tank.events.iter())
                .map(|rain| json!([self.text(&rain.event), number(rain.ago), number(rain.added)]))
                .collect();
            tanks.push(json!([
                self.text(&tank.name),
                number(tank.level),
                number(tank.low),
                number(tank.high),
                events
            ]));
        }
        let path: Vec<_> = explanation.path.iter().map(|member| self.text(member)).collect();
        json!([self.text(&explanation.choice), number(explanation.score), path, groups, tanks])
    }

    fn candidate(&mut self, candidate: &CandidateExplanation) -> Json {
        let mut steps = Vec::new();
        for step in &candidate.steps {
            let (factors, terms) = (self.parts(&step.factors), self.parts(&step.terms));
            steps.push(json!([
                self.text(&step.motive),
                number(step.score),
                u8::from(step.mean),
                factors,
                terms
            ]));
        }
        let flags =
            u8::from(candidate.verdict == Verdict::Chosen) | u8::from(candidate.fallback) << 1;
        json!([
            self.text(&candidate.member),
            self.text(&candidate.label),
            self.text(candidate.steps.first().map_or(&candidate.location, |step| &step.location)),
            flags,
            self.text(&candidate.verdict),
            candidate.score.map(number),
            number(candidate.inertia),
            candidate.rank,
            candidate.odds.map(number),
            steps,
        ])
    }

    fn parts(&mut self, parts: &[Contribution]) -> Json {
        let part = |it: &Contribution| {
            json!([self.text(&it.label), number(it.value), self.text(&it.location)])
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

    pub fn offer(&mut self, priority: usize, order: usize, label: T, explanation: &Explanation) {
        if !self.has_room_for(priority) {
            return;
        }
        self.size += size(explanation);
        self.kept.insert(priority, (order, label, explanation.clone()));
        while self.size > MOST_BYTES
            && self.kept.len() > 1
            && let Some((priority, (.., explanation))) = self.kept.pop_last()
        {
            self.size -= size(&explanation);
            self.cut = priority;
        }
    }

    /// By their `order`.
    pub fn into_kept(self) -> impl Iterator<Item = (T, Explanation)> {
        let mut kept: Vec<_> = self.kept.into_values().collect();
        kept.sort_by_key(|(order, ..)| *order);
        kept.into_iter().map(|(_, label, explanation)| (label, explanation))
    }
}

/// Six digits, which is more than a page shows; `null` for what isn't finite.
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
        45 + values + steps.map(|it| 25 + 17 * (it.factors.len() + it.terms.len())).sum::<usize>()
    };
    let candidates = explanation.groups.iter().flat_map(|group| &group.candidates).map(candidate);
    let tanks = explanation.tanks.iter().map(|tank| 25 + 18 * tank.events.len());
    100 + candidates.chain(tanks).sum::<usize>()
}
