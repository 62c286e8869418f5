//! Rules replayed over stored sessions: the tables, `obs rules`, `obs check` and `obs show`.

use serde_json::{Value, json};

use super::{call, prompt, result, says, text, with, with_logs};
use crate::fixture::{Fixture, rows};

pub const LINT: &str = "[lint]\nsays = 'Lint first.'\nrun = ['git commit']\nneeds = ['make lint']\nafter = ['*.rs']\n";

/// A session of Claude Code, whose lines are a minute apart.
pub struct Session {
    id: String,
    minute: u32,
    pub cwd: String,
    pub lines: Vec<Value>,
}

impl Session {
    pub fn new(id: &str, minute: u32) -> Self {
        Self { id: id.to_owned(), minute, cwd: "/srv/shop".to_owned(), lines: Vec::new() }
    }

    fn add(&mut self, line: impl Fn(&str, u32) -> Value) -> &mut Self {
        self.minute += 1;
        self.lines.push(with(line(&self.id, self.minute), json!({"cwd": self.cwd})));
        self
    }

    pub fn asks(&mut self, words: &str) -> &mut Self {
        self.add(|id, minute| prompt(id, minute, words))
    }

    pub fn says(&mut self, words: &str) -> &mut Self {
        self.add(|id, minute| says(id, minute, words))
    }

    pub fn starts(&mut self, tool: &str, input: Value) -> &mut Self {
        self.add(|id, minute| call(id, minute, tool, input.clone()))
    }

    pub fn gets(&mut self, output: &str, has_failed: bool) -> &mut Self {
        self.add(|id, minute| result(id, minute, output, has_failed))
    }

    pub fn runs(&mut self, command: &str) -> &mut Self {
        self.starts("Bash", json!({"command": command})).gets("", false)
    }

    pub fn edits(&mut self, file: &str) -> &mut Self {
        self.starts("Edit", json!({"file_path": file, "old_string": "a", "new_string": "b"})).gets("", false)
    }

    pub fn save(&self, fixture: &Fixture) {
        fixture.write(format!("logs/{}.jsonl", self.id), text(&self.lines));
    }
}

pub fn with_rules(rules: &str) -> Fixture {
    let fixture = with_logs();
    fixture.write(".obs/rules.toml", rules);
    fixture
}

fn verdicts(fixture: &Fixture) -> String {
    fixture.sql("SELECT verdict FROM rule_chances ORDER BY time")
}

#[test]
fn a_breach_is_counted_listed_and_shown() {
    let fixture = with_rules(&format!("{LINT}[typo]\nsays = 'A.'\nrun = ['git comit']\nneeds = ['a']"));
    let mut session = Session::new("s1", 0);
    session.asks("ship it").edits("a.rs").runs("make lint; git commit").edits("b.rs").runs("git commit").save(&fixture);
    let columns = "rule, session_id, turn, verdict, detail, call_id, agent, ref, project";
    assert_eq!(
        fixture.sql(&format!("SELECT {columns} FROM rule_chances WHERE line > 4")),
        "lint|s1|1|broken|not run since b.rs changed: `make lint`|c8|claude|logs/s1.jsonl:8|shop"
    );
    let counts = &fixture.json(&["rules", "--section", "rules"])[0];
    assert_eq!(
        ["chances", "broken", "rate", "ref"].map(|key| &counts[key]),
        [&json!(2), &json!(1), &json!(0.5), &json!("s1:8")]
    );
    assert_eq!(fixture.column("rule", &["rules", "--section", "unused"]), "typo");
    assert_eq!(fixture.column("prompt", &["rules", "-p", "rule=lint", "--section", "breaches"]), "ship it");
    for format in ["table", "markdown", "html", "json"] {
        assert_eq!(
            fixture.run(&["show", "s1", "--format", format]).exits(0).out.matches("Lint first").count(),
            1,
            "{format}"
        );
    }
}

#[test]
fn a_changed_rule_or_a_draft_is_answered_at_once() {
    let fixture = with_rules(LINT);
    Session::new("s1", 0).asks("go").edits("a.rs").runs("cargo clippy && git commit").save(&fixture);
    assert_eq!(verdicts(&fixture), "broken");
    let other = LINT.replace("make lint", "cargo clippy");
    let args = ["query", "--rules", "-", "--format", "csv", "SELECT verdict FROM rule_chances"];
    assert_eq!(fixture.run_with_input(&args, &other).exits(0).out, "verdict\nkept\n");
    fixture.write(".obs/rules.toml", other);
    assert_eq!(fixture.column("verdict", &["--no-sync", "query", "SELECT verdict FROM rule_chances"]), "kept");
}

#[test]
fn the_users_rules_hold_beside_a_workspaces() {
    let fixture = with_rules(LINT);
    fixture.write(fixture.home.join(".config/obs/rules.toml"), LINT);
    assert_eq!(fixture.sql("SELECT name FROM rules"), "lint; user:lint");
    assert_eq!(fixture.column("name", &["-g", "query", "SELECT name FROM rules"]), "lint");
}

#[test]
fn a_mistake_is_named_and_stops_only_what_asks_about_rules() {
    let fixture = with_rules(&LINT.replace("needs", "need"));
    Session::new("s1", 0).asks("go").save(&fixture);
    let found = ".obs/rules.toml:4: error[rule-key]: unknown key `need` (hint: did you mean `needs`?)\n";
    assert_eq!(fixture.run(&["check"]).exits(1).out, found);
    assert!(fixture.run(&["rules"]).exits(2).err.contains(".obs/rules.toml:4: unknown key"));
    fixture.run(&["show", "s1"]).exits(0);
    fixture.run(&["weekly"]).exits(0);
}

#[test]
fn without_rules_common_ones_are_tried_and_can_be_adopted() {
    let fixture = with_logs();
    Session::new("s1", 0).asks("go").runs("git reset --hard").save(&fixture);
    let common = fixture.json(&["rules", "--section", "common"]);
    assert_eq!((&common[0]["rule"], &common[0]["broken"]), (&json!("no-hard-reset"), &json!(1)));
    let page = fixture.run(&["rules", "--format=markdown"]).exits(0).out;
    fixture.write(".obs/rules.toml", page.split("```").nth(1).unwrap().strip_prefix("toml").unwrap());
    assert_eq!(fixture.sql("SELECT action, verdict FROM rules JOIN rule_chances ON rule = name"), "refuse|broken");
}

#[test]
fn what_a_fork_copied_counts_once_but_sets_its_state() {
    let fixture = with_rules(LINT);
    let mut original = Session::new("s1", 0);
    original.asks("go").edits("a.rs").runs("git commit").edits("b.rs").save(&fixture);
    let mut fork = Session::new("s2", 100);
    fork.lines.extend(original.lines.iter().map(|line| with(line.clone(), json!({"sessionId": "s2"}))));
    fork.asks("go on").runs("git commit").save(&fixture);
    assert_eq!(fixture.sql("SELECT session_id, verdict FROM rule_chances"), "s1|broken; s2|broken");
}

#[test]
fn a_sub_agent_that_can_write_and_is_not_seen_leaves_a_need_unknown() {
    let fixture = with_rules(LINT);
    let mut session = Session::new("s1", 0);
    for kind in ["Explore", "general-purpose"] {
        session
            .asks("go")
            .edits("a.rs")
            .starts("Task", json!({"subagent_type": kind}))
            .gets("", false)
            .runs("git commit");
    }
    session.save(&fixture);
    assert_eq!(verdicts(&fixture), "broken; unknown");
}

#[test]
fn an_answer_excuses_and_its_question_does_not() {
    let fixture = with_rules("[push]\nsays = 'Ask.'\nrun = ['git push']\nunless_asked = 'push'");
    let mut session = Session::new("s1", 0);
    for answer in ["No", "Yes"] {
        let answered = format!("User has answered your questions: \"Push now?\"=\"{answer}\". You can now continue.");
        session.asks("finish").starts("AskUserQuestion", json!({})).gets(&answered, false).runs("git push");
    }
    session.save(&fixture);
    assert_eq!(verdicts(&fixture), "broken; asked");
}

#[test]
fn a_repository_counts_with_its_worktrees_and_without_its_neighbours() {
    let fixture = with_rules("[generated]\nsays = 'Leave them.'\nedit = ['/gen/']");
    let beside = |name| fixture.root.with_file_name(name);
    fixture.write(beside("tree").join(".git"), format!("gitdir: {}/.git/worktrees/tree", fixture.root.display()));
    fixture.write(beside("other").join(".git/HEAD"), "");
    let mut session = Session::new("s1", 0);
    session.cwd = fixture.root.join("web").display().to_string();
    session
        .asks("go")
        .edits("gen/a")
        .edits("../gen/b")
        .edits("../../tree/gen/c")
        .edits("../../other/gen/d")
        .save(&fixture);
    assert_eq!(fixture.sql("SELECT detail FROM rule_chances"), "gen/b; gen/c");
}

#[test]
fn lines_that_a_rewritten_file_had_before_are_not_added() {
    let fixture = with_rules("[debug]\nsays = 'No.'\nedit = ['*.rs']\ntext = 'dbg!'");
    let mut session = Session::new("s1", 0);
    session.asks("go").starts("Write", json!({"file_path": "a.rs", "content": "dbg!(1)\nnew\n"})).gets("", false);
    let patch = json!({"type": "update", "filePath": "a.rs", "structuredPatch": [{"lines": [" dbg!(1)", "+new"]}]});
    session.lines[2]["toolUseResult"] = patch;
    session.starts("Write", json!({"file_path": "b.rs", "content": "dbg!(2)"})).gets("", false).save(&fixture);
    assert_eq!(verdicts(&fixture), "kept; broken");
}

#[test]
fn since_splits_the_sessions_into_two_sides() {
    let fixture =
        with_rules(&format!("{LINT}since = 2026-03-04\n[ban]\nsays = 'No.'\nrun = ['make']\nsince = 2026-03-04"));
    for number in 0..12 {
        let (day, line) = if number < 6 { (0, "git commit") } else { (1, "make lint && git commit") };
        Session::new(&format!("s{number}"), day * 1440 + number * 10)
            .asks("go")
            .edits("a.rs")
            .runs(line)
            .save(&fixture);
    }
    let sides =
        "SELECT unit, rate_before, rate_after, sessions_after, change_high < 0, change_low > 0 FROM rule_effects";
    assert_eq!(fixture.sql(sides), "chances|1.0|0.0|6|1|0; sessions|0.0|1.0|6|0|1");
    let few = rows(&fixture.json(&["rules", "--section", "effects", "--since", "2026-03-04"]));
    assert!(few.contains("none before, 0 of 6 (0%) after; too few to tell"), "{few}");
}

#[test]
fn a_detail_shows_no_secret() {
    let fixture = with_rules("[keys]\nsays = 'No keys.'\nedit = ['*']\ntext = 'Zq81'");
    let content = format!("{} DB_PASSWORD={}Zq81", "x ".repeat(90), "k3Jd9".repeat(20));
    let mut session = Session::new("s1", 0);
    session.asks("go").starts("Write", json!({"file_path": "a", "content": content})).gets("", false).save(&fixture);
    let found = fixture.sql("SELECT verdict, detail FROM rule_chances");
    assert!(found.starts_with("broken|a: ") && !found.contains("k3Jd9"), "{found}");
}

#[test]
fn a_broad_alternative_does_not_hide_a_narrow_trigger() {
    let fixture =
        with_rules("[main]\nsays = 'No.'\nrun = ['git push main']\ninstead = ['git push', 'git push fork main']");
    let mut session = Session::new("s1", 0);
    session.asks("go").runs("git push origin topic").runs("git push origin main").runs("git push fork main");
    session.save(&fixture);
    assert_eq!(verdicts(&fixture), "kept; broken; kept");
}

#[test]
fn a_period_keeps_its_own_chances_and_what_came_before_them() {
    let fixture = with_rules(LINT);
    Session::new("s1", 0).asks("go").edits("a.rs").runs("git commit").edits("b.rs").runs("git commit").save(&fixture);
    Session::new("s2", 30).asks("go").edits("a.rs").runs("make lint; git commit").save(&fixture);
    let times = fixture.sql("SELECT time FROM rule_chances ORDER BY time");
    let [_, second, third] = times.split("; ").collect::<Vec<_>>()[..] else { panic!("{times}") };
    let between = format!("SELECT time, verdict FROM rule_chances(NULL, '{second}', '{third}')");
    assert_eq!(fixture.sql(&between), format!("{second}|broken"));
    assert_eq!(fixture.sql(&format!("SELECT verdict FROM rule_chances(NULL, '{third}')")), "kept");
    assert_eq!(fixture.sql("SELECT count(*) FROM rule_chances(NULL, NULL, NULL, NULL, 'codex')"), "0");
    let advice = fixture.column("advice", &["rules", "--agent=codex", "--section=unused"]);
    assert_eq!(advice, "none in the sessions that were asked for");
}
