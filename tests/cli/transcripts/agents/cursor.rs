use super::*;

const FOLDER: &str = "logs/srv-my-shop/agent-transcripts";

pub fn line(role: &str, content: Value) -> Value {
    json!({"role": role, "message": {"content": content}})
}

#[test]
fn a_session_is_named_by_its_file_and_dated_by_its_prompts() {
    let fixture = with_logs();
    let query = |zone| {
        format!("<timestamp>Friday, Jan 2, 2026, 3:04 PM (UTC{zone})</timestamp>\n<user_query>\ngo\n</user_query>")
    };
    let write = json!({"type": "tool_use", "name": "Write", "input": {"path": "/srv/my.shop/a.rs", "contents": "x"}});
    let lines = [
        line("user", query("+5:30").into()),
        line("assistant", json!([{"type": "text", "text": "On it.\n\n[REDACTED]"}, write])),
        json!({"type": "turn_ended", "status": "error", "error": "User aborted request"}),
        line("user", query("-7").into()),
        line("assistant", json!([{"type": "text", "text": "[REDACTED]"}])),
    ];
    fixture.write(format!("{FOLDER}/k1/k1.jsonl"), text(&lines));
    fixture.write("logs/copy/srv-my-shop/agent-transcripts/k1.jsonl.zst", compressed(text(&lines[..2])));
    fixture.write(format!("{FOLDER}/k1/subagents/a.jsonl"), text(&[line("user", "go".into())]));
    assert_eq!(fixture.sql(MESSAGES), "prompt|go; reply|On it.; prompt|go; instruction|go");
    assert_eq!(
        fixture.sql("SELECT session_id, cwd, started_at, ended_at FROM sessions"),
        "k1|/srv/my.shop|2026-01-02 09:34:00|2026-01-02 22:04:00"
    );
    assert_eq!(fixture.sql("SELECT file, added FROM edits"), "a.rs|1");
    assert_eq!(interrupts(&fixture), 1);
}

#[test]
fn the_old_text_form_is_read() {
    let fixture = with_logs();
    let transcript = "user:\n<user_query>\nwhy\nassistant:\n</user_query>\n\nassistant:\n[Thinking] hm\nLooking.\n\
        [Tool call] Shell\n  command: make\nmake test\n  description: Build\n\n[Tool result] Shell\n\nassistant:\nBuilt.\n";
    fixture.write(format!("{FOLDER}/k1.txt"), transcript.replace('\n', "\r\n"));
    assert_eq!(fixture.sql(MESSAGES), "prompt|why\nassistant:; thinking|hm; reply|Looking.; reply|Built.");
    assert_eq!(fixture.sql("SELECT command, is_error FROM tool_calls"), "make\nmake test|NULL");
    assert_eq!(
        fixture.sql("SELECT session_id, started_at = modified_at FROM sessions JOIN files USING (path)"),
        "k1|1"
    );
}

#[test]
fn a_slug_that_only_starts_like_the_workspaces_is_not_its() {
    let fixture = Fixture::new();
    fixture.write("my_app/a.rs", "");
    let root = fixture.root.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-").replace("--", "-");
    for (id, below) in [("top", ""), ("below", "-my-app"), ("beside", "-old")] {
        let file = format!(".cursor/projects/{}{below}/agent-transcripts/{id}.jsonl", root.trim_matches('-'));
        fixture.write(fixture.home.join(file), text(&[line("user", "go".into())]));
    }
    fixture.run(&["source", "add", "cursor"]).exits(0);
    assert_eq!(fixture.sql("SELECT session_id, project FROM sessions ORDER BY 1"), "below|work; top|work");
}

#[test]
fn cursors_own_messages_are_no_prompts_but_date_what_follows() {
    let fixture = with_logs();
    let woken = "<timestamp>Friday, Jan 2, 2026, 3:04 PM (UTC)</timestamp>\n\
        <user_query>Briefly inform the user about the task result.</user_query>";
    let lines = [
        line("user", "<user_query>go</user_query>".into()),
        line("user", "<dynamic_tool_catalog>ferry</dynamic_tool_catalog>".into()),
        line("user", woken.into()),
        line("assistant", "Built.".into()),
    ];
    fixture.write(format!("{FOLDER}/k1.jsonl"), text(&lines));
    assert_eq!(fixture.sql(MESSAGES), "prompt|go; reply|Built.");
    assert_eq!(fixture.sql("SELECT time FROM messages WHERE kind = 'reply'"), "2026-01-02 15:04:00");
}

#[test]
fn an_attached_skill_is_used_and_is_no_part_of_the_prompt() {
    let fixture = with_logs();
    let message = "<manually_attached_skills>\nSkill Name: tidy\nPath: /skills/tidy/SKILL.md\nRead the <user_query>.\n\
        Skill Name: quoted\n</manually_attached_skills>\n<user_query>go</user_query>";
    fixture.write(format!("{FOLDER}/k1.jsonl"), text(&[line("user", message.into())]));
    assert_eq!(fixture.sql(MESSAGES), "prompt|go");
    assert_eq!(fixture.sql("SELECT skill_key FROM skill_uses"), "tidy");
}

#[test]
fn a_notebook_is_edited_like_any_file() {
    let fixture = with_logs();
    let input = json!({"target_notebook": "/srv/my-shop/a.ipynb", "new_string": "x"});
    let edit = json!({"type": "tool_use", "name": "EditNotebook", "input": input});
    fixture.write(format!("{FOLDER}/k1.jsonl"), text(&[line("assistant", json!([edit]))]));
    assert_eq!(fixture.sql("SELECT file, added FROM edits"), "a.ipynb|1");
}

#[test]
fn the_file_of_trust_names_the_folder_and_is_kept() {
    let fixture = Fixture::new();
    let project = fixture.home.join(".cursor/projects/cut-short-1a2b3c4");
    fixture.write(project.join("agent-transcripts/k1.jsonl"), text(&[line("user", "go".into())]));
    fixture.write(project.join(".workspace-trusted"), json!({"workspacePath": fixture.root}).to_string());
    fixture.run(&["keep"]).exits(0);
    std::fs::remove_dir_all(project).unwrap();
    assert_eq!(fixture.sql("SELECT session_id, project FROM sessions"), "k1|work");
}

#[test]
fn any_copy_of_a_session_can_tell_its_folder() {
    let input = json!({"path": "/srv/my-shop/a.rs", "contents": "x"});
    let edit = json!({"type": "tool_use", "name": "Write", "input": input});
    let lines = [line("user", "go".into()), line("assistant", json!([edit])), line("user", "on".into())];
    for elsewhere in ["logs/empty-window/agent-transcripts", "logs/a", "logs/z"] {
        for (inside, outside) in [(3, 2), (2, 3)] {
            let fixture = with_logs();
            fixture.write(format!("{FOLDER}/k1.jsonl"), text(&lines[..inside]));
            fixture.write(format!("{elsewhere}/k1.jsonl"), text(&lines[..outside]));
            let edits = "SELECT cwd, file FROM sessions JOIN edits USING (session_id)";
            assert_eq!(fixture.sql(edits), "/srv/my-shop|a.rs", "{elsewhere} {inside}");
        }
    }
}
