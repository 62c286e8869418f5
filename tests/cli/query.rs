//! `obs query` and `obs schema`: SQL, parameters, formats, guards and saved reports.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use crate::fixture::{Fixture, finish, rows};

const COUNTING: &str = "with n(i) as (select 1 union all select i + 1 from n)";

/// A workspace with one record, so that nothing is said about its being empty.
fn workspace() -> Fixture {
    let fixture = Fixture::new();
    fixture.note(7, "Gate skips drafts", &[], "Text.");
    fixture
}

#[track_caller]
fn printed(fixture: &Fixture, args: &[&str]) -> String {
    fixture.run(&[&["query"], args].concat()).exits(0).out
}

#[track_caller]
fn complaint(fixture: &Fixture, args: &[&str]) -> String {
    let run = fixture.run(&[&["query"], args].concat()).exits(2);
    assert_eq!(run.out, "");
    run.err
}

#[test]
fn each_format_writes_the_same_rows() {
    let fixture = workspace();
    let sql = "select 'a,\"b\"' as x, 2.0 as x, null as x_2 union all select 'c' || char(9, 10) || 'd|', -10, x'0f'";
    for (format, expected) in [
        ("table", "x        x  x_2\na,\"b\"  2.0\nc d|   -10  0f\n"),
        (
            "json",
            "[\n  {\"x\":\"a,\\\"b\\\"\",\"x_3\":2.0,\"x_2\":null},\n  {\"x\":\"c\\t\\nd|\",\"x_3\":-10,\"x_2\":\"0f\"}\n]\n",
        ),
        (
            "jsonl",
            "{\"x\":\"a,\\\"b\\\"\",\"x_3\":2.0,\"x_2\":null}\n{\"x\":\"c\\t\\nd|\",\"x_3\":-10,\"x_2\":\"0f\"}\n",
        ),
        ("csv", "x,x,x_2\n\"a,\"\"b\"\"\",2.0,\n\"c\t\nd|\",-10,0f\n"),
        ("tsv", "x\tx\tx_2\na,\"b\"\t2.0\t\nc\\t\\nd|\t-10\t0f\n"),
        ("markdown", "| x | x | x_2 |\n| --- | --: | --- |\n| a,\"b\" | 2.0 |  |\n| c\t<br>d\\| | -10 | 0f |\n"),
    ] {
        assert_eq!(printed(&fixture, &["--format", format, sql]), expected, "{format}");
    }
    for (format, expected) in [("table", "x\n"), ("json", "[]\n"), ("jsonl", ""), ("csv", "x\n")] {
        assert_eq!(printed(&fixture, &["--format", format, "select 1 as x where 0"]), expected, "{format}");
    }
}

#[test]
fn tables_fit_the_terminal_and_line_up() {
    let fixture = workspace();
    let narrow = |sql| finish(fixture.command(&["query", sql]).env("COLUMNS", "20"), "").exits(0).out;
    assert_eq!(
        narrow("select '数据库锁定问题很严重' as title, 123456 as n union all select 'short', 7"),
        "title              n\n数据库锁定…   123456\nshort              7\n"
    );
    assert_eq!(
        narrow("select 'one two three four five' as a, 1234567890123 as b"),
        "a  one two three\n   four five\nb  1234567890123\n"
    );
}

#[test]
fn text_stays_text() {
    let fixture = workspace();
    let show = |text: &str, flags: &[&str]| {
        printed(&fixture, &[flags, &["-p", &format!("t={text}"), "select :t as t"]].concat())
    };
    for format in ["table", "json", "jsonl", "csv", "tsv", "markdown", "html"] {
        let out = show("a\x1b[31m\u{9b}\u{202e}b", &["--format", format]);
        assert!(!out.contains(['\x1b', '\u{9b}', '\u{202e}']), "{format}: {out:?}");
    }
    assert_eq!(fixture.sql("select char(27, 155, 8238)"), "\x1b\u{9b}\u{202e}");
    for (text, cell) in
        [("=1+1", "'=1+1"), ("@a", "'@a"), (" +a", "' +a"), ("-a", "'-a"), ("-5", "-5"), ("-05", "-05"), ("a=b", "a=b")]
    {
        assert_eq!(show(text, &["--format", "tsv"]), format!("t\n{cell}\n"));
        assert_eq!(show(text, &["--format", "csv", "--raw-cells"]), format!("t\n{text}\n"));
    }
    assert!(show("<b>[a](b) *c* _d_ e_f", &["--format", "markdown"]).contains(r"&lt;b&gt;\[a\](b) \*c\* \_d\_ e_f"));

    fixture.write(
        ".obs/reports/odd.sql",
        "-- <i>\n-- @title <i>\n-- @section s <i>\n-- @chart line\nselect '\"><i>', 1 as \"\"\"><i>\"",
    );
    let html = printed(&fixture, &["odd", "--format", "html"]);
    assert!(html.contains("<polyline") && html.contains("&lt;i&gt;") && !html.contains("<i>"), "{html}");
}

#[test]
fn sql_comes_from_an_argument_or_standard_input() {
    let fixture = workspace();
    let sql = "-- A comment first.\nselect id from observations; -- And last.\n";
    assert_eq!(printed(&fixture, &[sql]), "id\n0007\n");
    for args in [&["query"][..], &["query", "-"]] {
        assert_eq!(fixture.run_with_input(args, sql).exits(0).out, "id\n0007\n");
    }
    assert!(complaint(&fixture, &[]).contains("no SQL"));
    assert!(complaint(&fixture, &["--lsit"]).contains("unknown option `--lsit`"));
    let long = format!("select 1{}", " ".repeat(1 << 20));
    assert!(fixture.run_with_input(&["query"], &long).exits(2).err.contains("1 MiB"));
}

#[test]
fn parameters_are_bound() {
    let fixture = workspace();
    let ids = |pair, sql| fixture.column("id", &["query", "-p", pair, sql]);
    assert_eq!(ids("id=0007", "select id from observations where id = :id"), "0007");
    assert_eq!(ids("n=8", "select id from observations where number + 1 = :n limit :n"), "0007");
    assert_eq!(ids("t=x' or '1'='1", "select id from observations where title = :t"), "");
    assert!(complaint(&fixture, &["select :a, :b"]).contains("missing parameter `b`"));
    assert!(
        complaint(&fixture, &["-p", "aera=1", "select :area"])
            .contains("unknown parameter `aera`; did you mean `area`?")
    );
}

#[test]
fn periods_are_in_the_users_time_zone() {
    let fixture = workspace();
    let sql = "select :since, :until, :since_time, :until_time, length(:today)";
    assert_eq!(fixture.sql(sql), "NULL|NULL|NULL|NULL|10");
    let tokyo =
        finish(fixture.command(&["query", "--format=json", "--week=2026-W10", sql]).env("TZ", "JST-9"), "").exits(0);
    assert_eq!(
        rows(&serde_json::from_str(&tokyo.out).unwrap()),
        "2026-03-02|2026-03-08|2026-03-01 15:00:00|2026-03-08 15:00:00|10"
    );
}

#[test]
fn a_mistake_is_pointed_at() {
    let fixture = workspace();
    for (sql, expected) in [
        (
            "select '数', titel from observations",
            "no such column: titel\n  select '数', titel from observations\n               ^\nhint: did you mean `title`?",
        ),
        ("select *\nfrom skils", "no such table: skils\n  2: from skils\n          ^\nhint: did you mean `skills`?"),
        ("select o.target from observations o", "`target` is a column of `observation_targets`"),
        ("select 1 +", "incomplete input\n  select 1 +\n            ^"),
        ("select 'a' regexp '('", "unclosed group"),
    ] {
        let message = complaint(&fixture, &[sql]);
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn regexp_treats_null_and_numbers_as_like_does() {
    assert_eq!(
        workspace().sql(r"select 'step 12' regexp '\d+$', 'a' regexp 'A', 12 regexp '^1', null regexp 'a'"),
        "1|0|1|NULL"
    );
}

#[test]
fn sql_only_reads() {
    let fixture = workspace();
    for sql in [
        "delete from observations",
        "delete from sessions returning *",
        "create temp table t (x)",
        "attach 'other.db' as other",
        "vacuum into 'copy.db'",
        "commit transaction",
        "savepoint s",
        "pragma user_version = 9",
        "pragma wal_checkpoint",
        "pragma hard_heap_limit = 0",
        "select * from pragma_optimize",
    ] {
        assert!(complaint(&fixture, &[sql]).contains("can only read"), "{sql}");
    }
    for sql in ["select load_extension('x')", "select FTS3_TOKENIZER('simple')"] {
        assert!(complaint(&fixture, &[sql]).contains("not authorized"), "{sql}");
    }
    assert!(complaint(&fixture, &["select 1; delete from sessions"]).contains("one statement"));
    assert!(!fixture.root.join("other.db").exists() && !fixture.root.join("copy.db").exists());
    assert_eq!(
        fixture.sql("select o.id from search('drafts') join observations o using (ref), json_each('[1]')"),
        "0007"
    );
}

#[test]
fn a_runaway_query_is_stopped() {
    let fixture = workspace();
    let endless = format!("{COUNTING} select count(*) from n");
    // One call, during which SQLite never looks for an interrupt.
    let deaf = "select instr(printf('%.*c', 9000000, 'a'), printf('%.*c', 3000000, 'a') || 'b')";
    for sql in [&endless, deaf] {
        assert!(complaint(&fixture, &["--timeout", "0.1", sql]).contains("timeout"));
    }
    assert!(complaint(&fixture, &["select length(randomblob(900000000))"]).contains("256 MiB"));
    assert!(
        complaint(&fixture, &["--format=html", &format!("{COUNTING} select zeroblob(1e6) from n")])
            .contains("add a LIMIT")
    );
}

#[test]
fn an_endless_result_streams_until_the_pipe_closes() {
    let fixture = workspace();
    for format in ["json", "jsonl", "csv", "tsv", "markdown", "table"] {
        let mut command = fixture.command(&["query", "--format", format, &format!("{COUNTING} select i from n")]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().take(3).count(), 3);
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]), "{format}");
    }
}

const SECTIONED: &str = "-- Two sections.
-- @title Sample
-- @param least = 2
-- @common
WITH n(i) AS (VALUES (1), (2), (3), (4), (5));
-- @section many Many
-- @list {i} thing(s) | at {place}
-- @show 2
SELECT i, nullif(i, 2) AS place FROM n;
-- @section none None
SELECT i FROM n WHERE i > 9;
-- @section few Few
-- @inline {i}
SELECT i FROM n WHERE i <= :least;
";

#[test]
fn sections_are_capped_on_a_page_and_whole_as_data() {
    let fixture = workspace();
    fixture.write(".obs/reports/sample.sql", SECTIONED);
    assert_eq!(
        printed(&fixture, &["sample"]),
        "Sample\n\nMany   1 thing  at 1\n      2 things\n      and 3 more; see --section many\n\nFew   1 · 2\n"
    );
    assert_eq!(
        printed(&fixture, &["sample", "--format", "markdown"]),
        "## Sample\n\n### Many\n\n- **1 thing** at 1\n- **2 things**\n\n…and 3 more: `obs query sample --section many`\n\n**Few:** 1 · 2\n"
    );
    let report = fixture.json(&["query", "sample", "-p", "least=1"]);
    assert_eq!((&report["report"], &report["params"]), (&json!("sample"), &json!({"least": 1})));
    assert_eq!(rows(&report["sections"][0]["rows"]), "1|1; 2|NULL; 3|3; 4|4; 5|5");
    assert_eq!(report["sections"][1], json!({"name": "none", "title": "None", "rows": []}));
    assert_eq!(printed(&fixture, &["sample", "--section", "few", "--format", "csv"]), "i\n1\n2\n");
    assert!(complaint(&fixture, &["sample", "--format", "csv"]).contains("many, none, few"));
    assert!(complaint(&fixture, &["sample", "--section", "mnay"]).contains("did you mean `many`?"));

    fixture.write(".obs/reports/sample.sql", format!("-- @lines 6\n{SECTIONED}"));
    assert!(printed(&fixture, &["sample"]).contains("3 things  at 3\n      and 2 more"));

    fixture.write(".obs/reports/sample.sql", SECTIONED.replace("i > 9", "j > 9"));
    assert!(
        complaint(&fixture, &["sample", "--format", "json"]).contains("sample.sql:11: SELECT i FROM n WHERE j > 9;")
    );
}

#[test]
fn the_nearest_report_wins() {
    let fixture = workspace();
    let origin = || {
        let list = fixture.json(&["query", "--list"]);
        list.as_array().unwrap().iter().find(|report| report["name"] == "parked").unwrap()["origin"].clone()
    };
    assert_eq!(origin(), "built-in");
    for (path, expected) in
        [(fixture.home.join(".config/obs/reports/parked.sql"), "user"), (".obs/reports/parked.sql".into(), "workspace")]
    {
        fixture.write(path, format!("\u{feff}select '{expected}'"));
        assert_eq!(origin(), expected);
        assert_eq!(fixture.sql("parked"), expected);
    }
    fixture.write(".obs/reports/broken.sql", "-- @chart pie\nselect 1");
    assert!(printed(&fixture, &["--list"]).contains("unusable: @chart takes"));
    assert!(complaint(&fixture, &["prked"]).contains("did you mean `parked`?"));
}

#[test]
fn saving_checks_first_and_never_overwrites_unasked() {
    let fixture = workspace();
    assert!(complaint(&fixture, &["--save", "bad", "select nothing from nowhere"]).contains("syntax error"));
    assert!(complaint(&fixture, &["--save", "bad", "delete from sessions"]).contains("can only read"));
    assert!(complaint(&fixture, &["--save", "../bad", "select 1"]).contains("cannot name a report"));
    assert!(!fixture.root.join(".obs").exists());
    assert_eq!(printed(&fixture, &["--save", "mine", "select :needed"]), ".obs/reports/mine.sql\n");
    assert!(complaint(&fixture, &["--save", "mine", "select 2"]).contains("--force"));
    assert_eq!(fixture.read(".obs/reports/mine.sql"), "select :needed\n");
    printed(&fixture, &["--save", "mine", "--force", "select 2"]);
    assert_eq!(fixture.sql("mine"), "2");
}

#[cfg(unix)]
#[test]
fn links_take_no_report_out_of_the_workspace() {
    use std::os::unix::fs::symlink;

    let fixture = workspace();
    let outside = fixture.home.join("private/leak.sql");
    fixture.write(&outside, "-- secret\nselect 'secret'");
    symlink(&outside, fixture.prepare(".obs/reports/leak.sql")).unwrap();
    assert!(!complaint(&fixture, &["leak"]).contains("secret"));
    assert!(!printed(&fixture, &["--list"]).contains("secret"));
    printed(&fixture, &["--save", "leak", "--force", "select 1"]);
    assert!(fixture.read(&outside).contains("secret"));

    std::fs::remove_dir_all(fixture.root.join(".obs/reports")).unwrap();
    symlink(fixture.home.join("private"), fixture.root.join(".obs/reports")).unwrap();
    assert!(!printed(&fixture, &["--list"]).contains("leak"));
    complaint(&fixture, &["--save", "planted", "select 1"]);
    assert!(!fixture.home.join("private/planted.sql").exists());
}

#[test]
fn the_schema_describes_every_public_column_without_a_cache() {
    let fixture = workspace();
    let described = fixture.json(&["schema"]);
    assert!(!fixture.home.join(".cache").exists());
    let described = described.as_array().unwrap();
    assert!(described.iter().all(|row| row["meaning"] != "" && row["table_meaning"] != ""));
    let mut described: Vec<String> =
        described.iter().map(|row| format!("{}.{}", row["table"], row["column"]).replace('"', "")).collect();
    described.sort();
    let real = "select t.name || '.' || c.name
        from (select name from sqlite_schema where type in ('table', 'view')
          union values ('search'), ('recall'), ('similar'), ('themes'), ('occurrences'), ('rules'), ('rule_chances'), ('rule_effects')) t,
          pragma_table_info(t.name) c
        where t.name not glob '_*' and t.name not glob 'sqlite_*' order by 1";
    assert_eq!(described.join("; "), fixture.sql(real));
    assert!(fixture.run(&["schema", "fiels"]).exits(2).err.contains("did you mean `files`?"));
}

#[test]
fn csv_quotes_just_the_cells_that_a_reader_could_split_or_skip() {
    let fixture = Fixture::new();
    let csv = |sql| printed(&fixture, &[sql, "--format", "csv"]);
    assert_eq!(csv("select 'a;b' w, 'c' || char(9) x, '' y, 'd e' z"), "w,x,y,z\n\"a;b\",\"c\t\",,d e\n");
    assert_eq!(csv("select null x"), "x\n\"\"\n");
}

#[test]
fn colour_reaches_a_pipe_only_when_it_is_forced() {
    let fixture = Fixture::new();
    for (force, expected) in [("1", "\x1b[2mx\x1b[0m\n1\n"), ("0", "x\n1\n")] {
        let mut command = fixture.command(&["query", "select 1 x"]);
        assert_eq!(crate::fixture::finish(command.env("CLICOLOR_FORCE", force), "").out, expected);
    }
}
