//! Tracing lines to the sessions that wrote them, from past transcripts alone.
//!
//! A line is credited to the latest edit of its file that added the same text, no later than the commit that git
//! blames for the line. Text and times survive another clone, a rebase and a squash, and need no git at all.

mod attribution;
mod edits;
mod git;
mod repositories;
pub mod show;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;
use serde::Serialize;

use crate::cache::Snapshot;
use crate::checks::prompt::is_go_ahead;
use crate::formats::decode::decode;
use crate::formats::jsonl::Time;
use crate::records::session::changes::line_hash;
use crate::records::session::folders::Resolver;
use crate::records::session::short_ref;
use crate::session::paths::Base;
use attribution::{File, Line, attribute};
use edits::{Edit, Edits};
use repositories::Repositories;

const MAX_FILE_BYTES: u64 = 16 << 20;

#[derive(Debug, Serialize)]
pub struct BlamedLine {
    pub line: usize,
    pub text: String,
    pub origin: Option<Origin>,
    /// What git blames for it. `None` if it is not committed.
    pub commit: Option<LastCommit>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LastCommit {
    pub hash: String,
    pub time: Option<String>,
    pub subject: String,
}

/// The call that wrote a line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Origin {
    pub session_id: String,
    #[serde(rename = "ref")]
    pub reference: String,
    /// The same place as `ID:LINE`.
    pub short_ref: String,
    pub time: Option<String>,
    /// What the person had last asked, other than to go ahead.
    pub prompt: Option<String>,
    /// The session's.
    pub title: Option<String>,
}

/// Every line of the file at this absolute path, in which no link is left.
pub fn blame(snapshot: &Snapshot, location: &Path) -> Result<Vec<BlamedLine>> {
    let cannot_read = || format!("cannot read {}", location.display());
    let metadata = fs::metadata(location).with_context(cannot_read)?;
    ensure!(metadata.is_file(), "{} is not a regular file", location.display());
    ensure!(metadata.len() <= MAX_FILE_BYTES, "{} is larger than the limit of 16 MiB", location.display());
    let bytes = fs::read(location).with_context(cannot_read)?;
    let text = decode(&bytes).text;
    ensure!(!text.contains('\0'), "{} is not text: it has NUL bytes", location.display());
    let texts: Vec<&str> = text.lines().collect();

    let workspace = snapshot.workspace.local()?;
    let place = Place::of(workspace.root(), location);
    let (stretches, edits) = std::thread::scope(|threads| {
        let stretches = threads.spawn(|| if place.is_in_git { git::blame(location) } else { Ok(Vec::new()) });
        let edits = Edits::adding(&snapshot.connection, &texts.iter().map(|text| line_hash(text)).collect())?;
        anyhow::Ok((stretches.join().ok().context("reading git's answer failed")??, edits))
    })?;
    let mut commits = vec![None; texts.len() + 1];
    for (lines, commit) in &stretches {
        commits.get_mut(lines.clone()).into_iter().for_each(|commits| commits.fill(Some(commit)));
    }
    let lines = texts.iter().zip(&commits[1..]).map(|(text, commit)| Line::new(text, *commit)).collect();
    let in_workspace = location.strip_prefix(workspace.root()).ok().map(|inside| workspace.display(inside));
    let paths = [Some(place.path.as_str()), in_workspace.as_deref()].into_iter().flatten().collect();
    let found = attribute(
        &File { lines, paths, project: place.project.as_deref() },
        &edits,
        &mut Repositories::around(location),
    );

    let mut origins = Origins::new(snapshot);
    let blamed = |((line, text), edit): ((usize, &str), Option<&Edit>)| {
        let commit = commits[line].map(|commit| LastCommit {
            hash: commit.hash.clone(),
            time: Time::from_milliseconds(commit.authored.saturating_mul(1000)).map(Time::text),
            subject: commit.subject.clone(),
        });
        Ok(BlamedLine { line, text: text.to_owned(), origin: edit.map(|edit| origins.of(edit)).transpose()?, commit })
    };
    // A private key has to be seen whole, so the file is masked before it is split into lines.
    let mut shown = text.to_string();
    snapshot.masker.mask_keeping_lines(&mut shown);
    (1..).zip(shown.lines().chain(std::iter::repeat(""))).zip(found).map(blamed).collect()
}

/// Where a file is, in the terms of `edits`.
struct Place {
    /// From the top of its repository. Outside git it is from the workspace, or else from its own folder.
    path: String,
    project: Option<String>,
    is_in_git: bool,
}

impl Place {
    /// `root` is the workspace's.
    fn of(root: &Path, location: &Path) -> Self {
        let parent = location.parent().unwrap_or(location);
        let is_in_git = parent.ancestors().any(|folder| folder.join(".git").exists());
        let start = if !is_in_git && parent.starts_with(root) { root } else { parent };
        let folder = Resolver::new(root).resolve(&start.to_string_lossy());
        let path = Base { cwd: folder.cwd.as_deref(), top: folder.top.as_deref() }.name(&location.to_string_lossy());
        Self { path, project: folder.project, is_in_git }
    }
}

/// Looks each edit's origin up once.
struct Origins<'c> {
    snapshot: &'c Snapshot,
    known: HashMap<i64, Origin>,
}

impl<'c> Origins<'c> {
    fn new(snapshot: &'c Snapshot) -> Self {
        Self { snapshot, known: HashMap::default() }
    }

    fn of(&mut self, edit: &Edit) -> Result<Origin> {
        if !self.known.contains_key(&edit.fact) {
            let mut select = self.snapshot.connection.prepare_cached(include_str!("sql/origin.sql"))?;
            let (reference, time, title): (String, _, _) =
                select.query_row((edit.fact, &edit.session), |row| row.try_into())?;
            let mut prompt = self.request_behind(edit)?;
            // A commit's page cuts the prompt.
            prompt.iter_mut().for_each(|prompt| self.snapshot.masker.mask(prompt));
            let short_ref = short_ref::shorten(&self.snapshot.connection, &reference)?;
            self.known.insert(
                edit.fact,
                Origin { session_id: edit.session.clone(), reference, short_ref, time, prompt, title },
            );
        }
        Ok(self.known[&edit.fact].clone())
    }

    /// The latest prompt that is more than a go-ahead, or if all are such, the latest of all.
    fn request_behind(&self, edit: &Edit) -> Result<Option<String>> {
        let mut select = self.snapshot.connection.prepare_cached(include_str!("sql/prompts.sql"))?;
        let mut latest = None;
        for prompt in select.query_map((&edit.session, edit.turn), |row| row.get::<_, String>(0))? {
            let prompt = prompt?;
            if !is_go_ahead(&prompt) {
                return Ok(Some(prompt));
            }
            latest.get_or_insert(prompt);
        }
        Ok(latest)
    }
}
