//! The rows of `themes()`: what a person objects to, or asks for, in session after session.
//!
//! Friction and plain prompts are grouped together. Most corrections are too mild for the rules that find
//! friction, but they join the theme of those that were found.

mod coverage;
mod grouping;
mod phrases;

use anyhow::Result;
use foldhash::HashSet;
use rusqlite::types::Value;
use rusqlite::{Connection, params_from_iter};
use xxhash_rust::xxh3::xxh3_64;

use crate::text::secrets::Masker;
use coverage::Coverage;
use grouping::{Group, MIN_FRICTION_SESSIONS};

pub const COLUMNS: [&str; 13] = [
    "number",
    "kind",
    "words",
    "call",
    "times",
    "sessions",
    "friction",
    "skill_key",
    "tool",
    "last_seen",
    "ref",
    "refs",
    "observation",
];
pub const ARGUMENTS: [&str; 5] = ["_since_time", "_until_time", "_project", "_agent", "_prompts"];

/// A program and its subcommands, as in `npm run lint`.
const MAX_CALL_WORDS: usize = 3;

/// A row of `friction`, or a prompt.
struct Remark {
    /// A hash of the session's id.
    session: u64,
    time: Option<String>,
    reference: String,
    /// The kind of friction.
    kind: Option<String>,
    text: Option<String>,
    skill: Option<String>,
    tool: Option<String>,
    command: Option<String>,
}

/// Takes a value for each of the [`ARGUMENTS`], or for the first few.
pub fn rows(connection: &Connection, arguments: &[Option<String>], masker: &Masker) -> Result<Vec<Vec<Value>>> {
    let mut remarks = Remark::all(connection, arguments)?;
    // A secret cannot be told once its text is cut into sentences.
    masker.mask_all(remarks.iter_mut().flat_map(|remark| remark.text.iter_mut().chain(&mut remark.command)).collect());
    let groups = grouping::group(&remarks);
    // Coverage reads every observation.
    if groups.is_empty() {
        return Ok(Vec::new());
    }
    let mut coverage = Coverage::load(connection)?;
    Ok(groups.iter().zip(1..).map(|(group, number)| row(group, number, &mut coverage)).collect())
}

fn row(group: &Group<'_>, number: i64, coverage: &mut Coverage) -> Vec<Value> {
    let remarks: Vec<&Remark> = group.members.iter().map(|member| member.remark).collect();
    let friction: Vec<&Remark> = remarks.iter().copied().filter(|remark| remark.is_friction()).collect();
    let typical = &group.members[group.typical];
    let words = match typical.sentence {
        "" => typical.remark.text.as_deref().and_then(|text| text.trim().lines().next()),
        sentence => Some(sentence),
    };
    let call = shared(&remarks, Remark::call);
    let kind = match commonest(&friction, |remark| remark.kind.clone()) {
        Some((kind, _)) if sessions(&friction) >= MIN_FRICTION_SESSIONS => kind,
        _ => "instruction".to_owned(),
    };
    let gist = [call.as_deref(), words].into_iter().flatten().collect::<Vec<_>>().join(" ");
    let refs: Vec<&str> = remarks.iter().map(|remark| remark.reference.as_str()).collect();
    vec![
        number.into(),
        kind.into(),
        words.map(str::to_owned).into(),
        call.into(),
        (remarks.len() as i64).into(),
        (sessions(&remarks) as i64).into(),
        (friction.len() as i64).into(),
        shared(&friction, |remark| remark.skill.clone()).filter(|_| 2 * friction.len() >= remarks.len()).into(),
        shared(&remarks, |remark| remark.tool.clone()).into(),
        remarks[0].time.clone().into(),
        typical.remark.reference.clone().into(),
        serde_json::to_string(&refs).ok().into(),
        coverage.of(group, &gist).into(),
    ]
}

fn sessions(remarks: &[&Remark]) -> usize {
    remarks.iter().map(|remark| remark.session).collect::<HashSet<_>>().len()
}

/// The value that at least half of the remarks have.
fn shared(remarks: &[&Remark], value: fn(&Remark) -> Option<String>) -> Option<String> {
    commonest(remarks, value).filter(|(_, count)| 2 * count >= remarks.len()).map(|(value, _)| value)
}

fn commonest(remarks: &[&Remark], value: fn(&Remark) -> Option<String>) -> Option<(String, usize)> {
    let mut values: Vec<String> = remarks.iter().filter_map(|remark| value(remark)).collect();
    values.sort_unstable();
    values.chunk_by(PartialEq::eq).max_by_key(|run| run.len()).map(|run| (run[0].clone(), run.len()))
}

impl Remark {
    /// Newest first.
    fn all(connection: &Connection, arguments: &[Option<String>]) -> Result<Vec<Self>> {
        let mut select = connection.prepare(include_str!("remarks.sql"))?;
        let values = (0..ARGUMENTS.len()).map(|at| arguments.get(at).and_then(Option::as_deref));
        let remarks = select.query_map(params_from_iter(values), |row| {
            let (session, time, reference, kind, text, skill, tool, command): (String, _, _, _, _, _, _, _) =
                row.try_into()?;
            Ok(Self { session: xxh3_64(session.as_bytes()), time, reference, kind, text, skill, tool, command })
        })?;
        let mut remarks: Vec<Self> = remarks.collect::<Result<_, _>>()?;
        remarks.sort_by(|a, b| (&b.time, &a.reference, &a.kind).cmp(&(&a.time, &b.reference, &b.kind)));
        Ok(remarks)
    }

    fn is_friction(&self) -> bool {
        self.kind.is_some()
    }

    /// What was refused, stopped or repeated, where the name says enough: a command without its operands, or an
    /// MCP server's tool. That edits were refused says nothing, since each has its own reason.
    fn call(&self) -> Option<String> {
        let Some(command) = &self.command else { return self.tool.clone().filter(|tool| tool.starts_with("mcp")) };
        let first = command.split("&&").map(str::trim).find(|step| !step.starts_with("cd "))?;
        let mut words = first.split_whitespace().skip_while(|word| word.contains('='));
        let program = words.next()?;
        let is_subcommand = |word: &&str| {
            word.starts_with(|c: char| c.is_ascii_lowercase())
                && word.chars().all(|c| c.is_ascii_lowercase() || "-:".contains(c))
        };
        // Only a task runner has a second subcommand. After `git push` comes a remote.
        let count = if words.clone().next() == Some("run") { MAX_CALL_WORDS } else { MAX_CALL_WORDS - 1 };
        Some([program].into_iter().chain(words.take_while(is_subcommand)).take(count).collect::<Vec<_>>().join(" "))
    }
}
