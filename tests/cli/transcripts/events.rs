//! What every event knows of its place in a session, and the tables of commands, commits and compactions.

use super::*;
use crate::fixture::finish;

fn on(branch: &str, line: Value) -> Value {
    with(line, json!({"gitBranch": branch}))
}

fn shell(minute: u32, command: &str, output: &str, failed: bool) -> [Value; 2] {
    [call("s", minute, "Bash", json!({"command": command})), result("s", minute + 1, output, failed)]
}

fn written(lines: &[Value]) -> Fixture {
    let fixture = with_logs();
    fixture.write("logs/s.jsonl", text(lines));
    fixture
}

#[test]
fn every_event_knows_its_turn_and_its_branch() {
    let [make, failure] = shell(4, "make", "error: no rule", true);
    let fixture = written(&[
        on("cart", prompt("s", 0, "build the cart")),
        on("cart", reply("s", 1, "m1", 300)),
        prompt("s", 3, "and test it"),
        make,
        failure,
        call("s", 6, "Write", json!({"file_path": "a.rs", "content": "a"})),
        result("s", 7, "done", false),
        reply("s", 8, "m8", 20),
        prompt("s", 9, "[Request interrupted by user]"),
    ]);
    let helper = with(on("cart", reply("s", 2, "m2", 4000)), json!({"agentId": "a"}));
    fixture.write("logs/s/subagents/agent-a.jsonl", text(&[helper]));
    fixture.write(fixture.home.join(cost::CONFIG), "[prices.opus]\ninput = 0\noutput = 1000");

    let turns = "SELECT number, branch, round(cost_usd, 2), interrupted, agent FROM turns";
    assert_eq!(fixture.sql(turns), "1|cart|4.3|0|claude; 2|main|0.02|1|claude");
    let requests = "SELECT turn, branch, coalesce(agent_id, ''), output_tokens FROM token_usage ORDER BY time";
    assert_eq!(fixture.sql(requests), "1|cart||300; 1|cart|a|4000; 2|main||20");
    assert_eq!(fixture.sql("SELECT branch, sum(output_tokens) FROM session_usage GROUP BY 1"), "cart|4300; main|20");
    assert_eq!(fixture.sql("SELECT turn, count(*) FROM messages GROUP BY 1"), "1|3; 2|6");
    assert_eq!(fixture.sql("SELECT turn, cwd, branch, seconds FROM tool_calls LIMIT 1"), "2|/srv/shop|main|60");
    assert_eq!(fixture.sql("SELECT turn, tool, call_ref FROM tool_errors"), "2|Bash|logs/s.jsonl:4");
    for table in ["edits", "friction", "shell_commands"] {
        assert_eq!(fixture.sql(&format!("SELECT turn, agent FROM {table}")), "2|claude", "{table}");
    }
}

#[test]
fn shell_lines_are_split_and_only_programs_are_counted() {
    let fixture = written(&shell(0, "cd web && CI=1 npm run lint | tail -3; cd $AWAY; git status", "", false));
    let commands =
        "SELECT seq, program, subcommand, kind, coalesce(cwd, '?') FROM shell_commands WHERE program <> 'cd'";
    assert_eq!(
        fixture.sql(commands),
        "2|npm|lint|program|/srv/shop/web; 3|tail|NULL|filter|/srv/shop/web; 5|git|status|program|?"
    );
    assert_eq!(fixture.sql("SELECT arguments ->> 0 FROM shell_commands WHERE program = 'npm'"), "run");
    assert_eq!(fixture.sql("SELECT command, uses FROM session_commands ORDER BY 1"), "git|1; npm|1");
}

#[test]
fn a_password_stays_masked_when_its_line_is_split() {
    let password = "Wy02xKw9vTr";
    let fixture = written(&shell(
        0,
        &format!("sshpass -p {password} ssh db; export API_KEY={password}b; go $API_KEY"),
        "",
        false,
    ));
    fixture.write(".obs/rules.toml", "[keys]\nsays = 'Use keys.'\nrun = ['sshpass', 'go']\ntext = 'x'");
    for table in ["shell_commands", "rule_chances"] {
        let shown = fixture.run(&["query", &format!("SELECT * FROM {table}"), "--format=csv"]).exits(0).out;
        assert!(shown.contains("[masked-secret]") && !shown.contains("xKw9"), "{shown}");
    }
}

#[test]
fn a_commit_and_its_pull_request_are_on_the_branch_that_git_printed() {
    let url = "https://example.org/acme/shop/pull/7";
    let commit = shell(1, "cd ../tree && git commit -am 'Keep the cart'", "[cart 1a2b3c4] Keep the cart", false);
    let request = shell(3, "cd ../tree && gh pr create -t Cart", url, false);
    let fixture = written(&[&[prompt("s", 0, "ship it")], &commit[..], &request].concat());
    let commits = "SELECT sha, branch, subject, turn, ref FROM commits";
    assert_eq!(fixture.sql(commits), "1a2b3c4|cart|Keep the cart|1|logs/s.jsonl:2");
    assert_eq!(fixture.sql("SELECT url, title, branch, turn FROM pull_requests"), format!("{url}|Cart|cart|1"));
}

#[test]
fn a_damaged_prompt_keeps_its_turn_and_is_mentioned() {
    let fixture = written(&[prompt("s", 0, "first"), says("s", 1, "one")]);
    let torn = prompt("s", 2, "second").to_string();
    fixture.append("logs/s.jsonl", format!("{}\n", &torn[..torn.len() - 9]));
    fixture.append("logs/s.jsonl", text(&[says("s", 3, "two"), prompt("s", 4, "third")]));
    assert_eq!(
        fixture.sql("SELECT number, line, prompt, reply FROM turns"),
        "1|1|first|one; 2|3|NULL|two; 3|5|third|NULL"
    );
    for format in ["table", "markdown", "html"] {
        let shown = fixture.run(&["show", "session:s", "--format", format]).exits(0).out;
        assert!(shown.contains("line 3 is damaged and was not read"), "{shown}");
    }
}

#[test]
fn a_session_whose_sub_agent_left_no_record_cost_at_least_its_sum() {
    let answer = with(result("s", 3, "found it", false), json!({"toolUseResult": {"agentId": "a"}}));
    let fixture = written(&[reply("s", 1, "m1", 300), call("s", 2, "Task", json!({})), answer]);
    let bounds = "SELECT lower_bound, (SELECT max(lower_bound) FROM session_usage) FROM sessions";
    assert_eq!(fixture.sql(bounds), "1|1");
    fixture.write("logs/s/subagents/agent-a.jsonl", text(&[with(reply("s", 4, "m4", 9), json!({"agentId": "a"}))]));
    assert_eq!(fixture.sql(bounds), "0|0");
}

#[test]
fn a_period_cuts_a_session_alike_in_every_report() {
    const DAY: u32 = 24 * 60;
    let day = |start: u32, output: u32| {
        [
            prompt("s", start, "go on"),
            call("s", start + 1, "Write", json!({"file_path": "a.rs", "content": "a"})),
            result("s", start + 2, "done", false),
            call("s", start + 3, "Skill", json!({"skill": format!("ship{output}")})),
            result("s", start + 4, "loaded", false),
            reply("s", start + output, &format!("m{start}"), output),
        ]
    };
    let fixture = written(&[day(0, 5), day(DAY, 9)].concat());
    fixture.write(fixture.home.join(cost::CONFIG), "[prices.opus]\ninput = 0\noutput = 1000000");
    let on_the_second_day =
        |report: &[&str], column| fixture.column(column, &[report, &["--since=2026-03-04"]].concat());
    assert_eq!(on_the_second_day(&["cost", "--section=total"], "cost_usd"), "9.0");
    for (column, expected) in [("cost_usd", "9.0"), ("minutes", "9"), ("prompts", "1"), ("tool_calls", "2")] {
        assert_eq!(on_the_second_day(&["sessions"], column), expected, "{column}");
    }
    assert_eq!(on_the_second_day(&["hot-files"], "writes"), "1");
    assert_eq!(on_the_second_day(&["work", "--section=files"], "writes"), "1");
    assert_eq!(on_the_second_day(&["tools"], "calls"), "1; 1");
    assert_eq!(on_the_second_day(&["skill-health"], "skill"), "ship9");
}

#[test]
fn a_report_that_only_compares_times_still_shows_them_in_the_users_zone() {
    let fixture = written(&[prompt("s", 0, "go on")]);
    let sql = "SELECT time, datetime(time, 'localtime') AS at FROM turns WHERE time > datetime('2026-01-01')";
    fixture.write(".obs/reports/mine.sql", sql);
    let shown = finish(fixture.command(&["mine", "--format=markdown"]).env("TZ", "JST-9"), "").exits(0).out;
    assert!(shown.contains("| 2026-03-03 21:00 | 2026-03-03 21:00:00 |"), "{shown}");
}

#[test]
fn a_short_id_is_the_start_of_its_short_refs_and_follows_its_neighbours() {
    let fixture = with_logs();
    let ids = "SELECT short_id, short_ref(ref) FROM sessions ORDER BY session_id";
    for (minute, id) in (0..).zip(["abcdefghij1", "zzzzzzzzzz", "abcdefghij2x"]) {
        fixture.write(format!("logs/{id}.jsonl"), text(&[prompt(id, minute, "go on")]));
        fixture.assert_same_as_rebuilt();
    }
    assert_eq!(fixture.sql(ids), "abcdefghij1|abcdefghij1; abcdefghij2|abcdefghij2; zzzzzzzz|zzzzzzzz");
    fixture.remove("logs/abcdefghij1.jsonl");
    assert_eq!(fixture.sql(ids), "abcdefgh|abcdefgh; zzzzzzzz|zzzzzzzz");
}
