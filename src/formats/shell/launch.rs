//! What particular programs do with their arguments: start another command, run in another folder, or write a file.

use super::options::{self, Argument};
use super::{Command, Folder, Word};
use crate::text::is_listed;

/// What a command starts.
pub enum Launch<'a> {
    Nothing,
    /// A wrapper such as `sudo`, which counts only as the command in these words.
    Wraps(&'a [Word]),
    /// A runner such as `npx`, which counts as itself too.
    Runs(&'a [Word]),
    /// A shell that is given a script as text.
    Reads(String),
}

pub fn launch(command: &Command) -> Launch<'_> {
    let arguments = command.read_arguments();
    let plain: Vec<&Word> = arguments.iter().filter_map(|argument| argument.plain()).collect();
    let from = |index: usize| {
        let word = plain.get(index)?;
        Some(&command.arguments[command.arguments.iter().position(|other| std::ptr::eq(other, *word))?..])
    };
    let wraps = |index| from(index).map_or(Launch::Nothing, Launch::Wraps);
    let runs = |index| from(index).map_or(Launch::Nothing, Launch::Runs);
    let has_own_flag = |flags| arguments.iter().take_while(|it| it.plain().is_none()).any(|it| it.is_among(flags));
    match (command.program.as_str(), plain.first().map(|word| word.text.as_str())) {
        ("command", _) if has_own_flag("-v -V") => Launch::Nothing,
        ("env" | "sudo" | "doas", _) => wraps(plain.iter().take_while(|word| word.text.contains('=')).count()),
        ("timeout" | "gtimeout", _) | ("rtk", Some("proxy" | "err" | "summary")) => wraps(1),
        // `rtk test cargo test` filters a test run, but `rtk test -f FILE` is the program `test`.
        ("rtk", Some("test")) if arguments.get(1).is_some_and(|next| next.plain().is_some()) => wraps(1),
        (program, _) if is_wrapper(program) => wraps(0),
        ("npx" | "bunx" | "pnpx" | "uvx", _) => runs(0),
        ("uv" | "poetry" | "pipenv" | "pdm", Some("run")) | ("bun", Some("x")) => runs(1),
        ("npm" | "pnpm" | "yarn" | "bundle", Some("exec" | "dlx")) => runs(1),
        ("eval", _) => Launch::Reads(command.arguments.iter().map(|it| &*it.text).collect::<Vec<_>>().join(" ")),
        ("bash" | "sh" | "zsh" | "dash" | "ksh", first) => match (first, &command.input) {
            // `-n` only checks the syntax.
            _ if has_own_flag("-n") => Launch::Nothing,
            (Some(script), _) if has_own_flag("-c") => Launch::Reads(script.to_owned()),
            (Some(_), _) if !has_own_flag("-s") => runs(0),
            (_, Some(input)) => Launch::Reads(input.text.clone()),
            _ => Launch::Nothing,
        },
        _ => Launch::Nothing,
    }
}

pub fn is_wrapper(program: &str) -> bool {
    is_listed(program, "builtin command doas env exec gtimeout nice nohup rtk stdbuf sudo time timeout xargs")
}

/// The base name of a program, without the `.exe` or `.cmd` of Windows or the version in `npx prettier@3`.
pub fn program_name(word: &Word) -> String {
    let base = word.text.rsplit(['/', '\\']).next().unwrap_or_default();
    // The slash may be inside the part that cannot be seen, as in `$(cat bin/name)`.
    if base.is_empty() || (!word.is_seen && base.contains([')', '}', '`'])) {
        return word.text.clone();
    }
    let name = base.split_once('@').map_or(base, |(name, _)| name);
    let bare = [".exe", ".cmd", ".bat"].iter().find_map(|ending| name.strip_suffix(ending));
    if name.is_empty() { base } else { bare.unwrap_or(name) }.to_owned()
}

/// The folder of a command after its own flags, such as `git -C DIR`. Only its first `own` arguments are its own.
pub fn folder(command: &Command, own: usize) -> Folder {
    let flags = options::folder_flags(&command.program);
    let mut folder = command.folder.clone();
    if flags.is_empty() {
        return folder;
    }
    for argument in options::read(&command.program, &command.arguments[..own]) {
        match (argument, argument.value()) {
            (Argument::Long("--", _), _) => break,
            // `git commit -C HEAD` takes a commit's message.
            (Argument::Plain(_), _) if command.program == "git" => break,
            (_, Some(value)) if argument.is_among(flags) => {
                folder = folder.join(&Word { text: value.text.to_owned(), is_seen: value.is_seen });
            }
            _ => {}
        }
    }
    folder
}

/// The files that `tee` or `sed -i` writes.
pub fn written_files(command: &Command) -> Vec<&Word> {
    if !matches!(command.program.as_str(), "tee" | "sed" | "gsed") {
        return Vec::new();
    }
    let arguments = command.read_arguments();
    let has = |flags| arguments.iter().any(|argument| argument.is_among(flags));
    // The `sed` of macOS takes an empty suffix for its backup: `-i ''`.
    let plain = arguments.iter().filter_map(|argument| argument.plain()).filter(|word| !word.text.is_empty());
    if command.program == "tee" {
        plain.collect()
    } else if has("-i --in-place") {
        plain.skip(if has("-e -f --expression --file") { 0 } else { 1 }).collect()
    } else {
        Vec::new()
    }
}

pub fn is_builtin(program: &str) -> bool {
    const BUILTINS: &str = ". : [ alias bg break builtin cd command continue declare dirs disown echo eval exec exit \
        export false fg getopts hash jobs kill let local mapfile popd printf pushd pwd read readarray readonly return \
        set shift shopt source test trap true type typeset ulimit umask unalias unset wait";
    is_listed(program, BUILTINS)
}
