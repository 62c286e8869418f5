//! Links between artifacts, and the indexed file that one would lead to. Resolving is a matter of
//! text alone: nothing is opened or fetched.

/// The label and target of `[label](target)`.
pub fn split(text: &str) -> Option<(&str, &str)> {
    let (label, rest) = text.strip_prefix('[')?.split_once("](")?;
    let (target, _) = rest.rsplit_once(')')?;
    Some((label.trim(), target.trim()))
}

/// Where a link or a bare path leads. A link's label is only for people.
pub fn target(text: &str) -> &str {
    let target = split(text).map_or(text, |(_, target)| target);
    let target = target.split_once(" \"").map_or(target, |(target, _title)| target);
    target.trim_matches(['`', '<', '>'])
}

/// The id in a schema field or a method's name: the link's label, never its target.
pub fn schema_id(text: &str) -> &str {
    split(text).map_or(text, |(label, _)| label).trim_matches('`')
}

/// What a link's target means.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    /// A path as tables show it.
    Path(String),
    /// `repository::path`, as [`address`] spells it.
    Address(String),
    Url,
    /// An absolute path from the author's computer, or a relative one that climbs out of reach.
    Outside,
}

impl Destination {
    /// `from` is the path of the file that holds the link.
    pub fn of(from: &str, target: &str) -> Self {
        let scheme = target.split_once("://").map(|(scheme, _)| scheme);
        if scheme.is_some_and(|scheme| !scheme.eq_ignore_ascii_case("file")) {
            return Self::Url;
        }
        let path = percent_decoded(target.split('#').next().unwrap_or_default()).replace('\\', "/");
        if let Some((before, within)) = path.split_once("::") {
            // Sealed files have `../../name::path`, from a writer that took the whole for a path.
            let repository = before.rsplit('/').next().unwrap_or_default();
            return joined("", within).map_or(Self::Outside, |within| Self::Address(address(repository, &within)));
        }
        if scheme.is_some() || path.starts_with('/') || path.get(1..3) == Some(":/") {
            return Self::Outside;
        }
        joined(folder(from), &path).map_or(Self::Outside, Self::Path)
    }

    /// The path or address under which the file would be indexed.
    pub fn key(&self) -> Option<&str> {
        match self {
            Self::Path(key) | Self::Address(key) => Some(key),
            Self::Url | Self::Outside => None,
        }
    }
}

/// How other repositories link to a file.
pub fn address(repository: &str, path: &str) -> String {
    format!("{repository}::{path}")
}

/// A path's folder with its closing `/`, or nothing.
pub fn folder(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |slash| slash + 1)]
}

pub fn file_name(path: &str) -> &str {
    &path[folder(path).len()..]
}

/// A link to a file in the same folder, in the strict form that every Tiinex tool reads.
pub fn to_sibling(label: &str, name: &str) -> String {
    let mut link = format!("[{}](", label.replace(['[', ']', '\t'], " ").trim());
    for c in name.chars() {
        if c.is_ascii_control() || " ()%#:<>`\"".contains(c) {
            link.push_str(&format!("%{:02X}", c as u32));
        } else {
            link.push(c);
        }
    }
    link + ")"
}

/// `None` when the path climbs above the start of `folder`.
fn joined(folder: &str, relative: &str) -> Option<String> {
    let mut segments: Vec<&str> = folder.split_terminator('/').collect();
    for segment in relative.split('/') {
        match segment {
            "" | "." => {}
            // The root of an absolute path is an empty segment.
            ".." => _ = segments.pop().filter(|parent| !parent.is_empty())?,
            name => segments.push(name),
        }
    }
    Some(segments.join("/"))
}

fn percent_decoded(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes: Vec<u8> = pieces.next().unwrap_or_default().into();
    for piece in pieces {
        match piece.get(..2).and_then(|hex| u8::from_str_radix(hex, 16).ok()) {
            Some(byte) => bytes.extend([&[byte], &piece.as_bytes()[2..]].concat()),
            None => bytes.extend([b"%", piece.as_bytes()].concat()),
        }
    }
    String::from_utf8(bytes).unwrap_or_else(|_| text.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_target_has_a_destination() {
        let path = |path: &str| Destination::Path(path.into());
        for (written, expected) in [
            ("[Title (old)](001.trace.md)", path("a/b/001.trace.md")),
            ("./../001.trace.md#finding", path("a/001.trace.md")),
            (r"..\c\001.trace.md", path("a/c/001.trace.md")),
            ("[x](<two words.md> \"title\")", path("a/b/two words.md")),
            ("[x](caf%C3%A9%20100%.md)", path("a/b/café 100%.md")),
            ("../../../x.md", Destination::Outside),
            (r"c:\Users\x.md", Destination::Outside),
            ("file:///x.md", Destination::Outside),
            ("/etc/x.md", Destination::Outside),
            ("[x](https://example.invalid/x.md)", Destination::Url),
            ("shop::.topics/x.md", Destination::Address("shop::.topics/x.md".into())),
            ("../../shop::.topics/x.md", Destination::Address("shop::.topics/x.md".into())),
            ("shop::../x.md", Destination::Outside),
        ] {
            assert_eq!(Destination::of("a/b/child.trace.md", target(written)), expected, "{written}");
        }
        assert_eq!(Destination::of("/srv/a/x.md", "../y.md"), path("/srv/y.md"));
    }

    #[test]
    fn a_written_link_leads_back_to_its_file() {
        let name = "001-a (b) 50% #1::[é].trace.md";
        assert_eq!(Destination::of("x.md", target(&to_sibling(name, name))).key(), Some(name));
    }
}
