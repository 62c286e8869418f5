//! The points that a remark makes: what each of its sentences asks for, forbids, or finds wrong.
//!
//! Words that come together often are mostly a project's own nouns, such as "release branch". So a point is a verb
//! with the head of its object, as in "add a few integration tests": `add`, `test`. The grammar is English. In any
//! language, a sentence that comes again with the same words makes the same point.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::sentences::{own_words, split_clauses, typed_sentences};
use super::vocabulary::{CONVERSIONS, DENIALS, Mood, Role, Term, marker, term};
use crate::text::{Analysis, is_listed};

/// Later sentences of an objection are mostly pasted output.
const OBJECTION_SENTENCES: usize = 3;
/// A clause with more terms than this besides a point's own is mostly about something else.
const MAX_PLAIN_EXTRAS: usize = 2;
/// Fewer words that come again, such as "sí, continúa", are a go-ahead. An objection may have one less.
const MIN_VERBATIM_TERMS: usize = 3;
/// How many words after a check may say that it fails.
const FAILURE_REACH: usize = 4;

/// What sentences that make the same point share. It is the id of their theme, and observations cite it, so the
/// way in which it is made should change only to mend a fault.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub u64);

impl Key {
    /// Ten hexadecimal digits keep 10,000 themes apart, and can be typed.
    const DIGITS: usize = 10;
    const REF_PREFIX: &str = "theme:";

    pub fn reference(self) -> String {
        format!("{}{:02$x}", Self::REF_PREFIX, self.0, Self::DIGITS)
    }

    pub fn of_ref(reference: &str) -> Option<Self> {
        let digits = reference.strip_prefix(Self::REF_PREFIX)?;
        if digits.len() == Self::DIGITS { u64::from_str_radix(digits, 16).ok().map(Self) } else { None }
    }

    pub fn of(form: &str, terms: &[Term]) -> Self {
        let bytes: Vec<u8> = form.bytes().chain(terms.iter().flat_map(|term| term.to_le_bytes())).collect();
        Self(xxh3_64(&bytes) >> (64 - 4 * Self::DIGITS))
    }
}

#[derive(Clone, Copy)]
pub struct Point {
    pub key: Key,
    /// Its wording alone shows that something went wrong, as "never" and "is failing" do.
    pub is_complaint: bool,
    /// Its clause says little else.
    pub is_plain: bool,
}

pub struct Sentence<'t> {
    pub text: &'t str,
    pub terms: Vec<Term>,
    pub points: Vec<Point>,
    /// For each point that one clause makes, the index of that clause.
    pub clauses: Vec<usize>,
}

/// Looks at each distinct word only once.
#[derive(Default)]
pub struct Reader {
    roles: HashMap<String, Role>,
    analysis: Analysis,
}

/// The words of a clause, and the role of each.
struct Clause<'c> {
    words: &'c [&'c str],
    roles: &'c [Role],
}

impl Reader {
    /// The sentences that make a point. An objection is what was said in a correction or with a refusal.
    pub fn sentences<'t>(&mut self, text: &'t str, is_objection: bool) -> Vec<Sentence<'t>> {
        let count = if is_objection { OBJECTION_SENTENCES } else { usize::MAX };
        let read = typed_sentences(text).take(count).map(|text| self.sentence(text, is_objection));
        read.filter(|sentence| !sentence.points.is_empty()).collect()
    }

    fn sentence<'t>(&mut self, text: &'t str, is_objection: bool) -> Sentence<'t> {
        let (mut roles, mut points, mut has_request) = (Vec::new(), Vec::new(), false);
        let (mut last_verb, mut clauses, mut is_denied) = (None, Vec::new(), false);
        for (index, clause) in split_clauses(&own_words(text)).enumerate() {
            self.analysis.words.clear();
            self.analysis.bigrams.clear();
            self.analysis.add(clause);
            let folded = String::from_utf8_lossy(&self.analysis.words);
            let (words, start): (Vec<&str>, _) = (folded.split_ascii_whitespace().collect(), roles.len());
            roles.extend(words.iter().map(|&word| match self.roles.get(word) {
                Some(role) => *role,
                None => *self.roles.entry(word.to_owned()).or_insert(Role::of(word)),
            }));
            let clause = Clause { words: &words, roles: &roles[start..] };
            let opening = clause.opening(is_objection);
            if matches!(opening, Some((Mood::Report, _))) {
                break;
            }
            has_request |= opening.is_some();
            is_denied |= words.iter().any(|word| is_listed(word, DENIALS));
            let request = || opening.and_then(|(mood, verb)| clause.request(mood, verb, &mut last_verb));
            let claim = || if is_objection { clause.omission().or_else(|| clause.claim()) } else { None };
            points.extend(clause.fault(is_objection || has_request).or_else(request).or_else(claim));
            clauses.resize(points.len(), index);
        }
        let terms = distinct_terms(&roles);
        if points.is_empty() && !has_request {
            points.extend(verbatim(&roles, &terms, is_objection, is_denied));
        }
        Sentence { text, terms, points, clauses }
    }
}

impl Clause<'_> {
    /// If it is a request, its mood and the place of its verb.
    fn opening(&self, is_objection: bool) -> Option<(Mood, usize)> {
        let (mut mood, mut at) = (None, 0);
        loop {
            if let Some((found, length)) = marker(&self.words[at..]) {
                (mood, at) = (mood.max(Some(found)), at + length);
            } else if self.roles.get(at).is_some_and(|role| role.is_opener) {
                at += 1;
            } else {
                break;
            }
        }
        if let Some(mood) = mood {
            return Some((mood, at));
        }
        let (word, role, next) = (*self.words.get(at)?, self.roles[at], self.roles.get(at + 1));
        let (before, after) = (&self.words[..at], &self.words[at + 1..]);
        let has_ending = ["s", "ed", "ing"].iter().any(|ending| word.ends_with(ending));
        match word {
            // "No force pushing", "no committing".
            _ if before.last() == Some(&"no")
                && role.is_verb
                && self.words[at..].iter().take(2).any(|it| it.ends_with("ing")) =>
            {
                Some((Mood::Forbid, at))
            }
            // "You edited the lock file again."
            "you" if is_objection && next?.is_verb && after[0].ends_with("ed") => Some((Mood::Forbid, at + 1)),
            "we" if is_objection && after.first() == Some(&"use") => Some((Mood::Insist, at + 1)),
            _ if role.is_order || role.term.is_some() && !has_ending && next?.is_article => Some((Mood::Ask, at)),
            _ => None,
        }
    }

    /// `last_verb` is that of the sentence's last request, which the end of "use pnpm, not npm" goes on from.
    fn request(&self, mood: Mood, at: usize, last_verb: &mut Option<Term>) -> Option<Point> {
        let (mut verb, mut from) = (*self.roles.get(at)?, at + 1);
        let is_forbidden = mood == Mood::Forbid;
        match self.words[at..] {
            _ if self.words[..at] == ["not"] && !verb.is_verb => {
                (verb.term, verb.is_step, from) = (*last_verb, false, at);
            }
            ["check", "in"] | ["check", "it" | "this" | "that" | "them", "in", ..] => {
                (verb, from) = (Role::of("commit"), self.words.len());
            }
            ["check", "out", ..] => verb = Role::of("checkout"),
            ["check" | "verify", "if" | "that" | "whether", ..] => return None,
            // "Push it to 100" is about a number.
            [_, "it", "to", amount, ..] if amount.starts_with(|c: char| c.is_ascii_digit()) => return None,
            _ => {}
        }
        *last_verb = verb.term;
        let object = self.object(from);
        let is_about_work = object.is_none_or(|object| object.is_work);
        if verb.term? == term("check") && object.is_some() && is_about_work {
            verb = Role::of("review");
        } else if self.words[at] == "look" {
            // "Look at the log" only says where a question starts.
            return None;
        }
        let with_object = |form: &str, object: Role| {
            let terms: Vec<Term> = [verb.term?, object.term?].into_iter().chain(self.direction(at, object)).collect();
            Some((Key::of(form, &terms), terms.len()))
        };
        let (key, own_terms) = match object {
            Some(object) if is_forbidden => with_object("never", object)?,
            None if is_forbidden && verb.is_verb => (Key::of("never", &[verb.term?]), 1),
            // Merging main brings the branch up to date, which is the opposite of merging the branch.
            Some(object) if matches!(self.words[at..], ["merge", "main" | "master", ..]) => with_object("do", object)?,
            _ if verb.is_step && is_about_work => (Key::of("do", &[verb.term?]), 1 + usize::from(object.is_some())),
            Some(object) if object.is_check && self.words[at] == "fix" => return Some(failure(object.term?)),
            Some(object) if self.words[at] == "fix" && object.is_defect => return None,
            // "Show me the code" and "fix the change" are about something else each time.
            Some(object) if !object.is_work || object.term == Some(term("pr")) || object.term == Some(term("main")) => {
                with_object("do", object)?
            }
            _ => return None,
        };
        let is_plain = distinct_terms(&self.roles[at..]).len() <= own_terms + MAX_PLAIN_EXTRAS;
        Some(Point { key, is_complaint: mood != Mood::Ask, is_plain })
    }

    /// What tells a request from its opposite: `off` in "turn logging off", and `toml` in "convert the file to toml".
    fn direction(&self, verb: usize, object: Role) -> Option<Term> {
        let after = |words: &str| (verb..self.words.len()).find(|&at| is_listed(self.words[at], words));
        if is_listed(self.words[verb], "turn switch toggle scale")
            && let Some(particle) = after("on off up down")
        {
            return Some(term(self.words[particle]));
        }
        if !is_listed(self.words[verb], CONVERSIONS) {
            return None;
        }
        self.object(after("to into")? + 1)?.term.filter(|&target| Some(target) != object.term)
    }

    /// The last noun of the first run of nouns from some word on, if only small words lead to it.
    fn object(&self, from: usize) -> Option<Role> {
        let leads = |role: &Role| role.is_article || role.is_link || role.is_filler || role.is_opener;
        let first = from + self.roles[from..].iter().position(|role| !leads(role))?;
        // A participle opens a clause of its own, as in "add a test covering this".
        let is_noun = |at: &usize| {
            let is_participle = self.words[*at].ends_with("ing") || self.words[*at].ends_with("ed");
            self.roles[*at].term.is_some() && (*at == first || !is_participle)
        };
        (first..self.words.len()).take_while(is_noun).last().map(|at| self.roles[at])
    }

    /// What an objection says was left out, as in "you forgot the changelog".
    fn omission(&self) -> Option<Point> {
        let at = self.words.windows(2).position(|pair| matches!(pair, ["you", "forgot" | "missed" | "skipped"]))?;
        // After "that" comes a claim.
        if self.words.get(at + 2) == Some(&"that") { None } else { Some(missing(self.object(at + 2)?.term?)) }
    }

    /// What an objection says of something, as a noun and the first word of substance after "is" or "can": "this
    /// migration cannot be rolled back" gives `migration`, `roll`.
    fn claim(&self) -> Option<Point> {
        let at = 1 + self.roles.windows(2).position(|pair| pair[0].term.is_some() && pair[1].is_auxiliary)?;
        let subject = self.roles[at - 1].term?;
        let said =
            self.roles[at..].iter().find(|role| !(role.is_auxiliary || role.is_opener || role.is_filler))?.term?;
        if said == term("miss") {
            return Some(missing(subject));
        }
        let is_plain = distinct_terms(&self.roles[at..]).len() <= 1 + MAX_PLAIN_EXTRAS;
        Some(Point { key: Key::of("claim", &[subject, said]), is_complaint: true, is_plain })
    }

    /// That a check fails, or that the work has one of the usual faults. Outside a request or an objection, the
    /// latter is mostly a pasted review.
    fn fault(&self, is_plain: bool) -> Option<Point> {
        if let Some(fault) = self.roles.iter().find_map(|role| role.fault)
            && self.roles.iter().any(|role| role.is_product)
        {
            let in_tests = self.words.iter().any(|word| matches!(*word, "test" | "tests"));
            return Some(Point { key: Key::of("fault", &[fault, in_tests.into()]), is_complaint: true, is_plain });
        }
        let check = self.roles.iter().position(|role| role.is_check)?;
        let is_supposed = |word: &&str| matches!(*word, "if" | "when" | "which" | "that" | "should" | "would" | "will");
        let fails = check + self.roles[check..].iter().take(FAILURE_REACH + 1).position(|role| role.is_failure)?;
        let is_denied = self.words[check..fails].iter().any(|word| matches!(*word, "no" | "not" | "dont" | "doesnt"))
            || self.words[fails..].contains(&"anymore");
        if is_denied || self.words[..fails].iter().any(is_supposed) {
            None
        } else {
            Some(failure(self.roles[check].term?))
        }
    }
}

fn missing(thing: Term) -> Point {
    Point { key: Key::of("missing", &[thing]), is_complaint: true, is_plain: true }
}

fn failure(check: Term) -> Point {
    Point { key: Key::of("fails", &[check]), is_complaint: true, is_plain: true }
}

/// The point of a sentence that is no question and no request that could be read: its terms, in their order.
fn verbatim(roles: &[Role], terms: &[Term], is_objection: bool, is_denied: bool) -> Option<Point> {
    let is_question = roles.iter().find(|role| !role.is_opener)?.is_question_word;
    // A word of a script without spaces has about two characters.
    let characters = roles.iter().filter(|role| role.is_character).count().min(terms.len());
    if is_question || terms.len() - characters / 2 + usize::from(is_objection) < MIN_VERBATIM_TERMS {
        return None;
    }
    Some(Point { key: Key::of(if is_denied { "denies" } else { "says" }, terms), is_complaint: false, is_plain: true })
}

fn distinct_terms(roles: &[Role]) -> Vec<Term> {
    let mut terms = Vec::new();
    for term in roles.iter().filter_map(|role| role.term) {
        if !terms.contains(&term) {
            terms.push(term);
        }
    }
    terms
}
