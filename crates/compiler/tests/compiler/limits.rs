//! Outsized programs get a result or a refusal, on a stack of 1 MiB.

use crate::annotated::behaviors;
use temperament_compiler::{MemoryFiles, Workspace, syntax::MAX_ERRORS};
use temperament_runtime::limits::MAX_PROGRAM_TOKENS;

/// The codes of the errors that `check` finds.
fn errors_in(files: MemoryFiles) -> Vec<&'static str> {
    let check = move || Workspace::new(&files).check(&behaviors(&files)).diagnostics;
    let found =
        std::thread::Builder::new().stack_size(1 << 20).spawn(check).unwrap().join().unwrap();
    found.iter().filter(|it| it.is_error()).map(|it| it.code).collect()
}

fn errors(text: String) -> Vec<&'static str> {
    errors_in([("main.npc", text)].into_iter().collect())
}

/// One line for each `n` from `last` down to 1, so that each reads one that comes later.
fn lines(last: usize, line: impl Fn(usize, usize) -> String) -> String {
    (1..=last).rev().map(|n| line(n, n - 1) + "\n").collect()
}

const NONE: [&str; 0] = [];

#[test]
fn long_chains_of_names_compile() {
    let constants = lines(3000, |n, m| format!("const c{n} = c{m} + 1"));
    assert_eq!(errors(format!("{constants}const c0 = 0\ninput x: 0..c3000")), NONE);
    let lets = lines(3000, |n, m| format!("let a{n} = a{m} + a{m}"));
    assert_eq!(errors(format!("input a0\narchetype A {{\n{lets}}}")), NONE);
}

#[test]
fn a_long_circle_is_one_error() {
    let constants = lines(3000, |n, m| format!("const c{n} = c{m}"));
    assert_eq!(errors(format!("{constants}const c0 = c3000")), ["circular-definition"]);
}

#[test]
fn a_long_chain_of_imports_compiles() {
    let file = |n: usize| {
        (format!("{n}.npc"), format!("import \"{}.npc\"\nconst c{n} = 1", (n + 1) % 2000))
    };
    assert_eq!(errors_in((0..2000).map(file).collect()), NONE);
}

#[test]
fn the_deepest_expression_compiles() {
    let nested = (0..40).fold("x".to_owned(), |inner, _| {
        format!("(if x > 0 or x < 1 and x + x * {inner} > 0 then 1 else 0)")
    });
    let sum = vec!["x"; 1000].join(" + ");
    assert_eq!(
        errors(format!("input x\narchetype A {{\n let a = {nested}\n let b = {sum}\n}}")),
        NONE
    );
}

#[test]
fn diamonds_of_inheritance_compile_up_to_the_limit() {
    let diamonds = |levels| {
        let level = |n, m| {
            format!(
                "archetype L{n} extends D{m} {{}}\narchetype R{n} extends D{m} {{}}\narchetype D{n} extends L{n}, R{n} {{ tank t{n} }}"
            )
        };
        lines(levels, level) + "archetype D0 {}"
    };
    assert_eq!(errors(diamonds(60)), NONE);
    let chain = |levels| {
        lines(levels, |n, m| format!("archetype A{n} extends A{m} {{ valve t = 1 }}"))
            + "archetype A0 { tank t }"
    };
    assert_eq!(errors(chain(128)), NONE);
    assert_eq!(errors(chain(2000)), ["limit-exceeded"]);
}

#[test]
fn what_doubles_sixty_times_is_shared_or_refused() {
    let same = lines(60, |n, m| format!("fn f{n}(x) = f{m}(x) + f{m}(x)"));
    assert_eq!(
        errors(format!("{same}fn f0(x) = x\ninput x\narchetype A {{ let a = f60(x) }}")),
        NONE
    );
    let groups = lines(60, |n, m| format!("first g{n} {{ g{m}, g{m} }}"));
    assert_eq!(
        errors(format!(
            "action a\narchetype A {{\n{groups}first g0 {{ a }}\ndecide first {{ g60 }}\n}}"
        )),
        NONE
    );
    let events = lines(60, |n, _| format!("event e{n}"));
    let emits = lines(60, |n, m| format!("on e{n} {{ emit e{m}, emit e{m} }}"));
    assert_eq!(errors(format!("{events}event e0\narchetype A {{\n{emits}}}")), ["limit-exceeded"]);
}

#[test]
fn calls_nest_only_to_the_limit() {
    let functions = lines(2000, |n, m| format!("fn f{n}(x) = f{m}(x) + 1")) + "fn f0(x) = x\n";
    assert_eq!(errors(format!("{functions}const c = f100(1)")), NONE);
    assert_eq!(errors(format!("{functions}const c = f2000(1)")), ["limit-exceeded"]);
    assert_eq!(
        errors(format!("{functions}input x\narchetype A {{ let a = f2000(x) }}")),
        ["limit-exceeded"]
    );
}

#[test]
fn thousands_of_unknown_names_are_each_reported() {
    let known = lines(2000, |n, _| format!("input value_{n}"));
    let unknown = lines(2000, |n, _| format!("let a{n} = valeu_{n}"));
    let found = errors(format!("{known}archetype A {{\n{unknown}}}\narchetype B extends A {{}}"));
    assert_eq!(found, ["unknown-name"; 2000]);
}

#[test]
fn a_sheet_full_of_errors_is_cut_short() {
    let source = "event e\narchetype A {\n tank t\n rain from \"a.csv\"\n}".to_owned();
    let sheet = format!("event,t\n{}", "e,x\n".repeat(MAX_ERRORS + 50));
    let found = errors_in([("main.npc", source), ("a.csv", sheet)].into_iter().collect());
    assert_eq!((found.len(), found.last()), (MAX_ERRORS + 1, Some(&"too-many-errors")));
}

#[test]
fn too_many_parameters_are_refused() {
    let parameters: Vec<_> = (0..200).map(|n| format!("p{n}")).collect();
    assert_eq!(errors(format!("fn f({}) = 1", parameters.join(", "))), ["limit-exceeded"]);
}

#[test]
fn heirs_that_each_need_their_own_tables_are_refused_in_time() {
    let tanks: Vec<_> = (0..5000).map(|n| format!("t{n}")).collect();
    let heirs = lines(2000, |n, _| format!("archetype H{n} extends P {{ reroll {n}s }}"));
    let text = format!("archetype P {{ tank {} }}\n{heirs}", tanks.join(", "));
    assert_eq!(errors(text), ["limit-exceeded"]);

    let motives = lines(200, |n, _| format!("motive m{n} {{ term f({n}), do a }}"));
    let heirs = lines(2000, |n, _| format!("archetype H{n} extends P {{ fn f(x) = x + {n} }}"));
    let text = format!("action a\narchetype P {{\nfn f(x) = x\n{motives}\n}}\n{heirs}");
    assert_eq!(errors(text), ["limit-exceeded"]);
}

#[test]
fn a_programs_files_count_together() {
    // Cells are the cheapest tokens to make.
    let sheet = ",".repeat(MAX_PROGRAM_TOKENS / 2);
    let main = "archetype A {\nrain from \"a.csv\"\nrain from \"b.csv\"\n}";
    let files = [("main.npc", main), ("a.csv", &sheet), ("b.csv", &sheet)];
    assert_eq!(errors_in(files.into_iter().collect()), ["limit-exceeded"]);
    assert_eq!(errors("\n".repeat(MAX_PROGRAM_TOKENS)), ["limit-exceeded"]);
}
