//! The cache's DDL. A cache of another version is rebuilt, never migrated: the files are the truth.

use anyhow::Result;
use rusqlite::Connection;

/// Raise it with any change to the DDL, to a parser's rows or to the text analysis. Records are
/// taken out of the search index by analysing them again, which has to give the same tokens.
pub const VERSION: u32 = 1;

/// `obs1`, in the header of every cache.
pub const APPLICATION_ID: u32 = 0x6f62_7331;

pub const MIGRATIONS: &[&str] = &[
    include_str!("../../migrations/001_files.sql"),
    include_str!("../../migrations/002_observations.sql"),
    include_str!("../../migrations/003_skills.sql"),
    include_str!("../../migrations/004_traces.sql"),
    include_str!("../../migrations/005_patterns.sql"),
    include_str!("../../migrations/006_transcripts.sql"),
    include_str!("../../migrations/007_sessions.sql"),
];

/// Tells this program's caches from those of another release, or of a build with other DDL.
pub fn build() -> String {
    let ddl = MIGRATIONS.iter().fold(0, |hash, sql| xxhash_rust::xxh3::xxh3_64_with_seed(sql.as_bytes(), hash));
    format!("{} {VERSION} {ddl:016x}", env!("CARGO_PKG_VERSION"))
}

/// Indexes that are yet to be made. Sorting once is several times quicker than inserting in turn.
pub struct Indexes(Vec<String>);

/// Creates the tables and views.
pub fn create(connection: &Connection) -> Result<Indexes> {
    let (mut now, mut later) = (String::new(), Vec::<String>::new());
    let mut in_index = false;
    for line in MIGRATIONS.iter().flat_map(|sql| sql.split_inclusive('\n')) {
        if line.starts_with("CREATE INDEX") || line.starts_with("CREATE UNIQUE INDEX") {
            later.push(String::new());
            in_index = true;
        }
        later.last_mut().filter(|_| in_index).unwrap_or(&mut now).push_str(line);
        in_index &= !line.contains(';');
    }
    connection.execute_batch(&now)?;
    Ok(Indexes(later))
}

impl Indexes {
    /// Makes the indexes of the tables that have rows.
    pub fn create_for_filled_tables(&mut self, connection: &Connection) -> Result<()> {
        for sql in std::mem::take(&mut self.0) {
            let table = sql.split([' ', '\n', '(']).skip_while(|word| *word != "ON").nth(1).unwrap_or_default();
            if connection.prepare(&format!("SELECT 1 FROM {table}"))?.exists([])? {
                connection.execute_batch(&sql)?;
            } else {
                self.0.push(sql);
            }
        }
        Ok(())
    }

    pub fn create_rest(self, connection: &Connection) -> Result<()> {
        Ok(connection.execute_batch(&self.0.concat())?)
    }
}
