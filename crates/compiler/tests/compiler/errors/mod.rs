//! Every error that follows parsing, with its code, its place and its words.

use temperament_compiler::Severity;

macro_rules! cases {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            let text = include_str!(concat!(stringify!($name), ".npc"));
            crate::annotated::verify(text, Severity::Error);
        }
    )*};
}

cases!(
    names,
    types,
    constants,
    units,
    inheritance,
    motives,
    groups,
    rain,
    sheets,
    reactions,
    tests,
    imports,
    follow_on,
    items,
    sources,
    jobs,
    days,
    variants,
    agents
);
