//! The language's operators and built-ins, spelled out in the graph's functions.

use super::Function::{self, *};
use super::{Graph, Typed, Val};
use crate::error::{Result, damaged};
use crate::ir::{Binary, Builtin, Type};
use crate::time::DAY_SECONDS;

impl Graph {
    pub(super) fn binary(&mut self, operator: Binary, a: &Typed, b: &Typed) -> Result<Typed> {
        use Type::{Bool, Number, Point};
        let (x, y) = (a.parts[0], b.parts[0]);
        let mut arithmetic = |function| {
            let ty = if a.ty == Point { a.ty } else { b.ty };
            let axes = if ty == Point { 3 } else { 1 };
            let part = |of: &Typed, axis| of.parts[if of.ty == Point { axis } else { 0 }];
            let parts = (0..axes).map(|axis| self.apply(function, [part(a, axis), part(b, axis)]));
            Typed { ty, parts: parts.collect() }
        };
        Ok(match (operator, a.ty, b.ty) {
            (Binary::Add, Number, Number) | (Binary::Add, Point, Point) => arithmetic(Add),
            (Binary::Subtract, Number, Number) | (Binary::Subtract, Point, Point) => {
                arithmetic(Subtract)
            }
            (Binary::Multiply, Number | Point, Number) | (Binary::Multiply, Number, Point) => {
                arithmetic(Multiply)
            }
            (Binary::Divide, Number | Point, Number) => arithmetic(Divide),
            (Binary::Power, Number, Number) => arithmetic(Power),
            (Binary::Less, Number, Number) => Typed::truth(self.apply(Less, [x, y])),
            (Binary::Greater, Number, Number) => Typed::truth(self.apply(Less, [y, x])),
            (Binary::LessOrEqual, Number, Number) => Typed::truth(self.apply(LessOrEqual, [x, y])),
            (Binary::GreaterOrEqual, Number, Number) => {
                Typed::truth(self.apply(LessOrEqual, [y, x]))
            }
            (Binary::And, Bool, Bool) => Typed::truth(self.apply(And, [x, y])),
            (Binary::Or, Bool, Bool) => Typed::truth(self.apply(Or, [x, y])),
            (Binary::Equal, ..) if a.ty == b.ty => Typed::truth(self.equal(a, b)),
            (Binary::NotEqual, ..) if a.ty == b.ty => {
                let equal = self.equal(a, b);
                Typed::truth(self.apply(Not, [equal]))
            }
            _ => damaged!("{operator:?} can't take {:?} and {:?}", a.ty, b.ty),
        })
    }

    fn equal(&mut self, a: &Typed, b: &Typed) -> Val {
        if let Type::Item(_) = a.ty {
            return self.apply(SameId, [a.parts[0], b.parts[0]]);
        }
        a.parts.iter().zip(&b.parts).fold(Graph::ONE, |all, (x, y)| {
            let equal = self.apply(Equal, [*x, *y]);
            self.apply(And, [all, equal])
        })
    }

    pub(super) fn builtin(&mut self, builtin: Builtin, arguments: &[Typed]) -> Result<Typed> {
        if let (Builtin::Distance, [p, q]) = (builtin, arguments) {
            p.expect(Type::Point)?;
            q.expect(Type::Point)?;
            let squares = (0..3).map(|axis| self.apply(GapSquared, [p.parts[axis], q.parts[axis]]));
            let squares: Vec<Val> = squares.collect();
            let sum = self.chain(Add, &squares);
            return Ok(Typed::number(self.apply(Sqrt, [sum])));
        }
        let numbers = arguments.iter().map(|argument| argument.expect(Type::Number));
        let numbers: Vec<Val> = numbers.collect::<Result<_>>()?;
        Ok(Typed::number(match (builtin, numbers.as_slice()) {
            (Builtin::Point, &[x, y]) => return Ok(Typed::point([x, y, Graph::ZERO])),
            (Builtin::Point, &[x, y, z]) => return Ok(Typed::point([x, y, z])),
            (Builtin::Abs, &[x]) => self.apply(Abs, [x]),
            (Builtin::Floor, &[x]) => self.apply(Floor, [x]),
            (Builtin::Ceil, &[x]) => self.apply(Ceil, [x]),
            (Builtin::Round, &[x]) => self.apply(Round, [x]),
            (Builtin::Sqrt, &[x]) => self.apply(Sqrt, [x]),
            (Builtin::Exp, &[x]) => self.apply(Exp, [x]),
            (Builtin::Ln, &[x]) => self.apply(Ln, [x]),
            (Builtin::Sin, &[x]) => self.apply(Sin, [x]),
            (Builtin::Cos, &[x]) => self.apply(Cos, [x]),
            (Builtin::Min, all @ [_, ..]) => self.chain(Min, all),
            (Builtin::Max, all @ [_, ..]) => self.chain(Max, all),
            (Builtin::Clamp, &[x, low, high]) => self.clamp(x, low, high),
            (Builtin::Mod, &[x, m]) => self.apply(Modulo, [x, m]),
            (Builtin::Lerp, &[a, b, t]) => self.lerp(a, b, t),
            (Builtin::Linear, &[x, from, to]) => self.apply(Linear, [x, from, to]),
            (Builtin::Logistic, &[x, middle, slope]) => self.apply(Logistic, [x, middle, slope]),
            (Builtin::Smoothstep, &[x, from, to]) => {
                let t = self.apply(Linear, [x, from, to]);
                let (minus_two, three) = (self.constant(-2.0), self.constant(3.0));
                let rest = self.apply(MultiplyAdd, [minus_two, t, three]);
                self.apply(Multiply3, [t, t, rest])
            }
            (Builtin::Trapezoid, &[x, a, b, c, d]) => self.trapezoid(x, [a, b, c, d]),
            _ => damaged!("{builtin:?} can't take these {} arguments", arguments.len()),
        }))
    }

    /// Combines at least one value, from the left.
    pub fn chain(&mut self, function: Function, all: &[Val]) -> Val {
        all[1..].iter().fold(all[0], |so_far, next| self.apply(function, [so_far, *next]))
    }

    pub fn clamp(&mut self, x: Val, low: Val, high: Val) -> Val {
        let raised = self.apply(Max, [x, low]);
        self.apply(Min, [raised, high])
    }

    fn lerp(&mut self, a: Val, b: Val, t: Val) -> Val {
        let gap = self.apply(Subtract, [b, a]);
        self.apply(MultiplyAdd, [gap, t, a])
    }

    fn trapezoid(&mut self, x: Val, [a, b, c, d]: [Val; 4]) -> Val {
        let mut between = |low, high| {
            let sides = [self.apply(LessOrEqual, [low, x]), self.apply(LessOrEqual, [x, high])];
            self.apply(And, sides)
        };
        let (on_top, inside) = (between(b, c), between(a, d));
        let (rising, falling) = (self.apply(Linear, [x, a, b]), self.apply(Linear, [x, d, c]));
        let early = self.apply(Less, [x, b]);
        let slope = self.apply(Select, [early, rising, falling]);
        let side = self.apply(Select, [inside, slope, Graph::ZERO]);
        let value = self.apply(Select, [on_top, Graph::ONE, side]);
        self.chain(Taint, &[value, x, a, b, c, d])
    }

    /// The start, center and span of a window given by its center and span.
    pub(super) fn centered(&mut self, center: Val, span: Val) -> [Val; 3] {
        let half = self.half(span);
        [self.apply(Subtract, [center, half]), center, span]
    }

    /// The same, of a window given by its ends.
    pub(super) fn between(&mut self, from: Val, to: Val) -> [Val; 3] {
        let span = self.forward(from, to);
        let half = self.half(span);
        [from, self.apply(Add, [from, half]), span]
    }

    pub(super) fn window(&mut self, bounds: [Val; 3], [ramp, peak, base]: [Val; 3]) -> Val {
        let [start, center, span] = bounds;
        let (time, day) = (self.read(super::Read::Time), self.constant(DAY_SECONDS));

        let into = self.forward(start, time);
        let open = [self.apply(Less, [into, span]), self.apply(LessOrEqual, [day, span])];
        let open = self.apply(Or, open);
        let sharp = self.apply(Select, [open, peak, base]);
        let sharp = self.chain(Taint, &[sharp, into, span]);

        let past = self.forward(center, time);
        let short = self.apply(Subtract, [day, past]);
        let away = self.apply(Min, [past, short]);
        let half = self.half(span);
        let depth = self.apply(Subtract, [half, away]);
        let risen = self.apply(Linear, [depth, Graph::ZERO, ramp]);
        let ramped = self.lerp(base, peak, risen);

        let has_no_ramp = self.apply(LessOrEqual, [ramp, Graph::ZERO]);
        self.apply(Select, [has_no_ramp, sharp, ramped])
    }

    /// How far the dial turns from one time to another.
    fn forward(&mut self, from: Val, to: Val) -> Val {
        let operands = [self.apply(Subtract, [to, from]), self.constant(DAY_SECONDS)];
        self.apply(Modulo, operands)
    }

    fn half(&mut self, value: Val) -> Val {
        let half = self.constant(0.5);
        self.apply(Multiply, [value, half])
    }
}
