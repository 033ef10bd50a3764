//! Folds of conversions.

use regionir_ir::interfaces::{Fold, Folded};
use regionir_ir::{Attr, DeclaredOp, Float, FloatFormat, Int, Ir, Op, Type, Value};
use rustc_apfloat::Float as _;

use super::float::{convert_nan, float, from_int, holds_floats, is_same, quad, round, truncate};
use super::input_of;
use crate::arith::casts::scalar;
use crate::arith::*;

/// A conversion, as its folds see it.
struct Cast<'a> {
    ir: &'a Ir,
    op: Op,
    input: Value,
    to: Type,
}

impl Cast<'_> {
    fn unsigned(&self, int: &Int) -> Option<Int> {
        numbers::unsigned(int, numbers::width(self.ir, self.input.ty(self.ir)))
    }

    fn float(&self, bits: &Int) -> Option<Float> {
        float(self.ir, self.input.ty(self.ir), bits)
    }

    fn format(&self) -> Option<FloatFormat> {
        scalar(self.ir, self.to).float_format(self.ir)
    }

    fn nearest_float(&self, int: &Int) -> Option<Int> {
        Some(from_int(self.format()?, int)?.to_bits().into())
    }

    /// Rounds toward zero, if `wrap` finds that the integer fits.
    fn whole_part(&self, bits: &Int, wrap: fn(&Int, u32) -> Int) -> Option<Int> {
        truncate(quad(self.float(bits)?))
            .filter(|int| wrap(int, numbers::width(self.ir, self.to)) == *int)
    }

    /// Changes the format. Only a number that is to be rounded in the usual way may lose anything.
    fn convert(&self, bits: &Int) -> Option<Int> {
        let value = self.float(bits)?;
        let format = self.format()?;
        if quad(value).is_nan() {
            return Some(convert_nan(format, value)?.to_bits().into());
        }
        let rounded = round(format, quad(value))?;
        let mode = self.op.cast::<TruncFOp>(self.ir).map(|op| op.rounding(self.ir));
        // Targets differ in what overflows become, and in how they round to a bare exponent.
        let may_round = matches!(mode, Some(None | Some(RoundingMode::ToNearestEven)))
            && format != FloatFormat::F8E8M0FNU
            && quad(value).abs() <= quad(format.largest());
        (may_round || is_same(rounded, value)).then(|| rounded.to_bits().into())
    }

    /// The input of the `O` before this op, if this op goes back to its type.
    fn undoes<O: DeclaredOp>(&self) -> Option<Value> {
        input_of::<O>(self.ir, self.input).filter(|source| source.ty(self.ir) == self.to)
    }

    /// Like [`undoes`](Self::undoes), if the type between is wide enough to lose nothing.
    fn undoes_losslessly<O: DeclaredOp>(&self) -> Option<Value> {
        self.undoes::<O>().filter(|_| {
            numbers::width(self.ir, self.input.ty(self.ir)) >= numbers::width(self.ir, self.to)
        })
    }

    /// Widening what was just narrowed may skip the rounding, if both ops allow contraction.
    fn undoes_contractible(&self) -> Option<Value> {
        let ir = self.ir;
        let narrow = self.input.defined_by::<TruncFOp>(self.ir)?;
        let flags = self.op.cast::<ExtFOp>(ir)?.fastmath(ir)?.flags & narrow.fastmath(ir)?.flags;
        self.undoes::<TruncFOp>().filter(|_| flags.contains(FastMath::Contract))
    }

    /// Narrowing what was just widened, if the wider format has all the values of the narrower.
    fn undoes_widening(&self) -> Option<Value> {
        let between = scalar(self.ir, self.input.ty(self.ir)).float_format(self.ir)?;
        let source = self.undoes::<ExtFOp>()?;
        holds_floats(between, self.format()?).then_some(source)
    }
}

/// Implements `Fold` from a rule for constants, and ways in which the op can undo another.
macro_rules! cast_folds {
    ($($name:ident |$it:ident, $number:ident| $rule:expr $(, $undo:expr)*;)*) => {$(
        impl Fold for $name {
            fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
                let $it = Cast { ir, op: **self, input: self.input(ir), to: self.result(ir).ty(ir) };
                let rule = |row: &[Int]| row.first().and_then(|$number| $rule);
                let folded = numbers::map(ir, $it.to, operands, &rule).map(Folded::from);
                Some(vec![folded$(.or_else(|| $undo.map(Folded::from)))*?])
            }
        }
    )*};
}

cast_folds! {
    ExtSIOp |it, int| Some(int.clone());
    ExtUIOp |it, int| it.unsigned(int);
    TruncIOp |it, int| Some(int.clone()), it.undoes::<ExtSIOp>(), it.undoes::<ExtUIOp>();
    IndexCastOp |it, int| Some(int.clone()), it.undoes_losslessly::<IndexCastOp>();
    IndexCastUIOp |it, int| it.unsigned(int), it.undoes_losslessly::<IndexCastUIOp>();
    BitcastOp |it, bits| Some(bits.clone()), (it.input.ty(it.ir) == it.to).then_some(it.input), it.undoes::<BitcastOp>();
    SIToFPOp |it, int| it.nearest_float(int);
    UIToFPOp |it, int| it.nearest_float(&it.unsigned(int)?);
    FPToSIOp |it, bits| it.whole_part(bits, Int::wrap_signed);
    FPToUIOp |it, bits| it.whole_part(bits, Int::wrap_unsigned);
    ExtFOp |it, bits| it.convert(bits), it.undoes_contractible();
    TruncFOp |it, bits| it.convert(bits), it.undoes_widening();
}
