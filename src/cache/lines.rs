//! Streaming a JSONL file to its reader, from where the last sync stopped if it can.
//!
//! A sync goes on at an offset only if [the bytes before it are the same](super::prefix).

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};

use serde::{Deserialize, Serialize};

use super::kind::{LineReader, RecordKind, Verdict};
use super::plan::Task;
use super::prefix::Hasher;
use super::read::{Outbox, Reading, Summary};
use crate::formats::Problem;
use crate::formats::decode::{decode, has_utf16_bom};
use crate::workspace::Entry;

const MAX_LINE_BYTES: u64 = 64 << 20;
const MAX_DECOMPRESSED_BYTES: u64 = 1 << 30;
/// Transcripts shrink to a tenth or so. A small file that holds far more would keep a sync busy for minutes.
const MAX_RATIO: u64 = 200;
/// UTF-16 is decoded in memory.
const MAX_UTF16_BYTES: u64 = 128 << 20;
const BUFFER: usize = 128 << 10;

/// How far the whole lines of a file go.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Cursor {
    bytes: u64,
    lines: u32,
    problems: [u32; 2],
    /// An unterminated line followed.
    tail: bool,
    /// The reader wanted no more of this file.
    declined: bool,
    state: Option<String>,
}

pub fn read<'a, 'r>(
    task: &'a Task<'a>,
    kind: &dyn RecordKind,
    file: File,
    new_reader: impl FnOnce(Option<&str>) -> Box<dyn LineReader + 'r>,
    outbox: &mut Outbox<'a, '_>,
) -> io::Result<Reading> {
    let mut input = BufReader::with_capacity(BUFFER.min(task.entry.stat.size as usize + 1), file);
    if task.entry.path.ends_with(".zst") || has_utf16_bom(input.fill_buf()?) {
        outbox.delivery.bytes += task.entry.stat.size;
        let unpacked = unpack(task.entry, kind, input)?;
        outbox.replace(task, 0);
        let (unpacked, problem) = match unpacked {
            Unpacked::Text(text, problem) => (text, problem),
            Unpacked::LargerThan(most) => {
                outbox.refuse(1, "this file's text", most);
                return Ok(Reading::Read(Summary::of(Verdict::Records)));
            }
        };
        problem.iter().for_each(|problem| outbox.delivery.batch.problem(problem));
        let (cursor, hasher) = (Cursor::default(), Hasher::new(task.entry));
        let mut stream = Stream { reader: new_reader(None), cursor, hasher, counted: false };
        return Ok(Reading::Read(stream.run(unpacked, outbox).unwrap_or_else(|failed| failed)));
    }
    let (cursor, hasher) = resume(task, &mut input)?;
    outbox.delivery.bytes += cursor.bytes;
    if cursor.declined || (cursor.bytes > 0 && !cursor.tail && input.fill_buf()?.is_empty()) {
        return Ok(Reading::Unchanged);
    }
    let from_line = if cursor.lines == 0 { 0 } else { cursor.lines.saturating_add(1) };
    outbox.delivery.batch.problems = cursor.problems;
    outbox.replace(task, from_line);
    let mut stream = Stream { reader: new_reader(cursor.state.as_deref()), cursor, hasher, counted: true };
    let summary = match stream.run(&mut input, outbox) {
        Ok(summary) => {
            let cursor = serde_json::to_string(&stream.cursor).ok();
            Summary { hash: Some(stream.hasher.digest()), cursor, ..summary }
        }
        Err(failed) => failed,
    };
    Ok(Reading::Read(Summary { from_line, ..summary }))
}

/// Leaves `input` after the lines that need no reading again, and gives their hash.
fn resume(task: &Task<'_>, input: &mut BufReader<File>) -> io::Result<(Cursor, Hasher)> {
    // A second reading, with a context, starts from the top.
    let known = task.known.as_ref().filter(|_| task.context.is_none());
    let cursor = known.and_then(|known| serde_json::from_str::<Cursor>(known.cursor.as_ref()?).ok());
    if let Some((known, cursor)) = known.zip(cursor).filter(|(_, cursor)| cursor.lines > 0) {
        // The listed size can be behind the cursor, if another sync has read on since the file was listed.
        let size = input.get_ref().metadata()?.len();
        if cursor.bytes <= size {
            let hasher = Hasher::of_prefix(task.entry, input, cursor.bytes)?;
            if known.hash == Some(hasher.digest()) {
                return Ok((cursor, hasher));
            }
            input.rewind()?;
        }
    }
    Ok((Cursor::default(), Hasher::new(task.entry)))
}

/// `None` past the limit. Measuring first is quick, and spares parsing a gigabyte to refuse it.
pub fn decompress(mut input: BufReader<File>, most: u64) -> io::Result<Option<Box<dyn BufRead>>> {
    let mut measured = zstd::Decoder::with_buffer(&mut input)?.take(most + 1);
    // Damage is reported by the real pass, at its line.
    if io::copy(&mut measured, &mut io::sink()).is_ok_and(|size| size > most) {
        return Ok(None);
    }
    input.rewind()?;
    let text = zstd::Decoder::with_buffer(input)?.take(most);
    Ok(Some(Box::new(BufReader::with_capacity(BUFFER, text))))
}

/// What came of decompressing a file, decoding it, or both.
enum Unpacked {
    /// Its text as UTF-8, and its problem if some of it did not decode.
    Text(Box<dyn BufRead>, Option<Problem>),
    LargerThan(u64),
}

fn unpack(entry: &Entry, kind: &dyn RecordKind, input: BufReader<File>) -> io::Result<Unpacked> {
    let mut text: Box<dyn BufRead> = if !entry.path.ends_with(".zst") {
        Box::new(input)
    } else if kind.is_own_archive(entry) {
        Box::new(BufReader::with_capacity(BUFFER, zstd::Decoder::with_buffer(input)?))
    } else {
        let most = entry.stat.size.saturating_mul(MAX_RATIO).clamp(MAX_LINE_BYTES, MAX_DECOMPRESSED_BYTES);
        let Some(text) = decompress(input, most)? else { return Ok(Unpacked::LargerThan(most)) };
        text
    };
    if !has_utf16_bom(text.fill_buf()?) {
        return Ok(Unpacked::Text(text, None));
    }
    let mut bytes = Vec::new();
    if text.take(MAX_UTF16_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_UTF16_BYTES {
        return Ok(Unpacked::LargerThan(MAX_UTF16_BYTES));
    }
    let decoded = decode(&bytes);
    Ok(Unpacked::Text(Box::new(io::Cursor::new(decoded.text.into_owned())), decoded.problem))
}

struct Stream<'r> {
    reader: Box<dyn LineReader + 'r>,
    cursor: Cursor,
    /// Of the bytes before `cursor`.
    hasher: Hasher,
    /// The bytes that it reads are the file's own, and so count as progress.
    counted: bool,
}

impl Stream<'_> {
    /// Leaves the cursor after the last whole line, unless the file fails to be read.
    fn run(&mut self, mut input: impl BufRead, outbox: &mut Outbox<'_, '_>) -> Result<Summary, Summary> {
        let mut line = Vec::new();
        while !outbox.closed && !self.cursor.declined {
            let number = self.cursor.lines.saturating_add(1);
            // Most lines lie whole in the buffer, and need no copy.
            let buffered = input.fill_buf().map_err(|error| outbox.fail(number, &error))?;
            if let Some(end) = memchr::memchr(b'\n', &buffered[..buffered.len().min(BUFFER)]) {
                self.hasher.update(&buffered[..=end]);
                self.reader.line(number, &buffered[..end], true, &mut outbox.delivery.batch);
                input.consume(end + 1);
                outbox.delivery.bytes += if self.counted { end as u64 + 1 } else { 0 };
                self.pass_line(end as u64 + 1, outbox);
                continue;
            }
            let (length, too_long) =
                self.next_line(&mut input, &mut line).map_err(|error| outbox.fail(number, &error))?;
            outbox.delivery.bytes += if self.counted { length } else { 0 };
            let terminated = line.pop_if(|byte| *byte == b'\n').is_some();
            // The state has to be the one before an unterminated line, which is read again.
            if !terminated {
                self.save_state(length > 0, outbox);
            }
            if too_long {
                outbox.refuse(number, "this line", MAX_LINE_BYTES);
            } else if length > 0 {
                self.reader.line(number, &line, terminated, &mut outbox.delivery.batch);
            }
            if !terminated {
                return Ok(Summary::of(self.reader.finish(&mut outbox.delivery.batch)));
            }
            self.pass_line(length, outbox);
        }
        self.save_state(false, outbox);
        Ok(Summary::of(self.reader.finish(&mut outbox.delivery.batch)))
    }

    /// Moves the cursor past a whole line that the reader has had.
    fn pass_line(&mut self, length: u64, outbox: &mut Outbox<'_, '_>) {
        self.cursor.bytes += length;
        self.cursor.lines = self.cursor.lines.saturating_add(1);
        self.cursor.declined = self.reader.declines();
        outbox.send_if_full();
    }

    /// Reads a line with its LF, and hashes it if it has one. Gives its length, and whether it is too
    /// long, in which case `line` holds only its end.
    fn next_line(&mut self, input: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<(u64, bool)> {
        let mut read = |line: &mut Vec<u8>, most: u64| {
            line.clear();
            input.by_ref().take(most).read_until(b'\n', line).map(|length| length as u64)
        };
        let mut length = read(line, MAX_LINE_BYTES + 1)?;
        if line.ends_with(b"\n") {
            self.hasher.update(line);
            return Ok((length, false));
        }
        if length <= MAX_LINE_BYTES {
            return Ok((length, false));
        }
        let mut hasher = self.hasher.clone();
        while !line.is_empty() {
            hasher.update(line);
            if line.ends_with(b"\n") {
                self.hasher = hasher;
                break;
            }
            length += read(line, BUFFER as u64)?;
        }
        Ok((length, true))
    }

    fn save_state(&mut self, tail: bool, outbox: &Outbox<'_, '_>) {
        let problems = if self.cursor.lines == 0 { [0; 2] } else { outbox.delivery.batch.problems };
        self.cursor = Cursor { tail, problems, state: self.reader.state(), ..self.cursor };
    }
}
