//! What an observation is about, and the skills that it proposes.

use std::collections::HashSet;

use super::names::{has_remark, is_one_name, name_in, pieces, without_conjunction};
use super::{Layout, Observation, is_placeholder, undecorated};
use crate::formats::header::Value;
use crate::formats::{Problem, skill_key};

const MAX_TARGETS: usize = 1000;
/// These start a clause about a name, and are no part of it.
const RELATIVE_PRONOUNS: [&str; 3] = ["which", "that", "where"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TargetKind {
    Path,
    Skill,
}

impl TargetKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Path => "path",
            Self::Skill => "skill",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub text: String,
    pub kind: TargetKind,
    pub skill_key: Option<String>,
    pub line: u32,
}

/// Fills in an observation's targets and proposals from its fields.
pub fn read(observation: &mut Observation) {
    let (mut targets, mut proposals) = (Vec::new(), Vec::new());
    for name in ["target", "skill", "target_file", "proposes_skill"] {
        let Some(field) = observation.field(name) else { continue };
        let line = field.span.line;
        let target = |text: &str, kind, skill_key| Target { text: text.into(), kind, skill_key, line };
        let is_phrase = observation.layout == Layout::Labels || !matches!(field.value, Value::List(_));
        for item in field.value.items().iter().filter(|item| !is_placeholder(item)) {
            match name {
                "skill" => {
                    let (skills, proposed) = skills_in(item, is_phrase);
                    targets.extend(skills.into_iter().map(|skill| target(skill, TargetKind::Skill, key_of(skill))));
                    proposals.extend(proposed.into_iter().map(String::from));
                }
                "proposes_skill" => proposals.extend(words_in(item, is_phrase).into_iter().map(String::from)),
                _ => {
                    let paths = words_in(item, is_phrase).into_iter();
                    targets.extend(paths.map(|path| target(path, TargetKind::Path, skill_of_path(path))));
                }
            }
        }
    }
    if let Some(first_unread) = targets.get(MAX_TARGETS) {
        let message = format!("only the first {MAX_TARGETS} targets were read");
        observation.problems.push(Problem::error(first_unread.line, "header-limit", message));
        targets.truncate(MAX_TARGETS);
    }
    let (mut seen_targets, mut seen_proposals) = (HashSet::new(), HashSet::new());
    targets.retain(|target| seen_targets.insert((target.kind, target.text.clone())));
    proposals.retain(|proposal| seen_proposals.insert(proposal.clone()));
    (observation.targets, observation.proposals) = (targets, proposals);
}

/// The key of the skill or command that a path belongs to, as `skills/NAME/...` does.
pub fn skill_of_path(path: &str) -> Option<String> {
    let path = path.split_whitespace().find(|word| word.contains(['/', '\\']))?;
    let segments: Vec<&str> = undecorated(path).split(['/', '\\']).filter(|segment| !segment.is_empty()).collect();
    let name = match segments.as_slice() {
        [.., name, file] if file.eq_ignore_ascii_case("SKILL.md") => name,
        [.., "commands", file] if file.ends_with(".md") => file,
        _ => {
            let below = &segments[segments.iter().rposition(|segment| *segment == "skills")? + 1..];
            let name = below.iter().find(|segment| !matches!(**segment, "shared" | "core"))?;
            // `skills/index.ts` is a file beside the skills.
            Some(name).filter(|name| !name.contains(['.', '*']))?
        }
    };
    skill_key(name).filter(|key| key != "." && key != "..")
}

/// A list's item, or the items of a scalar that is written for a list: `a.md, b.md`.
fn words_in(text: &str, is_phrase: bool) -> Vec<&str> {
    let pieces = text.splitn(MAX_TARGETS + 1, [',', ';']).map(without_conjunction);
    let pieces: Vec<&str> = pieces.flat_map(|piece| piece.splitn(2, " and ")).map(str::trim).collect();
    let is_one_word = |piece: &&str| !piece.contains(' ') || unquoted(piece) != *piece;
    let is_list = is_phrase && !text.contains('{') && pieces.iter().all(is_one_word);
    let words = if is_list { pieces } else { vec![without_conjunction(text)] };
    words.into_iter().map(unquoted).filter(|word| !word.is_empty()).collect()
}

/// Without the backticks or typographic quotes around it. Stars stay: they may be a glob.
fn unquoted(text: &str) -> &str {
    let text = text.trim();
    let pairs = [('`', '`'), ('“', '”'), ('‘', '’')];
    let inside = |(open, close)| text.strip_prefix(open)?.strip_suffix(close).filter(|inside| !inside.contains(close));
    pairs.into_iter().find_map(inside).unwrap_or(text)
}

/// The skills and the proposals in `release-notes (step 2); New skill candidate: tag-checker`.
fn skills_in(text: &str, is_phrase: bool) -> (Vec<&str>, Vec<&str>) {
    const PROPOSAL: &str = "new skill candidate";
    let (mut skills, mut proposals) = (Vec::new(), Vec::new());
    let (mut after_proposal, mut in_sentence, mut lists_proposals) = (false, false, false);
    for piece in if is_phrase { pieces(text) } else { vec![text] } {
        // A semicolon ends both a sentence and a list of proposals.
        if text[..piece.as_ptr() as usize - text.as_ptr() as usize].ends_with(';') {
            (in_sentence, lists_proposals) = (false, false);
        }
        let first_word = piece.split_whitespace().next().unwrap_or_default();
        in_sentence |= RELATIVE_PRONOUNS.contains(&first_word);
        let mention = piece.to_ascii_lowercase().find(PROPOSAL);
        if lists_proposals && !in_sentence && mention.is_none() {
            proposals.extend(proposed_name(piece));
            in_sentence = has_remark(piece);
            continue;
        }
        after_proposal |= mention.is_some();
        let name = name_in(&piece[..mention.unwrap_or(piece.len())]);
        // What follows a proposal is mostly prose about it, and so is the rest of a sentence.
        let may_be_prose = in_sentence || (after_proposal && without_conjunction(first_word).is_empty());
        let is_prose = (after_proposal && name.contains(' ')) || (may_be_prose && !name.contains(['-', ':']));
        skills.extend(Some(name).filter(|name| !is_placeholder(name) && !is_prose));
        if let Some(at) = mention {
            let after_label = &piece[at + PROPOSAL.len()..];
            let after_plural = after_label.strip_prefix(['s', 'S']);
            lists_proposals = after_plural.is_some();
            in_sentence |= has_remark(piece);
            let listed = after_plural.map_or(vec![after_label], |names| pieces(without_label_marks(names)));
            proposals.extend(listed.into_iter().filter_map(proposed_name));
        }
    }
    (skills, proposals)
}

fn without_label_marks(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_whitespace() || ":*—–-".contains(c))
}

/// The whole of a proposed name, since `cache warming` and `cache eviction` are two proposals.
fn proposed_name(text: &str) -> Option<&str> {
    let text = without_conjunction(without_label_marks(text));
    if let Some((quoted, _)) = text.strip_prefix(['"', '“']).and_then(|rest| rest.split_once(['"', '”'])) {
        return Some(undecorated(quoted)).filter(|name| !is_placeholder(name));
    }
    let name = name_in(text);
    let starts_clause =
        |at: &usize| name[at + 1..].split(' ').next().is_some_and(|word| RELATIVE_PRONOUNS.contains(&word));
    let clause = name.match_indices(' ').map(|(at, _)| at).find(starts_clause);
    let name = &name[..clause.unwrap_or(name.len())];
    // In `tag-checker: compares tags`, the colon follows a finished name.
    let described = name.split_once(": ").map(|(name, _)| name).filter(|name| is_one_name(name) && name.contains('-'));
    let name = undecorated(described.unwrap_or(name).trim_end_matches([')', ':']));
    (!is_placeholder(name.split(' ').next()?)).then_some(name)
}

/// A sentence, or "all skills", names no one skill.
fn key_of(name: &str) -> Option<String> {
    const MAX_WORDS: usize = 3;
    let is_wildcard = ["all", "all skills", "any"].iter().any(|word| name.eq_ignore_ascii_case(word));
    match name.split_whitespace().take(MAX_WORDS + 1).collect::<Vec<_>>().as_slice() {
        _ if is_wildcard => None,
        ["the", _, ..] => None,
        [first, _, ..] if first.contains(['-', ':']) && !first.contains(char::is_uppercase) => skill_key(first),
        words if words.len() > MAX_WORDS => None,
        _ => skill_key(name),
    }
}
