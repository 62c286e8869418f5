//! Time worked: the gaps between messages, without the pauses.

use serde::{Deserialize, Serialize};

use crate::formats::jsonl::Time;

/// A longer gap between two messages is a pause.
const MAX_GAP_SECONDS: i64 = 15 * 60;
/// A longer duration in a summary is a mistake, such as milliseconds for minutes, and would fill years of days.
const MAX_SUMMARY_MINUTES: f64 = 31.0 * 24.0 * 60.0;

/// A stretch of messages with no pause in it, in seconds since 1970. A lone message starts and ends one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub start: i64,
    pub end: i64,
}

/// Spans in order. They are the same in whichever order their messages are added.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spans(Vec<Span>);

impl Spans {
    pub fn all(&self) -> &[Span] {
        &self.0
    }

    pub fn add(&mut self, time: i64) {
        let first = self.0.partition_point(|span| time - span.end > MAX_GAP_SECONDS);
        let end = self.0.partition_point(|span| span.start - time <= MAX_GAP_SECONDS);
        let join =
            |joined: Span, span: &Span| Span { start: joined.start.min(span.start), end: joined.end.max(span.end) };
        let joined = self.0[first..end].iter().fold(Span { start: time, end: time }, join);
        self.0.splice(first..end, [joined]);
    }

    /// Their minutes, to two decimals. Without any span they are unknown.
    pub fn minutes(&self) -> Option<f64> {
        let seconds = self.0.iter().map(|span| span.end - span.start).reduce(|sum, seconds| sum + seconds)?;
        Some((seconds as f64 / 0.6).round() / 100.0)
    }
}

/// The one span of a session of which only the start and the duration are known.
pub fn lasting(start: i64, minutes: f64) -> Span {
    Span { start, end: start + (minutes.clamp(0.0, MAX_SUMMARY_MINUTES) * 60.0).round() as i64 }
}

pub fn at_second(second: i64) -> Option<Time> {
    Time::from_milliseconds(second.saturating_mul(1000))
}
