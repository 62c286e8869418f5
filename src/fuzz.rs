//! What the targets in `fuzz/` run. Each panics on any failure; the tests here feed the same functions
//! seeded changes of the example's files.

use crate::cache::in_memory::InMemoryCache;
use crate::records::{FINDERS, KINDS, observation, pattern, session, skill, trace};
use crate::workspace::{FileType, Workspace};
use crate::{agents, formats, query, search};

fn read(path: &str, file_type: &'static FileType, bytes: &[u8]) -> usize {
    thread_local!(static CACHE: InMemoryCache = InMemoryCache::new(Workspace::at(".".as_ref(), FINDERS).unwrap(), KINDS).unwrap());
    CACHE.with(|cache| cache.read(path, file_type, bytes).unwrap())
}

/// One-file observations in both dialects, and a store's side files.
pub fn observation(bytes: &[u8]) -> usize {
    for name in ["skill-families.md", "last-review-date.txt", "review-started.txt", ".id-floor", "MOVED.md"] {
        formats::observation::side::parse(name, bytes, &mut Vec::new());
    }
    read("log/0007-note.md", &observation::files::NOTE, bytes)
}

pub fn legacy_log(bytes: &[u8]) -> usize {
    read("log/log.md", &observation::LOG, bytes)
}

pub fn skill(bytes: &[u8]) -> usize {
    read("skills/review/SKILL.md", &skill::SKILL, bytes)
}

/// As an artifact, and as a schema with a contract.
pub fn trace(bytes: &[u8]) -> usize {
    read(".topics/acme.v1.schema.md", &trace::files::ARTIFACT, bytes);
    read(".topics/001.trace.md", &trace::files::TRACE, bytes)
}

pub fn patterns(bytes: &[u8]) -> usize {
    read(".planning/patterns/sessions.jsonl", &pattern::files::LOG, bytes)
}

/// As a document of any agent that takes it for one, and as JSONL.
pub fn transcript(bytes: &[u8]) -> usize {
    let text = String::from_utf8_lossy(bytes);
    let json = formats::jsonl::Json::parse(&text).unwrap_or_default();
    let unit = agents::Unit { path: "logs/session.json", location: "logs/session.json".as_ref() };
    for agent in agents::ALL.iter().filter(|agent| agent.recognises_document(&text, json)) {
        let _ = agent.read_document(&text, &unit, &mut |_| {});
    }
    read("logs/session.jsonl", &session::LINES, bytes)
}

/// What users type: a report, and a search on the first line with a text to find it in below.
pub fn typed(bytes: &[u8]) -> usize {
    let text = String::from_utf8_lossy(bytes);
    let _ = query::Report::parse(Some("report"), &text);
    let (first, rest) = text.split_once('\n').unwrap_or((&text, &text));
    let _ = (formats::date::day(first), query::Period::new(Some(first), None, None));
    search::highlights(first, rest).map_or(0, |highlights| highlights.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mangled_files_reach_the_tables_without_failing() {
        let example =
            Workspace::at(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/workspace").as_ref(), FINDERS).unwrap();
        let mut entries = example.list().unwrap();
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        let config = crate::property::config(8);
        let proptest::test_runner::RngSeed::Fixed(seed) = config.rng_seed else { panic!("the tests are seeded") };
        let mut random = fastrand::Rng::with_seed(seed);
        for entry in entries {
            let target = match entry.role.kind().unwrap_or_default() {
                _ if observation::is_note(&entry.role) => observation,
                "skill" => skill,
                "trace" => trace,
                "pattern" => patterns,
                "transcript" => transcript,
                _ => continue,
            };
            let mut bytes = std::fs::read(entry.location()).unwrap();
            assert!(target(&bytes) > 0, "{}", entry.path);
            for _ in 0..config.cases {
                let (at, from) = (random.usize(..bytes.len()), random.usize(..bytes.len()));
                let piece = [&bytes[from..bytes.len().min(from + 20)], &[random.u8(..)]].concat();
                bytes.splice(at..bytes.len().min(at + random.usize(..20)), piece);
                target(&bytes);
            }
            legacy_log(&[b"### Observation 1: x\n", &bytes[..]].concat());
            typed(&bytes);
        }
    }
}
