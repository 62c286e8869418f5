//! Which session wrote each line of a file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Answer, Error, Service};
use crate::formats::quote;
use crate::records::session::blame::{self, BlamedLine};
use crate::workspace::resolve;

pub struct BlameRequest {
    /// `FILE`, `FILE:LINE` or `FILE:LINE-LINE`.
    pub target: String,
    /// Refuse a file outside the workspace and its sources, as a request that an agent makes needs.
    pub is_confined: bool,
}

impl Service {
    pub fn blame(&self, request: &BlameRequest) -> Result<Answer<Vec<BlamedLine>>, Error> {
        let is_file = |path: &str| self.workspace.root().join(self.workspace.typed_path(path)).is_file();
        let (file, lines) = match split_lines(&request.target) {
            Some((file, lines)) if !is_file(&request.target) => (file, Some(lines)),
            _ => (request.target.as_str(), None),
        };
        let location = self.locate_file(file, request.is_confined)?;
        self.answer(|snapshot| {
            let mut blamed = blame::blame(snapshot, &location)?;
            if let Some((first, last)) = lines {
                ensure!(
                    0 < first && first <= last,
                    "{} is no range of lines, which count from 1",
                    quote(&request.target)
                );
                ensure!(first <= blamed.len(), "{} has only {} lines", quote(file), blamed.len());
                blamed.retain(|blamed| (first..=last).contains(&blamed.line));
            }
            Ok(blamed)
        })
    }

    fn locate_file(&self, typed: &str, is_confined: bool) -> Result<PathBuf> {
        let path = self.workspace.typed_path(typed);
        if is_confined {
            return self.workspace.confine(&path);
        }
        resolve(&self.workspace.root().join(Path::new(&path))).with_context(|| format!("cannot read {}", quote(typed)))
    }
}

fn split_lines(target: &str) -> Option<(&str, (usize, usize))> {
    let (file, lines) = target.rsplit_once(':')?;
    let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
    Some((file, (first.parse().ok()?, last.parse().ok()?)))
}
