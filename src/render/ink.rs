//! Colour and emphasis in a terminal.

use anstyle::AnsiColor;

use super::Style;

/// Emphasis that reads on any background.
#[derive(Clone, Copy)]
pub enum Ink {
    Bold,
    Faint,
    /// The file and line of a search hit.
    Place,
    /// The words that a search found.
    Match,
    Added,
    /// A removed line, or a failure.
    Removed,
    /// What a person typed.
    Prompt,
}

impl Ink {
    pub fn on(self, text: &str, style: Style) -> String {
        let ink = match self {
            _ if !style.colour => anstyle::Style::new(),
            Self::Bold => anstyle::Style::new().bold(),
            Self::Faint => anstyle::Style::new().dimmed(),
            Self::Place => AnsiColor::Magenta.on_default(),
            Self::Match => AnsiColor::Red.on_default().bold(),
            Self::Added => AnsiColor::Green.on_default(),
            Self::Removed => AnsiColor::Red.on_default(),
            Self::Prompt => AnsiColor::Cyan.on_default().bold(),
        };
        format!("{ink}{text}{ink:#}")
    }
}
