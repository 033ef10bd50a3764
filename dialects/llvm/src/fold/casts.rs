//! Folds of casts, and of a `getelementptr` that does not move its base.

use regionir::dialects::arith::evaluate;
use regionir::layout::SharedLayout;
use regionir::prelude::*;
use regionir::{Float, FloatFormat};

use super::constants::{self, number_width, poison, splat, uniform};
use crate::attrs::ZeroAttr;
use crate::ops::constraints::{scalar, vector_length};
use crate::ops::{
    AddrSpaceCastOp, BitcastOp, FPExtOp, FPToSIOp, FPToUIOp, FPTruncOp, GepIndex, GepOp,
    IntToPtrOp, PtrToIntOp, SExtOp, SIToFPOp, TruncOp, UIToFPOp, ZExtOp,
};

/// Implements `Fold` for each cast.
macro_rules! folds {
    ($($name:ident |$cast:ident| $fold:expr;)*) => {$(
        impl Fold for $name {
            fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
                let $cast = Cast::new(ir, **self, operands);
                Some(vec![poison(ir, operands).or_else(|| $fold)?])
            }
        }
    )*};
}

folds! {
    SExtOp |cast| cast.evaluate(|int| Some(int.clone()));
    ZExtOp |cast| cast.evaluate(|int| cast.unsigned(int));
    TruncOp |cast| cast.truncate();
    SIToFPOp |cast| cast.evaluate(|int| cast.int_to_float(int));
    UIToFPOp |cast| cast.evaluate(|int| cast.int_to_float(&cast.unsigned(int)?));
    FPToSIOp |cast| cast.evaluate(|bits| cast.float_to_int(bits, Int::wrap_signed));
    FPToUIOp |cast| cast.evaluate(|bits| cast.float_to_int(bits, Int::wrap_unsigned));
    FPExtOp |cast| cast.evaluate(|bits| cast.float_to_float(bits));
    FPTruncOp |cast| cast.evaluate(|bits| cast.float_to_float(bits)).or_else(|| cast.undoes::<FPExtOp>());
    BitcastOp |cast| cast.keeps_type().or_else(|| cast.keep_bits()).or_else(|| cast.undoes::<BitcastOp>());
    AddrSpaceCastOp |cast| cast.keeps_type().or_else(|| cast.undoes::<AddrSpaceCastOp>());
    PtrToIntOp |cast| cast.null_to_zero().or_else(|| cast.undoes_int_to_ptr());
    // `inttoptr(ptrtoint(p))` is not `p`: it may point into another object at the same address.
    IntToPtrOp |cast| cast.zero_to_null();
}

/// A cast that is being folded.
struct Cast<'a> {
    ir: &'a Ir,
    op: Op,
    input: Value,
    /// The constant value of `input`, if known, as a list of one item.
    operands: &'a [Option<Attr>],
    from: Type,
    to: Type,
}

impl<'a> Cast<'a> {
    fn new(ir: &'a Ir, op: Op, operands: &'a [Option<Attr>]) -> Self {
        let input = op.operand_at(ir, 0);
        Self { ir, op, input, operands, from: input.ty(ir), to: op.result_at(ir, 0).ty(ir) }
    }

    /// Folds a constant by applying `rule` to each of its numbers, and truncating.
    fn evaluate(&self, rule: impl Fn(&Int) -> Option<Int>) -> Option<Folded> {
        constants::evaluate(self.ir, self.op, self.operands, |numbers| rule(&numbers[0]))
    }

    fn unsigned(&self, int: &Int) -> Option<Int> {
        evaluate::unsigned(int, number_width(self.ir, self.from)?)
    }

    fn decode(&self, bits: &Int) -> Option<Float> {
        evaluate::decode(self.ir, self.from, bits)
    }

    fn result_format(&self) -> Option<FloatFormat> {
        scalar(self.ir, self.to).float_format(self.ir)
    }

    fn truncate(&self) -> Option<Folded> {
        self.evaluate(|int| Some(int.clone()))
            .or_else(|| self.undoes::<SExtOp>())
            .or_else(|| self.undoes::<ZExtOp>())
    }

    fn int_to_float(&self, int: &Int) -> Option<Int> {
        Some(evaluate::nearest_to_int(self.result_format()?, int)?.to_bits().into())
    }

    /// Rounds toward zero. Returns `None` if the integer is out of range, so that `wrap` changes it.
    fn float_to_int(&self, bits: &Int, wrap: fn(&Int, u32) -> Int) -> Option<Int> {
        let int = evaluate::truncate_to_int(self.decode(bits)?)?;
        (wrap(&int, number_width(self.ir, self.to)?) == int).then_some(int)
    }

    fn float_to_float(&self, bits: &Int) -> Option<Int> {
        Some(evaluate::convert_float(self.decode(bits)?, self.result_format()?)?.to_bits().into())
    }

    /// Folds a constant whose elements keep their size.
    fn keep_bits(&self) -> Option<Folded> {
        if number_width(self.ir, self.from) != number_width(self.ir, self.to) {
            return None;
        }
        self.evaluate(|bits| Some(bits.clone()))
    }

    fn keeps_type(&self) -> Option<Folded> {
        (self.from == self.to).then_some(self.input.into())
    }

    /// Folds `cast(O(x))` to `x`, if `x` has the result's type.
    fn undoes<O: DeclaredOp>(&self) -> Option<Folded> {
        let inner: Op = self.input.defined_by::<O>(self.ir)?.into();
        let source = inner.operand_at(self.ir, 0);
        (source.ty(self.ir) == self.to).then_some(source.into())
    }

    /// Folds `ptrtoint(inttoptr(x))` to `x`, if a pointer has room for all of `x`.
    fn undoes_int_to_ptr(&self) -> Option<Folded> {
        let source = self.undoes::<IntToPtrOp>()?;
        let pointer =
            SharedLayout::at(self.ir, self.op).layout(self.ir, scalar(self.ir, self.from))?;
        (u64::from(number_width(self.ir, self.to)?) <= pointer.size_in_bits).then_some(source)
    }

    fn null_to_zero(&self) -> Option<Folded> {
        self.operands.first()?.filter(|constant| constant.is::<ZeroAttr>(self.ir))?;
        splat(self.ir, self.op, self.to, 0).map(Folded::from)
    }

    fn zero_to_null(&self) -> Option<Folded> {
        let number = uniform(self.ir, self.op, *self.operands.first()?, self.from)?;
        let keeps_shape = vector_length(self.ir, self.from) == vector_length(self.ir, self.to);
        (number.is_zero() && keeps_shape).then(|| ZeroAttr.to_attr(self.ir).into())
    }
}

impl Fold for GepOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        if let Some(poison) = poison(ir, operands) {
            return Some(vec![poison]);
        }
        let mut constants = operands.iter().skip(1);
        let is_zero = |index| match index {
            GepIndex::Constant(index) => index == 0,
            GepIndex::Dynamic(index) => {
                let constant = constants.next().copied().flatten();
                uniform(ir, **self, constant, index.ty(ir)).is_some_and(|index| index.is_zero())
            }
        };
        let base = self.base(ir);
        let keeps_type = base.ty(ir) == self.res(ir).ty(ir);
        (keeps_type && self.indices(ir).all(is_zero)).then(|| vec![base.into()])
    }
}
