//! A save in serde's terms: its version, its world if it has one, and its agents.

use super::agent::StoredAgent;
use super::save::{Agents, Save, StoredWorld};
use super::version_1;
use crate::format::check_version;
use rustc_hash::FxHashSet;
use serde::de::{self, DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::ser::{SerializeSeq, SerializeStruct};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;
use std::marker::PhantomData;

const VERSION: u32 = 2;

impl Serialize for Save {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut save = to.serialize_struct("Save", 3)?;
        save.serialize_field("version", &VERSION)?;
        save.serialize_field("world", &self.world())?;
        save.serialize_field("agents", self.agents())?;
        save.end()
    }
}

impl Serialize for Agents {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut all = to.serialize_seq(Some(self.len()))?;
        self.iter().try_for_each(|agent| all.serialize_element(&agent))?;
        all.end()
    }
}

impl<'de> Deserialize<'de> for Save {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Save, D::Error> {
        from.deserialize_struct("Save", &["version", "world", "agents"], SaveReader)
    }
}

struct SaveReader;

#[derive(Deserialize)]
#[serde(rename = "Save", deny_unknown_fields)]
struct Named {
    #[serde(deserialize_with = "crate::format::read_version::<_, VERSION>", rename = "version")]
    _version: u32,
    world: Option<StoredWorld>,
    agents: Read<StoredAgent>,
}

impl<'de> Visitor<'de> for SaveReader {
    type Value = Save;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("struct Save")
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Save, A::Error> {
        let named = Named::deserialize(de::value::MapAccessDeserializer::new(fields))?;
        checked(named.world, named.agents.0)
    }

    /// Without names, only the version tells which fields follow.
    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Save, A::Error> {
        let missing = |index| <A::Error as de::Error>::invalid_length(index, &SaveReader);
        let version = fields.next_element()?.ok_or_else(|| missing(0))?;
        let version = check_version(version, VERSION).map_err(de::Error::custom)?;
        let world = match version {
            1 => fields.next_element::<Option<version_1::World>>()?.map(|it| it.map(Into::into)),
            _ => fields.next_element()?,
        };
        let world = world.ok_or_else(|| missing(1))?;
        let agents = match version {
            1 => fields.next_element::<Read<version_1::Agent>>()?.map(|read| read.0),
            _ => fields.next_element::<Read<StoredAgent>>()?.map(|read| read.0),
        };
        checked(world, agents.ok_or_else(|| missing(2))?)
    }
}

fn checked<E: de::Error>(world: Option<StoredWorld>, agents: Agents) -> Result<Save, E> {
    let flaw = match &world {
        Some(world) => world.flaw(agents.len()),
        None => (agents.len() != 1).then_some("it has neither a world nor just one agent"),
    };
    match flaw {
        Some(flaw) => Err(E::custom(format!("it is damaged: {flaw}"))),
        None => Ok(Save::new(world, agents)),
    }
}

/// Agents that were stored as `T`s, each checked and packed as it came.
struct Read<T>(Agents, PhantomData<T>);

struct AgentsReader<T>(PhantomData<T>);

impl<'de, T: DeserializeOwned + Into<StoredAgent>> Deserialize<'de> for Read<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Read<T>, D::Error> {
        Ok(Read(from.deserialize_seq(AgentsReader::<T>(PhantomData))?, PhantomData))
    }
}

impl<'de, T: DeserializeOwned + Into<StoredAgent>> Visitor<'de> for AgentsReader<T> {
    type Value = Agents;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of agents")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut agents: A) -> Result<Agents, A::Error> {
        let (mut packed, mut keys) = (Vec::new(), FxHashSet::default());
        while let Some(agent) = agents.next_element::<T>()? {
            let agent: StoredAgent = agent.into();
            let flaw = if keys.insert(agent.key) { agent.flaw() } else { Some("is there twice") };
            if let Some(flaw) = flaw {
                let key = agent.key.0;
                return Err(de::Error::custom(format!("it is damaged: agent {key} {flaw}")));
            }
            packed.push(Agents::pack(&agent).map_err(de::Error::custom)?);
        }
        Ok(Agents::Packed(packed))
    }
}
