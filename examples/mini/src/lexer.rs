//! Source text to tokens.

use regionir::prelude::*;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// A word, a number or punctuation. The text is empty at the end of the file.
#[derive(Clone, Copy)]
pub(crate) struct Token<'a> {
    pub text: &'a str,
    pub loc: Loc,
}

impl Token<'_> {
    pub(crate) fn is_name(self) -> bool {
        self.text.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && !["fn", "let", "if", "else", "while"].contains(&self.text)
    }
}

/// Splits `source` into tokens. Any character is a token, so
/// the parser reports those that it does not know.
pub(crate) fn tokens<'a>(ctx: &Context, file: &str, source: &'a str) -> Vec<Token<'a>> {
    let mut tokens = Vec::new();
    let mut end = ctx.file_loc(file, 1, 1);
    for (line, number) in source.trim_start_matches(BYTE_ORDER_MARK).lines().zip(1..) {
        let code = line.split("//").next().unwrap_or(line);
        let loc = |rest: &str| ctx.file_loc(file, number, (code.len() - rest.len() + 1) as u32);
        let mut rest = code.trim_start();
        while let Some(first) = rest.chars().next() {
            let is_in_word = |next: char| next.is_alphanumeric() || next == '_';
            let length = match first {
                _ if is_in_word(first) => rest.find(|next| !is_in_word(next)).unwrap_or(rest.len()),
                '=' | '!' | '<' | '>' if rest[1..].starts_with('=') => 2,
                '-' if rest[1..].starts_with('>') => 2,
                _ => first.len_utf8(),
            };
            tokens.push(Token { text: &rest[..length], loc: loc(rest) });
            end = loc(&rest[length..]);
            rest = rest[length..].trim_start();
        }
    }
    tokens.push(Token { text: "", loc: end });
    tokens
}
