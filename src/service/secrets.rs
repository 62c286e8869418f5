//! The secrets that the scope's records hold.

use super::{Answer, Error, Service};
use crate::insights::secrets::{self, Exposure};

impl Service {
    /// A row for each different secret. None holds the secret itself, whether or not answers are masked.
    pub fn secrets(&self) -> Result<Answer<Vec<Exposure>>, Error> {
        self.answer_or_explain(|snapshot| secrets::exposures(&snapshot.connection), Vec::is_empty)
    }
}
