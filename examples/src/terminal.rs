//! Play on a terminal: the frame loop, the title and key lines, and the report of each reload.

use std::{
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use ratatui::{
    DefaultTerminal,
    buffer::Buffer,
    crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers},
    layout::{Constraint, Layout, Rect},
    style::{Color, Stylize},
    text::{Line, Span},
    widgets::{Block, BorderType, Clear, Paragraph, Widget, Wrap},
};
use signal_hook::consts::TERM_SIGNALS;
use temperament::Report;

use crate::{Failure, Game, Session, game::FRAME, panel};

const SMALLEST: (u16, u16) = (60, 18);
const GOOD_NEWS_LASTS: Duration = Duration::from_secs(6);

pub(crate) fn play<G: Game>(
    session: &mut Session<G>,
    recording: Option<&Path>,
) -> Result<(), Failure> {
    let killed = kill_flag()?;
    let mut screen = Screen {
        session,
        recording,
        paused: false,
        held: false,
        news: None,
        broken: None,
        stuck: None,
    };
    // `try_init` also installs a panic hook that restores the terminal.
    let played = ratatui::try_init().and_then(|mut terminal| screen.run(&mut terminal, &killed));
    let restored = ratatui::try_restore();
    Ok(played.and(restored)?)
}

/// It is raised when the game is asked to end.
pub(crate) fn kill_flag() -> std::io::Result<Arc<AtomicBool>> {
    let killed = Arc::new(AtomicBool::new(false));
    for &signal in TERM_SIGNALS {
        signal_hook::flag::register(signal, killed.clone())?;
    }
    Ok(killed)
}

struct Screen<'a, G> {
    session: &'a mut Session<G>,
    recording: Option<&'a Path>,
    paused: bool,
    /// By the inspector.
    held: bool,
    news: Option<(Notice, Instant)>,
    /// Stays up until a good save.
    broken: Option<Notice>,
    /// Why the last frame failed: an edit that compiles can still change what the game relies on.
    stuck: Option<Notice>,
}

struct Notice {
    title: &'static str,
    text: String,
    color: Color,
}

impl<G: Game> Screen<'_, G> {
    fn run(&mut self, terminal: &mut DefaultTerminal, killed: &AtomicBool) -> std::io::Result<()> {
        let mut next_frame = Instant::now();
        while !killed.load(Ordering::Relaxed) {
            if Instant::now() >= next_frame {
                next_frame = Instant::now() + FRAME;
                self.frame();
            }
            terminal.draw(|frame| self.draw(frame.area(), frame.buffer_mut()))?;
            if event::poll(next_frame.saturating_duration_since(Instant::now()))?
                && let Event::Key(key) = event::read()?
                && !key.is_release()
            {
                if quits(key) {
                    break;
                }
                self.press(key.code);
            }
        }
        Ok(())
    }

    fn frame(&mut self) {
        self.news.take_if(|(_, since)| since.elapsed() > GOOD_NEWS_LASTS);
        match self.session.take_edit() {
            Some(Report::Failed(errors)) => {
                let title = "Not reloaded: playing on with the last good version";
                self.news = None;
                self.broken = Some(Notice { title, text: errors.to_string(), color: Color::Red });
            }
            Some(report) => {
                self.broken = None;
                self.announce("Saved, and live", report.to_string(), Color::Green);
            }
            None => {}
        }
        self.held = self.session.is_held();
        if !self.paused && !self.held {
            self.stuck = self.session.frame().err().map(|error| Notice {
                title: "The game can't use this edit, and waits for the next",
                text: error.to_string(),
                color: Color::Red,
            });
        }
        if let Some(fault) = self.session.world.take_faults().first()
            && self.news.is_none()
        {
            let text = format!("{}: {}", fault.location, fault.cause);
            self.announce("Fault", text, Color::Yellow);
        }
    }

    fn press(&mut self, key: KeyCode) {
        let Session { game, world, journal, .. } = &mut *self.session;
        match key {
            KeyCode::Char('p') => self.paused = !self.paused,
            KeyCode::Char('r') => self.save_recording(),
            key => {
                if let Err(error) = game.press(key, world, journal) {
                    self.announce("That didn't work", error.to_string(), Color::Yellow);
                }
            }
        }
    }

    fn save_recording(&mut self) {
        let mut numbered = (1..).map(|number| PathBuf::from(format!("{}-{number}.jsonl", G::NAME)));
        let file =
            self.recording.map(Path::to_owned).or_else(|| numbered.find(|file| !file.exists()));
        let file = file.unwrap_or_default();
        match self.session.save_recording(&file) {
            Ok(()) => {
                let behavior = self.session.source.path().display();
                let text = format!("temperament replay {behavior} {}", file.display());
                self.announce("The last stretch is saved. To study it:", text, Color::Green);
            }
            Err(error) => self.announce("Not saved", error.to_string(), Color::Red),
        }
    }

    fn announce(&mut self, title: &'static str, text: String, color: Color) {
        self.news = Some((Notice { title, text, color }, Instant::now()));
    }

    fn draw(&self, area: Rect, screen: &mut Buffer) {
        if area.width < SMALLEST.0 || area.height < SMALLEST.1 {
            let plea = "This window is too small: 80 by 24 is good. q quits.";
            return Paragraph::new(plea).wrap(Wrap { trim: true }).render(area, screen);
        }
        let rows = [Constraint::Length(1), Constraint::Fill(1), Constraint::Length(1)];
        let [title, body, keys] = Layout::vertical(rows).areas(area);
        self.title(title.width).render(title, screen);
        self.session.game.draw(&self.session.world, &self.session.journal, body, screen);
        self.keys().render(keys, screen);
        let news = self.news.as_ref().map(|(notice, _)| notice);
        if let Some(notice) = self.stuck.as_ref().or(news).or(self.broken.as_ref()) {
            notice.draw(body, screen);
        }
    }

    fn title(&self, width: u16) -> Line<'_> {
        let name = if self.paused || self.held { "paused" } else { G::NAME };
        let mut line = Line::from(vec![
            format!(" {} ", name.to_uppercase()).bold().reversed(),
            " Edit ".into(),
        ]);
        // The end of a long path says more than its start.
        let room = usize::from(width) - line.width();
        let path: Vec<char> = self.session.source.path().display().to_string().chars().collect();
        let path: String = match path.len().checked_sub(room) {
            Some(extra @ 1..) => ['…'].iter().chain(&path[extra + 1..]).collect(),
            _ => path.iter().collect(),
        };
        line.push_span(path.bold().cyan());
        let promise = Span::from(" and save: the game follows at once.");
        if line.width() + promise.width() <= width.into() {
            line.push_span(promise);
        }
        line
    }

    fn keys(&self) -> Line<'static> {
        let keys = G::KEYS.iter().chain(&[("p", "pause"), ("r", "record"), ("q", "quit")]);
        keys.flat_map(|(key, job)| [format!(" {key}").bold().cyan(), format!(" {job} ").into()])
            .collect()
    }
}

impl Notice {
    fn draw(&self, over: Rect, screen: &mut Buffer) {
        let width = usize::from(over.width) - 2;
        let mut lines: Vec<String> =
            self.text.lines().flat_map(|line| panel::wrap(line, width)).collect();
        let room = usize::from(over.height) / 2 - 2;
        if lines.len() > room {
            let hidden = lines.drain(room - 1..).count();
            lines.push(format!("… and {hidden} more lines"));
        }
        let [_, area] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(lines.len() as u16 + 2)])
                .areas(over);
        let frame = Block::bordered()
            .border_type(BorderType::Thick)
            .border_style(self.color)
            .title(format!(" {} ", self.title).bold());
        Clear.render(area, screen);
        Paragraph::new(lines.join("\n")).block(frame).render(area, screen);
    }
}

fn quits(key: KeyEvent) -> bool {
    let interrupt = key.code == KeyCode::Char('c') && key.modifiers.contains(KeyModifiers::CONTROL);
    interrupt || matches!(key.code, KeyCode::Char('q') | KeyCode::Esc)
}
