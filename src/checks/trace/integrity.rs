//! Verdicts on the digests of a footer.

use crate::formats::trace::Trace;
use crate::formats::trace::footer::{FooterEntry, HEADING, V1, V2};
use crate::formats::{Problem, quote};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Verified,
    Mismatch,
    /// It matches only under the withdrawn meaning of v1, and so says nothing about a parent.
    Legacy,
    Unsealed,
    TargetUnsealed,
    TargetBroken,
    Unavailable,
    Unsupported,
    Ambiguous,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Verified => "verified",
            Self::Mismatch => "mismatch",
            Self::Legacy => "legacy",
            Self::Unsealed => "unsealed",
            Self::TargetUnsealed => "target_unsealed",
            Self::TargetBroken => "target_broken",
            Self::Unavailable => "unavailable",
            Self::Unsupported => "unsupported",
            Self::Ambiguous => "ambiguous",
        }
    }
}

/// What a trace offers to the digests that others hold towards it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub v1: String,
    /// Its v2 digest, if its seal verifies.
    pub seal: Option<String>,
    /// It claims a seal, sound or not.
    pub sealed: bool,
}

impl Target {
    pub fn of(trace: &Trace<'_>) -> Self {
        let claim = trace.entries().iter().find(|entry| entry.is_seal() && !entry.is_unsealed());
        let seal = claim.filter(|entry| own_verdict(trace, entry) == Some(Verdict::Verified));
        Self { v1: trace.digests.v1.clone(), seal: seal.map(|entry| entry.declared().into()), sealed: claim.is_some() }
    }

    /// The value that an entry of this method should have.
    pub fn digest(&self, method: &str) -> Option<&str> {
        if method == V1 { Some(&self.v1) } else { self.seal.as_deref() }
    }
}

/// An entry whose verdict depends on another file.
pub struct Claim<'a> {
    pub line: u32,
    pub method: &'a str,
    pub towards: &'a str,
    pub declared: &'a str,
    /// It is the legacy digest of the file that it is written in.
    pub legacy: bool,
}

/// The verdict on an entry, unless that depends on the file it is towards.
pub fn own_verdict(trace: &Trace<'_>, entry: &FooterEntry) -> Option<Verdict> {
    let matches = |digest: &str| if digest == entry.declared() { Verdict::Verified } else { Verdict::Mismatch };
    Some(match entry.method.as_str() {
        V1 | V2 if entry.is_malformed() => Verdict::Ambiguous,
        V1 | V2 if entry.is_unsealed() => Verdict::Unsealed,
        V1 | V2 if !entry.is_towards_self() => return None,
        V1 if is_legacy(trace, entry) => Verdict::Legacy,
        V1 => matches(&trace.digests.v1),
        V2 => trace.digests.v2.as_deref().map_or(Verdict::Ambiguous, matches),
        _ => Verdict::Unsupported,
    })
}

pub fn is_legacy(trace: &Trace<'_>, entry: &FooterEntry) -> bool {
    entry.method == V1 && entry.declared() == trace.digests.legacy
}

/// The verdict on a digest towards another file, and the problem that goes with it.
pub fn judge(claim: &Claim<'_>, target: Option<&Target>) -> (Verdict, Option<Problem>) {
    let (line, towards) = (claim.line, || quote(claim.towards));
    let reseal = "if that file is as it should be, run `obs seal --recursive` on it";
    let unproven = |state: &str| {
        let message = format!("the digest towards {} proves nothing, because that file {state}", towards());
        Some(Problem::warning(line, "digest-target", message).hint(reseal))
    };
    match target.map(|target| (target.digest(claim.method), target.sealed)) {
        Some((Some(digest), _)) if digest == claim.declared => (Verdict::Verified, None),
        _ if claim.legacy => (Verdict::Legacy, Some(legacy(line))),
        None => (Verdict::Unavailable, None),
        Some((None, false)) => (Verdict::TargetUnsealed, unproven("has no v2 seal")),
        Some((None, true)) => (Verdict::TargetBroken, unproven("does not match its own seal")),
        Some((Some(_), _)) => {
            let message = format!("the digest towards {} does not match that file as it is now", towards());
            (Verdict::Mismatch, Some(Problem::error(line, "digest-mismatch", message).hint(reseal)))
        }
    }
}

pub(super) fn check(trace: &Trace<'_>, problems: &mut Vec<Problem>) {
    let Some(footer) = &trace.footer else { return };
    if let Some(line) = trace.look_alike {
        let message = format!("digests take this `{HEADING}` for the footer, which is on line {}", footer.heading.line);
        problems.push(Problem::warning(line, "footer-look-alike", message).hint("reword the sample's heading"));
    }
    if trace.decoded.encoding == encoding_rs::UTF_8 && trace.decoded.bom {
        let message = "the file starts with a byte-order mark, which is hashed here but not by every tool";
        problems.push(Problem::warning(1, "digest-encoding", message).hint("save it as UTF-8 without the mark"));
    } else if trace.decoded.encoding != encoding_rs::UTF_8 {
        let message = "the file is UTF-16, but digests are defined for UTF-8 alone";
        problems.push(Problem::warning(1, "digest-encoding", message).hint("save it as UTF-8"));
    }
    problems.extend(footer.entries.iter().filter_map(|entry| own_problem(trace, entry)));
}

fn own_problem(trace: &Trace<'_>, entry: &FooterEntry) -> Option<Problem> {
    let (line, method) = (entry.line(), || quote(&entry.method));
    Some(match own_verdict(trace, entry)? {
        Verdict::Mismatch => {
            let message = format!("the {} digest towards `self` does not match the file", method());
            Problem::error(line, "digest-mismatch", message).hint("if the change was meant, run `obs seal` on it")
        }
        Verdict::Legacy => legacy(line),
        Verdict::Unsealed => {
            let message = format!("the {} entry has no digest in `Value` yet", method());
            Problem::warning(line, "unsealed", message).hint("run `obs seal` on it")
        }
        Verdict::Unsupported => {
            Problem::warning(line, "digest-method", format!("{} is no known method, so it is not checked", method()))
        }
        Verdict::Ambiguous if entry.is_malformed() => {
            let message = format!("the {} entry needs exactly one `Towards` and one `Value`", method());
            Problem::error(entry.span.line, "digest-ambiguous", message)
        }
        // A look-alike has its own warning.
        Verdict::Ambiguous if trace.look_alike.is_none() => {
            Problem::error(line, "digest-ambiguous", "the footer has several v2 entries towards `self`")
                .hint("keep one")
        }
        _ => return None,
    })
}

fn legacy(line: u32) -> Problem {
    let message = "the digest matches only the withdrawn meaning of v1, which covers this file and no parent";
    Problem::warning(line, "digest-legacy", message).hint("run `obs seal` on it")
}
