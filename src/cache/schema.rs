//! The cache's DDL. A cache of another version is rebuilt, never migrated: the files are the truth.

use anyhow::Result;
use rusqlite::Connection;

/// Raise it with any change to the DDL, to a parser's rows or to the text analysis. Records are
/// taken out of the search index by analysing them again, which has to give the same tokens.
pub const VERSION: u32 = 6;

/// `obs1`, in the header of every cache.
pub const APPLICATION_ID: u32 = 0x6f62_7331;

/// Every file of `migrations/`, in order.
pub const MIGRATIONS: &[&str] = include!(concat!(env!("OUT_DIR"), "/migrations.rs"));

/// Tells this program's caches from those of another release, or of a build with other DDL.
pub fn build() -> String {
    let ddl = MIGRATIONS.iter().fold(0, |hash, sql| xxhash_rust::xxh3::xxh3_64_with_seed(sql.as_bytes(), hash));
    format!("{} {VERSION} {ddl:016x}", env!("CARGO_PKG_VERSION"))
}

/// Indexes that are yet to be made. Sorting once is several times quicker than inserting in turn.
pub struct Indexes(Vec<Index>);

struct Index {
    name: String,
    table: String,
    definition: String,
}

/// Creates the tables and views. The indexes that are not eager are dropped again while they are empty, to be made later.
pub fn create(connection: &Connection) -> Result<Indexes> {
    // The index behind a UNIQUE or PRIMARY KEY constraint has no SQL, and stays.
    const INDEXES: &str =
        "SELECT name, tbl_name, sql FROM sqlite_schema WHERE type = 'index' AND sql NOT LIKE '%/* eager */%'";
    connection.execute_batch(&MIGRATIONS.concat())?;
    let indexes: Vec<Index> = connection
        .prepare(INDEXES)?
        .query_map([], |row| Ok(Index { name: row.get(0)?, table: row.get(1)?, definition: row.get(2)? }))?
        .collect::<Result<_, _>>()?;
    for index in &indexes {
        connection.execute_batch(&format!("DROP INDEX {}", index.name))?;
    }
    Ok(Indexes(indexes))
}

impl Indexes {
    /// Makes the indexes of the tables that have rows.
    pub fn create_for_filled_tables(&mut self, connection: &Connection) -> Result<()> {
        for index in std::mem::take(&mut self.0) {
            if connection.prepare(&format!("SELECT 1 FROM {}", index.table))?.exists([])? {
                connection.execute_batch(&index.definition)?;
            } else {
                self.0.push(index);
            }
        }
        Ok(())
    }

    pub fn create_rest(self, connection: &Connection) -> Result<()> {
        Ok(self.0.iter().try_for_each(|index| connection.execute_batch(&index.definition))?)
    }
}
