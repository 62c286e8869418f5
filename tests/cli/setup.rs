//! `obs setup`, with stand-ins for the agents' programs.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::fixture::{Fixture, Run, finish};

/// It logs its arguments, and notes an installation where the real program does.
const STAND_IN: &str = r#"#!/bin/sh
name=${0##*/}
echo "$name $*" >>"$HOME/log"
[ -e "$HOME/$name-fails" ] && echo 'no such command' >&2 && exit 1
[ "$name" != gemini ] || echo "$PWD $GEMINI_CLI_TRUST_WORKSPACE" >"$HOME/trusted"
home=${CODEX_HOME:-$HOME/.codex}
case "$name $2" in
  "claude install" | "copilot install")
    echo '{"extraKnownMarketplaces": {"obs": {}}, "enabledPlugins": {"obs@obs": true}}' >"$HOME/.$name/settings.json" ;;
  "claude uninstall" | "copilot uninstall") echo '{"extraKnownMarketplaces": {"obs": {}}}' >"$HOME/.$name/settings.json" ;;
  "codex add") printf '[marketplaces.obs]\n[plugins."obs@obs"]\nenabled = true\n' >"$home/config.toml" ;;
  "codex remove") echo '[marketplaces.obs]' >"$home/config.toml" ;;
  *" marketplace") [ "$3" = add ] || /bin/rm -f "$HOME/.$name/settings.json" ;;
  *" uninstall") /bin/rmdir "$HOME/.$name/extensions/obs" ;;
  *) /bin/mkdir -p "$HOME/.$name/extensions/obs" ;;
esac
[ "$name $2 $3" != "codex marketplace remove" ] || /bin/rm "$home/config.toml"
"#;

fn with_agents(names: &[&str]) -> Fixture {
    let fixture = Fixture::new();
    for name in names {
        let program = fixture.prepare(format!("bin/{name}"));
        fs::write(&program, STAND_IN).unwrap();
        fs::set_permissions(program, fs::Permissions::from_mode(0o755)).unwrap();
    }
    fixture
}

fn setup(fixture: &Fixture, args: &[&str]) -> Run {
    finish(fixture.command(&[&["setup"], args].concat()).env("PATH", fixture.root.join("bin")), "")
}

/// The commands that were run since the last call.
fn commands(fixture: &Fixture) -> Vec<String> {
    let log = fs::read_to_string(fixture.home.join("log")).unwrap_or_default();
    fs::write(fixture.home.join("log"), "").unwrap();
    log.replace(fixture.home.to_str().unwrap(), "~").lines().map(String::from).collect()
}

fn file(fixture: &Fixture, path: &str) -> Value {
    serde_json::from_slice(&fs::read(fixture.home.join(path)).unwrap()).unwrap()
}

#[test]
fn each_agent_on_the_path_is_connected_once_and_removed() {
    let names = ["claude", "codex", "copilot", "gemini", "qwen"];
    let fixture = with_agents(&names);
    assert!(setup(&fixture, &[]).exits(0).out.contains("codex: connected. Left to do: trust"));
    assert_eq!(
        commands(&fixture),
        [
            "claude plugin marketplace add ~/.claude/obs-plugin",
            "claude plugin install obs@obs",
            "codex plugin marketplace add ~/.codex/obs-plugin",
            "codex plugin add obs@obs",
            "copilot plugin marketplace add ~/.copilot/obs-plugin",
            "copilot plugin install obs@obs",
            "gemini extensions link ~/.gemini/obs-plugin --consent",
            "qwen extensions install ~/.qwen/obs-plugin --consent",
        ]
    );
    let trusted = fs::read_to_string(fixture.home.join("trusted")).unwrap();
    assert!(trusted.ends_with("/.gemini true\n"), "Gemini CLI would come to trust the project: {trusted}");
    assert_eq!(fixture.json(&["status"])["connected"], json!(names));
    for (folder, events, timeout) in [
        (".claude/obs-plugin/obs", "SessionStart PreToolUse Stop", 15),
        (".gemini/obs-plugin", "SessionStart BeforeTool AfterTool AfterAgent", 15_000),
        (".qwen/obs-plugin", "SessionStart PreToolUse Stop PostToolUse", 15),
    ] {
        let hooks = &file(&fixture, &format!("{folder}/hooks/hooks.json"))["hooks"];
        assert_eq!(hooks.as_object().unwrap().keys().collect::<Vec<_>>(), events.split(' ').collect::<Vec<_>>());
        assert_eq!(hooks["SessionStart"][0]["hooks"][0]["timeout"], timeout);
        assert!(fixture.home.join(folder).join("skills/obs/SKILL.md").exists());
    }

    assert_eq!(setup(&fixture, &[]).exits(0).out.matches("connected already").count(), 5);
    assert_eq!(commands(&fixture), [""; 0]);
    setup(&fixture, &["codex", "--allow-write"]).exits(0);
    assert_eq!(commands(&fixture), ["codex plugin remove obs@obs", "codex plugin add obs@obs"]);

    assert_eq!(setup(&fixture, &["--remove"]).exits(0).out.matches("removed").count(), 5);
    assert_eq!(commands(&fixture)[..2], ["claude plugin uninstall obs@obs", "claude plugin marketplace remove obs"]);
    assert_eq!(setup(&fixture, &["--remove"]).exits(0).out.matches("not connected").count(), 5);
    assert!(fixture.run(&["status"]).out.contains("Connected  no agent"));
}

#[test]
fn moved_folders_reach_the_server_and_the_hook() {
    let fixture = with_agents(&["codex"]);
    let (codex, config) = (fixture.home.join("work"), fixture.home.join("it's mine"));
    fixture.write(config.join("obs/rules.toml"), "[push]\nsays = 'No.'\nrun = ['git push']\naction = 'refuse'");
    let mut command = fixture.command(&["setup"]);
    command.env("PATH", fixture.root.join("bin")).env("CODEX_HOME", &codex).env("XDG_CONFIG_HOME", &config);
    finish(&mut command, "").exits(0);

    let server = &file(&fixture, "work/obs-plugin/obs/.mcp.json")["mcpServers"]["obs"];
    assert_eq!((&server["env"]["CODEX_HOME"], &server["env"]["XDG_CONFIG_HOME"]), (&json!(codex), &json!(config)));
    assert!(server["env"].get("OBS_CACHE").is_none());
    assert!(server["env_vars"].as_array().unwrap().contains(&json!("OBS_CACHE")));

    let hooks = file(&fixture, "work/obs-plugin/obs/hooks/hooks.json");
    let mut shell = std::process::Command::new("/bin/sh");
    shell.args(["-c", hooks["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap()]);
    let event = json!({
        "hook_event_name": "PreToolUse", "cwd": fixture.root, "tool_name": "Bash", "tool_input": {"command": "git push"},
    });
    let answer = finish(shell.env_clear().env("HOME", &fixture.home), &event.to_string()).exits(0);
    assert!(answer.out.contains("\"deny\""), "{answer:?}");
}

#[test]
fn an_extension_that_the_user_has_switched_off_is_not_connected() {
    let fixture = with_agents(&["gemini", "qwen"]);
    setup(&fixture, &[]).exits(0);
    for (agent, folder) in [(".gemini", fixture.home.clone()), (".qwen", fixture.home.join("shop"))] {
        let disabled = json!({"obs": {"overrides": [format!("!{}/*", folder.display())]}});
        fixture.write(fixture.home.join(agent).join("extensions/extension-enablement.json"), disabled.to_string());
    }
    assert_eq!(fixture.json(&["status"])["connected"], json!(["qwen"]));
    assert_eq!(setup(&fixture, &[]).exits(0).out, "gemini: connected\nqwen: connected already\n");
}

#[test]
fn printing_changes_nothing() {
    let fixture = with_agents(&[]);
    let printed = setup(&fixture, &["Claude", "--print"]).exits(0).out;
    assert!(printed.contains("run    claude plugin install obs@obs") && printed.contains("PreToolUse"), "{printed}");
    assert_eq!(fs::read_dir(&fixture.home).unwrap().count(), 0);
}

#[test]
fn a_failure_names_its_cause_and_stops_no_other_agent() {
    let fixture = with_agents(&["claude", "gemini"]);
    for (agent, cause) in [("codex", "not on the PATH"), ("cursor", "`obs mcp`"), ("clod", "choose from claude")] {
        assert!(setup(&fixture, &[agent]).exits(2).err.contains(cause), "{agent}");
    }
    assert_eq!(fs::read_dir(&fixture.home).unwrap().count(), 0);
    fs::write(fixture.home.join("claude-fails"), "").unwrap();
    let run = setup(&fixture, &[]).exits(2);
    assert!(run.err.contains("no such command") && run.out == "gemini: connected\n", "{run:?}");
    fs::remove_file(fixture.home.join("claude-fails")).unwrap();
    assert_eq!(setup(&fixture, &[]).exits(0).out, "claude: connected\ngemini: connected already\n");
    assert!(setup(&with_agents(&[]), &[]).exits(2).err.contains("no agent was found"));
}
