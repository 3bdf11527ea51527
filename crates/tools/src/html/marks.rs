//! One lane of the things that happened to an agent: an event, or a kind of call.

use serde_json::{Value as Json, json};

use super::pack::{Packer, position};
use super::series::Slices;

pub struct Lane {
    /// With more marks than there is room for, each slice keeps its last and a count.
    slices: Option<Slices>,
    marks: Vec<Mark>,
}

pub struct Mark {
    pub at: f64,
    pub elapsed: f64,
    /// Its place among the agent's events.
    pub order: usize,
    pub text: String,
    pub count: usize,
}

impl Lane {
    pub fn new(slices: Option<Slices>) -> Lane {
        Lane { slices, marks: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.marks.is_empty()
    }

    pub fn push(&mut self, mark: Mark) {
        match (self.marks.last_mut(), self.slices) {
            (Some(last), Some(slices)) if slices.index(last.at) == slices.index(mark.at) => {
                *last = Mark { count: last.count + mark.count, ..mark };
            }
            _ => self.marks.push(mark),
        }
    }

    pub fn finish(self, pack: &mut Packer) -> Json {
        let packed = |it: &Mark| {
            json!([position(it.at), position(it.elapsed), it.order, pack.text(&it.text), it.count])
        };
        self.marks.iter().map(packed).collect()
    }
}
