//! Writing the dictionaries of an op in custom form.

use smallvec::SmallVec;

use super::state::OpPrinter;
use crate::collections::sort::sort_by_key;
use crate::schema::op_schema::{OPERAND_SEGMENTS, RESULT_SEGMENTS};
use crate::{Ir, NamedAttr, Op};

/// The properties that `op` has unless it is given others.
pub(super) fn default_properties(ir: &Ir, op: Op) -> &[NamedAttr] {
    let defaults = op.op_name(ir).info(ir).properties.defaults;
    defaults.and_then(|dict| dict.as_dict(ir)).unwrap_or_default()
}

/// Whether the properties of `op` are exactly its defaults.
#[inline]
pub(super) fn has_only_defaults(ir: &Ir, op: Op) -> bool {
    op.properties(ir) == op.op_name(ir).info(ir).properties.defaults
}

/// The properties of `op` that differ from their defaults.
pub(super) fn changed_properties(ir: &Ir, op: Op) -> impl Iterator<Item = NamedAttr> {
    let defaults = default_properties(ir, op);
    op.property_entries(ir).iter().copied().filter(move |entry| !defaults.contains(entry))
}

/// # Attribute dictionaries
impl OpPrinter<'_> {
    /// Writes a space and `{name = value, ...}`, unless that would be empty. It has the attributes
    /// of `op`, except for the `elided` ones, segment sizes, and properties that have their
    /// default.
    #[doc(alias = "printOptionalAttrDict")]
    pub fn attr_dict(&mut self, op: impl Into<Op>, elided: &[&str]) -> &mut Self {
        self.attrs_except(" ", op.into(), elided)
    }

    /// Like [`attr_dict`](Self::attr_dict), with the keyword `attributes` before it.
    #[doc(alias = "printOptionalAttrDictWithKeyword")]
    pub fn attr_dict_with_keyword(&mut self, op: impl Into<Op>, elided: &[&str]) -> &mut Self {
        self.attrs_except(" attributes ", op.into(), elided)
    }

    fn attrs_except(&mut self, prefix: &str, op: Op, elided: &[&str]) -> &mut Self {
        let ir = self.ir;
        let is_among = |names: &[&str], attr: &NamedAttr| {
            names.iter().any(|name| name.as_bytes() == attr.name.as_bytes(ir))
        };
        let properties = changed_properties(ir, op)
            .filter(|property| !is_among(&[OPERAND_SEGMENTS, RESULT_SEGMENTS], property));
        let all = properties.chain(op.discardable_attrs(ir).iter().copied());
        self.sorted_dict(prefix, all.filter(|attr| !is_among(elided, attr)))
    }

    /// Writes `prefix` and a dictionary, unless there are no entries.
    pub(super) fn sorted_dict(
        &mut self,
        prefix: &str,
        entries: impl Iterator<Item = NamedAttr>,
    ) -> &mut Self {
        let mut entries = entries.peekable();
        if entries.peek().is_none() {
            return self;
        }
        let mut entries: SmallVec<[NamedAttr; 8]> = entries.collect();
        sort_by_key(&mut entries, |entry| entry.name.as_bytes(self.ir));
        self.text(prefix).dict(entries)
    }
}
