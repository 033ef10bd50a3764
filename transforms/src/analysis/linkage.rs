//! What a linker does with a symbol.

use regionir_ir::{Attr, Ir};

/// A symbol whose linkage says more than its [visibility](regionir_ir::Op::visibility) does.
///
/// ```
/// use regionir::prelude::*;
/// use regionir::transforms::analysis::SymbolLinkage;
/// use regionir::transforms::symbol_dce;
///
/// /// A variable, which only its own module sees if it is `is_static`.
/// #[op("toy.global", symbol, implements(SymbolLinkage))]
/// pub struct GlobalOp { sym_name: SymbolName, is_static: Unit }
///
/// impl SymbolLinkage for GlobalOp {
///     fn is_local(&self, ir: &Ir) -> bool { self.is_static(ir) }
/// }
///
/// let mut ir = Ir::new(&Context::new(Dialect::new("toy").op::<GlobalOp>()));
/// let module = ir.parse(r#""toy.global"() <{sym_name = "x", is_static}> : () -> ()"#)?;
/// assert!(symbol_dce::run(&mut ir, module));
/// # Ok::<(), Diagnostic>(())
/// ```
pub trait SymbolLinkage {
    /// Whether only its own module can refer to the symbol, as if it were private.
    #[doc(alias = "hasLocalLinkage")]
    fn is_local(&self, ir: &Ir) -> bool;

    /// Whether the symbol may be erased if its own module does not refer to it. That also holds for
    /// a symbol of which every module that needs it has a copy.
    #[doc(alias = "isDiscardableIfUnused")]
    fn is_discardable(&self, ir: &Ir) -> bool {
        self.is_local(ir)
    }

    /// A reference to the symbol's *group*, which must also be in one of its attributes. The
    /// members of a group are kept or erased together.
    #[doc(alias = "comdat")]
    fn group(&self, _: &Ir) -> Option<Attr> {
        None
    }
}
