use super::*;

pub fn session(id: &str, messages: &[Value]) -> Value {
    json!({"version": 1, "agent": "lead", "sessionId": id, "messages": messages})
}

pub fn user(minute: u32, content: Value) -> Value {
    json!({"id": format!("m{minute}"), "role": "user", "ts": opencode::at(minute), "content": content})
}

pub fn reply(minute: u32, content: Value) -> Value {
    let metrics = json!({"inputTokens": 100, "cacheReadTokens": 60, "outputTokens": 5});
    with(user(minute, content), json!({"role": "assistant", "modelInfo": {"id": "own"}, "metrics": metrics}))
}

fn call(id: &str, name: &str, input: Value) -> Value {
    json!({"type": "tool_use", "id": id, "name": name, "input": input})
}

fn result(id: &str, content: Value) -> Value {
    json!({"type": "tool_result", "tool_use_id": id, "content": content})
}

/// A message of a task, with a block for each text.
pub fn said(role: &str, texts: &[&str]) -> Value {
    json!({"role": role, "content": texts.iter().map(|text| json!({"type": "text", "text": text})).collect::<Vec<_>>()})
}

pub fn shown(minute: u32, kind: &str, text: &str) -> Value {
    json!({"ts": opencode::at(minute), "type": "say", "say": kind, "text": text})
}

pub fn spent(minute: u32) -> Value {
    shown(
        minute,
        "api_req_started",
        r#"{"tokensIn": 10, "tokensOut": 2, "cacheReads": 7, "cacheWrites": 1, "cost": 0.5}"#,
    )
}

#[test]
fn a_session_has_its_failures_edits_sub_agent_and_manifest() {
    let fixture = with_logs();
    let calls = json!([
        call("a", "run_commands", json!({"commands": ["ls", {"command": "make", "args": ["a b"]}]})),
        call("b", "editor", json!({"path": "/srv/shop/a", "old_text": "x", "new_text": "y\nz"})),
        call("c", "run_commands", json!({"commands": "rm a"})),
    ]);
    let results = json!([
        result("a", json!([{"result": "a", "success": true}, {"result": "no rule", "success": false}])),
        result("b", json!({"result": "Edited", "success": true}).to_string().into()),
        with(result("c", "{\"error\": \"It was rejected by the user.\"}".into()), json!({"is_error": true})),
    ]);
    let prompt = "<user_input mode=\"act\"><mode_notice>Now act.</mode_notice>build</user_input>";
    let messages = [user(1, prompt.into()), reply(2, calls), user(3, results), user(4, "[SYSTEM] Go on.".into())];
    fixture.write("logs/s1/s1.messages.json", format!("{:#}", session("s1", &messages)));
    let helper = session("s1__agent_1", &[user(5, "help".into()), reply(6, "helped".into())]);
    fixture
        .write("logs/s1/agent_1.messages.json", with(helper, json!({"origin": {"parentThreadId": "s1"}})).to_string());
    assert_eq!(fixture.sql(TURNS), "build|0");
    assert_eq!(fixture.sql(FAILURES), "error; NULL; rejection");
    assert_eq!(
        fixture.sql("SELECT replace(command, char(10), '/') FROM tool_calls WHERE call_id = 'a'"),
        "ls/make 'a b'"
    );
    assert_eq!(fixture.sql(TOKENS), "80|120|0|10");

    let manifest =
        json!({"cwd": "/srv/shop", "prompt": "build", "metadata": {"title": "Builds", "git": {"branch": "dev"}}});
    fixture.write("logs/s1/s1.json", manifest.to_string());
    assert_eq!(fixture.sql("SELECT title, project, branch FROM sessions"), "Builds|shop|dev");
    assert_eq!(fixture.sql("SELECT file, added, removed FROM edits"), "a|2|1");
    assert!(fixture.run(&["resume", "s1", "--print"]).exits(0).out.ends_with("cline --id s1\n"));
}

fn task_messages() -> Vec<Value> {
    let details =
        "<environment_details>\n# Current Working Directory (/srv/shop (old)) Files\na\n</environment_details>";
    let diff = "------- SEARCH\nx\n=======\ny\nz\n+++++++ REPLACE";
    let refusal = "[execute_command for 'rm a'] Result:\nThe user denied this operation.";
    vec![
        said("user", &["<task>\nmend it\n</task>", details]),
        said(
            "assistant",
            &[&format!(
                "<thinking>Hm.</thinking>So.\n<replace_in_file>\n<path>a</path>\n<diff>\n{diff}\n</diff>\n</replace_in_file>"
            )],
        ),
        said("user", &["[replace_in_file for 'a'] Result:", "Saved.", details]),
        json!({"role": "assistant", "content": [
            call("t1", "execute_command", json!({"command": "make"})), call("t2", "execute_command", json!({"command": "rm a"})),
        ]}),
        said(
            "user",
            &[
                "[execute_command for 'make'] Result:\nCommand failed with exit code 2.",
                refusal,
                "<feedback>\nkeep a\n</feedback>",
            ],
        ),
        said("assistant", &["<attempt_completion>\n<result>\nMended.\n</result>\n</attempt_completion>"]),
    ]
}

fn write_task(fixture: &Fixture) {
    let failed = shown(2, "api_req_started", r#"{"streamingFailedMessage": "overloaded"}"#);
    let panel =
        [shown(1, "text", "mend it"), failed, spent(3), spent(4), shown(5, "user_feedback", "keep a"), spent(6)];
    fixture.write("logs/tasks/17/api_conversation_history.json", json!(task_messages()).to_string());
    fixture.write("logs/tasks/17/ui_messages.json", json!(panel).to_string());
    fixture
        .write("logs/tasks/17/task_metadata.json", json!({"model_usage": [{"ts": 1, "model_id": "own"}]}).to_string());
}

#[test]
fn a_task_has_its_times_and_tokens_from_the_panel() {
    let fixture = with_logs();
    write_task(&fixture);
    let check = || {
        assert_eq!(fixture.sql(TURNS), "mend it|0; keep a|0");
        assert_eq!(fixture.sql(FAILURES), "NULL; error; rejection");
        assert_eq!(fixture.sql("SELECT file, added, removed FROM edits"), "a|2|1");
        let replies = "SELECT text, substr(time, 15, 2) FROM messages WHERE kind = 'reply' ORDER BY seq";
        assert_eq!(fixture.sql(replies), "So.|03; Mended.|06");
        assert_eq!(fixture.sql("SELECT cwd, model, cost_usd FROM sessions"), "/srv/shop (old)|own|1.5");
        assert_eq!(fixture.sql(TOKENS), "30|21|3|6");
    };
    check();
    assert!(fixture.run(&["resume", "17"]).exits(2).err.contains("in the editor"));
    fixture.run(&["keep"]).exits(0);
    std::fs::remove_dir_all(fixture.root.join("logs/tasks")).unwrap();
    check();
}

#[test]
fn a_task_that_became_a_session_counts_once() {
    let fixture = with_logs();
    let mut messages = task_messages();
    messages[5]["metrics"] = json!({"inputTokens": 54, "outputTokens": 6});
    messages.push(json!({"role": "user", "content": "[cline-legacy-resume-warning:v1]\nTools have changed."}));
    messages.extend([user(8, "more".into()), reply(9, "Done.".into())]);
    fixture.write("logs/sessions/17/17.messages.json", session("17", &messages).to_string());
    assert_eq!(fixture.sql(TOTALS), "17|3|3|5");
    write_task(&fixture);
    assert_eq!(fixture.sql(TOTALS), "17|3|3|11");
    assert_eq!(fixture.sql(TURNS), "mend it|0; keep a|0; more|0");
}
