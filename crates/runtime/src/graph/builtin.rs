//! The language's operators and built-ins, spelled out in the graph's functions.

use super::Function::{self, *};
use super::{Graph, Typed, Val};
use crate::error::{Result, damaged};
use crate::ir::builtin::{self, Arithmetic, Primitive};
use crate::ir::{Binary, Builtin, Type};
use crate::time::DAY_SECONDS;

impl Arithmetic for Graph {
    type Number = Val;

    fn of(&mut self, primitive: Primitive<Val>) -> Val {
        match primitive {
            Primitive::Constant(number) => self.constant(number),
            Primitive::Add(a, b) => self.apply(Add, [a, b]),
            Primitive::Subtract(a, b) => self.apply(Subtract, [a, b]),
            Primitive::Multiply(a, b) => self.apply(Multiply, [a, b]),
            Primitive::Square(x) => self.apply(Multiply, [x, x]),
            Primitive::Abs(x) => self.apply(Abs, [x]),
            Primitive::Floor(x) => self.apply(Floor, [x]),
            Primitive::Ceil(x) => self.apply(Ceil, [x]),
            Primitive::Round(x) => self.apply(Round, [x]),
            Primitive::Sqrt(x) => self.apply(Sqrt, [x]),
            Primitive::Exp(x) => self.apply(Exp, [x]),
            Primitive::Ln(x) => self.apply(Ln, [x]),
            Primitive::Sin(x) => self.apply(Sin, [x]),
            Primitive::Cos(x) => self.apply(Cos, [x]),
            Primitive::Min(a, b) => self.apply(Min, [a, b]),
            Primitive::Max(a, b) => self.apply(Max, [a, b]),
            Primitive::Modulo(x, m) => self.apply(Modulo, [x, m]),
            Primitive::Lerp(a, b, t) => {
                let gap = self.apply(Subtract, [b, a]);
                self.apply(MultiplyAdd, [gap, t, a])
            }
            Primitive::Linear(x, from, to) => self.apply(Linear, [x, from, to]),
            Primitive::Logistic(x, middle, slope) => self.apply(Logistic, [x, middle, slope]),
            Primitive::Less(a, b) => self.apply(Less, [a, b]),
            Primitive::LessOrEqual(a, b) => self.apply(LessOrEqual, [a, b]),
            Primitive::And(a, b) => self.apply(And, [a, b]),
            Primitive::Select(condition, a, b) => self.apply(Select, [condition, a, b]),
            Primitive::Taint(a, b) => self.apply(Taint, [a, b]),
        }
    }
}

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
            let same =
                [0, super::PRESENT].map(|part| self.apply(SameId, [a.parts[part], b.parts[part]]));
            return self.apply(And, same);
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
            let [p, q] = [p, q].map(|point| [0, 1, 2].map(|axis| point.parts[axis]));
            return Ok(Typed::number(builtin::distance(self, p, q)));
        }
        let numbers = arguments.iter().map(|argument| argument.expect(Type::Number));
        let numbers: Vec<Val> = numbers.collect::<Result<_>>()?;
        let typed = match (builtin, numbers.as_slice()) {
            (Builtin::Point, &[x, y]) => Some(Typed::point([x, y, Graph::ZERO])),
            (Builtin::Point, &[x, y, z]) => Some(Typed::point([x, y, z])),
            _ => builtin.apply(self, &numbers).map(Typed::number),
        };
        let Some(typed) = typed else {
            damaged!("{builtin:?} can't take these {} arguments", arguments.len())
        };
        Ok(typed)
    }

    /// Combines at least one value, from the left.
    pub fn chain(&mut self, function: Function, all: &[Val]) -> Val {
        all[1..].iter().fold(all[0], |so_far, next| self.apply(function, [so_far, *next]))
    }

    pub fn clamp(&mut self, x: Val, low: Val, high: Val) -> Val {
        builtin::clamp(self, x, low, high)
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
        let ramped = self.of(Primitive::Lerp(base, peak, risen));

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
