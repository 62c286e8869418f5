//! What a person typed, apart from all that an agent's own program puts in the user's role. It is for the
//! text that has no mark of its origin, or has the person's mark and the program's text around it.

use super::item::{Content, Fact};

const MAX_LOADED_BYTES: usize = 16 * 1024;

/// How an agent's program marks its own text.
pub struct MachineText {
    /// The names of elements that are put before or after a prompt, or sent in place of one.
    pub wrappers: &'static [&'static str],
    /// How the texts start that are the program's from end to end.
    pub notices: &'static [&'static str],
}

impl MachineText {
    /// What is left of a text without the program's parts.
    pub fn strip<'a>(&self, text: &'a str) -> Option<&'a str> {
        let mut text = text.trim();
        while let Some(name) = self.wrapper(opening_name(text)) {
            text = text.split_once(&format!("</{name}>"))?.1.trim_start();
        }
        while let Some(name) = self.wrapper(closing_name(text)) {
            let opens = |(at, tag): &(usize, &str)| text[at + tag.len()..].starts_with(['>', ' ', '\n']);
            let Some((start, _)) = text.rmatch_indices(&format!("<{name}")).find(opens) else { break };
            text = text[..start].trim_end();
        }
        (!text.is_empty() && !self.is_notice(text)).then_some(text)
    }

    pub fn is_notice(&self, text: &str) -> bool {
        self.notices.iter().any(|notice| text.starts_with(notice))
    }

    fn wrapper<'a>(&self, name: Option<&'a str>) -> Option<&'a str> {
        name.filter(|name| self.wrappers.contains(name))
    }
}

/// The name of the element that a text opens with.
fn opening_name(text: &str) -> Option<&str> {
    text.strip_prefix('<')?.split_once('>')?.0.split_whitespace().next()
}

/// The name of the element that a text ends with.
fn closing_name(text: &str) -> Option<&str> {
    Some(text.strip_suffix('>')?.rsplit_once("</")?.1)
}

/// The text of a command or skill that the person invoked.
pub fn loaded(text: &str) -> Content<'static> {
    Content::Fact(Fact::Loaded, text[..text.floor_char_boundary(MAX_LOADED_BYTES)].trim().to_owned().into())
}

/// A summary without its first line, if that starts with the words by which the program introduces one.
pub fn without_preamble<'a>(summary: &'a str, preamble: &str) -> &'a str {
    match summary.split_once('\n') {
        Some((first, rest)) if first.starts_with(preamble) => rest.trim(),
        _ => summary.trim(),
    }
}

/// The text inside the first `<name>` element.
pub fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{name}>"))?.1.split_once(&format!("</{name}>"))?.0.trim())
}
