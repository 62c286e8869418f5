//! Skills of about 7 kB, in the trees of several agents, some with triggers and some mirrored.

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;

use super::{RARE_WORD, Words, has_rare_word, put};

pub struct Skill {
    pub name: String,
    pub path: String,
}

/// Writes `count` files and returns the skills, mirrored copies left out.
pub fn write(root: &Path, words: &mut Words, count: usize) -> Result<Vec<Skill>> {
    let mut skills: Vec<Skill> = Vec::new();
    let mut original = String::new();
    for index in 0..count.max(1) {
        if let Some(skill) = skills.last().filter(|_| index % 10 == 9) {
            let drift = if words.one_in(3) { words.paragraph(1..3) + "\n" } else { String::new() };
            put(root, &format!(".codex/skills/{}/SKILL.md", skill.name), &format!("{original}{drift}"))?;
            continue;
        }
        let name = format!("{}-{index}", words.slug());
        let path = format!("{}/{name}/SKILL.md", words.zipf(&[".claude/skills", ".agents/skills", "skills"]));
        original = text(words, &name)?;
        let planted = if has_rare_word(index, count) { format!("\nMind the {RARE_WORD}.\n") } else { String::new() };
        put(root, &path, &format!("{original}{planted}"))?;
        skills.push(Skill { name, path });
    }
    Ok(skills)
}

fn text(words: &mut Words, name: &str) -> Result<String> {
    let mut text = format!("---\nname: {name}\ndescription: {}\n", words.paragraph(2..4));
    if words.one_in(2) {
        writeln!(text, "allowed-tools: Read Grep Bash(git diff:*)\nmetadata:\n  extensions:\n    gsd-skill-creator:")?;
        writeln!(text, "      triggers:\n        intents: [\"{}.*{}\"]", words.name(), words.name())?;
        writeln!(text, "        files: [\"src/{}/*\"]\n        contexts: [\"{}\"]", words.name(), words.name())?;
        writeln!(text, "      learning:\n        applicationCount: {}", words.random.usize(..200))?;
    }
    writeln!(text, "---\n\n# {}", words.title())?;
    for _ in 0..words.random.usize(3..14) {
        writeln!(text, "\n## {}\n\n{}\n", words.title(), words.paragraph(3..8))?;
        for _ in 0..words.random.usize(2..6) {
            writeln!(text, "- {}", words.phrase(5..15))?;
        }
        writeln!(text, "\n```sh\nmake {} FILE={}\n```", words.name(), words.path())?;
    }
    Ok(text)
}
