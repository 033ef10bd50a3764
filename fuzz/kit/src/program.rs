//! The unit that the kit works on: a module, together with its storage.

use std::fmt;

use regionir::Visibility;
use regionir::prelude::*;

/// A module with the [`Ir`] that holds it: what the kit generates, runs and reduces.
///
/// It prints as MLIR text. A clone is a snapshot in which the same handles work.
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
/// use regionir::transforms::symbol_dce;
/// use regionir_testkit::Program;
///
/// let ctx = Context::new(dialects::standard());
/// let text = "func.func @f() { return }  func.func private @g() { return }";
/// let program = Program::parse(&ctx, text)?;
/// assert_eq!(program.entry_points().count(), 1);
///
/// let mut copy = program.clone();
/// symbol_dce::run(&mut copy.ir, copy.module);
/// assert_eq!(program.op_count() - copy.op_count(), 2);
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct Program {
    /// The storage of the ops.
    pub ir: Ir,
    /// The root op.
    pub module: Op,
}

impl Program {
    /// Wraps a module that is already built.
    pub fn new(ir: Ir, module: impl Into<Op>) -> Self {
        Self { ir, module: module.into() }
    }

    /// Reads and verifies MLIR text.
    pub fn parse(ctx: &Context, text: impl AsRef<[u8]>) -> Result<Self, Diagnostic> {
        let mut ir = Ir::new(ctx);
        let module = ir.parse(text)?;
        Ok(Self::new(ir, module))
    }

    /// The functions directly in the module that are public and have a body. An `llvm.func` must also
    /// have a linkage that keeps it when it is unused.
    pub fn entry_points(&self) -> impl Iterator<Item = Op> {
        let ir = &self.ir;
        let ops = self.module.regions(ir).flat_map(|region| region.ops(ir));
        ops.filter(|&op| is_exported(ir, op) && function_body(ir, op).is_some())
    }

    /// How many ops there are within the module, at any depth.
    pub fn op_count(&self) -> usize {
        self.module.walk(&self.ir).count() - 1
    }

    /// The exact text of the program. A `String` could not hold opaque text that is not UTF-8.
    pub(crate) fn to_bytes(&self, options: PrintOptions) -> Vec<u8> {
        let mut text = Vec::new();
        self.module.write(&self.ir, options, &mut text).expect("writing to a `Vec` cannot fail");
        text
    }

    /// The text in generic form, printed without verifying the program first.
    pub(crate) fn to_generic_bytes(&self) -> Vec<u8> {
        let mut options = PrintOptions::GENERIC;
        options.assume_verified = true;
        self.to_bytes(options)
    }
}

/// The body of `op`, if `op` is a function and not just the declaration of one.
pub(crate) fn function_body(ir: &Ir, op: Op) -> Option<Region> {
    let body = op.interface::<dyn Function>(ir)?.body(ir);
    if body.is_empty(ir) { None } else { Some(body) }
}

/// Whether `function` is an `llvm.func`, and the `original` that it was made from is not.
pub(crate) fn is_lowered(ir: &Ir, function: Op, original_ir: &Ir, original: Op) -> bool {
    cfg!(feature = "llvm")
        && function.name(ir) == "llvm.func"
        && original.name(original_ir) != "llvm.func"
}

/// Whether other modules can rely on `symbol`.
fn is_exported(ir: &Ir, symbol: Op) -> bool {
    #[cfg(feature = "llvm")]
    if let Some(function) = symbol.cast::<regionir_llvm::FuncOp>(ir) {
        use regionir_llvm::Linkage::{External, Weak, WeakOdr};
        if !matches!(function.linkage(ir).linkage, External | Weak | WeakOdr) {
            return false;
        }
    }
    symbol.visibility(ir) == Visibility::Public
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.module.display(&self.ir).fmt(f)
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
