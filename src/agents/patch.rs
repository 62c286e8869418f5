//! The patch format of OpenAI's models, which several agents accept: `*** Update File: PATH` and its hunks.

use super::edit::{Change, Edit};

const HEADERS: [&str; 4] = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

/// The files that a patch names. It may stand anywhere in the text, such as inside a shell command.
pub fn files(patch: &str) -> Vec<String> {
    let file = |line: &str| HEADERS.iter().find_map(|header| Some(line.strip_prefix(header)?.trim().to_owned()));
    patch.lines().filter_map(file).collect()
}

/// What a patch does to each file. A deleted file's lines are not in it, so that has no edit.
pub fn edits(patch: &str) -> Vec<Edit> {
    let lines: Vec<&str> = patch.lines().collect();
    // A moved file's hunks follow its new name.
    let sections = lines.chunk_by(|_, next| !next.starts_with("*** ") || next.starts_with("*** End of File"));
    let edit = |section: &[&str]| {
        let file = files(section[0]).pop().filter(|_| section.len() > 1)?;
        Some(Edit { file, changes: Change::of_hunks(section[1..].iter().copied()) })
    };
    sections.filter_map(edit).collect()
}
