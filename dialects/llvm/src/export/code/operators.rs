//! Instructions that compute a value from their operands.

use regionir::prelude::*;

use crate::attrs::IntegerOverflowFlags;
use crate::attrs::{DereferenceableAttr, FastmathFlags, FastmathFlagsAttr, IntegerOverflowFlag};
use crate::export::operator_rules::{cast_opcode, check_gep, check_shuffle, gep_flags};
use crate::export::problem::{Outcome, require};
use crate::export::text::{Piece, comma, put, when};
use crate::export::types::{have_one_shape, is_scalable_vector};
use crate::export::writer::Writer;
use crate::ops::constraints::{is_vector, scalar};
use crate::ops::*;
use crate::types::{ArrayType, StructType, TokenType, is_compatible_float};

impl Writer<'_> {
    /// Writes each flag that the properties of `op` set, after a space.
    fn flags_of(&mut self, op: Op) {
        let ir = self.ir;
        let properties = op.properties(ir).and_then(|dict| dict.as_dict(ir)).unwrap_or_default();
        for &NamedAttr { name, value } in properties {
            match name.as_bytes(ir) {
                b"overflowFlags" => {
                    let flags = IntegerOverflowFlags::from_attr(ir, value).unwrap_or_default();
                    put!(self.out, when(flags.contains(IntegerOverflowFlag::Nuw), " nuw"));
                    put!(self.out, when(flags.contains(IntegerOverflowFlag::Nsw), " nsw"));
                }
                b"fastmathFlags" => {
                    put!(self.out, value.downcast::<FastmathFlagsAttr>(ir).map(|attr| attr.value));
                }
                b"isExact" => put!(self.out, " exact"),
                b"isDisjoint" => put!(self.out, " disjoint"),
                b"nonNeg" => put!(self.out, " nneg"),
                _ => {}
            }
        }
    }

    /// Writes the fast-math flags of a call or a select. LLVM allows them only if it gives floats.
    pub(super) fn float_flags(&mut self, op: Op) {
        let ir = self.ir;
        let Some(mut ty) = op.result_types(ir).next() else { return };
        if let Some(StructType { name: None, body, .. }) = ty.downcast(ir) {
            ty = body
                .first()
                .copied()
                .filter(|first| body.iter().all(|ty| ty == first))
                .unwrap_or(ty);
        } else {
            while let Some(element) = ArrayType::element_type_of(ir, ty) {
                ty = element;
            }
        }
        if is_compatible_float(ir, scalar(ir, ty)) {
            self.flags_of(op);
        }
    }

    /// Writes a space and each of the `values` with its type.
    pub(super) fn typed_list(&mut self, values: Values<'_>) {
        for (index, value) in values.enumerate() {
            put!(self.out, when(index > 0, ","), " ", self.names.typed(value));
        }
    }

    /// Writes a space and two operands of one type.
    fn pair(&mut self, op: Op) {
        put!(self.out, " ", self.names.typed(op.operand_at(self.ir, 0)), ", ");
        put!(self.out, self.names.bare(op.operand_at(self.ir, 1)));
    }

    pub(super) fn plain(&mut self, op: Op, opcode: &str) {
        put!(self.out, opcode);
        self.flags_of(op);
        self.typed_list(op.operands(self.ir));
    }

    pub(super) fn binary(&mut self, op: Op, opcode: &str) {
        put!(self.out, opcode);
        self.flags_of(op);
        self.pair(op);
    }

    pub(super) fn compare(&mut self, op: Op) {
        let ir = self.ir;
        if let Some(compare) = op.cast::<ICmpOp>(ir) {
            put!(self.out, "icmp ", compare.predicate(ir).keyword());
        } else {
            put!(self.out, "fcmp");
            self.flags_of(op);
            let predicate = FCmpOp::from_op_unchecked(op).predicate(ir);
            put!(self.out, " ", predicate.keyword().trim_start_matches('_'));
        }
        self.pair(op);
    }

    pub(super) fn cast(&mut self, op: Op, own_opcode: &str) -> Outcome {
        let ir = self.ir;
        let opcode = cast_opcode(ir, op, own_opcode)?;
        put!(self.out, opcode);
        if opcode == own_opcode {
            self.flags_of(op);
        }
        self.typed_list(op.operands(ir));
        put!(self.out, " to ", self.names.type_of(op.result_at(ir, 0)));
        put!(self.out, op.cast::<IntToPtrOp>(ir).and_then(|cast| cast.dereferenceable(ir)));
        Ok(())
    }

    pub(super) fn select(&mut self, select: SelectOp) -> Outcome {
        let ir = self.ir;
        let condition = select.condition(ir).ty(ir);
        let ty = select.res(ir).ty(ir);
        let fits = !is_vector(ir, condition) || have_one_shape(ir, condition, ty);
        require!(fits, "it needs one condition, or one for each element");
        require!(!ty.is::<TokenType>(ir), "it cannot choose a token");
        put!(self.out, "select");
        self.float_flags(*select);
        self.typed_list(select.operands(ir));
        Ok(())
    }

    /// Writes an `llvm.extractvalue` or an `llvm.insertvalue`.
    pub(super) fn member(&mut self, op: Op) -> Outcome {
        let ir = self.ir;
        let position = op.attr(ir, "position").and_then(|attr| Vec::<i64>::from_attr(ir, attr));
        let position = position.unwrap_or_default();
        require!(!position.is_empty(), "it needs an index");
        put!(self.out, op.name(ir).trim_start_matches("llvm."));
        self.typed_list(op.operands(ir));
        for index in position {
            require!(u32::try_from(index).is_ok(), "the index {index} does not fit 32 bits");
            put!(self.out, ", ", index);
        }
        Ok(())
    }

    pub(super) fn shuffle(&mut self, shuffle: ShuffleVectorOp) -> Outcome {
        let ir = self.ir;
        check_shuffle(ir, shuffle)?;
        let mask = shuffle.mask(ir);
        self.plain(*shuffle, "shufflevector");
        if is_scalable_vector(ir, shuffle.res(ir).ty(ir)) {
            put!(self.out, ", <vscale x ", mask.len(), " x i32> zeroinitializer");
            return Ok(());
        }
        put!(self.out, ", <", mask.len(), " x i32> <");
        for (index, lane) in mask.into_iter().enumerate() {
            put!(
                self.out,
                comma(index),
                "i32 ",
                when(lane < 0, "poison"),
                (lane >= 0).then_some(lane)
            );
        }
        put!(self.out, ">");
        Ok(())
    }

    pub(super) fn gep(&mut self, gep: GepOp) -> Outcome {
        let ir = self.ir;
        check_gep(ir, &mut self.types, gep)?;
        put!(self.out, "getelementptr ", gep_flags(gep.no_wrap_flags(ir)));
        put!(self.out, self.types.text(gep.elem_type(ir))?, ", ", self.names.typed(gep.base(ir)));
        for index in gep.indices(ir) {
            match index {
                GepIndex::Constant(index) => put!(self.out, ", i32 ", index),
                GepIndex::Dynamic(index) => put!(self.out, ", ", self.names.typed(index)),
            }
        }
        Ok(())
    }
}

impl Piece for FastmathFlags {
    fn append(&self, out: &mut Vec<u8>) {
        if *self == Self::all() {
            return put!(*out, " fast");
        }
        for flag in self.iter() {
            put!(*out, " ", flag.keyword());
        }
    }
}

/// It is written as an attachment.
impl Piece for DereferenceableAttr {
    fn append(&self, out: &mut Vec<u8>) {
        put!(*out, ", !dereferenceable", when(self.may_be_null, "_or_null"));
        put!(*out, " !{i64 ", self.bytes, "}");
    }
}
