//! Pattern logs, and the sessions that they describe.

use serde_json::json;

use crate::fixture::Fixture;

const FOLDER: &str = ".planning/patterns";

fn command(name: &str) -> String {
    format!(r#"{{"timestamp":1772539200000,"category":"commands","data":{{"command":"{name}"}}}}"#)
}

/// A summary of the stretch between two minutes after 2026-03-03 12:00.
fn summary(from: i64, to: i64, prompts: i64, skill: &str) -> String {
    let at = |minute: i64| 1_772_539_200_000 + minute * 60_000;
    let summary = json!({
        "sessionId": "s1", "startTime": at(from), "endTime": at(to), "durationMinutes": to - from,
        "metrics": {"userMessages": prompts}, "activeSkills": [skill], "topFiles": ["a.rs"],
    });
    summary.to_string()
}

#[test]
fn every_whole_record_of_a_damaged_log_is_kept() {
    let fixture = Fixture::new();
    let [a, b, c, d, e] = ["a", "b", "c", "d", "e"].map(command);
    fixture.write(format!("{FOLDER}/commands.jsonl"), format!("\u{feff}{a}\r\n{b}{c}\n\0\0{d}\n{}{e}\n{{", &a[..30]));
    assert_eq!(
        fixture.sql("SELECT command, substr(ref, length(path) + 2) FROM commands ORDER BY 1"),
        "a|1; b|2; c|2.2; d|3; e|4"
    );
    let problems = "SELECT line, severity, code FROM problems ORDER BY line";
    assert_eq!(
        fixture.sql(problems),
        "2|warning|joined-records; 3|warning|nul-bytes; 4|error|bad-line; 5|warning|unfinished-line"
    );
    fixture.append(format!("{FOLDER}/commands.jsonl"), format!("{}\n", &command("f")[1..]));
    assert_eq!(fixture.sql("SELECT max(command), (SELECT count(*) FROM problems) FROM commands"), "f|3");
    fixture.assert_same_as_rebuilt();
}

#[test]
fn typed_views_read_envelopes_and_flat_records() {
    let fixture = Fixture::new();
    fixture.pattern("decisions", r#"{"decision":"Which \ud83c?","chosen":"this"}"#);
    fixture.pattern("events", r#"{"event_name":"a:b","emitted_at":"2026-03-03T14:00:00.000+02:00"}"#);
    let flat = r#"{"type":"correction","skillName":"tools:Ship","sessionId":"s1","timestamp":"2026-03-04T09:00:00Z"}"#;
    fixture.write(format!("{FOLDER}/feedback-2026-03-04.jsonl"), flat);
    assert_eq!(fixture.sql("SELECT decision, chosen, time FROM decisions"), "Which \u{fffd}?|this|2026-03-03 12:00:00");
    assert_eq!(fixture.sql("SELECT emitted_at, ttl_hours FROM events"), "2026-03-03 12:00:00|24");
    assert_eq!(
        fixture.sql("SELECT type, skill_name, skill_key, session_id, time, project FROM feedback"),
        "correction|tools:Ship|ship|s1|2026-03-04 09:00:00|work"
    );
    assert_eq!(fixture.sql("SELECT (SELECT count(*) FROM sessions), count(*) FROM problems"), "0|0");
}

#[test]
fn a_resumed_session_adds_durations_and_replaces_counts() {
    let fixture = Fixture::new();
    let session = "SELECT started_at, ended_at, duration_minutes, user_messages, tier FROM sessions";
    fixture.pattern("sessions", &summary(0, 10, 3, "ship"));
    assert_eq!(fixture.sql(session), "2026-03-03 12:00:00|2026-03-03 12:10:00|10|3|persistent");
    fixture.pattern("sessions", &summary(60, 65, 4, "tools:lint"));
    fixture.pattern("sessions", &summary(60, 65, 4, "tools:lint"));
    assert_eq!(fixture.sql(session), "2026-03-03 12:00:00|2026-03-03 13:05:00|15|4|persistent");
    assert_eq!(fixture.sql("SELECT skill_key, uses FROM session_skills ORDER BY 1"), "lint|NULL; ship|NULL");
    assert_eq!(fixture.sql("SELECT file, reads FROM session_files"), "a.rs|NULL");
    fixture.assert_same_as_rebuilt();
    fixture.write(format!("{FOLDER}/sessions.jsonl"), "\n");
    assert_eq!(fixture.sql("SELECT (SELECT count(*) FROM sessions), count(*) FROM session_skills"), "0|0");
}

#[test]
fn snapshots_and_skill_loads_fill_what_summaries_lack() {
    let fixture = Fixture::new();
    let load = r#"{"ts":"2026-03-03T11:00:00Z","skill":"ship","session":"s1"}"#;
    fixture.write(format!("{FOLDER}/skill-loads.jsonl"), format!("{load}\n{load}\n"));
    let session = "SELECT started_at, duration_minutes, user_messages, tool_calls FROM sessions";
    assert_eq!(fixture.sql(session), "2026-03-03 11:00:00|NULL|NULL|NULL");
    fixture.pattern("snapshots", r#"{"session_id":"s1","metrics":{"duration_minutes":8,"tool_calls":7}}"#);
    assert_eq!(fixture.sql(session), "2026-03-03 11:52:00|8|NULL|7");
    fixture.pattern("sessions", &summary(0, 10, 3, "ship"));
    assert_eq!(fixture.sql(session), "2026-03-03 12:00:00|10|3|7");
    assert_eq!(fixture.sql("SELECT skill, uses FROM session_skills"), "ship|2");
    fixture.assert_same_as_rebuilt();
}

#[test]
fn a_session_field_of_the_wrong_type_is_named_and_the_rest_is_read() {
    let fixture = Fixture::new();
    fixture.pattern("sessions", r#"{"sessionId":"s1","metrics":{"toolCalls":"many","userMessages":2}}"#);
    assert_eq!(fixture.sql("SELECT tool_calls, user_messages FROM sessions"), "NULL|2");
    assert!(fixture.run(&["check"]).exits(1).out.contains("error[session-field]: `metrics.toolCalls`"));
}

#[test]
#[ignore = "needs OBS_CORPUS"]
fn the_checksums_of_real_logs_verify() {
    let fixture = Fixture::corpus("patterns/1-initial");
    assert_eq!(fixture.sql("SELECT count(*), count(checksum), sum(checksum = 'valid') FROM patterns"), "41|28|28");
    assert_eq!(fixture.sql("SELECT count(*) FROM problems"), "0");
}
