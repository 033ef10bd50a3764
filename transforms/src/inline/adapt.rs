//! The hook by which a dialect adapts a function's body to one call.

use regionir_builder::OpBuilder;
use regionir_ir::{Ir, Op, Region, Value};

/// A function whose body needs more than copying to replace a call.
///
/// Such a function also takes care of its own stack allocations: [`run`](super::run) neither hoists
/// them nor refuses a call because of them.
///
/// ```
/// use regionir::prelude::*;
/// use regionir::transforms::inline::Adapt;
///
/// /// Copies an object.
/// #[op("toy.copy", same_type)]
/// pub struct CopyOp { original: Operand, copy: OpResult }
///
/// /// A function whose calls copy each argument. It would also implement `Function`.
/// #[op("toy.func", symbol, isolated, implements(Adapt))]
/// pub struct FuncOp { sym_name: SymbolName, body: Region }
///
/// impl Adapt for FuncOp {
///     fn adapt(&self, b: &mut OpBuilder<'_>, call: Op, _: Region, arguments: &mut [Value]) {
///         for argument in arguments {
///             *argument = b.create::<CopyOp>(call.loc(b), *argument).copy(b);
///         }
///     }
/// }
/// # fn main() {}
/// ```
#[doc(
    alias = "DialectInlinerInterface",
    alias = "processInlinedCallBlocks",
    alias = "handleArgument"
)]
pub trait Adapt {
    /// Whether the body may replace this `call`.
    fn accepts(&self, ir: &Ir, call: Op) -> bool {
        let _ = (ir, call);
        true
    }

    /// Whether the program asks for `call` to be inlined. The
    /// [threshold](super::InlineOptions::threshold) then does not apply, unless it is 0.
    #[doc(alias = "always_inline")]
    fn is_requested(&self, ir: &Ir, call: Op) -> bool {
        let _ = (ir, call);
        false
    }

    /// Edits `body`, a detached region that is about to replace `call`, and the `arguments` that its
    /// entry block will get. The ops of `body` have their call-site locations already.
    ///
    /// `b` inserts before `call`. An op that is put after `call` runs once the body has returned.
    /// The hook must not add or remove references to symbols, or erase a terminator.
    fn adapt(&self, b: &mut OpBuilder<'_>, call: Op, body: Region, arguments: &mut [Value]);
}
