//! The one analysis that indexed text and queries share.
//!
//! Text becomes two streams of tokens, folded for case, accents and normal form:
//!
//! - **words**, in order: runs of letters and digits, and each CJK character alone. A phrase, an
//!   identifier or a path is found as a sequence of these, so its parts are found too.
//! - **joints**: what makes an identifier whole. `src/skill.ts` has `src/skill` and `skill.ts`;
//!   `--force` and `c++` are joints, and so are the halves of `parseFrontmatter`. A record with all of
//!   a term's joints holds the term itself and not just its pieces, even inside a longer path.
//!
//! Nothing is stemmed, since that breaks `migrati*`; a query asks for a word's other [`forms`].

mod analysis;
mod fold;
mod forms;
mod nearest;
mod terms;

pub use analysis::{Analysis, Stream, Token, tokens};
pub use forms::forms;
pub use nearest::nearest;
pub use terms::{Term, TermCounts};
