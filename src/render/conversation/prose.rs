//! The Markdown of prompts and replies, which nobody vouches for. Its raw HTML is shown as text, its images are
//! never loaded, and it links only to the web and to mail.

use pulldown_cmark::{Alignment, CodeBlockKind, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd, html};

use crate::render::plain;

const OPTIONS: Options = Options::ENABLE_TABLES.union(Options::ENABLE_STRIKETHROUGH).union(Options::ENABLE_TASKLISTS);
/// Escaping one thing can bring to life another that it held. A text that needs more rounds is fenced whole.
const MAX_ROUNDS: usize = 4;

/// A prompt or a reply. It was written for a terminal, where a line break is one.
pub fn to_html(markdown: &str) -> String {
    render(markdown, |_| true)
}

/// A file's text, whose lines are often wrapped. Only one that starts with a bold label stays apart.
pub fn file_to_html(markdown: &str) -> String {
    render(markdown, |next| next == Some(&Event::Start(Tag::Strong)))
}

fn render(markdown: &str, keeps_break_before: fn(Option<&Event<'_>>) -> bool) -> String {
    let (markdown, mut events, mut open_links) = (plain(markdown), Vec::new(), Vec::new());
    let mut parser = Parser::new_ext(&markdown, OPTIONS).peekable();
    while let Some(event) = parser.next() {
        match event {
            Event::Html(text) | Event::InlineHtml(text) => events.push(Event::Text(text)),
            Event::Start(Tag::HtmlBlock) => events.push(Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))),
            Event::End(TagEnd::HtmlBlock) => events.push(Event::End(TagEnd::CodeBlock)),
            Event::Start(Tag::Link { link_type, ref dest_url, .. }) if is_allowed(link_type, dest_url) => {
                open_links.push(None);
                events.push(event);
            }
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => open_links.push(Some(dest_url)),
            Event::End(TagEnd::Link | TagEnd::Image) => events.push(match open_links.pop().flatten() {
                Some(address) => Event::Text(format!(" ({address})").into()),
                None => event,
            }),
            // The page's own headings come first.
            Event::Start(Tag::Heading { level, id, classes, attrs }) => {
                events.push(Event::Start(Tag::Heading { level: lowered(level), id, classes, attrs }));
            }
            Event::End(TagEnd::Heading(level)) => events.push(Event::End(TagEnd::Heading(lowered(level)))),
            // An alignment would be written as a `style` attribute, which a strict policy refuses.
            Event::Start(Tag::Table(columns)) => {
                events.push(Event::Start(Tag::Table(vec![Alignment::None; columns.len()])));
            }
            Event::SoftBreak if keeps_break_before(parser.peek()) => events.push(Event::HardBreak),
            _ => events.push(event),
        }
    }
    let mut rendered = String::new();
    html::push_html(&mut rendered, events.into_iter());
    rendered
}

/// The same Markdown, with whatever a viewer must not obey escaped, and with no code block left open.
pub fn defused(markdown: &str) -> String {
    let original = plain(markdown);
    let mut text = original.trim_end().to_owned();
    for _ in 0..MAX_ROUNDS {
        let places = places_to_escape(&text);
        if places.is_empty() {
            return if swallows_what_follows(&text) { fenced(&original, "text") } else { text };
        }
        text = escaped_at(&text, &places);
    }
    fenced(&original, "text")
}

/// A code block whose fence is longer than any that the text holds.
pub fn fenced(text: &str, language: &str) -> String {
    let text = plain(text);
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

/// Most prompts are plain text, in which Markdown would eat the `__` and `\` of names and paths.
pub fn looks_like_markdown(text: &str) -> bool {
    text.lines().any(|line| ["```", "## ", "### "].iter().any(|start| line.starts_with(start)))
}

fn places_to_escape(text: &str) -> Vec<usize> {
    let parser = Parser::new_ext(text, OPTIONS);
    // A definition would hold for every other message of the document too.
    let mut places: Vec<usize> = parser.reference_definitions().iter().map(|(_, link)| link.span.start).collect();
    for (event, bytes) in parser.into_offset_iter() {
        match event {
            Event::Html(_) | Event::InlineHtml(_) => {
                places.extend(text[bytes.clone()].match_indices('<').map(|(at, _)| bytes.start + at));
            }
            Event::Start(Tag::Image { .. }) => places.push(bytes.start + "!".len()),
            Event::Start(Tag::Link { link_type, dest_url, .. }) if !is_allowed(link_type, &dest_url) => {
                places.push(bytes.start);
            }
            _ => {}
        }
    }
    places.sort_unstable();
    places.dedup();
    places
}

fn escaped_at(text: &str, places: &[usize]) -> String {
    let (mut escaped, mut done) = (String::new(), 0);
    for &at in places {
        // Not every viewer knows a backslash before an angle bracket.
        let is_angle = text[at..].starts_with('<');
        escaped.extend([&text[done..at], if is_angle { "&lt;" } else { "\\" }]);
        done = at + usize::from(is_angle);
    }
    escaped + &text[done..]
}

fn swallows_what_follows(text: &str) -> bool {
    Parser::new_ext(&format!("{text}\n\nnext"), OPTIONS).last() != Some(Event::End(TagEnd::Paragraph))
}

fn is_allowed(kind: LinkType, address: &str) -> bool {
    let has_scheme = |scheme: &str| address.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme));
    kind == LinkType::Email || ["http://", "https://", "mailto:"].into_iter().any(has_scheme)
}

fn lowered(level: HeadingLevel) -> HeadingLevel {
    HeadingLevel::try_from(level as usize + 2).unwrap_or(HeadingLevel::H6)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Whether a viewer that obeys everything would find anything but text and links to the web.
    fn is_harmless(markdown: &str) -> bool {
        Parser::new_ext(markdown, OPTIONS).all(|event| match event {
            Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }) => false,
            Event::Start(Tag::Link { link_type, dest_url, .. }) => is_allowed(link_type, &dest_url),
            _ => true,
        })
    }

    #[test]
    fn html_has_only_text_and_links_to_the_web() {
        for (markdown, html) in [
            ("a <b onclick=x>", "<p>a &lt;b onclick=x&gt;</p>"),
            ("<script>x</script>", "<pre><code>&lt;script&gt;x&lt;/script&gt;</code></pre>"),
            ("![cat](https://a.example/c.png)", "<p>cat (https://a.example/c.png)</p>"),
            ("[a](JavaScript:x) [b](//a.example)", "<p>a (JavaScript:x) b (//a.example)</p>"),
            ("[![a](b)](https://a.example)", "<p><a href=\"https://a.example\">a (b)</a></p>"),
            ("# Plan", "<h3>Plan</h3>"),
        ] {
            assert_eq!(to_html(markdown).trim_end(), html);
        }
        assert!(!to_html("|a|\n|-:|\n|1|").contains("style"));
    }

    #[test]
    fn ordinary_markdown_is_exported_as_it_is() {
        let text = "# Plan\n\n- **Use** `Vec<u8>`, see [this](https://a.example)\n\n```html\n<b>\n```";
        assert_eq!(defused(text), text);
        assert_eq!(defused("a Vec<u8> ![x](y)"), r"a Vec&lt;u8> !\[x](y)");
    }

    proptest! {
        #[test]
        fn two_exported_texts_are_harmless_together(
            texts in prop::array::uniform2(r"(<img src=x>|<div>|<!--|```|~~~|!|\[a\]|\(x:y\)|: x:y|<x:y>|\\|`|\||> |- |\t|\n|\n\n| ){0,14}")
        ) {
            let document = format!("{}\n\n**Next**\n\n{}", defused(&texts[0]), defused(&texts[1]));
            prop_assert!(is_harmless(&document), "{document}");
        }
    }
}
