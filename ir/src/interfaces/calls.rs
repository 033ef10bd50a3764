//! Functions, calls and other users of symbols.

use std::ops::Range;

use crate::{Attr, Ir, Region, Result, SymbolTables, Type, Value};

/// What a call calls.
#[doc(alias = "CallInterfaceCallable")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// The function that a symbol reference names.
    Symbol(Attr),
    /// A function that is known only at run time.
    Value(Value),
}

/// An op that runs a function. Its results are the function's.
#[doc(alias = "CallOpInterface")]
pub trait Call {
    /// What it calls.
    fn callee(&self, ir: &Ir) -> Callee;

    /// The positions of the operands that become the function's arguments.
    fn argument_range(&self, ir: &Ir) -> Range<usize>;

    /// Whether the callee's body may take its place.
    fn may_inline(&self, _: &Ir) -> bool {
        true
    }

    /// Called after its arguments or results have changed, to mend attributes that describe them.
    fn signature_changed(&self, _: &mut Ir, _: &Signature) {}
}

/// A new signature for a [`Function`]. Each input and result has its type and, unless it is new,
/// its position in the old signature, so that its attributes can follow it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    /// The inputs.
    pub inputs: Vec<(Type, Option<usize>)>,
    /// The results.
    pub results: Vec<(Type, Option<usize>)>,
}

/// An op that defines a function. The entry block of its body has an argument for each input, and
/// each [exit](Region::exits) an operand for each result.
#[doc(alias = "FunctionOpInterface", alias = "CallableOpInterface")]
pub trait Function {
    /// Its function type.
    fn function_type(&self, ir: &Ir) -> Type;

    /// Its body, which is empty if it is only declared.
    fn body(&self, ir: &Ir) -> Region;

    /// Changes its type, and the attributes of its inputs and results, but not its body.
    fn set_signature(&self, ir: &mut Ir, signature: &Signature);

    /// Whether its body may take the place of a call.
    fn may_inline(&self, _: &Ir) -> bool {
        true
    }
}

/// An op that checks the symbols that it refers to.
#[doc(alias = "SymbolUserOpInterface")]
pub trait SymbolUser {
    /// The verifier calls this once everything in the symbol table round the op is verified.
    fn verify_symbol_uses(&self, ir: &Ir, tables: &mut SymbolTables) -> Result<()>;
}
