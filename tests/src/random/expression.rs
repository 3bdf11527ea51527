//! Random expressions of each type.

use super::{Dice, FIGURES};

/// Each with how many numbers it takes.
const BUILT_INS: [(&str, usize); 19] = [
    ("abs", 1),
    ("floor", 1),
    ("ceil", 1),
    ("round", 1),
    ("sqrt", 1),
    ("exp", 1),
    ("ln", 1),
    ("sin", 1),
    ("cos", 1),
    ("bend", 1),
    ("min", 2),
    ("max", 3),
    ("mod", 2),
    ("clamp", 3),
    ("lerp", 3),
    ("linear", 3),
    ("smoothstep", 3),
    ("logistic", 3),
    ("trapezoid", 5),
];

/// What an expression may name.
#[derive(Clone, Default)]
pub struct ExprContext {
    pub numbers: Vec<String>,
    pub truths: Vec<String>,
    /// Variables that stand for an item of `foes`.
    pub items: Vec<String>,
    /// Each takes two numbers.
    pub functions: Vec<String>,
    pub has_dice: bool,
    /// Whether there are the tank `grudge` for each foe, and the memory `rival`.
    pub has_levels: bool,
    pub has_claims: bool,
}

pub fn figure(dice: &mut Dice) -> String {
    let figure = dice.pick(&FIGURES);
    if figure < 0.0 { format!("({figure})") } else { figure.to_string() }
}

impl ExprContext {
    /// The same with only a few of its numbers, so that conditions and values speak of the same.
    pub fn narrowed(&self, dice: &mut Dice) -> ExprContext {
        ExprContext { numbers: (0..2).map(|_| dice.pick(&self.numbers)).collect(), ..self.clone() }
    }

    pub fn number(&self, dice: &mut Dice, depth: usize) -> String {
        if depth == 0 || dice.one_in(6) {
            return self.plain_number(dice);
        }
        let inner = |dice: &mut Dice| self.number(dice, depth - 1);
        match dice.below(20) {
            0..6 => {
                let operator = dice.pick(&["+", "-", "*", "/", "+", "-", "*", "/", "^"]);
                format!("({} {operator} {})", inner(dice), inner(dice))
            }
            6 => format!("(-{})", inner(dice)),
            7..11 => {
                let condition = self.truth(dice, depth - 1);
                format!("(if {condition} then {} else {})", inner(dice), inner(dice))
            }
            11 if !self.functions.is_empty() => {
                format!("{}({}, {})", dice.pick(&self.functions), inner(dice), inner(dice))
            }
            12 => match dice.below(3) {
                0 => format!("({}).{}", self.point(dice, depth - 1), dice.pick(&["x", "y", "z"])),
                _ => format!("distance({}, {})", self.point(dice, depth - 1), self.point(dice, 0)),
            },
            13 | 14 => {
                let (inside, source) = self.over_foes(dice, depth - 1);
                match dice.pick(&["sum", "mean", "min", "max", "count"]) {
                    "count" => format!("count({source})"),
                    fold => format!("{fold}({} for {source})", inside.number(dice, depth - 1)),
                }
            }
            16 if self.has_levels => {
                let item = self.item(dice, depth - 1);
                match dice.pick(&["near", "size", "grudge", "claims"]) {
                    "claims" if self.has_claims => format!("claims({item})"),
                    "claims" => format!("quirk({item})"),
                    field => format!("{item}.{field}"),
                }
            }
            15 if self.has_dice => format!("random({}, {})", inner(dice), inner(dice)),
            _ => {
                let (name, count) = dice.pick(&BUILT_INS);
                let arguments: Vec<_> = (0..count).map(|_| inner(dice)).collect();
                format!("{name}({})", arguments.join(", "))
            }
        }
    }

    pub fn truth(&self, dice: &mut Dice, depth: usize) -> String {
        let inner = |dice: &mut Dice| self.truth(dice, depth - 1);
        match dice.below(16) {
            0 | 1 if depth > 0 => format!("({} and {})", inner(dice), inner(dice)),
            2 if depth > 0 => format!("({} or {})", inner(dice), inner(dice)),
            3 if depth > 0 => format!("(not {})", inner(dice)),
            4 if depth > 0 => format!("any({})", self.over_foes(dice, depth - 1).1),
            5 if depth > 0 => {
                format!("(if {} then {} else {})", inner(dice), inner(dice), inner(dice))
            }
            6 => dice.pick(&self.truths),
            7 => format!(
                "(mood {} {})",
                dice.pick(&["==", "!="]),
                dice.pick(&["calm", "wary", "wild"])
            ),
            8 if self.has_dice => format!("chance({})", self.plain_number(dice)),
            9 if self.items.len() > 1 => format!("({} != {})", self.items[0], self.items[1]),
            11 if self.has_levels && dice.one_in(2) => match dice.below(3) {
                0 => format!("sensed({})", self.item(dice, depth)),
                1 => format!("({} != nothing)", self.item(dice, depth)),
                _ => format!("({} == rival)", self.item(dice, depth)),
            },
            10 if dice.one_in(3) => {
                format!("({} {} spot)", self.point(dice, depth), dice.pick(&["==", "!="]))
            }
            _ => {
                let operator = dice.pick(&["<", "<=", ">", ">=", "<", ">", "==", "!="]);
                let other = if dice.one_in(3) { self.number(dice, depth) } else { figure(dice) };
                let subject = match dice.below(4) {
                    0 => self.number(dice, depth),
                    1 => {
                        let step = dice.pick(&["+", "-", "*", "/"]);
                        format!("({} {step} {})", self.plain_number(dice), self.plain_number(dice))
                    }
                    _ => dice.pick(&self.numbers),
                };
                format!("({subject} {operator} {other})")
            }
        }
    }

    /// A foe, which may be `nothing` or not sensed.
    pub fn item(&self, dice: &mut Dice, depth: usize) -> String {
        match dice.below(6) {
            0 | 1 if depth > 0 => {
                let (inside, source) = self.over_foes(dice, depth - 1);
                format!(
                    "{}({} for {source})",
                    dice.pick(&["argmax", "argmin"]),
                    inside.number(dice, depth - 1)
                )
            }
            2 if depth > 0 => {
                format!(
                    "(if {} then {} else nothing)",
                    self.truth(dice, depth - 1),
                    self.item(dice, depth - 1)
                )
            }
            3 if !self.items.is_empty() => dice.pick(&self.items),
            4 => "foes(me)".to_owned(),
            _ => "rival".to_owned(),
        }
    }

    fn plain_number(&self, dice: &mut Dice) -> String {
        match dice.below(40) {
            0..13 => figure(dice),
            13 => dice.pick(&["1e300", "1e-300", "(time / 1h)", "day"]).to_owned(),
            _ => dice.pick(&self.numbers),
        }
    }

    fn point(&self, dice: &mut Dice, depth: usize) -> String {
        match dice.below(6) {
            0 if depth > 0 => {
                format!("({} {} spot)", self.point(dice, depth - 1), dice.pick(&["+", "-"]))
            }
            1 if depth > 0 => {
                format!("(spot {} {})", dice.pick(&["*", "/"]), self.number(dice, depth - 1))
            }
            2 if !self.items.is_empty() => format!("{}.at", dice.pick(&self.items)),
            3 | 4 => format!("point({}, {})", self.plain_number(dice), self.plain_number(dice)),
            _ => "spot".to_owned(),
        }
    }

    /// The same with one more variable, and its name.
    pub fn with_foe(&self) -> (ExprContext, String) {
        let (mut inside, name) = (self.clone(), format!("e{}", self.items.len()));
        inside.numbers.extend(["near", "near", "size"].map(|field| format!("{name}.{field}")));
        inside.numbers.extend(self.has_levels.then(|| format!("{name}.grudge")));
        inside.truths.push(format!("{name}.armed"));
        inside.items.push(name.clone());
        (inside, name)
    }

    fn over_foes(&self, dice: &mut Dice, depth: usize) -> (ExprContext, String) {
        let (inside, name) = self.with_foe();
        let filter = if dice.one_in(2) {
            format!(" where {}", inside.truth(dice, depth))
        } else {
            String::new()
        };
        (inside, format!("{name} in foes{filter}"))
    }
}
