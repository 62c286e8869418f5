//! The secrets that this process has masked since it last said so. There is one standard error, and so one count.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::messages;
use crate::render::MaskCount;

static COUNT: Mutex<MaskCount> = Mutex::new(MaskCount { secrets: 0, shown: 0 });

/// Takes note of how many different secrets an answer has held.
pub fn answered(secrets: usize) {
    let mut count = count();
    count.secrets = count.secrets.max(secrets);
}

/// Takes note of the masks in what is printed.
pub fn printed(bytes: &[u8]) {
    count().see(bytes);
}

/// Says how many secrets were masked, if any were, and starts the count again.
pub fn report() {
    let count = std::mem::take(&mut *count());
    if let Some(notice) = count.notice("--no-redact") {
        messages::note(format_args!("obs: {notice}"));
    }
}

fn count() -> MutexGuard<'static, MaskCount> {
    COUNT.lock().unwrap_or_else(PoisonError::into_inner)
}
