//! What failures of one kind have in common, whatever file, line or process they name.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::formats::colour;
use crate::text::secrets;

const MAX_LENGTH: usize = 200;

static ALARM: LazyLock<Regex> = LazyLock::new(|| {
    let words = "error|fail|fatal|panic|exception|denied|not found|no such|cannot|can't|unable|timed out|refused|segmentation fault";
    // Compilers and linters write `file:line:column: message`, which need hold none of those words.
    let diagnostic = r"^[!-~]+\.[a-z]+(?::[0-9]+){1,2}: [!-~]";
    Regex::new(&format!(r"(?i-u){words}|{diagnostic}|^conflict \(")).expect("the pattern is valid")
});

/// A runner's word that something failed, which is the same whatever the cause. Some print it before the cause.
static VERDICT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x-u) ERROR\ task\ failed$ | ^FAIL(?:$|\t) | ^g?make(?:\[[0-9]+\])?:\ \*\*\*\ \[ | ELIFECYCLE
        | ^error\ Command\ failed\ with | ^error:\ [Rr]ecipe\  | ^Found\ [0-9]+\ errors?\. | ^[0-9]+\ tests?\ failed
        | :[0-9]+:\ :\ \#\ ";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Lines that may sound alarming and are not: tests that start or pass, banners, warnings, and echoed commands.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    let passes = r"\.\.\. (?:ok|ignored)$|^test result: ok|^(?:ok|PASS)[ \t]| PASSED(?: |$)|^ *[✓✔]|^ *--- (?:PASS|SKIP)|^\(pass\) ";
    let chatter =
        r"^(?:===|___).*(?:===|___)$|^=== (?:RUN|PAUSE|CONT|NAME) |^> |^\[[^ ]+\] \$ |:[0-9]+: (?:warning|note): ";
    Regex::new(&format!("{passes}|{chatter}")).expect("the pattern is valid")
});

/// How test runners say that a test failed: those of Go, Rust, Python, JavaScript, Ruby, the JVM and .NET, and TAP.
static FAILED_TEST: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?mRx-u) ^\ * (?: ---\ FAIL:\  | FAIL(?:$|[\ \t]) | FAILED\  | test\ result:\ FAILED | \(fail\)\  | not\ ok\ [0-9]
        | (?: =+\ | Tests:?\ + )? [1-9][0-9]*\ fail(?:ed|ing)? (?: $ | , | \ in\  | \ \| | \ \( )
        | [0-9]+\ examples?,\ [1-9][0-9]*\ failure | \[ERROR\]\ Tests\ run: | [0-9]+\ tests\ completed,\ [1-9] | Failed!\ )";
    Regex::new(pattern).expect("the pattern is valid")
});

static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x)
        (?<path> (?:[A-Za-z]:)? [^\s'"`()\[\]<>,:;=]* [/\\] [^\s'"`()\[\]<>,:;]+ | [\w-]+ (?:\.[\w-]+)* \.
            (?: bash|c|cc|cfg|cjs|conf|cpp|cs|css|csv|dart|db|env|exe|go|gz|h|hpp|html|ini|ipynb|java|jpe?g|jsonl?|jsx?
              | kt|lock|log|lua|mdx?|mjs|o|pdf|php|png|proto|pyi?|rb|rs|scss|sh|so|sql|sqlite|svelte|svg|swift|tar|tf
              | tmp|toml|tsv|tsx?|txt|vue|xml|ya?ml|zip ) (?-u:\b)
            (?<called> \x20is\x20not\x20a\x20function )? )
        | (?<hash> (?-u:\b) (?: 0x[0-9a-fA-F]+ | [0-9a-fA-F]{7,} (?:-[0-9a-fA-F]{4,})* ) (?-u:\b) )
        | (?<name> (?-u:\b) (?: [A-Z]{1,3} [0-9]{3,5} (?-u:\b) | [a-z]+ [0-9]+ \. [A-Z] ) )
        | [0-9]+ (?:\.[0-9]+)*"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// The line of a failed call's output that names the error, with secrets, paths, hashes and numbers masked.
pub fn signature(output: &str) -> String {
    let output = colour::strip(output);
    // A secret could not be told once its digits are replaced, or its line is taken out of a private key.
    let output = secrets::mask(&output);
    let line = telling_line(&output).unwrap_or("(no output)");
    let line = line.trim().trim_start_matches("<tool_use_error>").trim_end_matches("</tool_use_error>");
    // Masking shortens a line, so more of it is looked at than will be kept.
    let masked = VARIABLE.replace_all(&line[..line.floor_char_boundary(5 * MAX_LENGTH)], mask);
    masked.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(MAX_LENGTH).collect()
}

/// The [`signature`] of output in which a test failed. `cargo test | tail` exits with 0, so only the output can tell.
pub fn test_failure(output: &str) -> Option<String> {
    if FAILED_TEST.is_match(&colour::strip(output)) { Some(signature(output)) } else { None }
}

fn telling_line(output: &str) -> Option<&str> {
    // A progress meter writes over its line after a carriage return.
    let lines = || output.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
    let told = || lines().filter(|line| !is_framing(line));
    let alarms = || told().filter(|line| ALARM.is_match(line) && !NOISE.is_match(line));
    let causes = || alarms().filter(|line| !VERDICT.is_match(line));
    let prints_usage = || told().any(|line| line.starts_with("usage: ") || line.starts_with("Usage:"));
    // pytest marks the error with an `E`. A traceback indents the code that it quotes, and not the error itself.
    // A program that prints its usage first says what it objects to.
    (lines().find_map(|line| line.strip_prefix("E ").filter(|rest| !rest.trim().is_empty())))
        .or_else(|| causes().find(|line| !line.starts_with([' ', '\t'])))
        .or_else(|| told().next().filter(|_| prints_usage()))
        .or_else(|| causes().next())
        .or_else(|| alarms().next())
        .or_else(|| told().next_back())
        .or_else(|| lines().next())
}

fn is_framing(line: &str) -> bool {
    super::ALL.iter().flat_map(|agent| agent.output_framing()).any(|start| line.starts_with(start))
}

fn mask(found: &Captures<'_>) -> String {
    // `sqlite3.Error`, `E0308` and `TS2345` say which error it is.
    // In `res.json is not a function`, so does what looks like a file.
    let masked = if found.name("name").or(found.name("called")).is_some() {
        &found[0]
    } else if found.name("path").is_some() {
        "<path>"
    } else if found.name("hash").is_some_and(|hash| !hash.as_str().bytes().all(|byte| byte.is_ascii_digit())) {
        "<hash>"
    } else {
        "<n>"
    };
    masked.to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_test_is_told_from_its_output() {
        for (output, expected) in [
            ("ok  \tshop/cart\n--- FAIL: TestTotal (0.01s)\nFAIL", Some("--- FAIL: TestTotal (<n>s)")),
            ("test result: FAILED. 1 failed", Some("test result: FAILED. <n> failed")),
            ("\x1b[31m=== 2 failed, 7 passed in 0.3s ===\x1b[0m", Some("=== <n> failed, <n> passed in <n>s ===")),
            ("Tests:       1 failed, 4 passed\r\n", Some("Tests: <n> failed, <n> passed")),
            ("(pass) fails on no input\n(fail) adds up\n 1 fail", Some("(fail) adds up")),
            ("test result: ok. 3 passed; 0 failed", None),
            (" 12 pass\n 0 fail", None),
            ("FAIL_TO_PASS lists the tests\n3 failed logins were seen", None),
        ] {
            assert_eq!(test_failure(output).as_deref(), expected, "{output}");
        }
    }
}
