//! The one analysis that indexed text and queries share.
//!
//! Text becomes two streams of tokens, folded for case, accents and normal form:
//!
//! - **words**, in order: runs of letters and digits, and each CJK character alone. A phrase, an
//!   identifier or a path is found as a sequence of these, so its parts are found too.
//! - **bigrams**: two words with the marks that join them, which make an identifier whole. `src/skill.ts` has
//!   `src/skill` and `skill.ts`. A record with all of a term's bigrams holds the term itself and not just its
//!   pieces, even inside a longer path. A word with only marks on one side, as in `--force` and `c++`, is in this
//!   stream too, and so are the parts of `parseFrontmatter`.
//!
//! Tokens are not stemmed, since that breaks `migrati*`. A query asks for every indexed word with the same [`stem()`].

mod analysis;
mod ascii;
pub mod colour;
mod fold;
mod nearest;
pub mod secrets;
mod stem;
mod stop_words;
mod terms;

pub use analysis::{Analysis, Stream, Token, tokens};
pub use fold::stands_alone;
pub use nearest::nearest;
pub use stem::{may_have_stem, stem};
pub use stop_words::{is_listed, is_stop_word};
pub use terms::{Term, TermCounts};
