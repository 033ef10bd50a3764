//! The ops of the `index` dialect.

use regionir::{OpResult, Operand, op};
use regionir_ir::constraints::{I1, IndexType};
use regionir_ir::interfaces::{Fold, Speculation};
use regionir_ir::{
    Attr, AttrValue, BuildArgs, Ir, Loc, Op, OpParser, OpPrinter, OperationState, Result, Type,
    Value,
};
use regionir_transforms::patterns::{Canonicalize, matchers};

use super::attrs::{IndexValue, PredicateAttr};
use super::widths::possible_widths;
use crate::arith;
use crate::checks::ensure;

/// Declares binary ops, each from its name and the first options of its `#[op]`.
macro_rules! binary_ops {
    ($($(#[$doc:meta])* $name:ident($($options:tt)*);)*) => {$(
        $(#[$doc])*
        #[op($($options)*, format = "$lhs `,` $rhs attr-dict")]
        pub struct $name {
            #[ty(= IndexType)]
            lhs: Operand,
            #[ty(= IndexType)]
            rhs: Operand,
            #[ty(= IndexType)]
            result: OpResult,
        }
    )*};
}

binary_ops! {
    /// Adds, and wraps.
    AddOp("index.add", pure, commutative, implements(Fold, Canonicalize));
    /// Subtracts, and wraps.
    SubOp("index.sub", pure, implements(Fold));
    /// Multiplies, and wraps.
    MulOp("index.mul", pure, commutative, implements(Fold, Canonicalize));
    /// Divides signed numbers, rounding toward zero. A zero divisor or an overflow is undefined.
    DivSOp("index.divs", no_effects, implements(Fold, Speculation));
    /// Divides unsigned numbers, rounding down. A zero divisor is undefined.
    DivUOp("index.divu", no_effects, implements(Fold, Speculation));
    /// Divides signed numbers, rounding up. A zero divisor or an overflow is undefined.
    CeilDivSOp("index.ceildivs", no_effects, implements(Fold, Speculation));
    /// Divides unsigned numbers, rounding up. A zero divisor is undefined.
    CeilDivUOp("index.ceildivu", no_effects, implements(Fold, Speculation));
    /// Divides signed numbers, rounding down. A zero divisor or an overflow is undefined.
    FloorDivSOp("index.floordivs", no_effects, implements(Fold, Speculation));
    /// The remainder of a signed division, which has the sign of the dividend.
    RemSOp("index.rems", no_effects, implements(Fold, Speculation));
    /// The remainder of an unsigned division.
    RemUOp("index.remu", no_effects, implements(Fold, Speculation));
    /// The greater of two signed numbers.
    MaxSOp("index.maxs", pure, commutative, implements(Fold, Canonicalize));
    /// The greater of two unsigned numbers.
    MaxUOp("index.maxu", pure, commutative, implements(Fold, Canonicalize));
    /// The lesser of two signed numbers.
    MinSOp("index.mins", pure, commutative, implements(Fold, Canonicalize));
    /// The lesser of two unsigned numbers.
    MinUOp("index.minu", pure, commutative, implements(Fold, Canonicalize));
    /// Shifts left. Shifting by the width or more gives poison.
    ShlOp("index.shl", pure, implements(Fold));
    /// Shifts right, copying the sign. Shifting by the width or more gives poison.
    ShrSOp("index.shrs", pure, implements(Fold));
    /// Shifts right, filling with zeros. Shifting by the width or more gives poison.
    ShrUOp("index.shru", pure, implements(Fold));
    /// Bitwise and.
    AndOp("index.and", pure, commutative, implements(Fold, Canonicalize));
    /// Bitwise or.
    OrOp("index.or", pure, commutative, implements(Fold, Canonicalize));
    /// Bitwise exclusive or.
    XOrOp("index.xor", pure, commutative, implements(Fold, Canonicalize));
}

/// Whether the divisor of `division` is a constant that is not in `trapping` at any possible width.
fn has_safe_divisor(ir: &Ir, division: Op, trapping: &[i8]) -> bool {
    let Some(divisor) = matchers::integer(ir, division.operand_at(ir, 1)) else { return false };
    let mut as_bytes = possible_widths(ir, division).map(|width| divisor.wrap_signed(width).to());
    !as_bytes.any(|small| small.is_some_and(|small| trapping.contains(&small)))
}

/// Makes each division speculatable when its divisor is a constant that cannot cause a trap.
macro_rules! speculate_divisions {
    ($($name:ident),* trap on $trapping:expr) => {$(
        impl Speculation for $name {
            fn is_speculatable(&self, ir: &Ir) -> bool {
                has_safe_divisor(ir, **self, &$trapping)
            }
        }
    )*};
}

speculate_divisions!(DivUOp, CeilDivUOp, RemUOp trap on [0]);
speculate_divisions!(DivSOp, CeilDivSOp, FloorDivSOp, RemSOp trap on [0, -1]);

/// Declares casts, each from its name.
macro_rules! casts {
    ($($(#[$doc:meta])* $name:ident $text:tt;)*) => {$(
        $(#[$doc])*
        #[op($text, pure, verify = crosses_index, implements(Fold),
             format = "$input attr-dict `:` type($input) `to` type($result)")]
        pub struct $name {
            input: Operand,
            result: OpResult,
        }
    )*};
}

casts! {
    /// Converts between `index` and an integer, copying the sign if that widens.
    CastSOp "index.casts";
    /// Converts between `index` and an integer, filling with zeros if that widens.
    CastUOp "index.castu";
}

fn crosses_index(op: impl Into<Op>, ir: &Ir) -> Result<()> {
    let op = op.into();
    let from = op.operand_at(ir, 0).ty(ir);
    let to = op.result_at(ir, 0).ty(ir);
    let are_index_and_int =
        |index, int: Type| index == ir.index_type() && int.int_width(ir).is_some();
    let is_valid = are_index_and_int(from, to) || are_index_and_int(to, from);
    ensure!(is_valid, op, ir, "must cast between index and an integer");
    Ok(())
}

/// Compares two numbers.
///
/// ```mlir
/// %less = index.cmp slt(%a, %b)
/// ```
#[op(
    "index.cmp",
    pure,
    implements(Fold, Canonicalize),
    format = "`` $predicate `(` $lhs `,` $rhs `)` attr-dict"
)]
pub struct CmpOp {
    #[rename("pred")]
    predicate: PredicateAttr,
    #[ty(= IndexType)]
    lhs: Operand,
    #[ty(= IndexType)]
    rhs: Operand,
    #[ty(= I1)]
    result: OpResult,
}

/// The width of `index`, in bits.
#[op("index.sizeof", pure, format = "attr-dict", implements(Fold))]
pub struct SizeOfOp {
    #[ty(= IndexType)]
    result: OpResult,
}

/// A number. Build it from an `i64`. If `index` has fewer than 64 bits, only the low bits count.
///
/// ```mlir
/// %idx7 = index.constant 7
/// ```
#[op("index.constant", pure, constant, format = "attr-dict $value", value_names = Self::name_result)]
pub struct ConstantOp {
    value: IndexValue,
    #[ty(= IndexType)]
    result: OpResult,
}

impl BuildArgs<ConstantOp> for i64 {
    fn fill(self, ir: &Ir, state: &mut OperationState) {
        BuildArgs::<ConstantOp>::fill(IndexValue(self), ir, state);
    }
}

impl ConstantOp {
    fn name_result(self, ir: &Ir, set: &mut dyn FnMut(Value, &str)) {
        set(self.result(ir), &format!("idx{}", self.value(ir).0));
    }
}

/// `true` or `false`, as a comparison folds to.
#[op("index.bool.constant", pure, constant, format = "attr-dict custom<Bit>($value)", value_names = Self::name_result)]
pub struct BoolConstantOp {
    value: bool,
    #[ty(= I1)]
    result: OpResult,
}

impl BoolConstantOp {
    fn name_result(self, ir: &Ir, set: &mut dyn FnMut(Value, &str)) {
        set(self.result(ir), if self.value(ir) { "true" } else { "false" });
    }
}

/// Reads `true` or `false`, or the same as an integer of one bit.
fn parse_bit(p: &mut OpParser<'_>) -> Result<bool> {
    if !p.is_number_next() {
        return bool::parse(p);
    }
    let start = p.mark();
    match p.integer::<i64>()? {
        0 => Ok(false),
        1 | -1 => Ok(true),
        _ => Err(p.error_at(start, "this integer does not fit in one bit")),
    }
}

fn print_bit(p: &mut OpPrinter<'_>, value: bool) {
    value.print(p);
}

/// A constant op of this dialect for an `index` or an `i1`, and one of `arith` for any other type.
pub(super) fn make_constant(ir: &Ir, loc: Loc, value: Attr, ty: Type) -> Option<OperationState> {
    if value.ty(ir) != Some(ty) {
        None
    } else if let Some(number) = IndexValue::from_attr(ir, value) {
        Some(OperationState::of::<ConstantOp>(ir, loc, number))
    } else if let Some(holds) = value.as_bool(ir) {
        Some(OperationState::of::<BoolConstantOp>(ir, loc, holds))
    } else {
        arith::make_constant(ir, loc, value, ty)
    }
}
