//! Looking at what is indexed: one record and its links, problems, skills, and the overall state.

pub mod check;
pub mod check_observations;
pub mod session;
pub mod show;
pub mod skills;
pub mod status;
