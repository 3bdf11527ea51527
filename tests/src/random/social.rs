//! Random programs with items as values, levels for each item, jobs, casts and patches, and
//! optionally the claims and messages that tie agents together.

use super::Dice;

const LEAVES: usize = 9;

const VOCABULARY: &str = "
enum Mood { calm, wary, wild }
enum Slot { melee, flank, voice }
curve zest { calm: 1, wary: 2, wild: 3 }
input a: 0..3
input b: -1..3
input alert: bool
input mood: Mood
sense foes { near: 0..4, size: 0..3, armed: bool }
sense kin { near: 0..2 }
event hit(foes), told(kin), ping
action idle, rest, work, aim(foes), walk(foes), seize(foes), join(kin), feel(Mood), shout(number)
";

const DURATIONS: [&str; 7] =
    ["0.5s", "1s", "3s", "1gh", "6gmin", "(zeal * 2s)", "(zest(mood) * 1s)"];

/// What a line may name.
#[derive(Clone, Copy, Default)]
struct Scope {
    /// Whether there is an `f` in `foes`.
    foe: bool,
    /// Whether there is a `k` in `kin`.
    kin: bool,
    /// Whether there is a `v` in `Mood`.
    variant: bool,
    claims: bool,
    messages: bool,
}

/// `Base` has no claims, so that a split world has parts besides the one with all the claims.
pub fn program(dice: &mut Dice, is_tied: bool) -> String {
    let scope = Scope { messages: is_tied, ..Scope::default() };
    let day = dice.pick(&["24s", "2min", "20min"]);
    let base = base(dice, scope).join("\n  ");
    let heir = heir(dice, Scope { claims: is_tied, ..scope }).join("\n  ");
    let [zeal, valve] = [0; 2].map(|_| dice.pick(&["", "1", "0.5"]));
    let patched = dice.pick(&["Heir", "Imp"]);
    format!(
        "day lasts {day}{VOCABULARY}
archetype Base {{\n  {base}\n}}

archetype Heir extends Base {{\n  {heir}\n}}

cast extends Heir {{
  | name | zeal | bold | valve heat | odds | extends |
  | Imp | {zeal} | true | {valve} | 1:2 | |
  | Elder Imp | 1..2 | | | | Imp |
}}

extend archetype {patched} {{
  extend ratio odds {{ m{} = 1 }}
  extend first main {{ m{} before body }}
}}
",
        dice.below(LEAVES),
        dice.below(LEAVES),
    )
}

fn base(dice: &mut Dice, scope: Scope) -> Vec<String> {
    let decay =
        ["leak 1 per s", "leak (if sensed(p) then 0 else 2) per gh", "halflife (1 + p.near) * 1s"];
    let fill = ["0", "p.near", "(p.size - b)", "(if p == rival then 3 else 0)"];
    let mut lines = vec![
        "trait zeal: 0..2 = 0..2\n  trait bold: bool = chance(50%)".to_owned(),
        "memory mark: 0..2\n  memory tally: 0..1000\n  memory rival: foes\n  memory friend: kin".to_owned(),
        format!("tank heat {{ range 0..3, leak 24 per day, fill {} per s }}", dice.pick(&["0", "b", "rival.near"])),
        format!(
            "tank grudge for p in foes {{ range -5..5, rest {}, {}, fill {} per s, keep {} }}",
            dice.pick(&["0", "0", "1", "zeal"]),
            dice.pick(&decay),
            dice.pick(&fill),
            dice.pick(&[0, 1, 2, 32]),
        ),
        format!("tank trust for p in kin {{ range 0..3, {} }}", dice.pick(&decay)),
        "rain {\n    | event | heat | grudge | trust |\n    | hit | 2% | -4% | |\n    | told | | | 3% |\n  }".to_owned(),
        format!("let worst = {}(p.grudge for p in foes where p.size > 0.5)", dice.pick(&["argmax", "argmin"])),
        format!("reroll {}", dice.pick(&["1s", "1gh", "1h"])),
        // The tally shows the order in which messages came.
        "on told(k) { set tally = mod(tally * 3 + floor(amount), 1000), when k != nothing, set friend = k }".to_owned(),
    ];
    let with_foe = Scope { foe: true, ..scope };
    lines.push(format!(
        "on hit(f) {{ when {}, {} }}",
        truth(dice, with_foe),
        effect(dice, with_foe)
    ));
    if scope.messages {
        lines.push("on ping { emit told amount to o in kin where o.near < 1 }".to_owned());
        lines.push("on told(k) { when amount > 20, emit told amount / 2 to k }".to_owned());
    }
    lines.extend((0..LEAVES).map(|index| motive(dice, scope, &format!("m{index}"))));
    lines.push("ratio odds { m0 : m1 = 1 : zeal }".to_owned());
    lines.push(format!(
        "motive gamble {{ do odds, term {}, hold {} }}",
        number(dice, scope),
        dice.pick(&DURATIONS)
    ));
    lines.push(group(dice, "body"));
    lines.push(format!("decide {}", group(dice, "speech")));
    lines.push("decide first { body, idle }".to_owned());
    lines
}

/// Each claim has one highest limit: 1, or 2 `as melee`, or 3 `as flank`.
fn heir(dice: &mut Dice, scope: Scope) -> Vec<String> {
    let mut lines = vec![
        format!("tank grudge for q in foes {{ fill q.size per s, keep {} }}", dice.pick(&[1, 3])),
        motive(dice, scope, "own"),
        motive(dice, scope, "other"),
        format!("override {}", motive(dice, scope, "m2")),
        "extend first main { other before body, own before other }".to_owned(),
    ];
    if scope.claims {
        let with_foe = Scope { foe: true, ..scope };
        let hold = dice.pick(&["", ", hold", ", hold 2s"]);
        lines.push(format!(
            "motive seize for f in foes {{ when alert, term {}, claim f{hold} }}",
            number(dice, with_foe)
        ));
        lines.push("extend motive gamble { claim voice }".to_owned());
        lines.push(format!("decide first errand {{ seize, m{} }}", dice.below(LEAVES)));
    }
    lines
}

/// With its reactions.
fn motive(dice: &mut Dice, scope: Scope, name: &str) -> String {
    let (targets, variables, scope) = match dice.below(10) {
        0..2 => ("", "", scope),
        2..7 => (" for f in foes", "f", Scope { foe: true, ..scope }),
        7 => (" for k in kin", "k", Scope { kin: true, ..scope }),
        8 => (" for v in Mood", "v", Scope { variant: true, ..scope }),
        _ => (" for f in foes, k in kin", "f, k", Scope { foe: true, kin: true, ..scope }),
    };
    let mut lines = vec![format!("term {}", number(dice, scope))];
    let is_job = dice.one_in(2);
    if is_job {
        lines.extend((0..1 + dice.below(3)).map(|_| stage(dice, scope)));
        lines.extend(
            dice.one_in(2).then(|| format!("resume {}", dice.pick(&["2s", "1min", "1day"]))),
        );
    } else {
        lines.push(format!("do {}", action(dice, scope)));
    }
    let hold = match dice.below(3) {
        0 => format!("hold until {}", truth(dice, scope)),
        _ => format!("hold {}", duration(dice, scope)),
    };
    let mut choices = vec![
        (2, format!("when {}", truth(dice, scope))),
        (if is_job { 2 } else { 3 }, hold),
        (6, format!("limit {}", duration(dice, scope))),
        (6, format!("cooldown {}", duration(dice, scope))),
        (6, format!("retry {}", duration(dice, scope))),
        (3, flow(dice, scope)),
        (5, format!("remember rival = {}", foe(dice, scope))),
    ];
    if let Some(variable) = variables.split(", ").last().filter(|it| !it.is_empty()) {
        choices.push((3, format!("cooldown {} for each {variable}", duration(dice, scope))));
        choices.push((3, format!("retry {} for each {}", duration(dice, scope), &variables[..1])));
    }
    choices.extend(scope.claims.then(|| (1, claim(dice, scope))));
    lines.extend(choices.into_iter().filter(|(odds, _)| dice.one_in(*odds)).map(|it| it.1));

    let mut text = format!("motive {name}{targets} {{\n    {}\n  }}", lines.join("\n    "));
    // An heir overrides `m2` with other targets, so its reactions can't name them.
    let (named, inside) = match variables.is_empty() || name == "m2" {
        true => (
            String::new(),
            Scope { claims: scope.claims, messages: scope.messages, ..Scope::default() },
        ),
        false => (format!("({variables})"), scope),
    };
    for trigger in ["start", "stop", "finish", "fail"] {
        if dice.one_in(5) {
            text += &format!("\n  on {trigger} {name}{named} {{ {} }}", effect(dice, inside));
        }
    }
    text
}

fn stage(dice: &mut Dice, scope: Scope) -> String {
    let mut choices = vec![
        (4, format!("when {}", truth(dice, scope))),
        (3, format!("until {}", truth(dice, scope))),
        (2, format!("lasts {}", duration(dice, scope))),
        (4, format!("timeout {}", duration(dice, scope))),
        (4, flow(dice, scope)),
        (3, effect(dice, scope)),
        (5, "always".to_owned()),
    ];
    choices.extend(scope.claims.then(|| (3, claim(dice, scope))));
    let lines: Vec<_> =
        choices.into_iter().filter(|(odds, _)| dice.one_in(*odds)).map(|it| it.1).collect();
    format!("stage {} {{ {} }}", action(dice, scope), lines.join(", "))
}

fn group(dice: &mut Dice, name: &str) -> String {
    let rule = dice.pick(&["best", "best", "first"]);
    let mut left: Vec<_> =
        (0..LEAVES).map(|index| format!("m{index}")).chain(["gamble".to_owned()]).collect();
    let mut lines: Vec<_> =
        (0..3 + dice.below(3)).map(|_| left.swap_remove(dice.below(left.len()))).collect();
    lines.extend(dice.one_in(2).then(|| "inertia 50%".to_owned()));
    lines.extend(dice.one_in(3).then(|| "floor none".to_owned()));
    format!("{rule} {name} {{ {} }}", lines.join(", "))
}

/// One of those that the scope allows.
fn one_of(dice: &mut Dice, lists: &[(bool, &[&str])]) -> String {
    let all: Vec<_> =
        lists.iter().filter(|(is_allowed, _)| *is_allowed).flat_map(|it| it.1).collect();
    (*dice.pick(&all)).to_owned()
}

#[rustfmt::skip]
fn action(dice: &mut Dice, scope: Scope) -> String {
    one_of(dice, &[
        (true, &["rest", "work", "aim(rival)", "aim(worst)", "shout(heat)"]),
        (scope.foe, &["aim(f)", "aim(f)", "walk(f)", "walk(f)", "walk(f)", "shout(f.grudge)"]),
        (scope.kin, &["join(k)", "join(k)", "join(k)"]),
        (scope.variant, &["feel(v)", "feel(v)", "feel(v)"]),
    ])
}

#[rustfmt::skip]
fn claim(dice: &mut Dice, scope: Scope) -> String {
    one_of(dice, &[
        (true, &["claim voice", "claim flank up to 3"]),
        (scope.foe, &["claim f", "claim f as melee up to 2", "claim f as Slot.flank up to floor(f.size)"]),
        (scope.kin, &["claim k", "claim k as melee up to 2"]),
        (scope.variant, &["claim v"]),
    ])
}

#[rustfmt::skip]
fn effect(dice: &mut Dice, scope: Scope) -> String {
    one_of(dice, &[
        (true, &["set mark = b", "set rival = worst", "set rival.grudge = a", "emit told 9 by friend"]),
        (scope.foe, &["set rival = f", "set f.grudge = f.grudge + 1"]),
        (scope.kin, &["set k.trust = 2", "emit told by k"]),
        (scope.claims, &["set tally = mod(tally + claims(voice), 1000)"]),
        (scope.messages, &["emit told 30 to friend", "emit ping 10 * o.near to o in kin where o.near > 1.5"]),
        (scope.messages, &["emit told a to kin(me)"]),
        (scope.messages && scope.kin, &["emit told 50 to k", "emit hit 40 by rival to k"]),
    ])
}

#[rustfmt::skip]
fn flow(dice: &mut Dice, scope: Scope) -> String {
    one_of(dice, &[
        (true, &["drain heat by 1 per s", "fill heat by zeal per gh"]),
        (scope.foe, &["fill f.grudge by 2 per s", "drain f.grudge by f.size per s", "fill heat by f.near per s"]),
        (scope.kin, &["fill k.trust by 1 per s"]),
    ])
}

#[rustfmt::skip]
fn duration(dice: &mut Dice, scope: Scope) -> String {
    one_of(dice, &[(true, &DURATIONS), (true, &["random(1s, 3s)"]), (scope.foe, &["(f.size * 1s)"])])
}

fn foe(dice: &mut Dice, scope: Scope) -> String {
    one_of(
        dice,
        &[(true, &["worst", "(if alert then rival else nothing)"]), (scope.foe, &["f", "f"])],
    )
}

#[rustfmt::skip]
fn number(dice: &mut Dice, scope: Scope) -> String {
    one_of(dice, &[
        (true, &["a", "1", "heat", "zest(mood)", "(rival.grudge + 2)", "(1 + sum(o.trust for o in kin))"]),
        (scope.foe, &["f.size", "(3 - f.grudge)", "(f.near + quirk(f))", "(if f == worst then 3 else 1)"]),
        (scope.kin, &["(k.trust + k.near)"]),
        (scope.variant, &["zest(v)", "random(0, 3)"]),
        (scope.claims, &["(2 - claims(voice))", "(1 + claims(rival))"]),
        (scope.claims && scope.foe, &["(3 - claims(f as melee))"]),
    ])
}

#[rustfmt::skip]
fn truth(dice: &mut Dice, scope: Scope) -> String {
    one_of(dice, &[
        (true, &["alert", "bold or alert", "a > 0.5", "heat > 1", "sensed(rival)", "worst != nothing"]),
        (scope.foe, &["f.armed", "f.grudge < 1", "f != rival"]),
        (scope.kin, &["k != kin(me)", "k == friend or k.trust < 1"]),
        (scope.variant, &["v != mood"]),
        (scope.claims, &["claims(flank) < 2"]),
    ])
}
