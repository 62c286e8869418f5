//! What themes are made of: each row of `friction`, and each other prompt of a person.

use foldhash::{HashMap, HashSet};

use crate::checks::prompt::{is_remark, is_resent};

/// A program and its subcommands, as in `npm run lint`.
const MAX_CALL_WORDS: usize = 3;
/// Nobody types this much alike in several sessions, so such an opening is a template's.
const TEMPLATE_OPENING_BYTES: usize = 160;
const MIN_TEMPLATE_SESSIONS: usize = 2;

pub struct Remark {
    pub session: String,
    pub time: Option<String>,
    pub reference: String,
    /// The kind of friction.
    pub kind: Option<String>,
    pub text: Option<String>,
    pub skill: Option<String>,
    pub tool: Option<String>,
    pub command: Option<String>,
    /// A loop's error.
    pub signature: Option<String>,
    /// It is friction, and its words are about that. People mostly interrupt only to add something.
    pub is_objection: bool,
}

/// Leaves out templates, and each prompt that its session's next one sends again. The newest comes first.
pub fn drop_repeats(remarks: &mut Vec<Remark>) {
    let mut sessions: HashMap<&[u8], HashSet<&str>> = HashMap::default();
    for remark in remarks.iter() {
        if let Some(opening) = remark.long_opening() {
            sessions.entry(opening).or_default().insert(&remark.session);
        }
    }
    let mut next_of_session: HashMap<&str, &Remark> = HashMap::default();
    let mut repeats = Vec::with_capacity(remarks.len());
    for remark in remarks.iter() {
        let is_template = remark.long_opening().is_some_and(|opening| sessions[opening].len() >= MIN_TEMPLATE_SESSIONS);
        let next = next_of_session.insert(&remark.session, remark);
        repeats.push(is_template || next.is_some_and(|next| is_resent(remark.words(), next.words())));
    }
    let mut repeats = repeats.into_iter();
    remarks.retain(|_| repeats.next() == Some(false));
}

impl Remark {
    /// What the person typed, if themes read it.
    pub fn words(&self) -> &str {
        self.text.as_deref().filter(|text| is_remark(text)).unwrap_or_default()
    }

    fn long_opening(&self) -> Option<&[u8]> {
        self.words().as_bytes().get(..TEMPLATE_OPENING_BYTES)
    }

    /// What was refused, stopped or repeated, where the name says enough: a command without its operands, or an
    /// MCP server's tool.
    pub fn call(&self) -> Option<String> {
        let Some(command) = &self.command else { return self.tool.clone().filter(|tool| tool.starts_with("mcp")) };
        let first = command.split("&&").map(str::trim).find(|step| !step.starts_with("cd "))?;
        let mut words = first.split_whitespace().skip_while(|word| word.contains('='));
        let program = words.next()?;
        let is_subcommand = |word: &&str| {
            word.starts_with(|c: char| c.is_ascii_lowercase())
                && word.chars().all(|c| c.is_ascii_lowercase() || "-:".contains(c))
        };
        // Only a task runner has a second subcommand. After `git push` comes a remote.
        let count = if words.clone().next() == Some("run") { MAX_CALL_WORDS } else { MAX_CALL_WORDS - 1 };
        Some([program].into_iter().chain(words.take_while(is_subcommand)).take(count).collect::<Vec<_>>().join(" "))
    }
}
