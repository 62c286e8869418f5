//! Waiting for programs that take no lock, such as a shell's `>> log.md`, to close a file.

#![allow(unsafe_code)]

use std::fs::File;
use std::thread::sleep;
use std::time::{Duration, Instant};

pub const MAX_WAIT: Duration = Duration::from_secs(2);
pub const POLL_INTERVAL: Duration = Duration::from_millis(1);
/// Time for a `>>` to get from opening a file to writing in it, where the system cannot be asked.
const GRACE: Duration = Duration::from_millis(10);

/// Waits until no program has this file open for writing. `false` means that one still has.
pub fn wait_until_closed(file: &File) -> bool {
    let start = Instant::now();
    while is_open_for_writing(file) == Some(true) {
        if start.elapsed() > MAX_WAIT {
            return false;
        }
        sleep(POLL_INTERVAL);
    }
    true
}

/// Gives whoever opened a file just before it was replaced the time to finish with it.
pub fn wait_for_stragglers(replaced: &File) {
    match is_open_for_writing(replaced) {
        Some(_) => _ = wait_until_closed(replaced),
        None => sleep(GRACE),
    }
}

/// Linux grants a read lease only on a file that nobody has open for writing, and only to its owner
/// or to root. `file` must itself be open for reading alone.
#[cfg(target_os = "linux")]
fn is_open_for_writing(file: &File) -> Option<bool> {
    use std::os::fd::AsRawFd;

    /// The `libc` crate has no name for it.
    const F_SETSIG: libc::c_int = 10;

    // A network file system gives the same refusal whenever the server has not delegated the file.
    if crate::workspace::is_on_network(file) {
        return None;
    }
    // SAFETY: the descriptor stays open during the call, and these commands take a plain integer.
    let control = |command, argument: libc::c_int| match unsafe { libc::fcntl(file.as_raw_fd(), command, argument) } {
        -1 => Err(std::io::Error::last_os_error()),
        _ => Ok(()),
    };
    // A writer that comes during the lease raises a signal. SIGIO would end this process; SIGURG is ignored.
    control(F_SETSIG, libc::SIGURG).ok()?;
    match control(libc::F_SETLEASE, libc::F_RDLCK) {
        Ok(()) => control(libc::F_SETLEASE, libc::F_UNLCK).ok().map(|()| false),
        Err(error) => (error.kind() == std::io::ErrorKind::WouldBlock).then_some(true),
    }
}

#[cfg(not(target_os = "linux"))]
fn is_open_for_writing(_: &File) -> Option<bool> {
    None
}
