//! `obs query`: SQL, saved reports, and the shell.

mod completer;
mod saved;
mod shell;
mod watchdog;

use std::io::{self, IsTerminal};
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::{Context, Outcome, input};
use crate::query::{self, Parameters, Period, Query, Report, reports};
use crate::render;

const EXAMPLES: &str = "Examples:
  obs query weekly --week 2026-W51
  obs query \"select id, title from observations where status = 'open'\"
  obs query -p area=docs 'select count(*) from observations where area = :area'
  obs query --save areas 'select area, count(*) from observations group by 1'";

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

// How a query runs. Commands that run one in a child process share these flags.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct Options {
    /// Bind the parameter :NAME; may be repeated
    #[arg(short = 'p', long = "param", value_name = "NAME=VALUE")]
    pub parameters: Vec<String>,
    /// The first day: a date, or an age such as 7d. Binds :since and :since_time
    #[arg(long, value_name = "DAY")]
    pub since: Option<String>,
    /// The last day, which is included. Binds :until and :until_time
    #[arg(long, value_name = "DAY")]
    pub until: Option<String>,
    /// An ISO week, such as 2026-W51, in place of --since and --until
    #[arg(long, conflicts_with_all = ["since", "until"])]
    pub week: Option<String>,
    /// Print all the rows of one section of a report, and nothing else
    #[arg(long, value_name = "NAME")]
    pub section: Option<String>,
    /// Stop a query that runs for longer than this, not counting the sync
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
}

impl Options {
    /// The flags that say the same to another `obs query`.
    pub fn arguments(&self) -> Vec<String> {
        let timeout = self.timeout.map(|timeout| timeout.as_secs_f64().to_string());
        let flags = [
            ("since", &self.since),
            ("until", &self.until),
            ("week", &self.week),
            ("section", &self.section),
            ("timeout", &timeout),
        ];
        let flags = flags.into_iter().filter_map(|(flag, value)| Some(format!("--{flag}={}", value.as_ref()?)));
        self.parameters.iter().map(|pair| format!("--param={pair}")).chain(flags).collect()
    }

    fn bindings(&self) -> Result<Parameters> {
        Parameters::parse(
            &self.parameters,
            Period::new(self.since.as_deref(), self.until.as_deref(), self.week.as_deref())?,
        )
    }
}

pub fn run(args: Args, context: &Context) -> Result<Outcome> {
    let argument = args.query.as_deref();
    match (&args.save, argument) {
        _ if args.list => saved::list(context)?,
        (Some(name), _) => saved::save(name, &sql(argument)?, args.force, context)?,
        (None, None) if io::stdin().is_terminal() => shell::run(&args.options, context)?,
        (None, _) => {
            let text = sql(argument)?;
            let report = match text.trim() {
                name if reports::is_name(name) => reports::find(&context.workspace()?, name)?,
                other => match reports::name_in_path(other) {
                    Some(name) => bail!("a saved report is run by its name, not its path: try `obs query {name}`"),
                    None => Report::parse(None, &text)?,
                },
            };
            answer(&report, &args.options, context)?;
        }
    }
    Ok(Outcome::Success)
}

fn answer(report: &Report, options: &Options, context: &Context) -> Result<()> {
    let parameters = options.bindings()?;
    if parameters.period != Period::default() && !report.uses_period() {
        context.note("--since, --until and --week are ignored: this query has no date parameter such as :since");
    }
    watchdog::exit_on_ctrl_c();
    context.read(|snapshot, out| {
        let _limit = query::HeapLimit::set();
        watchdog::within(options.timeout, &snapshot.connection, || {
            let mut query = Query::prepare(snapshot, report, &parameters, options.section.as_deref())?;
            query.notes.iter().for_each(|note| context.note(note));
            render::report(out, context.style(), &mut query, options.section.is_some())
        })
    })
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
