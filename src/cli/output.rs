//! Standard output, buffered so that an answer can be taken back until some of it has left.

use std::io::{self, Write};

const BUFFER: usize = 32 << 10;

#[derive(Default)]
pub struct Output {
    pending: Vec<u8>,
    printed: bool,
}

impl Output {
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
        let mut stdout = io::stdout().lock();
        let written = stdout.write_all(&self.pending).and_then(|()| stdout.flush());
        self.pending.clear();
        written
    }
}
