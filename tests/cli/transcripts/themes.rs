//! The report `friction`, and its section in the weekly review.

use super::friction::Script;
use super::*;

/// A session for each remark, an hour apart. `say` adds it after a first turn.
fn sessions(fixture: &Fixture, name: &str, hour: u32, remarks: &[&str], say: fn(Script, &str) -> Script) {
    for (at, remark) in (hour..).zip(remarks) {
        let script = Script::new(&format!("{name}{at}"), 60 * at).asks(&format!("task {at}")).answers("Done.");
        say(script, remark).save(fixture);
    }
}

fn themes(fixture: &Fixture, columns: &str) -> String {
    fixture.sql(&format!("SELECT {columns} FROM themes() ORDER BY number"))
}

const FORCE: [&str; 3] = ["never force-push", "I told you not to force push to main", "no force pushing, please"];

fn with_refusals() -> Fixture {
    let fixture = with_logs();
    sessions(&fixture, "push", 0, &FORCE, |script, reason| {
        script.loads("deploy").refused("git push -f origin", reason)
    });
    fixture
}

#[test]
fn friction_in_other_words_is_one_theme_with_its_skill_and_refs() {
    let row = &with_refusals().json(&["query", "friction"]);
    assert_eq!(row.as_array().unwrap().len(), 1);
    assert_eq!(
        ["theme", "kind", "times", "skill", "tool", "refs"].map(|column| &row[0][column]),
        [
            &json!("git push: no force pushing, please"),
            &json!("rejection"),
            &json!(3),
            &json!("deploy"),
            &json!("Bash"),
            &json!("push2:6 push1:6 push0:6")
        ]
    );
}

#[test]
fn a_command_that_is_refused_for_different_reasons_is_a_theme() {
    let fixture = with_logs();
    sessions(&fixture, "add", 0, &["wait", "yes but later"], |script, reason| {
        script.refused("cd x && git add -A", reason)
    });
    sessions(&fixture, "rm", 2, &["keep the logs"], |script, reason| script.refused("git rm log", reason));
    assert_eq!(themes(&fixture, "call, sessions"), "git add|2");
}

#[test]
fn to_check_a_thing_is_to_review_it_but_to_check_out_or_whether_is_not() {
    let fixture = with_logs();
    let prompts = [
        "review the branch",
        "can you check the branch?",
        "please look at my branch",
        "check out her branch",
        "use the review skill",
        "check if we use tabs",
        "check that we use locks",
    ];
    sessions(&fixture, "a", 0, &prompts, Script::asks);
    assert_eq!(themes(&fixture, "refs"), r#"["logs/a2.jsonl:3","logs/a1.jsonl:3","logs/a0.jsonl:3"]"#);
}

#[test]
fn instructions_recur_and_assent_questions_and_nouns_do_not() {
    let fixture = with_logs();
    let prompts = [
        "Rename the flag. Remember to run the linter first.",
        "ok, can you run the linter?",
        "Drop the old endpoint, then run the linter on everything",
        "yes, continue",
        "Yes please, go ahead",
        "what is the release branch for?",
        "/review now",
        "提交之前先运行测试。",
    ];
    sessions(&fixture, "a", 0, &prompts, Script::asks);
    sessions(&fixture, "b", 10, &[&prompts[3..], &prompts[3..]].concat(), Script::asks);
    let nouns = ["the release branch is red", "my release branch vanished", "their release branch lags"];
    sessions(&fixture, "n", 40, &nouns, Script::asks);
    sessions(&fixture, "c", 30, &["sort the imports"], |script, text| script.asks(text).asks(text).asks(text));
    // Of two themes that are equally strong, the one that was seen last comes first.
    assert_eq!(
        themes(&fixture, "kind, sessions, words"),
        "instruction|3|提交之前先运行测试。; instruction|3|ok, can you run the linter?"
    );
    let few = fixture.run(&["friction", "-p", "prompts=2"]).exits(0);
    assert!(few.err.contains("only the latest prompts") && !few.out.contains("linter"), "{}", few.err);
}

#[test]
fn an_observation_covers_a_theme_by_citing_or_restating_it() {
    let weekly = |fixture: &Fixture| fixture.run(&["weekly", "--week", "2026-W10"]).exits(0).out;
    let fixture = with_refusals();
    fixture.note(1, "Release notes start at the wrong tag", &[], "They repeat what the last push announced.");
    assert!(weekly(&fixture).contains("git push: no force pushing"), "{}", weekly(&fixture));
    assert!(!fixture.run(&["weekly", "--week", "2026-W11"]).exits(0).out.contains("force"));

    let restating = fixture.note(2, "The agent force-pushes", &[], "It ran git push with force on main.");
    assert_eq!(fixture.column("observation", &["friction"]), "0002");
    fixture.remove(restating);

    let long: String = (0..200).map(|number| format!("word{number} ")).collect();
    let new = ["new", "observation", "--from", "push0:6", "--title", "History was rewritten", "--target", "README.md"];
    fixture.run(&[&new[..], &["--body", &long]].concat()).exits(0);
    assert_eq!(fixture.column("observation", &["friction"]), "0002");
    assert!(!weekly(&fixture).contains("force"));
}

#[test]
fn a_secret_is_masked_before_its_sentence_is_cut() {
    let fixture = with_logs();
    sessions(&fixture, "a", 0, &["log in with password=\"hunter2! Xy7kq9zz\""; 3], Script::asks);
    let out = fixture.run(&["friction", "--redact"]).exits(0).out;
    assert!(out.contains("masked-secret") && !out.contains("hunter2") && !out.contains("Xy7kq9zz"), "{out}");
}
