//! Writing the resources: the blobs of `dense_resource` attributes, and the data of other tools.

use regionir::{Attr, Blob, Diagnostic, FileResource, HandleMap, Ident, Result};

use super::output::Output;
use super::tables::Tables;
use crate::format::{BUILTIN, EXTERNAL_RESOURCES, resource_kind};

/// An alignment is paid for in padding, so a short text could otherwise ask for gigabytes.
const MAX_ALIGNMENT: u32 = 1 << 21;

/// The two sections of resources.
pub(super) struct Resources {
    pub(super) sizes: Vec<u8>,
    pub(super) data: Vec<u8>,
    /// The alignment that `data` needs within the file.
    pub(super) alignment: u32,
}

/// The alignment and the data of `text`, if it is a blob exactly as a reader would spell it.
fn parse_blob(text: &[u8]) -> Option<(u32, Vec<u8>)> {
    let digit = |byte: u8| b"0123456789ABCDEF".iter().position(|&known| known == byte);
    let (pairs, []) = text.strip_prefix(b"0x")?.as_chunks() else { return None };
    let to_byte = |&[high, low]: &[u8; 2]| Some((digit(high)? << 4 | digit(low)?) as u8);
    let mut bytes = pairs.iter().map(to_byte).collect::<Option<Vec<u8>>>()?;
    let alignment = u32::from_le_bytes(*bytes.first_chunk()?);
    bytes.drain(..size_of::<u32>());
    (alignment.is_power_of_two() && alignment <= MAX_ALIGNMENT).then_some((alignment, bytes))
}

impl Resources {
    /// The blobs that `tables` has met, and the resources that the top op has `kept`. Returns
    /// `None` if there are none.
    pub(super) fn write(
        tables: &mut Tables<'_>,
        kept: impl Iterator<Item = FileResource>,
    ) -> Result<Option<Self>> {
        let ctx = tables.ctx;
        let mut external_groups = HandleMap::<Ident, Vec<FileResource>>::new();
        let mut dialect_groups = HandleMap::<Ident, Vec<FileResource>>::new();
        for resource in kept {
            let is_external = resource.section.as_bytes(ctx) == EXTERNAL_RESOURCES.as_bytes();
            let groups = if is_external { &mut external_groups } else { &mut dialect_groups };
            groups.entry(resource.group).or_default().push(resource);
        }
        // A blob that only text mentions has no handle yet.
        let blobs: HandleMap<Ident, Blob> = tables.fragments.blobs().collect();
        for key in blobs.keys() {
            tables.resource_handles.number(key);
        }
        let keys: Vec<Ident> = tables.resource_handles.items().collect();
        if keys.is_empty() && external_groups.is_empty() && dialect_groups.is_empty() {
            return Ok(None);
        }

        let mut resources = Self { sizes: Vec::new(), data: Vec::new(), alignment: 1 };
        resources.sizes.count(external_groups.len());
        for (name, group) in external_groups.iter() {
            resources.sizes.number(tables.strings.number(name).into());
            resources.kept_group(tables, group)?;
        }
        // Handles count the resources of all dialects, so the builtin ones come first.
        if !keys.is_empty() {
            resources.builtin_group(tables, &keys, &blobs)?;
        }
        for (name, group) in dialect_groups.iter() {
            resources.sizes.number(tables.dialects.number(name).into());
            resources.kept_group(tables, group)?;
        }
        Ok(Some(resources))
    }

    fn builtin_group(
        &mut self,
        tables: &mut Tables<'_>,
        keys: &[Ident],
        blobs: &HandleMap<Ident, Blob>,
    ) -> Result<()> {
        let ctx = tables.ctx;
        self.sizes.number(tables.dialect(BUILTIN).into());
        self.sizes.count(keys.len());
        for &key in keys {
            let start = self.data.len();
            if let Some(&Blob { alignment, data }) = blobs.get(key) {
                if alignment > MAX_ALIGNMENT {
                    return Err(Diagnostic::new(format_args!(
                        "the resource '{}' cannot be written: its alignment is above {MAX_ALIGNMENT} bytes",
                        key.display(ctx)
                    )));
                }
                self.blob(alignment, data.as_bytes(ctx));
            }
            self.describe(tables, key, start, resource_kind::BLOB);
        }
        Ok(())
    }

    fn kept_group(&mut self, tables: &mut Tables<'_>, group: &[FileResource]) -> Result<()> {
        self.sizes.count(group.len());
        for resource in group {
            let start = self.data.len();
            let Some(kind) = self.value(tables, resource.value) else {
                let key = resource.key.display(tables.ctx);
                let problem = format!("the resource '{key}' must be a string or a boolean");
                return Err(Diagnostic::new(problem));
            };
            self.describe(tables, resource.key, start, kind);
        }
        Ok(())
    }

    /// Writes `value`, and returns its kind, if a resource can have it.
    fn value(&mut self, tables: &mut Tables<'_>, value: Attr) -> Option<u8> {
        let ctx = tables.ctx;
        if let Some(flag) = value.as_bool(ctx) {
            self.data.push(flag.into());
            return Some(resource_kind::BOOL);
        }
        let string = value.as_ident(ctx)?;
        if let Some((alignment, bytes)) = parse_blob(string.as_bytes(ctx)) {
            self.blob(alignment, &bytes);
            return Some(resource_kind::BLOB);
        }
        self.data.number(tables.strings.number(string).into());
        Some(resource_kind::STRING)
    }

    fn blob(&mut self, alignment: u32, bytes: &[u8]) {
        self.alignment = self.alignment.max(alignment);
        self.data.number(alignment.into());
        self.data.count(bytes.len());
        self.data.align(alignment);
        self.data.extend_from_slice(bytes);
    }

    /// Lists the resource whose value is the data from `start` on.
    fn describe(&mut self, tables: &mut Tables<'_>, key: Ident, start: usize, kind: u8) {
        self.sizes.number(tables.strings.number(key).into());
        self.sizes.count(self.data.len() - start);
        self.sizes.push(kind);
    }
}
