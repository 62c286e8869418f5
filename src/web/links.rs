//! Where the cells of a report lead. Reports are plain SQL, so this goes by the names of their columns, which mean
//! the same in every table.

use super::address;
use super::params::{Params, segment};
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

/// The links of one report.
pub struct Links {
    /// The dates, the project and the agent that its figures are about.
    pub scope: Params,
    pub offers_logging: bool,
}

impl Linker for Links {
    fn spans(&self, row: NamedRow<'_>, column: &str, text: &str) -> Vec<Span> {
        match (column, row.get(column).filter(|_| !text.is_empty())) {
            ("ids" | "refs" | "labels" | "restated_by", Some(refs)) => listed(&refs, text),
            (_, value) => vec![Span { text: text.into(), href: value.and_then(|it| self.target(column, &it, row)) }],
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
}

impl Links {
    fn target(&self, column: &str, value: &str, row: NamedRow<'_>) -> Option<String> {
        // The placeholders of reports, such as `(no skill)`, name nothing.
        if value.starts_with('(') && value.ends_with(')') && column != "area" {
            return None;
        }
        let own_session = || row.get("session_id").or_else(|| row.get("short_id")).map(|id| session(&id));
        let own_record = || row.get("ref").map(|reference| record(&reference));
        match column {
            "ref" | "path" | "file" | "project_file" => Some(record(value)),
            "observation" | "summary" => row.get("observation_ref").map(|reference| record(&reference)),
            "theme" if row.has("theme_ref") => row.get("theme_ref").map(|reference| record(&reference)),
            "session_id" | "short_id" => Some(session(value)),
            "id" | "label" | "title" | "name" | "error" | "text" | "prompt" | "theme" | "subject" | "work" => {
                own_record().or_else(own_session)
            }
            "skill" | "skill_key" if row.has("proposals") => Some(self.queue("all", row)),
            "skill" | "skill_key" => Some(skill(value)),
            "project" => Some(self.narrowed(row).url(if row.has("open") { "/observations" } else { "/sessions" })),
            "day" | "date" if row.has("sessions") || row.has("cost_usd") => Some(self.narrowed(row).url("/sessions")),
            "day" if row.has("open") => Some(Params::default().and("until", value).url("/")),
            "week" => Some(Params::default().and("week", value).url("/")),
            "target" | "area" | "store" => Some(self.queue("open", row)),
            "open" | "parked" if !row.has("week") && !row.has("day") => Some(self.queue(column, row)),
            "new" | "opened" => Some(self.dated_queue("all", row)),
            "closed" => Some(self.dated_queue("closed", row)),
            "times" if row.has("error") => Some(self.scope.url("/reports/errors")),
            "errors" if row.has("warnings") => Some(Params::default().and("q", PROBLEMS).url("/sql")),
            "sessions" | "writes" | "reads" if row.has("file") => row.get("file").map(|file| record(&file)),
            "sessions" | "hours" | "minutes" | "cost_usd" => own_session().or_else(|| self.sessions(column, row)),
            // `earlier_ref` goes with `earlier_title`, and so on.
            _ => match column.rsplit_once('_')? {
                (prefix, "ref" | "id" | "label" | "title") => row.get(&format!("{prefix}_ref")).map(|it| record(&it)),
                _ => None,
            },
        }
    }

    /// The sessions behind a figure, if the list can be narrowed as the row is.
    fn sessions(&self, figure: &str, row: NamedRow<'_>) -> Option<String> {
        let order = match figure {
            "cost_usd" => Some("cost"),
            "hours" | "minutes" => Some("active"),
            _ => None,
        };
        let is_narrower =
            ["branch", "rule", "model", "tool", "error", "theme", "kind"].iter().any(|column| row.has(column));
        (!is_narrower).then(|| self.narrowed(row).with("skill", skill_of(row)).with("sort", order).url("/sessions"))
    }

    fn queue(&self, status: &str, row: NamedRow<'_>) -> String {
        self.entries(status, row).without(&["since", "until", "week"]).url("/observations")
    }

    fn dated_queue(&self, status: &str, row: NamedRow<'_>) -> String {
        self.entries(status, row).url("/observations")
    }

    fn entries(&self, status: &str, row: NamedRow<'_>) -> Params {
        let narrowed = self.narrowed(row).without(&["agent"]).and("status", status);
        let target = row.get("target").or_else(|| skill_of(row));
        narrowed.with("target", target).with("area", row.get("area")).with("store", row.get("store"))
    }

    /// The report's scope, with whatever the row itself says in its place.
    fn narrowed(&self, row: NamedRow<'_>) -> Params {
        let mut params = self.scope.clone();
        if let Some(day) = row.get("day").or_else(|| row.get("date")) {
            params = params.without(&["week"]).and("since", &day).and("until", day);
        }
        if row.has("since") {
            params = params.without(&["week"]);
        }
        if row.has("week") {
            params = params.without(&["since", "until"]);
        }
        for name in ["since", "until", "week", "project", "agent"] {
            if let Some(value) = row.get(name) {
                params = params.and(name, value);
            }
        }
        params
    }
}

const PROBLEMS: &str = "SELECT severity, code, ref, message FROM problems ORDER BY severity, path, line";

fn skill_of(row: NamedRow<'_>) -> Option<String> {
    row.get("skill").or_else(|| row.get("skill_key"))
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

    /// The links of the first of some columns, in a report about one project.
    fn links(row: &[(&str, &str)], text: &str) -> String {
        let (columns, row): (Vec<String>, Vec<Value>) =
            row.iter().map(|&(name, value)| (name.to_owned(), value.to_owned().into())).unzip();
        let links = Links { scope: Params::parse("project=shop&since=2026-03-02"), offers_logging: false };
        let spans = links.spans(NamedRow { columns: &columns, values: &row }, &columns[0], text);
        assert_eq!(spans.iter().map(|span| span.text.as_str()).collect::<String>(), text);
        spans
            .into_iter()
            .filter_map(|span| span.href)
            .map(|href| href.strip_prefix(&address::of("")).unwrap().to_owned())
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn a_cell_leads_to_what_lies_behind_it() {
        for (row, expected) in [
            (&[("id", "ab"), ("session_id", "a/b")][..], "/sessions/a%2Fb"),
            (&[("title", "x"), ("ref", "log.md:3")], "/show?ref=log.md%3A3"),
            (&[("earlier_label", "7"), ("earlier_ref", "a.md"), ("ref", "b.md")], "/show?ref=a.md"),
            (&[("hours", "2"), ("project", "docs")], "/sessions?project=docs&since=2026-03-02&sort=active"),
            (&[("open", "2"), ("area", "ci")], "/observations?area=ci&project=shop&status=open"),
            (&[("cost_usd", "2"), ("model", "opus")], ""),
            (&[("skill", "(no skill)")], ""),
            (&[("file", "javascript:alert(1)")], "/show?ref=javascript%3Aalert%281%29"),
        ] {
            assert_eq!(links(row, "text"), expected);
        }
    }

    #[test]
    fn a_day_takes_the_place_of_the_week() {
        let links = Links { scope: Params::parse("week=2026-W10"), offers_logging: false };
        let (columns, values) = (["day".to_owned()], [Value::from("2026-03-03".to_owned())]);
        let narrowed = links.narrowed(NamedRow { columns: &columns, values: &values });
        assert_eq!(narrowed.query(), "?since=2026-03-03&until=2026-03-03");
    }

    #[test]
    fn an_id_that_was_cut_is_no_link() {
        assert_eq!(links(&[("ids", "0001 0002 0003")], "(0001 0002 00…)"), "/show?ref=0001 /show?ref=0002");
    }
}
