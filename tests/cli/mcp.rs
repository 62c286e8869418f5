//! `obs mcp` spoken to in JSON-RPC, and the completions and man pages.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::fixture::{Fixture, LOG};

const ENDLESS: &str = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";

struct Client {
    server: Child,
    replies: BufReader<ChildStdout>,
    requests: u64,
}

impl Client {
    fn start(fixture: &Fixture, flags: &[&str]) -> Self {
        let mut command = fixture.command(&[&["mcp"], flags].concat());
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut client = Self { replies: BufReader::new(server.stdout.take().unwrap()), server, requests: 0 };
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        assert_eq!(client.request("initialize", hello)["result"]["serverInfo"]["name"], "obs");
        client.send(json!({"method": "notifications/initialized"}));
        client
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.requests += 1;
        self.send(json!({"id": self.requests, "method": method, "params": params}));
        let mut replies =
            (&mut self.replies).lines().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        replies.find(|reply| reply["id"] == self.requests).expect("the server ended")
    }

    fn tools(&mut self) -> String {
        let reply = self.request("tools/list", json!({}));
        let names = reply["result"]["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap());
        names.collect::<Vec<_>>().join(" ")
    }

    /// The blocks of a tool's result, joined by a line of `--`.
    fn call(&mut self, tool: &str, arguments: Value) -> Result<String, String> {
        let reply = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        let blocks = reply["result"]["content"].as_array().ok_or_else(|| reply["error"]["message"].to_string())?;
        let text =
            blocks.iter().map(|block| block["text"].as_str().unwrap().trim_end()).collect::<Vec<_>>().join("\n--\n");
        if reply["result"]["isError"] == true { Err(text) } else { Ok(text) }
    }

    fn sql(&mut self, sql: &str) -> Result<String, String> {
        self.call("query", json!({"sql": sql}))
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        let status = self.server.wait().unwrap();
        assert!(status.success() || std::thread::panicking(), "the server ended with {status}");
    }
}

#[track_caller]
fn assert_says(text: &str, expected: &str) {
    assert!(text.contains(expected), "expected {expected:?} in:\n{text:.2000}");
}

fn with_a_note() -> Fixture {
    let fixture = Fixture::new();
    fixture.note(1, "The gate skips drafts", &[], "A walrus was seen.");
    fixture
}

#[test]
fn each_reading_tool_answers() {
    let fixture = with_a_note();
    let mut client = Client::start(&fixture, &[]);
    for (tool, arguments, expected) in [
        ("search", json!({"text": "walrus"}), "0001-note.md"),
        ("search", json!({"text": "walrus", "kind": "observation", "status": "open"}), "The gate skips drafts"),
        ("search", json!({"text": "walrvs"}), "walrus"),
        ("search", json!({"text": "walrus zebrafinch"}), "0001-note.md"),
        ("recall", json!({"query": "who's seen a walrus?", "kind": "observation"}), "0001-note.md"),
        ("show", json!({"ref": "1"}), "A walrus was seen."),
        ("show", json!({"ref": 1}), "A walrus was seen."),
        ("schema", json!({}), "tool_calls"),
        ("schema", json!({"table": "observations"}), "parked_until"),
        ("report", json!({}), "backlog"),
        ("report", json!({"name": "unused-skills"}), "no session is known"),
        ("report", json!({"name": "weekly", "week": "2026-W10", "section": "opened"}), "The gate skips drafts"),
        (
            "query",
            json!({"sql": "-- why\nSELECT :a AS a, :b + 1 AS b", "params": {"a": "--list", "b": 2}}),
            r#"{"a":"--list","b":3}"#,
        ),
        ("query", json!({"sql": "SELECT 1 WHERE 0"}), "No rows."),
    ] {
        assert_says(&client.call(tool, arguments).unwrap(), expected);
    }
}

#[test]
fn errors_say_what_to_correct() {
    let fixture = with_a_note();
    let mut client = Client::start(&fixture, &[]);
    for (tool, arguments, expected) in [
        ("query", json!({"sql": "SELECT titel FROM observations"}), "`title`"),
        ("query", json!({"sql": "DELETE FROM observations"}), "read"),
        ("query", json!({"statement": "SELECT 1"}), "`sql`"),
        ("query", json!({"sql": "SELECT :a", "params": {"a": [1]}}), "text or a number"),
        ("report", json!({"name": "wekly"}), "`weekly`"),
        ("report", json!({"name": "--save=x"}), "leave `name` out"),
        ("search", json!({"text": "walrus", "limit": "many"}), "limit"),
        ("search", json!({"text": "walrus", "kind": "note"}), "observation, pattern"),
        ("schema", json!({"table": "observation"}), "observations"),
        ("show", json!({"ref": "99"}), "`search`"),
        ("grep", json!({}), "search, query"),
    ] {
        assert_says(&client.call(tool, arguments).unwrap_err(), expected);
    }
}

#[test]
fn parameters_keep_their_json_types() {
    let fixture = with_a_note();
    let mut client = Client::start(&fixture, &[]);
    let sql = "SELECT typeof(:a) AS a, typeof(:b) AS b, :c AS c, :d AS d, x'00ff' AS e";
    let answer = client.call("query", json!({"sql": sql, "params": {"a": "12", "b": 12, "c": 2.0, "d": true}}));
    assert_eq!(answer.unwrap(), r#"{"a":"text","b":"integer","c":2.0,"d":1,"e":"00ff"}"#);
}

#[test]
fn advice_names_arguments_and_no_flags() {
    let fixture = with_a_note();
    let mut client = Client::start(&fixture, &["--allow-write"]);
    let command_line = regex::Regex::new("--[a-z]|-p |`obs ").unwrap();
    for (tool, arguments, expected) in [
        ("query", json!({"sql": "SELECT :a"}), "`params`"),
        ("query", json!({"sql": "SELECT titel FROM observations"}), "`schema`"),
        ("query", json!({"sql": "DELETE FROM observations"}), "`set_status`"),
        ("query", json!({"sql": ""}), "`report`"),
        ("report", json!({"name": "wekly"}), "no `name`"),
        ("report", json!({"name": "weekly", "week": "10"}), "`week` takes"),
        ("search", json!({"text": "walrus", "since": "soon"}), "`since` takes"),
        ("search", json!({"text": "walrus", "path": "["}), "bad `path`"),
        ("search", json!({"text": "walrus", "status": "opem"}), r#"status: "open""#),
        ("schema", json!({"table": "observation"}), "`schema`"),
        ("report", json!({"name": "decisions"}), "no decision is recorded"),
        ("report", json!({"name": "sessions"}), "no session is known"),
        ("search", json!({"text": "narwhal"}), "looked at 1 observation"),
        ("set_status", json!({"refs": ["1"], "status": "parked"}), "with `parked_until`"),
    ] {
        let (Ok(said) | Err(said)) = client.call(tool, arguments);
        assert_says(&said, expected);
        assert!(!command_line.is_match(&said), "{said}");
    }
}

#[test]
fn malformed_json_gets_a_parse_error() {
    let fixture = with_a_note();
    let mut client = Client::start(&fixture, &[]);
    writeln!(client.server.stdin.as_mut().unwrap(), "\n{{\"id\": 7, ").unwrap();
    let reply: Value = serde_json::from_str(&(&mut client.replies).lines().next().unwrap().unwrap()).unwrap();
    assert_eq!((&reply["error"]["code"], reply.get("id")), (&json!(-32700), None));
    assert_eq!(client.sql("SELECT 1 AS n").unwrap(), r#"{"n":1}"#);
}

#[test]
fn answers_follow_the_files_and_outlive_the_cache() {
    let fixture = with_a_note();
    let mut client = Client::start(&fixture, &[]);
    let count = "SELECT count(*) AS n FROM observations";
    assert_eq!(client.sql(count).unwrap(), r#"{"n":1}"#);
    fixture.note(2, "A second friction", &[], "A badger.");
    assert_eq!(client.sql(count).unwrap(), r#"{"n":2}"#);
    std::fs::remove_dir_all(fixture.home.join(".cache")).unwrap();
    fixture.note(3, "A third friction", &[], "A heron.");
    assert_says(&client.call("search", json!({"text": "heron"})).unwrap(), "0003-note.md");
}

#[test]
fn long_answers_are_cut_and_say_so() {
    let fixture = with_a_note();
    fixture.note(2, "A very long note", &[], &"A walrus again.\n".repeat(5_000));
    let mut client = Client::start(&fixture, &[]);
    let endless = client.sql(&format!("{ENDLESS} SELECT i FROM n")).unwrap();
    assert_says(&endless, "}\n--\n[Cut");
    let shown = client.call("show", json!({"ref": "2"})).unwrap();
    assert_says(&shown, "[Cut");
    assert!(endless.len().max(shown.len()) < 31_000);
    assert_says(&client.call("search", json!({"text": "walrus", "limit": 1})).unwrap(), "`limit`");
}

#[test]
fn a_runaway_query_is_stopped_and_the_server_lives_on() {
    let fixture = with_a_note();
    let mut client = Client::start(&fixture, &["--timeout", "2"]);
    assert_says(&client.sql(&format!("{ENDLESS} SELECT count(*) FROM n")).unwrap_err(), "stopped");
    assert_says(&client.call("show", json!({"ref": "1"})).unwrap(), "walrus");
}

#[test]
#[cfg(target_os = "linux")]
fn cancelling_a_query_kills_its_child() {
    let fixture = with_a_note();
    let mut client = Client::start(&fixture, &["--timeout", "600"]);
    let children = format!("/proc/{0}/task/{0}/children", client.server.id());
    let has_child = || !std::fs::read_to_string(&children).unwrap().is_empty();
    let arguments = json!({"sql": format!("{ENDLESS} SELECT count(*) FROM n")});
    client.send(json!({"id": "slow", "method": "tools/call", "params": {"name": "query", "arguments": arguments}}));
    // Each ping shows that the server still answers meanwhile.
    assert!((0..100_000).any(|_| client.request("ping", json!({})).get("result").is_some() && has_child()));
    client.send(json!({"method": "notifications/cancelled", "params": {"requestId": "slow"}}));
    assert!((0..100_000).any(|_| client.request("ping", json!({})).get("result").is_some() && !has_child()));
}

#[test]
fn writing_needs_the_flag() {
    let fixture = with_a_note();
    let before = fixture.read(format!("{LOG}/0001-note.md"));
    let mut client = Client::start(&fixture, &[]);
    assert_eq!(client.tools(), "recall search query report show schema blame friction replay_rules");
    assert_says(&client.call("set_status", json!({"refs": ["1"], "status": "actioned"})).unwrap_err(), "--allow-write");
    assert_eq!(fixture.read(format!("{LOG}/0001-note.md")), before);
}

#[test]
fn an_observation_is_started_from_a_session() {
    let fixture = Fixture::new();
    fixture.copy(&std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/workspace"), "");
    let mut client = Client::start(&fixture, &["--allow-write"]);
    assert_says(&client.call("new_observation", json!({"area": "docs"})).unwrap_err(), "needs `title`");
    let from = |anyway: bool| json!({"from": "5f2dd97f:20", "anyway": anyway});
    assert_says(&client.call("new_observation", from(false)).unwrap(), "Never edit an applied");
    let entries = fixture.sql("SELECT count(*) FROM observations");
    assert_says(&client.call("new_observation", from(false)).unwrap_err(), "0018 (open) Never edit an applied");
    assert_eq!(fixture.sql("SELECT count(*) FROM observations"), entries);
    assert_says(&client.call("new_observation", from(true)).unwrap(), "0019");
    assert_says(
        &client.call("blame", json!({"file": "migrations/0007_add_berths.sql"})).unwrap(),
        "Add a berth column",
    );
}

#[test]
fn a_periods_friction_comes_with_its_context_and_fits_in_15_kb() {
    use crate::transcripts::friction::Script;
    let fixture = crate::transcripts::with_logs();
    let mut client = Client::start(&fixture, &[]);
    let mut week = |sessions: std::ops::Range<u32>| {
        for n in sessions {
            let script = Script::new(&format!("s{n}"), 10 * n)
                .asks("ship")
                .answers("I tagged it.")
                .asks("you forgot to sign the tag");
            script.refused("git push", &"not yet, and here is why. ".repeat(40)).save(&fixture);
        }
        client.call("friction", json!({"week": "2026-W10"})).unwrap()
    };
    let few = week(0..2);
    for part in
        ["complaint, unlogged, 2 session(s)", "s1:5 rejection: git push => not yet", "s1:3: I tagged it. => you forgot"]
    {
        assert_says(&few, part);
    }
    let busy = week(2..60);
    assert!(busy.len() < 15_000 && busy.matches(" => ").count() > 120 && !busy.contains("[Cut"), "{busy}");
    let too_many = week(60..120);
    assert!(too_many.len() < 15_000 && too_many.contains("of 240 events"), "{too_many}");
}

#[test]
fn an_observation_is_written_and_closed() {
    let fixture = with_a_note();
    let mut client = Client::start(&fixture, &["--allow-write"]);
    assert_eq!(
        client.tools(),
        "recall search query report show schema blame friction replay_rules new_observation set_status"
    );
    let new = |title| json!({"title": title, "target": ["README.md"], "area": "docs", "body": "Seen twice."});
    assert_says(&client.call("new_observation", new("Short")).unwrap_err(), "title");
    assert_says(&client.call("new_observation", new("Setup: step #2 is missing")).unwrap(), "0002-");
    assert_says(&client.call("set_status", json!({"refs": ["2"], "status": "declined"})).unwrap_err(), "resolution");
    client.call("set_status", json!({"refs": ["2"], "status": "declined", "resolution": "Rare"})).unwrap();
    assert_eq!(
        fixture.sql("SELECT title, status, resolution FROM observations WHERE number = 2"),
        "Setup: step #2 is missing|declined|Rare"
    );
    fixture.run(&["check", "--strict"]).exits(0);
}

#[test]
fn a_client_that_says_nothing_is_no_error() {
    assert_eq!(Fixture::new().run(&["mcp"]).exits(0).out, "");
}

#[test]
fn completions_offer_the_names_of_reports() {
    let fixture = Fixture::new();
    fixture.write(".obs/reports/my-own.sql", "SELECT 1");
    fixture.write(".obs/reports/$(not a name).sql", "SELECT 1");
    for shell in ["bash", "zsh", "fish"] {
        let script = fixture.run(&["completions", shell]).exits(0).out;
        assert!(
            script.contains("skill-health") && script.contains("my-own") && !script.contains("not a name"),
            "{shell}"
        );
    }
    assert_says(&fixture.run(&["completions", "fish"]).out, "-a \"weekly\" -d 'Hours and cost, ");
    fixture.run(&["completions"]).exits(2);
}

#[test]
fn each_command_has_a_man_page() {
    let fixture = Fixture::new();
    fixture.run(&["completions", "--man", "man"]).exits(0);
    assert_says(&fixture.read("man/obs.1"), "obs\\-search");
    assert_says(&fixture.read("man/obs-weekly.1"), "\\-\\-week");
    assert_says(&fixture.read("man/obs-new-observation.1"), "title");
}

#[test]
fn a_long_session_comes_as_its_outline_and_a_long_turn_keeps_its_outcome() {
    use crate::transcripts::{call, prompt, says, text, with_logs};

    let fixture = with_logs();
    let mut lines =
        vec![prompt("abc", 0, "first wish"), says("abc", 1, "DB_PASSWORD=swordfish"), prompt("abc", 2, "more")];
    lines.extend(
        (3..100)
            .map(|minute| call("abc", minute, "Bash", json!({"command": format!("{}\n", "x".repeat(99)).repeat(9)}))),
    );
    lines.push(says("abc", 100, "the fix"));
    fixture.write("logs/abc.jsonl", text(&lines));
    let mut client = Client::start(&fixture, &[]);
    let outline = client.call("show", json!({"ref": "abc"})).unwrap();
    assert!(outline.contains("the fix") && outline.contains("`turns`") && !outline.contains("xxx"), "{outline}");
    let first = client.call("show", json!({"ref": "abc", "turns": 1})).unwrap();
    assert!(
        first.contains("1 secret was masked") && !first.contains("swordfish") && !first.contains("the fix"),
        "{first}"
    );
    let last = client.call("show", json!({"ref": "abc", "turns": "last"})).unwrap();
    assert!(last.contains("the fix") && last.contains("left out") && !last.contains("[Cut"), "{last}");
    assert_says(&client.call("show", json!({"ref": "abc", "turns": "3"})).unwrap_err(), "turns 1 to 2");
    fixture.append("logs/abc.jsonl", text(&[prompt("abc", 101, &"a log\n".repeat(9000)), says("abc", 102, "the end")]));
    let pasted = client.call("show", json!({"ref": "abc", "turns": 3})).unwrap();
    assert!(pasted.contains("the end") && pasted.contains("bytes left out") && pasted.len() < 31_000);
    let unmasked = Client::start(&fixture, &["--no-redact"]).call("show", json!({"ref": "abc", "outline": true}));
    assert_says(&unmasked.unwrap(), "swordfish");
}

#[test]
fn a_search_can_be_narrowed_to_an_agent() {
    use crate::transcripts::{prompt, text, with_logs};

    let fixture = with_logs();
    fixture.write("logs/a.jsonl", text(&[prompt("aaaa", 0, "mend the tram")]));
    let mut client = Client::start(&fixture, &[]);
    let mut recall = |agent| client.call("recall", json!({"text": "tram", "agent": agent})).unwrap();
    assert_says(&recall("claude"), r#"{"ref":"aaaa:1","kind":"transcript","project""#);
    assert_says(&recall("codex"), "No hits");
}

#[test]
fn a_draft_of_rules_is_replayed_with_a_bounded_sample() {
    let fixture = Fixture::new();
    fixture.copy(&std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/workspace"), "");
    let mut client = Client::start(&fixture, &[]);
    let draft = "[migrate]\nsays = 'No.'\nrun = ['make migrate|import']\n[typo]\nsays = 'No.'\nrun = ['mkae']";
    let answer = client.call("replay_rules", json!({"draft": draft, "sample": 2})).unwrap();
    let rows: Vec<Value> = answer.lines().map_while(|line| serde_json::from_str(line).ok()).collect();
    assert_eq!((&rows[0]["rule"], &rows[0]["broken"]), (&json!("migrate"), &json!(5)), "{answer}");
    assert_says(&answer, "its pattern is wrong");
    let sessions: Vec<&str> = rows.iter().filter_map(|row| row["ref"].as_str()?.split(':').next()).collect();
    assert_eq!(sessions, ["3fd42359", "5f2dd97f"]);
    for (draft, mistake) in [("[a]\nsays = 'No.'\nrnu = ['x']", "draft:3"), ("", "has no rule")] {
        assert_says(&client.call("replay_rules", json!({"draft": draft})).unwrap_err(), mistake);
    }
    fixture.write(".obs/reports/rules.sql", format!("{ENDLESS} SELECT count(*), :sample FROM n"));
    let mut hurried = Client::start(&fixture, &["--timeout", "1"]);
    assert_says(&hurried.call("replay_rules", json!({"draft": draft})).unwrap_err(), "timed out");
}

#[test]
fn answers_spend_few_tokens() {
    use crate::transcripts::{call, prompt, text, with_logs};

    let fixture = with_logs();
    let lines = [prompt("aaaa", 0, "mend the tram"), call("aaaa", 1, "Bash", json!({"command": "ls depot"}))];
    fixture.write("logs/a.jsonl", text(&lines));
    fixture.write("logs/b.jsonl", text(&[prompt("bbbb", 2, "paint the streetcar")]));
    fixture.write("notes.txt", "first line\nsecond line\n");
    let mut client = Client::start(&fixture, &[]);
    let hits = client.call("recall", json!({"text": "streetcar", "wordings": ["tram", "mend"]})).unwrap();
    let refs: Vec<Value> = hits.lines().map(|hit| serde_json::from_str::<Value>(hit).unwrap()["ref"].clone()).collect();
    assert_eq!(refs, ["aaaa:1", "bbbb:1"]);
    assert!(!hits.contains("logs/"), "{hits}");
    let prose = client.call("show", json!({"ref": "aaaa", "no_tools": true})).unwrap();
    assert!(prose.contains("mend the tram") && !prose.contains("depot") && !prose.contains("--resume"), "{prose}");
    assert_says(&client.call("show", json!({"ref": "aaaa", "brief": true})).unwrap(), "- Turn 1: mend the tram");
    assert_says(&client.call("blame", json!({"file": "notes.txt"})).unwrap(), "no session known\n  lines 1-2\n");
    assert!(client.call("schema", json!({})).unwrap().len() < 10_000);
    let nothing = client.call("search", json!({"text": "zebrafinch"})).unwrap();
    assert!(nothing.contains("looked at 2 sessions") && !nothing.contains("`obs "), "{nothing}");
}
