//! The `skills` tables, and `obs skills`.

use crate::fixture::{Fixture, finish};

fn skill(work: &Fixture, folder: &str, fields: &str, body: &str) {
    let name = folder.rsplit('/').next().unwrap();
    work.write(
        format!("{folder}/SKILL.md"),
        format!("---\nname: {name}\ndescription: Does {name}\n{fields}\n---\n{body}"),
    );
}

#[test]
fn a_skill_fills_its_columns() {
    let work = Fixture::new();
    let fields = "allowed-tools: Read Bash(git add:*)\nuser-invocable: No\nmodel: small\ntriggers: {files: ['*.rs'], threshold: 0.6}\n\
                  learning: {applicationCount: 3, feedbackScores: [4, 5], corrections: [], lastRefined: 2026-03-02T10:00:00Z}";
    skill(&work, ".claude/skills/lint", fields, "\nRun it.\n");
    assert_eq!(
        work.sql("select skill_key, enabled, installed, user_invocable, allowed_tools, model, fields ->> '$.triggers.threshold', body from skills"),
        r#"lint|1|1|0|["Read","Bash(git add:*)"]|small|0.6|Run it."#
    );
    assert_eq!(
        work.sql("select application_count, threshold, feedback_score, corrections, last_refined from skills"),
        "3|0.6|4.5|0|2026-03-02 10:00:00"
    );
    assert_eq!(work.sql("select kind, value from skill_triggers"), "file|*.rs");
}

#[test]
fn any_one_trigger_selects_an_enabled_skill() {
    let work = Fixture::new();
    skill(&work, "skills/lint", "triggers: {intents: ['check.*style'], files: ['src/*.rs'], contexts: [review]}", "");
    skill(&work, "skills/build", "triggers: [C++]", "");
    skill(&work, "skills/retired", "enabled: false\ntriggers: [style]", "");
    let absolute = work.root.join("src/a/b.rs");
    for (args, expected) in [
        (&["--intent", "CHECK the style"][..], "lint"),
        (&["--file", absolute.to_str().unwrap()], "lint"),
        (&["--context", "a Review", "--intent", "fix c++"], "build; lint"),
        (&["--intent", "review the c code"], ""),
        (&[], "build; lint; retired"),
    ] {
        assert_eq!(work.column("name", &[&["skills"], args].concat()), expected, "{args:?}");
    }
}

#[test]
fn copies_are_listed_together_and_marked_when_they_drift() {
    let work = Fixture::new();
    skill(&work, ".claude/skills/review", "", "One.\n");
    skill(&work, ".claude/skills/ship", "", "");
    skill(&work, "skills/shared/review", "", "One.\r\n\r\n");
    assert_eq!(work.column("installed", &["skills"]), "1; 0; 1");
    assert_eq!(work.column("drifted", &["skills"]), "0; 0; 0");
    work.append("skills/shared/review/SKILL.md", "Two.\n");
    let narrow = finish(work.command(&["skills"]).env("COLUMNS", "60"), "").exits(0).out;
    assert_eq!(narrow.matches("  drifted; ").count(), 2, "{narrow}");
}

#[cfg(unix)]
#[test]
fn a_link_installs_a_skill() {
    let work = Fixture::new();
    skill(&work, "skills/review", "", "");
    assert_eq!(work.sql("select installed from skills"), "0");
    std::os::unix::fs::symlink("../../skills/review", work.prepare(".claude/skills/review")).unwrap();
    assert_eq!(work.sql("select path, installed from skills"), "skills/review/SKILL.md|1");
}

#[test]
#[ignore = "needs OBS_CORPUS"]
fn real_skills_are_read_whatever_their_headers() {
    let work = Fixture::corpus("skills");
    assert_eq!(work.sql("select count(*), count(description), count(body) from skills"), "12|11|12");
    assert_eq!(
        work.sql("select allowed_tools from skills where name = 'rust-testing'"),
        r#"["Read","Bash(cargo test:*)"]"#
    );
}
