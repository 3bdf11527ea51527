//! A group with the members, settings and parts of its extensions merged in.

use super::flat::{Layer, Slot};
use super::{Member, Ordered};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::kind::Set;
use crate::report::Report;
use crate::suggest::{did_you_mean, listed};
use crate::syntax::ast::{ExprId, Group, GroupLine, GroupRule, Line, Mode, Name};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;
use temperament_runtime::text::count;

#[derive(Clone)]
pub struct FlatGroup<'a> {
    pub name: &'a Name,
    /// Of the declaration that the others extend.
    pub span: Span,
    pub rule: GroupRule,
    /// Each one name, or the steps of a sequence.
    pub members: Vec<&'a [Name]>,
    /// A ratio's part for each member, with the line that it is on. The lines may be in several files.
    pub parts: Vec<(Span, ExprId)>,
    /// How many members, all at the end, `extend ratio` added. A list of parts may leave them out.
    pub added: usize,
    pub settings: Ordered<&'static str, &'a Line<GroupLine>>,
    /// Whether a line could not be read or was refused.
    pub is_broken: bool,
}

impl<'a> Layer<'a, '_, '_> {
    pub(super) fn group(&mut self, group: &'a Group, span: Span) {
        let name = &group.name;
        let keyword = group.rule.as_str();
        if !group.is_named && self.has_declared(name) {
            let message = "an entry without a name is called `main`, and there is one already";
            let error = Diagnostic::error(Code::DuplicateName, name.span, message);
            self.report.add(error.with_help(format!("name it: `decide {keyword} speech {{ … }}`")));
        }
        if !self.claim(Set::Member, name) {
            return;
        }
        self.relate(group.mode, keyword, name);
        self.listed = None;
        match (group.mode, self.flat.members.get_mut(name.as_str()).map(Rc::make_mut)) {
            (Mode::Extend, Some(Member::Group(inherited))) if inherited.rule == group.rule => {
                inherited.add(group, self.report);
            }
            (Mode::Extend, Some(_)) => return self.unlike(keyword, name),
            (Mode::Extend, None) => return self.flat.gaps.add(Set::Member, name),
            _ => {
                let mut flat = FlatGroup {
                    name,
                    span,
                    rule: group.rule,
                    members: Vec::new(),
                    parts: Vec::new(),
                    added: 0,
                    settings: Ordered::default(),
                    is_broken: false,
                };
                flat.add(group, self.report);
                self.flat.members.insert(name.as_str(), Rc::new(Member::Group(flat)));
            }
        }
        if group.is_entry {
            self.flat.entries.insert(name.as_str(), ());
        } else if group.mode == Mode::Declare && !self.is_last {
            self.flat.entries.shift_remove(name.as_str());
        }
    }

    pub(super) fn ratio_parts(&mut self, name: &'a Name, parts: &'a [ExprId], span: Span) {
        let what = || format!("`ratio {name} =`");
        if !self.claim_setting(Slot::Parts, name.as_str(), name.span, what) {
            return;
        }
        let group = match self.flat.members.get_mut(name.as_str()).map(Rc::make_mut) {
            Some(Member::Group(group)) if group.rule == GroupRule::Ratio => group,
            Some(_) => return self.unlike("ratio", name),
            None => {
                let help =
                    format!("a new ratio lists its members: `ratio {name} {{ a : b = 1 : 1 }}`");
                return self.nothing_inherited(name, &help);
            }
        };
        self.flat.redeclared.push((name.span, group.name.span));
        if self.whole.contains(group.span) {
            self.report.duplicate_name(name, group.name.span);
        } else if [group.parts.len(), group.parts.len() - group.added].contains(&parts.len()) {
            group.parts.splice(..parts.len(), parts.iter().map(|part| (span, *part)));
        } else if !group.is_broken && !group.parts.is_empty() {
            let members = count(group.members.len(), "member");
            let parts = count(parts.len(), "part");
            let message = format!("`{name}` has {members}, but this gives {parts}");
            let names: Vec<_> =
                group.members.iter().flat_map(|it| *it).map(Name::as_str).take(12).collect();
            let help = format!("give one part for each of `{}`", names.join(" : "));
            let error = Diagnostic::error(Code::BadExtension, name.span, message).with_help(help);
            self.report.add(error.with_label(group.name.span, "inherited from here"));
        }
    }
}

impl<'a> FlatGroup<'a> {
    pub fn fallback(&self) -> Option<&'a Name> {
        match &self.settings.get("fallback")?.kind {
            GroupLine::Fallback(name) => Some(name),
            _ => None,
        }
    }

    /// Every name of a member, a step or the fallback.
    pub fn names(&self) -> impl Iterator<Item = &'a Name> {
        self.members.iter().flat_map(|steps| *steps).chain(self.fallback())
    }

    fn add(&mut self, group: &'a Group, report: &mut Report) {
        // Two parents may well append the same member, which shouldn't double its odds.
        let firsts = group.lines.iter().filter_map(|line| match &line.kind {
            GroupLine::Member(steps) if !self.members.is_empty() => Some(steps.first()?.as_str()),
            _ => None,
        });
        let firsts: FxHashSet<_> = firsts.collect();
        let may_repeat =
            |steps: &&&[Name]| steps.first().is_some_and(|it| firsts.contains(it.as_str()));
        let inherited: FxHashSet<_> =
            self.members.iter().filter(may_repeat).map(|steps| texts(steps)).collect();
        let mut own: Ordered<&str, &Line<GroupLine>> = Ordered::default();
        let mut changed = FxHashMap::default();
        for line in &group.lines {
            if let Some(error) = self.refusal(group.mode, line) {
                // A ratio written as a list of members is one mistake.
                if !(self.is_broken
                    && self.rule == GroupRule::Ratio
                    && setting(&line.kind).is_none())
                {
                    report.add(error);
                }
                self.is_broken = true;
            } else if let Some((key, word)) = setting(&line.kind) {
                let first = *own.entry(key).or_insert(line);
                if first.span != line.span {
                    repeated(word, line, first, report);
                }
            } else {
                match &line.kind {
                    GroupLine::Member(steps)
                        if inherited.is_empty() || !inherited.contains(&texts(steps)) =>
                    {
                        self.members.push(steps);
                    }
                    GroupLine::Before(steps, other) => self.insert(steps, other, report),
                    GroupLine::Ratio(names, parts) if group.mode == Mode::Extend => {
                        for (name, part) in names.iter().zip(parts) {
                            match changed.insert(name.as_str(), name.span) {
                                Some(first) => report.duplicate_setting(
                                    &format!("the part of `{name}`"),
                                    name.span,
                                    first,
                                ),
                                None => self.set_part(name, (line.span, *part)),
                            }
                        }
                    }
                    GroupLine::Ratio(names, parts) => match self.parts.first() {
                        Some((first, _)) => {
                            report.duplicate_setting("the ratio", line.span, *first)
                        }
                        None => {
                            self.members.extend(names.chunks(1));
                            self.parts.extend(parts.iter().map(|part| (line.span, *part)));
                        }
                    },
                    GroupLine::Broken => self.is_broken = true,
                    GroupLine::Member(_)
                    | GroupLine::Inertia(_)
                    | GroupLine::Margin(_)
                    | GroupLine::Floor(_)
                    | GroupLine::Fallback(_)
                    | GroupLine::Difficulty(_)
                    | GroupLine::Top(_)
                    | GroupLine::PickWeighted => {}
                }
            }
        }
        self.settings.extend(own);
    }

    /// Puts a member before another. One that the group has already is moved there.
    fn insert(&mut self, steps: &'a [Name], other: &'a [Name], report: &mut Report) {
        let is = |member: &[Name], steps: &[Name]| {
            member.iter().map(Name::as_str).eq(steps.iter().map(Name::as_str))
        };
        self.members.retain(|member| !is(member, steps));
        let found = self.members.iter().position(|member| is(member, other));
        if let (None, false, Some(first), Some(last)) =
            (found, self.is_broken, other.first(), other.last())
        {
            let written = texts(other).join(" then ");
            let members: Vec<_> =
                self.members.iter().take(1000).map(|it| texts(it).join(" then ")).collect();
            let members = || members.iter().map(String::as_str);
            let help = match report.speller.nearest(&written, members()) {
                Some(near) => did_you_mean(near),
                None if self.members.is_empty() => "leave out `before`".to_owned(),
                None => format!("its members so far are {}", listed(members())),
            };
            let message = format!("`{}` has no other member `{written}`", self.name);
            let error = Diagnostic::error(Code::BadExtension, first.span.to(last.span), message);
            report.add(error.with_help(help).with_label(self.name.span, "inherited from here"));
        }
        self.members.insert(found.unwrap_or(self.members.len()), steps);
    }

    fn set_part(&mut self, name: &'a Name, part: (Span, ExprId)) {
        match self.members.iter().position(|steps| steps[0].text == name.text) {
            Some(index) => self.parts[index] = part,
            None => {
                self.members.push(std::slice::from_ref(name));
                self.parts.push(part);
                self.added += 1;
            }
        }
    }

    /// Why this kind of group doesn't take a line.
    fn refusal(&self, mode: Mode, line: &Line<GroupLine>) -> Option<Diagnostic> {
        let name = self.name;
        let keyword = self.rule.as_str();
        let as_best = || format!("make it a `best` group: `best {name} {{ … }}`");
        let (message, help) = match (&line.kind, self.rule) {
            (GroupLine::Member(steps) | GroupLine::Before(steps, _), GroupRule::Ratio)
                if mode == Mode::Extend =>
            {
                let message = "a member that is added to a `ratio` needs its part";
                let help = format!("write it like `{} = 1`", steps.first()?);
                return Some(
                    Diagnostic::error(Code::BadExtension, line.span, message).with_help(help),
                );
            }
            (GroupLine::Before(..), _) if mode != Mode::Extend => {
                let message = "only an `extend` puts a member `before` another";
                let error = Diagnostic::error(Code::BadExtension, line.span, message);
                return Some(error.with_help("list the members in their order, with commas"));
            }
            (
                GroupLine::Member(steps) | GroupLine::Before(steps, _),
                GroupRule::First | GroupRule::Ratio,
            ) if steps.len() > 1 => {
                (format!("a `{keyword}` group can't hold a sequence"), as_best())
            }
            (GroupLine::Member(_), GroupRule::Ratio) => (
                "the members of a `ratio` are written together with their parts".into(),
                "write them on one line, as in `a : b = 2 : 1`".into(),
            ),
            (GroupLine::Ratio(..), GroupRule::Best | GroupRule::First) => (
                format!("the members of a `{keyword}` group have no parts"),
                format!("list them with commas, or write `ratio {name} {{ … }}`"),
            ),
            (GroupLine::Difficulty(_) | GroupLine::Top(_) | GroupLine::PickWeighted, rule)
                if rule != GroupRule::Best =>
            {
                let (_, word) = setting(&line.kind)?;
                (
                    format!("a `{keyword}` group has no `{word}`"),
                    format!("remove it, or {}", as_best()),
                )
            }
            _ => return None,
        };
        Some(Diagnostic::error(Code::WrongGroup, line.span, message).with_help(help))
    }
}

fn texts(steps: &[Name]) -> Vec<&str> {
    steps.iter().map(Name::as_str).collect()
}

fn repeated(word: &str, line: &Line<GroupLine>, first: &Line<GroupLine>, report: &mut Report) {
    if setting(&first.kind) == setting(&line.kind) {
        return report.duplicate_setting(&format!("`{word}`"), line.span, first.span);
    }
    let message = "a group has `difficulty` or `top`, not both";
    let error = Diagnostic::error(Code::ConflictingSettings, line.span, message);
    report.add(error.with_label(first.span, "the other").with_help("remove one"));
}

/// What a setting replaces, and its own word.
fn setting(line: &GroupLine) -> Option<(&'static str, &'static str)> {
    Some(match line {
        GroupLine::Inertia(_) => ("inertia", "inertia"),
        GroupLine::Margin(_) => ("margin", "margin"),
        GroupLine::Floor(_) => ("floor", "floor"),
        GroupLine::Fallback(_) => ("fallback", "fallback"),
        GroupLine::Difficulty(_) => ("keep", "difficulty"),
        GroupLine::Top(_) => ("keep", "top"),
        GroupLine::PickWeighted => ("pick", "pick weighted"),
        GroupLine::Member(_) | GroupLine::Before(..) | GroupLine::Ratio(..) | GroupLine::Broken => {
            return None;
        }
    })
}
