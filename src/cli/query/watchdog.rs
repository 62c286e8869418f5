//! Stopping a query. SQLite looks for an interrupt only between steps, and one call of `instr()` can
//! take many seconds, so the last resort is to end the process. A reader has nothing to clean up.

use std::cell::Cell;
use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};
use std::{process, thread};

use rusqlite::InterruptHandle;

use crate::service::Error;
use crate::service::worker::timed_out;

/// The exit code after Ctrl-C, as shells have it.
const INTERRUPTED: i32 = 130;
/// How long SQLite has to heed an interrupt.
const GRACE: Duration = Duration::from_millis(500);
/// An interrupt that falls between two statements is lost, so it is repeated.
const REPEAT: Duration = Duration::from_millis(10);

/// Makes SIGINT end the process even where it was inherited as ignored, as in a script's background job.
pub fn exit_on_ctrl_c() {
    // Without a handler of ours, the system's own does nearly as well.
    let _ = ctrlc::set_handler(|| process::exit(INTERRUPTED));
}

/// A time limit on SQL that runs in this process.
pub struct Watchdog {
    timeout: Option<Duration>,
    has_fired: Cell<bool>,
}

/// The clock runs until this is dropped.
pub struct Watching<'a> {
    watchdog: &'a Watchdog,
    running: Option<(Sender<()>, JoinHandle<bool>)>,
}

impl Watchdog {
    pub fn new(timeout: Option<Duration>) -> Self {
        Self { timeout, has_fired: Cell::new(false) }
    }

    pub fn watch(&self, handle: InterruptHandle) -> io::Result<Watching<'_>> {
        let (working, done) = mpsc::channel();
        let start = |timeout| thread::Builder::new().spawn(move || watch(timeout, &done, &handle));
        let running = self.timeout.map(start).transpose()?.map(|thread| (working, thread));
        Ok(Watching { watchdog: self, running })
    }

    /// Puts the time limit in place of the error that it caused.
    pub fn explain(&self, error: Error) -> Error {
        self.timeout.filter(|_| self.has_fired.get()).map_or(error, timed_out)
    }
}

impl Drop for Watching<'_> {
    fn drop(&mut self) {
        if let Some((working, thread)) = self.running.take() {
            drop(working);
            self.watchdog.has_fired.set(thread.join().unwrap_or(false));
        }
    }
}

/// Says whether time ran out before the other end of `done` was dropped.
fn watch(timeout: Duration, done: &Receiver<()>, handle: &InterruptHandle) -> bool {
    let outlasts = |wait| done.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
    if !outlasts(timeout) {
        return false;
    }
    let late = Instant::now();
    while late.elapsed() < GRACE {
        handle.interrupt();
        if !outlasts(REPEAT) {
            return true;
        }
    }
    let _ = writeln!(io::stderr(), "obs: {}", timed_out(timeout));
    process::exit(2)
}
