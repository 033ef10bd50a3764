//! One view of `memset`, `memcpy`, `memmove` and their inline forms.

use std::ops::Range;

use regionir::prelude::*;

use super::offsets::{advance, alignment_at, constant};
use crate::fold::constants::literal;
use crate::intrinsics::{MemsetInlineOp, MemsetOp};

const ARG_ATTRS: &str = "arg_attrs";
const ALIGN: &str = "llvm.align";

/// The position of the destination among the operands.
pub(super) const DESTINATION: usize = 0;
/// The position of the source of a copy, or of the byte of a fill.
pub(super) const SOURCE: usize = 1;
/// The position of the length, unless the op is an inline form.
const LENGTH: usize = 2;

/// Implements a trait for each op that [`Bulk`] stands for.
macro_rules! for_bulk_ops {
    (impl $interface:ident $methods:tt) => {
        impl $interface for crate::intrinsics::MemcpyOp $methods
        impl $interface for crate::intrinsics::MemcpyInlineOp $methods
        impl $interface for crate::intrinsics::MemmoveOp $methods
        impl $interface for crate::intrinsics::MemsetOp $methods
        impl $interface for crate::intrinsics::MemsetInlineOp $methods
    };
}
pub(super) use for_bulk_ops;

/// An op that fills or copies a range of bytes.
#[derive(Clone, Copy)]
pub(super) struct Bulk(pub(super) Op);

impl Bulk {
    /// The byte with which the op fills its destination, unless it copies.
    pub(super) fn fill_byte(self, ir: &Ir) -> Option<Value> {
        let fills = self.0.is::<MemsetOp>(ir) || self.0.is::<MemsetInlineOp>(ir);
        fills.then(|| self.0.operand_at(ir, SOURCE))
    }

    /// The positions of the operands that are addresses.
    pub(super) fn address_positions(self, ir: &Ir) -> &'static [usize] {
        if self.fill_byte(ir).is_some() { &[DESTINATION] } else { &[DESTINATION, SOURCE] }
    }

    pub(super) fn is_volatile(self, ir: &Ir) -> bool {
        self.0.attr(ir, "isVolatile").and_then(|flag| flag.as_bool(ir)) != Some(false)
    }

    /// The number of bytes, if it is a constant other than zero.
    pub(super) fn length(self, ir: &Ir) -> Option<u64> {
        let length = match self.0.operands(ir).get(LENGTH) {
            Some(length) => literal(ir, length)?,
            None => self.0.attr(ir, "len")?.as_int(ir)?,
        };
        length.to().filter(|&length| length > 0)
    }

    /// The alignment of the operand at `position`.
    pub(super) fn alignment(self, ir: &Ir, position: usize) -> u64 {
        let stated = || {
            self.0
                .attr(ir, ARG_ATTRS)?
                .as_array(ir)?
                .get(position)?
                .get(ir, ALIGN)?
                .as_int(ir)?
                .to()
        };
        stated().unwrap_or(1)
    }

    /// Replaces the attributes of the addresses by the alignments that `alignment_of` gives for
    /// their positions.
    pub(super) fn set_alignments(self, ir: &mut Ir, alignment_of: impl Fn(&Ir, usize) -> u64) {
        let mut dicts = [ir.dict_attr(&[]); LENGTH + 1];
        for &position in self.address_positions(ir) {
            let alignment = ir.int_attr(ir.int_type(64), alignment_of(ir, position));
            dicts[position] = ir.dict_attr(&[ir.named_attr(ALIGN, alignment)]);
        }
        let attrs = ir.array_attr(&dicts[..self.0.operands(ir).len()]);
        ir.set_attr(self.0, ARG_ATTRS, attrs);
    }

    /// Creates an op that does the part of this op's work that lies in `bytes`.
    pub(super) fn create_part(self, b: &mut OpBuilder<'_>, bytes: Range<u64>) {
        let loc = self.0.loc(b);
        let length = bytes.end - bytes.start;
        let mut operands = self.0.operands(b).to_vec();
        for &position in self.address_positions(b) {
            operands[position] = advance(b, loc, operands[position], bytes.start);
        }
        if let Some(operand) = operands.get_mut(LENGTH) {
            *operand = constant(b, loc, operand.ty(b), length);
        }

        let part = b.clone_op(self.0);
        b.set_operands(part, &operands);
        if let Some(ty) = part.attr(b, "len").and_then(|length| length.ty(b)) {
            let length = b.int_attr(ty, length);
            b.set_attr(part, "len", length);
        }
        // A tag describes the type of the whole.
        b.remove_attr(part, "tbaa");
        Self(part).set_alignments(b, |ir, position| {
            alignment_at(self.alignment(ir, position), bytes.start)
        });
    }
}
