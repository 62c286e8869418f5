//! The SQLite mirror of a workspace.

pub mod batch;
pub mod document;
pub mod kinds;

/// The cache at one moment: a connection inside a read transaction.
pub struct Snapshot {
    pub connection: rusqlite::Connection,
    pub workspace: crate::workspace::Workspace,
}
