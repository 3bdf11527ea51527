//! A motive with the lines of its extensions merged in.

use super::flat::Layer;
use super::{Member, Ordered};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::kind::{Gaps, Set};
use crate::report::Report;
use crate::syntax::ast::{
    Binding, Claim, Flow, Line, Mode, Motive, MotiveLine, Name, Stage, StageLine, Target,
};
use rustc_hash::FxHashMap;
use std::rc::Rc;

#[derive(Clone)]
pub struct FlatMotive<'a> {
    pub name: &'a Name,
    /// Of the declaration that the others extend.
    pub span: Span,
    pub targets: &'a [Target],
    /// Each `let` that an extension replaced, with its position, since its successor may read it.
    pub replaced: Vec<(usize, &'a Binding)>,
    /// The names of each two terms of which one replaced the other.
    pub namesakes: Vec<(Span, Span)>,
    /// Whether a line could not be read.
    pub is_broken: bool,
    pub(crate) gaps: Gaps<'a>,
    lines: Ordered<Key<'a>, (usize, MotiveItem<'a>)>,
    written: usize,
}

/// A line, or one entry of `weights`.
#[derive(Clone, Copy)]
pub enum MotiveItem<'a> {
    Line(&'a Line<MotiveLine>),
    Weight(&'a Line<Binding>),
}

/// Two lines with the same key are namesakes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    Unnamed(usize),
    Setting(&'static str),
    Named(&'static str, &'a str),
    /// A keyword, an item and its field or tank.
    Field(&'static str, &'a str, &'a str),
    /// The variable and the variant.
    Claim(&'a str, Option<&'a str>),
}

impl<'a> Layer<'a, '_, '_> {
    pub(super) fn motive(&mut self, motive: &'a Motive, span: Span) {
        let Motive { mode, name, targets, lines: _ } = motive;
        if !self.claim(Set::Member, name) {
            return;
        }
        self.relate(*mode, "motive", name);
        match (*mode, self.flat.members.get_mut(name.as_str()).map(Rc::make_mut)) {
            (Mode::Extend, Some(Member::Motive(inherited))) => {
                inherited.check_targets(motive, self.report);
                inherited.add(motive, true, self.report);
            }
            (Mode::Extend, Some(Member::Group(_))) => self.unlike("motive", name),
            // Without the motive that it extends, its lines would only raise more errors.
            (Mode::Extend, None)
                if self.report.has(name.span)
                    || self.flat.gaps.hides(Set::Member, name.as_str()) =>
            {
                self.flat.gaps.add(Set::Member, name);
            }
            _ => {
                let was_entry = self.flat.entries.shift_remove(name.as_str()).is_some();
                if was_entry && *mode == Mode::Override {
                    let message = format!("`{name}` is an entry, so it must stay a group");
                    let error = Diagnostic::error(Code::BadExtension, name.span, message);
                    self.report
                        .add(error.with_help(format!("write `override first {name} {{ … }}`")));
                }
                let mut flat = FlatMotive::empty(name, span);
                flat.targets = targets;
                flat.add(motive, false, self.report);
                self.flat.members.insert(name.as_str(), Rc::new(Member::Motive(flat)));
            }
        }
    }
}

impl<'a> FlatMotive<'a> {
    pub fn empty(name: &'a Name, span: Span) -> FlatMotive<'a> {
        FlatMotive {
            name,
            span,
            targets: &[],
            replaced: Vec::new(),
            namesakes: Vec::new(),
            is_broken: false,
            gaps: Gaps::default(),
            lines: Ordered::default(),
            written: 0,
        }
    }

    /// Each line where its first namesake stood, with its position in the order of writing.
    pub fn lines(&self) -> impl Iterator<Item = (usize, MotiveItem<'a>)> {
        self.lines.values().copied()
    }

    /// A job's stages, in order. They are among the `lines` too.
    pub fn stages(&self) -> impl Iterator<Item = (&'a Stage, Span)> {
        self.lines().filter_map(|(_, item)| match item {
            MotiveItem::Line(Line { kind: MotiveLine::Stage(stage), span, .. }) => {
                Some((stage, *span))
            }
            MotiveItem::Line(_) | MotiveItem::Weight(_) => None,
        })
    }

    fn check_targets(&self, extension: &Motive, report: &mut Report) {
        let words = |it: &Target| (it.variable.text.clone(), it.sense.text.clone());
        if let [first, ..] = &extension.targets[..]
            && !extension.targets.iter().map(words).eq(self.targets.iter().map(words))
        {
            let message = "`extend` can't change a motive's `for` variables";
            let help = format!("remove this `for`, or write `override motive {}`", self.name);
            let error = Diagnostic::error(Code::BadExtension, first.variable.span, message);
            report.add(error.with_help(help).with_label(self.name.span, "inherited from here"));
        }
    }

    fn add(&mut self, motive: &'a Motive, is_extension: bool, report: &mut Report) {
        let inherited = self.written;
        for line in &motive.lines {
            match &line.kind {
                MotiveLine::Weights(weights) => {
                    weights
                        .iter()
                        .for_each(|it| self.put(MotiveItem::Weight(it), inherited, report));
                }
                MotiveLine::Broken(broken) => {
                    self.is_broken = true;
                    self.gaps.add_broken(broken);
                }
                MotiveLine::Stage(_) if is_extension => {
                    let message = "`extend` can't change a motive's stages";
                    let error = Diagnostic::error(Code::BadExtension, line.span, message)
                        .with_label(self.name.span, "inherited from here");
                    report.add(error.with_help(format!("write `override motive {}`", self.name)));
                    self.is_broken = true;
                }
                MotiveLine::Stage(stage) => {
                    check_repeats(stage, report);
                    self.put(MotiveItem::Line(line), inherited, report);
                }
                _ => self.put(MotiveItem::Line(line), inherited, report),
            }
        }
        if let Some((_, action)) = self.lines.get(&Key::Setting("do")).copied()
            && let Some((_, stage)) = { self.stages().next() }
        {
            let message = "a motive has `do` or stages, not both";
            let error = Diagnostic::error(Code::ConflictingSettings, action.span(), message);
            report.add(
                error
                    .with_label(stage, "a stage")
                    .with_help("make this action a `stage` too, or remove it"),
            );
            self.lines.shift_remove(&Key::Setting("do"));
        }
    }

    /// The first `inherited` positions belong to earlier declarations.
    fn put(&mut self, item: MotiveItem<'a>, inherited: usize, report: &mut Report) {
        let is_apart = |key: &Key| {
            self.lines.get(key).is_some_and(|(_, first)| item.is_of_another_enum(*first))
        };
        let key = item.key().filter(|key| !is_apart(key)).unwrap_or(Key::Unnamed(self.written));
        match self.lines.get(&key).copied() {
            Some((position, first)) if position >= inherited => {
                return match (item.binding(), first.binding()) {
                    (Some(it), Some(first)) => report.duplicate_name(&it.name, first.name.span),
                    _ => report.duplicate_setting(&key.phrase(), item.span(), first.span()),
                };
            }
            Some((position, first)) => {
                self.replaced.extend(first.binding().map(|it| (position, it)));
                self.namesakes.extend(item.term_name().zip(first.term_name()));
            }
            None => {}
        }
        self.lines.insert(key, (self.written, item));
        self.written += 1;
    }
}

impl<'a> MotiveItem<'a> {
    pub fn span(self) -> Span {
        match self {
            MotiveItem::Line(line) => line.span,
            MotiveItem::Weight(line) => line.span,
        }
    }

    /// What a `let` binds.
    pub fn binding(self) -> Option<&'a Binding> {
        match self {
            MotiveItem::Line(Line { kind: MotiveLine::Let(binding), .. }) => Some(binding),
            _ => None,
        }
    }

    fn term_name(self) -> Option<Span> {
        match self {
            MotiveItem::Weight(line) => Some(line.kind.name.span),
            MotiveItem::Line(Line { kind: MotiveLine::Term(name, _), .. }) => {
                Some(name.as_ref()?.span)
            }
            MotiveItem::Line(_) => None,
        }
    }

    /// Whether two claims are on variants that have only their name in common.
    fn is_of_another_enum(self, other: MotiveItem<'a>) -> bool {
        let owner = |item| match item {
            MotiveItem::Line(Line { kind: MotiveLine::Claim(claim), .. }) => {
                claim.variant.as_ref().unwrap_or(&claim.subject).path.owner.as_ref()
            }
            MotiveItem::Line(_) | MotiveItem::Weight(_) => None,
        };
        owner(self).zip(owner(other)).is_some_and(|(a, b)| a.text != b.text)
    }

    fn key(self) -> Option<Key<'a>> {
        let line = match self {
            MotiveItem::Weight(line) => return Some(Key::Named("term", line.kind.name.as_str())),
            MotiveItem::Line(line) => line,
        };
        Some(match &line.kind {
            MotiveLine::Let(it) => Key::Named("let", it.name.as_str()),
            MotiveLine::Term(name, _) => Key::Named("term", name.as_ref()?.as_str()),
            MotiveLine::Factor(name, _) => Key::Named("factor", name.as_ref()?.as_str()),
            MotiveLine::Drain(it) => Key::of_flow("drain", it),
            MotiveLine::Fill(it) => Key::of_flow("fill", it),
            MotiveLine::Claim(it) => Key::of_claim(it),
            MotiveLine::Remember(it) => Key::Named("remember", it.name.as_str()),
            MotiveLine::Assume { name, field: None, .. } => Key::Named("assume", name.as_str()),
            MotiveLine::Assume { name, field: Some(it), .. } => {
                Key::Field("assume", name.as_str(), it.as_str())
            }
            MotiveLine::CombineMean => Key::Setting("combine"),
            MotiveLine::Do(_) => Key::Setting("do"),
            MotiveLine::Hold { .. } => Key::Setting("hold"),
            MotiveLine::Limit(_) => Key::Setting("limit"),
            MotiveLine::Cooldown(_) => Key::Setting("cooldown"),
            MotiveLine::Retry(_) => Key::Setting("retry"),
            MotiveLine::CooldownEach(..) => Key::Setting("cooldown … for each"),
            MotiveLine::RetryEach(..) => Key::Setting("retry … for each"),
            MotiveLine::Resume(_) => Key::Setting("resume"),
            MotiveLine::When(_)
            | MotiveLine::Weights(_)
            | MotiveLine::Stage(_)
            | MotiveLine::Broken(_) => return None,
        })
    }
}

fn check_repeats(stage: &Stage, report: &mut Report) {
    let mut seen = FxHashMap::default();
    for line in &stage.lines {
        let key = match &line.kind {
            StageLine::Until(_) => Key::Setting("until"),
            StageLine::Lasts(_) => Key::Setting("lasts"),
            StageLine::Timeout(_) => Key::Setting("timeout"),
            StageLine::Always => Key::Setting("always"),
            StageLine::Drain(it) => Key::of_flow("drain", it),
            StageLine::Fill(it) => Key::of_flow("fill", it),
            StageLine::When(_)
            | StageLine::Claim(_)
            | StageLine::Set(_)
            | StageLine::Emit(_)
            | StageLine::Broken => continue,
        };
        let first = *seen.entry(key).or_insert(line.span);
        if first != line.span {
            report.duplicate_setting(&key.phrase(), line.span, first);
        }
    }
}

impl<'a> Key<'a> {
    fn of_flow(word: &'static str, flow: &'a Flow) -> Key<'a> {
        match &flow.item {
            Some(item) => Key::Field(word, item.as_str(), flow.name.as_str()),
            None => Key::Named(word, flow.name.as_str()),
        }
    }

    fn of_claim(claim: &'a Claim) -> Key<'a> {
        let variant = claim.variant.as_ref().map(|it| it.path.name.as_str());
        Key::Claim(claim.subject.path.name.as_str(), variant)
    }

    fn phrase(self) -> String {
        match self {
            Key::Unnamed(_) => "this line".into(),
            Key::Setting(word) => format!("`{word}`"),
            Key::Named(word, name) => format!("`{word} {name}`"),
            Key::Field(word, item, field) => format!("`{word} {item}.{field}`"),
            Key::Claim(subject, None) => format!("`claim {subject}`"),
            Key::Claim(subject, Some(variant)) => format!("`claim {subject} as {variant}`"),
        }
    }
}
