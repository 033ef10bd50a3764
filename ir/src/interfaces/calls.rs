//! Functions, calls and other users of symbols.

use std::ops::Range;

use crate::{Attr, Ir, Region, Result, SymbolTables, Type, Value};

/// The target of a call.
#[doc(alias = "CallInterfaceCallable")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// The function that a symbol reference names.
    Symbol(Attr),
    /// A function that is known only at run time.
    Value(Value),
}

/// An op that calls a function. Its results are the function's.
///
/// ```
/// use std::ops::Range;
///
/// use regionir::dialects;
/// use regionir::prelude::*;
/// use regionir::transforms::inline;
///
/// /// Runs a function.
/// #[op("toy.call", implements(Call), format = "$target attr-dict")]
/// pub struct CallOp { target: FlatSymbolRef }
///
/// impl Call for CallOp {
///     fn callee(&self, ir: &Ir) -> Callee {
///         Callee::Symbol(self.target(ir).to_attr(ir))
///     }
///
///     fn argument_range(&self, _: &Ir) -> Range<usize> {
///         0..0
///     }
/// }
///
/// let toy = Dialect::new("toy").op::<CallOp>();
/// let mut ir = Ir::new(&Context::new(dialects::standard().with(toy)));
/// let module = ir.parse(
///     "func.func private @g() { return }  func.func @f() { toy.call @g  return }",
/// )?;
/// inline::run(&mut ir, module);
/// assert_eq!(module.walk_of::<CallOp>(&ir).count(), 0);
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "CallOpInterface")]
pub trait Call {
    /// The function that this op calls.
    #[doc(alias = "getCallableForCallee")]
    fn callee(&self, ir: &Ir) -> Callee;

    /// The positions of the operands that become the function's arguments.
    #[doc(alias = "getArgOperands")]
    fn argument_range(&self, ir: &Ir) -> Range<usize>;

    /// Whether the callee's body may replace this op.
    #[doc(alias = "isLegalToInline")]
    fn may_inline(&self, _: &Ir) -> bool {
        true
    }

    /// Whether control can come back to just after this op from a later call, as it does with C's
    /// `setjmp`. Memory then holds what that later call left there.
    #[doc(alias = "returns_twice", alias = "setjmp")]
    fn may_return_twice(&self, _: &Ir, _: &mut SymbolTables) -> bool {
        false
    }

    /// Called after the op's arguments or results have changed, to update attributes that describe
    /// them.
    fn signature_changed(&self, _: &mut Ir, _: &Signature) {}
}

/// A new signature for a [`Function`]. Each input and result is a type and its position in the old
/// signature, which is `None` for a new entry. An entry with a position keeps its attributes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    /// The inputs.
    pub inputs: Vec<(Type, Option<usize>)>,
    /// The results.
    pub results: Vec<(Type, Option<usize>)>,
}

/// An op that defines a function. The entry block of its body has an argument for each input, and
/// each [exit](Region::exits) an operand for each result.
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse("func.func private @log(f32, i1)")?;
/// let op = module.body(&ir).first_op(&ir).unwrap();
/// let function = op.interface::<dyn Function>(&ir).unwrap();
/// assert!(function.body(&ir).is_empty(&ir));
///
/// // Keeps only the second input.
/// let signature = Signature { inputs: vec![(ir.bool_type(), Some(1))], results: vec![] };
/// function.set_signature(&mut ir, &signature);
/// assert_eq!(function.function_type(&ir), ir.parse_type("(i1) -> ()")?);
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "FunctionOpInterface", alias = "CallableOpInterface")]
pub trait Function {
    /// The function type.
    fn function_type(&self, ir: &Ir) -> Type;

    /// The body, which is empty if the function is only declared.
    #[doc(alias = "getFunctionBody", alias = "getCallableRegion")]
    fn body(&self, ir: &Ir) -> Region;

    /// Changes the function's type, and the attributes of its inputs and results, but not its body.
    fn set_signature(&self, ir: &mut Ir, signature: &Signature);

    /// Whether the body may replace a call.
    fn may_inline(&self, _: &Ir) -> bool {
        true
    }

    /// Whether an analysis may follow values from a call into the body and back. Return `false` if
    /// the linker may pick another body, or if a call passes a copy of what an operand points to.
    #[doc(alias = "hasExactDefinition")]
    fn may_propagate(&self, _: &Ir) -> bool {
        true
    }

    /// Whether unused inputs and results may be removed, provided that all calls are known.
    fn may_change_signature(&self, _: &Ir) -> bool {
        true
    }
}

/// An op that checks the symbols that it refers to.
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
///
/// /// Makes a symbol visible to the linker.
/// #[op("toy.export", implements(SymbolUser), format = "$target attr-dict")]
/// pub struct ExportOp { target: FlatSymbolRef }
///
/// impl SymbolUser for ExportOp {
///     fn verify_symbol_uses(&self, ir: &Ir, tables: &mut SymbolTables) -> Result<()> {
///         match tables.resolve(ir, *self, self.target(ir).to_attr(ir)) {
///             Some(_) => Ok(()),
///             None => Err(self.error(ir, "names no symbol")),
///         }
///     }
/// }
///
/// let toy = Dialect::new("toy").op::<ExportOp>();
/// let mut ir = Ir::new(&Context::new(dialects::standard().with(toy)));
/// assert!(ir.parse("func.func private @f()  toy.export @f").is_ok());
/// assert_eq!(ir.parse("toy.export @f").unwrap_err().message(), "'toy.export' op names no symbol");
/// ```
#[doc(alias = "SymbolUserOpInterface")]
pub trait SymbolUser {
    /// The verifier calls this once everything in the op's enclosing symbol table is verified.
    fn verify_symbol_uses(&self, ir: &Ir, tables: &mut SymbolTables) -> Result<()>;
}
