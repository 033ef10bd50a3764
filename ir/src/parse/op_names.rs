//! Reading the name of an op.

use smallvec::SmallVec;

use super::state::OpParser;
use crate::context::registry::dialect_prefix;
use crate::lexical::unescape;
use crate::{Diagnostic, OpName, Result};

impl OpParser<'_> {
    /// Reads a name in quotes, which may be undeclared.
    pub(super) fn generic_name(&mut self) -> Result<OpName> {
        let start = self.pos;
        let text = unescape(self.raw_string()?);
        if text.is_empty() || text.contains(&0) {
            let problem = "an op's name may be neither empty nor hold a null character";
            return Err(self.error_at_offset(start, problem));
        }
        if !self.options.allow_unregistered_dialects
            && self.ctx.dialect(dialect_prefix(&text)).is_none()
        {
            let name = self.ctx.ident(text).display(self.ctx);
            let hint = self.options.unregistered_dialect_hint;
            let problem =
                format!("'{name}' is of an unregistered dialect: {hint} if that is intended");
            return Err(self.error_at_offset(start, problem));
        }
        let name = self.ctx.op_name(text);
        if !self.options.allow_unregistered_dialects && name.dialect(self.ctx).is_none() {
            // Its dialect is registered, and has a fallback for the ops that it does not declare.
            let name = name.as_str(self.ctx);
            let problem = format!("'{name}' is not an op of its dialect");
            return Err(self.error_at_offset(start, problem).suggesting_ops(self.ctx, name));
        }
        Ok(name)
    }

    /// Reads a bare name, which must be declared. It may leave out the default dialect.
    #[inline]
    pub(super) fn custom_name(&mut self) -> Result<OpName> {
        let start = self.pos;
        let word = self.peek_keyword();
        if word.is_empty() {
            return Err(self.expected("an op"));
        }
        let has_dialect = word.contains(&b'.');
        let declared =
            if has_dialect { self.ctx.declared_name(word) } else { self.in_default_dialect(word) };
        let Some(name) = declared else { return Err(self.unknown_custom_op(word)) };
        self.advance_to(start + word.len());
        Ok(name)
    }

    /// The op that the default dialect declares as `word`.
    fn in_default_dialect(&self, word: &[u8]) -> Option<OpName> {
        let mut name = SmallVec::<[u8; 64]>::from_slice(self.default_dialect?.as_bytes());
        name.push(b'.');
        name.extend_from_slice(word);
        self.ctx.declared_name(&name)
    }

    #[cold]
    fn unknown_custom_op(&self, word: &[u8]) -> Diagnostic {
        let name = str::from_utf8(word).expect("a keyword is ASCII");
        let cause = match name.split_once('.') {
            Some((dialect, _)) if self.ctx.dialect(dialect).is_none() => {
                format!("the context has no dialect '{dialect}', and ")
            }
            _ => String::new(),
        };
        let problem = format!(
            "custom op '{name}' is unknown: {cause}an undeclared op must be in generic form"
        );
        self.error(problem).suggesting_ops(self.ctx, name)
    }
}
