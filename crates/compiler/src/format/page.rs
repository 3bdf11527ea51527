//! Writes lines out, with tables and trailing comments in columns.

use std::iter::repeat_n;
use unicode_width::UnicodeWidthStr;

const INDENT: usize = 2;
/// A cell or line wider than this sticks out, and does not push its neighbours along.
const WIDEST_CELL: usize = 60;
const WIDEST_LINE: usize = 100;

pub(super) struct Line<'a> {
    pub after_blank: bool,
    pub indent: usize,
    pub content: Content,
    pub comment: Option<&'a str>,
}

#[derive(PartialEq)]
pub(super) enum Content {
    /// The line is only its comment.
    Empty,
    Code(String),
    Row(Vec<String>),
    Divider,
}

pub(super) fn write(mut lines: Vec<Line<'_>>, line_end: &str, out: &mut String) {
    // Each run is a line of code, with the table below it if there is one.
    for run in lines.chunk_by_mut(|_, next| !matches!(next.content, Content::Code(_))) {
        let is_rain = matches!(&run[0].content, Content::Code(code) if code == "rain {");
        align_table(run, is_rain);
    }
    let shares_column = |a: &Line<'_>, b: &Line<'_>| {
        let has_trailer =
            |line: &Line<'_>| line.comment.is_some() && line.content != Content::Empty;
        has_trailer(a) && has_trailer(b) && a.indent == b.indent && !b.after_blank
    };
    for run in lines.chunk_by(shares_column) {
        let widths = run.iter().map(|line| line.code().width());
        let column = widths.filter(|&width| width <= WIDEST_LINE).max().unwrap_or(0);
        for line in run {
            if line.after_blank {
                out.push_str(line_end);
            }
            out.extend(repeat_n(' ', line.indent * INDENT));
            out.push_str(line.code());
            if let Some(comment) = line.comment {
                let gap = column.saturating_sub(line.code().width());
                out.extend(repeat_n(' ', gap + usize::from(line.content != Content::Empty)));
                out.push_str(comment);
            }
            out.push_str(line_end);
        }
    }
}

impl Line<'_> {
    fn code(&self) -> &str {
        match &self.content {
            Content::Code(code) => code,
            _ => "",
        }
    }
}

/// Turns rows into code. Rain's figures go to the right, so that their digits line up.
fn align_table(lines: &mut [Line<'_>], is_rain: bool) {
    let mut widths: Vec<usize> = Vec::new();
    for line in lines.iter() {
        let Content::Row(cells) = &line.content else { continue };
        widths.resize(widths.len().max(cells.len()), 0);
        for (width, cell) in widths.iter_mut().zip(cells) {
            *width = (*width).max(Some(cell.width()).filter(|&w| w <= WIDEST_CELL).unwrap_or(0));
        }
    }
    if widths.is_empty() {
        widths.push(1);
    }
    for line in lines {
        let mut code = String::from("|");
        match &line.content {
            Content::Row(cells) => {
                for (column, (cell, width)) in cells.iter().zip(&widths).enumerate() {
                    let gap = width.saturating_sub(cell.width());
                    let before = if is_rain && column > 0 { gap } else { 0 };
                    code.extend(repeat_n(' ', 1 + before));
                    code.push_str(cell);
                    code.extend(repeat_n(' ', 1 + gap - before).chain(['|']));
                }
            }
            Content::Divider => {
                code.extend(widths.iter().flat_map(|width| repeat_n('-', width + 2).chain(['|'])));
            }
            Content::Empty | Content::Code(_) => continue,
        }
        line.content = Content::Code(code);
    }
}
