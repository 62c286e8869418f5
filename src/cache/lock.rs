//! The lock file beside the cache. The system releases it when its holder dies, however that happens.

use std::fs::{File, TryLockError};
use std::io;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::Observer;
use super::location::{Location, create_folder, private};

/// A shorter wait is not worth a word. While an agent writes, a crowd of readers on a busy machine can each wait
/// for a few tenths of a second, and nothing is wrong.
const PATIENCE: Duration = Duration::from_secs(1);

/// Dropping it releases the lock.
pub struct Lock {
    file: File,
    waited: bool,
    /// The user has been told of a wait.
    said: bool,
}

impl Lock {
    pub fn open(location: &Location) -> Result<Self> {
        let path = location.beside(".lock");
        let open = || private().create(true).truncate(false).open(&path);
        let file = open().or_else(|error| create_folder(path.parent().ok_or(error)?).and_then(|()| open()));
        let file = file.with_context(|| format!("cannot write the cache {}", location.path.display()))?;
        Ok(Self { file, waited: false, said: false })
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    /// Whether another process was in the way at any time since this was opened.
    pub fn has_waited(&self) -> bool {
        self.waited
    }

    /// A shared lock, if the lock file exists and nobody is writing.
    pub fn share_at_once(location: &Location) -> Option<File> {
        File::open(location.beside(".lock")).ok().filter(|file| file.try_lock_shared().is_ok())
    }

    /// Takes the lock along with other readers.
    pub fn share(&mut self, observer: &dyn Observer) -> Result<()> {
        self.acquire(File::try_lock_shared, File::lock_shared, observer)
    }

    /// Takes the lock alone.
    pub fn take(&mut self, observer: &dyn Observer) -> Result<()> {
        self.acquire(File::try_lock, File::lock, observer)
    }

    /// Takes the lock alone if nobody has it, and says whether it did.
    pub fn take_at_once(&mut self) -> Result<bool> {
        self.attempt(File::try_lock)
    }

    pub fn release(&self) {
        // Closing the file releases it in any case.
        let _ = self.file.unlock();
    }

    fn acquire(
        &mut self,
        at_once: fn(&File) -> Result<(), TryLockError>,
        blocking: fn(&File) -> io::Result<()>,
        observer: &dyn Observer,
    ) -> Result<()> {
        let start = Instant::now();
        while start.elapsed() < PATIENCE {
            if self.attempt(at_once)? {
                return Ok(());
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        if !std::mem::replace(&mut self.said, true) {
            observer.note("waiting for another obs to finish updating the cache");
        }
        blocking(&self.file).context("cannot lock the cache")
    }

    fn attempt(&mut self, at_once: fn(&File) -> Result<(), TryLockError>) -> Result<bool> {
        match at_once(&self.file) {
            Ok(()) => Ok(true),
            Err(TryLockError::WouldBlock) => {
                self.waited = true;
                Ok(false)
            }
            Err(TryLockError::Error(error)) => Err(error).context("cannot lock the cache"),
        }
    }
}
