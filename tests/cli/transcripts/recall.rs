//! `obs recall`, how it and `obs search` rank sessions, and the short refs of their hits.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{call, claude_line, prompt, result, text, with, with_logs};
use crate::fixture::Fixture;

/// Appends lines to a session's file. Their ids are made unique, so that none is a copy of another session's.
fn add(fixture: &Fixture, path: &str, lines: &[Value]) {
    let unique = |line: &Value| with(line.clone(), json!({"uuid": format!("{path}-{}", line["uuid"])}));
    fixture.append(format!("logs/{path}.jsonl"), text(&lines.iter().map(unique).collect::<Vec<_>>()));
}

/// A session for each id, with these prompts.
fn sessions(prompts: &[(&str, &[&str])]) -> Fixture {
    let fixture = with_logs();
    for (id, texts) in prompts {
        add(&fixture, id, &(0..).zip(*texts).map(|(minute, text)| prompt(id, minute, text)).collect::<Vec<_>>());
    }
    fixture
}

fn add_sub_agent(fixture: &Fixture, session: &str, agent: &str, task: &str, answer: &str) {
    let reply =
        claude_line("assistant", session, 31, json!({"id": agent, "content": [{"type": "text", "text": answer}]}));
    let lines =
        [prompt(session, 30, task), reply].map(|line| with(line, json!({"isSidechain": true, "agentId": agent})));
    add(fixture, &format!("{session}/subagents/agent-{agent}"), &lines);
}

fn recalled(fixture: &Fixture, text: &str) -> String {
    fixture.column("session_id", &["recall", text])
}

#[test]
fn a_question_needs_none_of_its_words_and_has_no_syntax() {
    let fixture = sessions(&[
        ("deploy", &["the deployment has too many serverless functions"]),
        ("parser", &["parseFrontmatter drops the title"]),
        ("font", &["設定画面のフォントが小さすぎる"]),
        ("lock", &["数据库锁定问题"]),
    ]);
    for (question, expected) in [
        ("Why didn't the function \"limit\" let us ship?", "deploy"),
        ("functional NOT serverless OR", "deploy"),
        ("what's wrong with frontmatter*", "parser"),
        ("where is readFrontmatter?", "parser"),
        ("フォントを大きくしたのはいつ？", "font"),
        ("为什么被锁定了", "lock"),
        ("too", "deploy"),
    ] {
        assert_eq!(recalled(&fixture, question), expected, "{question}");
    }
    assert_eq!(fixture.sql("SELECT session_id, line FROM recall('which titles were dropped?')"), "parser|1");
    assert!(fixture.run(&["recall", "where is the zebrafinch"]).exits(1).err.contains("no record has any"));
    assert!(fixture.run(&["recall", "title", "--kind", "skill"]).exits(1).err.contains("filters"));
    fixture.run(&["recall", "?!"]).exits(1);
}

#[test]
fn the_score_is_the_best_passage_and_half_the_whole_session() {
    let fixture = sessions(&[("one", &["heron herons pond", "reed"]), ("two", &["reed reed"])]);
    let bm25 = |documents: f64, relative_length: f64| {
        let idf = (1.0 + (documents - 1.0 + 0.5) / 1.5).ln();
        idf * 2.0 * 2.2 / (2.0 + 1.2 * (0.25 + 0.75 * relative_length))
    };
    let relevance = bm25(3.0, 3.0 / 2.0) + 0.5 * bm25(2.0, 4.0 / 3.0);
    let score = fixture.json(&["recall", "heron"])[0]["score"].as_f64().unwrap();
    assert!((score - relevance / (relevance + 4.0)).abs() < 2e-6, "{score}");
}

#[test]
fn a_title_counts_twice() {
    let fixture = Fixture::new();
    fixture.note(1, "Slow gate", &[], "stale checkout");
    fixture.note(2, "Stale checkout", &[], "slow gate");
    let titles = fixture.column("title", &["recall", "has anyone logged a checkout going stale?"]);
    assert_eq!(titles, "Stale checkout; Slow gate");
}

#[test]
fn a_pasted_error_comes_first_and_the_asking_call_is_no_hit() {
    let error = "OperationalError: database is locked";
    let fixture = sessions(&[("talk", &["is the database locked? that database worries me"])]);
    let output = format!("{} {error}", "filler ".repeat(300));
    add(&fixture, "hit", &[call("hit", 0, "Bash", json!({"command": "make"})), result("hit", 1, &output, true)]);
    add(&fixture, "asks", &[call("asks", 5, "Bash", json!({"command": format!("obs recall '{error}'")}))]);
    assert_eq!(recalled(&fixture, error), "hit; talk");
}

#[test]
fn the_main_conversation_leads_and_the_user_is_the_person() {
    let fixture = sessions(&[("main", &["mend the linker", "go on"]), ("helped", &["go on"])]);
    add_sub_agent(&fixture, "helped", "a1", "mend the linker", "done");
    for command in ["search", "recall"] {
        assert_eq!(fixture.column("session_id", &[command, "linker"]), "main; helped");
        assert_eq!(fixture.column("session_id", &[command, "linker", "--role", "user"]), "main");
    }
}

#[test]
fn search_puts_words_together_above_words_strewn() {
    let filler = "other words ".repeat(20);
    let fixture = sessions(&[
        ("strewn", &["linker", &filler, "cache", &filler, "linker", &filler]),
        ("together", &["the cache confuses our linker"]),
    ]);
    assert_eq!(fixture.column("session_id", &["search", "linker", "cache"]), "together; strewn");
}

#[test]
fn search_falls_back_on_recall_and_points_to_it() {
    let fixture = sessions(&[("deploy", &["why does the deploy hang"])]);
    let run = fixture.run(&["search", "deploy", "zebrafinch"]).exits(1);
    assert!(run.out.is_empty() && run.err.contains("why does the [deploy] hang"), "{}", run.err);
    assert!(fixture.run(&["search", "why does the deploy hang?"]).exits(0).err.contains("obs recall"));
    assert_eq!(fixture.run(&["search", "deploy", "hang"]).exits(0).err, "");
}

#[test]
fn flags_after_two_dashes_are_text() {
    let fixture = sessions(&[("global", &["npm install -g --no-redact"]), ("local", &["npm install"])]);
    for command in ["search", "recall"] {
        let args = [command, "--role", "user", "--limit", "1", "--", "npm", "install", "-g", "--no-redact"];
        assert_eq!(fixture.column("session_id", &args), "global");
    }
}

#[test]
fn scores_do_not_depend_on_the_order_of_syncs() {
    let fixture = sessions(&[("gone", &["linkers linking caches"])]);
    fixture.note(1, "Linker cache", &[], "an early draft about linking");
    for minute in 0..4 {
        fixture.run(&["index"]).exits(0);
        for id in ["two", "one"] {
            add(&fixture, id, &[prompt(id, minute, &format!("{id} linked {}", "cache ".repeat(minute as usize)))]);
        }
    }
    // More passages than one block of shapes holds.
    add(&fixture, "long", &(0..1100).map(|minute| prompt("long", minute, "a cache")).collect::<Vec<_>>());
    fixture.remove("logs/gone.jsonl");
    fixture.note(1, "Linker cache", &[], "links");
    let answers = || ["recall", "search"].map(|command| fixture.json(&[command, "link", "cache"]));
    let synced = answers();
    assert_eq!(synced[0].as_array().unwrap().len(), 4);
    fixture.run(&["index", "--rebuild"]).exits(0);
    assert_eq!(synced, answers());
}

#[test]
fn a_hit_has_a_short_ref_that_show_takes() {
    let cases = [
        ("57ad28ac-1111-4111-8111-111111111111", "heron", "57ad28ac:2"),
        ("aaaaaaaa-1211-4111-8111-111111111111", "otter", "aaaaaaaa-12:2"),
        ("aaaaaaaa-1311-4111-8111-111111111111", "stoat", "aaaaaaaa-13:2"),
        ("019a1b2c-3d4e-7111-8111-111111111111", "vole", "019a1b2c-3d4e:2"),
        ("ses_4f1c2a9b0ffeAbCdEfGhIjKlMn", "newt", "ses_4f1c2a9b0ffe:2"),
    ];
    let fixture = with_logs();
    for (id, word, _) in cases {
        add(&fixture, id, &[prompt(id, 0, "Count the animals"), prompt(id, 1, &format!("one {word}"))]);
    }
    add_sub_agent(&fixture, cases[0].0, "b7e1f00d42", "look", "one badger");
    for (_, word, short) in cases.into_iter().chain([("", "badger", "57ad28ac/b7e1f00d:2")]) {
        let out = fixture.run(&["recall", word]).exits(0).out;
        assert!(out.starts_with(&format!("{short}  shop, 2026-03-03, ")), "{out}");
        assert!(out.ends_with(&format!("\n  Count the animals\n  one [{word}]\n")), "{out}");
        assert!(fixture.run(&["show", short]).exits(0).out.contains(&format!("one {word}")));
        assert_eq!(fixture.sql(&format!("SELECT short_ref(ref) FROM messages WHERE text = 'one {word}'")), short);
    }
    let others = format!("SELECT short_ref('session:{}'), short_ref('notes/a.md:3'), short_ref(NULL)", cases[0].0);
    assert_eq!(fixture.sql(&others), "57ad28ac|notes/a.md:3|NULL");
    fixture.run(&["show", "57ad28ac/zzz:2"]).exits(1);
}

#[test]
fn a_time_raises_the_records_near_it_and_rules_none_out() {
    let fixture = with_logs();
    for (id, day, wish) in [
        ("jan", "2026-01-27", "the import fails"),
        ("mar", "2026-03-06", "the import fails"),
        ("sun", "2026-06-03", "nothing runs on Sunday"),
    ] {
        add(&fixture, id, &[with(prompt(id, 0, wish), json!({"timestamp": format!("{day}T12:00:00Z")}))]);
    }
    for (memory, expected) in [
        ("the failing import in late January", "jan; mar"),
        ("the failing import in March", "mar; jan"),
        ("the failing import at the end of February", "mar; jan"),
        ("the failing import on a Friday", "mar; jan"),
        ("3月のimport", "mar; jan"),
        ("the outage on Sunday", "sun"),
    ] {
        assert_eq!(recalled(&fixture, memory), expected, "{memory}");
    }
    let said = fixture.run(&["recall", "import in late January"]).exits(0).err;
    assert!(said.contains("read \"in late January\" as 21 to 31 January of any year"), "{said}");
}

#[test]
fn the_words_that_frame_a_japanese_question_match_nothing() {
    let fixture = sessions(&[("font", &["フォントが小さい"]), ("other", &["配備したのはいつでしたっけ"])]);
    assert_eq!(recalled(&fixture, "フォントを変更したのはいつでしたっけ？"), "font");
}

#[derive(Deserialize)]
struct Remembered {
    style: String,
    text: String,
    sessions: Vec<String>,
}

/// Prints the figures of `docs/reference/search.md` with `--nocapture`.
#[test]
#[ignore = "needs OBS_CORPUS"]
fn the_real_month_is_recalled_from_memory() {
    let fixture = Fixture::new();
    let month = crate::fixture::corpus().join("real-month");
    fixture.run(&["source", "add", "transcript", month.to_str().unwrap()]).exits(0);
    let reciprocal_rank = |query: &Remembered| {
        let is_meant = |id: &str| query.sessions.iter().any(|start| id.starts_with(start));
        recalled(&fixture, &query.text).split("; ").position(is_meant).map_or(0.0, |index| 1.0 / (index + 1) as f64)
    };
    let mean = |ranks: &[f64]| ranks.iter().sum::<f64>() / ranks.len() as f64;
    let files = [
        include_str!("../../../benches/compare/ranking/from-memory.toml"),
        include_str!("../../../benches/compare/ranking/with-a-time.toml"),
    ];
    let halves: std::collections::BTreeMap<String, Vec<Remembered>> = toml::from_str(&files.concat()).unwrap();
    for (half, queries) in halves {
        let mut all = Vec::new();
        for style in queries.chunk_by(|a, b| a.style == b.style) {
            let ranks: Vec<f64> = style.iter().map(reciprocal_rank).collect();
            println!("{half}, {}: MRR@10 {:.2}", style[0].style, mean(&ranks));
            all.extend(ranks);
        }
        println!("{half}: MRR@10 {:.2}", mean(&all));
        assert!(mean(&all) >= 0.7, "{half}");
    }
}
