//! What hooks leave in a transcript: a refusal is neither an error nor a person's, and their words are no prompt.

use super::super::{call, codex_line, prompt, result};
use super::*;

const RESULTS: &str = "SELECT failure, output FROM tool_calls JOIN messages USING (ref) ORDER BY seq";
const COUNTS: &str = "SELECT user_messages, errors FROM sessions";

#[test]
fn claude_says_who_refused_a_call() {
    let marks = |kind, source, reason| json!({"toolDenialKind": kind, "permissionDecision": {"decision": "reject", "source": source, "reasonCode": reason}});
    let cases = [
        ("PreToolUse:Bash hook error: no", marks("permission-rule", "hook", "hook:PreToolUse"), "hook"),
        ("PreToolUse:Bash hook error: [check]: no", json!({}), "hook"),
        ("Ask first", marks("user-rejected", "config", "hook:PreToolUse"), "hook"),
        ("Ask first", marks("user-rejected", "user_reject", "hook:PreToolUse"), "rejection"),
        ("make needs approval", marks("user-rejected", "config", "unknown"), "error"),
        ("Exit code 1\nPreToolUse:Bash hook error: no", json!({}), "error"),
    ];
    let mut lines = vec![prompt("s", 0, "build")];
    for (minute, (output, marks, _)) in (1..).step_by(2).zip(&cases) {
        lines.push(call("s", minute, "Bash", json!({"command": "make"})));
        lines.push(with(result("s", minute + 1, output, true), marks.clone()));
    }
    let fixture = read("logs/s.jsonl", &lines);
    assert_eq!(fixture.sql(RESULTS), cases.map(|(output, _, failure)| format!("{failure}|{output}")).join("; "));
    assert_eq!(fixture.sql(COUNTS), "1|2");
}

#[test]
fn codex_is_refused_directly_or_in_a_script() {
    let item = |minute, item| codex_line("response_item", minute, item);
    let calls = |minute, name, input: &str, output: &str| {
        let id = format!("c{minute}");
        [
            item(minute, json!({"type": "custom_tool_call", "name": name, "call_id": id, "input": input})),
            item(minute, json!({"type": "custom_tool_call_output", "call_id": id, "output": output})),
        ]
    };
    let (blocked, script) = ("Command blocked by PreToolUse hook: no", "text(await tools.exec_command({cmd: 'make'}))");
    let says = |minute, text| item(minute, json!({"type": "message", "role": "user", "content": [{"text": text}]}));
    let lines = [
        [codex_line("session_meta", 0, json!({"id": "t", "history_mode": "paginated"})), says(0, "build")],
        calls(1, "exec_command", r#"{"cmd":"make"}"#, blocked),
        calls(2, "exec", script, &format!("Script failed\nOutput:\n\nScript error:\n{blocked}")),
        calls(3, "exec_command", r#"{"cmd":"cat log"}"#, &format!("Exit code: 0\nOutput:\n{blocked}")),
        // The sandbox stopped this one, which leaves no item.
        calls(4, "exec", script, "Script completed\nOutput:\n{\"exit_code\":1}"),
        [says(5, "<hook_prompt id=\"a\">lint</hook_prompt>"), item(6, json!({"type": "reasoning"}))],
    ];
    let fixture = read("logs/t.jsonl", &lines.concat());
    assert_eq!(fixture.sql(FAILURES), "hook; hook; NULL; error");
    assert_eq!(fixture.sql(COUNTS), "1|1");
}

#[test]
fn geminis_hooks_hide_no_failure() {
    let report =
        "<untrusted_context>\nOutput: locked\nExit Code: 2\n</untrusted_context>\n\n<hook_context>a</hook_context>";
    let calls = [
        gemini::call("a", "run_shell_command", "success", json!({"output": report})),
        gemini::call("b", "write_file", "error", json!({"error": "Tool execution blocked: no"})),
    ];
    let fixture = read("logs/g.jsonl", &[gemini::header("g"), gemini::user(1, "build"), gemini::reply(2, "", &calls)]);
    assert_eq!(fixture.sql(RESULTS), "error|locked\nExit Code: 2; hook|Tool execution blocked: no");
}

#[test]
fn a_hook_that_makes_gemini_go_on_is_known_by_what_surrounds_it() {
    let at = |line, seconds: &str| with(line, json!({"timestamp": format!("2026-03-03T12:00:{seconds}Z")}));
    let warning = json!({"id": "w", "type": "warning", "content": "Agent execution blocked: lint"});
    let resume = json!({"$set": {"sessionId": "g"}});
    let cases = [
        ("00.2", None, "30.3", "build"),
        ("00.2", None, "45", "build; lint"),
        ("00.2", Some(resume), "30.3", "build; lint"),
        // A person typed the first prompt, and queued the second.
        ("09", None, "30.3", "build; lint"),
        ("09", Some(warning), "45", "build"),
    ];
    for (first, between, second, prompts) in cases {
        let mut lines =
            vec![gemini::header("g"), at(gemini::user(1, "build"), first), at(gemini::reply(2, "ok", &[]), "30")];
        lines.extend(between);
        lines.push(at(gemini::user(3, "lint"), second));
        assert_eq!(read("logs/g.jsonl", &lines).sql("SELECT prompt FROM turns ORDER BY number"), prompts, "{lines:?}");
    }
    let own = with(gemini::user(2, "[obs rule lint] Run it."), json!({"displayContent": [{"text": "build"}]}));
    let fixture =
        read("logs/g.jsonl", &[gemini::header("g"), gemini::user(1, "build"), own, gemini::reply(3, "ok", &[])]);
    assert_eq!(fixture.sql(COUNTS), "1|0");
    fixture.write(".obs/rules.toml", "[lint]\nsays = 'Run it.'\nstop = true\nmust_text = 'ok'");
    assert_eq!(fixture.sql("SELECT verdict FROM rule_chances ORDER BY 1"), "kept; stopped");
}

#[test]
fn qwen_marks_a_hooks_denial_as_it_does_its_own() {
    let report = "Command: make\nDirectory: (root)\nOutput: locked\nExit Code: 2\nProcess Group PGID: 7\n\nFrom a hook";
    let own = "Qwen Code requires permission to use it";
    let mut lines = vec![qwen::user("q1", 0, "build")];
    for (minute, kind, error) in [(1, "execution_denied", "no"), (3, "execution_denied", own), (5, "shell", report)] {
        let (id, name) = (format!("c{minute}"), "run_shell_command");
        lines.push(qwen::reply("q1", minute, json!([{"functionCall": {"id": id, "name": name, "args": {}}}])));
        let parts = json!([{"functionResponse": {"id": id, "name": name, "response": {"error": error}}}]);
        let details = json!({"toolCallResult": {"status": "error", "errorType": kind}});
        lines.push(with(qwen::line("q1", minute + 1, "tool_result", parts), details));
    }
    assert_eq!(read("logs/q1.jsonl", &lines).sql(RESULTS), format!("hook|no; error|{own}; error|locked\nExit Code: 2"));
}

#[test]
fn copilot_repeats_a_hooks_reason_as_a_message() {
    let says = |minute, text| copilot::event(minute, "user.message", json!({"content": text}));
    let error = json!({"message": "Denied by preToolUse hook: no", "code": "denied"});
    let lines = [
        copilot::start("c"),
        says(1, "build"),
        copilot::event(2, "tool.execution_start", json!({"toolCallId": "a", "toolName": "bash"})),
        copilot::event(3, "tool.execution_complete", json!({"toolCallId": "a", "success": false, "error": error})),
        copilot::event(4, "hook.end", json!({"output": {"decision": "block", "reason": "lint"}})),
        says(5, "lint"),
        copilot::reply(6, None),
        says(7, "lint"),
    ];
    let fixture = read("logs/c.jsonl", &lines);
    assert_eq!(fixture.sql(RESULTS), "hook|Denied by preToolUse hook: no");
    assert_eq!(fixture.sql(COUNTS), "2|0");
}
