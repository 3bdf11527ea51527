//! `// tune: pinned` and `// tune(leak): 1..4`.

use super::outline::Outline;
use super::spelling::Form;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::source::Source;

const HELP: &str = "write `// tune: pinned`, `// tune: 2..8` or `// tune(leak): 10%..`";

pub(super) struct Mark {
    span: Span,
    pub covers: Span,
    /// Empty for every number that it covers.
    pub name: String,
    pub limit: Limit,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Limit {
    Pinned,
    /// For numbers of this form. The ends are in seconds and fractions.
    Between(Form, [f64; 2]),
}

pub(super) fn read(source: &Source, outline: &Outline) -> Result<Vec<Mark>, Box<Diagnostic>> {
    let mut marks = Vec::new();
    for comment in source.ast.comments.iter().filter(|it| !it.is_doc) {
        let rest = comment.text.trim_start().strip_prefix("tune");
        let Some(rest) = rest.filter(|it| it.starts_with([':', '('])) else { continue };
        let refuse = |cause: &str| refusal(comment.span, format!("this `tune` comment {cause}"));
        let (name, rest) = match rest.strip_prefix('(') {
            Some(rest) => rest.split_once(')').ok_or_else(|| refuse("has no `)`"))?,
            None => ("", rest),
        };
        // What follows a comma is the reason.
        let said = rest.trim_start_matches(':').split(',').next().unwrap_or("").trim();
        let limit = match said.split_once("..") {
            None if said == "pinned" => Limit::Pinned,
            None => return Err(refuse("is neither `pinned` nor a range")),
            Some((low, high)) => between(low.trim(), high.trim()).map_err(refuse)?,
        };
        let start = comment.span.start;
        let at = if comment.own_line { outline.next_code(start) } else { start };
        let covers = outline.coverage(source.line_range(source.position(at).line));
        marks.push(Mark { span: comment.span, covers, name: name.trim().into(), limit });
    }
    Ok(marks)
}

impl Mark {
    pub fn idle(&self) -> Box<Diagnostic> {
        let named = match self.name.as_str() {
            "" => String::new(),
            name => format!(" named `{name}`"),
        };
        let like = if self.limit == Limit::Pinned { "" } else { " with the unit of its range" };
        refusal(self.span, format!("this `tune` comment covers no number{named}{like}"))
    }
}

fn between(low: &str, high: &str) -> Result<Limit, &'static str> {
    let end = |text: &str| match text {
        "" => Ok(None),
        _ => number(text).map(Some).ok_or("has a range whose ends aren't numbers"),
    };
    let ends = [end(low)?, end(high)?];
    // A bare 0 suits any unit.
    let mut forms = ends.iter().flatten().filter(|it| **it != (Form::Plain, 0.0)).map(|it| it.0);
    let form = forms.next().unwrap_or(Form::Plain);
    if forms.any(|other| other != form) {
        return Err("has a range whose ends differ in their units");
    }
    let low = ends[0].map_or(f64::NEG_INFINITY, |it| it.1);
    let high = ends[1].map_or(f64::INFINITY, |it| it.1);
    match low > high && form != Form::TimeOfDay {
        true => Err("has a range that runs from high to low"),
        false => Ok(Limit::Between(form, [low, high])),
    }
}

fn number(text: &str) -> Option<(Form, f64)> {
    if let Some((hours, minutes)) = text.split_once(':') {
        let minutes =
            f64::from(hours.parse::<u8>().ok()?) * 60.0 + f64::from(minutes.parse::<u8>().ok()?);
        return Some((Form::TimeOfDay, minutes * 60.0));
    }
    let digits = text.trim_end_matches(|c: char| !c.is_ascii_digit());
    let (form, unit) = super::spelling::unit(&text[digits.len()..])?;
    let amount: f64 = digits.replace('_', "").parse().ok()?;
    Some((form, amount * unit))
}

fn refusal(span: Span, message: String) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(Code::BadValue, span, message).with_help(HELP))
}
