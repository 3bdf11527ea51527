//! Random declarations.

use super::Dice;
use super::expression::{ExprContext, figure};

const MOTIVES: usize = 8;
/// Those before this one may be steps of a sequence.
const FIRST_LASTING: usize = 3;
const LETS: usize = 16;

pub fn program(dice: &mut Dice, has_claims: bool) -> String {
    let mut lines = vec!["enum Mood { calm, wary, wild }".to_owned()];
    lines.extend(dice.one_in(2).then(|| "day lasts 20min".to_owned()));
    let [calm, wary, wild] = [(); 3].map(|()| figure(dice));
    lines.push(format!("curve zest {{ calm: {calm}, wary: {wary}, wild: {wild} }}"));
    lines.extend((0..3).map(|i| format!("input n{i}: {}", range(dice))));
    lines.push(format!(
        "input alert: bool\ninput mood: Mood\ninput spot: point\nworld w0: {}",
        range(dice)
    ));
    lines.push(format!(
        "sense foes {{ near: {}, size: {}, armed: bool, at: point }}",
        range(dice),
        range(dice)
    ));
    lines.push("event hit(foes), healed\naction idle, aim(foes), shout(number)".to_owned());
    lines.extend((0..MOTIVES).map(|i| format!("action m{i}")));
    lines.push(format!(
        "curve bend {{ -1: {}, 0.5: {}, 10: {} }}",
        figure(dice),
        figure(dice),
        figure(dice)
    ));

    let mut context = ExprContext {
        numbers: names(&["n0", "n1", "n2", "w0"]),
        truths: names(&["alert"]),
        ..ExprContext::default()
    };
    for i in 0..3 {
        let inside = ExprContext { numbers: names(&["a", "b", "a", "n0"]), ..context.clone() };
        lines.push(format!("fn f{i}(a, b) = {}", inside.number(dice, 2)));
        context.functions.push(format!("f{i}"));
    }
    context.has_claims = has_claims;
    let base = base(dice, &mut context).join("\n  ");
    let heir = heir(dice, &context).join("\n  ");
    format!(
        "{}\n\narchetype Base {{\n  {base}\n}}\n\narchetype Heir extends Base {{\n  {heir}\n}}\n",
        lines.join("\n")
    )
}

fn base(dice: &mut Dice, context: &mut ExprContext) -> Vec<String> {
    let mut lines = vec![
        format!("trait t0: {} = {}", range(dice), figure(dice)),
        format!("trait t1: {} = 0..10", range(dice)),
        format!("memory mark: {}", range(dice)),
        "memory rival: foes\n  trait lucky: bool = chance(30%)".to_owned(),
    ];
    context.truths.extend(names(&["lucky", "sensed(rival)"]));
    context.numbers.extend(names(&["rival.near", "zest(mood)"]));
    let (inside, item) = context.with_foe();
    lines.push(format!(
        "tank grudge for {item} in foes {{ range {}, rest {}, {}, fill ({}) per s, keep {} }}",
        dice.pick(&["0..100", "-10..10", "0..1"]),
        dice.pick(&["0", "0", "1"]),
        dice.pick(&["leak 1 per s", "leak 100 per day", "halflife 1gh"]),
        inside.number(dice, 1),
        dice.pick(&[0, 1, 32]),
    ));
    context.has_levels = true;
    context.numbers.push("rival.grudge".to_owned());
    context.numbers.extend(names(&["t0", "t1", "mark", "k0", "m0", "since(hit)"]));
    for name in ["k0", "m0"] {
        let decay = dice.pick(&["leak 1 per s", "leak 10 per s", "halflife 5s"]);
        let (range, fill) = (dice.pick(&["0..100", "-10..10", "0..1"]), context.number(dice, 1));
        lines.push(format!("tank {name} {{ range {range}, {decay}, fill ({fill}) per s }}"));
    }
    let [a, b, c, d] = [(); 4].map(|()| context.number(dice, 1));
    lines.push(format!(
        "rain {{\n    | event | k0 | m0 | grudge |\n    | hit | {a} | {b} | {d} |\n    | healed | {c} | | |\n  }}"
    ));
    for name in ["dawn", "dusk"] {
        lines.push(window(dice, context, name));
    }
    context.numbers.extend(names(&["dawn", "dusk"]));
    for i in 0..LETS {
        let few = context.narrowed(dice);
        if dice.one_in(4) {
            lines.push(format!("let l{i} = {}", few.truth(dice, 2)));
            context.truths.push(format!("l{i}"));
        } else {
            let depth = 1 + dice.below(3);
            lines.push(format!("let l{i} = {}", few.number(dice, depth)));
            context.numbers.extend(dice.one_in(3).then(|| format!("l{i}")));
        }
    }
    let few = context.narrowed(dice);
    for i in 0..MOTIVES {
        let seen = if dice.one_in(2) { few.clone() } else { context.narrowed(dice) };
        lines.push(motive(dice, &seen, i));
    }
    lines.push(format!("on hit {{ set mark = {}, emit healed amount }}", context.number(dice, 1)));

    let (inside, item) = context.with_foe();
    lines.push(format!(
        "on hit({item}) {{ when {}, set rival = {item}, set {item}.grudge = {} }}",
        inside.truth(dice, 1),
        inside.number(dice, 1)
    ));
    // The last motive may do `inner`, so it is no member of it.
    lines.push(group(dice, &few, "inner", MOTIVES - 1, None));
    for name in ["main", "speech", "errand"] {
        lines.push(format!("decide {}", group(dice, &few, name, MOTIVES, Some("inner"))));
    }
    lines
}

fn heir(dice: &mut Dice, context: &ExprContext) -> Vec<String> {
    let few = context.narrowed(dice);
    vec![
        format!("trait t0: {} = {}", range(dice), figure(dice)),
        format!("tank k0 {{ range {} }}", dice.pick(&["0..10", "0..1", "-100..100"])),
        format!("valve k0 = {}", few.number(dice, 1)),
        format!("extend motive m{} {{ when {} }}", dice.pick(&[0, 1, 4, 7]), few.truth(dice, 1)),
        format!("override {}", motive(dice, &few, FIRST_LASTING)),
    ]
}

fn window(dice: &mut Dice, context: &ExprContext, name: &str) -> String {
    let hour = |dice: &mut Dice| match dice.below(8) {
        0 => format!("06:00 + 1h * {}", context.number(dice, 0)),
        _ => format!("{:02}:00", 3 * dice.below(8)),
    };
    let bounds = match dice.below(2) {
        0 => format!("from {}, to {}", hour(dice), hour(dice)),
        _ => {
            format!("center {}, span {}", hour(dice), dice.pick(&["0h", "6h", "12h", "24h", "30h"]))
        }
    };
    let (ramp, base) = (dice.pick(&["0s", "1h", "5h"]), dice.pick(&["0", "0", "0.2", "n1"]));
    format!(
        "window {name} {{ {bounds}, ramp {ramp}, peak {}, base {base} }}",
        dice.pick(&["1", "1.5", "t0"])
    )
}

fn motive(dice: &mut Dice, context: &ExprContext, index: usize) -> String {
    let mut context = ExprContext { has_dice: true, ..context.clone() };
    let (mut header, mut lines) = (format!("motive m{index}"), Vec::new());
    if dice.one_in(4) {
        let (inside, name) = context.with_foe();
        context = inside;
        header += &format!(" for {name} in foes");
        let is_lasting = index >= FIRST_LASTING;
        lines.push(match is_lasting && dice.one_in(3) {
            true => stages(dice, &context, &format!("aim({name})")),
            false => format!("do aim({name})"),
        });
        let extras =
            ["cooldown 3s for each e0", "retry 3s for each e0", "fill e0.grudge by 5 per s"];
        lines.extend(
            extras.iter().filter(|_| is_lasting && dice.one_in(4)).map(|line| (*line).to_owned()),
        );
        if context.has_claims && dice.one_in(2) {
            lines.push(format!("claim {name} up to {}", context.number(dice, 0)));
        }
    } else if index == MOTIVES - 1 {
        lines.push("do inner".to_owned());
    } else if dice.one_in(8) {
        lines.push(format!("do shout({})", context.number(dice, 1)));
    } else if dice.one_in(10) {
        lines.push(format!("do aim({})", context.item(dice, 1)));
    } else if dice.one_in(10) {
        header += " for v in Mood";
        context.numbers.push("zest(v)".to_owned());
        lines.push("do shout(zest(v))".to_owned());
    } else if index >= FIRST_LASTING && dice.one_in(6) {
        lines.push(stages(dice, &context, "idle"));
    }
    lines.extend((context.has_claims && dice.one_in(10)).then(|| "claim wild".to_owned()));
    for _ in 0..dice.pick(&[0, 0, 1, 1, 2]) {
        let depth = dice.below(2);
        lines.push(format!("when {}", context.truth(dice, depth)));
    }
    for _ in 0..dice.pick(&[0, 0, 0, 1, 2, 3]) {
        let factor = if dice.one_in(3) {
            dice.pick(&["dawn", "dusk", "2", "0.1"]).to_owned()
        } else {
            context.number(dice, 1)
        };
        lines.push(format!("factor {factor}"));
    }
    for _ in 0..dice.pick(&[0, 1, 1, 2, 3]) {
        let depth = dice.below(3);
        lines.push(format!("term {}", context.number(dice, depth)));
    }
    let extras: &[&str] = if index < FIRST_LASTING {
        &["assume n0 = n0 - 10", "assume k0 = 1000", "combine mean"]
    } else {
        &[
            "hold 2s",
            "cooldown 3s",
            "limit 4s",
            "drain k0 by 2 per s",
            "remember mark = n1",
            "combine mean",
        ]
    };
    lines.extend(extras.iter().filter(|_| dice.one_in(6)).map(|line| (*line).to_owned()));
    format!("{header} {{\n    {}\n  }}", lines.join("\n    "))
}

fn stages(dice: &mut Dice, context: &ExprContext, first: &str) -> String {
    let context = ExprContext { has_dice: false, ..context.clone() };
    let [when, until] = [(); 2].map(|()| context.truth(dice, 1));
    let [lasts, mark] = [(); 2].map(|()| context.number(dice, 0));
    let last = dice.pick(&["", ", when alert"]);
    format!(
        "stage {first} {{ when {when}, until {until}, fill k0 by 1 per s }}
    stage m0 {{ lasts {lasts} * 1s, set mark = {mark}{last} }}
    resume 5s"
    )
}

fn group(
    dice: &mut Dice,
    context: &ExprContext,
    name: &str,
    motives: usize,
    inner: Option<&str>,
) -> String {
    let rule = dice.pick(&["best", "best", "first", "first", "ratio"]);
    let mut left: Vec<_> = (0..motives).map(|i| format!("m{i}")).collect();
    left.extend(inner.filter(|_| rule != "best").map(str::to_owned));
    let mut lines: Vec<_> =
        (0..2 + dice.below(3)).map(|_| left.swap_remove(dice.below(left.len()))).collect();
    if rule == "ratio" {
        let parts: Vec<_> =
            lines.iter().map(|_| dice.pick(&["0", "0", "1", "2", "t0", "n1"])).collect();
        lines = vec![format!("{} = {}", lines.join(" : "), parts.join(" : "))];
    }
    if rule == "best" {
        lines.extend(dice.one_in(3).then(|| {
            format!("m{} then m{}", dice.below(FIRST_LASTING), dice.below(FIRST_LASTING))
        }));
        lines.extend(
            dice.one_in(4).then(|| dice.pick(&["top 1", "top 2", "difficulty 0.5"]).to_owned()),
        );
    }
    lines.extend(dice.one_in(4).then(|| format!("inertia {}", dice.pick(&["20%", "200%", "n1"]))));
    lines.extend(dice.one_in(4).then(|| format!("margin {}", dice.pick(&["0.5", "20", "n2"]))));
    lines.extend(dice.one_in(3).then(|| match dice.below(2) {
        0 => "floor none".to_owned(),
        _ => format!("floor {}", context.number(dice, 0)),
    }));
    lines.extend(dice.one_in(3).then(|| format!("fallback {}", dice.pick(&["idle", "m0", "m1"]))));
    format!("{rule} {name} {{ {} }}", lines.join(", "))
}

fn range(dice: &mut Dice) -> &'static str {
    dice.pick(&[
        "0..1",
        "0..100",
        "0..100",
        "-1..1",
        "1..10",
        "-10..-0.5",
        "0..",
        "..0",
        "1..",
        "number",
    ])
}

fn names(all: &[&str]) -> Vec<String> {
    all.iter().map(|name| (*name).to_owned()).collect()
}
