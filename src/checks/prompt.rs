//! Which prompts say something of their own, for themes and for blame.

use crate::text::is_listed;

const GO_AHEAD_WORDS: &str = "\
    agreed ahead and continue do fine for go good great it let lets lgtm looks now ok okay on please pls proceed \
    sounds sure thank thanks that then this with yeah yep yes you";
/// A longer prompt is mostly pasted, or is a plan that the agent wrote.
const MAX_REMARK_BYTES: usize = 1000;

/// Whether a prompt is the person's own words, and so may belong to a theme. What starts with a slash calls a skill
/// or a command, so it is written down already.
pub fn is_remark(prompt: &str) -> bool {
    prompt.len() <= MAX_REMARK_BYTES && !prompt.starts_with('/')
}

/// Whether a prompt only tells the agent to go on. It knows English, and a choice from a list by its digit or letter.
pub fn is_go_ahead(prompt: &str) -> bool {
    let mut words = prompt.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.all(|word| is_listed(&word.to_lowercase(), GO_AHEAD_WORDS) || word.len() == 1)
}
