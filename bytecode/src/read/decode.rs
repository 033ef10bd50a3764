//! Decoding one entry: as text, as a builtin type or attribute, or by the hook of its dialect.
//!
//! An entry is decoded when another first refers to it, which is a recursion. A chain of debug
//! attributes may be as long as the file, so at a fixed depth all open entries are *postponed*, and
//! are then decoded again from the innermost on.

use regionir::{Attr, AttrKind, Context, LocKind, NestedAttr, TypeKind};

use super::dialects::{self, FileDialect};
use super::entries::{Decoded, Entry, State};
use super::error::Result;
use super::fields::{DialectFields, Fields};
use super::limits::{too_deep, with_stack};

/// How many entries may be open on the call stack. A deeper one is postponed.
const MAX_OPEN_ENTRIES: usize = 256;

/// Whether text gives `decoded` an alias, which counts as one level however deep its value is.
fn has_alias(ctx: &Context, decoded: Decoded) -> bool {
    match decoded {
        Decoded::Attr(attr) => {
            matches!(attr.kind(ctx), AttrKind::Dialect(parameters) if parameters.has_alias(ctx))
        }
        Decoded::Type(ty) => {
            matches!(ty.kind(ctx), TypeKind::Dialect(parameters) if parameters.has_alias(ctx))
        }
        Decoded::Loc(_) => false,
    }
}

/// Whether the text of `decoded` counts as a level of nesting around its parts.
fn is_level(ctx: &Context, decoded: Decoded) -> bool {
    match decoded {
        Decoded::Attr(attr) => matches!(
            attr.kind(ctx),
            AttrKind::Array(_)
                | AttrKind::Dict(_)
                | AttrKind::Distinct { .. }
                | AttrKind::Dialect(_)
        ),
        Decoded::Loc(loc) => match loc.kind(ctx) {
            LocKind::Unknown | LocKind::File(_) => false,
            LocKind::Name { child, .. } => child != ctx.unknown_loc(),
            _ => true,
        },
        Decoded::Type(ty) => !matches!(
            ty.kind(ctx),
            TypeKind::Int { .. } | TypeKind::Index | TypeKind::Float(_) | TypeKind::None
        ),
    }
}

impl Fields<'_, '_> {
    /// Decodes the entry at `position`, and returns it with its depth.
    #[inline(never)]
    pub(super) fn decode_entry(&mut self, position: usize) -> Result<(Decoded, u32)> {
        let result = self.attempt(position);
        if self.open_entries > 0 || self.tables.postponed.is_empty() {
            return result;
        }
        self.decode_postponed()
    }

    /// Decodes the postponed entries from the innermost on, and returns the outermost.
    #[cold]
    fn decode_postponed(&mut self) -> Result<(Decoded, u32)> {
        let mut waiting = Vec::new();
        let result = loop {
            waiting.extend(self.tables.postponed.drain(..).rev());
            let position = *waiting.last().expect("the outermost entry is not yet decoded");
            // A long list starts again for each of its items that is too deep.
            let entry = *self.tables.entries.at(position)?;
            if let Err(error) = self.spend(self.tables.entries.bytes(entry).rest().len()) {
                break Err(error);
            }
            waiting.pop();
            let result = self.attempt(position);
            if self.tables.postponed.is_empty() && (result.is_err() || waiting.is_empty()) {
                break result;
            }
        };
        for position in waiting {
            self.tables.entries.at(position)?.state = State::Unread;
        }
        result
    }

    /// Decodes the entry at `position`, unless it or one that it needs is too deep. Then it is added
    /// to the postponed entries, and the result is an error that nobody sees.
    #[inline]
    fn attempt(&mut self, position: usize) -> Result<(Decoded, u32)> {
        let stored = self.tables.entries.at(position)?;
        stored.state = State::Reading;
        let entry = *stored;
        let bytes = self.tables.entries.bytes(entry);
        if self.open_entries < MAX_OPEN_ENTRIES {
            let open_entries = self.open_entries + 1;
            let mut fields = Fields { open_entries, ..self.at(bytes) };
            let result = with_stack(|| fields.decode(position, entry));
            if self.tables.postponed.is_empty() {
                // After an error, a lazy module may be asked for another function with this entry.
                let stored = self.tables.entries.at(position)?;
                stored.state = State::Unread;
                let (decoded, depth) = result?;
                stored.state = State::Read(decoded);
                stored.depth = depth;
                return Ok((decoded, depth));
            }
        }
        self.tables.postponed.push(position);
        Err(bytes.error("the entry is postponed"))
    }

    #[inline]
    fn decode(&mut self, position: usize, entry: Entry) -> Result<(Decoded, u32)> {
        let ctx = self.ctx;
        let start = self.cursor.offset();
        let is_type = position >= self.tables.entries.attr_count;
        let dialect = self.tables.dialects.dialects[entry.dialect()];
        let dialect_version = dialect.version(ctx, start)?;

        let (decoded, depth) = if entry.is_text() {
            let NestedAttr { attr, depth } = self.text(position)?;
            (self.unwrap(attr, is_type)?, depth)
        } else {
            let decoded = match (dialect.is_builtin, is_type) {
                (true, true) => Decoded::Type(self.builtin_type()?),
                (true, false) => self.builtin_attr(position)?,
                (false, _) => self.by_dialect(dialect, dialect_version, is_type)?,
            };
            self.cursor.finish("an attribute or type")?;
            (decoded, self.deepest as usize + usize::from(is_level(ctx, decoded)))
        };

        // Text does not count the dictionary of an op's attributes as a level.
        let limit = self.tables.options.max_nesting;
        if depth > limit {
            let is_dict = matches!(decoded, Decoded::Attr(attr) if attr.as_dict(ctx).is_some());
            if !is_dict || depth - 1 > limit {
                return Err(too_deep(start, &self.tables.options));
            }
        }
        let depth = if has_alias(ctx, decoded) { 1 } else { depth };
        Ok((decoded, depth.try_into().unwrap_or(u32::MAX)))
    }

    /// The type or location that `attr` holds, or else `attr`.
    fn unwrap(&self, attr: Attr, is_type: bool) -> Result<Decoded> {
        match attr.kind(self.ctx) {
            AttrKind::Type(ty) if is_type => Ok(Decoded::Type(ty)),
            _ if is_type => Err(self.cursor.error("expected a type")),
            AttrKind::Loc(loc) => Ok(Decoded::Loc(loc)),
            _ => Ok(Decoded::Attr(attr)),
        }
    }

    fn by_dialect(&mut self, dialect: FileDialect, version: u64, is_type: bool) -> Result<Decoded> {
        let ctx = self.ctx;
        let Some(encoding) =
            dialects::find(ctx, dialect.name).and_then(|known| known.bytecode_encoding())
        else {
            let noun = if is_type { "a type" } else { "an attribute" };
            return Err(self.cursor.error(format_args!(
                "{noun} has an encoding that only the dialect '{}' can decode: convert the file to \
                 text with a tool that has the dialect",
                dialect.name.display(ctx)
            )));
        };
        if is_type {
            return DialectFields::decode(self, version, |fields| encoding.read_type(fields))
                .map(Decoded::Type);
        }
        let attr = DialectFields::decode(self, version, |fields| encoding.read_attr(fields))?;
        self.unwrap(attr, false)
    }

    /// Parses the entry at `position`, which is stored as text.
    fn text(&mut self, position: usize) -> Result<NestedAttr> {
        let Some((0, text)) = self.cursor.rest().split_last() else {
            return Err(self
                .cursor
                .error("the text of an attribute or type must end with a null byte"));
        };
        let mut aliases = Vec::new();
        let start = self.cursor;
        for note in self.tables.notes.aliases.get(&position).cloned().unwrap_or_default() {
            self.cursor = note;
            self.deepest = 0;
            let name = self.string()?;
            self.spend(name.as_bytes(self.ctx).len())?;
            let attr = self.attr()?;
            aliases.push((name, NestedAttr { attr, depth: self.deepest as usize }));
        }
        self.cursor = start;
        self.define_resources_for(text);

        let tables = &mut *self.tables;
        let identities = tables.notes.identities.get(&position).map_or(&[][..], Vec::as_slice);
        let parsed = tables.fragments.parse(text, &aliases, identities);
        self.check(parsed)
    }

    /// Gives the parser the blobs if `text` may need one. Otherwise they stay uncopied.
    fn define_resources_for(&mut self, text: &[u8]) {
        let tables = &mut *self.tables;
        if tables.has_defined_resources
            || tables.resources.handles.is_empty()
            || memchr::memmem::find(text, b"dense_resource").is_none()
        {
            return;
        }
        tables.has_defined_resources = true;
        for resource in tables.resources.handles.iter_mut().flatten() {
            if let Some(blob) = resource.blob(self.ctx) {
                tables.fragments.define_resource(resource.key, blob);
            }
        }
    }
}
