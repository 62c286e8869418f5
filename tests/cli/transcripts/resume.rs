//! `obs resume`, with a script in place of the agent.

use super::*;

#[cfg(unix)]
#[test]
fn the_agent_runs_in_the_sessions_folder_and_no_shell_reads_the_id() {
    use std::os::unix::fs::symlink;

    let (fixture, id) = (with_logs(), "abc; $(touch x)");
    let folder = fixture.root.join("it's here");
    fixture.write("logs/a.jsonl", text(&[codex_line("session_meta", 0, json!({"id": id, "cwd": folder}))]));
    fixture.append("logs/a.jsonl", text(&codex_turn(1, 1, "go")));
    let resume =
        || crate::fixture::finish(fixture.command(&["resume", "abc"]).env("PATH", fixture.root.join("bin")), "");
    assert!(resume().exits(2).err.contains("it's here, which is not a folder"));
    std::fs::create_dir(&folder).unwrap();
    assert!(resume().exits(2).err.contains("`codex` is not on the PATH"));

    // With a shell in the agent's place, `codex resume ID` runs the script `resume` of the session's folder.
    symlink("/bin/sh", fixture.prepare("bin/codex")).unwrap();
    fixture.write("it's here/resume", "printf '%s|' \"${PWD##*/}\" \"$@\"; exit 7");
    assert_eq!(resume().exits(7).out, format!("it's here|{id}|"));
}

#[test]
fn a_ref_has_to_mean_one_session() {
    let fixture = with_logs();
    for (minute, id) in (0..).zip(["abc1", "abc2", "--help"]) {
        fixture.write(format!("logs/{minute}.jsonl"), text(&[prompt(id, minute, "go")]));
    }
    for reference in ["abc1", "abc1:1", "logs/0.jsonl"] {
        assert!(fixture.run(&["resume", reference, "--print"]).exits(0).out.ends_with(" claude --resume abc1\n"));
    }
    for (reference, message) in [("abc", "abc1, abc2"), ("xyz", "no session is known"), ("session:--help", "an option")]
    {
        assert!(fixture.run(&["resume", reference, "--print"]).exits(2).err.contains(message), "{reference}");
    }
}

#[test]
fn a_session_that_is_only_kept_has_no_command() {
    let fixture = with_logs();
    fixture.write("logs/abc1.jsonl", text(&[prompt("abc1", 0, "go")]));
    fixture.run(&["keep"]).exits(0);
    assert!(fixture.run(&["show", "abc1"]).exits(0).out.contains("To resume"));
    fixture.remove("logs/abc1.jsonl");
    assert!(!fixture.run(&["show", "abc1"]).exits(0).out.contains("resume"));
    assert_eq!(fixture.json(&["show", "abc1"])[0]["resume"], Value::Null);
    assert!(fixture.run(&["resume", "abc1", "--print"]).exits(2).err.contains("only a kept copy"));
}

#[test]
fn a_kept_session_is_restored_with_its_sub_agents_and_nothing_is_overwritten() {
    let (fixture, main) = (with_logs(), "logs/abc1.jsonl");
    let [first, second] = ["a", "b"].map(|agent| format!("logs/abc1/subagents/agent-{agent}.jsonl"));
    let task = |minute, agent: &str| {
        text(&[with(prompt("abc1", minute, agent), json!({"isSidechain": true, "agentId": agent}))])
    };
    let original = text(&[prompt("abc1", 0, "go")]);
    fixture.write(main, &original);
    fixture.write(&first, task(1, "a"));
    fixture.write(&second, task(2, "b"));
    let long_ago = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_000_000_000);
    std::fs::File::options().write(true).open(fixture.root.join(main)).unwrap().set_modified(long_ago).unwrap();
    fixture.run(&["keep"]).exits(0);
    fixture.remove(main);
    fixture.remove(&first);
    fixture.write(&second, "");

    let run = fixture.run(&["resume", "abc1", "--restore", "--print"]).exits(0);
    assert!(run.out.contains("claude --resume abc1") && run.err.matches("restored").count() == 2, "{}", run.err);
    assert_eq!(
        [fixture.read(main), fixture.read(&first), fixture.read(&second)],
        [original, task(1, "a"), String::new()]
    );
    assert!(fixture.root.join(main).metadata().unwrap().modified().unwrap() > long_ago);
    assert_eq!(fixture.sql("SELECT user_messages FROM sessions"), "1");
}

#[test]
fn a_session_without_a_main_file_has_no_command() {
    let fixture = with_logs();
    let task = with(prompt("abc1", 0, "look"), json!({"isSidechain": true, "agentId": "a"}));
    fixture.write("logs/abc1/subagents/agent-a.jsonl", text(&[task]));
    assert_eq!(fixture.json(&["show", "abc1"])[0]["resume"], Value::Null);
    assert!(fixture.run(&["resume", "abc1", "--print"]).exits(2).err.contains("sub-agents"));
}
