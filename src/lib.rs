//! SQL, reports and ranked search over the files that coding agents leave behind.

#![allow(dead_code, unused_imports)]

mod author;
mod cache;
#[doc(hidden)]
pub mod cli;
mod formats;
mod index;
mod inspect;
mod mcp;
mod query;
mod render;
mod rules;
mod search;
mod text;
mod workspace;
