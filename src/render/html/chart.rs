//! The geometry of charts. Places are percentages, so that a chart stretches to any screen while its
//! text keeps its size.

use serde::Serialize;

use super::sections::{Linker, NamedRow};
use crate::query::ChartKind;
use crate::render::page::Block;
use crate::render::{Value, one_line, readable, text};

/// There are this many colours.
const MAX_SERIES: usize = 4;
const MAX_BARS: usize = 30;
/// With more points than this, their dots would merge.
const MAX_DOTS: usize = 60;
const MAX_LABEL_LENGTH: usize = 160;

#[derive(Serialize)]
pub struct Drawing {
    is_bar: bool,
    has_dots: bool,
    labels: Vec<String>,
    /// Where each label leads.
    links: Vec<Option<String>>,
    series: Vec<Series>,
    /// The labelled lines across a line chart.
    levels: Vec<Point>,
    /// The place of zero along the value axis.
    zero: f64,
    /// How many rows a bar chart has no room for.
    left_out: usize,
}

#[derive(Serialize)]
struct Series {
    name: String,
    colour: usize,
    /// One for each label, or `None` where the value is no number.
    points: Vec<Option<Point>>,
}

#[derive(Serialize)]
struct Point {
    text: String,
    /// The places of its label and of its value, from 0 to 100 along their axes.
    along: f64,
    value: f64,
}

/// `None` if the section asks for no chart, or has nothing to draw.
pub fn draw(block: &Block, linker: &dyn Linker) -> Option<Drawing> {
    let chart = block.section.chart.as_ref()?;
    let is_bar = chart.kind == ChartKind::Bar;
    let rows = &block.rows[..block.rows.len().min(if is_bar { MAX_BARS } else { usize::MAX })];
    let (label, values) = columns(block, &chart.columns)?;
    let numbers = rows.iter().flat_map(|row| values.iter().filter_map(|&column| number(&row[column])));
    let scale = Scale::over(numbers, !is_bar);
    let along = |index: usize| if rows.len() > 1 { percent(index as f64 / (rows.len() - 1) as f64) } else { 50.0 };
    let point = |index, row: &[Value], column: usize| {
        Some(Point {
            value: scale.place(number(&row[column])?),
            along: along(index),
            text: block.text(row, column).into(),
        })
    };
    let series = |(colour, &column): (usize, &usize)| Series {
        colour,
        name: one_line(&readable::heading(&block.section.label(&block.columns[column])), MAX_LABEL_LENGTH),
        points: rows.iter().enumerate().map(|(index, row)| point(index, row, column)).collect(),
    };
    let link = |values: &Vec<Value>| {
        let row = NamedRow { section: &block.section.name, columns: &block.columns, values };
        linker.spans(row, &block.columns[label], &text::of(&values[label])).into_iter().next()?.href
    };
    Some(Drawing {
        links: rows.iter().map(link).collect(),
        is_bar,
        has_dots: rows.len() <= MAX_DOTS,
        labels: rows.iter().map(|row| one_line(&text::of(&row[label]), MAX_LABEL_LENGTH)).collect(),
        series: values.iter().enumerate().map(series).collect(),
        levels: scale.levels(),
        zero: scale.place(0.0),
        left_out: block.rows.len() - rows.len(),
    })
}

/// The places of the column of labels and of the columns of values.
fn columns(block: &Block, named: &[String]) -> Option<(usize, Vec<usize>)> {
    let mut named = named.iter().filter_map(|name| block.columns.iter().position(|column| column == name));
    let label = named.next().unwrap_or(0);
    let mut values: Vec<usize> = named.collect();
    if values.is_empty() {
        values.extend((0..block.columns.len()).filter(|&column| column != label));
    }
    values.retain(|&column| block.rows.iter().any(|row| number(&row[column]).is_some()));
    values.truncate(MAX_SERIES);
    (!values.is_empty()).then_some((label, values))
}

fn number(value: &Value) -> Option<f64> {
    match *value {
        Value::Integer(number) => Some(number as f64),
        // Sums of larger numbers could overflow.
        Value::Real(number) if number.abs() < 1e300 => Some(number),
        Value::Text(ref text) => readable::dollars(text),
        _ => None,
    }
}

/// A value axis. It always holds zero, so that lengths can be compared.
struct Scale {
    low: f64,
    high: f64,
    step: f64,
}

impl Scale {
    fn over(numbers: impl Iterator<Item = f64>, has_round_ends: bool) -> Self {
        let (low, high) = numbers.fold((0.0_f64, 0.0_f64), |(low, high), number| (low.min(number), high.max(number)));
        let high = if high - low < 1e-9 { 1.0 } else { high };
        // About four steps, each 1, 2 or 5 times a power of ten, and whole unless all values are small.
        let rough = if high - low < 1.0 { (high - low) / 4.0 } else { ((high - low) / 4.0).max(1.0) };
        let power = 10_f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .map(|factor| factor * power)
            .into_iter()
            .find(|step| *step >= rough)
            .unwrap_or(10.0 * power);
        if has_round_ends {
            Self { low: (low / step).floor() * step, high: (high / step).ceil() * step, step }
        } else {
            Self { low, high, step }
        }
    }

    fn place(&self, number: f64) -> f64 {
        percent((number - self.low) / (self.high - self.low))
    }

    fn levels(&self) -> Vec<Point> {
        let steps = ((self.high - self.low) / self.step).round() as u8;
        let level = |index| {
            let number = self.low + f64::from(index) * self.step;
            Point { text: short(number), along: 0.0, value: self.place(number) }
        };
        (0..=steps).map(level).collect()
    }
}

/// `1500000` as `1.5M`.
fn short(number: f64) -> String {
    let (unit, suffix) =
        [(1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter().find(|(unit, _)| number.abs() >= *unit).unwrap_or((1.0, ""));
    format!("{}{suffix}", (number / unit * 1e6).round() / 1e6)
}

fn percent(fraction: f64) -> f64 {
    (fraction * 10_000.0).round() / 100.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_axis_has_round_levels_and_holds_zero() {
        for (numbers, expected) in [
            (&[3.0, 17.0][..], "0 5 10 15 20"),
            (&[0.0], "0 1"),
            (&[2.0], "0 1 2"),
            (&[-3.0, 4.0], "-4 -2 0 2 4"),
            (&[0.3], "0 0.1 0.2 0.3"),
            (&[1_400_000.0], "0 500k 1M 1.5M"),
        ] {
            let levels = Scale::over(numbers.iter().copied(), true).levels();
            assert_eq!(levels.iter().map(|level| level.text.as_str()).collect::<Vec<_>>().join(" "), expected);
        }
    }
}
