//! The values that make up a situation: those that a program declares, and those that an agent holds.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use temperament_calls::{Call, Id, Item, Json};
use temperament_compiler::script::is_hidden;
use temperament_runtime::inspect::{Schema, SenseState, TankSchema, Type, Variable};
use temperament_runtime::ir::{Motive, Op};
use temperament_runtime::{Agent, Program, Seed, World, limits};

use super::{bare, number};

/// What can be set in a program.
pub struct Declarations {
    pub schema: Schema,
    /// The fields of each sense.
    pub senses: Vec<(String, Vec<Settable>)>,
    pub reads: Reads,
    /// Only gives names.
    world: World,
}

/// What a program's expressions depend on, besides its values.
#[derive(Default)]
pub struct Reads {
    pub time: bool,
    pub day: bool,
    /// `chance`, `random` or `quirk`.
    pub dice: bool,
    /// The events that `since` asks about.
    pub events: BTreeSet<String>,
    /// Claims or messages, through which agents affect each other.
    pub others: bool,
}

/// A value that a game or a test can set.
#[derive(Clone)]
pub struct Settable {
    pub name: String,
    pub kind: Kind,
    pub range: RangeInclusive<f64>,
    /// Gives the type too.
    pub default: Json,
    /// Every value of a bool or an enum; none of any other type. A variant is `Enum.variant`.
    pub choices: Vec<Json>,
    /// Of a memory that holds an item, or of a tank with a level for each.
    pub sense: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    World,
    Input,
    Trait { is_rolled: bool },
    Tank,
    Memory,
    Field,
}

/// What an agent and its world hold, by name. Times are readings of the agent's clock, in ticks.
pub struct Situation {
    pub archetype: String,
    pub clock: u64,
    pub time: f64,
    pub day: f64,
    pub values: BTreeMap<String, Json>,
    pub senses: BTreeMap<String, Vec<Item>>,
    /// When each event last came.
    pub events: BTreeMap<String, u64>,
}

impl Declarations {
    pub fn of(program: &Program) -> Declarations {
        let mut all = Declarations {
            schema: program.schema(),
            senses: Vec::new(),
            reads: Reads::of(program),
            world: World::new(program, Seed(0)),
        };
        let field = |field| all.settable(field, Kind::Field);
        let senses = all.schema.senses.iter();
        all.senses =
            senses.map(|it| (it.name.clone(), it.fields.iter().map(field).collect())).collect();
        all
    }

    pub fn program(&self) -> &Program {
        self.world.program()
    }

    /// All of an archetype's, but for the fields of its senses.
    pub fn settables(&self, archetype: &str) -> Vec<Settable> {
        let Schema { world_values, inputs, .. } = &self.schema;
        let mut all: Vec<_> =
            world_values.iter().map(|it| self.settable(it, Kind::World)).collect();
        all.extend(inputs.iter().map(|it| self.settable(it, Kind::Input)));
        if let Ok(own) = self.program().archetype(archetype) {
            let traits = own.traits.iter();
            all.extend(
                traits.map(|it| self.settable(it, Kind::Trait { is_rolled: it.roll.is_some() })),
            );
            all.extend(own.tanks.into_iter().map(|tank| Settable {
                name: tank.name,
                kind: Kind::Tank,
                range: tank.range,
                default: number(0.0),
                choices: Vec::new(),
                sense: None,
            }));
            all.extend(own.memories.iter().map(|it| self.settable(it, Kind::Memory)));
        }
        all.retain(|settable| !is_hidden(&settable.name));
        all
    }

    /// An archetype's tanks that have a level for each item.
    pub fn item_tanks(&self, archetype: &str) -> Vec<Settable> {
        let tanks = self.program().archetype(archetype).into_iter().flat_map(|own| own.item_tanks);
        let settable = |tank: TankSchema| Settable {
            name: tank.name,
            kind: Kind::Tank,
            range: tank.range,
            default: number(0.0),
            choices: Vec::new(),
            sense: tank.sense,
        };
        tanks.map(settable).collect()
    }

    /// None, if there is no such sense.
    pub fn fields(&self, sense: &str) -> &[Settable] {
        self.senses.iter().find(|(name, _)| name == sense).map_or(&[], |(_, fields)| fields)
    }

    fn settable(&self, variable: &Variable, kind: Kind) -> Settable {
        let choices = match &variable.ty {
            Type::Bool => vec![Json::Bool(false), Json::Bool(true)],
            Type::Enum(name) => {
                let enums = self.schema.enums.iter().filter(|of| of.name == *name);
                let variants = enums.flat_map(|of| &of.variants);
                variants.map(|it| Json::Word(format!("{name}.{}", it.name))).collect()
            }
            _ => Vec::new(),
        };
        let default = Json::from_value(variable.default, &self.world);
        Settable {
            name: variable.name.clone(),
            kind,
            range: variable.range.clone(),
            default: qualified(&choices, &default).unwrap_or(default),
            choices,
            sense: if let Type::Item(sense) = &variable.ty { Some(sense.clone()) } else { None },
        }
    }
}

impl Reads {
    pub fn of(program: &Program) -> Reads {
        let ir = program.ir();
        let mut reads = Reads::default();
        for node in &ir.nodes {
            match node.0 {
                Op::Time | Op::Window { .. } => reads.time = true,
                Op::Day => reads.day = true,
                Op::Die { .. } | Op::Quirk(_) => reads.dice = true,
                Op::Since(event) => reads.events.extend(ir.events.get(event as usize).cloned()),
                _ => {}
            }
        }
        let has_claims = |motive: &Motive| {
            !motive.claims.is_empty() || motive.stages().iter().any(|it| !it.claims.is_empty())
        };
        reads.others |= ir.motives().any(has_claims) || ir.messages().next().is_some();
        reads
    }
}

impl Settable {
    pub fn set(&self, agent: Id, value: Json) -> Call {
        let agent = (self.kind != Kind::World).then_some(agent);
        Call::Set { agent, name: self.name.clone(), item: None, value }
    }

    /// Of an item tank.
    pub fn set_level(&self, agent: Id, item: Id, value: Json) -> Call {
        Call::Set { agent: Some(agent), name: self.name.clone(), item: Some(item), value }
    }

    /// The value as a test of this program writes it, if it is of the right type.
    pub fn accept(&self, value: &Json) -> Option<Json> {
        match (&self.default, value) {
            (Json::Number(_), Json::Number(_))
            | (Json::Bool(_), Json::Bool(_))
            | (Json::Point(_), Json::Point(_)) => Some(value.clone()),
            _ => qualified(&self.choices, value),
        }
    }
}

impl Situation {
    /// `schema` is of the world's program.
    pub fn of(world: &World, schema: &Schema, agent: Agent) -> temperament_runtime::Result<Self> {
        let state = world.state(agent)?;
        let json = |value| Json::from_value(value, world);
        let mut values = BTreeMap::new();
        for shared in &schema.world_values {
            values.insert(shared.name.clone(), json(world.get_world(world.var(&shared.name)?)?));
        }
        let own = [state.inputs, state.traits, state.tanks, state.memories].into_iter().flatten();
        values.extend(own.map(|it| (it.name, json(it.value))));
        let senses = state.senses.into_iter().map(|SenseState { name, fields, items, .. }| {
            let items = items.into_iter().map(|(id, row)| Item {
                id: Id(id),
                fields: fields.iter().cloned().zip(row.into_iter().map(json)).collect(),
            });
            (name, items.collect())
        });
        let clock = limits::ticks(state.clock);
        let events = state.events.into_iter();
        let events = events.map(|(name, ago)| (name, clock.saturating_sub(limits::ticks(ago))));
        Ok(Situation {
            archetype: state.archetype,
            clock,
            time: world.time(),
            day: world.day(),
            values,
            senses: senses.collect(),
            events: events.collect(),
        })
    }
}

/// The one of an enum's choices that is this variant.
fn qualified(choices: &[Json], value: &Json) -> Option<Json> {
    let is_it = |choice: &&Json| matches!((choice, value), (Json::Word(a), Json::Word(b)) if bare(a) == bare(b));
    choices.iter().find(is_it).cloned()
}
