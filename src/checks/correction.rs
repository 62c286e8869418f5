//! Whether a prompt tells the agent that it did wrong.
//!
//! The rules favour precision: each is a turn of phrase that is aimed at the agent or at its last piece of work.
//! A bug report, a pasted review or a doubt put as a question has none of them. They know English, and a few
//! set phrases of other languages. `docs/friction.md` has the measurements.

use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Match, Regex};

/// A person objects at once. What comes later in a long prompt is mostly pasted.
const MAX_JUDGED_BYTES: usize = 240;

/// What the wording of a message suggests. It is judged once, when its row is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// A prompt that says that the agent did wrong.
    Correction,
    /// A prompt that opens with "no", which is a correction unless it answers a question.
    Denial,
    /// A reply that ends with a question.
    Question,
}

impl Cue {
    pub fn of_prompt(prompt: &str) -> Option<Self> {
        let words = own_words(prompt);
        let opening = FILLERS.matches(&words).next().map_or(words.as_str(), |fillers| &words[fillers.end()..]);
        let is_accusation = |found: Match<'_>| !CONDITION.is_match(&words[..found.start()]);
        if OPENINGS.iter().any(|rule| rule.is_match(opening))
            || PHRASES.iter().flat_map(|rule| rule.matches(&words)).any(is_accusation)
            || OTHER_LANGUAGES.iter().flat_map(|phrases| phrases.split('|')).any(|phrase| words.contains(phrase))
        {
            return Some(Self::Correction);
        }
        (DENIAL.is_match(opening) && !COURTESY.is_match(opening)).then_some(Self::Denial)
    }

    pub fn of_reply(reply: &str) -> Option<Self> {
        reply.trim_end().lines().next_back()?.contains(['?', '？']).then_some(Self::Question)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Correction => "correction",
            Self::Denial => "denial",
            Self::Question => "question",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        [Self::Correction, Self::Denial, Self::Question].into_iter().find(|cue| cue.name() == name)
    }
}

/// The start of a prompt in lower case, without apostrophes, and with `_` for whatever it quotes.
fn own_words(prompt: &str) -> String {
    static QUOTED: LazyLock<regex::Regex> = LazyLock::new(|| {
        let pattern = r#"(?ms)```.*?(?:```|\z)|""".*?(?:"""|\z)|`[^`\n]*`|"[^"\n]*"|^>[^\n]*"#;
        regex::Regex::new(pattern).expect("the pattern is valid")
    });
    let start = prompt[..prompt.floor_char_boundary(MAX_JUDGED_BYTES)].trim();
    let unquoted = if start.contains(['`', '"', '>']) { QUOTED.replace_all(start, "_") } else { start.into() };
    unquoted.to_lowercase().replace(['\'', '’'], "")
}

/// A pattern that is compiled only once a text has one of its keywords. Compiling them all takes 3 ms, which every
/// query after a new prompt would pay.
struct Rule {
    /// Every match has one of these. They are separated by `|`, and one after a `^` has to open the text.
    keywords: &'static str,
    /// A space stands for any white space, and a line break for nothing.
    pattern: &'static str,
    compiled: OnceLock<Regex>,
}

const fn rule(keywords: &'static str, pattern: &'static str) -> Rule {
    Rule { keywords, pattern, compiled: OnceLock::new() }
}

impl Rule {
    fn is_match(&self, text: &str) -> bool {
        self.matches(text).next().is_some()
    }

    fn matches<'t>(&self, text: &'t str) -> impl Iterator<Item = Match<'t>> {
        let regex = self
            .may_match(text)
            .then(|| self.compiled.get_or_init(|| Regex::new(&self.source()).expect("the pattern is valid")));
        regex.into_iter().flat_map(|regex| regex.find_iter(text.as_bytes()))
    }

    fn may_match(&self, text: &str) -> bool {
        let is_there = |keyword: &str| {
            keyword.strip_prefix('^').map_or_else(|| text.contains(keyword), |start| text.starts_with(start))
        };
        self.keywords.split('|').any(is_there)
    }

    fn source(&self) -> String {
        let joined: String = self.pattern.lines().map(str::trim).collect();
        format!("(?-u){}", joined.replace(' ', r"\s+"))
    }
}

static FILLERS: Rule = rule(
    "^ok|^hm|^um|^erm|^ugh|^ah|^oh|^sorry|^but|^wait|^actually|^please|^hey",
    r"^(?:(?:ok|okay|hm+|um+|erm|ugh|ah|oh|sorry|but|wait|actually|please|hey)\b[\s,.!]*)+",
);

static OPENINGS: [Rule; 12] = [
    rule("^wrong|^incorrect|^wtf", r"^(?:wrong|incorrect|wtf)\b"),
    rule("^not", r"^not (?:quite|like (?:that|this)|that one|what i|there|working)\b"),
    rule("^not", r"^not (?:\w+ ){0,3}\w+, but\b"),
    rule(
        "^stop",
        r"^stop (?:doing|using|adding|making|changing|trying|creating|writing|running|asking|guessing|editing)\b",
    ),
    rule("^do|^never", r"^(?:dont|do not|never) (?:ever )?do (?:that|this)\b"),
    rule(
        "revert|undo|roll",
        r"^(?:no\W+)?(?:revert|undo|roll back) (?:that|this|it|those|these|your|what you|the last (?:change|edit))\b",
    ),
    rule(
        "^no",
        r"^(?:no\W+)+(?:dont|do not|never|stop|wait|not (?:that|this|the|like|in)|i (?:mean|wanted)|it should)\b",
    ),
    rule("^use", r"^use \S+(?: \S+)?, not \S"),
    rule("^same|^still", r"^(?:same|still the same) (?:error|problem|issue|result)\b"),
    rule("^still", r"^still (?:no|not|nothing|get|getting|seeing|broken|wrong|fail\w*)\b"),
    rule("^does|^did", r"^(?:doesnt|does not|didnt|did not) work\b"),
    rule(
        "fail|broken",
        r"^(?:the )?(?:\S+ ){0,2}(?:tests?|build|lint|linter|ci|test:\w+|_) (?:(?:is|are) (?:now )?(?:failing|broken)|fails?)
            (?: now)?(?:$|[.!:,\n])",
    ),
];

static PHRASES: [Rule; 19] = [
    rule(
        "wrong|incorrect|worse|not",
        r"\b(?:thats|its|(?:that|this|it)(?: part)? (?:is|was|looks)) (?:still |just |all |totally |completely )?
            (?:wrong|incorrect|worse|not (?:quite |fully |really )?(?:right|correct|true|working|what (?:i|we)))\b",
    ),
    rule("isnt", r"\b(?:that|this) isnt (?:right|correct|true|working|what (?:i|we))\b"),
    rule("did", r"\b(?:that|this|it) (?:didnt|did not) (?:work|help|fix)\b"),
    rule("does", r"\b(?:that|this) (?:doesnt|does not) (?:work|fix)\b"),
    rule(
        "still",
        r"\b(?:is|are|its|thats) still (?:not|wrong|broken|failing|happening|showing|displaying|missing|there)\b",
    ),
    rule(
        "still",
        r"\bstill (?:fails|crashes|doesnt|does not|dont see|(?:get|getting|see|seeing) (?:the same|an error|errors))\b",
    ),
    rule(
        "told|asked|said",
        r"\bi (?:already |just |explicitly )?(?:told you|asked you|asked for|said (?:to|not|no|dont|never|use))\b",
    ),
    rule("meant", r"\bi (?:also )?meant\b"),
    rule("did|never", r"\bi (?:didnt|did not|never) (?:ask|say|tell you|want you)\b"),
    rule("asked|meant|wanted|said", r"\bnot what i (?:asked|meant|wanted|said)\b"),
    rule(
        "forgot|mis|broke|ignored|messed|hallucinated|overwrote",
        r"\byou(?:ve| have)? (?:just |still |also |completely )?
            (?:forgot|forgotten|missed|broke|broken|ignored|misunderstood|misread|messed|hallucinated|overwrote)\b",
    ),
    rule(
        "did|have",
        r"\byou (?:still )?(?:didnt|did not|havent|shouldnt have|should not have|should have (?:used|asked|run))\b",
    ),
    rule("supposed", r"\byou (?:were|werent|were not) supposed to\b"),
    rule(
        "wrong|overcomplicating|listening|ignoring|making",
        r"\b(?:youre|you are) (?:wrong|overcomplicating|not listening|ignoring|making (?:it|things) up)\b",
    ),
    rule("wrong", r"\byou (?:\w+ ){1,2}the wrong\b"),
    rule("why", r"\bwhy (?:did|didnt|would|are) you\b"),
    rule("doing", r"\bwhat are you doing\b"),
    rule("times", r"\bhow many times(?: do| have| must) i\b"),
    rule("again", r"\b(?:remove|delete) (?:\S+ ){1,5}again\b"),
];

/// What turns the phrase after it into a supposition, as in "check whether you missed one". It is asked only after
/// another rule has matched, so it needs no keyword.
static CONDITION: Rule = rule(
    "",
    r"\b(?:if|whether|unless|when|once|in case|sure|ensure|verify|check|anything|what|have|exactly)(?: that)? $",
);

static DENIAL: Rule =
    rule("^no", r"^(?:no+|nope)(?:\s*[,.!:;-]+\s*| (?:i|we|you|it|its|that|thats|this|the|use|remove)\b\s*)\S");

static COURTESY: Rule = rule(
    "",
    r"^\w+\W+(?:\w+\W+){0,3}(?:thanks|thank|fine|ok|okay|good|great|right|all|enough|ahead|sorry|my|worries|need)\b",
);

/// Phrases for "that is wrong", "I did not ask for that", "you forgot" and "it still fails", as [`own_words`] spells
/// them: German, Spanish, French, Portuguese, Russian, Chinese, Japanese and Korean.
const OTHER_LANGUAGES: [&str; 8] = [
    "das ist falsch|das stimmt nicht|du hast vergessen|funktioniert immer noch nicht|ich habe doch gesagt|warum hast du",
    "eso está mal|eso no es lo que|no te pedí|te dije que|te olvidaste|sigue sin funcionar|sigue fallando",
    "cest faux|pas ce que jai demandé|je tai dit|tu as oublié|marche toujours pas|fonctionne toujours pas",
    "isso está errado|não foi isso que|eu não pedi|você esqueceu|ainda não funciona",
    "это неправильно|я же сказал|я не просил|ты забыл|всё ещё не работает|все еще не работает",
    "不对，|不对。|你错了|你搞错|你忘了|我说的是|我没让你|还是不行|还是报错",
    "違います|そうじゃなくて|そうではなく|間違っています|直っていません|直ってない",
    "그게 아니라|틀렸어|여전히 안",
];

#[cfg(test)]
mod tests {
    use proptest::test_runner::TestRunner;

    use super::*;

    #[test]
    fn every_match_of_a_rule_has_one_of_its_keywords() {
        for rule in OPENINGS.iter().chain(&PHRASES).chain([&FILLERS, &DENIAL]) {
            let unanchored = rule.source().replace(r"\b", "").replace("$|", "").replace('^', "");
            let matches = proptest::string::bytes_regex(&unanchored).unwrap();
            let check = |text: Vec<u8>| {
                proptest::prop_assert!(rule.may_match(&String::from_utf8_lossy(&text)), "{}", rule.pattern);
                Ok(())
            };
            TestRunner::new(crate::property::config(64)).run(&matches, check).unwrap();
        }
    }
}
