//! What a game relies on, and the edits that would break it.

mod breaches;
mod places;

use crate::syntax::lex::is_name;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use temperament_runtime::Program;
use temperament_runtime::inspect::{Type, Variable};
use unicode_normalization::UnicodeNormalization;

pub use breaches::Breach;
pub(crate) use breaches::NEVER_SENT;

/// The format version that this release writes.
pub const VERSION: u32 = 1;

/// Names with their types: `number`, `bool`, `point`, an enum's name or a sense's.
pub type Typed = BTreeMap<String, String>;

/// Whatever is left out, the game doesn't use.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Contract {
    pub version: u32,
    /// The name of the root file.
    pub program: String,
    pub inputs: Typed,
    pub world: Typed,
    pub senses: BTreeMap<String, Typed>,
    /// Each with the sense of its source.
    pub events: BTreeMap<String, Option<String>>,
    pub actions: BTreeMap<String, Vec<String>>,
    /// Whether the game copes with actions that aren't listed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub allows_other_actions: bool,
    pub enums: BTreeMap<String, Vec<String>>,
    pub entries: BTreeSet<String>,
    pub archetypes: BTreeSet<String>,
}

impl Contract {
    /// Everything that a game could use.
    pub fn of(program: &Program, root: &str) -> Contract {
        let schema = program.schema();
        let typed =
            |all: &[Variable]| all.iter().map(|it| (it.name.clone(), spelt(&it.ty))).collect();
        let sources: BTreeMap<_, _> = schema.sources.iter().cloned().collect();
        let actions = schema
            .actions
            .iter()
            .map(|it| (it.name.clone(), it.parameters.iter().map(spelt).collect()));
        let enums = schema
            .enums
            .iter()
            .map(|of| (of.name.clone(), of.variants.iter().map(|it| it.name.clone()).collect()));
        Contract {
            version: VERSION,
            program: root.into(),
            inputs: typed(&schema.inputs),
            world: typed(&schema.world_values),
            senses: schema.senses.iter().map(|it| (it.name.clone(), typed(&it.fields))).collect(),
            events: schema
                .events
                .iter()
                .map(|it| (it.name.clone(), sources.get(&it.name).cloned()))
                .collect(),
            actions: actions.collect(),
            allows_other_actions: false,
            enums: enums.collect(),
            entries: schema.entries.iter().cloned().collect(),
            archetypes: program.archetypes().map(str::to_owned).collect(),
        }
    }

    /// # Errors
    /// Why it is no contract, with the place where there is one.
    pub fn from_json(bytes: &[u8]) -> Result<Contract, String> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let text: String = encoding_rs::UTF_8.decode(bytes).0.nfc().collect();
        let damaged = |cause| format!("it is not a contract: {cause}");
        match serde_json::from_str::<Versioned>(&text).map_err(damaged)?.version {
            VERSION => {}
            0 => return Err("it has format version 0, which no release writes".into()),
            found => {
                return Err(format!(
                    "it has format version {found}, from a newer release; this one reads up to {VERSION}"
                ));
            }
        }
        let contract: Contract = serde_json::from_str(&text).map_err(damaged)?;
        // They go into generated code.

        let bad = contract
            .names()
            .find(|name| !is_name(name))
            .map(|name| format!("{name:?} can't be a name"));
        bad.map_or(Ok(contract), Err)
    }

    /// One name on each line, so that it is easy to trim and to review.
    pub fn to_json(&self) -> String {
        // Strings and integers can't fail to serialize.
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }

    fn names(&self) -> impl Iterator<Item = &String> {
        let typed = [&self.inputs, &self.world].into_iter().chain(self.senses.values()).flatten();
        let lists = self.actions.iter().chain(&self.enums);
        (typed.flat_map(|(name, ty)| [name, ty]))
            .chain(lists.flat_map(|(name, list)| list.iter().chain([name])))
            .chain(self.events.iter().flat_map(|(name, source)| source.iter().chain([name])))
            .chain(self.senses.keys())
            .chain(&self.entries)
            .chain(&self.archetypes)
    }
}

fn spelt(ty: &Type) -> String {
    match ty {
        Type::Bool => "bool".into(),
        Type::Point => "point".into(),
        Type::Enum(name) | Type::Item(name) => name.clone(),
        _ => "number".into(),
    }
}
