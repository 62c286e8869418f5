//! Sorting remarks into themes. The key that most sessions share takes its sentences, then the next takes those
//! that are left, so nothing is counted twice and no chain of likenesses joins unrelated remarks.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashSet};
use rayon::slice::ParallelSliceMut;

use super::Remark;
use super::phrases::{Fit, Key, Reader, Sentence, Term};

/// In how many sessions a theme has to recur: as friction that is surely about it, or in some other way.
pub const MIN_FRICTION_SESSIONS: usize = 2;
const MIN_SESSIONS: usize = 3;
/// A longer prompt is mostly pasted, or is a plan that the agent wrote.
const MAX_REMARK_BYTES: usize = 1000;

/// A remark in a theme, with the sentence that put it there. That can be empty if its call did.
pub struct Member<'r> {
    pub remark: &'r Remark,
    pub sentence: &'r str,
}

/// The members keep the order of the remarks.
pub struct Group<'r> {
    pub members: Vec<Member<'r>>,
    /// The index of the member whose words are most like the others'.
    pub typical: usize,
}

/// A sentence or a call.
struct Part<'r> {
    remark: usize,
    sentence: Sentence<'r>,
}

/// A part that has a key.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Holder {
    key: Key,
    part: usize,
    fit: Fit,
}

/// The themes, strongest first.
pub fn group(remarks: &[Remark]) -> Vec<Group<'_>> {
    let parts = parts(remarks);
    let mut holders = Vec::new();
    for (part, Part { sentence, .. }) in parts.iter().enumerate() {
        holders.extend(sentence.keys.iter().map(|&(key, fit)| Holder { key, part, fit }));
    }
    holders.par_sort_unstable();
    let mut pool = Pool { remarks, parts: &parts, taken: HashSet::default() };
    let recurring = holders.chunk_by(|a, b| a.key == b.key).filter(|holders| holders.len() >= MIN_FRICTION_SESSIONS);
    let mut queue: BinaryHeap<_> =
        recurring.filter_map(|holders| Some((pool.strength(holders)?, Reverse(holders)))).collect();
    let mut groups = Vec::new();
    // Strength only falls as parts are taken, so a key whose figure still holds is the strongest.
    while let Some((queued, Reverse(holders))) = queue.pop() {
        match pool.strength(holders) {
            Some(strength) if strength == queued => groups.push(pool.take(holders)),
            weaker => queue.extend(weaker.map(|strength| (strength, Reverse(holders)))),
        }
    }
    groups
}

fn parts(remarks: &[Remark]) -> Vec<Part<'_>> {
    let (mut reader, mut parts) = (Reader::default(), Vec::new());
    for (index, remark) in remarks.iter().enumerate() {
        // What starts with a slash calls a skill or a command, so it is written down already.
        let words = remark.text.as_deref().filter(|text| text.len() <= MAX_REMARK_BYTES && !text.starts_with('/'));
        let mut sentences = reader.sentences(words.unwrap_or_default(), remark.is_friction());
        if let Some(call) = remark.call() {
            let keys = vec![(Key::Call(reader.term(&call)), Fit::Gist)];
            let (text, terms) = sentences.first().map(|first| (first.text, first.terms.clone())).unwrap_or_default();
            sentences.push(Sentence { text, terms, keys });
        }
        parts.extend(sentences.into_iter().map(|sentence| Part { remark: index, sentence }));
    }
    parts
}

struct Pool<'p, 'r> {
    remarks: &'r [Remark],
    parts: &'p [Part<'r>],
    taken: HashSet<Claim>,
}

/// A prompt can give a sentence to each of several themes. Friction is one event, and goes to one.
#[derive(PartialEq, Eq, Hash)]
enum Claim {
    Part(usize),
    Remark(usize),
}

impl<'r> Pool<'_, 'r> {
    fn claim(&self, part: usize) -> Claim {
        let remark = self.parts[part].remark;
        if self.remarks[remark].is_friction() { Claim::Remark(remark) } else { Claim::Part(part) }
    }

    fn free<'h>(&self, holders: &'h [Holder]) -> impl Iterator<Item = &'h Holder> {
        holders.iter().filter(|holder| !self.taken.contains(&self.claim(holder.part)))
    }

    /// The sessions that have the key, counting twice those in which it was friction. `None` if they are too few.
    fn strength(&self, holders: &[Holder]) -> Option<usize> {
        let sessions = |counts: fn(&Remark, Fit) -> bool| {
            let remarks = self.free(holders).map(|holder| (&self.remarks[self.parts[holder.part].remark], holder.fit));
            let counted = remarks.filter(|&(remark, fit)| counts(remark, fit));
            counted.map(|(remark, _)| &remark.session).collect::<HashSet<_>>().len()
        };
        let recurs = sessions(|remark, fit| remark.is_friction() && fit >= Fit::Gist) >= MIN_FRICTION_SESSIONS
            || sessions(|remark, _| remark.is_friction()) >= MIN_SESSIONS
            || sessions(|remark, fit| fit == Fit::Request || fit == Fit::Gist && remark.is_friction()) >= MIN_SESSIONS;
        recurs.then(|| sessions(|_, _| true) + sessions(|remark, _| remark.is_friction()))
    }

    fn take(&mut self, holders: &[Holder]) -> Group<'r> {
        let mut indices: Vec<usize> = self.free(holders).map(|holder| holder.part).collect();
        let claims: Vec<Claim> = indices.iter().map(|&part| self.claim(part)).collect();
        self.taken.extend(claims);
        indices.dedup_by_key(|part| self.parts[*part].remark);
        let parts: Vec<&Part<'r>> = indices.into_iter().map(|part| &self.parts[part]).collect();
        let member = |part: &&Part<'r>| Member { remark: &self.remarks[part.remark], sentence: part.sentence.text };
        Group { members: parts.iter().map(member).collect(), typical: typical(&parts) }
    }
}

/// The part with the most terms that others have too, and the fewest of its own. Of equals, the first.
fn typical(parts: &[&Part<'_>]) -> usize {
    let mut counts: HashMap<Term, usize> = HashMap::default();
    parts.iter().flat_map(|part| &part.sentence.terms).for_each(|&term| *counts.entry(term).or_default() += 1);
    let likeness = |part: &Part<'_>| {
        let terms = &part.sentence.terms;
        terms.iter().map(|term| counts[term] as f64 - 0.5).sum::<f64>() / (terms.len().max(1) as f64).sqrt()
    };
    (0..parts.len()).rev().max_by(|&a, &b| likeness(parts[a]).total_cmp(&likeness(parts[b]))).unwrap_or(0)
}
