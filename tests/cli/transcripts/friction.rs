//! The tables `friction` and `skill_uses`.

use super::prompts::sdk_fork;
use super::*;

pub const REFUSED: &str = "The user doesn't want to proceed with this tool use.";
const INTERRUPTED: &str = "[Request interrupted by user]";

/// A session that is written a step at a time.
pub struct Script {
    id: String,
    minute: u32,
    lines: Vec<Value>,
}

impl Script {
    /// No two sessions may share a minute, since it is a line's id.
    pub fn new(id: &str, minute: u32) -> Self {
        Self { id: id.into(), minute, lines: Vec::new() }
    }

    fn add(mut self, line: impl FnOnce(&str, u32) -> Value) -> Self {
        self.lines.push(line(&self.id, self.minute));
        self.minute += 1;
        self
    }

    pub fn asks(self, text: &str) -> Self {
        self.add(|id, minute| prompt(id, minute, text))
    }

    pub fn answers(self, text: &str) -> Self {
        self.add(|id, minute| {
            claude_line("assistant", id, minute, json!({"content": [{"type": "text", "text": text}]}))
        })
    }

    pub fn loads(self, skill: &str) -> Self {
        self.add(|id, minute| call(id, minute, "Skill", json!({"skill": skill})))
            .add(|id, minute| result(id, minute, "Launching skill", false))
    }

    pub fn fails(self, command: &str, output: &str) -> Self {
        self.add(|id, minute| call(id, minute, "Bash", json!({"command": command, "description": minute})))
            .add(|id, minute| result(id, minute, output, true))
    }

    pub fn refused(self, command: &str, reason: &str) -> Self {
        self.fails(command, &format!("{REFUSED} To tell you how to proceed, the user said:\n{reason}"))
    }

    pub fn save(self, fixture: &Fixture) {
        fixture.write(format!("logs/{}.jsonl", self.id), text(&self.lines));
    }
}

fn friction_of(script: Script, columns: &str) -> String {
    let fixture = with_logs();
    script.save(&fixture);
    fixture.sql(&format!("SELECT {columns} FROM friction ORDER BY line"))
}

#[test]
fn a_refusal_and_the_interruption_after_it_are_one_event() {
    let script = Script::new("s1", 0).asks("ship").refused("git push -f", "never force-push").asks(INTERRUPTED);
    let script = script.asks("go on").fails("rm -r build", REFUSED).asks(INTERRUPTED).asks("that is wrong");
    assert_eq!(
        friction_of(script.answers("Sorry.").asks(INTERRUPTED), "kind, command, text, line"),
        "rejection|git push -f|never force-push|3; rejection|rm -r build|that is wrong|7; interrupt|NULL|NULL|11"
    );
}

#[test]
fn an_interrupt_has_the_stopped_call_and_the_next_prompt() {
    let script =
        Script::new("s1", 0).asks("test").fails("make", INTERRUPTED).asks(INTERRUPTED).asks("only the fast ones");
    let blocks = json!({"content": [{"type": "text", "text": INTERRUPTED}, {"type": "text", "text": "in docs/"}]});
    let script = script.answers("Running.").add(|id, minute| claude_line("user", id, minute, blocks));
    assert_eq!(friction_of(script, "kind, tool, text"), "interrupt|Bash|only the fast ones; interrupt|NULL|in docs/");
}

#[test]
fn a_turn_that_was_stopped_says_so() {
    let fixture = with_logs();
    Script::new("s1", 0).asks("one").answers("Done.").asks("two").asks(INTERRUPTED).asks("three").save(&fixture);
    let shown = fixture.run(&["show", "s1"]).exits(0).out;
    let headings = shown.lines().filter(|line| line.starts_with("── Turn"));
    assert_eq!(headings.map(|line| line.contains("interrupted")).collect::<Vec<_>>(), [false, true, false], "{shown}");
}

#[test]
fn a_loop_is_one_call_failing_one_way_three_times_in_a_turn() {
    let fails = |script: Script, times| (0..times).fold(script, |script, _| script.fails("make", "error: no linker"));
    let script = fails(Script::new("s1", 0).asks("build"), 2).fails("make", "error: disk full");
    let script = fails(script.fails("make all", "error: no linker").asks("again"), 4);
    assert_eq!(friction_of(script, "kind, tool, signature, text, line"), "loop|Bash|error: no linker|NULL|16");
}

#[test]
fn a_skill_is_in_use_until_another_or_the_second_prompt() {
    let script = Script::new("s1", 0).asks("ship").loads("tools:deploy").fails("make", "error: no").asks("wrong tag");
    let script = script.answers("Fixed.").asks("wrong branch").loads("deploy").loads("notes").asks(INTERRUPTED);
    let fixture = with_logs();
    script.save(&fixture);
    assert_eq!(fixture.sql("SELECT skill_key FROM friction ORDER BY line"), "deploy; NULL; notes");
    assert_eq!(
        fixture.sql("SELECT skill_key, friction, errors FROM skill_uses ORDER BY line"),
        "deploy|1|1; deploy|0|0; notes|1|0"
    );
}

#[test]
fn a_fork_counts_only_its_own_friction_and_keeps_the_skill() {
    let fixture = with_logs();
    let script = Script::new("s1", 0).asks("ship").loads("deploy").refused("git push", "not yet");
    let fork = Script { lines: sdk_fork(&script.lines, "s2"), ..Script::new("s2", 20) };
    script.save(&fixture);
    fork.asks("you forgot the tag").save(&fixture);
    assert_eq!(
        fixture.sql("SELECT session_id, kind, skill_key FROM friction ORDER BY 1"),
        "s1|rejection|deploy; s2|correction|deploy"
    );
    assert_eq!(fixture.sql("SELECT session_id FROM skill_uses"), "s1");
}

#[test]
fn a_refusal_in_a_sub_agent_is_one_event_with_the_interruptions_in_both_files() {
    let fixture = with_logs();
    let inner = Script::new("s1", 2).fails("rm -r docs", REFUSED).asks(INTERRUPTED).lines;
    let inner: Vec<_> =
        inner.into_iter().map(|line| with(line, json!({"agentId": "a1", "isSidechain": true}))).collect();
    fixture.write("logs/s1/subagents/agent-a1.jsonl", text(&inner));
    let script = Script::new("s1", 0).asks("tidy").answers("Delegating.");
    Script { minute: 5, ..script }.asks(INTERRUPTED).asks("keep the docs").save(&fixture);
    assert_eq!(fixture.sql("SELECT kind, text FROM friction"), "rejection|keep the docs");
}

#[test]
fn codex_tells_of_an_interrupt() {
    let fixture = with_logs();
    let meta = codex_line("session_meta", 0, json!({"id": "t1", "cwd": "/srv/shop"}));
    let aborted = codex_line("event_msg", 2, json!({"type": "turn_aborted", "reason": "interrupted"}));
    let lines = [vec![meta], codex_turn(1, 1, "tidy"), vec![aborted], codex_turn(3, 2, "not the tests")];
    fixture.write("logs/t1.jsonl", text(&lines.concat()));
    assert_eq!(fixture.sql("SELECT agent, kind, text FROM friction"), "codex|interrupt|not the tests");
}

#[test]
fn a_correction_is_aimed_at_what_the_agent_did() {
    let corrections = [
        "No, that’s wrong: I asked for --quick",
        "no, the flag goes before the path",
        "you forgot to update the changelog",
        "Hmm, it still fails on Windows",
        "why did you delete the fixture?",
        "please revert that",
        "use pnpm, not npm",
        "the unit tests are failing",
        "Das ist falsch, nimm die andere Datei",
        "还是不行",
        "[Image #1] wrong, the header is taller",
        "the footer is still slightly not centred",
        "no errors now but the list doesn't load",
        "what the hell are you doing?",
    ];
    let others = [
        "no problem, thanks. Now the docs",
        "No, that's all for today",
        "no tests cover this yet, add some",
        "check if you missed a caller",
        "make the message say \"that is wrong\"",
        "what happens when the build fails?",
        "revert commit 4f2a on the release branch",
        "stop the server",
        "no tests are failing anymore",
        "great, I don't get the error now",
        "it still works, so add the docs",
    ];
    let opening = Script::new("s1", 0).asks("that is wrong in the old code").answers("Shall I add tests?");
    let script = corrections
        .iter()
        .chain(&others)
        .fold(opening.asks("no, only the docs"), |script, prompt| script.answers("Done.").asks(prompt));
    assert_eq!(friction_of(script, "text"), corrections.join("; "));
}

#[test]
fn a_weak_sign_needs_the_agents_change_or_its_reply() {
    const ERROR: &str = "Traceback (most recent call last):\nKeyError: pier";
    let edits = |script: Script| {
        let script = script.add(|id, minute| call(id, minute, "Write", json!({"file_path": "a.py", "content": "x"})));
        script.add(|id, minute| result(id, minute, "Written", false))
    };
    for (has_edited, prompt, reply, expected) in [
        (true, ERROR, "Looking.", "correction"),
        (false, ERROR, "Looking.", ""),
        (false, "shouldn't that be a set?", "You're right, it should.", "correction"),
        (false, "shouldn't that be a set?", "No, the order matters.", ""),
        (true, "the logo is not showing", "Looking.", "correction"),
        (false, "the logo is not showing", "Looking.", ""),
        (true, "list the options, don't change anything yet", "Three come to mind.", ""),
        (true, "could it be a set?", "You're right, it could.", ""),
    ] {
        let script = Script::new("s1", 0).asks("fix the import");
        let script = if has_edited { edits(script) } else { script };
        assert_eq!(
            friction_of(script.answers("Done.").asks(prompt).answers(reply), "kind"),
            expected,
            "{prompt} {reply}"
        );
    }
}

#[test]
#[ignore = "needs OBS_CORPUS"]
fn a_real_month_has_its_refusals_and_interrupts() {
    let fixture = Fixture::corpus("real-month");
    fixture.run(&["source", "add", "transcript", "projects"]).exits(0);
    assert_eq!(fixture.sql("SELECT sum(kind = 'rejection'), sum(kind = 'interrupt') FROM friction"), "65|27");
}

/// The labels are a model's, made before the rules were written. Nothing may be tuned on them.
#[test]
#[ignore = "needs OBS_CORPUS"]
fn corrections_in_a_project_that_was_held_aside_score_as_the_manual_says() {
    let fixture = Fixture::corpus("real-codex");
    fixture.run(&["source", "add", "transcript", "."]).exits(0);
    let places = |kinds: &str| {
        let sql = "SELECT t.session_id || char(9) || t.line FROM friction f JOIN turns t ON t.ref = f.prompt_ref";
        fixture.sql(&format!("{sql} WHERE {kinds}")).split("; ").map(str::to_owned).collect::<Vec<_>>()
    };
    let (found, explanations) = (places("kind = 'correction'"), places("kind <> 'correction'"));
    let rows = include_str!("../../data/correction-labels.tsv").lines().skip(1).filter_map(|row| row.rsplit_once('\t'));
    // The words of an interrupt or a rejection are by definition no correction.
    let labels: Vec<(bool, bool)> = (rows.filter(|(place, _)| !explanations.iter().any(|other| other == place)))
        .map(|(place, label)| (found.iter().any(|other| other == place), label != "none"))
        .collect();
    let count = |pair| labels.iter().filter(|&&other| other == pair).count();
    let (right, wrong, missed) = (count((true, true)), count((true, false)), count((false, true)));
    assert_eq!((labels.len(), right, wrong, missed), (217, 8, 9, 10), "the manual has other figures");
}
