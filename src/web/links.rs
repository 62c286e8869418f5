//! Where the cells of a report lead. Reports are plain SQL, so a name goes by its column, which means the same in
//! every table. What a count has counted cannot be told from its column, so [`counts`] lists those that are known.

mod counts;

pub use counts::PROBLEMS;

use super::address;
use super::params::{Params, segment};
use crate::query::Section;
use crate::render::html::{Linker, NamedRow, Span};

pub fn session(id: &str) -> String {
    address::of(&format!("/sessions/{}", segment(id)))
}

/// Anything that `obs show` takes.
pub fn record(reference: &str) -> String {
    match reference.strip_prefix("session:") {
        Some(id) => session(id),
        None => Params::default().and("ref", reference).url("/show"),
    }
}

pub fn skill(name: &str) -> String {
    address::of(&format!("/skills/{}", segment(name)))
}

/// An address from a transcript, if it is one on the web.
pub fn outside(address: &str) -> Option<String> {
    if address.starts_with("https://") || address.starts_with("http://") { Some(address.into()) } else { None }
}

/// The links of one report.
#[derive(Default)]
pub struct Links {
    /// The dates, the project and the agent that its figures are about.
    pub scope: Params,
    /// The report's name, if it is the built-in one and no parameter changes what it counts.
    pub built_in: Option<String>,
    /// The route that runs it, and all that it was run with.
    pub route: String,
    pub params: Params,
    pub offers_logging: bool,
}

impl Linker for Links {
    fn spans(&self, row: NamedRow<'_>, column: &str, text: &str) -> Vec<Span> {
        match (column, row.get(column).filter(|_| !text.is_empty())) {
            ("ids" | "refs" | "labels" | "restated_by", Some(refs)) => listed(&refs, text),
            (_, value) => {
                let href =
                    value.and_then(|value| self.counted(row, column).or_else(|| self.named(row, column, &value)));
                vec![Span { text: text.into(), href }]
            }
        }
    }

    /// Friction that no observation covers can be logged.
    fn action(&self, row: NamedRow<'_>) -> Option<Span> {
        let is_friction = row.has("theme") || (row.has("kind") && row.has("prompt_ref"));
        let reference = row
            .get("theme_ref")
            .or(row.get("ref"))
            .filter(|_| self.offers_logging && is_friction && row.get("observation").is_none())?;
        Some(Span { text: "Log".into(), href: Some(Params::default().and("from", reference).url("/observations/new")) })
    }

    fn all_rows(&self, section: &Section) -> Option<String> {
        let params = self.params.clone().without(&["page"]).and("section", &section.name);
        let lifted = match section.limit_parameter() {
            Some(name) => params.and(&format!("p.{name}"), "-1"),
            None => params.and("rows", "all"),
        };
        Some(lifted.url(&self.route))
    }
}

impl Links {
    /// The page of what a value names.
    fn named(&self, row: NamedRow<'_>, column: &str, value: &str) -> Option<String> {
        // The placeholders of reports, such as `(no skill)`, name nothing.
        if value.starts_with('(') && value.ends_with(')') && column != "area" {
            return None;
        }
        let record_in = |column: &str| row.get(column).map(|reference| record(&reference));
        let own_session = || row.get("session_id").or_else(|| row.get("short_id")).map(|id| session(&id));
        let is_about_notes = ["open", "area", "status"].iter().any(|column| row.has(column));
        let undated = || self.scope.only(&["project", "agent"]);
        let entries = |filter: &str| self.entries(row).and(filter, value);
        match column {
            "ref" | "path" | "file" | "project_file" => Some(record(value)),
            "url" => outside(value),
            "observation" | "summary" => record_in("observation_ref"),
            "theme" if row.has("theme_ref") => record_in("theme_ref"),
            "session_id" | "short_id" => Some(session(value)),
            "id" | "label" | "title" | "name" | "error" | "text" | "prompt" | "theme" | "subject" | "work"
            | "detail" => record_in("ref").or_else(own_session),
            "rule" if row.has("verdict") || matches!(self.built_in.as_deref(), Some("rules" | "weekly")) => {
                Some(self.rule(value))
            }
            "skill" | "skill_key" if row.has("proposals") => {
                Some(entries("proposes").and("status", "all").url("/observations"))
            }
            "skill" | "skill_key" => Some(skill(value)),
            "target" | "area" | "store" | "project" if column != "project" || is_about_notes => {
                Some(entries(column).with("status", row.get("status")).url("/observations"))
            }
            "project" => self.counted(row, "sessions").or(Some(self.scope.clone().and(column, value).url("/sessions"))),
            "day" if row.has("open") => Some(undated().and("until", value).url("/")),
            "day" | "date" if row.has("sessions") || row.has("cost_usd") => {
                self.counted(row, "sessions").or(Some(undated().on_day(value).url("/sessions")))
            }
            "week" if is_week(value) => Some(undated().and("week", value).url("/")),
            // `earlier_ref` goes with `earlier_title`, and so on.
            _ => match column.rsplit_once('_')? {
                (prefix, "ref" | "id" | "label" | "title") => record_in(&format!("{prefix}_ref")),
                _ => None,
            },
        }
    }

    fn rule(&self, name: &str) -> String {
        self.scope.url(&format!("/rules/{}", segment(name)))
    }

    /// The filters of the queue that every cell of a row has in common. The queue is today's, whatever the dates.
    fn entries(&self, row: NamedRow<'_>) -> Params {
        Params::default().with("project", row.get("project").or(self.scope.owned("project")))
    }
}

/// SQL has other ways to name a week, which no page takes.
fn is_week(text: &str) -> bool {
    text.contains('W') && Params::default().and("week", text).period().is_ok()
}

/// A link for each word of `text` that is one of the listed refs. The text may have brackets, and may have been cut.
fn listed(refs: &str, text: &str) -> Vec<Span> {
    let is_separator = |character| matches!(character, ' ' | ',' | '(' | ')');
    let refs: foldhash::HashSet<&str> = refs.split(is_separator).collect();
    let spans = text.split_inclusive(is_separator).flat_map(|piece| {
        let word = piece.trim_end_matches(is_separator);
        let href = refs.contains(word).then(|| record(word));
        [Span { text: word.into(), href }, Span { text: piece[word.len()..].into(), href: None }]
    });
    spans.filter(|span| !span.text.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::Value;

    /// The links of the first of some columns, in `REPORT/SECTION` about one project and one week.
    fn links(place: &str, row: &[(&str, &str)], text: &str) -> String {
        let (columns, row): (Vec<String>, Vec<Value>) =
            row.iter().map(|&(name, value)| (name.to_owned(), value.to_owned().into())).unzip();
        let (report, section) = place.split_once('/').unzip();
        let scope = Params::parse("project=shop&week=2026-W10");
        let links = Links { scope, built_in: report.map(String::from), ..Links::default() };
        let row = NamedRow { section: section.unwrap_or_default(), columns: &columns, values: &row };
        let spans = links.spans(row, &columns[0], text);
        assert_eq!(spans.iter().map(|span| span.text.as_str()).collect::<String>(), text);
        let routes = spans.into_iter().filter_map(|span| span.href).map(|href| href.replace(&address::of(""), ""));
        routes.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_name_leads_to_what_it_names() {
        for (row, expected) in [
            (&[("id", "ab"), ("session_id", "a/b")][..], "/sessions/a%2Fb"),
            (&[("title", "x"), ("ref", "log.md:3")], "/show?ref=log.md%3A3"),
            (&[("earlier_label", "7"), ("earlier_ref", "a.md"), ("ref", "b.md")], "/show?ref=a.md"),
            (&[("area", "ci"), ("open", "2")], "/observations?area=ci&project=shop"),
            (&[("day", "2026-03-03"), ("sessions", "2")], "/sessions?project=shop&since=2026-03-03&until=2026-03-03"),
            (&[("week", "10")], ""),
            (&[("skill", "(no skill)")], ""),
            (&[("file", "javascript:alert(1)")], "/show?ref=javascript%3Aalert%281%29"),
            (&[("url", "javascript:alert(1)")], ""),
        ] {
            assert_eq!(links("", row, "text"), expected);
        }
    }

    #[test]
    fn a_count_is_a_link_only_where_its_rows_are_known() {
        let row = [("sessions", "2"), ("project", "docs")];
        assert_eq!(links("cost/projects", &row, "2"), "/sessions?having=usage&project=docs&week=2026-W10");
        assert_eq!(links("cost/branches", &row, "2"), "");
        assert_eq!(links("", &row, "2"), "");
        assert_eq!(links("cost/projects", &[("sessions", "0"), ("project", "docs")], "0"), "");
    }

    #[test]
    fn an_id_that_was_cut_is_no_link() {
        assert_eq!(links("", &[("ids", "0001 0002 0003")], "(0001 0002 00…)"), "/show?ref=0001 /show?ref=0002");
    }
}
