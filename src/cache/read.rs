//! Reading one changed file into rows, on a parser thread.

use std::fs::{File, OpenOptions};
use std::io::{self, BufReader, ErrorKind, Read};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::batch::Batch;
use super::kind::{Reader, RecordKind, Source, Verdict};
use super::plan::Task;
use super::units::Units;
use super::{Cache, lines};
use crate::formats::{Problem, Severity};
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
    pub cursor: Option<String>,
    /// The next sync should try again, even if the file seems the same.
    pub retry: bool,
}

impl Summary {
    pub fn of(verdict: Verdict) -> Self {
        Self { verdict, from_line: 0, hash: None, cursor: None, retry: false }
    }
}

/// Fills deliveries and sends them on.
pub struct Outbox<'a, 's> {
    pub delivery: Delivery<'a>,
    /// Gives `false` once the writer has stopped.
    send: &'s mut dyn FnMut(Delivery<'a>) -> bool,
    pub closed: bool,
    /// How much it matters if the current file cannot be read.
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
        let lasting = match error.kind() {
            ErrorKind::PermissionDenied => true,
            ErrorKind::ResourceBusy => false,
            _ => error.raw_os_error().is_none(),
        };
        Summary { retry: !lasting, ..Summary::of(Verdict::Records) }
    }

    pub fn refuse(&mut self, line: u32, what: &str, max_bytes: u64) {
        let message = format!("{what} is larger than the limit of {} MiB, and is not read", max_bytes >> 20);
        self.delivery.batch.problem(&Problem::new(self.severity, line, "too-large", message));
    }
}

/// Reads some files in order. `false` means that the writer has stopped.
pub fn files<'a>(
    cache: &Cache,
    units: &Units<'_>,
    tasks: &'a [Task<'a>],
    send: &mut dyn FnMut(Delivery<'a>) -> bool,
) -> bool {
    let mut outbox = Outbox { delivery: Delivery::default(), send, closed: false, severity: Severity::Error };
    let mut buffer = Vec::new();
    for task in tasks {
        (outbox.delivery.batch.file, outbox.delivery.batch.problems) = (task.file, [0; 2]);
        let source = Source { file: task.file, entry: task.entry, workspace: &cache.workspace, context: task.context };
        let reading = match cache.kinds.of(task.entry) {
            Some(kind) => {
                outbox.severity = kind.severity();
                match kind.reader(task.entry) {
                    Reader::Whole { max_bytes, parse } => {
                        let parse = |bytes: &[u8], batch: &mut Batch| parse(&source, bytes, batch);
                        whole(task, kind, max_bytes, parse, &mut buffer, &mut outbox)
                    }
                    Reader::Lines(reader) => open(task.entry)
                        .and_then(|file| lines::read(task, kind, file, |state| reader(&source, state), &mut outbox)),
                    Reader::Container(_) => Ok(container(task, kind, units, &mut outbox)),
                }
            }
            None => Ok(fault(task, &mut outbox)),
        };
        let reading = reading.unwrap_or_else(|error| {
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
fn whole<'a>(
    task: &'a Task<'a>,
    kind: &dyn RecordKind,
    max_bytes: u64,
    parse: impl FnOnce(&[u8], &mut Batch) -> Verdict,
    buffer: &mut Vec<u8>,
    outbox: &mut Outbox<'a, '_>,
) -> io::Result<Reading> {
    let Task { entry, context, .. } = *task;
    outbox.delivery.bytes += entry.stat.size;
    if !load(entry, kind, max_bytes, buffer)? {
        outbox.replace(task, 0);
        // A file that may be no record at all is not worth an error, but an answer may still lack it.
        let verdict = if entry.role.is_certain() { Verdict::Records } else { Verdict::Other };
        if verdict == Verdict::Other {
            outbox.severity = Severity::Warning;
        }
        outbox.refuse(1, "this file", max_bytes);
        return Ok(Reading::Read(Summary::of(verdict)));
    }
    // A parser may read a file's companions too, and only the stamp tells of a change to those.
    let has_companions = entry.key.is_none() && entry.role.file_type().is_some_and(|it| it.has_companions);
    let hash = Some(xxh3_64_with_seed(buffer, if has_companions { entry.stamp as u64 } else { entry.place }) as i64);
    if context.is_none() && task.known.as_ref().is_some_and(|known| known.hash == hash) {
        return Ok(Reading::Unchanged);
    }
    outbox.replace(task, 0);
    let verdict = parse(buffer, &mut outbox.delivery.batch);
    Ok(Reading::Read(Summary { hash, ..Summary::of(verdict) }))
}

/// Puts a unit's bytes in `buffer`, and says whether they are within the limit.
fn load(entry: &Entry, kind: &dyn RecordKind, max_bytes: u64, buffer: &mut Vec<u8>) -> io::Result<bool> {
    buffer.clear();
    if entry.stat.size > max_bytes {
        return Ok(false);
    }
    if let Some(bytes) = kind.load(entry)? {
        *buffer = bytes;
    } else if entry.name().ends_with(".zst") {
        let Some(mut text) = lines::decompress(BufReader::new(open(entry)?), max_bytes)? else { return Ok(false) };
        text.read_to_end(buffer)?;
    } else {
        // One byte more, so that the first read ends short and the second finds the end.
        buffer.reserve(entry.stat.size as usize + 1);
        open(entry)?.take(max_bytes + 1).read_to_end(buffer)?;
    }
    Ok(buffer.len() as u64 <= max_bytes)
}

/// A container has no rows of its own, but it may have failed to list its units.
fn container<'a>(task: &'a Task<'a>, kind: &dyn RecordKind, units: &Units<'_>, outbox: &mut Outbox<'a, '_>) -> Reading {
    outbox.delivery.bytes += task.entry.stat.size;
    outbox.replace(task, 0);
    let is_certain = task.entry.role.is_certain();
    Reading::Read(match units.failure_of(task.entry) {
        None if is_certain || units.has_units(task.entry) => Summary::of(Verdict::Records),
        None => Summary::of(Verdict::Other),
        Some(error) if error.kind() != ErrorKind::InvalidData => outbox.fail(1, error),
        Some(_) if !is_certain => Summary::of(Verdict::Other),
        Some(error) => {
            kind.unknown_format(error).iter().for_each(|problem| outbox.delivery.batch.problem(problem));
            Summary::of(Verdict::Records)
        }
    })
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

pub fn open(entry: &Entry) -> io::Result<File> {
    let mut options = OpenOptions::new();
    // The file may have become a named pipe since the walk saw it.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, rustix::fs::OFlags::NONBLOCK.bits() as i32);
    options.read(true).open(entry.location())
}
