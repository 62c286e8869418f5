//! Whether a prompt only tells the agent to go on, and so says nothing of why it did something.

use crate::text::is_listed;

const WORDS: &str = "\
    agreed ahead and continue do fine for go good great it let lets lgtm looks now ok okay on please pls proceed \
    sounds sure thank thanks that then this with yeah yep yes you";

/// It knows English, and a choice from a list by its digit or letter.
pub fn is_go_ahead(prompt: &str) -> bool {
    let mut words = prompt.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.all(|word| is_listed(&word.to_lowercase(), WORDS) || word.len() == 1)
}
