//! A schema's `## Schema Validation Contract`, reduced to what a validator can enforce.
//!
//! In it `### Name` opens a group, a plain line is a category's label, and the list below holds the
//! category's items. An item with `Name: value` items under it is a declaration.

use serde::{Deserialize, Serialize};

use super::item::{Field, Item};
use super::{is_rule, too_long};
use crate::formats::{Problem, markdown, quote};
use crate::text::nearest;

pub const HEADING: &str = "Schema Validation Contract";

/// Every trace of a schema is held against each of its rules, so their number is bounded. The
/// largest published contract has about 350 lines.
const MAX_LINES: usize = 2000;

/// The categories that are enforced.
const CATEGORIES: [&str; 8] = [
    "Required Shape",
    "Required Fields",
    "Optional Fields",
    "Instance Target",
    "Entry Shape",
    "Allowed Shapes",
    "Field Value Constraints",
    "Inheritance Overrides",
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Contract {
    pub needs_title: bool,
    pub sections: Vec<String>,
    pub field_groups: Vec<FieldGroup>,
    /// Required fields such as `Current -> Why`.
    pub envelope_fields: Vec<String>,
    pub constraints: Vec<Constraint>,
    /// Patterns such as `<lineage>-<topic-slug>.trace.md`.
    pub file_names: Vec<String>,
    /// Its sections replace the inherited ones, and do not add to them.
    pub replaces_sections: bool,
    /// Inherited groups whose required fields it replaces.
    pub replaced_groups: Vec<String>,
}

/// A heading that owns fields.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Target {
    pub level: usize,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FieldGroup {
    pub name: String,
    pub target: Target,
    pub required: Vec<String>,
    pub optional: Vec<String>,
    /// The fields belong to each entry of a list, not to the heading.
    pub per_entry: bool,
}

/// The values that a field may have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Constraint {
    pub target: Target,
    pub field: String,
    pub values: Vec<String>,
    pub shapes: Vec<String>,
    /// Under an open policy, another value is unresolved and not wrong.
    pub closed: bool,
}

impl Contract {
    pub(super) fn parse(text: &str, first_line: u32, problems: &mut Vec<Problem>) -> Self {
        let groups = groups(text, first_line, problems);
        let mut contract = Self::default();
        for group in &groups {
            contract.read_shape(group);
            contract.read_fields(group);
            contract.read_constraints(group, &groups);
            contract.read_overrides(group);
        }
        contract
    }

    fn read_shape(&mut self, group: &Group<'_>) {
        for item in group.items("Required Shape") {
            let section = item.text.strip_prefix("`## ").and_then(|rest| rest.split_once('`'));
            match section {
                // Words after it, as in "section when one exists", make it prose.
                Some((name, rest)) if matches!(rest.trim().trim_end_matches('.'), "" | "section") => {
                    self.sections.push(name.trim().into());
                }
                _ => self.needs_title |= item.text.starts_with("first body "),
            }
        }
        if group.name == "File Naming" {
            let shapes = group.names("Allowed Shapes").filter(|shape| shape.ends_with(".md"));
            self.file_names.extend(shapes.map(String::from));
        }
    }

    fn read_fields(&mut self, group: &Group<'_>) {
        let (envelope, required): (Vec<String>, _) =
            group.names("Required Fields").map(String::from).partition(|name| name.contains("->"));
        self.envelope_fields.extend(envelope);
        let optional: Vec<String> =
            group.names("Optional Fields").filter(|name| !name.contains("->")).map(String::from).collect();
        if !required.is_empty() || !optional.is_empty() {
            let (name, target) = (group.name.into(), group.target());
            let per_entry = group.items("Entry Shape").next().is_some();
            self.field_groups.push(FieldGroup { name, target, required, optional, per_entry });
        }
    }

    fn read_constraints(&mut self, group: &Group<'_>, groups: &[Group<'_>]) {
        for declaration in group.items("Field Value Constraints") {
            let field = bare(declaration.text);
            // A group that does not declare the field may share the constraint with groups that do.
            let shared = |other: &&Group<'_>| group.names("Applies To").any(|name| name == other.name);
            let mut owners: Vec<&Group<'_>> =
                groups.iter().filter(|other| !group.declares(field) && other.declares(field)).filter(shared).collect();
            if owners.is_empty() {
                owners.push(group);
            }
            self.constraints.extend(owners.iter().map(|owner| Constraint {
                target: owner.target(),
                field: field.into(),
                values: declaration.values("Allowed Value").map(String::from).collect(),
                shapes: declaration.values("Allowed Shape").map(String::from).collect(),
                closed: declaration.values("Domain Policy").any(|policy| policy == "closed"),
            }));
        }
    }

    fn read_overrides(&mut self, group: &Group<'_>) {
        self.replaces_sections |= group.name.starts_with("Parent ") && group.name.ends_with(" Specialization");
        for declaration in &group.items {
            if declaration.values("Merge Operation").any(|operation| operation == "override") {
                self.replaces_sections = true;
                for node in declaration.values("Parent Node") {
                    if let [_, name, "Required Fields"] = node.split(" / ").map(str::trim).collect::<Vec<_>>()[..] {
                        self.replaced_groups.push(name.into());
                    }
                }
            }
        }
    }
}

struct Group<'a> {
    name: &'a str,
    items: Vec<Declaration<'a>>,
}

struct Declaration<'a> {
    category: &'a str,
    text: &'a str,
    fields: Vec<Field>,
}

impl<'a> Group<'a> {
    fn items(&self, category: &str) -> impl Iterator<Item = &Declaration<'a>> {
        self.items.iter().filter(move |item| item.category == category)
    }

    fn names(&self, category: &str) -> impl Iterator<Item = &'a str> {
        self.items(category).map(|item| bare(item.text))
    }

    fn declares(&self, field: &str) -> bool {
        self.names("Required Fields").chain(self.names("Optional Fields")).any(|name| name == field)
    }

    fn target(&self) -> Target {
        let written = self.names("Instance Target").next().unwrap_or(self.name);
        let text = written.trim_start_matches('#');
        let hashes = written.len() - text.len();
        Target { level: if hashes == 0 { 2 } else { hashes }, text: text.trim().into() }
    }
}

impl Declaration<'_> {
    fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.fields.iter().filter(move |field| field.name == name).map(|field| bare(&field.value))
    }
}

fn groups<'a>(text: &'a str, first_line: u32, problems: &mut Vec<Problem>) -> Vec<Group<'a>> {
    let mut groups: Vec<Group<'_>> = Vec::new();
    let (mut category, mut outer_indent) = ("", None);
    let lines = markdown::lines(text);
    let written = lines.iter().take_while(|line| !is_rule(line)).filter(|line| !line.fenced);
    for (count, (line, item)) in written.filter_map(|line| Some((line, Item::of(line)?))).enumerate() {
        let number = first_line + line.number - 1;
        if count == MAX_LINES {
            problems.push(too_long("contract", MAX_LINES, number));
            break;
        }
        if let Some((3, name)) = line.heading() {
            groups.push(Group { name, items: Vec::new() });
            category = "";
        } else if item.bullet.is_none() && item.indent == 0 {
            (category, outer_indent) = (item.text.trim_matches(['*', ':']), None);
            problems.extend(misspelt(category, number));
        } else if let Some(group) = groups.last_mut().filter(|_| item.bullet.is_some()) {
            match group.items.last_mut().filter(|_| outer_indent.is_some_and(|outer| item.indent > outer)) {
                Some(declaration) => declaration.fields.extend(item.field()),
                None => {
                    group.items.push(Declaration { category, text: item.text, fields: Vec::new() });
                    outer_indent = Some(item.indent);
                }
            }
        }
    }
    groups
}

/// Schemas may add labels and old ones have loose prose, so only a near miss is worth a word.
fn misspelt(label: &str, line: u32) -> Option<Problem> {
    let meant = nearest(label, CATEGORIES).filter(|meant| *meant != label && label != "Allowed Labels")?;
    let message = format!("{} is no category of a contract, so its items are not enforced", quote(label));
    Some(Problem::warning(line, "contract-syntax", message).hint(format!("write `{meant}`")))
}

fn bare(text: &str) -> &str {
    text.trim_matches('`').trim()
}
