//! A session in the terminal: its turns, its outline, its diffs and its sub-agents.

use super::*;
use crate::fixture::finish;

fn of_sub_agent(agent: &str, lines: &[Value]) -> String {
    let own = |line: &Value| with(line.clone(), json!({"isSidechain": true, "agentId": agent}));
    text(&lines.iter().map(own).collect::<Vec<_>>())
}

/// The third prompt replaces the second, and has a sub-agent whose last words are later than the outcome.
fn three_turns() -> Fixture {
    let fixture = with_logs();
    let edit = json!({"file_path": "/srv/shop/a.rs", "old_string": "same\nbefore", "new_string": "same\nafter"});
    let lines = [
        prompt("abc123", 0, "first wish"),
        call("abc123", 1, "Edit", edit),
        result("abc123", 2, "the file was updated", false),
        says("abc123", 3, "first outcome"),
        with(prompt("abc123", 4, "second wish"), json!({"parentUuid": "u3"})),
        says("abc123", 5, "second outcome"),
        with(prompt("abc123", 6, "third wish"), json!({"parentUuid": "u3"})),
        call("abc123", 7, "Task", json!({"description": "look around"})),
        with(result("abc123", 8, "started", false), json!({"toolUseResult": {"agentId": "scout"}})),
        call("abc123", 9, "Bash", json!({"command": "make"})),
        result("abc123", 10, "built", false),
        says("abc123", 11, "third outcome"),
    ];
    fixture.write("logs/abc123.jsonl", text(&lines));
    let errand = [prompt("abc123", 20, "an errand"), says("abc123", 21, "a side remark")];
    fixture.write("logs/abc123/subagents/agent-scout.jsonl", of_sub_agent("scout", &errand));
    fixture
}

fn show(fixture: &Fixture, arguments: &[&str]) -> String {
    fixture.run(&[&["show"], arguments].concat()).exits(0).out
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in:\n{text}")).1);
}

#[test]
fn a_session_reads_turn_by_turn_and_ends_with_its_outcome() {
    let out = show(&three_turns(), &["abc123"]);
    let first = ["Turn 1 of 3 ─", "> first wish", "Edit +1 -1 a.rs  abc123:2\n     same\n    -before\n    +after\n"];
    let rest = ["Turn 2 of 3 (undone)", "Task look around", "sub-agent abc123/scout: 2 messages", "$ make", "│ built"];
    assert_in_order(&out, &[&first[..], &rest, &["third outcome\n\nTo resume: "]].concat());
    assert!(!out.contains("a side remark") && !out.contains("was updated"), "{out}");
}

#[test]
fn a_sub_agent_opens_by_its_ref() {
    let fixture = three_turns();
    for reference in ["abc123/scout", "abc/sc", "abc123/scout:2"] {
        let out = show(&fixture, &[reference]);
        assert_in_order(&out, &["Turn 3 of 3", "an errand", "a side remark"]);
        assert!(!out.contains("outcome"), "{out}");
    }
    assert_in_order(&show(&fixture, &["abc123", "--format=html"]), &["look around", "a side remark", "third outcome"]);
    fixture.run(&["show", "abc123/nobody"]).exits(1);
}

#[test]
fn sub_agents_that_no_call_names_stand_where_they_began() {
    let fixture = with_logs();
    let turn = |minute, outcome| {
        let errand = of_sub_agent("", &[prompt("old", minute + 2, "an errand")]).replace(r#","agentId":"""#, "");
        text(&[prompt("old", minute, "a wish"), call("old", minute + 1, "Task", json!({}))])
            + &errand
            + &text(&[says("old", minute + 3, outcome)])
    };
    fixture.write("logs/old.jsonl", turn(0, "one") + &turn(10, "two"));
    let folded = "sub-agent old/sidechain: 1 message";
    assert_in_order(&show(&fixture, &["old"]), &["Task", folded, "\none", "Turn 2", "Task", folded, "\ntwo"]);
}

#[test]
fn turns_are_chosen_by_the_numbers_of_the_table() {
    let fixture = three_turns();
    for (turns, expected) in [("1", "first"), ("2-3", "second third"), ("2-99", "second third"), ("last", "third")] {
        let out = show(&fixture, &["abc123", "--turns", turns]);
        let shown = ["first", "second", "third"].into_iter().filter(|word| out.contains(&format!("{word} outcome")));
        assert_eq!(shown.collect::<Vec<_>>().join(" "), expected);
    }
    for (turns, message) in [("4", "turns 1 to 3"), ("0", "no turn 0"), ("3-2", "write 3, 3-5"), ("x", "write 3")] {
        assert!(fixture.run(&["show", "abc123", "--turns", turns]).exits(2).err.contains(message), "{turns}");
    }
    let outline = crate::fixture::rows(&fixture.json(&["show", "abc123", "--outline"])[0]["turns"]);
    assert_eq!(
        outline.split("; ").nth(1),
        Some("2|2026-03-03 12:04:00|second wish|second outcome|2|0|0|1.0|true|false")
    );
    assert_eq!(fixture.sql("SELECT number FROM turns WHERE undone"), "2");
}

#[test]
fn tools_can_be_left_out() {
    let fixture = three_turns();
    for flag in ["--outline", "--no-tools"] {
        for format in ["table", "markdown", "html", "json"] {
            let out = show(&fixture, &["abc123", flag, "--format", format]);
            assert!(out.contains("third outcome") && !out.contains("look around") && !out.contains("errand"), "{out}");
        }
    }
    assert_eq!(show(&fixture, &["abc123", "--outline", "--turns=2-3", "--format=csv"]).lines().count(), 3);
    fixture.note(1, "A note", &[], "");
    assert!(fixture.run(&["show", "1", "--outline"]).exits(1).err.contains("no session is known"));
}

#[test]
fn json_lists_every_message_in_the_order_of_its_file() {
    let messages = three_turns().json(&["show", "abc123"])[0]["messages"].clone();
    let lines: Vec<_> = messages.as_array().unwrap().iter().map(|message| message["line"].as_u64().unwrap()).collect();
    assert_eq!(lines, (1..=12).chain(1..=2).collect::<Vec<_>>());
    let keys: Vec<&str> = messages[0].as_object().unwrap().keys().map(String::as_str).collect();
    assert_eq!(keys.join(" "), "ref line time role kind agent_id call_id tool command is_error text turn");
}

#[test]
fn what_a_fork_copied_comes_before_its_first_turn() {
    let fixture = with_logs();
    let start = |session| text(&[prompt(session, 0, "old wish"), says(session, 1, "old outcome")]);
    fixture.write("logs/origin.jsonl", start("origin"));
    fixture.write("logs/fork.jsonl", start("fork") + &text(&[prompt("fork", 9, "new wish")]));
    assert_in_order(&show(&fixture, &["fork"]), &["Before the first turn", "old outcome", "Turn 1 of 1", "new wish"]);
}

#[test]
fn text_is_wrapped_between_words_and_not_obeyed() {
    let fixture = with_logs();
    let long = format!("  {}\x1b]0;title\x07", "elephant ".repeat(30));
    fixture.write("logs/abc.jsonl", text(&[prompt("abc", 0, "go"), says("abc", 1, &format!("Look:\n{long}"))]));
    let out = finish(fixture.command(&["show", "abc"]).env("COLUMNS", "50"), "").exits(0).out;
    assert_eq!(out.matches("elephant").count(), 30);
    let mut wrapped = out.lines().filter(|line| line.contains("elephant"));
    assert!(
        wrapped.all(|line| line.starts_with("  e") && line.chars().count() <= 50) && !out.contains('\x1b'),
        "{out}"
    );
}

/// util-linux's `script` gives a command a terminal.
#[cfg(target_os = "linux")]
#[test]
fn only_long_text_at_a_terminal_is_paged() {
    let fixture = with_logs();
    fixture.write("logs/long.jsonl", text(&[prompt("long", 0, "go"), says("long", 1, &"a line\n".repeat(99))]));
    fixture.write("logs/short.jsonl", text(&[prompt("short", 2, "a line")]));
    let at_terminal = |session: &str, pager: &str| {
        let mut script = std::process::Command::new("script");
        script.args(["-qec", &format!("\"$OBS\" show {session}"), "/dev/null"]).current_dir(&fixture.root).env_clear();
        script.env("OBS", env!("CARGO_BIN_EXE_obs")).env("HOME", &fixture.home).env("PAGER", pager);
        finish(&mut script, "").exits(0).out
    };
    let pager = "sed 's/a line/paged/'";
    assert_eq!(at_terminal("long", pager).matches("paged").count(), 99);
    assert!(!at_terminal("short", pager).contains("paged"));
    assert!(!finish(fixture.command(&["show", "long"]).env("PAGER", pager), "").out.contains("paged"));
    assert_eq!(at_terminal("long", "grep line | WORD=piped sh -c 'sed s/line/$WORD/'").matches("a piped").count(), 99);
    assert_eq!(at_terminal("long", "head -n 1; exit 2").lines().count(), 1);
    for broken in ["no-such-pager", "sed 's/unclosed"] {
        assert_in_order(&at_terminal("long", broken), &["cannot run the pager", "a line"]);
    }
    let unpaged = at_terminal("long", " ");
    assert!(unpaged.matches("a line").count() == 99 && !unpaged.contains("pager"), "{unpaged}");
}

#[test]
fn a_fork_whose_every_line_a_sub_agent_repeats_is_shown() {
    let fixture = with_logs();
    let line = prompt("first", 0, "sort the berths");
    fixture.write("logs/0.jsonl", text(std::slice::from_ref(&line)));
    let copied = with(line, json!({"sessionId": "fork", "forkedFrom": {"sessionId": "first"}}));
    fixture.write("logs/fork.jsonl", text(std::slice::from_ref(&copied)));
    fixture.write("logs/agent-1.jsonl", text(&[with(copied, json!({"agentId": "1", "isSidechain": true}))]));
    assert!(fixture.run(&["show", "fork"]).exits(0).out.contains("sort the berths"));
}

#[test]
fn a_cut_list_of_sessions_says_so() {
    let fixture = with_logs();
    for minute in 0..8 {
        fixture.write(format!("logs/{minute}.jsonl"), text(&[prompt(&format!("same{minute}"), minute, "go")]));
    }
    assert!(fixture.run(&["forget", "same"]).exits(2).err.contains("same5 and 2 more"));
}
