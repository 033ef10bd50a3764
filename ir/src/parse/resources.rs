//! Reading the `{-# ... #-}` sections of a file.

use super::Parser;
use super::elements::decode_hex;
use super::tokens::scan_string;
use crate::{Attr, Blob, Ir, Op, Result};

pub(crate) const DIALECT_SECTION: &str = "dialect_resources";
pub(crate) const EXTERNAL_SECTION: &str = "external_resources";

/// The sections of one file.
#[derive(Default)]
pub(super) struct Sections {
    /// Where each starts and ends.
    spans: Vec<(usize, usize)>,
    /// All but the builtin blobs, each as an array of section, group, key and value.
    pub(super) kept: Vec<Attr>,
}

impl Op {
    /// What the file that this op was the top of held for other dialects and tools, in its
    /// `{-# ... #-}` section. Each entry is the section's, group's and key's names and a value, as
    /// string or boolean attributes. They are printed with the op.
    #[track_caller]
    pub(crate) fn resources(self, ir: &Ir) -> impl Iterator<Item = [Attr; 4]> + Clone {
        let entries = ir.extras_of(&ir.ops[self]).resources.and_then(|it| it.as_array(ir));
        entries.into_iter().flatten().filter_map(|entry| entry.as_array(ir)?.try_into().ok())
    }
}

impl Parser<'_> {
    /// Reads every section ahead of the ops, so that an attribute can hold its blob from the start.
    pub(super) fn read_sections(&mut self) -> Result<Sections> {
        let mut sections = Sections::default();
        let start = self.mark();
        let text = self.text;
        let mut at = if memchr::memmem::find(text, b"{-#").is_some() { 0 } else { text.len() };
        while let Some(found) = memchr::memchr3(b'"', b'/', b'{', &text[at..]) {
            at += found;
            at = match text[at..] {
                [b'"', ..] => match scan_string(text, at) {
                    Ok(end) => end,
                    // The main pass reports this, or something before it.
                    Err(_) => break,
                },
                [b'/', b'/', ..] => {
                    memchr::memchr(b'\n', &text[at..]).map_or(text.len(), |end| at + end)
                }
                [b'{', b'-', b'#', ..] => {
                    self.pos = at;
                    self.section(&mut sections)?;
                    self.prev_end
                }
                _ => at + 1,
            };
        }
        self.rewind(start);
        Ok(sections)
    }

    /// Goes past the section that comes next, reading it if that has not been done.
    pub(super) fn skip_section(&mut self, sections: &mut Sections) -> Result<()> {
        match sections.spans.binary_search_by_key(&self.pos, |span| span.0) {
            Ok(index) => self.advance_to(sections.spans[index].1),
            Err(_) => self.section(sections)?,
        }
        Ok(())
    }

    fn section(&mut self, sections: &mut Sections) -> Result<()> {
        let start = self.pos;
        self.list("{-#", "#-}", |p| {
            let start = p.pos;
            let section = p.keyword()?;
            if section != DIALECT_SECTION && section != EXTERNAL_SECTION {
                return Err(p.error_at_offset(
                    start,
                    format_args!("unknown key '{section}' in file metadata"),
                ));
            }
            p.expect(":")?;
            p.list("{", "}", |p| {
                let start = p.pos;
                let group = p.keyword()?;
                let is_strict = p.ctx.dialect(group).is_some_and(|dialect| dialect.has_strict_text);
                if section == DIALECT_SECTION && group != "builtin" && is_strict && p.options.verify
                {
                    let problem = format_args!("the dialect '{group}' has no resources");
                    return Err(p.error_at_offset(start, problem));
                }
                p.expect(":")?;
                p.list("{", "}", |p| p.resource(section, group, &mut sections.kept))
            })
        })?;
        sections.spans.push((start, self.prev_end));
        Ok(())
    }

    fn resource(&mut self, section: &str, group: &str, kept: &mut Vec<Attr>) -> Result<()> {
        let ctx = self.ctx;
        let key = self.keyword_or_string()?;
        self.expect(":")?;
        let start = self.pos;
        if (section, group) != (DIALECT_SECTION, "builtin") {
            let value = match self.peek() {
                b'"' => ctx.string_attr(self.string_bytes()?),
                _ if self.eat("true") => ctx.bool_attr(true),
                _ if self.eat("false") => ctx.bool_attr(false),
                _ => return Err(self.expected("a string, true or false")),
            };
            kept.push(ctx.array_attr(&[
                ctx.string_attr(section),
                ctx.string_attr(group),
                ctx.string_attr(key),
                value,
            ]));
            return Ok(());
        }
        let blob = decode_hex(self.raw_string()?).and_then(|bytes| {
            let (&alignment, data) = bytes.split_first_chunk()?;
            Some(Blob { alignment: u32::from_le_bytes(alignment), data: ctx.ident(data) })
        });
        let problem =
            "expected a hexadecimal blob whose first four bytes are its alignment, a power of two";
        let blob = blob
            .filter(|it| it.alignment.is_power_of_two())
            .ok_or_else(|| self.error_at_offset(start, problem))?;
        self.blobs.insert(ctx.ident(key), blob);
        Ok(())
    }
}
