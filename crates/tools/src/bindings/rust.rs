//! Bindings as a Rust module.

use std::collections::BTreeMap;

use temperament_compiler::contract::{Contract, Typed};

use super::{NOTICE, Scope, Type, each, listed, literals, pascal, snake, type_of};

const KEYWORDS: &str = "_ Self abstract as async await become box break const continue crate do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return \
    self static struct super trait true try type typeof unsafe unsized use virtual where while yield";
const TYPES: &str = "Action Entries Events Fields InputVars Inputs IntoIterator Names Option Self Senses Variants WorldVars";

struct Writer<'a> {
    contract: &'a Contract,
    /// The type of each enum, and its array of handles.
    enums: BTreeMap<&'a str, (String, String)>,
}

pub fn rust(contract: &Contract) -> String {
    let mut types = Scope::new(TYPES);
    let arrays = Scope::of(KEYWORDS, contract.enums.keys(), snake);
    let enums = arrays
        .into_iter()
        .map(|(name, array)| (name, (types.claim(pascal(name)), array)))
        .collect();
    let writer = Writer { contract, enums };
    let senses = members(contract.senses.keys());
    let senses: Vec<_> = (senses.into_iter())
        .map(|(name, member)| {
            (name, member, types.claim(pascal(name)), types.claim(pascal(name) + "Fields"))
        })
        .collect();

    let plain = [
        ("inputs", "InputVars", "Var", "var", members(contract.inputs.keys())),
        ("world", "WorldVars", "Var", "var", members(contract.world.keys())),
        ("senses", "Senses", "Sense", "sense", members(contract.senses.keys())),
        ("events", "Events", "Event", "event", members(contract.events.keys())),
        ("entries", "Entries", "Entry", "entry", members(&contract.entries)),
    ];
    let handles = |name: &str, fields: String| {
        format!("\n#[derive(Clone, Debug)]\npub struct {name} {{\n{fields}}}\n")
    };
    let mut structs = each(&plain, |(_, of, handle, _, all)| {
        handles(of, each(all, |(_, it)| format!("    pub {it}: t::{handle},\n")))
    });
    structs += &handles(
        "Fields",
        each(&senses, |(_, member, _, of)| format!("    pub {member}: {of},\n")),
    );
    structs += &each(&senses, |(name, _, _, of)| {
        handles(
            of,
            each(members(contract.senses[*name].keys()), |(_, it)| {
                format!("    pub {it}: t::Field,\n")
            }),
        )
    });
    structs += &handles(
        "Variants",
        each(&writer.enums, |(name, (_, array))| {
            format!("    pub {array}: [t::Variant; {}],\n", contract.enums[*name].len())
        }),
    );

    let group = |field: &str, of: &str, lines: String| {
        format!("            {field}: {of} {{\n{lines}            }},\n")
    };
    let line = |member: &str, value: String| format!("                {member}: {value},\n");
    let mut resolved = each(&plain, |(field, of, _, call, all)| {
        group(field, of, each(all, |(name, it)| line(it, format!("world.{call}(\"{name}\")?"))))
    });
    resolved += &group(
        "fields",
        "Fields",
        each(&senses, |(sense, member, _, of)| {
            let fields = listed(members(contract.senses[*sense].keys()), |(name, it)| {
                format!("{it}: world.field(world.sense(\"{sense}\")?, \"{name}\")?")
            });
            line(member, format!("{of} {{ {fields} }}"))
        }),
    );
    resolved += &group(
        "variants",
        "Variants",
        each(&writer.enums, |(of, (_, array))| {
            line(
                array,
                format!(
                    "[{}]",
                    listed(&contract.enums[*of], |it| format!("world.variant(\"{of}.{it}\")?"))
                ),
            )
        }),
    );

    let rows = each(&senses, |(name, _, row, _)| {
        writer.values(&format!("One item of `{name}`."), row, &contract.senses[*name])
    });
    let sees = each(&senses, |(name, member, row, _)| {
        let fields = &contract.senses[*name];
        let handles =
            listed(members(fields.keys()), |(_, it)| format!("self.fields.{member}.{it}"));
        let values = listed(members(fields.keys()), |(name, it)| {
            writer.value(&fields[name], &format!("item.{it}"))
        });
        format!(
            "
    /// Replaces an agent's `{name}` with these ids and items.
    pub fn see_{member}(&self, world: &mut t::World, agent: t::Agent, items: impl IntoIterator<Item = (u64, {row})>) -> t::Result<()> {{
        let rows = items.into_iter().map(|(id, item)| -> (u64, [t::Value; {}]) {{ (id, [{values}]) }});
        world.see(agent, self.senses.{member}, &[{handles}], rows)
    }}
",
            fields.len()
        )
    });
    let sets = each(members(contract.inputs.keys()), |(name, it)| {
        format!(
            "        world.set(agent, self.inputs.{it}, {})?;\n",
            writer.value(&contract.inputs[name], &format!("inputs.{it}"))
        )
    });
    let (text, enums) = (each(literals(contract), |it| format!("    {it},\n")), writer.enums());
    let (inputs, (actions, decoding)) =
        (writer.values("All of an agent's inputs.", "Inputs", &contract.inputs), writer.actions());
    let count = contract.actions.len();
    let action_handles = listed(contract.actions.keys(), |it| format!("world.action(\"{it}\")?"));
    let fields = each(&plain, |(field, of, ..)| format!("    pub {field}: {of},\n"));
    format!(
        "// {NOTICE}
#![cfg_attr(any(), rustfmt::skip)]
#![allow(dead_code, missing_docs, non_camel_case_types, non_snake_case, unused_variables, clippy::all)]

use temperament as t;

/// For `Source::set_contract`.
pub const CONTRACT: &str = concat!(
{text});
{actions}{enums}{inputs}{rows}
/// Every handle that the game uses. They hold across reloads and saves.
#[derive(Clone, Debug)]
pub struct Names {{
{fields}    pub fields: Fields,
    /// In the order of each enum.
    pub variants: Variants,
    actions: [t::Action; {count}],
}}
{structs}
impl Names {{
    pub fn resolve(world: &t::World) -> t::Result<Names> {{
        Ok(Names {{
{resolved}            actions: [{action_handles}],
        }})
    }}

    /// `None` for an action or a variant that the contract lacks.
    pub fn action(&self, step: t::Step<'_>) -> Option<Action> {{
        match (self.actions.iter().position(|it| *it == step.action)?, step.args) {{
{decoding}            _ => None,
        }}
    }}

    pub fn set_inputs(&self, world: &mut t::World, agent: t::Agent, inputs: Inputs) -> t::Result<()> {{
{sets}        Ok(())
    }}
{sees}}}
"
    )
}

fn members<'a>(names: impl IntoIterator<Item = &'a String>) -> Vec<(&'a str, String)> {
    Scope::of(KEYWORDS, names, str::to_owned)
}

impl Writer<'_> {
    fn spelt(&self, ty: &str) -> &str {
        match type_of(self.contract, ty) {
            Type::Number => "f64",
            Type::Bool => "bool",
            Type::Point => "t::Point",
            Type::Item => "u64",
            Type::Enum(of) => &self.enums[of].0,
            Type::Variant => "t::Variant",
        }
    }

    fn value(&self, ty: &str, from: &str) -> String {
        match type_of(self.contract, ty) {
            Type::Enum(of) => {
                format!("t::Value::from(self.variants.{}[{from} as usize])", self.enums[of].1)
            }
            Type::Item => format!("t::Value::Item({from})"),
            Type::Number | Type::Bool | Type::Point | Type::Variant => {
                format!("t::Value::from({from})")
            }
        }
    }

    fn values(&self, doc: &str, name: &str, typed: &Typed) -> String {
        let fields = each(members(typed.keys()), |(name, it)| {
            format!("    pub {it}: {},\n", self.spelt(&typed[name]))
        });
        format!(
            "\n/// {doc}\n#[derive(Clone, Copy, Debug, PartialEq)]\npub struct {name} {{\n{fields}}}\n"
        )
    }

    fn enums(&self) -> String {
        each(&self.enums, |(name, (ty, _))| {
            let variants = Scope::of("Self ALL", &self.contract.enums[*name], pascal);
            let (count, lines) =
                (variants.len(), each(&variants, |(_, it)| format!("    {it},\n")));
            let (all, names) = (
                listed(&variants, |(_, it)| format!("Self::{it}")),
                listed(&variants, |(it, _)| format!("\"{it}\"")),
            );
            format!(
                "
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum {ty} {{
{lines}}}

impl {ty} {{
    pub const ALL: [Self; {count}] = [{all}];

    /// As the files spell it.
    pub fn name(self) -> &'static str {{
        let names: [&str; {count}] = [{names}];
        names[self as usize]
    }}
}}
"
            )
        })
    }

    /// Their enum, and the arms that make one from a step.
    fn actions(&self) -> (String, String) {
        let all = Scope::of("Self", self.contract.actions.keys(), pascal);
        let with = |name: &str, inside: String| {
            if inside.is_empty() { name.to_owned() } else { format!("{name}({inside})") }
        };
        let parameters = |name: &str| self.contract.actions[name].iter().enumerate();
        let variants = each(&all, |(name, it)| {
            format!(
                "    {},\n",
                with(it, listed(parameters(name), |(_, ty)| self.spelt(ty).into()))
            )
        });
        let names =
            each(&all, |(name, it)| format!("            Action::{it} {{ .. }} => \"{name}\",\n"));
        let arms = each(all.iter().enumerate(), |(index, (name, it))| {
            let patterns = listed(parameters(name), |(at, ty)| {
                let kind = match type_of(self.contract, ty) {
                    Type::Number => "Number",
                    Type::Bool => "Bool",
                    Type::Point => "Point",
                    Type::Item => "Item",
                    Type::Enum(_) | Type::Variant => "Variant",
                };
                format!("t::Value::{kind}(a{at})")
            });
            let arguments = listed(parameters(name), |(at, ty)| match type_of(self.contract, ty) {
                Type::Enum(of) => format!(
                    "{}::ALL[self.variants.{}.iter().position(|it| it == a{at})?]",
                    self.enums[of].0, self.enums[of].1
                ),
                _ => format!("*a{at}"),
            });
            format!(
                "            ({index}, [{patterns}]) => Some(Action::{}),\n",
                with(it, arguments)
            )
        });
        let declaration = format!(
            "
/// What to do. An item is its id.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {{
{variants}}}

impl Action {{
    /// As the files spell it.
    pub fn name(self) -> &'static str {{
        match self {{
{names}        }}
    }}
}}
"
        );
        (declaration, arms)
    }
}
