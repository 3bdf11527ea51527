//! The crate as a game uses it, on real files with the real watcher.

mod calls;
mod disk;
mod editor;
mod folders;
mod game;
mod growth;
mod loading;
#[cfg(target_os = "linux")]
mod outputs;
mod packing;
#[cfg(target_os = "linux")] // It counts threads and handles in /proc.
mod rapid_saves;
mod recording;
mod saving;
mod together;
