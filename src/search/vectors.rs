//! TF-IDF vectors with an inverted index, so that finding a vector's neighbours visits only those that
//! share a term with it.

use foldhash::HashMap;

use crate::text::TermCounts;

/// How many postings a search with a least score visits, rarest terms first. That is all of them in a
/// store of a hundred notes. In one of ten thousand it is the rare terms, which carry most of the
/// weight, and it keeps a search from every note linear in the size of the store.
const BUDGET: usize = 1500;
const MOST_NEIGHBOURS: usize = 20;

/// A term's number or a vector's, and the weight there.
type Weighted = (u32, f32);

#[derive(Default)]
pub struct Vectors {
    numbers: HashMap<u32, u32>,
    rarities: Vec<f32>,
    vectors: Rows,
    postings: Rows,
    /// Zeroed between searches: a weight for each term, and a sum for each vector.
    weights: Vec<f32>,
    sums: Vec<f32>,
}

/// Lists that lie end to end.
#[derive(Default)]
struct Rows {
    starts: Vec<usize>,
    items: Vec<Weighted>,
}

impl Rows {
    fn get(&self, row: u32) -> &[Weighted] {
        &self.items[self.starts[row as usize]..self.starts[row as usize + 1]]
    }
}

impl Vectors {
    pub fn new(documents: &[TermCounts]) -> Self {
        let mut numbers: HashMap<u32, u32> = HashMap::default();
        let mut holders: Vec<usize> = Vec::new();
        let mut vectors =
            Rows { starts: vec![0], items: Vec::with_capacity(documents.iter().map(TermCounts::len).sum()) };
        let frequencies: [f32; 16] = std::array::from_fn(|count| frequency(count as u32));
        for document in documents {
            for (hash, count) in document.iter() {
                let number = *numbers.entry(hash).or_insert_with(|| {
                    holders.push(0);
                    holders.len() as u32 - 1
                });
                holders[number as usize] += 1;
                vectors.items.push((number, frequencies[count as usize]));
            }
            vectors.starts.push(vectors.items.len());
        }
        let rarities: Vec<f32> = holders.iter().map(|&holders| rarity(documents.len(), holders)).collect();
        for bounds in vectors.starts.windows(2) {
            let vector = &mut vectors.items[bounds[0]..bounds[1]];
            vector.iter_mut().for_each(|(term, weight)| *weight *= rarities[*term as usize]);
            normalise(vector, 0.0);
        }
        let postings = invert(&vectors, &holders);
        Self {
            numbers,
            weights: vec![0.0; rarities.len()],
            rarities,
            vectors,
            postings,
            sums: vec![0.0; documents.len()],
        }
    }

    /// The neighbours of one of the vectors, best first.
    pub fn near_member(&mut self, member: u32, least: f32) -> Vec<Weighted> {
        self.near(self.vectors.get(member).to_vec(), Some(member), least)
    }

    pub fn near_text(&mut self, text: &TermCounts, least: f32) -> Vec<Weighted> {
        let (mut vector, mut unknown) = (Vec::new(), 0.0);
        for (hash, count) in text.iter() {
            match self.numbers.get(&hash) {
                Some(&term) => vector.push((term, frequency(count) * self.rarities[term as usize])),
                None => unknown += (frequency(count) * rarity(self.sums.len(), 1)).powi(2),
            }
        }
        normalise(&mut vector, unknown);
        self.near(vector, None, least)
    }

    fn near(&mut self, mut vector: Vec<Weighted>, except: Option<u32>, least: f32) -> Vec<Weighted> {
        vector.sort_by_cached_key(|&(term, _)| self.postings.get(term).len());
        let (mut touched, mut visited, mut covered) = (Vec::new(), 0, 0.0);
        for &(term, weight) in &vector {
            let postings = self.postings.get(term);
            if least > 0.0 && visited > BUDGET {
                break;
            }
            (visited, covered) = (visited + postings.len(), covered + weight * weight);
            for &(other, its_weight) in postings {
                let sum = &mut self.sums[other as usize];
                if *sum == 0.0 {
                    touched.push(other);
                }
                *sum += weight * its_weight;
            }
        }
        // A true neighbour has about its share of the score in the terms that were visited.
        let promising = least * covered / 3.0;
        let sums = touched.into_iter().map(|other| (other, std::mem::take(&mut self.sums[other as usize])));
        let mut near: Vec<Weighted> = sums.filter(|&(other, sum)| sum > promising && Some(other) != except).collect();
        let best_first = |a: &Weighted, b: &Weighted| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        near.sort_unstable_by(best_first);
        near.truncate(MOST_NEIGHBOURS);

        vector.iter().for_each(|&(term, weight)| self.weights[term as usize] = weight);
        for (other, score) in &mut near {
            *score = self.vectors.get(*other).iter().map(|&(term, weight)| weight * self.weights[term as usize]).sum();
        }
        vector.iter().for_each(|&(term, _)| self.weights[term as usize] = 0.0);
        near.retain(|&(_, score)| score >= least);
        near.sort_unstable_by(best_first);
        near
    }
}

fn frequency(count: u32) -> f32 {
    1.0 + (count.max(1) as f32).ln()
}

/// Above zero even for a term that every note has, so that a store of two copies still shows them.
fn rarity(documents: usize, holders: usize) -> f32 {
    (1.0 + documents as f32 / holders as f32).ln() - 0.5
}

/// Scales to length 1, counting `unknown` for the squares of weights that are not in the vector.
fn normalise(vector: &mut [Weighted], unknown: f32) {
    let length = (unknown + vector.iter().map(|(_, weight)| weight * weight).sum::<f32>()).sqrt();
    vector.iter_mut().for_each(|(_, weight)| *weight /= length);
}

fn invert(vectors: &Rows, holders: &[usize]) -> Rows {
    let mut starts = vec![0];
    starts.extend(holders.iter().scan(0, |end, holders| {
        *end += holders;
        Some(*end)
    }));
    let mut next = starts.clone();
    let mut items = vec![(0, 0.0); vectors.items.len()];
    for vector in 0..vectors.starts.len() as u32 - 1 {
        for &(term, weight) in vectors.get(vector) {
            items[next[term as usize]] = (vector, weight);
            next[term as usize] += 1;
        }
    }
    Rows { starts, items }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_score_is_the_cosine() {
        let documents = ["apple pear", "apple plum", "fig"].map(|text| TermCounts::of("", text));
        let (shared, own) = (2.5f32.ln() - 0.5, 4f32.ln() - 0.5);
        let [(neighbour, score)] = Vectors::new(&documents).near_member(0, 0.0)[..] else { panic!("one neighbour") };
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
        let mut vectors =
            Vectors::new(&texts.iter().map(|text| TermCounts::of("", &text.concat())).collect::<Vec<_>>());
        for member in 0..50 {
            let mut all = vectors.near_member(member, 0.0);
            all.retain(|&(_, score)| score >= 0.3);
            assert_eq!(all[0].0, 500 + member);
            assert_eq!(vectors.near_member(member, 0.3), all);
        }
    }
}
