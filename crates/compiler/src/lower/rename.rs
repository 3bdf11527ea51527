//! `renamed` lines. Their names needn't exist: the old one is gone, and the new one may be too.

use super::Lowering;
use crate::diagnostic::{Code, Diagnostic};
use crate::kind::{Kind, Set};
use crate::syntax::ast::{Name, Path};
use temperament_runtime::ir::Rename;

impl<'a> Lowering<'a> {
    pub(super) fn rename(&mut self, old: &'a Path, new: &'a Path) -> Option<Rename> {
        let within = match (&old.owner, &new.owner) {
            (None, None) => None,
            (Some(before), Some(after)) => {
                self.refuse_owner(after)?;
                Some((before.text.clone(), after.text.clone()))
            }
            (Some(owner), None) | (None, Some(owner)) => {
                self.refuse_owner(owner)?;
                let bare = if old.owner.is_some() { &new.name } else { &old.name };
                let message = "a variant or a field is named with its enum or sense on both sides";
                let error = Diagnostic::error(Code::WrongKind, bare.span, message);
                return self.report.fail(error.with_help(format!("write `{owner}.{bare}`")));
            }
        };
        if old.name.text == new.name.text
            && within.as_ref().is_none_or(|(before, after)| before == after)
        {
            let message = format!("this renames `{}` to itself", old.name);
            let error = Diagnostic::error(Code::BadValue, new.name.span, message);
            return self
                .report
                .fail(error.with_help("write the old name, then `to` and the new one"));
        }
        Some(Rename { within, old: old.name.text.clone(), new: new.name.text.clone() })
    }

    /// `renamed Wolf.fear to Wolf.dread` would carry nothing across.
    fn refuse_owner(&mut self, owner: &'a Name) -> Option<()> {
        let found = [Set::Value, Set::Archetype]
            .into_iter()
            .find_map(|set| self.program.get(set, owner.as_str()));
        if found.is_none_or(|it| it.kind != Kind::Archetype) {
            return Some(());
        }
        let message = format!("`{owner}` is an archetype, not an enum or a sense");
        let help = format!("leave out `{owner}.`: a rename is judged for each archetype apart");
        self.report.fail(Diagnostic::error(Code::WrongKind, owner.span, message).with_help(help))
    }
}
