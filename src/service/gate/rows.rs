//! The gate for a query's events.
//!
//! Looking for secrets takes about as long as reading and writing the rows. So once a result proves long, its rows
//! are searched in batches on other threads while the query goes on. They are still masked here, and in order.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver};

use anyhow::Result;
use rusqlite::types::Value;

use super::{Maskable, is_kept, is_locator};
use crate::query::data_size;
use crate::service::{Event, Sink};
use crate::text::secrets::{self, Masker};

/// The size of a batch. So many bytes are first handed on row by row, so that a short result is never held back.
const BATCH_BYTES: usize = 256 << 10;
/// How many batches may be searched at once. More threads would only wait for the query.
const MAX_BATCHES: usize = 4;

/// Masks the events of one query on their way to its reader.
pub struct RowGate<'a> {
    sink: Sink<'a>,
    masker: &'a Masker,
    /// For each section, whether each of its columns locates something.
    locators: Vec<Vec<bool>>,
    /// The query reads the signatures of errors, in which the cache holds masks already.
    reads_signatures: bool,
    has_masked_signature: bool,
    /// The count that the reader has been given.
    secrets: usize,
    /// The size of all rows so far, and of those in `batch`.
    bytes: usize,
    batch_bytes: usize,
    batch: Vec<Row>,
    /// The batches that other threads have, oldest first.
    searched: VecDeque<Receiver<Vec<Row>>>,
}

struct Row {
    section: usize,
    values: Vec<Value>,
    /// It was searched, and has no secret that can be told without other rows.
    is_clean: bool,
}

impl<'a> RowGate<'a> {
    pub fn new(sink: Sink<'a>, masker: &'a Masker, reads_signatures: bool) -> Self {
        Self {
            sink,
            masker,
            locators: Vec::new(),
            reads_signatures,
            has_masked_signature: false,
            secrets: 0,
            bytes: 0,
            batch_bytes: 0,
            batch: Vec::new(),
            searched: VecDeque::new(),
        }
    }

    pub fn send(&mut self, mut event: Event) -> Result<()> {
        match &mut event {
            _ if !self.masker.is_on() => return (self.sink)(event),
            Event::Row { section, values } => {
                return self.take(Row { section: *section, values: std::mem::take(values), is_clean: false });
            }
            Event::Note(note) => note.mask(self.masker),
            Event::Start { caveats } => caveats.mask(self.masker),
            Event::Outline(outline) => {
                let locators = |columns: &[String]| columns.iter().map(|column| is_locator(column)).collect();
                self.locators = outline.sections.iter().map(|part| locators(&part.columns)).collect();
                outline.mask(self.masker);
            }
            Event::Cut(_) | Event::Masked(_) => {}
        }
        self.flush()?;
        self.hand_on(event)
    }

    /// Hands on the rows that are held back.
    pub fn flush(&mut self) -> Result<()> {
        self.wait_for_batches(0)?;
        self.batch_bytes = 0;
        std::mem::take(&mut self.batch).into_iter().try_for_each(|row| self.mask(row))
    }

    fn take(&mut self, row: Row) -> Result<()> {
        let size: usize = row.values.iter().map(|value| size_of::<Value>() + data_size(value)).sum();
        self.bytes = self.bytes.saturating_add(size);
        // A huge row is not held beside others, which keeps the memory that of one row.
        if self.bytes <= BATCH_BYTES || size > MAX_BATCHES * BATCH_BYTES {
            self.flush()?;
            return self.mask(row);
        }
        self.batch.push(row);
        self.batch_bytes += size;
        if self.batch_bytes < BATCH_BYTES {
            return Ok(());
        }
        let (mut batch, (sender, receiver)) = (std::mem::take(&mut self.batch), mpsc::channel());
        self.batch_bytes = 0;
        rayon::spawn(move || {
            let has_secret = |value: &Value| matches!(value, Value::Text(text) if Masker::finds_any(text));
            batch.iter_mut().for_each(|row| row.is_clean = !row.values.iter().any(has_secret));
            // The query may have been given up.
            let _ = sender.send(batch);
        });
        self.searched.push_back(receiver);
        self.wait_for_batches(MAX_BATCHES)
    }

    /// Hands on the oldest batches until only so many are left.
    fn wait_for_batches(&mut self, left: usize) -> Result<()> {
        while self.searched.len() > left
            && let Some(oldest) = self.searched.pop_front()
        {
            oldest.recv()?.into_iter().try_for_each(|row| self.mask(row))?;
        }
        Ok(())
    }

    fn mask(&mut self, Row { section, mut values, is_clean }: Row) -> Result<()> {
        for (value, &is_locator) in values.iter_mut().zip(&self.locators[section]) {
            let Value::Text(text) = value else { continue };
            self.has_masked_signature |= self.reads_signatures && text.contains(secrets::MASK);
            if is_kept(text, is_locator) {
                continue;
            }
            if is_clean {
                self.masker.mask_known(text);
            } else {
                self.masker.mask(text);
            }
        }
        self.hand_on(Event::Row { section, values })
    }

    fn hand_on(&mut self, event: Event) -> Result<()> {
        let secrets = self.masker.count().unwrap_or(0).max(self.has_masked_signature.into());
        let is_more = std::mem::replace(&mut self.secrets, secrets) < secrets;
        let counted = if is_more { (self.sink)(Event::Masked(secrets)) } else { Ok(()) };
        let sent = counted.and_then(|()| (self.sink)(event));
        // A reader that has failed gets nothing further.
        if sent.is_err() {
            self.batch.clear();
            self.searched.clear();
        }
        sent
    }
}
