//! The text that `text` and `must_text` are held against, and the short excerpts that verdicts show.

use crate::formats::shell::{Argument, Command};
use crate::text::secrets::{self, Masker};

const MAX_EXCERPT_CHARACTERS: usize = 160;

pub struct Text {
    pub seen: String,
    /// There is more, such as a message in a file or a variable.
    pub has_unseen: bool,
}

impl Text {
    pub fn of(text: Option<&str>) -> Self {
        Self { seen: text.unwrap_or_default().to_owned(), has_unseen: text.is_none() }
    }

    /// The message of `git commit` or `gh`, else the command's arguments.
    pub fn of_command(command: &Command) -> Self {
        let arguments = command.read_arguments();
        let has = |flags| arguments.iter().any(|argument| argument.is_among(flags));
        let has_word = |text| arguments.iter().filter_map(|it| it.plain()).take(2).any(|word| word.text == text);
        const GH_TEXTS: &str = "-t -b --title --subject --body --notes";
        const GH_FILES: &str = "-F --body-file --notes-file";
        const GH_OTHER_SOURCES: &str = "-e -f -w -T --editor --fill --fill-first --fill-verbose --template --web";
        match (command.program.as_str(), command.subcommand()) {
            ("git", Some("commit")) => {
                let mut message = Self::message(command, &arguments, "-m --message", "-F --file");
                let trailers = Self::message(command, &arguments, "--trailer", "");
                // Git drops blank lines at the ends, and puts trailers last.
                message.seen = format!("{}\n\n{}", message.seen.trim(), trailers.seen).trim().to_owned();
                message.has_unseen |= trailers.has_unseen;
                // Git writes the first line of a fixup itself.
                message.has_unseen |= !has("-m --message -F --file") || has("--fixup --squash");
                message
            }
            ("gh", Some(subcommand))
                if subcommand != "api" && (has(GH_TEXTS) || has(GH_FILES) || has_word("create")) =>
            {
                let mut message = Self::message(command, &arguments, GH_TEXTS, GH_FILES);
                message.has_unseen |= message.seen.is_empty() || has(GH_OTHER_SOURCES);
                message
            }
            _ => {
                let mut text = Self::join(command.arguments.iter().map(|word| (&*word.text, word.is_seen)), " ");
                text.has_unseen |= command.has_more_arguments;
                text
            }
        }
    }

    fn message(command: &Command, arguments: &[Argument<'_>], text_flags: &str, file_flags: &str) -> Self {
        let parts = arguments.iter().filter_map(|argument| match (argument.value()?, &command.input) {
            (value, _) if argument.is_among(text_flags) => Some((in_here_string(value.text), value.is_seen)),
            _ if !argument.is_among(file_flags) => None,
            (file, Some(input)) if matches!(file.text, "-" | "/dev/stdin") => Some((&*input.text, input.is_seen)),
            _ => Some(("", false)),
        });
        Self::join(parts, "\n\n")
    }

    fn join<'a>(parts: impl Iterator<Item = (&'a str, bool)>, separator: &str) -> Self {
        let (seen, unseen): (Vec<_>, Vec<_>) = parts.partition(|(_, is_seen)| *is_seen);
        let seen: Vec<&str> = seen.into_iter().map(|(text, _)| text).collect();
        Self { seen: seen.join(separator), has_unseen: !unseen.is_empty() }
    }
}

/// Read as Bash, PowerShell's `@'…'@` leaves an `@` on a line of its own at each end.
fn in_here_string(text: &str) -> &str {
    let inner = text.strip_prefix('@').and_then(|text| text.strip_suffix("\n@"));
    inner.filter(|inner| inner.starts_with(['\r', '\n'])).map_or(text, str::trim)
}

/// The line of a text that holds the byte at `offset`, shortened around it.
pub fn line_at(text: &str, offset: usize, masker: &Masker) -> String {
    let before = &text[..offset];
    let column = before.rsplit('\n').next().unwrap_or_default().chars().count();
    // A secret cannot be told once its text is cut.
    let mut masked = text.to_owned();
    masker.mask_keeping_lines(&mut masked);
    let line = masked.lines().nth(before.matches('\n').count()).unwrap_or_default();
    match line.char_indices().nth(column.saturating_sub(MAX_EXCERPT_CHARACTERS / 2)) {
        Some((start, _)) if start > 0 => format!("…{}", shorten(&line[start..])),
        _ => shorten(line),
    }
}

/// A command as it might have been typed.
pub fn spell(command: &Command) -> String {
    let mut line: String = command.wrappers.iter().map(|wrapper| format!("{wrapper} ")).collect();
    line += &command.program;
    for word in &command.arguments {
        let quote = if word.text.is_empty() || word.text.contains(char::is_whitespace) { "\"" } else { "" };
        line.extend([" ", quote, &word.text, quote]);
    }
    shorten(&line)
}

/// The start of a text, on one line.
pub fn shorten(text: &str) -> String {
    let text = text.trim();
    let limit = text.char_indices().nth(MAX_EXCERPT_CHARACTERS).map(|(end, _)| end);
    match text.find('\n').into_iter().chain(limit).min() {
        Some(end) => format!("{}…", text[..secrets::safe_end(text, end)].trim_end().replace(char::is_control, " ")),
        None => text.replace(char::is_control, " "),
    }
}
