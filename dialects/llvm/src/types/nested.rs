//! The short spelling of a type within another: `array<2 x ptr>`, without `!llvm.`.

use regionir::prelude::*;

use super::classes::is_compatible_type;
use super::scalars::PPCFP128Type;

/// Reads a type. One of this dialect may be written without its `!llvm.`.
#[doc(alias = "parsePrettyLLVMType")]
pub fn parse_nested_type(p: &mut Parser<'_>) -> Result<Type> {
    p.short_type("llvm")
}

/// Writes a type for [`parse_nested_type`]. As in MLIR, `!llvm.ppc_fp128` keeps its prefix, and so
/// does a type that LLVM IR does not have.
#[doc(alias = "printPrettyLLVMType")]
pub fn print_nested_type(p: &mut Printer<'_>, &ty: &Type) {
    let ctx = p.context();
    if is_compatible_type(ctx, ty) && !ty.is::<PPCFP128Type>(ctx) {
        p.short_type("llvm", ty);
    } else {
        p.ty(ty);
    }
}
