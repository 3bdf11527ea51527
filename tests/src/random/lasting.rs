//! Random programs whose choices last: groups in groups, with holds, limits, cooldowns, memories
//! and aggregates at every depth. They seldom fault, since a fault takes an agent out of its batch.

use super::Dice;

const LEAVES: usize = 10;
const GROUPS: usize = 4;

const VOCABULARY: &str = "
enum Mood { calm, wary, wild }
input a: 0..3
input b: -1..3
input alert: bool
input mood: Mood
input spot: point
sense foes { near: 0..4, size: 0..3, armed: bool, at: point, temper: Mood }
sense kin { near: 0..2 }
event hit
action idle, rest, aim(foes), join(kin), go(point, number), feel(Mood), pick(foes, foes)
";

pub fn program(dice: &mut Dice) -> String {
    let mut lines = vec![
        "trait zeal: 0..2 = 0..2\nmemory mark: 0..2\nmemory place: point\nmemory felt: Mood".into(),
        format!("tank heat {{ range 0..3, leak 1 per s, fill {} per s }}", number(dice, false)),
        format!("reroll {}", dice.pick(&["1s", "1h"])),
    ];
    lines.extend((0..LEAVES).map(|index| leaf(dice, index)));
    // Group `i` may reach only the groups after it, by itself or through the motive `d{i}`.
    for index in 0..GROUPS {
        lines.push(group(dice, &format!("g{index}"), index + 1));
        let lasting = lasting(dice, false).join(", ");
        lines.push(format!("motive d{index} {{ do g{index}, {lasting} }}"));
    }
    lines.extend(["main", "speech"].map(|name| format!("decide {}", group(dice, name, 0))));
    lines.push(format!("on start m{} {{ set mark = b }}", dice.below(LEAVES)));
    lines.push(format!("on finish m{} {{ set heat = 0, emit hit }}", dice.below(LEAVES)));
    format!("{VOCABULARY}archetype Base {{\n{}\n}}\n", lines.join("\n"))
}

fn leaf(dice: &mut Dice, index: usize) -> String {
    // The first two may be steps of a sequence, which can't last.
    let (targets, has_foe, does) = match dice.below(if index < 2 { 8 } else { 24 }) {
        0..3 => ("", false, "rest"),
        3..6 => ("", false, "go(place + spot, mark)"),
        6 => ("", false, "feel(felt)"),
        7 => ("", false, "feel(wary)"),
        8..16 => (" for f in foes", true, "aim(f)"),
        16..19 => (" for f in foes", true, "go(f.at, f.size + heat)"),
        19..23 => (" for k in kin", false, "join(k)"),
        _ => (" for f in foes, h in foes", true, "pick(f, h)"),
    };
    let mut lines = vec![format!("do {does}")];
    if index < 2 {
        lines.push(format!("term {}", number(dice, false)));
        lines.extend(dice.one_in(2).then(|| "assume a = a - 1".into()));
        lines.extend(dice.one_in(3).then(|| "cooldown 1s".into()));
    } else {
        lines.extend(lasting(dice, has_foe));
    }
    format!("motive m{index}{targets} {{ {} }}", lines.join(", "))
}

/// A motive's lines, but for what it does.
fn lasting(dice: &mut Dice, has_foe: bool) -> Vec<String> {
    let mut lines = vec![format!("term {}", number(dice, has_foe))];
    let length = |dice: &mut Dice| dice.pick(&["0.5s", "1s", "4s", "4s", "(zeal * 2s)"]);
    let hold = match dice.below(4) {
        0 => "hold".into(),
        1 => format!("hold until {}", truth(dice, has_foe)),
        2 => format!("hold {} or until {}", length(dice), truth(dice, has_foe)),
        _ => format!("hold {}", length(dice)),
    };
    let place = if has_foe { "f.at" } else { "spot - place" };
    let choices = [
        (2, format!("when {}", truth(dice, has_foe))),
        (6, format!("factor {}", number(dice, has_foe))),
        (3, hold),
        (5, format!("limit {}", length(dice))),
        (4, format!("cooldown {}", length(dice))),
        (4, format!("retry {}", length(dice))),
        (4, format!("remember mark = {}", number(dice, has_foe))),
        (5, format!("remember place = {place}")),
        (6, "remember felt = mood".into()),
        (6, "drain heat by 1 per s".into()),
    ];
    lines.extend(choices.into_iter().filter(|(odds, _)| dice.one_in(*odds)).map(|own| own.1));
    lines
}

fn group(dice: &mut Dice, name: &str, first_below: usize) -> String {
    let rule = dice.pick(&["best", "first", "ratio"]);
    let mut all: Vec<String> = (0..LEAVES).map(|index| format!("m{index}")).collect();
    for below in first_below..GROUPS {
        all.push(format!("d{below}"));
        all.push(format!("{}{below}", if rule == "best" { "d" } else { "g" }));
    }
    let mut lines: Vec<String> = Vec::new();
    for _ in 0..2 + dice.below(3) {
        let member = dice.pick(&all);
        if !lines.contains(&member) {
            lines.push(member);
        }
    }
    let fallback = if dice.one_in(2) { dice.pick(&lines) } else { dice.pick(&all) };
    if rule == "ratio" {
        let parts = ["1", "2", "0", "zeal", "(count(k in kin))"];
        let parts: Vec<_> = lines.iter().map(|_| dice.pick(&parts)).collect();
        lines = vec![format!("{} = {}", lines.join(" : "), parts.join(" : "))];
    }
    lines.extend((rule == "best" && dice.one_in(4)).then(|| "m0 then m1".into()));
    lines.extend((rule == "best" && dice.one_in(12)).then(|| "top 2".into()));
    lines.extend(dice.one_in(2).then(|| format!("inertia {}", dice.pick(&["50%", "b"]))));
    lines.extend(dice.one_in(4).then(|| format!("margin {}", dice.pick(&["0.5", "b"]))));
    lines.extend(dice.one_in(3).then(|| format!("floor {}", dice.pick(&["none", "1", "mark"]))));
    lines.extend(dice.one_in(2).then(|| format!("fallback {fallback}")));
    format!("{rule} {name} {{ {} }}", lines.join(", "))
}

fn number(dice: &mut Dice, has_foe: bool) -> String {
    let of_agent = [
        "a",
        "b",
        "zeal",
        "mark",
        "heat",
        "1",
        "(-floor(b))",
        "(sum(e.size / 3 for e in foes where e.armed))",
        "(count(e in foes where e.near > mean(n.near for n in kin)))",
        "(sum(count(o in foes where o.near < e.near) for e in foes) / 9)",
    ];
    let of_item = [
        "f.size",
        "floor(f.near)",
        "(f.size * -b)",
        "(f.size / f.near)",
        "(quirk(f) + mark)",
        "(count(o in kin where o.near < f.near))",
    ];
    let is_of_item = has_foe && !dice.one_in(4);
    dice.pick(if is_of_item { &of_item[..] } else { &of_agent }).into()
}

fn truth(dice: &mut Dice, has_foe: bool) -> String {
    let of_agent = [
        "alert",
        "a > 0.5",
        "mood != wild",
        "heat > 1",
        "since(hit) > 1s",
        "not doing(m3)",
        "any(e in foes where e.armed and e.near > zeal)",
        "any(e in foes where targeting(e))",
    ];
    let of_item = ["f.armed", "f.temper != mood", "f.near <= min(o.near for o in foes) + 1"];
    let is_of_item = has_foe && dice.one_in(2);
    dice.pick(if is_of_item { &of_item[..] } else { &of_agent }).into()
}
