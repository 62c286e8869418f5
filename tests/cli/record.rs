//! `obs record`.

use serde_json::json;

use crate::fixture::Fixture;
use crate::transcripts::{call, prompt, text};

const COMMANDS: &str = ".planning/patterns/commands.jsonl";

#[test]
fn a_payload_is_written_as_javascript_would_and_on_a_fresh_line() {
    let fixture = Fixture::new();
    fixture.write(COMMANDS, r#"{"timestamp":17"#);
    let run =
        fixture.run_with_input(&["record", "commands"], "{\n \"command\": \"caf\\u00e9\", \"7\": 1.0\n}\n").exits(0);
    assert_eq!(run.out, format!("{COMMANDS}\n"));
    let log = fixture.read(COMMANDS);
    assert!(log.starts_with("{\"timestamp\":17\n{\"timestamp\":") && log.ends_with("\"}\n"), "{log}");
    assert!(log.contains(r#","category":"commands","data":{"7":1,"command":"café"},"_checksum":""#), "{log}");
    assert_eq!(fixture.sql("SELECT line, checksum FROM patterns"), "2|valid");
    let empty = "44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a";
    assert_eq!(fixture.json(&["record", "contexts", "{}"])["_checksum"], empty);
}

#[test]
fn what_is_refused_leaves_nothing_behind() {
    let fixture = Fixture::new();
    let deep = format!("{}1{}", r#"{"a":"#.repeat(256), "}".repeat(256));
    let cases = [
        ("../escape", "{}", "is no category"),
        (".prune-1", "{}", "is no category"),
        ("contexts", "", "is empty"),
        ("contexts", "[1]", "has to be a JSON object"),
        ("contexts", "{}{}", "not valid JSON"),
        ("contexts", &deep, "nested"),
        ("commands", r#"{"command":1}"#, "`command` has to be a string"),
        ("feedback", r#"{"type":"rating","skillName":"a","score":9}"#, "`score` has to be a number from 1 to 5"),
        ("session", r#"{"session_id":"s1"}"#, "`transcript_path`"),
        ("session", r#"{"session_id":"s1","transcript_path":"."}"#, "not a regular file"),
    ];
    for (category, payload, message) in cases {
        let run = fixture.run(&["record", category, payload]).exits(2);
        assert!(run.err.contains(message), "{category} {payload}: {}", run.err);
    }
    assert!(!fixture.root.join(".planning").exists());
}

#[test]
fn a_person_s_feedback_is_flat_and_an_operation_s_is_in_an_envelope() {
    let fixture = Fixture::new();
    let correction = r#"{"type":"correction","skillName":"deploy","id":null,"category":"tone","data":1}"#;
    let printed = fixture.json(&["record", "feedback", correction]);
    assert!(printed.as_object().unwrap().keys().eq(["timestamp", "category", "data", "_checksum"]));
    let rating = r#"{"type":"rating","skillName":"a","id":"mine","timestamp":"2026-03-02T09:30:00Z"}"#;
    fixture.run(&["record", "feedback", rating]).exits(0);
    fixture.run(&["record", "feedback", r#"{"operationId":"Bash:1"}"#]).exits(0);

    let log = fixture.read(".planning/patterns/feedback.jsonl");
    assert!(log.starts_with(&format!("{}\n{rating}\n", printed["data"])), "{log}");
    assert!(printed["data"]["timestamp"].as_str().unwrap().parse::<jiff::Timestamp>().is_ok());
    let rows = "SELECT length(id) FROM feedback WHERE type IS NOT NULL ORDER BY line";
    assert_eq!(fixture.sql(rows), "36; 4");
    assert_eq!(fixture.sql("SELECT line FROM patterns WHERE checksum = 'valid'"), "3");
    fixture.run(&["check", "--strict"]).exits(0);
}

#[test]
fn fields_that_other_readers_need_are_filled_in() {
    let fixture = Fixture::new();
    let event = fixture.json(&["record", "events", r#"{"event_name":"a:b","emitted_by":"x","status":"pending"}"#]);
    let emitted: jiff::Timestamp = event["data"]["emitted_at"].as_str().unwrap().parse().unwrap();
    assert_eq!(event["timestamp"], emitted.as_millisecond());
    let entry = r#"{"artifactId":"a","artifactType":"script","stage":"capture","outputs":["b"]}"#;
    let lineage = fixture.json(&["record", "lineage", entry]);
    assert_eq!([&lineage["data"]["inputs"], &lineage["data"]["outputs"]], [&json!([]), &json!(["b"])]);
    assert_eq!(fixture.sql("SELECT checksum FROM patterns"), "valid; valid");
}

#[test]
fn the_hook_is_silent_when_no_transcript_was_written() {
    let fixture = Fixture::new();
    for path in [json!("never-written.jsonl"), json!(null)] {
        let hook = json!({"session_id": "s1", "transcript_path": path});
        let run = fixture.run_with_input(&["record", "session"], &hook.to_string()).exits(0);
        assert_eq!(run.out + &run.err, "");
    }
    assert!(!fixture.root.join(".planning").exists());
}

#[cfg(unix)]
#[test]
fn a_linked_log_is_not_followed_out_of_its_folder() {
    let fixture = Fixture::new();
    fixture.write("README.md", "kept");
    std::os::unix::fs::symlink(fixture.root.join("README.md"), fixture.prepare(COMMANDS)).unwrap();
    fixture.run(&["record", "commands", r#"{"command":"make"}"#]).exits(2);
    assert_eq!(fixture.read("README.md"), "kept");
}

#[test]
fn parallel_writers_leave_whole_lines() {
    let fixture = Fixture::new();
    fixture.write(COMMANDS, "{");
    std::thread::scope(|scope| {
        for job in 0..20 {
            let payload = json!({"command": job.to_string(), "args": ["x".repeat(100_000)]}).to_string();
            let fixture = &fixture;
            scope.spawn(move || fixture.run_with_input(&["record", "commands", "-"], &payload).exits(0));
        }
    });
    assert_eq!(fixture.sql("SELECT count(*), max(line) FROM patterns WHERE checksum = 'valid'"), "20|21");
}

#[test]
fn the_hook_counts_sub_agents_and_does_not_count_time_twice() {
    let fixture = Fixture::new();
    let hook = json!({"session_id": "s1", "transcript_path": fixture.root.join("logs/s1.jsonl"), "reason": "logout"});
    let end_session = || fixture.run_with_input(&["record", "session"], &hook.to_string()).exits(0);
    fixture.write("logs/s1.jsonl", "");
    assert_eq!(end_session().out, "");

    fixture.write(
        "logs/s1.jsonl",
        text(&[prompt("s1", 0, "build it"), call("s1", 10, "Bash", json!({"command": "make"}))]),
    );
    fixture.write("logs/s1/subagents/agent-a.jsonl", text(&[call("s1", 5, "Read", json!({"file_path": "a.rs"}))]));
    fixture.write("logs/agent-b.jsonl", text(&[call("other", 6, "Read", json!({"file_path": "b.rs"}))]));
    let session = "SELECT duration_minutes, source, reason, user_messages, tool_calls, files_read FROM sessions";
    for _ in 0..2 {
        end_session();
        assert_eq!(fixture.sql(session), "10|startup|logout|1|2|1");
    }
    fixture.append("logs/s1.jsonl", text(&[prompt("s1", 50, "again"), prompt("s1", 53, "and again")]));
    end_session();
    assert_eq!(fixture.sql(session), "13|resume|logout|3|2|1");
    assert_eq!(fixture.sql("SELECT command FROM session_commands"), "make");
    fixture.run(&["check", "--strict"]).exits(0);
}
