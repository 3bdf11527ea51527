//! Bindings as a header for C99 and C++.

use std::collections::BTreeMap;

use temperament_compiler::contract::Contract;

use super::{NOTICE, Scope, Type, each, literals, pascal, snake, type_of};

/// With C++'s, and the macros that a system's headers are known to define.
const KEYWORDS: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl concept const \
    consteval constexpr constinit continue decltype default delete do double else enum errno explicit export extern false far \
    float for friend goto if inline int interface linux long mutable namespace near new noexcept not not_eq nullptr operator or \
    or_eq private protected public register requires restrict return short signed sizeof small static stderr stdin stdout struct \
    switch template this throw true try typedef typeid typename typeof union unix unsigned using virtual void volatile while xor xor_eq";

/// `name` begins every identifier.
pub fn c(contract: &Contract, name: &str) -> String {
    let (prefix, lower) = (pascal(name), snake(&pascal(name)));
    let upper = lower.to_uppercase();
    let mut scope = Scope::new(&format!(
        "{prefix}Action {prefix}ActionKind {prefix}Names {upper}_CONTRACT {upper}_UNKNOWN {upper}_BINDINGS_H"
    ));
    let members = |names: Vec<&String>| {
        Scope::of(KEYWORDS, names, str::to_owned)
            .into_iter()
            .map(|(name, it)| (name.to_owned(), it))
            .collect::<Vec<_>>()
    };
    // C has no empty struct.
    let group = |name: &str, lines: String| {
        if lines.is_empty() { lines } else { format!("    struct {{\n{lines}    }} {name};\n") }
    };
    let (mut fields, mut lookups) = (String::new(), String::new());
    let mut find = |kind: &str, name: &str, into: &str| {
        lookups += &format!(
            "    if (status == TMT_OK) status = tmt_{kind}, \"{name}\", &names->{into});\n"
        );
    };
    for (field, kind, names) in [
        ("inputs", "VAR", Vec::from_iter(contract.inputs.keys())),
        ("world", "VAR", Vec::from_iter(contract.world.keys())),
        ("senses", "SENSE", Vec::from_iter(contract.senses.keys())),
        ("events", "EVENT", Vec::from_iter(contract.events.keys())),
        ("entries", "ENTRY", Vec::from_iter(&contract.entries)),
        ("actions", "ACTION", Vec::from_iter(contract.actions.keys())),
    ] {
        fields += &group(
            field,
            each(members(names), |(name, it)| {
                find(&format!("handle(world, TMT_KIND_{kind}"), &name, &format!("{field}.{it}"));
                format!("        TmtHandle {it};\n")
            }),
        );
    }
    fields += &group(
        "fields",
        each(members(contract.senses.keys().collect()), |(sense, member)| {
            let own = each(members(contract.senses[&sense].keys().collect()), |(name, it)| {
                find(
                    &format!("field(world, names->senses.{member}"),
                    &name,
                    &format!("fields.{member}.{it}"),
                );
                format!(" TmtHandle {it};")
            });
            if own.is_empty() { own } else { format!("        struct {{{own} }} {member};\n") }
        }),
    );
    let (mut enums, mut declared) = (BTreeMap::new(), String::new());
    let listed_enums =
        contract.enums.iter().filter(|(_, variants)| !variants.is_empty()).map(|(name, _)| name);
    fields += &group(
        "variants",
        each(members(listed_enums.collect()), |(of, member)| {
            let (ty, variants) = (scope.claim(prefix.clone() + &pascal(&of)), &contract.enums[&of]);
            let constants = each(variants.iter().enumerate(), |(at, variant)| {
                find(
                    "handle(world, TMT_KIND_VARIANT",
                    &format!("{of}.{variant}"),
                    &format!("variants.{member}[{at}]"),
                );
                format!(
                    "    {},\n",
                    scope
                        .claim(format!("{upper}_{}_{}", snake(&of), snake(variant)).to_uppercase())
                )
            });
            declared += &format!("\ntypedef enum {ty} {{\n{constants}}} {ty};\n");
            let line = format!("        TmtHandle {member}[{}];\n", variants.len());
            enums.insert(of, (ty, member, variants.len()));
            line
        }),
    );

    let (mut kinds, mut arguments, mut cases) = (String::new(), String::new(), String::new());
    for (name, it) in members(contract.actions.keys().collect()) {
        let kind = scope.claim(format!("{upper}_{}", snake(&name).to_uppercase()));
        let (mut own, mut copies) = (String::new(), String::new());
        for (at, ty) in contract.actions[&name].iter().enumerate() {
            let (spelt, part) = match type_of(contract, ty) {
                Type::Number => ("double", "number"),
                Type::Bool => ("bool", "truth"),
                Type::Point => ("TmtPoint", "point"),
                Type::Item => ("uint64_t", "item"),
                Type::Enum(_) | Type::Variant => ("TmtHandle", "variant"),
            };
            let (from, into) =
                (format!("step->args[{at}].data.{part}"), format!("action.args.{it}.{part}{at}"));
            own += &format!(" {} {part}{at};", enums.get(ty).map_or(spelt, |it| &it.0));
            copies += &match enums.get(ty) {
                Some((ty, array, count)) => format!(
                    "        size_t a{at} = 0;\n        while (a{at} < {count} && names->variants.{array}[a{at}] != {from}) a{at}++;\n        \
                     if (a{at} == {count}) return action;\n        {into} = ({ty})a{at};\n"
                ),
                None if part == "truth" => format!("        {into} = {from} != 0;\n"),
                None => format!("        {into} = {from};\n"),
            };
        }
        kinds += &format!("    {kind},\n");
        arguments +=
            &if own.is_empty() { own } else { format!("        struct {{{own} }} {it};\n") };
        let count = contract.actions[&name].len();
        cases += &format!(
            "    if (step->action == names->actions.{it} && step->arg_count == {count}) {{\n{copies}        action.kind = {kind};\n    }}\n"
        );
    }
    let arguments = group("args", arguments).replacen("struct", "union", 1);
    let fields = if fields.is_empty() { "    char nothing;\n".into() } else { fields };
    let text = literals(contract).join(" \\\n    ");
    format!(
        "// {NOTICE}
#ifndef {upper}_BINDINGS_H
#define {upper}_BINDINGS_H

#include <string.h>

#include \"temperament.h\"

// For tmt_source_set_contract.
#define {upper}_CONTRACT \\
    {text}
{declared}
// A `switch` over this with no `default` has the compiler name each action that it leaves out.
typedef enum {prefix}ActionKind {{
    // An action or a variant that the contract lacks.
    {upper}_UNKNOWN,
{kinds}}} {prefix}ActionKind;

// What to do. An item is its id.
typedef struct {prefix}Action {{
    {prefix}ActionKind kind;
{arguments}}} {prefix}Action;

// Every handle that the game uses. They hold across reloads and saves.
typedef struct {prefix}Names {{
{fields}}} {prefix}Names;

static inline TmtStatus {lower}_resolve(const TmtWorld *world, {prefix}Names *names) {{
    TmtStatus status = TMT_OK;
    (void)world, (void)names;
{lookups}    return status;
}}

static inline {prefix}Action {lower}_action(const {prefix}Names *names, const TmtStep *step) {{
    {prefix}Action action;
    memset(&action, 0, sizeof action);
    (void)names, (void)step;
{cases}    return action;
}}

#endif
"
    )
}
