//! What modules state about the data layout.

use super::sizes::Alignment;
use crate::context::registry::dialect_prefix;
use crate::schema::layout_entry::{LayoutEntry, LayoutKey};
use crate::storage::index_widths::SPEC_ATTR;
use crate::{Attr, Context, HandleMap, Ir, Op, Result, Traits};

/// The width of `index` where no module states one.
pub(super) const DEFAULT_INDEX_WIDTH: u32 = 64;

/// An integer type has fewer bits than this.
pub(super) const WIDTH_LIMIT: u32 = 1 << 24;

/// The interface of an attribute that a module can have as its `dlti.dl_spec`. Register it with
/// [`Dialect::implement`](crate::Dialect::implement).
#[doc(alias = "DataLayoutSpecInterface")]
pub trait StatesLayout {
    /// The entries, in order.
    fn entries(&self) -> &[LayoutEntry];
}

/// The spec that `op` itself has, if it is a module or a similar op: one that might be a symbol
/// table.
pub(super) fn own_spec(ir: &Ir, op: Op) -> Option<Box<dyn StatesLayout>> {
    if !op.might_have(ir, Traits::SYMBOL_TABLE) {
        return None;
    }
    let mut attrs = op.discardable_attrs(ir).iter();
    attrs.find(|attr| attr.name.as_bytes(ir) == SPEC_ATTR.as_bytes())?.value.interface(ir)
}

/// The name and the entries of each attribute of `op` that a dialect
/// [reads as a layout](crate::Dialect::layout_attr).
pub(super) fn dialect_entries(
    ir: &Ir,
    op: Op,
) -> impl Iterator<Item = (&'static str, Result<Vec<LayoutEntry>>)> {
    let attrs =
        if op.might_have(ir, Traits::SYMBOL_TABLE) { op.discardable_attrs(ir) } else { &[] };
    attrs.iter().filter_map(move |attr| {
        let given = attr.name.as_bytes(ir);
        let (name, read) = ir.dialect(dialect_prefix(given))?.layout_attr?;
        (given == name.as_bytes()).then(|| (name, read(ir, attr.value)))
    })
}

/// The width that `entry` gives to `index`, if it gives one that an integer type can have.
pub(super) fn stated_index_width(ctx: &Context, entry: &LayoutEntry) -> Option<u32> {
    if entry.key != LayoutKey::Type(ctx.index_type()) {
        return None;
    }
    entry.value.as_int(ctx)?.to().filter(|width| (1..WIDTH_LIMIT).contains(width))
}

/// The entries that apply at some op. An entry of an inner module overrides that of an outer one.
/// The `Default` has no entries.
#[derive(Clone, Debug, Default)]
pub struct LayoutSpec {
    values: HandleMap<LayoutKey, Attr>,
    index_width: Option<u32>,
    /// The entries for integer types, by width.
    integers: HandleMap<u32, Attr>,
}

impl LayoutSpec {
    pub(super) fn at(ir: &Ir, op: Op) -> Self {
        let mut spec = Self::default();
        for op in op.self_and_ancestors(ir) {
            for entry in own_spec(ir, op).iter().flat_map(|stated| stated.entries()) {
                spec.index_width = spec.index_width.or_else(|| stated_index_width(ir, entry));
                spec.add_unless_stated(ir, entry);
            }
            for entry in
                dialect_entries(ir, op).flat_map(|(_, entries)| entries.unwrap_or_default())
            {
                spec.add_unless_stated(ir, &entry);
            }
        }
        spec
    }

    fn add_unless_stated(&mut self, ctx: &Context, entry: &LayoutEntry) {
        self.values.entry(entry.key).or_insert(entry.value);
        if let LayoutKey::Type(ty) = entry.key
            && let Some(width) = ty.int_width(ctx)
        {
            self.integers.entry(width).or_insert(entry.value);
        }
    }

    /// The value of the entry for `key`.
    pub fn get(&self, key: LayoutKey) -> Option<Attr> {
        self.values.get(key).copied()
    }

    /// Whether the most significant byte of an integer comes first in memory. The default is
    /// little-endian.
    pub fn is_big_endian(&self, ctx: &Context) -> bool {
        let stated = self.get(LayoutKey::Name(ctx.ident("dlti.endianness")));
        stated.and_then(|value| value.as_str(ctx)) == Some("big")
    }

    /// The width of `index`: the stated one, or else 64.
    pub fn index_width(&self) -> u32 {
        self.index_width.unwrap_or(DEFAULT_INDEX_WIDTH)
    }

    /// The alignments of an integer of `width` bits. They are those of the narrowest entry that is
    /// wide enough, or else of the widest entry. Returns `None` if that entry is malformed.
    ///
    /// An integer of 1, 8, 16, 32 or 64 bits without an entry counts as having one, with its natural
    /// alignment. So does `i128`, if there is no entry of 64 bits or more.
    pub fn integer_alignment(&self, ctx: &Context, width: u32) -> Option<Alignment> {
        let has_wide_entry = self.integers.keys().any(|entry| entry >= 64);
        let defaults = [1, 8, 16, 32, 64].into_iter().chain((!has_wide_entry).then_some(128));
        let widths = defaults.chain(self.integers.keys());
        let wide_enough = widths.clone().filter(|&entry| entry >= width).min();
        let chosen = wide_enough.or_else(|| widths.max())?;
        match self.integers.get(chosen) {
            Some(&value) => read_alignment(ctx, value),
            None => Some(Alignment::natural(chosen.into())),
        }
    }

    /// The alignments of a vector of `bits` bits: those of the entry for a vector of that many
    /// `i1`s, or else the natural ones. Returns `None` if that entry is malformed.
    pub(super) fn vector_alignment(&self, ctx: &Context, bits: u64) -> Option<Alignment> {
        let length = i64::try_from(bits).ok().filter(|&length| length > 0);
        let key = length.map(|length| LayoutKey::Type(ctx.vector_type(&[length], ctx.bool_type())));
        match key.and_then(|key| self.get(key)) {
            Some(value) => read_alignment(ctx, value),
            None => Some(Alignment::natural(bits)),
        }
    }
}

/// Reads `dense<[abi, preferred]>` or `dense<[abi]>`, in bits.
pub(super) fn read_alignment(ctx: &Context, value: Attr) -> Option<Alignment> {
    let elements = value.as_elements(ctx).filter(|elements| matches!(elements.len(), 1 | 2))?;
    let bits: Vec<u64> = elements.ints()?.map(|int| int.to()).collect::<Option<_>>()?;
    Alignment::from_bits(*bits.first()?, *bits.last()?)
}
