//! Reading one changed file into rows, on a parser thread.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind, Read};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::batch::Batch;
use super::kinds::{self, Reader, Source, Verdict};
use super::lines;
use super::plan::Task;
use crate::formats::{Problem, Severity, markdown};
use crate::workspace::{Entry, Role};

/// A delivery is sent on at this weight: large enough to make the handing over cheap, small enough
/// that a dozen in flight are little memory.
const FULL: usize = 1 << 20;

/// Rows, with what the writer has to do before and after inserting them.
#[derive(Default)]
pub struct Delivery<'a> {
    /// Files whose old rows have to go first, from this line on.
    pub replaced: Vec<(&'a Task<'a>, u32)>,
    pub batch: Batch,
    /// Files whose last rows are in this batch or an earlier one.
    pub finished: Vec<(&'a Task<'a>, Reading)>,
    /// Of the files, for the progress bar.
    pub bytes: u64,
}

/// How reading a file ended.
#[derive(Debug)]
pub enum Reading {
    /// Its content is what the cache has already.
    Unchanged,
    Vanished,
    Read(Summary),
}

#[derive(Debug)]
pub struct Summary {
    pub verdict: Verdict,
    /// The first line whose rows were replaced; 0 for the whole file.
    pub from_line: u32,
    pub hash: Option<i64>,
    pub resume: Option<String>,
    /// The next sync should try again, even if the file seems the same.
    pub retry: bool,
}

impl Summary {
    pub fn of(verdict: Verdict) -> Self {
        Self { verdict, from_line: 0, hash: None, resume: None, retry: false }
    }
}

/// Fills deliveries and sends them on.
pub struct Outbox<'a, 's> {
    pub delivery: Delivery<'a>,
    /// Gives `false` once the writer has stopped.
    send: &'s mut dyn FnMut(Delivery<'a>) -> bool,
    pub closed: bool,
    /// Of failing to read the current file. Nobody can repair a transcript, so that must not fail a check.
    severity: Severity,
}

impl<'a> Outbox<'a, '_> {
    pub fn send_if_full(&mut self) {
        if self.delivery.batch.weight() >= FULL {
            self.send();
        }
    }

    fn send(&mut self) {
        let full = std::mem::take(&mut self.delivery);
        (self.delivery.batch.file, self.delivery.batch.problems) = (full.batch.file, full.batch.problems);
        self.closed |= !(self.send)(full);
    }

    /// Starts a file's new rows.
    pub fn replace(&mut self, task: &'a Task<'a>, from_line: u32) {
        self.delivery.replaced.push((task, from_line));
        let is_transcript = matches!(task.entry.role, Role::Transcript { .. });
        self.severity = if is_transcript { Severity::Warning } else { Severity::Error };
        if from_line == 0 && task.entry.has_odd_name() && task.entry.role.is_certain() {
            let message = "this file's name is not UTF-8; its other bytes are shown as \\xNN";
            self.delivery.batch.problem(&Problem::warning(1, "odd-file-name", message));
        }
    }

    /// Records that a file cannot be read from this line on.
    pub fn fail(&mut self, line: u32, error: &io::Error) -> Summary {
        self.delivery.batch.unread(&Problem::new(
            self.severity,
            line,
            "unreadable",
            format!("cannot be read: {error}"),
        ));
        // Permissions and a bad archive stay as they are until the stamp changes.
        let lasting = error.kind() == ErrorKind::PermissionDenied || error.raw_os_error().is_none();
        Summary { retry: !lasting, ..Summary::of(Verdict::Records) }
    }

    pub fn refuse(&mut self, line: u32, what: &str, most_bytes: u64) {
        let message = format!("{what} is larger than the limit of {} MiB, and is not read", most_bytes >> 20);
        self.delivery.batch.problem(&Problem::new(self.severity, line, "too-large", message));
    }
}

/// Reads some files in order. `false` means that the writer has stopped.
pub fn files<'a>(tasks: &'a [Task<'a>], send: &mut dyn FnMut(Delivery<'a>) -> bool) -> bool {
    let mut outbox = Outbox { delivery: Delivery::default(), send, closed: false, severity: Severity::Error };
    let mut buffer = Vec::new();
    for task in tasks {
        (outbox.delivery.batch.file, outbox.delivery.batch.problems) = (task.file, [0; 2]);
        let reading = file(task, &mut buffer, &mut outbox).unwrap_or_else(|error| {
            if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) {
                return Reading::Vanished;
            }
            outbox.replace(task, 0);
            Reading::Read(outbox.fail(1, &error))
        });
        outbox.delivery.finished.push((task, reading));
        outbox.send_if_full();
    }
    outbox.send();
    !outbox.closed
}

/// An error means that nothing of the file has gone into the outbox.
fn file<'a>(task: &'a Task<'a>, buffer: &mut Vec<u8>, outbox: &mut Outbox<'a, '_>) -> io::Result<Reading> {
    let Task { file, entry, context, .. } = *task;
    let source = Source { file, entry, context };
    let parse = match entry.role.kind().map(kinds::reader) {
        Some(Reader::Whole(parse)) => parse,
        Some(Reader::Lines(reader)) => return lines::read(task, open(entry)?, |state| reader(&source, state), outbox),
        None => return Ok(fault(task, outbox)),
    };
    outbox.delivery.bytes += entry.stat.size;
    buffer.clear();
    if entry.stat.size <= markdown::MOST_BYTES {
        // One byte more, so that the first read ends short and the second finds the end.
        buffer.reserve(entry.stat.size as usize + 1);
        open(entry)?.take(markdown::MOST_BYTES + 1).read_to_end(buffer)?;
    }
    if entry.stat.size.max(buffer.len() as u64) > markdown::MOST_BYTES {
        outbox.replace(task, 0);
        // A file that may be no record at all is not worth an error, but an answer may still lack it.
        let verdict = if entry.role.is_certain() { Verdict::Records } else { Verdict::Other };
        if verdict == Verdict::Other {
            outbox.severity = Severity::Warning;
        }
        outbox.refuse(1, "this file", markdown::MOST_BYTES);
        return Ok(Reading::Read(Summary::of(verdict)));
    }
    let hash = Some(xxh3_64_with_seed(buffer, entry.place) as i64);
    if context.is_none() && task.known.as_ref().is_some_and(|known| known.hash == hash) {
        return Ok(Reading::Unchanged);
    }
    outbox.replace(task, 0);
    let verdict = parse(&source, buffer, &mut outbox.delivery.batch);
    Ok(Reading::Read(Summary { hash, ..Summary::of(verdict) }))
}

fn fault<'a>(task: &'a Task<'a>, outbox: &mut Outbox<'a, '_>) -> Reading {
    outbox.replace(task, 0);
    match &task.entry.role {
        Role::Fault(problem) if matches!(problem.code, "unreadable" | "source-outside") => {
            outbox.delivery.batch.unread(problem)
        }
        Role::Fault(problem) => outbox.delivery.batch.problem(problem),
        _ => {}
    }
    Reading::Read(Summary::of(Verdict::Other))
}

fn open(entry: &Entry) -> io::Result<File> {
    let mut options = OpenOptions::new();
    // The file may have become a named pipe since the walk saw it.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, rustix::fs::OFlags::NONBLOCK.bits() as i32);
    options.read(true).open(entry.location())
}
