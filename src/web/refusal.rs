//! A form that was refused. Its page comes back with what was typed, and with the mistake beside its field.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Serialize;

use super::params::Params;
use super::wording::worded;
use crate::service::{Error, ErrorKind, Result};

#[derive(Serialize)]
pub struct Refusal {
    message: String,
    /// `None` for a mistake that is no field's.
    field: Option<String>,
    /// What it is about had changed since its page was loaded.
    is_stale: bool,
    pub typed: Params,
}

impl Refusal {
    pub fn new(error: &Error, typed: Params) -> Self {
        let field = error.field().map(String::from);
        Self { message: worded(&error.message), field, is_stale: error.kind == ErrorKind::Conflict, typed }
    }

    pub fn answer(&self, page: Response) -> Result<Response> {
        Ok((if self.is_stale { StatusCode::CONFLICT } else { StatusCode::BAD_REQUEST }, page).into_response())
    }
}
