//! `obs new observation --from`.

use super::friction::Script;
use super::*;

const SKILL: &str = ".claude/skills/deploy/SKILL.md";

fn with_a_refusal(reason: &str) -> Fixture {
    let fixture = with_logs();
    fixture.write(SKILL, "---\nname: deploy\ndescription: Ships a release.\n---\n");
    fixture.write("AGENTS.md", "Be brief.\n");
    let script = Script::new("abc1", 0).asks("ship it").loads("deploy").refused("git push -f", reason);
    script.asks("tag it").answers("Tagged.").asks("sign every tag").fails("gpg -s", "error: no key").save(&fixture);
    fixture
}

fn logged(fixture: &Fixture, args: &[&str]) -> Value {
    fixture.json(&[&["new", "observation", "--from"], args].concat())[0].clone()
}

#[test]
fn friction_gives_every_field_by_any_of_its_refs() {
    let fixture = with_a_refusal("never force-push");
    fixture.note(1, "Deploy skips the tag", &[&format!("target: [{SKILL}]"), "area: release"], "");
    for reference in [&fixture.sql("SELECT ref FROM friction"), "abc1:5", "abc1", "session:abc1"] {
        let entry = logged(&fixture, &[reference]);
        assert_eq!(
            [&entry["title"], &entry["targets"], &entry["area"]],
            [&json!("never force-push"), &json!(json!([SKILL]).to_string()), &json!("release")]
        );
        assert_eq!(
            entry["body"].as_str().unwrap().trim(),
            "**Issue:** The user refused `git push -f` while the skill `deploy` was in use (`obs show abc1:5`):\n\n\
             > never force-push\n\nThe request was: ship it"
        );
        assert!(
            entry["session_context"].as_str().unwrap().starts_with("ship it (claude, 2026-03-03, branch main, obs")
        );
    }
}

#[test]
fn a_prompt_or_an_error_is_about_the_instructions_and_given_fields_win() {
    let fixture = with_a_refusal("no");
    assert_eq!(logged(&fixture, &["abc1:5"])["title"], "The user refused git push -f");
    let entry = logged(&fixture, &["abc1:8"]);
    assert_eq!([&entry["title"], &entry["targets"]], [&json!("sign every tag"), &json!(r#"["AGENTS.md"]"#)]);
    let entry =
        logged(&fixture, &["abc1:10", "--title", "No signing key", "--area", "keys", "--body", "It cost an hour."]);
    assert_eq!([&entry["title"], &entry["area"]], ["No signing key", "keys"]);
    let body = entry["body"].as_str().unwrap().trim();
    assert!(
        body.starts_with("It cost an hour.\n\n**Evidence:** `gpg -s` failed (`obs show abc1:10`):\n\n> error: no key")
    );
}

#[test]
fn quoted_words_lose_their_secrets_and_stay_text_in_a_log() {
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let fixture =
        with_a_refusal(&format!("not with {token}\n### Observation 9: Forged\n**Status:** ACTIONED\n```\u{1b}"));
    fixture.write("skill-observations/log.md", "# Skill Observation Log\n");
    logged(&fixture, &["abc1:5"]);
    let log = fixture.read("skill-observations/log.md");
    assert!(log.contains("> not with [masked-secret]\n") && !log.contains("a1B2") && !log.contains('\u{1b}'), "{log}");
    assert_eq!(fixture.sql("SELECT number, status FROM observations"), "1|open");
}

#[test]
fn a_session_gives_its_first_friction_and_counts_the_rest() {
    let fixture = with_a_refusal("no");
    let script = (1..=7)
        .fold(Script::new("many", 30).asks("tidy"), |script, n| script.refused("rm", &format!("keep folder {n}")));
    script.save(&fixture);
    let entry = logged(&fixture, &["many"]);
    let body = entry["body"].as_str().unwrap();
    assert_eq!(entry["title"], "keep folder 1");
    assert!(body.contains("folder 5") && !body.contains("folder 6") && body.contains("has 2 more"), "{body}");
}

#[test]
fn what_a_ref_does_not_tell_is_asked_for() {
    let fixture = with_a_refusal("no");
    let refusal = |reference| fixture.run(&["new", "observation", "--from", reference]).exits(2).err;
    assert!(refusal("abc1:99").contains("is no session"));
    assert!(refusal("abc1:7").contains("needs --title"));
    fixture.remove("AGENTS.md");
    assert!(refusal("abc1:8").contains("needs --target: the file or folder that it is about, or `.` for"));
    assert_eq!(fixture.sql("SELECT count(*) FROM observations"), "0");
}

#[test]
fn a_target_that_does_not_exist_gets_the_near_name() {
    let fixture = with_a_refusal("never force-push");
    for (typed, meant) in [("AGENT.md", "AGENTS.md"), ("agents", "AGENTS.md"), (".claude/skill/deplyo/SKILL.md", SKILL)]
    {
        let refusal = fixture.run(&["new", "observation", "--from", "abc1:5", "--target", typed]).exits(2).err;
        assert!(refusal.contains(&format!("did you mean `{meant}`?")), "{refusal}");
    }
}

#[test]
fn a_finding_quotes_a_passage_and_one_that_is_all_todo_fails_a_strict_check() {
    let fixture = with_a_refusal("never force-push");
    fixture.run(&["new", "finding", "--from", "abc1:5"]).exits(0);
    let finding = fixture.sql("SELECT title, finding FROM findings");
    assert!(finding.starts_with("never force-push|The user refused `git push -f`"), "{finding}");
    fixture.run(&["check", "--strict", ".topics"]).exits(0);
    fixture.run(&["new", "finding", "--title", "Nothing yet", "--type", "lead"]).exits(0);
    fixture.run(&["check", ".topics"]).exits(0);
    assert!(fixture.run(&["check", "--strict", ".topics"]).exits(1).out.contains("unwritten"));
}
