//! The interfaces by which a dialect describes its aggregates.

use regionir_builder::OpBuilder;
use regionir_ir::{Ir, Type, Value};

/// An op that does nothing but allocate a struct or an array, whose address is its one result.
///
/// [`sroa`](crate::sroa) has an example.
#[doc(alias = "DestructurableAllocationOpInterface")]
pub trait Aggregate {
    /// The type of what is allocated. A [`Path`] is given it, since an address need not tell.
    fn aggregate_type(&self, ir: &Ir) -> Type;

    /// How many fields there are. The fields must not overlap. It is `None` if the allocation is
    /// not an aggregate, or if the number is unknown or overflows.
    #[doc(alias = "getDestructurableSlots")]
    fn field_count(&self, ir: &Ir) -> Option<u64>;

    /// Whether the fields are plain bytes. Such an array stays whole if it is only copied in and
    /// out. It is asked only of an aggregate that has fields.
    fn is_byte_array(&self, ir: &Ir) -> bool {
        let _ = ir;
        false
    }

    /// Allocates one field by itself with `b`, which inserts before the op, and returns its
    /// address. If the new op is an `Aggregate` too, it is split in turn.
    #[doc(alias = "destructure")]
    fn allocate_field(&self, b: &mut OpBuilder<'_>, field: u64) -> Value;
}

/// An op that accesses a part of an aggregate, or computes the address of one.
///
/// [`sroa`](crate::sroa) has an example.
#[doc(alias = "DestructurableAccessorOpInterface", alias = "SafeMemorySlotAccessOpInterface")]
pub trait Path {
    /// Where the op goes from its operand `address`, which points to a value of type `pointee`.
    ///
    /// It is `None` if the op might reach outside that value, or let `address` escape. It is also
    /// `None` if the op must stay as it is, like a volatile access.
    #[doc(alias = "canRewire")]
    fn step(&self, ir: &Ir, address: Value, pointee: Type) -> Option<Step>;

    /// Makes the op start from `field`, the address of the field that its [`step`](Self::step)
    /// from `address` selects. It may replace or erase the op. `b` inserts before the op.
    #[doc(alias = "rewire")]
    fn redirect(&self, b: &mut OpBuilder<'_>, address: Value, field: Value);

    /// Replaces the op, whose [`step`](Self::step) from `address` is [`Step::across`], by paths
    /// that each select one field of `pointee`. `b` inserts before the op.
    fn divide(&self, b: &mut OpBuilder<'_>, address: Value, pointee: Type) {
        let _ = (b, address, pointee);
    }
}

/// The part of a value in memory that a [`Path`] reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub struct Step {
    /// The field that the op stays within, if that is a constant.
    pub field: Option<u64>,
    /// The result that is the address of a part, and the type of that part.
    pub result: Option<(Value, Type)>,
    /// Whether the op covers several fields, and can be [divided](Path::divide) among them.
    pub is_divisible: bool,
}

impl Step {
    /// The op stays within one field.
    pub fn field(field: u64) -> Self {
        Self { field: Some(field), ..Self::anywhere() }
    }

    /// The op stays within the value, but not within one known field. That value cannot be split,
    /// but an aggregate that contains it can.
    pub fn anywhere() -> Self {
        Self { field: None, result: None, is_divisible: false }
    }

    /// The op stays within the value and covers several fields, as a copy of a whole struct does.
    /// It can be [divided](Path::divide) among them.
    pub fn across() -> Self {
        Self { is_divisible: true, ..Self::anywhere() }
    }

    /// The op's result `address` points to a part of type `pointee`. The aggregate is split only if
    /// the users of `address` stay within that part.
    pub fn with_result(self, address: Value, pointee: Type) -> Self {
        Self { result: Some((address, pointee)), ..self }
    }
}
