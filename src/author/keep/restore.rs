//! Putting a kept session back where its agent looks.
//!
//! This is the one place that writes in an agent's folder, and it only adds files. Each is dated now, since the
//! agent's clean-up would delete one with its old date at the next start.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::machine_id;
use crate::agents::Agent;
use crate::cache::create_folder;
use crate::records::session::kept::{self, Original};
use crate::records::session::resume::Obstacle;
use crate::workspace::stat::Stat;

/// Restores those of a session's files that are gone, and gives their paths. `originals` are all of the scope's.
pub fn restore(session: &str, originals: &[Original]) -> Result<Vec<PathBuf>> {
    let machine = machine_id()?;
    let mut files = Vec::new();
    for copy in newest_copies(session, originals) {
        let Some(agent) = copy.agent else { continue };
        let shown = copy.location.display();
        ensure!(
            agent.formats().database.is_none(),
            "{0} has its sessions in a store of its own; unpack {shown} with `zstd -d`, and give that to `{0} import`",
            agent.name()
        );
        let is_ours = copy.tree().is_some_and(|tree| kept::is_tree_of(tree, &machine));
        let Some(place) = (if is_ours { Some(copy.place.clone()) } else { place_here(agent, &copy.place) }) else {
            bail!("{shown} is from another machine, where it lay in none of {}'s usual folders", agent.name());
        };
        ensure!(agent.resume(session, &place).is_some(), Obstacle::NoCommand);
        // A list, such as Codex's titles, is about other sessions too.
        for side in copy.side_files().into_iter().filter(|side| !side.is_list() && side.location.is_file()) {
            let place = if is_ours { Some(side.place) } else { place_here(agent, &side.place) };
            files.extend(place.map(|place| (side.location, place)));
        }
        files.push((copy.location.clone(), place));
    }
    let mut restored = Vec::new();
    for (copy, place) in files {
        if unpack(&copy, &place).with_context(|| format!("cannot restore {} to {}", copy.display(), place.display()))? {
            restored.push(place);
        }
    }
    Ok(restored)
}

/// The last version of each of the session's files that has only copies left.
fn newest_copies<'a>(session: &str, originals: &'a [Original]) -> Vec<&'a Original> {
    let mut versions: BTreeMap<&Path, Vec<&Original>> = BTreeMap::new();
    for original in originals.iter().filter(|original| original.sessions.iter().any(|id| id == session)) {
        versions.entry(&original.place).or_default().push(original);
    }
    let age =
        |copy: &&Original| (Stat::of(&copy.location).ok().map(|stat| stat.modified), kept::tree_number(&copy.location));
    let gone = versions.into_values().filter(|versions| versions.iter().all(|version| version.tree().is_some()));
    gone.filter_map(|copies| copies.into_iter().max_by_key(age)).collect()
}

/// Where another machine's file belongs on this one: `/Users/me/.claude/projects/p/s.jsonl` becomes `p/s.jsonl` in the
/// `projects` here. So a shared folder of copies cannot have a file written outside the agent's folders.
fn place_here(agent: &dyn Agent, place: &Path) -> Option<PathBuf> {
    agent.folders().into_iter().find_map(|folder| {
        let theirs = place.ancestors().find(|above| above.file_name() == folder.file_name())?;
        Some(folder.join(place.strip_prefix(theirs).ok()?))
    })
}

/// Writes a copy's text whole, for its owner alone. `false` means that the name is taken, and nothing was written.
fn unpack(copy: &Path, place: &Path) -> io::Result<bool> {
    let folder = place.parent().unwrap_or(place);
    create_folder(folder)?;
    let mut staged = tempfile::Builder::new().prefix(".obs-").suffix(".tmp").tempfile_in(folder)?;
    zstd::stream::copy_decode(File::open(copy)?, staged.as_file_mut())?;
    staged.as_file().sync_all()?;
    match staged.persist_noclobber(place) {
        Ok(_) => Ok(true),
        Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => Ok(false),
        Err(failure) => Err(failure.error),
    }
}
