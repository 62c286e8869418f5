//! The value of `--rules`.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};

use super::input;
use crate::formats::decode::decode;
use crate::service::Draft;
use crate::workspace::config;

const MAX_BYTES: usize = 1 << 20;

/// Reads a file, or standard input for `-`. A pipe gives its text only once, so that is kept.
pub fn read(location: &Path) -> Result<Draft> {
    static PIPED: OnceLock<String> = OnceLock::new();
    let is_input = location == Path::new("-");
    let name = if is_input { "standard input".to_owned() } else { location.display().to_string() };
    let text = match PIPED.get() {
        _ if !is_input && location.is_file() => config::read(location, &name)?.unwrap_or_default(),
        Some(text) => text.clone(),
        None => {
            let text = if is_input { input::read(MAX_BYTES)? } else { read_pipe(location, &name)? };
            PIPED.get_or_init(|| text).clone()
        }
    };
    Ok(Draft { name, text })
}

fn read_pipe(location: &Path, name: &str) -> Result<String> {
    let mut bytes = Vec::new();
    let read = File::open(location).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
    ensure!(read.with_context(|| format!("cannot read {name}"))? <= MAX_BYTES, "{name} is longer than 1 MiB");
    let decoded = decode(&bytes);
    decoded.ensure_valid(name)?;
    Ok(decoded.text.into_owned())
}
