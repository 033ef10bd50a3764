//! The resources that a file's `{-# ... #-}` block holds for other dialects and tools.
//!
//! The block has *sections*, a section has *groups*, and a group maps keys to values. The blobs of
//! the builtin dialect belong to the attributes that name them. Every other entry is kept with the
//! file's top op, and is printed with that op.

use crate::{Attr, Context, Edit, Ident, Ir, Op};

pub(crate) const DIALECT_SECTION: &str = "dialect_resources";
pub(crate) const EXTERNAL_SECTION: &str = "external_resources";

/// The group of [`DIALECT_SECTION`] that holds the blobs of `dense_resource` attributes.
pub(crate) const BLOB_GROUP: &str = "builtin";

/// An entry of a file's `{-# ... #-}` block, other than the blob of a `dense_resource`. It is kept
/// with the file's top op.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct FileResource {
    /// `dialect_resources` or `external_resources`.
    pub section: Ident,
    /// The dialect or tool that the entry is for.
    pub group: Ident,
    /// The name of the entry within its group.
    pub key: Ident,
    /// A string or a boolean.
    pub value: Attr,
}

impl FileResource {
    /// The entry `key` of `group` in `section`.
    pub fn new(section: Ident, group: Ident, key: Ident, value: Attr) -> Self {
        Self { section, group, key, value }
    }

    /// An entry of `external_resources`, for the tool `group`.
    ///
    /// # Panics
    ///
    /// If `value` is neither a string nor a boolean.
    #[track_caller]
    pub fn external(ctx: &Context, group: &str, key: &str, value: Attr) -> Self {
        let is_valid = value.as_ident(ctx).is_some() || value.as_bool(ctx).is_some();
        assert!(is_valid, "the value of a resource must be a string or a boolean");
        Self {
            section: ctx.ident(EXTERNAL_SECTION),
            group: ctx.ident(group),
            key: ctx.ident(key),
            value,
        }
    }

    /// The entry as an op stores it: an array of its four fields.
    pub(crate) fn to_attr(self, ctx: &Context) -> Attr {
        let string = |name: Ident| ctx.string_attr(name.as_bytes(ctx));
        ctx.array_attr(&[string(self.section), string(self.group), string(self.key), self.value])
    }

    fn from_attr(ctx: &Context, attr: Attr) -> Option<Self> {
        let &[section, group, key, value] = attr.as_array(ctx)? else { return None };
        Some(Self {
            section: section.as_ident(ctx)?,
            group: group.as_ident(ctx)?,
            key: key.as_ident(ctx)?,
            value,
        })
    }
}

impl Op {
    /// The entries that were kept from the file whose top op this was.
    #[track_caller]
    pub fn file_resources(self, ir: &Ir) -> impl Iterator<Item = FileResource> {
        let stored = ir.extras_of(&ir.ops[self]).resources;
        let entries = stored.and_then(|array| array.as_array(ir)).unwrap_or_default();
        entries.iter().filter_map(|&entry| FileResource::from_attr(ir, entry))
    }
}

impl Ir {
    /// Appends `resources` to the [resources](Op::file_resources) of `op`.
    #[track_caller]
    pub fn add_resources(&mut self, op: impl Into<Op>, resources: &[FileResource]) {
        let op = op.into();
        self.ops.check(op);
        if resources.is_empty() {
            return;
        }
        let all = op.file_resources(self).chain(resources.iter().copied());
        let entries: Vec<Attr> = all.map(|resource| resource.to_attr(self)).collect();
        self.set_resources(op, &entries);
        self.record.note(Edit::OpChanged(op));
    }

    /// Removes the [resources](Op::file_resources) of `op` that `keeps` refuses.
    #[track_caller]
    pub fn retain_resources(
        &mut self,
        op: impl Into<Op>,
        mut keeps: impl FnMut(&Ir, &FileResource) -> bool,
    ) {
        let op = op.into();
        let kept = op.file_resources(self).filter(|resource| keeps(self, resource));
        let entries: Vec<Attr> = kept.map(|resource| resource.to_attr(self)).collect();
        if entries.len() < op.file_resources(self).count() {
            self.set_resources(op, &entries);
            self.record.note(Edit::OpChanged(op));
        }
    }
}
