//! The tables' UTC times in the user's own zone, for people to read.

use std::sync::LazyLock;
use std::{env, fs};

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

/// How the tables write a time.
const STORED: &str = "%Y-%m-%d %H:%M:%S";
const STORED_LENGTH: usize = "2026-03-02 12:00:00".len();

/// The user's zone, as it was when it was first asked for.
pub fn user_zone() -> TimeZone {
    // To learn the zone's name, which nothing here needs, jiff lists all the system's zones. That takes a sixth of a search.
    static ZONE: LazyLock<TimeZone> = LazyLock::new(|| match (env::var_os("TZ"), fs::read("/etc/localtime")) {
        (None, Ok(rules)) if cfg!(unix) => TimeZone::tzif("Local", &rules).unwrap_or_else(|_| TimeZone::system()),
        _ => TimeZone::system(),
    });
    ZONE.clone()
}

pub fn now() -> ZonedDateTime {
    ZonedDateTime::new(Timestamp::now(), user_zone())
}

/// To the second. Any text but a time as the tables have it stays as it is.
pub fn or_unchanged(utc: &str) -> String {
    local(utc).map_or_else(|| utc.to_owned(), |time| time.strftime(STORED).to_string())
}

/// The day of a time, or a date as it is.
pub fn day(utc: &str) -> String {
    format!("{:.10}", or_unchanged(utc))
}

/// `None` for any text but a time as the tables have it.
pub fn to_the_minute(utc: &str) -> Option<String> {
    Some(local(utc)?.strftime("%Y-%m-%d %H:%M").to_string())
}

/// The zone's short name at that time, such as `CET`.
pub fn zone(utc: &str) -> Option<String> {
    Some(local(utc)?.strftime("%Z").to_string())
}

fn local(utc: &str) -> Option<ZonedDateTime> {
    if utc.len() != STORED_LENGTH {
        return None;
    }
    let time = TimeZone::UTC.to_timestamp(DateTime::strptime(STORED, utc).ok()?).ok()?;
    Some(ZonedDateTime::new(time, user_zone()))
}
