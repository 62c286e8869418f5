//! Text that follows Zipf's law: common English first, then a long tail of made-up words with
//! identifiers and paths among them.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use fastrand::Rng;

pub const COMMON_WORD: &str = "test";
/// Not in the vocabulary: it occurs only where it is planted.
pub const RARE_WORD: &str = "quokka";

const SIZE: usize = 60_000;
const SYLLABLES: [&str; 40] = [
    "ba", "ce", "di", "fo", "gu", "ha", "je", "ki", "lo", "mu", "na", "pe", "ri", "so", "tu", "va", "wi", "zo", "bra",
    "cle", "dro", "fla", "gri", "plo", "sta", "tre", "an", "el", "im", "or", "un", "ar", "en", "ol", "mer", "con",
    "tal", "ven", "dis", "pol",
];

static VOCABULARY: LazyLock<Vec<String>> = LazyLock::new(|| {
    let mut random = Rng::with_seed(1);
    let mut plain: Vec<String> = include_str!("common-words.txt").split_whitespace().map(str::to_owned).collect();
    let mut vocabulary = plain.clone();
    let mut seen: HashSet<String> = plain.iter().cloned().collect();
    while vocabulary.len() < SIZE {
        let [a, b, c] = [(); 3].map(|()| plain[random.usize(40..plain.len().min(3_000))].clone());
        let word = match random.usize(..40) {
            0 | 1 => format!("{a}_{b}"),
            2 | 3 => format!("{a}{}", capitalised(&b)),
            4 => format!("{a}-{b}"),
            5 | 6 => format!("src/{a}/{b}_{c}.{}", ["rs", "ts", "py", "md"][random.usize(..4)]),
            7 => format!("{}-{:04}", a.to_uppercase(), random.usize(..10_000)),
            _ => (0..random.usize(2..5)).map(|_| SYLLABLES[random.usize(..SYLLABLES.len())]).collect(),
        };
        if seen.insert(word.clone()) {
            if is_plain(&word) {
                plain.push(word.clone());
            }
            vocabulary.push(word);
        }
    }
    vocabulary
});

pub struct Words {
    pub random: Rng,
}

impl Words {
    pub fn new() -> Self {
        Self { random: Rng::with_seed(2) }
    }

    /// Picks the item of rank `r` with a chance of about `1 / r`.
    pub fn zipf<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        let rank = (items.len() as f64 + 1.0).powf(self.random.f64()) as usize;
        &items[rank.min(items.len()) - 1]
    }

    pub fn word(&mut self) -> &'static str {
        self.zipf(&VOCABULARY).as_str()
    }

    /// A lower-case word that can be part of a name.
    pub fn name(&mut self) -> &'static str {
        loop {
            let word = self.word();
            if word.len() > 3 && is_plain(word) {
                return word;
            }
        }
    }

    pub fn phrase(&mut self, length: Range<usize>) -> String {
        (0..self.random.usize(length)).map(|_| self.word()).collect::<Vec<_>>().join(" ")
    }

    pub fn title(&mut self) -> String {
        format!("{} {}", capitalised(self.name()), self.phrase(5..11))
    }

    pub fn paragraph(&mut self, sentences: Range<usize>) -> String {
        (0..self.random.usize(sentences)).map(|_| capitalised(&self.phrase(7..20)) + ".").collect::<Vec<_>>().join(" ")
    }

    pub fn slug(&mut self) -> String {
        format!("{}-{}", self.name(), self.name())
    }

    /// One of a few thousand source files, some far more often than others.
    pub fn path(&mut self) -> &'static str {
        static PATHS: LazyLock<Vec<&str>> =
            LazyLock::new(|| VOCABULARY.iter().map(String::as_str).filter(|word| word.contains('/')).collect());
        self.zipf::<&str>(&PATHS)
    }

    pub fn hex(&mut self, length: usize) -> String {
        (0..length).map(|_| self.random.digit(16)).collect()
    }

    pub fn uuid(&mut self) -> String {
        [8, 4, 4, 4, 12].map(|length| self.hex(length)).join("-")
    }

    pub fn one_in(&mut self, chances: usize) -> bool {
        self.random.usize(..chances) == 0
    }

    /// The same text as another writer might put it, with a third of its words replaced.
    pub fn reworded(&mut self, text: &str) -> String {
        text.split(' ').map(|word| if self.one_in(3) { self.word() } else { word }).collect::<Vec<_>>().join(" ")
    }
}

fn is_plain(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_lowercase())
}

fn capitalised(text: &str) -> String {
    text[..1].to_uppercase() + &text[1..]
}
