//! File times come from a clock that ticks, so a file that has just changed can change again and keep its stamp.

use std::time::{Duration, Instant};

use crate::workspace::stat::{self, TICK};

const STEP: Duration = Duration::from_micros(250);

/// Waits until any further change to a file that changed at this time gives it another stamp, whatever the
/// clocks say.
pub fn wait_out(changed: i64) {
    let longest = Duration::from_nanos(changed.saturating_add(TICK).saturating_sub(stat::now()).clamp(0, TICK) as u64);
    // A file system that rounds times, as exFAT does to 10 ms, ticks more slowly than the system.
    let is_rounded = changed % 1_000_000 == 0;
    let start = Instant::now();
    while start.elapsed() < longest && (is_rounded || file_clock().is_none_or(|now| now <= changed)) {
        std::thread::sleep(STEP);
    }
}

/// The earliest time that a change would be given now.
#[cfg(target_os = "linux")]
fn file_clock() -> Option<i64> {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::RealtimeCoarse);
    i64::try_from(Duration::try_from(time).ok()?.as_nanos()).ok()
}

#[cfg(not(target_os = "linux"))]
fn file_clock() -> Option<i64> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workspace::stat::Stat;

    #[test]
    fn a_change_after_the_wait_has_a_later_time() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let change = || {
            std::fs::write(file.path(), "same size").unwrap();
            Stat::of(file.path()).unwrap().changed
        };
        for _ in 0..20 {
            let before = change();
            wait_out(before);
            assert!(change() > before);
        }
    }
}
