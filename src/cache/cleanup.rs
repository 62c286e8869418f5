//! Removing the caches that nothing uses: those of older versions and of deleted workspaces. They hold the
//! text of records, secrets included, so they must not stay for ever.
//!
//! A workspace on an unmounted drive is missing too. So about once a day each cache notes, in its lock file,
//! the device that its workspace is on, and the workspace counts as deleted only while the folder above it is
//! still on that device. Cleaning up is never worth a failure: what cannot be removed is left for the next time.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::Result;

use super::location::{Location, private};
use super::lock::Lock;
use super::schema::VERSION;
use super::{database, erase};
use crate::workspace::Workspace;
use crate::workspace::stat::Stat;

const DAY: Duration = Duration::from_hours(24);
/// A drive may never come back, or come back under another device number.
const MAX_ABSENCE: Duration = DAY.saturating_mul(90);
/// Looking for another workspace can hang on a network drive, and an answer must not hang with it.
const MAX_WAIT: Duration = Duration::from_millis(50);

/// A cleanup on its own thread. Dropping this waits briefly for it, since the process may be about to end.
pub struct Cleanup(Receiver<()>);

impl Cleanup {
    /// Starts one on a cache's first use, and then at most once a day.
    pub fn start_if_due(location: &Location, workspace: &Workspace, lock: &Lock) -> Option<Self> {
        let mut file = lock.file();
        if location.is_named() || (file.metadata().ok()?.len() > 0 && age(file)? < DAY) {
            return None;
        }
        let device = Stat::of(workspace.root()).map_or(0, |root| root.device);
        let _ = file.write_all(&device.to_le_bytes());
        let (location, (finished, waiting)) = (location.clone(), mpsc::channel());
        let clean = move || {
            remove_unused_caches(&location);
            let _ = finished.send(());
        };
        std::thread::Builder::new().spawn(clean).ok().map(|_| Self(waiting))
    }
}

impl Drop for Cleanup {
    fn drop(&mut self) {
        let _ = self.0.recv_timeout(MAX_WAIT);
    }
}

/// Cleans the folder of this cache, unless the user chose that.
pub fn remove_unused_caches(own: &Location) {
    // Listing the named caches drops the records of those that are gone.
    erase::registered();
    for other in own.neighbours() {
        if is_obsolete(&other).unwrap_or(false) {
            let _ = remove_if_idle(&other);
        }
    }
}

fn is_obsolete(location: &Location) -> Result<bool> {
    let connection = database::connect_without_writing(location)?;
    let Some(version) = database::version(&connection)? else { return Ok(false) };
    let Ok(root) = connection.query_row("SELECT workspace FROM _state", [], |row| row.get::<_, String>(0)) else {
        // Its build was cut short. Only a cache that the user did not name has a device noted.
        return Ok(version <= VERSION && noted_device(location).is_some());
    };
    let root = PathBuf::from(root);
    // A file with any other name than we would have given it is the user's, even in our folder.
    let has_our_name = location.has_usual_name(&root, version);
    Ok(has_our_name && (version < VERSION || is_workspace_gone(&root, location)))
}

fn is_workspace_gone(root: &Path, location: &Location) -> bool {
    let is_missing = |folder: &Path| {
        fs::metadata(folder).is_err_and(|error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory))
    };
    if !is_missing(root) || Workspace::global_root().is_some_and(|global| global == root) {
        return false;
    }
    let above = root.ancestors().find(|folder| !is_missing(folder)).and_then(|folder| Stat::of(folder).ok());
    let is_deleted = above.is_some_and(|folder| Some(folder.device) == noted_device(location));
    let unused_for = File::open(location.beside(".lock")).ok().and_then(|lock| age(&lock));
    is_deleted || unused_for.is_some_and(|age| age > MAX_ABSENCE)
}

fn noted_device(location: &Location) -> Option<u64> {
    Some(u64::from_le_bytes(fs::read(location.beside(".lock")).ok()?.try_into().ok()?))
}

fn remove_if_idle(location: &Location) -> Result<()> {
    let lock = private().create(true).truncate(false).open(location.beside(".lock"))?;
    lock.try_lock()?;
    // A build may have finished since the first look, which took no lock so as not to disturb anyone.
    if !is_obsolete(location)? {
        return Ok(());
    }
    // A reader has let go of the lock file, and other programs never take it, but SQLite knows of them all.
    let connection = database::connect(&location.path)?;
    connection.busy_timeout(Duration::ZERO)?;
    connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")?;
    drop(connection);
    Ok(location.remove_all()?)
}

/// The time since a file was written. One from the future counts as new.
fn age(file: &File) -> Option<Duration> {
    Some(file.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default())
}
