//! Tokens that show what they are by how they start.

use std::ops::Range;

use super::scan::{Rule, Scan, cues_of};
use super::syntax::{is_cut, run, starts_word};
use super::values::is_placeholder;

/// How a token starts, its kind, and the fewest characters that follow in a whole one.
const PREFIXES: &[(&str, (&str, usize))] = &[
    ("ghp_", ("GitHub token", 20)),
    ("gho_", ("GitHub token", 20)),
    ("ghu_", ("GitHub token", 20)),
    ("ghs_", ("GitHub token", 20)),
    ("ghr_", ("GitHub token", 20)),
    ("github_pat_", ("GitHub token", 20)),
    ("glpat-", ("GitLab token", 20)),
    ("glptt-", ("GitLab token", 20)),
    ("glrt-", ("GitLab token", 20)),
    ("gldt-", ("GitLab token", 20)),
    ("glcbt-", ("GitLab token", 20)),
    ("sk-ant-", ("Anthropic key", 16)),
    ("sk-proj-", ("OpenAI key", 16)),
    ("sk-svcacct-", ("OpenAI key", 16)),
    ("sk-admin-", ("OpenAI key", 16)),
    ("sk-or-v1-", ("OpenRouter key", 16)),
    ("sk-", ("API key", 20)),
    ("gsk_", ("Groq key", 30)),
    ("xai-", ("xAI key", 30)),
    ("pplx-", ("Perplexity key", 30)),
    ("r8_", ("Replicate token", 30)),
    ("hf_", ("Hugging Face token", 30)),
    ("nvapi-", ("NVIDIA key", 30)),
    ("lsv2_", ("LangSmith key", 30)),
    ("tvly-", ("Tavily key", 24)),
    ("pcsk_", ("Pinecone key", 30)),
    ("AKIA", ("AWS key", 16)),
    ("ASIA", ("AWS key", 16)),
    ("AIza", ("Google key", 24)),
    ("GOCSPX-", ("Google key", 24)),
    ("ya29.", ("Google key", 24)),
    ("xoxa-", ("Slack token", 10)),
    ("xoxb-", ("Slack token", 10)),
    ("xoxc-", ("Slack token", 10)),
    ("xoxe-", ("Slack token", 10)),
    ("xoxp-", ("Slack token", 10)),
    ("xoxr-", ("Slack token", 10)),
    ("xoxs-", ("Slack token", 10)),
    ("xapp-", ("Slack token", 10)),
    ("sk_live_", ("Stripe key", 16)),
    ("sk_test_", ("Stripe key", 16)),
    ("rk_live_", ("Stripe key", 16)),
    ("rk_test_", ("Stripe key", 16)),
    ("whsec_", ("Stripe key", 16)),
    ("npm_", ("npm token", 30)),
    ("pypi-AgE", ("PyPI token", 30)),
    ("rubygems_", ("RubyGems key", 40)),
    ("dckr_pat_", ("Docker token", 20)),
    ("doo_v1_", ("DigitalOcean token", 40)),
    ("dop_v1_", ("DigitalOcean token", 40)),
    ("dor_v1_", ("DigitalOcean token", 40)),
    ("shpat_", ("Shopify token", 30)),
    ("shpca_", ("Shopify token", 30)),
    ("shppa_", ("Shopify token", 30)),
    ("shpss_", ("Shopify token", 30)),
    ("sbp_", ("Supabase key", 20)),
    ("sb_secret_", ("Supabase key", 20)),
    ("lin_api_", ("Linear key", 30)),
    ("ntn_", ("Notion token", 30)),
    ("figd_", ("Figma token", 30)),
    ("ATATT3", ("Atlassian token", 30)),
    ("sntrys_", ("Sentry token", 30)),
    ("sntryu_", ("Sentry token", 30)),
    ("glsa_", ("Grafana token", 30)),
    ("glc_", ("Grafana token", 30)),
    ("PMAK-", ("Postman key", 30)),
    ("hvs.", ("Vault token", 24)),
    ("hvb.", ("Vault token", 24)),
    ("dp.pt.", ("Doppler token", 24)),
    ("dp.st.", ("Doppler token", 24)),
    ("pscale_tkn_", ("PlanetScale token", 24)),
    ("pscale_pw_", ("PlanetScale token", 24)),
    ("pscale_oauth_", ("PlanetScale token", 24)),
    ("tskey-", ("Tailscale key", 24)),
    ("nfp_", ("Netlify token", 24)),
    ("AGE-SECRET-KEY-1", ("age key", 50)),
    ("SG.", ("SendGrid key", 50)),
    (":AA", ("Telegram token", 30)),
    ("eyJ", ("JWT", 0)),
];

pub const TOKEN: Rule = Rule { cues: &cues_of::<_, { PREFIXES.len() }>(PREFIXES), read: token };

/// Whoever has such an address can post to it.
pub const WEBHOOK: Rule = Rule {
    cues: &["hooks.slack.com/services/", "discord.com/api/webhooks/", "discordapp.com/api/webhooks/"],
    read: |scan, cue| {
        let path = run(&scan.text[cue.end..], "/_-");
        if path.len() >= 20 && !is_placeholder(path) {
            scan.add("webhook", cue.clone(), cue.end..cue.end + path.len());
        }
        cue.end + path.len()
    },
};

/// The longest of the known prefixes that a text starts with, the kind of its tokens, and their least length after it.
pub fn prefix_of(text: &str) -> Option<(&'static str, &'static str, usize)> {
    let matching = PREFIXES.iter().filter(|(prefix, _)| text.starts_with(prefix));
    matching.max_by_key(|(prefix, _)| prefix.len()).map(|&(prefix, (kind, length))| (prefix, kind, length))
}

fn token(scan: &mut Scan<'_>, cue: Range<usize>) -> usize {
    let text = scan.text;
    let mut start = cue.start;
    if &text[cue.clone()] == ":AA" {
        // Telegram's tokens start with the bot's number, which follows `/bot` in a URL.
        start = text[..start].trim_end_matches(|c: char| c.is_ascii_digit()).len();
        if cue.start - start < 8 {
            return 0;
        }
    } else if !starts_word(&text[..start]) {
        return 0;
    }
    let Some((prefix, kind, min_length)) = prefix_of(&text[cue.start..]) else { return 0 };
    let rest = &text[cue.start + prefix.len()..];
    let has_dots = prefix == "eyJ" || prefix.ends_with('.');
    let body = run(rest, if has_dots { "_-." } else { "_-" });
    let body = body.split("..").next().unwrap_or(body).trim_end_matches('.');
    let is_cut = is_cut(&rest[body.len()..]);
    let is_token = match prefix {
        "eyJ" => body.len() >= 8 && (body.contains(".e") || is_cut),
        "SG." if body.split('.').next().is_some_and(|id| id.len() < 16) => false,
        _ => (body.len() >= min_length || (is_cut && body.len() >= 4)) && !is_words(body) && !is_placeholder(body),
    };
    let end = cue.start + prefix.len() + body.len();
    if is_token {
        scan.add(kind, start..start, start..end);
    }
    end
}

/// Names such as `npm_config_registry` and `sk-fading-circle` start as tokens do.
fn is_words(body: &str) -> bool {
    const MAX_WORD: usize = 15;
    let is_word = |word: &str| word.len() <= MAX_WORD && word.bytes().all(|byte| byte.is_ascii_lowercase());
    body.split(['_', '-', '.']).all(is_word)
}
