//! Checks that the parser can tell where a `list` ends, and whether an optional part is there.
//!
//! The parser decides by the next token alone. So each choice compares the *starts* of its
//! alternatives: what the text of each may begin with.

use quote::ToTokens;
use syn::{Result, Type};

use super::model::Parameter;
use crate::format::{Item, Node, Source};
use crate::rust_types::type_name;

const CLOSING_BRACKETS: &[&str] = &[">", ")", "]", "}"];

/// What some text may begin with.
#[derive(Clone, PartialEq)]
enum Start {
    Token(String),
    Number,
    /// A value of the Rust type of this name.
    Value(String),
    AnyAttribute,
    /// The end of the format, or text that only the dialect's own code knows.
    Unknown,
}

impl Start {
    fn of_type(ty: &Type) -> Self {
        match type_name(ty).unwrap_or_default().as_str() {
            "Attr" | "TypedAttr" => Self::AnyAttribute,
            "Vec" => Self::Token("[".into()),
            "Dict" => Self::Token("{".into()),
            "Ident" | "String" => Self::Token("\"".into()),
            "SymbolName" | "SymbolRef" | "FlatSymbolRef" => Self::Token("@".into()),
            "i8" | "i16" | "i32" | "i64" | "u8" | "u16" | "u32" | "u64" | "usize" | "f32"
            | "f64" => Self::Number,
            _ => Self::Value(ty.to_token_stream().to_string()),
        }
    }

    /// Whether a parser that looks for `self` may also accept the text of `other`.
    fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unknown, _) | (_, Self::Unknown) => false,
            (Self::AnyAttribute, Self::Token(token)) | (Self::Token(token), Self::AnyAttribute) => {
                ["[", "{", "(", "-", "\"", "@"].contains(&token.as_str())
            }
            (Self::AnyAttribute, _) | (_, Self::AnyAttribute) => true,
            (Self::Number, Self::Token(token)) | (Self::Token(token), Self::Number) => token == "-",
            (Self::Value(ty), Self::Token(token)) | (Self::Token(token), Self::Value(ty)) => {
                ty == "Type" && token == "("
            }
            _ => self == other,
        }
    }

    fn is_closing_bracket(&self) -> bool {
        matches!(self, Self::Token(token) if CLOSING_BRACKETS.contains(&token.as_str()))
    }
}

/// Checks a format whose `items` name only `parameters`.
pub(super) fn check(source: &Source, parameters: &[Parameter<'_>], items: &[Item]) -> Result<()> {
    Checker { source, parameters }.sequence(items, vec![Start::Unknown]).map(drop)
}

struct Checker<'a> {
    source: &'a Source,
    parameters: &'a [Parameter<'a>],
}

impl Checker<'_> {
    /// Checks `items`, and returns their starts. `next` has the starts of what follows them.
    fn sequence(&self, items: &[Item], mut next: Vec<Start>) -> Result<Vec<Start>> {
        let visible: Vec<_> = items.iter().filter(|item| !item.is_whitespace()).collect();
        for (index, item) in visible.iter().enumerate().rev() {
            next = match &item.node {
                Node::Literal(token) => vec![Start::Token(token.clone())],
                Node::Group { then, otherwise } => self.group(item, then, otherwise, next)?,
                Node::Directive(name, members) if name == "struct" => {
                    self.members(item, members, next)?
                }
                Node::Directive(name, _) if name == "list" => {
                    self.list(item, visible[..index].last().copied(), &next)?;
                    vec![Start::Unknown]
                }
                Node::Directive(name, _) if name == "qualified" => vec![Start::AnyAttribute],
                _ => vec![
                    self.named(item)
                        .next()
                        .map_or(Start::Unknown, |first| Start::of_type(first.ty)),
                ],
            };
        }
        Ok(next)
    }

    fn list(&self, list: &Item, previous: Option<&Item>, next: &[Start]) -> Result<()> {
        if !previous.is_some_and(|item| matches!(item.node, Node::Literal(_))) {
            let message = "the parser cannot tell where this list starts: put a literal before it";
            return self.source.fail(list, message);
        }
        if !next.iter().all(Start::is_closing_bracket) {
            let message = "the parser cannot tell where this list ends: \
                           put `>`, `)`, `]` or `}` after it";
            return self.source.fail(list, message);
        }
        Ok(())
    }

    fn group(
        &self,
        group: &Item,
        then: &[Item],
        otherwise: &[Item],
        next: Vec<Start>,
    ) -> Result<Vec<Start>> {
        let present = self.sequence(then, next.clone())?;
        let absent = self.sequence(otherwise, next)?;
        if present.iter().any(|start| absent.iter().any(|other| start.matches(other))) {
            let message = "the parser cannot tell this group from what follows it: \
                           start it with a keyword of its own, or use `struct`";
            return self.source.fail(group, message);
        }
        Ok([present, absent].concat())
    }

    fn members(&self, item: &Item, members: &[Item], next: Vec<Start>) -> Result<Vec<Start>> {
        let members: Vec<_> = members.iter().flat_map(|member| self.named(member)).collect();
        let mut starts: Vec<_> =
            members.iter().map(|member| Start::Token(member.key.clone())).collect();
        if next.iter().any(|start| *start == Start::Token(",".into()) || starts.contains(start)) {
            let message = "the parser would take what follows this `struct` for another member: \
                           move the `struct` to the end";
            return self.source.fail(item, message);
        }
        if members.iter().all(|member| member.may_be_absent()) {
            starts.extend(next);
        }
        Ok(starts)
    }

    /// The parameters of `$name` or `params`.
    fn named(&self, item: &Item) -> impl Iterator<Item = &Parameter<'_>> {
        self.parameters.iter().filter(move |parameter| match &item.node {
            Node::Variable(name) => parameter.name() == *name,
            _ => item.is_directive("params"),
        })
    }
}
