//! Reading the resources: the blobs of `dense_resource` attributes, and the data of other tools.

use regionir::{Attr, AttrKind, Blob, Context, FileResource, Ident};

use super::cursor::Cursor;
use super::dialects::FileDialect;
use super::error::Result;
use super::sections::Sections;
use super::strings::Strings;
use crate::format::{DIALECT_RESOURCES, EXTERNAL_RESOURCES, resource_kind, section};

/// A resource of the builtin dialect.
pub(super) struct DenseResource<'a> {
    pub(super) key: Ident,
    /// It is absent if the file leaves out the data.
    stored: Option<StoredBlob<'a>>,
    /// The blob, once it has been copied into the context.
    blob: Option<Blob>,
}

impl DenseResource<'_> {
    pub(super) fn blob(&mut self, ctx: &Context) -> Option<Blob> {
        let StoredBlob { alignment, data } = self.stored?;
        Some(*self.blob.get_or_insert_with(|| Blob { alignment, data: ctx.ident(data) }))
    }
}

#[derive(Clone, Copy)]
struct StoredBlob<'a> {
    alignment: u32,
    data: &'a [u8],
}

impl<'a> StoredBlob<'a> {
    fn read(cursor: &mut Cursor<'a>) -> Result<Self> {
        let alignment = cursor.small_number()?;
        let len = cursor.number()?;
        cursor.align(alignment)?;
        Ok(Self { alignment, data: cursor.split(len)?.rest() })
    }

    /// The string by which text gives this blob: its alignment and its data, in hexadecimal.
    fn to_attr(self, ctx: &Context) -> Attr {
        const DIGITS: &[u8] = b"0123456789ABCDEF";
        let mut text = b"0x".to_vec();
        for &byte in self.alignment.to_le_bytes().iter().chain(self.data) {
            text.extend([DIGITS[usize::from(byte >> 4)], DIGITS[usize::from(byte & 0xF)]]);
        }
        ctx.string_attr(text)
    }
}

#[derive(Default)]
pub(super) struct Resources<'a> {
    /// What an attribute's handle can index: each resource of a dialect, or `None` if that dialect
    /// is not the builtin one.
    pub(super) handles: Vec<Option<DenseResource<'a>>>,
    /// The resources that the top op keeps.
    pub(super) kept: Vec<FileResource>,
}

struct ResourceReader<'r, 'a> {
    ctx: &'r Context,
    strings: &'r mut Strings<'a>,
    sizes: Cursor<'a>,
    data: Cursor<'a>,
    resources: Resources<'a>,
}

impl<'a> Resources<'a> {
    pub(super) fn read(
        ctx: &Context,
        sections: &Sections<'a>,
        strings: &mut Strings<'a>,
        dialects: &[FileDialect],
    ) -> Result<Self> {
        let ids = [section::RESOURCE_SIZES, section::RESOURCES];
        if ids.iter().all(|&id| sections.optional(id).is_none()) {
            return Ok(Self::default());
        }
        let sizes = sections.required(section::RESOURCE_SIZES)?;
        let data = sections.required(section::RESOURCES)?;
        let mut reader = ResourceReader { ctx, strings, sizes, data, resources: Self::default() };

        for _ in 0..reader.sizes.count()? {
            let group = reader.strings.ident(ctx, &mut reader.sizes)?;
            reader.group(EXTERNAL_RESOURCES, group, false)?;
        }
        while !reader.sizes.is_at_end() {
            let dialect = dialects[reader.sizes.index(dialects.len(), "dialect")?];
            reader.group(DIALECT_RESOURCES, dialect.name, dialect.is_builtin)?;
        }
        Ok(reader.resources)
    }
}

impl<'a> ResourceReader<'_, 'a> {
    fn group(&mut self, section: &str, group: Ident, is_builtin: bool) -> Result<()> {
        let ctx = self.ctx;
        for _ in 0..self.sizes.count()? {
            let key = self.strings.ident(ctx, &mut self.sizes)?;
            let size = self.sizes.number()?;
            let kind = self.sizes.byte()?;
            let mut value = self.data.split(size)?;
            let has_value = size > 0;

            let mut handle = None;
            if is_builtin {
                if has_value && kind != resource_kind::BLOB {
                    return Err(value.error("a resource of the builtin dialect must be a blob"));
                }
                let stored = has_value.then(|| StoredBlob::read(&mut value)).transpose()?;
                handle = Some(DenseResource { key, stored, blob: None });
            } else if has_value {
                let value = self.value(kind, &mut value)?;
                self.resources.kept.push(FileResource::new(ctx.ident(section), group, key, value));
            }
            value.finish("a resource")?;
            if section == DIALECT_RESOURCES {
                self.resources.handles.push(handle);
            }
        }
        Ok(())
    }

    fn value(&mut self, kind: u8, cursor: &mut Cursor<'a>) -> Result<Attr> {
        let ctx = self.ctx;
        match kind {
            resource_kind::BLOB => Ok(StoredBlob::read(cursor)?.to_attr(ctx)),
            resource_kind::BOOL => Ok(ctx.bool_attr(cursor.byte()? != 0)),
            resource_kind::STRING => {
                let value = self.strings.ident(ctx, cursor)?;
                Ok(ctx.attr(AttrKind::String { value, ty: None }))
            }
            _ => Err(cursor.error(format_args!("a resource has the unknown kind {kind}"))),
        }
    }
}
