//! Which prompts say something of their own, for themes and for blame.

use crate::text::is_listed;

const GO_AHEAD_WORDS: &str = "\
    agreed ahead and continue do fine for go good great it let lets lgtm looks now ok okay on please pls proceed \
    sounds sure thank thanks that then this with yeah yep yes you";
const ASSENTS: &str = "agreed do go ja lgtm ok okay oui please si sim sounds sure sí yea yeah yep yes yup да";
const REFUSALS: &str = "don dont nah nein never no non nope not stop wait нет";
const MAX_TERSE_WORDS: usize = 3;
/// A longer prompt is mostly pasted, or is a plan that the agent wrote.
const MAX_REMARK_BYTES: usize = 1000;
const TEMPLATE_OPENINGS: [&str; 4] = ["[[", "You are a ", "You are an ", "You are the "];

/// Whether a prompt is the person's own words, and so may belong to a theme. What starts with a slash calls a skill
/// or a command, so it is written down already. Markup, a heading or the giving of a role shows a template.
pub fn is_remark(prompt: &str) -> bool {
    prompt.len() <= MAX_REMARK_BYTES
        && !prompt.starts_with(['/', '<', '{'])
        && !TEMPLATE_OPENINGS.iter().any(|opening| prompt.starts_with(opening))
        && !prompt.lines().any(|line| line.starts_with("# ") || line.starts_with("## "))
}

/// Whether a prompt is the one before it sent again, perhaps with more at its end or with a slip mended.
pub fn is_resent(earlier: &str, later: &str) -> bool {
    let (earlier, later) = (unpunctuated(earlier), unpunctuated(later));
    let start = earlier.iter().zip(later).take_while(|(ours, theirs)| ours == theirs).count();
    let ends = earlier[start..].iter().rev().zip(later[start..].iter().rev());
    let kept = start + ends.take_while(|(ours, theirs)| ours == theirs).count();
    !earlier.is_empty() && kept * 10 >= earlier.len() * 9
}

/// Whether a prompt only tells the agent to go on. It knows English, and a choice from a list by its digit or letter.
pub fn is_go_ahead(prompt: &str) -> bool {
    let mut words = prompt.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.all(|word| is_listed(&word.to_lowercase(), GO_AHEAD_WORDS) || word.len() == 1)
}

/// Whether a prompt is too short to be a task of its own, as "the first one" and "try again" are.
pub fn is_terse(prompt: &str) -> bool {
    prompt.split_whitespace().nth(MAX_TERSE_WORDS).is_none()
}

/// Whether a prompt may accept what the agent has just offered: it starts by agreeing, or is terse and no refusal.
pub fn may_agree(prompt: &str) -> bool {
    let first = prompt.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty()).unwrap_or_default();
    let opens_with = |words| is_listed(&first.to_lowercase(), words);
    opens_with(ASSENTS) || (is_terse(prompt) && !opens_with(REFUSALS))
}

fn unpunctuated(prompt: &str) -> &[u8] {
    prompt.trim_end_matches(['.', '?', '!', ' ', '\n']).as_bytes()
}
