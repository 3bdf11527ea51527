//! The words that start a line in each kind of block: the one table behind the parser, the help
//! of its errors, and the editor's completion and hover.

use super::ast::{ExprId, MotiveLine, StageLine, TankSetting, WindowSetting};

/// The kind of block that a line is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    File,
    Archetype,
    Motive,
    Stage,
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

pub struct Keyword {
    pub word: &'static str,
    /// A correct line that starts with the word.
    pub example: &'static str,
    pub doc: &'static str,
    /// What help puts after a bare number, if the line needs a unit.
    pub(super) unit: Option<&'static str>,
    pub(super) setting: Option<Setting>,
}

/// Makes a line that is only a keyword and an expression. It needs no rule in the grammar.
#[derive(Clone, Copy)]
pub(super) enum Setting {
    Tank(fn(ExprId) -> TankSetting),
    Window(fn(ExprId) -> WindowSetting),
    Motive(fn(ExprId) -> MotiveLine),
    Stage(fn(ExprId) -> StageLine),
}

pub const fn keyword(word: &'static str, example: &'static str, doc: &'static str) -> Keyword {
    Keyword { word, example, doc, unit: None, setting: None }
}

impl Keyword {
    const fn unit(self, unit: &'static str) -> Keyword {
        Keyword { unit: Some(unit), ..self }
    }

    const fn setting(self, setting: Setting) -> Keyword {
        Keyword { setting: Some(setting), ..self }
    }
}

#[rustfmt::skip]
const FILE: &[Keyword] = &[
    keyword("import", "import \"creatures/wolf.npc\"", "Reads a file, or every `.npc` file in a folder."),
    keyword("const", "const reach = 1.5", "A constant."),
    keyword("enum", "enum Place { home, forge }", "A type with named variants."),
    keyword("input", "input health: 0..100 = 100", "A value that the game sets for each agent."),
    keyword("world", "world alarm: bool", "A value that the game sets for all agents."),
    keyword("sense", "sense enemies { distance: 0.. }", "A list that the game gives each agent."),
    keyword("event", "event bitten, fed", "Something that the game reports to an agent. With `insulted(people)` it may have a source."),
    keyword("action", "action flee, attack(enemies)", "Something that the game carries out."),
    keyword("fn", "fn double(x) = 2 * x", "A function."),
    keyword("curve", "curve wariness { 0: 1, 20: 0 }", "A function through these points."),
    keyword("archetype", "archetype Wolf extends Beast { … }", "A kind of agent."),
    keyword("cast", "cast extends Beast from \"cast.csv\"", "One heir for each row of a sheet, or of a table in braces."),
    keyword("extend", "extend archetype Wolf { … }", "Adds lines to an archetype and its heirs, from any file."),
    keyword("day", "day lasts 20min", "How long the dial takes to go round; `24h` by default."),
    keyword("renamed", "renamed fear to dread", "Carries stored state across a new name, in reloads and older saves."),
    keyword("scene", "scene camp { … }", "Statements that tests share, with `play camp`."),
    keyword("test", "test \"a wolf flees\" { … }", "A script that `temperament test` runs. `over 100 seeds` plays it that many times."),
];

#[rustfmt::skip]
const ARCHETYPE: &[Keyword] = &[
    keyword("trait", "trait bravery: 0..100 = 50", "A value of each agent. A range as its default is rolled at spawn."),
    keyword("tank", "tank fear { leak 2 per s }", "A level that events fill and time drains. With `for p in people`, one for each item."),
    keyword("rain", "rain { | event | fear | … }", "How much each event adds to each tank. `rain from \"rain.csv\"` reads a sheet."),
    keyword("valve", "valve fear = 150%", "Scales the rain that raises a tank."),
    keyword("window", "window night { from 21:00, to 07:00 }", "A value that follows the time of day."),
    keyword("let", "let hurt = 1 - health / 100", "A named expression."),
    keyword("fn", "fn double(x) = 2 * x", "A function that sees the agent's values."),
    keyword("curve", "curve wariness { 0: 1, 20: 0 }", "A function through these points."),
    keyword("motive", "motive attack for e in enemies { … }", "Scores something that the agent could do."),
    keyword("best", "best NAME { flee, attack }", "A group that chooses by score."),
    keyword("ratio", "ratio NAME { attack : flee = 2 : 1 }", "A group that chooses by dice."),
    keyword("first", "first NAME { flee, attack }", "A group that chooses by priority."),
    keyword("decide", "decide best { flee, attack }", "Makes a group an entry that the game can ask."),
    keyword("override", "override motive flee { … }", "Replaces an inherited motive or group."),
    keyword("extend", "extend motive flee { … }", "Adds to an inherited motive or group."),
    keyword("reroll", "reroll 5s", "How often the dice are thrown anew; or `never`.").unit("s"),
    keyword("memory", "memory last_seen: point", "A value of each agent that the file writes."),
    keyword("on", "on bitten { … }", "Reacts to an event, or to a motive's `start`, `finish`, `fail` or `stop`."),
];

#[rustfmt::skip]
const TANK: &[Keyword] = &[
    keyword("range", "range -100..100", "The level's bounds; `0..100` by default."),
    keyword("rest", "rest 20", "The level that it leaks toward; 0 by default.").setting(Setting::Tank(TankSetting::Rest)),
    keyword("start", "start 30", "The level at spawn; `rest` by default.").setting(Setting::Tank(TankSetting::Start)),
    keyword("leak", "leak 2 per s", "Moves toward `rest` at this rate.").unit(" per s")
        .setting(Setting::Tank(TankSetting::Leak)),
    keyword("halflife", "halflife 30s", "Halves its distance from `rest` in this time.").unit("s")
        .setting(Setting::Tank(TankSetting::Halflife)),
    keyword("fill", "fill 4 per h", "A steady inflow.").unit(" per s")
        .setting(Setting::Tank(TankSetting::Fill)),
    keyword("keep", "keep 32", "In a tank for each item: how many that aren't sensed keep their levels; 32 by default.")
        .setting(Setting::Tank(TankSetting::Keep)),
];

#[rustfmt::skip]
const WINDOW: &[Keyword] = &[
    keyword("center", "center 02:00", "Its middle, with `span` in place of `from` and `to`.").setting(Setting::Window(WindowSetting::Center)),
    keyword("span", "span 10h", "Its length, ramps included.").setting(Setting::Window(WindowSetting::Span)),
    keyword("from", "from 21:00", "When it opens.").setting(Setting::Window(WindowSetting::From)),
    keyword("to", "to 07:00", "When it closes.").setting(Setting::Window(WindowSetting::To)),
    keyword("ramp", "ramp 1h", "How long it takes to rise and to fall; `0s` by default.").setting(Setting::Window(WindowSetting::Ramp)),
    keyword("peak", "peak 1.5", "Its value inside; 1 by default.").setting(Setting::Window(WindowSetting::Peak)),
    keyword("base", "base 0.2", "Its value outside; 0 by default.").setting(Setting::Window(WindowSetting::Base)),
];

#[rustfmt::skip]
const MOTIVE: &[Keyword] = &[
    keyword("let", "let hurt = 1 - health / 100", "A name for the lines below."),
    keyword("when", "when fear > 50", "A guard: the candidate is available only if it holds.")
        .setting(Setting::Motive(MotiveLine::When)),
    keyword("weights", "weights { fatigue: 1, boredom: 0.2 }", "One term for each value, times its weight."),
    keyword("term", "term closeness = 1 / (1 + e.distance)", "Adds to the score."),
    keyword("factor", "factor night", "Multiplies the score."),
    keyword("combine", "combine mean", "Takes the factors' geometric mean in place of their product."),
    keyword("do", "do attack(e)", "The action or group; by default the action of the motive's name."),
    keyword("hold", "hold 5s or until fear < 10", "Keeps this choice without deciding again.").unit("s"),
    keyword("limit", "limit 20s", "Finishes the choice once it has lasted this long.").unit("s")
        .setting(Setting::Motive(MotiveLine::Limit)),
    keyword("cooldown", "cooldown 10s", "Unavailable for this long after it stops being current. With `for each p`, only for that target.").unit("s"),
    keyword("retry", "retry 3s", "Unavailable for this long after it fails; `1s` by default. With `for each p`, all that have that target.").unit("s"),
    keyword("drain", "drain fatigue by 12 per h", "Lowers a tank while the motive is current."),
    keyword("fill", "fill fatigue by 3 per h", "Raises a tank while the motive is current."),
    keyword("assume", "assume position = s.position", "What the later steps of a sequence see."),
    keyword("remember", "remember last_seen = p.position", "Writes a memory whenever this candidate is chosen or kept."),
    keyword("claim", "claim f as melee up to 2", "Available only while fewer than this many others have the claim; 1 by default."),
    keyword("stage", "stage walk(b) { timeout 30s }", "One of the actions that a job carries out in turn, in place of `do`."),
    keyword("resume", "resume 1h", "An interrupted job goes on where it was, if it is chosen again within this time.").unit("s")
        .setting(Setting::Motive(MotiveLine::Resume)),
];

#[rustfmt::skip]
const STAGE: &[Keyword] = &[
    keyword("when", "when not carrying", "The stage is passed over unless this holds when its turn comes.")
        .setting(Setting::Stage(StageLine::When)),
    keyword("until", "until fatigue < 5", "The stage is done when this holds.").setting(Setting::Stage(StageLine::Until)),
    keyword("lasts", "lasts 20min", "The stage is done after this long.").unit("s").setting(Setting::Stage(StageLine::Lasts)),
    keyword("timeout", "timeout 30s", "The job fails if the stage isn't done after this long.").unit("s")
        .setting(Setting::Stage(StageLine::Timeout)),
    keyword("drain", "drain fatigue by 12 per h", "Lowers a tank while the stage goes on."),
    keyword("fill", "fill fatigue by 3 per h", "Raises a tank while the stage goes on."),
    keyword("claim", "claim s", "A claim that the job has from its start until this stage is done."),
    keyword("set", "set loaded = true", "Writes a value when the stage is done."),
    keyword("emit", "emit served to p", "Sends an event when the stage is done."),
    keyword("always", "always", "The stage is done again when the job resumes, as a walk must be."),
];

/// The first four belong to every group.
#[rustfmt::skip]
const GROUP: &[Keyword] = &[
    keyword("inertia", "inertia 20%", "Adds this share to the current candidate's score."),
    keyword("margin", "margin 0.05", "Adds this amount to the current candidate's score."),
    keyword("floor", "floor 10", "A score must be above this; or `none`."),
    keyword("fallback", "fallback wander", "Tried when the group would otherwise choose nothing."),
    keyword("difficulty", "difficulty 0.8", "1 picks the best candidate, and 0 any of them."),
    keyword("top", "top 3", "Picks among this many of the best."),
    keyword("pick", "pick weighted", "Picks in proportion to the scores."),
];

#[rustfmt::skip]
const REACTION: &[Keyword] = &[
    keyword("set", "set phase = calm", "Writes a memory, tank or trait, or an item's level."),
    keyword("emit", "emit alarmed 50", "Sends the agent an event. `by p` gives its source, and `to p` tells another agent."),
    keyword("when", "when p != nothing", "Skips the rest of this block unless it holds."),
];

#[rustfmt::skip]
const TEST: &[Keyword] = &[
    keyword("seed", "seed 7", "The world's seed, before the first `spawn`."),
    keyword("spawn", "spawn Wolf", "Adds an agent, which the lines below act on. `spawn 12 Wolf as pack` adds and names several."),
    keyword("with", "with ann, folk { … }", "Runs its lines for each of these agents. Without braces, the lines below act on this one."),
    keyword("despawn", "despawn bob", "Removes a named agent."),
    keyword("play", "play camp", "Runs a scene's statements, as if they were written here."),
    keyword("on", "on doing walk(b) after 10min { … }", "Stands in for the game: `run` plays this once an action has lasted that long."),
    keyword("set", "set health = 30", "Writes a value, or `time` or `day`."),
    keyword("see", "see enemies { | distance | … }", "Replaces a sense's items."),
    keyword("emit", "emit bitten 35", "Sends the agent an event. `by 7` gives its source, and `to bob` tells another agent."),
    keyword("wait", "wait 10s", "Advances the world in one step, without deciding.").unit("s"),
    keyword("decide", "decide in speech", "Makes one decision."),
    keyword("finish", "finish attack after 2s", "Finishes the current choice; with `after`, has `run` do so."),
    keyword("fail", "fail in speech", "Fails the current choice."),
    keyword("run", "run 8h every 1min until doing(sleep)", "Decides and advances, over and over."),
    keyword("repeat", "repeat 100 { decide, finish }", "Runs its lines this many times."),
    keyword("expect", "expect fear == 70", "Fails the test unless a condition holds, or the choice is this one. `in 90% of cases` and `on average` judge all its runs together."),
];

/// What `first` and `ratio` take of a group's keywords.
pub const OF_EVERY_GROUP: &[Keyword] = GROUP.split_at(4).0;

impl Place {
    pub fn keywords(self) -> &'static [Keyword] {
        match self {
            Place::File => FILE,
            Place::Archetype => ARCHETYPE,
            Place::Motive => MOTIVE,
            Place::Stage => STAGE,
            Place::Tank => TANK,
            Place::Window => WINDOW,
            Place::Group => GROUP,
            Place::Test => TEST,
            Place::Reaction => REACTION,
            Place::Function => &MOTIVE[..1],
            Place::Sense | Place::Enum | Place::Curve | Place::Weights | Place::Table => &[],
        }
    }

    pub fn keyword(self, word: &str) -> Option<&'static Keyword> {
        self.keywords().iter().find(|keyword| keyword.word == word)
    }

    pub fn has(self, word: &str) -> bool {
        self.keyword(word).is_some()
    }

    /// A correct line like the one that starts with `word`.
    pub(super) fn example(self, word: &str) -> &'static str {
        self.keyword(word).map_or_else(|| self.plain_example(), |keyword| keyword.example)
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
            _ => self.keywords()[0].example,
        }
    }

    /// Whether every line starts with a keyword.
    pub(super) fn needs_keyword(self) -> bool {
        !matches!(self, Place::Group | Place::Function) && !self.keywords().is_empty()
    }

    pub(super) fn describe(self) -> &'static str {
        match self {
            Place::File => "at the top level of a file",
            Place::Archetype => "in an archetype",
            Place::Motive => "in a motive",
            Place::Stage => "in a stage",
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
    pub(super) fn home_of(word: &str) -> Option<Place> {
        use Place::*;
        let places = [File, Archetype, Motive, Tank, Window, Group, Reaction, Test, Stage];
        // At the top level it only starts a patch.
        if word == "extend" {
            return Some(Archetype);
        }
        places.into_iter().find(|place| place.has(word))
    }

    /// The keyword that `word` is a slip for, or another language's name for.
    pub(super) fn nearest_keyword(self, word: &str) -> Option<&'static str> {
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
            self.keywords().iter().map(|it| (strsim::osa_distance(word, it.word), it.word));
        let (distance, keyword) = distances.min()?;
        let length = word.chars().count();
        (distance <= keyword.len().max(length).div_ceil(4) && distance < length).then_some(keyword)
    }
}
