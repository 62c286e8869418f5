//! Code mode: the model calls one tool, `exec`, with JavaScript that calls the others as `tools.NAME(...)`.
//! This reads what can be told of such a script without running it, and the header of its output.

use std::sync::LazyLock;

use regex::Regex;

/// The tool that runs a script, and the one that fetches the rest of a slow script's output.
pub const RUN: &str = "exec";
pub const WAIT: &str = "wait";

const STRING: &str = r#""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\(?s:.))*`"#;

static TOOL: LazyLock<Regex> = LazyLock::new(|| compile(r"(?-u)\btools\.(\w+)\s*\("));
static COMMAND: LazyLock<Regex> =
    LazyLock::new(|| compile(&format!(r#"(?-u:\b)(?:cmd|command)["']?[ \t]*:[ \t\r\n]*({STRING})"#)));
static LITERAL: LazyLock<Regex> = LazyLock::new(|| compile(STRING));
static EXIT_CODE: LazyLock<Regex> = LazyLock::new(|| {
    compile(r#"(?m)(?:"exit_code": ?|^exit_code[:=] ?|^Exit code: |^Process exited with code )-?[1-9]"#)
});

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// Whether a call's input is a script rather than JSON or a patch.
pub fn is_script(input: &str) -> bool {
    !input.trim_start().starts_with(['{', '*']) && TOOL.is_match(input)
}

/// The tool that a script calls, if it mentions just one.
pub fn only_tool(script: &str) -> Option<&str> {
    let mut tools = TOOL.captures_iter(script).filter_map(|found| Some(found.get(1)?.as_str()));
    let first = tools.next()?;
    tools.all(|tool| tool == first).then_some(first)
}

/// The shell commands that a script spells out.
pub fn commands(script: &str) -> impl Iterator<Item = String> {
    COMMAND.captures_iter(script).map(|found| unquote(&found[1]))
}

/// The patches that a script spells out.
pub fn patches(script: &str) -> impl Iterator<Item = String> {
    let literals = LITERAL.find_iter(script).map(|found| found.as_str());
    literals.filter(|literal| literal.contains("*** Begin Patch")).map(unquote)
}

/// Whether a script printed the exit code of a command that failed.
pub fn prints_failure(output: &str) -> bool {
    EXIT_CODE.is_match(output)
}

/// The value of a JavaScript string literal.
fn unquote(literal: &str) -> String {
    if let Ok(text) = serde_json::from_str(literal) {
        return text;
    }
    let (mut text, mut characters) = (String::new(), literal[1..literal.len() - 1].chars());
    while let Some(character) = characters.next() {
        text.push(match (character, (character == '\\').then(|| characters.next()).flatten()) {
            (_, Some('n')) => '\n',
            (_, Some('t')) => '\t',
            (_, Some('r')) => '\r',
            (_, Some(escaped)) => escaped,
            (plain, None) => plain,
        });
    }
    text
}

/// How a script stands, by the first line of its output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status<'a> {
    /// It threw nothing, though a command in it may have failed.
    Completed,
    Failed,
    Terminated,
    Running {
        cell: &'a str,
    },
}

impl<'a> Status<'a> {
    pub fn of(output: &'a str) -> Option<Self> {
        match output.lines().next()?.trim_end() {
            "Script completed" => Some(Self::Completed),
            "Script failed" => Some(Self::Failed),
            "Script terminated" => Some(Self::Terminated),
            line => line.strip_prefix("Script running with cell ID ").map(|cell| Self::Running { cell }),
        }
    }
}
