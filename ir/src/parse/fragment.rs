//! Reading types and attributes one by one, for a format that stores each apart from the others.

use std::fmt;

use super::state::{Alias, Distinct, Expansion, ParseOptions, Parser};
use crate::{Attr, AttrKind, Blob, Context, Diagnostic, DistinctId, HandleMap, Ident, Result};

/// An attribute, and how deep its text nests. The depth counts against
/// [`ParseOptions::max_nesting`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NestedAttr {
    /// The attribute. A type is given as a type attribute.
    pub attr: Attr,
    /// The number of levels: 0 for `1`, and 2 for `[[1]]`.
    pub depth: usize,
}

/// Reads the [`Fragment`](crate::Fragment)s of one file.
///
/// Each `distinct[number]` is new in each fragment, unless the caller gives it an *identity*: a
/// number that stands for the same attribute throughout the file.
///
/// ```
/// # use regionir::{Context, Dialects, FragmentParser, ParseOptions};
/// let ctx = Context::new(Dialects::new());
/// let mut parser = FragmentParser::new(&ctx, &ParseOptions::default());
/// let first = parser.parse(b"distinct[0]<>", &[], &[(0, 42)])?;
/// assert_eq!(parser.parse(b"distinct[1]<>", &[], &[(1, 42)])?, first);
/// assert_ne!(parser.parse(b"distinct[0]<>", &[], &[])?, first);
/// # Ok::<(), regionir::Diagnostic>(())
/// ```
pub struct FragmentParser {
    ctx: Context,
    options: ParseOptions,
    blobs: HandleMap<Ident, Blob>,
    identities: HandleMap<u64, Distinct>,
    expansion: Expansion,
}

impl FragmentParser {
    /// A parser for the fragments of one file.
    pub fn new(ctx: &Context, options: &ParseOptions) -> Self {
        Self {
            ctx: ctx.clone(),
            options: options.clone(),
            blobs: HandleMap::new(),
            identities: HandleMap::new(),
            expansion: Expansion::default(),
        }
    }

    /// Makes `dense_resource<key>` stand for `blob` from now on.
    pub fn define_resource(&mut self, key: Ident, blob: Blob) {
        self.blobs.insert(key, blob);
    }

    /// Reads a type or an attribute. `aliases` has the names that `text` may use, with their sigils.
    /// `identities` has pairs of a number in `distinct[number]` and its identity.
    pub fn parse(
        &mut self,
        text: &[u8],
        aliases: &[(Ident, NestedAttr)],
        identities: &[(u64, u64)],
    ) -> Result<NestedAttr> {
        let ctx = &self.ctx;
        let mut p = Parser::new(ctx, text, &self.options);
        for &(name, NestedAttr { attr, depth }) in aliases {
            let name = name.as_bytes(ctx);
            if name.starts_with(b"!") && attr.as_type(ctx).is_none() {
                let name = name.escape_ascii();
                return Err(Diagnostic::new(format_args!("the alias '{name}' is not a type")));
            }
            p.aliases.insert(name, Alias { value: attr, depth });
        }
        for &(number, identity) in identities {
            let known = self.identities.entry(identity).or_insert_with(|| new_distinct(ctx));
            p.distinct.insert(number, Distinct { id: known.id, value: known.value });
        }

        p.blobs = std::mem::take(&mut self.blobs);
        p.expansion = self.expansion;
        let parsed = p.measure_depth(Parser::enclosed_attr);
        self.blobs = std::mem::take(&mut p.blobs);
        self.expansion = p.expansion;
        let (attr, depth) = parsed?;
        if !p.is_at_end() {
            return Err(p.error("expected no more text"));
        }

        let values: Vec<_> =
            identities.iter().map(|&(number, _)| p.distinct[number].value).collect();
        drop(p);
        for (&(_, identity), value) in identities.iter().zip(values) {
            if let Some(value) = value {
                self.distinct_attr(identity, value)?;
            }
        }
        Ok(NestedAttr { attr, depth })
    }

    /// The distinct attribute of this `identity`, for one that is not stored as text.
    ///
    /// # Errors
    ///
    /// If the identity has another value already.
    pub fn distinct_attr(&mut self, identity: u64, value: Attr) -> Result<Attr> {
        let known = self.identities.entry(identity).or_insert_with(|| new_distinct(&self.ctx));
        if *known.value.get_or_insert(value) != value {
            return Err(Diagnostic::new("a distinct attribute has two different values"));
        }
        Ok(self.ctx.intern_attr(AttrKind::Distinct { id: known.id, value }))
    }
}

fn new_distinct(ctx: &Context) -> Distinct {
    Distinct { id: DistinctId(ctx.next_distinct_id()), value: None }
}

impl fmt::Debug for FragmentParser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FragmentParser").finish_non_exhaustive()
    }
}
