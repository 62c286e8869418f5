//! Standard error: notes, and the progress bar of a long sync.

use std::cell::{OnceCell, RefCell};
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::cache::Observer;
use crate::render;

/// A sync that is over sooner shows no bar.
const QUIET: Duration = Duration::from_millis(250);

/// Writes a message, made safe for a terminal.
pub fn note(message: impl Display) {
    // In one write, so that the messages of parallel runs do not mingle. If standard error is closed
    // there is nobody to tell.
    let _ = io::stderr().write_all(format!("{}\n", render::plain(&message.to_string())).as_bytes());
}

#[derive(Default)]
pub struct Messages {
    started: OnceCell<Instant>,
    bar: RefCell<Option<ProgressBar>>,
}

impl Messages {
    pub fn clear_progress(&self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }
}

impl Observer for Messages {
    fn note(&self, message: &str) {
        self.clear_progress();
        note(format_args!("obs: {message}"));
    }

    fn progress(&self, done: u64, total: u64) {
        if self.started.get_or_init(Instant::now).elapsed() < QUIET || !io::stderr().is_terminal() {
            return;
        }
        let mut bar = self.bar.borrow_mut();
        let bar = bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("Indexing {bar:30} {decimal_bytes} of {decimal_total_bytes}");
            ProgressBar::new(total).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        });
        bar.set_position(done);
    }
}

impl Drop for Messages {
    fn drop(&mut self) {
        self.clear_progress();
    }
}
