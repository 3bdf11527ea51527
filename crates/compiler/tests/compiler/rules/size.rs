//! Huge programs neither overflow a small stack nor take exponential time.

use super::{check_program, said};

fn on_a_small_stack(text: String) -> Vec<String> {
    let thread = std::thread::Builder::new().stack_size(1 << 20);
    thread.spawn(move || said(&check_program(&text))).unwrap().join().unwrap()
}

fn wolf(declarations: &str, guard: &str) -> String {
    format!("archetype W {{\n{declarations}motive a {{ when {guard} }}\ndecide first {{ a }}\n}}")
}

#[test]
fn functions_that_each_call_the_last_twice() {
    let functions = |count: usize, other: &str| {
        let lines =
            (1..=count).map(|i| format!("fn f{i}(x) = max(f{0}(x), f{0}({other}))\n", i - 1));
        format!("fn f0(x) = x\n{}", lines.collect::<String>())
    };
    let said = on_a_small_stack(wolf(&functions(12, "x"), "f12(health) > 100"));
    assert!(said[0].starts_with("impossible-guard: `f12(health)` never exceeds 100"), "{said:?}");

    // Too many calls to follow, so nothing is claimed.
    assert_eq!(
        on_a_small_stack(wolf(&functions(13, "x / 2 + reach"), "f13(health) > 100")),
        [""; 0]
    );

    for other in ["x", "x / 2 + reach"] {
        let said = on_a_small_stack(wolf(&functions(60, other), "f60(health) >= 100"));
        assert!(said.iter().all(|it| it.starts_with("limit-exceeded")), "{said:?}");
    }
}

#[test]
fn a_hundred_thousand_chained_lets() {
    let lets: String = (1..=100_000).map(|i| format!("let v{i} = v{} + 1\n", i - 1)).collect();
    let said = on_a_small_stack(wolf(&format!("let v0 = health\n{lets}"), "v100000 > 200000"));
    assert!(said[0].starts_with("impossible-guard: `v100000` never exceeds 100100"), "{said:?}");
}

#[test]
fn long_chains_of_conditions_and_aggregates() {
    let link = |i: usize| match i % 3 {
        0 => format!("let v{i} = if v{0} > 50 and v{0} < 90 then v{0} else 100 - v{0}\n", i - 1),
        1 => format!("let v{i} = min(v{0}, 100 / (1 + v{0}) + v{0})\n", i - 1),
        _ => format!(
            "let v{i} = min(v{0}, max(v{0}, count(x in foes where x.threat > v{0})))\n",
            i - 1
        ),
    };
    let lets: String = (1..=600).map(link).collect();
    let said = on_a_small_stack(wolf(&format!("let v0 = health\n{lets}"), "v600 > 100"));
    assert!(said[0].starts_with("impossible-guard: `v600` never exceeds 100"), "{said:?}");
}
