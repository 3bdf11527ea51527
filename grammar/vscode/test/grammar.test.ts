import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { loadWASM, OnigScanner, OnigString } from "vscode-oniguruma";
import { type IGrammar, INITIAL, parseRawGrammar, Registry } from "vscode-textmate";

const GRAMMAR = "syntaxes/npc.tmLanguage.json";

const grammar: Promise<IGrammar | null> = new Registry({
  onigLib: loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"))).then(
    () => ({
      createOnigScanner: (patterns: string[]) => new OnigScanner(patterns),
      createOnigString: (text: string) => new OnigString(text),
    }),
  ),
  loadGrammar: async () => parseRawGrammar(readFileSync(GRAMMAR, "utf8"), GRAMMAR),
}).loadGrammar("source.npc");

/** Each token's text and innermost scope, and how many constructs are left open at the end. */
async function tokenize(text: string): Promise<{ tokens: [string, string][]; open: number }> {
  const loaded = await grammar;
  assert.ok(loaded);
  const tokens: [string, string][] = [];
  let stack = INITIAL;
  for (const line of text.split("\n")) {
    const result = loaded.tokenizeLine(line, stack);
    for (const { startIndex, endIndex, scopes } of result.tokens) {
      tokens.push([line.slice(startIndex, endIndex).trim(), scopes.at(-1) ?? ""]);
    }
    stack = result.ruleStack;
  }
  return { tokens, open: stack.depth - 1 };
}

/** Exactly the words in «» must be keywords. */
const KEYWORDS = [
  '«import» "a.npc"',
  "«event» start, input, test",
  "«input» hold: 0..100 = 100",
  "«fn» f(let) { «let» y = let, let + y }",
  "«archetype» A «extends» B { «tank» rest, fill { «rest» fill, «leak» max(1, start) «per» «s» } }",
  "«archetype» A {\n  «window» w { «from» to, «to» from }\n  «reroll» «never»\n}",
  "«archetype» A { «motive» m «for» e «in» foes { «when» hold, «hold» limit «or» «until» e.term } }",
  "«archetype» A { «extend» «motive» m { «weights» { term: 1, do: 2 }, «drain» t «by» by } }",
  "«archetype» A { «decide» «best» { floor, top «then» pick, «floor» «none», «top» 3 } }",
  "«archetype» A { «ratio» r { top : margin = 1 : 2, «fallback» floor } }",
  "«archetype» A {\n  «on» start { «emit» set }\n  «on» «start» chase {}\n}",
  "«archetype» A {\n  «rain» {\n    | event | in danger |\n    | on fire | 1 |\n  }\n}",
  '«test» "t" { «repeat» 2 { «decide», «finish» a «after» t }, «run» t «every» u «until» v }',
  '«test» "t" {\n  «expect choice» «nothing» «in» b\n  «expect» choice == 1 «within» 2\n}',
  "«day» «lasts» 20«min»\n«renamed» to «to» from\n«const» c = 2«days» + 1«gh» + 3 «per» «gmin»",
  '«cast» «extends» cast «from» "a.csv"\n«cast» «extends» B {\n  | name | valve fear |\n  | Dire Wolf | 2:3 |\n}',
  "«extend» «archetype» A { «extend» «first» main { before, top «before» flee } }",
  "«archetype» A { «tank» keep «for» p «in» people { «keep» keep } }",
  "«archetype» A { «motive» m { «claim» as «as» up «up to» to, «cooldown» each «for» «each» p } }",
  "«archetype» A { «motive» m { «stage» a, «stage» lasts(b) { «always», «lasts» until, «fill» p.t «by» 1 }, «resume» r } }",
  "«archetype» A { «on» «stop» m(p) { «when» claims(p «as» melee) > to, «emit» to by «by» p «to» a «in» as } }",
  "«scene» camp { «spawn» 3 Wolf «as» pack, «on» «doing» go(p) «after» after { «finish» } }",
  '«test» "t" «over» 9 «seeds» { «play» camp, «with» a, b { «despawn» c }, «with» a, «repeat» 2 { «decide» } }',
  '«test» "t" { «expect» a «in» 9«%» «of cases», «expect» on > 1 «on average», «expect choice» «not» b «in» 1«%» «of cases» }',
];

for (const marked of KEYWORDS) {
  test(`keywords depend on their place: ${marked.replaceAll("\n", " ")}`, async () => {
    const { tokens, open } = await tokenize(marked.replace(/[«»]/g, ""));
    const isKeyword = /^(keyword(?!\.operator\.npc)|storage|constant\.language)/;
    const found = tokens.filter(([, scope]) => isKeyword.test(scope)).map(([text]) => text);
    assert.deepEqual(
      found,
      [...marked.matchAll(/«(.*?)»/g)].map((match) => match[1]),
    );
    assert.equal(open, 0);
  });
}

test("literals, names and comments have their scopes", async () => {
  const text = `/// Doc.\nconst 体力2 = f(1_000.5e-3, 06:30, 70%, e.x) // "note"\nworld w: bool\nimport "a // b"`;
  const scopes = new Map((await tokenize(text)).tokens);
  for (const [token, scope] of [
    ["/// Doc.", "comment.line.documentation"],
    ["体力2", "variable.other"],
    ["f", "entity.name.function"],
    ["1_000.5e-3", "constant.numeric"],
    ["06:30", "constant.numeric"],
    ["%", "keyword.other.unit"],
    ["x", "variable.other.property"],
    ['// "note"', "comment.line.double-slash"],
    ["bool", "support.type"],
    ["a // b", "string.quoted.double"],
  ] as const) {
    assert.equal(scopes.get(token), `${scope}.npc`, token);
  }
});

test("real files close all that they open, and no word goes without a scope", async () => {
  const paths = readdirSync("../../tests/cases").map((name) => `../../tests/cases/${name}`);
  paths.push("../../crates/compiler/tests/compiler/syntax/everything.npc");
  for (const path of paths.filter((name) => name.endsWith(".npc"))) {
    const { tokens, open } = await tokenize(readFileSync(path, "utf8"));
    const bare = tokens.filter(([text, scope]) => scope === "source.npc" && /\w/.test(text));
    assert.deepEqual({ path, open, bare }, { path, open: 0, bare: [] });
  }
});
