//! The grammar and the spacing rules of assembly formats, which ops, types and attributes share.

use std::fmt::Display;
use std::ops::Range;

use syn::{Error, LitStr, Result};

/// One element of a format, as written.
pub(crate) struct Item {
    pub(crate) node: Node,
    /// Whether `^` follows it.
    pub(crate) is_anchor: bool,
    range: Range<usize>,
}

pub(crate) enum Node {
    Literal(String),
    Space,
    /// The empty literal, which keeps a space from being printed.
    NoSpace,
    Newline,
    Variable(String),
    /// A word such as `attr-dict`, with any arguments.
    Directive(String, Vec<Item>),
    /// `custom<Name>(arguments)`.
    Custom(String, Vec<Item>),
    /// A Rust expression in quotes, which a custom directive is passed.
    Code(String),
    Group {
        then: Vec<Item>,
        otherwise: Vec<Item>,
    },
    Clauses(Vec<Vec<Item>>),
}

impl Item {
    pub(crate) fn is_whitespace(&self) -> bool {
        matches!(self.node, Node::Space | Node::NoSpace | Node::Newline)
    }

    /// The `x` of `directive(x)`.
    pub(crate) fn only_argument_of(&self, directive: &str) -> Option<&Item> {
        match &self.node {
            Node::Directive(name, arguments) if name == directive && arguments.len() == 1 => {
                arguments.first()
            }
            _ => None,
        }
    }
}

const PUNCTUATION: &[&str] = &[
    ":", ",", "=", "<", ">", "(", ")", "{", "}", "[", "]", "?", "+", "*", "-", "|", "/", "->",
    "...",
];

/// A format string, for reading it and for errors in it.
pub(crate) struct Source<'a> {
    literal: &'a LitStr,
    text: String,
}

impl<'a> Source<'a> {
    pub(crate) fn new(literal: &'a LitStr) -> Self {
        Self { literal, text: literal.value() }
    }

    pub(crate) fn items(&self) -> Result<Vec<Item>> {
        let mut reader = Reader { source: self, at: 0 };
        let items = reader.sequence()?;
        if reader.rest().is_empty() { Ok(items) } else { Err(reader.unexpected()) }
    }

    pub(crate) fn span(&self) -> proc_macro2::Span {
        self.literal.span()
    }

    pub(crate) fn error(&self, item: &Item, message: impl Display) -> Error {
        self.error_at(item.range.clone(), message)
    }

    /// Stable Rust cannot point into a string, so the message shows the place itself.
    fn error_at(&self, range: Range<usize>, message: impl Display) -> Error {
        let flat = |text: &str| {
            text.chars().map(|c| if c.is_whitespace() { ' ' } else { c }).collect::<Vec<_>>()
        };
        let before = flat(&self.text[..range.start]);
        let after = flat(&self.text[range.start..]);
        let width = self.text[range].chars().count().clamp(1, 40);
        let before = &before[before.len().saturating_sub(40)..];
        let line: String = before.iter().chain(after.iter().take(width + 20)).collect();
        let marks = " ".repeat(before.len()) + &"^".repeat(width);
        Error::new(self.span(), format!("{message}\n  {}\n  {marks}", line.trim_end()))
    }

    /// The Rust expression `code`, which `item` holds.
    pub(crate) fn expression(&self, item: &Item, code: &str) -> Result<proc_macro2::TokenStream> {
        let parsed = LitStr::new(code, self.span()).parse::<syn::Expr>();
        parsed.map(|it| quote::quote!(#it)).map_err(|_| {
            self.error(item, "what is in quotes is passed on: write a Rust expression")
        })
    }

    /// The one element of a group that `^` marks.
    pub(crate) fn anchor<'i>(&self, group: &Item, items: &'i [Item]) -> Result<&'i Item> {
        let mut anchors = items.iter().filter(|item| item.is_anchor);
        let missing = "this optional group needs an anchor: put `^` after the field that decides whether it is printed";
        let anchor = anchors.next().ok_or_else(|| self.error(group, missing))?;
        match anchors.next() {
            Some(second) => {
                Err(self.error(second, "an optional group has one anchor: remove this `^`"))
            }
            None => Ok(anchor),
        }
    }
}

struct Reader<'a> {
    source: &'a Source<'a>,
    at: usize,
}

impl<'a> Reader<'a> {
    fn rest(&mut self) -> &'a str {
        let rest = self.source.text[self.at..].trim_start();
        self.at = self.source.text.len() - rest.len();
        rest
    }

    fn eat(&mut self, token: char) -> bool {
        let is_next = self.rest().starts_with(token);
        self.at += usize::from(is_next);
        is_next
    }

    fn error(&self, message: impl Display) -> Error {
        self.source.error_at(self.at..self.at, message)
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

    fn word(&mut self, more: &[char]) -> String {
        let rest = &self.source.text[self.at..];
        let end = rest
            .find(|c: char| !c.is_alphanumeric() && c != '_' && !more.contains(&c))
            .unwrap_or(rest.len());
        self.at += end;
        rest[..end].into()
    }

    fn until(&mut self, close: char) -> Result<&'a str> {
        let unclosed = || {
            self.source.error_at(
                self.at - 1..self.at,
                format!("this {close} is never closed: add another"),
            )
        };
        let (inside, _) = self.source.text[self.at..].split_once(close).ok_or_else(unclosed)?;
        self.at += inside.len() + 1;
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
        let start = self.at;
        let node = if self.eat('`') {
            self.literal(start)?
        } else if self.eat('$') {
            Node::Variable(self.word(&[]))
        } else if self.eat('"') {
            Node::Code(self.until('"')?.into())
        } else if self.eat('(') {
            self.group()?
        } else if self.rest().starts_with(char::is_alphabetic) {
            self.directive()?
        } else {
            return Err(self.unexpected());
        };
        Ok(Item { node, range: start..self.at, is_anchor: self.eat('^') })
    }

    fn literal(&mut self, start: usize) -> Result<Node> {
        let is_keyword = |text: &str| {
            text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
                && text.chars().all(|c| c.is_ascii_alphanumeric() || "_$.".contains(c))
        };
        match self.until('`')? {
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
                Err(self.source.error_at(start..self.at, message))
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
                self.expect(')', "to close `oilist`").map(|()| Node::Clauses(clauses))
            }
            "custom" => {
                self.expect('<', "and a name after `custom`")?;
                let name = self.word(&[]);
                self.expect('>', "after the directive's name")?;
                Ok(Node::Custom(name, self.arguments("custom<...>")?))
            }
            "type" | "functional-type" | "qualified" | "ref" | "struct" => {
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

/// Decides where spaces go, as MLIR does: by the text of the format, not by what gets printed.
#[derive(Clone, Copy)]
pub(crate) struct Spacing {
    wants_space: bool,
    after_punctuation: bool,
}

impl Spacing {
    /// The state just after the name of an op, type or attribute.
    pub(crate) const START: Self = Self { wants_space: true, after_punctuation: false };

    /// How `token` is printed here.
    pub(crate) fn literal(&mut self, token: &str) -> String {
        let tight = if self.after_punctuation { ">)}]," } else { "<>(){}[]," };
        let has_space = self.wants_space && !(token.len() == 1 && tight.contains(token));
        self.wants_space = !matches!(token, "<" | "(" | "{" | "[");
        self.after_punctuation = PUNCTUATION.contains(&token);
        if has_space { format!(" {token}") } else { token.into() }
    }

    /// Notes a whitespace literal, which takes the place of any space that would have come.
    pub(crate) fn whitespace(&mut self) {
        *self = Self { wants_space: false, after_punctuation: true };
    }

    /// Notes a dictionary, which brings its own space.
    pub(crate) fn dictionary(&mut self) {
        self.after_punctuation = false;
    }

    /// Whether a space goes before a field here.
    pub(crate) fn field(&mut self) -> bool {
        let has_space = self.wants_space || !self.after_punctuation;
        *self = Self::START;
        has_space
    }
}
