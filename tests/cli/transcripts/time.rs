//! Time worked, and turns.

use super::*;

#[test]
fn pauses_are_no_work_and_sub_agents_are() {
    let fixture = with_logs();
    let lines = [
        prompt("s1", 0, "build it"),
        call("s1", 10, "Task", json!({})),
        result("s1", 11, "failed", true),
        reply("s1", 37, "a", 1),
        prompt("s1", 2000, "once more"),
        reply("s1", 2001, "b", 1),
        reply("s1", 2016, "c", 1),
    ];
    fixture.write("logs/s1.jsonl", text(&lines));
    assert_eq!(fixture.sql("SELECT active_minutes, duration_minutes FROM sessions"), "27|2016");
    fixture.write("logs/s1/subagents/agent-a.jsonl", text(&[call("s1", 24, "Read", json!({}))]));
    assert_eq!(fixture.sql("SELECT active_minutes FROM sessions"), "53");
    assert_eq!(
        fixture.sql("SELECT number, prompt, reply, tool_calls, errors, active_minutes, ref FROM turns ORDER BY 1"),
        "1|build it|reply37|2|1|37|logs/s1.jsonl:1; 2|once more|reply2016|0|0|16|logs/s1.jsonl:5"
    );
    assert_eq!(
        fixture.sql("SELECT started_at, ended_at FROM active_spans ORDER BY 1"),
        "2026-03-03 12:00:00|2026-03-03 12:37:00; 2026-03-04 21:20:00|2026-03-04 21:36:00"
    );
}

#[test]
fn a_session_counts_once_in_a_day_and_in_a_period_however_often_it_pauses() {
    let fixture = with_logs();
    // It starts at noon on 3 March. The third span runs past midnight, and the last lies on 5 March.
    let lines = [0, 60, 715, 725, 800, 2900].map(|minute| prompt("s1", minute, &format!("step {minute}")));
    fixture.write("logs/s1.jsonl", text(&lines));
    assert_eq!(fixture.column("sessions", &["activity"]), "1; 1; 1");
    assert_eq!(fixture.column("sessions", &["activity", "--since=2026-03-04"]), "1; 1");
    for since in ["2026-03-01", "2026-03-04", "2026-03-05"] {
        assert_eq!(fixture.column("sessions", &["work", "--section=total", "--since", since]), "1", "{since}");
    }
}

#[test]
fn a_session_without_a_transcript_counts_by_its_duration() {
    let fixture = Fixture::new();
    fixture.pattern("sessions", r#"{"sessionId":"s1","startTime":1772539200000,"durationMinutes":90}"#);
    assert_eq!(fixture.sql("SELECT active_minutes FROM sessions"), "90");
    assert_eq!(fixture.sql("SELECT ended_at FROM active_spans"), "2026-03-03 13:30:00");
}

#[test]
fn a_prompt_that_replaces_another_undoes_its_turns() {
    let after = |parent: &str, minute, text| with(prompt("s1", minute, text), json!({"parentUuid": parent}));
    let fixture = with_logs();
    let lines = [prompt("s1", 0, "a"), after("u0", 1, "b"), after("u1", 2, "c"), after("u0", 3, "d")];
    fixture.write("logs/s1.jsonl", text(&lines));
    assert_eq!(fixture.sql("SELECT prompt, undone FROM turns ORDER BY number"), "a|0; b|1; c|1; d|0");
}

#[test]
#[ignore = "needs OBS_CORPUS"]
fn a_real_month_has_its_known_counts() {
    let corpus = Fixture::corpus("real-month");
    corpus.run(&["source", "add", "transcript", "projects"]).exits(0);
    assert_eq!(corpus.sql("SELECT count(*), sum(tool_calls), sum(output_tokens) FROM sessions"), "123|8593|1106302");
    assert_eq!(corpus.sql("SELECT count(*) FROM tool_calls WHERE failure = 'rejection'"), "65");
}
