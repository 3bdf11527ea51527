//! The words that start a line in each kind of block, with an example of each for help texts.

/// The kind of block that a line is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    File,
    Archetype,
    Motive,
    Tank,
    Window,
    Group,
    Test,
    Reaction,
    Function,
    Sense,
    Enum,
    Curve,
    Weights,
    Table,
}

pub(super) fn is_keyword(place: Place, word: &str) -> bool {
    place.keywords().any(|keyword| keyword == word)
}

impl Place {
    /// A line for each keyword, or for a block without keywords, one line.
    fn examples(self) -> &'static [&'static str] {
        const FN: &str = "fn double(x) = 2 * x";
        const CURVE: &str = "curve wariness { 0: 1, 20: 0 }";
        const LET: &str = "let hurt = 1 - health / 100";
        match self {
            Place::File => &[
                "import \"creatures/wolf.npc\"",
                "const reach = 1.5",
                "enum Place { home, forge }",
                "input health: 0..100 = 100",
                "world alarm: bool",
                "sense enemies { distance: 0.. }",
                "event bitten, fed",
                "action flee, attack(enemies)",
                FN,
                CURVE,
                "archetype Wolf extends Beast { … }",
                "test \"a wolf flees\" { … }",
            ],
            Place::Archetype => &[
                "trait bravery: 0..100 = 50",
                "tank fear { leak 2 per s }",
                "rain { | event | fear | … }",
                "valve fear = 150%",
                "window night { from 21:00, to 07:00 }",
                LET,
                FN,
                CURVE,
                "motive attack for e in enemies { … }",
                "best NAME { flee, attack }",
                "ratio NAME { attack : flee = 2 : 1 }",
                "first NAME { flee, attack }",
                "decide best { flee, attack }",
                "override motive flee { … }",
                "extend motive flee { … }",
                "reroll 5s",
                "memory last_seen: point",
                "on bitten { … }",
            ],
            Place::Motive => &[
                LET,
                "when fear > 50",
                "weights { fatigue: 1, boredom: 0.2 }",
                "term closeness = 1 / (1 + e.distance)",
                "factor night",
                "combine mean",
                "do attack(e)",
                "hold 5s or until fear < 10",
                "limit 20s",
                "cooldown 10s",
                "retry 3s",
                "drain fatigue by 12 per h",
                "fill fatigue by 3 per h",
                "assume position = s.position",
                "remember last_seen = p.position",
            ],
            Place::Tank => &[
                "range -100..100",
                "rest 20",
                "start 30",
                "leak 2 per s",
                "halflife 30s",
                "fill 4 per h",
            ],
            Place::Window => &[
                "center 02:00",
                "span 10h",
                "from 21:00",
                "to 07:00",
                "ramp 1h",
                "peak 1.5",
                "base 0.2",
            ],
            Place::Group => &[
                "inertia 20%",
                "margin 0.05",
                "floor 10",
                "fallback wander",
                "difficulty 0.8",
                "top 3",
                "pick weighted",
            ],
            Place::Test => &[
                "seed 7",
                "spawn Wolf",
                "set health = 30",
                "see enemies { | distance | … }",
                "emit bitten 35",
                "wait 10s",
                "decide in speech",
                "finish attack after 2s",
                "fail in speech",
                "run 8h every 1min until doing(sleep)",
                "repeat 100 { decide, finish }",
                "expect fear == 70",
            ],
            Place::Reaction => &["set phase = calm", "emit alarmed 50"],
            Place::Function => &[LET],
            Place::Sense | Place::Enum | Place::Curve | Place::Weights | Place::Table => &[],
        }
    }

    pub fn keywords(self) -> impl Iterator<Item = &'static str> {
        self.examples().iter().filter_map(|example| example.split(' ').next())
    }

    /// A correct line like the one that starts with `word`.
    pub fn example(self, word: &str) -> &'static str {
        let of_keyword = self.keywords().position(|keyword| keyword == word);
        of_keyword.map_or_else(|| self.plain_example(), |index| self.examples()[index])
    }

    fn plain_example(self) -> &'static str {
        match self {
            Place::Group => "{ flee, move then attack, fallback wander }",
            Place::Function => "{ let y = x * x, y + 1 }",
            Place::Sense => "{ distance: 0.., is_player: bool }",
            Place::Enum => "{ home, forge }",
            Place::Curve => "{ 0: 1, 5: 0.8, 20: 0 }",
            Place::Weights => "{ fatigue: 1, boredom: 0.2 }",
            Place::Table => "| bitten | 70% | -10% |",
            _ => self.examples()[0],
        }
    }

    /// Whether every line starts with a keyword.
    pub fn needs_keyword(self) -> bool {
        !matches!(self, Place::Group | Place::Function) && !self.examples().is_empty()
    }

    pub fn describe(self) -> &'static str {
        match self {
            Place::File => "at the top level of a file",
            Place::Archetype => "in an archetype",
            Place::Motive => "in a motive",
            Place::Tank => "in a tank",
            Place::Window => "in a window",
            Place::Group => "in a group",
            Place::Test => "in a test",
            Place::Reaction => "in an `on` block",
            Place::Function => "in a function",
            Place::Sense => "in a sense",
            Place::Enum => "in an enum",
            Place::Curve => "in a curve",
            Place::Weights => "in `weights`",
            Place::Table => "in a table",
        }
    }

    /// The block in which `word` is a keyword.
    pub fn home_of(word: &str) -> Option<Place> {
        use Place::*;
        let places = [File, Archetype, Motive, Tank, Window, Group, Reaction, Test];
        places.into_iter().find(|place| is_keyword(*place, word))
    }

    /// The keyword that `word` is a slip for, or another language's name for.
    pub fn nearest_keyword(self, word: &str) -> Option<&'static str> {
        if word.len() > 20 {
            return None;
        }
        let word = word.to_lowercase();
        let word = match word.as_str() {
            "function" | "func" | "def" => "fn",
            "class" | "struct" => "archetype",
            "include" | "use" | "using" | "require" => "import",
            "var" | "let" if self == Place::File => "const",
            "var" => "let",
            "if" => "when",
            "assert" => "expect",
            "decay" => "leak",
            other => other,
        };
        let distances =
            self.keywords().map(|keyword| (strsim::osa_distance(word, keyword), keyword));
        let (distance, keyword) = distances.min()?;
        (distance <= keyword.len().max(word.len()).div_ceil(4) && distance < word.len())
            .then_some(keyword)
    }
}
