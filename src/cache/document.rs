//! A searchable record's id, and its analysed text on the way to the index.

use crate::text::Analysis;
use crate::workspace::Kind;

/// What a searchable record is. A transcript's passages are told apart by who speaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Observation,
    Pattern,
    Skill,
    Trace,
    User,
    Assistant,
    Tool,
    ToolError,
}

impl Class {
    const ALL: [Self; 8] = [
        Self::Observation,
        Self::Pattern,
        Self::Skill,
        Self::Trace,
        Self::User,
        Self::Assistant,
        Self::Tool,
        Self::ToolError,
    ];

    pub fn kind(self) -> Kind {
        match self {
            Self::Observation => Kind::Observation,
            Self::Pattern => Kind::Pattern,
            Self::Skill => Kind::Skill,
            Self::Trace => Kind::Trace,
            Self::User | Self::Assistant | Self::Tool | Self::ToolError => Kind::Transcript,
        }
    }
}

/// The rowid of a record, in its table and in the index: a sequence number, then three bits of
/// class and four of length. Ranking a common word visits a hundred thousand records, and with
/// these in the id it looks none of them up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DocumentId(pub i64);

impl DocumentId {
    const SHIFT: u32 = 7;
    /// The lengths, in words, that an id can tell apart.
    const LENGTHS: [u16; 16] = [4, 7, 11, 18, 30, 50, 80, 130, 220, 360, 600, 1000, 1600, 2700, 4400, 7300];

    fn new(sequence: usize, class: Class, words: usize) -> Self {
        let step = Self::LENGTHS[..15].partition_point(|&length| usize::from(length) * 13 / 10 < words);
        Self((sequence as i64) << Self::SHIFT | (class as i64) << 4 | step as i64)
    }

    /// This id, in a batch whose first document has the sequence number `first`.
    pub(super) fn after(self, first: i64) -> Self {
        Self(self.0 + (first << Self::SHIFT))
    }

    pub fn class(self) -> Class {
        Class::ALL[(self.0 >> 4 & 7) as usize]
    }

    /// About how many words the record has.
    pub fn words(self) -> f32 {
        Self::LENGTHS[(self.0 & 15) as usize].into()
    }
}

/// The analysed text of some documents, in the four columns of `_search`.
#[derive(Default)]
pub struct Tokens {
    title: Analysis,
    body: Analysis,
    /// Each document's id, and where its text ends in each column.
    documents: Vec<(DocumentId, [usize; 4])>,
}

impl Tokens {
    pub fn add(&mut self, class: Class, title: &[&str], body: &[&str]) -> DocumentId {
        title.iter().for_each(|text| _ = self.title.add(text));
        let words = body.iter().map(|text| self.body.add(text)).sum();
        let id = DocumentId::new(self.documents.len(), class, words);
        self.documents.push((id, self.columns().map(<[u8]>::len)));
        id
    }

    pub fn count(&self) -> usize {
        self.documents.len()
    }

    pub fn weight(&self) -> usize {
        self.columns().iter().map(|column| column.len()).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = (DocumentId, [&[u8]; 4])> {
        let mut starts = [0; 4];
        self.documents.iter().map(move |&(id, ends)| {
            let texts = std::array::from_fn(|column| &self.columns()[column][starts[column]..ends[column]]);
            starts = ends;
            (id, texts)
        })
    }

    fn columns(&self) -> [&[u8]; 4] {
        [&self.body.words, &self.body.joints, &self.title.words, &self.title.joints]
    }
}
