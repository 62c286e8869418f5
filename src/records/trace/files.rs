//! Where traces lie.

use super::Traces;
use crate::records::Kind;
use crate::workspace::{Certainty, Classifier, FileType, Finder, Folder, Role};

pub const LOOKS_FOR: &str = "*.trace.md and *.schema.md";

/// `*.trace.md`.
pub static TRACE: FileType = FileType::new(Kind::Trace.name(), "trace", Certainty::Certain);
/// `*.schema.md` and the like, which is a trace only if it has the envelope.
pub static ARTIFACT: FileType = FileType::new(Kind::Trace.name(), "artifact", Certainty::Possible);

impl Finder for Traces {
    fn kind(&self) -> &'static str {
        TRACE.kind
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["md"]
    }

    fn classifier<'a>(&self, folder: &'a Folder) -> Classifier<'a> {
        let is_in_topics = folder.location.iter().any(|name| name == ".topics");
        Box::new(move |name| {
            let (stem, _) = name.rsplit_once('.').filter(|(_, extension)| extension.eq_ignore_ascii_case("md"))?;
            match stem.rsplit_once('.').map(|(_, suffix)| suffix) {
                Some("trace") => Some(Role::File(&TRACE)),
                Some("schema" | "validator" | "workspace") => Some(Role::File(&ARTIFACT)),
                // Schema files were once named `<id>.md`.
                Some(_) if stem.starts_with("tiinex.") => Some(Role::File(&ARTIFACT)),
                _ => is_in_topics.then_some(Role::File(&ARTIFACT)),
            }
        })
    }

    fn always_enters(&self, name: &str) -> bool {
        name == ".topics"
    }
}
