//! Stopping a query. SQLite looks for an interrupt only between steps, and one call of `instr()` can
//! take many seconds, so the last resort is to end the process. A reader has nothing to clean up.

use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{process, thread};

use anyhow::{Result, anyhow};
use rusqlite::{Connection, InterruptHandle};

/// The exit code after Ctrl-C, as shells have it.
pub const INTERRUPTED: i32 = 130;
/// How long SQLite has to heed an interrupt.
const GRACE: Duration = Duration::from_millis(500);
/// An interrupt that falls between two statements is lost, so it is repeated.
const REPEAT: Duration = Duration::from_millis(10);

/// Makes SIGINT end the process even where it was inherited as ignored, as in a script's background job.
pub fn exit_on_ctrl_c() {
    // Without a handler of ours, the system's own does nearly as well.
    let _ = ctrlc::set_handler(|| process::exit(INTERRUPTED));
}

/// Runs `work`, which uses `connection`, for no longer than `timeout`.
pub fn within(timeout: Option<Duration>, connection: &Connection, work: impl FnOnce() -> Result<()>) -> Result<()> {
    let Some(timeout) = timeout else { return work() };
    let (working, done) = mpsc::channel();
    let handle = connection.get_interrupt_handle();
    let watchdog = thread::Builder::new().spawn(move || watch(timeout, &done, &handle))?;
    let result = work();
    drop(working);
    let timed_out = watchdog.join().unwrap_or(false);
    result.map_err(|error| if timed_out { anyhow!(complaint(timeout)) } else { error })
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
    let _ = writeln!(io::stderr(), "obs: {}", complaint(timeout));
    process::exit(2)
}

fn complaint(timeout: Duration) -> String {
    format!("the query was stopped at its timeout of {} s; any output is incomplete", timeout.as_secs_f64())
}
