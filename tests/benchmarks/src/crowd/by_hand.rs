//! The same citizens in Rust. These validate and clamp no input, and issue no tickets.

use super::{Inputs, START};
use crate::Result;
use crate::race::{Contender, FRAME};
use multiversion::multiversion;

const NOTHING: u64 = 8;
const FULL_TANKS: [f64; 5] = [20.0, 20.0, 30.0, 30.0, 30.0];

/// An array of structs.
pub struct Structs<'a> {
    inputs: &'a Inputs,
    citizens: Vec<Citizen>,
    chosen: Vec<u64>,
    time: f64,
}

/// By columns, in one fused loop with AVX2 and FMA.
pub struct Columns<'a> {
    inputs: &'a Inputs,
    own_inputs: [Vec<f64>; 8],
    traits: [Vec<f64>; 3],
    tanks: [Vec<f64>; 5],
    chosen: Vec<u64>,
    time: f64,
}

struct Citizen {
    inputs: [f64; 8],
    traits: [f64; 3],
    tanks: [f64; 5],
    current: u64,
}

/// What is the same for everyone in a tick.
#[derive(Clone, Copy)]
struct Hour {
    night: f64,
    daylight: f64,
    noon: f64,
    evening: f64,
    fear_left: f64,
    anger_left: f64,
}

impl Hour {
    fn at(time: f64) -> Hour {
        let window = |center: f64, span: f64, ramp: f64| {
            let past = (time / 3600.0 - center).rem_euclid(24.0);
            0.2 + 0.8 * ((span / 2.0 - past.min(24.0 - past)) / ramp).clamp(0.0, 1.0)
        };
        Hour {
            night: window(2.0, 10.0, 1.0),
            daylight: window(13.0, 14.0, 2.0),
            noon: window(12.5, 4.0, 1.0),
            evening: window(20.0, 6.0, 1.0),
            fear_left: (-FRAME / 30.0).exp2(),
            anger_left: (-FRAME / 60.0).exp2(),
        }
    }

    #[inline(always)]
    fn advance(self, [fear, anger, hunger, fatigue, boredom]: [f64; 5]) -> [f64; 5] {
        let fill = |level: f64, per_hour: f64| {
            let level = level + per_hour / 3600.0 * FRAME;
            if level < 100.0 { level } else { 100.0 }
        };
        [
            fear * self.fear_left,
            anger * self.anger_left,
            fill(hunger, 6.0),
            fill(fatigue, 4.0),
            fill(boredom, 10.0),
        ]
    }

    #[inline(always)]
    fn decide(
        self,
        inputs: [f64; 8],
        traits: [f64; 3],
        tanks: [f64; 5],
        current: u64,
        exp: impl Fn(f64) -> f64,
    ) -> u64 {
        let [health, ammo, danger, allies, coin, home_distance, noise, light] = inputs;
        let ([bravery, diligence, warmth], [fear, anger, hunger, fatigue, boredom]) =
            (traits, tanks);
        let scores = [
            self.night / (1.0 + exp(-10.0 * (danger - 0.5)))
                * (fear + 40.0 * noise - 10.0 * bravery),
            self.daylight / (1.0 + exp(-0.1 * (health - 50.0)))
                * (0.5 * anger + 0.2 * ammo + 15.0 * bravery),
            self.noon * (1.0 - danger) * (1.0 - danger) * (hunger + 0.1 * coin + 0.2 * boredom),
            self.night * (1.0 - noise) * (1.0 - noise) * (fatigue - 10.0 * light + 0.3 * boredom),
            self.daylight * light * (40.0 * diligence + 0.3 * hunger - 0.2 * fatigue),
            self.noon * 0.01 * coin * (0.5 * boredom + 0.4 * hunger + 10.0 * light),
            self.evening
                * if allies >= 2.0 { 1.0 } else { 0.1 }
                * (25.0 * warmth + 0.4 * boredom - 0.2 * anger),
            self.evening
                * (1.0 - 0.01 * home_distance)
                * (0.6 * boredom + 10.0 * bravery + 0.1 * health),
        ];
        let (mut best, mut chosen) = (0.0, NOTHING);
        for (motive, score) in (0..).zip(scores) {
            let score = score + std::hint::select_unpredictable(motive == current, 2.0, 0.0);
            chosen = std::hint::select_unpredictable(score > best, motive, chosen);
            best = if score > best { score } else { best };
        }
        chosen
    }
}

impl<'a> Structs<'a> {
    pub fn new(inputs: &'a Inputs, traits: &[[f64; 3]]) -> Structs<'a> {
        let citizen = |traits: &[f64; 3]| Citizen {
            inputs: [0.0; 8],
            traits: *traits,
            tanks: FULL_TANKS,
            current: NOTHING,
        };
        Structs {
            inputs,
            citizens: traits.iter().map(citizen).collect(),
            chosen: vec![0; traits.len()],
            time: START,
        }
    }
}

impl Contender for Structs<'_> {
    fn tick(&mut self, frame: usize) -> Result<()> {
        self.time += FRAME;
        let hour = Hour::at(self.time);
        for ((citizen, row), chosen) in
            self.citizens.iter_mut().zip(self.inputs.rows(frame)).zip(&mut self.chosen)
        {
            citizen.inputs = *row;
            citizen.tanks = hour.advance(citizen.tanks);
            citizen.current = hour.decide(
                citizen.inputs,
                citizen.traits,
                citizen.tanks,
                citizen.current,
                f64::exp,
            );
            *chosen = citizen.current;
        }
        Ok(())
    }

    fn choices(&self) -> Vec<u64> {
        self.chosen.clone()
    }
}

impl<'a> Columns<'a> {
    pub fn new(inputs: &'a Inputs, traits: &[[f64; 3]]) -> Columns<'a> {
        let column = |value| vec![value; traits.len()];
        Columns {
            inputs,
            own_inputs: [0.0; 8].map(column),
            traits: std::array::from_fn(|which| traits.iter().map(|own| own[which]).collect()),
            tanks: FULL_TANKS.map(column),
            chosen: vec![NOTHING; traits.len()],
            time: START,
        }
    }
}

impl Contender for Columns<'_> {
    fn tick(&mut self, frame: usize) -> Result<()> {
        for (input, column) in self.own_inputs.iter_mut().enumerate() {
            column.copy_from_slice(self.inputs.column(input, frame, self.chosen.len()));
        }
        self.time += FRAME;
        let [fear, anger, hunger, fatigue, boredom] = &mut self.tanks;
        let hour = Hour::at(self.time);
        advance_columns(hour, fear, anger, hunger, fatigue, boredom);
        decide_columns(hour, &self.own_inputs, &self.traits, &self.tanks, &mut self.chosen);
        Ok(())
    }

    fn choices(&self) -> Vec<u64> {
        self.chosen.clone()
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn advance_columns(
    hour: Hour,
    a: &mut [f64],
    b: &mut [f64],
    c: &mut [f64],
    d: &mut [f64],
    e: &mut [f64],
) {
    for ((((a, b), c), d), e) in a.iter_mut().zip(b).zip(c).zip(d).zip(e) {
        [*a, *b, *c, *d, *e] = hour.advance([*a, *b, *c, *d, *e]);
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
#[allow(clippy::needless_range_loop)]
fn decide_columns(
    hour: Hour,
    inputs: &[Vec<f64>; 8],
    traits: &[Vec<f64>; 3],
    tanks: &[Vec<f64>; 5],
    chosen: &mut [u64],
) {
    let len = chosen.len();
    // Cut to one length, so that the loop has no bounds check and vectorises.
    macro_rules! cut {
        ($columns:expr => $($name:ident),+) => { let [$($name),+] = $columns; $(let $name = &$name[..len];)+ };
    }
    cut!(inputs => a, b, c, d, e, f, g, h);
    cut!(traits => p, q, r);
    cut!(tanks => s, t, u, v, w);
    for i in 0..len {
        let inputs = [a[i], b[i], c[i], d[i], e[i], f[i], g[i], h[i]];
        chosen[i] = hour.decide(
            inputs,
            [p[i], q[i], r[i]],
            [s[i], t[i], u[i], v[i], w[i]],
            chosen[i],
            small_exp,
        );
    }
}

/// Good to f64 precision for the arguments that the citizens give it, with no branch.
#[inline(always)]
fn small_exp(x: f64) -> f64 {
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    let shifted = x.mul_add(std::f64::consts::LOG2_E, ROUNDER);
    let r = (shifted - ROUNDER).mul_add(-std::f64::consts::LN_2, x);
    let mut series = 1.0 / 479_001_600.0;
    for factorial in [
        39_916_800.0,
        3_628_800.0,
        362_880.0,
        40_320.0,
        5040.0,
        720.0,
        120.0,
        24.0,
        6.0,
        2.0,
        1.0,
        1.0,
    ] {
        series = r.mul_add(series, 1.0 / factorial);
    }
    f64::from_bits(series.to_bits().wrapping_add(shifted.to_bits() << 52))
}
