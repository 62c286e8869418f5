//! The lock with which `obs` writers take turns in a folder. It leaves no file behind, even after a kill.

use std::fs::File;
use std::path::Path;

/// Waits for other `obs` writers of a folder, and holds them off until the result is dropped. A
/// second call for the same folder would wait for the first, also in the same process. `None` means
/// that the folder is gone, or that its file system has no locks.
#[cfg(not(windows))]
pub fn lock_folder(folder: &Path) -> Option<File> {
    let handle = File::open(folder).ok()?;
    handle.lock().ok().map(|()| handle)
}

/// Windows cannot lock a folder. There the lock is a hidden file that only one handle can have open,
/// and that the system deletes when that handle closes.
#[cfg(windows)]
pub fn lock_folder(folder: &Path) -> Option<File> {
    use std::os::windows::fs::OpenOptionsExt;
    use std::time::Duration;

    const FILE_ATTRIBUTE_HIDDEN: u32 = 0x2;
    const FILE_FLAG_DELETE_ON_CLOSE: u32 = 0x0400_0000;
    const ERROR_ACCESS_DENIED: i32 = 5;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    const MAX_DENIALS: u32 = 100;

    let mut options = File::options();
    options.write(true).create(true).truncate(false).share_mode(0);
    options.attributes(FILE_ATTRIBUTE_HIDDEN).custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
    let mut denials = 0;
    loop {
        match options.open(folder.join(".obs.lock")).map_err(|error| error.raw_os_error()) {
            Ok(handle) => return Some(handle),
            Err(Some(ERROR_SHARING_VIOLATION)) => denials = 0,
            // Access is also denied for the moment in which the last holder's file is being deleted.
            Err(Some(ERROR_ACCESS_DENIED)) if denials < MAX_DENIALS => denials += 1,
            Err(_) => return None,
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}
