//! Types and attributes of unknown dialects.

use crate::context::{Herd, keep};
use crate::{Attr, Blob, Context, DistinctId, Ident, Type, TypeKind};

/// A type or attribute that no registered dialect declares. Parsing makes one.
///
/// Its text may mention aliases, distinct attributes, resources and symbols. The parser records the
/// target of each mention, so that the printer can emit its definition and a symbol counts as used.
///
/// Dense or sparse elements whose type is of an unknown dialect are kept like this too. Their
/// dialect is `builtin`, and their body is the whole of `dense<...>`.
#[doc(alias = "OpaqueType", alias = "OpaqueAttr")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Opaque<'a> {
    pub(crate) dialect: Ident,
    pub(crate) body: &'a [u8],
    /// The names in `body` that are defined elsewhere, in the order of the text.
    pub(crate) mentions: &'a [Mention],
}

/// A name in opaque text that is defined elsewhere. It spans `start..end` of the body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Mention {
    pub(crate) start: usize,
    pub(crate) end: usize,
    pub(crate) target: MentionTarget,
}

/// What a [`Mention`] stood for when it was parsed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum MentionTarget {
    /// `#name`, or `!name` with its type as an attribute. `None` if nothing defined the name.
    Alias(Option<Attr>),
    /// The number in `distinct[N]`.
    Distinct(DistinctId),
    /// The key in `dense_resource<key>`.
    Resource(Ident, Option<Blob>),
    /// `@name`, as a symbol reference.
    Symbol(Attr),
}

impl<'a> Opaque<'a> {
    /// The dialect's name: `t` in `!t.box<i32>`.
    pub fn dialect(self) -> Ident {
        self.dialect
    }

    /// The rest of the text: `box<i32>` in `!t.box<i32>` and in `!t<box<i32>>`.
    pub fn body(self) -> &'a [u8] {
        self.body
    }

    pub(crate) fn keep(self, herd: &Herd) -> Opaque<'_> {
        let body = keep(herd, self.body);
        let mentions = keep(herd, self.mentions);
        Opaque { dialect: self.dialect, body, mentions }
    }
}

impl Type {
    /// Whether this type is of a dialect that the context lacks, and so might be a shaped type.
    pub(crate) fn is_of_unknown_dialect(self, ctx: &Context) -> bool {
        let TypeKind::Opaque(opaque) = self.kind(ctx) else { return false };
        ctx.dialect(opaque.dialect.as_bytes(ctx)).is_none()
    }
}
