//! The runtime's imports run one way.

use std::path::Path;

/// A module may use those before it, and those on its own line.
const LAYERS: [&[&str]; 15] = [
    &["clone", "dice", "math", "handle", "value", "text"],
    &["error", "format", "ir", "time", "limits", "packing"],
    &["layout"],
    &["named", "ties"],
    &["graph"],
    &["tape"],
    &["page"],
    &["plan"],
    &["eval"],
    &["decision"],
    &["agent"],
    &["decide", "program"],
    &["changes", "explanation", "inspect"],
    &["stored"],
    &["world", "lib"],
];

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

fn check(path: &Path, module: &str) {
    if path.is_dir() {
        return path.read_dir().unwrap().for_each(|entry| check(&entry.unwrap().path(), module));
    }
    let own = layer(module).unwrap_or_else(|| panic!("give `{module}` a layer"));
    let text = std::fs::read_to_string(path).unwrap();
    for line in text.lines().filter(|line| !line.trim_start().starts_with("//")) {
        for rest in line.split("crate::").skip(1) {
            let mut names = rest.split(|c: char| !c.is_alphanumeric() && c != '_');
            let used = if rest.starts_with('{') {
                names.filter_map(layer).max()
            } else {
                names.next().and_then(layer)
            };
            assert!(used <= Some(own), "{} reaches upward: {line}", path.display());
        }
    }
}

#[test]
fn no_module_uses_one_above_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/runtime/src");
    for path in source.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        check(&path, path.file_stem().unwrap().to_str().unwrap());
    }
}
