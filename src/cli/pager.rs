//! The user's pager, for text that is longer than the terminal.

use std::env;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::process::{Command, Stdio};

use super::messages;
use crate::formats::quote;

const USUAL: &str = "less";

/// Says whether a pager took the text. If none did, it has yet to be printed.
pub fn show(text: &[u8]) -> io::Result<bool> {
    let height = terminal_size::terminal_size_of(io::stdout()).map_or(24, |(_, height)| height.0.into());
    if !io::stdout().is_terminal() || memchr::memchr_iter(b'\n', text).count() < height {
        return Ok(false);
    }
    let chosen = env::var("PAGER").ok();
    let line = chosen.as_deref().unwrap_or(USUAL);
    // A backslash in a Windows path is no escape.
    let words = shlex::split(&if cfg!(windows) { line.replace('\\', "/") } else { line.to_owned() });
    let words = words.unwrap_or_else(|| vec![line.to_owned()]);
    let Some((program, arguments)) = words.split_first() else { return Ok(false) };
    let mut command = Command::new(program);
    // As git does: show colours, and leave the text on the screen.
    command.args(arguments).stdin(Stdio::piped()).env("LESS", env::var_os("LESS").unwrap_or_else(|| "FRX".into()));
    let mut pager = match command.spawn() {
        Ok(pager) => pager,
        Err(error) => {
            if chosen.is_some() {
                messages::note(format_args!("obs: cannot run the pager {} that PAGER names: {error}", quote(line)));
            }
            return Ok(false);
        }
    };
    // Ctrl-C is the pager's to handle. If it ended obs, the pager and the shell would share the terminal.
    let _ = ctrlc::set_handler(|| {});
    let written = pager.stdin.take().map_or(Ok(()), |mut input| input.write_all(text));
    pager.wait()?;
    match written {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error),
        _ => Ok(true),
    }
}
