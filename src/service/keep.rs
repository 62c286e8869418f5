//! Keeping transcripts beyond their agent's clean-up, and forgetting them.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::{Answer, Error, ErrorKind, Message, Service, notes};
use crate::agents;
use crate::author::keep::{self, Forgotten, Kept};
use crate::author::sources;
use crate::cache::{Freshness, create_folder};
use crate::formats::quote;
use crate::insights::conversation;
use crate::records::session::kept;
use crate::records::session::settings::{AutoKeep, MachineSettings};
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
        let folder = self.register_folder(request)?;
        let (originals, mut notes) = self.read_without_keeping(Freshness::Synced, |snapshot| {
            let (originals, mut notes) = (kept::originals(snapshot)?, notes::unread_files(snapshot)?);
            notes.extend(originals.is_empty().then(|| notes::coverage(snapshot)).transpose()?);
            Ok((originals, notes))
        })?;
        let kept = keep::keep(originals, &folder, false)?;
        let repository = folder.ancestors().find(|above| above.join(".git").exists()).filter(|_| request.to.is_some());
        if let Some(repository) = repository {
            let warning = "hold whatever secrets the transcripts do; have git ignore them";
            notes.push(format!("the copies lie in the repository {}, and {warning}", repository.display()).into());
        }
        if request.is_automatic {
            let wanted = AutoKeep::new(&self.workspace, folder);
            sources::change_machine(|settings| {
                settings.auto_keep.retain(|known| *known != wanted);
                settings.auto_keep.push(wanted);
            })?;
        }
        Ok(self.gate(kept, notes))
    }

    /// Has this scope's syncs keep nothing any more. Gives the settings that went, and those that still apply to it.
    pub fn stop_keeping(&self) -> Result<(Vec<AutoKeep>, Vec<AutoKeep>), Error> {
        Ok(sources::change_machine(|settings| {
            let stopped = settings.auto_keep.extract_if(.., |auto| auto.is_for(&self.workspace)).collect();
            (stopped, settings.auto_keep.iter().filter(|auto| auto.is_global()).cloned().collect())
        })?)
    }

    /// Deletes the kept copies of the one session whose id is, or starts with, this text.
    pub fn forget(&self, typed: &str) -> Result<Forgotten, Error> {
        let (session, originals) = self.read_without_keeping(Freshness::Synced, |snapshot| {
            match conversation::matching_ids(&snapshot.connection, typed)?.as_slice() {
                [session] => Ok((session.clone(), kept::originals(snapshot)?)),
                [] => {
                    let mut message = Message::from(format!("no session is known as {}", quote(typed)));
                    message.append("; ", notes::coverage(snapshot)?);
                    bail!(Error::new(ErrorKind::NotFound, message))
                }
                several => bail!(conversation::ambiguous(typed, several)),
            }
        })?;
        Ok(keep::forget(&session, &originals)?)
    }

    /// The folder is recorded before anything is written, so that no copy is ever somewhere that is not read.
    fn register_folder(&self, request: &KeepRequest) -> Result<PathBuf> {
        let Some(typed) = &request.to else { return kept::usual_folder().context("there is no home folder") };
        let folder = resolve_partly(&std::path::absolute(expand_home(typed))?);
        let agents_folder = agents::folders().into_iter().find(|own| folder.starts_with(own));
        if let Some(own) = agents_folder {
            bail!("{} is an agent's own folder, which obs never changes; name another", own.display());
        }
        create_folder(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        if !MachineSettings::read()?.kept_folders().contains(&folder) {
            sources::change_machine(|settings| settings.kept_in.push(folder.clone()))?;
        }
        Ok(folder)
    }
}
