//! Whether a prompt tells the agent that it did wrong.
//!
//! The rules favour precision: each is a turn of phrase that is aimed at the agent or at its last piece of work.
//! A bug report, a pasted review or a doubt put as a question has none of them. They know English, and a few
//! set phrases of other languages. `docs/friction.md` has the measurements.

use std::sync::LazyLock;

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
        let opening = FILLERS.replace(words.as_bytes(), b"");
        let is_accusation = |found: Match<'_>| !CONDITION.is_match(&words.as_bytes()[..found.start()]);
        if OPENINGS.is_match(&opening)
            || PHRASES.find_iter(words.as_bytes()).any(is_accusation)
            || OTHER_LANGUAGES.iter().flat_map(|phrases| phrases.split('|')).any(|phrase| words.contains(phrase))
        {
            return Some(Self::Correction);
        }
        (DENIAL.is_match(&opening) && !COURTESY.is_match(&opening)).then_some(Self::Denial)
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
        regex::Regex::new(r#"(?ms)```.*?(?:```|\z)|""".*?(?:"""|\z)|`[^`\n]*`|"[^"\n]*"|^>[^\n]*"#).expect(VALID)
    });
    let start = prompt[..prompt.floor_char_boundary(MAX_JUDGED_BYTES)].trim();
    QUOTED.replace_all(start, "_").to_lowercase().replace(['\'', '’'], "")
}

const VALID: &str = "the pattern is valid";

/// In these patterns a space stands for any white space, and a line break for nothing.
fn pattern(text: &str) -> Regex {
    let joined: String = text.lines().map(str::trim).collect();
    Regex::new(&format!("(?-u){}", joined.replace(' ', r"\s+"))).expect(VALID)
}

static FILLERS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:(?:ok|okay|hm+|um+|erm|ugh|ah|oh|sorry|but|wait|actually|please|hey)\b[\s,.!]*)+"));

static OPENINGS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:
        (?:wrong|incorrect|wtf)\b
        |not (?:quite|like (?:that|this)|that one|what i|there|working)\b
        |not (?:\w+ ){0,3}\w+, but\b
        |stop (?:doing|using|adding|making|changing|trying|creating|writing|running|asking|guessing|editing)\b
        |(?:dont|do not|never) (?:ever )?do (?:that|this)\b
        |(?:no\W+)?(?:revert|undo|roll back) (?:that|this|it|those|these|your|what you|the last (?:change|edit))\b
        |(?:no\W+)+(?:dont|do not|never|stop|wait|not (?:that|this|the|like|in)|i (?:mean|wanted)|it should)\b
        |use \S+(?: \S+)?, not \S
        |(?:same|still the same) (?:error|problem|issue|result)\b
        |still (?:no|not|nothing|get|getting|seeing|broken|wrong|fail\w*)\b
        |(?:doesnt|does not|didnt|did not) work\b
        |(?:the )?(?:\S+ ){0,2}(?:tests?|build|lint|linter|ci|test:\w+|_) (?:(?:is|are) (?:now )?(?:failing|broken)|fails?)(?: now)?(?:$|[.!:,\n])
        )",
    )
});

static PHRASES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:
        (?:thats|its|(?:that|this|it)(?: part)? (?:is|was|looks)) (?:still |just |all |totally |completely )?
            (?:wrong|incorrect|worse|not (?:quite |fully |really )?(?:right|correct|true|working|what (?:i|we)))
        |(?:that|this) isnt (?:right|correct|true|working|what (?:i|we))
        |(?:that|this|it) (?:didnt|did not) (?:work|help|fix)
        |(?:that|this) (?:doesnt|does not) (?:work|fix)
        |(?:is|are|its|thats) still (?:not|wrong|broken|failing|happening|showing|displaying|missing|there)
        |still (?:fails|crashes|doesnt|does not|dont see|(?:get|getting|see|seeing) (?:the same|an error|errors))
        |i (?:already |just |explicitly )?(?:told you|asked you|asked for|said (?:to|not|no|dont|never|use))
        |i (?:also )?meant
        |i (?:didnt|did not|never) (?:ask|say|tell you|want you)
        |not what i (?:asked|meant|wanted|said)
        |you(?:ve| have)? (?:just |still |also |completely )?
            (?:forgot|forgotten|missed|broke|broken|ignored|misunderstood|misread|messed|hallucinated|overwrote)
        |you (?:still )?(?:didnt|did not|havent|shouldnt have|should not have|should have (?:used|asked|run))
        |you (?:were|werent|were not) supposed to
        |(?:youre|you are) (?:wrong|overcomplicating|not listening|ignoring|making (?:it|things) up)
        |you (?:\w+ ){1,2}the wrong
        |why (?:did|didnt|would|are) you
        |what are you doing
        |how many times
            (?: do| have| must) i
        |(?:remove|delete) (?:\S+ ){1,5}again
        )\b",
    )
});

/// What turns the phrase after it into a supposition, as in "check whether you missed one".
static CONDITION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:if|whether|unless|when|once|in case|sure|ensure|verify|check|anything|what|have|exactly)(?: that)? $",
    )
});

static DENIAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:no+|nope)(?:\s*[,.!:;-]+\s*| (?:i|we|you|it|its|that|thats|this|the|use|remove)\b\s*)\S")
});

static COURTESY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\w+\W+(?:\w+\W+){0,3}(?:thanks|thank|fine|ok|okay|good|great|right|all|enough|ahead|sorry|my|worries|need)\b",
    )
});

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
