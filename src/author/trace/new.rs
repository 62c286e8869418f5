//! Creating a trace: its folder, its lineage label, and its seal.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use unicode_normalization::UnicodeNormalization;

use super::catalogue::Catalogue;
use super::draft::{Draft, Parent};
use super::footer::{self, Links};
use super::permalink::schema_reference;
use crate::author::files;
use crate::checks::trace::contract::{self, Subject};
use crate::checks::trace::integrity::Target;
use crate::checks::trace::schemas::Rules;
use crate::formats::trace::{self, Trace, envelope, lineage, link};
use crate::formats::{Severity, date, quote, shell_word};
use crate::workspace::Workspace;

/// Where a new trace goes, as the user typed it.
pub enum Place<'a> {
    /// Beside this trace, as its child.
    Parent(&'a str),
    /// In this folder, at the start of a lineage.
    Folder(&'a str),
    /// In the workspace's `.topics`.
    Default,
}

#[derive(Debug, serde::Serialize)]
pub struct Created {
    pub path: String,
    pub schema: &'static str,
    pub title: String,
    pub created_at: String,
    pub lineage: String,
    pub parent_path: Option<String>,
    /// It has a parent, but no digest towards it, because the parent has no seal to copy.
    pub parent_unsealed: bool,
    pub digest: Option<String>,
}

pub fn create(workspace: &Workspace, mut draft: Draft, place: &Place<'_>) -> Result<Created> {
    draft.title = draft.title.trim().into();
    ensure!(!draft.title.is_empty(), "the title is empty");
    ensure!(!draft.title.contains(['\n', '\r']), "the title has to be one line");
    let catalogue = Catalogue::new(workspace)?;
    let (folder, parent_path) = match *place {
        Place::Parent(typed) => catalogue.find(typed).map(|path| (link::folder(path).into(), Some(path)))?,
        Place::Folder(typed) => (folder_prefix(&workspace.typed_path(typed)), None),
        Place::Default => (".topics/".into(), None),
    };
    let location = workspace.confine(&format!("{folder}."))?;
    let rules = catalogue.schemas().rules(draft.schema, &folder);
    draft.complete(&rules.contract);

    let created_at = date::utc_time(&jiff::Timestamp::now().to_string())?;
    let (bytes, parent_unsealed) = compose(&catalogue, &draft, &folder, parent_path, &created_at)?;
    let written = trace::parse(&bytes);
    let parent_label = parent_path.and_then(|path| lineage::label(link::file_name(path)));
    let ending = name_ending(&draft, &written, &lineage::next(parent_label, []), &rules)?;

    let label = claim(&location, parent_label, &ending, &bytes)?;
    Ok(Created {
        path: format!("{folder}{label}{ending}"),
        schema: draft.schema,
        title: draft.title,
        created_at,
        lineage: label,
        parent_path: parent_path.map(String::from),
        parent_unsealed,
        digest: written.digests.v2,
    })
}

fn folder_prefix(path: &str) -> String {
    if matches!(path, "" | ".") { String::new() } else { format!("{}/", path.trim_end_matches('/')) }
}

/// The sealed file, and whether its parent had no seal.
fn compose(
    catalogue: &Catalogue<'_>,
    draft: &Draft,
    folder: &str,
    parent: Option<&str>,
    now: &str,
) -> Result<(Vec<u8>, bool)> {
    let reference = |id: &str| schema_reference(catalogue, id, folder, parent);
    let seal = |text: String, links: OnlyParent| {
        check_structure(draft, &trace::parse(text.as_bytes()))?;
        footer::seal(text.as_bytes(), &links).context("the trace cannot be sealed")
    };
    let Some(path) = parent else { return Ok((seal(draft.text(None, now, reference), OnlyParent(None))?, false)) };
    let bytes = catalogue.read(path)?;
    let parent = trace::parse(&bytes);
    parent.decoded.ensure_valid(path)?;
    let schema = parent.schema().with_context(|| format!("{path} cannot be a parent: it names no schema"))?;
    let target = Target::of(&parent);
    if target.sealed && target.seal.is_none() {
        bail!(
            "the parent does not match its seal; if its changes were meant, run `obs seal --recursive {}` first",
            shell_word(path)
        );
    }
    let created_at = parent.current("Created At").and_then(|written| envelope::created_at(written).ok());
    let text = draft.text(Some(&Parent { name: link::file_name(path), schema, created_at }), now, reference);
    let unsealed = target.seal.is_none();
    Ok((seal(text, OnlyParent(Some(target)))?, unsealed))
}

/// A new trace links to nothing else.
struct OnlyParent(Option<Target>);

impl Links for OnlyParent {
    fn target(&self, _: &str) -> Option<Target> {
        self.0.clone()
    }

    fn same(&self, _: &str, _: &str) -> bool {
        true
    }
}

/// The user's text must not pass for the trace's own headings or footer.
fn check_structure(draft: &Draft, written: &Trace<'_>) -> Result<()> {
    ensure!(
        written.footer.is_none() && written.look_alike.is_none(),
        "no title or line may be `{}`: digests would take it for the footer",
        trace::footer::HEADING
    );
    let headings = written.outline.headings.iter().filter(|heading| heading.level <= 2);
    let expected = std::iter::once(draft.title.as_str()).chain(draft.section_names());
    ensure!(
        headings.map(|heading| heading.text.as_str()).eq(expected),
        "a section's text has a `#` or `##` heading, or an open code fence; use `###`, and close each fence"
    );
    Ok(())
}

/// What follows the label in the file's name: the first ending with which the trace is valid.
fn name_ending(draft: &Draft, written: &Trace<'_>, label: &str, rules: &Rules) -> Result<String> {
    let envelope = contract::envelope_fields(written.envelope.as_ref());
    let mut first_error = None;
    for ending in [format!("-{}", slug(&draft.title, draft.noun)), format!("-{}", draft.noun), String::new()] {
        let path = &format!("{label}{ending}.trace.md");
        let subject = Subject { path, envelope: &envelope, outline: &written.outline, body_line: written.body.line };
        match contract::check(&subject, rules).into_iter().find(|problem| problem.severity == Severity::Error) {
            Some(problem) => _ = first_error.get_or_insert(problem.message),
            None => return Ok(format!("{ending}.trace.md")),
        }
    }
    bail!("{} would not be valid: {}", quote(&draft.title), first_error.unwrap_or_default())
}

/// Lower-case ASCII words, which every file system and every link can hold.
fn slug(title: &str, noun: &str) -> String {
    const MAX_LENGTH: usize = 48;
    let plain = title.nfkd().filter(|&c| c != '\'' && !unicode_normalization::char::is_combining_mark(c));
    let plain = plain.collect::<String>().to_lowercase();
    let mut words = plain.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).peekable();
    // A number at the start would be read as part of the label.
    let starts_with_word = words.peek().is_some_and(|word| word.bytes().any(|byte| !byte.is_ascii_digit()));
    let mut slug = String::from(if starts_with_word { "" } else { noun });
    for word in words {
        if slug.len() + word.len() >= MAX_LENGTH {
            break;
        }
        slug.extend([if slug.is_empty() { "" } else { "-" }, word]);
    }
    if slug.is_empty() { noun.into() } else { slug }
}

/// Writes the file under the next free label. Names differ by their slugs, so only the folder's lock
/// keeps two writers from one label.
fn claim(folder: &Path, parent_label: Option<&str>, ending: &str, bytes: &[u8]) -> Result<String> {
    let cannot = || format!("cannot write in {}", folder.display());
    fs::create_dir_all(folder).with_context(cannot)?;
    let _lock = files::lock_folder(folder);
    let entries: std::io::Result<Vec<_>> = fs::read_dir(folder).with_context(cannot)?.collect();
    let names: Vec<String> = entries?.iter().map(|entry| entry.file_name().to_string_lossy().into()).collect();
    let traces = names.iter().filter(|name| lineage::strip_suffix(name, ".trace.md").is_some());
    let label = lineage::next(parent_label, traces.map(String::as_str));
    let path = folder.join(format!("{label}{ending}"));
    ensure!(files::create(&path, bytes)?, "{} was created meanwhile; try again", path.display());
    Ok(label)
}

#[cfg(test)]
mod tests {
    use super::slug;

    #[test]
    fn a_slug_is_safe_and_never_part_of_the_label() {
        for (title, expected) in [
            ("Café's gate: ../../etc", "cafes-gate-etc"),
            ("404 on login", "finding-404-on-login"),
            ("数据库", "finding"),
            (&"x".repeat(300), "finding"),
        ] {
            assert_eq!(slug(title, "finding"), expected);
        }
    }
}
