//! A rule's globs and regexes. Each is compiled when it is first used, since the hook reads the rules before every
//! call of a tool, and most calls trigger none.

use std::sync::OnceLock;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use regex::RegexBuilder;

/// A search takes time in proportion to the text and to this size, and never more.
const MAX_REGEX_BYTES: usize = 2 << 20;

#[derive(Debug)]
pub struct Globs {
    pub line: u32,
    globs: Vec<String>,
    compiled: OnceLock<Result<Gitignore, String>>,
}

impl Globs {
    pub fn new(line: u32, globs: Vec<String>) -> Self {
        Self { line, globs, compiled: OnceLock::new() }
    }

    pub fn compile(&self) -> Result<&Gitignore, &String> {
        let build = || {
            let mut builder = GitignoreBuilder::new(".");
            builder.allow_unclosed_class(false);
            for glob in &self.globs {
                // `./src` matches nothing in a `.gitignore`, and can only mean `/src`.
                builder.add_line(None, if glob.starts_with("./") { &glob[1..] } else { glob })?;
            }
            builder.build()
        };
        self.compiled.get_or_init(|| build().map_err(|error| error.to_string())).as_ref()
    }

    /// Whether they match a file, given by its path from the project's top.
    pub fn matches(&self, file: &str) -> bool {
        let is_relative = !file.is_empty() && !std::path::Path::new(file).has_root();
        is_relative && self.compile().is_ok_and(|globs| globs.matched_path_or_any_parents(file, false).is_ignore())
    }

    /// Whether they match an absolute path, if any of the folders above it is the top.
    pub fn match_below_any_top(&self, path: &str) -> bool {
        path.rmatch_indices('/').take(64).any(|(slash, _)| self.matches(&path[slash + 1..]))
    }
}

#[derive(Debug)]
pub struct Regex {
    pub line: u32,
    pub source: String,
    ignores_case: bool,
    compiled: OnceLock<Result<regex::Regex, String>>,
}

impl Regex {
    pub fn new(line: u32, source: String, ignores_case: bool) -> Self {
        Self { line, source, ignores_case, compiled: OnceLock::new() }
    }

    pub fn compile(&self) -> Result<&regex::Regex, &String> {
        let build = || {
            let mut builder = RegexBuilder::new(&self.source);
            builder.multi_line(true).crlf(true).case_insensitive(self.ignores_case).size_limit(MAX_REGEX_BYTES);
            // The lines before the last draw the regex again.
            let cause = |error: String| error.lines().last().unwrap_or_default().replace("error: ", "");
            builder.build().map_err(|error| cause(error.to_string()))
        };
        self.compiled.get_or_init(build).as_ref()
    }

    /// Where its first match starts.
    pub fn find(&self, text: &str) -> Option<usize> {
        Some(self.compile().ok()?.find(text)?.start())
    }
}
