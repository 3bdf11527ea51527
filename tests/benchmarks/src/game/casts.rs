//! Who lives in each game, and what happens to them. Times are the game's seconds.

use crate::race::FRAME;

pub struct Cast {
    pub name: &'static str,
    pub key: &'static str,
    /// The most that an agent may cost, in citizens of the crowd.
    pub target: f64,
    pub archetypes: &'static [&'static str],
    pub entries: &'static [&'static str],
    /// The length of a frame.
    pub step: f64,
    /// Set once for each agent, at random between two ends.
    pub scattered: &'static [(&'static str, f64, f64)],
    pub inputs: &'static [(&'static str, Drift)],
    pub senses: &'static [Sense],
    /// Each event, the mean time between two of them, and its amount.
    pub events: &'static [(&'static str, f64, f64)],
    /// Each entry's index, an action that the game ends, and the share of those that fail.
    pub deeds: &'static [(usize, &'static str, f64)],
    /// The mean time that such an action takes.
    pub deed_time: f64,
}

pub struct Sense {
    pub name: &'static str,
    pub fields: &'static [(&'static str, Drift)],
    /// How many things can come into view.
    pub most: usize,
    /// The share of the time that each is in view, and the mean time between its visits.
    pub share: f64,
    pub period: f64,
    pub on_entering: Option<&'static str>,
}

/// How a value moves. Each goes to and fro at a pace of its own.
#[derive(Clone, Copy)]
pub enum Drift {
    Number(f64, f64),
    /// True for this share of the time.
    Bool(f64),
    Point,
    /// Each item is one of these for good.
    Kind(&'static [&'static str]),
    /// The place that the agent's action names, after a walk by way of this one.
    Place(&'static str),
}

const MINUTE: f64 = 60.0;
const HOUR: f64 = 3600.0;

pub const VILLAGE: Cast = Cast {
    name: "village",
    key: "village_vs_crowd",
    target: 1.5,
    archetypes: &["Smith", "EarlyBird", "Reveller", "Stoker"],
    entries: &["main"],
    step: 30.0,
    scattered: &[
        ("fatigue", 20.0, 70.0),
        ("duty", 20.0, 60.0),
        ("hunger", 0.0, 50.0),
        ("thirst", 0.0, 50.0),
        ("boredom", 0.0, 50.0),
    ],
    inputs: &[("place", Drift::Place("road"))],
    senses: &[],
    events: &[],
    deeds: &[(0, "potter", 0.0), (0, "gossip", 0.1)],
    deed_time: HOUR,
};

pub const WALK: f64 = 10.0 * MINUTE;

pub const GUARD: Cast = Cast {
    name: "guard",
    key: "guard_vs_crowd",
    target: 2.5,
    archetypes: &["Guard"],
    entries: &["main", "speech"],
    step: FRAME,
    scattered: &[],
    inputs: &[("noise_position", Drift::Point)],
    senses: &[Sense {
        name: "enemies",
        fields: &[("position", Drift::Point), ("visibility", Drift::Number(0.05, 0.95))],
        most: 3,
        share: 0.1,
        period: 2.0 * MINUTE,
        on_entering: None,
    }],
    events: &[("heard_noise", MINUTE, 100.0)],
    deeds: &[(0, "go", 0.1), (0, "patrol", 0.0), (1, "say", 0.0)],
    deed_time: 4.0,
};

pub const MOODS: Cast = Cast {
    name: "moods",
    key: "moods_vs_crowd",
    target: 2.5,
    archetypes: &["Soldier", "Cautious", "Reckless"],
    entries: &["main"],
    step: FRAME,
    scattered: &[],
    inputs: &[],
    senses: &[Sense {
        name: "enemies",
        fields: &[("distance", Drift::Number(1.0, 40.0))],
        most: 4,
        share: 0.4,
        period: 30.0,
        on_entering: None,
    }],
    events: &[
        ("rocket_hit", 40.0, 30.0),
        ("fell_off_cliff", 5.0 * MINUTE, 40.0),
        ("seen_weak_target", 40.0, 30.0),
        ("seen_strong_target", 2.0 * MINUTE, 20.0),
        ("found_medical_kit", MINUTE, 100.0),
        ("seen_friendly_npc", MINUTE, 30.0),
    ],
    deeds: &[(0, "patrol", 0.0), (0, "restock", 0.0), (0, "hunt", 0.1), (0, "attack", 0.1)],
    deed_time: 4.0,
};

/// The inputs and fields are those that `cargo run --bin arena` gives.
pub const ARENA: Cast = Cast {
    name: "arena",
    key: "arena_vs_crowd",
    target: 10.0,
    archetypes: &["PackWolf", "GraveZombie", "CautiousSoldier", "RecklessSoldier"],
    entries: &["main"],
    step: FRAME,
    scattered: &[
        ("max_health", 100.0, 110.0),
        ("damage", 8.0, 15.0),
        ("attack_speed", 0.7, 1.5),
        ("sight", 10.0, 12.0),
    ],
    inputs: &[
        ("health", Drift::Number(20.0, 100.0)),
        ("equipment", Drift::Number(0.0, 10.0)),
        ("ammo", Drift::Number(-2.0, 8.0)),
        ("at_home", Drift::Bool(0.4)),
    ],
    senses: &[
        Sense {
            name: "enemies",
            fields: &[
                ("distance", Drift::Number(1.0, 11.0)),
                ("health", Drift::Number(20.0, 110.0)),
                ("damage", Drift::Number(8.0, 15.0)),
                ("attack_speed", Drift::Number(0.7, 1.5)),
                ("equipment", Drift::Number(0.0, 10.0)),
                ("in_my_territory", Drift::Bool(0.3)),
                ("is_player", Drift::Bool(0.1)),
            ],
            most: 6,
            share: 0.3,
            period: 30.0,
            on_entering: Some("spotted"),
        },
        Sense {
            name: "allies",
            fields: &[
                ("distance", Drift::Number(1.0, 22.0)),
                ("health", Drift::Number(20.0, 100.0)),
                ("max_health", Drift::Number(100.0, 110.0)),
            ],
            most: 3,
            share: 0.7,
            period: MINUTE,
            on_entering: None,
        },
        Sense {
            name: "items",
            fields: &[
                ("distance", Drift::Number(1.0, 11.0)),
                ("kind", Drift::Kind(&["treasure", "weapon", "medical_kit", "ammunition"])),
                ("rarity", Drift::Number(0.0, 10.0)),
                ("effects", Drift::Number(0.0, 10.0)),
            ],
            most: 3,
            share: 0.3,
            period: 30.0,
            on_entering: None,
        },
        Sense {
            name: "exits",
            fields: &[("distance", Drift::Number(0.0, 30.0))],
            most: 1,
            share: 1.0,
            period: 1000.0 * HOUR,
            on_entering: None,
        },
    ],
    events: &[("wounded", 15.0, 15.0), ("found_medical_kit", MINUTE, 100.0)],
    deeds: &[(0, "patrol", 0.0), (0, "wander", 0.0), (0, "hunt", 0.0), (0, "loot", 0.1)],
    deed_time: 4.0,
};
