//! `obs watch`.

use std::io::{self, IsTerminal, Read, Write};
use std::process::{Child, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context as _, Result, bail, ensure};

use super::messages::Messages;
use super::{Context, Outcome, index, input, query};
use crate::cache::watch::Watcher;
use crate::cache::{Changes, Freshness};
use crate::index::{Index, describe};
use crate::query::MAX_SQL_BYTES;
use crate::render::Format;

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
const MAX_BYTES: u64 = 64 << 20;

/// The query that is running, for Ctrl-C to stop.
static RUNNING: Mutex<Option<Child>> = Mutex::new(None);

pub fn run(args: Args, context: &Context) -> Result<Outcome> {
    // A sync can be cut short at any point, so there is nothing to finish first.
    ctrlc::set_handler(|| {
        let mut running = running();
        running.iter_mut().for_each(|child| drop(child.kill()));
        std::process::exit(0);
    })?;
    let sql =
        args.query.as_deref().map(|query| if query == "-" { input::read(MAX_SQL_BYTES) } else { Ok(query.to_owned()) });
    let sql = sql.transpose()?;
    let (index, messages) = (context.index()?, Messages::default());
    let mut watcher = Watcher::start(&index.cache, args.poll, &messages);
    let mut shown = Shown::default();
    let mut step = |first| match &sql {
        Some(sql) => shown.update(answer(sql, &args.options, &index, context)?, first, context),
        None => keep_warm(&index, first, context),
    };
    step(true)?;
    let mut last_failure = None;
    loop {
        watcher.wait();
        let failure = match step(false) {
            Err(error) if super::is_closed_pipe(&error) => return Err(error),
            outcome => outcome.err().map(|error| describe(&error)),
        };
        if let Some(failure) = failure.as_ref().filter(|_| failure != last_failure) {
            context.note(format_args!("obs: {failure}"));
        }
        last_failure = failure;
    }
}

fn keep_warm(index: &Index, first: bool, context: &Context) -> Result<()> {
    context.read_from(index, Freshness::Synced, |snapshot, out| {
        if first || snapshot.changes != Changes::default() {
            index::report(out, context.style(), snapshot)
        } else {
            Ok(())
        }
    })
}

struct Answer {
    succeeded: bool,
    out: Vec<u8>,
    err: String,
}

/// Runs the query in a child: SQLite cannot always be interrupted, but a process can be killed.
fn answer(sql: &str, options: &query::Options, index: &Index, context: &Context) -> Result<Answer> {
    // Synced here, so that a long sync shows its progress.
    drop(index.cache.snapshot(Freshness::Synced, &Messages::default())?);
    let mut command = context.child_with_style()?;
    command.arg("query").args(options.arguments()).arg("-");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
    let ((mut stdin, stdout), stderr) = pipes.context("cannot talk to the query")?;
    *running() = Some(child);
    let errors = std::thread::spawn(|| io::read_to_string(stderr));
    // If it stops reading early, it says why.
    let _ = stdin.write_all(sql.as_bytes());
    drop(stdin);
    let mut out = Vec::new();
    let too_large = stdout.take(MAX_BYTES + 1).read_to_end(&mut out)? as u64 > MAX_BYTES;
    let err = errors.join().ok().and_then(Result::ok).unwrap_or_default();
    let succeeded = running().take().context("the query was stopped")?.wait()?.success();
    ensure!(!too_large, "the answer is over {} MiB, too much to watch; add a LIMIT", MAX_BYTES >> 20);
    Ok(Answer { succeeded, out, err })
}

fn running() -> MutexGuard<'static, Option<Child>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What is on the screen.
#[derive(Default)]
struct Shown {
    out: Option<Vec<u8>>,
    err: String,
}

impl Shown {
    /// A query that fails the first time has a mistake in it. Later it may only be the files.
    fn update(&mut self, answer: Answer, first: bool, context: &Context) -> Result<()> {
        let err = answer.err.trim_end();
        if first && !answer.succeeded {
            bail!("{}", err.strip_prefix("obs: ").unwrap_or(err));
        }
        if answer.succeeded && self.out.as_ref() != Some(&answer.out) {
            let between = match context.style().format {
                Format::Table if io::stdout().is_terminal() => "\x1b[H\x1b[2J",
                Format::Table | Format::Markdown if !first => "\n",
                _ => "",
            };
            context.print(|out| Ok(out.write_all(&[between.as_bytes(), &answer.out].concat())?))?;
            self.out = Some(answer.out);
        }
        if err != self.err && !err.is_empty() {
            context.note(err);
        }
        self.err = err.to_owned();
        Ok(())
    }
}
