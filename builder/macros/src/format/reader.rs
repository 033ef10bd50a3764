//! The parser of the format language.

use std::fmt::Display;

use syn::{Error, Result};

use super::item::{Item, Node, PUNCTUATION};
use super::source::Source;
use crate::names::is_keyword;

/// The items of a whole format.
pub(crate) fn read(source: &Source) -> Result<Vec<Item>> {
    let mut reader = Reader { source, offset: 0 };
    let items = reader.sequence()?;
    if reader.rest().is_empty() { Ok(items) } else { Err(reader.unexpected()) }
}

struct Reader<'a> {
    source: &'a Source,
    offset: usize,
}

impl<'a> Reader<'a> {
    /// Skips whitespace, and returns the text that is left.
    fn rest(&mut self) -> &'a str {
        let rest = self.source.text[self.offset..].trim_start();
        self.offset = self.source.text.len() - rest.len();
        rest
    }

    fn eat(&mut self, token: char) -> bool {
        let is_next = self.rest().starts_with(token);
        if is_next {
            self.offset += token.len_utf8();
        }
        is_next
    }

    fn error(&self, message: impl Display) -> Error {
        self.source.error_at(self.offset..self.offset, message)
    }

    fn expect(&mut self, token: char, purpose: &str) -> Result<()> {
        if self.eat(token) {
            Ok(())
        } else {
            Err(self.error(format!("expected `{token}` {purpose}")))
        }
    }

    fn unexpected(&mut self) -> Error {
        match self.rest().chars().next() {
            Some(found) => self.error(format!(
                "unexpected `{found}` in the format: to print it, put it in backticks"
            )),
            None => self.error("the format ends too early: expected a field or a directive"),
        }
    }

    /// Reads letters, digits, `_` and the characters in `also`.
    fn word(&mut self, also: &[char]) -> String {
        let rest = &self.source.text[self.offset..];
        let end = rest
            .find(|c: char| !c.is_alphanumeric() && c != '_' && !also.contains(&c))
            .unwrap_or(rest.len());
        self.offset += end;
        rest[..end].into()
    }

    /// Reads up to and including the closing `quote`, and returns what is between the quotes.
    fn quoted(&mut self, quote: char) -> Result<&'a str> {
        let Some((inside, _)) = self.source.text[self.offset..].split_once(quote) else {
            let message = format!("this {quote} is never closed: add another");
            return Err(self.source.error_at(self.offset - 1..self.offset, message));
        };
        self.offset += inside.len() + 1;
        Ok(inside)
    }

    fn sequence(&mut self) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        while !self.rest().is_empty() && !self.rest().starts_with([')', '|']) {
            items.push(self.item()?);
        }
        Ok(items)
    }

    fn item(&mut self) -> Result<Item> {
        self.rest();
        let start = self.offset;
        let node = if self.eat('`') {
            self.literal(start)?
        } else if self.eat('$') {
            Node::Variable(self.word(&[]))
        } else if self.eat('"') {
            Node::Code(self.quoted('"')?.into())
        } else if self.eat('(') {
            self.group()?
        } else if self.rest().starts_with(char::is_alphabetic) {
            self.directive()?
        } else {
            return Err(self.unexpected());
        };
        let range = start..self.offset;
        let is_anchor = self.eat('^');
        Ok(Item { node, is_anchor, range })
    }

    fn literal(&mut self, start: usize) -> Result<Node> {
        match self.quoted('`')? {
            "" => Ok(Node::NoSpace),
            " " => Ok(Node::Space),
            "\n" | "\\n" => Ok(Node::Newline),
            text if is_keyword(text) || PUNCTUATION.contains(&text) => {
                Ok(Node::Literal(text.into()))
            }
            _ => {
                let message = format!(
                    "a literal is one keyword, or one of {}: split it",
                    PUNCTUATION.join(" ")
                );
                Err(self.source.error_at(start..self.offset, message))
            }
        }
    }

    fn group(&mut self) -> Result<Node> {
        let then = self.sequence()?;
        let mut otherwise = Vec::new();
        self.expect(')', "to close the optional group")?;
        if self.eat(':') {
            self.expect('(', "to open what stands in place of the group")?;
            otherwise = self.sequence()?;
            self.expect(')', "to close the optional group")?;
        }
        self.expect('?', "after an optional group; to print parentheses, put them in backticks")?;
        Ok(Node::Group { then, otherwise })
    }

    fn directive(&mut self) -> Result<Node> {
        let name = self.word(&['-']);
        match name.as_str() {
            "oilist" => {
                self.expect('(', "after `oilist`")?;
                let mut clauses = vec![self.sequence()?];
                while self.eat('|') {
                    clauses.push(self.sequence()?);
                }
                self.expect(')', "to close `oilist`")?;
                Ok(Node::Clauses(clauses))
            }
            "custom" => {
                self.expect('<', "and a name after `custom`")?;
                let name = self.word(&[]);
                self.expect('>', "after the directive's name")?;
                Ok(Node::Custom(name, self.arguments("custom<...>")?))
            }
            "type" | "functional-type" | "qualified" | "ref" | "struct" | "list" => {
                let arguments = self.arguments(&name)?;
                Ok(Node::Directive(name, arguments))
            }
            _ => Ok(Node::Directive(name, Vec::new())),
        }
    }

    fn arguments(&mut self, directive: &str) -> Result<Vec<Item>> {
        self.expect('(', &format!("after `{directive}`"))?;
        let mut arguments = Vec::new();
        while !self.eat(')') {
            if !arguments.is_empty() {
                self.expect(',', &format!("or `)` in the arguments of `{directive}`"))?;
            }
            arguments.push(self.item()?);
        }
        Ok(arguments)
    }
}
