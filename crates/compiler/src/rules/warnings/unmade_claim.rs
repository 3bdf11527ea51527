use crate::diagnostic::Severity;
use crate::ranges::{Expr, Kind, Value};
use crate::rules::attribution::LocalFinding;
use crate::rules::catalogue::{Entry, Example::Text};
use crate::rules::context::RuleContext;
use rustc_hash::FxHashMap;
use temperament_runtime::ir::{Claim, ClaimedAs, Ir, Motive, Type};

pub const RULE: Entry = Entry {
    code: "unmade-claim",
    severity: Severity::Warning,
    summary: "`claims(…)` counts a claim that no motive makes.",
    reason: "\
So it is always 0. A claim is named by its sense and its variant together:
`claims(f)` doesn't count those who `claim f as melee`.",
    bad: Text(
        "
enum Slot { melee }
sense foes { distance: 0.. }
action strike(foes), circle(foes)

archetype Grunt {
  motive strike for f in foes { claim f as melee }
  motive circle for f in foes { term 1 + claims(f) }
  decide first { strike, circle }
}",
    ),
    good: Text(
        "
enum Slot { melee }
sense foes { distance: 0.. }
action strike(foes), circle(foes)

archetype Grunt {
  motive strike for f in foes { claim f as melee }
  motive circle for f in foes { term 1 + claims(f as melee) }
  decide first { strike, circle }
}",
    ),
};

/// The claims that any archetype makes: for a sense and an enum, the variants.
pub struct Made(FxHashMap<(Option<u32>, Option<u32>), Value>);

impl Made {
    pub fn new(ir: &Ir) -> Made {
        let mut made = FxHashMap::default();
        for motive in ir.motives() {
            for claim in claims(motive) {
                let over = |target: u32| motive.targets[target as usize].over;
                let (of, variants) = match claim.variant {
                    Some(ClaimedAs::Variant(of, index)) => (Some(of), Value::variant(index)),
                    Some(ClaimedAs::Target(target)) => (Some(over(target)), Value::ANY),
                    None => (None, Value::ANY),
                };
                let known = made.entry((claim.target.map(over), of)).or_insert(variants);
                *known = known.union(variants);
            }
        }
        Made(made)
    }
}

/// The motive's own, and then those of its stages.
fn claims(motive: &Motive) -> impl Iterator<Item = &Claim> {
    motive.claims.iter().chain(motive.stages().iter().flat_map(|it| &it.claims))
}

pub fn check<'a>(context: &RuleContext<'_, 'a>, made: &Made, found: &mut Vec<LocalFinding<'a>>) {
    let counts = context.ranges.graph.iter().filter(|it| it.1.kind == Kind::Claims);
    found.extend(counts.filter_map(|it| check_count(context, made, it.1)));
}

fn check_count<'a>(
    context: &RuleContext<'_, 'a>,
    made: &Made,
    count: &Expr,
) -> Option<LocalFinding<'a>> {
    let ir = context.checked.ir;
    let (mut sense, mut of, mut variants) = (None, None, Value::ANY);
    for operand in count.operands.iter().map(|&it| &context.ranges.graph[it]) {
        match operand.ty? {
            Type::Item(it) => sense = Some(it),
            Type::Enum(it) => (of, variants) = (Some(it), operand.value),
            Type::Number | Type::Bool | Type::Point => return None,
        }
    }
    let span = context.node_span(count.origin?);
    // A test may well show that nobody has it.
    if made.0.get(&(sense, of)).is_some_and(|it| it.meets(variants))
        || context.family.tested.contains(span)
    {
        return None;
    }
    let text = context.checked.sources.one_line(span);
    let inside = text.split_once('(').and_then(|it| it.1.strip_suffix(')')).unwrap_or(&text);
    let item = inside.rsplit_once(" as ").map_or(inside, |it| it.0);
    let others = made.0.iter().filter(|it| sense.is_some() && it.0.0 == sense);
    let help = match others.min_by_key(|it| it.0.1) {
        Some((&(_, None), _)) => format!("write `claims({item})`, which is how they are claimed"),
        Some((&(_, Some(of)), variants)) => {
            let of = &ir.enums[of as usize];
            let variant = of.variants.get(variants.choices.trailing_zeros() as usize)?;
            format!(
                "write `claims({item} as {}.{variant})`, which is how they are claimed",
                of.name
            )
        }
        None => format!("give the motive that takes it a line such as `claim {inside}`"),
    };
    let message = format!("no motive makes this claim, so `{}` is always 0", context.text(span));
    Some(context.line_finding(RULE.warning(span, message).with_help(help)).unless_a_part())
}
