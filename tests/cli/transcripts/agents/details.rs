//! What agents say of a call beside its input, and of who started a session.

use super::super::{call, codex_line, prompt, result};
use super::*;

const PLACES: &str = "SELECT cwd, branch, mcp_server FROM tool_calls ORDER BY time";
const AUTOMATED: &str = "SELECT automated FROM sessions";

#[test]
fn claude_names_the_folder_and_branch_on_each_line() {
    let link =
        json!({"type": "pr-link", "sessionId": "s", "prUrl": "https://example.com/a/b/pull/1", "timestamp": time(4)});
    let lines = [
        prompt("s", 0, "look"),
        call("s", 1, "mcp__tides__read_table", json!({})),
        with(result("s", 2, "high", false), json!({"toolUseResult": {"durationMs": 1500}})),
        with(call("s", 3, "Bash", json!({"command": "ls"})), json!({"cwd": "/srv/shop/web", "gitBranch": "cart"})),
        link.clone(),
        link,
    ];
    let fixture = read("logs/s.jsonl", &lines);
    assert_eq!(fixture.sql(PLACES), "/srv/shop|main|tides; /srv/shop/web|cart|NULL");
    assert_eq!(fixture.sql("SELECT seconds FROM tool_calls ORDER BY time"), "1.5; NULL");
    assert_eq!(
        fixture.sql("SELECT cwd, url FROM sessions JOIN pull_requests USING (session_id)"),
        "/srv/shop|https://example.com/a/b/pull/1"
    );
}

#[test]
fn codex_names_a_folder_in_the_input_the_script_or_the_item() {
    let calls = |minute, name, input| {
        let item = json!({"type": "custom_tool_call", "name": name, "call_id": format!("c{minute}"), "input": input});
        codex_line("response_item", minute, item)
    };
    let output =
        json!({"type": "function_call_output", "call_id": "c1", "output": "Wall time: 2.5 seconds\nOutput:\n"});
    let item = json!({
        "type": "CommandExecution", "id": "i", "command": ["ls"], "cwd": "file:///srv/old%20shop", "exit_code": 0,
        "duration": {"secs": 1, "nanos": 250_000_000},
    });
    let lines = [
        codex_line("session_meta", 0, json!({"id": "t", "cwd": "/srv/shop", "git": {"branch": "main"}})),
        calls(1, "exec_command", r#"{"cmd":"ls","workdir":"web"}"#),
        codex_line("response_item", 2, output),
        codex_line("event_msg", 3, json!({"type": "item_completed", "item": item})),
        codex_line("turn_context", 4, json!({"cwd": "/srv/yard"})),
        calls(5, "exec_command", r#"{"cmd":"ls"}"#),
        calls(6, "exec", "await tools.exec_command({cmd: 'ls', workdir: '/tmp'})"),
    ];
    let fixture = read("logs/t.jsonl", &lines);
    assert_eq!(
        fixture.sql("SELECT cwd, branch, seconds FROM tool_calls ORDER BY time"),
        "/srv/shop/web|main|2.5; /srv/old shop|main|1.25; /srv/yard|main|NULL; /tmp|main|NULL"
    );
}

#[test]
fn gemini_and_copilot_name_the_mcp_server() {
    let calls = [gemini::call("a", "mcp_tides_read_table", "success", json!({"output": "high"}))];
    let fixture = read("logs/g.jsonl", &[gemini::header("g"), gemini::reply(1, "", &calls)]);
    let request = json!({"toolCallId": "b", "name": "winds-read", "mcpServerName": "winds"});
    let reply = copilot::event(2, "assistant.message", json!({"toolRequests": [request]}));
    fixture.write("logs/c.jsonl", text(&[copilot::start("c"), reply]));
    assert_eq!(fixture.sql("SELECT mcp_server FROM tool_calls ORDER BY time"), "tides; winds");
}

#[test]
fn a_session_is_automated_if_a_program_began_it() {
    let asks = |minute, entrypoint| with(prompt("s", minute, "go"), json!({"entrypoint": entrypoint}));
    let thread = |source| {
        let prompt = codex_line("event_msg", 1, json!({"type": "user_message", "message": "go"}));
        vec![codex_line("session_meta", 0, json!({"id": "t", "source": source})), prompt]
    };
    let told = |text| {
        vec![
            copilot::start("c"),
            copilot::event(1, "system.message", json!({"content": text})),
            copilot::reply(2, None),
        ]
    };
    let cases = [
        (vec![asks(0, "sdk-py")], "1"),
        (vec![asks(0, "claude-vscode"), asks(1, "sdk-cli")], "0"),
        (vec![with(asks(0, "sdk-ts"), json!({"origin": {"kind": "human"}}))], "0"),
        (thread("exec"), "1"),
        (thread("vscode"), "0"),
        (told("You are a CLI. You are running in non-interactive mode."), "1"),
        (told("You are a CLI.\nA note says: You are running in non-interactive mode."), "0"),
    ];
    for (lines, automated) in cases {
        assert_eq!(read("logs/s.jsonl", &lines).sql(AUTOMATED), automated, "{lines:?}");
    }
}

#[test]
fn copilot_may_name_the_model_only_after_a_call() {
    let lines = [
        copilot::start("c"),
        copilot::event(1, "assistant.message", json!({"toolRequests": [{"toolCallId": "a"}], "outputTokens": 7})),
        copilot::event(2, "tool.execution_complete", json!({"toolCallId": "a", "model": "m"})),
        copilot::event(3, "assistant.message", json!({"content": "done", "outputTokens": 9})),
    ];
    assert_eq!(read("logs/c.jsonl", &lines).sql("SELECT model, output_tokens FROM token_usage ORDER BY 2"), "m|7; m|9");
}
