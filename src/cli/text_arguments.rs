//! Telling the text of `search` and `recall` from their flags. People paste commands, as in
//! `obs search git push --force`, so a word with a leading hyphen is text unless it is one of the command's flags.

use std::ffi::OsString;

use clap::{Arg, Args, Command};

use super::{Context, search};

/// Puts a space in front of each word of the text that starts with a hyphen. That hides it from the parser, and
/// means nothing in a search.
pub fn protect(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let flags = flags();
    let (mut has_command, mut expects_value) = (false, false);
    for argument in arguments.iter_mut().skip(1).take_while(|argument| *argument != "--") {
        let word = argument.to_string_lossy().into_owned();
        let name = without_value(&word);
        if let Some(flag) = flags.get_arguments().find(|flag| is_named(flag, name)) {
            expects_value = name == word && flag.get_action().takes_values();
            continue;
        }
        let is_value = std::mem::take(&mut expects_value);
        if has_command {
            if word.starts_with('-') {
                *argument = format!(" {word}").into();
            }
        } else if !is_value && !word.starts_with('-') {
            if !matches!(word.as_str(), "search" | "recall") {
                break;
            }
            has_command = true;
        }
    }
    arguments
}

fn flags() -> Command {
    let mut command = Context::augment_args(search::SearchArgs::augment_args(Command::new("search")));
    // This adds `--help`.
    command.build();
    command
}

/// `--limit` for `--limit=5`.
fn without_value(word: &str) -> &str {
    word.split_once('=').filter(|_| word.starts_with("--")).map_or(word, |(name, _)| name)
}

fn is_named(flag: &Arg, name: &str) -> bool {
    flag.get_long().is_some_and(|long| name.strip_prefix("--") == Some(long))
        || flag.get_short().is_some_and(|short| name == format!("-{short}"))
}
