//! `obs hook`, with the events that each agent sends.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::rules::{LINT, Session, with_rules};
use super::{codex_line, text, with};
use crate::fixture::{Fixture, corpus};

const PUSH: &str = "[push]\nsays = 'Do not push.'\nrun = ['git push']\n";

fn refusing(rule: &str) -> Fixture {
    with_rules(&format!("{rule}action = 'refuse'"))
}

/// The hook's answer to an event, which has these members beside the usual ones. `Null` is silence.
fn answer(fixture: &Fixture, members: Value) -> Value {
    let usual = json!({
        "hook_event_name": "PreToolUse", "session_id": "s1", "cwd": fixture.root,
        "transcript_path": fixture.root.join("logs/s1.jsonl"),
    });
    let out = fixture.run_with_input(&["hook"], &with(usual, members).to_string()).exits(0).out;
    if out.is_empty() { Value::Null } else { serde_json::from_str(&out).unwrap() }
}

fn bash(command: &str) -> Value {
    json!({"tool_name": "Bash", "tool_use_id": "next", "tool_input": {"command": command}})
}

fn is_refused(fixture: &Fixture, members: Value) -> bool {
    let answer = answer(fixture, members);
    assert!(answer.get("systemMessage").is_none(), "{answer}");
    answer["decision"] == "block" || answer["hookSpecificOutput"]["permissionDecision"] == "deny"
}

fn edited(fixture: &Fixture) -> Session {
    let mut session = Session::new("s1", 0);
    session.cwd = fixture.root.display().to_string();
    session.asks("go").edits("a.rs").save(fixture);
    session
}

#[test]
fn it_refuses_until_the_need_is_met_and_touches_no_cache() {
    let fixture = refusing(LINT);
    let mut session = edited(&fixture);
    let reason = "[obs rule lint] Lint first. (not run since a.rs changed: `make lint`)";
    let refusal =
        json!({"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason});
    assert_eq!(answer(&fixture, bash("git commit")), json!({"hookSpecificOutput": refusal}));
    for line in ["ls", "make lint && git commit", "cd /tmp && git commit", "(cd $X && make lint); git commit"] {
        assert_eq!(answer(&fixture, bash(line)), Value::Null, "{line}");
    }
    // Its result is not written yet.
    session.starts("Bash", json!({"command": "make lint"})).save(&fixture);
    assert_eq!(answer(&fixture, bash("git commit")), Value::Null);
    assert_eq!(std::fs::read_dir(&fixture.home).unwrap().count(), 0);
}

#[test]
fn the_call_in_the_transcript_is_not_taken_for_an_earlier_one() {
    let fixture = refusing(LINT);
    edited(&fixture).starts("Bash", json!({"command": "git commit"})).save(&fixture);
    assert!(is_refused(&fixture, with(bash("git commit"), json!({"tool_use_id": "c4"}))));
}

#[test]
fn a_damaged_line_may_have_been_the_need() {
    let fixture = refusing(LINT);
    edited(&fixture);
    fixture.append(
        "logs/s1.jsonl",
        "{\"type\":\"assistant\",\"message\":{\"content\":[{\"input\":{\"command\":\"make li\n",
    );
    assert!(!is_refused(&fixture, bash("git commit")));
}

#[test]
fn it_fails_open() {
    let fixture = refusing(&format!("[bad]\nsays = 'A.'\nstop = true\ntext = '('\n{PUSH}"));
    let told = answer(&fixture, bash("git push"));
    assert!(told.as_object().unwrap().len() == 1 && told["systemMessage"].as_str().unwrap().contains("rules.toml:4"));
    for (args, input) in [(&["hook"][..], "{half"), (&["hook", "--no-such"], "{}"), (&["--no-such", "hook"], "")] {
        assert!(fixture.run_with_input(args, input).exits(0).out.starts_with("{\"systemMessage\":"));
    }
    assert_eq!(answer(&fixture, json!({"hook_event_name": "Unheard"})), Value::Null);
}

#[test]
fn a_turn_is_continued_once() {
    let fixture = refusing("[test]\nsays = 'Test.'\nstop = true\nneeds = ['make test']\nafter = ['*.rs']\n");
    edited(&fixture).says("Done.").save(&fixture);
    let stop = |is_repeat| json!({"hook_event_name": "Stop", "stop_hook_active": is_repeat});
    assert_eq!(answer(&fixture, stop(false))["decision"], "block");
    assert_eq!(answer(&fixture, stop(true)), Value::Null);
}

#[test]
fn a_turn_that_was_continued_counts_as_stopped_before_its_last_verdict() {
    let fixture = refusing("[test]\nsays = 'Test.'\nstop = true\nneeds = ['make test']\nafter = ['*.rs']\n");
    let mut session = edited(&fixture);
    session.says("Done.").save(&fixture);
    let reason = answer(&fixture, json!({"hook_event_name": "Stop"}))["reason"].as_str().unwrap().to_owned();
    session.asks(&format!("Stop hook feedback:\n{reason}")).runs("make test").says("Tested.");
    session.asks("more").edits("b.rs").says("Done.").save(&fixture);
    let chances = fixture.sql("SELECT turn, verdict FROM rule_chances ORDER BY turn, verdict DESC");
    assert_eq!(chances, "1|stopped; 1|kept; 2|broken");
}

#[test]
fn each_agent_is_answered_in_its_own_terms() {
    let push = json!({"command": "git push"});
    let gemini = |event| json!({"hook_event_name": event, "tool_name": "run_shell_command", "tool_input": push});
    let copilot = with(bash("git push"), json!({"timestamp": "2026-03-03T12:00:00Z", "transcript_path": null}));
    let fixture = refusing(PUSH);
    assert_eq!(answer(&fixture, gemini("BeforeTool"))["decision"], "block");
    for event in [gemini("PreToolUse"), copilot.clone(), with(bash("git push"), json!({"turn_id": "t"}))] {
        assert_eq!(answer(&fixture, event)["hookSpecificOutput"]["permissionDecision"], "deny");
    }
    let fixture = with_rules(&format!("{PUSH}action = 'remind'"));
    let is_reminded = |event| answer(&fixture, event)["hookSpecificOutput"]["additionalContext"].is_string();
    assert_eq!(
        ["BeforeTool", "AfterTool", "PreToolUse", "PostToolUse"].map(gemini).map(is_reminded),
        [false, true, false, true]
    );
    assert!(is_reminded(copilot.clone()));
    // Without a transcript, neither a need nor a request can be seen.
    for keys in ["needs = ['make']\n", "unless_asked = 'push'\n"] {
        assert!(!is_refused(&refusing(&format!("{PUSH}{keys}")), copilot.clone()));
    }
}

#[test]
fn a_codex_command_runs_where_its_script_says() {
    let fixture = refusing(PUSH);
    for (arguments, is_wanted) in
        [("", true), (", workdir: \"web\"", true), (", workdir: \"/tmp\"", false), (", workdir", false)]
    {
        let script = format!("await tools.exec_command({{cmd: \"git push\"{arguments}}})");
        let lines = [
            codex_line("session_meta", 0, json!({"id": "s1", "cwd": fixture.root})),
            codex_line("event_msg", 1, json!({"type": "user_message", "message": "go"})),
            codex_line(
                "response_item",
                2,
                json!({"type": "custom_tool_call", "call_id": "c", "name": "exec", "input": script}),
            ),
        ];
        fixture.write("logs/s1.jsonl", text(&lines));
        assert_eq!(is_refused(&fixture, with(bash("git push"), json!({"turn_id": "t"}))), is_wanted, "{script}");
    }
}

#[test]
fn a_need_of_the_same_codex_reply_counts_whether_it_is_running_or_has_ended() {
    let fixture = refusing(&format!("{PUSH}needs = ['make lint']\n"));
    let script = |id: &str, command: &str| {
        let input = format!("await tools.exec_command({{cmd: \"{command}\"}})");
        codex_line(
            "response_item",
            2,
            json!({"type": "custom_tool_call", "call_id": id, "name": "exec", "input": input}),
        )
    };
    let ended = json!({"type": "CommandExecution", "id": "e", "command": ["bash", "-lc", "make lint"], "exit_code": 0});
    let start = [
        codex_line("session_meta", 0, json!({"id": "s1", "cwd": fixture.root})),
        codex_line("event_msg", 1, json!({"type": "user_message", "message": "go"})),
    ];
    let [lint, push] = [script("a", "make lint"), script("b", "git push")];
    let ended = codex_line("event_msg", 3, json!({"type": "item_completed", "item": ended}));
    for (lines, is_wanted) in
        [(vec![push.clone()], true), (vec![lint.clone(), push.clone()], false), (vec![lint, push, ended], false)]
    {
        fixture.write("logs/s1.jsonl", text(&start) + &text(&lines));
        assert_eq!(is_refused(&fixture, with(bash("git push"), json!({"turn_id": "t"}))), is_wanted, "{lines:?}");
    }
}

/// Gives the hook each call that could trigger a rule, with its transcript cut off at that call.
#[test]
#[ignore = "needs OBS_CORPUS"]
fn it_agrees_with_the_replay_on_real_sessions() {
    let rules = "[format]\nsays = 'A.'\nrun = ['git commit']\nneeds = [['mise run fmt', 'gofmt -w', 'bun test']]\n\
        after = ['*.go', '*.ts']\naction = 'refuse'\n\
        [push]\nsays = 'B.'\nrun = ['git push']\nunless_asked = 'push'\naction = 'refuse'\n\
        [add]\nsays = 'C.'\nrun = ['git add -A']\naction = 'refuse'";
    let fixture = Fixture::new();
    fixture.write(fixture.home.join(".config/obs/rules.toml"), rules);
    for folder in ["real-month", "real-codex"] {
        fixture.run(&["source", "add", "transcript", corpus().join(folder).to_str().unwrap()]).exits(0);
    }
    let sql = "SELECT c.path, c.line, c.session_id, c.call_id, c.command, c.agent, s.cwd,
            (SELECT group_concat(rule) FROM rule_chances WHERE ref = c.ref AND verdict = 'broken') AS broken
        FROM tool_calls c JOIN sessions s USING (session_id)
        WHERE c.command REGEXP 'git.* (commit|push|add)' AND c.failure IS NULL AND c.agent <> 'copilot'";
    let (mut refusals, mut different) = (0, Vec::new());
    for call in fixture.json(&["--no-redact", "query", sql]).as_array().unwrap() {
        let whole = zstd::decode_all(std::fs::File::open(call["path"].as_str().unwrap()).unwrap()).unwrap();
        let lines = whole.split_inclusive(|&byte| byte == b'\n').take(call["line"].as_u64().unwrap() as usize);
        fixture.write("live/s.jsonl", lines.collect::<Vec<_>>().concat());
        let mut event = json!({
            "session_id": call["session_id"], "transcript_path": fixture.root.join("live/s.jsonl"), "cwd": call["cwd"],
            "tool_name": "Bash", "tool_use_id": call["call_id"], "tool_input": {"command": call["command"]},
        });
        if call["agent"] == "codex" {
            event["turn_id"] = "t".into();
        }
        let answer = answer(&fixture, event).to_string();
        let told: BTreeSet<&str> = answer.split("[obs rule ").skip(1).filter_map(|it| it.split(']').next()).collect();
        refusals += told.len();
        if told != call["broken"].as_str().into_iter().flat_map(|rules| rules.split(',')).collect() {
            different.push(format!("{call}: {answer}"));
        }
    }
    assert!(refusals > 30 && different.is_empty(), "{refusals} refusals; {different:#?}");
}

#[test]
fn the_start_of_a_session_sets_off_keeping() {
    let fixture = refusing(LINT);
    let kept = fixture.home.join("kept");
    fixture.run(&["keep", "--auto", "--to", kept.to_str().unwrap()]).exits(0);
    edited(&fixture);
    let has_copy = || {
        ignore::WalkBuilder::new(&kept)
            .standard_filters(false)
            .build()
            .flatten()
            .any(|entry| entry.path().ends_with("s1.jsonl.zst"))
    };
    assert!(!has_copy());
    assert_eq!(answer(&fixture, json!({"hook_event_name": "SessionStart"})), Value::Null);
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(60);
    while !has_copy() {
        assert!(std::time::Instant::now() < deadline, "nothing was kept");
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
}
