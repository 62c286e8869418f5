//! `obs show --brief`, and what an export leaves out.

use super::*;

fn session(lines: &[Value]) -> Fixture {
    let fixture = with_logs();
    fixture.write("logs/abc.jsonl", text(lines));
    fixture
}

fn runs(minute: u32, command: &str, output: &str) -> [Value; 2] {
    [call("abc", minute, "Bash", json!({"command": command})), result("abc", minute + 1, output, false)]
}

fn writes(minute: u32, file: &str) -> [Value; 2] {
    let input = json!({"file_path": format!("/srv/shop/{file}"), "content": "one\ntwo\n"});
    [call("abc", minute, "Write", input), result("abc", minute + 1, "File created successfully", false)]
}

#[test]
fn a_brief_has_what_is_needed_to_carry_on() {
    let steps = json!([{"content": "Store it", "status": "completed"}, {"content": "Expire it", "status": "pending"}]);
    let mut lines = vec![
        prompt("abc", 0, "Build the cart"),
        call("abc", 1, "ExitPlanMode", json!({"plan": "First the store"})),
        prompt("abc", 2, "yes"),
        call("abc", 3, "TodoWrite", json!({"todos": steps})),
    ];
    lines.extend(writes(4, "cart.rs"));
    lines.extend(runs(6, "git commit -am 'Keep the cart'", "[cart 1a2b3c4] Keep the cart"));
    lines.extend(runs(8, "cargo test 2>&1 | tail", "test result: FAILED. 1 failed"));
    lines.extend(runs(10, "git add test && mkdir test", ""));
    lines.extend(writes(12, "expiry.rs"));
    lines.extend([says("abc", 14, "Expiry is half done."), prompt("abc", 15, "Use a week")]);
    let fixture = session(&lines);
    let page = fixture.run(&["show", "abc:3", "--brief"]).exits(0).out;
    for expected in [
        "- Turn 1: Build the cart\n- Turn 3: Use a week\n",
        "## Latest plan (turn 1, abc:2)\n\n> First the store\n",
        "> [x] Store it\n> [ ] Expire it\n",
        "- `cart.rs` +2 -0\n- `expiry.rs` +2 -0, changed since the last commit\n",
        "- 1a2b3c4 Keep the cart (on cart)\n",
        "It failed. The session changed 1 file after it.\n\n```text\n$ cargo test 2>&1 | tail\ntest result: FAILED",
        "> Expiry is half done.\n\nTurn 3, the last, has no reply.",
    ] {
        assert!(page.contains(expected), "{expected} in {page}");
    }
    assert_eq!(fixture.json(&["show", "abc", "--brief"])["last_test"]["verdict"], "failed");
}

#[test]
fn tasks_that_are_updated_one_by_one_make_a_list() {
    let fixture = session(&[
        prompt("abc", 0, "Build the cart"),
        call("abc", 1, "TaskCreate", json!({"subject": "Store it"})),
        result("abc", 2, "Task #1 created successfully: Store it", false),
        call("abc", 3, "TaskCreate", json!({"subject": "Expire it"})),
        result("abc", 4, "Task #2 created successfully: Expire it", false),
        call("abc", 5, "TaskUpdate", json!({"taskId": "1", "status": "completed"})),
    ]);
    assert_eq!(fixture.json(&["show", "abc", "--brief"])["steps"]["text"], "[x] Store it\n[ ] Expire it");
}

#[test]
fn a_long_session_fits_in_every_format_and_is_masked_before_it_is_cut() {
    let noise = format!("ghp_{} \"界\" <b> ", "aB3dE6gH9".repeat(4)).repeat(12);
    let mut lines: Vec<Value> = (0..80).map(|turn| prompt("abc", turn, &format!("wish{turn} {noise}"))).collect();
    lines.push(says("abc", 80, &format!("{} the end", noise.repeat(20))));
    let fixture = session(&lines);
    for format in ["table", "markdown", "json", "jsonl"] {
        let page = fixture.run(&["show", "abc", "--brief", "--format", format]).exits(0).out;
        assert!((6_000..=8_000).contains(&page.len()), "{format}: {}", page.len());
        assert!(["wish0 ", "wish79 ", "the end"].iter().all(|kept| page.contains(kept)), "{page}");
        assert!(!page.contains("aB3") && !page.contains("gH9"), "{page}");
    }
    let brief = fixture.json(&["show", "abc", "--brief"]);
    let listed = brief["requests"].as_array().unwrap().len();
    assert_eq!(brief["left_out"]["requests"], 80 - listed);
}

#[test]
fn an_export_has_thinking_only_when_asked() {
    let thought = json!({"id": "t", "content": [{"type": "thinking", "thinking": "private musing"}]});
    let fixture = session(&[prompt("abc", 0, "go"), claude_line("assistant", "abc", 1, thought)]);
    for format in ["markdown", "html"] {
        let export = |words: &[&str]| fixture.run(&[&["show", "--format", format], words].concat()).exits(0).out;
        let plain = export(&["abc"]);
        assert!(!plain.contains("private musing") && plain.contains("Thinking is left out."));
        assert!(export(&["abc", "--thinking"]).contains("private musing"));
        assert!(export(&["abc:2"]).contains("private musing"));
    }
}

#[test]
fn a_test_run_that_codex_left_running_is_followed_to_its_end() {
    let exchange = |minute: u32, tool: &str, input: Value, output: &str| {
        let id = format!("c{minute}");
        let call = json!({"type": "function_call", "name": tool, "call_id": id, "arguments": input.to_string()});
        let result = json!({"type": "function_call_output", "call_id": id, "output": output});
        [call, result].map(|item| codex_line("response_item", minute, item))
    };
    let mut lines = vec![codex_line("session_meta", 0, json!({"id": "abc", "cwd": "/srv/shop"}))];
    lines.extend(codex_turn(1, 1, "check it"));
    lines.extend(exchange(
        2,
        "exec_command",
        json!({"cmd": "npm test"}),
        "Process running with session ID 7\nOutput:\n",
    ));
    let verdict = |lines: &[Value]| session(lines).json(&["show", "abc", "--brief"])["last_test"]["verdict"].clone();
    assert_eq!(verdict(&lines), "unknown");
    lines.extend(exchange(
        3,
        "write_stdin",
        json!({"session_id": 7}),
        "Process exited with code 0\nOutput:\n2 failing",
    ));
    assert_eq!(verdict(&lines), "failed");
}
