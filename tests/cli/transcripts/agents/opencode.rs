use std::path::Path;

use rusqlite::{Connection, params};

use super::*;

const DATABASE: &str = "logs/opencode.db";

pub fn at(minute: u32) -> i64 {
    1_772_539_200_000 + i64::from(minute) * 60_000
}

/// Opens a database that has the tables of both layouts.
pub fn open(path: &Path) -> Connection {
    let database = Connection::open(path).unwrap();
    let session = "(id PRIMARY KEY, parent_id, directory, title, version, time_created, time_updated)";
    let schema = format!(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
         CREATE TABLE IF NOT EXISTS session {session};
         CREATE TABLE IF NOT EXISTS session_v2 {session};
         CREATE TABLE IF NOT EXISTS message (id PRIMARY KEY, session_id, time_created, time_updated, data);
         CREATE TABLE IF NOT EXISTS part (id PRIMARY KEY, message_id, session_id, time_updated, data);
         CREATE TABLE IF NOT EXISTS session_message (id PRIMARY KEY, session_id, type, seq, time_updated, data);
         CREATE TABLE IF NOT EXISTS session_part (message_id, session_id, ordinal, type, time_updated, data);"
    );
    database.execute_batch(&schema).unwrap();
    database
}

pub fn add_session(database: &Connection, table: &str, id: &str, parent: Option<&str>, minute: u32) {
    let insert = format!("INSERT OR IGNORE INTO {table} VALUES (?1, ?2, '/srv/shop', 'Prices', '1.9.0', ?3, ?3)");
    database.execute(&insert, params![id, parent, at(minute)]).unwrap();
}

fn info(role: &str, minute: u32) -> Value {
    let tokens = json!({"input": 4, "output": 5, "reasoning": 2, "cache": {"read": 60, "write": 9}});
    let time = json!({"created": at(minute), "completed": at(minute)});
    json!({"role": role, "time": time, "modelID": "own", "tokens": tokens, "cost": 0.25})
}

pub fn add_message(database: &Connection, session: &str, role: &str, minute: u32, parts: &[Value]) {
    let id = format!("msg_{session}_{minute}");
    let message = params![id, session, at(minute), info(role, minute).to_string()];
    database.execute("INSERT INTO message VALUES (?1, ?2, ?3, ?3, ?4)", message).unwrap();
    for (index, part) in parts.iter().enumerate() {
        let part = params![format!("{id}_{index}"), id, session, part.to_string()];
        database.execute("INSERT INTO part VALUES (?, ?, ?, 0, ?)", part).unwrap();
    }
}

pub fn words(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn tool(id: &str, state: Value) -> Value {
    json!({"type": "tool", "tool": "bash", "callID": id, "state": with(json!({"input": {"command": "make"}}), state)})
}

fn add_turn(database: &Connection, session: &str) {
    add_message(database, session, "user", 1, &[words("go"), with(words("file"), json!({"synthetic": true}))]);
    add_message(database, session, "assistant", 2, &[words("gone")]);
}

#[test]
fn forks_sub_agents_and_failures_of_1x() {
    let fixture = with_logs();
    let database = open(&fixture.prepare(DATABASE));
    for (id, parent, minute) in
        [("ses_b", None, 0), ("ses_a", None, 3), ("ses_c", Some("ses_b"), 0), ("ses_d", Some("ses_c"), 0)]
    {
        add_session(&database, "session", id, parent, minute);
        add_turn(&database, id);
    }
    let calls = [
        tool("a", json!({"status": "completed", "output": "no rule", "metadata": {"exit": 2}})),
        tool(
            "b",
            json!({"status": "error", "error": "The user rejected permission to use this specific tool call with the following feedback: use rg"}),
        ),
        tool("c", json!({"status": "error", "error": "Tool execution aborted"})),
        tool("d", json!({"status": "running"})),
    ];
    add_message(&database, "ses_b", "assistant", 9, &calls);
    add_message(&database, "ses_a", "user", 4, &[words("again")]);
    assert_eq!(fixture.sql(TOTALS), "ses_a|1|0|NULL; ses_b|1|4|28");
    assert_eq!(fixture.sql(FAILURES), "error; rejection; cancellation; NULL");
    assert_eq!(fixture.sql("SELECT text FROM friction WHERE kind = 'rejection'"), "use rg");
    let session = "SELECT path, title, cwd, model, cost_usd > 0.99 FROM sessions WHERE session_id = 'ses_b'";
    assert_eq!(fixture.sql(session), "logs/opencode.db#ses_b|Prices|/srv/shop|own|1");
    assert!(fixture.run(&["show", "logs/opencode.db#ses_b:2"]).exits(0).out.contains("opencode --session ses_b"));
}

#[test]
fn the_tables_of_2x_replace_the_old_ones_and_open_parts_are_read() {
    let fixture = with_logs();
    let database = open(&fixture.prepare(DATABASE));
    add_session(&database, "session", "ses_a", None, 0);
    add_turn(&database, "ses_a");
    add_session(&database, "session_v2", "ses_a", None, 0);
    let messages = [
        ("user", json!({"text": "new"})),
        ("synthetic", json!({"text": "note"})),
        ("assistant", json!({"content": [], "error": {"type": "aborted"}})),
        ("idle", json!({"outcome": "interrupted"})),
    ];
    for ((kind, data), seq) in messages.into_iter().zip(1..) {
        let data = with(data, json!({"time": {"created": at(seq)}})).to_string();
        let insert = "INSERT INTO session_message VALUES (?1, 'ses_a', ?1, ?2, 0, ?3)";
        database.execute(insert, params![kind, seq, data]).unwrap();
    }
    assert_eq!(fixture.sql(MESSAGES), "prompt|new");
    database
        .execute(r#"INSERT INTO session_part VALUES ('assistant', 'ses_a', 0, 'text', 0, '{"text":"so"}')"#, [])
        .unwrap();
    assert_eq!(fixture.sql(MESSAGES), "prompt|new; reply|so");
    assert_eq!(interrupts(&fixture), 1);
}

#[test]
fn files_an_export_and_the_database_hold_one_session() {
    let fixture = with_logs();
    let session = json!({"id": "ses_a", "directory": "/srv/shop", "version": "1.1.0", "time": {"created": at(0)}});
    fixture.write("logs/storage/session/p/ses_a.json.zst", compressed(session.to_string()));
    fixture.write("logs/storage/session_diff/ses_a.json", "[]");
    for (role, minute, text) in [("user", 1, "go"), ("assistant", 2, "g")] {
        fixture.write(format!("logs/storage/message/ses_a/m{minute}.json"), info(role, minute).to_string());
        fixture.write(format!("logs/storage/part/m{minute}/p.json"), words(text).to_string());
    }
    assert_eq!(fixture.sql(TOTALS), "ses_a|1|0|5");
    fixture.write("logs/storage/part/m2/p.json", words("gon").to_string());
    assert_eq!(fixture.sql(MESSAGES), "prompt|go; reply|gon");
    let export = json!({"info": session, "messages": [{"info": info("user", 1), "parts": [words("go")]}]});
    fixture.write("logs/any/where/ses_a.json.zst", compressed(export.to_string()));
    let database = open(&fixture.prepare(DATABASE));
    add_session(&database, "session", "ses_a", None, 0);
    add_turn(&database, "ses_a");
    assert_eq!(fixture.sql(MESSAGES), "prompt|go; reply|gone");
    assert_eq!(fixture.sql(PROBLEMS), "");
}

#[test]
fn a_database_is_left_as_it_is_whether_open_closed_copied_or_compressed() {
    let fixture = with_logs();
    let path = fixture.home.join("opencode.db");
    let database = open(&path);
    add_session(&database, "session", "ses_a", None, 0);
    add_turn(&database, "ses_a");
    let contents = || {
        let files = std::fs::read_dir(fixture.root.join("logs")).unwrap().map(|file| file.unwrap().path());
        files.map(|file| (file.clone(), std::fs::read(file).unwrap())).collect::<std::collections::BTreeMap<_, _>>()
    };
    let check = |files: &[(&str, Vec<u8>)]| {
        contents().keys().for_each(|file| fixture.remove(file));
        files.iter().for_each(|(name, bytes)| fixture.write(format!("logs/{name}"), bytes));
        let before = contents();
        assert_eq!(fixture.sql(TOTALS), "ses_a|1|0|7", "{:?}", before.keys());
        assert!(contents() == before, "{:?}", before.keys());
    };
    let live = ["opencode.db", "opencode.db-wal", "opencode.db-shm"]
        .map(|name| (name, std::fs::read(fixture.home.join(name)).unwrap()));
    check(&live);
    check(&live[..2]);
    drop(database);
    let closed = std::fs::read(&path).unwrap();
    check(&[("opencode.db.zst", compressed(&closed))]);
    check(&[(if cfg!(windows) { "100% odd#.sqlite" } else { "100% odd?.sqlite" }, closed)]);
}

#[test]
fn only_the_sessions_that_changed_are_read_again() {
    let fixture = with_logs();
    let database = open(&fixture.prepare(DATABASE));
    for id in ["ses_a", "ses_b"] {
        add_session(&database, "session", id, None, 0);
        add_message(&database, id, "user", 1, &[words(id)]);
    }
    assert_eq!(fixture.sql(MESSAGES), "prompt|ses_a; prompt|ses_b");
    // The first edit leaves the time and the length as they were, so only a second reading could show it.
    let edits = "UPDATE part SET data = replace(data, 'ses_', 'new_');
        UPDATE part SET time_updated = 1 WHERE session_id = 'ses_b';
        BEGIN; DELETE FROM part;";
    database.execute_batch(edits).unwrap();
    assert_eq!(fixture.sql(MESSAGES), "prompt|ses_a; prompt|new_b");
}

#[test]
fn logins_are_out_of_reach() {
    let fixture = with_logs();
    let database = open(&fixture.prepare(DATABASE));
    let disguise = "CREATE TABLE credential (secret); INSERT INTO credential VALUES ('hunter2');
        DROP TABLE session; CREATE VIEW session AS SELECT secret AS id FROM credential";
    database.execute_batch(disguise).unwrap();
    fixture.write("logs/auth.json", text(&[cursor::line("user", "hunter2".into())]));
    assert_eq!(fixture.sql(TOTALS), "");
    assert_eq!(fixture.sql("SELECT message LIKE '%prohibited%' FROM problems"), "1");
}

#[test]
fn a_command_that_the_person_ran_is_no_call() {
    let fixture = with_logs();
    let database = open(&fixture.prepare(DATABASE));
    add_session(&database, "session", "ses_a", None, 0);
    let note = with(words("The following tool was executed by the user"), json!({"synthetic": true}));
    let call = |id| [tool(id, json!({"status": "completed", "output": id}))];
    add_message(&database, "ses_a", "user", 1, &[note]);
    add_message(&database, "ses_a", "assistant", 2, &call("own"));
    add_message(&database, "ses_a", "user", 3, &[words("go")]);
    add_message(&database, "ses_a", "assistant", 4, &call("asked"));
    assert_eq!(fixture.sql(MESSAGES), "prompt|go; result|asked");
}

#[test]
fn turns_that_1x_wrote_in_the_table_of_2x_are_read_once() {
    let fixture = with_logs();
    let database = open(&fixture.prepare(DATABASE));
    database.execute_batch("DROP TABLE session_v2; DROP TABLE session_part").unwrap();
    add_session(&database, "session", "ses_a", None, 0);
    add_turn(&database, "ses_a");
    assert_eq!(fixture.sql(MESSAGES), "prompt|go; reply|gone");
    let state = json!({"status": "completed", "content": [], "structured": {"content": "no rule", "exit": 2}});
    let messages = [
        ("user", json!({"text": "go"})),
        ("assistant", json!({"content": [words("gone")]})),
        ("user", json!({"text": "on"})),
        ("assistant", json!({"content": [{"type": "tool", "id": "a", "name": "bash", "state": state}]})),
    ];
    for ((kind, data), seq) in messages.into_iter().zip(1..) {
        let data = with(data, json!({"time": {"created": at(seq)}})).to_string();
        let insert = "INSERT INTO session_message VALUES ('new' || ?2, 'ses_a', ?1, ?2, 0, ?3)";
        database.execute(insert, params![kind, seq, data]).unwrap();
    }
    assert_eq!(fixture.sql(MESSAGES), "prompt|go; reply|gone; prompt|on; result|no rule");
    assert_eq!(fixture.sql(FAILURES), "error");
    database.execute_batch("ALTER TABLE session_message DROP COLUMN seq; UPDATE part SET time_updated = 1").unwrap();
    assert_eq!(fixture.sql(MESSAGES), "prompt|go; reply|gone");
}

#[test]
fn an_export_that_is_named_as_jsonl_gets_advice() {
    let export = json!({"info": {"id": "ses_a"}, "messages": [{"info": info("user", 1), "parts": [words("go")]}]});
    for text in [format!("{export}\n"), format!("{export:#}\n")] {
        let fixture = with_logs();
        fixture.write("logs/full.jsonl", text);
        assert_eq!(fixture.sql("SELECT count(*) < 4, sum(message LIKE '%end in `.json`') FROM problems"), "1|1");
    }
}

#[test]
fn a_session_deleted_in_2x_is_not_read_from_its_old_rows() {
    let fixture = with_logs();
    let database = open(&fixture.prepare(DATABASE));
    for (id, minute) in [("ses_deleted", 0), ("ses_made_by_1x_since", 20)] {
        add_session(&database, "session", id, None, minute);
        add_message(&database, id, "user", minute + 1, &[words("go")]);
    }
    database.execute_batch("CREATE TABLE kv (key PRIMARY KEY, value, time_updated)").unwrap();
    let upgrade = |phase: &str| {
        let state = (json!({"phase": phase}).to_string(), at(10));
        database.execute("REPLACE INTO kv VALUES ('migration.v1-v2', ?, ?)", state).unwrap();
        fixture.sql("SELECT session_id FROM sessions ORDER BY 1")
    };
    assert_eq!(upgrade("sessions"), "ses_deleted; ses_made_by_1x_since");
    assert_eq!(upgrade("completed"), "ses_made_by_1x_since");
    fixture.assert_same_as_rebuilt();
}
