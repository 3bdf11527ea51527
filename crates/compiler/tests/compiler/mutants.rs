//! Correct files with one word swapped for another, which mostly still parse.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use std::path::Path;
use temperament_compiler::{MemoryFiles, Options, compile};

const SOURCES: [&str; 3] = [
    include_str!("../../../../tests/cases/beast.npc"),
    include_str!("../../../../tests/cases/bundles.npc"),
    include_str!("../../../../tests/cases/guard.npc"),
];

#[test]
fn the_compiler_explains_every_mistake_before_the_runtime_can_refuse_it() {
    let mut dice = Xoshiro256PlusPlus::seed_from_u64(1);
    let (mut accepted, mut refused) = (0, 0);
    for source in SOURCES {
        let pieces: Vec<&str> =
            source.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let word = |piece: &'static str| piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        let words: Vec<usize> =
            (0..pieces.len()).filter(|&at| !word(pieces[at]).is_empty()).collect();
        for _ in 0..80 {
            let [at, other] = [(); 2].map(|()| words[dice.random_range(0..words.len())]);
            let swapped = pieces[at].replacen(word(pieces[at]), word(pieces[other]), 1);
            let text = pieces[..at].concat() + &swapped + &pieces[at + 1..].concat();
            let files: MemoryFiles = [("main.npc", text.as_str())].into_iter().collect();
            let compilation = compile(
                Path::new("main.npc"),
                &files,
                Options { tests: true, ..Options::default() },
            );
            let errors = &compilation.diagnostics;
            assert!(
                errors.iter().all(|it| it.code != "limit-exceeded" && it.help.is_some()),
                "{errors:?}\n{text}"
            );
            assert_eq!(compilation.program.is_some(), errors.is_empty(), "{text}");
            *if errors.is_empty() { &mut accepted } else { &mut refused } += 1;
        }
    }
    assert!(accepted > 10 && refused > 10, "{accepted} accepted, {refused} refused");
}
