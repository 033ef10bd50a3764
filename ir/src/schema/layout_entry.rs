//! The entries of a data layout, which dialects read from attributes.

use crate::{Attr, Ident, Type};

/// What an entry of a spec is about.
#[doc(alias = "DataLayoutEntryKey")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LayoutKey {
    /// A type, as in `i64 = dense<[32, 64]> : vector<2xi64>`.
    Type(Type),
    /// A property of the target, as in `"dlti.endianness" = "little"`.
    Name(Ident),
}

/// One entry of a spec.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LayoutEntry {
    /// What the entry is about.
    pub key: LayoutKey,
    /// What the entry states.
    pub value: Attr,
}
