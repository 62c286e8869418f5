//! The real binary, run in scratch workspaces. One test program, since each one costs a link.

mod fixture;
mod property;

mod check;
mod cleanup;
mod docs;
mod encodings;
mod json;
mod layers;
mod library;
#[cfg(unix)]
mod links;
mod mcp;
mod observations;
mod patterns;
mod query;
mod record;
mod reliability;
mod reports;
mod review;
mod safe_writes;
mod search;
#[cfg(unix)]
mod setup;
mod show;
mod skills;
mod sync;
mod traces;
mod transcripts;
mod version;
mod watch;
mod web;
mod write_observations;
mod write_traces;
