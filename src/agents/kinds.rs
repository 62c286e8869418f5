//! Noticing a kind of record that an agent did not write when its parser was made. Each agent lists the kinds that
//! are known in its `kinds.txt`, whether they are read or passed over on purpose.

use super::Agent;
use super::item::{Content, Fact, Reading};

/// A longer name is cut, since it is stored for each record.
const MAX_BYTES: usize = 80;

impl Reading<'_> {
    /// Notes a record of which nothing was read, if its kind is unknown.
    pub(super) fn pass_over(&mut self, agent: &dyn Agent, kind: &str) {
        if !kind.is_empty() && !is_listed(agent.known_kinds(), kind) {
            let name = kind[..kind.floor_char_boundary(MAX_BYTES)].to_owned();
            self.push(None, Content::Fact(Fact::UnknownRecord, name.into()));
        }
    }

    /// Whether the record gave anything but facts, which the envelope of any record may give.
    pub(super) fn has_substance(&self) -> bool {
        self.items.iter().any(|item| !matches!(item.content, Content::Fact(..)))
    }
}

/// A list has a kind on each line. One that ends in `*` stands for all that start so.
fn is_listed(list: &str, kind: &str) -> bool {
    list.lines().any(|known| known.strip_suffix('*').map_or(known == kind, |start| kind.starts_with(start)))
}
