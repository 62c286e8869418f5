//! Codex's scripts, slow commands, tokens and names.

use super::*;

const CALLS: &str = "SELECT tool, command, failure FROM tool_calls ORDER BY line";
const TOTALS: &str = "SELECT tool_calls, errors, files_read, files_written FROM sessions";

pub fn meta(minute: u32, id: &str, mode: &str) -> Value {
    codex_line("session_meta", minute, json!({"id": id, "cwd": "/srv/shop", "history_mode": mode}))
}

fn event(payload: Value) -> Value {
    codex_line("event_msg", 1, payload)
}

fn item(item: Value) -> Value {
    event(json!({"type": "item_completed", "item": item}))
}

pub fn script(id: &str, source: &str) -> Value {
    codex_line("response_item", 1, json!({"type": "custom_tool_call", "name": "exec", "call_id": id, "input": source}))
}

fn direct(id: &str, name: &str, arguments: Value) -> Value {
    let payload = json!({"type": "function_call", "name": name, "call_id": id, "arguments": arguments.to_string()});
    codex_line("response_item", 1, payload)
}

pub fn output(id: &str, text: &str) -> Value {
    codex_line("response_item", 1, json!({"type": "function_call_output", "call_id": id, "output": text}))
}

pub fn command(id: &str, line: &str, exit_code: u8, text: &str) -> Value {
    item(json!({
        "type": "CommandExecution", "id": id, "command": ["bash", "-lc", line],
        "exit_code": exit_code, "aggregated_output": text,
    }))
}

/// A rollout that was synced after each of these lines.
fn grown(mode: &str, lines: &[Value]) -> Fixture {
    let fixture = with_logs();
    fixture.write("logs/t.jsonl", text(&[meta(0, "t", mode)]));
    for line in lines {
        fixture.append("logs/t.jsonl", format!("{line}\n"));
        fixture.run(&["index"]).exits(0);
    }
    fixture.assert_same_as_rebuilt();
    fixture
}

#[test]
fn a_script_counts_as_the_calls_that_it_made() {
    let fixture = grown(
        "paginated",
        &[
            script("a", r#"await tools.exec_command({cmd: "make"}); await tools.exec_command({cmd: 'ls'})"#),
            command("x1", "make", 2, "error: no rule"),
            command("x2", "ls", 0, "a.rs"),
            output("a", "Script completed\nOutput:\nerror: no rule"),
            script("b", "await tools.apply_patch(`*** Begin Patch\n*** Update File: a.rs\n*** End Patch`)"),
            output("b", "Script failed\nOutput:\nScript error:\nthe patch does not apply"),
            script("c", r#"await tools.apply_patch("*** Begin Patch\n*** Add File: b.rs\n*** End Patch")"#),
            item(json!({"type": "FileChange", "id": "x3", "changes": {"/srv/shop/b.rs": {}}})),
            output("c", "Script completed"),
        ],
    );
    assert_eq!(
        fixture.sql(CALLS),
        "exec_command|make|error; exec_command|ls|NULL; apply_patch|NULL|error; apply_patch|NULL|NULL"
    );
    assert_eq!(fixture.sql(TOTALS), "4|2|0|1");
    assert_eq!(fixture.sql("SELECT project_file, writes FROM session_files"), "b.rs|1");
    assert_eq!(
        fixture.sql("SELECT signature FROM tool_errors ORDER BY line"),
        "error: no rule; the patch does not apply"
    );
}

#[test]
fn without_items_a_script_is_read_from_its_text() {
    let fixture = grown(
        "legacy",
        &[
            script("a", r#"text(await tools.exec_command({"cmd": "cargo test"}))"#),
            output("a", "Script completed\nOutput:\n{\"exit_code\":101,\"output\":\"1 failed\"}"),
            script("b", "await tools.exec_command({cmd: 'sleep 9'})"),
            output("b", "Script running with cell ID 7\nOutput:\n"),
            direct("w", "wait", json!({"cell_id": "7"})),
            output("w", "Script completed\nOutput:\nawake"),
        ],
    );
    assert_eq!(fixture.sql(CALLS), "exec_command|cargo test|error; exec_command|sleep 9|NULL");
    assert_eq!(fixture.sql("SELECT count(*) FROM tool_calls WHERE output LIKE '%awake'"), "1");
}

#[test]
fn a_slow_command_fails_once_with_its_whole_output() {
    let start = [
        direct("a", "exec_command", json!({"cmd": "make"})),
        output("a", "Process running with session ID 5\nOutput:\nbuilding"),
        direct("p", "write_stdin", json!({"session_id": 5})),
    ];
    let (polled, ended) =
        (output("p", "Process exited with code 2\nOutput:\nno"), command("a", "make", 2, "building no"));
    for rest in [[polled.clone(), ended.clone()], [ended, polled]] {
        let fixture = grown("paginated", &[&start[..], &rest].concat());
        assert_eq!(fixture.sql(CALLS), "exec_command|make|error; write_stdin|NULL|NULL");
        assert_eq!(fixture.sql("SELECT output FROM tool_errors"), "building no");
    }
}

#[test]
fn refusals_and_interruptions_are_no_errors() {
    let search = json!({"type": "function_call", "namespace": "mcp__obs", "name": "search", "call_id": "m"});
    let fixture = grown(
        "legacy",
        &[
            codex_line("response_item", 1, search),
            event(json!({"type": "mcp_tool_call_end", "call_id": "m", "result": {"Err": "gone"}})),
            output("m", "gone"),
            direct("a", "shell_command", json!({"command": "rm -r ."})),
            output("a", "exec command rejected by user"),
            direct("b", "shell_command", json!({"command": "sleep 99"})),
            output("b", "aborted by user after 2.0s"),
        ],
    );
    assert_eq!(
        fixture.sql(CALLS),
        "mcp__obs__search|NULL|error; shell_command|rm -r .|rejection; shell_command|sleep 99|cancellation"
    );
    assert_eq!(fixture.sql(TOTALS), "3|1|0|0");
}

#[test]
fn reading_a_skill_file_uses_the_skill() {
    let read = json!([{"type": "read", "path": ".codex/skills/ship/SKILL.md"}]);
    let mut shown = command("a", "sed -n 1,99p .codex/skills/ship/SKILL.md", 0, "steps");
    shown["payload"]["item"]["parsed_cmd"] = read;
    let others = [command("b", "cat > skills/new/SKILL.md", 0, ""), command("c", "cat skills/lost/SKILL.md", 1, "no")];
    let fixture = grown("paginated", &[&[shown][..], &others].concat());
    assert_eq!(fixture.sql("SELECT skill, uses FROM session_skills"), "ship|1");
    assert_eq!(fixture.sql(TOTALS), "3|1|1|0");
}

#[test]
fn cache_writes_and_compactions_are_counted() {
    let usage =
        json!({"input_tokens": 90, "cached_input_tokens": 50, "cache_write_input_tokens": 30, "output_tokens": 4});
    let record = |id, usage: &Value| codex_line("token_usage_record", 1, json!({"response_id": id, "usage": usage}));
    let fixture = grown(
        "paginated",
        &[
            record("r1", &usage),
            event(json!({"type": "token_count", "info": {"total_token_usage": usage, "last_token_usage": usage}})),
            record("r2", &json!({"input_tokens": 7000, "output_tokens": 600})),
            codex_line("compacted", 1, json!({"compaction_response_id": "r2"})),
        ],
    );
    let tokens = "SELECT input_tokens, cached_tokens, cache_write_tokens, output_tokens FROM sessions";
    assert_eq!(fixture.sql(tokens), "7010|50|30|604");
}

#[test]
fn a_thread_is_named_by_the_list_beside_the_rollouts() {
    let fixture = Fixture::new();
    let typed = "# Context from my IDE setup:\n\n## Open tabs:\n- a.rs\n\n## My request for Codex:\nsort the list";
    let lines = [vec![meta(0, "t", "legacy")], codex_turn(1, 1, typed)].concat();
    fixture.write(fixture.home.join(".codex/sessions/2026/t.jsonl"), text(&lines));
    fixture.run(&["source", "add", "codex", "--all"]).exits(0);
    for (name, title) in [("Sorting", "Sorting"), ("Lists", "Lists"), ("Sorting", "Sorting"), ("", "sort the list")] {
        let names = [json!({"id": "t", "thread_name": name}), json!({"id": "unknown", "thread_name": "Other"})];
        fixture.append(fixture.home.join(".codex/session_index.jsonl"), text(&names));
        assert_eq!(fixture.sql("SELECT title, (SELECT count(*) FROM files) FROM sessions"), format!("{title}|1"));
    }
    fixture.assert_same_as_rebuilt();
}

#[test]
fn a_paginated_fork_copies_nothing() {
    let fixture = with_logs();
    let fork = json!({"id": "b", "forked_from_id": "a", "history_base": {"thread_id": "a"}});
    fixture.write("logs/a.jsonl", text(&[vec![meta(0, "a", "paginated")], codex_turn(1, 1, "go on")].concat()));
    fixture
        .write("logs/b.jsonl", text(&[vec![codex_line("session_meta", 5, fork)], codex_turn(6, 2, "go on")].concat()));
    assert_eq!(fixture.sql("SELECT user_messages, assistant_messages FROM sessions"), "1|1; 1|1");
}

#[test]
fn turns_that_were_rolled_back_are_marked() {
    let back = event(json!({"type": "thread_rolled_back", "num_turns": 2}));
    let turns =
        [codex_turn(1, 1, "a"), codex_turn(2, 2, "b"), codex_turn(3, 3, "c"), vec![back], codex_turn(4, 4, "d")];
    let fixture = with_logs();
    fixture.write("logs/t.jsonl", text(&[meta(0, "t", "legacy")]) + &text(&turns.concat()));
    assert_eq!(fixture.sql("SELECT prompt, undone FROM turns ORDER BY number"), "a|0; b|1; c|1; d|0");
}
