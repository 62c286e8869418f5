//! However these agents' files grow, shrink, are rewritten, copied and vanish, a synced cache equals a rebuilt one.
//! However they grow and are edited, keeping them changes no answer.

use proptest::prelude::*;

use super::*;
use crate::fixture::assert_same_rows;
use crate::transcripts::keep::answers;
use crate::transcripts::{codex_line, codex_turn, prompt, reply};

#[derive(Clone, Copy, Debug)]
enum Change {
    /// A turn, whose last line may be cut short for now.
    Grow {
        torn: bool,
    },
    Shrink,
    /// The first turn gets other words.
    Rewrite,
    /// A compressed copy is made of the session as it stands.
    Keep,
    Vanish,
}

fn change() -> impl Strategy<Value = Change> {
    prop_oneof![
        5 => any::<bool>().prop_map(|torn| Change::Grow { torn }),
        1 => Just(Change::Shrink),
        1 => Just(Change::Rewrite),
        1 => Just(Change::Keep),
        1 => Just(Change::Vanish),
    ]
}

/// A turn is its minute and its prompt. Two sessions have the same turns at the same places, as forks do.
type Turn = (u32, String);

/// A session's file in one format: its path, and its text.
type Format = fn(&str, &[Turn]) -> (String, String);

fn lines(first: Option<Value>, turns: &[Turn], turn: impl Fn(u32, &str) -> Vec<Value>) -> String {
    text(&first.into_iter().chain(turns.iter().flat_map(|(minute, words)| turn(*minute, words))).collect::<Vec<_>>())
}

fn gemini_turn(minute: u32, words: &str) -> Vec<Value> {
    let write = gemini::call("c", "write_file", "success", json!({"output": words}));
    vec![gemini::user(minute, words), gemini::reply(minute + 1, "so", &[]), gemini::reply(minute + 1, words, &[write])]
}

const FORMATS: [Format; 14] = [
    |id, turns| {
        let turn = |minute, words: &str| {
            let reply = antigravity::reply(minute + 1, words, &[antigravity::run("ls")]);
            vec![antigravity::user(minute, words), antigravity::result(minute + 2, words), reply]
        };
        (antigravity::path(&format!("a{id}"), "transcript"), lines(None, turns, turn))
    },
    |id, turns| {
        let first = json!({"kind": 0, "v": vscode::chat(&format!("v{id}"), &[])});
        let turn = |minute, words: &str| {
            let response = json!({"kind": 2, "k": ["requests", minute / 3, "response"], "v": [{"value": words}]});
            vec![json!({"kind": 2, "k": ["requests"], "v": [vscode::request(minute, words, json!([]))]}), response]
        };
        (format!("h/chatSessions/v{id}.jsonl"), lines(Some(first), turns, turn))
    },
    |id, turns| {
        let turn = |(minute, words): &Turn| [cline::user(*minute, json!(words)), cline::reply(minute + 1, "so".into())];
        let session = cline::session(&format!("l{id}"), &turns.iter().flat_map(turn).collect::<Vec<_>>());
        (format!("sessions/l{id}/l{id}.messages.json"), session.to_string())
    },
    |id, turns| {
        let turn = |(_, words): &Turn| {
            [cline::said("user", &[&format!("<task>{words}</task>")]), cline::said("assistant", &["so"])]
        };
        (
            format!("tasks/t{id}/api_conversation_history.json"),
            format!("{}\n", turns.iter().flat_map(turn).collect::<Value>()),
        )
    },
    |id, turns| {
        let turn = |(minute, words): &Turn| [cline::shown(*minute, "user_feedback", words), cline::spent(minute + 1)];
        (format!("tasks/t{id}/ui_messages.json"), format!("{}\n", turns.iter().flat_map(turn).collect::<Value>()))
    },
    |id, turns| {
        let id = &format!("d{id}");
        let turn =
            |minute, words: &str| vec![prompt(id, minute, words), reply(id, minute + 1, &format!("m{minute}"), 5)];
        let title = turns.first().map(|(_, words)| json!({"type": "ai-title", "sessionId": id, "aiTitle": words}));
        (format!("{id}.jsonl"), lines(title, turns, turn))
    },
    |id, turns| {
        let start = codex_line("session_meta", 0, json!({"id": format!("x{id}"), "cwd": "/srv/shop"}));
        (format!("rollout-x{id}.jsonl"), lines(Some(start), turns, |minute, words| codex_turn(minute, minute, words)))
    },
    |id, turns| (format!("chats/session-2-{id}.jsonl"), lines(Some(gemini::header(id)), turns, gemini_turn)),
    |id, turns| {
        let messages: Vec<Value> = turns.iter().flat_map(|(minute, words)| gemini_turn(*minute, words)).collect();
        (format!("chats/session-2-{id}.json"), with(gemini::header(id), json!({"messages": messages})).to_string())
    },
    |id, turns| {
        let turn = |minute, words: &str| {
            let prompt = copilot::event(minute, "user.message", json!({"content": words}));
            vec![prompt, copilot::reply(minute + 1, Some(3)), copilot::shutdown(minute + 2, minute * 10, minute)]
        };
        (format!("session-state/{id}/events.jsonl"), lines(Some(copilot::start(&format!("c{id}"))), turns, turn))
    },
    |id, turns| {
        let turn = |_, words: &str| vec![cursor::line("user", words.into()), cursor::line("assistant", "so".into())];
        (format!("p/agent-transcripts/k{id}.jsonl"), lines(None, turns, turn))
    },
    |id, turns| {
        let turns = turns.iter().map(|(_, words)| format!("user:\n{words}\nassistant:\nso\n"));
        (format!("p/agent-transcripts/k{id}.txt"), turns.collect())
    },
    |id, turns| {
        let turn = |minute, words: &str| vec![pi::user(minute, words), pi::reply(minute + 1, "so".into(), "stop")];
        (format!("p{id}.jsonl"), lines(Some(pi::header(&format!("p{id}"), Some("p0"))), turns, turn))
    },
    |id, turns| {
        let id = &format!("q{id}");
        let turn =
            |minute, words: &str| vec![qwen::user(id, minute, words), qwen::reply(id, minute + 1, json!(["so"]))];
        (format!("{id}.jsonl"), lines(None, turns, turn))
    },
];

/// Writes a session in both of OpenCode's stores. The files get every turn but the last.
fn write_opencode(
    fixture: &Fixture,
    logs: &std::path::Path,
    database: &rusqlite::Connection,
    id: &str,
    turns: &[Turn],
) {
    for (table, column) in [("session", "id"), ("message", "session_id"), ("part", "session_id")] {
        database.execute(&format!("DELETE FROM {table} WHERE {column} = ?"), [id]).unwrap();
    }
    let _ = std::fs::remove_dir_all(logs.join("storage/message").join(id));
    fixture.write(logs.join(format!("storage/session/p/{id}.json")), json!({"id": id}).to_string());
    for (index, (minute, words)) in turns.iter().enumerate() {
        opencode::add_session(database, "session", id, (id == "ses_2").then_some("ses_1"), 0);
        opencode::add_message(database, id, "user", *minute, &[opencode::words(words)]);
        opencode::add_message(database, id, "assistant", minute + 1, &[opencode::words("so")]);
        if index + 1 < turns.len() {
            let message = json!({"role": "user", "time": {"created": opencode::at(*minute)}});
            fixture.write(logs.join(format!("storage/message/{id}/{id}_{minute}.json")), message.to_string());
            fixture.write(logs.join(format!("storage/part/{id}_{minute}/p.json")), opencode::words(words).to_string());
        }
    }
}

proptest! {
    #![proptest_config(crate::property::config(2))]

    #[test]
    fn a_synced_cache_equals_a_rebuilt_one(changes in prop::collection::vec((0..3_usize, change(), any::<bool>()), 20..30)) {
        let fixture = with_logs();
        let database = opencode::open(&fixture.prepare("logs/opencode.db"));
        let mut sessions: [Vec<Turn>; 3] = Default::default();
        for (session, change, syncs) in changes {
            let turns = &mut sessions[session];
            match change {
                Change::Grow { .. } => turns.push((turns.len() as u32 * 3 + 1, "go on".into())),
                Change::Shrink => drop(turns.pop()),
                Change::Rewrite => turns.iter_mut().take(1).for_each(|(_, words)| words.push('!')),
                Change::Keep => {}
                Change::Vanish => turns.clear(),
            }
            for format in FORMATS {
                let (path, text) = format(&session.to_string(), turns);
                let cut = if matches!(change, Change::Grow { torn: true }) { 3 } else { 0 };
                fixture.write(format!("logs/{path}"), &text[..text.len() - cut]);
                match change {
                    Change::Keep => fixture.write(format!("logs/kept/{path}.zst"), compressed(text)),
                    Change::Vanish => fixture.remove(format!("logs/{path}")),
                    _ => {}
                }
            }
            write_opencode(&fixture, &fixture.root.join("logs"), &database, &format!("ses_{session}"), turns);
            if syncs {
                fixture.assert_same_as_rebuilt();
            }
        }
    }

    /// One machine keeps, and another that sees the same files never does.
    #[test]
    fn keeping_changes_no_answer(changes in prop::collection::vec((0..3_usize, 0..8_usize, any::<bool>()), 8..12)) {
        let (keeper, plain) = (Fixture::new(), Fixture::new());
        let logs = keeper.prepare(keeper.home.join("logs/opencode.db")).with_file_name("");
        for machine in [&keeper, &plain] {
            machine.run(&["-g", "source", "add", "transcript", logs.to_str().unwrap()]).exits(0);
        }
        let database = opencode::open(&logs.join("opencode.db"));
        let mut sessions: [Vec<Turn>; 3] = Default::default();
        for (step, (session, edited, keeps)) in changes.into_iter().enumerate() {
            let turns = &mut sessions[session];
            match turns.get_mut(edited) {
                Some((_, words)) => *words = format!("use the key {}", "x".repeat(12 - step)),
                None => turns.push((turns.len() as u32 * 3 + 1, "use the key hunter2".into())),
            }
            for format in FORMATS {
                let (path, text) = format(&session.to_string(), turns);
                keeper.write(logs.join(path), text);
            }
            write_opencode(&keeper, &logs, &database, &format!("ses_{session}"), turns);
            if keeps {
                keeper.run(&["-g", "keep"]).exits(0);
            }
            assert_same_rows(&answers(&keeper), &answers(&plain), "with copies");
        }
        keeper.run(&["-g", "keep"]).exits(0);
        let expected = answers(&plain);
        drop(database);
        std::fs::remove_dir_all(&logs).unwrap();
        assert_same_rows(&answers(&keeper), &expected, "from copies");
    }
}
