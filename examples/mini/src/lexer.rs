//! Source text to tokens.

use regionir::prelude::*;

/// A word, a number or a sign. The text is empty at the end of the file.
#[derive(Clone, Copy)]
pub(crate) struct Token<'a> {
    pub text: &'a str,
    pub loc: Loc,
}

impl Token<'_> {
    pub(crate) fn is_name(self) -> bool {
        self.text.starts_with(|it: char| it.is_alphabetic() || it == '_')
            && !["fn", "let", "if", "else", "while"].contains(&self.text)
    }
}

/// Any character is a token, so the parser reports those that it does not know.
pub(crate) fn tokens<'a>(ctx: &Context, file: &str, source: &'a str) -> Vec<Token<'a>> {
    let mut tokens = Vec::new();
    let mut end = ctx.file_loc(file, 1, 1);
    for (line, number) in source.trim_start_matches('\u{feff}').lines().zip(1..) {
        let code = line.split("//").next().unwrap_or(line);
        let loc = |rest: &str| ctx.file_loc(file, number, (code.len() - rest.len() + 1) as u32);
        let mut rest = code.trim_start();
        while let Some(first) = rest.chars().next() {
            let is_in_word = |it: char| it.is_alphanumeric() || it == '_';
            let length = match first {
                _ if is_in_word(first) => rest.find(|it| !is_in_word(it)).unwrap_or(rest.len()),
                '=' | '!' | '<' | '>' if rest[1..].starts_with('=') => 2,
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
