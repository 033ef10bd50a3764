//! Symbols that one module can declare and another can define.

use crate::{Ir, Type};

/// A symbol that can be a declaration, such as a global variable.
///
/// The linker resolves a declaration to the definition that has the same symbol name, op name and
/// type. A [`Function`](super::Function) needs no `Linkable`: it is a declaration if its body is
/// empty. Any other symbol without this interface is a definition.
///
/// ```
/// use regionir::prelude::*;
/// use regionir::transforms::link;
///
/// /// A global variable, which is external if it has no value.
/// #[op("toy.global", symbol, implements(Linkable), format = "$sym_name `:` $ty attr-dict")]
/// pub struct GlobalOp { sym_name: SymbolName, ty: Type, value: Option<Attr> }
///
/// impl Linkable for GlobalOp {
///     fn is_declaration(&self, ir: &Ir) -> bool {
///         self.value(ir).is_none()
///     }
///
///     fn symbol_type(&self, ir: &Ir) -> Type {
///         self.ty(ir)
///     }
/// }
///
/// let mut ir = Ir::new(&Context::new(Dialect::new("toy").op::<GlobalOp>()));
/// let program = ir.parse("toy.global @limit : i64")?;
/// let library = ir.parse("toy.global @limit : i64 {value = 9}")?;
/// link::module(&mut ir, program, library)?;
/// assert_eq!(program.body(&ir).ops(&ir).count(), 1);
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "isDeclaration")]
pub trait Linkable {
    /// Whether the op only stands for a symbol that another module defines.
    fn is_declaration(&self, ir: &Ir) -> bool;

    /// The type on which the declarations and the definition must agree.
    fn symbol_type(&self, ir: &Ir) -> Type;
}
