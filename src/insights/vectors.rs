//! TF-IDF vectors, and the nearest to one of them.
//!
//! One search compares a vector with all the others. A search from every note would then be quadratic,
//! so those with a least score go through an inverted index, rarest terms first: these carry most of the
//! weight, and few notes have them.

use foldhash::HashMap;

use crate::text::{Term, TermCounts};

/// A search stops after this many postings, and the index keeps this many of a term. In a store of a
/// hundred notes that leaves out only words that nearly all of them have.
const BUDGET: usize = 1000;
const MAX_POSTINGS: usize = 250;
const MAX_NEIGHBOURS: usize = 20;

/// A term's number or a vector's, with its weight or score.
type Weighted = (u32, f32);

pub struct Vectors {
    /// Terms are numbered in the order met.
    numbers: HashMap<u32, u32>,
    holders: Vec<u32>,
    rarities: Vec<f32>,
    /// What each count is worth.
    frequencies: [f32; 16],
    /// Each vector's terms by number, and what scales it to length 1.
    vectors: Vec<TermCounts>,
    scales: Vec<f32>,
    /// Made by the first search that needs it.
    postings: Option<Postings>,
    /// Zeroed between searches: a weight for each term, and a sum for each vector.
    weights: Vec<f32>,
    sums: Vec<f32>,
}

/// For each term, the vectors that hold it, end to end.
struct Postings {
    starts: Vec<usize>,
    items: Vec<Term>,
}

impl Vectors {
    pub fn new(mut vectors: Vec<TermCounts>) -> Self {
        let mut numbers: HashMap<u32, u32> = HashMap::default();
        let mut holders: Vec<u32> = Vec::new();
        for term in vectors.iter_mut().flat_map(|vector| &mut vector.0) {
            let number = *numbers.entry(term.key()).or_insert_with(|| {
                holders.push(0);
                holders.len() as u32 - 1
            });
            holders[number as usize] += 1;
            *term = term.with_key(number);
        }
        let rarities: Vec<f32> = holders.iter().map(|&holders| rarity(vectors.len(), holders)).collect();
        let frequencies: [f32; 16] = std::array::from_fn(|count| 1.0 + (count.max(1) as f32).ln());
        let square = |term: &Term| (frequencies[term.count()] * rarities[term.key() as usize]).powi(2);
        let scales = vectors.iter().map(|vector| vector.0.iter().map(square).sum::<f32>().sqrt().recip()).collect();
        let (weights, sums) = (vec![0.0; holders.len()], vec![0.0; vectors.len()]);
        Self { numbers, holders, rarities, frequencies, vectors, scales, postings: None, weights, sums }
    }

    /// The neighbours of one of the vectors, best first.
    pub fn near_member(&mut self, member: u32, least: f32) -> Vec<Weighted> {
        let scale = self.scales[member as usize];
        let vector: Vec<Weighted> =
            self.vectors[member as usize].0.iter().map(|&term| (term.key(), self.weight(term) * scale)).collect();
        let candidates =
            if least > 0.0 { self.promising(&vector, least) } else { (0..self.vectors.len() as u32).collect() };
        self.best(&vector, candidates.into_iter().filter(|&other| other != member), least)
    }

    pub fn near_text(&mut self, text: &TermCounts, least: f32) -> Vec<Weighted> {
        let vector = self.vector_of(text);
        self.best(&vector, 0..self.vectors.len() as u32, least)
    }

    /// The same through the inverted index, which pays where there are many texts to ask about.
    pub fn near_text_by_index(&mut self, text: &TermCounts, least: f32) -> Vec<Weighted> {
        let vector = self.vector_of(text);
        let candidates = self.promising(&vector, least);
        self.best(&vector, candidates.into_iter(), least)
    }

    fn vector_of(&self, text: &TermCounts) -> Vec<Weighted> {
        let (mut vector, mut squares) = (Vec::new(), 0.0);
        for term in &text.0 {
            let number = self.numbers.get(&term.key());
            let rarity = number.map_or(rarity(self.vectors.len(), 1), |&number| self.rarities[number as usize]);
            let weight = self.frequencies[term.count()] * rarity;
            vector.extend(number.map(|&number| (number, weight)));
            squares += weight * weight;
        }
        vector.iter_mut().for_each(|(_, weight)| *weight /= f32::sqrt(squares));
        vector
    }

    fn weight(&self, term: Term) -> f32 {
        self.frequencies[term.count()] * self.rarities[term.key() as usize]
    }

    /// Scores the candidates exactly.
    fn best(&mut self, vector: &[Weighted], candidates: impl Iterator<Item = u32>, least: f32) -> Vec<Weighted> {
        vector.iter().for_each(|&(term, weight)| self.weights[term as usize] = weight * self.rarities[term as usize]);
        let product = |term: &Term| self.frequencies[term.count()] * self.weights[term.key() as usize];
        let cosine =
            |other: u32| self.vectors[other as usize].0.iter().map(product).sum::<f32>() * self.scales[other as usize];
        let near =
            leaders(candidates.map(|other| (other, cosine(other))).filter(|&(_, score)| score > 0.0 && score >= least));
        vector.iter().for_each(|&(term, _)| self.weights[term as usize] = 0.0);
        near
    }

    /// The vectors that share the most of a vector's rarest terms.
    fn promising(&mut self, vector: &[Weighted], least: f32) -> Vec<u32> {
        let postings = self.postings.get_or_insert_with(|| Postings::new(&self.vectors, &self.holders));
        let key = |(at, &(term, _)): (u64, &Weighted)| u64::from(self.holders[term as usize]) << 32 | at;
        let mut order: Vec<u64> = (0..).zip(vector).map(key).collect();
        order.sort_unstable();
        let (mut visited, mut count, mut covered) = (Vec::new(), 0, 0.0);
        for (term, weight) in order.into_iter().map(|key| vector[key as u32 as usize]) {
            let holders = &postings.items[postings.starts[term as usize]..postings.starts[term as usize + 1]];
            let factor = weight * self.rarities[term as usize];
            holders
                .iter()
                .for_each(|other| self.sums[other.key() as usize] += factor * self.frequencies[other.count()]);
            visited.push(holders);
            (count, covered) = (count + holders.len(), covered + weight * weight);
            if count > BUDGET {
                break;
            }
        }
        // A true neighbour has about its share of the score in the terms that were visited.
        let floor = least * covered / 3.0;
        let take = |other: &Term| {
            (other.key(), std::mem::take(&mut self.sums[other.key() as usize]) * self.scales[other.key() as usize])
        };
        let sums = visited.into_iter().flatten().map(take).filter(|&(_, sum)| sum > floor);
        leaders(sums).into_iter().map(|(other, _)| other).collect()
    }
}

impl Postings {
    fn new(vectors: &[TermCounts], holders: &[u32]) -> Self {
        let mut starts = vec![0];
        for &holders in holders {
            starts.push(starts[starts.len() - 1] + MAX_POSTINGS.min(holders as usize));
        }
        let mut free: Vec<(usize, usize)> = starts.windows(2).map(|bounds| (bounds[0], bounds[1])).collect();
        let mut items = vec![Term::default(); starts[holders.len()]];
        for (number, vector) in (0..).zip(vectors) {
            for term in &vector.0 {
                let (next, end) = &mut free[term.key() as usize];
                if next < end {
                    items[*next] = term.with_key(number);
                    *next += 1;
                }
            }
        }
        Self { starts, items }
    }
}

/// The best few, best first. Of equals, the earlier vector comes first.
fn leaders(scored: impl Iterator<Item = Weighted>) -> Vec<Weighted> {
    let mut scored: Vec<Weighted> = scored.collect();
    scored.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    scored.truncate(MAX_NEIGHBOURS);
    scored
}

/// Above zero even for a term that every note has, so that a store of two copies still shows them.
fn rarity(documents: usize, holders: u32) -> f32 {
    (1.0 + documents as f32 / holders as f32).ln() - 0.5
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_score_is_the_cosine() {
        let documents = ["apple pear", "apple plum", "fig"].map(|text| TermCounts::of("", text));
        let (shared, own) = (2.5f32.ln() - 0.5, 4f32.ln() - 0.5);
        let [(neighbour, score)] = Vectors::new(documents.into()).near_member(0, 0.0)[..] else {
            panic!("one neighbour")
        };
        assert_eq!(neighbour, 1);
        assert!((score - shared * shared / (shared * shared + own * own)).abs() < 1e-6);
    }

    #[test]
    fn the_budget_loses_no_planted_restatement() {
        let mut seed = 1u64;
        let mut word = || {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            format!("w{} ", 20_000f64.powf((seed >> 11) as f64 / (1u64 << 53) as f64) as u32)
        };
        let mut texts: Vec<Vec<String>> = (0..1000).map(|_| (0..120).map(|_| word()).collect()).collect();
        for copy in 0..50 {
            texts[500 + copy] = texts[copy][..60].iter().cloned().chain((0..60).map(|_| word())).collect();
        }
        let mut vectors = Vectors::new(texts.iter().map(|text| TermCounts::of("", &text.concat())).collect::<Vec<_>>());
        for member in 0..50 {
            let mut all = vectors.near_member(member, 0.0);
            all.retain(|&(_, score)| score >= 0.3);
            assert_eq!(all[0].0, 500 + member);
            assert_eq!(vectors.near_member(member, 0.3), all);
        }
    }
}
