use super::*;

const PRODUCT: &str = "logs/antigravity-cli";

pub fn path(id: &str, name: &str) -> String {
    format!("antigravity-cli/brain/{id}/.system_generated/logs/{name}.jsonl")
}

fn step(index: u32, source: &str, kind: &str, content: &str) -> Value {
    json!({"step_index": index, "source": source, "type": kind, "status": "DONE", "created_at": time(index), "content": content})
}

pub fn user(index: u32, text: &str) -> Value {
    let change = "The user changed setting `Model Selection` from None to Gemini 3.1 Pro (High). Say nothing.";
    let content =
        format!("<USER_REQUEST>\n{text}\n</USER_REQUEST>\n<USER_SETTINGS_CHANGE>\n{change}\n</USER_SETTINGS_CHANGE>");
    step(index, "USER_EXPLICIT", "USER_INPUT", &content)
}

pub fn reply(index: u32, text: &str, calls: &[(&str, Value)]) -> Value {
    let calls: Vec<Value> = calls.iter().map(|(name, args)| json!({"name": name, "args": args})).collect();
    with(step(index, "MODEL", "PLANNER_RESPONSE", text), json!({"tool_calls": calls}))
}

pub fn result(index: u32, text: &str) -> Value {
    step(index, "MODEL", "GENERIC", &format!("Created At: {}\nCompleted At: {}\n{text}", time(index), time(index)))
}

pub fn run(command: &str) -> (&'static str, Value) {
    ("run_command", json!({"CommandLine": command, "Cwd": "/srv/shop"}))
}

fn message(index: u32, sender: &str, text: &str) -> Value {
    let content =
        format!("<SYSTEM_MESSAGE>\n[Message] sender={sender} priority=HIGH content={text}\n</SYSTEM_MESSAGE>");
    step(index, "SYSTEM", "SYSTEM_MESSAGE", &content)
}

fn write(fixture: &Fixture, id: &str, steps: &[Value]) {
    fixture.write(format!("logs/{}", path(id, "transcript_full")), text(steps));
}

#[test]
fn results_find_their_calls_in_any_order_and_fail_by_their_words() {
    let fixture = with_logs();
    let refused = |index, error| with(result(index, ""), json!({"status": "ERROR", "error": error}));
    let steps = [
        user(0, "build it"),
        result(3, "The command exited with code 0.\nOutput:\nCommand exited with code 4."),
        result(2, "\n\t\t\t\tThe command failed with exit code: 2\n\t\t\tStderr:\n\t\t\tno rule for all\n"),
        reply(1, "", &[run("make"), run("cat log")]),
        reply(4, "", &[run("rm -r a"), run("rm -r b"), run("slow"), run("lost")]),
        refused(5, "user denied permission to run it"),
        refused(6, "tool call denied by pre-tool hook: not b"),
        with(result(7, "Tool is running as a background task with task id: a1/task-7"), json!({"status": "RUNNING"})),
        reply(9, "Waiting.", &[]),
        message(10, "a1/task-7", "Task id \"a1/task-7\" finished with result:\nCommand exited with code 1.\ntoo slow"),
    ];
    write(&fixture, "a1", &steps);
    assert_eq!(fixture.sql(FAILURES), "error; NULL; rejection; hook; error; NULL");
    assert_eq!(fixture.sql("SELECT signature FROM tool_errors ORDER BY time"), "no rule for all; too slow");
    assert_eq!(fixture.sql("SELECT first_prompt, model, cwd FROM sessions"), "build it|gemini-3.1-pro|/srv/shop");
    assert_eq!(fixture.sql(TOKENS), "NULL|NULL|NULL|NULL");
    assert!(fixture.run(&["resume", "a1", "--print"]).exits(0).out.ends_with("agy --conversation a1\n"));
}

#[test]
fn the_cut_transcript_is_decoded_and_yields_to_the_full_one() {
    let fixture = with_logs();
    let steps = |encode: fn(&str) -> Value| {
        let edit = json!({"TargetFile": encode("/srv/a.rs"), "TargetContent": encode("a\n"), "ReplacementContent": encode("b\nc\n")});
        let plan = json!({"TargetFile": encode("/u/.gemini/antigravity/brain/a1/task.md"), "CodeContent": encode("x")});
        let calls = [("replace_file_content", edit), ("write_to_file", plan)];
        let tokens = json!({"input_tokens": 5, "cache_read_tokens": 7, "output_tokens": 3});
        text(&[user(0, "edit"), with(reply(1, "", &calls), tokens), result(2, "ok"), result(3, "ok")])
    };
    let check = || {
        assert_eq!(fixture.sql("SELECT file, added, removed FROM edits"), "/srv/a.rs|2|1");
        assert_eq!(fixture.sql(TOKENS), "5|7|0|3");
        assert_eq!(fixture.sql("SELECT count(*) FROM files"), "1");
    };
    fixture.write(format!("logs/{}", path("a1", "transcript")), steps(|text| json!(text).to_string().into()));
    check();
    fixture.write(format!("logs/{}", path("a1", "transcript_full")), steps(|text| text.into()));
    fixture.write(format!("logs/{}", path("a1", "chunks/transcript/0")), steps(|text| text.into()));
    check();
}

#[test]
fn its_lists_name_the_folder_and_a_sub_agent_names_its_parent() {
    let fixture = with_logs();
    let created = result(2, "Created the following subagents:\n{\n  \"conversationId\": \"kid\"\n}");
    let checkpoint = |index, text| step(index, "SYSTEM", "CHECKPOINT", text);
    let title = checkpoint(3, "{{ CHECKPOINT 0 }}\n# USER Objective:\nA survey\n");
    write(&fixture, "a1", &[user(0, "go"), reply(1, "", &[("invoke_subagent", json!({}))]), created, title]);
    write(&fixture, "kid", &[message(2, "a1", "look around"), reply(3, "seen", &[run("ls")])]);
    write(&fixture, "a2", &[user(0, "hello")]);
    assert_eq!(fixture.sql(TOTALS), "a1|1|2|NULL; a2|1|0|NULL");
    fixture
        .write(format!("{PRODUCT}/history.jsonl"), text(&[json!({"conversationId": "a1", "workspace": "/srv/inn"})]));
    let listed = json!({"conversations": {"a2": {"summary": {"WorkspaceURIs": ["file:///srv/old%20mill"]}}}});
    fixture.write(format!("{PRODUCT}/cache/conversation_metadata.json"), listed.to_string());
    let sessions = "SELECT title, cwd FROM sessions ORDER BY session_id";
    assert_eq!(fixture.sql(sessions), "A survey|/srv/inn; hello|/srv/old mill");
    fixture.run(&["keep"]).exits(0);
    std::fs::remove_dir_all(fixture.root.join(PRODUCT)).unwrap();
    assert_eq!(fixture.sql(sessions), "A survey|/srv/inn; hello|/srv/old mill");
}

#[test]
fn a_prompt_under_a_used_index_undoes_the_turns_since() {
    let fixture = with_logs();
    let again = with(user(2, "right"), json!({"created_at": time(9)}));
    write(&fixture, "a1", &[user(0, "go"), reply(1, "so", &[]), user(2, "wrong"), reply(3, "so", &[]), again]);
    assert_eq!(fixture.sql(TURNS), "go|0; wrong|1; right|0");
}

#[test]
fn a_damaged_line_or_a_misplaced_file_is_named() {
    let fixture = with_logs();
    let lines = text(&[user(0, "go")]) + "{\"step_index\n" + &text(&[reply(2, "gone", &[])]) + "{\"step";
    fixture.write(format!("logs/{}", path("a1", "transcript")), &lines);
    fixture.write("logs/loose.jsonl", text(&[user(0, "go")]));
    assert_eq!(fixture.sql(MESSAGES), "prompt|go; reply|gone");
    let problems = fixture.sql("SELECT message FROM problems ORDER BY path");
    assert!(problems.contains("line 2 is damaged") && problems.contains("has to end in `.json`"), "{problems}");
}
