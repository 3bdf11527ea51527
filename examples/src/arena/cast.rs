//! Who and what is in the arena: bodies and their stats, territories, and loot.

use ratatui::style::Color;
use temperament::{Agent, Point, Ticket};

use super::bindings::{Action, ItemKind};

pub const FIELD: Point = Point { x: 40.0, y: 28.0, z: 0.0 };
pub const SIGHT: f64 = 11.0;
pub const REACH: f64 = 1.7;
pub const FULL_AMMO: f64 = 8.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Faction {
    Wolves,
    Zombies,
    Soldiers,
    Player,
}

pub struct Territory {
    pub name: &'static str,
    pub center: Point,
    pub radius: f64,
    pub texture: &'static str,
    pub tint: Color,
}

/// In the order of `Faction`.
pub static TERRITORIES: [Territory; 4] = [
    territory("den", [9.0, 7.0], 6.5, ",", 136),
    territory("graveyard", [32.0, 7.0], 6.5, "†", 65),
    territory("camp", [23.0, 22.0], 6.0, ".", 67),
    territory("hut", [4.0, 24.0], 3.0, ".", 245),
];

const fn territory(
    name: &'static str,
    [x, y]: [f64; 2],
    radius: f64,
    texture: &'static str,
    tint: u8,
) -> Territory {
    Territory { name, center: Point { x, y, z: 0.0 }, radius, texture, tint: Color::Indexed(tint) }
}

impl Territory {
    pub fn holds(&self, point: Point) -> bool {
        self.center.distance(point) <= self.radius
    }
}

pub struct Breed {
    pub name: &'static str,
    /// The player has none.
    pub archetype: Option<&'static str>,
    pub glyph: &'static str,
    pub color: Color,
    pub faction: Faction,
    pub count: usize,
    pub health: f64,
    pub damage: f64,
    pub attack_speed: f64,
    pub speed: f64,
    pub has_gun: bool,
}

const CAUTIOUS: Breed = Breed {
    name: "cautious",
    archetype: Some("CautiousSoldier"),
    glyph: "C",
    color: Color::Indexed(87),
    faction: Faction::Soldiers,
    count: 2,
    health: 80.0,
    damage: 10.0,
    attack_speed: 1.0,
    speed: 3.0,
    has_gun: true,
};

pub static BREEDS: [Breed; 5] = [
    CAUTIOUS,
    Breed {
        name: "reckless",
        archetype: Some("RecklessSoldier"),
        glyph: "R",
        color: Color::Indexed(210),
        ..CAUTIOUS
    },
    Breed {
        name: "wolf",
        archetype: Some("PackWolf"),
        glyph: "w",
        color: Color::Indexed(221),
        faction: Faction::Wolves,
        count: 4,
        health: 60.0,
        damage: 8.0,
        attack_speed: 1.5,
        speed: 3.8,
        has_gun: false,
    },
    Breed {
        name: "zombie",
        archetype: Some("GraveZombie"),
        glyph: "Z",
        color: Color::Indexed(120),
        faction: Faction::Zombies,
        count: 4,
        health: 110.0,
        damage: 15.0,
        attack_speed: 0.7,
        speed: 1.6,
        has_gun: false,
    },
    Breed {
        name: "player",
        archetype: None,
        glyph: "@",
        color: Color::Indexed(231),
        faction: Faction::Player,
        count: 1,
        health: 150.0,
        damage: 14.0,
        attack_speed: 1.5,
        speed: 6.0,
        has_gun: false,
    },
];

pub struct Body {
    /// Its agent's key, and its id in the others' senses.
    pub id: u64,
    pub breed: &'static Breed,
    pub agent: Option<Agent>,
    pub position: Point,
    pub health: f64,
    pub ammo: f64,
    pub equipment: f64,
    pub intent: Option<Action>,
    pub ticket: Option<Ticket>,
    pub waypoint: Option<Point>,
    /// The ids of the enemies in view.
    pub in_view: Vec<u64>,
    pub next_blow: f64,
    pub hurt_at: f64,
}

impl Body {
    pub fn new(id: u64, breed: &'static Breed, agent: Option<Agent>, position: Point) -> Self {
        Self {
            id,
            breed,
            agent,
            position,
            health: breed.health,
            ammo: if breed.has_gun { FULL_AMMO } else { 0.0 },
            equipment: 0.0,
            intent: None,
            ticket: None,
            waypoint: None,
            in_view: Vec::new(),
            next_blow: 0.0,
            hurt_at: f64::NEG_INFINITY,
        }
    }

    pub fn name(&self) -> String {
        if self.is_player() { "player".into() } else { format!("{} {}", self.breed.name, self.id) }
    }

    pub fn is_player(&self) -> bool {
        self.breed.faction == Faction::Player
    }

    pub fn is_alive(&self) -> bool {
        self.health > 0.0
    }

    pub fn is_enemy_of(&self, other: &Body) -> bool {
        self.breed.faction != other.breed.faction
    }

    pub fn damage(&self) -> f64 {
        self.breed.damage + self.equipment
    }

    pub fn home(&self) -> &'static Territory {
        self.breed.home()
    }

    pub fn distance(&self, other: &Body) -> f64 {
        self.position.distance(other.position)
    }
}

impl Breed {
    pub fn home(&self) -> &'static Territory {
        &TERRITORIES[self.faction as usize]
    }
}

pub struct LootKind {
    pub of: ItemKind,
    pub glyph: &'static str,
    pub rarity: f64,
    /// The health, rounds or damage that it gives.
    pub effect: f64,
}

pub static LOOT: [LootKind; 3] = [
    LootKind { of: ItemKind::MedicalKit, glyph: "+", rarity: 10.0, effect: 40.0 },
    LootKind { of: ItemKind::Ammunition, glyph: "=", rarity: 5.0, effect: FULL_AMMO },
    LootKind { of: ItemKind::Weapon, glyph: "/", rarity: 30.0, effect: 4.0 },
];

pub struct Loot {
    pub id: u64,
    pub kind: &'static LootKind,
    pub position: Point,
}
