//! Keeping transcripts beyond their agent's clean-up, restoring them, and forgetting them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::{Answer, Error, ErrorKind, Message, Service, notes, show};
use crate::agents;
use crate::author::keep::{self, Forgotten, Kept, Run};
use crate::author::sources;
use crate::cache::{Freshness, Snapshot};
use crate::formats::quote;
use crate::insights::conversation;
use crate::records::session::kept::{self, ForgottenIds, Original};
use crate::records::session::resume::{Obstacle, Resume};
use crate::records::session::settings::{AutoKeep, MachineSettings};
use crate::records::show::column;
use crate::workspace::{expand_home, resolve_partly};

#[derive(Debug)]
pub struct KeepRequest {
    /// The folder for the copies, if it is not the usual one.
    pub to: Option<PathBuf>,
    /// Have later syncs keep them too.
    pub is_automatic: bool,
}

impl Service {
    pub fn keep(&self, request: &KeepRequest) -> Result<Answer<Kept>, Error> {
        let wanted = self.wanted_folder(request)?;
        let (mut notes, mut folder) = (Vec::new(), wanted.clone());
        if wanted != usual_folder()? && kept::is_missing(&wanted) {
            folder = usual_folder()?;
            notes.push(format!("{} is missing, so the copies go to {}", wanted.display(), folder.display()).into());
        }
        let originals = self.read_without_keeping(Freshness::Synced, kept::originals)?;
        let has_originals = !originals.is_empty();
        let kept = keep::keep(&self.workspace, originals, &folder, Run::Explicit)?;
        // Only now, since a copy that could not be read may have been repaired.
        notes.extend(self.read_without_keeping(Freshness::Synced, |snapshot| {
            let mut notes = notes::unread_files(snapshot)?;
            if !has_originals {
                notes.push(notes::coverage(snapshot)?);
            }
            Ok(notes)
        })?);
        let repository = folder.ancestors().find(|above| above.join(".git").exists()).filter(|_| request.to.is_some());
        if let Some(repository) = repository {
            let warning = "hold whatever secrets the transcripts do; have git ignore them";
            notes.push(format!("the copies lie in the repository {}, and {warning}", repository.display()).into());
        }
        if request.is_automatic {
            let auto = AutoKeep::new(&self.workspace, wanted);
            sources::change_machine(|settings| {
                if auto.is_global() && request.to.is_some() {
                    settings.keep_to = Some(auto.to.clone());
                }
                settings.auto_keep.retain(|known| *known != auto);
                settings.auto_keep.push(auto);
            })?;
        }
        Ok(self.gate(kept, notes))
    }

    /// Has this scope's syncs keep nothing any more. Gives the settings that went, and those that still apply to it.
    pub fn stop_keeping(&self) -> Result<(Vec<AutoKeep>, Vec<AutoKeep>), Error> {
        Ok(sources::change_machine(|settings| {
            settings.keep_to = settings.remembered_folder();
            let stopped = settings.auto_keep.extract_if(.., |auto| auto.is_for(&self.workspace)).collect();
            (stopped, settings.auto_keep.iter().filter(|auto| auto.is_global()).cloned().collect())
        })?)
    }

    /// Puts back the kept files of the one session that a ref means, and says how to resume it. The notes name the files.
    pub fn restore(&self, reference: &str) -> Result<Answer<Resume>, Error> {
        let (head, originals) = self.read_without_keeping(Freshness::Synced, |snapshot| {
            Ok((show::head(snapshot, reference)?, kept::originals(snapshot)?))
        })?;
        let restored = match head.resume {
            Ok(_) | Err(Obstacle::OnlyKept) => keep::restore(&head.session_id, &originals)?,
            Err(_) => Vec::new(),
        };
        let resume = self.clone().always_syncing().resume(&format!("session:{}", head.session_id))?;
        let notes = restored.iter().map(|file| Message::from(format!("restored {}", file.display())));
        Ok(self.gate(resume.value, resume.notes.into_iter().chain(notes).collect()))
    }

    /// Deletes the kept copies of the one session whose id is, or starts with, this text, and all caches.
    pub fn forget(&self, typed: &str) -> Result<Forgotten, Error> {
        let (session, ids, originals, holders) = self.read_without_keeping(Freshness::Synced, |snapshot| {
            let session = session_to_forget(snapshot, typed)?;
            // The file of a sub-agent's own sub-agent names only its parent.
            let parents = "SELECT DISTINCT parent FROM _threads WHERE session_id = ?1 AND parent <> ?1";
            let ids = [vec![session.clone()], column(&snapshot.connection, parents, [&session])?].concat();
            let holders = kept::files_with_text_of(snapshot, &session)?;
            Ok((session, ids, kept::originals(snapshot)?, holders))
        })?;
        keep::note_as_forgotten(&ids, &originals)?;
        let removed = keep::delete_copies(&ForgottenIds::read(&self.workspace, [])?, &originals, true);
        self.cache()?.erase_all(self.observer)?;

        let own: Vec<&Original> = originals.iter().filter(|it| it.belongs_to(|id| id == session)).collect();
        let is_its_own = |path: &String| own.iter().any(|original| original.path == *path);
        let absolute = |path: &String| self.workspace.root().join(path).to_string_lossy().into_owned();
        let is_deleted = |path: &String| kept::is_kept(path) && !self.workspace.root().join(path).exists();
        Ok(Forgotten {
            removed: removed?,
            originals: own.iter().filter(|it| it.tree().is_none()).map(|original| absolute(&original.path)).collect(),
            shared: holders.iter().filter(|path| !is_its_own(path) && !is_deleted(path)).map(absolute).collect(),
            session_id: session,
        })
    }

    fn wanted_folder(&self, request: &KeepRequest) -> Result<PathBuf> {
        match (&request.to, MachineSettings::read()?.remembered_folder()) {
            (Some(typed), _) => register_folder(typed),
            (None, Some(remembered)) if self.is_global() => Ok(remembered),
            (None, _) => usual_folder(),
        }
    }
}

/// A session that is forgotten already can be named again, to clear the caches once its file has gone.
fn session_to_forget(snapshot: &Snapshot, typed: &str) -> Result<String> {
    let forgotten = ForgottenIds::read(&snapshot.workspace, [])?;
    if forgotten.contains(typed) {
        return Ok(typed.to_owned());
    }
    let mut ids = conversation::matching_ids(&snapshot.connection, typed)?;
    if ids.is_empty() && !typed.is_empty() {
        ids.extend(forgotten.iter().filter(|id| id.starts_with(typed)).map(str::to_owned));
    }
    match ids.as_slice() {
        [session] => Ok(session.clone()),
        [] => {
            let mut message = Message::from(format!("no session is known as {}", quote(typed)));
            message.append("; ", notes::coverage(snapshot)?);
            bail!(Error::new(ErrorKind::NotFound, message))
        }
        several => bail!(conversation::ambiguous(typed, several)),
    }
}

pub(super) fn usual_folder() -> Result<PathBuf> {
    kept::usual_folder().context("there is no home folder")
}

/// The folder is recorded before any copy is written, so that no copy is ever somewhere that is not read.
fn register_folder(typed: &Path) -> Result<PathBuf> {
    let folder = resolve_partly(&std::path::absolute(expand_home(typed))?);
    let agents_folder = agents::folders().into_iter().find(|own| folder.starts_with(own));
    if let Some(own) = agents_folder {
        bail!("{} is an agent's own folder, which obs never changes; name another", own.display());
    }
    keep::prepare_folder(&folder)?;
    if !MachineSettings::read()?.kept_folders().contains(&folder) {
        sources::change_machine(|settings| settings.kept_in.push(folder.clone()))?;
    }
    Ok(folder)
}
