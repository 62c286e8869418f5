//! Telling the text of `search` and `recall` from their flags. People paste commands, as in
//! `obs search git push --force`, so a word with a leading hyphen is often text.

use std::ffi::OsString;

use clap::{Arg, Args, Command};

use super::{Context, search};

/// The flags that may follow the first word of the text. This list never grows, or `obs search npm install -g`
/// would change its meaning: any other flag has to come before the text.
const FLAGS_AFTER_TEXT: [&str; 17] = [
    "-C",
    "-h",
    "--help",
    "--cache",
    "--no-sync",
    "--format",
    "--raw-cells",
    "--kind",
    "--status",
    "--project",
    "--session",
    "--role",
    "--errors",
    "--since",
    "--until",
    "--path",
    "--limit",
];

/// Puts a space in front of each word of the text that starts with a hyphen. That hides it from the parser, and
/// means nothing in a search.
pub fn protect(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let flags = flags();
    let (mut has_command, mut has_text, mut expects_value) = (false, false, false);
    for argument in arguments.iter_mut().skip(1).take_while(|argument| *argument != "--") {
        let word = argument.to_string_lossy().into_owned();
        let name = without_value(&word);
        let flag = flags.get_arguments().find(|flag| is_named(flag, name));
        if FLAGS_AFTER_TEXT.contains(&name) || (flag.is_some() && !has_text) {
            expects_value = name == word && flag.is_some_and(|flag| flag.get_action().takes_values());
            continue;
        }
        let is_value = std::mem::take(&mut expects_value);
        if has_command {
            has_text |= !is_value;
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

/// The words that [`protect`] made text, although they would have been flags before it.
pub fn flags_taken_as_text(text: &[String]) -> impl Iterator<Item = &str> {
    let protected = text.iter().filter_map(|word| word.strip_prefix(' ')).map(without_value);
    protected.filter(|name| flags().get_arguments().any(|flag| is_named(flag, name)))
}

fn flags() -> Command {
    Context::augment_args(search::SearchArgs::augment_args(Command::new("search")))
}

/// `--limit` for `--limit=5`.
fn without_value(word: &str) -> &str {
    word.split_once('=').filter(|_| word.starts_with("--")).map_or(word, |(name, _)| name)
}

fn is_named(flag: &Arg, name: &str) -> bool {
    flag.get_long().is_some_and(|long| name.strip_prefix("--") == Some(long))
        || flag.get_short().is_some_and(|short| name == format!("-{short}"))
}
