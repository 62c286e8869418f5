//! Observations that say the same thing, by the cosine of their TF-IDF vectors.

use anyhow::Result;
use rusqlite::Connection;

use super::vectors::Vectors;
use crate::cache::Snapshot;
use crate::records::observation::RESTATEMENT;
use crate::text::TermCounts;

#[derive(Clone, Debug, serde::Serialize)]
pub struct Neighbour {
    #[serde(rename = "ref")]
    pub reference: String,
    /// From 0 to 1.
    pub score: f64,
}

/// The observations that a text seems to restate, best first. It need not be indexed itself.
pub fn restated_by(snapshot: &Snapshot, title: &str, body: &str) -> Result<Vec<Neighbour>> {
    let mut model = Model::load(&snapshot.connection)?;
    let near = model.vectors.near_text(&TermCounts::of(title, body), RESTATEMENT as f32);
    Ok(model.name(near))
}

/// Every observation's vector. Weights depend on the whole store, so they are worked out on loading.
pub struct Model {
    /// In order, so that ties fall the same way in every cache.
    references: Vec<String>,
    vectors: Vectors,
}

impl Model {
    pub fn load(connection: &Connection) -> Result<Self> {
        let mut select = connection.prepare("SELECT ref, terms FROM _article_terms CROSS JOIN _articles USING (id)")?;
        let rows = select.query_map([], |row| Ok((row.get(0)?, TermCounts::from_bytes(row.get_ref(1)?.as_blob()?))))?;
        let mut rows: Vec<(String, TermCounts)> = rows.collect::<Result<_, _>>()?;
        rows.sort_by(|a, b| a.0.cmp(&b.0));
        let (references, documents): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        Ok(Self { references, vectors: Vectors::new(documents) })
    }

    pub fn is_empty(&self) -> bool {
        self.references.is_empty()
    }

    /// Nothing for a ref that is no observation's.
    pub fn near(&mut self, reference: &str, least: f64) -> Vec<Neighbour> {
        let member = self.references.binary_search_by(|known| known.as_str().cmp(reference));
        let near = member.map(|member| self.vectors.near_member(member as u32, least as f32));
        self.name(near.unwrap_or_default())
    }

    /// The ref of the observation that a text restates best. It is quick enough to ask for many texts.
    pub fn best_match(&mut self, title: &str, body: &str) -> Option<String> {
        let near = self.vectors.near_text_by_index(&TermCounts::of(title, body), RESTATEMENT as f32);
        near.first().map(|&(member, _)| self.references[member as usize].clone())
    }

    fn name(&self, near: Vec<(u32, f32)>) -> Vec<Neighbour> {
        let neighbour = |(member, score): (u32, f32)| Neighbour {
            reference: self.references[member as usize].clone(),
            score: (f64::from(score) * 1e4).round().clamp(1.0, 1e4) / 1e4,
        };
        near.into_iter().map(neighbour).collect()
    }
}
