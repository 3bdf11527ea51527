//! The game's log: the last lines on screen, or all of them with no terminal.

use std::collections::VecDeque;

use ratatui::{
    buffer::Buffer,
    layout::Rect,
    style::Stylize,
    text::Line,
    widgets::{Paragraph, Widget},
};

const KEPT: usize = 200;

#[derive(Default)]
pub struct Journal {
    lines: VecDeque<Note>,
}

struct Note {
    when: String,
    text: String,
    /// How many bytes of the text the screen shows.
    shown: usize,
}

impl Journal {
    /// A line for the screen and the printed log.
    pub(crate) fn headline(&mut self, when: String, text: String) {
        self.note(when, text, "");
    }

    /// A line for the printed log alone: on screen, these would scroll by too fast to read.
    pub(crate) fn detail(&mut self, when: String, text: String) {
        self.note(when, String::new(), &text);
    }

    pub fn drain(&mut self) -> impl Iterator<Item = String> {
        self.lines.drain(..).map(|note| format!("{}  {}", note.when, note.text))
    }

    pub(crate) fn draw(&self, area: Rect, screen: &mut Buffer) {
        let newest = self.lines.iter().rev().filter(|note| note.shown > 0);
        let mut lines: Vec<Line> = newest
            .take(area.height.into())
            .map(|note| {
                Line::from(vec![format!(" {} ", note.when).dim(), note.text[..note.shown].into()])
            })
            .collect();
        lines.reverse();
        Paragraph::new(lines).render(area, screen);
    }

    /// A headline, and details that follow it in the printed log.
    pub(crate) fn note(&mut self, when: String, headline: String, details: &str) {
        if self.lines.len() == KEPT {
            self.lines.pop_front();
        }
        self.lines.push_back(Note { when, shown: headline.len(), text: headline + details });
    }
}
