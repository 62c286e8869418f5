//! What every command shares.
use crate::{cache::Snapshot, render::Style, workspace::Workspace};
use anyhow::Result;

pub struct Context;
/// Buffered standard output.
pub type Output = std::io::BufWriter<std::io::Stdout>;

impl Context {
    pub fn workspace(&self) -> Result<Workspace> {
        unimplemented!()
    }
    pub fn style(&self) -> Style {
        unimplemented!()
    }
    /// Syncs (unless `--no-sync`), runs `answer` on one snapshot and flushes the output. If the cache
    /// proves damaged it is rebuilt, and `answer` runs again provided that nothing has been printed.
    pub fn read<T>(&self, _answer: impl FnMut(&Snapshot, &mut Output) -> Result<T>) -> Result<T> {
        unimplemented!()
    }
    /// The cache as it is, if there is one and no sync is writing it. Never waits, never writes.
    pub fn peek(&self) -> Option<Snapshot> {
        unimplemented!()
    }
    /// Prints a result that needs no cache.
    pub fn print<T>(&self, _answer: impl FnOnce(&mut Output) -> Result<T>) -> Result<T> {
        unimplemented!()
    }
    /// One line on standard error, made safe for a terminal.
    pub fn note(&self, _message: impl std::fmt::Display) {
        unimplemented!()
    }
    /// This program with this run's `-C`, `--cache` and `--no-sync`, for SQL that has to be killable.
    pub fn child(&self) -> Result<std::process::Command> {
        unimplemented!()
    }
}
