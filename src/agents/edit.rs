//! What a call changes in a file. The tools for that differ from agent to agent in little but the spelling of
//! their arguments, so one reader serves them all.

use similar::{Algorithm, ChangeTag, DiffOp, DiffTag, capture_diff_slices, group_diff_ops};

use super::patch;
use crate::formats::jsonl::Json;

const OLD_TEXT: [&str; 4] = ["old_string", "oldString", "old_str", "oldText"];
const NEW_TEXT: [&str; 8] =
    ["new_string", "newString", "new_str", "newText", "content", "contents", "file_text", "new_source"];
const PATCH_TEXT: [&str; 4] = ["input", "patch", "patchText", "command"];

/// A diff takes time with the square of its length, so a longer change counts as replacing every line.
const MAX_DIFF_LINES: usize = 4000;
const CONTEXT_LINES: usize = 3;

#[derive(Debug, PartialEq, Eq)]
pub struct Edit {
    /// The path as the call gives it.
    pub file: String,
    pub changes: Vec<Change>,
}

impl Edit {
    /// `None` if the call names no file, or no change.
    pub fn of_file(file: Option<String>, changes: Vec<Change>) -> Option<Self> {
        if changes.is_empty() { None } else { Some(Self { file: file?, changes }) }
    }
}

/// A stretch of a file before and after. A file that is written whole has no `old`.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Change {
    pub old: String,
    pub new: String,
}

impl Change {
    /// The lines that it adds, and how many it removes. A final line break makes no difference.
    pub fn diff(&self) -> (Vec<&str>, usize) {
        let (old, new): (Vec<&str>, Vec<&str>) = (self.old.lines().collect(), self.new.lines().collect());
        let (mut added, mut removed) = (Vec::new(), 0);
        for step in steps(&old, &new).iter().filter(|step| step.tag() != DiffTag::Equal) {
            added.extend(&new[step.new_range()]);
            removed += step.old_range().len();
        }
        (added, removed)
    }

    /// The same diff for reading: runs of changed lines, each with a few unchanged ones around it.
    pub fn hunks(&self) -> Vec<Vec<(ChangeTag, &str)>> {
        let (old, new): (Vec<&str>, Vec<&str>) = (self.old.lines().collect(), self.new.lines().collect());
        let lines = |hunk: Vec<DiffOp>| {
            let changes = hunk.iter().flat_map(|step| step.iter_changes(&old, &new));
            changes.map(|change| (change.tag(), change.value())).collect()
        };
        group_diff_ops(steps(&old, &new), CONTEXT_LINES).into_iter().map(lines).collect()
    }

    /// The hunks of a diff whose lines start with `+`, `-` or a space, and whose hunks start with `@@`.
    pub fn of_hunks<'a>(lines: impl IntoIterator<Item = &'a str>) -> Vec<Self> {
        let mut changes = vec![Self::default()];
        for line in lines {
            if line.starts_with("@@") {
                changes.push(Self::default());
                continue;
            }
            let (Some(Self { old, new }), text) = (changes.last_mut(), line.get(1..).unwrap_or_default()) else {
                break;
            };
            let mark = line.chars().next().unwrap_or(' ');
            for (side, own_mark) in [(old, '-'), (new, '+')] {
                if mark == own_mark || mark == ' ' {
                    side.extend([text, "\n"]);
                }
            }
        }
        changes.retain(|change| change.old != change.new);
        changes
    }
}

fn steps(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    if old.len() + new.len() > MAX_DIFF_LINES {
        return vec![DiffOp::Replace { old_index: 0, old_len: old.len(), new_index: 0, new_len: new.len() }];
    }
    capture_diff_slices(Algorithm::Myers, old, new)
}

/// The edits of a call that writes these files. `input` is JSON or a patch.
pub fn read(writes: Vec<String>, input: &str) -> Vec<Edit> {
    let Some(file) = writes.into_iter().next() else { return Vec::new() };
    let Some(arguments) = Json::parse(input).ok().filter(|json| json.is_object()) else {
        return patch::edits(&Json::checked(input).text().unwrap_or(input.into()));
    };
    let several = arguments.get("edits");
    let changes: Vec<Change> =
        if several.is_array() { several } else { arguments }.one_or_many().filter_map(change).collect();
    if !changes.is_empty() {
        return vec![Edit { file, changes }];
    }
    let texts = arguments.pick(PATCH_TEXT).into_iter().flat_map(Json::one_or_many).filter_map(Json::text);
    texts.flat_map(|text| patch::edits(&text)).collect()
}

fn change(arguments: Json<'_>) -> Option<Change> {
    let new = arguments.pick(NEW_TEXT).into_iter().find_map(Json::text)?;
    let old = arguments.pick(OLD_TEXT).into_iter().find_map(Json::text).unwrap_or_default();
    Some(Change { old: old.into(), new: new.into() })
}
