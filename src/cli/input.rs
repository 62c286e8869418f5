//! Standard input as text, for every command that takes some.

use std::io::{self, Read};

use anyhow::{Context, Result, bail, ensure};

use crate::formats::decode::decode;

/// Reads standard input to its end. More than `max_bytes`, or bytes that are not text, are refused:
/// what is read here is saved or run, so it must not be cut or guessed at.
pub fn read(max_bytes: usize) -> Result<String> {
    let mut bytes = Vec::new();
    io::stdin().take(max_bytes as u64 + 1).read_to_end(&mut bytes).context("cannot read standard input")?;
    ensure!(bytes.len() <= max_bytes, "standard input is larger than the limit of {} MiB", max_bytes >> 20);
    let decoded = decode(&bytes);
    if let Some(problem) = decoded.problem {
        bail!(
            "standard input, line {}: {}; pipe it through `iconv -f ENCODING -t UTF-8` first",
            problem.line,
            problem.message
        );
    }
    Ok(decoded.text.into_owned())
}
