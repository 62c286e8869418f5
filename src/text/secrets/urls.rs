//! Credentials in URLs. People paste passwords into them without escaping, so one may hold `/`, `@` or `#`.

use std::ops::Range;

use super::scan::{Rule, Scan};
use super::syntax::{MAX_VALUE_BYTES, head, last_line, run};
use super::values::{is_generated, is_placeholder};
use super::{PASSWORD, TOKEN};

pub const USER_INFO: Rule = Rule { cues: &["://", ":\\/\\/"], read: user_info };

/// Go's MySQL driver takes `user:password@tcp(host)/database`.
pub const GO_DSN: Rule = Rule {
    cues: &["@tcp("],
    read: |scan, cue| {
        let word = last_line(&scan.text[..cue.start], 256).rsplit([' ', '"', '\'', '`']).next().unwrap_or_default();
        let login = word.rsplit("://").next().unwrap_or(word);
        if let Some((_, password)) = login.split_once(':')
            && !is_placeholder(password)
        {
            let host = run(&scan.text[cue.end..], ".-");
            scan.add(PASSWORD, cue.end..cue.end + host.len(), cue.start - password.len()..cue.start);
        }
        0
    },
};

/// What makes a signed URL of Azure, AWS or Google Cloud work.
pub const SIGNATURE: Rule = Rule {
    cues: &["&sig=", "?sig=", "-Signature=", "&Signature="],
    read: |scan, cue| {
        let value = run(&scan.text[cue.end..], "%+/=_-~");
        if is_generated(value) {
            scan.add("signed URL", cue.start + 1..cue.end - 1, cue.end..cue.end + value.len());
        }
        cue.end + value.len()
    },
};

fn user_info(scan: &mut Scan<'_>, cue: Range<usize>) -> usize {
    let (text, start) = (scan.text, cue.end);
    let rest = head(&text[start..], MAX_VALUE_BYTES);
    let is_end = |&(at, c): &(usize, char)| c.is_whitespace() || "\"'`\\…".contains(c) || rest[at..].starts_with("://");
    let url = &rest[..rest.char_indices().find(is_end).map_or(rest.len(), |(at, _)| at)];
    let authority = url.split('/').next().unwrap_or(url);
    let host_after = |at: usize| start + at + 1..start + at + 1 + run(&url[at + 1..], ".-_").len();
    let scheme = text[..cue.start].rsplit(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
    let (mut user, mut at_sign) = (authority.split('@').next().unwrap_or(authority), authority.find('@'));
    if let Some(password) = password(scheme, url, rest[url.len()..].starts_with('…')) {
        let host = if password.end < url.len() { host_after(password.end) } else { start..start };
        // Beside a token as the user, this is what GitHub asks for in place of a password.
        if !is_placeholder(&url[password.clone()]) && &url[password.clone()] != "x-oauth-basic" {
            scan.add(PASSWORD, host.clone(), start + password.start..start + password.end);
        }
        (user, at_sign) = (&url[..password.start - 1], url[password.end..].find('@').map(|_| password.end));
    }
    if let Some(at_sign) = at_sign
        && is_generated(user)
        && !is_placeholder(user)
    {
        scan.add(TOKEN, host_after(at_sign), start..start + user.len());
    }
    start + authority.len()
}

/// The bytes of the password in what follows `://`. A URL that was cut short may have lost its `@`.
fn password(scheme: &str, url: &str, is_cut: bool) -> Option<Range<usize>> {
    let colon = url.find([':', '/', '?', '#', '['])?;
    let (user, rest) = (&url[..colon], url[colon..].strip_prefix(':')?);
    let Some(first_at_sign) = rest.find('@') else {
        let is_password = is_cut && !rest.contains('/') && !rest.starts_with(|c: char| c.is_ascii_digit());
        return if is_password { Some(colon + 1..url.len()) } else { None };
    };
    let host_end = rest[first_at_sign..].find(['/', '?', ',']).map_or(rest.len(), |end| first_at_sign + end);
    let end = rest[..host_end].rfind('@')?;
    let (password, host) = (&rest[..end], &rest[end + 1..]);
    if let Some((first, _)) = password.split_once(['/', '?', ',', ')']) {
        // The `@` may as well be in a path: `http://host:8080/@me`, `ssh://git@host:org/repo@v1`, `file://C:/a@b`.
        let is_number = !first.is_empty() && first.bytes().all(|byte| byte.is_ascii_digit());
        let is_port = (is_number && (scheme.contains("http") || scheme.starts_with("ws") || first.len() >= 4))
            || first.eq_ignore_ascii_case("port")
            || (!first.is_empty() && !is_number && is_placeholder(first));
        if is_port || matches!(scheme, "ssh" | "file") || user == "git" {
            return None;
        }
    }
    // An image's digest: `docker://alpine:3@sha256:…`.
    if host.starts_with("sha256:") { None } else { Some(colon + 1..colon + 1 + end) }
}
