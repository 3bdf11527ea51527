//! All the cases of one line, and what they come to.

use temperament_compiler::Span;
use temperament_compiler::script::Comparison;
use temperament_runtime::text::{count, significant};

use super::condition::Edge;
use super::{Gap, Line};
use crate::script::{self, Demand};
use crate::words;

#[derive(Clone, Default)]
pub struct Case {
    pub held: bool,
    /// As many in every case of a line.
    pub edges: Vec<Edge>,
    /// Of each comparison.
    pub sides: Vec<[f64; 2]>,
    /// With its `within`, where the line is one comparison.
    pub compared: Option<(Comparison, Option<f64>)>,
    /// What happened, where there are no sides.
    pub said: Option<String>,
}

#[derive(Clone)]
pub struct Cases {
    span: Span,
    pub demand: Demand,
    count: u64,
    held: u64,
    first: Option<Case>,
    /// Of the first comparison's sides, and of its `within`.
    sums: [f64; 3],
    /// For each gap, its margin in each case and the sum of its sizes.
    series: Vec<(Vec<f64>, f64)>,
}

impl Cases {
    pub fn new(span: Span, demand: Demand) -> Cases {
        Cases { span, demand, count: 0, held: 0, first: None, sums: [0.0; 3], series: Vec::new() }
    }

    pub fn add(&mut self, case: Case) {
        let [left, right] = case.sides.first().copied().unwrap_or_default();
        let within = case.compared.and_then(|(_, within)| within).unwrap_or(0.0);
        let size = |edge: &Edge| if edge.size.is_finite() { edge.size } else { 0.0 };
        self.absorb(Cases {
            count: 1,
            held: case.held.into(),
            sums: [left, right, within],
            series: case.edges.iter().map(|edge| (vec![edge.margin], size(edge))).collect(),
            first: Some(case),
            ..*self
        });
    }

    pub fn absorb(&mut self, later: Cases) {
        self.count += later.count;
        self.held += later.held;
        self.first = self.first.take().or(later.first);
        self.sums.iter_mut().zip(later.sums).for_each(|(sum, later)| *sum += later);
        self.series.resize_with(self.series.len().max(later.series.len()), Default::default);
        for (own, (margins, sizes)) in self.series.iter_mut().zip(later.series) {
            own.0.extend(margins);
            own.1 += sizes;
        }
    }

    /// `earlier` is the same line before any edit.
    pub fn judged(mut self, earlier: Option<&Line>, is_statistical: bool) -> Line {
        let holds = self.holds();
        let figure = self.figure();
        let cases = self.count as f64;
        let edges = self.first.take().unwrap_or_default().edges;
        let gaps = self.series.iter_mut().zip(edges).enumerate().map(
            |(index, ((margins, sizes), edge))| {
                let own = if *sizes > 0.0 { *sizes / cases } else { 1.0 };
                let scale = earlier.and_then(|it| it.gaps.get(index)).map_or(own, |it| it.scale);
                let [margin, noise] = deciding(margins, self.demand);
                Gap {
                    margin: if holds { margin.max(0.0) } else { margin } / scale,
                    noise: if is_statistical { noise.min(edge.most_room) / scale } else { 0.0 },
                    scale,
                }
            },
        );
        let mut gaps: Vec<_> = gaps.collect();
        match self.demand {
            _ if self.count == 0 && !holds => {
                gaps.push(Gap { margin: f64::NAN, noise: 0.0, scale: 1.0 })
            }
            Demand::Share(wanted) => {
                let margin = match self.held == self.count {
                    // The count can't say by how much.
                    true => f64::INFINITY,
                    false => {
                        (self.held as f64 / cases - wanted).max(if holds { 0.0 } else { -1.0 })
                    }
                };
                let noise = 1.5 * (wanted * (1.0 - wanted) / cases).sqrt();
                gaps.push(Gap { margin, noise: noise.min(1.0 - wanted), scale: 1.0 });
            }
            Demand::Always | Demand::Average => {}
        }
        Line { span: self.span, holds, gaps, figure }
    }

    fn means(&self) -> [f64; 3] {
        self.sums.map(|sum| sum / self.count as f64)
    }

    fn holds(&self) -> bool {
        match self.demand {
            Demand::Always => self.held == self.count,
            Demand::Share(wanted) => script::is_enough(self.held, self.count, wanted),
            Demand::Average => {
                self.first.as_ref().and_then(|it| it.compared).is_some_and(|(how, within)| {
                    let [left, right, mean_within] = self.means();
                    script::holds(how, [left, right], within.map(|_| mean_within))
                })
            }
        }
    }

    fn figure(&self) -> String {
        let Some(first) = &self.first else { return "never ran".into() };
        match self.demand {
            Demand::Average => {
                format!("{} on average", against([self.means()[0], self.means()[1]]))
            }
            Demand::Always if self.count == 1 && first.sides.is_empty() => {
                first.said.clone().unwrap_or_else(|| first.held.to_string())
            }
            Demand::Always if self.count == 1 => {
                first.sides.iter().copied().map(against).collect::<Vec<_>>().join(", ")
            }
            Demand::Always | Demand::Share(_) => {
                format!(
                    "{} of {}",
                    words::share(self.held, self.count),
                    count(self.count as usize, "case")
                )
            }
        }
    }
}

/// The margin that decides the line, and its noise.
fn deciding(margins: &mut [f64], demand: Demand) -> [f64; 2] {
    let count = margins.len() as f64;
    let average = margins.iter().sum::<f64>() / count;
    if average.is_nan() {
        return [f64::NAN, 0.0];
    }
    let variance = margins.iter().map(|it| (it - average).powi(2)).sum::<f64>() / count;
    let deviation = if variance.is_finite() { variance.sqrt() } else { 0.0 };
    margins.sort_by(f64::total_cmp);
    match demand {
        Demand::Always => [margins[0], deviation / 2.0],
        Demand::Average => [average, 2.5 * deviation / count.sqrt()],
        Demand::Share(wanted) => {
            let spared = ((1.0 - wanted) * count + 1e-9).min(count - 1.0);
            [margins[spared as usize], 4.0 * deviation / count.sqrt()]
        }
    }
}

/// With enough digits to tell the sides apart.
fn against([left, right]: [f64; 2]) -> String {
    let digits =
        (3..9).find(|&it| significant(left, it) != significant(right, it)).unwrap_or(3) + 1;
    format!("{} against {}", significant(left, digits), significant(right, digits))
}
