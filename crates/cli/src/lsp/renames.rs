//! This session's renames of stored names, for each of which a `renamed` line is on offer.
//!
//! The line is not part of the rename itself, because before a game has shipped nobody wants it,
//! and some editors can only accept or refuse an edit whole.

use std::cell::{Cell, RefCell};

#[derive(Default)]
pub struct Renames {
    /// Each old name with the one that it has now.
    done: RefCell<Vec<(String, String)>>,
    notice: Cell<Option<String>>,
}

impl Renames {
    pub fn add(&self, old: &str, new: &str) {
        let mut done = self.done.borrow_mut();
        let earlier = done.iter().filter(|(_, it)| it == old).map(|(first, _)| first.clone());
        let olds: Vec<_> = earlier.chain([old.to_owned()]).collect();
        for pair in olds.into_iter().map(|old| (old, new.to_owned())) {
            if !done.contains(&pair) {
                done.push(pair);
            }
        }
        self.notice.set(Some(format!(
            "Saves and running games still know `{new}` as `{old}`. \
             To keep their state, the quick fix on `{new}` adds a `renamed` line."
        )));
    }

    pub fn old_names(&self, name: &str) -> Vec<String> {
        let done = self.done.borrow();
        done.iter().filter(|(_, new)| new == name).map(|(old, _)| old.clone()).collect()
    }

    /// What to tell the designer about the latest rename, once.
    pub fn take_notice(&self) -> Option<String> {
        self.notice.take()
    }

    pub fn is_empty(&self) -> bool {
        self.done.borrow().is_empty()
    }
}
