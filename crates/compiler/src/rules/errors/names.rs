//! Errors in what names stand for, and in inheritance.

use crate::diagnostic::Severity;
use crate::rules::catalogue::Entry;
use crate::rules::catalogue::Example::Text;

pub const UNKNOWN_NAME: Entry = Entry {
    code: "unknown-name",
    severity: Severity::Error,
    summary: "A name isn't declared.",
    reason: "\
Names are case-sensitive. The help gives the nearest one, or the way to declare it.",
    bad: Text(
        "
input health: 0..100
action flee

archetype Wolf {
  motive flee { when helth < 30 }
  decide first { flee }
}",
    ),
    good: Text(
        "
input health: 0..100
action flee

archetype Wolf {
  motive flee { when health < 30 }
  decide first { flee }
}",
    ),
};

pub const AMBIGUOUS_NAME: Entry = Entry {
    code: "ambiguous-name",
    severity: Severity::Error,
    summary: "A name could stand for more than one thing.",
    reason: "\
Write a variant with its enum when two enums have it. In a table, write a name
exactly when two differ only in case.",
    bad: Text(
        "
enum Place { home, forge }
enum Errand { home, shop }
const start = home",
    ),
    good: Text(
        "
enum Place { home, forge }
enum Errand { home, shop }
const start = Place.home",
    ),
};

pub const DUPLICATE_NAME: Entry = Entry {
    code: "duplicate-name",
    severity: Severity::Error,
    summary: "A name is declared twice.",
    reason: "\
A program's files share one set of names. Only an identical `input`, `world`,
`event` or `action` may be repeated, in another file.",
    bad: Text(
        "const reach = 1.5
const reach = 2",
    ),
    good: Text(
        "const reach = 1.5
const long_reach = 2",
    ),
};

pub const SHADOWED_NAME: Entry = Entry {
    code: "shadowed-name",
    severity: Severity::Error,
    summary: "A declaration takes the name of a value that is already in sight.",
    reason: "\
Only a parameter or a `for` variable may hide another value.",
    bad: Text(
        "
input health: 0..100

archetype Wolf {
  trait health: 0..100 = 50
}",
    ),
    good: Text(
        "
input health: 0..100

archetype Wolf {
  trait toughness: 0..100 = 50
}",
    ),
};

pub const WRONG_KIND: Entry = Entry {
    code: "wrong-kind",
    severity: Severity::Error,
    summary: "A name stands for another kind of thing than is needed there.",
    reason: "\
For example, only a tank has a valve, and only a memory can be remembered.",
    bad: Text(
        "
archetype Wolf {
  trait fear: 0..100
  valve fear = 50%
}",
    ),
    good: Text(
        "
archetype Wolf {
  tank fear
  valve fear = 50%
}",
    ),
};

pub const OUT_OF_SCOPE: Entry = Entry {
    code: "out-of-scope",
    severity: Severity::Error,
    summary: "A name exists, but can't be used there.",
    reason: "\
A `let` in a motive is for the lines below it. A tank's `rest` doesn't see its
`for` variable, and top-level functions see nothing of an archetype.",
    bad: Text(
        "
input health: 0..100
action flee

archetype Wolf {
  motive flee { when hurt > 70, let hurt = 100 - health }
  decide first { flee }
}",
    ),
    good: Text(
        "
input health: 0..100
action flee

archetype Wolf {
  motive flee { let hurt = 100 - health, when hurt > 70 }
  decide first { flee }
}",
    ),
};

pub const CIRCULAR_DEFINITION: Entry = Entry {
    code: "circular-definition",
    severity: Severity::Error,
    summary: "Something is defined in terms of itself.",
    reason: "\
Constants, `let`s, functions, archetypes, groups, scenes and emitted events may not form a
circle. The message shows it.",
    bad: Text(
        "const near = far / 2
const far = near * 2",
    ),
    good: Text(
        "const near = far / 2
const far = 20",
    ),
};

pub const NEEDS_OVERRIDE: Entry = Entry {
    code: "needs-override",
    severity: Severity::Error,
    summary: "An inherited motive or group is declared again without saying how.",
    reason: "\
`override` replaces it whole, and `extend` adds to it.",
    bad: Text(
        "
input health: 0..100
action flee

archetype Wolf {
  motive flee { when health < 30 }
  decide first { flee }
}

archetype Cub extends Wolf {
  motive flee { when health < 60 }
}",
    ),
    good: Text(
        "
input health: 0..100
action flee

archetype Wolf {
  motive flee { when health < 30 }
  decide first { flee }
}

archetype Cub extends Wolf {
  override motive flee { when health < 60 }
}",
    ),
};

pub const NOTHING_INHERITED: Entry = Entry {
    code: "nothing-inherited",
    severity: Severity::Error,
    summary: "`override` or `extend` names something that no ancestor has.",
    reason: "\
Check the name and the list of parents, or remove the word.",
    bad: Text(
        "
action flee

archetype Wolf {
  override motive flee { hold 5s }
  decide first { flee }
}",
    ),
    good: Text(
        "
action flee

archetype Wolf {
  motive flee { hold 5s }
  decide first { flee }
}",
    ),
};

pub const BAD_EXTENSION: Entry = Entry {
    code: "bad-extension",
    severity: Severity::Error,
    summary: "An inherited motive or group can't be changed in that way.",
    reason: "\
`extend` keeps a motive's `for` variables and a group's kind, and can't change a job's
stages. For more than that, use `override`.",
    bad: Text(
        "
action attack, wander, howl

archetype Wolf {
  decide ratio { attack : wander : howl = 2 : 1 : 1 }
}

archetype Cub extends Wolf {
  extend best main { howl }
}",
    ),
    good: Text(
        "
action attack, wander, howl

archetype Wolf {
  decide ratio { attack : wander : howl = 2 : 1 : 1 }
}

archetype Cub extends Wolf {
  override best main { howl }
}",
    ),
};
