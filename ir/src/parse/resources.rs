//! Reading the *metadata* of a file: its `{-# ... #-}` blocks, which hold resources.

use std::ops::Range;

use super::state::Parser;
use crate::lexical::{decode_hex, scan_line, scan_string};
use crate::resources::{BLOB_GROUP, DIALECT_SECTION, EXTERNAL_SECTION, FileResource};
use crate::{Attr, Blob, Result};

/// The metadata that has been read.
#[derive(Default)]
pub(super) struct Metadata {
    /// The span of each `{-# ... #-}`, in the order of the text.
    spans: Vec<Range<usize>>,
    /// Each [`FileResource`], as an attribute. The blobs go to the parser instead.
    pub(super) resources: Vec<Attr>,
}

impl Parser<'_> {
    /// Reads all metadata ahead of the ops, so that an attribute can hold its blob from the start.
    pub(super) fn read_metadata_ahead(&mut self) -> Result<Metadata> {
        let text = self.text;
        let mut metadata = Metadata::default();
        if memchr::memmem::find(text, b"{-#").is_none() {
            return Ok(metadata);
        }

        // Skip strings and comments, in which `{-#` has no meaning.
        let start = self.mark();
        let mut at = 0;
        while let Some(skipped) = memchr::memchr3(b'"', b'/', b'{', &text[at..]) {
            at += skipped;
            at = match text[at..] {
                [b'"', ..] => match scan_string(text, at) {
                    Ok(end) => end,
                    // The main pass reports this error, or an earlier one.
                    Err(_) => break,
                },
                [b'/', b'/', ..] => scan_line(text, at),
                [b'{', b'-', b'#', ..] => {
                    self.pos = at;
                    self.metadata(&mut metadata)?;
                    self.prev_end
                }
                _ => at + 1,
            };
        }
        self.rewind(start);
        Ok(metadata)
    }

    /// Goes past the `{-# ... #-}` that comes next, and reads it if that has not been done.
    pub(super) fn skip_metadata(&mut self, metadata: &mut Metadata) -> Result<()> {
        match metadata.spans.binary_search_by_key(&self.pos, |span| span.start) {
            Ok(index) => self.advance_to(metadata.spans[index].end),
            Err(_) => self.metadata(metadata)?,
        }
        Ok(())
    }

    fn metadata(&mut self, metadata: &mut Metadata) -> Result<()> {
        let start = self.pos;
        self.list("{-#", "#-}", |p| p.section(&mut metadata.resources))?;
        metadata.spans.push(start..self.prev_end);
        Ok(())
    }

    /// Reads `section: { groups }`.
    fn section(&mut self, resources: &mut Vec<Attr>) -> Result<()> {
        let start = self.pos;
        let section = self.keyword()?;
        if section != DIALECT_SECTION && section != EXTERNAL_SECTION {
            let problem = format!("unknown key '{section}' in file metadata");
            return Err(self.error_at_offset(start, problem));
        }
        self.expect(":")?;
        self.list("{", "}", |p| p.group(section, resources))?;
        Ok(())
    }

    /// Reads `group: { key: value, ... }`.
    fn group(&mut self, section: &str, resources: &mut Vec<Attr>) -> Result<()> {
        let ctx = self.ctx;
        let start = self.pos;
        let group = self.keyword()?;
        let holds_blobs = section == DIALECT_SECTION && group == BLOB_GROUP;
        let is_of_strict_dialect = section == DIALECT_SECTION
            && ctx.dialect(group).is_some_and(|dialect| dialect.has_strict_text);
        if is_of_strict_dialect && !holds_blobs && self.options.verify {
            let problem = format!("the dialect '{group}' has no resources");
            return Err(self.error_at_offset(start, problem));
        }

        self.expect(":")?;
        let section = ctx.ident(section);
        let group = ctx.ident(group);
        self.list("{", "}", |p| {
            let key = ctx.ident(p.keyword_or_string()?);
            p.expect(":")?;
            if holds_blobs {
                let blob = p.blob()?;
                p.blobs.insert(key, blob);
            } else {
                let value = p.resource_value()?;
                resources.push(FileResource { section, group, key, value }.to_attr(ctx));
            }
            Ok(())
        })?;
        Ok(())
    }

    fn resource_value(&mut self) -> Result<Attr> {
        let ctx = self.ctx;
        if self.peek() == b'"' {
            return Ok(ctx.string_attr(self.string_bytes()?));
        }
        match self.eat_bool() {
            Some(value) => Ok(ctx.bool_attr(value)),
            None => Err(self.expected("a string, true or false")),
        }
    }

    fn blob(&mut self) -> Result<Blob> {
        let start = self.pos;
        if let Some(bytes) = decode_hex(self.raw_string()?)
            && let Some((&alignment, data)) = bytes.split_first_chunk()
        {
            let alignment = u32::from_le_bytes(alignment);
            if alignment.is_power_of_two() {
                return Ok(Blob { alignment, data: self.ctx.ident(data) });
            }
        }
        let problem =
            "expected a hexadecimal blob whose first four bytes are its alignment, a power of two";
        Err(self.error_at_offset(start, problem))
    }
}
