//! Keeping transcripts after every sync, once `keep --auto` has asked for that.

use std::fs;

use anyhow::{Context, Result, bail};

use super::Service;
use crate::agents;
use crate::author::keep::{self, Run};
use crate::cache::{Snapshot, create_folder};
use crate::records::session::kept;
use crate::records::session::settings::{AutoKeep, MachineSettings};
use crate::workspace::data_folder;

impl Service {
    /// A failure here is worth a note, but must not cost the answer.
    pub(super) fn keep_automatically(&self, snapshot: &Snapshot) {
        if self.workspace.is_for_check() {
            return;
        }
        let settings = MachineSettings::read().unwrap_or_default();
        for auto in settings.auto_keep.iter().filter(|auto| auto.applies_to(&self.workspace)) {
            if let Err(error) = self.keep_if_changed(snapshot, auto) {
                self.observer.note(&format!("cannot keep transcripts in {}: {error:#}", auto.to.display()));
            }
        }
    }

    /// A small file holds the fingerprint at which all was kept, so that an idle sync costs no more than reading it.
    fn keep_if_changed(&self, snapshot: &Snapshot, auto: &AutoKeep) -> Result<()> {
        // While its drive is not mounted, sessions are kept in the usual folder. Every answer says that it is missing.
        let usual = super::keep::usual_folder()?;
        let folder = if kept::is_missing(&auto.to) { &usual } else { &auto.to };
        let marks = data_folder().context("there is no home folder")?.join("auto-kept");
        let target = xxhash_rust::xxh3::xxh3_64(folder.as_os_str().as_encoded_bytes());
        let mark = marks.join(format!("{}-{target:016x}", self.workspace.key()));
        let fingerprint = snapshot.fingerprint.map(i64::to_le_bytes);
        if fingerprint.is_some_and(|fingerprint| fs::read(&mark).is_ok_and(|marked| marked == fingerprint)) {
            return Ok(());
        }
        let mut originals = kept::originals(snapshot)?;
        if !auto.is_for(&self.workspace) {
            // This workspace does its share of the global scope's keeping.
            let folders = agents::folders();
            originals.retain(|original| folders.iter().any(|folder| original.place.starts_with(folder)));
        }
        let kept = keep::keep(&self.workspace, originals, folder, Run::Automatic)?;
        if let Some(failure) = kept.failures.first() {
            bail!("{failure}");
        }
        if let Some(fingerprint) = fingerprint.filter(|_| kept.put_off == 0) {
            create_folder(&marks).and_then(|()| fs::write(&mark, fingerprint))?;
        }
        Ok(())
    }
}
