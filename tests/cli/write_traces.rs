//! `obs new finding`, `obs new discovery` and `obs seal`.

use std::fs;

use crate::fixture::Fixture;
use crate::traces::{finding, schema};

const VERDICTS: &str = "select verdict, count(*) from trace_digests group by 1";

/// Runs `obs new finding` and returns the path that it printed.
fn new_finding(fixture: &Fixture, title: &str, more: &[&str]) -> String {
    let args = ["new", "finding", "--title", title, "--context", "A review"];
    fixture.run(&[&args, more].concat()).exits(0).out.trim_end().into()
}

/// A root, its child and its grandchild.
fn chain(fixture: &Fixture) -> [String; 3] {
    let root = new_finding(fixture, "Root", &[]);
    let child = new_finding(fixture, "Child", &["--parent", &root]);
    let grandchild = new_finding(fixture, "Grandchild", &["--parent", "001-1"]);
    [root, child, grandchild]
}

fn edit(fixture: &Fixture, path: &str) {
    fixture.write(path, fixture.read(path).replacen("TODO", "Done", 1));
}

#[test]
fn new_traces_are_valid_sealed_and_read_back() {
    let fixture = Fixture::new();
    let created = fixture.json(&["new", "discovery", "--title", "Slow builds", "--in-scope", "logs\n## and more"]);
    assert_eq!(created[0]["path"], ".topics/001-slow-builds.trace.md");
    let title = "404: \"gate\" [é] ../.. #12";
    let args = ["new", "finding", "--title", title, "--parent", "001", "--type", "lead", "--triage", "task"];
    let more = ["--next-step", "look", "--author", "a", "--author", "b", "--finding", "-"];
    let run = fixture.run_with_input(&[&args[..], &more].concat(), "One.\n\n- Two: more\n").exits(0);
    assert_eq!(run.out, ".topics/001-1-finding-404-gate-e-12.trace.md\n");
    assert_eq!(
        fixture.sql("select title, finding_type, finding, triage, next_step, parent_path from findings"),
        format!("{title}|lead finding|One.\n\n- Two: more|task|look|.topics/001-slow-builds.trace.md")
    );
    assert_eq!(fixture.sql("select authors from traces where authors is not null"), "a; b");
    assert_eq!(fixture.sql(VERDICTS), "verified|3");
    fixture.run(&["check", "--strict"]).exits(0);
}

#[test]
fn a_child_takes_the_next_label_in_its_parent_s_folder() {
    let fixture = Fixture::new();
    finding(&fixture, "my notes/05-a (b).trace.md", "Parent", None);
    finding(&fixture, "my notes/05-09.trace.md", "Sibling", None);
    assert_eq!(new_finding(&fixture, "Next", &["--parent", "05"]), "my notes/05-10-next.trace.md");
    assert_eq!(new_finding(&fixture, "Root", &["--folder", "my notes"]), "my notes/06-root.trace.md");
    assert_eq!(fixture.sql(VERDICTS), "verified|5");
}

#[test]
fn parallel_writers_get_different_labels() {
    let fixture = Fixture::new();
    let parent = new_finding(&fixture, "Root", &[]);
    std::thread::scope(|scope| {
        for number in 0..20 {
            let (fixture, parent) = (&fixture, &parent);
            scope.spawn(move || new_finding(fixture, &format!("Child {number}"), &["--parent", parent]));
        }
    });
    assert_eq!(fixture.sql("select count(*), count(distinct lineage) from traces"), "21|21");
}

#[test]
fn the_workspace_s_own_contract_is_followed() {
    let fixture = Fixture::new();
    let id = "tiinex.discovery.finding.v1";
    let naming = "\n### File Naming\n\nAllowed Shapes\n\n- `<lineage>.trace.md`\n";
    fixture.write(format!("{id}.schema.md"), schema(id, "tiinex.discovery.v1", "Owner") + naming);
    assert_eq!(new_finding(&fixture, "Root", &[]), ".topics/001.trace.md");
    fixture.run(&["check", "--strict", ".topics"]).exits(0);
}

#[test]
fn a_refused_trace_writes_nothing() {
    let fixture = Fixture::new();
    finding(&fixture, "1.trace.md", "Parent", None);
    fixture.write("1.trace.md", fixture.read("1.trace.md").replace("Wait", "Act"));
    for (args, cause) in [
        (&["--title", " "][..], "empty"),
        (&["--title", "Two\nlines"], "one line"),
        (&["--title", "Continuity Integrity"], "footer"),
        (&["--title", "T", "--finding", "a\n```\n# Continuity Integrity\n```"], "footer"),
        (&["--title", "T", "--finding", "a\n## Triage"], "heading"),
        (&["--title", "T", "--parent", "2.trace.md"], "not among"),
        (&["--title", "T", "--parent", "1.trace.md"], "does not match its seal"),
        (&["--title", "T", "--folder", "../home"], "outside"),
    ] {
        let run = fixture.run(&[&["new", "finding"], args].concat()).exits(2);
        assert!(run.err.contains(cause), "{args:?}: {}", run.err);
    }
    assert_eq!(fs::read_dir(&fixture.root).unwrap().count(), 2);
    assert_eq!(fs::read_dir(&fixture.home).unwrap().count(), 0);
}

#[test]
fn a_child_of_an_unsealed_parent_gets_its_digest_later() {
    let fixture = Fixture::new();
    finding(&fixture, "1.trace.md", "Draft", None);
    fixture.write("1.trace.md", fixture.read("1.trace.md").split("# Continuity Integrity").next().unwrap());
    let run = fixture.run(&["new", "finding", "--title", "Child", "--parent", "1"]).exits(0);
    assert!(run.err.contains("obs seal -r 1.trace.md"), "{}", run.err);
    fixture.run(&["seal", "-r", "1.trace.md"]).exits(0);
    assert_eq!(fixture.sql(VERDICTS), "verified|3");
}

#[test]
fn sealing_names_stale_descendants_or_renews_them() {
    let fixture = Fixture::new();
    let [root, child, grandchild] = chain(&fixture);
    edit(&fixture, &root);
    let run = fixture.run(&["seal", &root]).exits(0);
    assert_eq!(run.out, format!("{root}\n"));
    assert!(run.err.contains(&child) && run.err.contains(&grandchild), "{}", run.err);
    assert_eq!(fixture.column("state", &["seal", "--recursive", &root]), "unchanged; sealed; sealed");
    assert_eq!(fixture.sql(VERDICTS), "verified|5");
    assert_eq!(fixture.column("state", &["seal", ".topics"]), "unchanged; unchanged; unchanged");
}

#[test]
fn parents_are_sealed_first_and_other_bytes_stay() {
    let fixture = Fixture::new();
    let [root, child, grandchild] = chain(&fixture);
    edit(&fixture, &root);
    fixture.write(&child, format!("\u{feff}{}", fixture.read(&child).replace('\n', " \r\n").trim_end()));
    let without_values = || {
        fixture
            .read(&child)
            .split("Value: ")
            .enumerate()
            .map(|(n, part)| part[n.min(1) * 43..].to_owned())
            .collect::<String>()
    };
    let before = without_values();
    assert_eq!(
        fixture.run(&["seal", &grandchild, &child, &root]).exits(0).out,
        format!("{root}\n{child}\n{grandchild}\n")
    );
    assert_eq!(without_values(), before);
    assert_eq!(fixture.sql(VERDICTS), "verified|5");
}

#[cfg(unix)]
#[test]
fn a_failed_seal_leaves_everything_as_it_was() {
    let fixture = Fixture::new();
    let [root, _, grandchild] = chain(&fixture);
    edit(&fixture, &root);
    let before = fixture.read(&root);
    fixture.write(&grandchild, fixture.read(&grandchild).replacen("TODO", &"word ".repeat(20_000), 1));
    assert!(fixture.run_on_a_small_disk(&["seal", "-r", &root]).exits(2).err.contains("cannot write"));
    finding(&fixture, "1.trace.md", "One", Some(("2.trace.md", "todo")));
    finding(&fixture, "2.trace.md", "Two", Some(("1.trace.md", "todo")));
    assert!(fixture.run(&["seal", "-r", &root, "1.trace.md"]).exits(2).err.contains("cycle"));
    assert!(fixture.run(&["seal", &root, "README.md"]).exits(2).err.contains("README.md"));
    assert_eq!(fixture.read(&root), before);
}

#[test]
fn schemas_are_linked_where_a_permalink_is_known() {
    let fixture = Fixture::new();
    let first = fixture.read(new_finding(&fixture, "First", &[]));
    assert!(
        first.contains("- Envelope Schema: [tiinex.root.v1](https://github.com/Tiinex/docs/blob/df3260c"),
        "{first}"
    );
    let bare = "Current Schema: tiinex.discovery.finding.v1";
    assert!(first.contains(bare), "{first}");

    let id = "tiinex.discovery.finding.v1";
    let link = |commit: &str| format!("[{id}](https://github.com/a/b/blob/{commit}/{id}.schema.md)");
    let (older, newer) = (link(&"a".repeat(40)), link(&"b".repeat(40)));
    let unsealed = &first[..first.find("# Continuity Integrity").unwrap()];
    for (label, link) in [("002", &older), ("003", &newer), ("004", &link("main"))] {
        fixture.write(format!(".topics/{label}.trace.md"), unsealed.replace(bare, &format!("Current Schema: {link}")));
    }
    assert!(fixture.read(new_finding(&fixture, "Next", &[])).contains(&format!("Current Schema: {newer}\n")));
    let child = new_finding(&fixture, "Child", &["--parent", "002"]);
    assert_eq!(fixture.read(&child).matches(&format!(" Schema: {older}\n")).count(), 2);
    fixture.run(&["check", "--strict", &child]).exits(0);
}

#[test]
fn a_title_may_end_in_what_would_close_a_heading() {
    let fixture = Fixture::new();
    for title in ["Comments start with #", "Headings start with ##", "Port it to C#", "#"] {
        let path = new_finding(&fixture, title, &[]);
        assert_eq!(fixture.sql(&format!("select title from traces where path = '{path}'")), title);
    }
    fixture.run(&["check", "--strict"]).exits(0);
}

#[test]
fn the_command_that_seals_a_parent_is_quoted() {
    let fixture = Fixture::new();
    finding(&fixture, "my notes/1.trace.md", "Draft", None);
    let draft = fixture.read("my notes/1.trace.md");
    fixture.write("my notes/1.trace.md", draft.split("# Continuity Integrity").next().unwrap());
    let child = fixture.run(&["new", "finding", "--title", "Child", "--parent", "1"]).exits(0).out;
    let run = fixture.run(&["seal", child.trim()]).exits(0);
    assert!(run.err.contains("obs seal -r 'my notes/1.trace.md'"), "{}", run.err);
}
