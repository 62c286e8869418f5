//! `obs hook`. It stands in the way of someone's work, so it fails open: whatever goes wrong, it refuses nothing and
//! exits 0. To an agent, exit code 2 is a refusal.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::Duration;
use std::{env, process, thread};

use anyhow::{Result, anyhow, ensure};
use serde_json::Value;

use super::output::Output;
use super::{Context, Outcome, input};
use crate::agents::hook::{Hook, Moment, message_for_the_person};
use crate::service::{Error, Objection, Service};

/// An event holds the whole of a file that is about to be written.
const MAX_EVENT_BYTES: usize = 64 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
#[command(after_help = "\
An agent runs this, with an event as JSON on standard input. It always exits 0. `obs setup` connects it.

Example, in the hooks of Claude Code, Codex, Gemini CLI, Qwen Code or Copilot CLI:
  obs hook")]
pub struct Args {}

pub fn run(_: Args, context: &Context) -> Result<Outcome> {
    // Without this thread there is only no limit.
    let _ = thread::Builder::new().spawn(|| {
        thread::sleep(TIME_LIMIT);
        give_up(format!("it took more than {} seconds", TIME_LIMIT.as_secs()));
        process::exit(0)
    });
    match catch_unwind(AssertUnwindSafe(|| answer(context))).unwrap_or_else(|_| Err(anyhow!("it met a bug"))) {
        Ok(answer) => answer.iter().for_each(print),
        Err(error) => give_up(Error::of(&error)),
    }
    Ok(Outcome::Success)
}

/// Whether a command line that could not be parsed was meant to run the hook.
pub fn is_meant(arguments: &[OsString]) -> bool {
    let command = super::command();
    arguments.iter().skip(1).find(|word| command.find_subcommand(word).is_some()).is_some_and(|word| word == "hook")
}

/// Tells the person, and not the model, why no rule was held.
pub fn give_up(cause: impl std::fmt::Display) {
    print(&message_for_the_person(&format!("obs hook checked no rule: {cause}")));
}

fn answer(context: &Context) -> Result<Option<Value>> {
    ensure!(!io::stdin().is_terminal(), "an agent has to run it, with an event on standard input");
    let Some(hook) = Hook::read(&input::read(MAX_EVENT_BYTES)?)? else { return Ok(None) };
    let service = Service::open(context.settings_in(Some(Path::new(&hook.cwd)))?, &())?;
    if hook.moment == Moment::Start {
        service.start_keeping(&env::current_exe()?)?;
    }
    Ok(service
        .hook(&hook)?
        .value
        .map(|Objection { is_refusal, text }| if is_refusal { hook.refusal(&text) } else { hook.reminder(&text) }))
}

fn print(answer: &Value) {
    let mut out = Output::default();
    // An agent that has stopped listening needs no answer.
    let _ = writeln!(out, "{answer}").and_then(|()| out.flush());
}
