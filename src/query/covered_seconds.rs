//! The aggregate `covered_seconds(start, finish)`: the length of some spans together, with overlaps counted once.
//! A window function can do the same, and takes several times as long.

use rusqlite::functions::{Aggregate, Context, FunctionFlags};
use rusqlite::{Connection, Result};

pub fn register(connection: &Connection) -> Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    connection.create_aggregate_function("covered_seconds", 2, flags, CoveredSeconds)
}

struct CoveredSeconds;

type Spans = Vec<(i64, i64)>;

impl Aggregate<Spans, Option<i64>> for CoveredSeconds {
    fn init(&self, _: &mut Context<'_>) -> Result<Spans> {
        Ok(Vec::new())
    }

    fn step(&self, context: &mut Context<'_>, spans: &mut Spans) -> Result<()> {
        // This memory is outside SQLite's limit, and a query can be endless.
        if spans.len() >= MAX_SPANS {
            return Err(rusqlite::Error::UserFunctionError("covered_seconds() takes at most ten million rows".into()));
        }
        spans.extend(context.get::<Option<i64>>(0)?.zip(context.get(1)?));
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, spans: Option<Spans>) -> Result<Option<i64>> {
        Ok(spans.map(covered))
    }
}

const MAX_SPANS: usize = 10_000_000;

/// Each span adds only the time after the end of all that started before it.
fn covered(mut spans: Spans) -> i64 {
    spans.sort_unstable();
    let (mut seconds, mut reached) = (0_i64, i64::MIN);
    for (start, finish) in spans {
        seconds = seconds.saturating_add(finish.saturating_sub(start.max(reached)).max(0));
        reached = reached.max(finish);
    }
    seconds
}

#[cfg(test)]
mod tests {
    #[test]
    fn overlaps_count_once_and_gaps_not_at_all() {
        assert_eq!(super::covered(vec![(20, 25), (0, 10), (2, 4), (8, 12), (30, 30), (50, 40)]), 17);
    }
}
