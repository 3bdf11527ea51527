//! The story of one test as rows: what happened, when, and how full each tank was.

mod naming;

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use temperament_compiler::Sources;
use temperament_compiler::script::{Command, Script, Statement};
use temperament_runtime::{Decision, Entry, Event, Key, Program, Tank, WorldEvent, limits, text};

use naming::Naming;

use crate::script::USUAL_AMOUNT;
use crate::{Moment, Observer, words};

/// A long test shows this many of its first rows, and as many of its last.
const ROWS_KEPT: usize = 150;
/// A `run` in which nothing happens still shows its tanks about this many times.
const SAMPLES: u64 = 6;
/// The most ids of a sense that are spelled out.
const IDS_SHOWN: usize = 6;
const DAY: f64 = 86_400.0;

pub struct Timeline<'a> {
    sources: &'a Sources,
    explain: bool,
    naming: Naming,
    /// Whether agents are followed side by side, and not one after another.
    names_agents: bool,
    /// Whether the test has set the time of day, or the day has a length of its own.
    pub has_dial: bool,
    first: Vec<Row>,
    omitted: u64,
    last: VecDeque<Row>,
    /// Steps since the latest row, and how many may pass without one.
    quiet: (u64, u64),
    agents: BTreeMap<Key, Followed>,
    /// The ticks that the agents' default entries have given to each action.
    spent: BTreeMap<String, u64>,
    ticks: u64,
}

#[derive(Default)]
struct Followed {
    /// Each entry's current choice, in words.
    choices: BTreeMap<Entry, String>,
    /// What the default entry is doing.
    doing: Option<(Entry, String)>,
    /// As the latest row had them.
    tanks: Vec<Tank>,
    levels: BTreeMap<(String, String, u64), String>,
}

pub struct Row {
    pub elapsed: f64,
    pub time_of_day: f64,
    /// In a test of several agents.
    pub who: Option<String>,
    pub kind: Kind,
    pub text: String,
    pub detail: String,
    pub tanks: Vec<Tank>,
    /// Whether any reads differently from this agent's row before.
    pub have_tanks_moved: bool,
    /// The levels of item tanks that do: `people(7).opinion -40`.
    pub levels: Vec<String>,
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
    pub fn new(
        program: &Program,
        script: &Script,
        sources: &'a Sources,
        explain: bool,
    ) -> Timeline<'a> {
        let naming = Naming::new(program, script);
        Timeline {
            sources,
            explain,
            names_agents: script.names_agents,
            has_dial: naming.schema.day != DAY,
            naming,
            first: Vec::new(),
            omitted: 0,
            last: VecDeque::new(),
            quiet: (0, 1),
            agents: BTreeMap::new(),
            spent: BTreeMap::new(),
            ticks: 0,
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

    /// The time that those shares are of. Agents that are followed side by side share it.
    pub fn ticks_followed(&self) -> u64 {
        match self.names_agents {
            true => self.ticks,
            false => self.spent.values().fold(0, |total, ticks| ticks.saturating_add(total)),
        }
    }

    fn followed(&mut self, moment: Moment<'_>) -> &mut Followed {
        self.agents.entry(moment.agent.key()).or_default()
    }

    /// Those that read differently from when they were last shown.
    fn moved_levels(&mut self, moment: Moment<'_>) -> Vec<String> {
        let Moment { world, agent, .. } = moment;
        if world.program().ir().archetypes.iter().all(|it| it.item_tanks.is_empty()) {
            return Vec::new();
        }
        let mut now = BTreeMap::new();
        for tank in world.state(agent).into_iter().flat_map(|state| state.levels) {
            let key = |id| (tank.sense.clone(), tank.name.clone(), id);
            now.extend(tank.items.iter().map(|(id, level)| (key(*id), text::rough(*level))));
        }
        let before = std::mem::replace(&mut self.followed(moment).levels, now.clone());
        for key in before.keys().filter(|_| world.archetype(agent).is_ok()) {
            now.entry(key.clone()).or_insert_with(|| "at rest".into());
        }
        now.retain(|key, level| before.get(key) != Some(level));
        let shown = now.iter().take(IDS_SHOWN).map(|((sense, tank, id), level)| {
            format!("{sense}({}).{tank} {level}", self.naming.item(sense, *id))
        });
        shown
            .chain((now.len() > IDS_SHOWN).then(|| format!("and {} more", now.len() - IDS_SHOWN)))
            .collect()
    }

    fn add(&mut self, moment: Moment<'_>, kind: Kind, text: impl Into<String>) -> &mut Row {
        let levels = self.moved_levels(moment);
        self.add_with(moment, kind, text.into(), levels)
    }

    fn add_with(
        &mut self,
        moment: Moment<'_>,
        kind: Kind,
        text: String,
        levels: Vec<String>,
    ) -> &mut Row {
        self.quiet.0 = 0;
        let tanks = moment.world.tanks(moment.agent).unwrap_or_default();
        let before = std::mem::replace(&mut self.followed(moment).tanks, tanks.clone());
        let row = Row {
            elapsed: moment.elapsed,
            time_of_day: moment.world.time(),
            who: moment.name.map(String::from),
            kind,
            text,
            detail: String::new(),
            have_tanks_moved: !look_alike(&before, &tanks),
            tanks,
            levels,
            explanation: None,
        };
        // A choice's row has the levels too.
        let is_repeated = |above: &mut Row| {
            kind == Kind::Choice
                && above.text.is_empty()
                && above.levels.is_empty()
                && (above.elapsed, &above.who) == (row.elapsed, &row.who)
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
        if !self.names_agents {
            self.agents.clear();
        }
        self.naming.agents.extend(moment.name.map(|name| (moment.agent.key().0, name.into())));
        self.add(moment, Kind::Spawn, name);
    }

    fn spend(&mut self, moment: Moment<'_>, seconds: f64) {
        if let Some((_, action)) = self.followed(moment).doing.clone() {
            let spent = self.spent.entry(action).or_default();
            *spent = spent.saturating_add(limits::ticks(seconds));
        }
    }

    fn advanced(&mut self, moment: Moment<'_>, seconds: f64) {
        self.spend(moment, seconds);
        self.ticks = self.ticks.saturating_add(limits::ticks(seconds));
        self.quiet.0 += 1;
        if matches!(command(moment), Some(Command::Wait { .. })) {
            self.add(moment, Kind::Time, format!("wait {}", text::duration(seconds)));
        } else if self.quiet.0 >= self.quiet.1 {
            self.quiet.0 = 0;
            let tanks = moment.world.tanks(moment.agent).unwrap_or_default();
            let levels = self.moved_levels(moment);
            if !levels.is_empty() || !look_alike(&self.followed(moment).tanks, &tanks) {
                self.add_with(moment, Kind::Time, String::new(), levels);
            }
        }
    }

    /// `35 by bob`. `rest` follows that.
    fn event_row(
        &mut self,
        moment: Moment<'_>,
        event: Event,
        amount: Option<f64>,
        source: Option<u64>,
        rest: Option<String>,
    ) {
        let name = moment.world.name(event);
        let sense = self.naming.sense_of(name);
        let by = sense.zip(source).map(|(sense, id)| format!("by {}", self.naming.item(sense, id)));
        let detail: Vec<_> = amount.map(text::number).into_iter().chain(by).chain(rest).collect();
        self.add(moment, Kind::Event, name).detail = detail.join(" ");
    }

    fn decided(&mut self, moment: Moment<'_>, entry: Entry, decision: &Decision) {
        let asked = match command(moment) {
            Some(Command::Decide { .. }) => true,
            // Its own row follows, unless there is more to say.
            Some(Command::ExpectChoice { .. }) => self.explain,
            _ => false,
        };
        let default = moment.world.default_entry(moment.agent).is_ok_and(|it| it == Some(entry));
        let is_first = default && self.followed(moment).doing.is_none();
        if !(decision.changed() || asked || is_first) {
            return;
        }
        let choice = self.naming.choice(moment.world, decision);
        if default {
            let action = decision.action().map_or("nothing", |action| moment.world.name(action));
            self.followed(moment).doing = Some((entry, action.to_owned()));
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
        let current = moment.world.current(moment.agent, entry).ok().flatten();
        if let Some((job, stage)) = current.and_then(|choice| Some((choice.motive, choice.stage?)))
        {
            row.detail = format!("{job} {}/{}, {}", stage.index + 1, stage.count, row.detail);
        }
        row.explanation = moment.explanation.map(ToString::to_string);
        self.followed(moment).choices.insert(entry, choice);
    }

    fn ended(&mut self, moment: Moment<'_>, entry: Entry, how: &str) {
        let followed = self.followed(moment);
        let choice = followed.choices.remove(&entry).unwrap_or_else(|| "nothing".into());
        if let Some((_, action)) = followed.doing.as_mut().filter(|(default, _)| *default == entry)
        {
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
        let has_amount = matches!(command(moment), Some(Command::Emit { amount: Some(_), .. }));
        match event {
            WorldEvent::Spawned { .. } => self.spawned(moment),
            WorldEvent::Set { var, value, .. } => {
                let text = format!("{} = {}", world.name(*var), words::value(world, *value));
                self.add(moment, Kind::Input, text);
            }
            WorldEvent::SetTime { .. } => {
                self.has_dial = true;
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
                    1..=IDS_SHOWN => {
                        let item = |id: &u64| self.naming.item(world.name(*sense), *id);
                        ids.iter().map(item).collect::<Vec<_>>().join(", ")
                    }
                    count => text::count(count, "item"),
                };
                self.add(moment, Kind::Input, format!("sees {}", world.name(*sense))).detail = ids;
            }
            WorldEvent::SetLevel { .. } => {
                let written = moment.statement.map(|statement| self.written(statement));
                let written = written.unwrap_or_default();
                self.add(moment, Kind::Input, written.trim_start_matches("set "));
            }
            WorldEvent::Despawned { .. } => {
                self.add(moment, Kind::Remark, "is despawned");
                self.agents.remove(&moment.agent.key());
            }
            WorldEvent::Emitted { event, amount, source, .. } => {
                self.event_row(moment, *event, has_amount.then_some(*amount), *source, None);
            }
            WorldEvent::Sent { event, amount, source, to, .. } => {
                let source = source.filter(|id| *id != moment.agent.key().0);
                let to = format!("to {}", self.naming.agent(to.0));
                self.event_row(moment, *event, has_amount.then_some(*amount), source, Some(to));
            }
            WorldEvent::Delivered { event, amount, source, from, .. } => {
                if *source == Some(from.0) {
                    self.naming.sources_are_agents(world.name(*event));
                }
                let source = source.filter(|id| *id != from.0);
                let from = format!("from {}", self.naming.agent(from.0));
                self.event_row(
                    moment,
                    *event,
                    Some(*amount).filter(|it| *it != USUAL_AMOUNT),
                    source,
                    Some(from),
                );
            }
            WorldEvent::Advanced { seconds, .. } => self.advanced(moment, *seconds),
            WorldEvent::Decided { entry, decision, .. } => self.decided(moment, *entry, decision),
            WorldEvent::Ended { entry, failed, .. } => {
                self.ended(moment, *entry, if *failed { "fails" } else { "finishes" });
            }
            _ => {}
        }
    }

    fn event_for_other(&mut self, moment: Moment<'_>, event: &WorldEvent) {
        if let WorldEvent::Advanced { seconds, .. } = event {
            self.spend(moment, *seconds);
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
fn look_alike(a: &[Tank], b: &[Tank]) -> bool {
    let level = |tank: &Tank| text::rough(tank.level);
    a.iter().map(level).eq(b.iter().map(level))
}

fn command(moment: Moment<'_>) -> Option<&Command> {
    moment.statement.map(|statement| &statement.command)
}
