//! The one normal form of a skill's name, on which observations, sessions and skills join.

/// `plugin:name`, `/name`, `Name` and `skills/name/SKILL.md` all give `name`.
pub fn skill_key(name: &str) -> Option<String> {
    let name = name.trim().trim_matches(['`', '"', '\'']).to_lowercase();
    let mut segments = name.rsplit(['/', '\\']).filter(|segment| !segment.is_empty());
    let last = segments.find(|segment| *segment != "skill.md")?;
    let bare = last.rsplit(':').find(|part| !part.trim().is_empty())?;
    let bare = bare.trim().trim_start_matches('$');
    let words: Vec<&str> = bare.strip_suffix(".md").unwrap_or(bare).split_whitespace().collect();
    (!words.is_empty()).then(|| words.join("-"))
}

/// The key of a proposed skill. In a phrase such as `CI/CD checks`, no word is a folder or a plugin.
pub fn proposal_key(name: &str) -> Option<String> {
    let is_phrase = name.trim().contains(char::is_whitespace);
    if is_phrase { skill_key(&name.replace(['/', '\\', ':'], " ")) } else { skill_key(name) }
}

#[cfg(test)]
mod tests {
    use super::skill_key;

    #[test]
    fn every_spelling_gives_one_key() {
        for name in [
            "release-notes",
            "tools:release-notes",
            "/release-notes",
            "/tools:release-notes",
            "`Release Notes`",
            "skills/release-notes/",
            ".claude/skills/release-notes/SKILL.md",
            r".claude\skills\release-notes\SKILL.md",
            ".claude/commands/release-notes.md",
        ] {
            assert_eq!(skill_key(name).as_deref(), Some("release-notes"), "{name}");
        }
        assert_eq!(skill_key(" / "), None);
    }
}
