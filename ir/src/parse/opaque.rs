//! Reading what starts with `!` or `#`: aliases, and the types and attributes of dialects.

use std::ops::Range;

use super::tokens::{is_bare, scan, scan_string, scan_suffix, starts_keyword};
use super::{Mark, Parser};
use crate::builtin::opaque::{Mention, MentionTarget};
use crate::schema::parametric::ParametricId;
use crate::{Attr, AttrKind, Opaque, Parameters, Result, Type, TypeKind};

/// The end of the brackets that open at `start`, or where and why they do not close.
pub(crate) fn scan_brackets(text: &[u8], start: usize) -> Result<usize, (usize, &'static str)> {
    let mut closers = smallvec::SmallVec::<[u8; 16]>::new();
    let mut at = start;
    let unbalanced = (start, "the brackets of this dialect type or attribute are unbalanced");
    loop {
        match text[at..] {
            [b'"', ..] => at = scan_string(text, at)? - 1,
            [b'-', b'>', ..] => at += 1,
            [b'(', ..] => closers.push(b')'),
            [open @ (b'<' | b'[' | b'{'), ..] => closers.push(open + 2),
            [close @ (b'>' | b']' | b'}' | b')'), ..] => match closers.pop() == Some(close) {
                true if closers.is_empty() => return Ok(at + 1),
                true => {}
                false => return Err(unbalanced),
            },
            [] => return Err(unbalanced),
            _ => {}
        }
        at += 1;
    }
}

/// Where a name stands in opaque text, and what it means.
type Named = (Range<usize>, MentionTarget);

enum Extended {
    Alias(Attr),
    Declared(ParametricId, Vec<Attr>),
    Opaque(crate::Ident, Vec<u8>, Vec<Mention>),
}

impl<'a> Parser<'a> {
    pub(super) fn dialect_type(&mut self) -> Result<Type> {
        let ctx = self.ctx;
        Ok(match self.extended(b'!')? {
            Extended::Alias(value) => value.as_type(ctx).expect("a type alias holds a type"),
            Extended::Declared(schema, values) => {
                ctx.intern_type(TypeKind::Dialect(Parameters { schema, values: &values }))
            }
            Extended::Opaque(dialect, body, mentions) => {
                ctx.intern_type(TypeKind::Opaque(Opaque {
                    dialect,
                    body: &body,
                    mentions: &mentions,
                }))
            }
        })
    }

    pub(super) fn dialect_attr(&mut self) -> Result<Attr> {
        let ctx = self.ctx;
        Ok(match self.extended(b'#')? {
            Extended::Alias(value) => value,
            Extended::Declared(schema, values) => {
                ctx.intern_attr(AttrKind::Dialect(Parameters { schema, values: &values }))
            }
            Extended::Opaque(dialect, body, mentions) => {
                let ty = self.trailing_type()?.filter(|ty| ty.kind(ctx) != TypeKind::None);
                ctx.intern_attr(AttrKind::Opaque {
                    value: Opaque { dialect, body: &body, mentions: &mentions },
                    ty,
                })
            }
        })
    }

    /// Whether the name that ends at `end` is that of an alias, not of a dialect.
    pub(super) fn is_alias(&self, name: &[u8], end: usize) -> bool {
        !name.contains(&b'.') && self.byte_at(end) != b'<'
    }

    /// Whether the `#` or `!` that comes next starts the name of an alias.
    pub(crate) fn is_alias_next(&self) -> bool {
        let end = scan_suffix(self.text, self.pos + 1);
        self.is_alias(&self.text[self.pos..end], end)
    }

    fn extended(&mut self, sigil: u8) -> Result<Extended> {
        let start = self.pos;
        let name = self.sigil_name(sigil, "a type or attribute")?;
        let name_end = start + name.len();
        let error = |p: &Self, problem: &str| {
            p.error_at_offset(start, format_args!("'{}' {problem}", name.escape_ascii()))
        };
        if self.is_alias(name, name_end) {
            let alias =
                *self.aliases.get(name).ok_or_else(|| error(self, "is an undefined alias"))?;
            self.reach(start, alias.depth)?;
            return Ok(Extended::Alias(alias.value));
        }
        let dialect = crate::context::registry::dialect_prefix(&name[1..]);
        let is_pretty = dialect.len() + 1 < name.len();
        let body_start = start + dialect.len() + 2;
        let known = self.ctx.dialect(dialect);
        if known.is_some() {
            let after_name = self.mark();
            if let Some(declared) = self.declared(dialect, sigil == b'!', body_start, is_pretty)? {
                return Ok(declared);
            }
            self.rewind(after_name);
        }
        let is_allowed = |known: &crate::Dialect| match sigil {
            b'!' => known.allows_undeclared_types,
            _ => known.allows_undeclared_attrs,
        };
        match known {
            Some(known) if !is_allowed(known) => {
                return Err(error(self, "is not declared by its dialect"));
            }
            None if !self.options.allow_unregistered_dialects => {
                return Err(error(
                    self,
                    "is of an unregistered dialect: pass --allow-unregistered-dialect to keep it as text",
                ));
            }
            _ if !dialect.first().is_some_and(|&first| starts_keyword(first))
                || dialect.contains(&b'-') =>
            {
                return Err(error(self, "does not start with the name of a dialect"));
            }
            _ => {}
        }
        let end = match self.byte_at(name_end) {
            b'<' => scan_brackets(self.text, name_end)
                .map_err(|(at, problem)| self.error_at_offset(at, problem))?,
            _ => name_end,
        };
        let (body, mentions) = self.opaque_body(body_start..end - usize::from(!is_pretty))?;
        self.advance_to(end);
        Ok(Extended::Opaque(self.ctx.ident(dialect), body, mentions))
    }

    /// Reads a type or attribute from its mnemonic at `start` on, if `dialect` declares it.
    fn declared(
        &mut self,
        dialect: &[u8],
        is_type: bool,
        start: usize,
        is_pretty: bool,
    ) -> Result<Option<Extended>> {
        self.advance_to(start);
        let mnemonic = self.peek_keyword();
        let schemas = &self.ctx.registry().parametrics;
        let is_named = |name: &[u8]| {
            name.strip_prefix(dialect).and_then(|it| it.strip_prefix(b".")) == Some(mnemonic)
        };
        let mnemonic_end = self.pos + mnemonic.len();
        let whole = self.text;
        let Some(position) = schemas.iter().position(|schema| {
            if schema.is_type != is_type || !is_named(schema.name.as_bytes()) {
                return false;
            }
            self.advance_to(mnemonic_end);
            schema.overload.is_none_or(|is_next| is_next(self))
        }) else {
            return Ok(None);
        };
        // Without brackets of its own, what follows a bare name is not its body.
        if is_pretty && self.byte_at(mnemonic_end) != b'<' {
            self.text = &whole[..mnemonic_end];
        }
        self.advance_to(mnemonic_end);
        let values = self.nested(schemas[position].parse);
        self.text = whole;
        self.advance_to(self.prev_end);
        let values = values?;
        if !is_pretty {
            self.expect(">")?;
        }
        Ok(Some(Extended::Declared(ParametricId::at(self.ctx, position as u32), values)))
    }

    /// The text of `range` with its line ends made plain, and what that mentions.
    pub(super) fn opaque_body(&mut self, range: Range<usize>) -> Result<(Vec<u8>, Vec<Mention>)> {
        let mut body = Vec::with_capacity(range.len());
        let mut mentions = Vec::new();
        let mut at = range.start;
        while at < range.end {
            let (end, found) = self.opaque_token(at)?;
            let end = end.min(range.end);
            if let Some((name, target)) = found.filter(|(name, _)| name.end <= end) {
                mentions.push(Mention {
                    start: body.len() + name.start - at,
                    end: body.len() + name.end - at,
                    target,
                });
            }
            while self.text[at] == b'\n' && body.pop_if(|last| *last == b'\r').is_some() {}
            body.extend_from_slice(&self.text[at..end]);
            at = end;
        }
        Ok((body, mentions))
    }

    /// The end of the token of opaque text at `at`, and the name in it that means something outside.
    fn opaque_token(&mut self, at: usize) -> Result<(usize, Option<Named>)> {
        self.rewind(Mark { pos: at, prev_end: at });
        let byte = self.peek();
        let next = self.byte_at(at + 1);
        let found = match byte {
            b'"' => return Ok((scan_string(self.text, at).unwrap_or(at + 1), None)),
            b'#' | b'!' => {
                let end = scan_suffix(self.text, at + 1);
                let name = &self.text[at..end];
                if name.len() == 1 || !self.is_alias(name, end) {
                    return Ok((scan(self.text, at + 1, is_bare), None));
                }
                let alias = self.aliases.get(name).copied();
                self.reach(at, alias.map_or(0, |alias| alias.depth + 1))?;
                Some((at, MentionTarget::Alias(alias.map(|alias| alias.value))))
            }
            b'@' if starts_keyword(next) || next == b'"' => {
                self.symbol_path().map(|it| (at, MentionTarget::Symbol(it)))
            }
            _ if self.eat("distinct") && self.eat("[") && self.peek().is_ascii_digit() => {
                let start = self.pos;
                self.integer()
                    .ok()
                    .map(|number| (start, MentionTarget::Distinct(self.distinct_entry(number).0)))
            }
            _ if self.pos == at
                && self.eat("dense_resource")
                && self.eat("<")
                && (starts_keyword(self.peek()) || self.peek() == b'"') =>
            {
                let start = self.pos;
                let key = self.ctx.ident(self.keyword_or_string()?);
                Some((start, MentionTarget::Resource(key, self.blobs.get(&key).copied())))
            }
            _ => None,
        };
        Ok(match found {
            Some((start, target @ MentionTarget::Alias(_))) => {
                let end = scan_suffix(self.text, at + 1);
                (end, Some((start..end, target)))
            }
            Some((start, target)) => (self.prev_end, Some((start..self.prev_end, target))),
            None => (scan(self.text, at, is_bare).max(at + 1), None),
        })
    }

    /// Like `symbol_ref`, but stops before whatever does not continue one, as opaque text may.
    fn symbol_path(&mut self) -> Option<Attr> {
        let mut path = vec![self.symbol_name().ok()?];
        while let [b':', b':', b'@', next, ..] = self.text[self.prev_end..]
            && (starts_keyword(next) || next == b'"')
        {
            self.advance_to(self.prev_end + 2);
            path.push(self.symbol_name().ok()?);
        }
        Some(self.ctx.intern_attr(AttrKind::SymbolRef(&path)))
    }
}
