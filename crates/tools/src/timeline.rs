//! The story of one test as rows: what happened, when, and how full each tank was.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use temperament_compiler::Sources;
use temperament_compiler::script::{Command, Statement};
use temperament_runtime::{Decision, Entry, Tank, WorldEvent, limits, text};

use crate::{Moment, Observer, words};

/// A long test shows this many of its first rows, and as many of its last.
const ROWS_KEPT: usize = 150;
/// A `run` in which nothing happens still shows its tanks about this many times.
const SAMPLES: u64 = 6;
/// The most ids of a sense that are spelled out.
const IDS_SHOWN: usize = 6;

pub struct Timeline<'a> {
    sources: &'a Sources,
    explain: bool,
    /// Whether the test has set the time of day.
    pub has_set_time: bool,
    first: Vec<Row>,
    omitted: u64,
    last: VecDeque<Row>,
    /// Steps since the latest row, and how many may pass without one.
    quiet: (u64, u64),
    /// Each entry's current choice, in words.
    choices: BTreeMap<Entry, String>,
    /// What the default entry is doing, and the ticks that each action has had.
    doing: Option<(Entry, String)>,
    spent: BTreeMap<String, u64>,
}

pub struct Row {
    pub elapsed: f64,
    pub time_of_day: f64,
    pub kind: Kind,
    pub text: String,
    pub detail: String,
    pub tanks: Vec<Tank>,
    pub explanation: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Spawn,
    /// Something that the game told the agent.
    Input,
    Event,
    Choice,
    /// The same choice again, or its end.
    Remark,
    Time,
    Met,
}

impl<'a> Timeline<'a> {
    pub fn new(sources: &'a Sources, explain: bool) -> Timeline<'a> {
        Timeline {
            sources,
            explain,
            has_set_time: false,
            first: Vec::new(),
            omitted: 0,
            last: VecDeque::new(),
            quiet: (0, 1),
            choices: BTreeMap::new(),
            doing: None,
            spent: BTreeMap::new(),
        }
    }

    pub fn rows(&self) -> impl Iterator<Item = &Row> + Clone {
        self.first.iter().chain(&self.last)
    }

    /// The index of the row that follows those left out, and how many those are.
    pub fn gap(&self) -> Option<(usize, u64)> {
        (self.omitted > 0).then_some((self.first.len(), self.omitted))
    }

    /// The ticks that the default entry gave to each action, the most first.
    pub fn time_spent(&self) -> Vec<(&str, u64)> {
        let spent = self.spent.iter().map(|(action, ticks)| (action.as_str(), *ticks));
        let mut spent: Vec<_> = spent.filter(|(_, ticks)| *ticks > 0).collect();
        spent.sort_by_key(|(_, ticks)| Reverse(*ticks));
        spent
    }

    fn add(&mut self, moment: Moment<'_>, kind: Kind, text: impl Into<String>) -> &mut Row {
        self.quiet.0 = 0;
        let row = Row {
            elapsed: moment.elapsed,
            time_of_day: moment.world.time(),
            kind,
            text: text.into(),
            detail: String::new(),
            tanks: moment.world.tanks(moment.agent).unwrap_or_default(),
            explanation: None,
        };
        // A choice's row has the levels too.
        let is_repeated = |above: &mut Row| {
            kind == Kind::Choice && above.text.is_empty() && above.elapsed == row.elapsed
        };
        if self.last.is_empty() {
            self.first.pop_if(is_repeated);
        } else {
            self.last.pop_back_if(is_repeated);
        }
        if self.first.len() < ROWS_KEPT {
            let index = self.first.len();
            self.first.push(row);
            return &mut self.first[index];
        }
        if self.last.len() == ROWS_KEPT {
            self.last.pop_front();
            self.omitted += 1;
        }
        let index = self.last.len();
        self.last.push_back(row);
        &mut self.last[index]
    }

    fn spawned(&mut self, moment: Moment<'_>) {
        let name = moment.world.archetype(moment.agent).unwrap_or_default();
        self.choices.clear();
        self.doing = None;
        self.add(moment, Kind::Spawn, name);
    }

    fn advanced(&mut self, moment: Moment<'_>, seconds: f64) {
        if let Some((_, action)) = &self.doing {
            let spent = self.spent.entry(action.clone()).or_default();
            *spent = spent.saturating_add(limits::ticks(seconds));
        }
        self.quiet.0 += 1;
        if matches!(command(moment), Some(Command::Wait { .. })) {
            self.add(moment, Kind::Time, format!("wait {}", text::duration(seconds)));
        } else if self.quiet.0 >= self.quiet.1 {
            self.quiet.0 = 0;
            let tanks = moment.world.tanks(moment.agent).unwrap_or_default();
            let latest = self.last.back().or(self.first.last());
            if latest.is_none_or(|row| !look_alike(&row.tanks, &tanks)) {
                self.add(moment, Kind::Time, "");
            }
        }
    }

    fn decided(&mut self, moment: Moment<'_>, entry: Entry, decision: &Decision) {
        let asked = match command(moment) {
            Some(Command::Decide { .. }) => true,
            // Its own row follows, unless there is more to say.
            Some(Command::ExpectChoice { .. }) => self.explain,
            _ => false,
        };
        let default = moment.world.default_entry(moment.agent).is_ok_and(|it| it == Some(entry));
        let is_first = default && self.doing.is_none();
        if !(decision.changed() || asked || is_first) {
            return;
        }
        let choice = words::choice(moment.world, decision.steps());
        if default {
            let action = decision.action().map_or("nothing", |action| moment.world.name(action));
            self.doing = Some((entry, action.to_owned()));
        }
        let row = match decision.changed() || is_first {
            true => self.add(moment, Kind::Choice, &choice),
            false => self.add(moment, Kind::Remark, format!("still {choice}")),
        };
        if !default {
            row.text += &format!(" in {}", moment.world.name(entry));
        }
        if decision.action().is_some() {
            row.detail = format!("score {}", text::rough(decision.score()));
        }
        row.explanation = moment.explanation.map(ToString::to_string);
        self.choices.insert(entry, choice);
    }

    fn ended(&mut self, moment: Moment<'_>, entry: Entry, how: &str) {
        let choice = self.choices.remove(&entry).unwrap_or_else(|| "nothing".into());
        if let Some((_, action)) = self.doing.as_mut().filter(|(default, _)| *default == entry) {
            *action = "nothing".into();
        }
        self.add(moment, Kind::Remark, format!("{choice} {how}"));
    }

    fn written(&self, statement: &Statement) -> String {
        match &statement.command {
            Command::Run { until: Some(until), .. } => {
                format!("until {}", self.sources.one_line(until.span))
            }
            _ => self.sources.one_line(statement.span),
        }
    }
}

impl Observer for Timeline<'_> {
    fn event(&mut self, moment: Moment<'_>, event: &WorldEvent) {
        let world = moment.world;
        match event {
            WorldEvent::Spawned { .. } => self.spawned(moment),
            WorldEvent::Set { var, value, .. } => {
                let text = format!("{} = {}", world.name(*var), words::value(world, *value));
                self.add(moment, Kind::Input, text);
            }
            WorldEvent::SetTime { .. } => {
                self.has_set_time = true;
                self.add(
                    moment,
                    Kind::Input,
                    format!("time = {}", text::time_of_day(world.time())),
                );
            }
            WorldEvent::SetDay { day, .. } => {
                self.add(moment, Kind::Input, format!("day = {}", text::number(*day)));
            }
            WorldEvent::Saw { sense, ids, .. } => {
                let ids = match ids.len() {
                    0 => "none".to_owned(),
                    1..=IDS_SHOWN => ids.iter().map(u64::to_string).collect::<Vec<_>>().join(", "),
                    count => text::count(count, "item"),
                };
                self.add(moment, Kind::Input, format!("sees {}", world.name(*sense))).detail = ids;
            }
            WorldEvent::Emitted { event, amount, .. } => {
                let row = self.add(moment, Kind::Event, world.name(*event));
                if let Some(Command::Emit { amount: Some(_), .. }) = command(moment) {
                    row.detail = text::number(*amount);
                }
            }
            WorldEvent::Advanced { seconds, .. } => self.advanced(moment, *seconds),
            WorldEvent::Decided { entry, decision, .. } => self.decided(moment, *entry, decision),
            WorldEvent::Ended { entry, failed, .. } => {
                self.ended(moment, *entry, if *failed { "fails" } else { "finishes" });
            }
            _ => {}
        }
    }

    fn running(&mut self, steps: u64) {
        self.quiet = (0, steps.div_ceil(SAMPLES).max(2));
    }

    fn met(&mut self, moment: Moment<'_>) {
        let written = moment.statement.map(|statement| self.written(statement));
        self.add(moment, Kind::Met, written.unwrap_or_default());
    }

    fn wants_explanation(&self) -> bool {
        self.explain
    }
}

/// Whether two rows' tanks would print the same.
pub fn look_alike(a: &[Tank], b: &[Tank]) -> bool {
    let level = |tank: &Tank| text::rough(tank.level);
    a.iter().map(level).eq(b.iter().map(level))
}

fn command(moment: Moment<'_>) -> Option<&Command> {
    moment.statement.map(|statement| &statement.command)
}
