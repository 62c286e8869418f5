//! `obs secrets`.

use serde_json::json;

use super::{call, prompt, says, text, with_logs};
use crate::fixture::rows;

const BODY: &str = "q7Lm2Xv9Rt4Kp8Zw1Nc6Hd3Bf5Gj0Ys7Ua2E";

#[test]
fn each_secret_has_one_row_however_it_was_written() {
    let fixture = with_logs();
    let login = json!({"command": "mysql -u root -p\"Tr0ub4dor\" shop"});
    fixture.write("logs/s1.jsonl", text(&[prompt("s1", 1, &format!("use ghp_{BODY}")), call("s1", 2, "Bash", login)]));
    let later = [
        prompt("s2", 3, &format!("GH_TOKEN=ghp_{BODY}")),
        says("s2", 4, "I tried Tr0ub4dor as well."),
        says("s2", 5, &format!("It starts with ghp_{}…", &BODY[..9])),
    ];
    fixture.write("logs/s2.jsonl", text(&later));
    let expected = json!([
        {"kind": "GitHub token", "hint": "GH_TOKEN (ghp_…Ua2E)", "sessions": 2,
         "first_seen": "2026-03-03 12:01:00", "last_seen": "2026-03-03 12:05:00", "ref": "logs/s1.jsonl:1"},
        {"kind": "password", "hint": "mysql (9 characters)", "sessions": 2,
         "first_seen": "2026-03-03 12:02:00", "last_seen": "2026-03-03 12:04:00", "ref": "logs/s1.jsonl:2"},
    ]);
    assert_eq!(fixture.json(&["secrets"]), expected);
    assert_eq!(fixture.json(&["secrets", "--no-redact"]), expected);
    assert!(fixture.run(&["secrets"]).exits(0).out.contains("  s1:2"));
}

#[test]
fn other_kinds_of_record_count() {
    let fixture = with_logs();
    assert_eq!(rows(&fixture.json(&["secrets"])), "");
    fixture.note(1, "The deploy fails", &[], "It ran with DB_PASSWORD=swordfish set.");
    fixture.pattern("commands", &json!({"command": format!("npm publish --token npm_{BODY}")}).to_string());
    let listed = fixture.json(&["secrets"]);
    let mut hints: Vec<_> = listed.as_array().unwrap().iter().map(|row| row["hint"].as_str().unwrap()).collect();
    hints.sort_unstable();
    assert_eq!(hints, ["--token (npm_…Ua2E)", "DB_PASSWORD (9 characters)"]);
}
