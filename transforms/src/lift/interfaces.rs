//! The interfaces by which a dialect describes its variables.

use regionir_builder::OpBuilder;
use regionir_ir::{Ir, Type, Value};

/// An op that does nothing but make a new variable each time it runs.
///
/// [`lift`](crate::lift) has an example.
#[doc(alias = "PromotableAllocationOpInterface")]
pub trait Allocate {
    /// The result that represents the variable.
    fn variable(&self, ir: &Ir) -> Value;

    /// The type of the variable's value.
    fn value_type(&self, ir: &Ir) -> Type;

    /// The variable's value before the first store: an operand, or a zero or an undefined value
    /// made with `b`, which inserts before the op. Ops that turn out to be dead are erased again.
    #[doc(alias = "getDefaultValue")]
    fn initial_value(&self, b: &mut OpBuilder<'_>) -> Value;

    /// Whether the variable is one value of [`value_type`](Self::value_type). An op that also
    /// allocates arrays returns `false` for those, and they stay in memory.
    #[doc(alias = "getPromotableSlots")]
    fn is_promotable(&self, _: &Ir) -> bool {
        true
    }
}

/// An op that does nothing but read a variable's whole value, as its one result.
///
/// [`lift`](crate::lift) has an example.
#[doc(alias = "PromotableMemOpInterface")]
pub trait Load {
    /// The operand that represents the variable.
    fn variable(&self, ir: &Ir) -> Value;

    /// Whether this op is such a plain load. A volatile load returns `false`, and so does a load of
    /// one element among several. The op then counts as an unknown use of the variable.
    #[doc(alias = "canUsesBeRemoved")]
    fn is_promotable(&self, _: &Ir) -> bool {
        true
    }

    /// Whether [`convert`](Self::convert) can compute the result from a variable that holds
    /// another type, `held`.
    fn can_convert(&self, ir: &Ir, held: Type) -> bool {
        let _ = (ir, held);
        false
    }

    /// Computes the result from `held`, the variable's value, with `b`, which inserts before the
    /// op. It is called only if [`can_convert`](Self::can_convert) accepts the type of `held`.
    /// `held` is a placeholder: only its type is meaningful.
    fn convert(&self, b: &mut OpBuilder<'_>, held: Value) -> Value {
        let _ = b;
        held
    }
}

/// An op without results that does nothing but overwrite a variable's whole value.
///
/// [`lift`](crate::lift) has an example.
#[doc(alias = "PromotableMemOpInterface")]
pub trait Store {
    /// The operand that represents the variable.
    fn variable(&self, ir: &Ir) -> Value;

    /// The operand that the variable holds afterwards.
    #[doc(alias = "getStored")]
    fn stored(&self, ir: &Ir) -> Value;

    /// Whether this op is such a plain store. A volatile store returns `false`, and so does a store
    /// to one element among several. The op then counts as an unknown use of the variable.
    #[doc(alias = "canUsesBeRemoved")]
    fn is_promotable(&self, _: &Ir) -> bool {
        true
    }

    /// Whether [`convert`](Self::convert) can compute the new value of a variable that holds
    /// another type, `held`, than the stored operand has.
    fn can_convert(&self, ir: &Ir, held: Type) -> bool {
        let _ = (ir, held);
        false
    }

    /// Computes the variable's new value with `b`, which inserts before the op. It is called only
    /// if [`can_convert`](Self::can_convert) accepts the type of `previous`.
    ///
    /// `previous` is a placeholder for the variable's value before the op. A store of a narrower
    /// type takes the remaining bits from it.
    fn convert(&self, b: &mut OpBuilder<'_>, previous: Value) -> Value {
        let _ = previous;
        self.stored(b)
    }
}

/// An op without results that does nothing but end the life of a variable.
///
/// ```
/// use regionir::prelude::*;
/// use regionir::transforms::lift::Free;
///
/// /// Releases a variable. It goes away with the variable, when that is lifted.
/// #[op("my.drop", implements(Free))]
/// pub struct DropOp { address: Operand }
///
/// impl Free for DropOp {
///     fn variable(&self, ir: &Ir) -> Value { self.address(ir) }
/// }
/// ```
pub trait Free {
    /// The operand that represents the variable.
    fn variable(&self, ir: &Ir) -> Value;
}

/// An op that only annotates a variable, such as a lifetime marker or a debug declaration. It is
/// erased when the variable is promoted or [split](crate::sroa). Only other markers of the same
/// variable may use its results.
///
/// ```
/// use regionir::prelude::*;
/// use regionir::transforms::lift::Marker;
///
/// /// Tells the debugger where a variable is.
/// #[op("my.declare", implements(Marker))]
/// pub struct DeclareOp { address: Operand }
///
/// /// Tells the debugger what a variable holds from here on.
/// #[op("my.value")]
/// pub struct ValueOp { value: Operand }
///
/// impl Marker for DeclareOp {
///     fn variable(&self, ir: &Ir) -> Value { self.address(ir) }
///     fn observes_values(&self, _: &Ir) -> bool { true }
///     fn observe(&self, b: &mut OpBuilder<'_>, value: Value) {
///         b.create::<ValueOp>(self.loc(b), value);
///     }
/// }
/// # fn main() {}
/// ```
#[doc(alias = "PromotableOpInterface")]
pub trait Marker {
    /// The operand that represents the variable.
    fn variable(&self, ir: &Ir) -> Value;

    /// Whether promotion should call [`observe`](Self::observe).
    #[doc(alias = "requiresReplacedValues")]
    fn observes_values(&self, _: &Ir) -> bool {
        false
    }

    /// Records that the variable holds `value` from the insertion point of `b` on. It is called for
    /// each store, and for each new block argument or result that holds the variable.
    #[doc(alias = "visitReplacedValues")]
    fn observe(&self, b: &mut OpBuilder<'_>, value: Value) {
        let _ = (b, value);
    }

    /// Annotates `address`, the new allocation of one `field` of the variable, which is being
    /// [split](crate::sroa). `b` inserts before the op.
    fn mark_field(&self, b: &mut OpBuilder<'_>, field: u64, address: Value) {
        let _ = (b, field, address);
    }

    /// Called just before the op is erased along with its variable. `b` inserts before the op.
    fn before_erasure(&self, b: &mut OpBuilder<'_>) {
        let _ = b;
    }
}

/// An op without results that fills or copies a range of memory, such as a `memset` or a `memcpy`.
/// If that is all that keeps a variable in memory, the op is expanded into loads and stores.
///
/// ```
/// use regionir::prelude::*;
/// use regionir::transforms::lift::BulkAccess;
///
/// /// Reads a variable.
/// #[op("my.get")]
/// pub struct GetOp { address: Operand, value: OpResult }
///
/// /// Writes a variable.
/// #[op("my.set")]
/// pub struct SetOp { address: Operand, value: Operand }
///
/// /// Copies one variable to another of the same type.
/// #[op("my.copy", implements(BulkAccess))]
/// pub struct CopyOp { from: Operand, to: Operand }
///
/// impl BulkAccess for CopyOp {
///     fn can_expand(&self, _: &Ir, _: Value, _: Type) -> bool { true }
///     fn expand(&self, b: &mut OpBuilder<'_>, _: Value, held: Type) {
///         let value = b.create::<GetOp>(self.loc(b), (held, self.from(b))).value(b);
///         b.create::<SetOp>(self.loc(b), (self.to(b), value));
///     }
/// }
/// # fn main() {}
/// ```
#[doc(alias = "memset", alias = "memcpy")]
pub trait BulkAccess {
    /// Whether the op can become promotable loads and stores of `variable`, an operand, which holds
    /// a value of type `held`.
    fn can_expand(&self, ir: &Ir, variable: Value, held: Type) -> bool;

    /// Makes those loads and stores with `b`, which inserts before the op. The caller erases the op.
    fn expand(&self, b: &mut OpBuilder<'_>, variable: Value, held: Type);
}

/// An op that does nothing but give a variable's address again, as its one result, such as a
/// pointer cast. Loads and stores through the result are loads and stores of the variable.
///
/// ```
/// use regionir::prelude::*;
/// use regionir::transforms::lift::AddressCast;
///
/// /// Adds a number of bytes to an address.
/// #[op("my.offset", pure, implements(AddressCast))]
/// pub struct OffsetOp { base: Operand, bytes: i64, address: OpResult }
///
/// impl AddressCast for OffsetOp {
///     fn same_address(&self, ir: &Ir) -> Option<Value> {
///         (self.bytes(ir) == 0).then(|| self.base(ir))
///     }
/// }
/// # fn main() {}
/// ```
pub trait AddressCast {
    /// The operand whose address the result is, or `None` if the result might have an offset.
    fn same_address(&self, ir: &Ir) -> Option<Value>;
}
