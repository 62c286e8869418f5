//! Agent sessions, mostly tool output: nine in ten from Claude Code, some of those with a
//! sub-agent, and the rest from Codex. Their lengths, and those of their outputs, have long tails.

mod claude;
mod codex;
pub mod live;

use std::fmt::Write as _;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;

use super::{RARE_WORD, Words, append, has_rare_word, moment, put};

/// What was written, for the benchmarks to check against.
#[derive(Default)]
pub struct Sessions {
    pub count: usize,
    pub tool_calls: usize,
    pub output_tokens: usize,
    /// The largest Claude Code file.
    pub longest: Transcript,
}

#[derive(Default)]
pub struct Transcript {
    pub id: String,
    file: PathBuf,
    bytes: usize,
}

impl Transcript {
    pub fn append_prompt(&self, number: u64) -> Result<()> {
        append(&self.file, &claude::later_prompt(&self.id, number))
    }
}

/// A conversation, before it is put in an agent's format.
struct Session {
    id: String,
    cwd: String,
    start: Timestamp,
    steps: Vec<Step>,
}

/// One reply of the model, with the prompt before it and the result of the tool that it calls.
struct Step {
    prompt: Option<String>,
    text: String,
    /// A shell command, or else the file that is read.
    action: Action,
    output: String,
    failed: bool,
    output_tokens: usize,
}

enum Action {
    Run(String),
    Read(&'static str),
}

/// Writes the sessions, and to `texts` all that is searchable in them, each text ended by a NUL.
pub fn transcripts(root: &Path, texts: &Path, count: usize) -> Result<Sessions> {
    let words = &mut Words::new();
    let mut texts = BufWriter::new(File::create(texts)?);
    let mut written = Sessions { count, ..Sessions::default() };
    for index in 0..count {
        let (id, project) = (words.uuid(), *words.zipf(&["shop", "api", "site", "infra", "app"]));
        let steps = (4.0 * 24_f64.powf(words.random.f64())) as usize;
        let mut session =
            Session { id, cwd: format!("/srv/{project}"), start: moment(index, count), steps: draft(words, steps) };
        if has_rare_word(index, count) {
            session.steps[0].output.insert_str(0, &format!("{RARE_WORD} "));
        }
        account(&session, &mut written, &mut texts)?;
        if index % 10 == 9 {
            let name = session.start.strftime("%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S");
            put(root, &format!("codex/{name}-{}.jsonl", session.id), &codex::lines(words, &session))?;
            continue;
        }
        let stem = format!("claude/-srv-{project}/{}", session.id);
        let (path, lines) = (format!("{stem}.jsonl"), claude::lines(words, &session, None));
        put(root, &path, &lines)?;
        if lines.len() > written.longest.bytes {
            written.longest = Transcript { id: session.id.clone(), file: root.join(path), bytes: lines.len() };
        }
        if index % 5 == 0 {
            let (agent, helper) = (words.hex(8), Session { steps: draft(words, 10), ..session });
            account(&helper, &mut written, &mut texts)?;
            put(root, &format!("{stem}/subagents/agent-{agent}.jsonl"), &claude::lines(words, &helper, Some(&agent)))?;
        }
    }
    texts.flush()?;
    Ok(written)
}

fn account(session: &Session, written: &mut Sessions, texts: &mut impl Write) -> Result<()> {
    for step in &session.steps {
        written.tool_calls += 1;
        written.output_tokens += step.output_tokens;
        let input = match &step.action {
            Action::Run(command) => command.as_str(),
            Action::Read(path) => path,
        };
        for text in step.prompt.as_deref().into_iter().chain([&step.text, input, &step.output]) {
            write!(texts, "{text}\0")?;
        }
    }
    Ok(())
}

fn draft(words: &mut Words, steps: usize) -> Vec<Step> {
    let step = |index| {
        let failed = words.one_in(20);
        let action = if failed || words.one_in(2) {
            Action::Run(format!("{} {} {}", words.zipf(&["git", "cargo", "rg", "npm"]), words.name(), words.path()))
        } else {
            Action::Read(words.path())
        };
        Step {
            prompt: (index == 0 || words.one_in(8)).then(|| words.paragraph(1..4)),
            text: words.paragraph(1..4),
            output: if failed { error(words) } else { output(words, &action) },
            action,
            failed,
            output_tokens: words.random.usize(30..600),
        }
    };
    (0..steps).map(step).collect()
}

fn error(words: &mut Words) -> String {
    let cause = words.zipf(&["No such file or directory", "database is locked", "mismatched types", "timed out"]);
    format!("Exit code 1\nerror: {}:{}: {cause}", words.path(), words.random.usize(1..900))
}

/// From 2 to 200 lines of numbered source, or of matches with their paths and now and then a hash.
fn output(words: &mut Words, action: &Action) -> String {
    let mut output = String::new();
    for line in 1..=(2.0 * 100_f64.powf(words.random.f64())) as usize {
        let _ = match action {
            Action::Read(_) => writeln!(output, "{line:6}\t    {}(\"{}\");", words.phrase(2..7), words.word()),
            Action::Run(_) if words.one_in(12) => writeln!(output, "{} {}", words.hex(7), words.phrase(4..9)),
            Action::Run(_) => {
                writeln!(output, "{}:{}: {}", words.path(), words.random.usize(1..900), words.phrase(2..8))
            }
        };
    }
    output
}
