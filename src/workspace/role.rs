//! What a file's name and place say that it is.

use crate::formats::Problem;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    File(&'static FileType),
    /// Something that cannot be read, or is no record though it lies among them.
    Fault(Box<Problem>),
}

/// One of the types of file that a kind of record has.
#[derive(Debug, PartialEq, Eq)]
pub struct FileType {
    pub kind: &'static str,
    /// It tells this type from the kind's others.
    pub name: &'static str,
    pub certainty: Certainty,
    /// See [`Finder::companions`](super::Finder::companions).
    pub has_companions: bool,
}

/// How sure the name alone makes it that a file holds records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Possible,
    Likely,
    Certain,
}

impl FileType {
    pub const fn new(kind: &'static str, name: &'static str, certainty: Certainty) -> Self {
        Self { kind, name, certainty, has_companions: false }
    }
}

impl Role {
    pub fn is(&self, wanted: &FileType) -> bool {
        self.file_type() == Some(wanted)
    }

    pub fn is_certain(&self) -> bool {
        self.certainty() == Certainty::Certain
    }

    pub fn certainty(&self) -> Certainty {
        self.file_type().map_or(Certainty::Possible, |file_type| file_type.certainty)
    }

    pub fn kind(&self) -> Option<&'static str> {
        self.file_type().map(|file_type| file_type.kind)
    }

    pub fn file_type(&self) -> Option<&'static FileType> {
        match self {
            Self::File(file_type) => Some(file_type),
            Self::Fault(_) => None,
        }
    }
}
