//! Sorting remarks into themes. The key that most sessions share takes its sentences, then the next takes those
//! that are left, so nothing is counted twice and no chain of likenesses joins unrelated remarks.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;
use rayon::prelude::*;

use super::Remark;
use super::phrases::{Fit, Key, Reader, Sentence, Term, term};
use crate::checks::prompt::is_remark;

/// In how many sessions a theme has to recur: as friction that is surely about it, or in some other way.
pub const MIN_FRICTION_SESSIONS: usize = 2;
const MIN_SESSIONS: usize = 3;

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

/// A part that has a key. Of equally strong keys, the one with the newest part comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Holder {
    part: u32,
    key: Key,
    fit: Fit,
}

/// The themes, strongest first.
pub fn group(remarks: &[Remark]) -> Vec<Group<'_>> {
    let parts = parts(remarks);
    let mut holders = Vec::new();
    for (part, Part { sentence, .. }) in (0..).zip(&parts) {
        holders.extend(sentence.keys.iter().map(|&(key, fit)| Holder { key, part, fit }));
    }
    holders.par_sort_unstable_by_key(|holder| (holder.key, holder.part));
    let mut pool = Pool { remarks, parts: &parts, is_taken: vec![false; parts.len()] };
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

/// In the order of the remarks. Each thread takes one share, since a reader gets quicker as it meets more words.
fn parts(remarks: &[Remark]) -> Vec<Part<'_>> {
    let share = remarks.len().div_ceil(rayon::current_num_threads());
    let numbered = remarks.par_iter().enumerate().with_min_len(share.saturating_sub(1));
    let read = |reader: &mut Reader, (index, remark)| {
        sentences(reader, remark).into_iter().map(move |sentence| Part { remark: index, sentence })
    };
    numbered.map_init(Reader::default, read).flatten_iter().collect()
}

/// A remark's sentences, and one more for its call.
fn sentences<'r>(reader: &mut Reader, remark: &'r Remark) -> Vec<Sentence<'r>> {
    let words = remark.text.as_deref().filter(|text| is_remark(text));
    let mut sentences = reader.sentences(words.unwrap_or_default(), remark.is_friction());
    if let Some(call) = remark.call() {
        let keys = vec![(Key::Call(term(&call)), Fit::Gist)];
        let (text, terms) = sentences.first().map(|first| (first.text, first.terms.clone())).unwrap_or_default();
        sentences.push(Sentence { text, terms, keys });
    }
    sentences
}

struct Pool<'p, 'r> {
    remarks: &'r [Remark],
    parts: &'p [Part<'r>],
    /// For each part, whether a theme has it.
    is_taken: Vec<bool>,
}

impl<'r> Pool<'_, 'r> {
    fn free(&self, holders: &[Holder]) -> impl Iterator<Item = (usize, Fit)> {
        holders.iter().map(|holder| (holder.part as usize, holder.fit)).filter(|&(part, _)| !self.is_taken[part])
    }

    /// The sessions that have the key, counting twice those in which it was friction. `None` if they are too few.
    fn strength(&self, holders: &[Holder]) -> Option<usize> {
        let mut remarks: Vec<_> =
            self.free(holders).map(|(part, fit)| (&self.remarks[self.parts[part].remark], fit)).collect();
        remarks.sort_unstable_by_key(|(remark, _)| remark.session);
        let sessions = |counts: fn(&Remark, Fit) -> bool| {
            let by_session = remarks.chunk_by(|a, b| a.0.session == b.0.session);
            by_session.filter(|remarks| remarks.iter().any(|&(remark, fit)| counts(remark, fit))).count()
        };
        let recurs = sessions(|remark, fit| remark.is_friction() && fit >= Fit::Gist) >= MIN_FRICTION_SESSIONS
            || sessions(|remark, _| remark.is_friction()) >= MIN_SESSIONS
            || sessions(|remark, fit| fit == Fit::Request || fit == Fit::Gist && remark.is_friction()) >= MIN_SESSIONS;
        recurs.then(|| sessions(|_, _| true) + sessions(|remark, _| remark.is_friction()))
    }

    /// A prompt can give a sentence to each of several themes. Friction is one event, and goes to one.
    fn mark_taken(&mut self, part: usize) {
        let remark = self.parts[part].remark;
        self.is_taken[part] = true;
        if self.remarks[remark].is_friction() {
            let first = self.parts.partition_point(|part| part.remark < remark);
            let end = self.parts.partition_point(|part| part.remark <= remark);
            self.is_taken[first..end].fill(true);
        }
    }

    fn take(&mut self, holders: &[Holder]) -> Group<'r> {
        let mut indices: Vec<usize> = self.free(holders).map(|(part, _)| part).collect();
        indices.iter().for_each(|&part| self.mark_taken(part));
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
