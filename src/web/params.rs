//! The named values of a URL or a form, read and written.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Serialize};

use super::address;
use crate::query::Period;
use crate::service::{Error, Result};

/// A form sends its empty fields too, so an empty value counts as none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Params(BTreeMap<String, String>);

impl Params {
    pub fn parse(query: &str) -> Self {
        // Decoding into strings cannot fail: bytes that are not UTF-8 become replacement characters.
        serde_urlencoded::from_str(query).unwrap_or_default()
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|value| !value.trim().is_empty())
    }

    pub fn owned(&self, name: &str) -> Option<String> {
        self.get(name).map(String::from)
    }

    /// A value that has to be one of an enum's.
    pub fn choice<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let read = |value| T::deserialize(StrDeserializer::<de::value::Error>::new(value));
        self.get(name).map(read).transpose().map_err(|error| Error::invalid(format!("bad `{name}`: {error}")))
    }

    /// Those whose names have this prefix, without it.
    pub fn prefixed<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.0.keys().filter_map(move |name| name.strip_prefix(prefix).zip(self.get(name)))
    }

    pub fn period(&self) -> Result<Period> {
        Ok(Period::new(self.get("since"), self.get("until"), self.get("week"))?)
    }

    /// The places of the rows on the page that `page` names.
    pub fn page(&self, size: u16) -> Result<Range<u32>> {
        let number = self.get("page").unwrap_or("1").parse::<u16>().ok().filter(|number| *number > 0);
        let number = number.ok_or_else(|| Error::invalid("`page` takes a number from 1"))?;
        let end = u32::from(number) * u32::from(size);
        Ok(end - u32::from(size)..end)
    }

    /// Sets a value, or with `None` takes it away.
    pub fn with<T: Into<String>>(mut self, name: &str, value: Option<T>) -> Self {
        self.0.insert(name.into(), value.map(Into::into).unwrap_or_default());
        self
    }

    pub fn and(self, name: &str, value: impl Into<String>) -> Self {
        self.with(name, Some(value))
    }

    pub fn without(mut self, names: &[&str]) -> Self {
        self.0.retain(|name, _| !names.contains(&name.as_str()));
        self
    }

    pub fn only(&self, names: &[&str]) -> Self {
        names.iter().fold(Self::default(), |kept, name| kept.with(name, self.get(name)))
    }

    /// The filters that links carry from page to page.
    pub fn scope(&self) -> Self {
        self.only(&["project", "agent", "week", "since", "until"])
    }

    /// The same with one day for its period.
    pub fn on_day(self, day: &str) -> Self {
        self.without(&["week"]).and("since", day).and("until", day)
    }

    /// Those of the page that a form was sent from, which it has as `back`.
    pub fn back(&self) -> Self {
        Self::parse(self.get("back").and_then(|url| url.split_once('?')).map_or("", |(_, query)| query))
    }

    /// The address of a route with these values.
    pub fn url(&self, route: &str) -> String {
        address::of(route) + &self.query()
    }

    /// What follows a path, with its `?`.
    pub fn query(&self) -> String {
        let query = serde_urlencoded::to_string(self.prefixed("").collect::<Vec<_>>()).unwrap_or_default();
        if query.is_empty() { query } else { format!("?{query}") }
    }
}

/// Any text as one segment of a path.
pub fn segment(text: &str) -> String {
    let pair = serde_urlencoded::to_string([("", text)]).unwrap_or_default();
    pair.trim_start_matches('=').replace('+', "%20")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_in_a_url() {
        assert_eq!(segment("a/b c+d?#="), "a%2Fb%20c%2Bd%3F%23%3D");
        let params = Params::parse("empty=&kept=1").and("q", "a&b=c#d");
        assert_eq!(params.url("/search"), address::of("/search?kept=1&q=a%26b%3Dc%23d"));
    }
}
