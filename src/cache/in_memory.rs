//! Reading one made-up file into a cache in memory, for the fuzz targets. Going all the way to the
//! tables also finds input that would break a constraint or a view, and so stop a sync.

use anyhow::Result;
use rusqlite::Connection;

use super::batch::Batch;
use super::kind::{Kinds, Part, Reader, RecordKind, Source};
use super::schema;
use crate::workspace::{Entry, FileType, Folder, Role, Workspace};

pub struct InMemoryCache {
    workspace: Workspace,
    kinds: Kinds,
    connection: Connection,
    views: Vec<String>,
}

impl InMemoryCache {
    pub fn new(workspace: Workspace, kinds: Kinds) -> Result<Self> {
        let connection = Connection::open_in_memory()?;
        connection.set_prepared_statement_cache_capacity(256);
        schema::create(&connection)?.create_rest(&connection)?;
        let views = "SELECT 'SELECT * FROM ' || name FROM sqlite_schema WHERE type = 'view'";
        let views = connection.prepare(views)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        Ok(Self { workspace, kinds, connection, views })
    }

    /// Gives the number of searchable records, and leaves the cache empty again.
    pub fn read(&self, path: &str, file_type: &'static FileType, bytes: &[u8]) -> Result<usize> {
        let entry =
            Entry::imagined(path, Role::File(file_type), &Folder { path: "log".into(), ..Folder::default() }.into());
        let Some(kind) = self.kinds.of(&entry) else { return Ok(0) };
        let source = Source { file: 1, entry: &entry, workspace: &self.workspace, context: None };
        let mut batch = Batch::default();
        batch.file = source.file;
        match kind.reader(&entry) {
            Reader::Container(_) => {}
            Reader::Whole { parse, .. } => _ = parse(&source, bytes, &mut batch),
            Reader::Lines(new_reader) => {
                // A new reader for each line, as if the file had been synced after every one.
                let mut state = None;
                for (number, line) in (1..).zip(bytes.split_inclusive(|&byte| byte == b'\n')) {
                    let mut reader = new_reader(&source, state.as_deref());
                    reader.line(number, line.strip_suffix(b"\n").unwrap_or(line), line.ends_with(b"\n"), &mut batch);
                    state = reader.state();
                }
                new_reader(&source, state.as_deref()).finish(&mut batch);
            }
        }
        let transaction = self.connection.unchecked_transaction()?;
        let file =
            "INSERT INTO _files (id, path, sort_path, kind, listed, size, modified) VALUES (1, ?1, ?1, ?2, 1, 0, 0)";
        transaction.prepare_cached(file)?.execute([path, kind.kind()])?;
        batch.write(&transaction, 0)?;
        let part = Part { file: source.file, kind: kind.kind(), from_line: 0 };
        for mut derived in self.kinds.derived(&self.workspace) {
            derived.note(&transaction, part)?;
            derived.refresh(&transaction)?;
        }
        for view in &self.views {
            transaction.prepare_cached(view)?.query_map([], |_| Ok(()))?.try_for_each(|row| row)?;
        }
        self.check_that_the_index_can_forget(&batch, kind, part)?;
        Ok(batch.tokens.count())
    }

    /// Taking a record out of the search index needs the very tokens that put it in.
    fn check_that_the_index_can_forget(&self, batch: &Batch, kind: &dyn RecordKind, part: Part) -> Result<()> {
        let mut again = super::document::Tokens::default();
        kind.indexed_texts(&self.connection, part, &mut |_, title, body| {
            again.add(title, body);
            Ok(())
        })?;
        anyhow::ensure!(again.iter().eq(batch.tokens.iter()), "the stored text differs from the indexed text");
        Ok(())
    }
}
