//! Answering a line that is not JSON. JSON-RPC gives it the error -32700, but `rmcp` passes over it in
//! silence, which leaves the client waiting.

use std::io::{self, Write};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use rmcp::ErrorData;
use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, ReadBuf, Stdin};

/// Standard input, unchanged, with each line checked on its way past.
pub struct CheckedInput {
    stdin: Stdin,
    /// The line so far. One that is too long is left to `rmcp`, and no more of it is kept.
    line: Vec<u8>,
}

impl CheckedInput {
    pub fn new(stdin: Stdin) -> Self {
        Self { stdin, line: Vec::new() }
    }

    fn check(&mut self, bytes: &[u8]) -> io::Result<()> {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            if self.line.len() <= DEFAULT_MAX_LINE_LENGTH {
                self.line.extend_from_slice(piece);
            }
            if piece.ends_with(b"\n") {
                answer_if_malformed(&std::mem::take(&mut self.line))?;
            }
        }
        Ok(())
    }
}

impl AsyncRead for CheckedInput {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let start = buffer.filled().len();
        ready!(Pin::new(&mut self.stdin).poll_read(context, buffer))?;
        Poll::Ready(self.check(&buffer.filled()[start..]))
    }
}

fn answer_if_malformed(line: &[u8]) -> io::Result<()> {
    let json = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    if json.is_empty() || line.len() > DEFAULT_MAX_LINE_LENGTH {
        return Ok(());
    }
    let Err(mistake) = serde_json::from_slice::<Value>(json) else { return Ok(()) };
    let error = ErrorData::parse_error(format!("the message is not valid JSON: {mistake}"), None);
    // MCP wants no `id` here, where plain JSON-RPC has `null`.
    // Every reply is one write under the lock of standard output, so this cannot land inside another.
    let mut stdout = io::stdout().lock();
    writeln!(stdout, "{}", json!({"jsonrpc": "2.0", "error": error}))?;
    stdout.flush()
}
