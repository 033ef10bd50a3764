//! A format string, and errors that point into it.

use std::fmt::Display;
use std::ops::Range;

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::{Error, Expr, LitStr, Result};

use super::item::Item;

/// How many characters an error shows before the mistake, of the mistake, and after it.
const MAX_BEFORE: usize = 40;
const MAX_MARKED: usize = 40;
const MAX_AFTER: usize = 20;

pub(crate) struct Source {
    pub(super) text: String,
    pub(crate) span: Span,
}

impl Source {
    pub(crate) fn new(literal: &LitStr) -> Self {
        Self { text: literal.value(), span: literal.span() }
    }

    /// An error that points at `item`.
    pub(crate) fn fail<T>(&self, item: &Item, message: impl Display) -> Result<T> {
        Err(self.error_at(item.range.clone(), message))
    }

    /// Stable Rust cannot point into a string, so the message quotes the format and marks `range`.
    pub(super) fn error_at(&self, range: Range<usize>, message: impl Display) -> Error {
        let start = self.text[..range.start].chars().count();
        let before = start.min(MAX_BEFORE);
        let marked = self.text[range].chars().count().clamp(1, MAX_MARKED);
        let excerpt = self.text.chars().skip(start - before).take(before + marked + MAX_AFTER);
        let line: String = excerpt.map(|c| if c.is_whitespace() { ' ' } else { c }).collect();
        let marks = " ".repeat(before) + &"^".repeat(marked);
        Error::new(self.span, format!("{message}\n  {}\n  {marks}", line.trim_end()))
    }

    /// The Rust expression `code`, which `item` holds.
    pub(crate) fn expression(&self, item: &Item, code: &str) -> Result<TokenStream> {
        match LitStr::new(code, self.span).parse::<Expr>() {
            Ok(expression) => Ok(expression.into_token_stream()),
            Err(_) => self.fail(item, "what is in quotes is passed on: write a Rust expression"),
        }
    }

    /// The one item of `group` that `^` marks.
    pub(crate) fn anchor<'a>(&self, group: &Item, items: &'a [Item]) -> Result<&'a Item> {
        let mut anchors = items.iter().filter(|item| item.is_anchor);
        let Some(anchor) = anchors.next() else {
            let message = "this optional group needs an anchor: \
                           put `^` after the field that decides whether it is printed";
            return self.fail(group, message);
        };
        if let Some(second) = anchors.next() {
            return self.fail(second, "an optional group has one anchor: remove this `^`");
        }
        Ok(anchor)
    }
}
