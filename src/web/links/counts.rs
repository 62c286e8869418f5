//! The counts of the built-in reports for which a page lists exactly the rows that were counted. No other count is a
//! link. The browser checks compare each of these with the page that it leads to.

use super::Links;
use crate::render::html::NamedRow;
use crate::web::params::Params;

/// The problems that the weekly review counts, for the editor.
pub const PROBLEMS: &str = "SELECT severity, code, ref, message FROM problems p
WHERE (:project IS NULL OR project = :project)
  AND (severity = 'error' OR NOT EXISTS (SELECT 1 FROM files WHERE path = p.path AND kind = 'transcript'))
ORDER BY severity, path, line";

impl Links {
    pub(super) fn counted(&self, row: NamedRow<'_>, column: &str) -> Option<String> {
        let (report, scope) = (self.built_in.as_deref()?, self.scope.clone());
        if row.get(column)? == "0" && column != "errors" {
            return None;
        }
        let sessions = |having, scope: Params| Some(scope.and("having", having).url("/sessions"));
        let of_project = || Some(self.scope.clone().and("project", row.get("project")?));
        let of_day = || Some(self.scope.clone().on_day(&row.get("day")?));
        let queue = |status, filters: Params| Some(filters.and("status", status).url("/observations"));
        let about = |name| Some(self.entries(row).and("target", row.get(name)?));
        match (report, row.section, column) {
            ("weekly", "activity", "sessions") | ("work", "total", "sessions") => sessions("activity", scope),
            ("weekly" | "work", "projects", "sessions") => sessions("activity", of_project()?),
            ("weekly", "days", "sessions") | ("activity", _, "sessions") => sessions("activity", of_day()?),
            ("cost", "projects", "sessions") => sessions("usage", of_project()?),
            ("cost", "days", "sessions") => sessions("usage", of_day()?),
            ("skill-health", _, "sessions") => Some(scope.and("skill", row.get("skill")?).url("/sessions")),
            ("skill-health", _, "open") => queue("open", about("skill")?),
            ("skill-health", _, "observations") => {
                queue("all", scope.without(&["agent"]).and("target", row.get("skill")?))
            }
            ("targets", _, "open" | "parked" | "actioned") | ("weekly", "targets", "open") => {
                queue(column, about("target")?)
            }
            ("trend", _, "opened") => queue("all", self.entries(row).and("week", row.get("week")?)),
            ("trend", _, "closed") => queue("closed", self.entries(row).and("week", row.get("week")?)),
            ("rules", "rules" | "common", "broken") | ("weekly", "rules", "broken") => {
                Some(self.rule(&row.get("rule")?))
            }
            ("weekly", "problems", "errors") => Some(scope.only(&["project"]).and("q", PROBLEMS).url("/sql")),
            _ => None,
        }
    }
}
