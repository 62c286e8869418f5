//! The patch format of OpenAI's models, which several agents accept: `*** Update File: PATH` and its hunks.

const HEADERS: [&str; 4] = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

/// The files that a patch names. It may stand anywhere in the text, such as inside a shell command.
pub fn files(patch: &str) -> Vec<String> {
    let file = |line: &str| HEADERS.iter().find_map(|header| Some(line.strip_prefix(header)?.trim().to_owned()));
    patch.lines().filter_map(file).collect()
}
