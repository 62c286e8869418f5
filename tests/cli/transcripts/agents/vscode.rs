use super::*;

const SESSIONS: &str = "logs/workspaceStorage/h1/chatSessions";

pub fn chat(id: &str, requests: &[Value]) -> Value {
    json!({"version": 3, "sessionId": id, "responderUsername": "GitHub Copilot", "requests": requests})
}

pub fn request(minute: u32, prompt: &str, response: Value) -> Value {
    json!({
        "requestId": format!("r{minute}"), "timestamp": opencode::at(minute), "modelId": "copilot/gpt-4o",
        "message": {"text": prompt}, "response": response,
    })
}

fn part(tool: &str, members: Value) -> Value {
    let usual =
        json!({"kind": "toolInvocationSerialized", "toolId": tool, "isConfirmed": {"type": 1}, "isComplete": true});
    with(usual, members)
}

fn terminal(command: &str, exit_code: u32) -> Value {
    let data = json!({"commandLine": {"original": command}, "terminalCommandState": {"exitCode": exit_code}});
    part("run_in_terminal", json!({"toolSpecificData": data}))
}

/// A turn's result with one round for each tool, its arguments and its output.
fn rounds(calls: &[(&str, Value, Value)]) -> Value {
    let id = |at: usize| format!("c{at}__vscode-1");
    let round = |(at, (name, arguments, _)): (usize, &(&str, Value, Value))| json!({"toolCalls": [{"id": id(at), "name": name, "arguments": arguments.to_string()}]});
    let results = calls.iter().enumerate().map(|(at, (.., value))| (id(at), json!({"content": [{"value": value}]})));
    let rounds: Vec<Value> = calls.iter().enumerate().map(round).collect();
    json!({"metadata": {"toolCallRounds": rounds, "toolCallResults": results.collect::<serde_json::Map<_, _>>()}})
}

#[test]
fn a_log_is_replayed_as_it_grows() {
    let (fixture, file) = (with_logs(), format!("{SESSIONS}/v1.jsonl"));
    fixture.write(&file, text(&[json!({"kind": 0, "v": chat("v1", &[])})]));
    assert_eq!(fixture.sql("SELECT (SELECT count(*) FROM sessions), count(*) FROM problems"), "0|0");
    let link = json!({"kind": "inlineReference", "inlineReference": {"path": "/srv/shop/a.rs"}});
    let changes = [
        json!({"kind": 2, "k": ["requests"], "v": [request(1, "where", json!([{"value": "Let me"}])), request(2, "oops", json!([]))]}),
        json!({"kind": 2, "k": ["requests", 0, "response"], "i": 0, "v": [{"value": "In "}, link, {"value": "."}]}),
        json!({"kind": 2, "k": ["requests"], "i": 1}),
        json!({"kind": 1, "k": ["requests", 0, "result"], "v": {"usage": {"promptTokens": 90, "completionTokens": 4}}}),
        json!({"kind": 1, "k": ["customTitle"], "v": "A search"}),
    ];
    fixture.append(&file, text(&changes));
    fixture.write("logs/workspaceStorage/h1/workspace.json", r#"{"folder": "file:///srv/shop"}"#);
    assert_eq!(fixture.sql(MESSAGES), "prompt|where; reply|In `a.rs`.");
    assert_eq!(fixture.sql("SELECT title, cwd, model, output_tokens FROM sessions"), "A search|/srv/shop|gpt-4o|4");
    assert!(fixture.run(&["resume", "v1"]).exits(2).err.contains("in the editor"));

    // Opening the window on another folder copies the session.
    fixture.write("logs/workspaceStorage/h2/chatSessions/v1.jsonl", fixture.read(&file));
    assert_eq!(fixture.sql(TOTALS), "v1|1|0|4");
}

#[test]
fn a_call_has_its_arguments_from_the_rounds_and_its_ending_from_the_panel() {
    let fixture = with_logs();
    let tree =
        json!({"node": {"children": [{"text": "one"}, {"children": [{"text": "two", "lineBreakBefore": true}]}]}});
    let replace = |file| json!({"filePath": file, "oldString": "a", "newString": "b\nc"});
    let result = rounds(&[
        ("read_file", json!({"filePath": "/srv/a"}), tree),
        ("run_in_terminal", json!({"command": "make"}), "no rule".into()),
        ("run_in_terminal", json!({"command": "rm a"}), "The user chose to skip the tool call".into()),
        ("multi_replace_string_in_file", json!({"replacements": [replace("/srv/a"), replace("/srv/b")]}), "ok".into()),
        ("create_file", json!({"filePath": "/srv/c", "content": "x"}), "ERROR while calling tool: it exists".into()),
    ]);
    let fence = json!({"value": "\n```\n"});
    let response = json!([
        {"value": "Trying."}, terminal("make", 2), with(terminal("rm a", 0), json!({"isConfirmed": {"type": 5}})),
        part("copilot_multiReplaceString", json!({})), part("vscode_editFile_internal", json!({})),
        fence, {"kind": "codeblockUri"}, {"kind": "textEditGroup"}, fence, {"value": "Done."},
    ]);
    let turn = with(request(1, "go", response), json!({"result": result}));
    fixture.write(format!("{SESSIONS}/v1.json"), format!("{:#}", chat("v1", &[turn])));
    assert_eq!(fixture.sql(FAILURES), "NULL; error; rejection; NULL; error");
    assert_eq!(fixture.sql("SELECT output = 'one' || char(10) || 'two' FROM tool_calls WHERE tool = 'read_file'"), "1");
    assert_eq!(fixture.sql("SELECT file, added, removed FROM edits ORDER BY 1"), "/srv/a|2|1; /srv/b|2|1");
    assert_eq!(fixture.sql("SELECT text FROM messages WHERE kind = 'reply' ORDER BY seq"), "Trying.; Done.");
}

#[test]
fn a_stopped_turn_has_only_parts_and_a_button_is_no_prompt() {
    let fixture = with_logs();
    let parts = json!([terminal("ls", 0), with(terminal("rm a", 0), json!({"isConfirmed": {"type": 0}}))]);
    let stopped = with(request(1, "go", parts), json!({"modelState": {"value": 2}}));
    let totals = json!([{"model": "gpt-4o", "inputTokens": 50, "cachedTokens": 20, "outputTokens": 6}]);
    let button = with(
        request(2, "Continue", json!([{"value": "On."}])),
        json!({"confirmation": "Continue", "modelTotals": totals}),
    );
    fixture.write("logs/export.json", json!({"responderUsername": "", "requests": [stopped, button]}).to_string());
    assert_eq!(fixture.sql(TOTALS), "export|1|2|6");
    assert_eq!(fixture.sql(FAILURES), "NULL; cancellation");
    assert_eq!(fixture.sql(TOKENS), "30|20|0|6");
    assert_eq!(interrupts(&fixture), 1);
}
