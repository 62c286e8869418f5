//! Links to schemas at a fixed commit, which Tiinex's validator wants in place of bare ids. Such a
//! link is only ever copied: a commit cannot be worked out, and a wrong one would mislead.

use std::sync::LazyLock;

use regex::Regex;

use super::catalogue::Catalogue;
use crate::formats::decode::decode;
use crate::formats::trace::{self, link};

/// The links that Tiinex's published discovery and finding schemas give for their own parents.
const PUBLISHED: [&str; 2] = [
    "https://github.com/Tiinex/docs/blob/df3260c77a7c14b2ece67456d1a9fe4b3e026a7c/.topics/.schemas/tiinex.root.v1.schema.md",
    "https://github.com/Tiinex/docs/blob/2bf1fbeddb1bad6c98fed68bd2abb15099e91a4d/.topics/.schemas/discovery/tiinex.discovery.v1.schema.md",
];

static PERMALINK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^https://github\.com/[\w.-]+/[\w.-]+/blob/[0-9a-f]{40}/[\w./%-]+$").expect("the pattern is valid")
});

/// How a new trace in `folder` names a schema: as a link if one is known, and else by its id. The
/// parent's link is preferred, then those of the same folder, so that a lineage stays on one version.
pub fn schema_reference(catalogue: &Catalogue<'_>, id: &str, folder: &str, parent: Option<&str>) -> String {
    let mut paths: Vec<&str> = catalogue.paths().collect();
    // Within a folder, later labels are the newer traces.
    paths.reverse();
    paths.sort_by_key(|&path| (Some(path) != parent, link::folder(path) != folder));
    let in_workspace = paths.into_iter().find_map(|path| permalink_in(&catalogue.read(path).ok()?, id));
    let published = PUBLISHED.into_iter().find(|url| is_permalink_to(url, id));
    in_workspace.as_deref().or(published).map_or_else(|| id.to_owned(), |url| format!("[{id}]({url})"))
}

/// The permalink with which a trace's envelope names this schema.
fn permalink_in(bytes: &[u8], id: &str) -> Option<String> {
    // Most traces have none, and this spares parsing them.
    if !decode(bytes).text.contains(&format!("[{id}](https://")) {
        return None;
    }
    let envelope = trace::parse(bytes).envelope?;
    let fields = [envelope.schema(), envelope.parent("Parent Schema"), envelope.current("Envelope Schema")];
    let naming_it = fields.into_iter().flatten().filter(|field| link::schema_id(&field.value) == id);
    naming_it.map(|field| link::target(&field.value)).find(|url| is_permalink_to(url, id)).map(String::from)
}

fn is_permalink_to(url: &str, id: &str) -> bool {
    // Schema files were once named `ID.md`, and links to old commits still are.
    PERMALINK.is_match(url) && matches!(link::file_name(url).strip_prefix(id), Some(".schema.md" | ".md"))
}
