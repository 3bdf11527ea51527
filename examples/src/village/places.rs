//! The buildings and the furniture.

use temperament::Point;

pub const FIELD: Point = at(40.0, 28.0);
pub const GREEN: Point = at(20.0, 14.0);
pub const LARDER: Point = at(5.5, 24.5);
pub const HALL: Point = at(33.0, 24.5);

/// Each one's name, middle and width.
pub const BUILDINGS: [(&str, Point, f64); 4] = [
    ("bunkhouse", at(10.0, 3.5), 19.0),
    ("workshop", at(32.0, 3.5), 14.0),
    ("larder", LARDER, 10.0),
    ("hall", HALL, 13.0),
];

pub struct Furniture {
    pub name: &'static str,
    pub glyph: &'static str,
    /// Each one's id, position and merit. The ids are above any villager's.
    pub pieces: &'static [(u64, Point, f64)],
}

pub static FURNITURE: [Furniture; 3] = [
    Furniture {
        name: "bed",
        glyph: "≡",
        pieces: &[
            (101, at(3.0, 3.5), 1.1),
            (102, at(5.8, 3.5), 1.1),
            (103, at(8.6, 3.5), 1.0),
            (104, at(11.4, 3.5), 1.0),
            (105, at(14.2, 3.5), 0.9),
            (106, at(17.0, 3.5), 0.9),
        ],
    },
    Furniture {
        name: "bench",
        glyph: "π",
        pieces: &[
            (201, at(27.0, 3.5), 1.2),
            (202, at(29.0, 3.5), 1.1),
            (203, at(31.0, 3.5), 1.0),
            (204, at(33.0, 3.5), 1.0),
            (205, at(35.0, 3.5), 0.9),
            (206, at(37.0, 3.5), 0.8),
        ],
    },
    Furniture {
        name: "stove",
        glyph: "Ω",
        pieces: &[(301, at(15.5, 24.5), 1.0), (302, at(21.0, 24.5), 0.8)],
    },
];

/// Such as `bed 3`.
pub fn name_of(id: u64) -> Option<String> {
    FURNITURE.iter().find_map(|kind| {
        let index = kind.pieces.iter().position(|piece| piece.0 == id)?;
        Some(format!("{} {}", kind.name, index + 1))
    })
}

const fn at(x: f64, y: f64) -> Point {
    Point { x, y, z: 0.0 }
}
