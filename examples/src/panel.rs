//! An agent's mind on screen: its job, claims and tanks, what it chose, and why each other choice lost.

use ratatui::{
    buffer::Buffer,
    layout::Rect,
    style::{Color, Style, Stylize},
    text::{Line, Span, Text},
    widgets::{Block, BorderType, Widget},
};
use temperament::{
    Agent, Entry, Explanation, World,
    explanation::{CandidateExplanation, Contribution, Verdict},
    text,
};

const GAUGE_COLORS: [Color; 6] =
    [Color::Green, Color::Red, Color::Blue, Color::Yellow, Color::Magenta, Color::Cyan];
/// The mark, the member and its score.
const BEFORE_REASON: usize = 16;

pub(crate) struct Gauge {
    pub name: String,
    pub level: f64,
    pub low: f64,
    pub high: f64,
}

pub(crate) struct Mind<'a> {
    pub world: &'a World,
    pub agent: Agent,
    pub doing: String,
    /// Shown before the agent's tanks.
    pub gauges: Vec<Gauge>,
}

enum Row {
    Heading(String),
    Member { name: String, score: Option<f64>, chosen: bool, reason: Vec<String> },
}

impl Mind<'_> {
    pub fn draw(mut self, name_of: impl Fn(u64) -> String, area: Rect, screen: &mut Buffer) {
        let width = usize::from(area.width);
        let tanks = self.world.tanks(self.agent).unwrap_or_default().into_iter();
        self.gauges.extend(tanks.map(|t| Gauge {
            name: t.name,
            level: t.level,
            low: t.low,
            high: t.high,
        }));

        let mut lines = vec![Line::from(vec!["Now: ".into(), self.doing.bold()])];
        let explanation = self.world.explain(self.agent, Entry::DEFAULT);
        lines.push(
            explanation
                .as_ref()
                .ok()
                .and_then(|it| stages(self.world, it, width))
                .unwrap_or_default(),
        );
        lines.push(labelled("Claims", &claims(self.world, self.agent, &name_of)));
        let columns = if area.height >= 30 { 1 } else { 2 };
        let gauges = self.gauges.iter().zip(GAUGE_COLORS.into_iter().cycle());
        let gauges: Vec<_> =
            gauges.map(|(gauge, color)| gauge.spans(width / columns, color)).collect();
        lines.extend(gauges.chunks(columns).map(|row| Line::from(row.concat())));

        lines.extend(levels(self.world, self.agent, &name_of, width));

        match explanation {
            Ok(explanation) => {
                let rows = rows(&explanation, &name_of, width.saturating_sub(BEFORE_REASON));
                let room = usize::from(area.height).saturating_sub(lines.len());
                lines.extend(fit(rows, width, room));
                for (title, notes) in [
                    ("its score", working(&explanation)),
                    ("what filled its tanks", rain(&explanation)),
                ] {
                    let notes: Vec<_> =
                        notes.iter().flat_map(|note| wrap(note, width - 1)).collect();
                    if !notes.is_empty()
                        && lines.len() + 1 + notes.len().min(2) <= area.height.into()
                    {
                        lines.push(heading(title, width));
                        lines.extend(notes.into_iter().map(|note| Line::from(format!(" {note}"))));
                    }
                }
            }
            Err(error) => lines.extend(wrap(&error.to_string(), width).into_iter().map(Line::from)),
        }
        Text::from(lines).render(area, screen);
    }
}

impl Gauge {
    pub fn spans(&self, width: usize, color: Color) -> [Span<'static>; 4] {
        let share = (self.level - self.low) / (self.high - self.low);
        let [full, empty] = bar(share, width.saturating_sub(12), color);
        [format!("{:<8.7}", self.name).into(), full, empty, format!("{:>3.0} ", self.level).into()]
    }
}

pub(crate) fn bar(share: f64, width: usize, color: Color) -> [Span<'static>; 2] {
    let full = ((share * width as f64).round() as usize).min(width);
    ["■".repeat(full).fg(color), "·".repeat(width - full).dim()]
}

/// Draws a border, and gives the area inside it.
pub(crate) fn frame(mut title: Line<'_>, area: Rect, screen: &mut Buffer) -> Rect {
    title.spans.insert(0, " ".into());
    title.push_span(" ");
    let block = Block::bordered().border_type(BorderType::Rounded).border_style(Color::DarkGray);
    let inside = block.inner(area);
    block.title(title).title_style(Color::Reset).render(area, screen);
    inside
}

/// Breaks at spaces where it can, and keeps the spacing within a line.
pub(crate) fn wrap(text: &str, width: usize) -> Vec<String> {
    textwrap::wrap(text, width.max(1)).into_iter().map(String::from).collect()
}

/// A job's stages with the present one marked, and as many of those before it as fit.
fn stages(world: &World, explanation: &Explanation, width: usize) -> Option<Line<'static>> {
    let job = explanation.job.as_ref()?;
    let motives = world.program().archetype(&explanation.archetype).ok()?.motives;
    let stages = motives.into_iter().find(|motive| motive.name == job.motive)?.stages;
    let title = format!("{}{}:", job.motive, if job.resumed { ", resumed" } else { "" });
    let present = job.index;
    let fits = |first: &usize| title.len() + stages[*first..=present].join(" ").len() + 3 <= width;
    let first = (0..present).find(fits).unwrap_or(present);
    let spans = stages.iter().enumerate().skip(first).map(|(index, stage)| {
        if index == present {
            format!(" [{stage}]").green().bold()
        } else {
            format!(" {stage}").dim()
        }
    });
    Some([title.clone().into()].into_iter().chain(spans).collect())
}

/// The items that it has claimed, and who shares each.
fn claims(world: &World, agent: Agent, name_of: &impl Fn(u64) -> String) -> Vec<String> {
    let mut claims = Vec::new();
    for sensed in world.state(agent).unwrap_or_default().senses {
        let Ok(sense) = world.sense(&sensed.name) else { continue };
        for (id, _) in sensed.items {
            let all = world.claims(Some((sense, id)), None).unwrap_or_default();
            if all.contains(&agent) {
                let others = all.iter().filter(|other| **other != agent);
                let others = others.map(|other| format!(", with {}", name_of(other.key().0)));
                claims.push(name_of(id) + &others.collect::<String>());
            }
        }
    }
    claims
}

/// A line for each item tank, with its strongest levels.
fn levels(
    world: &World,
    agent: Agent,
    name_of: &impl Fn(u64) -> String,
    width: usize,
) -> Vec<Line<'static>> {
    let tanks = world.state(agent).unwrap_or_default().levels.into_iter();
    let lines = tanks.map(|mut tank| {
        tank.items.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let mut line = Line::from(format!("{}:", tank.name));
        for (id, level) in tank.items.into_iter().filter(|(_, level)| level.abs() >= 0.5) {
            let color = if level < 0.0 { Color::Red } else { Color::Yellow };
            let span = format!(" {} {level:+.0}", name_of(id)).fg(color);
            if line.width() + span.width() > width {
                break;
            }
            line.push_span(span);
        }
        line
    });
    lines.collect()
}

/// Empty if there are no parts, so that the lines below it don't jump.
fn labelled(label: &str, parts: &[String]) -> Line<'static> {
    if parts.is_empty() { Line::default() } else { format!("{label}: {}", parts.join("; ")).into() }
}

/// Every group that was asked, with the best candidate of each of its members.
fn rows(explanation: &Explanation, name_of: &impl Fn(u64) -> String, width: usize) -> Vec<Row> {
    let mut rows = Vec::new();
    // The groups on the chosen path come first, one for each member of it.
    let mut groups: Vec<_> = explanation.groups.iter().collect();
    let taken = explanation.path.len().max(1).min(groups.len());
    groups[..taken].sort_by_key(|group| {
        let chosen = group.candidates.iter().find(|candidate| candidate.verdict == Verdict::Chosen);
        chosen
            .and_then(|chosen| explanation.path.iter().position(|member| *member == chosen.member))
    });
    for (index, group) in groups.into_iter().enumerate() {
        let aside = if index < taken { "" } else { ", if it came to that" };
        rows.push(Row::Heading(format!("{} {}{aside}", group.rule, group.name)));
        let mut members: Vec<&CandidateExplanation> = Vec::new();
        for candidate in &group.candidates {
            match members.iter_mut().find(|shown| shown.member == candidate.member) {
                Some(shown) if candidate.verdict == Verdict::Chosen => *shown = candidate,
                Some(_) => {}
                None => members.push(candidate),
            }
        }
        rows.extend(members.into_iter().map(|candidate| Row::Member {
            name: candidate.member.clone(),
            score: candidate.score,
            chosen: index < taken && candidate.verdict == Verdict::Chosen,
            reason: wrap(&reason(candidate, name_of), width),
        }));
    }
    rows
}

/// The verdict's own words, but shorter where they would not fit a narrow panel.
fn reason(candidate: &CandidateExplanation, name_of: &impl Fn(u64) -> String) -> String {
    let targets = candidate.steps.iter().flat_map(|step| &step.targets);
    let targets: Vec<String> = targets.map(|&id| name_of(id)).collect();
    let odds = candidate.odds.map_or(String::new(), |odds| format!(", {:.0}%", 100.0 * odds));
    let verdict = match &candidate.verdict {
        Verdict::Chosen if !targets.is_empty() => return targets.join(", ") + &odds,
        Verdict::Chosen if candidate.fallback => "the fallback".into(),
        Verdict::Chosen if candidate.inertia > 0.0 => {
            format!("chosen, +{:.1} inertia", candidate.inertia)
        }
        verdict @ (Verdict::Chosen | Verdict::Unlucky) => format!("{verdict}{odds}"),
        Verdict::Guard { text, .. } => format!("needs {text}"),
        Verdict::Factor { label, value, .. } => format!("{label} is {value:.0}"),
        Verdict::Floor { floor } => format!("under the floor of {floor:.0}"),
        Verdict::Outscored { by, gap } if *gap > 0.0 => format!("{gap:.1} behind {by}"),
        Verdict::ChoseNothing { .. } => "finds nothing to do".into(),
        Verdict::NoPart => "its part is 0".into(),
        Verdict::Claimed { by, .. } if !by.is_empty() => {
            let names: Vec<String> = by.iter().map(|&key| name_of(key)).collect();
            format!("taken by {}", names.join(", "))
        }
        verdict => verdict.to_string(),
    };
    verdict.replace('`', "")
}

/// How the chosen motive's factors and terms make its score, unless that is one bare number.
fn working(explanation: &Explanation) -> Vec<String> {
    let candidates = explanation.groups.iter().take(1).flat_map(|group| &group.candidates);
    let chosen = candidates.filter(|candidate| candidate.verdict == Verdict::Chosen);
    let steps = chosen.flat_map(|candidate| &candidate.steps);
    let show = |parts: &[Contribution], sign: &str| {
        let parts = parts.iter().map(|part| format!("{} {:.1}", part.label, part.value));
        parts.collect::<Vec<_>>().join(sign)
    };
    steps
        .filter(|step| step.factors.len() + step.terms.len() > 1)
        .map(|step| match &step.factors[..] {
            [] => show(&step.terms, " + "),
            factors => format!("{} × ({})", show(factors, " × "), show(&step.terms, " + ")),
        })
        .collect()
}

/// For each tank that holds much, the latest event that filled it.
fn rain(explanation: &Explanation) -> Vec<String> {
    let tanks = explanation.tanks.iter().filter(|tank| tank.level > tank.high / 10.0);
    let latest =
        tanks.filter_map(|tank| Some((tank, tank.events.iter().find(|rain| rain.added > 0.0)?)));
    latest
        .map(|(tank, rain)| {
            let ago = text::duration(rain.ago.round());
            format!("{:<7} {:+3.0} {} {ago}", tank.name, rain.added, rain.event)
        })
        .collect()
}

fn heading(text: &str, width: usize) -> Line<'static> {
    Line::from(format!("{:─<width$}", format!("{text} ")).cyan())
}

/// Gives every row one line, and shares what room is left among the reasons that need more.
fn fit(rows: Vec<Row>, width: usize, room: usize) -> Vec<Line<'static>> {
    let mut spare = room.saturating_sub(rows.len());
    let mut lines = Vec::new();
    for row in rows {
        match row {
            Row::Heading(text) => lines.push(heading(&text, width)),
            Row::Member { name, score, chosen, mut reason } => {
                let extra = (reason.len() - 1).min(spare).min(2);
                spare -= extra;
                if reason.drain(extra + 1..).count() > 0 {
                    let room = width.saturating_sub(BEFORE_REASON + 1);
                    reason[extra] = format!("{:.room$}…", reason[extra]);
                }
                let (mark, style) =
                    if chosen { ('▶', Style::new().green().bold()) } else { (' ', Style::new()) };
                let score = score.map_or(String::new(), |score| format!("{score:.1}"));
                let mut start = format!("{mark}{name:<9.9}{score:>5} ");
                for part in reason {
                    let part = if chosen { part.green() } else { part.dim() };
                    let start = std::mem::replace(&mut start, " ".repeat(BEFORE_REASON));
                    lines.push(Line::from(vec![Span::styled(start, style), part]));
                }
            }
        }
    }
    lines
}
