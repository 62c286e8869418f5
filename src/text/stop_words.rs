//! The English words that hold a question together and say nothing of its subject.

/// Pronouns, determiners, auxiliaries, prepositions, conjunctions and question words, and the halves that
/// analysis makes of a contraction.
const STOP_WORDS: &str = "\
    a about above after again against all also am an and any anybody anyone anything are aren as at be because been \
    before being below between both but by can cannot could couldn d did didn do does doesn doing don down during \
    each ever few for from further had hadn has hasn have haven having he her here hers herself him himself his how \
    i if in into is isn it its itself just ll m me might more most must mustn my myself no nor not now of off on \
    once only onto or other our ours ourselves out over own re s same shall she should shouldn so some somebody \
    someone something such t than that the their theirs them themselves then there these they this those through to \
    too under until up upon us ve very was wasn we were weren what when where whether which while who whom whose why \
    will with would wouldn you your yours yourself yourselves";

/// Takes a folded word.
pub fn is_stop_word(word: &str) -> bool {
    is_listed(word, STOP_WORDS)
}

/// Whether a word is one of some that are separated by spaces. Searching the list is quicker than splitting it.
pub fn is_listed(word: &str, list: &str) -> bool {
    let is_boundary = |byte: Option<&u8>| byte.is_none_or(|&byte| byte == b' ');
    let is_whole =
        |at: usize| is_boundary(list.as_bytes()[..at].last()) && is_boundary(list.as_bytes().get(at + word.len()));
    list.contains(word) && list.match_indices(word).any(|(at, _)| is_whole(at))
}
