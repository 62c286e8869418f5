//! `obs query`: SQL, saved reports, and the shell.

mod completer;
pub mod named;
mod saved;
mod shell;
mod watchdog;

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anyhow::{Result, ensure};

use super::output::Output;
use super::{Context, Outcome, input, masks};
use crate::formats::shell_word;
use crate::query::{self, Parameters, Period};
use crate::render::ReportWriter;
use crate::search::period;
use crate::service::{Error, ErrorKind, Event, QueryRequest, SaveRequest, Sink, Sql};
use watchdog::Watchdog;

const EXAMPLES: &str = "Examples:
  obs query weekly --week 2026-W51
  obs query 'select title, cost_usd from sessions order by cost_usd desc limit 5'
  obs query -p tool=Bash 'select count(*) from tool_calls where tool = :tool'
  obs query --save agents 'select agent, count(*) from sessions group by 1'";

/// Run read-only SQL or a saved report; with neither, open a shell
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// One SQL statement, the name of a report, or `-` to read SQL from standard input
    // SQL may well open with a `--` comment.
    #[arg(value_name = "SQL|NAME", allow_hyphen_values = true)]
    query: Option<String>,
    /// List the saved reports, and where each comes from
    #[arg(long, conflicts_with_all = ["query", "save"])]
    list: bool,
    /// Check the SQL, and save it as .obs/reports/NAME.sql
    #[arg(long, value_name = "NAME")]
    save: Option<String>,
    /// With --save, replace a report of that name
    #[arg(long, requires = "save")]
    force: bool,
    #[command(flatten)]
    options: Options,
}

// How a query runs. `obs watch` and the shell take the same flags.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct Options {
    /// Bind the parameter :NAME; may be repeated
    #[arg(short = 'p', long = "param", value_name = "NAME=VALUE")]
    pub parameters: Vec<String>,
    /// The first day: a date, a month, or an age such as 7d. Binds :since and :since_time
    #[arg(long, value_name = "DAY")]
    pub since: Option<String>,
    /// The last day, which is included. Binds :until and :until_time
    #[arg(long, value_name = "DAY")]
    pub until: Option<String>,
    /// `this`, `last` or an ISO week such as 2026-W51, in place of --since and --until
    #[arg(long, conflicts_with_all = ["since", "until"])]
    pub week: Option<String>,
    /// Only this project: a repository's name. Binds :project
    #[arg(long, value_name = "NAME")]
    pub project: Option<String>,
    /// Only the sessions of this agent, such as claude. Binds :agent
    #[arg(long, value_name = "NAME")]
    pub agent: Option<String>,
    /// Print one section of a report, not shortened for the page, and nothing else
    #[arg(long, value_name = "NAME")]
    pub section: Option<String>,
    /// Stop a query that runs for longer than this, not counting the sync
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
}

impl Options {
    pub fn request(&self, sql: Sql, context: &Context) -> Result<QueryRequest> {
        let purpose = context.style().format.purpose();
        Ok(QueryRequest { sql, parameters: self.bindings()?, section: self.section.clone(), purpose })
    }

    pub fn writer(&self, request: &QueryRequest, context: &Context) -> ReportWriter {
        ReportWriter::new(context.style(), self.section.is_some()).run_by(self.command(request, context))
    }

    /// The command that gives a report again. Its dates are spelt out, since `--week last` will mean another week.
    fn command(&self, request: &QueryRequest, context: &Context) -> Option<String> {
        let Sql::Report(name) = &request.sql else { return None };
        let Period { since, until, .. } = request.parameters.period.clone();
        let mut flags = match self.week {
            Some(_) => vec![("--week", period::week(since?.parse().ok()?))],
            None => vec![("--since", since), ("--until", until)],
        };
        flags.extend([("--project", self.project.clone()), ("--agent", self.agent.clone())]);
        flags.extend(self.parameters.iter().map(|pair| ("-p", Some(pair.clone()))));
        let flags = flags.into_iter().filter_map(|(flag, value)| Some(format!(" {flag} {}", shell_word(&value?))));
        Some(format!("{} query {name}{}", context.program(), flags.collect::<String>()))
    }

    fn bindings(&self) -> Result<Parameters> {
        let period = Period::new(self.since.as_deref(), self.until.as_deref(), self.week.as_deref())?;
        Ok(Parameters::parse(&self.parameters, period)?.within(self.project.clone(), self.agent.clone()))
    }
}

pub fn run(args: Args, context: &Context) -> Result<Outcome> {
    let argument = args.query.as_deref();
    match (args.save, argument) {
        _ if args.list => saved::list(context)?,
        (Some(name), _) => saved::save(&SaveRequest { name, sql: sql(argument)?, force: args.force }, context)?,
        (None, None) if io::stdin().is_terminal() => shell::run(&args.options, context)?,
        (None, _) => answer(Sql::from_typed(sql(argument)?)?, &args.options, context)?,
    }
    Ok(Outcome::Success)
}

/// The process ends with its one query, so it needs no worker: it can take the limits on itself.
fn answer(sql: Sql, options: &Options, context: &Context) -> Result<()> {
    let (service, request) = (context.service()?, options.request(sql, context)?);
    watchdog::exit_on_ctrl_c();
    let watchdog = Watchdog::new(options.timeout);
    let limits = |handle| Ok((query::HeapLimit::set(), watchdog.watch(handle)?));
    print(options.writer(&request, context), context, |sink| {
        service.query_guarded(&request, limits, sink).map_err(|error| watchdog.explain(error))
    })
}

/// Prints the events of the query that `run` makes, as they come.
fn print(mut writer: ReportWriter, context: &Context, run: impl FnOnce(Sink<'_>) -> Result<(), Error>) -> Result<()> {
    let mut out = Output::default();
    let result = run(&mut |event| {
        if matches!(event, Event::Start { .. }) {
            ensure!(
                out.take_back(),
                "the output is incomplete: the cache was damaged. It is rebuilt; run the command again"
            );
        }
        if let Event::Masked(secrets) = event {
            masks::answered(secrets);
        }
        notes(&event).iter().for_each(|note| context.note(note));
        writer.write(&mut out, event)
    });
    if let Err(error) = result {
        // Rows that came before a failure of the query itself are still results.
        if error.kind != ErrorKind::Damaged {
            let _ = out.flush();
        }
        return Err(error.into());
    }
    let cuts = writer.finish(&mut out)?;
    out.flush()?;
    cuts.iter().for_each(|cut| context.note(cut));
    Ok(())
}

/// What an event has to say on standard error.
pub fn notes(event: &Event) -> Vec<String> {
    match event {
        Event::Note(note) => vec![note.to_string()],
        Event::Start { caveats } => caveats.iter().map(|caveat| format!("obs: {caveat}")).collect(),
        Event::Outline(_) | Event::Row { .. } | Event::Cut(_) | Event::Masked(_) => Vec::new(),
    }
}

fn sql(argument: Option<&str>) -> Result<String> {
    match argument {
        None | Some("-") => input::read(query::MAX_SQL_BYTES),
        Some(text) => {
            ensure!(!text.starts_with('-') || text.contains('\n'), "unknown option `{text}`; see `obs query --help`");
            Ok(text.into())
        }
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above zero")
}
