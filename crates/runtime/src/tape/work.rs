//! A bound on the nodes that one agent evaluates, by the length of its longest list.
//!
//! Work along a page isn't counted agent by agent. Instead, an agent whose bound passes the work
//! limit is taken alone, where the count is exact. So the limit refuses the same agents by any route.

use crate::graph::{Binder, Def, Graph, Read, Val};
use rustc_hash::{FxHashMap, FxHashSet};

/// A polynomial's coefficients, the constant first. One of a higher degree is infinite.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work([f64; 4]);

/// Adds up the work of some values, and notes what they read.
pub struct Survey<'a> {
    graph: &'a Graph,
    folds: FxHashMap<Val, Work>,
    pub reads: FxHashSet<Read>,
    pub senses: FxHashSet<usize>,
    /// The senses whose claims are read, each with whether that is just for its sensed items.
    pub claims: FxHashSet<(Option<u32>, bool)>,
}

impl Work {
    pub fn nodes(count: usize) -> Work {
        Work([count as f64, 0.0, 0.0, 0.0])
    }

    pub fn is_bounded(self) -> bool {
        self.0[0].is_finite()
    }

    #[inline]
    pub fn fits(self, items: usize, limit: u64) -> bool {
        self.0.iter().rfold(0.0, |sum, coefficient| sum * items as f64 + coefficient)
            <= limit as f64
    }

    fn for_each_item(self) -> Work {
        let [a, b, c, d] = self.0;
        Work([if self.is_bounded() && d == 0.0 { 0.0 } else { f64::INFINITY }, a, b, c])
    }
}

impl std::ops::AddAssign for Work {
    fn add_assign(&mut self, other: Work) {
        self.0.iter_mut().zip(other.0).for_each(|(own, more)| *own += more);
    }
}

impl<'a> Survey<'a> {
    pub fn new(graph: &'a Graph) -> Survey<'a> {
        let (folds, reads, senses, claims) = Default::default();
        Survey { graph, folds, reads, senses, claims }
    }

    /// Computing the values once.
    pub fn once(&mut self, roots: &[Val]) -> Work {
        self.sum(self.graph.needed(roots, |_| false))
    }

    /// Computing, for each item, those that read the binder.
    pub fn for_each_item(&mut self, roots: &[Val], binder: Binder) -> Work {
        let graph = self.graph;
        self.senses.insert(graph.sense(binder));
        let mut work = Work::nodes(1);
        work += self.sum(graph.needed(roots, |value| !graph.info(value).binders.contains(&binder)));
        work.for_each_item()
    }

    fn sum(&mut self, values: Vec<Val>) -> Work {
        let mut work = Work::nodes(values.len());
        for value in values {
            match self.graph.info(value).def {
                Def::Read(read) => _ = self.reads.insert(read),
                Def::Fold(_, binder, body) => {
                    let known = self.folds.get(&value).copied();
                    let own = known.unwrap_or_else(|| self.for_each_item(&[body], binder));
                    self.folds.insert(value, own);
                    work += own;
                }
                Def::Claims(sense, [id, ..]) => {
                    let is_sensed = matches!(self.graph.info(id).def, Def::Read(Read::Field(..)));
                    self.claims.insert((sense, is_sensed));
                }
                Def::Constant(_) | Def::Apply(..) | Def::Curve(..) => {}
            }
        }
        work
    }
}
