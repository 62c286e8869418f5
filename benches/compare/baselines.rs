//! Peers that are no program of their own. This one runs again to be them, so that they too are
//! timed as whole processes.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use ignore::{WalkBuilder, WalkState};

const STAT_WALK: &str = "--stat-walk";
const FTS5: &str = "--fts5";

pub fn run_if_named(arguments: &[String]) -> Option<Result<()>> {
    match arguments {
        [name, folder] if name == STAT_WALK => {
            println!("{}", count_files(folder));
            Some(Ok(()))
        }
        [name, texts, database] if name == FTS5 => Some(index(texts, database)),
        _ => None,
    }
}

/// Stats every file once, in parallel and with no ignore rules, and prints how many there are.
pub fn stat_walk(folder: &Path) -> Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(STAT_WALK).arg(folder);
    Ok(command)
}

/// Puts NUL-terminated texts in a new FTS5 table, with every default and in one transaction.
pub fn fts5(texts: &Path, database: &Path) -> Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(FTS5).args([texts, database]);
    Ok(command)
}

fn count_files(folder: &str) -> usize {
    let files = AtomicUsize::new(0);
    WalkBuilder::new(folder).standard_filters(false).build_parallel().run(|| {
        Box::new(|entry| {
            if entry.is_ok_and(|entry| entry.file_type().is_some_and(|kind| kind.is_file()) && entry.metadata().is_ok())
            {
                files.fetch_add(1, Ordering::Relaxed);
            }
            WalkState::Continue
        })
    });
    files.into_inner()
}

fn index(texts: &str, database: &str) -> Result<()> {
    let connection = rusqlite::Connection::open(database)?;
    connection.execute_batch("BEGIN; CREATE VIRTUAL TABLE texts USING fts5(text)")?;
    let mut insert = connection.prepare("INSERT INTO texts VALUES (?)")?;
    for text in BufReader::with_capacity(1 << 20, File::open(texts)?).split(0) {
        insert.execute([String::from_utf8(text?)?])?;
    }
    Ok(connection.execute_batch("COMMIT")?)
}
