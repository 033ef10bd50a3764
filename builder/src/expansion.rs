//! Helpers that the generated code calls, which keeps that code small.

use regionir_ir::{
    Attr, AttrValue, Context, DeclaredOp, Diagnostic, IntoProperty, Ir, Loc, Result, RuleInput,
    Type, Value, Values,
};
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
            fn fill(
                (): (),
                ir: &$crate::__private::Ir,
                state: &mut $crate::__private::OperationState,
                checks_inputs: bool,
            ) -> $crate::__private::Result<()> {
                <Self as $arguments<(&[$item],)>>::fill((&[],), ir, state, checks_inputs)
            }
        }
    };
    ($arguments:ident for $op:ty, [$($generics:tt)*] $argument:ty) => {
        impl<$($generics)*> $arguments<$argument> for $op {
            fn fill(
                argument: $argument,
                ir: &$crate::__private::Ir,
                state: &mut $crate::__private::OperationState,
                checks_inputs: bool,
            ) -> $crate::__private::Result<()> {
                <Self as $arguments<($argument,)>>::fill((argument,), ir, state, checks_inputs)
            }
        }
    };
}

pub use lone_argument;

/// The value of a field that has exactly one.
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
#[track_caller]
pub fn types_of(ir: &Ir, values: &[Value]) -> SmallVec<[Type; 8]> {
    Values::from(values).types(ir).collect()
}

/// The type that a result of `O` takes from `value`, its property at `index`.
pub fn held_type<O: DeclaredOp>(
    ctx: &Context,
    loc: Loc,
    index: usize,
    value: Attr,
) -> Result<Type> {
    value.held_type(ctx).ok_or_else(|| {
        let property = O::SCHEMA.properties[index].name;
        let message = format!("'{}' cannot be built: its '{property}' has no type", O::NAME);
        Diagnostic::new(message).at(ctx, loc)
    })
}

/// Panics with the message of a builder that has failed.
#[track_caller]
pub fn expect_built(outcome: Result<()>) {
    if let Err(error) = outcome {
        panic!("{}", error.message());
    }
}

/// The types that an `#[infer]` function receives for an operand or result field.
#[track_caller]
pub fn input_types(input: RuleInput<'_>) -> &[Type] {
    let RuleInput::Types(types) = input else { panic!("this source of the rule needs types") };
    types
}

/// The value that an `#[infer]` function receives for a property, unless the property is absent.
#[track_caller]
pub fn input_value<T: AttrValue>(ctx: &Context, input: RuleInput<'_>) -> Option<T> {
    let RuleInput::Property(attr) = input else { panic!("this source of the rule is a property") };
    T::from_attr(ctx, attr?)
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

/// The attribute that stores the field `index` of a type or attribute, unless the field is absent.
pub fn stored_field(
    ctx: &Context,
    parameters: &[Attr],
    index: usize,
    is_optional: bool,
) -> Option<Attr> {
    let stored = *parameters.get(index)?;
    if is_optional { stored.as_array(ctx)?.first().copied() } else { Some(stored) }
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
