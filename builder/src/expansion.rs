//! What expansions call, so that they stay small.
#![allow(missing_docs)]

use regionir_ir::{Attr, AttrValue, Context, DeclaredOp, IntoProperty, Ir, Type, Value, Values};
use smallvec::SmallVec;

/// Lets an op with one argument be built without a tuple round it.
#[doc(hidden)]
#[macro_export]
macro_rules! lone_argument {
    ($op:ty, list of $item:ty) => {
        $crate::lone_argument!($op, [const N: usize] [$item; N]);
        $crate::lone_argument!($op, [const N: usize] &[$item; N]);
        $crate::lone_argument!($op, [] &[$item]);
        $crate::lone_argument!($op, [] ::std::vec::Vec<$item>);
        $crate::lone_argument!($op, [] &::std::vec::Vec<$item>);

        impl $crate::__private::BuildArgs<$op> for () {
            #[inline]
            #[track_caller]
            fn fill(self, ir: &$crate::__private::Ir, state: &mut $crate::__private::OperationState) {
                <(&[$item],) as $crate::__private::BuildArgs<$op>>::fill((&[],), ir, state);
            }
        }
    };
    ($op:ty, [$($generics:tt)*] $argument:ty) => {
        impl<$($generics)*> $crate::__private::BuildArgs<$op> for $argument {
            #[inline]
            #[track_caller]
            fn fill(self, ir: &$crate::__private::Ir, state: &mut $crate::__private::OperationState) {
                <(Self,) as $crate::__private::BuildArgs<$op>>::fill((self,), ir, state);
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

/// A property that is already an attribute.
#[derive(Clone, Copy, Debug)]
pub struct Stored(pub Attr);

impl<T: AttrValue> IntoProperty<T> for Stored {
    #[inline]
    fn into_property(self, _: &Context) -> Attr {
        self.0
    }
}
