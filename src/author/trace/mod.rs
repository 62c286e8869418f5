//! Writing traces: new findings and discoveries, and seals.

mod catalogue;
pub mod draft;
mod footer;
pub mod new;
mod permalink;
pub mod seal;
