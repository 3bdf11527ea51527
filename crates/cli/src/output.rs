//! Standard output and standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Stdout, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use temperament_runtime::text::harmless;

use crate::Error;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const WARN: Style = AnsiColor::Yellow.on_default();
pub const ACCENT: Style = AnsiColor::Cyan.on_default().bold();

/// Standard output. Writing never fails: a command goes on to its true exit status when a pipe
/// closes, and [`Out::finish`] reports any other failure.
pub struct Out {
    stream: BufWriter<AutoStream<Stdout>>,
    color: bool,
    failure: Option<io::Error>,
}

impl Out {
    pub fn stdout() -> Out {
        let color = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        // `AlwaysAnsi` passes bytes through, where `Never` would search them for escapes.
        let choice = if color { ColorChoice::Always } else { ColorChoice::AlwaysAnsi };
        Out { stream: BufWriter::new(AutoStream::new(io::stdout(), choice)), color, failure: None }
    }

    pub fn has_color(&self) -> bool {
        self.color
    }

    /// Writes anybody's text, which stays on one line and can't command the terminal.
    pub fn text(&mut self, style: Style, text: impl Display) -> &mut Out {
        let text = text.to_string();
        let style = if self.color { style } else { PLAIN };
        self.raw(format_args!("{style}{}{style:#}", harmless(&text)))
    }

    pub fn line(&mut self, style: Style, text: impl Display) -> &mut Out {
        self.text(style, text).end_line()
    }

    pub fn end_line(&mut self) -> &mut Out {
        self.raw("\n")
    }

    /// Writes several lines of anybody's text.
    pub fn block(&mut self, indent: usize, style: Style, text: impl Display) -> &mut Out {
        for line in text.to_string().lines() {
            let indent = if line.is_empty() { 0 } else { indent };
            self.line(style, format_args!("{:indent$}{line}", ""));
        }
        self
    }

    /// Writes text that has been made safe already.
    pub fn raw(&mut self, text: impl Display) -> &mut Out {
        if self.failure.is_none() {
            self.failure = write!(self.stream, "{text}").err();
        }
        self
    }

    /// False once nobody is reading.
    pub fn flush(&mut self) -> bool {
        if self.failure.is_none() {
            self.failure = self.stream.flush().err();
        }
        self.failure.is_none()
    }

    /// Starts a new page of results on a terminal. A program that reads them gets no marks.
    pub fn turn_page(&mut self) {
        let capable = std::env::var_os("TERM").is_none_or(|name| name != "dumb");
        if capable && io::stdout().is_terminal() {
            self.raw("\x1b[2J\x1b[H");
        }
    }

    pub fn finish(mut self) -> Result<(), Error> {
        self.flush();
        match self.failure {
            Some(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(Error::new(format!("can't write the output: {error}")))
            }
            _ => Ok(()),
        }
    }
}

/// Writes lines to standard error, which may be closed too.
pub fn notice(text: impl Display) {
    let lines: String = text.to_string().lines().map(|line| harmless(line) + "\n").collect();
    let _ = io::stderr().write_all(lines.as_bytes());
}

/// Says why a command could not do its job.
pub fn report(error: &Error) {
    notice(format_args!("error: {error}"));
}
