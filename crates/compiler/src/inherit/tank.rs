//! A tank with the settings of its later declarations merged in.

use super::flat::Layer;
use super::{Value, ValueKind};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::kind::Set;
use crate::report::Report;
use crate::syntax::ast::{Line, Name, Tank, TankSetting, Target};
use std::rc::Rc;

impl<'a> Layer<'a, '_, '_> {
    pub(super) fn tank(&mut self, tank: &'a Tank, span: Span) {
        let own = settings(tank, self.report);
        let is_kept = |inherited: &Line<TankSetting>| !own.iter().any(|it| compete(inherited, it));
        let own_under = |target: &'a Target| own.iter().map(move |line| (target, *line));
        for name in &tank.names {
            let known = self.flat.values.get(name.as_str()).map(|it| &it.kind);
            if !matches!(known, Some(ValueKind::Tank(_) | ValueKind::ItemTank(..))) {
                let kind = match &tank.target {
                    Some(target) => ValueKind::ItemTank(&target.sense, own_under(target).collect()),
                    None => ValueKind::Tank(own.clone()),
                };
                self.value(name, span, kind);
            } else if self.claim(Set::Value, name)
                && let Some(Value { name: first, kind, .. }) =
                    self.flat.values.get_mut(name.as_str()).map(Rc::make_mut)
            {
                self.flat.redeclared.push((name.span, first.span));
                match (kind, &tank.target) {
                    (ValueKind::Tank(settings), None) => {
                        settings.retain(|line| is_kept(line));
                        settings.extend(&own);
                    }
                    (ValueKind::ItemTank(sense, settings), Some(target))
                        if sense.text == target.sense.text =>
                    {
                        settings.retain(|(_, line)| is_kept(line));
                        settings.extend(own_under(target));
                    }
                    (ValueKind::ItemTank(sense, _), _) => {
                        self.report.add(unlike(name, first, Some(sense)))
                    }
                    _ => self.report.add(unlike(name, first, None)),
                }
            }
        }
    }
}

/// The settings of one declaration, less those that it can't have.
fn settings<'a>(tank: &'a Tank, report: &mut Report) -> Vec<&'a Line<TankSetting>> {
    let mut own: Vec<&Line<TankSetting>> = Vec::new();
    for line in tank.settings.iter().filter(|line| line.kind != TankSetting::Broken) {
        let error = |code, message: &str| Diagnostic::error(code, line.span, message);
        match (own.iter().find(|first| compete(first, line)), line.kind, &tank.target) {
            (_, TankSetting::Start(_), Some(_)) => report.add(
                error(Code::ConflictingSettings, "a tank for each item has no `start`")
                    .with_help("every item's level begins at `rest`: set that instead"),
            ),
            (_, TankSetting::Keep(_), None) => report.add(
                error(Code::ConflictingSettings, "only a tank for each item has `keep`")
                    .with_help("remove it, or write it like `tank opinion for p in people { … }`"),
            ),
            (None, ..) => own.push(line),
            (Some(first), ..) if word(&first.kind) == word(&line.kind) => {
                report.duplicate_setting(&format!("`{}`", word(&line.kind)), line.span, first.span);
            }
            (Some(first), ..) => report.add(
                error(Code::ConflictingSettings, "a tank has `leak` or `halflife`, not both")
                    .with_label(first.span, "the other")
                    .with_help("remove one"),
            ),
        }
    }
    own
}

fn unlike(name: &Name, first: &Name, sense: Option<&Name>) -> Diagnostic {
    let (message, help) = match sense {
        Some(sense) => (
            format!("the inherited `{name}` has a level for each item of `{sense}`"),
            format!("write `tank {name} for p in {sense}`"),
        ),
        None => (
            format!("the inherited `{name}` has one level, not one for each item"),
            "remove the `for` part, or give this tank another name".to_owned(),
        ),
    };
    let error = Diagnostic::error(Code::BadExtension, name.span, message).with_help(help);
    error.with_label(first.span, "inherited from here")
}

/// Whether a tank can have only one of these two.
fn compete(a: &Line<TankSetting>, b: &Line<TankSetting>) -> bool {
    let decays = |it| matches!(it, TankSetting::Leak(_) | TankSetting::Halflife(_));
    word(&a.kind) == word(&b.kind) || (decays(a.kind) && decays(b.kind))
}

fn word(setting: &TankSetting) -> &'static str {
    match setting {
        TankSetting::Range(_) => "range",
        TankSetting::Rest(_) => "rest",
        TankSetting::Start(_) => "start",
        TankSetting::Leak(_) => "leak",
        TankSetting::Halflife(_) => "halflife",
        TankSetting::Fill(_) => "fill",
        TankSetting::Keep(_) => "keep",
        TankSetting::Broken => "",
    }
}
