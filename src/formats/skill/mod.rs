//! `SKILL.md`: the official fields, and gsd-skill-creator's triggers and learning data in their
//! current position (`metadata.extensions`) or their legacy one (the top level).

mod extension;
mod javascript;
#[cfg(test)]
mod tests;
mod trigger;

pub use extension::Extension;
pub use trigger::{Trigger, TriggerKind};

use super::decode::decode;
use super::header::{self, Body, Fields, Value, Vocabulary, with_line_feeds};
use super::{Problem, Severity, cap_problems, colour, markdown, quote, skill_key};

const VOCABULARY: Vocabulary = Vocabulary {
    prose: &["description", "when_to_use", "compatibility", "license"],
    data: &[
        "name",
        "allowed-tools",
        "disallowed-tools",
        "user-invocable",
        "disable-model-invocation",
        "argument-hint",
        "model",
        "context",
        "agent",
        "hooks",
        "paths",
        "metadata",
        "triggers",
        "learning",
        "enabled",
        "version",
    ],
};
const MAX_NAME_LENGTH: usize = 64;
const MAX_DESCRIPTION_LENGTH: usize = 1024;

#[derive(Debug)]
pub struct Skill {
    /// The header's, else the folder's.
    pub name: String,
    /// From the folder, since that is the name by which agents call a skill.
    pub key: Option<String>,
    pub user_invocable: bool,
    pub allowed_tools: Vec<String>,
    pub extension: Extension,
    /// Of the text, so that copies differing only in encoding or line endings are the same.
    pub hash: u64,
    pub fields: Fields,
    /// What stands above the body, as search sees it.
    pub head: String,
    pub body: Body,
    pub problems: Vec<Problem>,
}

/// Reads the skill in the folder with this name. When that folder is a whole repository, it is
/// named by whoever clones it, and the header's name counts instead.
pub fn parse(folder_name: &str, is_repository: bool, bytes: &[u8]) -> Skill {
    let folder = (!is_repository).then_some(folder_name);
    let decoded = decode(bytes);
    let text = &*colour::strip(&decoded.text);
    let lines = markdown::lines(text);
    let mut problems = Vec::new();
    let header = header::read(text, &lines, &VOCABULARY, &mut problems);
    // Agents refuse a skill whose header they cannot parse, and say little about it.
    for problem in problems.iter_mut().filter(|problem| matches!(problem.code, "invalid-yaml" | "unclosed-header")) {
        problem.severity = Severity::Error;
    }
    problems.extend(decoded.problem.clone());
    match &header {
        Some(header) => {
            problems.extend(name_problem(&header.fields, folder).into_iter().chain(description_problem(&header.fields)))
        }
        None => problems.push(
            Problem::error(1, "no-header", "the skill has no header, so it has no `name` or `description`")
                .hint("start the file with those two fields between two `---` lines"),
        ),
    }
    let (body, above) = Body::below(header.as_ref().map_or(0, |header| header.lines), &lines, text);
    let coloured = colour::problem(&decoded.text, |line| line < body.line);
    // YAML allows no control characters, so to an agent such a header is invalid too.
    problems.extend(coloured.map(|problem| Problem { severity: Severity::Error, ..problem }));
    let fields = header.map(|header| header.fields).unwrap_or_default();
    let name = fields.text("name").as_deref().unwrap_or(folder_name).to_owned();
    let invocable_line = fields.get("user-invocable").map_or(1, |field| field.span.line);
    let mut reader = extension::Reader { line: invocable_line, problems: &mut problems };
    let user_invocable = reader.truth("user-invocable", fields.value("user-invocable")).unwrap_or(true);
    let extension = Extension::read(&fields, &mut problems);
    cap_problems(&mut problems);
    Skill {
        key: skill_key(folder.unwrap_or(&name)),
        name,
        user_invocable,
        allowed_tools: fields.value("allowed-tools").map(tools).unwrap_or_default(),
        extension,
        hash: text_hash(&decoded.text),
        head: fields.searchable(above),
        fields,
        body,
        problems,
    }
}

/// The same for two texts that differ only in line endings and in white space at the end.
pub fn text_hash(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(with_line_feeds(text.trim_end()).as_bytes())
}

/// Splits at commas and spaces outside brackets. Some writers split inside them too, and save
/// `Bash(cargo test:*)` as two items, which this joins again.
fn tools(value: &Value) -> Vec<String> {
    let (text, mut depth) = (value.items().join(" "), 0usize);
    let separates = |c: char| {
        match c {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && (c == ',' || c.is_whitespace())
    };
    text.split(separates).filter(|tool| !tool.is_empty()).take(10_000).map(String::from).collect()
}

/// Only warnings: Claude Code takes the name for a label, though the specification is strict.
fn name_problem(fields: &Fields, folder: Option<&str>) -> Option<Problem> {
    let line = fields.get("name").map_or(1, |field| field.span.line);
    let is_word =
        |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
    let is_valid = |name: &str| name.len() <= MAX_NAME_LENGTH && name.split('-').all(is_word);
    let (code, message) = match fields.text("name") {
        None => ("missing-field", "`name` is missing".into()),
        Some(name) if !is_valid(&name) => {
            let rule = format!("lower-case letters, digits and single hyphens, {MAX_NAME_LENGTH} at most");
            ("skill-name", format!("`name` {} may have only {rule}", quote(&name)))
        }
        Some(name) => {
            let folder = folder.filter(|folder| *folder != name)?;
            ("skill-name", format!("`name` {} differs from the folder, {}", quote(&name), quote(folder)))
        }
    };
    let hint = folder.filter(|folder| is_valid(folder)).map(|folder| format!("write `name: {folder}`"));
    Some(Problem { hint, ..Problem::warning(line, code, message) })
}

fn description_problem(fields: &Fields) -> Option<Problem> {
    let line = fields.get("description").map_or(1, |field| field.span.line);
    let Some(description) = fields.text("description") else {
        let problem = Problem::error(line, "missing-field", "`description` is missing, and agents choose skills by it");
        return Some(problem.hint("say what the skill does and when to use it"));
    };
    let length = description.chars().count();
    let message = format!("`description` has {length} characters; the limit is {MAX_DESCRIPTION_LENGTH}");
    (length > MAX_DESCRIPTION_LENGTH)
        .then(|| Problem::error(line, "skill-description", message).hint("move the detail to the body"))
}
