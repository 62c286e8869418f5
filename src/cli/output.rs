//! Standard output, buffered so that an answer can be taken back until some of it has left.

use std::env;
use std::io::{self, IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};

use super::{masks, pager};

const BUFFER: usize = 32 << 10;

/// Whether to print in colour, by the usual rules for terminals, `NO_COLOR` and `CLICOLOR`.
pub fn has_colour() -> bool {
    // `anstream` takes any value of this for a yes, but scripts set it to 0 to keep escapes out of a pipe.
    let is_declined = !io::stdout().is_terminal() && env::var_os("CLICOLOR_FORCE").is_some_and(|value| value == "0");
    !is_declined && AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

#[derive(Default)]
pub struct Output {
    pending: Vec<u8>,
    printed: bool,
    may_page: bool,
}

impl Output {
    /// Prints an answer that was written in one piece, through a pager if it needs one.
    pub fn finish_in_pager(mut self) -> io::Result<()> {
        self.may_page = true;
        self.flush()
    }

    /// Drops what is pending, and says whether that was everything written so far.
    pub fn take_back(&mut self) -> bool {
        self.pending.clear();
        !self.printed
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.pending.len() >= BUFFER {
            self.flush()?;
        }
        self.pending.extend_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.printed |= !self.pending.is_empty();
        masks::printed(&self.pending);
        if self.may_page && pager::show(&self.pending)? {
            self.pending.clear();
        }
        // This passes the bytes on as they are, and makes a Windows console understand the colours.
        let mut stdout = AutoStream::always(io::stdout().lock());
        let written = stdout.write_all(&self.pending).and_then(|()| stdout.flush());
        self.pending.clear();
        written
    }
}
