//! One HTML file with its style, script and data inside.

use serde::Serialize;
use serde_json::{Value as Json, json};

const STYLE: [&str; 3] =
    [include_str!("web/page.css"), include_str!("web/charts.css"), include_str!("web/why.css")];
/// Modules, each after those that it imports.
const SHARED: [&str; 9] = [
    include_str!("web/data.js"),
    include_str!("web/address.js"),
    include_str!("web/dom.js"),
    include_str!("web/text.js"),
    include_str!("web/colours.js"),
    include_str!("web/scale.js"),
    include_str!("web/plot.js"),
    include_str!("web/frame.js"),
    include_str!("web/why.js"),
];
const AGENT: [&str; 8] = [
    include_str!("web/moments.js"),
    include_str!("web/rows.js"),
    include_str!("web/jobs.js"),
    include_str!("web/timeline.js"),
    include_str!("web/dial.js"),
    include_str!("web/summary.js"),
    include_str!("web/panel.js"),
    include_str!("web/view.js"),
];
const INSPECTOR: [&str; 6] = [
    include_str!("web/inspector/server.js"),
    include_str!("web/inspector/crowd.js"),
    include_str!("web/inspector/controls.js"),
    include_str!("web/inspector/listing.js"),
    include_str!("web/inspector/wish.js"),
    include_str!("web/inspector/inspector.js"),
];
const SWEEP: [&str; 3] =
    [include_str!("web/spots.js"), include_str!("web/map.js"), include_str!("web/sweep.js")];

/// The browser itself sees to it that the page asks the network for nothing.
const POLICY: &str =
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

/// What a page says above its charts.
#[derive(Default, Serialize)]
pub struct Heading {
    pub title: String,
    /// Where the run comes from.
    pub source: String,
    /// Of a test.
    pub passed: Option<bool>,
    pub failure: Option<String>,
    pub remarks: Vec<String>,
}

pub fn run(heading: &Heading, data: &Json) -> String {
    document(heading, data, &[&AGENT[..], &[include_str!("web/run.js")]].concat(), "")
}

/// It has no data, and may ask its own server for it.
pub fn inspector(title: &str) -> String {
    let heading = Heading { title: title.into(), ..Heading::default() };
    let style = include_str!("web/inspector/inspector.css");
    let page = document(&heading, &Json::Null, &[&AGENT[..], &INSPECTOR].concat(), style);
    page.replacen(POLICY, &format!("{POLICY}; connect-src 'self'"), 1)
}

pub fn sweep(heading: &Heading, data: &Json) -> String {
    document(heading, data, &SWEEP, "")
}

/// `page` is the module that draws it.
pub fn figures(heading: &Heading, data: &Json, page: &str) -> String {
    document(
        heading,
        data,
        &[include_str!("web/figures.js"), page],
        include_str!("web/figures.css"),
    )
}

fn document(heading: &Heading, data: &Json, modules: &[&str], own_style: &str) -> String {
    let title = heading.title.replace('&', "&amp;").replace('<', "&lt;");
    let heading = embedded(&json!(heading));
    let (style, data) = (STYLE.concat() + own_style, embedded(data));
    let script: String = SHARED.iter().chain(modules).map(|module| joinable(module)).collect();
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title} · Temperament</title>
<style>
{style}</style>
</head>
<body>
<noscript>This report draws its charts with JavaScript, which is switched off.</noscript>
<script type="application/json" id="heading">{heading}</script>
<script type="application/json" id="data">{data}</script>
<script type="module">
{script}</script>
</body>
</html>
"#
    )
}

/// Without a `<`, nothing in the data can end its element or open a comment.
fn embedded(data: &Json) -> String {
    data.to_string().replace('<', "\\u003c")
}

/// A module without its imports. Joined, the modules share one scope, so their names must differ.
fn joinable(module: &str) -> String {
    let mut is_import = false;
    let is_kept = |line: &&str| {
        let is_dropped = is_import || line.starts_with("import ");
        is_import = is_dropped && !line.ends_with(';');
        !is_dropped
    };
    module.lines().filter(is_kept).flat_map(|line| [line, "\n"]).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use temperament_runtime::text;

    /// `web/test/text.test.js` holds the page's script to the same table.
    #[test]
    fn the_script_words_numbers_as_the_command_does() {
        let table: BTreeMap<String, Vec<(f64, String)>> =
            serde_json::from_str(include_str!("web/test/wording.json")).unwrap();
        let words = [text::brief, text::duration, text::time_of_day];
        for (name, word) in ["figures", "durations", "times"].into_iter().zip(words) {
            table[name].iter().for_each(|(value, expected)| assert_eq!(word(*value), *expected));
        }
    }
}
