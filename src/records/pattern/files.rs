//! Where pattern logs lie.

use super::Patterns;
use crate::records::Kind;
use crate::workspace::{Certainty, Classifier, FileType, Finder, Folder, Role};

pub const LOOKS_FOR: &str = ".planning/patterns/*.jsonl";

pub static LOG: FileType = FileType::new(Kind::Pattern.name(), "log", Certainty::Certain);

impl Finder for Patterns {
    fn kind(&self) -> &'static str {
        LOG.kind
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["jsonl"]
    }

    fn classifier<'a>(&self, folder: &'a Folder) -> Classifier<'a> {
        let is_declared = folder.below_source(LOG.kind).is_some_and(|below| below.as_os_str().is_empty());
        let has_logs = is_declared || is_usual_folder(folder);
        Box::new(move |name| (has_logs && name.ends_with(".jsonl") && !is_temporary(name)).then_some(Role::File(&LOG)))
    }

    fn always_enters(&self, name: &str) -> bool {
        name == ".planning"
    }

    fn expects_records_in(&self, path: &str) -> bool {
        path.rsplit('/').next() == Some("patterns")
    }
}

pub fn is_usual_folder(folder: &Folder) -> bool {
    folder.names_upward() == ["patterns", ".planning"]
}

/// The program that owns these logs rewrites one through such a copy.
fn is_temporary(name: &str) -> bool {
    name.starts_with(".prune-") || name.starts_with(".compact-")
}
