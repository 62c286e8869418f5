//! Turns `records.toml` into a workspace.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

const FLOOD_REPEATS: usize = 40;

/// Titles and bodies by name.
type Texts = BTreeMap<String, [String; 2]>;

#[derive(Deserialize)]
struct Fixture {
    flood: Vec<String>,
    observations: Texts,
    skills: Texts,
    findings: Texts,
    decisions: Texts,
    sessions: Texts,
}

pub struct Record {
    pub name: String,
    /// The `ref` under which `obs` finds it.
    pub reference: String,
    /// Its `ref`, which holds its id or name, and its title and body.
    pub text: String,
}

/// Writes one record, given its place among its kind, its name and its texts, and returns its `ref`.
type Writer = fn(&Path, usize, &str, &[String; 2]) -> Result<String>;

pub fn write(root: &Path) -> Result<Vec<Record>> {
    let fixture: Fixture = toml::from_str(include_str!("records.toml"))?;
    append(root, ".obs/config.toml", "[[source]]\nkind = \"transcript\"\npath = \"transcripts\"\n")?;
    let repeats = fixture.flood.iter().cycle().take(fixture.flood.len() * FLOOD_REPEATS);
    let flood = repeats.enumerate().map(|(index, line)| (format!("flood{index}"), [line.clone(), String::new()]));
    let kinds: [(Texts, Writer); 6] = [
        (fixture.observations, observation),
        (fixture.skills, skill),
        (fixture.findings, finding),
        (fixture.decisions, decision),
        (fixture.sessions, session),
        (flood.collect(), command),
    ];
    let mut records = Vec::new();
    for (texts, write) in kinds {
        for (index, (name, texts)) in texts.into_iter().enumerate() {
            let reference = write(root, index, &name, &texts)?;
            records.push(Record { text: format!("{reference}\n{}", texts.join("\n")), name, reference });
        }
    }
    Ok(records)
}

// File names leave out a record's slug, which would give away words that its text does not have.

fn observation(root: &Path, _: usize, name: &str, [title, body]: &[String; 2]) -> Result<String> {
    let id = &name[..4];
    let header =
        format!("id: \"{id}\"\ntitle: {}\nstatus: open\ntarget: [AGENTS]\nsiblings_checked: none", json!(title));
    let text = format!("---\n{header}\narea: general\ndate: \"2026-03-02\"\n---\n\n{body}\n");
    append(root, &format!("skill-observations/observation-log/{id}-note.md"), &text)
}

fn skill(root: &Path, _: usize, name: &str, [description, body]: &[String; 2]) -> Result<String> {
    let text = format!("---\nname: {name}\ndescription: {description}\n---\n\n{body}\n");
    append(root, &format!(".claude/skills/{name}/SKILL.md"), &text)
}

fn finding(root: &Path, _: usize, name: &str, [title, body]: &[String; 2]) -> Result<String> {
    let envelope = "# Continuity Context\n\n- Envelope Schema: tiinex.root.v1\n- Current\n  \
        - Current Schema: tiinex.discovery.finding.v1\n  - Created At: 2026-03-03 09:00:00";
    let text = format!("{envelope}\n\n---\n\n# {title}\n\n## Finding\n\n{body}\n");
    append(root, &format!(".topics/{}.trace.md", &name[..3]), &text)
}

fn decision(root: &Path, index: usize, _: &str, [decision, rationale]: &[String; 2]) -> Result<String> {
    pattern(root, index, "decisions", json!({"decision": decision, "rationale": rationale}))
}

fn command(root: &Path, index: usize, _: &str, [line, _]: &[String; 2]) -> Result<String> {
    let words: Vec<&str> = line.split(' ').collect();
    pattern(root, index, "commands", json!({"command": words[0], "args": words[1..]}))
}

fn pattern(root: &Path, index: usize, category: &str, data: Value) -> Result<String> {
    let line = json!({"timestamp": 1_772_539_200_000_u64, "category": category, "data": data});
    let path = append(root, &format!(".planning/patterns/{category}.jsonl"), &format!("{line}\n"))?;
    Ok(format!("{path}:{}", index + 1))
}

fn session(root: &Path, index: usize, _: &str, [prompt, output]: &[String; 2]) -> Result<String> {
    let id = format!("s{index}");
    let turns = [
        ("user", json!(prompt)),
        ("assistant", json!([{"type": "tool_use", "id": id, "name": "Bash", "input": {"command": "make"}}])),
        ("user", json!([{"type": "tool_result", "tool_use_id": id, "content": output}])),
    ];
    for (turn, (role, content)) in turns.into_iter().enumerate() {
        let line = json!({"type": role, "sessionId": id, "uuid": format!("{id}-{turn}"), "cwd": "/srv/shop",
            "timestamp": "2026-03-03T12:00:00.000Z", "message": {"role": role, "content": content}});
        append(root, &format!("transcripts/{id}.jsonl"), &format!("{line}\n"))?;
    }
    Ok(format!("session:{id}"))
}

fn append(root: &Path, path: &str, text: &str) -> Result<String> {
    let file = root.join(path);
    fs::create_dir_all(file.parent().unwrap_or(root))?;
    OpenOptions::new().create(true).append(true).open(file)?.write_all(text.as_bytes())?;
    Ok(path.to_owned())
}
