//! Files that the agents themselves wrote, against figures that were counted independently.

use super::*;

/// Each with its place in the home folder, and its sessions, prompts, calls and output tokens.
pub const SAMPLES: [(&str, &str, &str); 18] = [
    ("antigravity/irrlicht", ".gemini", "1|1|2|NULL"),
    ("antigravity/memsearch", ".gemini", "1|1|1|237"),
    ("cline/generated", ".cline", "1|5|5|330"),
    ("cline/cline-sdk", ".cline", "1|5|11|4395"),
    ("copilot-chat/git-ai-log", ".vscode-server/data/User", "1|2|2|73"),
    ("copilot-chat/git-ai-json", ".vscode-server/data/User", "1|3|2|NULL"),
    ("gemini/agtrace", ".gemini", "1|2|5|677"),
    ("gemini/generated", ".gemini", "1|2|8|555"),
    ("opencode/generated-1.1", ".local/share/opencode", "2|3|7|644"),
    ("opencode/generated-1.19", ".local/share/opencode", "2|3|7|627"),
    ("opencode/generated-2.2", ".local/share/opencode", "2|3|7|626"),
    ("opencode/generated-upgraded", ".local/share/opencode", "2|4|8|730"),
    ("copilot/lantern", ".copilot", "2|2|3|1409"),
    ("cursor/git-ai", ".cursor", "1|1|10|NULL"),
    ("pi/pi-mono", ".pi/agent", "1|88|391|83156"),
    ("pi/generated", ".pi/agent", "2|3|5|436"),
    ("qwen/lantern", ".qwen", "2|2|5|2706"),
    ("qwen/generated", ".qwen", "2|3|7|616"),
];

#[test]
#[ignore = "needs OBS_CORPUS"]
fn real_files_give_their_counted_figures() {
    let totals = "SELECT group_concat(DISTINCT agent), count(*), sum(user_messages), sum(tool_calls),
        sum(output_tokens), (SELECT count(*) FROM problems), (SELECT sum(undone) FROM turns) FROM sessions";
    for (sample, home, figures) in SAMPLES {
        let fixture = Fixture::corpus(&format!("transcripts/{sample}"));
        let agent = sample.split('/').next().unwrap().replace("copilot-chat", "vscode");
        fixture.copy(&fixture.root, fixture.home.join(home));
        fixture.run(&["source", "add", &agent, "--all"]).exits(0);
        assert_eq!(fixture.sql(totals), format!("{agent}|{figures}|0|0"), "{sample}");
        assert_eq!(fixture.sql("SELECT value FROM _facts WHERE kind = 'unknown-record'"), "", "{sample}");
        fixture.run(&["source", "add", "transcript", "."]).exits(0);
        assert_eq!(fixture.sql(totals), format!("{agent}|{figures}|0|0"), "{sample} with a copy");
    }
}
