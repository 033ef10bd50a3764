//! Writing the types and attributes of dialects, after their `!` or `#`.

use super::state::Printer;
use crate::builtin::opaque::MentionTarget;
use crate::lexical::{scan, scan_brackets};
use crate::{Opaque, Parameters};

impl Printer<'_> {
    /// Writes a type or attribute that a dialect declares.
    pub(super) fn declared(&mut self, parameters: Parameters<'_>) -> &mut Self {
        let schema = parameters.schema(self.ctx);
        let (dialect, mnemonic) = schema.name.split_once('.').expect("a name has its dialect");
        self.dialect_and_body(dialect.as_bytes(), |p| {
            p.text(mnemonic);
            (schema.print)(parameters.values, p);
        })
    }

    /// Writes a type or attribute that was kept as text.
    pub(super) fn opaque(&mut self, opaque: Opaque<'_>) -> &mut Self {
        self.dialect_and_body(opaque.dialect.as_bytes(self.ctx), |p| {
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
        write_body: impl FnOnce(&mut Self),
    ) -> &mut Self {
        self.bytes(dialect).text(".");
        let body_start = self.out.len();
        write_body(self);
        if !can_follow_dot(&self.out[body_start..]) {
            self.out[body_start - 1] = b'<';
            self.text(">");
        }
        self
    }
}

/// Whether `body` is a name, with at most one pair of angle brackets after it.
fn can_follow_dot(body: &[u8]) -> bool {
    if !body.first().is_some_and(u8::is_ascii_alphabetic) {
        return false;
    }
    let name_end =
        scan(body, 0, |byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_'));
    match body.get(name_end) {
        None => true,
        Some(b'<') => scan_brackets(body, name_end) == Ok(body.len()),
        Some(_) => false,
    }
}
