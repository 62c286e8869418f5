//! Standard error: notes, and the progress bar of a long sync.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::masks;
use crate::cache::Observer;
use crate::render;
use crate::text::secrets::Masker;

/// A sync that is over sooner shows no bar.
const QUIET: Duration = Duration::from_millis(250);

static SHOWS_SECRETS: AtomicBool = AtomicBool::new(false);

pub fn show_secrets(is_wanted: bool) {
    SHOWS_SECRETS.store(is_wanted, Ordering::Relaxed);
}

/// Writes a message, made safe for a terminal. It is masked here, since those that quote an argument or come from a
/// sync have not passed the service's gate.
pub fn note(message: impl Display) {
    let (mut message, masker) = (message.to_string(), Masker::new(!SHOWS_SECRETS.load(Ordering::Relaxed)));
    masker.mask(&mut message);
    masks::answered(masker.count().unwrap_or(0));
    masks::printed(message.as_bytes());
    // In one write, so that the messages of parallel runs do not mingle. If standard error is closed
    // there is nobody to tell.
    let _ = io::stderr().write_all(format!("{}\n", render::plain(&message)).as_bytes());
}

/// There is one standard error, and so one of these.
pub static MESSAGES: Messages = Messages(Mutex::new(None));

/// Shows the sync that is running, if one is.
pub struct Messages(Mutex<Option<Progress>>);

struct Progress {
    started: Instant,
    bar: Option<ProgressBar>,
}

impl Messages {
    fn lock(&self) -> MutexGuard<'_, Option<Progress>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn clear_bar(&self) {
        if let Some(bar) = self.lock().as_mut().and_then(|progress| progress.bar.take()) {
            bar.finish_and_clear();
        }
    }
}

impl Observer for Messages {
    fn note(&self, message: &str) {
        self.clear_bar();
        note(format_args!("obs: {message}"));
    }

    fn progress(&self, done: u64, total: u64) {
        let mut progress = self.lock();
        let progress = progress.get_or_insert_with(|| Progress { started: Instant::now(), bar: None });
        if progress.started.elapsed() < QUIET || !io::stderr().is_terminal() {
            return;
        }
        let bar = progress.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("Indexing {bar:30} {decimal_bytes} of {decimal_total_bytes}");
            ProgressBar::new(total).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        });
        bar.set_position(done);
    }

    fn finished(&self) {
        self.clear_bar();
        *self.lock() = None;
    }
}
