//! Makes a doctest of each Rust sample in README.md and docs/, so that no page can be forgotten.

#[path = "src/pages.rs"]
mod pages;

use std::path::{Path, PathBuf};

fn main() {
    println!("cargo::rerun-if-changed=../README.md");
    println!("cargo::rerun-if-changed=../docs");
    let mut modules = String::new();
    for page in pages::all() {
        let name = page.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        // A sample marked `crate=NAME` needs that crate's dependencies, and is tested there.
        let is_ours = |it: &pages::Sample| it.language == "rust" && it.mark("crate").is_none();
        for sample in pages::samples(&page).into_iter().filter(is_ours) {
            let (doctest, line) = (doctest(&page, &sample), sample.line);
            modules +=
                &format!("#[doc = {doctest:?}]\nmod {}_line_{line} {{}}\n", name.to_lowercase());
        }
    }
    let out = PathBuf::from(std::env::var_os("OUT_DIR").unwrap());
    std::fs::write(out.join("samples.rs"), modules).unwrap();
}

fn doctest(page: &Path, sample: &pages::Sample) -> String {
    let pages::Sample { line, marks, text, .. } = sample;
    assert!(!marks.contains(&"ignore".into()), "{}:{line} is never compiled", page.display());
    let header = "fn sample() -> Result<(), Box<dyn std::error::Error>>";
    let function = if text.contains("fn main(") {
        text.replace("fn main(", "fn sample(")
    } else if text.lines().last().is_some_and(|last| last.contains("Ok::<")) {
        format!("{header} {{\n{text}}}")
    } else {
        format!("{header} {{\n{text};\nOk(())\n}}")
    };
    format!(
        "````rust {}\n{function}\nfn main() {{\n\
         temperament_tests::run_sample({page:?}, {line}, sample);\n}}\n````",
        marks.join(" ")
    )
}
