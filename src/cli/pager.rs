//! The user's pager, for text that is longer than the terminal.

use std::env;
use std::ffi::OsStr;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::process::{Command, Stdio};

use super::messages;
use crate::formats::quote;

const USUAL: &str = "less";
/// The exit codes with which the shell says that it could not run a line.
const NOT_RUN: [i32; 2] = if cfg!(windows) { [1, 9009] } else { [126, 127] };

/// Says whether a pager took the text. If none did, it has yet to be printed.
pub fn show(text: &[u8]) -> io::Result<bool> {
    let height = terminal_size::terminal_size_of(io::stdout()).map_or(24, |(_, height)| height.0.into());
    if !io::stdout().is_terminal() || memchr::memchr_iter(b'\n', text).count() < height {
        return Ok(false);
    }
    let Some(line) = env::var_os("PAGER") else { return run(Command::new(USUAL), text) };
    if line.to_string_lossy().trim().is_empty() {
        return Ok(false);
    }
    let is_shown = run(in_shell(&line), text)?;
    if !is_shown {
        messages::note(format_args!("obs: cannot run the pager {} that PAGER names", quote(&line.to_string_lossy())));
    }
    Ok(is_shown)
}

/// Returns `false` if the pager could not be started.
fn run(mut command: Command, text: &[u8]) -> io::Result<bool> {
    // As git does: show colours, and leave the text on the screen.
    command.stdin(Stdio::piped()).env("LESS", env::var_os("LESS").unwrap_or_else(|| "FRX".into()));
    let Ok(mut pager) = command.spawn() else { return Ok(false) };
    // Ctrl-C is the pager's to handle. If it ended obs, the pager and the shell would share the terminal.
    let _ = ctrlc::set_handler(|| {});
    let written = pager.stdin.take().map_or(Ok(()), |mut input| input.write_all(text));
    let status = pager.wait()?;
    match written {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error),
        _ => Ok(!status.code().is_some_and(|code| NOT_RUN.contains(&code))),
    }
}

/// `PAGER` is a line for the shell, such as `col -b | less`.
#[cfg(not(windows))]
fn in_shell(line: &OsStr) -> Command {
    // The trap has this shell outlive Ctrl-C too. The syntax is checked first because a mistake in it exits 2, and
    // so does `less -K` after showing the text.
    let script = r#"trap : INT; /bin/sh -n -c "$1" || exit 127; eval "$1""#;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", script, "sh"]).arg(line);
    shell
}

#[cfg(windows)]
fn in_shell(line: &OsStr) -> Command {
    use std::os::windows::process::CommandExt;
    // With `/s`, cmd takes off the outer quotes and leaves the line's own.
    let mut shell = Command::new("cmd");
    shell.raw_arg(format!("/d /s /c \"{}\"", line.display()));
    shell
}
