//! The two places that add sources: the workspace's `.obs/config.toml`, which is not trusted, and
//! the user's own file for the workspace, which is.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::{Finder, Workspace, config_folder};
use crate::formats::decode::decode;
use crate::formats::{lookalike, quote};

pub const PATH: &str = ".obs/config.toml";
const MAX_BYTES: u64 = 1 << 20;

/// A folder or file that holds records of one kind.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    pub kind: String,
    pub path: PathBuf,
    /// Take only the sessions that ran inside the workspace.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub only_this_workspace: bool,
    /// It is no problem if the path does not exist.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub optional: bool,
}

impl Source {
    pub fn finder(&self, workspace: &Workspace) -> Result<&'static dyn Finder> {
        workspace.finders.named(&self.kind).with_context(|| {
            let mut kinds: Vec<_> = workspace.finders.iter().map(Finder::kind).collect();
            kinds.sort_unstable();
            format!("unknown kind {}; the kinds are {}", quote(&self.kind), kinds.join(", "))
        })
    }
}

/// `.obs/config.toml`.
#[derive(Debug, Default)]
pub struct Config {
    /// Each with the line at which it stands.
    pub sources: Vec<(Source, u32)>,
    pub exclude: Vec<String>,
}

impl Config {
    pub fn of(workspace: &Workspace) -> Result<Self> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct File {
            #[serde(default)]
            source: Vec<Spanned<Source>>,
            #[serde(default)]
            exclude: Vec<String>,
        }
        if !workspace.root().join(PATH).exists() {
            return Ok(Self::default());
        }
        let Some(text) = read(&workspace.confine(PATH)?, PATH)? else { return Ok(Self::default()) };
        let File { source, exclude } = parse(&text, PATH)?;
        let sources = source.iter().map(|source| (source.get_ref().clone(), line_at(&text, source.span().start)));
        let sources: Vec<_> = sources.collect();
        for (source, line) in &sources {
            source.finder(workspace).with_context(|| format!("{PATH}:{line}"))?;
        }
        Ok(Self { sources, exclude })
    }
}

/// The user's file for one workspace.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UserFile {
    /// For whoever reads the file: its name already says which workspace it is for.
    #[serde(default)]
    pub workspace: String,
    #[serde(default)]
    pub source: Vec<Source>,
}

/// Where `obs source add` records this workspace's sources.
pub fn user_file(workspace: &Workspace) -> Option<PathBuf> {
    if workspace.is_global() {
        return Some(config_folder()?.join("global.toml"));
    }
    Some(config_folder()?.join("workspaces").join(format!("{}.toml", workspace.key())))
}

pub fn user_sources(workspace: &Workspace) -> Result<Vec<Source>> {
    let Some(location) = user_file(workspace) else { return Ok(Vec::new()) };
    let name = location.to_string_lossy();
    let Some(text) = read(&location, &name)? else { return Ok(Vec::new()) };
    let sources = parse::<UserFile>(&text, &name)?.source;
    sources.iter().try_for_each(|source| source.finder(workspace).map(drop)).with_context(|| name.to_string())?;
    Ok(sources)
}

/// The text of a file of settings, if it exists. `name` is what messages call it.
pub fn read(location: &Path, name: &str) -> Result<Option<String>> {
    let metadata = match fs::metadata(location) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
        // An account that cannot enter the home folder that it was given has no settings there.
        Err(_) if std::env::home_dir().is_some_and(|home| location.starts_with(&home) && !home.join(".").exists()) => {
            return Ok(None);
        }
        other => other.with_context(|| format!("cannot read {name}"))?,
    };
    ensure!(metadata.is_file() && metadata.len() <= MAX_BYTES, "{name} is not a regular file of at most 1 MiB");
    let bytes = fs::read(location).with_context(|| format!("cannot read {name}"))?;
    let decoded = decode(&bytes);
    // Bytes that are not text do no harm in a comment, but in a value they would name the wrong files.
    let has_whole_values = |table: toml::Table| !table.to_string().contains(char::REPLACEMENT_CHARACTER);
    if decoded.problem.is_some() && !toml::from_str(&decoded.text).is_ok_and(has_whole_values) {
        decoded.ensure_valid(name)?;
    }
    Ok(Some(decoded.text.into_owned()))
}

pub fn parse<T: DeserializeOwned>(text: &str, name: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let hint = lookalike::hint(text, offset).map(|hint| format!("\nhint: {hint}")).unwrap_or_default();
        anyhow!("{name}:{}: {}{hint}", line_at(text, offset), error.message())
    })
}

fn line_at(text: &str, offset: usize) -> u32 {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() as u32 + 1
}
