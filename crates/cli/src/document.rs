//! A report that reads well in a terminal and, as Markdown, in a pull request.

use anstyle::Style;
use temperament_runtime::text::harmless;
use unicode_width::UnicodeWidthStr;

use crate::output::{BOLD, DIM, Out, PLAIN};

/// Text between backticks is code. Everything else is taken literally, whoever wrote it.
pub enum Block {
    Heading(String),
    Paragraph(Style, String),
    List(Vec<String>),
    /// The first row is the header. The first `left` columns are aligned left, the rest right.
    Table {
        left: usize,
        rows: Vec<Vec<String>>,
    },
    /// A caption, and lines to show as they are.
    Listing(String, String),
}

pub fn print(out: &mut Out, blocks: &[Block]) {
    for (index, block) in blocks.iter().enumerate() {
        if index > 0 && !matches!(block, Block::List(_)) {
            out.end_line();
        }
        match block {
            Block::Heading(text) => _ = out.line(BOLD, text),
            Block::Paragraph(style, text) => _ = out.line(*style, text),
            Block::List(items) => items.iter().for_each(|item| _ = out.raw("  ").line(PLAIN, item)),
            Block::Table { left, rows } => {
                for (index, row) in padded(*left, rows).iter().enumerate() {
                    let style = if index == 0 { DIM } else { PLAIN };
                    out.raw("  ").line(style, row.join("  ").trim_end());
                }
            }
            Block::Listing(caption, text) => _ = out.line(BOLD, caption).block(2, PLAIN, text),
        }
    }
}

pub fn print_markdown(out: &mut Out, blocks: &[Block]) {
    for (index, block) in blocks.iter().enumerate() {
        if index > 0 {
            out.end_line();
        }
        match block {
            Block::Heading(text) => _ = out.raw("### ").raw(escaped(text)).end_line(),
            Block::Paragraph(_, text) => _ = out.raw(escaped(text)).end_line(),
            Block::List(items) => {
                items.iter().for_each(|item| _ = out.raw("- ").raw(escaped(item)).end_line());
            }
            Block::Table { left, rows } => {
                let cells = |row: &Vec<String>| row.iter().map(|cell| escaped(cell)).collect();
                let mut rows: Vec<Vec<String>> = rows.iter().map(cells).collect();
                let rule = |column| if column < *left { ":--".into() } else { "--:".into() };
                rows.insert(1, (0..rows[0].len()).map(rule).collect());
                for row in padded(*left, &rows) {
                    out.raw(format_args!("| {} |\n", row.join(" | ")));
                }
            }
            Block::Listing(caption, text) => {
                let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
                let fence = "`".repeat(longest.max(2) + 1);
                out.raw(format_args!("{}\n\n{fence}text\n", escaped(caption)));
                text.lines().for_each(|line| _ = out.raw(harmless(line)).end_line());
                out.raw(fence).end_line();
            }
        }
    }
}

fn padded(left: usize, rows: &[Vec<String>]) -> Vec<Vec<String>> {
    let width =
        |column| rows.iter().filter_map(|row| row.get(column)).map(|it: &String| it.width()).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let pad = |(column, cell): (usize, &String)| {
        let padding = " ".repeat(widths[column] - cell.width());
        if column < left { format!("{cell}{padding}") } else { format!("{padding}{cell}") }
    };
    rows.iter().map(|row| row.iter().enumerate().map(pad).collect()).collect()
}

fn escaped(text: &str) -> String {
    let text = harmless(text);
    let mut escaped = String::new();
    let parts: Vec<&str> = text.split('`').collect();
    for (index, part) in parts.iter().enumerate() {
        let is_code = index % 2 == 1 && index + 1 < parts.len() && !part.is_empty();
        if is_code {
            // Two spans that touched would read as one with a double backtick.
            escaped += if escaped.ends_with('`') { " `" } else { "`" };
            escaped = escaped + part + "`";
            continue;
        }
        for character in part.chars() {
            escaped.extend("\\*_[]<>&|~#$".contains(character).then_some('\\'));
            escaped.push(character);
        }
    }
    escaped
}
