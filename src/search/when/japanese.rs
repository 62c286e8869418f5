//! The parts of a Japanese question that are not its subject: its time, and the words that only frame it.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::Word;
use crate::formats::date::{MONTHS, WEEKDAYS};

/// A longer phrase comes before any that it holds.
const PHRASES: [(&str, &str); 12] = [
    ("一昨日", "day before yesterday"),
    ("おととい", "day before yesterday"),
    ("昨日", "yesterday"),
    ("昨夜", "last night"),
    ("今日", "today"),
    ("今朝", "today"),
    ("先日", "other day"),
    ("先々週", "2 weeks ago"),
    ("先週", "last week"),
    ("今週", "this week"),
    ("去年", "last year"),
    ("昨年", "last year"),
];

static TIME: LazyLock<Regex> = LazyLock::new(|| {
    let number = "[0-9０-９]+|[一二三四五六七八九十]+";
    let phrases = PHRASES.map(|(phrase, _)| phrase).join("|");
    let pattern = format!(
        "(?<count>{number}|数)(?<unit>日|週間|[かヶカヵケ]月|年)(?:ほど|くらい|ぐらい)?前\
         |(?:(?<year>[0-9０-９]{{4}}|去|昨|今)年の?)?(?<month>{number}|先|今)月\
          (?:(?<day>{number})日|の?(?<part>上旬|初旬|初め|中旬|半ば|下旬|末|終わり))?\
         |(?<weekday>[月火水木金土日])曜日?|{phrases}"
    );
    Regex::new(&pattern).expect("the pattern is valid")
});

/// Japanese has no spaces, so these would each become pairs of characters, which are rare enough to count for much.
static FRAMING: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = "(?:し|され)?(?:てい)?[ただ]のは|のは|いつ(?:頃|ごろ)?|どこ[でに]?|なぜ|なんで|どうして|どうやって|どのように\
        |どの(?:セッション|会話)で?|どんな|あの(?:時|とき)?|について|に関して|に関する|(?:を?教えて|を?探して)(?:ください|下さい)?\
        |覚えて(?:い?る|います)|何?(?:でした|だった|ました|です|ます|だ)(?:っけ|かな|か)|っけ|(?:とき|時)のこと|の件";
    Regex::new(pattern).expect("the pattern is valid")
});

/// The text with a space for each word that only makes it a question.
pub fn without_framing(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { FRAMING.replace_all(text, " ") }
}

/// The times of a text as English words, each with the bytes of its whole phrase.
pub fn translated(text: &str) -> Vec<Word> {
    let mut words = Vec::new();
    if text.is_ascii() {
        return words;
    }
    for found in TIME.captures_iter(text) {
        let (Some(english), Some(whole)) = (english(&found), found.get(0)) else { continue };
        // The stop keeps two phrases from being read as one.
        words.extend(
            english.split_whitespace().chain(["."]).map(|word| Word { text: word.into(), bytes: whole.range() }),
        );
    }
    words
}

fn english(found: &Captures<'_>) -> Option<String> {
    let group = |name: &str| found.name(name).map(|it| it.as_str());
    if let Some(count) = group("count") {
        let units = [('日', "days"), ('間', "weeks"), ('月', "months"), ('年', "years")];
        let (_, unit) = units.iter().find(|(ending, _)| found["unit"].ends_with(*ending))?;
        return Some(format!("{} {unit} ago", number(count).map_or("few".into(), |count| count.to_string())));
    }
    if let Some(weekday) = group("weekday") {
        return Some(WEEKDAYS["月火水木金土日".chars().position(|day| weekday.starts_with(day))?].into());
    }
    let Some(month) = group("month") else {
        return PHRASES.iter().find(|(phrase, _)| *phrase == &found[0]).map(|(_, english)| (*english).into());
    };
    let month = match month {
        "先" => "last month",
        "今" => "this month",
        _ => *MONTHS.get(number(month)?.checked_sub(1)?)?,
    };
    let part = match (group("day"), group("part")) {
        (Some(day), _) => number(day)?.to_string(),
        (None, Some("上旬" | "初旬" | "初め")) => "early".into(),
        (None, Some("中旬" | "半ば")) => "mid".into(),
        (None, Some(_)) => "late".into(),
        (None, None) => String::new(),
    };
    let year = match group("year") {
        Some("今") => "this year".into(),
        Some("去" | "昨") => "last year".into(),
        Some(digits) => number(digits)?.to_string(),
        None => String::new(),
    };
    Some(format!("in {part} {month} {year}"))
}

/// Digits of either width, or kanji up to 99.
fn number(text: &str) -> Option<usize> {
    if let Some((tens, ones)) = text.split_once('十') {
        let tens = if tens.is_empty() { 1 } else { number(tens)? };
        return tens.checked_mul(10)?.checked_add(number(ones)?);
    }
    let digit = |c: char| {
        ["0123456789", "０１２３４５６７８９", "〇一二三四五六七八九"]
            .iter()
            .find_map(|row| row.chars().position(|it| it == c))
    };
    text.chars().try_fold(0_usize, |number, c| number.checked_mul(10)?.checked_add(digit(c)?))
}
