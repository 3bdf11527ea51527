//! VS Code's grammar is written by hand, and must know every keyword that the parser does.

use serde_json::Value as Json;
use temperament_compiler::syntax::keywords::Place;

const GRAMMAR: &str = include_str!("../../../../../grammar/vscode/syntaxes/npc.tmLanguage.json");

/// The words in a rule's own expression.
fn words(rule: &Json) -> Vec<&str> {
    let expression = rule["begin"].as_str().or(rule["match"].as_str()).unwrap_or("");
    expression.split(|c: char| !c.is_ascii_lowercase()).collect()
}

fn inner(rule: &Json) -> &[Json] {
    rule["patterns"].as_array().map_or(&[], Vec::as_slice)
}

/// The rules between the braces of the block that `opener` starts.
fn block<'j>(rules: &'j [Json], opener: &str) -> &'j [Json] {
    let rule = rules.iter().find(|rule| words(rule).contains(&opener)).unwrap();
    inner(inner(rule).iter().find(|it| it["begin"] == r"\{").unwrap())
}

#[test]
fn vs_code_colours_every_keyword_in_its_block() {
    let grammar: Json = serde_json::from_str(GRAMMAR).unwrap();
    let named = |name: &str| &grammar["repository"][name];
    let function = [named("function").clone()];
    let declarations = [inner(named("declaration")), &function].concat();
    let parts = [inner(named("part")), &function].concat();
    let places = [
        (Place::File, &declarations[..]),
        (Place::Archetype, &parts),
        (Place::Motive, block(&parts, "motive")),
        (Place::Stage, block(block(&parts, "motive"), "stage")),
        (Place::Tank, block(&parts, "tank")),
        (Place::Window, block(&parts, "window")),
        (Place::Group, block(&parts, "best")),
        (Place::Reaction, block(&parts, "on")),
        (Place::Function, block(&parts, "fn")),
        (Place::Test, inner(named("statements"))),
    ];
    for (place, rules) in places {
        let included = rules.iter().filter_map(|rule| rule["include"].as_str());
        let included = included.map(|name| named(&name[1..]));
        let coloured: Vec<_> = rules.iter().chain(included).flat_map(words).collect();
        let keywords = place.keywords().iter().map(|keyword| keyword.word);
        let missing: Vec<_> = keywords.filter(|word| !coloured.contains(word)).collect();
        assert_eq!(missing, [""; 0], "add these to {place:?} in npc.tmLanguage.json");
    }
}
