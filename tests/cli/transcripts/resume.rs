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
