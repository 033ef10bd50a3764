//! Writing the types and attributes of dialects.

use super::state::Printer;
use crate::builtin::node::Node;
use crate::builtin::opaque::MentionTarget;
use crate::lexical::{scan, scan_brackets};
use crate::stack::with_stack;
use crate::{Attr, Opaque, Parameters, Type};

/// The brackets of a declared body are matched only up to this length. Bodies nest, so matching all
/// of them would take time quadratic in the depth.
const MAX_MATCHED_BYTES: usize = 1024;

impl<'a> Printer<'a> {
    /// Writes a type. A type of `dialect` is written without its `!dialect.`, for
    /// [`Parser::short_type`](crate::Parser::short_type) to read.
    pub fn short_type(&mut self, dialect: &str, ty: Type) -> &mut Self {
        let ctx = self.ctx;
        match self.to_spell(Node::Type(ty)) {
            Some(parameters) if parameters.schema(ctx).dialect == dialect => {
                self.text(parameters.schema(ctx).mnemonic).body(parameters)
            }
            _ => self.ty(ty),
        }
    }

    /// Writes a dialect's attribute as its alias, or else as its body alone, unless that is empty.
    pub(crate) fn stripped_attr(&mut self, attr: Attr) {
        let has_body = self.to_spell(Node::Attr(attr)).is_some_and(|parameters| {
            self.writes_anything(|p| {
                p.body(parameters);
            })
        });
        if !has_body {
            self.attr(attr);
        }
    }

    /// The stored form of `node`, if a dialect declares it and its own text is to be written here.
    fn to_spell(&self, node: Node) -> Option<Parameters<'a>> {
        let is_spelled = !self.is_surveying() && self.definitions.alias(node).is_none();
        node.as_declared(self.ctx).filter(|_| is_spelled)
    }

    /// Writes what follows the mnemonic.
    pub(super) fn body(&mut self, parameters: Parameters<'_>) -> &mut Self {
        let print = parameters.schema(self.ctx).print;
        with_stack(|| print(parameters.values, self));
        self
    }

    /// Writes a type or attribute that a dialect declares, after its `!` or `#`.
    pub(super) fn declared(&mut self, parameters: Parameters<'_>) -> &mut Self {
        let schema = parameters.schema(self.ctx);
        self.dialect_and_body(schema.dialect.as_bytes(), MAX_MATCHED_BYTES, |p| {
            p.text(schema.mnemonic).body(parameters);
        })
    }

    /// Writes a type or attribute that was kept as text, after its `!` or `#`.
    pub(super) fn opaque(&mut self, opaque: Opaque<'_>) -> &mut Self {
        self.dialect_and_body(opaque.dialect.as_bytes(self.ctx), usize::MAX, |p| {
            let mut written = 0;
            for mention in opaque.mentions {
                p.bytes(&opaque.body[written..mention.start]);
                p.mention(&opaque.body[mention.start..mention.end], mention.target);
                written = mention.end;
            }
            p.bytes(&opaque.body[written..]);
        })
    }

    /// Writes the name that `target` has in this output. The opaque text calls it `text`.
    fn mention(&mut self, text: &[u8], target: MentionTarget) -> &mut Self {
        let ctx = self.ctx;
        match target {
            MentionTarget::Alias(Some(value)) => {
                self.ident(self.definitions.mentioned_name(ctx.ident(text), value))
            }
            MentionTarget::Distinct(id) => self.distinct_number(id),
            MentionTarget::Resource(key, blob) => {
                let new_key = self.definitions.resource_key(ctx, key, blob);
                if new_key == key {
                    self.bytes(text)
                } else {
                    self.keyword_or_string(new_key.as_bytes(ctx))
                }
            }
            MentionTarget::Alias(None) | MentionTarget::Symbol(_) => self.bytes(text),
        }
    }

    /// Writes `dialect.body` if that reads back, and otherwise `dialect<body>`.
    fn dialect_and_body(
        &mut self,
        dialect: &[u8],
        max_matched_bytes: usize,
        write_body: impl FnOnce(&mut Self),
    ) -> &mut Self {
        self.bytes(dialect).text(".");
        let body_start = self.out.len();
        write_body(self);
        if !can_follow_dot(&self.out[body_start..], max_matched_bytes) {
            self.out[body_start - 1] = b'<';
            self.text(">");
        }
        self
    }
}

/// Whether `body` is a name, with at most one pair of angle brackets after it. In a body of more
/// than `max_matched_bytes`, the first and the last bracket are taken to be a pair.
fn can_follow_dot(body: &[u8], max_matched_bytes: usize) -> bool {
    if !body.first().is_some_and(u8::is_ascii_alphabetic) {
        return false;
    }
    let name_end =
        scan(body, 0, |byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_'));
    match body.get(name_end) {
        None => true,
        Some(b'<') if body.len() > max_matched_bytes => body.ends_with(b">"),
        Some(b'<') => scan_brackets(body, name_end) == Ok(body.len()),
        Some(_) => false,
    }
}
