//! What an observation is about, and the skills that it proposes.

use std::collections::HashSet;

use super::{Layout, Observation, is_placeholder, undecorated};
use crate::formats::header::Value;
use crate::formats::{Problem, skill_key};

const MOST_TARGETS: usize = 1000;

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
    if let Some(first_unread) = targets.get(MOST_TARGETS) {
        let message = format!("only the first {MOST_TARGETS} targets were read");
        observation.problems.push(Problem::error(first_unread.line, "header-limit", message));
        targets.truncate(MOST_TARGETS);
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
    let pieces: Vec<&str> = text.splitn(MOST_TARGETS + 1, [',', ';']).map(str::trim).collect();
    let is_one_word = |piece: &&str| !piece.contains(' ') || unquoted(piece) != *piece;
    let is_list = is_phrase && !text.contains('{') && pieces.iter().all(is_one_word);
    let words = if is_list { pieces } else { vec![text] };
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
    let (mut skills, mut proposals, mut proposing) = (Vec::new(), Vec::new(), false);
    let mut in_sentence = false;
    for piece in if is_phrase { pieces(text) } else { vec![text] } {
        let mention = piece.to_ascii_lowercase().find(PROPOSAL);
        let name = name_in(&piece[..mention.unwrap_or(piece.len())]);
        // What follows a proposal is mostly prose about it.
        let after_proposal =
            (proposing || mention.is_some()) && (name.contains(' ') || name.eq_ignore_ascii_case("or"));
        // So is the rest of a sentence, up to the next semicolon.
        in_sentence &= !text[..piece.as_ptr() as usize - text.as_ptr() as usize].ends_with(';');
        in_sentence |= piece.split_whitespace().next().is_some_and(|word| matches!(word, "which" | "that" | "where"));
        let is_prose = after_proposal || (in_sentence && !name.contains(['-', ':']));
        in_sentence |= mention.is_some() && ["—", " – ", " - ", ". "].iter().any(|mark| piece.contains(mark));
        skills.extend(Some(name).filter(|name| !is_placeholder(name) && !is_prose));
        if let Some(at) = mention {
            proposing = true;
            proposals.extend(proposed_name(&piece[at + PROPOSAL.len()..]));
        }
    }
    (skills, proposals)
}

/// Cuts at `;`, `,`, ` / ` and ` + ` outside brackets.
pub(super) fn pieces(text: &str) -> Vec<&str> {
    let (mut pieces, mut start, mut depth) = (Vec::new(), 0, 0usize);
    for (at, byte) in text.bytes().enumerate() {
        let spaced = || text[..at].ends_with(' ') && text[at + 1..].starts_with(' ');
        match byte {
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth = depth.saturating_sub(1),
            b';' | b',' | b'/' | b'+'
                if depth == 0 && pieces.len() < MOST_TARGETS && (b";,".contains(&byte) || spaced()) =>
            {
                pieces.push(&text[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    pieces.push(&text[start..]);
    pieces
}

/// A name without what qualifies it, in brackets or after a dash.
pub(super) fn name_in(piece: &str) -> &str {
    let end = ["(", "—", " – ", " -- ", " - ", ". "].iter().filter_map(|mark| piece.find(mark)).min();
    let name = piece[..end.unwrap_or(piece.len())].trim().trim_end_matches('.').trim_matches(['[', ']']);
    let in_backticks = name.strip_prefix('`').and_then(|rest| rest.split_once('`'));
    in_backticks.map_or_else(|| undecorated(name), |(name, _)| name)
}

fn proposed_name(after_label: &str) -> Option<&str> {
    let text = after_label.strip_prefix('s').unwrap_or(after_label);
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || ":*—–-".contains(c));
    let quoted = text.strip_prefix(['"', '“']).and_then(|rest| rest.split_once(['"', '”']));
    let name = quoted.map_or_else(|| name_in(text), |(name, _)| name);
    let first = undecorated(name.split(' ').next()?.trim_end_matches([')', ':']));
    (!is_placeholder(first)).then_some(if first.contains('-') || !name.contains(' ') { first } else { name })
}

/// A sentence, or "all skills", names no one skill.
fn key_of(name: &str) -> Option<String> {
    const MOST_WORDS: usize = 3;
    let is_wildcard = ["all", "all skills", "any"].iter().any(|word| name.eq_ignore_ascii_case(word));
    match name.split_whitespace().take(MOST_WORDS + 1).collect::<Vec<_>>().as_slice() {
        _ if is_wildcard => None,
        [first, _, ..] if first.contains(['-', ':']) && !first.contains(char::is_uppercase) => skill_key(first),
        words if words.len() > MOST_WORDS => None,
        _ => skill_key(name),
    }
}
