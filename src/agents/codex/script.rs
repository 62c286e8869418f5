//! Code mode: the model calls one tool, `exec`, with JavaScript that calls the others as `tools.NAME(...)`.
//! This reads what can be told of such a script without running it, and the header of its output.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// The tool that runs a script, and the one that fetches the rest of a slow script's output.
pub const RUN: &str = "exec";
pub const WAIT: &str = "wait";

const STRING: &str = r#""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|(?:String\.raw)?`(?:[^`\\]|\\(?s:.))*`"#;

static TOOL: LazyLock<Regex> = LazyLock::new(|| compile(r"(?-u)\btools\.(\w+)\s*\("));
static COMMAND: LazyLock<Regex> =
    LazyLock::new(|| compile(&format!(r#"(?-u:\b)(?:cmd|command)["']?[ \t]*:[ \t\r\n]*({STRING})"#)));
static WORKDIR: LazyLock<Regex> =
    LazyLock::new(|| compile(&format!(r#"(?-u:\b)workdir["']?[ \t]*:[ \t\r\n]*({STRING})"#)));
static LITERAL: LazyLock<Regex> = LazyLock::new(|| compile(STRING));
static ESCAPES: LazyLock<Regex> =
    LazyLock::new(|| compile(r"(?:\\u[[:xdigit:]]{4})+|\\u\{[[:xdigit:]]+\}|\\x[[:xdigit:]]{2}|\\(?s:.)"));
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

/// The working folder that a script spells out, if it is the same for all its commands.
pub fn working_folder(script: &str) -> Option<String> {
    let mut folders: Vec<String> = WORKDIR.captures_iter(script).map(|found| unquote(&found[1])).collect();
    let is_shared = folders.len() == COMMAND.find_iter(script).count() && folders.iter().all(|it| *it == folders[0]);
    if is_shared { folders.pop() } else { None }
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
    if let Some(raw) = literal.strip_prefix("String.raw") {
        return raw[1..raw.len() - 1].to_owned();
    }
    serde_json::from_str(literal).unwrap_or_else(|_| {
        ESCAPES.replace_all(&literal[1..literal.len() - 1], |found: &Captures<'_>| unescape(&found[0])).into_owned()
    })
}

fn unescape(escape: &str) -> String {
    let hexadecimal = |digits: &str| u32::from_str_radix(digits.trim_matches(['{', '}']), 16).ok();
    match &escape[1..] {
        "n" => "\n".into(),
        "t" => "\t".into(),
        "r" => "\r".into(),
        // The literal goes on in the next line.
        "\n" => String::new(),
        other if other.chars().count() == 1 => other.into(),
        code => {
            let single = hexadecimal(&code[1..]).and_then(char::from_u32).map(String::from);
            // A run of `\uXXXX` is spelled as in JSON, and may hold pairs of surrogates.
            single.or_else(|| serde_json::from_str(&format!("\"{escape}\"")).ok()).unwrap_or("\u{fffd}".into())
        }
    }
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

#[cfg(test)]
mod tests {
    use super::commands;

    #[test]
    fn a_literal_has_the_value_that_javascript_gives_it() {
        for (literal, value) in [
            (r#""a\tb""#, "a\tb"),
            (r"'it\'s caf\u00e9 \x41\\n'", "it's café A\\n"),
            (r"`\ud83d\ude00 \u{1f600} \ud83d`", "😀 😀 \u{fffd}"),
            ("`one \\\nline`", "one line"),
            (r"String.raw`grep '\d\n'`", r"grep '\d\n'"),
        ] {
            assert_eq!(commands(&format!("tools.exec_command({{cmd: {literal}}})")).collect::<Vec<_>>(), [value]);
        }
    }
}
