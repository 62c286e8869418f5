//! `obs search`, `search()` and `similar()`.

use crate::fixture::{Fixture, LOG};

/// The numbers of the notes that a search finds, best first.
fn found(fixture: &Fixture, args: &[&str]) -> String {
    let paths = fixture.column("path", &[&["search"], args].concat());
    paths.replace(&format!("{LOG}/000"), "").replace("-note.md", "")
}

fn notes(bodies: &[&str]) -> Fixture {
    let fixture = Fixture::new();
    (1..).zip(bodies).for_each(|(number, body)| _ = fixture.note(number, "Some friction", &[], body));
    fixture
}

#[test]
fn a_pasted_term_outranks_its_pieces_even_in_a_title() {
    for (term, pieces) in [
        ("multi-agent", "multi agent"),
        ("DEC-0054", "dec 0054"),
        ("2026-06-29", "2026 06 29"),
        ("don't", "don t"),
        ("C++", "c"),
        ("/multi-agent:refactor", "multi-agent refactor"),
        ("src/types/skill.ts", "src/types skill.ts"),
        ("@tiinex/app", "tiinex/app"),
        ("atomic_write_json", "atomic write json"),
        ("vercel:verification", "vercel verification"),
        ("CLAUDE.md", "claude md"),
        ("git push --force", "git push force"),
        ("parseFrontmatter", "parse frontmatter"),
    ] {
        let fixture = Fixture::new();
        fixture.note(1, &format!("About {pieces} again"), &[], &format!("{pieces}. {pieces}."));
        fixture.note(2, "Some friction", &[], &format!("{} ({term}) and more.", "Many other words. ".repeat(50)));
        let words: Vec<&str> = term.split(' ').collect();
        assert!(found(&fixture, &words).starts_with('2'), "{term}");
    }
}

#[test]
fn parts_and_forms_are_found() {
    let fixture = notes(&[
        "CrashLoopBackOff: parseFrontmatter in ~/app/src/skill.ts:12",
        "数据库锁定问题",
        "버튼이 사라짐",
        "Résumé of the GitHub migration",
    ]);
    for (text, expected) in [
        ("frontmatter", "1"),
        ("PARSEFRONTMATTER", "1"),
        ("src/skill.ts", "1"),
        ("crashloop", "1"),
        ("锁定", "2"),
        ("\u{1107}\u{1165}\u{1110}\u{1173}\u{11ab}", "3"),
        ("re\u{301}sume", "4"),
        ("migrations", "4"),
        ("migrati*", "4"),
        ("\"github migration\"", "4"),
        ("0003", "3"),
    ] {
        assert_eq!(found(&fixture, &[text]), expected, "{text}");
    }
}

#[test]
fn syntax_and_filters_narrow_before_the_limit() {
    let fixture = notes(&["red fox", "grey wolf"]);
    fixture.note(3, "Some friction", &["status: actioned", "date: \"2026-03-10\""], "a fox that is not at all red");
    fixture.pattern("commands", r#"{"command":"wolf"}"#);
    for (args, expected) in [
        ("red fox", "1; 3"),
        ("fox OR grey NOT red", "2"),
        ("fox --status actioned --limit 1", "3"),
        ("fox --since 2026-03-10 --until 2026-03-10", "3"),
        ("fox --path **/0003* --project work", "3"),
        ("wolf --kind pattern", ".planning/patterns/commands.jsonl"),
        ("wolf --path skill-observations", "2"),
        ("-fox red: --limit=1", "1"),
    ] {
        assert_eq!(found(&fixture, &args.split(' ').collect::<Vec<_>>()), expected, "{args}");
    }
}

#[test]
fn titles_lead_and_patterns_do_not_bury_a_note() {
    let fixture = notes(&[&format!("{} timeout", "filler ".repeat(3000)), "timeout timeout timeout timeout"]);
    fixture.note(3, "Timeout in the gate", &[], "");
    (0..50).for_each(|_| fixture.pattern("commands", r#"{"command":"timeout","args":["timeout"]}"#));
    assert_eq!(found(&fixture, &["timeout", "--limit", "3"]), "3; 2; 1");
    let tied = fixture.column("ref", &["search", "timeout", "--kind", "pattern", "--limit", "2"]);
    assert_eq!(tied, ".planning/patterns/commands.jsonl:1; .planning/patterns/commands.jsonl:10");
}

#[test]
fn a_hit_names_the_line_that_matched() {
    let fixture = Fixture::new();
    let path = fixture.note(1, "Some friction", &["reviewer: heron"], "one\n\na \u{1b}[2J timeout here");
    let line = |word| (fixture.read(&path).lines().position(|line| line.contains(word)).unwrap() + 1).to_string();
    for word in ["timeout", "heron", "friction"] {
        assert_eq!(fixture.column("line", &["search", word]), line(word));
    }
    let out = fixture.run(&["search", "timeout"]).exits(0).out;
    assert!(
        out.starts_with(&format!("{path}:{}  observation, open, 2026-03-02\n  Some friction\n", line("timeout"))),
        "{out}"
    );
    assert!(out.ends_with(" [timeout] here\n") && !out.contains('\u{1b}'), "{out}");
}

#[test]
fn a_secret_is_not_offered_as_a_spelling() {
    let fixture = notes(&["DB_PASSWORD=tr0ub4dor7x9q for the migration"]);
    let advice = |words: &[&str]| fixture.run(&[&["search"], words].concat()).exits(1).err;
    assert!(!advice(&["tr0ub4dor7x9"]).contains("tr0ub4dor7x9q"));
    assert!(advice(&["tr0ub4dor7x9", "--no-redact"]).contains("Did you mean `tr0ub4dor7x9q`?"));
    assert!(advice(&["migartion"]).contains("Did you mean `migration`?"));
}

#[test]
fn finding_nothing_says_what_to_try() {
    let fixture = notes(&["red fox migration", "grey wolf", "red kite"]);
    for (args, advice) in [
        ("fox migartion", "none has `migartion`. Did you mean `migration`?"),
        ("nigration", "Did you mean `migration`?"),
        ("fox unicorn", "Try without `unicorn`"),
        ("red wolf", "no record has every word. Try without `red`"),
        ("fox --kind skill", "try without them"),
        ("fox --status opne", "did you mean `--status open`?"),
        ("?!", "punctuation"),
    ] {
        let run = fixture.run(&[&["search"], &args.split(' ').collect::<Vec<_>>()[..]].concat()).exits(1);
        assert!(run.err.contains(advice) && run.out.is_empty(), "{args}: {}", run.err);
    }
    assert_eq!(fixture.run(&["search", "unicorn", "--format", "json"]).exits(1).out.trim(), "[]");
}

#[test]
fn sessions_are_one_hit_each() {
    let fixture = Fixture::new();
    let say = |session: &str, uuid: &str, time: &str, content: &str| {
        let line = format!(
            r#"{{"type":"user","sessionId":"{session}","uuid":"{uuid}","cwd":"/srv/{session}","timestamp":"2026-03-{time}T12:00:00Z","message":{{"role":"user","content":{content}}}}}"#
        );
        fixture.append(format!("logs/{session}.jsonl"), line + "\n");
    };
    say("alpha", "u1", "01", r#""why does the linker hang""#);
    say(
        "alpha",
        "u2",
        "05",
        r#"[{"type":"tool_result","tool_use_id":"c1","is_error":true,"content":"linker: ENOSPC"}]"#,
    );
    say("beta", "u3", "02", r#""tell me about the linker""#);
    fixture.run(&["source", "add", "transcript", "logs"]).exits(0);
    let hits = |args: &str| {
        let column = |name| fixture.column(name, &[&["search"], &args.split(' ').collect::<Vec<_>>()[..]].concat());
        format!("{} / {} / {}", column("ref"), column("line"), column("hits"))
    };
    assert_eq!(hits("hang ENOSPC"), "session:alpha / 1 / 2");
    assert_eq!(hits("linker --errors"), "session:alpha / 2 / 1");
    assert_eq!(hits("linker --since 2026-03-03"), "session:alpha / 2 / 1");
    assert_eq!(hits("linker NOT ENOSPC"), "session:beta / 1 / 1");
    assert_eq!(hits("linker --project beta"), "session:beta / 1 / 1");
    assert_eq!(hits("linker --session alp"), "logs/alpha.jsonl:1; logs/alpha.jsonl:2 / 1; 2 / 1; 1");
    fixture.run(&["search", "ENOSPC", "--role", "user"]).exits(1);

    say("fork", "u3", "02", r#""tell me about the linker""#);
    say("fork", "u4", "09", r#""and about penguins""#);
    assert_eq!(hits("tell"), "session:beta / 1 / 1");
    assert_eq!(hits("tell penguins"), "session:fork / 2 / 1");
    assert_eq!(hits("tell --session fork"), "logs/fork.jsonl:1 / 1 / 1");
}

#[test]
fn search_and_similar_join_in_sql() {
    let fixture = notes(&[
        "The changelog began at a beta tag.",
        "A changelog begins at beta tags.",
        "Blurry screenshots on dense displays.",
    ]);
    assert_eq!(fixture.sql("SELECT o.id FROM observations o JOIN search('blurry') s USING (ref)"), "0003");
    assert_eq!(fixture.sql("SELECT count(*) FROM (SELECT 'beta' AS word UNION SELECT 'blurry'), search(word)"), "3");
    let pairs =
        "SELECT a.id, b.id FROM observations a, similar(a.ref, 0.3) s JOIN observations b ON b.ref = s.ref ORDER BY 1";
    assert_eq!(fixture.sql(pairs), "0001|0002; 0002|0001");
    assert_eq!(fixture.sql("SELECT count(*) FROM similar('nowhere.md')"), "0");
}

#[test]
fn a_pasted_message_may_hold_the_word_not() {
    let fixture = notes(&[
        "sqlite3.IntegrityError: NOT NULL constraint failed",
        "fox, not red",
        "sqlite3.IntegrityError: UNIQUE constraint failed",
    ]);
    assert_eq!(found(&fixture, &["sqlite3.IntegrityError: NOT NULL constraint failed"]), "1");
    fixture.run(&["search", "fox NOT red"]).exits(1);
}

#[test]
fn a_snippet_wraps_between_words() {
    let fixture = notes(&["the quick red fox jumps over the dog"]);
    let run = crate::fixture::finish(fixture.command(&["search", "\"red fox\""]).env("COLUMNS", "17"), "");
    assert!(run.out.ends_with("  the quick [red]\n  [fox] jumps over\n  the dog\n"), "{}", run.out);
}
