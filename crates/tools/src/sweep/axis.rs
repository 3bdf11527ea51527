//! A value to vary, as the command line names it: `bravery`, `enemies.distance=0..50`, `time`.

use std::ops::RangeInclusive;

use temperament_calls::{Id, Json};
use temperament_compiler::{Compilation, Span};
use temperament_runtime::text;

use crate::Error;
use crate::situation::{self, Declarations, Kind, Settable, Situation};

const DAY: f64 = 86_400.0;
/// Within these, no step overflows or rounds to nothing. The second is relative above 1.
const LARGEST: f64 = 1e15;
const NARROWEST: f64 = 1e-11;
const COORDINATES: [&str; 3] = ["x", "y", "z"];

pub struct Axis {
    pub name: String,
    pub subject: Subject,
    /// Of a point: 0, 1 or 2.
    pub coordinate: Option<usize>,
    pub low: f64,
    pub high: f64,
    /// Of a bool or an enum, whose axis counts them from 0.
    pub choices: Vec<Json>,
}

#[derive(PartialEq)]
pub enum Subject {
    Value(String, Kind),
    /// Of one item, or of them all.
    Field {
        sense: String,
        item: Option<Id>,
        field: String,
    },
    /// Of an item tank: for one item, or for all that are sensed.
    Level {
        sense: String,
        item: Option<Id>,
        tank: String,
    },
    /// Where its value is written.
    Constant(Span),
    Time,
    Day,
    /// Seconds that pass before the decision.
    Wait,
}

impl Axis {
    pub(super) fn parse(
        text: &str,
        compilation: &Compilation,
        declarations: &Declarations,
        state: &Situation,
    ) -> Result<Axis, Error> {
        let (name, asked) =
            text.split_once('=').map_or((text, None), |(name, it)| (name, Some(it)));
        let refuse = |cause: String| Error::new(format!("can't vary `{name}`: {cause}"));
        let constant = compilation.constant(name);
        let (subject, settable, coordinate) = match (resolve(name, declarations, state), constant) {
            (Err(_), Some((span, _))) => (Subject::Constant(span), None, None),
            (resolved, _) => resolved.map_err(refuse)?,
        };
        let day = declarations.schema.day;
        let choices = settable.as_ref().map(|it| it.choices.clone()).unwrap_or_default();
        let least = if matches!(subject, Subject::Constant(_)) { f64::NEG_INFINITY } else { 0.0 };
        let declared = settable.map_or(least..=f64::INFINITY, |settable| settable.range);
        let (low, high) = match (asked, &subject) {
            (Some(_), _) if !choices.is_empty() => {
                return Err(refuse("it isn't a number, so it takes no range".into()));
            }
            (Some(asked), _) => {
                range(asked, declared, subject == Subject::Time, day).map_err(refuse)?
            }
            _ if !choices.is_empty() => (0.0, choices.len() as f64 - 1.0),
            (None, Subject::Time) => (0.0, DAY),
            (None, Subject::Wait) => (0.0, 60.0),
            (None, Subject::Constant(_)) => match constant.map_or(0.0, |(_, value)| value) {
                0.0 => (0.0, 1.0),
                value => ((2.0 * value).min(0.0), (2.0 * value).max(0.0)),
            },
            (None, _) => closed(declared, size(&subject, coordinate, state)),
        };
        if choices.is_empty() && low >= high {
            return Err(refuse(format!("give it a range that rises, as in `{name}=0..100`")));
        }
        let size = low.abs().max(high.abs());
        let longest = if subject == Subject::Time { DAY } else { f64::INFINITY };
        if choices.is_empty() && (size > LARGEST || high - low > longest) {
            return Err(refuse(format!("its range is too wide; give one as in `{name}=0..100`")));
        }
        if choices.is_empty() && high - low < size.max(1.0) * NARROWEST {
            return Err(refuse("its range is too narrow to tell its steps apart".into()));
        }
        Ok(Axis { name: name.into(), subject, coordinate, low, high, choices })
    }

    pub fn is_named(&self) -> bool {
        !self.choices.is_empty()
    }

    /// Where it is sampled: so many steps, unless its values have names.
    pub fn samples(&self, steps: Option<u32>) -> Vec<f64> {
        let steps = match self.subject {
            _ if self.is_named() => return (0..self.choices.len()).map(|it| it as f64).collect(),
            Subject::Time => steps.unwrap_or(96),
            _ => steps.unwrap_or(100),
        };
        let at = |step| self.low + (self.high - self.low) * f64::from(step) / f64::from(steps);
        (0..steps).map(at).chain([self.high]).collect()
    }

    /// `old` is the value that this one replaces.
    pub fn value(&self, at: f64, old: Option<&Json>) -> Json {
        match (self.choices.get(at as usize), self.coordinate, old) {
            (Some(choice), ..) => choice.clone(),
            (None, Some(coordinate), Some(Json::Point(parts))) => {
                let mut parts = parts.clone();
                parts.resize(COORDINATES.len(), temperament_calls::Number(0.0));
                parts[coordinate].0 = at;
                Json::Point(parts)
            }
            _ => situation::number(at),
        }
    }

    /// As precise as a thousandth of the axis, or exact if that takes few more digits.
    pub fn label(&self, at: f64) -> String {
        if let Some(choice) = self.choices.get(at as usize) {
            return situation::bare(&situation::literal(choice, text::number)).into();
        }
        let places = (3.0 - (self.high - self.low).log10()).ceil().clamp(0.0, 17.0) as usize;
        let to = |places: usize| format!("{at:.places$}").parse().unwrap_or(at) + 0.0;
        match (&self.subject, at.round()) {
            (Subject::Time, DAY) if self.high == DAY => "24:00".into(),
            (Subject::Time, whole) if whole % 60.0 == 0.0 => text::time_of_day(whole % DAY),
            (Subject::Time, whole) => {
                format!("{}:{:02}", text::time_of_day(whole % DAY), whole % 60.0)
            }
            (Subject::Wait, _) => text::duration(at),
            _ if to(places + 2) == at => (at + 0.0).to_string(),
            _ => to(places).to_string(),
        }
    }
}

type Resolved = (Subject, Option<Settable>, Option<usize>);

fn resolve(name: &str, declarations: &Declarations, state: &Situation) -> Result<Resolved, String> {
    let parts: Vec<_> = name.split('.').collect();
    let settables = declarations.settables(&state.archetype);
    let settable = settables.iter().find(|settable| settable.name == parts[0]);
    let sense = declarations.senses.iter().find(|(sense, _)| sense == parts[0]);
    let item_tanks = declarations.item_tanks(&state.archetype);
    let in_full = |(sense, fields): &(String, Vec<Settable>)| -> Vec<_> {
        let tanks = item_tanks.iter().filter(|tank| tank.sense.as_ref() == Some(sense));
        fields.iter().chain(tanks).map(|field| format!("{sense}.{}", field.name)).collect()
    };
    let (subject, settable, rest) = match (settable, sense, name) {
        (Some(Settable { sense: Some(_), .. }), ..) => {
            return Err("it holds an item, which has no range; `set` it in the test".into());
        }
        (Some(it), ..) => (Subject::Value(it.name.clone(), it.kind), it.clone(), &parts[1..]),
        (_, Some(found @ (sense, fields)), _) => {
            let item = parts.get(1).and_then(|id| id.parse().ok()).map(Id);
            let rest = &parts[1 + usize::from(item.is_some())..];
            let tank = item_tanks
                .iter()
                .find(|it| it.sense.as_ref() == Some(sense) && rest == [&*it.name]);
            if let Some(tank) = tank {
                if item.is_none() && state.senses.get(sense).is_none_or(Vec::is_empty) {
                    return Err(format!(
                        "`{sense}` has no item at that point of the test; name one, as in `{sense}.7.{}`",
                        tank.name
                    ));
                }
                let subject =
                    Subject::Level { sense: sense.clone(), item, tank: tank.name.clone() };
                return Ok((subject, Some(tank.clone()), None));
            }
            let Some(field) = fields.iter().find(|it| rest.first() == Some(&&*it.name)) else {
                return Err(format!(
                    "name one of the sense's fields: {}",
                    in_full(found).join(", ")
                ));
            };
            let mut items = state.senses.get(sense).into_iter().flatten();
            if !items.any(|seen| item.is_none_or(|id| id == seen.id)) {
                let item = item.map_or("no item".into(), |id| format!("no item {}", id.0));
                return Err(format!("`{sense}` has {item} at that point of the test"));
            }
            let subject = Subject::Field { sense: sense.clone(), item, field: field.name.clone() };
            (subject, field.clone(), &rest[1..])
        }
        (.., "time") => return Ok((Subject::Time, None, None)),
        (.., "day") => return Ok((Subject::Day, None, None)),
        (.., "wait") => return Ok((Subject::Wait, None, None)),
        _ => {
            let fields = declarations.senses.iter().flat_map(in_full);
            let names = settables.iter().filter(|it| it.sense.is_none());
            let names = names.map(|it| it.name.to_owned()).chain(fields);
            let names: Vec<_> = names.chain(["time", "day", "wait"].map(String::from)).collect();
            return Err(format!(
                "it is nothing that `{}` can be given; these are: {}",
                state.archetype,
                names.join(", ")
            ));
        }
    };
    let coordinate = COORDINATES.iter().position(|axis| rest == [*axis]);
    match (&settable.default, coordinate) {
        (Json::Point(_), Some(_)) => Ok((subject, Some(settable), coordinate)),
        (Json::Point(_), None) => {
            Err(format!("`{}` is a point; vary its `.x`, `.y` or `.z`", settable.name))
        }
        _ if rest.is_empty() => Ok((subject, Some(settable), None)),
        _ => Err(format!("`{}` has no parts", settable.name)),
    }
}

fn range(
    text: &str,
    declared: RangeInclusive<f64>,
    is_time: bool,
    day: f64,
) -> Result<(f64, f64), String> {
    // The dial's readings are game time already.
    let day = if is_time { DAY } else { day };
    let end = |text| {
        if is_time && text == "24:00" { Some(DAY) } else { situation::quantity_in(text, day) }
    };
    let ends = text.split_once("..").and_then(|(low, high)| end(low).zip(end(high)));
    let (low, high) =
        ends.ok_or(format!("`{text}` isn't a range such as 0..100 or 06:00..22:00"))?;
    if low < *declared.start() || high > *declared.end() {
        let end = |end: f64| if end.is_finite() { text::number(end) } else { String::new() };
        return Err(format!(
            "`{text}` goes beyond its range, {}..{}",
            end(*declared.start()),
            end(*declared.end())
        ));
    }
    // Like a window, a stretch of the day runs forward round the dial.
    Ok((low, if is_time && high <= low { high + DAY } else { high }))
}

/// An open end reaches twice as far as the test's own value, and at least 100.
fn closed(declared: RangeInclusive<f64>, size: f64) -> (f64, f64) {
    let (low, high) = declared.into_inner();
    let reach = situation::rounded((2.0 * size).max(100.0), 2);
    match (low.is_finite(), high.is_finite()) {
        (true, true) => (low, high),
        (true, false) => (low, low + reach),
        (false, true) => (high - reach, high),
        (false, false) => (-reach, reach),
    }
}

fn size(subject: &Subject, coordinate: Option<usize>, state: &Situation) -> f64 {
    let values: Vec<&Json> = match subject {
        Subject::Value(name, _) => state.values.get(name).into_iter().collect(),
        Subject::Field { sense, field, .. } => {
            let items = state.senses.get(sense).into_iter().flatten();
            items.filter_map(|item| item.fields.get(field)).collect()
        }
        _ => Vec::new(),
    };
    let number = |value: &&Json| match value {
        Json::Number(number) => Some(number.0.abs()),
        Json::Point(parts) => Some(parts.get(coordinate?)?.0.abs()),
        _ => None,
    };
    values.iter().filter_map(number).fold(0.0, f64::max)
}
