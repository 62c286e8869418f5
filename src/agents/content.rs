//! The text of a message, in the shapes that the models' APIs give it.

use std::borrow::Cow;

use crate::formats::jsonl::Json;

/// The text of content that is a string, a block or a list of blocks. Images have none.
pub fn text_of(content: Json<'_>) -> Cow<'_, str> {
    join(texts_of(content))
}

pub fn texts_of(content: Json<'_>) -> impl Iterator<Item = Cow<'_, str>> {
    content.one_or_many().filter_map(|block| if block.is_object() { block.get("text") } else { block }.name())
}

/// The texts with a line break between each two.
pub fn join<'a>(texts: impl Iterator<Item = Cow<'a, str>>) -> Cow<'a, str> {
    texts.reduce(|all, text| (all.into_owned() + "\n" + &text).into()).unwrap_or_default()
}
