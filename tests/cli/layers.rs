//! The rules of `ARCHITECTURE.md` that can be read from the source.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

/// From the top down. A module may import from its own layer and from those below it.
const LAYERS: &[&[&str]] = &[
    &["cli", "mcp", "web", "api"],
    &["render"],
    &["service"],
    &["author"],
    &["query", "search"],
    &["insights"],
    &["records"],
    &["cache"],
    &["session"],
    &["agents"],
    &["workspace"],
    &["rules"],
    &["checks"],
    &["formats"],
    &["text"],
    &["error"],
];

/// The crate's roots, and the harness that feeds every layer.
const UNLAYERED: [&str; 3] = ["lib", "main", "fuzz"];

/// A source file's code, without its comments and its tests.
struct Source {
    path: PathBuf,
    /// The top-level module that it belongs to.
    module: String,
    code: String,
}

fn sources() -> Vec<Source> {
    fn files(folder: &Path) -> Vec<PathBuf> {
        let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
    }
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let is_code = |path: &PathBuf| {
        path.extension().is_some_and(|extension| extension == "rs" || extension == "sql") && !path.ends_with("tests.rs")
    };
    let read = |path: PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let lines = text.lines().map(str::trim).take_while(|line| *line != "mod tests {");
        let code: Vec<&str> = lines.filter(|line| !line.starts_with("//") && !line.starts_with("--")).collect();
        let path = path.strip_prefix(&root).unwrap().to_owned();
        let module = path.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs").to_owned();
        Source { path, module, code: code.join("\n") }
    };
    files(&root).into_iter().filter(is_code).map(read).collect()
}

/// The top-level modules that some code names after `crate::`, also in `crate::{a, b::{c, d}}`.
fn imports(code: &str) -> Vec<&str> {
    fn first_name(path: &str) -> &str {
        path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
    }
    let mut modules = Vec::new();
    for path in code.split("crate::").skip(1) {
        modules.push(first_name(path));
        let mut depth = 0;
        for (at, character) in path.char_indices() {
            depth += i32::from(character == '{') - i32::from(character == '}');
            match (depth, character) {
                (0, _) => break,
                (1, '{' | ',') => modules.push(first_name(&path[at + 1..])),
                _ => {}
            }
        }
    }
    modules.retain(|module| !module.is_empty());
    modules
}

#[test]
fn imports_are_found_in_every_form() {
    assert_eq!(imports("use crate::{a, b::{c, d},\n e};\ncrate::f::g(x, y)"), ["a", "b", "e", "f"]);
}

#[test]
fn imports_point_down() {
    let layer = |module: &str| LAYERS.iter().position(|layer| layer.contains(&module));
    let mut upward = Vec::new();
    for source in sources().iter().filter(|source| !UNLAYERED.contains(&source.module.as_str())) {
        let own = layer(&source.module).unwrap_or_else(|| panic!("`{}` is in no layer", source.module));
        let wrong = imports(&source.code).into_iter().filter(|module| layer(module).is_none_or(|other| other < own));
        upward.extend(wrong.map(|module| format!("{} imports {module}", source.path.display())));
    }
    assert_eq!(upward, [""; 0]);
}

#[test]
fn the_cache_and_the_workspace_name_no_kind_and_no_agent() {
    // `pattern` is also the usual word for a glob, so only that kind's table and its quoted name count.
    let kinds = r#"observation|skill|transcript|session|(?:\b|_)traces?(?:\b|_)|\b_patterns\b|"pattern""#;
    let names =
        Regex::new(&format!("(?i){kinds}|claude|codex|gemini|opencode|copilot|qwen|antigravity|\\bcline|vscode"))
            .unwrap();
    let mut named = Vec::new();
    for source in sources().iter().filter(|source| ["cache", "workspace"].contains(&source.module.as_str())) {
        named.extend(names.find_iter(&source.code).map(|name| format!("{}: {}", source.path.display(), name.as_str())));
    }
    assert_eq!(named, [""; 0]);
}

/// The methods of `Service` whose results need no masking, by their reason.
const UNGATED: &[&[&str]] = &[
    // They give settings, or something to make further calls with.
    &["open", "locate_cache", "always_syncing", "without_syncing", "unmasked", "root", "masks_secrets", "is_global"],
    &["watch", "worker", "with_draft", "start_keeping"],
    // Their events pass the gate one by one.
    &["query", "query_guarded"],
    // They give only names, paths and counts.
    &["schema", "report_names", "is_built_in", "parameters_of", "sources", "add_source", "remove_source"],
    &["seal", "stop_keeping", "forget"],
    // A report's SQL has to run as it is, and a citation is always masked.
    &["parse", "observation_from", "finding_from"],
];

#[test]
fn every_operation_answers_through_the_gate() {
    let block = Regex::new(r"(?ms)^impl Service \{$.*?^\}$").unwrap();
    let method = Regex::new(r"pub fn (\w+)([^{]*)\{\n").unwrap();
    let (mut gated, mut ungated) = (0, Vec::new());
    for source in sources() {
        let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(source.path)).unwrap();
        for found in block.find_iter(&text).flat_map(|block| method.captures_iter(block.as_str())) {
            if found[2].contains("Answer<") {
                gated += 1;
            } else if !UNGATED.concat().contains(&&found[1]) {
                ungated.push(found[1].to_owned());
            }
        }
    }
    assert!(gated > 15);
    assert_eq!(ungated, [""; 0], "an operation has to return an `Answer`");
}

#[test]
fn front_ends_have_no_way_around_the_gate() {
    let (mut readers, mut writers) = (Vec::new(), Vec::new());
    let reads = Regex::new(r"\b(?:Snapshot|Connection|Cache)\b(?:::|[,;>)])").unwrap();
    let writes = Regex::new(r"\be?print(?:ln)?!|\bstd(?:out|err)\(\)(?:\.lock|\.write|,)").unwrap();
    for source in sources() {
        let path = source.path.to_str().unwrap().replace('\\', "/");
        if LAYERS[..2].concat().contains(&source.module.as_str()) && reads.is_match(&source.code) {
            readers.push(path.clone());
        }
        if writes.is_match(&source.code) {
            writers.push(path);
        }
    }
    writers.sort();
    assert_eq!(readers, [""; 0], "only the service reads the cache");
    // The last three write a time limit's error, a protocol's error, and events that have passed the gate.
    let known =
        ["cli/messages.rs", "cli/output.rs", "cli/query/watchdog.rs", "mcp/input.rs", "service/worker/child.rs"];
    assert_eq!(writers, known);
}
