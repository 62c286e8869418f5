//! The table-valued functions `search(text)`, `recall(text)`, `similar(ref)`, `themes()` and `occurrences()`, and the
//! tables of rules.

#![allow(unsafe_code)]

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_int};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Context as _;
use rusqlite::types::{Value, ValueRef};
use rusqlite::vtab::{Context, Filters, IndexConstraintOp, IndexInfo, Module, VTab, VTabConnection, VTabCursor};
use rusqlite::{Connection, Error, Result, ffi};

use super::hit::{COLUMNS, Hit};
use super::matches::Mode;
use super::short_ref::ShortRef;
use super::{Filter, find, postings};
use crate::cache::Snapshot;
use crate::insights::rules::{self, RuleSource};
use crate::insights::similar::Model;
use crate::insights::themes::{self, Scope, tables};
use crate::text::secrets::Masker;

/// Makes searching possible on a snapshot, in Rust and in SQL, for as long as the result is held.
pub fn register(snapshot: &Snapshot, rules: RuleSource) -> Result<impl Drop> {
    const MODULE: Module<FunctionTable> = Module::eponymous_only_module();
    let connection = &snapshot.connection;
    postings::register(connection)?;
    let rules = rules::Tables::new(rules);
    let tables = [
        (c"search", Function::Find { mode: Mode::Search }),
        (c"recall", Function::Find { mode: Mode::Recall }),
        (c"similar", Function::Similar),
        (c"themes", Function::Themes),
        (c"rules", Function::Rules(rules::Table::Rules, rules.clone())),
        (c"rule_chances", Function::Rules(rules::Table::Chances, rules.clone())),
        (c"rule_effects", Function::Rules(rules::Table::Effects, rules)),
        (c"occurrences", Function::Occurrences),
    ];
    for (name, function) in tables {
        // SAFETY: the connection owns the module, and so outlives this borrowed handle.
        let handle = unsafe { connection.handle() } as usize;
        connection.create_module(name, &MODULE, Some((function, handle, snapshot.masker.clone())))?;
    }
    ShortRef::register(connection)
}

#[derive(Clone)]
enum Function {
    Find { mode: Mode },
    Similar,
    Themes,
    Rules(rules::Table, Arc<rules::Tables>),
    Occurrences,
}

impl Function {
    /// The columns of its rows, then those that stand for its arguments.
    fn columns(&self) -> (&'static [&'static str], &'static [&'static str]) {
        match self {
            Self::Find { .. } => (&COLUMNS, &["_text"]),
            Self::Similar => (&["ref", "score"], &["_ref", "_least"]),
            Self::Rules(table, _) => table.columns(),
            Self::Themes => (&tables::THEME_COLUMNS, &themes::ARGUMENTS),
            Self::Occurrences => (&tables::OCCURRENCE_COLUMNS, &themes::ARGUMENTS),
        }
    }
}

#[repr(C)]
struct FunctionTable {
    /// SQLite wants this first.
    base: ffi::sqlite3_vtab,
    function: Function,
    connection: Connection,
    masker: Masker,
    /// Loaded by the first call. The connection stays in one snapshot, so it cannot go stale.
    model: Mutex<Option<Model>>,
}

// SAFETY: `base` is only touched by SQLite, on the thread that has the connection.
unsafe impl Send for FunctionTable {}

// SAFETY: `FunctionTable` is `repr(C)` with `sqlite3_vtab` first.
unsafe impl VTab for FunctionTable {
    type Aux = (Function, usize, Masker);
    type Cursor<'a> = Cursor<'a>;

    fn connect(
        _: &mut VTabConnection,
        aux: Option<&Self::Aux>,
        _: &str,
        _: &str,
        _: &str,
        _: &[&str],
    ) -> Result<(Cow<'static, CStr>, Self)> {
        let (function, handle, masker) = aux.ok_or(Error::InvalidQuery)?.clone();
        let (columns, arguments) = function.columns();
        let declaration = format!("CREATE TABLE x ({}, {} HIDDEN)", columns.join(", "), arguments.join(" HIDDEN, "));
        // SAFETY: see `register`. Such a connection does not close the handle.
        let connection = unsafe { Connection::from_handle(handle as *mut ffi::sqlite3) }?;
        let table = Self { base: ffi::sqlite3_vtab::default(), function, connection, masker, model: Mutex::default() };
        Ok((CString::new(declaration)?.into(), table))
    }

    fn best_index(&self, info: &mut IndexInfo) -> Result<bool> {
        let (columns, arguments) = self.function.columns();
        for argument in 0..arguments.len() {
            let gives = |constraint: rusqlite::vtab::IndexConstraint<'_>| {
                let equal = constraint.operator() == IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_EQ;
                (equal && constraint.column() as usize == columns.len() + argument).then(|| constraint.is_usable())
            };
            match info
                .constraints()
                .enumerate()
                .filter_map(|(index, constraint)| Some((gives(constraint)?, index)))
                .max()
            {
                Some((true, index)) => {
                    info.constraint_usage(index).set_argv_index(argument as c_int + 1);
                    info.constraint_usage(index).set_omit(true);
                }
                // The argument comes from another table, which has to be scanned first.
                Some((false, _)) => return Ok(false),
                None if argument == 0 && matches!(self.function, Function::Find { .. } | Function::Similar) => {
                    return Err(Error::ModuleError("search() and recall() need a text, and similar() a ref".into()));
                }
                None => break,
            }
        }
        // These columns mean reading each record's text or terms, so a query that uses none of them skips it.
        let reads_text = ["line", "snippet", "resembles"].iter().any(|name| {
            columns.iter().position(|column| column == name).is_some_and(|at| info.col_used() >> at & 1 == 1)
        });
        info.set_idx_num(reads_text.into());
        // Dear enough that the planner calls it once for each argument, not for each row of a join.
        info.set_estimated_cost(if matches!(self.function, Function::Similar) { 1e3 } else { 1e7 });
        info.set_estimated_rows(10);
        Ok(true)
    }

    fn open(&self) -> Result<Cursor<'_>> {
        Ok(Cursor { base: ffi::sqlite3_vtab_cursor::default(), table: self, arguments: None, rows: Vec::new(), row: 0 })
    }
}

impl FunctionTable {
    fn rows(&self, arguments: &[Option<String>], reads_text: bool) -> anyhow::Result<Vec<Vec<Value>>> {
        let connection = &self.connection;
        let argument = |at: usize| arguments.get(at).and_then(Option::as_deref).unwrap_or_default();
        match self.function {
            Function::Find { mode } => {
                let (query, candidates) = find(connection, mode, argument(0), None, &Filter::default(), usize::MAX)?;
                let row = |candidate| {
                    Ok(Hit::of(connection, candidate, reads_text.then_some(&query), &self.masker)?.values())
                };
                candidates.iter().map(row).collect()
            }
            Function::Similar => {
                let least = if argument(1).is_empty() { Ok(0.0) } else { argument(1).parse() };
                let least = least.context("the least score of similar() has to be a number")?;
                let mut model = self.model.lock().unwrap_or_else(PoisonError::into_inner);
                let model = match &mut *model {
                    Some(model) => model,
                    empty => empty.insert(Model::load(connection)?),
                };
                let near = model.near(argument(0), least);
                Ok(near.into_iter().map(|near| vec![near.reference.into(), near.score.into()]).collect())
            }
            Function::Rules(table, ref tables) => tables.rows(table, connection, arguments, &self.masker),
            Function::Themes => tables::themes(connection, Scope(arguments), &self.masker, reads_text),
            Function::Occurrences => tables::occurrences(connection, Scope(arguments), &self.masker),
        }
    }
}

#[repr(C)]
struct Cursor<'a> {
    /// SQLite wants this first.
    base: ffi::sqlite3_vtab_cursor,
    table: &'a FunctionTable,
    /// Those that gave `rows`. In the inner loop of a join they are often the same again.
    arguments: Option<Vec<Option<String>>>,
    rows: Vec<Vec<Value>>,
    row: usize,
}

// SAFETY: `Cursor` is `repr(C)` with `sqlite3_vtab_cursor` first.
unsafe impl VTabCursor for Cursor<'_> {
    fn filter(&mut self, reads_text: c_int, _: Option<&CStr>, arguments: &Filters<'_>) -> Result<()> {
        let texts = arguments.iter().map(|value| match value {
            ValueRef::Null => None,
            ValueRef::Integer(number) => Some(number.to_string()),
            ValueRef::Real(number) => Some(number.to_string()),
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Some(String::from_utf8_lossy(bytes).into_owned()),
        });
        let arguments: Vec<Option<String>> = texts.collect();
        if self.arguments.as_ref() != Some(&arguments) {
            let rows = self.table.rows(&arguments, reads_text != 0);
            // A statement that stayed prepared would keep the connection from closing.
            self.table.connection.flush_prepared_statement_cache();
            self.rows =
                rows.map_err(|error| error.downcast().unwrap_or_else(|error| Error::ModuleError(error.to_string())))?;
            self.arguments = Some(arguments);
        }
        self.row = 0;
        Ok(())
    }

    fn next(&mut self) -> Result<()> {
        self.row += 1;
        Ok(())
    }

    fn eof(&self) -> bool {
        self.row >= self.rows.len()
    }

    fn column(&self, context: &mut Context, column: c_int) -> Result<()> {
        context.set_result(self.rows.get(self.row).and_then(|row| row.get(column as usize)))
    }

    fn rowid(&self) -> Result<i64> {
        Ok(self.row as i64)
    }
}
