//! The real binary, on real files.

mod build;
mod check;
mod drive;
mod fmt;
mod folder;
mod lsp;
mod manners;
mod reference;
mod reports;
mod run;
mod scripts;
mod test;
mod watch;
