//! The worker's own side: one job in on standard input, replies out on standard output.

use std::io::{self, BufWriter, Write};
use std::{process, thread};

use anyhow::{Context, Result, ensure};
use rusqlite::types::Value;

use super::{Job, Reply};
use crate::cache::Observer;
use crate::query::{HeapLimit, data_size};
use crate::service::{Error, ErrorKind, Event, Service};

/// What a value counts for apart from its text, so that endless rows of numbers reach the size limit too.
const BYTES_PER_VALUE: usize = 8;

/// Runs one job. This fails only if the replies cannot be sent.
pub fn serve() -> Result<()> {
    let mut out = BufWriter::new(io::stdout());
    let result = run(&mut out).map_err(Error::from);
    send(&mut out, &Reply::End(result))
}

fn run(out: &mut dyn Write) -> Result<()> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let Job { settings, request, max_bytes } = serde_json::from_str(&line).context("the job is not understood")?;
    thread::Builder::new().spawn(|| {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        // Nobody is left to answer, and a reader has nothing to clean up.
        process::exit(0)
    })?;

    let (max_bytes, mut bytes) = (max_bytes.unwrap_or(usize::MAX), 0_usize);
    let mut forward = |mut event: Event| {
        match &mut event {
            Event::Start { .. } => bytes = 0,
            Event::Row { values, .. } => {
                let room = max_bytes - bytes;
                bytes = bytes.saturating_add(values.iter().map(|value| BYTES_PER_VALUE + data_size(value)).sum());
                if bytes > max_bytes {
                    cut(values, room);
                }
            }
            _ => {}
        }
        send(out, &Reply::Event(event))?;
        let too_large =
            || Error::new(ErrorKind::TooLarge, format!("the answer is over {} MiB; add a LIMIT", max_bytes >> 20));
        ensure!(bytes <= max_bytes, too_large());
        Ok(())
    };
    Ok(Service::open(settings, &Forwarder)?.query_guarded(&request, |_| Ok(HeapLimit::set()), &mut forward)?)
}

/// Shortens a row's texts and blobs until together they fit in `room`.
fn cut(values: &mut [Value], mut room: usize) {
    for value in values {
        match value {
            Value::Text(text) => text.truncate(text.floor_char_boundary(room)),
            Value::Blob(bytes) => bytes.truncate(room),
            _ => {}
        }
        room -= data_size(value);
    }
}

/// Rows may wait in a buffer. Any other reply leaves at once, since the time limit runs from one of them.
fn send(out: &mut dyn Write, reply: &Reply) -> Result<()> {
    let mut line = serde_json::to_vec(reply)?;
    line.push(b'\n');
    out.write_all(&line)?;
    if !matches!(reply, Reply::Event(Event::Row { .. })) {
        out.flush()?;
    }
    Ok(())
}

/// Passes on the news of a sync. A reply that cannot be sent fails again with the next event.
struct Forwarder;

impl Observer for Forwarder {
    fn note(&self, message: &str) {
        let _ = send(&mut io::stdout(), &Reply::SyncNote(message.into()));
    }

    fn progress(&self, done: u64, total: u64) {
        let _ = send(&mut io::stdout(), &Reply::SyncProgress { done, total });
    }
}
