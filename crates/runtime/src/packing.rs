//! The spots that a body can move to.

use crate::error::{ErrorKind, Limit, Result, fail};
use crate::limits::MAX_SPOTS;
use crate::value::Point;

/// Packs circles of `body_radius` hexagonally into the circle of radius `reach` about `center`,
/// and gives their centres. No two overlap and none sticks out.
///
/// One spot is `center` itself, unless the body is larger than the circle and there is none. The
/// order is stable: row by row with rising `y`, then rising `x`. Every spot has `center`'s `z`.
pub fn pack_circles(center: Point, reach: f64, body_radius: f64) -> Result<Vec<Point>> {
    for (name, radius) in [("reach", reach), ("body radius", body_radius)] {
        if !(radius > 0.0 && radius.is_finite()) {
            fail!(ErrorKind::BadValue, "the {name} must be above 0 and finite, but is {radius:?}");
        }
    }
    // Beyond this, rounding the coordinates would make neighbours overlap.
    let extent = center.x.abs() + center.y.abs() + reach;
    if !(center.z.is_finite() && extent.is_finite() && extent / body_radius < 1e12) {
        fail!(
            ErrorKind::BadValue,
            "can't place bodies of radius {body_radius:?} within {reach:?} of ({:?}, {:?}, {:?})",
            center.x,
            center.y,
            center.z
        );
    }
    // From here on, lengths count in body radii.
    let room = reach / body_radius - 1.0;
    if room * room * std::f64::consts::PI / 12f64.sqrt() > MAX_SPOTS as f64 {
        fail!(
            Limit::Spots,
            "a body radius of {body_radius:?} in a reach of {reach:?} passes the limit of {MAX_SPOTS} spots"
        );
    }
    let mut spots = Vec::new();
    // A circle that just touches the edge fits, though 0.3 / 0.1 is a hair under 3.
    let room = room + 1e-12;
    let bound = room.floor() as i64;
    for row in -bound..=bound {
        for column in (-bound..=bound).filter(|column| (column + row) % 2 == 0) {
            if (column * column + 3 * row * row) as f64 <= room * room {
                let x = center.x + column as f64 * body_radius;
                let y = center.y + row as f64 * 3f64.sqrt() * body_radius;
                spots.push(Point { x, y, z: center.z });
            }
        }
    }
    Ok(spots)
}
