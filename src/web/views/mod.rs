//! A module for each view, with a template of the same name.

pub mod home;
pub mod new_observation;
pub mod observations;
pub mod record;
pub mod reports;
mod results;
pub mod rules;
pub mod search;
pub mod session;
pub mod sessions;
pub mod sql;
pub mod theme;

use axum::response::Response;

use super::visit::Visit;
use crate::service::{Error, ErrorKind, Result};

pub fn not_found(_: &mut Visit) -> Result<Response> {
    Err(Error::new(ErrorKind::NotFound, "there is no page at this address"))
}
