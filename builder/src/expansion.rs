//! Helpers that the generated code calls, which keeps that code small.

use regionir_ir::{Attr, AttrValue, Context, DeclaredOp, IntoProperty, Ir, Type, Value, Values};
use smallvec::SmallVec;

/// Lets an op with one argument be built without a tuple. `$arguments` is the op's private trait,
/// which it already implements for the tuple of one.
#[doc(hidden)]
#[macro_export]
macro_rules! lone_argument {
    ($arguments:ident for $op:ty, list of $item:ty) => {
        $crate::lone_argument!($arguments for $op, [const N: usize] [$item; N]);
        $crate::lone_argument!($arguments for $op, [const N: usize] &[$item; N]);
        $crate::lone_argument!($arguments for $op, [] &[$item]);
        $crate::lone_argument!($arguments for $op, [] ::std::vec::Vec<$item>);
        $crate::lone_argument!($arguments for $op, [] &::std::vec::Vec<$item>);

        impl $arguments<()> for $op {
            #[inline]
            fn fill((): (), ir: &$crate::__private::Ir, state: &mut $crate::__private::OperationState) {
                <Self as $arguments<(&[$item],)>>::fill((&[],), ir, state);
            }
        }
    };
    ($arguments:ident for $op:ty, [$($generics:tt)*] $argument:ty) => {
        impl<$($generics)*> $arguments<$argument> for $op {
            #[inline]
            fn fill(
                argument: $argument,
                ir: &$crate::__private::Ir,
                state: &mut $crate::__private::OperationState,
            ) {
                <Self as $arguments<($argument,)>>::fill((argument,), ir, state);
            }
        }
    };
}

pub use lone_argument;

/// The value of a field that has exactly one.
#[inline]
#[track_caller]
pub fn only<O: DeclaredOp>(values: Values<'_>, field: &str) -> Value {
    match values.get(0) {
        Some(value) => value,
        None => panic!("'{}' is invalid: it has no '{field}'", O::NAME),
    }
}

/// Divides `values` as the `array<i32>` `sizes` says. In broken IR, parts may be missing or short.
pub fn split<'a>(
    ir: &Ir,
    mut values: Values<'a>,
    sizes: Option<Attr>,
) -> impl ExactSizeIterator<Item = Values<'a>> + use<'a> {
    let sizes = sizes.and_then(|sizes| Vec::<i32>::from_attr(ir, sizes)).unwrap_or_default();
    sizes.into_iter().map(move |size| {
        let size = size.max(0) as usize;
        let part = values.slice(..size);
        values = values.slice(size..);
        part
    })
}

/// The values of all `parts`, and the size of each.
pub fn join(parts: impl IntoIterator<Item: AsRef<[Value]>>) -> (Vec<Value>, Vec<i32>) {
    let mut values = Vec::new();
    let mut sizes = Vec::new();
    for part in parts {
        values.extend_from_slice(part.as_ref());
        sizes.push(part.as_ref().len() as i32);
    }
    (values, sizes)
}

/// The type of each value.
#[inline]
#[track_caller]
pub fn types_of(ir: &Ir, values: &[Value]) -> SmallVec<[Type; 8]> {
    Values::from(values).types(ir).collect()
}

/// The type that a result of `O` takes from `value`, its property at `index`.
#[inline]
#[track_caller]
pub fn held_type<O: DeclaredOp>(ctx: &Context, index: usize, value: Attr) -> Type {
    match value.held_type(ctx) {
        Some(ty) => ty,
        None => panic!(
            "'{}' cannot be built: its '{}' has no type",
            O::NAME,
            O::SCHEMA.properties[index].name
        ),
    }
}

/// Stores an optional field of a type or attribute, as an array of one item or none.
pub fn store_optional<T: AttrValue>(ctx: &Context, field: &Option<T>) -> Attr {
    let item = field.as_ref().map(|value| value.to_attr(ctx));
    ctx.array_attr(item.as_slice())
}

/// Reads back what [`store_optional`] made. The outer `None` means that `stored` is no array.
pub fn load_optional<T: AttrValue>(ctx: &Context, stored: Attr) -> Option<Option<T>> {
    let item = stored.as_array(ctx)?.first();
    Some(item.and_then(|&item| T::from_attr(ctx, item)))
}

/// A property that is already an attribute.
#[derive(Clone, Copy, Debug)]
pub struct Stored(pub Attr);

impl<T: AttrValue> IntoProperty<T> for Stored {
    #[inline]
    fn into_property(self, _: &Context) -> Attr {
        self.0
    }
}
