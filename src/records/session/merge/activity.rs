//! Time worked: the gaps between messages, without the pauses.

/// A longer gap between two messages is a pause.
const MAX_GAP_SECONDS: i64 = 15 * 60;
/// A longer duration in a summary is a mistake, such as milliseconds for minutes, and would fill years of days.
const MAX_SUMMARY_MINUTES: f64 = 31.0 * 24.0 * 60.0;

/// A stretch of messages with no pause in it, in seconds since 1970. A lone message starts and ends one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub start: i64,
    pub end: i64,
}

/// The spans of messages at these times, in order.
pub fn spans(mut times: Vec<i64>) -> Vec<Span> {
    times.sort_unstable();
    let stretches = times.chunk_by(|earlier, later| later - earlier <= MAX_GAP_SECONDS);
    stretches.map(|times| Span { start: times[0], end: times[times.len() - 1] }).collect()
}

/// The one span of a session of which only the start and the duration are known.
pub fn lasting(start: i64, minutes: f64) -> Span {
    Span { start, end: start + (minutes.clamp(0.0, MAX_SUMMARY_MINUTES) * 60.0).round() as i64 }
}

/// The minutes in some spans, to two decimals. Without any span they are unknown.
pub fn minutes(spans: &[Span]) -> Option<f64> {
    let seconds = spans.iter().map(|span| span.end - span.start).reduce(|sum, seconds| sum + seconds)?;
    Some((seconds as f64 / 0.6).round() / 100.0)
}
