//! Sizes of memory. Their arithmetic saturates, so that an allocation whose size overflows fails,
//! and is not too small.

use regionir::dialects::memref::MixedIndex;
use regionir::prelude::*;

use super::emit::Sign;
use super::lowering::Lowering;
use super::types::scalar_width;
use crate::intrinsics::Intrinsic;
use crate::{MulOp, PointerType, PtrToIntOp, StructType, ZeroOp};

/// An unsigned number that is as wide as a pointer.
#[derive(Clone, Copy)]
pub(super) enum Size {
    Known(u64),
    Computed(Value),
}

impl Lowering<'_> {
    pub(super) fn size_value(&mut self, size: Size) -> Value {
        let ty = self.types().size_type(self);
        match size {
            Size::Known(size) => {
                let largest = u64::MAX >> 64u32.saturating_sub(scalar_width(self, ty));
                self.integer(ty, size.min(largest))
            }
            Size::Computed(value) => value,
        }
    }

    /// `index` as a size. A negative one is huge.
    pub(super) fn index_to_size(&mut self, index: MixedIndex) -> Size {
        let mut value = match index {
            MixedIndex::Static(number) => return Size::Known(number as u64),
            MixedIndex::Dynamic(value) => value,
        };
        let ty = self.types().size_type(self);
        let width = scalar_width(self, ty);
        if width < self.types().index_width() {
            let largest = self.integer(value.ty(self), Int::from(-1).wrap_unsigned(width));
            value = self.intrinsic(Intrinsic::UMin, &[value, largest]);
        }
        Size::Computed(self.resize(value, ty, Sign::Signed))
    }

    /// The distance in bytes between two elements of the lowered type `ty`.
    pub(super) fn size_of(&mut self, ty: Type) -> Size {
        let width = match ty.kind(self) {
            TypeKind::Int { .. } | TypeKind::Float(_) => Some(scalar_width(self, ty)),
            _ => ty.is::<PointerType>(self).then(|| self.types().pointer_width(self, ty)),
        };
        if let Some(width @ ..=64) = width {
            return Size::Known(width.div_ceil(8).next_power_of_two().into());
        }
        // Padding depends on the target, so the back end computes it.
        let null = self.emit::<ZeroOp>(PointerType::get(self), &[]);
        let second = self.gep(null, ty, &[1.into()]);
        Size::Computed(self.emit::<PtrToIntOp>(self.types().size_type(self), &[second]))
    }

    /// The bytes in `count` elements of type `element`. They exist, so nothing overflows.
    pub(super) fn bytes_of(&mut self, count: MixedIndex, element: Type) -> Value {
        match [self.index_to_size(count), self.size_of(element)] {
            [Size::Known(count), Size::Known(size)] => {
                self.size_value(Size::Known(count.saturating_mul(size)))
            }
            [Size::Known(1), other] | [other, Size::Known(1)] => self.size_value(other),
            factors => {
                let [count, size] = factors.map(|factor| self.size_value(factor));
                self.binary::<MulOp>(count, size)
            }
        }
    }

    pub(super) fn add_sizes(&mut self, lhs: Size, rhs: Size) -> Size {
        match [lhs, rhs] {
            [Size::Known(lhs), Size::Known(rhs)] => Size::Known(lhs.saturating_add(rhs)),
            [Size::Known(0), other] | [other, Size::Known(0)] => other,
            terms => {
                let terms = terms.map(|term| self.size_value(term));
                Size::Computed(self.intrinsic(Intrinsic::UAddSat, &terms))
            }
        }
    }

    pub(super) fn mul_sizes(&mut self, lhs: Size, rhs: Size) -> Size {
        let factors = match [lhs, rhs] {
            [Size::Known(lhs), Size::Known(rhs)] => return Size::Known(lhs.saturating_mul(rhs)),
            [Size::Known(1), other] | [other, Size::Known(1)] => return other,
            factors => factors.map(|factor| self.size_value(factor)),
        };
        let ty = self.types().size_type(self);
        let pair = StructType::literal(self, &[ty, self.bool_type()]);
        let checked = Intrinsic::UMulWithOverflow.call(&mut self.b, self.loc, pair, &factors);
        let [product, overflows] = [0, 1].map(|member| self.extract(checked, &[member]));
        let largest = self.integer(ty, -1);
        Size::Computed(self.select(overflows, largest, product))
    }
}
