//! Sorting remarks into themes. A theme is all the remarks that make one point, so it has the same key and the same
//! members whichever period is looked at. That lets an observation of last year cover a theme of this week.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::points::{Key, Point, Reader, Sentence};
use super::remark::Remark;
use super::sentences::statement;
use super::vocabulary::{Term, term};

/// In how many sessions a point has to be made as friction, or else in any way.
pub const MIN_FRICTION_SESSIONS: usize = 2;
const MIN_SESSIONS: usize = 3;
/// In how many of those it has to be nearly all that its clause says.
const MIN_PLAIN_SESSIONS: usize = 2;

/// A remark in a theme, with the sentence that put it there. For a loop, that is its error.
#[derive(Clone, Copy)]
pub struct Member<'r> {
    pub remark: &'r Remark,
    pub sentence: &'r Sentence<'r>,
    pub point: Point,
}

pub struct Group<'r> {
    pub key: Key,
    /// In the order of the remarks, each at most once.
    pub members: Vec<Member<'r>>,
}

/// The sentences of each remark. Each thread takes one share, since a reader gets quicker as it meets more words.
pub fn read(remarks: &[Remark]) -> Vec<Vec<Sentence<'_>>> {
    let share = remarks.len().div_ceil(rayon::current_num_threads());
    remarks.par_iter().with_min_len(share.saturating_sub(1)).map_init(Reader::default, sentences).collect()
}

pub fn sentences<'r>(reader: &mut Reader, remark: &'r Remark) -> Vec<Sentence<'r>> {
    // That a call was refused says nothing, since each refusal has its own reason. A loop's reason is its error.
    if let Some((call, error)) = remark.call().zip(remark.signature.as_deref()) {
        let point = Point { key: Key::of("loop", &[term(&call), term(error)]), is_complaint: true, is_plain: true };
        return vec![Sentence { text: error, terms: Vec::new(), points: vec![point], clauses: Vec::new() }];
    }
    reader.sentences(remark.words(), remark.is_objection)
}

/// A group for every point that is made, however seldom, in the order of their keys.
pub fn group<'r>(remarks: &'r [Remark], sentences: &'r [Vec<Sentence<'r>>]) -> Vec<Group<'r>> {
    let mut members = Vec::new();
    for (remark, sentences) in remarks.iter().zip(sentences) {
        for sentence in sentences {
            members.extend(sentence.points.iter().map(|&point| Member { remark, sentence, point }));
        }
    }
    members.sort_by_key(|member| member.point.key);
    members.dedup_by(|a, b| a.point.key == b.point.key && std::ptr::eq(a.remark, b.remark));
    let runs = members.chunk_by(|a, b| a.point.key == b.point.key);
    runs.map(|run| Group { key: run[0].point.key, members: run.to_vec() }).collect()
}

/// Puts the strongest first, and leaves out each group whose sentences are mostly in others. So "commit and open a
/// PR" is one theme, unless people also ask for its halves alone. Groups that are cited always stay.
pub fn rank<'r>(mut groups: Vec<Group<'r>>, is_cited: impl Fn(&Group<'_>) -> bool) -> Vec<Group<'r>> {
    groups.sort_by_cached_key(|group| {
        let strength = group.sessions(|_| true) + group.sessions(|member| member.remark.is_objection);
        (Reverse(strength), Reverse(&group.members[0].remark.time), group.key)
    });
    let sentences =
        |group: &Group<'r>| Vec::from_iter(group.members.iter().map(|member| std::ptr::from_ref(member.sentence)));
    let mut taken: HashSet<_> = groups.iter().filter(|group| is_cited(group)).flat_map(sentences).collect();
    groups.retain(|group| {
        let sentences = sentences(group);
        let free = sentences.iter().filter(|sentence| !taken.contains(*sentence)).count();
        let stays = is_cited(group) || 2 * free >= sentences.len();
        if stays {
            taken.extend(sentences);
        }
        stays
    });
    groups
}

impl<'r> Member<'r> {
    /// The words that make its point.
    pub fn statement(&self) -> &'r str {
        let Sentence { text, points, clauses, .. } = self.sentence;
        let clause = points.iter().zip(clauses).find(|(point, _)| point.key == self.point.key);
        clause.map_or(text, |(_, &clause)| statement(text, clause))
    }
}

impl<'r> Group<'r> {
    pub fn recurs(&self) -> bool {
        self.members.len() >= MIN_FRICTION_SESSIONS
            && (self.sessions(|member| member.remark.is_objection && member.point.is_plain) >= MIN_FRICTION_SESSIONS
                || self.sessions(|_| true) >= MIN_SESSIONS
                    && self.sessions(|member| member.point.is_plain) >= MIN_PLAIN_SESSIONS)
    }

    /// A complaint could be a rule, and a routine a skill or a command.
    pub fn nature(&self) -> &'static str {
        let complaints = self.members.iter().filter(|member| member.point.is_complaint || member.remark.is_objection);
        if 2 * complaints.count() >= self.members.len() { "complaint" } else { "routine" }
    }

    /// In how many sessions there are such members.
    pub fn sessions(&self, counts: impl Fn(&Member<'_>) -> bool) -> usize {
        let members = self.members.iter().filter(|member| counts(member));
        members.map(|member| &member.remark.session).collect::<HashSet<_>>().len()
    }

    /// The member that states the theme best: a plain one, with the most terms that others have too and the fewest
    /// of its own. Of equals, the shortest.
    pub fn typical(&self) -> &Member<'r> {
        let mut counts: HashMap<Term, usize> = HashMap::default();
        for &term in self.members.iter().flat_map(|member| &member.sentence.terms) {
            *counts.entry(term).or_default() += 1;
        }
        let likeness = |member: &Member<'_>| {
            let terms = &member.sentence.terms;
            terms.iter().map(|term| counts[term] as f64 - 0.5).sum::<f64>() / (terms.len().max(1) as f64).powf(0.7)
        };
        let order = |a: &&Member<'_>, b: &&Member<'_>| {
            a.point
                .is_plain
                .cmp(&b.point.is_plain)
                .then(likeness(a).total_cmp(&likeness(b)))
                .then(b.sentence.text.len().cmp(&a.sentence.text.len()))
        };
        self.members.iter().rev().max_by(order).expect("a group has a member")
    }
}
