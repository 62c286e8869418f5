//! The secret path below which every route lies.
//!
//! Knowing it is what lets a browser in. A cookie could not do that job, since browsers send a host's cookies to all
//! of its ports, whereas they tell a page's path to no other origin.

use std::sync::LazyLock;

use uuid::Uuid;

/// A process serves one site.
static SECRET: LazyLock<String> = LazyLock::new(new_secret);

pub fn secret() -> &'static str {
    &SECRET
}

/// A UUID of version 4 is 122 bits from the system's secure generator.
pub fn new_secret() -> String {
    Uuid::new_v4().simple().to_string()
}

/// The path at which a browser finds a route, such as `/sessions`.
pub fn of(route: &str) -> String {
    format!("/{}{route}", secret())
}
