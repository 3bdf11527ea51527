//! Between Godot's values and the runtime's. A key or an id is an `int` with the same 64 bits.

use godot::prelude::*;
use temperament::{Agent, Entry, Key, Point, Step, Ticket, Value, World};

use crate::Result;

pub fn agent(world: &World, key: i64) -> Result<Agent> {
    Ok(world.agent(Key(key as u64))?)
}

/// An empty name is the default entry.
pub fn entry(world: &World, name: &GString) -> Result<Entry> {
    Ok(if name.is_empty() { Entry::DEFAULT } else { world.entry(&name.to_string())? })
}

pub fn value(world: &World, given: &Variant) -> Result<Value> {
    Ok(match given.get_type() {
        VariantType::NIL => Value::Nothing,
        VariantType::BOOL => Value::Bool(given.to()),
        VariantType::INT => Value::Number(given.to::<i64>() as f64),
        VariantType::FLOAT => Value::Number(given.to()),
        VariantType::VECTOR2 => Value::Point(flat(given.to())),
        VariantType::VECTOR2I => Value::Point(flat(given.to::<Vector2i>().to_vector2())),
        VariantType::VECTOR3 => Value::Point(solid(given.to())),
        VariantType::VECTOR3I => Value::Point(solid(given.to::<Vector3i>().to_vector3())),
        VariantType::STRING | VariantType::STRING_NAME => world.variant(&given.to_string())?.into(),
        _ => {
            return Err(
                format!("`{given}` is not a number, a bool, a vector or a variant's name").into()
            );
        }
    })
}

pub fn flat(at: Vector2) -> Point {
    Point::new(at.x.into(), at.y.into())
}

pub fn solid(at: Vector3) -> Point {
    Point { x: at.x.into(), y: at.y.into(), z: at.z.into() }
}

/// Gives Godot its values.
#[derive(Clone, Copy)]
pub struct Giver<'a> {
    pub world: &'a World,
    pub is_3d: bool,
}

impl Giver<'_> {
    pub fn value(self, value: Value) -> Variant {
        match value {
            Value::Number(number) => number.to_variant(),
            Value::Bool(truth) => truth.to_variant(),
            Value::Point(Point { x, y, z }) if self.is_3d => {
                Vector3::new(x as f32, y as f32, z as f32).to_variant()
            }
            Value::Point(Point { x, y, .. }) => Vector2::new(x as f32, y as f32).to_variant(),
            Value::Variant(variant) => self.world.name(variant).to_variant(),
            Value::Item(id) => (id as i64).to_variant(),
            _ => Variant::nil(),
        }
    }

    /// What a decision and a current choice have in common. `action` and `args` are the first step's.
    pub fn choice<'s>(
        self,
        agent: Agent,
        steps: impl Iterator<Item = Step<'s>>,
        ticket: Option<Ticket>,
        score: f64,
    ) -> VarDictionary {
        let step = |action: &str, args: &[Value]| {
            let args: VarArray = args.iter().map(|it| self.value(*it)).collect();
            dictionary([("action", action.to_variant()), ("args", args.to_variant())])
        };
        let steps: Vec<_> = steps.map(|it| step(self.world.name(it.action), it.args)).collect();
        let mut choice =
            steps.first().map_or_else(|| step("", &[]), VarDictionary::duplicate_shallow);
        choice.set(
            "steps",
            &steps.iter().map(ToGodot::to_variant).collect::<VarArray>().to_variant(),
        );
        choice.set("key", agent.key().0 as i64);
        choice.set("ticket", ticket.map_or(0, |it| it.0 as i64));
        choice.set("score", score);
        choice
    }

    pub fn decision(self, made: &temperament::Decision) -> VarDictionary {
        let mut choice = self.choice(made.agent(), made.steps(), made.ticket(), made.score());
        choice.set("changed", made.changed());
        choice.set(
            "ended",
            &made.ended().iter().map(|it| it.0 as i64).collect::<PackedInt64Array>().to_variant(),
        );
        choice
    }
}

pub fn dictionary<const N: usize>(fields: [(&str, Variant); N]) -> VarDictionary {
    let mut all = VarDictionary::new();
    fields.iter().for_each(|(name, value)| all.set(*name, value));
    all
}
