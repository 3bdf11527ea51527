//! Values as JSON, which has no infinity and, for most of its readers, no 64-bit integer.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{self, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use temperament_runtime::{Point, Value, World};

use super::Refusal;

/// The largest integer up to which a double has no gaps.
const MAX_EXACT: u64 = 1 << 53;

/// A key, an item's id or a ticket.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id(pub u64);

/// A number, or `"inf"`, `"-inf"` or `"nan"`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number(pub f64);

/// A value of any type.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Json {
    Number(Number),
    Bool(bool),
    /// A variant, a time of day, or a number that JSON can't spell: only the program knows which.
    Word(String),
    Point(Vec<Number>),
    /// Read from JSON, it is any whole number that a double would round.
    Item(Id),
    /// `null`.
    Nothing,
}

/// One item of a sense.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub id: Id,
    pub fields: BTreeMap<String, Json>,
}

impl Json {
    pub fn from_value(value: Value, world: &World) -> Json {
        match value {
            Value::Number(number) => Json::Number(Number(number)),
            Value::Bool(truth) => Json::Bool(truth),
            Value::Point(Point { x, y, z }) => {
                let length = if z == 0.0 { 2 } else { 3 };
                Json::Point([x, y, z][..length].iter().copied().map(Number).collect())
            }
            Value::Variant(variant) => Json::Word(world.name(variant).to_owned()),
            Value::Item(id) => Json::Item(Id(id)),
            Value::Nothing => Json::Nothing,
            other => Json::Word(format!("{other:?}")),
        }
    }

    pub fn to_value(&self, world: &World) -> Result<Value, Refusal> {
        Ok(match self {
            Json::Number(number) => Value::Number(number.0),
            Json::Bool(truth) => Value::Bool(*truth),
            Json::Word(word) => match (world.variant(word), Number::from_word(word)) {
                (Ok(variant), _) => Value::Variant(variant),
                (Err(_), Some(number)) => Value::Number(number.0),
                (Err(_), None) if word.contains(':') => Value::Number(time_of_day(word)?),
                (Err(_), None) if word.parse::<f64>().is_ok() || word.parse::<bool>().is_ok() => {
                    return Err(Refusal::new(format!("write {word} without its quotes")));
                }
                (Err(error), None) => return Err(error.into()),
            },
            Json::Point(parts) => match parts[..] {
                [x, y] => Value::Point([x.0, y.0].into()),
                [x, y, z] => Value::Point([x.0, y.0, z.0].into()),
                _ => {
                    let count = parts.len();
                    return Err(Refusal::new(format!("a point has 2 or 3 numbers, not {count}")));
                }
            },
            Json::Item(id) => Value::Number(id.0 as f64),
            Json::Nothing => Value::Nothing,
        })
    }

    /// For a name that holds an item, since JSON doesn't tell an id from a number or a word.
    pub fn to_item(&self, name: &str) -> Result<Value, Refusal> {
        let id = match self {
            Json::Nothing => return Ok(Value::Nothing),
            Json::Item(id) => Some(*id),
            Json::Number(number) => IdVisitor.visit_f64::<de::value::Error>(number.0).ok(),
            Json::Word(word) => word.parse().ok().map(Id),
            Json::Bool(_) | Json::Point(_) => None,
        };
        id.map(|id| Value::Item(id.0)).ok_or_else(|| {
            Refusal::new(format!(
                "`{name}` holds an item: give a whole number from 0 to 2^64 - 1, or null"
            ))
        })
    }
}

/// The seconds since midnight of `08:00` or `16:25:30`.
fn time_of_day(word: &str) -> Result<f64, Refusal> {
    let part = |digits: &str| {
        let is_plain = digits.bytes().all(|it| it.is_ascii_digit());
        digits.parse::<u8>().ok().filter(|_| is_plain).map(u32::from)
    };
    // `8:5` could be 08:05 or 08:50.
    let has_pairs = word.split(':').skip(1).all(|digits| digits.len() == 2);
    let parts: Option<Vec<u32>> = word.split(':').map(part).collect();
    let seconds = match parts.as_deref().filter(|_| has_pairs) {
        Some(&[hours, minutes @ ..60]) => hours * 3600 + minutes * 60,
        Some(&[hours, minutes @ ..60, seconds @ ..60]) => hours * 3600 + minutes * 60 + seconds,
        _ => u32::MAX,
    };
    match seconds <= 24 * 3600 {
        true => Ok(seconds.into()),
        false => Err(Refusal::new(format!("`{word}` isn't a time of day, such as 08:00 or 22:30"))),
    }
}

impl Number {
    fn from_word(word: &str) -> Option<Number> {
        match word {
            "inf" => Some(Number(f64::INFINITY)),
            "-inf" => Some(Number(f64::NEG_INFINITY)),
            "nan" => Some(Number(f64::NAN)),
            _ => None,
        }
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            id @ ..=MAX_EXACT => serializer.serialize_u64(id),
            id => serializer.collect_str(&id),
        }
    }
}

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            f64::INFINITY => serializer.serialize_str("inf"),
            f64::NEG_INFINITY => serializer.serialize_str("-inf"),
            number if number.is_nan() => serializer.serialize_str("nan"),
            number => serializer.serialize_f64(number),
        }
    }
}

impl Serialize for Item {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.fields.len() + 1))?;
        map.serialize_entry("id", &self.id)?;
        self.fields.iter().try_for_each(|(name, value)| map.serialize_entry(name, value))?;
        map.end()
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Id, D::Error> {
        deserializer.deserialize_any(IdVisitor)
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Number, D::Error> {
        let wrong = |found| de::Error::invalid_type(found, &"a number");
        match deserializer.deserialize_any(JsonVisitor("a number"))? {
            Json::Number(number) => Ok(number),
            Json::Word(word) => Number::from_word(&word).ok_or(wrong(Unexpected::Str(&word))),
            Json::Bool(truth) => Err(wrong(Unexpected::Bool(truth))),
            Json::Item(id) => Ok(Number(id.0 as f64)),
            Json::Point(_) => Err(wrong(Unexpected::Seq)),
            Json::Nothing => Err(wrong(Unexpected::Unit)),
        }
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Json, D::Error> {
        deserializer.deserialize_any(JsonVisitor("a number, a bool, a variant's name or [x, y]"))
    }
}

impl<'de> Deserialize<'de> for Item {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Item, D::Error> {
        deserializer.deserialize_map(ItemVisitor)
    }
}

struct IdVisitor;

impl Visitor<'_> for IdVisitor {
    type Value = Id;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key, id or ticket: a whole number from 0 to 2^64 - 1, or one in a string")
    }

    fn visit_u64<E: de::Error>(self, id: u64) -> Result<Id, E> {
        Ok(Id(id))
    }

    /// Lua and GDScript write every number with a decimal point.
    fn visit_f64<E: de::Error>(self, id: f64) -> Result<Id, E> {
        if id.fract() == 0.0 && (0.0..=MAX_EXACT as f64).contains(&id) {
            return Ok(Id(id as u64));
        }
        Err(E::invalid_value(Unexpected::Float(id), &self))
    }

    fn visit_str<E: de::Error>(self, id: &str) -> Result<Id, E> {
        id.parse().map(Id).map_err(|_| E::invalid_value(Unexpected::Str(id), &self))
    }
}

/// Holds what to say was expected.
struct JsonVisitor(&'static str);

impl<'de> Visitor<'de> for JsonVisitor {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }

    fn visit_bool<E: de::Error>(self, truth: bool) -> Result<Json, E> {
        Ok(Json::Bool(truth))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Json, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Json, E> {
        if number > MAX_EXACT { Ok(Json::Item(Id(number))) } else { self.visit_f64(number as f64) }
    }

    fn visit_unit<E: de::Error>(self) -> Result<Json, E> {
        Ok(Json::Nothing)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Json, E> {
        Ok(Json::Number(Number(number)))
    }

    fn visit_str<E: de::Error>(self, word: &str) -> Result<Json, E> {
        Ok(Json::Word(word.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<Json, A::Error> {
        let parts = std::iter::from_fn(|| parts.next_element().transpose());
        parts.collect::<Result<_, _>>().map(Json::Point)
    }
}

/// Reads values by name. serde's own map would keep the last of two with one name, in silence.
pub(crate) fn named<'de, D: Deserializer<'de>>(
    from: D,
) -> Result<BTreeMap<String, Json>, D::Error> {
    from.deserialize_map(NamedVisitor)
}

struct NamedVisitor;

impl<'de> Visitor<'de> for NamedVisitor {
    type Value = BTreeMap<String, Json>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"values by name, such as {"nerve": 80}"#)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut values = BTreeMap::new();
        while let Some((name, value)) = map.next_entry::<String, Json>()? {
            if values.insert(name.clone(), value).is_some() {
                return Err(de::Error::custom(format!("`{name}` is given twice")));
            }
        }
        Ok(values)
    }
}

struct ItemVisitor;

impl<'de> Visitor<'de> for ItemVisitor {
    type Value = Item;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"an item, such as {"id": 7, "distance": 3}"#)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Item, A::Error> {
        let mut id = None;
        let mut fields = BTreeMap::new();
        while let Some(name) = map.next_key::<String>()? {
            let repeated = match name.as_str() {
                "id" => id.replace(map.next_value()?).is_some(),
                _ => fields.insert(name.clone(), map.next_value()?).is_some(),
            };
            if repeated {
                return Err(de::Error::custom(format!("an item has the field `{name}` twice")));
            }
        }
        Ok(Item { id: id.ok_or_else(|| de::Error::custom("an item has no `id`"))?, fields })
    }
}
