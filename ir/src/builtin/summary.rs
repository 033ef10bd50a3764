//! Facts about a type, attribute or location that are worked out once, when it is interned.

use super::node::Node;
use super::opaque::Opaque;
use crate::{AffineExpr, AffineKind, AttrKind, Context, FileSpan, Ident, LocKind, TypeKind};

/// The contents of something interned, with their summary.
pub(crate) struct Summarized<K> {
    pub(crate) kind: K,
    pub(crate) summary: Summary,
}

/// Facts about a node and its descendants, computed when it is interned.
#[derive(Clone, Copy, Default)]
pub(crate) struct Summary {
    /// Roughly the length of the node's text with no alias used, saturating.
    pub(crate) weight: u32,
    /// Like `weight`, where each descendant that `has_alias` is written as its alias.
    pub(crate) weight_with_aliases: u32,
    /// Whether the node is a location, or its dialect gives it an alias.
    pub(crate) has_alias: bool,
    /// Whether the text needs definitions elsewhere in the file: aliases, distinct numbers or
    /// resources.
    pub(crate) needs_definitions: bool,
    /// Whether the node is, or holds, a symbol reference.
    pub(crate) has_symbol_refs: bool,
    /// Whether the node is an affine expression that names a dimension.
    pub(crate) has_affine_dims: bool,
}

/// MLIR prints longer tuples through an alias.
pub(crate) const MAX_INLINE_TUPLE: usize = 16;

/// The printer counts the uses of a node that weighs more than this, and may share it through an
/// alias.
pub(crate) const HEAVY: u32 = 1024;

/// The weight of a node's keyword and punctuation.
const BASE_WEIGHT: usize = 4;

/// The weight of the name of an alias.
const ALIAS_WEIGHT: u32 = 8;

impl Summary {
    /// Whether the printer must look at the node before it writes anything.
    pub(crate) fn needs_survey(self) -> bool {
        self.needs_definitions || self.weight > HEAVY
    }

    /// The summary of a node without children, whose own text has about `weight` bytes.
    fn leaf(weight: usize) -> Self {
        let weight = u32::try_from(weight + BASE_WEIGHT).unwrap_or(u32::MAX);
        Self { weight, weight_with_aliases: weight, ..Self::default() }
    }

    /// The weight of one use of the node, in text that has MLIR's aliases.
    pub(crate) fn weight_of_use(self) -> u32 {
        if self.has_alias { ALIAS_WEIGHT } else { self.weight_with_aliases }
    }

    /// Takes in the summary of a child.
    fn add(&mut self, other: Self) {
        self.weight = self.weight.saturating_add(other.weight);
        self.weight_with_aliases = self.weight_with_aliases.saturating_add(other.weight_of_use());
        self.needs_definitions |= other.needs_definitions;
        self.has_symbol_refs |= other.has_symbol_refs;
        self.has_affine_dims |= other.has_affine_dims;
    }

    fn of_opaque(opaque: Opaque<'_>) -> Self {
        Self { needs_definitions: !opaque.mentions.is_empty(), ..Self::leaf(opaque.body.len()) }
    }

    pub(crate) fn of_type(ctx: &Context, kind: TypeKind<'_>) -> Self {
        let mut summary = match kind {
            TypeKind::Opaque(opaque) => Self::of_opaque(opaque),
            TypeKind::Vector { shape, .. }
            | TypeKind::Tensor { shape: Some(shape), .. }
            | TypeKind::MemRef { shape: Some(shape), .. } => Self::leaf(2 * shape.len()),
            _ => Self::leaf(0),
        };
        summary.has_alias =
            matches!(kind, TypeKind::Dialect(parameters) if parameters.schema(ctx).alias.is_some());
        summary.needs_definitions |= summary.has_alias
            || matches!(kind, TypeKind::Tuple(members) if members.len() > MAX_INLINE_TUPLE);
        kind.for_each_child(&mut |child| summary.add(child.summary(ctx)));
        ctx.note_summary(summary)
    }

    pub(crate) fn of_attr(ctx: &Context, kind: AttrKind<'_>) -> Self {
        use AttrKind::*;
        let length = |text: &Ident| text.as_bytes(ctx).len();
        let expr_weight = |expr: AffineExpr| expr.summary(ctx).weight as usize;
        let mut summary = match kind {
            Opaque { value, .. } => Self::of_opaque(value),
            _ => Self::leaf(match kind {
                Int(int) => int.value().magnitude_bits() as usize / 4,
                String { value, .. } | DenseResource { key: value, .. } => length(&value),
                Dict(entries) => entries.iter().map(|entry| length(&entry.name)).sum(),
                SymbolRef(texts) | DenseStrings { values: texts, .. } => {
                    texts.iter().map(length).sum()
                }
                DenseArray(values) | Dense { values, .. } => 2 * values.as_bytes().len(),
                AffineMap(map) => map.results.iter().copied().map(expr_weight).sum(),
                IntegerSet(set) => {
                    set.constraints.iter().map(|constraint| expr_weight(constraint.expr)).sum()
                }
                Strided { strides, .. } => 2 * strides.len(),
                _ => 0,
            }),
        };
        summary.has_alias =
            matches!(kind, Dialect(parameters) if parameters.schema(ctx).alias.is_some());
        summary.needs_definitions |= summary.has_alias
            || matches!(
                kind,
                AffineMap(_) | IntegerSet(_) | Distinct { .. } | DenseResource { .. }
            );
        summary.has_symbol_refs = matches!(kind, SymbolRef(_));
        kind.for_each_child(&mut |child| summary.add(child.summary(ctx)));
        ctx.note_summary(summary)
    }

    pub(crate) fn of_loc(ctx: &Context, kind: LocKind<'_>) -> Self {
        let mut summary = Self::leaf(match kind {
            LocKind::File(FileSpan { file: name, .. }) | LocKind::Name { name, .. } => {
                name.as_bytes(ctx).len()
            }
            _ => 0,
        });
        summary.has_alias = true;
        summary.needs_definitions = true;
        kind.for_each_child(&mut |child| summary.add(child.summary(ctx)));
        summary
    }

    pub(crate) fn of_affine(ctx: &Context, kind: AffineKind) -> Self {
        let mut summary =
            Self { has_affine_dims: matches!(kind, AffineKind::Dim(_)), ..Self::leaf(0) };
        if let AffineKind::Binary(_, lhs, rhs) = kind {
            summary.add(lhs.summary(ctx));
            summary.add(rhs.summary(ctx));
        }
        summary
    }
}

impl AffineExpr {
    pub(crate) fn summary(self, ctx: &Context) -> Summary {
        ctx.tables(|_, tables| tables.affine_exprs.get(self.position(ctx)).summary)
    }
}

impl Node {
    pub(crate) fn summary(self, ctx: &Context) -> Summary {
        match self {
            Self::Type(ty) => ctx.tables(|_, tables| tables.types.get(ty.position(ctx)).summary),
            Self::Attr(attr) => {
                ctx.tables(|_, tables| tables.attrs.get(attr.position(ctx)).summary)
            }
            Self::Loc(loc) if loc.is_packed() => Summary::of_loc(ctx, loc.kind(ctx)),
            Self::Loc(loc) => ctx.tables(|_, tables| tables.locs.get(loc.position(ctx)).summary),
        }
    }

    pub(crate) fn needs_survey(self, ctx: &Context) -> bool {
        self.summary(ctx).needs_survey()
    }
}
