//! The nine categories of pattern log, with envelopes and flat lines mixed as their writers mix them.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::skills::Skill;
use super::{RARE_WORD, Shape, Words, append, has_rare_word, moment, put};

/// The categories other than `sessions`, each with its share in a hundred lines.
const SHARES: [(&str, usize); 8] = [
    ("commands", 45),
    ("events", 20),
    ("feedback", 14),
    ("decisions", 8),
    ("workflows", 5),
    ("contexts", 5),
    ("lineage", 2),
    ("executions", 1),
];
const COMMANDS: [&str; 8] = ["git", "cargo", "npm", "make", "rg", "python", "docker", "gh"];

pub fn write(root: &Path, words: &mut Words, shape: Shape, skills: &[Skill]) -> Result<()> {
    let mut writer = Writer { words, skills, has_checksums: shape.has_checksums, session_ids: Vec::new() };
    put(root, &path("sessions"), &writer.sessions(shape.session_lines))?;
    for (category, share) in SHARES {
        let count = shape.other_patterns * share / 100;
        put(root, &path(category), &(0..count).map(|index| writer.line(category, index, count)).collect::<String>())?;
    }
    Ok(())
}

pub fn append_session(root: &Path, id: &str) -> Result<()> {
    let now = Timestamp::now();
    append(
        &root.join(path("sessions")),
        &envelope("sessions", now, &session(&mut Words::new(), id, now, &["appended"]), true),
    )
}

fn path(category: &str) -> String {
    format!(".planning/patterns/{category}.jsonl")
}

struct Writer<'a> {
    words: &'a mut Words,
    skills: &'a [Skill],
    has_checksums: bool,
    session_ids: Vec<String>,
}

impl<'a> Writer<'a> {
    /// One line in twenty is a commit hook's, and one in twenty a resumed session's second summary.
    fn sessions(&mut self, count: usize) -> String {
        let mut lines = String::new();
        let (mut id, mut active) = (String::new(), Vec::new());
        for index in 0..count {
            let time = moment(index, count);
            if index % 20 == 10 {
                let commit = json!({"type": "commit", "timestamp": time.to_string(), "source": "hook",
                    "commit_type": "fix", "message": self.words.title(), "files_changed": 3, "phase": null});
                lines += &format!("{commit}\n");
                continue;
            }
            if index % 20 != 19 {
                id = self.words.uuid();
                active = (0..self.words.random.usize(..5)).map(|_| self.skill()).collect();
                active.sort_unstable();
                active.dedup();
                self.session_ids.push(id.clone());
            }
            lines += &envelope("sessions", time, &session(self.words, &id, time, &active), self.has_checksums);
        }
        lines
    }

    fn line(&mut self, category: &str, index: usize, count: usize) -> String {
        let (time, skill) = (moment(index, count), self.skill());
        let session = self.session_ids.get(index * self.session_ids.len() / count);
        let (words, iso) = (&mut *self.words, time.to_string());
        let data = match category {
            "commands" => json!({"command": words.zipf(&COMMANDS), "args": [words.name(), words.word()]}),
            "events" => {
                let data = json!({"event_name": format!("{}:{}", words.name(), words.name()), "emitted_by": skill,
                    "status": words.zipf(&["expired", "pending"]), "emitted_at": iso, "consumed_by": null,
                    "consumed_at": null, "ttl_hours": 24});
                return envelope(category, time, &data, false);
            }
            "feedback" => return format!("{}\n", feedback(words, skill, session, &iso)),
            "decisions" => {
                let options = [words.name(), words.name()];
                let rationale = if has_rare_word(index, count) { RARE_WORD.to_owned() } else { words.phrase(6..16) };
                json!({"decision": words.title(), "options": options, "chosen": options[0], "rationale": rationale})
            }
            "workflows" => json!({"name": words.slug(), "steps": [words.name(), words.name(), words.name()]}),
            "contexts" => json!({"file": words.path(), "note": words.phrase(3..9)}),
            "lineage" => json!({"artifactId": format!("pat:{}", words.hex(8)), "artifactType": "pattern",
                "stage": "analysis", "inputs": [format!("obs:{}", words.hex(8))], "outputs": [], "metadata": {},
                "timestamp": iso}),
            _ => json!({"sessionId": session, "context": {"sessionId": session}, "pairs": [{"id": words.hex(8),
                "toolName": "Bash", "input": {"command": words.phrase(2..5)}, "output": words.paragraph(1..6),
                "status": "complete", "timestamp": iso}], "completeCount": 1, "partialCount": 0,
                "capturedAt": time.as_millisecond()}),
        };
        envelope(category, time, &data, self.has_checksums)
    }

    fn skill(&mut self) -> &'a str {
        &self.words.zipf(self.skills).name
    }
}

fn session(words: &mut Words, id: &str, end: Timestamp, skills: &[&str]) -> Value {
    let (minutes, end) = (words.random.i64(2..120), end.as_millisecond());
    let mut files = [words.path(), words.path()].to_vec();
    files.dedup();
    json!({"sessionId": id, "startTime": end - minutes * 60_000, "endTime": end, "durationMinutes": minutes,
        "source": "startup", "reason": words.zipf(&["other", "clear", "logout"]),
        "metrics": {"userMessages": 1 + minutes / 5, "assistantMessages": minutes, "toolCalls": minutes * 2,
            "uniqueFilesRead": files.len(), "uniqueFilesWritten": 1, "uniqueCommandsRun": 1},
        "topCommands": [words.zipf(&COMMANDS)], "topFiles": files, "topTools": ["Read", "Bash"], "activeSkills": skills})
}

fn feedback(words: &mut Words, skill: &str, session: Option<&String>, time: &str) -> Value {
    let mut line =
        json!({"type": "rating", "skillName": skill, "sessionId": session, "id": words.uuid(), "timestamp": time});
    if words.one_in(2) {
        line["score"] = words.random.u8(1..=5).into();
    } else {
        line["type"] = "correction".into();
        line["original"] = words.phrase(3..10).into();
        line["corrected"] = words.phrase(3..10).into();
    }
    line
}

fn envelope(category: &str, time: Timestamp, data: &Value, has_checksum: bool) -> String {
    let mut line = json!({"timestamp": time.as_millisecond(), "category": category, "data": data});
    if has_checksum {
        line["_checksum"] =
            Sha256::digest(data.to_string()).iter().map(|byte| format!("{byte:02x}")).collect::<String>().into();
    }
    format!("{line}\n")
}
