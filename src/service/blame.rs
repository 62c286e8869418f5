//! Which session wrote each line of a file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Answer, Error, Service};
use crate::cache::Snapshot;
use crate::formats::quote;
use crate::insights::blame::{self, BlamedLine};
use crate::workspace::{Workspace, resolve};

pub struct BlameRequest {
    /// `FILE`, `FILE:LINE` or `FILE:LINE-LINE`.
    pub target: String,
    /// Refuse a file outside the workspace and its sources, as a request that an agent makes needs.
    pub is_confined: bool,
}

impl Service {
    pub fn blame(&self, request: &BlameRequest) -> Result<Answer<Vec<BlamedLine>>, Error> {
        let workspace = self.workspace.local()?;
        let is_file = |path: &str| workspace.root().join(workspace.typed_path(path)).is_file();
        let (file, lines) = match split_lines(&request.target) {
            Some((file, lines)) if !is_file(&request.target) => (file, Some(lines)),
            _ => (request.target.as_str(), None),
        };
        let location = locate_file(&workspace, file, request.is_confined)?;
        let read = |snapshot: &Snapshot| {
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
        };
        self.answer_or_explain(read, |lines| lines.iter().all(|line| line.origin.is_none()))
    }
}

fn locate_file(workspace: &Workspace, typed: &str, is_confined: bool) -> Result<PathBuf> {
    let path = workspace.typed_path(typed);
    if is_confined {
        return workspace.confine(&path);
    }
    resolve(&workspace.root().join(Path::new(&path))).with_context(|| format!("cannot read {}", quote(typed)))
}

fn split_lines(target: &str) -> Option<(&str, (usize, usize))> {
    let (file, lines) = target.rsplit_once(':')?;
    let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
    Some((file, (first.parse().ok()?, last.parse().ok()?)))
}
