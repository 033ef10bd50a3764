//! Constants that name no symbol.

use regionir::prelude::*;

use super::checks::ensure;
use super::constant_checks::check_constant;
use super::constraints::{Compatible, has_zero_value};
use crate::attrs::{PoisonAttr, UndefAttr, ZeroAttr};
use crate::types::TokenType;

/// A number, a string, or a vector, array or struct of numbers.
///
/// The type of an integer attribute may differ from the type of the result, as in the second line
/// below. The builder also takes just an attribute that has a type.
///
/// ```mlir
/// %half = llvm.mlir.constant(0.5 : f32) : f32
/// %size = llvm.mlir.constant(8 : index) : i64
/// %text = llvm.mlir.constant("ab") : !llvm.array<2 x i8>
/// ```
#[op("llvm.mlir.constant", self_contained, pure, constant, verify = Self::check,
     format = "`(` $value `)` attr-dict `:` type($res)")]
pub struct ConstantOp {
    value: Attr,
    #[ty(Compatible)]
    res: OpResult,
}

impl BuildArgs<ConstantOp> for Attr {
    #[track_caller]
    fn fill(self, ir: &Ir, state: &mut OperationState) {
        let ty = self.ty(ir).expect("the attribute has no type: pass the result type too");
        BuildArgs::<ConstantOp>::fill((ty, self), ir, state);
    }
}

impl ConstantOp {
    fn check(self, ir: &Ir) -> Result<()> {
        check_constant(ir, self.value(ir), self.res(ir).ty(ir))
            .map_err(|problem| self.error(ir, problem))
    }
}

/// Declares constants of any type, each from the first options of its `#[op]` and its value.
macro_rules! constants_of_any_type {
    ($($(#[$doc:meta])* $name:ident ($($options:tt)*) $value:ident;)*) => {$(
        $(#[$doc])*
        #[op($($options)*, pure, constant, implements(ImpliedValue), format = "attr-dict `:` type($res)")]
        pub struct $name {
            #[ty(Compatible)]
            res: OpResult,
        }

        impl ImpliedValue for $name {
            fn implied_value(&self, ir: &Ir) -> Attr {
                $value.to_attr(ir)
            }
        }
    )*};
}

constants_of_any_type! {
    /// An unspecified value, which may differ at each use. As a constant, it is `#llvm.undef`.
    UndefOp("llvm.mlir.undef") UndefAttr;
    /// Poison. As a constant, it is `#llvm.poison`.
    PoisonOp("llvm.mlir.poison") PoisonAttr;
    /// The value whose bits are all zero, such as a null pointer. As a constant, it is `#llvm.zero`.
    ZeroOp("llvm.mlir.zero", verify = Self::check) ZeroAttr;
}

impl ZeroOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let ty = self.res(ir).ty(ir);
        ensure!(has_zero_value(ir, ty), self, ir, "cannot make a zero of '{}'", ty.display(ir));
        Ok(())
    }
}

/// The empty token.
#[op("llvm.mlir.none", pure, format = "attr-dict `:` type($res)")]
pub struct NoneTokenOp {
    #[ty(= TokenType)]
    res: OpResult,
}

/// The signed value that `constant` has as an integer of type `ty`. An attribute of another type is
/// truncated or extended. As in MLIR, an `i1` is extended with zeros.
pub(crate) fn integer_value(ctx: &Context, constant: Attr, ty: Type) -> Option<Int> {
    let width = ty.int_width(ctx)?;
    let Some(value) = constant.as_int(ctx) else {
        return constant.is::<ZeroAttr>(ctx).then_some(Int::ZERO);
    };
    let is_bool = constant.ty(ctx) == Some(ctx.bool_type());
    Some(if is_bool { value.wrap_unsigned(1) } else { value }.wrap_signed(width))
}
