//! A line of bounded size that keeps its peaks and troughs.

use serde_json::Value as Json;

use super::pack::{number, position};

/// Cuts an axis into equal slices.
#[derive(Clone, Copy, Default)]
pub struct Slices {
    pub from: f64,
    pub to: f64,
    pub count: usize,
}

type Point = (f64, f64);

/// Of each slice it keeps the first, last, lowest and highest point, and one gap. A gap is NaN.
pub struct Series {
    slices: Slices,
    points: Vec<Point>,
    /// The latest slice's points.
    open: Vec<Point>,
    /// The slopes from the last point but one that pass close to all the points dropped since.
    fan: (f64, f64),
}

impl Slices {
    pub fn index(&self, at: f64) -> usize {
        ((at - self.from) / (self.to - self.from) * self.count as f64) as usize
    }
}

impl Series {
    pub fn new(slices: Slices) -> Series {
        Series { slices, points: Vec::new(), open: Vec::new(), fan: ANY_SLOPE }
    }

    pub fn push(&mut self, at: f64, value: f64) {
        let value = if value.is_finite() { value } else { f64::NAN };
        match self.open.last() {
            Some(last) if last.0 == at && last.1.total_cmp(&value).is_eq() => return,
            Some(last) if self.slices.index(last.0) != self.slices.index(at) => self.close(),
            _ if self.open.len() >= 64 => self.thin(),
            _ => {}
        }
        self.open.push((at, value));
    }

    /// Positions and values by turns, with `null` for a gap.
    pub fn finish(mut self) -> Json {
        self.close();
        self.points.iter().flat_map(|&(at, value)| [position(at), number(value)]).collect()
    }

    fn thin(&mut self) {
        let open = &self.open;
        let real = || (0..open.len()).filter(|&index| !open[index].1.is_nan());
        let by_value = |a: &usize, b: &usize| open[*a].1.total_cmp(&open[*b].1);
        let gap = open.iter().position(|point| point.1.is_nan());
        let kept = [
            Some(0),
            open.len().checked_sub(1),
            real().min_by(by_value),
            real().max_by(by_value),
            gap,
        ];
        let mut indexes = 0..;
        self.open.retain(|_| kept.contains(&indexes.next()));
    }

    fn close(&mut self) {
        self.thin();
        for point in std::mem::take(&mut self.open) {
            match self.points.as_mut_slice() {
                [.., last] if last.1.is_nan() && point.1.is_nan() => {}
                [.., first, last] if is_straight(&mut self.fan, *first, *last, point) => {
                    *last = point
                }
                _ => {
                    self.points.push(point);
                    self.fan = ANY_SLOPE;
                }
            }
        }
    }
}

const ANY_SLOPE: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);

/// Whether `middle` adds nothing that the page's digits could show.
fn is_straight(fan: &mut (f64, f64), first: Point, middle: Point, last: Point) -> bool {
    let slope = |(at, value): Point| (value - first.1) / (at - first.0);
    let slack = middle.1.abs() * 1e-6;
    fan.0 = fan.0.max(slope((middle.0, middle.1 - slack)));
    fan.1 = fan.1.min(slope((middle.0, middle.1 + slack)));
    slope(middle).is_finite() && (fan.0..=fan.1).contains(&slope(last))
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn drawn(count: usize, points: impl IntoIterator<Item = Point>) -> Json {
        let mut series = Series::new(Slices { from: 0.0, to: 100_000.0, count });
        points.into_iter().for_each(|(at, value)| series.push(at, value));
        series.finish()
    }

    #[test]
    fn one_spike_and_one_dip_survive_among_many_points() {
        let value = |at| match at {
            31_337 => 99.0,
            77_777 => -5.0,
            _ => f64::from(at % 7),
        };
        let line = drawn(10, (0..100_000).map(|at| (f64::from(at), value(at))));
        let points: Vec<_> = line.as_array().unwrap().chunks(2).collect();
        assert!(points.len() <= 40, "{}", points.len());
        assert!(points.contains(&&[json!(31_337), json!(99)][..]));
        assert!(points.contains(&&[json!(77_777), json!(-5)][..]));
    }

    #[test]
    fn a_straight_line_is_its_ends_and_a_gap_stays_a_gap() {
        let ramp = (0..=10).map(|at| (f64::from(at), f64::from(at * 2)));
        let rest = [(11.0, f64::NAN), (12.0, f64::INFINITY), (13.0, 1.0)];
        assert_eq!(drawn(100_000, ramp.chain(rest)), json!([0, 0, 10, 20, 11, null, 13, 1]));
    }
}
