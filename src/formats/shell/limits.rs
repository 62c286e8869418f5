//! What the parser's own limits on depth and work miss. Each of these was found by repeating pairs of tokens until it
//! hung or overflowed its stack. They count marks, quoted or not, since nesting cannot be told without parsing.

/// Linux passes no longer argument to `bash -c`.
const MAX_BYTES: usize = 128 * 1024;

pub fn allow(source: &str) -> bool {
    let count = |mark: &str| source.matches(mark).count();
    // Most lines are too short to nest deeply.
    source.len() <= 32
        || (source.len() <= MAX_BYTES
            // The parser looks from each of these to the end of its word.
            && count("{") <= 2_000
            // These take stack without counting as depth.
            && count("$((") + stacked_keywords(source) <= 32
            // These take twice as long, or more, with each level.
            && count("<<").min(count("$(")) <= 7
            && count("=(").min(count("${")) <= 12
            && (["@(", "?(", "*(", "+(", "!("].map(count).iter().sum::<usize>() <= 10 || !has_patterns(source)))
}

fn has_patterns(source: &str) -> bool {
    ["[[", "case", "${"].iter().any(|mark| source.contains(mark))
}

/// How often `time` or `coproc` follows one of them.
fn stacked_keywords(source: &str) -> usize {
    if !source.contains("time") && !source.contains("coproc") {
        return 0;
    }
    let words = source.split(|c: char| c.is_whitespace() || "!({;&|\\".contains(c));
    let words: Vec<&str> = words.filter(|word| !word.is_empty() && !word.starts_with('-')).collect();
    words.windows(2).filter(|pair| pair.iter().all(|word| matches!(*word, "time" | "coproc"))).count()
}
