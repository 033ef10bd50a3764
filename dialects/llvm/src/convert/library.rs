//! The names of the C library that lowered code may call, and the symbols that would hide them.

use regionir::dialects::memref;
use regionir::prelude::*;
use regionir::transforms::rename;

use crate::{FuncOp, GlobalOp};

/// The functions that a module may define to replace those of the C library.
pub(super) const ALLOCATORS: &[&str] = &["malloc", "aligned_alloc", "free"];

/// The other functions that lowered code, or LLVM's code for it, may call.
const RUNTIME: &[&str] = &["abort", "fflush", "memcpy", "memmove", "memset", "puts"];

/// The functions of the math library that may be called, without the suffix for the float format.
const MATH: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh erf erfc exp exp2 \
    expm1 floor fma fmax fmin fmod log log10 log1p log2 pow round roundeven sin sincos sinh sqrt \
    tan tanh trunc";

/// The attribute that gives a function a C interface.
pub(super) const EMIT_C_INTERFACE: &str = "llvm.emit_c_interface";

fn is_library_name(name: &str) -> bool {
    let is_math = |suffix| {
        name.strip_suffix(suffix).is_some_and(|stem| MATH.split(' ').any(|known| known == stem))
    };
    ALLOCATORS.contains(&name)
        || RUNTIME.contains(&name)
        || ["", "f", "l", "f128"].into_iter().any(is_math)
}

/// Whether `symbol` is a function that the linker looks for elsewhere.
pub(super) fn is_external_function(ir: &Ir, symbol: Op) -> bool {
    let function = symbol.interface::<dyn Function>(ir);
    function.is_some_and(|function| function.body(ir).is_empty(ir))
        && symbol.attr(ir, EMIT_C_INTERFACE).is_none()
}

fn is_private_definition(ir: &Ir, symbol: Op) -> bool {
    let is_private = symbol.visibility(ir) == Visibility::Private;
    if let Some(function) = symbol.cast::<FuncOp>(ir) {
        function.linkage(ir).linkage.is_local() || (is_private && !function.is_declaration(ir))
    } else if let Some(global) = symbol.cast::<GlobalOp>(ir) {
        global.linkage(ir).linkage.is_local()
    } else if let Some(global) = symbol.cast::<memref::GlobalOp>(ir) {
        is_private && global.initial_value(ir).is_some()
    } else {
        let function = symbol.interface::<dyn Function>(ir);
        is_private && function.is_some_and(|function| !function.body(ir).is_empty(ir))
    }
}

/// Renames the private definitions in `table` that would hide a function of the C library.
pub(super) fn rename_hiding_symbols(ir: &mut Ir, table: Op) -> Result<()> {
    let mut names = SymbolTable::new(ir, table);
    let mut renames = Vec::new();
    for symbol in table.regions(ir).flat_map(|region| region.ops(ir)) {
        if let Some(name) = symbol.symbol_name(ir).and_then(|name| name.as_str(ir))
            && is_library_name(name)
            && is_private_definition(ir, symbol)
            && symbol.attr(ir, EMIT_C_INTERFACE).is_none()
        {
            renames.push((symbol, names.unique_name(ir, name)));
        }
    }
    rename::symbols(ir, table, renames)?;
    Ok(())
}
