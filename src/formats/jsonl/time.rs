//! The times in JSON records: ISO 8601 text, or a count since 1970.

use jiff::Timestamp;
use jiff::tz::Offset;

use super::Json;
use crate::formats::date;

/// Milliseconds since 1970, up to the year 9999.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct Time(i64);

impl Time {
    pub fn read(value: Json<'_>) -> Option<Self> {
        if let Some(number) = value.amount() {
            // Ten digits are seconds, as `date +%s` prints them. As milliseconds they are January 1970.
            let scale = if (1e9..1e10).contains(&number) { 1000.0 } else { 1.0 };
            return Self::from_milliseconds((number * scale) as i64);
        }
        Self::parse(&value.text()?)
    }

    /// A time that names no offset is taken for UTC.
    pub fn parse(text: &str) -> Option<Self> {
        Self::from_milliseconds(date::timestamp(text).ok()?.as_millisecond())
    }

    pub fn from_milliseconds(milliseconds: i64) -> Option<Self> {
        (0..=Timestamp::MAX.as_millisecond()).contains(&milliseconds).then_some(Self(milliseconds))
    }

    pub fn milliseconds(self) -> i64 {
        self.0
    }

    pub fn minutes_since(self, earlier: Self) -> f64 {
        (self.0 - earlier.0) as f64 / 60_000.0
    }

    /// `YYYY-MM-DD HH:MM:SS` in UTC, as the tables have it.
    pub fn text(self) -> String {
        let timestamp = Timestamp::from_second(self.0 / 1000).unwrap_or_default();
        let mut text = String::with_capacity(19);
        let printer = jiff::fmt::temporal::DateTimePrinter::new().separator(b' ');
        // Writing to a string cannot fail.
        let _ = printer.print_datetime(&Offset::UTC.to_datetime(timestamp), &mut text);
        text
    }
}
