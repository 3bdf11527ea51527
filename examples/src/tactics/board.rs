//! The ground: walls, and the spots that a unit can walk to.

use temperament::{Point, Result, pack_circles};

/// At 80 by 24, each row of packed spots gets a row of the screen to itself.
pub const BOARD: Point = Point { x: 20.0, y: 12.0, z: 0.0 };
const BODY_RADIUS: f64 = 0.5;

/// Left, top, right and bottom. They are low: they stop feet, but not arrows or spells. The board
/// looks the same from both ends.
const WALLS: [[f64; 4]; 4] =
    [[6.0, 2.5, 7.0, 5.0], [13.0, 7.0, 14.0, 9.5], [10.0, 2.5, 13.0, 3.4], [7.0, 8.6, 10.0, 9.5]];

pub fn in_wall(point: Point) -> bool {
    touches_wall(point, 0.0)
}

/// Packs the movement circle, and keeps the free spots that a chain of free spots leads to.
pub fn spots(from: Point, stride: f64, others: &[Point]) -> Result<Vec<Point>> {
    let mut free = pack_circles(from, stride, BODY_RADIUS)?;
    free.retain(|&spot| {
        let clear_of = |other: &Point| other.distance(spot) >= 1.99 * BODY_RADIUS;
        is_walkable(spot) && clear_of(&from) && others.iter().all(clear_of)
    });
    let mut reached = vec![from];
    let mut next = 0;
    while let Some(&spot) = reached.get(next) {
        reached.extend(free.extract_if(.., |other| other.distance(spot) < 2.1 * BODY_RADIUS));
        next += 1;
    }
    reached.remove(0);
    Ok(reached)
}

fn is_walkable(spot: Point) -> bool {
    let within = |value, size: f64| (BODY_RADIUS..=size - BODY_RADIUS).contains(&value);
    within(spot.x, BOARD.x) && within(spot.y, BOARD.y) && !touches_wall(spot, BODY_RADIUS)
}

fn touches_wall(point: Point, radius: f64) -> bool {
    WALLS.iter().any(|&[left, top, right, bottom]| {
        Point::new(point.x.clamp(left, right), point.y.clamp(top, bottom)).distance(point) <= radius
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spots_avoid_walls_bodies_and_the_edge() {
        let from = Point::new(5.0, 2.0);
        let other = Point::new(3.0, 2.0);
        let spots = spots(from, 4.0, &[other]).unwrap();
        // Twenty are free, but the wall cuts off the one at (8, 3.7).
        assert_eq!(spots.len(), 19);
        for spot in spots {
            assert!(
                spot.distance(from) <= 3.5 + 1e-9 && spot.distance(other) > 0.99 && spot.y >= 0.5
            );
            assert!(!((5.6..7.4).contains(&spot.x) && spot.y > 3.0), "{spot:?} is in the wall");
        }
    }

    #[test]
    fn a_unit_that_is_hemmed_in_goes_nowhere() {
        let from = Point::new(3.0, 8.0);
        let mut ring = pack_circles(from, 1.6, BODY_RADIUS).unwrap();
        ring.retain(|&spot| spot != from);
        assert_eq!(spots(from, 4.0, &ring).unwrap(), []);
    }
}
