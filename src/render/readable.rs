//! Values as people read them in a table, in Markdown and in HTML: times in their own zone, and money as money.
//! The formats for programs keep UTC and plain numbers.

use super::Value;
use crate::formats::local_time;
use crate::query::SectionRows;

const AT_LEAST: &str = "≥";
const UNDER_A_CENT: &str = "<$0.01";

/// What to rewrite in the rows of one section.
pub struct Readable {
    /// The places of the columns whose times are in UTC.
    utc: Vec<usize>,
    /// The place of each column of dollars, with those of the columns that count what is missing from it.
    money: Vec<(usize, Vec<usize>)>,
}

impl Readable {
    pub fn new(SectionRows { section, columns, .. }: &SectionRows) -> Self {
        let place = |name: &String| columns.iter().position(|column| column == name);
        let money = section.money.iter().filter_map(|names| {
            let (dollars, missing) = names.split_first()?;
            Some((place(dollars)?, missing.iter().filter_map(place).collect()))
        });
        let utc = (0..columns.len()).filter(|&place| section.shifts_times_of(&columns[place]));
        Self { utc: utc.collect(), money: money.collect() }
    }

    pub fn rewrite(&self, row: &mut [Value]) {
        for (place, missing) in &self.money {
            let is_partial = missing.iter().any(|&place| matches!(row[place], Value::Integer(1..)));
            match row[*place] {
                Value::Real(dollars) => row[*place] = money(dollars, is_partial).into(),
                Value::Integer(dollars) => row[*place] = money(dollars as f64, is_partial).into(),
                _ => {}
            }
        }
        for &place in &self.utc {
            if let Value::Text(text) = &mut row[place]
                && let Some(local) = local_time::to_the_minute(text)
            {
                *text = local;
            }
        }
    }
}

/// `is_partial` says that some of what was spent has no price.
pub fn money(dollars: f64, is_partial: bool) -> String {
    // Reports give four decimals. Rounding any other figure so first makes its cents the same as theirs.
    let rounded = Some((dollars * 1e4).round() / 1e4).filter(|rounded| rounded.is_finite()).unwrap_or(dollars);
    match is_partial {
        true => format!("{AT_LEAST}${rounded:.2}"),
        false if dollars > 0.0 && dollars < 0.005 => UNDER_A_CENT.into(),
        false => format!("${rounded:.2}"),
    }
}

/// The dollars in a text that was written as money, which is aligned and charted as a number.
pub fn dollars(text: &str) -> Option<f64> {
    let number = text.trim_start_matches(AT_LEAST).trim_start_matches('<').strip_prefix('$')?;
    number.parse().ok().filter(|dollars: &f64| number.contains('.') && dollars.abs() < 1e300)
}

/// Whether the numbers in a column of this name are labels, such as a line or a year, and no amounts.
pub fn is_label(column: &str) -> bool {
    const LABELS: [&str; 11] = ["id", "rowid", "line", "number", "turn", "seq", "year", "port", "pid", "code", "sha"];
    let last_word = column.rsplit('_').next().unwrap_or(column);
    LABELS.iter().any(|label| label.eq_ignore_ascii_case(last_word))
}

/// Whether a column of this name holds 1 for yes and 0 for no, in every table that has it.
pub fn is_yes_or_no(column: &str) -> bool {
    const COLUMNS: [&str; 7] = ["enabled", "installed", "archived", "automated", "interrupted", "intact", "approved"];
    COLUMNS.contains(&column) || column.starts_with("is_")
}

/// `parked_until` as `Parked until`.
pub fn heading(name: &str) -> String {
    let spaced = name.replace('_', " ");
    let mut letters = spaced.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A number, or a sum of money, with commas between its thousands.
pub fn with_separators(number: &str) -> String {
    let start = number.find(|it: char| it.is_ascii_digit()).unwrap_or(number.len());
    let digits = number[start..].bytes().take_while(u8::is_ascii_digit).count();
    let mut grouped = number.to_owned();
    for from_end in (3..digits).step_by(3) {
        grouped.insert(start + digits - from_end, ',');
    }
    grouped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_whole_part_of_a_number_gets_separators() {
        let numbers = ["999", "-1000", "1234567.12345", "≥$1234.50", "1e21", "inf"];
        assert_eq!(numbers.map(with_separators), ["999", "-1,000", "1,234,567.12345", "≥$1,234.50", "1e21", "inf"]);
    }

    #[test]
    fn a_cost_has_the_same_cents_whether_or_not_a_report_has_rounded_it() {
        assert_eq!([money(2.134_98, false), money(2.135, false)], ["$2.13", "$2.13"]);
        assert_eq!([money(13.954_98, false), money(13.955, false)], ["$13.96", "$13.96"]);
    }
}
