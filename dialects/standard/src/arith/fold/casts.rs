//! Folds of casts. `evaluate` truncates a constant result to the width of its type.

use regionir_ir::interfaces::{Fold, Folded};
use regionir_ir::{Attr, DeclaredOp, Float, FloatFormat, Int, Ir, Op, Type, Value};
use rustc_apfloat::Float as _;

use crate::arith::matchers::input_of;
use crate::arith::softfloat::{self, to_quad};
use crate::arith::types::{bit_width, float_format};
use crate::arith::{
    BitcastOp, ExtFOp, ExtSIOp, ExtUIOp, FPToSIOp, FPToUIOp, FastMath, IndexCastOp, IndexCastUIOp,
    RoundingMode, SIToFPOp, TruncFOp, TruncIOp, UIToFPOp, numbers,
};

impl Fold for ExtSIOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let cast = Cast::new(ir, *self, operands);
        Some(vec![cast.evaluate(|int| Some(int.clone()))?])
    }
}

impl Fold for ExtUIOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let cast = Cast::new(ir, *self, operands);
        Some(vec![cast.evaluate(|int| cast.unsigned(int))?])
    }
}

impl Fold for TruncIOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let cast = Cast::new(ir, *self, operands);
        let folded = cast
            .evaluate(|int| Some(int.clone()))
            .or_else(|| cast.undoes::<ExtSIOp>())
            .or_else(|| cast.undoes::<ExtUIOp>())?;
        Some(vec![folded])
    }
}

impl Fold for IndexCastOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let cast = Cast::new(ir, *self, operands);
        let folded = cast
            .evaluate(|int| Some(int.clone()))
            .or_else(|| cast.undoes_losslessly::<IndexCastOp>())?;
        Some(vec![folded])
    }
}

impl Fold for IndexCastUIOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let cast = Cast::new(ir, *self, operands);
        let folded = cast
            .evaluate(|int| cast.unsigned(int))
            .or_else(|| cast.undoes_losslessly::<IndexCastUIOp>())?;
        Some(vec![folded])
    }
}

impl Fold for BitcastOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let cast = Cast::new(ir, *self, operands);
        let folded = cast
            .evaluate(|bits| Some(bits.clone()))
            .or_else(|| cast.keeps_type())
            .or_else(|| cast.undoes::<BitcastOp>())?;
        Some(vec![folded])
    }
}

impl Fold for SIToFPOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let cast = Cast::new(ir, *self, operands);
        Some(vec![cast.evaluate(|int| cast.int_to_float(int))?])
    }
}

impl Fold for UIToFPOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let cast = Cast::new(ir, *self, operands);
        Some(vec![cast.evaluate(|int| cast.int_to_float(&cast.unsigned(int)?))?])
    }
}

impl Fold for FPToSIOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let cast = Cast::new(ir, *self, operands);
        Some(vec![cast.evaluate(|bits| cast.float_to_int(bits, Int::wrap_signed))?])
    }
}

impl Fold for FPToUIOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let cast = Cast::new(ir, *self, operands);
        Some(vec![cast.evaluate(|bits| cast.float_to_int(bits, Int::wrap_unsigned))?])
    }
}

impl Fold for ExtFOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let cast = Cast::new(ir, *self, operands);
        let folded = cast
            .evaluate(|bits| cast.float_to_float(bits))
            .or_else(|| cast.undoes_contractible_truncf())?;
        Some(vec![folded])
    }
}

impl Fold for TruncFOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let cast = Cast::new(ir, *self, operands);
        let folded =
            cast.evaluate(|bits| cast.float_to_float(bits)).or_else(|| cast.undoes_exact_extf())?;
        Some(vec![folded])
    }
}

/// A cast that is being folded.
struct Cast<'a> {
    ir: &'a Ir,
    op: Op,
    input: Value,
    /// The constant value of `input`, if known, as a list of one item.
    constants: &'a [Option<Attr>],
    from: Type,
    to: Type,
}

impl<'a> Cast<'a> {
    fn new(ir: &'a Ir, op: impl Into<Op>, constants: &'a [Option<Attr>]) -> Self {
        let op = op.into();
        let input = op.operand_at(ir, 0);
        Self { ir, op, input, constants, from: input.ty(ir), to: op.result_at(ir, 0).ty(ir) }
    }

    /// Folds a constant by applying `rule` to each of its numbers.
    fn evaluate(&self, rule: impl Fn(&Int) -> Option<Int>) -> Option<Folded> {
        let on_inputs = |inputs: &[Int]| rule(inputs.first()?);
        numbers::map(self.ir, self.op, self.to, self.constants, &on_inputs).map(Folded::from)
    }

    fn width(&self, ty: Type) -> u32 {
        bit_width(self.ir, self.op, ty)
    }

    /// A number of the input, read as unsigned.
    fn unsigned(&self, int: &Int) -> Option<Int> {
        numbers::unsigned(int, self.width(self.from))
    }

    fn decode_float(&self, bits: &Int) -> Option<Float> {
        softfloat::decode(self.ir, self.from, bits)
    }

    fn int_to_float(&self, int: &Int) -> Option<Int> {
        let nearest = softfloat::nearest_to_int(float_format(self.ir, self.to)?, int)?;
        Some(nearest.to_bits().into())
    }

    /// Rounds toward zero. Returns `None` if the integer is out of range, that is, if `wrap`
    /// changes it.
    fn float_to_int(&self, bits: &Int, wrap: fn(&Int, u32) -> Int) -> Option<Int> {
        let int = softfloat::truncate_to_int(to_quad(self.decode_float(bits)?))?;
        let is_in_range = wrap(&int, self.width(self.to)) == int;
        is_in_range.then_some(int)
    }

    /// Converts to the result's format. Only a `truncf` that rounds to nearest even is folded when
    /// the result is inexact.
    fn float_to_float(&self, bits: &Int) -> Option<Int> {
        let value = self.decode_float(bits)?;
        let format = float_format(self.ir, self.to)?;
        let quad = to_quad(value);
        if quad.is_nan() {
            return Some(softfloat::convert_nan(format, value)?.to_bits().into());
        }

        let rounds_to_nearest = self.op.cast::<TruncFOp>(self.ir).is_some_and(|truncf| {
            matches!(truncf.rounding(self.ir), None | Some(RoundingMode::ToNearestEven))
        });
        // Do not fold an overflow, or a rounding to an exponent-only format: targets differ there.
        let may_round = rounds_to_nearest
            && format != FloatFormat::F8E8M0FNU
            && quad.abs() <= to_quad(format.largest());
        let rounded = softfloat::round(format, quad)?;
        (may_round || softfloat::is_same_value(rounded, value)).then(|| rounded.to_bits().into())
    }

    /// Folds to the input, if the cast does not change the type.
    fn keeps_type(&self) -> Option<Folded> {
        (self.from == self.to).then_some(self.input.into())
    }

    /// Folds `cast(O(x))` to `x`, if `x` has the result's type.
    fn undoes<O: DeclaredOp>(&self) -> Option<Folded> {
        let source = input_of::<O>(self.ir, self.input)?;
        (source.ty(self.ir) == self.to).then_some(source.into())
    }

    /// Like [`undoes`](Self::undoes), if the type in between is wide enough to lose nothing.
    fn undoes_losslessly<O: DeclaredOp>(&self) -> Option<Folded> {
        let source = self.undoes::<O>()?;
        (self.width(self.from) >= self.width(self.to)).then_some(source)
    }

    /// Folds `extf(truncf(x))` to `x`, if both ops have the flag `contract`.
    fn undoes_contractible_truncf(&self) -> Option<Folded> {
        let ir = self.ir;
        let truncf_flags = self.input.defined_by::<TruncFOp>(ir)?.fastmath(ir)?.flags;
        let extf_flags = self.op.cast::<ExtFOp>(ir)?.fastmath(ir)?.flags;
        if !(truncf_flags & extf_flags).contains(FastMath::Contract) {
            return None;
        }
        self.undoes::<TruncFOp>()
    }

    /// Folds `truncf(extf(x))` to `x`, if the wider format has all the values of the narrower.
    fn undoes_exact_extf(&self) -> Option<Folded> {
        let source = self.undoes::<ExtFOp>()?;
        let wide = float_format(self.ir, self.from)?;
        let narrow = float_format(self.ir, self.to)?;
        softfloat::represents_floats(wide, narrow).then_some(source)
    }
}
