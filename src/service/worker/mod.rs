//! SQL in a process of its own, which can always be stopped.
//!
//! SQLite looks for an interrupt only between steps, and its memory limit holds for a whole process. So a
//! front end that lives on runs each query in a worker: this same program, started with [`ARGUMENT`]. The
//! worker reads one [`Job`] as a line of JSON, and writes one [`Reply`] a line. It ends when its input closes,
//! so it never outlives the program that started it.

mod child;

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{env, thread};

use anyhow::Context;
use serde::{Deserialize, Serialize};

pub use child::serve;

use super::query::{Sink, collect};
use super::{Answer, Error, ErrorKind, Event, QueryRequest, Result, Service, Settings};
use crate::query::Results;

/// The one argument that makes the program a worker.
pub const ARGUMENT: &str = "--sql-worker";

#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    /// How long the SQL may run, not counting the sync.
    pub time: Option<Duration>,
    /// About how many bytes its rows may hold. The row that passes this is given cut short, and then an error.
    pub bytes: Option<usize>,
    /// Sync in the worker, so that stopping it stops the sync too. A server leaves this off: a first sync
    /// that outlasts its clients' patience would never end.
    pub stops_sync: bool,
}

#[derive(Serialize, Deserialize)]
struct Job {
    settings: Settings,
    request: QueryRequest,
    max_bytes: Option<usize>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reply {
    SyncNote(String),
    SyncProgress {
        done: u64,
        total: u64,
    },
    Event(Event),
    /// The last reply.
    End(Result<()>),
}

/// A process that is waiting for its one query. Dropping this kills it.
pub struct Worker {
    service: Service,
    process: Process,
    input: ChildStdin,
    replies: BufReader<ChildStdout>,
}

/// A worker's process, for any thread to stop.
#[derive(Clone)]
pub struct Process(Arc<Mutex<Child>>);

/// Cancels a query when whatever waits for it is dropped.
pub struct CancelOnDrop(pub Process);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl Service {
    /// Starts a worker, without waiting for it.
    pub fn worker(&self) -> Result<Worker> {
        // On Linux this name outlives an upgrade that replaces the program.
        let own = Some(PathBuf::from(format!("/proc/{}/exe", std::process::id()))).filter(|path| path.exists());
        let mut command = Command::new(own.map_or_else(env::current_exe, Ok).context("cannot find the obs program")?);
        command.arg(ARGUMENT).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().context("cannot start the query")?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).context("the query has no pipes")?;
        let process = Process(Arc::new(Mutex::new(child)));
        Ok(Worker { service: self.clone(), process, input, replies: BufReader::new(output) })
    }
}

impl Worker {
    pub fn process(&self) -> Process {
        self.process.clone()
    }

    /// Does what [`Service::report`] does, within limits.
    pub fn report(self, request: QueryRequest, limits: Limits) -> Result<Answer<Results>> {
        collect(|sink| self.query(request, limits, sink))
    }

    /// Does what [`Service::query`] does, within limits.
    pub fn query(mut self, request: QueryRequest, limits: Limits, sink: Sink<'_>) -> Result<()> {
        let mut settings = self.service.settings.clone();
        settings.scope = settings.scope.pinned(&self.service.workspace);
        if !limits.stops_sync {
            self.service.read(self.service.freshness(), |_| Ok(()))?;
            settings.no_sync = true;
        }
        let job = serde_json::to_string(&Job { settings, request, max_bytes: limits.bytes });
        // If the worker is gone, the end of its replies says so.
        let _ = self.input.write_all((job.context("cannot send the query")? + "\n").as_bytes());

        let (process, (started, starts)) = (self.process(), mpsc::channel());
        let timer = thread::Builder::new().spawn(move || limits.time.filter(|&time| process.stop_after(time, &starts)));
        let timer = timer.context("cannot time the query")?;
        let result = self.relay(&started, sink);
        drop(started);
        self.service.observer.finished();
        match (result, timer.join().unwrap_or_default()) {
            (Err(error), Some(time)) if error.kind == ErrorKind::Stopped => Err(timed_out(time)),
            (result, _) => result,
        }
    }

    /// Passes the replies on until the last, and tells `started` when the SQL starts to run.
    fn relay(&mut self, started: &mpsc::Sender<()>, sink: Sink<'_>) -> Result<()> {
        let observer = self.service.observer;
        let mut line = Vec::new();
        loop {
            line.clear();
            self.replies.read_until(b'\n', &mut line).context("cannot read the query's answer")?;
            if !line.ends_with(b"\n") {
                let status = self.process.stop().context("cannot end the query")?;
                return Err(Error::new(ErrorKind::Stopped, format!("the query ended with {status}")));
            }
            match serde_json::from_slice(&line).context("cannot read the query's answer")? {
                Reply::SyncNote(note) => observer.note(&note),
                Reply::SyncProgress { done, total } => observer.progress(done, total),
                Reply::Event(event) => {
                    if matches!(event, Event::Start { .. }) {
                        observer.finished();
                        // With no time limit nobody is listening.
                        let _ = started.send(());
                    }
                    sink(event)?;
                }
                Reply::End(result) => return result,
            }
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.process.cancel();
    }
}

impl Process {
    /// Ends the query at once. It then fails with [`ErrorKind::Stopped`], unless it had finished.
    pub fn cancel(&self) {
        // Nothing more can be done about a process that cannot be killed.
        let _ = self.stop();
    }

    fn stop(&self) -> std::io::Result<std::process::ExitStatus> {
        let mut child: MutexGuard<'_, Child> = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        child.kill()?;
        child.wait()
    }

    /// Stops the process if `time` passes after a start and the channel is still open. Says whether it did.
    fn stop_after(&self, time: Duration, starts: &mpsc::Receiver<()>) -> bool {
        let mut signal = starts.recv().map_err(RecvTimeoutError::from);
        while signal.is_ok() {
            signal = starts.recv_timeout(time);
        }
        let is_late = signal == Err(RecvTimeoutError::Timeout);
        if is_late {
            self.cancel();
        }
        is_late
    }
}

/// The error of a query that ran out of time.
pub fn timed_out(time: Duration) -> Error {
    let message = format!("the query was stopped at its timeout of {} s; any output is incomplete", time.as_secs_f64());
    Error::new(ErrorKind::TimedOut, message)
}
