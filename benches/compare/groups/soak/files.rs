//! The bytes of every file in a workspace, to go back to and to compare with.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::bytes::Regex;

use crate::measure;

#[derive(PartialEq)]
pub struct Files(BTreeMap<String, Vec<u8>>);

impl Files {
    pub fn read(root: &Path) -> Result<Self> {
        let read = |file: ignore::DirEntry| {
            Ok((file.path().strip_prefix(root)?.to_string_lossy().into_owned(), fs::read(file.path())?))
        };
        Ok(Self(measure::files(root)?.into_iter().map(read).collect::<Result<_>>()?))
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Touches only the files that differ.
    pub fn restore(&self, root: &Path) -> Result<()> {
        let now = Self::read(root)?;
        for path in now.paths().filter(|path| !self.0.contains_key(*path)) {
            fs::remove_file(root.join(path))?;
        }
        for (path, bytes) in self.0.iter().filter(|(path, bytes)| now.0.get(*path) != Some(bytes)) {
            fs::write(root.join(path), bytes)?;
        }
        Ok(())
    }

    /// Temporary files and claims on ids are not compared.
    pub fn has_same_records(&self, other: &Self) -> bool {
        other.0.iter().all(|(path, bytes)| self.0.get(path) == Some(bytes))
            && self.paths().all(|path| other.0.contains_key(path) || is_hidden(path))
    }

    /// Fails if a file is lost, or is neither as it was nor as the finished command leaves it.
    /// Returns the number of temporary files that were left.
    pub fn verify(&self, before: &Self, finished: &Self) -> Result<usize> {
        for path in before.paths().filter(|path| !self.0.contains_key(*path)) {
            ensure!(self.paths().any(|moved| name(moved) == name(path)), "{path} is lost");
        }
        let mut left_over = 0;
        for (path, bytes) in self.0.iter().filter(|(path, bytes)| before.0.get(*path) != Some(bytes)) {
            if let Some(whole) = finished.0.get(path) {
                ensure!(without_clock(bytes) == without_clock(whole), "{path} is half written");
            } else if before.0.contains_key(path) {
                // An entry that is closed and then archived may be caught between the two steps.
                let mut archived = finished.0.iter().filter(|(moved, _)| name(moved) == name(path));
                ensure!(archived.any(|(_, whole)| whole == bytes), "{path} is damaged");
            } else {
                ensure!(is_hidden(path), "{path} was left among the user's files");
                left_over += 1;
            }
        }
        Ok(left_over)
    }
}

fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn is_hidden(path: &str) -> bool {
    name(path).starts_with('.') || path.contains("/.id-claims/")
}

/// Leaves out what differs between two runs of one command: times, and the digests over them.
fn without_clock(bytes: &[u8]) -> Vec<u8> {
    static CLOCK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\d{13}|\d\d:\d\d:\d\d|Value: [\w-]{43}").expect("the pattern is valid"));
    CLOCK.replace_all(bytes, b"").into_owned()
}
