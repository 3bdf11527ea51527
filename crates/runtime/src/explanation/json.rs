//! What JSON's numbers can't hold is written as text.

use serde::{Serialize, Serializer};

pub fn number<S: Serializer>(number: &f64, to: S) -> Result<S::Ok, S::Error> {
    match *number {
        x if x.is_finite() => to.serialize_f64(x),
        x if x.is_nan() => to.serialize_str("nan"),
        x => to.serialize_str(if x > 0.0 { "inf" } else { "-inf" }),
    }
}

pub fn ids<S: Serializer>(ids: &[u64], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(ids.iter().map(|id| Id(*id)))
}

pub fn id<S: Serializer>(id: &u64, to: S) -> Result<S::Ok, S::Error> {
    Id(*id).serialize(to)
}

pub fn some_id<S: Serializer>(id: &Option<u64>, to: S) -> Result<S::Ok, S::Error> {
    id.map(Id).serialize(to)
}

struct Id(u64);

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if self.0 > 1 << 53 { to.collect_str(&self.0) } else { to.serialize_u64(self.0) }
    }
}
