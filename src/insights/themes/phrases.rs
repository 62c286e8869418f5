//! The sentences of a remark, and the keys under which each may recur.
//!
//! Any two words that come together often are mostly a project's own nouns, such as "release branch". So a pair
//! counts only as a verb with its object, or as nearly all that a short sentence says. The grammar is English. In
//! any language, a sentence that comes again word for word counts too.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use xxhash_rust::xxh3::xxh3_64;

use crate::text::{Analysis, is_listed, is_stop_word, stands_alone, stem};

/// A sentence with no more terms than this is about any two of them.
const SHORT_SENTENCE_TERMS: usize = 5;
/// How many terms after a verb may be its object.
const OBJECT_TERMS: usize = 3;
/// Later sentences of an objection are mostly pasted output.
const OBJECTION_SENTENCES: usize = 3;
/// Fewer words that come again, such as "sí, continúa", are a go-ahead.
const MIN_VERBATIM_TERMS: usize = 3;

/// What may stand before a request.
const OPENERS: &str = "\
    actually again ah also and but finally first hmm just maybe no now oh ok okay please pls so then yeah yep yes";
/// What makes the rest of a clause a request, whatever its verb.
const MARKERS: [&str; 25] = [
    "always",
    "be sure to",
    "can we",
    "can you",
    "could we",
    "could you",
    "do not",
    "don t",
    "dont",
    "i d like",
    "i told you",
    "i want you to",
    "let s",
    "lets",
    "make sure",
    "never",
    "please",
    "remember to",
    "stop",
    "we always",
    "we never",
    "we should",
    "would you",
    "you must",
    "you should",
];
/// The verbs that are taken for an order when they open a clause.
const VERBS: &str = "\
    add ask avoid build bump check commit create delete document fix follow format keep leave lint look merge open \
    prefer push put read rebase remove rename reply respond review run skip squash summarise summarize test update \
    use verify write";
const NEGATIONS: &str = "don dont never not stop";
const QUESTION_WORDS: &str = "are aren did does how is isn was were what when where which who why";
/// Words of assent, of blame and of asking, which say nothing of the subject.
const FILLERS: &str = "\
    ahead already always asked bit continue correct done double even fine forget forgot go going good great \
    implement instead keep let lets like make need new next one proceed quick really remember right said sense \
    sorry sounds still sure take thank thanks thing things think told try two want way well work works wrong";
/// In a short sentence these ask for a review of what comes next. In a long one they only lead into a question.
const VAGUE_VERBS: [&str; 2] = ["check", "look"];
/// After such a verb these lead to something other than an object, as in "check out" and "check that".
const LINKS: &str = "if out that whether";

/// A hash of a word's stem.
pub type Term = u32;

pub fn term(name: &str) -> Term {
    xxh3_64(name.as_bytes()) as Term
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    /// Two terms, the lower first.
    Pair(Term, Term),
    /// A verb that is forbidden.
    Not(Term),
    /// A hash of all of a sentence's terms.
    Verbatim(u32),
    /// A command or a tool, hashed like a term.
    Call(Term),
}

/// How surely a sentence is about a key.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// A long objection opens with it.
    Opening,
    /// The sentence says little else.
    Gist,
    /// The sentence asks for it.
    Request,
}

pub struct Sentence<'t> {
    pub text: &'t str,
    pub terms: Vec<Term>,
    pub keys: Vec<(Key, Fit)>,
}

/// What a word does in a sentence.
#[derive(Clone, Copy)]
struct Role {
    term: Option<Term>,
    is_opener: bool,
    is_verb: bool,
    is_vague: bool,
    is_link: bool,
    is_negation: bool,
    is_question_word: bool,
    /// It is one character of a script without spaces, and means little alone.
    is_character: bool,
}

/// Looks at each distinct word only once.
#[derive(Default)]
pub struct Reader {
    roles: HashMap<Vec<u8>, Role>,
    analysis: Analysis,
}

impl Reader {
    /// An objection is what was said in friction. Its opening counts even as a question, or at some length.
    pub fn sentences<'t>(&mut self, text: &'t str, is_objection: bool) -> Vec<Sentence<'t>> {
        let count = if is_objection { OBJECTION_SENTENCES } else { usize::MAX };
        let read = |(place, text)| self.sentence(text, is_objection && place == 0);
        typed_lines(text)
            .flat_map(split_sentences)
            .take(count)
            .enumerate()
            .map(read)
            .filter(|found| !found.keys.is_empty())
            .collect()
    }

    fn sentence<'t>(&mut self, text: &'t str, opens_objection: bool) -> Sentence<'t> {
        let (mut roles, mut requests) = (Vec::with_capacity(text.len() / 4), Vec::new());
        for clause in split_clauses(text) {
            let start = roles.len();
            if self.add_clause(clause, &mut roles) {
                requests.push(start..roles.len());
            }
        }
        let terms = distinct_terms(roles.iter().filter(|role| !role.is_character));
        let is_question = roles.iter().find(|role| !role.is_opener).is_some_and(|role| role.is_question_word);
        let is_short = terms.len() <= SHORT_SENTENCE_TERMS;
        let asked = requests.into_iter().flat_map(|clause| request_keys(&roles[clause], is_short));
        let mut keys: Vec<_> = asked.map(|key| (key, Fit::Request)).collect();
        if opens_objection || is_short && !is_question {
            let fit = if is_short { Fit::Gist } else { Fit::Opening };
            let first = &terms[..terms.len().min(SHORT_SENTENCE_TERMS)];
            for (at, &term) in first.iter().enumerate() {
                keys.extend(first[..at].iter().map(|&earlier| (pair(earlier, term), fit)));
            }
        }
        let all = distinct_terms(&roles);
        // A word of such a script has about two characters.
        if !is_question && terms.len() + (all.len() - terms.len()) / 2 >= MIN_VERBATIM_TERMS {
            keys.push((Key::Verbatim(FixedState::default().hash_one(&all) as u32), Fit::Request));
        }
        keys.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.cmp(&a.1)));
        keys.dedup_by_key(|(key, _)| *key);
        Sentence { text, terms: all, keys }
    }

    /// Adds the roles of a clause's words, and says whether it is a request.
    fn add_clause(&mut self, text: &str, roles: &mut Vec<Role>) -> bool {
        self.analysis.words.clear();
        self.analysis.bigrams.clear();
        // The parts of addresses and of deep paths would make a theme of each project's name.
        let is_deep = |text: &str| text.matches('/').nth(1).is_some();
        if is_deep(text) {
            text.split_whitespace().filter(|piece| !is_deep(piece)).for_each(|piece| _ = self.analysis.add(piece));
        } else {
            self.analysis.add(text);
        }
        let (mut rest, mut is_opening, mut is_request) = (self.analysis.words.as_slice(), true, false);
        while let Some(end) = rest.iter().position(|&byte| byte == b' ') {
            let word = &rest[..end];
            let role = self.roles.get(word).copied().unwrap_or_else(|| {
                *self.roles.entry(word.to_owned()).or_insert(Role::of(&String::from_utf8_lossy(word)))
            });
            if is_opening {
                let is_marker =
                    |marker: &&str| rest.get(marker.len()) == Some(&b' ') && rest.starts_with(marker.as_bytes());
                is_request |= role.is_verb || MARKERS.iter().any(is_marker);
                is_opening = role.is_opener;
            }
            roles.push(role);
            rest = &rest[end + 1..];
        }
        is_request
    }
}

impl Role {
    fn of(word: &str) -> Self {
        let is_in = |list: &str| is_listed(word, list);
        let is_character = word.chars().all(stands_alone);
        let is_empty = is_stop_word(word) || [OPENERS, NEGATIONS, FILLERS].into_iter().any(is_in);
        let is_term = is_character || !(is_empty || word.len() < 2 || word.starts_with(|c: char| c.is_ascii_digit()));
        Self {
            term: is_term.then(|| term(&stem(word))),
            is_opener: is_in(OPENERS),
            is_verb: is_in(VERBS),
            is_vague: VAGUE_VERBS.contains(&word),
            is_link: is_in(LINKS),
            is_negation: is_in(NEGATIONS),
            is_question_word: is_in(QUESTION_WORDS),
            is_character,
        }
    }
}

/// A request's verb is its first term.
fn request_keys(roles: &[Role], is_short: bool) -> Vec<Key> {
    let mut from_verb = roles.iter().skip_while(|role| role.term.is_none());
    let is_vague = from_verb.next().is_some_and(|verb| verb.is_vague);
    let is_linked = from_verb.take_while(|role| role.term.is_none()).any(|role| role.is_link);
    let reach = if is_vague { usize::from(is_short && !is_linked) } else { OBJECT_TERMS };
    let terms = distinct_terms(roles.iter().filter(|role| !role.is_character));
    let Some((&verb, objects)) = terms.split_first() else { return Vec::new() };
    let verb = if is_vague { term("review") } else { verb };
    let is_forbidden = roles.iter().take_while(|role| role.term.is_none()).any(|role| role.is_negation);
    let pairs = objects.iter().take(reach).map(|&object| pair(verb, object));
    pairs.chain(is_forbidden.then_some(Key::Not(verb))).collect()
}

fn pair(a: Term, b: Term) -> Key {
    Key::Pair(a.min(b), a.max(b))
}

fn distinct_terms<'r>(roles: impl IntoIterator<Item = &'r Role>) -> Vec<Term> {
    let mut terms = Vec::new();
    for term in roles.into_iter().filter_map(|role| role.term) {
        if !terms.contains(&term) {
            terms.push(term);
        }
    }
    terms
}

/// The lines that are not fenced, indented or opened by a sign such as `>` or `$`, as pasted ones are.
fn typed_lines(text: &str) -> impl Iterator<Item = &str> {
    let is_typed = |c: char| c.is_alphanumeric() || " \"'`(-*.“¿¡".contains(c);
    let unfenced = text.trim_start().split("```").step_by(2);
    unfenced.flat_map(str::lines).filter(move |line| !line.starts_with("  ") && line.starts_with(is_typed))
}

fn split_sentences(line: &str) -> impl Iterator<Item = &str> {
    let mut is_after_stop = false;
    let is_end = move |c: char| {
        let was_after_stop = std::mem::replace(&mut is_after_stop, matches!(c, '.' | '!' | '?' | ';'));
        was_after_stop && c == ' ' || matches!(c, '。' | '！' | '？')
    };
    line.split_inclusive(is_end).map(str::trim).filter(|sentence| !sentence.is_empty())
}

/// Splits at the first space after a comma or a colon, and at a lone dash or `and`.
fn split_clauses(sentence: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(sentence);
    std::iter::from_fn(move || {
        let text = rest?;
        let split = |space: usize| {
            let (before, after) = (&text[..space], &text[space + 1..]);
            let after_mark = before.ends_with([',', ':']).then_some(after);
            Some((before, after_mark.or(after.strip_prefix("- ")).or(after.strip_prefix("and "))?))
        };
        let found = text.bytes().enumerate().filter(|&(_, byte)| byte == b' ').find_map(|(space, _)| split(space));
        rest = found.map(|(_, after)| after);
        Some(found.map_or(text, |(before, _)| before))
    })
}
