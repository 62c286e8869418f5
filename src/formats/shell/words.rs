//! Turns the parser's words into text, and walks the commands inside them.

use shuck_ast as ast;
use shuck_ast::{HeredocBodyPart, RedirectTarget, WordPart};

use super::Word;
use super::walk::Walker;
use crate::formats::windows_path::has_drive;

impl Walker<'_> {
    /// The arguments that a word gives. An unquoted variable that holds `-f -d` gives two.
    pub(super) fn fields(&mut self, word: &ast::Word) -> Vec<Word> {
        let whole = self.word(word);
        match &word.parts[..] {
            [part] if whole.is_seen && matches!(part.kind, WordPart::Variable(_) | WordPart::Parameter(_)) => {
                whole.text.split_whitespace().map(Word::seen).collect()
            }
            _ => vec![whole],
        }
    }

    pub(super) fn word(&mut self, word: &ast::Word) -> Word {
        // Agents on Windows write for PowerShell too, where a backslash escapes nothing.
        let written = self.written(word.span);
        if (has_drive(written) || written.starts_with(r".\") || written.starts_with(r"..\"))
            && !written.contains(['$', '`', '"', '\'', ' '])
        {
            return Word::seen(written);
        }
        let mut text = Word::seen("");
        self.append_parts(&word.parts, |_| true, &mut text);
        text
    }

    fn append_parts(&mut self, parts: &[ast::WordPartNode], is_escapable: fn(char) -> bool, word: &mut Word) {
        for part in parts {
            match &part.kind {
                WordPart::Literal(text) => word.push_unescaped(text.syntax_str(self.source, part.span), is_escapable),
                WordPart::SingleQuoted { value, .. } => word.text.push_str(value.slice(self.source)),
                WordPart::DoubleQuoted { parts, .. } => self.append_parts(parts, |c| "$`\\\n\"".contains(c), word),
                WordPart::Variable(name) => self.append_variable(name.as_str(), part.span, word),
                WordPart::Parameter(it) => self.append_variable(it.raw_body.slice(self.source), part.span, word),
                WordPart::CommandSubstitution { body, .. } => self.append_output(body, part.span, word),
                WordPart::ProcessSubstitution { body, .. } => {
                    self.in_subshell(|walker| walker.statements(body));
                    self.append_unseen(part.span, word);
                }
                _ => self.append_unseen(part.span, word),
            }
        }
    }

    pub(super) fn here_document(&mut self, document: &ast::Heredoc) -> Word {
        let mut word = Word::seen("");
        for (part, span) in document.body.parts_with_spans() {
            match part {
                HeredocBodyPart::Literal(text) => {
                    let is_escapable = |c| document.delimiter.expands_body && "$`\\\n".contains(c);
                    word.push_unescaped(text.syntax_str(self.source, span), is_escapable);
                }
                HeredocBodyPart::Variable(name) => self.append_variable(name.as_str(), span, &mut word),
                HeredocBodyPart::Parameter(it) => self.append_variable(it.raw_body.slice(self.source), span, &mut word),
                HeredocBodyPart::CommandSubstitution { body, .. } => self.append_output(body, span, &mut word),
                HeredocBodyPart::ArithmeticExpansion { .. } => self.append_unseen(span, &mut word),
            }
        }
        if document.delimiter.strip_tabs {
            word.text = word.text.split_inclusive('\n').map(|line| line.trim_start_matches('\t')).collect();
        }
        word
    }

    fn append_variable(&mut self, name: &str, span: ast::Span, word: &mut Word) {
        match self.shell.variables.get(name).cloned() {
            Some(value) if self.spend(value.len()) => word.text.push_str(&value),
            _ => self.append_unseen(span, word),
        }
    }

    /// Appends what `$(…)` prints, which is known only for `$(cat <<EOF …)`.
    fn append_output(&mut self, body: &ast::StmtSeq, span: ast::Span, word: &mut Word) {
        if let [statement] = body.as_slice()
            && let ast::Command::Simple(command) = &statement.command
            && self.written(command.name.span) == "cat"
            && command.args.is_empty()
            && let [ast::Redirect { target: RedirectTarget::Heredoc(document), .. }] = &statement.redirects[..]
        {
            let document = self.here_document(document);
            word.text.push_str(document.text.trim_end_matches('\n'));
            word.is_seen &= document.is_seen;
        } else {
            self.in_subshell(|walker| walker.statements(body));
            self.append_unseen(span, word);
        }
    }

    fn append_unseen(&self, span: ast::Span, word: &mut Word) {
        word.text.push_str(self.written(span));
        word.is_seen = false;
    }
}

impl Word {
    pub fn seen(text: &str) -> Word {
        Word { text: text.to_owned(), is_seen: true }
    }

    fn push_unescaped(&mut self, written: &str, is_escapable: impl Fn(char) -> bool) {
        let mut characters = written.chars().peekable();
        while let Some(character) = characters.next() {
            match characters.next_if(|next| character == '\\' && is_escapable(*next)) {
                Some('\n') => {}
                Some(escaped) => self.text.push(escaped),
                None => self.text.push(character),
            }
        }
    }
}
