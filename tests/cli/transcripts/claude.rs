//! What is counted in Claude Code's files, and to which session.

use super::*;

const COUNTS: &str = "SELECT session_id, user_messages, tool_calls, output_tokens FROM sessions ORDER BY 1";

#[test]
fn a_session_has_all_its_columns() {
    let fixture = with_logs();
    let lines = [
        with(prompt("s1", 0, "the program wrote this"), json!({"isMeta": true})),
        prompt("s1", 1, "why does\nthe linker hang"),
        reply("s1", 2, "m", 2),
        reply("s1", 3, "m", 80),
        call("s1", 4, "Bash", json!({"command": "make all"})),
        with(result("s1", 5, "ENOSPC", true), json!({"toolUseResult": {"stdout": "walrus"}})),
        call("s1", 6, "Edit", json!({"file_path": "a.rs"})),
        call("s1", 7, "Skill", json!({"skill": "tools:ship"})),
        json!({"type": "not-invented-yet", "sessionId": "s1", "timestamp": time(9)}),
    ];
    fixture.write("logs/s1.jsonl", text(&lines));
    fixture.pattern("sessions", r#"{"sessionId":"s1","reason":"logout","metrics":{"toolCalls":0}}"#);
    assert_eq!(
        fixture.sql(
            "SELECT path, project, agent, title, branch, model, reason, started_at, duration_minutes FROM sessions"
        ),
        "logs/s1.jsonl|shop|claude|why does the linker hang|main|opus|logout|2026-03-03 12:00:00|9"
    );
    let counts = "user_messages, assistant_messages, tool_calls, errors, files_written, commands_run, input_tokens, output_tokens";
    assert_eq!(fixture.sql(&format!("SELECT {counts} FROM sessions")), "1|4|3|1|1|1|10|80");
    assert_eq!(
        fixture.sql("SELECT tool, command, file, output, is_error FROM tool_calls ORDER BY time LIMIT 2"),
        "Bash|make all|NULL|ENOSPC|1; Edit|NULL|a.rs|NULL|NULL"
    );
    assert_eq!(fixture.sql("SELECT file, reads, writes FROM session_files"), "a.rs|0|1");
    assert_eq!(fixture.sql("SELECT skill_key, uses FROM session_skills"), "ship|1");
    fixture.run(&["search", "walrus"]).exits(1);
}

#[test]
fn sub_agents_of_all_three_layouts_join_their_parent() {
    let fixture = with_logs();
    let task = |session, minute, agent: Value| {
        let lines = [prompt(session, minute, "a task"), reply(session, minute + 1, &format!("m{minute}"), 1)];
        text(&lines.map(|line| with(line, json!({"isSidechain": true, "agentId": agent}))))
    };
    fixture.write("logs/agent-b.jsonl", task("s1", 0, "b".into()));
    fixture.write("logs/s1.jsonl", text(&[prompt("s1", 2, "the prompt")]) + &task("s1", 3, Value::Null));
    fixture.write("logs/s1/subagents/workflows/w/agent-c.jsonl", task("own9", 5, "c".into()));
    assert_eq!(fixture.sql(COUNTS), "s1|1|0|3");
    assert_eq!(fixture.sql("SELECT path, title FROM sessions"), "logs/s1.jsonl|the prompt");
    assert_eq!(
        fixture.sql("SELECT seq, agent_id FROM messages WHERE role = 'user' ORDER BY seq"),
        "1|NULL; 2|sidechain; 4|b; 6|c"
    );
}

#[test]
fn a_fork_counts_once_and_either_copy_may_go() {
    let start =
        |session| text(&[prompt(session, 0, "heron"), reply(session, 1, "m", 5), call(session, 2, "Read", json!({}))]);
    for (gone, left) in [("logs/z.jsonl", "fork|2|1|5"), ("logs/fork.jsonl", "z|1|1|5")] {
        let fixture = with_logs();
        fixture.write(
            "logs/fork.jsonl",
            start("fork") + &text(&[result("fork", 3, "late", false), prompt("fork", 9, "on")]),
        );
        assert_eq!(fixture.sql(COUNTS), "fork|2|1|5");
        fixture.write("logs/z.jsonl", start("z"));
        assert_eq!(fixture.sql(COUNTS), "fork|1|0|NULL; z|1|1|5");
        assert_eq!(fixture.sql("SELECT session_id, output FROM tool_calls"), "z|late");
        assert_eq!(fixture.column("session_id", &["search", "heron"]), "z");
        assert!(fixture.run(&["show", "fork"]).exits(0).out.contains("reply1"));
        fixture.remove(gone);
        assert_eq!(fixture.sql(COUNTS), left);
        fixture.run(&["search", "heron"]).exits(0);
    }
}

#[test]
fn a_reply_counts_once_when_only_one_copy_has_a_request_id() {
    let fixture = with_logs();
    fixture.write("logs/a.jsonl", text(&[with(reply("a", 0, "m", 5), json!({"requestId": "r"}))]));
    fixture.write("logs/b.jsonl", text(&[reply("b", 0, "m", 5)]));
    assert_eq!(fixture.sql("SELECT sum(output_tokens) FROM sessions"), "5");
}

#[test]
fn a_transcript_may_start_with_a_strange_record() {
    let fixture = with_logs();
    fixture.write("logs/s1.jsonl", "{\"foo\":1}\n");
    assert_eq!(fixture.sql("SELECT count(*) FROM files"), "0");
    fixture.append("logs/s1.jsonl", text(&[prompt("s1", 0, "hello")]));
    assert_eq!(fixture.sql("SELECT path, title FROM sessions"), "logs/s1.jsonl|hello");
    fixture.assert_same_as_rebuilt();
}

#[test]
fn titles_are_taken_in_order_of_authority() {
    let fixture = with_logs();
    let titles = "SELECT title FROM sessions ORDER BY session_id";
    fixture.write("logs/s1.jsonl", text(&[prompt("s1", 0, "Warmup"), prompt("s1", 1, "first")]));
    assert_eq!(fixture.sql(titles), "first");
    let summary = json!({"type": "summary", "summary": "Summed up", "leafUuid": "u1"});
    fixture.write("logs/s2.jsonl", text(&[summary, prompt("s2", 2, "second")]));
    assert_eq!(fixture.sql(titles), "Summed up; second");
    let named = json!({"type": "custom-title", "sessionId": "s2", "customTitle": "Named heron"});
    fixture
        .append("logs/s2.jsonl", text(&[named, json!({"type": "ai-title", "sessionId": "s2", "aiTitle": "Guessed"})]));
    assert_eq!(fixture.sql(titles), "Summed up; Named heron");
    assert_eq!(fixture.column("session_id", &["search", "heron"]), "s2");
    fixture.remove("logs/s2.jsonl");
    assert_eq!(fixture.sql(titles), "first");
}

#[test]
fn damage_is_a_warning_and_other_jsonl_is_no_transcript() {
    let fixture = with_logs();
    fixture.write("logs/data.jsonl", "{\"x\":1}\nnot json\n");
    let lines = format!("{{\"type\":\"us\n{}", text(&[prompt("s1", 0, "cut here")]).replace("here", "\\ud83c"));
    fixture.write("logs/s1.jsonl.zst", zstd::encode_all(lines.as_bytes(), 1).unwrap());
    assert_eq!(fixture.sql("SELECT path FROM files"), "logs/s1.jsonl.zst");
    assert_eq!(fixture.sql("SELECT ref, severity, code FROM problems"), "logs/s1.jsonl.zst:1|warning|bad-line");
    assert_eq!(fixture.sql("SELECT line, text FROM messages"), "2|cut \u{fffd}");
}

#[test]
fn only_sessions_that_ran_here_are_taken_from_the_usual_folder() {
    let fixture = Fixture::new();
    for (minute, session, cwd) in [(0, "here", "work/src"), (1, "away", "workshop")] {
        let line = with(prompt(session, minute, "hello"), json!({"cwd": fixture.root.parent().unwrap().join(cwd)}));
        let folder = line["cwd"].as_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        fixture.write(fixture.home.join(format!(".claude/projects/{folder}/{session}.jsonl")), text(&[line]));
    }
    let folder = fixture.root.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let elsewhere = text(&[reply("here", 2, "m", 7)]);
    fixture.write(fixture.home.join(format!(".claude/projects/{folder}/here/subagents/agent-a.jsonl")), elsewhere);
    fixture.run(&["source", "add", "claude"]).exits(0);
    assert_eq!(fixture.sql("SELECT session_id, project, output_tokens FROM sessions"), "here|work|7");
}

#[test]
#[ignore = "needs OBS_CORPUS"]
fn real_sessions_have_their_known_counts() {
    let corpus = Fixture::corpus("transcripts");
    let fixture = with_logs();
    fixture.copy(&corpus.root, "logs");
    let known = "('019b04ae', '1af7fc5e', '5c0375b4', '7f2abd2d')";
    let sql = format!("SELECT tool_calls, output_tokens FROM sessions WHERE substr(session_id, 1, 8) IN {known}");
    assert_eq!(fixture.sql(&format!("{sql} ORDER BY session_id")), "5|408; 12|953; 21|3629; 4|974");
    assert_eq!(fixture.sql("SELECT count(*) FROM token_usage WHERE session_id = 'child-session'"), "22");
}

#[test]
fn the_placeholder_of_a_resumed_session_is_no_reply_and_no_work() {
    let fixture = with_logs();
    let synthetic = |minute, text: &str| {
        claude_line(
            "assistant",
            "s1",
            minute,
            json!({"model": "<synthetic>", "content": [{"type": "text", "text": text}]}),
        )
    };
    let lines = [
        prompt("s1", 0, "explain it"),
        says("s1", 1, "It sorts."),
        synthetic(14, "No response requested."),
        prompt("s1", 60, "and now?"),
        synthetic(61, "API Error: overloaded"),
    ];
    fixture.write("logs/s1.jsonl", text(&lines));
    assert_eq!(
        fixture.sql("SELECT reply, active_minutes FROM turns ORDER BY number"),
        "It sorts.|1; API Error: overloaded|1"
    );
}

#[test]
fn an_approved_plan_opens_the_new_session_though_it_carries_the_old_id() {
    const OLD: &str = "00000000-0000-4000-8000-00000000000a";
    const NEW: &str = "00000000-0000-4000-8000-00000000000b";
    let (fixture, file) = (with_logs(), format!("logs/{NEW}.jsonl"));
    let hook = |minute| claude_line("progress", OLD, minute, Value::Null);
    fixture.write(&file, text(&[hook(0), prompt(OLD, 1, "Implement the following plan: sort the stock")]));
    assert_eq!(fixture.sql("SELECT session_id FROM sessions"), NEW);
    fixture.append(&file, text(&[call(NEW, 2, "Read", json!({})), hook(3), says(NEW, 4, "Sorted.")]));
    assert_eq!(fixture.sql("SELECT session_id FROM sessions"), NEW);
    assert_eq!(fixture.sql("SELECT number, tool_calls, reply FROM turns"), "1|1|Sorted.");
}
