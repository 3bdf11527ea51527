//! One operation of the IR, whose operands have been inlined.

use super::{Context, Inliner, Scope, Typed, not_constant};
use crate::error::{Result, damaged, pick};
use crate::graph::Function::{self, *};
use crate::graph::{Graph, PRESENT, Read, SENSED, Val};
use crate::ir::{Bounds, Constant, Id, Op, Type};
use crate::layout::{self, Layout};
use crate::{dice, math};

impl Inliner<'_> {
    // Kept out of the recursion, whose frames must be small.
    #[inline(never)]
    pub(super) fn operation(
        &mut self,
        op: &Op,
        operands: &[Typed],
        scope: &Scope,
    ) -> Result<Typed> {
        let number = |i: usize| operands[i].expect(Type::Number);
        let graph = &mut self.graph;
        Ok(match op {
            Op::Constant(Constant::Nothing(sense)) => {
                self.look_up(*sense, Graph::ZERO, Graph::ZERO, Graph::ZERO)?
            }
            Op::Constant(constant) => {
                let parts = layout::constant_parts(self.ir, *constant)?;
                let width = if constant.ty() == Type::Point { 3 } else { 1 };
                let parts = parts[..width].iter().map(|part| graph.constant(*part));
                Typed { ty: constant.ty(), parts: parts.collect() }
            }
            Op::Local(wanted) => match scope.get(*wanted) {
                Some(typed) => typed.clone(),
                None if self.body.is_none() => return Err(not_constant()),
                None => damaged!("it reads local {wanted} outside its scope"),
            },
            Op::Coordinate(_, axis) => {
                operands[0].expect(Type::Point)?;
                Typed::number(*pick(&operands[0].parts, *axis, "axis")?)
            }
            Op::Negate(_) if matches!(operands[0].ty, Type::Number | Type::Point) => {
                let parts = operands[0].parts.iter().map(|part| graph.apply(Negate, [*part]));
                Typed { ty: operands[0].ty, parts: parts.collect() }
            }
            Op::Not(_) => Typed::truth(graph.apply(Not, [operands[0].expect(Type::Bool)?])),
            Op::Binary(operator, ..) => graph.binary(*operator, &operands[0], &operands[1])?,
            Op::If(..) => {
                let (condition, a, b) =
                    (operands[0].expect(Type::Bool)?, &operands[1], &operands[2]);
                b.expect(a.ty)?;
                let parts = a.parts.iter().zip(&b.parts);
                let parts = parts.map(|(a, b)| graph.apply(Select, [condition, *a, *b]));
                Typed { ty: a.ty, parts: parts.collect() }
            }
            Op::Builtin(builtin, _) => graph.builtin(*builtin, operands)?,
            Op::Curve(curve, _) => {
                let points = &pick(&self.ir.curves, *curve, "curve")?.points;
                Typed::number(match (&self.body, graph.as_constant(number(0)?)) {
                    (_, Some(x)) => graph.constant(math::curve(points, x)),
                    (Some(body), _) => {
                        graph.curve(&body.vocabulary.curves[*curve as usize], number(0)?)
                    }
                    (None, None) => return Err(not_constant()),
                })
            }
            Op::Window { bounds, .. } => {
                let bounds = match bounds {
                    Bounds::Centered { .. } => graph.centered(number(0)?, number(1)?),
                    Bounds::Between { .. } => graph.between(number(0)?, number(1)?),
                };
                Typed::number(graph.window(bounds, [number(2)?, number(3)?, number(4)?]))
            }
            Op::Time => Typed::number(graph.read(Read::Time)),
            Op::Day => Typed::number(graph.read(Read::Day)),
            _ => self.state(op, operands)?,
        })
    }

    fn state(&mut self, op: &Op, operands: &[Typed]) -> Result<Typed> {
        let Context { vocabulary, archetype } = self.body()?;
        let layout = &self.body.as_ref().ok_or_else(not_constant)?.layout;
        let graph = &mut self.graph;
        let own = match *op {
            Op::Input(i) => pick(&vocabulary.inputs, i, "input")?,
            Op::Trait(i) => &pick(&layout.traits, i, "trait")?.cell,
            Op::Tank(i) => pick(&layout.tanks, i, "tank")?,
            Op::Memory(i) => pick(&layout.memories, i, "memory")?,
            Op::World(i) => {
                let cell = pick(&vocabulary.worlds, i, "world value")?;
                let parts = cell.columns().map(|column| graph.read(Read::World(column)));
                return Ok(Typed { ty: cell.ty, parts: parts.collect() });
            }
            Op::Field(_, field) => return self.field(&operands[0], field),
            Op::Doing(motive) => return Ok(Typed::truth(self.doing(motive)?)),
            Op::Since(event) => {
                pick(&vocabulary.events, event, "event")?;
                return Ok(Typed::number(graph.read(Read::Since(layout::since(event as usize)))));
            }
            Op::Targeting(_) => {
                let found = targeting(graph, layout, operands[0].item()?);
                return Ok(Typed::truth(graph.apply(And, [found, operands[0].parts[PRESENT]])));
            }
            Op::Item(sense, id) => {
                let id = match id {
                    Id::Me => graph.read(Read::Key),
                    Id::Exactly(id) => graph.word(id),
                    Id::Number(_) => graph.apply(Function::Id, [operands[0].expect(Type::Number)?]),
                };
                return self.look_up(sense, id, Graph::ONE, Graph::ZERO);
            }
            Op::Sensed(_) => {
                return operands[0].item().map(|_| Typed::truth(operands[0].parts[SENSED]));
            }
            Op::Level(_, tank) => return self.level(&operands[0], tank).map(Typed::number),
            Op::Claims { item, variant } => {
                let (item, variant) = (item.and(operands.first()), variant.and(operands.last()));
                return self.claims(item, variant).map(Typed::number);
            }
            Op::Quirk(_) => {
                let words = [
                    graph.read(Read::Word(layout::SEED)),
                    graph.word(dice::QUIRK),
                    operands[0].item()?.1,
                ];
                let quirk = [operands[0].parts[PRESENT], die(graph, &words).parts[0], Graph::ZERO];
                return Ok(Typed::number(graph.apply(Select, quirk)));
            }
            Op::Die { motive, rank, .. } => {
                let name = dice::hash(&pick(&archetype.motives, motive, "motive")?.name);
                let mut words =
                    vec![graph.read(Read::Dice), graph.word(dice::mix(name, rank.into()))];
                for item in operands {
                    words.push(self.id(item)?);
                }
                return Ok(die(&mut self.graph, &words));
            }
            _ => damaged!("{op:?} has an operand of the wrong type"),
        }
        .clone();
        let stored = self.cell(&own);
        if own.sense.is_some() { self.recall(&stored) } else { Ok(stored) }
    }

    /// How many other agents have a claim.
    pub fn claims(&mut self, item: Option<&Typed>, variant: Option<&Typed>) -> Result<Val> {
        let variant = match variant {
            Some(typed @ Typed { ty: Type::Enum(_), .. }) => self.id(typed)?,
            None if item.is_some() => Graph::ZERO,
            _ => damaged!("a claim is of neither an item nor a variant"),
        };
        let Some(item) = item else { return Ok(self.graph.claims(None, Graph::ZERO, variant)) };
        let (sense, id) = item.item()?;
        let others = self.graph.claims(Some(sense), id, variant);
        Ok(self.graph.apply(Select, [item.parts[PRESENT], others, Graph::ZERO]))
    }
}

fn die(graph: &mut Graph, words: &[Val]) -> Typed {
    let bits = graph.chain(Function::Mix, words);
    Typed::number(graph.apply(Unit, [bits]))
}

fn targeting(graph: &mut Graph, layout: &Layout, (sense, id): (u32, Val)) -> Val {
    let mut found = Graph::ZERO;
    for entry in &layout.entries {
        for target in 0..entry.targets {
            let senses = [
                graph.read(Read::Word(entry.target_sense(target))),
                graph.word(u64::from(sense) + 1),
            ];
            let ids = [graph.read(Read::Word(entry.target_id(target))), id];
            let both = [graph.apply(SameId, senses), graph.apply(SameId, ids)];
            let same = graph.apply(And, both);
            found = graph.apply(Or, [found, same]);
            graph.effort += 1;
        }
    }
    found
}
