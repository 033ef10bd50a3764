//! Reading what starts with `!` or `#`: aliases, and the types and attributes of dialects.
//!
//! A dialect's type has two spellings: the *pretty* `!dialect.mnemonic<...>`, and the *verbose*
//! `!dialect<mnemonic<...>>`. In both, its *body* starts at the mnemonic. Attributes are alike.

use super::opaque::OpaqueText;
use super::state::{Mark, NotedBody, ParseBody, Parser};
use crate::context::registry::dialect_prefix;
use crate::lexical::{scan_brackets, scan_suffix, starts_keyword};
use crate::schema::parametric::{ParametricId, ParametricSchema};
use crate::{Attr, AttrKind, Diagnostic, Parameters, Result, Type, TypeKind};

/// The three things that can start with `!` or `#`.
enum Found {
    Alias(Attr),
    Declared(ParametricId, Vec<Attr>),
    Opaque(OpaqueText),
}

/// `!name` or `#name`, as written in the text.
#[derive(Clone, Copy)]
struct Name<'a> {
    start: usize,
    /// With the sigil.
    text: &'a [u8],
}

impl<'a> Name<'a> {
    fn end(self) -> usize {
        self.start + self.text.len()
    }

    fn is_type(self) -> bool {
        self.text[0] == b'!'
    }

    fn dialect(self) -> &'a [u8] {
        dialect_prefix(&self.text[1..])
    }

    fn is_pretty(self) -> bool {
        self.text.contains(&b'.')
    }

    /// The offset after the sigil, the dialect, and the `.` or `<`.
    fn body_start(self) -> usize {
        self.start + 1 + self.dialect().len() + 1
    }
}

impl Parser<'_> {
    pub(super) fn dialect_type(&mut self) -> Result<Type> {
        let ctx = self.ctx;
        Ok(match self.alias_or_dialect_item(b'!')? {
            Found::Alias(value) => value.as_type(ctx).expect("a type alias holds a type"),
            Found::Declared(schema, values) => {
                ctx.intern_type(TypeKind::Dialect(Parameters { schema, values: &values }))
            }
            Found::Opaque(text) => ctx.intern_type(TypeKind::Opaque(text.as_opaque())),
        })
    }

    /// Reads a type, which may be a type of `dialect` without its `!dialect.`, as in `ptr<1>`. The
    /// name of a builtin type has precedence.
    pub fn short_type(&mut self, dialect: &str) -> Result<Type> {
        if self.is_type_next() {
            return self.ty();
        }
        let start = self.mark();
        let Some(position) = self.declaration_here(dialect.as_bytes(), true) else {
            self.rewind(start);
            return self.ty();
        };
        let ctx = self.ctx;
        let values = self.dialect_body(ctx.registry().parametrics[position].parse)?;
        let schema = ParametricId::at(ctx, position as u32);
        Ok(ctx.intern_type(TypeKind::Dialect(Parameters { schema, values: &values })))
    }

    pub(super) fn dialect_attr(&mut self) -> Result<Attr> {
        let ctx = self.ctx;
        Ok(match self.alias_or_dialect_item(b'#')? {
            Found::Alias(value) => value,
            Found::Declared(schema, values) => {
                let parameters = Parameters { schema, values: &values };
                if self.is_next(":") && parameters.dialect(ctx).has_unregistered_fallback {
                    self.trailing_type_unless_none()?;
                }
                ctx.intern_attr(AttrKind::Dialect(parameters))
            }
            Found::Opaque(text) => {
                let ty = self.trailing_type_unless_none()?;
                ctx.intern_attr(AttrKind::Opaque { value: text.as_opaque(), ty })
            }
        })
    }

    /// Whether `name`, which ends at `end`, has the syntax of an alias: no dot in it, and no `<`
    /// after it. The alias might be undefined.
    pub(super) fn looks_like_alias(&self, name: &[u8], end: usize) -> bool {
        !name.contains(&b'.') && self.byte_at(end) != b'<'
    }

    /// Whether the `#` or `!` that comes next starts the name of an alias.
    pub(crate) fn is_alias_next(&self) -> bool {
        let end = scan_suffix(self.text, self.pos + 1);
        self.looks_like_alias(&self.text[self.pos..end], end)
    }

    fn alias_or_dialect_item(&mut self, sigil: u8) -> Result<Found> {
        let start = self.pos;
        let name = Name { start, text: self.sigil_name(sigil, "a type or attribute")? };
        if self.looks_like_alias(name.text, name.end()) {
            let Some(&alias) = self.aliases.get(name.text) else {
                return Err(self.name_error(name, "is an undefined alias"));
            };
            self.check_depth(start, alias.depth)?;
            return Ok(Found::Alias(alias.value));
        }

        if let Some(position) = self.find_declaration(name) {
            let schema = ParametricId::at(self.ctx, position as u32);
            match self.declared_body(name, position) {
                Ok(values) => return Ok(Found::Declared(schema, values)),
                Err(error) if !self.may_fall_back(name) => return Err(error),
                Err(_) => {}
            }
        } else if !self.may_fall_back(name) {
            self.check_may_be_opaque(name)?;
        }
        self.undeclared_body(name).map(Found::Opaque)
    }

    /// Whether `name` may be read as if its dialect were unregistered.
    fn may_fall_back(&self, name: Name<'_>) -> bool {
        let dialect = self.ctx.dialect(name.dialect());
        self.options.allow_unregistered_dialects
            && dialect.is_some_and(|dialect| dialect.has_unregistered_fallback)
    }

    #[cold]
    fn name_error(&self, name: Name<'_>, problem: &str) -> Diagnostic {
        self.error_at_offset(name.start, format_args!("'{}' {problem}", name.text.escape_ascii()))
    }

    /// Looks up the declaration of the type or attribute that starts with `name`. If there is one,
    /// returns its position in the registry and leaves the parser just after the mnemonic.
    fn find_declaration(&mut self, name: Name<'_>) -> Option<usize> {
        self.ctx.dialect(name.dialect())?;
        self.advance_to(name.body_start());
        self.declaration_here(name.dialect(), name.is_type())
    }

    /// Like [`find_declaration`](Self::find_declaration), where the mnemonic comes next.
    fn declaration_here(&mut self, dialect: &[u8], is_type: bool) -> Option<usize> {
        let mnemonic = self.peek_keyword();
        let mnemonic_end = self.pos + mnemonic.len();
        let has_that_name = |schema: &ParametricSchema| {
            schema.mnemonic.as_bytes() == mnemonic && schema.dialect.as_bytes() == dialect
        };

        for (position, schema) in self.ctx.registry().parametrics.iter().enumerate() {
            if schema.is_type != is_type || !has_that_name(schema) {
                continue;
            }
            // Declarations that share a name are told apart by what follows it.
            self.advance_to(mnemonic_end);
            if schema.overload.is_none_or(|is_next| is_next(self)) {
                self.advance_to(mnemonic_end);
                return Some(position);
            }
        }
        None
    }

    /// Reads what follows the mnemonic of the declaration at `position`, and returns its fields.
    fn declared_body(&mut self, name: Name<'_>, position: usize) -> Result<Vec<Attr>> {
        let parse = self.ctx.registry().parametrics[position].parse;
        let mnemonic_end = self.prev_end;
        if !name.is_pretty() {
            let values = self.dialect_body(parse)?;
            self.expect(">")?;
            return Ok(values);
        }
        if self.byte_at(mnemonic_end) == b'<' {
            return self.dialect_body(parse);
        }

        // The body is empty, and what comes next belongs to something else. So the dialect's parser
        // runs at the end of the text, where it finds no token.
        self.rewind(Mark::at(self.text.len()));
        let values = self.dialect_body(parse).map_err(|error| self.locate(error, mnemonic_end));
        self.advance_to(mnemonic_end);
        values
    }

    /// Runs a dialect's parser of a type or attribute.
    pub(super) fn dialect_body(&mut self, parse: ParseBody) -> Result<Vec<Attr>> {
        let start = self.mark();
        let earlier_uses = self.note_uses;
        self.open_dialect_bodies += 1;
        let values = self.nested(parse);
        self.open_dialect_bodies -= 1;

        if self.open_dialect_bodies == 0
            && self.note_uses > earlier_uses
            && let Some(bodies) = &mut self.noted_bodies
        {
            bodies.push(NotedBody { start, parse });
            self.note_uses = earlier_uses;
        }
        values
    }

    /// Checks that the type or attribute `name`, which no dialect declares, may be kept as text.
    fn check_may_be_opaque(&self, name: Name<'_>) -> Result<()> {
        let prefix = name.dialect();
        if let Some(dialect) = self.ctx.dialect(prefix) {
            let is_allowed = if name.is_type() {
                dialect.allows_undeclared_types
            } else {
                dialect.allows_undeclared_attrs
            };
            if !is_allowed {
                return Err(self.name_error(name, "is not declared by its dialect"));
            }
        } else if !self.options.allow_unregistered_dialects {
            let hint = self.options.unregistered_dialect_hint;
            let problem = format!("is of an unregistered dialect: {hint} to keep it as text");
            return Err(self.name_error(name, &problem));
        }

        let starts_well = prefix.first().is_some_and(|&first| starts_keyword(first));
        if !starts_well || prefix.contains(&b'-') {
            return Err(self.name_error(name, "does not start with the name of a dialect"));
        }
        Ok(())
    }

    /// Reads the body of `name` as opaque text.
    fn undeclared_body(&mut self, name: Name<'_>) -> Result<OpaqueText> {
        let mut end = name.end();
        if self.byte_at(end) == b'<' {
            end = scan_brackets(self.text, end).map_err(|problem| self.malformed(problem))?;
        }
        let body_end = if name.is_pretty() { end } else { end - ">".len() };
        let text = self.opaque_text(name.dialect(), name.body_start()..body_end)?;
        self.advance_to(end);
        Ok(text)
    }
}
