//! What a person typed, apart from all that the agent's own program puts in the user's role.

use std::borrow::Cow;

/// Elements that are put before or after a prompt, or sent in place of one.
const WRAPPERS: &[&str] = &[
    "system-reminder",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "local-command-stdout",
    "local-command-stderr",
    "local-command-caveat",
    "bash-input",
    "bash-stdout",
    "bash-stderr",
    "task-notification",
    "teammate-message",
    "user-prompt-submit-hook",
    "environment_context",
    "user_instructions",
    "turn_aborted",
    "skill",
];

const NOTICES: [&str; 4] = [
    "Caveat:",
    "[Request interrupted",
    "# AGENTS.md instructions",
    "This session is being continued from a previous conversation",
];

/// Slash commands that steer the program: neither skills nor anything asked of the model.
const HOUSEKEEPING: &str = "
    add-dir agents bashes bug clear compact config context copy cost doctor effort exit export extra-usage fast feedback
    help hooks ide install-github-app keybindings login logout mcp memory model output-style permissions plugin plugins
    privacy-settings quit release-notes reload-plugins rename resume rewind sandbox skills stats status statusline tasks
    terminal-setup theme todos upgrade usage vim workflows";

pub struct Typed {
    pub text: String,
    /// The slash command that it invokes.
    pub skill: Option<String>,
}

impl Typed {
    /// From the text blocks of one message. `None` if a person typed none of it.
    pub fn read<'a>(blocks: impl Iterator<Item = Cow<'a, str>>) -> Option<Self> {
        let blocks: Vec<_> = blocks.collect();
        let text = super::content::join(blocks.iter().filter_map(|block| unwrap(block)).map(Cow::Borrowed));
        let command = text.starts_with("<command-").then(|| element(&text, "command-name")).flatten();
        let Some(name) = command.map(|name| name.trim_start_matches('/')) else {
            return (!text.is_empty()).then(|| Self { text: text.into_owned(), skill: None });
        };
        if name.is_empty() || HOUSEKEEPING.split_whitespace().any(|known| known.eq_ignore_ascii_case(name)) {
            return None;
        }
        let typed = format!("/{name} {}", element(&text, "command-args").unwrap_or_default());
        Some(Self { text: typed.trim_end().to_owned(), skill: Some(name.to_owned()) })
    }
}

/// The text inside the first `<name>` element.
pub fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{name}>"))?.1.split_once(&format!("</{name}>"))?.0.trim())
}

fn unwrap(text: &str) -> Option<&str> {
    let mut text = text.trim();
    while let Some(name) = wrapper(
        text.strip_prefix('<').and_then(|rest| rest.split_once('>')).and_then(|(tag, _)| tag.split_whitespace().next()),
    ) {
        text = text.split_once(&format!("</{name}>"))?.1.trim_start();
    }
    while let Some(name) = wrapper(text.strip_suffix('>').and_then(|rest| rest.rsplit_once("</")).map(|(_, name)| name))
    {
        let opens = |(at, tag): &(usize, &str)| text[at + tag.len()..].starts_with(['>', ' ', '\n']);
        let Some((start, _)) = text.rmatch_indices(&format!("<{name}")).find(opens) else { break };
        text = text[..start].trim_end();
    }
    (!text.is_empty() && !NOTICES.iter().any(|notice| text.starts_with(notice))).then_some(text)
}

fn wrapper(name: Option<&str>) -> Option<&str> {
    name.filter(|name| WRAPPERS.contains(name))
}
