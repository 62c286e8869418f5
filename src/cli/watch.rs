//! `obs watch`.

use std::io::{self, IsTerminal, Write};

use anyhow::{Result, ensure};

use super::{Context, Outcome, index, input, masks, query};
use crate::cache::Changes;
use crate::query::MAX_SQL_BYTES;
use crate::render::Format;
use crate::service::worker::Limits;
use crate::service::{Error, ErrorKind, Event, Service, Sql};

#[derive(clap::Args)]
#[command(after_help = "\
With no query it only keeps the cache warm. Ctrl-C stops it.

Examples:
  obs watch weekly
  obs watch \"select count(*) from observations where status = 'open'\"")]
pub struct Args {
    /// SQL or a report's name, to print again whenever its answer changes
    #[arg(value_name = "SQL_OR_NAME")]
    query: Option<String>,
    /// Look for changes four times a second instead of using file events, as network folders need
    #[arg(long)]
    poll: bool,
    #[command(flatten)]
    options: query::Options,
}

/// An answer is held whole, to be compared with the next.
const MAX_BYTES: usize = 64 << 20;

pub fn run(args: Args, context: &Context) -> Result<Outcome> {
    // A sync can be cut short at any point and a worker ends with this process, so there is nothing to finish.
    ctrlc::set_handler(|| std::process::exit(0))?;
    let text = args.query.map(|query| if query == "-" { input::read(MAX_SQL_BYTES) } else { Ok(query) });
    let sql = text.transpose()?.map(Sql::from_typed).transpose()?;
    let service = context.service()?.always_syncing();
    let mut watcher = service.watch(args.poll)?;
    let mut screen = Screen::default();
    let mut step = |first| match &sql {
        Some(sql) => screen.update(answer(sql, &args.options, &service, context)?, first, context),
        None => keep_warm(&service, first, context),
    };
    // A query that fails the first time has a mistake in it. Later it may only be the files.
    step(true)?;
    let mut last_failure = None;
    loop {
        watcher.wait();
        let failure = match step(false) {
            Err(error) if super::is_closed_pipe(&error) => return Err(error),
            outcome => outcome.err().map(|error| Error::of(&error).message),
        };
        if let Some(failure) = failure.as_ref().filter(|_| failure != last_failure) {
            context.note(format_args!("obs: {failure}"));
        }
        last_failure = failure;
    }
}

fn keep_warm(service: &Service, first: bool, context: &Context) -> Result<()> {
    let indexed = context.noted(service.sync()?);
    if first || indexed.changes != Changes::default() {
        context.print(|out| index::report(out, context.style(), &indexed))?;
    }
    Ok(())
}

/// An answer as it is printed.
#[derive(Default)]
struct Printed {
    out: Vec<u8>,
    notes: Vec<String>,
    secrets: usize,
}

fn answer(sql: &Sql, options: &query::Options, service: &Service, context: &Context) -> Result<Printed> {
    let request = options.request(sql.clone(), context)?;
    let limits = Limits { time: options.timeout, bytes: Some(MAX_BYTES), stops_sync: false };
    let mut writer = options.writer(&request, context);
    let mut printed = Printed::default();
    service.worker()?.query(request, limits, &mut |event| {
        if matches!(event, Event::Start { .. }) {
            printed.out.clear();
        }
        if let Event::Masked(secrets) = event {
            printed.secrets = secrets;
        }
        printed.notes.extend(query::notes(&event));
        writer.write(&mut printed.out, event)?;
        ensure!(printed.out.len() <= MAX_BYTES, too_large());
        Ok(())
    })?;
    printed.notes.extend(writer.finish(&mut printed.out)?.iter().map(ToString::to_string));
    Ok(printed)
}

fn too_large() -> Error {
    let message = format!("the answer is over {} MiB, too much to watch; add a LIMIT", MAX_BYTES >> 20);
    Error::new(ErrorKind::TooLarge, message)
}

/// The last answer that was printed.
#[derive(Default)]
struct Screen(Printed);

impl Screen {
    fn update(&mut self, answer: Printed, first: bool, context: &Context) -> Result<()> {
        if first || answer.out != self.0.out {
            let between = match context.style().format {
                Format::Table if io::stdout().is_terminal() => "\x1b[H\x1b[2J",
                Format::Table | Format::Markdown if !first => "\n",
                _ => "",
            };
            context.print(|out| Ok(out.write_all(&[between.as_bytes(), &answer.out].concat())?))?;
            masks::answered(answer.secrets);
            masks::report();
        }
        if answer.notes != self.0.notes {
            answer.notes.iter().for_each(|note| context.note(note));
        }
        self.0 = answer;
        Ok(())
    }
}
