//! Secrets that show what they are: providers' tokens, JWTs, private keys, and credentials in URLs and headers.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{is_placeholder, is_random};

/// How each provider's tokens start, and the fewest characters that follow in a whole one.
const TOKENS: [(&str, usize); 24] = [
    ("gh[pousr]_|github_pat_", 20),                        // GitHub
    ("gl(?:pat|ptt|rt|dt|cbt)-", 20),                      // GitLab
    ("sk-(?:ant|proj|svcacct|admin|or-v1)-", 16),          // Anthropic, OpenAI, OpenRouter
    ("sk-", 20),                                           // OpenAI and its imitators
    ("gsk_|xai-|pplx-|r8_|hf_", 30),                       // Groq, xAI, Perplexity, Replicate, Hugging Face
    ("AKIA|ASIA", 16),                                     // AWS
    ("AIza|GOCSPX-|ya29\\.", 24),                          // Google
    ("xox[abeprs]-|xapp-", 10),                            // Slack
    ("[sr]k_(?:live|test)_|whsec_", 16),                   // Stripe
    ("npm_", 30),                                          // npm
    ("pypi-AgE", 30),                                      // PyPI
    ("rubygems_", 40),                                     // RubyGems
    ("dckr_pat_", 20),                                     // Docker
    ("do[opr]_v1_", 40),                                   // DigitalOcean
    ("shp(?:at|ca|pa|ss)_", 30),                           // Shopify
    ("sbp_|sb_secret_", 20),                               // Supabase
    ("lin_api_|ntn_|figd_|ATATT3", 30),                    // Linear, Notion, Figma, Atlassian
    ("sntry[su]_|glsa_|glc_|PMAK-", 30),                   // Sentry, Grafana, Postman
    ("hv[sb]\\.|dp\\.(?:pt|st)\\.", 24),                   // Vault, Doppler
    ("pscale_(?:tkn|pw|oauth)_|tskey-|nfp_", 24),          // PlanetScale, Tailscale, Netlify
    ("AGE-SECRET-KEY-1", 50),                              // age
    ("SG\\.[A-Za-z0-9_-]{16,32}\\.", 30),                  // SendGrid
    ("[0-9]{8,10}:AA", 30),                                // Telegram
    ("eyJ[A-Za-z0-9_-]{8,}(?:\\.[A-Za-z0-9_-]*)?\\.?", 0), // A JWT, or the start of one
];

/// In each of these, the one group is the secret.
const IN_CONTEXT: [&str; 5] = [
    // A URL's password may hold an `@`. One that was cut short has none after it.
    r#"://[^\s/:@"'\\]*:([^\s/"'\\]+)@"#,
    r#"://[^\s/:@"'\\]*:([^\s/"'\\@0-9][^\s/"'\\@]*)…"#,
    r#"(?i-u:authorization)\\?["']?\]?[ \t]*[:=,][ \t]*\\?["']?(?i-u:basic|bearer|token) +([A-Za-z0-9._~+/=-]{8,})"#,
    r#"curl [^\n]*?(?:-u|--user) +\\?["']?[^\s:"']+:([^\s"'\\]+)"#,
    r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([A-Za-z0-9/_-]{20,})",
];

/// A key runs to its footer. Where that is missing, it runs as far as base64 and line breaks do.
const PRIVATE_KEY: &str = r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:(?s:.*?)-----END [A-Z0-9 ]*-----|(?:(?:\s|\\+[nr])+(?:[0-9]+[\t→])?[+-]?[A-Za-z0-9+/=]{16,})*)";

/// The end of a key whose start was cut off, as by `tail`.
const END_OF_KEY: &str = r"(?:[A-Za-z0-9+/=]{40,}(?:\s|\\+[nr])+)+(?:[A-Za-z0-9+/=]+(?:\s|\\+[nr])+)?-----END [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----";

/// Code that handles keys has their header and footer too, but no such run of base64 between them.
const MIN_KEY_LINE: usize = 16;

struct Rules {
    /// One group for each of [`TOKENS`], which holds its start.
    token: Regex,
    in_context: Regex,
    private_key: Regex,
    bearer: Regex,
}

static RULES: LazyLock<Rules> = LazyLock::new(|| {
    let compile = |pattern: &str| Regex::new(pattern).expect("the rules are valid");
    let starts = TOKENS.map(|(start, _)| format!("({start})")).join("|");
    Rules {
        token: compile(&format!("(?:{starts})[A-Za-z0-9_-]*")),
        in_context: compile(&IN_CONTEXT.join("|")),
        private_key: compile(&format!("{PRIVATE_KEY}|{END_OF_KEY}")),
        bearer: compile("Bearer +[A-Za-z0-9._~+/=-]{16,}"),
    }
});

pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = tokens(text);
    let in_context = RULES.in_context.captures_iter(text).filter_map(|groups| groups.iter().skip(1).flatten().next());
    found.extend(in_context.filter(|secret| !is_placeholder(secret.as_str())).map(|secret| secret.range()));
    for header in RULES.bearer.find_iter(text) {
        let token = header.as_str().rsplit(' ').next().unwrap_or_default();
        found.extend(is_random(token).then(|| header.end() - token.len()..header.end()));
    }
    if text.contains("PRIVATE KEY") {
        let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
        let has_body = |key: &str| key.split(|c| !is_base64(c)).any(|run| run.len() >= MIN_KEY_LINE);
        found.extend(RULES.private_key.find_iter(text).filter(|key| has_body(key.as_str())).map(|key| key.range()));
    }
    found
}

fn tokens(text: &str) -> Vec<Range<usize>> {
    let token = |groups: regex::Captures<'_>| {
        let whole = groups.get(0)?;
        let (start, (_, min_length)) =
            groups.iter().skip(1).zip(TOKENS).find_map(|(start, rule)| Some((start?, rule)))?;
        let body = &text[start.end()..whole.end()];
        let after = &text[whole.end()..];
        // Titles, tool output and SQL's `substr` are cut before they get here.
        let is_cut = after.is_empty() || after.starts_with('…') || after.starts_with("\n[…");
        let is_token = if start.as_str().starts_with("eyJ") {
            start.as_str().contains(".e") || is_cut
        } else {
            (body.len() >= min_length || (is_cut && body.len() >= 4)) && !is_words(body) && !is_placeholder(body)
        };
        (is_token && starts_word(&text[..whole.start()])).then(|| whole.range())
    };
    RULES.token.captures_iter(text).filter_map(token).collect()
}

/// Names such as `npm_config_registry` and `sk-fading-circle` start as tokens do.
fn is_words(body: &str) -> bool {
    const MAX_WORD: usize = 15;
    let is_word = |word: &str| word.len() <= MAX_WORD && word.bytes().all(|byte| byte.is_ascii_lowercase());
    body.split(['_', '-']).all(is_word)
}

/// Whether a word can start after this text. An escape such as `\n`, `%3D` or a colour's is no part of one.
fn starts_word(before: &str) -> bool {
    match before.as_bytes() {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _] | [.., b'[' | b';' | b'0'..=b'9', b'm'] | [] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}
