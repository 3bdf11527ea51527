//! The real binary, on real files.

mod agents;
mod build;
mod check;
mod contract;
mod diff;
mod drive;
mod engines;
mod fmt;
mod folder;
mod inspect;
mod lsp;
mod manners;
mod manual;
mod outcome;
mod outputs;
mod population;
mod reference;
mod replay;
mod reports;
mod run;
mod scripts;
mod sweep;
mod test;
mod tune;
mod watch;
