//! The English words by which requests are read, and what each does in a sentence.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64;

use crate::text::{is_listed, is_stop_word, stands_alone, stem};

/// How a request is put. A later marker of one clause overrides an earlier `Ask`, as in "can we not".
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mood {
    Ask,
    /// It should have been done unasked, or is to be done from now on.
    Insist,
    Forbid,
    /// What follows is the agent's words, or is no request.
    Report,
}

/// What may open a request. The longest that fits counts.
const MARKERS: [(Mood, &str); 4] = [
    (
        Mood::Ask,
        "can we|can you|can u|could we|could you|would you|will you|please|pls|let s|lets|we should|you should|we need to|\
         you need to|i want you to|i need you to|i d like you to|i d like to|go ahead|time to|ensure you|try to",
    ),
    (
        Mood::Insist,
        "always|we always|you must|remember to|be sure to|make sure to|make sure you|don t forget to|dont forget to|\
         do not forget to|you forgot to|you didn t|you did not|you should have|why didn t you|i told you|i told you to|\
         i asked you|i asked you to|i said|i said to|from now on|next time",
    ),
    (
        Mood::Forbid,
        "don t|dont|do not|never|we never|not|not to|stop|quit|avoid|no more|no need to|you shouldn t|you shouldn t have|\
         we shouldn t|why did you|why are you|why do you keep|you keep|i didn t ask you to|i did not ask you to|\
         i didn t say|i did not say|i didn t say to|i never asked you to|i don t want you to|i told you not to|\
         i asked you not to|you should not have",
    ),
    (Mood::Report, "you said|you wrote|you suggested|you recommended|you proposed|it says|not sure|never mind"),
];

/// What may stand before a request, or before its verb.
const OPENERS: &str = "\
    actually again ah also and but double ever finally first hmm just maybe no now oh ok okay once only perhaps quickly \
    so then yeah yep yes";
/// The verbs that are taken for an order when they open a clause. Any other needs a marker, or an article after it.
const VERBS: &str = "\
    add amend answer ask build bump change check checkout clean close commit create delete deploy document draft drop edit \
    explain extract fix follow force format generate give install keep launch leave lint look make merge modify move open prefer \
    publish pull push put raise read rebase reduce refactor release remove rename reply resolve respond restart review rerun \
    run save show simplify skip sort spawn squash start submit summarise summarize switch sync tag test touch update \
    use verify write";
/// Words that ask for the same thing. The first of each row stands for the rest.
const SYNONYMS: [&str; 12] = [
    "add create write generate draft open raise submit",
    "edit change modify touch",
    "remove delete drop",
    "reply respond answer",
    "run rerun",
    "checkout switch",
    "check look verify",
    "summarize summarise",
    "use prefer",
    "doc documentation",
    "lint linter",
    "ci pipeline",
];
/// These are a whole request with no object, or with the work in hand as their object.
const STEPS: &str = "amend commit deploy format lint merge publish pull push rebase release review simplify squash";
/// What these ask for depends on what follows "to".
pub const CONVERSIONS: &str = "change convert downgrade migrate move port rename rewrite set switch translate upgrade";
/// The `t` is that of "isn't".
pub const DENIALS: &str = "cannot doesnt dont isnt never not t";
/// Names for the work in hand.
const WORK: &str = "branch change code diff main master origin pr remote work";
/// These are another one each time, so "fix the bug" is no routine.
const DEFECTS: &str = "bug error issue problem";
/// What can be said to fail, whatever the project.
const CHECKS: &str = "build ci clippy lint test typecheck";
const FAILURES: &str = "broke broken fail failed failing fails failure failures red";
/// What people find wrong with an agent's work anywhere. The first of each row stands for the rest.
const FAULTS: [&str; 5] = [
    "duplicate duplicated duplicates duplicating duplication",
    "overcomplicated overcomplicating overengineered overengineering overkill",
    "verbose wordy",
    "hardcoded hardcode hardcoding",
    "hallucinated hallucinating hallucination",
];
/// Such a fault is the work's if one of these is named with it. Else it may be the product's, as duplicate rows are.
const PRODUCTS: &str = "answer code comment function helper implementation logic method reply solution test value";
/// Words of assent, of amount and of asking, which say nothing of the subject.
const FILLERS: &str = "\
    ahead already always another anymore bit continue correct couple done else even everything fine following full get \
    go going good great implement instead know last latest least let lets like little need never new next one ones option \
    part please pls proceed proper quick really rest right said second see sense short simple small sorry sounds \
    still stuff sure take tell thank thanks thing things think three try two want way well worry wrong yet";
/// `README.md` is the README.
const EXTENSIONS: &str = "md rst txt";
const ARTICLES: &str = "a all an any my our some the these those your";
/// What may stand between a verb and its object.
const LINKS: &str =
    "at back both each every few for her his in into its me more off on onto other out that their this to up us with";
/// What may stand between a noun and what is said of it.
const AUXILIARIES: &str =
    "are aren be been can cannot did didn does doesn has hasn is isn must not should shouldn t was wasn were won";
const QUESTION_WORDS: &str = "are aren did does how is isn was were what when where which who why";

/// A hash of a word's stem.
pub type Term = u32;

pub fn term(name: &str) -> Term {
    xxh3_64(name.as_bytes()) as Term
}

/// What a word does in a sentence.
#[derive(Clone, Copy)]
pub struct Role {
    /// `None` for a word that says nothing of the subject. Synonyms have the same.
    pub term: Option<Term>,
    pub fault: Option<Term>,
    pub is_opener: bool,
    pub is_filler: bool,
    /// It is one of the known verbs, as an order has it.
    pub is_order: bool,
    /// It is any form of one of them.
    pub is_verb: bool,
    pub is_step: bool,
    pub is_work: bool,
    pub is_product: bool,
    pub is_check: bool,
    pub is_defect: bool,
    pub is_failure: bool,
    pub is_article: bool,
    pub is_link: bool,
    pub is_auxiliary: bool,
    pub is_question_word: bool,
    /// It is one character of a script without spaces, and means little alone.
    pub is_character: bool,
}

/// The words of all the lists above. Most words are in none, and this spares searching each list for them.
static LISTED: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    let lists = [
        OPENERS,
        VERBS,
        STEPS,
        WORK,
        PRODUCTS,
        CHECKS,
        DEFECTS,
        FAILURES,
        FILLERS,
        EXTENSIONS,
        ARTICLES,
        LINKS,
        AUXILIARIES,
        QUESTION_WORDS,
    ];
    lists.into_iter().chain(SYNONYMS).chain(FAULTS).flat_map(|list| list.split(' ')).collect()
});

impl Role {
    pub fn of(word: &str) -> Self {
        let stem = stem(word);
        // A stem has lost its last `e`, or has `i` for `y`.
        let base = stem.strip_suffix('i').map_or_else(|| format!("{stem}e"), |start| format!("{start}y"));
        let forms = [word, &stem, &base].map(|form| LISTED.get(form).copied());
        let is_in = |list: &str| forms[0].is_some_and(|word| is_listed(word, list));
        let has_form_in = |list: &str| forms.iter().flatten().any(|form| is_listed(form, list));
        let first_of = |row: &&'static str| term(row.split(' ').next().unwrap_or_default());
        let is_character = word.chars().all(stands_alone);
        let is_adverb = word.len() > 5 && word.ends_with("ly");
        let is_filler =
            is_in(FILLERS) || is_in(EXTENSIONS) || is_adverb || word.starts_with(|c: char| c.is_ascii_digit());
        let is_term = is_character || !(is_filler || is_stop_word(word) || is_in(OPENERS) || word.len() < 2);
        let meaning = || SYNONYMS.iter().find(|row| has_form_in(row)).map_or_else(|| term(&stem), first_of);
        Self {
            term: if is_term { Some(meaning()) } else { None },
            fault: FAULTS.iter().find(|row| is_in(row)).map(first_of),
            is_opener: is_in(OPENERS),
            is_filler,
            is_order: is_in(VERBS),
            is_verb: has_form_in(VERBS),
            is_step: has_form_in(STEPS),
            is_work: has_form_in(WORK),
            is_product: has_form_in(PRODUCTS),
            is_check: has_form_in(CHECKS) || word == "linter" || word == "pipeline",
            is_defect: has_form_in(DEFECTS),
            is_failure: is_in(FAILURES),
            is_article: is_in(ARTICLES),
            is_link: is_in(LINKS),
            is_auxiliary: is_in(AUXILIARIES),
            is_question_word: is_in(QUESTION_WORDS),
            is_character,
        }
    }
}

/// The mood of the marker that some words start with, and how many words it has.
pub fn marker(words: &[&str]) -> Option<(Mood, usize)> {
    type Markers = HashMap<&'static str, Vec<(Vec<&'static str>, Mood)>>;
    static BY_FIRST_WORD: LazyLock<Markers> = LazyLock::new(|| {
        let mut markers = Markers::default();
        for (mood, list) in MARKERS {
            for marker in list.split('|') {
                let marker: Vec<&str> = marker.split(' ').collect();
                markers.entry(marker[0]).or_default().push((marker, mood));
            }
        }
        markers
    });
    let fitting = BY_FIRST_WORD.get(words.first()?)?.iter().filter(|(marker, _)| words.starts_with(marker));
    fitting.map(|(marker, mood)| (*mood, marker.len())).max_by_key(|&(_, length)| length)
}
