//! Codex's forks and sub-agents.

use super::*;

const COUNTS: &str = "SELECT session_id, user_messages, output_tokens FROM sessions ORDER BY 1";

fn rollout(minute: u32, meta: Value, prompts: &[&str]) -> String {
    let turns = prompts.iter().zip(1..).flat_map(|(prompt, nth)| codex_turn(minute + nth, nth, prompt));
    text(&[codex_line("session_meta", minute, meta)].into_iter().chain(turns).collect::<Vec<_>>())
}

#[test]
fn equal_content_is_a_copy_only_within_a_family_of_forks() {
    let fixture = with_logs();
    fixture.write("logs/c.jsonl", rollout(20, json!({"id": "c", "forked_from_id": "b"}), &["go", "go", "b", "c"]));
    fixture.write("logs/a.jsonl", rollout(0, json!({"id": "a"}), &["go", "go"]));
    fixture.write("logs/x.jsonl", rollout(30, json!({"id": "x"}), &["go", "go"]));
    assert_eq!(fixture.sql(COUNTS), "a|2|2; c|4|4; x|2|2");
    fixture.write("logs/b.jsonl", rollout(10, json!({"id": "b", "forked_from_id": "a"}), &["go", "go", "b"]));
    assert_eq!(fixture.sql(COUNTS), "a|2|2; b|1|1; c|1|1; x|2|2");
    fixture.remove("logs/a.jsonl");
    assert_eq!(fixture.sql(COUNTS), "b|3|3; c|1|1; x|2|2");
    fixture.assert_same_as_rebuilt();
}

#[test]
fn nested_sub_agents_reach_the_root_whichever_file_comes_first() {
    let fixture = with_logs();
    let spawned =
        |id, parent| json!({"id": id, "source": {"subagent": {"thread_spawn": {"parent_thread_id": parent}}}});
    fixture.write("logs/root.jsonl", rollout(0, json!({"id": "root"}), &["a"]));
    fixture.write("logs/leaf.jsonl", rollout(20, spawned("leaf", "middle"), &["ccc"]));
    assert_eq!(fixture.sql(COUNTS), "middle|0|1; root|1|1");
    fixture.write("logs/middle.jsonl", rollout(10, spawned("middle", "root"), &["a", "bb"]));
    assert_eq!(fixture.sql(COUNTS), "root|1|3");
    fixture.append("logs/leaf.jsonl", text(&codex_turn(30, 2, "dddd")));
    assert_eq!(fixture.sql(COUNTS), "root|1|4");
    assert_eq!(fixture.sql("SELECT DISTINCT agent_id FROM messages ORDER BY 1"), "NULL; leaf; middle");
    assert!(fixture.run(&["show", "logs/leaf.jsonl:2"]).exits(0).out.contains("codex resume root"));
    fixture.assert_same_as_rebuilt();
}

#[test]
fn an_original_keeps_its_history_from_a_shorter_fork_with_the_same_times() {
    let fixture = with_logs();
    fixture.write("logs/a.jsonl", rollout(0, json!({"id": "a", "forked_from_id": "b"}), &["x"]));
    fixture.write("logs/b.jsonl", rollout(0, json!({"id": "b", "forked_from_id": "c"}), &["x", "y"]));
    assert_eq!(fixture.sql(COUNTS), "a|0|NULL; b|2|2");
    fixture.write("logs/c.jsonl", rollout(0, json!({"id": "c"}), &["x", "y", "z"]));
    assert_eq!(fixture.sql(COUNTS), "a|0|NULL; b|0|NULL; c|3|3");
    fixture.assert_same_as_rebuilt();
}

#[test]
fn equal_figures_are_a_copy_unless_they_answer_another_prompt() {
    let fixture = with_logs();
    fixture.write("logs/a.jsonl", rollout(0, json!({"id": "a"}), &["hello"]));
    fixture.write("logs/b.jsonl", rollout(10, json!({"id": "b", "parent_thread_id": "a"}), &["other"]));
    assert_eq!(fixture.sql(COUNTS), "a|1|2");
    let meta = codex_line("session_meta", 20, json!({"id": "c", "parent_thread_id": "a"}));
    fixture.write("logs/c.jsonl", text(&[meta, codex_turn(20, 1, "hello").remove(2)]));
    assert_eq!(fixture.sql(COUNTS), "a|1|2");
    fixture.assert_same_as_rebuilt();
}

#[test]
fn a_copied_header_names_the_original() {
    let fixture = with_logs();
    fixture.write("logs/a.jsonl", rollout(0, json!({"id": "a"}), &["x"]));
    fixture.write("logs/b.jsonl", rollout(10, json!({"id": "b"}), &[]));
    assert_eq!(fixture.sql(COUNTS), "a|1|1; b|0|NULL");
    fixture.append("logs/b.jsonl", rollout(10, json!({"id": "a"}), &["x", "y"]));
    assert_eq!(fixture.sql(COUNTS), "a|1|1; b|1|1");
    fixture.assert_same_as_rebuilt();
}

#[test]
fn a_rollout_without_prompt_events_has_its_prompts_from_items() {
    let fixture = with_logs();
    let item = |role: &str, words: &str| {
        codex_line("response_item", 1, json!({"type": "message", "role": role, "content": [{"text": words}]}))
    };
    let header = codex_line("session_meta", 0, json!({"id": "a"}));
    let context = item("user", "<environment_context><cwd>/srv</cwd></environment_context>");
    fixture.write("logs/a.jsonl", text(&[header, item("user", "a new notice"), item("user", "sort it"), context]));
    assert_eq!(fixture.sql("SELECT count(*) FROM turns"), "0");
    fixture.append("logs/a.jsonl", text(&[item("assistant", "sorted")]));
    assert_eq!(fixture.sql("SELECT title FROM sessions"), "sort it");

    fixture.append("logs/a.jsonl", text(&[vec![item("user", "test it")], codex_turn(2, 1, "test it")].concat()));
    fixture.append("logs/a.jsonl", text(&[item("user", "a new notice"), item("assistant", "noted")]));
    assert_eq!(fixture.sql("SELECT prompt, reply FROM turns ORDER BY number"), "sort it|sorted; test it|noted");
    fixture.assert_same_as_rebuilt();
}
