//! However transcripts grow, fork, shrink and vanish, a synced cache equals a rebuilt one.

use proptest::prelude::*;

use super::codex_calls::{command, output, script};
use super::cost::CONFIG;
use super::prompts::sdk_fork;
use super::*;

/// The first half are Claude Code's and the rest Codex's. Changes stay within a half.
const FILES: usize = 8;

#[derive(Clone, Debug)]
enum Change {
    /// A few lines, of which the last may be cut short for now.
    Grow {
        kind: u8,
        torn: bool,
    },
    Fork {
        from: usize,
        as_agent: bool,
    },
    Shrink,
    Vanish,
    /// The folder in which the odd sessions run becomes a worktree of the workspace, or stops being one.
    Link(bool),
    /// The user gives the model of the replies a price, or takes it away.
    Price(u8),
}

fn change() -> impl Strategy<Value = Change> {
    prop_oneof![
        5 => (0..12_u8, any::<bool>()).prop_map(|(kind, torn)| Change::Grow { kind, torn }),
        4 => (0..FILES / 2, any::<bool>()).prop_map(|(from, as_agent)| Change::Fork { from, as_agent }),
        1 => Just(Change::Shrink),
        1 => Just(Change::Vanish),
        1 => any::<bool>().prop_map(Change::Link),
        2 => (0..3_u8).prop_map(Change::Price),
    ]
}

fn is_codex(file: usize) -> bool {
    file >= FILES / 2
}

fn more_lines(file: usize, lines: &[Value], minute: u32, kind: u8) -> Vec<Value> {
    let id = &format!("s{file}");
    if is_codex(file) {
        let meta = lines.is_empty().then(|| codex_line("session_meta", minute, json!({"id": id, "cwd": "/srv/shop"})));
        let call = &format!("c{minute}");
        let more = match kind {
            5 => vec![script(call, "tools.exec_command({cmd: 'make'})"), output(call, "Script completed")],
            6 => vec![script(call, "tools.exec_command({cmd})")],
            7 => vec![command(call, "make", 2, "no rule")],
            _ => codex_turn(minute, lines.len() as u32 + 1, "go on"),
        };
        return meta.into_iter().chain(more).collect();
    }
    match kind {
        0 => vec![prompt(id, minute, "go on"), reply(id, minute + 1, &format!("m{minute}"), 1)],
        1 => vec![reply(id, minute, "long", minute)],
        2 => vec![call(id, minute, "Edit", json!({"file_path": "a.rs"})), result(id, minute + 1, "failed", true)],
        3 => vec![
            json!({"type": "summary", "summary": format!("at {minute}"), "leafUuid": format!("u{}", minute / 4 * 2)}),
        ],
        4 => vec![json!({"type": "relocated", "sessionId": id, "relocatedCwd": "/srv/inside"})],
        5 => vec![with(prompt(id, minute, "again"), json!({"parentUuid": "u0"}))],
        6 => lines.last().map(|last| with(last.clone(), json!({"uuid": format!("u{minute}")}))).into_iter().collect(),
        8 => vec![
            call(id, minute, "Bash", json!({"command": "make"})),
            result(id, minute + 1, super::friction::REFUSED, true),
        ],
        9 => vec![prompt(id, minute, "[Request interrupted by user]")],
        10 => vec![call(id, minute, "Skill", json!({"skill": "ship"})), prompt(id, minute + 1, "that is wrong")],
        _ => vec![json!({"type": "ai-title", "sessionId": id, "aiTitle": format!("at {}", minute % 4)})],
    }
}

fn forked(file: usize, from: usize, lines: &[Value], minute: u32, as_agent: bool) -> Vec<Value> {
    let (id, parent) = (format!("s{file}"), format!("s{from}"));
    if !is_codex(file) && !as_agent && minute.is_multiple_of(4) {
        return sdk_fork(lines, &id);
    } else if !is_codex(file) {
        let members = if as_agent { json!({"agentId": id}) } else { json!({"sessionId": id}) };
        return lines.iter().map(|line| with(line.clone(), members.clone())).collect();
    }
    let link = if as_agent { "parent_thread_id" } else { "forked_from_id" };
    let copies = lines.iter().map(|line| with(line.clone(), json!({"timestamp": time(minute)})));
    [codex_line("session_meta", minute, json!({"id": id, link: parent}))].into_iter().chain(copies).collect()
}

proptest! {
    #![proptest_config(crate::property::config(4))]

    #[test]
    fn a_synced_cache_equals_a_rebuilt_one(changes in prop::collection::vec((0..FILES, change(), any::<bool>()), 30..50), takes_all: bool) {
        let fixture = with_logs();
        fixture.append(".obs/config.toml", format!("only_this_workspace = {}\n", !takes_all));
        let tree = fixture.home.join("tree");
        let mut files = vec![Vec::new(); FILES];
        for ((file, change, syncs), minute) in changes.into_iter().zip((0..).step_by(2)) {
            let mut cut = 0;
            match change {
                Change::Grow { kind, torn } => {
                    let more = more_lines(file, &files[file], minute, kind);
                    files[file].extend(more);
                    cut = if torn { usize::from(kind) + 1 } else { 0 };
                }
                Change::Fork { from, as_agent } => {
                    let from = from + if is_codex(file) { FILES / 2 } else { 0 };
                    files[file] = forked(file, from, &files[from], minute, as_agent);
                }
                Change::Shrink => drop(files[file].pop()),
                Change::Vanish => files[file].clear(),
                Change::Price(0) => fixture.write(fixture.home.join(CONFIG), ""),
                Change::Price(rate) => fixture.write(fixture.home.join(CONFIG), format!("[prices.opus]\ninput = {rate}.1\noutput = 7")),
                Change::Link(is_linked) => {
                    let pointer = format!("gitdir: {}/.git/worktrees/tree", fixture.root.display());
                    fixture.write(tree.join(".git"), if is_linked { &pointer } else { "" });
                }
            }
            let cwd = if file % 2 == 1 { &tree } else { &fixture.root };
            let text = text(&files[file]).replace("\"/srv/shop\"", &json!(cwd).to_string());
            let (path, text) = (format!("logs/s{file}.jsonl"), text.replace("\"/srv/inside\"", &json!(fixture.root).to_string()));
            fixture.write(&path, &text[..text.len().saturating_sub(cut)]);
            if text.is_empty() {
                fixture.remove(&path);
            }
            if syncs {
                fixture.assert_same_as_rebuilt();
            }
        }
    }
}
