//! Bindings as a C# 7 file.

use std::collections::BTreeMap;

use temperament_compiler::contract::Contract;

use super::{NOTICE, Scope, Type, each, listed, literals, pascal, type_of};

/// A member can't have the name of its class, and shouldn't hide one of `object`'s.
const MEMBERS: &str =
    "Equals Finalize GetHashCode GetType MemberwiseClone ReferenceEquals ToString";
const OWN: &str = "Contract Dispatch Entries EntryIds Events EventIds Fields FieldIds IActions Inputs InputIds Senses SenseIds \
    System Temperament Variants VariantIds World WorldIds";

/// `name` is that of its class.
pub fn csharp(contract: &Contract, name: &str) -> String {
    let class = Scope::new(OWN).claim(pascal(name));
    let mut types = Scope::new(&format!("{OWN} {MEMBERS} {class}"));
    let enums: BTreeMap<_, _> =
        contract.enums.keys().map(|it| (it.as_str(), types.claim(pascal(it)))).collect();
    let members = |class: &str, names: Vec<&String>| {
        let all = Scope::of(&format!("{MEMBERS} {class}"), names, pascal);
        all.into_iter().map(|(name, it)| (name.to_owned(), it)).collect::<Vec<_>>()
    };
    // Each class of handles: its name, and each member's type, name and value.
    let mut classes = Vec::<(String, Vec<[String; 3]>)>::new();
    let plain = [
        ("Inputs", "InputIds", "Var", Vec::from_iter(contract.inputs.keys())),
        ("World", "WorldIds", "Var", Vec::from_iter(contract.world.keys())),
        ("Senses", "SenseIds", "Sense", Vec::from_iter(contract.senses.keys())),
        ("Events", "EventIds", "Event", Vec::from_iter(contract.events.keys())),
        ("Entries", "EntryIds", "Entry", Vec::from_iter(&contract.entries)),
    ];
    for (_, of, kind, names) in plain.clone() {
        let member =
            |(name, it)| [format!("Temperament.{kind}Id"), it, format!("world.{kind}(\"{name}\")")];
        classes.push((of.into(), members(of, names).into_iter().map(member).collect()));
    }
    let mut senses = Vec::new();
    for (sense, member) in members("FieldIds", contract.senses.keys().collect()) {
        let of = types.claim(pascal(&sense) + "Fields");
        let field = |(name, it)| {
            [
                "Temperament.FieldId".into(),
                it,
                format!("world.Field(world.Sense(\"{sense}\"), \"{name}\")"),
            ]
        };
        classes.push((
            of.clone(),
            members(&of, contract.senses[&sense].keys().collect()).into_iter().map(field).collect(),
        ));
        senses.push([of.clone(), member, format!("new {of}(world)")]);
    }
    classes.push(("FieldIds".into(), senses));
    let arrays: BTreeMap<_, _> =
        members("VariantIds", contract.enums.keys().collect()).into_iter().collect();
    let variants = arrays.iter().map(|(of, it)| {
        let all =
            listed(&contract.enums[of], |variant| format!("world.Variant(\"{of}.{variant}\")"));
        [
            "Temperament.VariantId[]".into(),
            it.clone(),
            format!("new Temperament.VariantId[] {{ {all} }}"),
        ]
    });
    classes.push(("VariantIds".into(), variants.collect()));
    let classes = each(&classes, |(of, all)| {
        let fields = each(all, |[ty, it, _]| format!("        public readonly {ty} {it};\n"));
        let values = each(all, |[_, it, value]| format!("            {it} = {value};\n"));
        format!(
            "\n    public sealed class {of}\n    {{\n{fields}\n        internal {of}(Temperament.World world)\n        {{\n{values}        }}\n    }}\n"
        )
    });
    let groups = plain
        .iter()
        .map(|(field, of, ..)| (*field, *of))
        .chain([("Fields", "FieldIds"), ("Variants", "VariantIds")]);
    let fields = each(groups.clone(), |(field, of)| format!("    public readonly {of} {field};\n"));
    let resolved = each(groups, |(field, of)| format!("        {field} = new {of}(world);\n"));

    let actions = members("IActions", contract.actions.keys().collect());
    let parameters =
        |name: &str| contract.actions[name].iter().map(|ty| type_of(contract, ty)).enumerate();
    let methods = each(&actions, |(name, it)| {
        let declared = listed(parameters(name), |(at, ty)| match ty {
            Type::Number => format!("double number{at}"),
            Type::Bool => format!("bool truth{at}"),
            Type::Point => format!("Temperament.Point point{at}"),
            Type::Item => format!("ulong item{at}"),
            Type::Enum(of) => format!("{} variant{at}", enums[of]),
            Type::Variant => format!("Temperament.VariantId variant{at}"),
        });
        format!("        void {it}({declared});\n")
    });
    let cases = each(actions.iter().enumerate(), |(index, (name, it))| {
        let mut lookups = String::new();
        let arguments = listed(parameters(name), |(at, ty)| match ty {
            Type::Number => format!("step.Args[{at}].Number"),
            Type::Bool => format!("step.Args[{at}].Bool"),
            Type::Point => format!("step.Args[{at}].Point"),
            Type::Item => format!("step.Args[{at}].Item"),
            Type::Variant => format!("step.Args[{at}].Variant"),
            Type::Enum(of) => {
                lookups += &format!(
                    "            int a{at} = System.Array.IndexOf(Variants.{}, step.Args[{at}].Variant);\n            if (a{at} < 0) return false;\n",
                    arrays[of]
                );
                format!("({})a{at}", enums[of])
            }
        });
        let count = contract.actions[name].len();
        format!(
            "        if (step.Action == actions[{index}] && step.Args.Count == {count})\n        {{\n{lookups}            game.{it}({arguments});\n            return true;\n        }}\n"
        )
    });
    let declared = each(&enums, |(name, ty)| {
        format!(
            "\n    public enum {ty} {{ {} }}\n",
            listed(members(ty, contract.enums[*name].iter().collect()), |(_, it)| it)
        )
    });
    let handles = listed(contract.actions.keys(), |it| format!("world.Action(\"{it}\")"));
    let text = literals(contract).join(" +\n        ");
    format!(
        "// <auto-generated>{NOTICE}</auto-generated>
#pragma warning disable 1591

/// <summary>Every handle that the game uses. They hold across reloads and saves.</summary>
public sealed class {class}
{{
    /// <summary>For Source.SetContract.</summary>
    public const string Contract =
        {text};

{fields}    readonly Temperament.ActionId[] actions;

    public {class}(Temperament.World world)
    {{
{resolved}        actions = new Temperament.ActionId[] {{ {handles} }};
    }}

    /// <summary>What the game must be able to do. An item is its id.</summary>
    public interface IActions
    {{
{methods}    }}

    /// <summary>Calls the step's method. False for an action or a variant that the contract lacks.</summary>
    public bool Dispatch(Temperament.Step step, IActions game)
    {{
{cases}        return false;
    }}
{declared}{classes}}}
"
    )
}
