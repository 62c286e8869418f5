//! Windows paths as text. Transcripts bring them to every system, so nothing here asks which one this is.

use std::borrow::Cow;

/// Whether an absolute path starts with a drive or a server.
pub fn is_windows(path: &str) -> bool {
    has_drive(path) || path.starts_with(r"\\")
}

pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

/// The path without the `\\?\` with which Windows answers when it resolves one. Nobody types that, so paths that
/// have it start with no folder that was typed. A volume without a drive letter has no other spelling.
pub fn plain(path: &str) -> Cow<'_, str> {
    match (path.strip_prefix(r"\\?\UNC\"), path.strip_prefix(r"\\?\")) {
        (Some(server), _) => format!(r"\\{server}").into(),
        (_, Some(rest)) if has_drive(rest) => rest.into(),
        _ => path.into(),
    }
}

/// The path on a drive that Git Bash spells `/c/code`, and an editor's URL `/c:/code`.
pub fn from_unix_spelling(path: &str) -> Option<String> {
    let (drive, rest) = path.strip_prefix('/')?.split_once('/')?;
    let spelled = format!("{}:/{rest}", drive.strip_suffix(':').unwrap_or(drive));
    has_drive(&spelled).then_some(spelled)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resolved_path_is_spelled_as_people_type_it() {
        for (resolved, typed) in [
            (r"\\?\C:\code\shop", r"C:\code\shop"),
            (r"\\?\C:\", r"C:\"),
            (r"\\?\UNC\nas\code\shop", r"\\nas\code\shop"),
            (r"\\?\Volume{1}\shop", r"\\?\Volume{1}\shop"),
            ("/srv/shop", "/srv/shop"),
        ] {
            assert_eq!(plain(resolved), typed);
        }
    }
}
