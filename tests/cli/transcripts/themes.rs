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
            &json!("git push: never force-push"),
            &json!("rejection"),
            &json!(3),
            &json!("deploy"),
            &json!("Bash"),
            &json!("push2:6 push1:6 push0:6")
        ]
    );
}

#[test]
fn a_command_that_is_refused_for_different_reasons_is_no_theme_but_one_that_loops_is() {
    let fixture = with_logs();
    sessions(&fixture, "add", 0, &["wait", "yes but later", "Bo is away"], |script, reason| {
        script.refused("cd x && git add -A", reason)
    });
    sessions(&fixture, "loop", 5, &["error: no linker", "error: no linker", "error: disk full"], |script, error| {
        (0..3).fold(script, |script, _| script.fails("make all", error))
    });
    assert_eq!(themes(&fixture, "call, words, sessions, nature"), "make all|error: no linker|2|complaint");
}

#[test]
fn members_ask_for_the_same_thing() {
    let same = [
        ["can we add a test?", "write a few integration tests", "ok, please add tests covering this"],
        ["Never edit an applied migration.", "stop modifying old migrations", "why did you change the migration?"],
        ["the linter is failing", "fix lint", "lint is still red"],
        ["use pnpm, not npm", "don't use npm here", "never use `npm`"],
        ["you forgot the changelog", "you missed the changelog again", "no, the changelog is missing"],
        [
            "wrong, the index cannot be rebuilt",
            "you missed that an index isn't rebuilt",
            "no, the index must be rebuilt",
        ],
        ["commit this", "ok, commit our changes", "can you commit?"],
        ["update the README", "can you also update the readme?", "don't forget to update README.md"],
        ["never print API_TOKEN=Zx81kQw0Lm3nB7vC in logs", "never print tokens", "do not print the token"],
        ["convert the config to toml", "please convert that config into TOML", "can you convert our config to toml?"],
        ["rotate the key", "rotate the key ghp_Zx81kQw0Lm3nB7vC5dF9gH2jK4pR6sT8uY1a", "[Image #1] rotate the key"],
    ];
    let different = [
        ["use the large model", "the model can use tools", "rename the model"],
        ["squash the migrations", "never squash migrations", "he wrote \"please squash the migrations\" there"],
        ["you said: delete the cache", "you suggested, delete the cache", "delete the cache"],
        ["drop duplicate rows", "why are there duplicate ids?", "hide duplicate mails"],
        ["fix the error", "fix these errors", "fix the type error"],
        ["merge main into this branch", "merge this branch into main", "merge it into main"],
        ["convert yaml to toml", "convert toml to yaml", "convert yaml to toml"],
        ["convert the file to toml", "convert the file to yaml", "convert the file to json"],
        ["please turn logging on", "please turn logging off", "can you turn on logging?"],
        [
            "staging mirrors production data",
            "staging does not mirror production data",
            "staging mirrors production data",
        ],
        ["push it", "push", "maybe push it to 100"],
    ];
    for (cases, expected) in [(&same[..], "3"), (&different[..], "")] {
        for prompts in cases {
            let fixture = with_logs();
            sessions(&fixture, "a", 0, prompts, Script::asks);
            assert_eq!(themes(&fixture, "sessions"), expected, "{prompts:?}");
        }
    }
}

#[test]
fn a_routine_is_told_from_a_complaint_and_its_words_are_its_sentence() {
    let fixture = with_logs();
    sessions(&fixture, "a", 0, &["Looks fine. Commit and open a PR."; 4], Script::asks);
    sessions(&fixture, "b", 5, &["Hm. Always sign the tag."; 3], Script::asks);
    assert_eq!(themes(&fixture, "nature, words"), "routine|Commit and open a PR.; complaint|Always sign the tag.");
}

#[test]
fn a_long_sentence_is_cut_to_the_clause_that_states_the_theme_unless_that_needs_the_rest() {
    let conditional = "Whenever the schema of a table changes, always add a migration";
    for (prompt, words) in [
        ("The second option sounds better for now, can you file the ticket?", "can you file the ticket?"),
        (conditional, conditional),
    ] {
        let fixture = with_logs();
        sessions(&fixture, "a", 0, &[prompt; 3], Script::asks);
        assert_eq!(themes(&fixture, "words"), words);
    }
}

#[test]
fn a_check_that_no_longer_fails_is_no_complaint() {
    let fixture = with_logs();
    let praise = ["The tests no longer fail.", "Thanks, the tests do not fail now.", "No tests are failing anymore."];
    sessions(&fixture, "green", 0, &praise, |script, remark| script.asks(remark));
    assert_eq!(themes(&fixture, "words"), "");
}

#[test]
fn programs_and_templates_make_no_themes() {
    let fixture = with_logs();
    let long = format!("Check the queue. {}", "Then triage whatever is in it, oldest first. ".repeat(4));
    for (hour, template) in [(0, "# Task\nUpdate the index."), (3, "[[ query ]] Write a poem."), (6, &long)] {
        sessions(&fixture, "t", hour, &[template; 3], Script::asks);
    }
    for n in 0..3 {
        let line = with(prompt(&format!("p{n}"), 900 + n, "Rotate the logs."), json!({"entrypoint": "sdk-cli"}));
        fixture.write(format!("logs/p{n}.jsonl"), text(&[line]));
    }
    assert_eq!(themes(&fixture, "words"), "");
}

#[test]
fn an_interrupted_and_resent_prompt_counts_once() {
    let fixture = with_logs();
    sessions(&fixture, "a", 0, &["You forgot to bump the version"; 2], |script, text| {
        script.asks(text).answers("Looking.").asks("[Request interrupted by user]").asks(&format!("{text}, in both"))
    });
    assert_eq!(fixture.sql("SELECT kind, count(*) FROM friction GROUP BY 1"), "interrupt|2");
    assert_eq!(themes(&fixture, "times, sessions, nature"), "2|2|complaint");
}

#[test]
fn a_theme_has_one_ref_for_every_period_and_it_lists_the_occurrences() {
    let fixture = with_refusals();
    let reference = themes(&fixture, "theme_ref");
    assert_eq!(
        fixture.sql("SELECT times, theme_ref FROM themes((SELECT time FROM friction WHERE session_id = 'push1'))"),
        format!("2|{reference}")
    );
    let shown = fixture.run(&["show", &reference]).exits(0).out;
    for (at, words) in FORCE.iter().enumerate() {
        assert!(shown.contains(&format!("push{at}:6  {words}  (rejection)")), "{shown}");
    }
    fixture.run(&["show", "theme:0000000000"]).exits(1);
}

#[test]
fn logging_a_theme_records_how_often_and_covers_no_other() {
    let fixture = with_logs();
    fixture.write("AGENTS.md", "");
    sessions(&fixture, "a", 0, &["add a test", "Add logging. Add a test.", "add tests", "add a test"], Script::asks);
    sessions(&fixture, "b", 5, &["Can we add logging?"; 2], Script::asks);
    let reference = fixture.sql("SELECT theme_ref FROM themes() WHERE ref = 'logs/a1.jsonl:3'");
    let entry = &fixture.json(&["new", "observation", "--from", "a1:3"])[0];
    let count = format!("It has come up 3 times in 3 sessions (`obs show {reference}`).");
    assert!(entry["body"].as_str().unwrap().contains(&count), "{entry}");
    assert_eq!(themes(&fixture, "sessions, state"), "4|unlogged; 3|logged");
}

#[test]
fn a_citation_counts_anywhere_in_an_entry_and_outside_the_period() {
    for (field, body) in [
        ("area: x", "As in push0:6."),
        ("reference: obs show push0:6", ""),
        ("area: x", "`obs show logs/push0.jsonl:6`"),
    ] {
        let fixture = with_refusals();
        fixture.note(1, "History was rewritten", &[field], body);
        assert_eq!(
            fixture.sql("SELECT times, state FROM themes((SELECT time FROM friction WHERE session_id = 'push1'))"),
            "2|logged",
            "{field} {body}"
        );
    }
}

#[test]
fn declining_dismisses_a_theme_and_one_that_goes_on_after_its_fix_comes_first() {
    let fixture = with_refusals();
    sessions(&fixture, "a", 5, &["sign the tag"; 3], Script::asks);
    let note = |fields: &[&str]| fixture.note(1, "Tags go unsigned", fields, "See `obs show a5:3`.");
    note(&["status: declined"]);
    assert_eq!(fixture.column("state", &["friction"]), "unlogged");
    assert_eq!(themes(&fixture, "state"), "unlogged; dismissed");
    note(&["status: actioned", "resolved: \"2026-03-04\""]);
    assert_eq!(themes(&fixture, "state, sessions_since_fix"), "unlogged|NULL; fixed|0");
    sessions(&fixture, "later", 100, &["please sign the tag"], Script::asks);
    assert_eq!(themes(&fixture, "state, sessions_since_fix"), "relapsed|1; unlogged|NULL");
    assert_eq!(fixture.sql("SELECT state, times FROM themes('2026-03-05')"), "relapsed|1");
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
fn an_observation_covers_a_theme_by_citing_it_and_likeness_only_suggests() {
    let weekly = |fixture: &Fixture| fixture.run(&["weekly", "--week", "2026-W10"]).exits(0).out;
    let fixture = with_refusals();
    fixture.note(1, "Release notes start at the wrong tag", &[], "They repeat what the last push announced.");
    assert!(weekly(&fixture).contains("git push: never force-push"), "{}", weekly(&fixture));
    assert!(!fixture.run(&["weekly", "--week", "2026-W11"]).exits(0).out.contains("force"));

    let restating = fixture.note(2, "The agent force-pushes", &[], "It ran git push with force on main.");
    assert_eq!(themes(&fixture, "observation, resembles"), format!("NULL|{restating}"));
    assert!(weekly(&fixture).contains("force"));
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
    sessions(&fixture, "a", 0, &["log in to staging with password=\"hunter2! Xy7kq9zz\""; 3], Script::asks);
    let out = fixture.run(&["friction", "--redact"]).exits(0).out;
    assert!(out.contains("masked-secret") && !out.contains("hunter2") && !out.contains("Xy7kq9zz"), "{out}");
}
