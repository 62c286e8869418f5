//! Running SQL and reports in this process. For SQL that may have to be stopped, see [`super::worker`].

use std::io;

use rusqlite::InterruptHandle;
use rusqlite::types::Value;
use serde::{Deserialize, Serialize};

use super::gate::RowGate;
use super::{Answer, Error, Result, Service, filters, notes};
use crate::cache::Snapshot;
use crate::error::{Advice, Message, message};
use crate::query::schema::{self, TableSchema};
use crate::query::{Collector, Parameters, Purpose, Query, Report, Results, Section, reports};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct QueryRequest {
    pub sql: Sql,
    pub parameters: Parameters,
    /// The only section of a report to run.
    pub section: Option<String>,
    pub purpose: Purpose,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Sql {
    Text(String),
    /// The name of a saved report.
    Report(String),
}

/// A query's answer as a stream, so that no more of it has to be held than its reader wants.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// A remark on the request or on the evidence for a report.
    Note(Message),
    /// The sync is over and the SQL is about to run. If the cache then proves damaged, it is rebuilt and this
    /// comes again: whatever followed the first has to be thrown away.
    Start { caveats: Vec<Message> },
    /// The results without their rows.
    Outline(Box<Results>),
    /// A row of the outline's section at this place. Sections come in order.
    Row {
        section: usize,
        #[serde(with = "crate::cache::values")]
        values: Vec<Value>,
    },
    /// It follows the rows of a section that has more.
    Cut(Cut),
    /// How many different secrets have been masked, counting those of the next event.
    Masked(usize),
}

/// The rows that a section's `@max-rows` left out.
#[derive(Debug, Serialize, Deserialize)]
pub struct Cut {
    /// The section's place in the outline.
    pub section: usize,
    /// The report and the section, for people.
    pub name: String,
    pub left_out: usize,
    /// How to get them all, if there is a way.
    pub remedy: Option<Message>,
}

impl Cut {
    fn new(report: &Report, place: usize, section: &Section, left_out: usize) -> Self {
        let name = report.name.as_deref().unwrap_or("query");
        Self {
            section: place,
            name: if section.name.is_empty() { name.into() } else { format!("{name} ({})", section.name) },
            left_out,
            remedy: section.limit_parameter().map(|name| message![Advice::NoLimit(name.into()), " lists them all"]),
        }
    }

    /// For a reader whose format has no room to say so.
    pub fn note(&self) -> Message {
        let rows = if self.left_out == 1 { "row is" } else { "rows are" };
        let mut note = Message::from(format!("{}: {} more {rows} left out", self.name, self.left_out));
        self.remedy.iter().for_each(|remedy| note.append("; ", remedy.clone()));
        note
    }
}

/// Takes a query's events. An error ends the query.
pub type Sink<'a> = &'a mut dyn FnMut(Event) -> anyhow::Result<()>;

/// A query's events, put together again.
#[derive(Default)]
pub struct Gathering {
    pub collector: Collector,
    pub notes: Vec<Message>,
    secrets: usize,
}

impl Gathering {
    pub fn take(&mut self, event: Event) -> anyhow::Result<()> {
        match event {
            Event::Note(note) => self.notes.push(note),
            Event::Start { caveats } => self.notes.extend(caveats),
            Event::Outline(outline) => self.collector = Collector::new(*outline, true),
            Event::Row { section, values } => self.collector.push(section, values)?,
            Event::Cut(cut) => self.collector.results.sections[cut.section].left_out += cut.left_out,
            Event::Masked(count) => self.secrets = count,
        }
        Ok(())
    }
}

impl Sql {
    /// Tells a report's name from SQL, where either may be given.
    pub fn from_typed(text: String) -> Result<Self> {
        if reports::is_name(text.trim()) {
            return Ok(Self::Report(text.trim().into()));
        }
        if let Some(name) = reports::name_in_path(text.trim()) {
            let advice = Advice::RunReport(name.into());
            return Err(Error::invalid(message!["a saved report is run by its name, not its path: try ", advice]));
        }
        Ok(Self::Text(text))
    }
}

impl Service {
    /// One table, or all that SQL can read.
    pub fn schema(table: Option<&str>) -> Result<Vec<TableSchema>> {
        Ok(match table {
            Some(name) => vec![schema::table(name)?],
            None => schema::tables(),
        })
    }

    /// The names of the parameters that some SQL or a report takes.
    pub fn parameters_of(&self, sql: &Sql) -> Result<Vec<String>> {
        Ok(self.parse(sql)?.parameters.into_iter().map(|parameter| parameter.name).collect())
    }

    /// Gives all the rows at once, provided that they are few enough to hold.
    pub fn report(&self, request: &QueryRequest) -> Result<Answer<Results>> {
        collect(|sink| self.query(request, sink))
    }

    /// Hands `sink` each row as SQLite finds it. There is no limit on time or memory.
    pub fn query(&self, request: &QueryRequest, sink: Sink<'_>) -> Result<()> {
        self.query_guarded(request, |_| Ok(()), sink)
    }

    /// The same, holding what `guard` makes for as long as the SQL runs but not during a sync. This is how a
    /// program that owns its process sets limits.
    pub fn query_guarded<G>(
        &self,
        request: &QueryRequest,
        guard: impl Fn(InterruptHandle) -> io::Result<G>,
        sink: Sink<'_>,
    ) -> Result<()> {
        let report = self.parse(&request.sql)?;
        let mut ignored = filters::ignored(&request.parameters, &report)?;
        ignored.extend(self.mistakes_in_rules(&report)?.map(Message::from));
        self.read(self.freshness(), |snapshot| {
            let mut gate = RowGate::new(&mut *sink, &snapshot.masker, report.mentions("signature"));
            ignored.drain(..).try_for_each(|note| gate.send(Event::Note(note)))?;
            gate.send(Event::Start { caveats: notes::caveats(snapshot)? })?;
            let project = request.parameters.project.as_deref().filter(|_| report.uses("project"));
            let unknown_project = filters::unknown_project(snapshot, project)?;
            let has_known_project = unknown_project.is_none();
            unknown_project.into_iter().try_for_each(|note| gate.send(Event::Note(note)))?;
            let _guard = guard(snapshot.connection.get_interrupt_handle())?;
            let mut query =
                Query::prepare(snapshot, &report, &request.parameters, request.section.as_deref(), request.purpose)?;
            let mut outline = query.outline();
            if request.section.is_some() {
                outline.show_in_full();
            }
            if self.is_global() {
                notes::recommend_global_commands(&mut outline, &mut query.notes);
            }
            // Missing evidence explains itself, and plain SQL is often meant to find nothing.
            let is_explained = !outline.notes.is_empty() || (self.is_global() && !has_known_project);
            let mut needs_explaining = !is_explained && (report.name.is_some() || lacks_sessions(snapshot, &report)?);
            query.notes.drain(..).try_for_each(|note| gate.send(Event::Note(note)))?;
            gate.send(Event::Outline(Box::new(outline)))?;
            for (section, part) in query.parts.iter_mut().enumerate() {
                let left_out = part.for_each(|values| {
                    needs_explaining = false;
                    gate.send(Event::Row { section, values })
                });
                // Rows that came before a failure are still results.
                gate.flush()?;
                let left_out = left_out?;
                if left_out > 0 {
                    gate.send(Event::Cut(Cut::new(&report, section, part.section, left_out)))?;
                }
            }
            let Some(mut note) = notes::if_empty(snapshot, needs_explaining)? else { return Ok(()) };
            let since = request.parameters.period.since_time.as_deref().filter(|_| report.uses("agent"));
            if let Some(idle) = notes::if_idle(snapshot, since)? {
                note.append("\n", idle);
            }
            gate.send(Event::Note(note))
        })
    }

    /// Reads some SQL or a saved report, without running it.
    pub fn parse(&self, sql: &Sql) -> Result<Report> {
        match sql {
            Sql::Text(text) => Report::parse(None, text).map_err(|error| Error::invalid(Error::of(&error).message)),
            Sql::Report(name) => Ok(reports::find(&self.workspace, name)?),
        }
    }
}

/// Holds all the events of the query that `run` runs.
pub(super) fn collect(run: impl FnOnce(Sink<'_>) -> Result<()>) -> Result<Answer<Results>> {
    let mut all = Gathering::default();
    run(&mut |event| all.take(event))?;
    Ok(Answer::of_events(all.collector.results, all.notes, all.secrets))
}

/// Whether some SQL asks about transcripts where there are none.
fn lacks_sessions(snapshot: &Snapshot, report: &Report) -> anyhow::Result<bool> {
    const TABLES: [&str; 7] = ["sessions", "messages", "turns", "tool_", "token_usage", "edits", "friction"];
    let asks = TABLES.iter().any(|table| report.mentions(&format!("from {table}")));
    Ok(asks && !snapshot.connection.prepare("SELECT 1 FROM sessions")?.exists([])?)
}
