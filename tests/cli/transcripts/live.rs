//! Sessions that are being written. A sync takes in only what is new, and still equals a rebuild.

use std::sync::atomic::{AtomicU32, Ordering};

use proptest::prelude::*;

use super::codex_calls::{command, meta, output, script};
use super::friction::REFUSED;
use super::*;
use crate::fixture::finish;

const PROMPTS: &str = "SELECT user_messages FROM sessions";

fn prompts(session: &str, minutes: std::ops::Range<u32>) -> String {
    text(&minutes.map(|minute| prompt(session, minute, "go on")).collect::<Vec<_>>())
}

/// Puts a wrong figure in the cache. It stays there for as long as no sync works that row out again.
fn plant(fixture: &Fixture, sql: &str) {
    assert!(rusqlite::Connection::open(fixture.cache()).unwrap().execute(sql, []).unwrap() > 0);
}

#[test]
fn an_append_leaves_the_earlier_turns_alone() {
    let fixture = with_logs();
    fixture.write("logs/s.jsonl", prompts("s", 0..1100));
    plant(&fixture, "UPDATE _turns SET errors = 99 WHERE number = 1");
    for minute in [1100, 1130, 1160] {
        fixture.append("logs/s.jsonl", prompts("s", minute..minute + 30));
        let helper = with(reply("s", minute + 29, "m", minute), json!({"agentId": "a", "uuid": format!("a{minute}")}));
        fixture.append("logs/s/subagents/agent-a.jsonl", text(&[helper]));
        assert_eq!(fixture.sql("SELECT count(*), sum(errors) FROM turns"), format!("{}|99", minute + 30));
    }
}

#[test]
fn an_append_leaves_the_rows_that_forks_share_alone() {
    let fixture = with_logs();
    for (session, end) in [("a", 10), ("b", 20), ("c", 30)] {
        fixture.write(format!("logs/{session}.jsonl"), prompts(session, 0..5) + &prompts(session, end..end + 1));
    }
    plant(&fixture, "UPDATE _passages SET superseded = 1 WHERE copy AND line = 1");
    // The first stays ahead of the others, and the second falls behind one that it had not lost to.
    fixture.append("logs/a.jsonl", prompts("a", 11..12));
    fixture.append("logs/b.jsonl", prompts("b", 40..41));
    assert_eq!(fixture.sql(&format!("{PROMPTS} ORDER BY session_id")), "7; 2; 1");
    assert_eq!(fixture.sql("SELECT sum(superseded) FROM _passages"), "2");
    // The one that ends first keeps the shared rows.
    fixture.append("logs/a.jsonl", prompts("a", 50..51));
    assert_eq!(fixture.sql(&format!("{PROMPTS} ORDER BY session_id")), "3; 2; 6");
    fixture.assert_same_as_rebuilt();
}

#[test]
fn edits_to_a_large_transcript_are_seen() {
    let fixture = with_logs();
    let padding = |minute| json!({"padding": " ".repeat(if minute < 90 { 100_000 } else { 30_000 })});
    let line = |minute| with(prompt("s", minute, &format!("say{minute} old")), padding(minute));
    let mut content = text(&(0..100).map(line).collect::<Vec<_>>());
    fixture.write("logs/s.jsonl", &content);
    // Without growth, with a change of length, and in place at the start, in the middle and near the end.
    let edits = [(41, "new", false), (42, "newer", true), (0, "new", true), (57, "new", true), (98, "new", true)];
    for (edited, (minute, word, grows)) in edits.into_iter().enumerate() {
        assert_eq!(fixture.sql("SELECT count(*) FROM messages WHERE text LIKE '% new%'"), edited.to_string());
        content = content.replace(&format!("say{minute} old"), &format!("say{minute} {word}"));
        content += &prompts("s", 200 + minute..200 + minute + u32::from(grows));
        fixture.write("logs/s.jsonl", &content);
    }
    fixture.assert_same_as_rebuilt();

    // A plain append goes on at the cursor, and its hash is still that of the whole file.
    plant(&fixture, "UPDATE _passages SET tool = 'planted' WHERE line = 1");
    content += &text(&(300..305).map(line).collect::<Vec<_>>());
    for _ in ["grown", "touched"] {
        fixture.write("logs/s.jsonl", &content);
        assert_eq!(fixture.sql("SELECT count(*), count(tool) FROM _passages"), "109|1");
    }
}

#[test]
fn every_reader_sees_all_that_was_written_before_it_started() {
    let fixture = with_logs();
    fixture.write("logs/s.jsonl", prompts("s", 0..1));
    let written = AtomicU32::new(1);
    std::thread::scope(|scope| {
        let read = || {
            for _ in 0..5 {
                let before = written.load(Ordering::SeqCst);
                assert!(fixture.sql(PROMPTS).parse::<u32>().unwrap() >= before);
            }
        };
        let readers: Vec<_> = (0..8).map(|_| scope.spawn(read)).collect();
        for minute in (1..).take_while(|_| readers.iter().any(|reader| !reader.is_finished())) {
            fixture.append("logs/s.jsonl", prompts("s", minute..minute + 1));
            written.store(minute + 1, Ordering::SeqCst);
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    });
    fixture.assert_same_as_rebuilt();
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum File {
    Main,
    SubAgent(&'static str),
    /// It starts as a copy of the main file, under an id of its own.
    Fork,
    /// It starts as a copy of the main file, id and all.
    Resumed,
    Codex,
}

/// Some lines for one file, after which there is a sync.
#[derive(Clone, Debug)]
struct Burst {
    file: File,
    /// Each line's kind, and how many minutes back the line that it refers to is.
    lines: Vec<(u8, u32)>,
    /// How many minutes its clock is behind.
    lag: u32,
    /// How many bytes at its end come only with the next burst.
    withheld: usize,
}

fn burst() -> impl Strategy<Value = Burst> {
    let file = prop_oneof![
        12 => Just(File::Main),
        2 => Just(File::SubAgent("a")),
        1 => Just(File::SubAgent("b")),
        1 => Just(File::Fork),
        1 => Just(File::Resumed),
        4 => Just(File::Codex),
    ];
    let line = || (0..40_u8, prop_oneof![12 => 1..4_u32, 1 => 4..120_u32]);
    let lines = prop_oneof![prop::collection::vec(line(), 1..4), prop::collection::vec(line(), 20..70)];
    let rarely = |most: u32| prop_oneof![8 => Just(0), 1 => 1..most];
    (file, lines, rarely(200), rarely(3)).prop_map(|(file, lines, lag, cut)| Burst {
        file,
        lines,
        lag,
        withheld: cut as usize,
    })
}

fn claude(id: &str, minute: u32, kind: u8, earlier: u32) -> Value {
    let answer = |text, failed| {
        with(result(id, earlier + 1, text, failed), json!({"uuid": format!("u{minute}"), "timestamp": time(minute)}))
    };
    let path = ["a.rs", "./a.rs", "/srv/shop/a.rs", "b.rs"][minute as usize % 4];
    match kind {
        0..3 => with(prompt(id, minute, "go on"), json!({"parentUuid": format!("u{earlier}")})),
        3 => with(prompt(id, minute, "that is wrong"), json!({"parentUuid": format!("u{}", earlier / 32)})),
        4 => prompt(id, minute, "[Request interrupted by user]"),
        5..10 => call(id, minute, "Edit", json!({"file_path": path, "old_string": "a", "new_string": "b"})),
        10..12 => call(id, minute, "Read", json!({"file_path": path})),
        12..16 => call(id, minute, "Bash", json!({"command": "make"})),
        16 => call(id, minute, "Skill", json!({"skill": format!("ship{}", minute % 2)})),
        17..22 => answer("done", false),
        22..27 => answer("no rule", true),
        27 => answer(REFUSED, true),
        28 => json!({"type": "ai-title", "sessionId": id, "aiTitle": format!("at {minute}")}),
        29 => json!({"type": "summary", "summary": format!("at {minute}"), "leafUuid": format!("u{earlier}")}),
        30 if minute.is_multiple_of(8) => {
            json!({"type": "relocated", "sessionId": id, "relocatedCwd": format!("/srv/{minute}")})
        }
        31..34 => reply(id, minute, &format!("r{earlier}"), minute),
        _ => reply(id, minute, &format!("r{minute}"), 1),
    }
}

fn codex(minute: u32, kind: u8, earlier: u32) -> Vec<Value> {
    let (own, earlier) = (&format!("c{minute}"), &format!("c{earlier}"));
    let lines = match kind {
        0..8 => vec![script(own, "tools.exec_command({cmd: 'cat a.rs'})")],
        8..12 => vec![script(own, "tools.exec_command({cmd})")],
        12..20 => vec![output(earlier, "Script completed")],
        20..26 => vec![command(earlier, "cat a.rs", kind % 2, "no rule")],
        26 => vec![codex_line("event_msg", minute, json!({"type": "thread_rolled_back", "num_turns": minute % 9}))],
        _ => codex_turn(minute, minute, "go on"),
    };
    lines.into_iter().map(|line| with(line, json!({"timestamp": time(minute)}))).collect()
}

proptest! {
    #![proptest_config(crate::property::config(3))]

    #[test]
    fn a_growing_session_equals_a_rebuilt_one(bursts in prop::collection::vec(burst(), 20..30)) {
        let fixture = with_logs();
        let mut files = std::collections::HashMap::<String, String>::new();
        let mut minute = 200;
        for Burst { file, lines, lag, withheld } in bursts {
            let main = files.get("s").cloned().unwrap_or_default();
            let (name, start) = match file {
                File::Main => ("s".to_owned(), String::new()),
                File::SubAgent(agent) => (format!("agent-{agent}"), String::new()),
                File::Fork => ("fork".to_owned(), main.replace(r#""sessionId":"s""#, r#""sessionId":"fork""#)),
                File::Resumed => ("later".to_owned(), main),
                File::Codex => ("codex".to_owned(), text(&[meta(0, "codex", "legacy")])),
            };
            let content = files.entry(name.clone()).or_insert(start);
            for (kind, back) in lines {
                // Now and then there is a pause.
                minute += if kind == 39 { 20 } else { 1 };
                let mut line = match file {
                    File::Codex => {
                        *content += &text(&codex(minute, kind, minute - back));
                        continue;
                    }
                    File::SubAgent(agent) => with(claude("s", minute, kind, minute - back), json!({"agentId": agent})),
                    _ => claude(&name, minute, kind, minute - back),
                };
                line.get_mut("timestamp").into_iter().for_each(|stamp| *stamp = time(minute - lag).into());
                *content += &text(&[line]);
            }
            fixture.write(format!("logs/{name}.jsonl"), &content[..content.len() - withheld]);
            fixture.assert_same_as_rebuilt();
        }
        // Search has rows of its own for each session.
        let [synced, rebuilt] = [fixture.cache(), fixture.home.join("rebuilt.db")].map(|cache| {
            let sql = "SELECT ref, round(score, 3) FROM recall('go on make done') ORDER BY ref";
            finish(fixture.command(&["query", sql]).env("OBS_CACHE", cache), "").exits(0).out
        });
        prop_assert_eq!(synced, rebuilt);
    }
}
